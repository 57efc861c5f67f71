"""Time, speed-up, memory and trace size of a comparison of four strategies. Needs a Unix."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

STUDY = "compare --team greedy,greedy --comm silent,always,confident,telepathy"


def measure(episodes: int, workers: int) -> float:
    """Run the whole command, with traces, tables and plots. Print its figures; return its time."""
    with TemporaryDirectory() as folder:
        flags = ["--episodes", str(episodes), "--workers", str(workers), "--out", folder]
        start = time.perf_counter()
        run = subprocess.Popen(
            [sys.executable, "-m", "pce", *STUDY.split(), *flags],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        errors = run.stderr.read().decode()
        _, status, usage = os.wait4(run.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(errors)
        sizes = [path.stat().st_size / 1000 for path in Path(folder).rglob("*.json.gz")]
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"{episodes:6} scenarios, {workers} worker(s): {seconds:6.1f} s, largest process "
        f"{megabytes:.0f} MB, traces {statistics.median(sizes):.1f} kB (largest {max(sizes):.1f})"
    )
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=500)
    parser.add_argument("--scale", type=int, default=10, help="of the long run; 0 skips it")
    arguments = parser.parse_args()
    one, two = measure(arguments.episodes, 1), measure(arguments.episodes, 2)
    print(f"two workers are {one / two:.2f} times as fast as one")
    if arguments.scale:
        measure(arguments.episodes * arguments.scale, 2)
