"""`pce` and `coela` with the full prompts, against scripted servers."""

import pytest
import sensible
from houses import Idle, Names, episode_of, flat, scripted
from pytest import approx
from sensible import stage_of
from server import Server, prompt_of

import pce
from pce.envs import Intent, Message, Text
from pce.envs.actions import WAIT

the = Names(flat())
FRIDGE, CABINET, OVEN = (f"search in {piece}" for piece in (the.fridge, the.cabinet, the.oven))


def plan(*candidates, reasoning="Hm.", **more):
    return {"reasoning": reasoning, "candidates": candidates, **more}


def split(assumption, if_true, if_false):
    return {"assumption": assumption, "if_true": if_true, "if_false": if_false}


def cases(*rows):
    return {"cases": [{"likelihood": chance, "steps_lost": lost} for chance, lost in rows]}


def play(replies, team=("pce",), steps=1, scenario=None, **settings):
    """Sensible answers, but for the stages named."""
    with Server(lambda r: replies.get(stage_of(r)) or sensible.answer(r)) as server:
        settings |= {"llm.model": "m", "llm.base_url": server.url, "llm.cache": "off"}
        episode = episode_of(scenario or flat(), list(team), settings=settings)
        for _ in range(steps):
            episode.step()
    assert "fallbacks" not in episode.agents[0].counts
    return episode, episode.agents[0], server.requests


def leaves_of(agent):
    def walk(node):
        below = () if "do" in node else node.get("choices") or (node["true"], node["false"])
        return [leaf for other in below for leaf in walk(other)] or [node]

    return walk(next(note["tree"] for note in agent.notes if "tree" in note))


def test_long_reasoning_assumptions_and_messages_are_passed_on_whole():
    reasoning, assumption, words = "think " * 300 + "end", "so " * 100 + "it is", "la " * 100 + "?"
    replies = {
        "planner": plan("say", OVEN, reasoning=reasoning, message=words),
        "composer": {"tree": split(assumption, "say", OVEN)},
        "evaluator": cases((50, [0, 2]), (50, [1, 0])),
    }
    episode, _, (planner, composer, evaluator) = play(replies, ("pce", Idle))
    assert "40 words" not in prompt_of(planner) and reasoning in prompt_of(composer)
    assert assumption in prompt_of(evaluator) and episode.turns[0].message.claims[0] == Text(words)


def test_the_composer_need_not_split_and_one_candidate_needs_no_composer():
    _, agent, requests = play({"planner": plan(FRIDGE, OVEN), "composer": {"tree": OVEN}})
    assert [leaf["do"] for leaf in leaves_of(agent)] == [OVEN] and len(requests) == 2
    assert agent.notes[0]["candidates"] == [FRIDGE, OVEN]
    _, agent, requests = play({"planner": plan(FRIDGE)})
    assert str(agent.mind.subgoal) == FRIDGE and len(requests) == 1


def test_an_option_on_several_leaves_is_judged_by_all_of_them():
    replies = {
        "planner": plan(FRIDGE, OVEN),
        "composer": {"tree": split("a", FRIDGE, split("b", OVEN, OVEN))},
        "evaluator": cases((40, [0, 4]), (30, [4, 0]), (30, [4, 0])),
    }
    _, agent, _ = play(replies)
    assert str(agent.mind.subgoal) == OVEN
    assert [leaf["L"] for leaf in leaves_of(agent)] == approx([0.4, 0.6, 0.6])


def test_an_option_that_is_best_in_no_case_wins_if_it_loses_least_on_average():
    replies = {
        "planner": plan(FRIDGE, OVEN, CABINET),
        "composer": {"tree": split("a", FRIDGE, OVEN)},
        "evaluator": cases((75, [0, 8, 1]), (25, [8, 0, 1])),
    }
    _, agent, _ = play(replies)
    fridge, oven, cabinet = (leaf["U"] for leaf in leaves_of(agent))
    # They lose 2, 6 and 1 steps on average.
    assert (fridge / cabinet, oven) == approx((4 / 5, 0), abs=0.01)
    assert str(agent.mind.subgoal) == CABINET


@pytest.mark.parametrize(("weight", "worked", "best"), [(1, [11, 8], OVEN), (5, [-9, 4], FRIDGE)])
def test_the_papers_grades_give_the_worked_utilities(weight, worked, best):
    grades = [{"likelihood": 4, "gain": 4, "cost": 5}, {"likelihood": 3, "gain": 3, "cost": 1}]
    replies = {"composer": {"tree": split("a", OVEN, FRIDGE)}, "grades": {"scores": grades}}
    replies["planner"] = plan(OVEN, FRIDGE)
    _, agent, _ = play(replies, **{"pce.scores": "grades", "pce.cost_weight": weight})
    assert [25 * leaf["U"] for leaf in leaves_of(agent)] == approx(worked)
    assert str(agent.mind.subgoal) == best


def test_the_composer_can_put_a_question_in_its_own_words_on_a_leaf():
    tree = {"tree": split("my partner knows", "say", OVEN), "message": "Where is the plate?"}
    grades = [{"likelihood": 4, "gain": 4, "cost": 1}, {"likelihood": 2, "gain": 2, "cost": 1}]
    replies = {"planner": plan(OVEN, FRIDGE), "composer": tree, "grades": {"scores": grades}}
    episode, _, _ = play(replies, ("pce", Idle), **{"pce.scores": "grades", "llm.talk": "text"})
    assert episode.turns[0].message == Message([Text("Where is the plate?")])


def test_a_typed_question_is_answered_by_a_partner_without_a_model():
    team = "pce", {"policy": "greedy", "comm": "confident"}
    _, agent, _ = play({"planner": plan("ask about places")}, team, **{"llm.fallback": "fail"})
    assert str(agent.mind.dialogue[0].message) == f"is {the.plate} in kitchen 1?"


@pytest.mark.parametrize("policy", ["pce", "coela"])
def test_a_message_claims_the_next_subgoal_which_is_then_taken_up_unasked(policy):
    replies = {
        "planner": plan("say", FRIDGE, message="hi", then=OVEN),
        "composer": {"tree": "say"},
        "draft": "hi",
        "reason": f'First this, then: that.\nBest: say\nThen: "{OVEN}"',
        "choice": {"choice": "say"},
    }
    _, agent, _ = play(replies, (policy, Idle), steps=2)
    assert agent.mind.dialogue[0].message.claims[:2] == (Text("hi"), Intent(agent.mind.subgoal))
    assert str(agent.mind.subgoal) == OVEN and agent.counts["decisions"] == 1


def test_a_message_announces_nothing_that_the_planner_did_not_choose():
    replies = {
        "planner": plan("say", FRIDGE, message="I try the oven."),
        "composer": {"tree": "say"},
    }
    episode, _, _ = play(replies, ("pce", Idle))
    said = episode.turns[0].message.claims
    assert said[0] == Text("I try the oven.") and not any(isinstance(c, Intent) for c in said)


def test_the_planner_alone_makes_one_call_and_takes_its_first_candidate():
    alone = {"pce.composer": False, "pce.evaluator": False}
    _, agent, requests = play({"planner": plan(OVEN, FRIDGE)}, **alone)
    assert str(agent.mind.subgoal) == OVEN and len(requests) == 1


@pytest.mark.parametrize(
    ("settings", "stages"),
    [
        ({"pce.planner": False}, ["composer", "evaluator"]),
        ({"pce.composer": False}, ["planner", "evaluator"]),
        ({"pce.evaluator": False}, ["planner", "composer", "chooser"]),
        ({"pce.reasoner": "grounded"}, ["planner", "composer", "evaluator"]),
        ({"pce.gain": "search", "mcts.simulations": 8}, ["planner", "composer", "evaluator"]),
    ],
)
def test_each_variant_makes_its_calls(settings, stages):
    _, _, requests = play({"planner": plan(OVEN, FRIDGE)}, **settings)
    assert [*map(stage_of, requests)] == stages


def test_a_chosen_wait_lasts_three_steps_if_nothing_happens():
    _, agent, _ = play({"planner": plan("wait")}, steps=7)
    assert agent.counts["decisions"] == 3


@pytest.mark.parametrize(("words", "asked"), [("Nice day.", False), ("I have a plate.", True)])
def test_an_errand_is_not_finished_unasked_once_words_have_put_it_in_doubt(words, asked):
    class Far(pce.ModelPolicy):
        def decide(self, mind):
            return self.menu(mind).get(CABINET, pce.Subgoal("wait"))

    team = Far, scripted(Message([Text(words)]))
    _, agent, _ = play({}, team, steps=4, scenario=flat(starts=[[5, 1], [8, 1]]))
    assert (agent.mind.history[-1].action == WAIT) == asked == ("routine" not in agent.counts)


@pytest.mark.parametrize(("prompts", "decisions"), [("full", 2), ("brief", 1)])
def test_a_walk_is_reconsidered_when_news_takes_most_of_its_worth(prompts, decisions):
    class Hall(pce.ModelPolicy):
        def decide(self, mind):
            return self.menu(mind)["search in hall 2"]

    team = Hall, scripted(Message([pce.envs.Searched(the.hall, 1.0, 0)]))
    scenario = flat(starts=[[0, 1], [8, 1]])
    settings = {"llm.prompts": prompts, "belief.prior": "uniform"}
    assert play({}, team, 3, scenario, **settings)[1].counts["decisions"] == decisions


def test_grades_refuse_a_setting_that_they_would_ignore():
    with pytest.raises(pce.InputError, match="leaves all three grades"):
        play({}, **{"pce.scores": "grades", "pce.reasoner": "grounded"})


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["pce", "coela"])
@pytest.mark.parametrize("suite", ["unknown", "helper", "visitor", "unequal", "heavy", "transport"])
def test_a_server_that_reads_only_the_prompts_makes_progress_with_no_fallback(policy, suite):
    with Server(sensible.answer) as server:
        settings = {"llm.model": "m", "llm.base_url": server.url, "rules.max_steps": 120}
        result = pce.run_episode(suite=suite, seed=10_000, team=[policy] * 2, settings=settings)
    assert result.progress > 0 and not result.fallbacks and "repairs" not in result.counts
