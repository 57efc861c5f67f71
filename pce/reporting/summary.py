"""From tallies to a summary: one record for each arm at each sweep point."""

from dataclasses import dataclass, replace
from itertools import groupby
from math import inf
from statistics import fmean
from typing import Any

from pce.envs.errors import counted
from pce.reporting.columns import AVERAGED, COLUMNS, KEYS, MISSING, Record
from pce.reporting.gain import gains
from pce.reporting.merge import Joined, Point
from pce.reporting.provenance import departures, paragraph
from pce.reporting.statistics import ALPHA, Estimate, holm
from pce.reporting.talk_score import talk_scores
from pce.reporting.tally import Tally, on_shared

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
    #: With several tasks, the summary of each. This one is then of all together.
    parts: list["Summary"]
    rivals: list[Line]  # the paired differences between arms that have a talk score
    pairings: dict[str, list[str]]
    benchmark: str  # its name and version, if this is one
    departures: list[str]
    methods: str
    reported: dict[str, dict[str, float]]  # figures from elsewhere, by heading and arm

    @property
    def each(self) -> list["Summary"]:
        """The tasks, and then the whole."""
        return [*self.parts, self]

    @property
    def scored(self) -> list[Line]:
        return [line for line in self.lines if line.record["score_n"]]

    @property
    def where(self) -> str:
        return f"over {len(self.parts)} tasks" if self.parts else f"on {self.source}"

    @property
    def compared(self) -> list[Line]:
        return [line for line in self.lines if line.record["pairs"]]


def summarise(joined: Joined) -> Summary:
    tallies = (tally for part in joined.parts or [joined] for tally in part.tallies.values())
    counts = sorted({key for tally in tallies for key in tally.sums} - set(KEYS))
    departed = departures(joined)
    parts = [_summary(part, counts, departed) for part in joined.parts]
    whole = _summary(joined, counts, departed)
    played = {line.arm for summary in (*parts, whole) for line in summary.lines}
    notes = [f"{arm} has no episodes yet." for arm in joined.arms if arm not in played]
    arms = [arm for arm in joined.arms if arm in played]
    return replace(
        whole, arms=arms, parts=parts, notes=notes + joined.notes, methods=paragraph(joined)
    )


def _summary(joined: Joined, counts: list[str], departed: list[str]) -> Summary:
    lines, rivals, gained = [], [], gains(joined)
    suite = joined.task.get("source", {}).get("suite")
    place = {"suite": suite, "task": joined.source if suite or joined.parts else None}
    place["departures"] = "; ".join(departed) or None
    for point, keys in groupby(joined.tallies, key=lambda key: key[0]):
        tallies = {arm: joined.tallies[point, arm] for _, arm in keys}
        records = {arm: _record(tally, joined.measure, counts) for arm, tally in tallies.items()}
        _compare(tallies, records, joined)
        scores, pairs = talk_scores(joined, point)
        rivals += [Line(pair["arm"], joined.values(point), pair, ()) for pair in pairs]
        for arm, record in records.items():
            record.update(place | gained.get((point, arm), {}) | scores.get(arm, {}))
            if any(models := _models(joined, point, arm)):
                record["models"] = ",".join(model or MISSING for model in models)
            record["remarks"] = "; ".join(_remarks(tallies[arm], record))
            lines.append(Line(arm, joined.values(point), record, models))
    standard = joined.benchmark
    return Summary(
        joined.source,
        joined.measure,
        joined.baseline,
        joined.arms,
        joined.sweep,
        lines,
        notes=[],
        parts=[],
        rivals=rivals,
        pairings=joined.pairings,
        benchmark=f"{standard['name']}, version {standard['version']}" if standard else "",
        departures=departed,
        methods="",
        reported=joined.reported,
    )


def _record(tally: Tally, measure: str, counts: list[str]) -> Record:
    record: Record = dict.fromkeys([*KEYS, *counts])
    for key in {*tally.sums, *counts}:
        record[key] = fmean(tally.means(key).tolist())
    for column in AVERAGED:
        if column.per and record[column.key] is not None:
            record[column.key] = record[column.key] / per if (per := record[column.per]) else None
    has_model = record["llm_calls"] or record["fallbacks"]  # a small budget allows no call at all
    if has_model and (decisions := record.get("counts.decisions")):
        record["decisions"] = decisions
        record |= {c.key: (record.get(c.share_of) or 0) / decisions for c in COLUMNS if c.share_of}
    main = Estimate.of(tally.means(measure))
    if interval := main.interval():
        most = 1.0 if measure == "progress" else inf
        record.update(low=max(interval[0], 0.0), high=min(interval[1], most))
    record.update(team=",".join(tally.team), comm=",".join(tally.comm), ceiling=tally.ceiling)
    if measure == "progress":
        record["transport_rate"] = record["progress"]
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
                own, base = on_shared([tallies[arm], tallies[joined.baseline]], joined.measure)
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
