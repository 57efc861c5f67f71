"""Simulations a second: alone, against pomdp_py's POUCT, and as the house grows.

Needs the extra `benchmarks`. All times are CPU time on one core.
"""

import os
import random
import subprocess
import sys
from statistics import mean
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import numpy as np
from pouct_peer import plan_with_pouct

import pce
from pce.envs import SUITES
from pce.episodes.episode import Episode
from pce.episodes.team import Team
from pce.search.encoding import SearchProblem
from pce.search.planning import priors, search
from pce.settings import MctsSettings

SETTINGS = MctsSettings()


def first_mind(seed: int, team: str) -> pce.Mind:
    episode = Episode(SUITES["household"].scenario(seed), Team.of(team), seed)
    episode.agents[0].mind.update(episode.world.observations[0])
    return episode.agents[0].mind


def ours(mind: pce.Mind, simulations: int) -> tuple[float, float]:
    """The time of a whole decision, drawing included, and the steps that it expects."""
    start = process_time()
    problem = SearchProblem(mind)
    worlds = problem.draw(simulations, np.random.default_rng(0))
    best = search(problem, priors(mind, problem, SETTINGS.options), worlds, SETTINGS)[0][0]
    return process_time() - start, -best.value


def against_pouct(simulations: int = SETTINGS.simulations) -> None:
    random.seed(0)
    minds = [first_mind(seed, "greedy") for seed in range(10)]
    rates = []
    for name, plan in (("pce", ours), ("POUCT", plan_with_pouct)):
        times, steps = zip(*(plan(mind, simulations) for mind in minds), strict=True)
        rates.append(simulations / mean(times))
        print(f"one agent, {name}: {rates[-1]:,.0f}/s; expects {mean(steps):.1f} steps")
    print(f"ratio: {rates[0] / rates[1]:.1f}")


def whole_episodes(factor: int, episodes: int) -> None:
    """Every cost of a pair's episodes is counted: world, belief, drawing and rollouts."""
    suite, settings = SUITES["household"].scaled(factor), {"rules.max_steps": 1000}
    results = [
        pce.run_episode(suite=suite, seed=seed, team="mcts,mcts", settings=settings, trace=False)
        for seed in range(episodes)
    ]
    seconds = sum(result.seconds for result in results)
    rate = sum(result.simulations for result in results) / seconds
    print(f"a pair, {4 * factor} rooms: {rate:,.0f}/s; {seconds / episodes:.2f} s an episode")


def start_up(team: str, **variables: str) -> float:
    start = perf_counter()
    command = [sys.executable, "-m", "pce", "run", "--team", team, "--set", "rules.max_steps=1"]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | variables)
    return perf_counter() - start


def main() -> None:
    ours(first_mind(0, "greedy"), 10)  # compiles, if need be
    searching, plain = (min(start_up(team) for _ in range(3)) for team in ("mcts", "greedy"))
    print(f"loading the compiled search adds {searching - plain:.2f} s to a start")
    with TemporaryDirectory() as empty:
        print(f"compiling it adds {start_up('mcts', NUMBA_CACHE_DIR=empty) - plain:.1f} s")
    against_pouct()
    for factor, episodes in ((1, 50), (2, 10), (5, 3), (10, 1)):
        whole_episodes(factor, episodes)


if __name__ == "__main__":
    main()
