"""From tallies to a summary: one record for each arm at each sweep point."""

from dataclasses import dataclass
from itertools import groupby
from math import inf
from statistics import fmean
from typing import Any

from pce.envs.errors import counted
from pce.reporting.columns import AVERAGED, COLUMNS, KEYS, MISSING, Record
from pce.reporting.gain import gains
from pce.reporting.merge import Joined, Point
from pce.reporting.statistics import ALPHA, Estimate, holm
from pce.reporting.tally import Tally

NOISE = "within noise"
_MOST_FALLBACKS = 0.2  # above this share of its decisions, an agent's score is hardly its own


@dataclass(frozen=True, slots=True)
class Line:
    """A line of the tables."""

    arm: str
    point: dict[str, Any]
    record: Record
    models: tuple[str | None, ...]  # by agent


@dataclass(frozen=True, slots=True)
class Summary:
    """All that the tables and plots are made from."""

    source: str
    measure: str
    baseline: str
    arms: list[str]
    sweep: dict[str, list[Any]]
    lines: list[Line]
    notes: list[str]

    @property
    def compared(self) -> list[Line]:
        return [line for line in self.lines if line.record["pairs"]]


def summarise(joined: Joined) -> Summary:
    counts = sorted({key for tally in joined.tallies.values() for key in tally.sums} - set(KEYS))
    lines, gained = [], gains(joined)
    for point, keys in groupby(joined.tallies, key=lambda key: key[0]):
        tallies = {arm: joined.tallies[point, arm] for _, arm in keys}
        records = {arm: _record(tally, joined.measure, counts) for arm, tally in tallies.items()}
        _compare(tallies, records, joined)
        for arm, record in records.items():
            record.update(gained.get((point, arm), {}))
            if any(models := _models(joined, point, arm)):
                record["models"] = ",".join(model or MISSING for model in models)
            record["remarks"] = "; ".join(_remarks(tallies[arm], record))
            lines.append(Line(arm, joined.values(point), record, models))
    arms = [arm for arm in joined.arms if any(line.arm == arm for line in lines)]
    notes = [f"{arm} has no episodes yet." for arm in joined.arms if arm not in arms]
    notes += joined.notes
    return Summary(joined.source, joined.measure, joined.baseline, arms, joined.sweep, lines, notes)


def _record(tally: Tally, measure: str, counts: list[str]) -> Record:
    record: Record = dict.fromkeys([*KEYS, *counts])
    for key in {*tally.sums, *counts}:
        record[key] = fmean(tally.means(key).tolist())
    for column in AVERAGED:
        if column.per and record[column.key] is not None:
            record[column.key] = record[column.key] / per if (per := record[column.per]) else None
    if record["llm_calls"] and (decisions := record.get("counts.decisions")):
        record["decisions"] = decisions
        record |= {c.key: (record.get(c.share_of) or 0) / decisions for c in COLUMNS if c.share_of}
    main = Estimate.of(tally.means(measure))
    if interval := main.interval():
        most = 1.0 if measure == "progress" else inf
        record.update(low=max(interval[0], 0.0), high=min(interval[1], most))
    record.update(team=",".join(tally.team), comm=",".join(tally.comm), ceiling=tally.ceiling)
    record.update(measure=measure, n=main.n, episodes=tally.episodes, errors=tally.errors)
    return record


def _compare(tallies: dict[str, Tally], records: dict[str, Record], joined: Joined) -> None:
    """Add each arm's difference from the baseline. The arms of one sweep point are one family."""
    differences = {}
    for arm, record in records.items():
        record["baseline"] = joined.baseline
        if arm != joined.baseline:
            record["pairs"] = 0
            if joined.baseline in tallies:
                own, base = tallies[arm].paired(tallies[joined.baseline], joined.measure)
                if len(own):
                    differences[arm] = Estimate.of(own - base)
                if len(own) < max(record["n"], records[joined.baseline]["n"]):
                    record["remarks"] = _unpaired(len(own), record, records[joined.baseline])
            else:
                record["remarks"] = "not compared: the baseline has no episodes here"
    p_values = [difference.p_value() for difference in differences.values()]
    for (arm, difference), p, p_holm in zip(
        differences.items(), p_values, holm(p_values), strict=True
    ):
        low, high = difference.interval() or (None, None)
        better = (difference.mean > 0) == (joined.measure == "progress")
        records[arm].update(
            pairs=difference.n,
            difference=difference.mean,
            difference_low=low,
            difference_high=high,
            p=p,
            p_holm=p_holm,
            detectable=difference.detectable(len(differences)),
            verdict=NOISE if p_holm >= ALPHA else "better" if better else "worse",
        )


def _unpaired(pairs: int, record: Record, baseline: Record) -> str:
    if not pairs:
        return "not compared: no scenario in common with the baseline"
    left_out = record["n"] + baseline["n"] - 2 * pairs
    return f"paired on {counted(pairs, 'scenario')}; {left_out} that only one arm ran left out"


def _models(joined: Joined, point: Point, arm: str) -> tuple[str | None, ...]:
    """By agent, the model that it asked."""
    calls = joined.tallies[point, arm].calls
    names = [member.get("llm.model") for member in joined.members(point, arm)]
    return tuple(str(name) if name and calls[agent] else None for agent, name in enumerate(names))


def _remarks(tally: Tally, record: Record) -> list[str]:
    remarks = []
    if tally.errors:
        episodes = counted(tally.episodes, "episode")
        remarks.append(f"errors in {tally.errors} of {episodes}, counted as failures")
    if forfeits := round(sum(tally.sums.get("counts.forfeits", ()))):
        remarks.append(f"gave up {forfeits} of {counted(tally.episodes, 'episode')}")
    for key in sorted(tally.sums):
        if (name := key.removeprefix("counts.not_finite.")) != key:
            remarks.append(f"the figure {name!r} is left out wherever it was no finite number")
    for agent, decisions in sorted(tally.decisions.items()):
        if decisions and (share := tally.fallbacks[agent] / decisions) > _MOST_FALLBACKS:
            remarks.append(f"{share:.0%} of agent {agent}'s decisions were fallbacks")
    return [*remarks, record["remarks"]] if record["remarks"] else remarks
