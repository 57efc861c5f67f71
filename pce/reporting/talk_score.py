"""The talk score: how much of the way from silence to telepathy a strategy gets."""

from collections.abc import Iterator
from itertools import combinations
from math import inf

from pce.reporting.columns import DECIMALS, Record
from pce.reporting.gain import unlike
from pce.reporting.merge import Joined, Point
from pce.reporting.statistics import ALPHA, Estimate, Values, holm, ratio_interval, ratio_set
from pce.reporting.tally import on_shared

ANCHORS = ("silent", "telepathy")


def share_of_gap(saved: Values, gap: Values) -> tuple[float | None, float | None, float | None]:
    """A ratio of paired means with its interval, or none unless the gap is clearly above 0."""
    whole = Estimate.of(gap)
    if whole.mean <= 0 or whole.p_value() >= ALPHA:
        return None, None, None
    low, high = ratio_interval(saved, gap) or (None, None)
    return float(saved.mean() / gap.mean()) + 0.0, low, high  # adding 0 turns -0.0 into 0.0


def talk_scores(joined: Joined, point: Point) -> tuple[dict[str, Record], list[Record]]:
    """The score of each arm that has matching anchors, and the differences between those arms."""
    if len({part.measure for part in joined.parts}) > 1:
        return {}, []
    arms = [arm for at, arm in joined.tallies if at == point]
    named = [[a for a in arms if set(joined.tallies[point, a].comm) == {name}] for name in ANCHORS]
    anchors: dict[str, tuple[str, str]] = {}
    for arm in arms if all(named) else ():
        silent, pooled = (_nearest(joined, point, arm, among) for among in named)
        if silent and pooled and not any(arm in among for among in named):
            anchors[arm] = silent, pooled
    scores = {arm: _score(joined, point, arm, *pair) for arm, pair in anchors.items()}
    rivals = list(_rivals(joined, point, anchors))
    for rival, p_holm in zip(rivals, holm([rival["p"] for rival in rivals]), strict=True):
        rival["p_holm"] = p_holm
    return {arm: score for arm, score in scores.items() if score}, rivals


def _nearest(joined: Joined, point: Point, arm: str, among: list[str]) -> str | None:
    """An arm that differs from this one only in how it talks, and in that as little as any."""
    own = joined.members(point, arm)
    distances = {
        other: sum(
            mine.get(name) != value
            for mine, theirs in zip(own, joined.members(point, other), strict=True)
            for name, value in theirs.items()
        )
        for other in among
        if len(joined.tallies[point, other].team) == len(own) > 1
        if not unlike(joined, (point, arm), (point, other))
    }
    return min(distances, key=distances.__getitem__, default=None)


def _score(joined: Joined, point: Point, arm: str, silent: str, telepathy: str) -> Record:
    measure = joined.measure
    tallies = [joined.tallies[point, name] for name in (arm, silent, telepathy)]
    own, quiet, pooled = on_shared(tallies, measure)
    if not len(own):
        return {}
    sign = 1 if measure == "steps" else -1
    saved, gap = sign * (quiet - own), sign * (quiet - pooled)
    score, low, high = share_of_gap(saved, gap)
    record: Record = {"talk_score": score, "talk_score_low": low, "talk_score_high": high}
    record |= {"score_n": len(own), "score_mean": float(own.mean())}
    record |= {"silent_mean": float(quiet.mean()), "telepathy_mean": float(pooled.mean())}
    if score is None:
        why = "is below 0" if Estimate.of(gap).p_value() < ALPHA else "cannot be told from 0"
        record["no_score"] = (
            f"no score: telepathy's lead over silence, {_in_words(gap, measure)}, {why}; "
            f"this arm's is {_in_words(saved, measure)}{_allowed(saved, gap)}"
        )
    return record


def _allowed(saved: Values, gap: Values) -> str:
    """What stands in for the interval, so that every run makes a statement at the same level."""
    match ratio_set(saved, gap):
        case [(_, below), (above, _)]:
            return f"; the 95% set is every score up to {below:.2f} or from {above:.2f}"
        case [(low, high)] if low > -inf:
            return f"; the 95% set for their ratio is [{low:.2f}, {high:.2f}]"
        case [_]:
            return "; the 95% set is every score"
    return ""


def _in_words(values: Values, measure: str) -> str:
    estimate, spec = Estimate.of(values), f"+.{DECIMALS[measure]}f"
    ends = estimate.interval()
    text = f"{estimate.mean:{spec}} {'steps' if measure == 'steps' else 'in progress'}"
    return f"{text} [{ends[0]:{spec}}, {ends[1]:{spec}}]" if ends else text


def _rivals(joined: Joined, point: Point, anchors: dict[str, tuple[str, str]]) -> Iterator[Record]:
    """Every two arms with the same anchors. The many arms of a matrix are left out."""
    sign = 1 if joined.measure == "steps" else -1
    for other, arm in combinations((a for a in anchors if a not in joined.pairings), 2):
        if anchors[arm] != anchors[other]:
            continue
        tallies = [joined.tallies[point, name] for name in (arm, other, *anchors[arm])]
        own, theirs, quiet, pooled = on_shared(tallies, joined.measure)
        if len(own):
            score, low, high = share_of_gap(sign * (theirs - own), sign * (quiet - pooled))
            difference = Estimate.of(own - theirs)
            yield {
                "arm": arm,
                "against": other,
                "pairs": difference.n,
                "score_difference": score,
                "score_difference_low": low,
                "score_difference_high": high,
                "difference": difference.mean,
                "p": difference.p_value(),
            }
