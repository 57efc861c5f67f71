import copy
import pickle
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from houses import Names, act, episode_of, flat, world_of
from hypothesis import given
from hypothesis import strategies as st

from pce import InputError
from pce.envs import SUITES, Close, Grab, Move, Open, Put, PutIn, Sit, TurnOn, Wait, World
from pce.envs.house import DIRECTIONS
from pce.envs.routes import Routes
from pce.envs.rules import LOST_RACE

FLAT = flat()
the = Names(FLAT)


def test_walls_block_and_doors_connect():
    world = world_of(flat(starts=[[4, 0]]), 1)
    assert act(world, Move(1, 0))[0].failure == "a wall is in the way"
    assert act(world, Move(1, 1))[0].failure == "a wall is in the way"
    assert act(world, Move(0, -1))[0].failure == "a wall is in the way"
    act(world, Move(0, 1))
    (seen,) = act(world, Move(1, 0))
    assert (seen.step, FLAT.house.xy(seen.me.cell), seen.view.rooms) == (5, (5, 1), (the.hall,))


def test_nothing_is_reached_through_a_wall():
    assert "out of reach" in act(world_of(flat(starts=[[5, 0]]), 1), Open(the.oven))[0].failure


def test_a_closed_container_hides_and_keeps_what_is_in_it():
    world = world_of(FLAT)
    assert the.plate not in dict(world.observations[0].view.objects)
    assert act(world, Grab(the.plate))[0].failure
    assert dict(act(world, Open(the.cabinet))[0].view.objects)[the.plate] == the.in_cabinet
    assert the.plate not in dict(act(world, Close(the.cabinet))[0].view.objects)


def test_a_failed_grab_does_not_tell_where_an_object_is():
    elsewhere = flat(objects=[{"class": "plate", "on": "sofa"}])
    here = flat(objects=[{"class": "plate", "in": "fridge"}])
    reasons = {act(world_of(s), Grab(s.objects[0]))[0].failure for s in (here, elsewhere)}
    assert len(reasons) == 1 and None not in reasons


def test_an_agent_has_two_hands():
    world = world_of(FLAT)
    failures = [act(world, Grab(apple))[0].failure for apple in the.apples[:3]]
    assert failures == [None, None, "both hands are full"]


def test_partners_are_seen_with_what_they_hold_in_the_same_room_only():
    world = world_of(flat(starts=[[1, 1], [5, 1]]))
    assert act(world, Grab(the.apple))[1].partners == ()
    (partner,) = act(world, Wait(), Move(-1, 0))[1].partners
    assert (partner.agent, partner.hands) == (0, (the.apple,))


def test_a_carrier_takes_three_objects_and_is_tipped_out_in_one_step():
    world = world_of(FLAT)
    act(world, Grab(the.basket))
    packing = []
    for apple in the.apples[:4]:
        act(world, Grab(apple))
        packing.append(act(world, PutIn(apple, the.basket))[0].failure)
    assert packing == [None, None, None, f"{the.basket} is full"]
    act(world, Open(the.fridge))
    seen, _ = act(world, PutIn(the.basket, the.in_fridge))
    inside = {obj for obj, place in seen.view.objects if place == the.in_fridge}
    assert inside == {the.basket, *the.apples[:3]}
    assert seen.me.carried == (the.apples[3],)


def test_chance_decides_a_race_fairly():
    scenario, winners = flat(starts=[[1, 1], [1, 1]]), Counter()
    for seed in range(200):
        first, second = act(world_of(scenario, seed=seed), Grab(the.apple), Grab(the.apple))
        assert {first.failure, second.failure} == {None, LOST_RACE}
        winners[bool(first.me.hands), bool(second.me.hands)] += 1
    assert set(winners) == {(True, False), (False, True)}
    assert 75 < winners[True, False] < 125


def test_progress_counts_all_five_kinds_of_goal_and_can_fall():
    goal = ["inside(apple, fridge)", "on(plate, counter)", "turned_on(oven)"]
    goal += ["holds(agent 0, apple)", "sitting(agent 1, sofa)"]
    world = world_of(flat(goal=goal, starts=[[1, 1], [8, 1]]))
    script = [
        (Open(the.fridge), Sit(the.sofa), 0.2),
        (Grab(the.apples[0]), Move(0, -1), 0.2),
        (PutIn(the.apples[0], the.in_fridge), Move(0, 1), 0.2),
        (Open(the.cabinet), Sit(the.sofa), 0.4),
        (Grab(the.plate), Wait(), 0.4),
        (Put(the.plate, the.on_counter), Wait(), 0.6),
        (Grab(the.apples[1]), Wait(), 0.8),
        (Move(1, 0), Wait(), 0.8),
        (Move(1, 0), Wait(), 0.8),
        (TurnOn(the.oven), Wait(), 1),
    ]
    for first, second, progress in script:
        assert not world.over
        act(world, first, second)
        assert world.progress == pytest.approx(progress)
    assert world.success


FOREIGN = SUITES["large"].scenario(0)


@pytest.mark.parametrize(
    "action",
    [
        None,
        "grab",
        Move(0, 0),
        Move(2, 0),
        Move("a", None),
        Grab(7),
        Grab(FOREIGN.objects[-1]),
        Open(FOREIGN.house.furniture[0]),
        Open(the.counter),
        Close(the.fridge),
        Sit(the.fridge),
        TurnOn(the.counter),
        Put(the.apple, the.on_counter),
        PutIn(None, None),
    ],
)
def test_an_action_that_cannot_be_done_costs_the_step_and_says_why(action):
    seen, _ = act(world_of(FLAT), action)
    assert seen.step == 1 and seen.failure


def test_a_look_misses_at_the_miss_rate_and_walking_is_no_look():
    scenario = flat(objects=[{"class": "plate", "on": "counter", "count": 1000}])
    world = world_of(scenario, 1, miss_rate=0.2)
    first = set(world.observations[0].view.objects)
    assert 760 < len(first) < 840
    assert set(act(world, Move(1, 0))[0].view.objects) == first
    second = set(act(world, Wait())[0].view.objects)
    assert second > first and 940 < len(second) < 980


@given(st.integers(0, 10**6), st.integers(1, 6), st.sampled_from(["household", "transport"]))
def test_objects_are_conserved(seed, size, suite):
    scenario = SUITES[suite].scenario(seed)
    episode = episode_of(scenario, ["random"] * size, "silent", {"rules.max_steps": 30}, seed)
    while not episode.world.over:
        episode.step()
        state = episode.world.state
        listed = sorted((o, place) for place, objects in enumerate(state.contents) for o in objects)
        assert listed == list(enumerate(state.place)) and len(listed) == len(scenario.objects)
        assert all(len(state.in_hands(agent)) <= 2 for agent in range(size))
    assert episode.result().invalid_actions == episode.result().lost_races


@given(st.integers(0, 10**6))
def test_routes_are_shortest_walks(seed):
    house = SUITES["household"].scenario(seed).house
    cells = np.flatnonzero(house.grid >= 0).tolist()
    moves = [(c, house.neighbour(c, *step)) for c in cells for step in DIRECTIONS]
    graph = nx.Graph(move for move in moves if move[1] is not None)
    piece = house.furniture[seed % len(house.furniture)]
    ends = {cell for cell in cells if house.reaches(cell, piece.cell)}
    expected = nx.multi_source_dijkstra_path_length(graph, ends)
    assert {cell: house.distance(cell, piece) for cell in cells} == expected
    cell = start = cells[seed % len(cells)]
    for _ in range(expected[start]):
        cell = house.neighbour(cell, *house.heading(cell, piece))
    assert cell in ends and cell == house.arrival(start, piece)


def test_a_larger_team_leaves_the_earlier_starts_as_they_were():
    scenario = flat(starts=["hall"])
    starts = [list(World(scenario, size, seed=3).state.cell) for size in range(1, 7)]
    assert all(cells == starts[-1][: len(cells)] for cells in starts)
    assert len({World(scenario, 1, repeat=repeat).state.cell[0] for repeat in range(20)}) > 5


def test_a_team_that_lacks_an_agent_of_the_goal_is_refused():
    with pytest.raises(InputError, match="needs a team of at least 2"):
        World(flat(goal=["sitting(agent 1, sofa)"]), 1)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_made_in_mid_episode_goes_on_as_the_original_does(clone):
    settings = {"channel.loss": 0.3, "channel.delay": 3}
    original = episode_of(SUITES["noisy"].scenario(1), "pce,greedy,random", "always", settings)
    for _ in range(8):
        original.step()
    twin = clone(original)
    for _ in range(25):
        original.step()
        twin.step()
        assert twin.turns == original.turns
        assert twin.world.observations == original.world.observations


def test_routes_hold_in_a_house_too_large_for_narrow_ranks():
    grid = np.zeros((1, 700), np.int16)
    routes = Routes(grid, [], DIRECTIONS, [699])
    assert routes.steps[1, 0] == 698
    assert routes.next[1, :698].tolist() == list(range(1, 699))
