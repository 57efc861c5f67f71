"""A race between options over the same drawn worlds, which starts from a guess at each."""

from collections.abc import Callable, Mapping
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pce.envs.actions import Subgoal

_FIRST_WORLDS = 12  # each later round doubles the worlds that the remaining options have met
_MODEL_ERROR = 2.0  # squared steps, added to each world's variance, as no playout is exact


class Saving(NamedTuple):
    """The steps that an option saves against the usual one, and the standard deviation of that."""

    mean: float
    doubt: float

    def given(self, savings: NDArray[np.float64]) -> "Saving":
        """The normal posterior, after the option has saved these steps in some worlds."""
        noise = (savings.var() + _MODEL_ERROR) / len(savings)
        trust = self.doubt**2 / (self.doubt**2 + noise)
        return Saving(self.mean + trust * (savings.mean() - self.mean), sqrt(trust * noise))


def race(
    steps: Callable[[Subgoal, slice], NDArray[np.float64]],
    usual: Subgoal,
    guesses: Mapping[Subgoal, Saving],
    worlds: int,
    budget: int,
) -> tuple[dict[Subgoal, float], int]:
    """What each option saves against `usual`, and the playouts used, which is `budget` at most.

    `steps` plays an option in some of the worlds. An option drops out once it is a standard
    deviation behind the leader, so the playouts go to the close calls.
    """
    estimates = {usual: Saving(0, 0), **guesses}
    played: dict[Subgoal, NDArray[np.float64]] = dict.fromkeys(estimates, np.empty(0))
    running, met, used = list(estimates), 0, 0
    while more := min(met or _FIRST_WORLDS, worlds - met, (budget - used) // len(running)):
        for option in running:
            played[option] = np.append(played[option], steps(option, slice(met, met + more)))
        met, used = met + more, used + more * len(running)
        for option in running[1:]:
            estimates[option] = guesses[option].given(played[usual] - played[option])
        leader = max(running, key=lambda option: estimates[option].mean)
        best = estimates[leader]
        close = [
            option
            for option in running
            if best.mean - estimates[option].mean <= max(best.doubt, estimates[option].doubt)
        ]
        if close == [leader]:
            break
        running = list(dict.fromkeys((usual, *close)))
    return {option: float(estimate.mean) for option, estimate in estimates.items()}, used
