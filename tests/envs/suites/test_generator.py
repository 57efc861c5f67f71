import os
import pickle
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import pairwise
from statistics import mean

import numpy as np
import pytest
from pytest import approx

from pce.envs.errors import InputError
from pce.envs.goals import Placed, named_agent
from pce.envs.house import MAX_AGENTS, OUTSIDE
from pce.envs.state import State
from pce.envs.suites import SUITES, suite_named, usual_places

every_suite = pytest.mark.parametrize("name", SUITES)


@cache
def sample(name):
    seeds = [*range(400 if name == "household" else 60), 2**70]
    return [SUITES[name].scenario(seed) for seed in seeds]


def instances(scenario):
    """The objects that the goal could use, each with its place."""
    wanted = {p.kind for p in scenario.goal if isinstance(p, Placed)}
    pairs = zip(scenario.objects, scenario.places, strict=True)
    return [(obj, place) for obj, place in pairs if obj.kind in wanted]


def needed(scenario):
    return sum(predicate.count for predicate in scenario.goal)


def contents(scenario):
    house = scenario.house
    plan = house.grid.tolist(), house.doors, house.furniture
    return plan, scenario.objects, scenario.places, scenario.goal, scenario.starts


def assert_numbered(scenario):
    lists = scenario.house.rooms, scenario.house.furniture, scenario.objects
    ids = [record.id for records in lists for record in records]
    assert ids == sorted(set(ids))
    for records in lists:
        assert [record.index for record in records] == list(range(len(records)))


@every_suite
def test_every_scenario_can_be_solved_by_any_team_and_starts_with_nothing_done(name):
    for scenario in sample(name):
        scenario.check()
        for size in range(2 if name in ("unequal", "heavy") else 1, MAX_AGENTS + 1):
            scenario.check_team(size)
        assert State(scenario, scenario.starts).progress(scenario) == 0
        assert all(place.room for place in scenario.places)
        assert len(set(scenario.starts)) == MAX_AGENTS
        assert OUTSIDE not in [scenario.house.room_of[cell] for cell in scenario.starts]


@every_suite
def test_rooms_furniture_and_objects_are_numbered_in_order(name):
    for scenario in sample(name):
        assert_numbered(scenario)


@every_suite
def test_ids_are_unique_and_furniture_and_doors_are_where_they_can_be(name):
    for scenario in sample(name):
        house = scenario.house
        ids = [record.id for record in (*house.rooms, *house.furniture, *scenario.objects)]
        assert len(set(ids)) == len(ids)
        assert all(house.room_of[piece.cell] == piece.room.index for piece in house.furniture)
        for a, b in house.doors:
            assert abs(np.subtract(house.xy(a), house.xy(b))).sum() == 1
            assert len({house.room_of[a], house.room_of[b], OUTSIDE}) == 3


def test_household_has_the_size_of_a_watch_and_help_apartment():
    scenarios = sample("household")
    houses = [scenario.house for scenario in scenarios]
    assert {len(house.rooms) for house in houses} == {4}
    sides = {np.ptp(axis) + 1 for h in houses for r in range(4) for axis in np.nonzero(h.grid == r)}
    assert sides == {5, 6, 7, 8}
    assert mean(sum(p.container for p in h.furniture) for h in houses) == approx(15, abs=1)
    assert mean(sum(p.surface for p in h.furniture) for h in houses) == approx(30, abs=1)
    assert mean(len(scenario.objects) for scenario in scenarios) == approx(140, abs=3)


def test_household_goals_have_spare_instances_and_most_are_hidden():
    scenarios = sample("household")
    assert {s.task for s in scenarios} == {"tea", "dishes", "meal", "groceries", "table"}
    assert set(map(needed, scenarios)) == {3, 4, 5}
    places = [place for scenario in scenarios for _, place in instances(scenario)]
    assert len(places) / sum(map(needed, scenarios)) == approx(1.5, abs=0.05)
    assert mean(place.door is not None for place in places) == approx(0.6, abs=0.04)


def test_houses_are_chains_stars_and_loops_of_many_outlines():
    houses = [scenario.house for scenario in sample("household")]
    degrees = Counter(tuple(sorted(d for _, d in h.room_graph().degree)) for h in houses)
    for chain_star_or_loop in ((1, 1, 2, 2), (1, 1, 1, 3), (2, 2, 2, 2)):
        assert degrees[chain_star_or_loop] > 0.1 * len(houses)
    assert 0.3 < mean(OUTSIDE in house.room_of for house in houses) < 0.9
    assert mean(house.width != house.height for house in houses) > 0.8
    assert any(house.height <= 8 for house in houses)  # four rooms in a row


def test_the_catalogue_is_a_useful_prior_and_an_imperfect_one():
    odds = []  # of each object's true place, against a uniform guess
    for scenario in sample("household")[:50]:
        prior = usual_places(scenario.house, [obj.kind for obj in scenario.objects])
        truth = prior[np.arange(len(prior)), [place.index for place in scenario.places]]
        odds += list(truth * (len(scenario.house.places) - MAX_AGENTS))
    assert np.median(odds) > 2
    assert 0.1 < np.mean(np.less(odds, 0.25)) < 0.3


def test_the_order_of_objects_tells_nothing_about_their_places():
    rises = []
    for scenario in sample("household"):
        kinds = [obj.kind for obj in scenario.objects]
        assert kinds == sorted(kinds)
        assert [o.id for o in scenario.objects] == sorted(o.id for o in scenario.objects)
        for (a, here), (b, there) in pairwise(instances(scenario)):
            if a.kind == b.kind and here != there:
                rises.append(here.index < there.index)
    assert mean(rises) == approx(0.5, abs=0.05)


def test_informed_and_noisy_have_the_houses_of_household():
    for seed in range(10):
        plain, informed, noisy = (sample(name)[seed] for name in ("household", "informed", "noisy"))
        assert contents(plain) == contents(informed) == contents(noisy)
        assert (plain.known, plain.miss_rate) == ((), 0)
        assert (informed.known, informed.miss_rate) == ((plain.objects,), 0)
        assert (noisy.known, noisy.miss_rate) == ((), 0.2)


def test_an_evening_ends_with_agent_0_seated_and_holding_a_class_of_its_own():
    for scenario in sample("evening"):
        *task, tv, held, seated = scenario.goal
        assert [p.relation for p in (tv, held, seated)] == ["turned_on", "holds", "sitting"]
        assert (named_agent(held), named_agent(seated), held.count) == (0, 0, 1)
        assert held.kind not in {predicate.kind for predicate in task}


def test_large_has_8_to_12_rooms_and_6_to_10_goal_objects():
    assert {len(s.house.rooms) for s in sample("large")} == {8, 9, 10, 11, 12}
    assert set(map(needed, sample("large"))) == {6, 7, 8, 9, 10}


def test_transport_brings_ten_objects_to_a_bed_and_has_baskets_in_the_open():
    assert {len(s.house.rooms) for s in sample("transport")} == {6, 7, 8}
    for scenario in sample("transport"):
        assert (needed(scenario), scenario.measure) == (10, "progress")
        assert [p.furniture.kind for p in {p.place for p in scenario.goal}] == ["bed"]
        baskets = [scenario.places[obj.index] for obj in scenario.objects if obj.carrier]
        assert len(baskets) >= 3
        assert {place.relation for place in baskets} <= {"on", "floor"}


@every_suite
def test_a_suite_scaled_by_ten_has_ten_times_the_rooms(name):
    suite = SUITES[name].scaled(10)
    scenario = suite.scenario(0)
    scenario.check()
    assert_numbered(scenario)
    assert len(scenario.house.rooms) >= 10 * min(len(s.house.rooms) for s in sample(name))
    assert len(scenario.objects) > 8 * min(len(s.objects) for s in sample(name))


def test_a_suite_without_clutter_has_only_what_the_goal_could_use():
    suite = replace(SUITES["household"], objects_per_room=(0, 0))
    for scenario in map(suite.scenario, range(10)):
        assert len(instances(scenario)) == len(scenario.objects)
        assert_numbered(scenario)


def test_a_seed_gives_the_same_scenario_in_another_process():
    program = (
        "import pickle, sys; from pce.envs.suites import SUITES;"
        "pickle.dump([suite.scenario(7) for suite in SUITES.values()], sys.stdout.buffer)"
    )
    env = os.environ | {"PYTHONHASHSEED": "12345"}
    theirs = pickle.loads(subprocess.check_output([sys.executable, "-c", program], env=env))
    assert [scenario.name for scenario in theirs] == [f"{name}-7" for name in SUITES]
    assert list(map(contents, theirs)) == [contents(sample(name)[7]) for name in SUITES]


def test_generating_leaves_the_routes_until_they_are_needed():
    assert "routes" not in vars(SUITES["household"].scenario(0).house)


def test_bad_input_is_refused_with_the_fix():
    assert suite_named("noisy") is SUITES["noisy"]
    with pytest.raises(InputError, match="Did you mean 'household'"):
        suite_named("Housold")
    with pytest.raises(InputError, match="seed: it should be a whole number from 0 up"):
        SUITES["household"].scenario(-1)
    with pytest.raises(InputError, match="scaled by 1 or more"):
        SUITES["household"].scaled(0.5)
