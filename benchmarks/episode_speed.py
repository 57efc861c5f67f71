"""The time that the command line takes to answer, and the CPU time of an episode.

    python benchmarks/episode_speed.py [OTHER/bin/python]

Given another install, such as the last release, it compares episodes with that one's instead. The
two take turns seed by seed, so that a busy machine slows both alike.
"""

import argparse
import json
import subprocess
import sys
from statistics import mean, median
from time import perf_counter, process_time

import numpy as np

import pce
from pce.reporting.statistics import Estimate

EPISODES = 200
#: For a comparison: the policy, the rooms as a multiple of `household`'s, and the seeds.
CASES = {"greedy": ("greedy", 1, 200), "mcts": ("mcts", 1, 60), "40-rooms": ("mcts", 10, 20)}
#: Plays each seed that it reads, and answers with the CPU time and the steps.
PLAYER = """
import json, sys, time, pce, pce.envs
suite, team = pce.envs.SUITES["household"].scaled(int(sys.argv[2])), [sys.argv[1]] * 2
pce.run_episode(seed=10_000, team=team, trace=False)  # imports, and compiling
for seed in map(int, sys.stdin):
    start = time.process_time()
    settings = {} if suite.name == "household" else {"rules.max_steps": 1000}
    result = pce.run_episode(suite=suite, seed=seed, team=team, settings=settings, trace=False)
    print(json.dumps([time.process_time() - start, result.steps]), flush=True)
"""


def start_up(*arguments: str) -> float:
    start = perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return perf_counter() - start


def episode(team: str, seed: int) -> float:
    start = process_time()
    pce.run_episode(seed=seed, team=team, trace=False)
    return process_time() - start


def alone() -> None:
    ours, peer = (
        median(start_up(*arguments) for _ in range(9))
        for arguments in (("-m", "pce", "--help"), ("-c", "import gymnasium"))
    )
    print(f"pce --help: {ours:.2f} s, {ours / peer:.1f} times `import gymnasium`")
    times = {}
    for policy in ("greedy", "pce", "oracle"):
        team = f"{policy},{policy}"
        episode(team, EPISODES)  # imports
        times[policy] = mean(episode(team, seed) for seed in range(EPISODES))
        ratio = times[policy] / times["greedy"]
        print(f"{team}: {1000 * times[policy]:.0f} ms an episode, {ratio:.1f} times greedy")


def beside(python: str, case: str, seeds: int | None) -> None:
    policy, factor, usual = CASES[case]
    command = ["-I", "-c", PLAYER, policy, str(factor)]  # -I: not this folder's pce
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, *command], **pipes) as ours,
        subprocess.Popen([python, *command], **pipes) as theirs,
    ):
        rows = [[*ask(ours, seed), *ask(theirs, seed)] for seed in range(seeds or usual)]
    time, steps, other_time, other_steps = map(mean, zip(*rows, strict=True))
    more = Estimate.of(np.array([row[1] - row[3] for row in rows]))
    ends = more.interval()
    print(
        f"{case}: {time / other_time:.2f} of the other's CPU time "
        f"({1000 * time:.0f} ms against {1000 * other_time:.0f} ms an episode); "
        f"{steps:.1f} steps against {other_steps:.1f}, "
        + ("a difference of {:+.0f} [{:+.0f}, {:+.0f}], ".format(more.mean, *ends) if ends else "")
        + f"the same in {sum(row[1] == row[3] for row in rows)} of {len(rows)}",
        flush=True,
    )


def ask(player: "subprocess.Popen[str]", seed: int) -> list[float]:
    assert player.stdin and player.stdout
    print(seed, file=player.stdin, flush=True)
    return list(json.loads(player.stdout.readline() or sys.exit("An install could not play.")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("python", nargs="?", help="the interpreter of another install")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES, help="only these")
    parser.add_argument("--seeds", type=int, help="for each case, from 0")
    given = parser.parse_args()
    if given.python is None:
        alone()
    for case in given.cases if given.python else ():
        beside(given.python, case, given.seeds)


if __name__ == "__main__":
    main()
