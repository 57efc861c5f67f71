"""The household model, against the rules and against the belief."""

import copy

import numpy as np
import pytest
from houses import Names, act, episode_of, flat, mind_in

from pce import remaining_steps
from pce.envs import SUITES, At, Done, Grab, Message, Put, PutIn, Sit, Turn, TurnOn, Wait
from pce.envs.house import HANDS
from pce.mind.skills import has_looked
from pce.search.compiled import dynamics, rollout_policy
from pce.search.compiled.arrays import SimState
from pce.search.encoding import SearchProblem


def moments(suite, team, seeds, every=1):
    """Episodes in mid-play, each with agent 0's mind up to date."""
    for seed in seeds:
        episode = episode_of(SUITES[suite].scenario(seed), team, "silent", seed=seed)
        while not episode.world.over:
            if episode.world.state.step % every == 0:
                world, mind = copy.deepcopy((episode.world, episode.agents[0].mind))
                mind.update(world.observations[0])
                yield world, mind
            episode.step()


def real_steps(world, mind, subgoal):
    world, mind = copy.deepcopy((world, mind))
    first = world.state.step
    while True:
        action = mind.next_action(subgoal)
        (seen,) = world.step([Turn(action)])
        assert seen.failure is None
        mind.update(seen)
        match subgoal.skill:
            case "find":
                done = has_looked(mind, subgoal)
            case "grab":
                done = isinstance(action, Grab)
            case _:
                done = isinstance(action, Put | PutIn | TurnOn | Sit)
        if done:
            return world.state.step - first, seen.me.cell


def predicted_steps(world, mind, subgoal):
    problem = SearchProblem(mind)
    truth = problem.draw(1, np.random.default_rng(0))
    truth["place"][0, : len(problem.objects)] = [
        world.state.place[obj.index] for obj in problem.objects
    ]
    constants, state = problem.constants, SimState(*(array.copy() for array in problem.start))
    dynamics.begin(problem.constants, problem.start, state, truth, 0)
    rollout_policy.list_options(constants, state, 0, 0)
    body, time = state.bodies[0], 0
    body.subgoal, body.stale = problem.number(subgoal), False
    while not body.stale:
        dynamics.act(constants, state, 0, time)
        time += 1
        if body.subgoal < len(mind.briefing.house.rooms):  # a room is searched by entering it
            body.stale = constants.room_of[body.cell] == body.subgoal
    return time, body.cell


@pytest.mark.slow
@pytest.mark.parametrize("suite", ["household", "evening", "transport"])
def test_a_subgoal_takes_the_predicted_steps_in_the_real_world(suite):
    skills = set()
    for world, mind in moments(suite, "greedy", range(6 if suite == "household" else 3), every=3):
        best = sorted(mind.options(), key=lambda option: -mind.gain(option) / mind.cost(option))
        for subgoal in best[:2]:
            real = real_steps(world, mind, subgoal)
            assert predicted_steps(world, mind, subgoal) == real
            assert mind.cost(subgoal) == real[0]
            skills.add(subgoal.skill)
    assert skills >= {"find", "grab", "put"}
    assert skills >= {"evening": {"turn_on", "sit"}, "household": {"put_in"}}.get(suite, set())


@pytest.mark.parametrize("suite", ["household", "noisy"])
def test_drawn_worlds_agree_with_the_belief(suite):
    count = 20_000
    for _, mind in moments(suite, "greedy,greedy", range(2), every=8):
        problem = SearchProblem(mind)
        drawn = problem.draw(count, np.random.default_rng(0))["place"]
        for column, obj in enumerate(problem.objects):
            row = mind.belief.matrix[obj.index]
            frequency = np.bincount(drawn[:, column], minlength=len(row)) / count
            assert not frequency[row == 0].any()
            assert (abs(frequency - row) <= 5 * np.sqrt(row * (1 - row) / count) + 2 / count).all()


def test_hearing_that_a_part_is_done_does_not_lengthen_the_estimate():
    scenario = flat(goal=["on(plate, table)", "on(apple, sofa)"])
    the = Names(scenario)
    estimates = []
    for claims in ([At(the.plate, the.on_table, 1.0, 1)], [Done(scenario.goal[0], 1.0, 1)]):
        world, mind = mind_in(scenario, 2)
        for message in (Message([At(the.plate, HANDS[1], 1.0, 0)]), Message(claims)):
            mind.update(act(world, Wait(), message)[0])
        assert mind.belief.located(the.plate) == the.on_table
        estimates.append(remaining_steps(mind))
    assert estimates[1] <= estimates[0] < 12
