"""The time that the command line takes to answer, and the CPU time of an episode."""

import subprocess
import sys
from statistics import mean, median
from time import perf_counter, process_time

import pce

EPISODES = 200


def start_up(*arguments: str) -> float:
    start = perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return perf_counter() - start


def episode(team: str, seed: int) -> float:
    start = process_time()
    pce.run_episode(seed=seed, team=team, trace=False)
    return process_time() - start


def main() -> None:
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


if __name__ == "__main__":
    main()
