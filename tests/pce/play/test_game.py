"""An episode that a person steers, with no server."""

import json
import re
from dataclasses import replace
from itertools import islice

import pytest
import sensible
from houses import Idle, flat, refurnished
from hypothesis import given
from hypothesis import strategies as st
from participants import game_of, orders_in
from server import Server

import pce
from pce.envs import SUITES
from pce.person.orders import Order
from pce.play.wording import some
from pce.policy.registry import registered


def do(game, text, seat=0):
    """Take the move or the remark that the page words so. Gives the next scene."""
    scene = game.scenes()[seat]
    [choice] = [c for c in (*scene["moves"], *scene["remarks"]) if c["text"] == text]
    return order(game, seat, **choice["order"])


def order(game, seat=0, **fields):
    game.obey(seat, Order(**fields))
    game.run()
    return None if game.over else game.scenes()[seat]


def test_a_person_fetches_the_plate_in_three_orders():
    game = game_of(flat(), "human")
    scene = do(game, "Open the cabinet")
    assert scene["news"] == "You opened the cabinet. Inside: a plate."
    assert [part["text"] for part in scene["goal"]] == ["Put a plate on the table in the hall"]
    assert do(game, "Pick up the plate from the cabinet")["hands"] == ["plate", None]
    do(game, "Put the plate on the table in the hall")
    result = game.result()
    assert (result.success, result.team, result.invalid_actions) == (True, ["human"], 0)


def test_a_walk_stops_for_a_message_and_can_go_on():
    game = game_of(flat(), "human,human")
    game.obey(1, Order(say="wait!"))
    scene = do(game, "Go to the hall")
    assert scene["step"] == 1 and "You stopped to read a message." in scene["news"]
    assert scene["chat"] == [{"agent": 1, "step": 0, "lines": ["wait!"]}]
    assert (scene["moves"][0]["group"], scene["moves"][0]["text"]) == ("Go on", "Go to the hall")


@pytest.mark.parametrize(("reader", "place"), [("rules", "cabinet"), ("none", None)])
def test_the_partner_reads_what_the_person_types(reader, place):
    game = game_of(flat(), "human,human", settings={"talk.reader": reader})
    game.obey(1, Order(do="wait"))
    order(game, say="the plate is in the cabinet")
    heard = [t["where"] for t in game.scenes()[1]["things"] if t["name"] == "plate"]
    assert heard == ([f"in the {place} in the kitchen"] if place else [])


def test_an_object_that_the_partner_has_claimed_is_marked():
    game = game_of(flat(goal=["on(apple, table)"]), "human,human")
    game.obey(1, Order(do="wait"))
    order(game, say="Apple 10 is on the counter. I will grab apple 10.")
    hints = [m.get("hint") for m in game.scenes()[1]["moves"] if m["text"].startswith("Pick")]
    assert hints == ["your partner is on it"]


def test_putting_down_is_offered_for_a_useless_thing_and_not_for_one_that_is_to_be_held():
    def groups_for_the_floor(goal):
        game = game_of(flat(goal=["on(plate, table)", *goal]), "human")
        apple = next(m for m in game.scenes()[0]["moves"] if "the apple" in m["text"])
        moves = order(game, **apple["order"])["moves"]
        return [m["group"] for m in moves if "on the floor" in m["text"] and "group" in m]

    assert groups_for_the_floor([]) == ["Free a hand"]
    assert groups_for_the_floor(["holds(0, apple)", "on(basket, sofa)"]) == []


def test_only_what_a_partner_said_is_marked_as_hearsay():
    game = game_of(flat(), "human,human")
    game.obey(1, Order(say="the plate is in the cabinet"))
    things = order(game, do="wait")["things"]
    assert {t["name"]: t["hearsay"] for t in things} == {
        "plate": True,
        "apple": False,
        "basket": False,
    }


def test_a_click_tells_a_fact():
    game = game_of(flat(), ["human", Idle], "silent")
    do(game, "Open the cabinet")
    do(game, "A plate is in the cabinet in the kitchen.")
    [message] = game.result().trace.steps[-1]["messages"]
    [claim] = message["claims"]
    assert re.match(r"plate \d+ .*in cabinet \d+", claim["text"]) and message["reached"] == [1]


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"do": "grab plate 9 in cabinet 4"}, "cannot do that"),
        ({"tell": ["plate 9 is in cabinet 4"]}, "cannot say that"),
        ({"say": " \n"}, "1 to 500 characters"),
        ({"say": "a" * 501}, "1 to 500 characters"),
    ],
)
def test_an_order_that_is_not_on_offer_is_refused(fields, problem):
    with pytest.raises(pce.InputError, match=problem):
        game_of(flat(), "human,greedy").check(0, Order(**fields))


def test_without_a_browser_the_policy_says_how_to_play():
    with pytest.raises(pce.InputError, match="`pce play`"):
        pce.run_episode(team="human,greedy")


@pytest.mark.parametrize(
    ("kind", "count", "words"),
    [
        ("apple", 1, "an apple"),
        ("wineglass", 2, "2 wine glasses"),
        ("cutleryknife", 3, "3 knives"),
        ("wine", 2, "2 bottles of wine"),
        ("mouse", 3, "3 mice"),
        ("fryingpan", 1, "a frying pan"),
    ],
)
def test_classes_go_by_everyday_names(kind, count, words):
    assert some(kind, count) == words


@given(st.randoms(use_true_random=False), st.sampled_from([0, 1, 2]))
def test_whatever_is_offered_can_be_ordered_and_takes_a_step_or_asks_again(dice, cost):
    settings = {"channel.cost": cost, "rules.briefing": dice.choice(["house", "rooms"])}
    game = game_of(flat(), "human,greedy", settings=settings)
    for _ in range(3):
        if game.over:
            break
        scene = game.scenes()[0]
        choice = dice.choice(scene["moves"] + (scene["remarks"] if cost else []))
        order(game, **choice["order"])
        assert game.step > scene["step"] and (game.over or game.asks(0))
    result = game.result()
    assert result.invalid_actions == result.lost_races


@pytest.mark.slow
@pytest.mark.parametrize("suite", SUITES)
def test_the_listed_moves_finish_every_suite_from_either_seat(suite):
    for team in ("human,greedy", "greedy,human"):
        game = game_of(SUITES[suite].scenario(1), team, seed=1)
        assert list(orders_in(game))
        assert game.result().progress >= (0.7 if suite == "transport" else 1), team


@pytest.mark.slow
@pytest.mark.parametrize("partner", registered("policy"))
def test_a_person_can_play_beside_every_policy(partner):
    with Server(sensible.answer) as server:
        model = {"llm.model": "scripted", "llm.base_url": server.url, "llm.cache": "off"}
        game = game_of(flat(), ["human", partner], settings=model | {"mcts.simulations": 20})
        game.obey(0, Order(say="I'll check the kitchen"))
        assert list(orders_in(game))
    assert game.result().success


def shown(scenario, team, seat, most=12):
    """The scenes that a seat is sent, as text, beside a partner who does nothing."""
    game = game_of(scenario, team, "silent")
    return [json.dumps(game.scenes()[seat]) for _ in islice(orders_in(game), most)]


def with_and_without_a_move(scenario):
    """The pairs of scenes until a door is open on either place of a goal object, and one more."""
    kinds, places = {p.kind for p in scenario.goal}, list(scenario.places)
    for obj in [o for o in scenario.objects if o.kind in kinds and places[o.index].door][:1]:
        taken = (old := places[obj.index]), scenario.goal[0].place
        *_, new = (p for p in scenario.house.places if p.door and p not in taken)
        places[obj.index] = new
        houses = scenario, replace(scenario, places=tuple(places))
        games = [game_of(house, ["human", Idle], "silent") for house in houses]
        pairs = []
        for _ in islice(zip(*map(orders_in, games), strict=False), 14):
            scenes = [game.scenes()[0] for game in games]
            pairs.append([*map(json.dumps, scenes)])
            opened = {piece["cell"] for piece in scenes[0]["pieces"] if piece["door"] == "open"}
            if opened & {old.door.cell, new.door.cell}:
                break
        yield pairs


@pytest.mark.parametrize("suite", ["household", "visitor"])
def test_moving_an_unseen_object_changes_nothing_until_its_door_is_open(suite):
    runs = [run for n in range(3) for run in with_and_without_a_move(SUITES[suite].scenario(n))]
    before = [pair for run in runs for pair in run[:-1]]
    assert len(before) > 10 and all(one == other for one, other in before)
    assert any(one != other for *_, (one, other) in runs)


def test_the_furniture_of_an_unseen_room_changes_nothing():
    scenario = SUITES["unknown"].scenario(0)
    start = shown(scenario, ["human", Idle], 0, 2)
    target = scenario.goal[0].place.room
    unseen = [
        room
        for room, seen in zip(scenario.house.rooms, json.loads(start[-1])["rooms"], strict=True)
        if seen["sight"] == "unseen" and room != target
    ]
    assert shown(refurnished(scenario, unseen[0]), ["human", Idle], 0, 2) == start


@pytest.mark.parametrize("suite", ["helper", "visitor"])
def test_an_untold_goal_changes_nothing(suite):
    scenario = SUITES[suite].scenario(0)
    first, *rest = scenario.goal
    kind = next(o.kind for o in scenario.objects if o.kind not in {p.kind for p in scenario.goal})
    other = replace(scenario, goal=(replace(first, kind=kind, count=1), *rest))
    assert shown(other, [Idle, "human"], 1, 6) == shown(scenario, [Idle, "human"], 1, 6)
    assert shown(other, ["human", Idle], 0, 1) != shown(scenario, ["human", Idle], 0, 1)


@pytest.mark.parametrize("cost", [0, 1])
def test_a_persons_trace_replays_and_has_worths(cost, capsys):
    game = game_of(flat(), "human,greedy", "always", {"channel.cost": cost})
    order(game, say="The plate is in the cabinet")
    assert list(orders_in(game))
    trace = game.result().trace
    trace.save("played.json.gz")
    records = pce.worth("played.json.gz", pairs=2).records
    assert records[0]["sender"] == 0 and records[0]["text"] == "The plate is in the cabinet"
    assert "A person played" in capsys.readouterr().err

    trace.steps[0]["turns"][0]["notes"][0]["order"] = {"say": "Something else"}
    trace.save("forged.json.gz")
    with pytest.raises(pce.InputError, match="departs from the trace"):
        pce.worth("forged.json.gz", pairs=2)
