"""The learning curves of examples/train_team.py, and what symbols are worth on `helper`.

    pip install ".[rl]"
    python benchmarks/training.py FOLDER

It trains nine pairs on one thread, in six CPU minutes. Networks and curves are kept in FOLDER, so
a stopped run goes on where it was.
"""

import argparse
import json
import runpy
from functools import cache
from pathlib import Path
from time import process_time
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import pce
from pce.reporting.statistics import Estimate

EXAMPLE = SimpleNamespace(
    **runpy.run_path(str(Path(__file__).parents[1] / "examples/train_team.py"))
)
SYMBOLS = 4
CURVE, FINAL = range(10_000, 10_200), range(500)  # the scenarios that are played


@cache
def unseen(suite: str, symbols: int, scenarios: range, loss: float) -> Any:
    """One batch for all networks, so that its houses are made only once."""
    given = {"actions": "subgoal", "symbols": symbols, "settings": {"channel.loss": loss}}
    return pce.batch_env(suite, num_envs=len(scenarios), steps_per_house=10**12, **given)


def played(network: Any, suite: str, scenarios: range, loss: float = 0) -> NDArray[np.float64]:
    """Whether each scenario was solved, and its steps."""
    batch = unseen(suite, network.symbols, scenarios, loss)
    return np.array(EXAMPLE.evaluate(network, batch, scenarios.start))


def trained(folder: Path, suite: str, symbols: int, seed: int, steps: int) -> tuple[Any, Any]:
    """A network, and for each round the CPU seconds so far, the share solved and the steps."""
    stem = folder / f"{suite}-{symbols}-{steps}-{seed}"
    weights, curve = stem.with_suffix(".pt"), stem.with_suffix(".json")
    if not curve.exists():
        points, spent, start = [], 0.0, process_time()
        for network in EXAMPLE.train(suite, symbols, steps, seed):
            spent += process_time() - start
            points.append([spent, *played(network, suite, CURVE).mean(1)])
            start = process_time()
        EXAMPLE.save(network, weights)
        curve.write_text(json.dumps(points), encoding="utf-8")
    return EXAMPLE.load(weights), np.array(json.loads(curve.read_text(encoding="utf-8")))


def shown(values: NDArray[np.float64], sign: str = "") -> str:
    estimate = Estimate.of(values)
    low, high = estimate.interval() or (estimate.mean, estimate.mean)
    return f"{estimate.mean:{sign}.1f} [{low:{sign}.1f}, {high:{sign}.1f}]"


def curves(folder: Path, seeds: range, steps: int) -> None:
    networks, points = zip(*(trained(folder, "household", 0, s, steps) for s in seeds), strict=True)
    print("| Steps of training | CPU seconds |", " | ".join(f"Seed {s}" for s in seeds), "|")
    print("|---" * (2 + len(seeds)) + "|")
    for done, row in enumerate(np.stack(points, 1), 1):
        cells = " | ".join(f"{solved:.1%}, {mean:.1f}" for _, solved, mean in row)
        print(f"| {done * steps // EXAMPLE.ROUNDS:,} | {row[:, 0].max():.0f} | {cells} |")
    finals = (played(network, "household", FINAL) for network in networks)
    cells = " | ".join(f"{solved.mean():.1%}, {shown(taken)}" for solved, taken in finals)
    print(f"| the last, on seeds 0 to {FINAL[-1]} | | {cells} |\n", flush=True)


def symbols(folder: Path, seeds: range, steps: int) -> None:
    pairs = [[trained(folder, "helper", n, s, steps)[0] for n in (0, SYMBOLS)] for s in seeds]
    arms = {
        "no symbols": np.array([played(mute, "helper", FINAL) for mute, _ in pairs]),
        f"{SYMBOLS} symbols": np.array([played(own, "helper", FINAL) for _, own in pairs]),
        "the same, all lost": np.array([played(own, "helper", FINAL, 1) for _, own in pairs]),
    }
    print("| Learners | Solved | Steps, by seed | Difference, over scenarios | Over seeds |")
    print("|---" * 5 + "|")
    for name, results in arms.items():
        gaps, means = (results - arms["no symbols"])[:, 1], results[:, 1].mean(1)
        against = [shown(gaps.mean(axis), "+") if gaps.any() else "" for axis in (0, 1)]
        cells = name, f"{results[:, 0].mean():.1%}", ", ".join(f"{m:.1f}" for m in means), *against
        print("|", " | ".join(cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the example's pair several times.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=EXAMPLE.STEPS)
    parser.add_argument("--only", choices=("curves", "symbols"))
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    for table in (curves, symbols):
        if given.only in (None, table.__name__):
            table(given.folder, range(given.seeds), given.steps)


if __name__ == "__main__":
    main()
