"""REVECA, CaPo, CoTS and Organized Teams, with scripted replies in place of a model's."""

from collections import defaultdict

import pytest
import sensible
import sensible_rivals
from houses import Idle, episode_of, flat, mind_in
from pytest import approx
from server import Server

import pce
from pce.discussion.plan_tree import PlanTree, reward, upper_bound
from pce.episodes.episode import play_out
from pce.reasoning import relevance
from pce.viewer.notes import parts

RIVALS = ["reveca", "capo", "cots", "organized"]
FREE = {"channel.cost": 0, "channel.rounds": 12}
TWO_PARTS = ["on(apple, table)", "on(plate, table)"]


class Played:
    """An episode in which each kind of prompt gets these replies, and then sensible ones."""

    def __init__(self, team, replies, scenario=None, **settings):
        left = defaultdict(list, replies)

        def answer(request):
            waiting = left[sensible_rivals.stage_of(request)]
            if not waiting:
                return sensible.answer(request)
            reply = waiting.pop(0)
            return reply if isinstance(reply, str) else {"reasoning": "because"} | reply

        with Server(answer) as server:
            settings |= {"llm.model": "scripted", "llm.base_url": server.url, "llm.cache": "off"}
            self.result = pce.run_episode(
                scenario=scenario or flat(), team=team, settings={"llm.talk": "text"} | settings
            )
        assert not any(left.values())
        steps, exchanges = self.result.trace.steps, self.result.exchanges
        self.calls = [(e["step"], e["agent"], e["stage"]) for e in exchanges]
        self.prompts = [e["messages"][0]["content"] for e in exchanges]
        self.said = [
            (n, message["sender"], "; ".join(claim["text"] for claim in message["claims"]))
            for n, step in enumerate(steps)
            for message in step["messages"]
        ]

    def notes(self, agent, name):
        turns = (step["turns"][agent] for step in self.result.trace.steps)
        return [note[name] for turn in turns for note in turn.get("notes", ()) if name in note]


def plans(*names):
    return [{"stages": [name]} for name in names]


def marks(*pairs):
    return [{"distance": a, "division": b, "comment": f"note {a}{b}"} for a, b in pairs]


@pytest.mark.parametrize(
    ("grade", "metres", "expected"),
    [("medium", 3, 100.25), ("strong", 0, 1001), ("low", 1, 10.5), ("none", 9, 1.1)],
)
def test_revecas_score_is_the_tier_and_then_the_nearness(grade, metres, expected):
    assert relevance.score(grade, metres) == approx(expected)


def test_revecas_shortlist_puts_its_own_entries_first_and_is_topped_up():
    """It stands at (1,1) and its partner at (4,1). Fridge, cabinet and oven are at x = 0, 2, 4."""
    _, mind = mind_in(flat(starts=[[1, 1], [4, 1]]), size=2)
    grades = {"fridge": "low", "cabinet": "medium", "oven": "strong"}
    graded = {e: grades.get(relevance.class_of(e).kind, "none") for e in relevance.entries(mind)}
    partner = mind.partners[0]
    listed = relevance.shortlist(mind, graded, {1: (partner.cell, 0)})
    kinds = [(relevance.class_of(entry.subgoal).kind, entry.mine) for entry in listed]
    assert kinds == [("cabinet", True), ("fridge", True), ("oven", False)]
    assert [entry.score for entry in listed] == approx([100.414, 10.414, 1000.240], abs=1e-3)


def test_reveca_grades_chooses_validates_and_asks():
    """Agent 0 is in the kitchen, where the cabinet holds the plate, and agent 1 in the hall."""
    grades = ("medium", "low", "none", "strong", "low", "low", "strong")
    replies = {
        "grade": [{"grade": grade} for grade in grades],
        "entry": [{"choice": f"search in {c}"} for c in ("fridge 3", "fridge 3", "cabinet 4")],
        "check": [{"visited": True}],
    }
    run = Played(["reveca"] * 2, replies)
    assert run.calls[:10] == [
        *[(1, 0, "grade")] * 3,
        (1, 0, "choice"),  # its choice is in its own room, so it is not validated
        *[(1, 1, "grade")] * 3,
        *[(1, 1, "choice"), (1, 1, "check")],
        (3, 1, "choice"),  # after the answer, and the room is not asked about again
    ]
    assert run.said[:4] == [
        (0, 0, "I am in kitchen 1.; nothing out in kitchen 1"),
        (0, 1, "I am in hall 2.; nothing out in hall 2"),
        (1, 1, "What is left in kitchen 1?"),
        (2, 0, "I am in kitchen 1.; nothing in fridge 3"),
    ]
    assert run.notes(0, "grades")[0] == "fridge: medium, cabinet: low, oven: none"
    before, after = ([e["do"].split()[2] for e in kept] for kept in run.notes(1, "entries")[:2])
    assert (before, after) == (["fridge", "oven", "cabinet"], ["oven", "cabinet"])
    assert [e["chosen"] for e in run.notes(1, "entries")[1]] == [False, True]
    choice = run.prompts[7]
    assert "fridge 3: in kitchen 1; relevance strong; a partner is nearer" in choice
    assert "Messages so far" not in choice and "steps from you" not in choice


def test_reveca_keeps_and_notes_its_grades_when_one_cannot_be_read():
    run = Played(["reveca"], {"grade": [{"grade": "none"}, "junk", "junk"]})
    assert (
        run.notes(0, "grades")[0] == "hall: none, fridge: medium"
    )  # the latter from the catalogue
    assert run.result.fallbacks == 1 and run.result.success


def test_reveca_announces_a_delivery_once_it_has_unloaded():
    scenario = flat(goal=["on(apple, table) x2", "on(plate, sofa)"], starts=[[0, 1], [0, 1]])
    steps = pce.run_episode(scenario=scenario, team=["reveca", Idle]).trace.steps
    puts = [n for n, s in enumerate(steps) if s["turns"][0]["action"]["text"].startswith("put")]
    said = {n: [c["text"] for c in m["claims"]] for n, s in enumerate(steps) for m in s["messages"]}
    assert puts[1] == puts[0] + 1 and said[puts[1] + 1] == ["on(apple, table 7) x2 is done"]


@pytest.mark.slow
def test_reveca_with_no_model_solves_all_of_cwah(data):
    for briefing in ("house", "rooms"):
        report = pce.compare(
            scenario=data / "cwah_test.json",
            team=["reveca"] * 2,
            settings={"rules.briefing": briefing},
            workers=1,
            progress=False,
        )
        assert [(r["n"], r["success"], r["llm_calls"]) for r in report.records] == [(10, 1, 0)]


def test_capo_revises_on_a_no_and_reopens_at_a_find():
    opinions = [{"agree": False, "suggestions": "swap"}, *[{"agree": True, "suggestions": ""}] * 2]
    run = Played(["capo"] * 2, {"stages": plans("A", "B", "C"), "opinion": opinions})
    assert run.calls == [
        *[(0, 0, "plan"), (2, 1, "review"), (3, 0, "revise"), (4, 1, "review")],
        *[(6, 0, "choice"), (6, 1, "choice")],  # agent 0 opens the cabinet, and sees the plate
        *[(9, 0, "update"), (10, 1, "review"), (12, 1, "choice")],
    ]
    assert [text for _, _, text in run.said if "progress" not in text] == [
        *("[plan? 2: (1) A]", "[plan= 2: No. swap]", "[plan? 3: (1) B]", "[plan= 3: Yes.]"),
        *("[agreed. 4: (1) B]", "[plan? 6: (1) C]", "[plan= 6: Yes.]", "[agreed. 7: (1) C]"),
    ]
    _, review, revise, _, choice, _, update, second_review, last = run.prompts
    assert "(1) A" in review and "I am in kitchen 1" in review
    assert "(1) A" in revise and "No. swap" in revise
    assert "(1) B" in choice and "(1) A" not in choice and "- say" not in choice
    assert "(1) B" in update and "I am in hall 2" in update
    assert "plate 9 is in cabinet 4" in second_review and "(1) C" in last


def test_capo_stops_after_three_rounds():
    replies = {"stages": plans(*"ABCD"), "opinion": [{"agree": False, "suggestions": "no"}] * 3}
    run = Played(["capo"] * 2, replies, **FREE, **{"rules.max_steps": 1})
    stages = [stage for _, _, stage in run.calls]
    assert stages == ["plan", *["review", "revise"] * 3, "choice", "choice"]
    assert run.notes(0, "agreed") == run.notes(1, "agreed") == ["(1) D"]


def test_a_find_that_a_partner_has_reported_does_not_reopen_the_discussion():
    """Agent 0 starts beside the apples, and agent 1 comes to see them later."""
    run = Played(["capo"] * 2, {}, flat(goal=["on(apple, table) x4"]), **FREE)
    assert run.result.success and run.result.counts["discussions"] == 1


def test_the_reward_and_the_selection_of_cots():
    assert [reward("Distance 4, division 3. Fine"), reward("Distance 9, division 1.")] == [0.7, 0.1]
    assert upper_bound(0.6, 1, 4) == approx(1.7774, abs=1e-4)  # 0.6 + sqrt(1.3863)
    assert upper_bound(1.5, 3, 7) == approx(1.3054, abs=1e-4)  # 0.5 + sqrt(1.9459 / 3)
    tree = PlanTree()
    for parent, *pair in [(None, 5, 5), (0, 2, 3), (0, 3, 3), (0, 1, 1)]:
        tree.add(parent, "", {1: "Distance {}, division {}.".format(*pair)})
    assert (tree.select(0), tree.accepted(), tree.best()) == (2, [], 0)
    tree.add(2, "", {1: "Distance 5, division 4.", 2: "Distance 3, division 2."})
    assert (tree.nodes[2].value, tree.nodes[0].visits) == (approx(1.3), 5)
    assert (tree.select(0), tree.best()) == (1, 4)  # 0.5 + 1.269 is above 0.65 + 0.897


def test_cots_expands_twice_adopts_the_best_leaf_and_rates_it_after_a_delivery():
    reviews = [*marks((2, 2), (2, 3), (3, 3), (1, 1), (4, 3), (5, 4)), "junk", "junk"]
    replies = {"stages": plans(*"RABCDEFG"), "marks": reviews}
    replies["rating"] = [{"rating": 3}, {"rating": 2}]
    run = Played(["cots"] * 2, replies, flat(goal=[*TWO_PARTS, "on(apple, sofa)"]))
    assert run.calls[:17] == [
        *[(2, 0, "plan"), (3, 1, "review")],
        *[*[(4, 0, "revise")] * 3, (5, 1, "review"), (7, 1, "review"), (9, 1, "review")],
        *[*[(10, 0, "revise")] * 3, (11, 1, "review"), (13, 1, "review"), (15, 1, "review")],
        *[(15, 1, "repair"), (17, 0, "choice"), (17, 1, "choice")],
    ]
    assert "I am in hall 2" in run.prompts[0] and "note 22" in run.prompts[2]
    assert '"(1) B"' in run.prompts[8] and "note 33" in run.prompts[8]
    tree = run.notes(0, "plans")[0]
    assert [(n["reward"], n["visits"]) for n in tree["revisions"]] == [(0.5, 1), (0.6, 4), (0.2, 1)]
    below = tree["revisions"][1]["revisions"]
    assert [(n["reward"], n["chosen"]) for n in below] == [(0.7, False), (0.9, True), (0.1, False)]
    assert run.notes(1, "agreed")[0] == "(1) E" and run.result.fallbacks == 1
    # Agent 0 keeps the plan at 3, and agent 1 searches again at 2.
    later = [call[1:] for call in run.calls[17:] if call[2] != "choice"]
    assert later[:4] == [(0, "rate"), (1, "rate"), (1, "plan"), (0, "review")]
    assert next(parts([{"plans": tree}]))["plans"] == tree


def test_cots_keeps_its_plan_when_a_rating_cannot_be_read():
    scenario = flat(goal=["on(apple, table) x3"])
    run = Played(["cots"], {"stages": plans("R"), "rating": ["junk"] * 2}, scenario)
    assert [stage for _, _, stage in run.calls if stage != "choice"] == ["plan", "rate", "repair"]
    assert run.notes(0, "agreed") == ["(1) R"] and run.result.success


def test_organized_agents_talk_in_turn_and_then_act():
    talk = [
        {"messages": [{"to": "agent 1", "text": "to one"}, {"to": "agent 2", "text": "to two"}]},
        {"messages": []},
        {"messages": [{"to": "everyone", "text": "to all"}]},
    ]
    replies = {"talk": talk, "choice": [{"choice": "search in oven 5"}]}
    run = Played(["organized"] * 3, replies, **FREE, **{"organized.structure": "flat"})
    assert run.calls[:6] == [(0, agent, stage) for stage in ("talk", "act") for agent in range(3)]
    heard = [[text for text in ("one", "two", "all") if f'"to {text}"' in p] for p in run.prompts]
    assert heard[:3] == [[], ["one"], ["two"]]
    assert heard[3:6] == [["one", "two", "all"], ["one", "all"], ["two", "all"]]
    assert all("The team has no hierarchy" in prompt for prompt in run.prompts)
    assert run.result.trace.steps[0]["turns"][0]["subgoal"]["text"] == "search in oven 5"


@pytest.mark.parametrize(("max_chars", "words", "plan"), [(500, 400, 400), (100, 70, 280)])
def test_a_text_as_long_as_the_prompt_allows_arrives_whole(max_chars, words, plan):
    settings = FREE | {"channel.max_chars": max_chars, "rules.max_steps": 1}
    talk = [{"messages": [{"to": "everyone", "text": "x" * words}]}]
    run = Played(["organized"] * 2, {"talk": talk}, **settings)
    assert f"may fill {words} characters" in run.prompts[0]
    assert run.said[0] == (0, 0, f"[talk 1: {'x' * words}]")
    run = Played(["capo"] * 2, {"stages": plans("x" * plan)}, **settings)
    assert f"under {plan} characters" in run.prompts[0] and "x" * plan in run.prompts[1]


@pytest.mark.parametrize(("talk", "believed"), [("both", True), ("text", False)])
def test_typed_news_goes_with_a_turn_unless_talk_is_text(talk, believed):
    scenario = flat(goal=["on(apple, table)"])
    settings = {"llm.talk": talk, "talk.reader": "none", "rules.max_steps": 2}
    run = Played(["cots"] * 2, {}, scenario, **settings)
    assert bool(run.result.claims) == believed


@pytest.mark.parametrize("policy", RIVALS)
def test_bad_replies_are_counted_fallbacks_and_the_work_gets_done(policy):
    with Server(lambda request: "junk") as server:
        model = {"llm.model": "scripted", "llm.base_url": server.url}
        result = play_out(episode_of(flat(goal=TWO_PARTS), [policy] * 2, settings=model), False)
    assert result.success and result.llm_calls == 2 * result.fallbacks > 0


@pytest.mark.slow
@pytest.mark.parametrize("policy", RIVALS)
def test_each_finishes_beside_strangers_and_on_a_poor_channel(policy):
    others = ["greedy", "coela", "pce", *RIVALS[: RIVALS.index(policy)]]
    for n, other in enumerate(others):
        team = [policy, other][:: -1 if n % 2 else 1]
        assert Played(team, {}, flat(goal=TWO_PARTS)).result.success, team
    poor = {"channel.loss": 0.3, "channel.delay": 3}
    assert Played([policy] * 3, {}, flat(goal=TWO_PARTS), **poor).result.success
