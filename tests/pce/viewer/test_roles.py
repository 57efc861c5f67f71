"""Agents who know and can do different things, and loads for two, on the page and in a GIF."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import pytest
from houses import Names, flat, lifting, scripted, uneven_flat

import pce
from pce.envs import Message, Text, Wait
from pce.envs.goals import Placed
from pce.envs.messages import Furnished, Need
from pce.viewer import animation
from pce.viewer.replay import replay_of

STORED = Path(__file__).parents[2] / "stored/2/trace.json.gz"


def numbers(page, selector, name):
    elements = page.locator(f".house {selector}:visible").all()
    return [int(element.get_attribute(f"data-{name}")) for element in elements]


def texts(page, selector):
    return page.locator(f"{selector}:visible").all_text_contents()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


@pytest.mark.slow
def test_an_agent_who_is_told_the_rooms_sees_only_the_furniture_that_it_knows(visit):
    scenario = replace(flat(max_steps=3), briefing=("rooms",))
    the = Names(scenario)
    teller = scripted(Message([Furnished(the.hall, (the.table, the.sofa))]))
    result = pce.run_episode(scenario=scenario, team=[scripted(), teller])
    page = visit(pce.view(result, out="a.html"))
    table = page.locator(f"[data-piece='{the.table.index}'] rect").bounding_box()
    page.mouse.move(table["x"] + 20, table["y"] + 20)
    assert str(the.table) in page.inner_text(".tip")

    press(page, "0", "o")
    assert numbers(page, ".piece", "piece") == [0, 1, 2, 3]
    assert not page.is_visible(".tip")
    assert texts(page, ".goal li") == ["0/1 on(plate, table 7), place not known"]
    assert "table 7 here?" in texts(page, ".label")
    assert page.locator("#object option").all_text_contents() == ["no object", "an unseen plate"]
    assert "somewhere in hall 2" in page.inner_text(".belief")
    assert str(the.plate) not in page.inner_text("#viewer")
    page.wait_for_url(lambda url: url.endswith("object=an%20unseen%20plate"))
    page.reload()
    page.wait_for_selector("h3:has-text('on an unseen plate')")

    press(page, "ArrowRight")
    assert numbers(page, ".piece.heard", "piece") == [the.table.index, the.sofa.index]
    assert texts(page, ".goal li") == ["0/1 on(plate, table 7)"]
    assert page.locator(".house .guessed").count() == 0


def test_an_agent_who_is_not_told_the_goal_has_guesses_in_its_place(visit):
    scenario = replace(uneven_flat(), briefing=(), max_steps=4)
    lie = Placed("apple", Names(scenario).on_sofa)
    teller = scripted(Wait(), Message([Need(scenario.goal[1], 2)]), Message([Need(lie, 2)]))
    page = visit(
        pce.view(pce.run_episode(scenario=scenario, team=[teller, scripted()]), out="a.html")
    )
    assert texts(page, ".role") == [
        "told the goal and the house",
        "told the house, but not the goal; 1 hand; opens nothing; 2 steps a move",
    ]
    assert page.locator(".house .target:not(.guessed)").count() == 2
    assert texts(page, ".said small") == ["need", "need"]

    press(page, "1")
    lead, *guesses = texts(page, ".goal li")
    assert lead == "Not told the goal. It guesses:"
    assert {guess.split("% ")[1] for guess in guesses} == {"plate on table 7", "apple on table 7"}
    assert page.locator(".house .target:not(.guessed)").count() == 0
    assert "crate" not in page.text_content("#object") + page.text_content(".house")
    press(page, "ArrowRight", "ArrowRight")
    assert texts(page, ".goal li")[0] == "0/1 on(crate, hall 2)"
    press(page, "ArrowRight")
    assert texts(page, ".goal li") == ["0/1 on(crate, hall 2)", "on(apple, sofa 8), by hearsay"]


def test_a_load_is_held_on_to_then_carried_by_two_then_let_go(visit):
    page, seen = visit(pce.view(lifting(), out="a.html")), []
    for _ in range(6):
        arms = [path.get_attribute("d").count("M") for path in page.locator(".arms").all()]
        seen.append((arms, page.locator(".load.lifted").count()))
        press(page, "ArrowRight")
    assert seen == [([], 0), ([], 0), ([1], 0), ([2], 1), ([2], 1), ([], 0)]
    titles = [
        mark.get_attribute("title") for mark in page.locator(".lane :is(.grip, .event)").all()
    ]
    assert titles == [
        "holds on to crate 99, which takes two",
        "carries crate 99 with agent 1",
        "help me lift crate 99 on the floor of kitchen 1 at step 2",
        "carries crate 99 with agent 0",
        "step 4: lets go",
    ]


def test_a_gif_names_the_roles_and_both_who_carry_a_load():
    moment = list(animation._moments(replay_of(lifting().trace)))[3]
    assert moment.roles == ["told the goal and the house"] * 2
    assert [holds for _, holds, _ in moment.agents] == [
        "carries crate 99 with agent 1",
        "carries crate 99 with agent 0",
    ]


@pytest.mark.slow
def test_the_stored_trace_with_roles_shows_at_every_step_in_every_view(visit):
    trace = pce.Trace.load(STORED)
    assert [(role["briefing"], role["told"]) for role in trace.roles] == [
        ("rooms", [0, 1]),
        ("house", []),
    ]
    assert pce.view(STORED, out="a.gif").read_bytes().startswith(b"GIF")
    page = visit(pce.view(STORED, out="a.html"))
    keys = [*"t0o1o", "ArrowRight"] * len(trace.steps)
    page.evaluate(
        """(keys) => keys.forEach((key) =>
          document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })))""",
        [*keys, "t"],
    )
    assert texts(page, ".goal b") == ["✓ 1/1", "✓ 1/1"]


@pytest.mark.parametrize(
    ("damage", "field"),
    [
        (lambda trace: trace.roles.pop(), "roles"),
        (lambda trace: trace.roles[0].update(briefing="all"), "briefing"),
        (lambda trace: trace.start.pop("grip"), "start.grip"),
        (lambda trace: trace.start.update(grip=[99, -1]), "start.grip"),
        (lambda trace: trace.steps[0]["turns"][0]["knows"].update(unplaced=[[0, 9]]), "unplaced"),
        (lambda trace: trace.steps[0]["turns"][1]["knows"].update(guess=[["a", 99, 1]]), "guess"),
    ],
)
def test_damage_to_the_roles_or_the_loads_is_refused(damage, field):
    trace = deepcopy(pce.Trace.load(STORED))
    damage(trace)
    with pytest.raises(pce.InputError, match=f"{field}.*damaged"):
        pce.view(trace, out="a.html")


def test_a_message_shows_what_was_read_in_it_and_with_how_much_trust(visit, nasty):
    scenario = flat(max_steps=4)
    teller = scripted(Message([Text("The plate is in the cabinet.")]), Message([Text(nasty)]))
    settings = {"talk.reader": "rules", "talk.trust": 0.7}
    result = pce.run_episode(scenario=scenario, team=[scripted(), teller], settings=settings)
    page = visit(pce.view(result, out="a.html"))
    page.get_by_text("Messages").first.click()
    fact, nonsense = texts(page, ".reading")
    the = Names(scenario)
    assert "with 70% trust" in fact and f"{the.plate} is in {the.cabinet}" in fact
    assert "read nothing" in nonsense
