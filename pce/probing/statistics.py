"""Accuracy, and the test for a U. The trial is the unit: its answers share one task."""

from collections.abc import Mapping, Sequence
from math import sqrt
from statistics import NormalDist, fmean
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pce.reporting.statistics import ALPHA, holm

_Z = NormalDist().inv_cdf(1 - ALPHA / 2)

TITLES = {"pairs": "Key-value look-up", "facts": "Household question"}
SIDES = {"after": "question after", "both": "question on both sides"}
LINES = ("no facts", "the relevant fact alone")  # by size


class CurvePoint(NamedTuple):
    """A point of a curve. Size 0 is the line for no facts, and 1 for the relevant fact alone."""

    task: str
    size: int
    question: str
    place: int  # the relevant fact's index


class Outcome(NamedTuple):
    kind: Literal["right", "wrong", "unusable", "too_long"]
    tokens: int  # of the prompt


Outcomes = Mapping[CurvePoint, Sequence[Outcome]]  # each point's, in the order of the trials
Table = NDArray[np.int64]  # right answers: a row for each trial, a column for each position


def wilson(share: float, n: int) -> tuple[float, float]:
    """The interval of a share of n trials. It errs wide where each trial is itself a mean."""
    centre, scale = share + _Z**2 / (2 * n), 1 + _Z**2 / n
    margin = _Z * sqrt(share * (1 - share) / n + (_Z / (2 * n)) ** 2)
    return max((centre - margin) / scale, 0.0), min((centre + margin) / scale, 1.0)


def record(point: CurvePoint, outcomes: Sequence[Outcome]) -> dict[str, Any]:
    kinds = [outcome.kind for outcome in outcomes]
    n = len(kinds) - kinds.count("too_long")
    accuracy = kinds.count("right") / n if n else None
    low, high = (None, None) if accuracy is None else wilson(accuracy, n)
    return {
        "task": point.task,
        "size": point.size,
        "question": point.question,
        "position": point.place + 1 if point.size else None,
        "n": n,
        "accuracy": accuracy,
        "low": low,
        "high": high,
        "unusable": kinds.count("unusable"),
        "too_long": kinds.count("too_long"),
        "prompt_tokens": round(fmean(outcome.tokens for outcome in outcomes)),
    }


def tally(outcomes: Outcomes, points: Sequence[CurvePoint]) -> tuple[Table, NDArray[np.int64]]:
    """The table summed over these points' curves, and how many curves each of its rows holds.

    A trial counts in a curve only if the server took it at every position.
    """
    curves: dict[tuple[str, int, str], list[list[str]]] = {}
    for point in sorted(points):
        curves.setdefault(point[:3], []).append([outcome.kind for outcome in outcomes[point]])
    kinds = np.array(list(curves.values())).transpose(0, 2, 1)
    whole = (kinds != "too_long").all(axis=2)
    table, count = ((kinds == "right") & whole[..., None]).sum(axis=0), whole.sum(axis=0)
    return table[count > 0], count[count > 0]


def middle(table: Table) -> Table:
    """The columns of the positions in the middle half of the prompt."""
    along = np.linspace(0, 1, table.shape[1])
    return table[:, np.abs(along - 0.5) <= 0.25 + 1e-9]


def beats_middle(table: Table, end: int) -> float:
    """The exact chance that an end does this well, if each trial's positions are swapped freely."""
    chances = np.ones(1)
    for row in np.column_stack([table[:, end], middle(table)]):
        chances = np.convolve(chances, np.bincount(row) / len(row))
    return min(float(chances[table[:, end].sum() :].sum()), 1.0)


def shapes(outcomes: Outcomes) -> list[dict[str, Any]]:
    """A test for each task and place of the question. A U needs both ends to beat the middle."""
    found: list[dict[str, Any]] = []
    for task, question in dict.fromkeys((c.task, c.question) for c in outcomes if c.size > 1):
        points = [c for c in outcomes if (c.task, c.question) == (task, question) and c.size > 1]
        table, count = tally(outcomes, points)
        if len(table):
            parts = {"start": table[:, 0], "middle": middle(table).mean(1), "end": table[:, -1]}
            shares = {name: float(part.sum() / count.sum()) for name, part in parts.items()}
            p = max(beats_middle(table, 0), beats_middle(table, -1))
            found.append({"task": task, "question": question, **shares, "p": p})
    corrected = zip(found, holm([shape["p"] for shape in found]), strict=True)
    return [shape | {"p": p, "u_shape": p < ALPHA} for shape, p in corrected]
