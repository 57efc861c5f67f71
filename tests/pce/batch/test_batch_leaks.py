"""Neither a learner nor a compiled partner gets anything from what it has not seen."""

from dataclasses import replace

import numpy as np
import pytest
from houses import Names, flat, refurnished
from side_by_side import eager

import pce
from pce.envs import SUITES
from pce.envs.goals import Placed

OPEN = 9


def same_steps(scenarios, most, forbidden=(), **arguments):
    """The steps for which the learners get the same in two scenarios."""
    envs = [pce.batch_env(scenario=s, num_envs=1, **arguments) for s in scenarios]
    (first, second), rng = (env.reset(seed=0)[0] for env in envs), np.random.default_rng(0)
    for step in range(most):
        if not all(np.array_equal(first[key], second[key]) for key in first):
            return step
        first["action_mask"][..., list(forbidden)] = 0
        actions = eager(first, envs[0].action_names, rng)
        first, second = (env.step(actions)[0] for env in envs)
    return most


def with_the_plate_in(piece):
    scenario = flat()
    return replace(scenario, places=(getattr(Names(scenario), piece), *scenario.places[1:]))


@pytest.mark.parametrize("miss_rate", [0, 0.3])
def test_moving_a_hidden_object_changes_nothing_until_a_container_opens(miss_rate):
    both = [with_the_plate_in(piece) for piece in ("in_fridge", "in_oven")]
    settings = {"rules.miss_rate": miss_rate}
    assert same_steps(both, 20, [OPEN], settings=settings) == 20
    assert same_steps(both, 20, settings=settings) < 20


@pytest.mark.parametrize("partner", ["greedy", "floor-nearest"])
def test_a_partner_opens_the_same_first_door_wherever_the_object_is(partner):
    def walk(piece):
        env = pce.batch_env(scenario=with_the_plate_in(piece), num_envs=1, partner=partner)
        seen, worlds = [env.reset(seed=0)[0]], env._supply.store.worlds
        while worlds.sites["open"].sum() == 2:  # the rooms
            seen.append(env.step([[0]])[0])
        return [each["observation"].tolist() for each in seen[:-1]], worlds.sites["open"].tolist()

    assert walk("in_fridge") == walk("in_cabinet") == walk("in_oven")


@pytest.mark.parametrize("suite", ["helper", "visitor"])
def test_a_goal_that_the_learner_was_not_told_changes_nothing(suite):
    scenario = SUITES[suite].scenario(2)
    other = replace(scenario, goal=(Placed("apple", scenario.house.places[-1]),), owners=((0,),))
    assert same_steps((scenario, other), 15, partner="idle", seat=1) == 15
    assert same_steps((scenario, other), 15, partner="idle", seat=0) == 0


def test_the_furniture_of_an_unseen_room_changes_nothing():
    scenario = SUITES["unknown"].scenario(0)
    house = scenario.house
    far = max(house.rooms, key=lambda room: house.distance(scenario.starts[0], room))
    steps = house.distance(scenario.starts[0], far) // 2
    both, told = (scenario, refurnished(scenario, far)), {"rules.briefing": "house"}
    assert same_steps(both, steps, partner="idle") == steps > 2
    assert same_steps(both, steps, partner="idle", settings=told) < steps
