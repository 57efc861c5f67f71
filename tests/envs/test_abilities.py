"""Abilities, loads for two, and the scenarios that no team can solve."""

from dataclasses import replace

import pytest
from houses import Names, act, flat, with_heavy, world_of

from pce import InputError
from pce.envs import Abilities, Grab, LetGo, Message, Move, Open, Put, Text, Wait, World

EAST = Move(1, 0)


def able(*abilities, **changes):
    return replace(flat(**changes), abilities=abilities)


def test_a_move_is_made_in_the_last_of_its_steps():
    world = world_of(able(Abilities(pace=3)))
    start = world.state.cell[0]
    assert [act(world, EAST)[0].me.cell - start for _ in range(7)] == [0, 0, 1, 1, 1, 2, 2]


@pytest.mark.parametrize(
    ("hands", "failure"), [(0, "no hands"), (1, "one hand"), (2, "both hands")]
)
def test_an_agent_takes_as_many_objects_as_it_has_hands(hands, failure):
    scenario = able(Abilities(hands=hands))
    world = world_of(scenario)
    seen = [act(world, Grab(apple))[0] for apple in Names(scenario).apples[:3]][-1]
    assert len(seen.me.hands) == hands and failure in seen.failure


@pytest.mark.parametrize(("opens", "opened"), [(True, 2), (False, 0), (["cabinet"], 1)])
def test_an_agent_opens_only_what_it_can(opens, opened):
    scenario = able(Abilities(opens=opens))
    world, the = world_of(scenario), Names(scenario)
    act(world, Open(the.fridge))
    assert len(act(world, Open(the.cabinet))[0].view.open) == opened


def test_each_agent_has_its_own_miss_rate_and_is_told_everyones():
    scenario = able(Abilities(miss_rate=0.9), starts=[[1, 1], [1, 1]])
    world = world_of(scenario)
    assert len(world.observations[0].view.objects) < len(world.observations[1].view.objects) == 6
    assert [role.abilities.miss_rate for role in world.briefing(1).roles] == [0.9, 0]
    assert [role.abilities.miss_rate for role in world_of(scenario, miss_rate=0.1).roles] == [
        0.1
    ] * 2


@pytest.mark.parametrize(
    "wrong", [{"hands": 3}, {"pace": 0}, {"miss_rate": 1}, {"opens": "fridge"}]
)
def test_impossible_abilities_are_refused(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        Abilities(**wrong)


@pytest.fixture
def crate():
    scenario = with_heavy(flat(starts=[[2, 1]] * 3))
    return scenario, scenario.objects[-1]


def test_the_second_grab_lifts_and_the_first_agent_leads(crate):
    scenario, load = crate
    world = world_of(scenario)
    _, holder = act(world, Wait(), Grab(load))
    assert (holder.me.grip, holder.me.hands) == (load, ())
    second, first = act(world, Grab(load))
    assert (first.me.hands, second.me.hands, second.me.grip) == ((load,), (), load)
    second, first = act(world, Move(-1, 0), EAST)
    assert "agent 1 leads" in second.failure
    act(world, Message([Text("heavy")]), EAST)  # it goes along while it speaks
    for _ in range(2):
        act(world, Wait(), EAST)
    assert [scenario.house.xy(cell) for cell in world.state.cell] == [(6, 1)] * 2
    second, first = act(world, Wait(), Put(load, scenario.goal[0].place))
    assert world.success and first.me.grip is second.me.grip is None


def test_one_agent_cannot_move_a_heavy_object_and_lets_go_by_leaving(crate):
    scenario, load = crate
    world = world_of(scenario)
    act(world, Grab(load))
    leaver, comer = act(world, EAST, Grab(load))
    assert (leaver.me.grip, comer.me.grip) == (None, load)
    assert (load, scenario.places[-1]) in leaver.view.objects


@pytest.mark.parametrize("who", [0, 1])
def test_either_may_let_go_and_the_load_stays_in_that_room(crate, who):
    scenario, load = crate
    world = world_of(scenario)
    act(world, Grab(load), Grab(load))
    for _ in range(3):
        act(world, EAST)
    seen = act(world, *[Wait()] * who, LetGo())
    assert [one.me.grip for one in seen] == [None, None] and world.success


def test_lifting_takes_empty_hands_and_no_third_agent(crate):
    scenario, load = crate
    world = world_of(replace(scenario, starts=(scenario.house.cell(1, 1),) * 4), 4)
    act(world, Grab(Names(scenario).apples[0]))
    failures = [seen.failure for seen in act(world, *[Grab(load)] * 4)]
    assert "empty hands" in failures[0] and failures[1:] == [
        None,
        None,
        "a partner grabbed it first",
    ]


def test_a_load_goes_at_the_slower_pace(crate):
    scenario, load = crate
    world = world_of(replace(scenario, abilities=(Abilities(), Abilities(pace=2))))
    act(world, Grab(load), Grab(load))
    assert [scenario.house.xy(act(world, EAST)[1].me.cell)[0] for _ in range(4)] == [2, 3, 3, 4]


@pytest.mark.parametrize(
    ("scenario", "size", "cause"),
    [
        (able(Abilities(opens=["fridge"])), 1, "nobody in a team of 1 can open cabinet"),
        (able(Abilities(opens=False), goal=["inside(apple, fridge)"]), 1, "can open fridge"),
        (able(Abilities(hands=0)), 1, "takes an agent with hands"),
        (able(Abilities(hands=1), goal=["holds(0, apple) x2"]), 2, "cannot hold 2 objects"),
        (with_heavy(flat()), 1, "heavy and takes two agents"),
        (with_heavy(able(Abilities(hands=0))), 2, "a team of 2 has 1"),
        (replace(flat(), owners=((1,),), goals="private"), 1, "no agent in a team of 1 is told"),
    ],
)
def test_a_goal_that_this_team_cannot_meet_is_refused_with_the_cause(scenario, size, cause):
    with pytest.raises(InputError, match=cause):
        World(scenario, size)


def test_what_one_cannot_do_a_larger_team_can():
    assert not World(able(Abilities(opens=False), Abilities(hands=0)), 2).over


def test_of_one_class_a_light_object_can_be_held_while_a_heavy_one_is_delivered():
    scenario = with_heavy(
        flat(objects=[{"class": "crate", "on": "counter"}], goal=["holds(0, crate)"])
    )
    held = flat(objects=[{"class": "crate", "on": "counter"}], goal=["holds(0, crate)"]).goal
    assert not World(replace(scenario, goal=(*scenario.goal, *held)), 2).over
