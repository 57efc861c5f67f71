"""Steps a second of `pce.batch_env`, against MultiGrid in the same run.

    pip install ".[benchmarks]"
    python benchmarks/batch_speed.py

A step is one step of one world, with all its agents. Learners act at random within the mask.
Drawing their actions, observations, resets and new houses are all counted. Rounds are interleaved
and the median is kept. Threads are timed by the clock, so they need an idle machine.
"""

import argparse
from collections.abc import Callable, Mapping
from statistics import median
from time import perf_counter, process_time
from typing import Any

import numpy as np
import psutil
from multigrid.envs import CONFIGURATIONS

import pce

BASELINE = "MultiGrid-Empty-16x16-v0"  # the fastest of the five that we tried
FIRST_SEED = 1_000_000
EPISODE = 250  # steps at most; random learners seldom end one sooner


class MultiGrid:
    """Two agents, without Gymnasium's wrappers. It has no mask."""

    def __init__(self) -> None:
        maker, arguments = CONFIGURATIONS[BASELINE]
        self.env, self.rng = maker(**arguments, agents=2), np.random.default_rng(0)
        self.env.reset(seed=0)
        self.play()

    def play(self) -> int:
        drawn = self.rng.integers(7, size=(20 * EPISODE, 2)).tolist()
        for first, second in drawn:
            self.env.step({0: first, 1: second})
            if self.env.is_done():
                self.env.reset()
        return len(drawn)


class Batch:
    def __init__(self, **arguments: Any) -> None:
        self.env, self.bits = pce.batch_env(**arguments), np.random.SFC64(0)
        self.mask = self.env.reset(seed=FIRST_SEED)[0]["action_mask"]
        self.play()

    def play(self) -> int:
        """An episode's length, so that each round has its share of resets."""
        for _ in range(EPISODE + 1):
            noise = self.bits.random_raw(self.mask.size // 4).view(np.int16)
            # Masked actions score 0, and waiting, which is always legal, comes first.
            actions = ((noise.reshape(self.mask.shape) & 0x7FFF) * self.mask).argmax(-1)
            self.mask = self.env.step(actions)[0]["action_mask"]
        return (EPISODE + 1) * self.env.num_envs


def rates(
    players: Mapping[Any, MultiGrid | Batch], rounds: int, clock: Callable[[], float]
) -> dict[Any, float]:
    def rate(player: MultiGrid | Batch) -> float:
        start = clock()
        return player.play() / (clock() - start)

    runs = [{name: rate(player) for name, player in players.items()} for _ in range(rounds)]
    return {name: median(run[name] for run in runs) for name in players}


def one_thread(rounds: int) -> None:
    players = {
        BASELINE: MultiGrid(),
        "two learners": Batch(),
        "two learners, subgoals": Batch(actions="subgoal"),
        "beside greedy": Batch(partner="greedy"),
    }
    speeds = rates(players, rounds, process_time)
    print(f"{'256 worlds, in CPU time':28}{'steps/s':>10}{'x MultiGrid':>14}")
    for name, speed in speeds.items():
        print(f"{name:28}{speed:10,.0f}{speed / speeds[BASELINE]:14.1f}")


def threads(rounds: int) -> None:
    for worlds in (256, 1024):
        players = {count: Batch(num_envs=worlds, threads=count) for count in (1, 2)}
        one, two = rates(players, rounds, perf_counter).values()
        print(f"{worlds} worlds: two threads make {two:,.0f} steps/s, {two / one:.2f} times one")


def memory(millions: int) -> None:
    player, steps = Batch(), 0
    for mark in sorted({1, millions // 2, millions}):
        while steps < mark * 10**6:
            steps += player.play()
        size, houses = psutil.Process().memory_info().rss / 2**20, player.env.houses_seen
        print(f"after {mark} million steps: {size:.0f} MB, {houses:,} different houses")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the batched environment against MultiGrid.")
    parser.add_argument("parts", nargs="*", help="some of: speed, threads, memory")
    parser.add_argument("--rounds", type=int, default=7)
    given = parser.parse_args()
    for part in given.parts or ("speed", "threads", "memory"):
        if part == "memory":
            memory(10)
        else:
            {"speed": one_thread, "threads": threads}[part](given.rounds)


if __name__ == "__main__":
    main()
