"""From the probe's answers to an order and a limit, each with its reason. None is no advice."""

from pce.probing.statistics import CurvePoint, Outcomes, middle, record, tally, wilson
from pce.reporting.statistics import Estimate

_SLIGHT = 0.1  # a gap in accuracy that is not worth an order
_KEPT = 0.75  # of the accuracy with the fact alone, for a size to hold
_ABLE = 0.5  # the accuracy with the fact alone, below which a task says nothing about length

_THIN = "The data are too thin to recommend one. Raise --trials."
_UNABLE = "The model fails even with the relevant fact alone."


def order(outcomes: Outcomes, u_shape: bool) -> tuple[str | None, str]:
    if u_shape:
        return "edges", "Facts are lost in the middle."
    able = _able(outcomes)
    if not (points := [point for point in outcomes if point.size > 1 and point.task in able]):
        return None, _UNABLE
    table, count = tally(outcomes, points)
    if not len(table):
        return None, "Every size was too long for the server. Try smaller ones."
    gap = Estimate.of((table[:, [0, -1]].mean(axis=1) - middle(table).mean(axis=1)) / count)
    # Where all n trials agree, up to 3 in n others may still differ.
    low, high = gap.interval() or (gap.mean - 3 / gap.n, gap.mean + 3 / gap.n)
    told = (
        f"The ends less the middle: {gap.mean:+.0%} ({max(low, -1):+.0%} to {min(high, 1):+.0%})."
    )
    if gap.n >= 10 and (low > 0 or high < 0):
        return "edges" if low > 0 else "middle", told
    if gap.n >= 10 and max(-low, high) <= _SLIGHT:
        return "edges", f"{told} Any order will do, so keep the default."
    return None, f"{told} {_THIN}"


def limit(outcomes: Outcomes, present: int) -> tuple[int | None, str]:
    """It goes by the question on both sides, since that is how the builder asks."""
    if not (able := _able(outcomes)):
        return None, _UNABLE
    held, failed = [], []
    sizes: dict[tuple[str, int], list[CurvePoint]] = {}
    for point in outcomes:
        if point.question == "both" and point.task in able:
            sizes.setdefault((point.task, point.size), []).append(point)
    for (task, size), points in sizes.items():
        tokens = max(outcome.tokens for point in points for outcome in outcomes[point])
        table, _ = tally(outcomes, points)
        if len(table) < len(outcomes[points[0]]):
            failed.append((tokens, f"{size} {task} are too long for the server"))
            continue
        low, high = wilson(float(table.mean()), len(table))
        if low >= _KEPT * able[task]:
            held.append(tokens)
        elif high < _KEPT * able[task]:
            failed.append((tokens, f"accuracy falls to {table.mean():.0%} with {size} {task}"))
    if failed:
        ceiling, why = min(failed)
        if below := [tokens for tokens in held if tokens < ceiling]:
            return max(below), f"Accuracy holds up to there, and {why} ({ceiling:,} tokens)."
        return None, f"At {ceiling:,} tokens, {why}. Try smaller sizes, or raise --trials."
    if not held:
        return None, _THIN
    if max(held) >= present:
        return max(held), "Accuracy holds up to there, and no size was shown to fail."
    return None, (
        f"Accuracy holds up to {max(held):,} tokens, and no size was shown to fail. "
        f"To test the present {present:,}, raise the sizes or --trials."
    )


def _able(outcomes: Outcomes) -> dict[str, float]:
    """The accuracy with the fact alone, of the tasks that the model can do."""
    alone = {c.task: record(c, outcomes[c])["accuracy"] or 0 for c in outcomes if c.size == 1}
    return {task: accuracy for task, accuracy in alone.items() if accuracy >= _ABLE}
