"""Trees of plans and shortlists in the Decision tab."""

from pathlib import Path

from houses import flat

import pce
from pce.agents.greedy import Greedy
from pce.discussion.plan_tree import PlanTree
from pce.viewer.notes import parts


def test_a_tree_of_plans_and_a_shortlist_are_drawn_and_their_words_stay_text(visit, nasty):
    tree = PlanTree()
    tree.add(None, "first", {1: "Distance 1, division 2."})
    tree.add(0, nasty, {1: f"Distance 4, division 4. {nasty}"})
    entry = {"do": "search", "grade": nasty, "score": 100.25, "mine": True, "chosen": True}

    class Noting(Greedy):
        def reset(self, context):
            context.note(plans=tree.data(), entries=[entry])

    trace = pce.run_episode(scenario=flat(), team=[Noting]).trace
    trace.save("plans.json.gz")
    pce.view("plans.json.gz", out="plans.html")
    page = visit(Path("plans.html"))
    assert page.locator(".plans .leaf td:nth-child(2)").all_inner_texts() == ["0.30", "0.80"]
    assert page.locator(".plans .chosen summary").inner_text() == nasty
    assert page.locator(".entries td").all_inner_texts() == ["search", nasty, "100.25", "me"]


def test_notes_of_another_shape_under_those_names_are_shown_as_text():
    broken = {
        "plan": "a",
        "reviews": [],
        "chosen": True,
        "revisions": [1],
        "reward": 1,
        "visits": 1,
    }
    shown = parts([{"plans": broken}, {"plans": ["a"]}, {"entries": [{"do": "a"}]}])
    assert [sorted(part) for part in shown] == [["name", "text"]] * 3
