"""`pce` where agents need each other: what it assumes, and how it weighs talk against walking."""

import pytest
from houses import episode_of

import pce
from pce.envs import SUITES, GoalQuestion, Message
from pce.reasoning.belief_stages import BeliefPlanner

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
