"""How near the batch's compiled partners come to the policies whose names they have.

    python benchmarks/batch_partners.py

Each plays `household` beside an agent who only waits.
"""

import numpy as np
from numpy.typing import NDArray

import pce
from pce.reporting.statistics import Estimate

SEEDS = range(100)


class Idle(pce.Policy):
    def act(self, mind: pce.Mind) -> pce.envs.Wait:
        return pce.envs.Wait()


def compiled(name: str) -> NDArray[np.float64]:
    batch = pce.batch_env(num_envs=len(SEEDS), partner=name)
    batch.reset(seed=SEEDS)
    steps = np.zeros(len(SEEDS))
    while not steps.all():
        *_, terminated, truncated, info = batch.step(np.zeros((len(SEEDS), 1), int))
        first = (terminated | truncated)[:, 0] & (steps == 0)
        steps[first] = info["steps"][first]
    return steps


def main() -> None:
    for name in ("greedy", "floor-nearest", "floor-random"):
        own = compiled(name)
        real = [pce.run_episode(team=[Idle, name], comm="silent", seed=s).steps for s in SEEDS]
        gap = Estimate.of(own - real)
        low, high = gap.interval() or (gap.mean, gap.mean)
        print(
            f"{name}: {own.mean():.1f} steps against {np.mean(real):.1f}, "
            f"{gap.mean:+.1f} [{low:+.1f}, {high:+.1f}], n = {len(SEEDS)}"
        )


if __name__ == "__main__":
    main()
