"""Intervals and tests. Each value that comes in is one scenario's, its repeats averaged."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, sqrt

import numpy as np
from numpy.typing import NDArray

ALPHA = 0.05
POWER = 0.8
_ROUNDING = 1e-9  # what adding the same repeats in another order can leave behind

Values = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean. One value, or values that are all the same, say nothing about its error."""

    n: int
    mean: float
    error: float | None

    @staticmethod
    def of(values: Values) -> "Estimate":
        values = np.where(np.abs(values) < _ROUNDING, 0.0, values)
        varies = np.ptp(values) > _ROUNDING
        error = float(values.std(ddof=1)) / sqrt(len(values)) if varies else None
        return Estimate(len(values), float(values.mean()), error)

    def interval(self) -> tuple[float, float] | None:
        if self.error is None:
            return None
        margin = self._t(1 - ALPHA / 2) * self.error
        return self.mean - margin, self.mean + margin

    def p_value(self) -> float:
        """Against a mean of 0: Student's t test, or the sign test where nothing varies."""
        from scipy.special import stdtr

        if self.error is None:
            return 0.5 ** (self.n - 1) if self.mean else 1.0
        return 2 * float(stdtr(self.n - 1, -abs(self.mean) / self.error))

    def detectable(self, tests: int) -> float | None:
        """The smallest true mean that passes Holm's strictest step with a chance of `POWER`."""
        from scipy.special import nctdtrinc

        if self.error is None:
            return None
        # The noncentrality at which the t statistic falls short of the critical value so rarely.
        critical = self._t(1 - ALPHA / tests / 2)
        return float(nctdtrinc(self.n - 1, 1 - POWER, critical)) * self.error

    def _t(self, quantile: float) -> float:
        from scipy.special import stdtrit  # scipy.stats takes several times as long to import

        return float(stdtrit(self.n - 1, quantile))


def ratio_set(top: Values, bottom: Values) -> list[tuple[float, float]]:
    """Fieller's confidence set for a ratio of paired means, as ranges. Empty if nothing varies.

    It holds each r for which the t test cannot tell the mean of `top - r * bottom` from 0. If the
    mean of `bottom` may be 0, that is every number, or every number outside an interval.
    """
    from scipy.special import stdtrit

    n, x, y = len(top), float(top.mean()), float(bottom.mean())
    if n < 2 or np.ptp(top - x / y * bottom if y else bottom) <= _ROUNDING:
        return []
    (xx, xy), (_, yy) = (np.cov(top, bottom) * stdtrit(n - 1, 1 - ALPHA / 2) ** 2 / n).tolist()
    a, b, c = y * y - yy, x * y - xy, x * x - xx
    root = sqrt(max(b * b - a * c, 0.0))
    if a > 0:
        return [((b - root) / a, (b + root) / a)]
    return [(-inf, (b + root) / a), ((b - root) / a, inf)] if a and root else [(-inf, inf)]


def ratio_interval(top: Values, bottom: Values) -> tuple[float, float] | None:
    """Fieller's set, if it is an interval with two ends."""
    ranges = ratio_set(top, bottom)
    return ranges[0] if ranges and ranges[0][0] > -inf else None


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction, in the order given."""
    corrected, floor = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = max(floor, (len(p_values) - rank) * p_values[index])
        corrected[index] = min(floor, 1.0)
    return corrected
