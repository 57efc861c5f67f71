"""`pce` where agents need each other: what it assumes, and how it weighs talk against walking."""

import numpy as np
import pytest
from houses import episode_of

import pce
from pce.envs import SUITES, GoalQuestion, Message
from pce.reasoning.belief_stages import BeliefPlanner
from pce.search.encoding import SearchProblem
from pce.search.planning import rollouts

QUICK = {"mcts.simulations": 40, "voi.worlds": 24}


def trees(suite, seed=0, steps=25, **settings):
    settings = QUICK | settings | {"rules.max_steps": steps}
    trace = pce.run_episode(suite=suite, seed=seed, comm="policy", settings=settings).trace
    notes = (
        note for step in trace.steps for turn in step["turns"] for note in turn.get("notes", ())
    )
    return [note["tree"] for note in notes if "tree" in note]


def nodes(tree):
    yield tree
    for child in tree.get("choices") or [tree[side] for side in ("true", "false") if side in tree]:
        yield from nodes(child)


def test_its_assumptions_range_over_places_the_goal_and_the_partners():
    forest = [*trees("helper", **{"channel.kinds": "at,intent"}), *trees("helper", 1)]
    assumed = " ".join(node.get("assumption", "") for tree in forest for node in nodes(tree))
    for words in (
        "something we need is",
        "the goal wants",
        "does not know that",
        "will be first to",
    ):
        assert words in assumed


def test_a_question_is_a_leaf_that_wins_only_when_it_pays():
    def asks(cost):
        settings = QUICK | {"channel.kinds": "question,answer", "channel.cost": cost}
        episode = episode_of(SUITES["helper"].scenario(0), "pce,pce", "policy", settings)
        episode.step()
        [tree] = [note["tree"] for note in episode.agents[1].notes if "tree" in note]
        assert any(node.get("do", "").startswith("say: need") for node in nodes(tree))
        return isinstance(
            (episode.turns[1].message or Message([pce.envs.Text("")])).claims[0], GoalQuestion
        )

    assert asks(1) and not asks(30)


def test_without_its_composer_it_keeps_every_option_and_message():
    def first_leaves(**settings):
        return {
            node["do"] for node in nodes(trees("visitor", steps=1, **settings)[0]) if "do" in node
        }

    whole = first_leaves()
    assert whole == first_leaves(**{"pce.composer": False}) and any(
        do.startswith("say") for do in whole
    )


@pytest.mark.parametrize(
    ("suite", "utility", "searches"),
    [
        ("household", "auto", False),
        ("unknown", "auto", True),
        ("unknown", "paper", False),
        ("household", "expected", True),
    ],
)
def test_the_papers_rule_is_the_default_only_where_agents_are_alike(suite, utility, searches):
    settings = QUICK | {"pce.utility": utility, "rules.max_steps": 5}
    assert (
        bool(pce.run_episode(suite=suite, settings=settings, trace=False).simulations) == searches
    )


def test_a_planner_of_ones_own_may_propose_a_message_with_no_assumption():
    class Plain(pce.PCE):
        def reset(self, context):
            super().reset(context)
            self.planner = BeliefPlanner(context)

    settings = QUICK | {"rules.max_steps": 3}
    assert pce.run_episode(suite="helper", team=[Plain] * 2, settings=settings).messages


@pytest.mark.parametrize(
    "setting", [{"mcts.simulations": 1}, {"mcts.budget": 0}, {"pce.candidates": 1}], ids=str
)
def test_with_no_room_for_playouts_it_acts_on_its_guess(setting):
    settings = QUICK | setting | {"rules.max_steps": 60}
    result = pce.run_episode(suite="visitor", settings=settings, trace=False)
    assert result.success and not result.simulations


def test_it_lifts_early_and_comes_to_every_load_that_it_has_called_a_partner_to():
    early = 0
    for seed in (10006, 10049):
        settings = QUICK | {"rules.max_steps": 70}
        episode = episode_of(SUITES["heavy"].scenario(seed), "pce,pce", "policy", settings)
        while not episode.over:
            episode.step()
            for mind in (agent.mind for agent in episode.agents):
                if (load := mind.team.own_call) and not (mind.team.calls or mind.team.gave_up):
                    assert mind.subgoal is None or mind.subgoal.object == load
                    early += not mind.remaining.only_heavy
    assert early


def test_the_message_that_is_sent_is_the_leaf_that_won():
    episode, sent = episode_of(SUITES["unknown"].scenario(10000), "pce,pce", "policy", QUICK), 0
    for _ in range(12):
        episode.step()
        for agent, turn in zip(episode.agents, episode.turns, strict=True):
            if turn.message:
                [tree] = [note["tree"] for note in agent.notes if "tree" in note]
                [won] = [node["do"] for node in nodes(tree) if node.get("chosen")]
                assert won == f"say: {turn.message}"
                sent += 1
    assert sent


def test_only_the_composer_draws_many_worlds():
    def playouts(composer):
        settings = {"rules.max_steps": 1, "pce.composer": composer}
        return pce.run_episode(suite="heavy", settings=settings, trace=False).simulations

    assert playouts(composer=False) == 0 < 2 * 6 * 12 <= playouts(composer=True)


def test_playouts_of_a_team_that_talks_are_shorter_where_one_must_find_for_the_other():
    episode = episode_of(SUITES["unequal"].scenario(10000), "greedy,greedy", "silent", {})
    episode.step()
    silent = SearchProblem(episode.agents[0].mind)
    worlds = silent.draw(100, np.random.default_rng(0))
    assert rollouts(silent.talking(), worlds).mean() < 0.9 * rollouts(silent, worlds).mean()
