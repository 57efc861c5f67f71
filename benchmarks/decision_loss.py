"""Does the loss of their decisions rank policies as their step counts do?

    python benchmarks/decision_loss.py

It plays tuning seeds, and takes some three CPU minutes.
"""

from collections import Counter
from tempfile import TemporaryDirectory

import pce
from pce.counterfactual.loss_summary import Losses
from pce.counterfactual.summary import clustered_mean

SUITES = {"household": "silent", "unknown": "confident", "visitor": "confident"}
POLICIES = "mcts", "greedy", "floor-nearest", "floor-random"
SEEDS = range(10_000, 10_030)


def interval(mean: float, low: float | None, high: float | None, digits: int) -> str:
    return f"{mean:.{digits}f} [{low:.{digits}f}, {high:.{digits}f}]"


def measure(suite: str, policy: str) -> tuple[list[int], list[float], dict]:
    """Each episode's steps and its subgoals' summed loss, and the loss for each such decision."""
    steps, lost = [], Counter[int]()
    with TemporaryDirectory() as folder:
        for seed in SEEDS:
            result = pce.run_episode(suite=suite, seed=seed, team=[policy] * 2, comm=SUITES[suite])
            result.trace.save(f"{folder}/{seed}.json.gz")
            steps.append(result.steps)
        losses = pce.decision_loss(folder, worlds=64, progress=False)
    subgoals = Losses([record for record in losses.records if record["about"] != "talk"])
    for record in subgoals.records:
        lost[record["seed"]] += record["loss"] or 0
    return steps, [lost[seed] for seed in SEEDS], subgoals.arms[0]["loss"]


def main() -> None:
    for suite, comm in SUITES.items():
        print(f"{suite}, {comm}, n = {len(SEEDS)}")
        above = None
        for policy in POLICIES:
            steps, lost, each = measure(suite, policy)
            print(
                f"  {policy}: {sum(steps) / len(SEEDS):.1f} steps; loses "
                f"{interval(**each, digits=2)} a decision, {sum(lost) / len(SEEDS):.1f} an episode"
            )
            if above:
                more_steps, more_lost = (
                    interval(*clustered_mean([[a - b] for a, b in zip(*both, strict=True)]), 1)
                    for both in zip((steps, lost), above, strict=True)
                )
                print(f"    against the policy above: steps {more_steps}, loss {more_lost}")
            above = steps, lost


if __name__ == "__main__":
    main()
