"""Steps a second of `pce.batch_env`, against MultiGrid in the same run.

    pip install ".[benchmarks]"
    python benchmarks/batch_speed.py

A step is one step of one world, with all its agents. Learners act at random within the mask, and
observations, resets and new houses are all counted. Rounds are interleaved and the median is kept.
The first table is in CPU time. The threads are timed by the clock, so they need an idle machine.
"""

import argparse
from collections.abc import Callable
from statistics import median
from time import perf_counter, process_time
from typing import Any

import numpy as np
import psutil
from multigrid.envs import CONFIGURATIONS

import pce

BASELINE = "MultiGrid-Empty-8x8-v0"
FIRST_SEED = 1_000_000
SETTLING = 300  # steps, by which the first episodes have ended
Clock = Callable[[], float]


class MultiGrid:
    """Two agents, without Gymnasium's wrappers. It has no mask."""

    worlds = 1

    def __init__(self) -> None:
        maker, arguments = CONFIGURATIONS[BASELINE]
        self.env, self.rng = maker(**arguments, agents=2), np.random.default_rng(0)
        self.env.reset(seed=0)

    def draw(self) -> Any:
        return {agent: int(self.rng.random() * 7) for agent in range(2)}

    def step(self, actions: Any) -> None:
        self.env.step(actions)
        if self.env.is_done():
            self.env.reset()


class Batch:
    def __init__(self, worlds: int = 256, **arguments: Any) -> None:
        self.worlds, self.env = worlds, pce.batch_env(num_envs=worlds, **arguments)
        self.rng, self.mask = np.random.default_rng(0), self.env.reset(seed=FIRST_SEED)[0]
        self.mask = self.mask["action_mask"]
        for _ in range(SETTLING):
            self.step(self.draw())

    def draw(self) -> Any:
        return (self.rng.random(self.mask.shape, np.float32) * self.mask).argmax(-1)

    def step(self, actions: Any) -> None:
        self.mask = self.env.step(actions)[0]["action_mask"]


def rates(player: MultiGrid | Batch, steps: int, clock: Clock) -> tuple[float, float]:
    """Steps a second with the drawing of actions, and of the environment alone."""
    calls, inside, start = steps // player.worlds, 0.0, clock()
    for _ in range(calls):
        actions = player.draw()
        before = perf_counter()
        player.step(actions)
        inside += perf_counter() - before
    return calls * player.worlds / (clock() - start), calls * player.worlds / inside


def main() -> None:
    pass
