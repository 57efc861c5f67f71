import json
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from pce import InputError, run_episode
from pce.envs import SUITES, World, parallel_env

FLAT = Path(__file__).parents[3] / "examples" / "flat.yaml"
HOUSEHOLD = SUITES["household"]


def run(**arguments):
    return run_episode(team="random", settings={"rules.max_steps": 1}, trace=False, **arguments)


def test_a_suite_of_ones_own_can_be_run():
    assert run(suite=replace(HOUSEHOLD, name="mine"), seed=3).scenario == "mine-3"


@pytest.mark.parametrize("change", [{"goal": ()}, {"max_steps": 0}, {"miss_rate": 1}])
def test_a_scenario_made_in_python_is_checked(change):
    with pytest.raises(InputError, match=f"^{next(iter(change))}"):
        run(scenario=replace(HOUSEHOLD.scenario(0), **change))


@pytest.mark.parametrize("argument", ["suite", "scenario"])
def test_a_list_is_neither_suite_nor_scenario(argument):
    with pytest.raises(InputError, match=f"^{argument}"):
        run(**{argument: ["household"]})


@pytest.mark.parametrize(
    "start",
    [
        lambda seed: json.dumps(run(seed=seed).row()),
        lambda seed: HOUSEHOLD.scenario(seed),
        lambda seed: World(HOUSEHOLD.scenario(0), seed=seed),
        lambda seed: parallel_env().reset(seed=seed),
        lambda seed: gymnasium.make("pce:Household-v0").unwrapped.reset(seed=seed),
    ],
)
def test_numpys_integers_are_seeds_and_truth_values_are_not(start):
    start(np.int64(3))
    for seed in (True, np.True_, -1, 1.5):
        with pytest.raises(InputError, match="seed: it should be a whole number"):
            start(seed)


def test_a_task_id_may_be_text(tmp_path):
    house = {"version": 1, "rooms": ["a", "b"], "doors": ["a", "b"], "goal": "on(ball, b)"}
    house["objects"] = {"class": "ball", "on": "a"}
    path = tmp_path / "tasks.json"
    path.write_text(json.dumps([house | {"task_id": n, "name": f"t{n}"} for n in (1, 5)]))
    assert run(scenario=path, task="5").scenario == "t5"
    for task in ("five", True):
        with pytest.raises(InputError, match="task: it should be a whole number"):
            run(scenario=path, task=task)


def test_the_parallel_environment_takes_a_goal_as_text():
    env = parallel_env(scenario=FLAT, settings={"goal": "on(mug, table); holds(agent 0, mug)"})
    env.reset(seed=0)
    assert [predicate.relation for predicate in env.world.scenario.goal] == ["on", "holds"]
