"""Teams in the suites where agents need each other: they finish, and nothing leaks."""

from dataclasses import replace

import numpy as np
import pytest
from houses import (
    Idle,
    Names,
    act,
    episode_of,
    flat,
    mind_in,
    refurnished,
    with_heavy,
    without_model,
)

import pce
from pce.envs import SUITES, Abilities, At, Meet, Message, Open, Request, Wait
from pce.envs.goals import Placed
from pce.policy.registry import registered

NEW = ("unknown", "helper", "visitor", "unequal", "heavy")
PLANNERS = ("greedy", "mcts", "pce")
QUICK = {"mcts.simulations": 30, "voi.worlds": 24}


def play(suite, team, comm=None, seed=0, **settings):
    result = pce.run_episode(
        suite=suite, team=team, comm=comm, seed=seed, settings=QUICK | settings, trace=False
    )
    assert result.invalid_actions == result.lost_races
    return result


class Nearest(pce.SubgoalPolicy):
    """As the manual of version 0.1.0 has it."""

    def choose(self, mind):
        return min(mind.options(), key=mind.cost)


class Thrifty(pce.SubgoalPolicy):
    def choose(self, mind):
        house, cell = self.context.briefing.house, mind.observation.me.cell
        far = {o: house.distance(cell, o.site) if o.site else 0 for o in mind.options()}
        return max(far, key=lambda option: mind.gain(option) / (far[option] + 1))


@pytest.mark.parametrize("suite", NEW)
@pytest.mark.parametrize("policy", ["greedy", "oracle", Nearest, Thrifty])
def test_a_pair_solves_each_suite(suite, policy):
    assert play(suite, [policy] * 2, "silent" if policy == "oracle" else "confident").success


@pytest.mark.parametrize("seed", range(8))
def test_the_additions_combine(seed):
    rng = np.random.default_rng(seed)
    bodies = Abilities(hands=1, opens=False), Abilities(pace=2, miss_rate=0.2), Abilities(hands=0)
    suite = replace(
        SUITES["household"],
        briefing=tuple(rng.choice(["rooms", "rooms", "house", "places"], 3).tolist()),
        abilities=tuple(bodies[n] for n in rng.permutation(3)),
        told=(int(rng.integers(3)),),
        goal_objects=(2, 2),
        heavy=(1, 1),
        max_steps=600,
    )
    team = ["oracle"] * 3 if seed == 0 else [PLANNERS[seed % 3], "greedy", "greedy"]
    assert play(
        suite, team, None if seed == 0 else ("confident", "always", "voi")[seed // 3], seed
    ).success


def hard_channel(suite, size, seed):
    two = replace(SUITES[suite], heavy=(2, 2), max_steps=900) if suite == "heavy" else SUITES[suite]
    settings = {"channel.loss": (0.3, 0.6, 1)[seed % 3], "channel.delay": 1 + 4 * (seed % 4)}
    return play(two, ["greedy"] * size, ("confident", "always")[seed % 2], seed, **settings)


@pytest.mark.parametrize("suite", ["heavy", "unequal"])
@pytest.mark.parametrize("size", range(2, 7))
@pytest.mark.parametrize("seeds", [[0], pytest.param(range(1, 4), marks=pytest.mark.slow)])
def test_with_loss_and_delay_nobody_waits_for_ever(suite, size, seeds):
    assert [seed for seed in seeds if not hard_channel(suite, size, seed).success] == []


def test_an_agent_lets_go_and_looks_around_when_nobody_comes():
    episode = episode_of(with_heavy(flat()), ["greedy", Idle], "silent")
    rooms = []
    while not episode.over:
        episode.step()
        rooms.append(episode.world.observations[0].view.rooms[0].kind)
    assert rooms[:20] == ["kitchen"] * 20 and "hall" in rooms


def saying(claim):
    class Asker(pce.Policy):
        comm = "policy"

        def act(self, mind):
            return pce.envs.Wait() if mind.observation.step else Message([claim])

    return Asker


def test_a_partner_opens_on_request_what_its_own_goal_has_no_use_for():
    scenario = flat(goal=["on(apple, table)"])
    the = Names(scenario)
    for request, opened in ((the.in_oven, True), (the.on_counter, False)):
        episode = episode_of(
            scenario,
            [{"policy": "greedy", "comm": "silent"}, saying(Request(pce.Subgoal("find", request)))],
        )
        while not episode.over:
            episode.step()
        assert episode.world.success and episode.world.state.open[the.oven.index] == opened


def test_a_request_that_it_cannot_carry_out_is_declined():
    scenario = replace(flat(goal=["on(apple, table)"]), abilities=(Abilities(opens=False),))
    request = pce.Subgoal("find", Names(scenario).in_oven)
    episode = episode_of(
        scenario, [{"policy": "greedy", "comm": "silent"}, saying(Request(request))]
    )
    for _ in range(2):
        episode.step()
    mind = episode.agents[0].mind
    assert mind.partners[0].request == request and request not in mind.options()


def test_a_porter_goes_for_what_a_partner_has_seen_in_a_container():
    scenario = replace(flat(starts=[[8, 1], [1, 1]]), abilities=(Abilities(opens=False),))
    (world, mind), the = mind_in(scenario, 2), Names(scenario)
    for turn in (Open(the.cabinet), Message([At(the.plate, the.in_cabinet, 1.0, 1)])):
        mind.update(act(world, Wait(), turn)[0])
    assert not mind.is_barred(the.in_cabinet) and mind.is_barred(the.in_fridge)


def test_a_call_to_meet_brings_a_partner_who_does_not_know_the_goal():
    scenario = replace(with_heavy(flat()), owners=((0,),), goals="private")
    episode = episode_of(scenario, "greedy,greedy", "confident")
    while not episode.over:
        episode.step()
    claims = [claim for heard in episode.agents[1].mind.dialogue for claim in heard.message.claims]
    assert any(isinstance(claim, Meet) for claim in claims) and episode.world.state.step < 16


def is_solved(team, comm, **fields):
    episode = episode_of(flat(version=2, max_steps=100, **fields), team, comm)
    while not episode.over:
        episode.step()
    return episode.world.success


@pytest.mark.parametrize("briefing", ["house", "rooms"])
@pytest.mark.parametrize("team", ["greedy,greedy", "oracle,oracle"])
def test_a_partner_opens_for_an_agent_who_has_to_hold_what_is_shut_away(team, briefing):
    fields = {"abilities": [{}, {"opens": False}], "briefing": briefing}
    assert is_solved(team, "silent", goal=["holds(agent 1, plate)"], **fields)


def test_an_agent_who_has_to_sit_does_not_run_after_guesses():
    goal = ["sitting(agent 1, sofa)", "turned_on(oven) for agent 0"]
    tasks = [{"classes": ["apple"], "on": target} for target in ("kitchentable", "sofa")]
    family = {"tasks": tasks, "objects": [1, 2]}
    episode = episode_of(flat(version=2, goal=goal, family=family), [Idle, "greedy"], "silent")
    seated = []
    for _ in range(30):
        episode.step()
        seated.append(episode.world.observations[1].me.seat is not None)
    assert all(seated[2:])


@pytest.mark.parametrize("skill", ["find", "sit"])
def test_a_request_about_a_piece_that_nobody_has_seen_follows_it_to_its_true_place(skill):
    class Asker(Idle):
        comm = "policy"

        def act(self, mind):
            goal = mind.briefing.goal
            subgoal = pce.Subgoal(skill, goal[0].place if skill == "find" else goal[1].furniture)
            return pce.envs.Wait() if mind.observation.step else Message([Request(subgoal)])

    assert is_solved(
        [{"policy": "greedy", "comm": "always"}, Asker],
        None,
        goal=["inside(apple, fridge)", "sitting(agent 0, stool)"],
        furniture=[
            {"class": "fridge", "at": [0, 0], "is": "closable"},
            {"class": "stool", "at": [0, 2], "is": "seat"},
        ],
        objects=[{"class": "apple", "on": "hall"}],
        starts=[[5, 1], [8, 1]],
        briefing="rooms",
    )


@pytest.mark.parametrize("briefing", ["house", "rooms"])
def test_an_agent_alone_passes_over_a_heavy_object_for_a_light_one(briefing):
    boxes = [{"class": "box", "on": "counter", "heavy": True}, {"class": "box", "in": "oven"}]
    assert is_solved(
        ["greedy"], "silent", objects=boxes, goal=["on(box, table)"], briefing=briefing
    )


def test_an_agent_checks_its_own_part_of_the_goal_which_a_partner_may_have_undone():
    assert is_solved(
        "greedy,greedy",
        "silent",
        objects=[{"class": "cup", "on": "sofa"}, {"class": "cup", "in": "fridge"}],
        starts=[[8, 1], [5, 1]],
        abilities=[{}, {"pace": 8}],
        goal=[
            "on(cup, table) for agent 0",
            "turned_on(oven) for agent 0",
            "on(cup, sofa) for agent 1",
        ],
    )


def same_until(one, other, agent, policy, comm, could_know):
    """The steps for which an agent's observations, facts and turns are the same in two worlds."""
    pair = [
        episode_of(s, [policy] * 2, comm, QUICK | {"rules.max_steps": 25}) for s in (one, other)
    ]
    while not any(episode.over or could_know(episode.world) for episode in pair):
        seen = [episode.world.observations[agent] for episode in pair]
        told = [
            s.briefing and (s.briefing.objects, s.briefing.house.places, s.briefing.goal)
            for s in seen
        ]
        assert told[0] == told[1] and seen[0]._replace(briefing=None) == seen[1]._replace(
            briefing=None
        )
        for episode in pair:
            episode.step()
        assert pair[0].turns[agent] == pair[1].turns[agent]
        assert pair[0].agents[agent].mind.describe() == pair[1].agents[agent].mind.describe()
    return pair[0].world.state.step


ORDINARY = [name for name in without_model() if not registered("policy")[name].load().privileged]


@pytest.mark.parametrize("policy", ORDINARY)
def test_the_furniture_of_an_unseen_room_changes_nothing(policy):
    steps = 0
    for seed in range(2):
        scenario = SUITES["unknown"].scenario(seed)
        house = scenario.house
        room = next(
            r for r in house.rooms[::-1] if r not in map(house.room_at, scenario.starts[:2])
        )
        steps += same_until(
            scenario,
            refurnished(scenario, room),
            0,
            policy,
            None,
            lambda world, room=room, house=house: room in map(house.room_at, world.state.cell),
        )
    assert steps > 8


@pytest.mark.parametrize("policy", ORDINARY)
@pytest.mark.parametrize("suite", ["helper", "visitor"])
def test_a_goal_that_an_agent_was_not_told_changes_nothing(policy, suite):
    scenario = SUITES[suite].scenario(2)
    other = replace(scenario, goal=(Placed("apple", scenario.house.places[-1]),), owners=((0,),))
    pair = [
        episode_of(s, [Idle, policy], "silent", QUICK | {"rules.max_steps": 15})
        for s in (scenario, other)
    ]
    while not pair[0].over:
        assert pair[0].world.observations[1] == pair[1].world.observations[1]
        for episode in pair:
            episode.step()
        assert pair[0].turns == pair[1].turns
        assert pair[0].agents[1].mind.describe() == pair[1].agents[1].mind.describe()
    assert pair[0].world.briefing(1) == pair[1].world.briefing(1)


@pytest.mark.parametrize("policy", ORDINARY)
@pytest.mark.parametrize("suite", ["unequal", "heavy"])
def test_where_a_wanted_object_lies_unseen_changes_nothing(policy, suite):
    scenario = SUITES[suite].scenario(4)
    house, obj = (
        scenario.house,
        next(o for o in scenario.objects if o.kind == scenario.goal[-1].kind),
    )
    start = scenario.starts[0]
    far = max(
        house.rooms,
        key=lambda room: house.distance(start, room) + house.distance(scenario.starts[1], room),
    )
    places = list(scenario.places)
    rooms, places[obj.index] = (far, places[obj.index].room), house.floor(far)
    moved = replace(scenario, places=tuple(places))
    assert same_until(
        scenario,
        moved,
        0,
        policy,
        None,
        lambda w: any(house.room_at(c) in rooms for c in w.state.cell),
    )


def test_a_silent_helper_opens_the_door_at_which_its_partner_waits():
    plain = flat(
        objects=[{"class": "book", "on": "counter"}],
        goal=["inside(book, oven)"],
        starts=[[1, 1]] * 2,
    )
    scenario = replace(plain, owners=((0,),), goals="private", abilities=(Abilities(opens=False),))
    assert pce.run_episode(scenario=scenario, team="greedy,greedy", comm="silent").success


@pytest.mark.parametrize("seed", [10073, 10109])
def test_the_oracles_scout_opens_what_its_porter_is_going_for(seed):
    assert play("unequal", "oracle,oracle", seed=seed).success


@pytest.mark.parametrize("seed", [10183, 10211])
def test_a_silent_porter_stops_coming_back_to_doors_that_stay_closed(seed):
    assert play("unequal", "greedy,greedy", "silent", seed).success
