"""Steps per second of CPU time, against MiniGrid in the same run.

    pip install ".[benchmarks]"
    python benchmarks/env_speed.py

Every environment comes from `gymnasium.make` and takes random legal actions, drawn in the same
way. Rounds are interleaved and the median is kept, so that a busy machine slows all alike.
"""

import argparse
import random
from collections.abc import Callable
from statistics import median
from time import process_time
from typing import Any

import gymnasium
import numpy as np

from pce.envs import SUITES, parallel_env

BASELINE = "MiniGrid-FourRooms-v0"
Timer = Callable[[float], float]  # runs for about so many seconds, and returns seconds a step


def legal(mask: Any, rng: random.Random) -> int:
    """Draw until the action is legal, which is uniform and adds little to what is timed."""
    while not mask[action := int(rng.random() * len(mask))]:
        pass
    return action


def with_resets(env: gymnasium.Env[Any, Any]) -> Timer:
    """Whole episodes, each in a new house: reset, observation and mask are all counted."""
    rng, anything = random.Random(0), np.ones(7, np.int8)  # MiniGrid has no mask
    env.reset(seed=0)

    def timer(seconds: float) -> float:
        start, steps = process_time(), 0
        while process_time() - start < seconds:
            (seen, _), over = env.reset(), False
            while not over:
                action = legal(seen.get("action_mask", anything), rng)
                seen, _, terminated, truncated, _ = env.step(action)
                steps, over = steps + 1, terminated or truncated
        return (process_time() - start) / steps

    return timer


def steps_alone(scale: int, team_size: int, talking: bool) -> Timer:
    """The steps of a team of learners, without the resets."""
    suite, kinds = SUITES["household"].scaled(scale), "all" if talking else []
    env = parallel_env(suite, team_size=team_size, settings={"channel.kinds": kinds})
    rng = random.Random(0)
    env.reset(seed=0)

    def timer(seconds: float) -> float:
        spent, steps = 0.0, 0
        while spent < seconds:
            seen, _ = env.reset()
            start = process_time()
            while env.agents:
                seen, *_ = env.step({a: legal(o["action_mask"], rng) for a, o in seen.items()})
                steps += 1
            spent += process_time() - start
        return spent / steps

    return timer


def measure(timers: dict[Any, Timer], rounds: int, seconds: float) -> dict[Any, float]:
    runs = [{name: timer(seconds) for name, timer in timers.items()} for _ in range(rounds)]
    return {name: median(run[name] for run in runs) for name in timers}


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the environments against MiniGrid.")
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds

    envs = {
        BASELINE: gymnasium.make(f"minigrid:{BASELINE}"),
        "Household-v0, alone": gymnasium.make("pce:Household-v0", partner=None),
        "Household-v0, beside greedy": gymnasium.make("pce:Household-v0", partner="greedy"),
    }
    cost = measure({name: with_resets(env) for name, env in envs.items()}, rounds, 0.6)
    print(f"{'with resets':30}{'steps/s':>10}{'x MiniGrid':>12}")
    for name, seconds in cost.items():
        print(f"{name:30}{1 / seconds:10,.0f}{cost[BASELINE] / seconds:12.1f}")

    teams = [(1, False), (2, False), (6, False), (2, True), (6, True)]
    timers = {(scale, team): steps_alone(scale, *team) for team in teams for scale in (1, 10)}
    cost = measure(timers, rounds, 0.1)
    print(f"\n{'microseconds a step':20}{'4 rooms':>10}{'40 rooms':>10}{'ratio':>12}")
    for team in teams:
        usual, large = cost[1, team] * 1e6, cost[10, team] * 1e6
        name = f"team of {team[0]}, {'talking' if team[1] else 'silent'}"
        print(f"{name:20}{usual:10.1f}{large:10.1f}{large / usual:12.2f}")


if __name__ == "__main__":
    main()
