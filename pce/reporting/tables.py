"""The tables and the notes under them, as plain text that each output escapes in its own way."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pce.reporting.columns import (
    COLUMNS,
    MISSING,
    RIVAL_COLUMNS,
    SCORE_COLUMNS,
    Block,
    Column,
    value_text,
)
from pce.reporting.matrix import matrices
from pce.reporting.summary import NOISE, Line, Summary


@dataclass(frozen=True, slots=True)
class TableRow:
    point: str
    label: str
    cells: list[str]
    remarks: str


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    columns: list[Column]
    rows: list[TableRow]
    heading: str = "Arm"  # of the rows' labels
    grouping: str = "Sweep point"  # of what their points are


def tables(summary: Summary, brief: bool = False) -> Iterator[Table]:
    """`brief` leaves out the detail for which a terminal has no room."""
    benchmark = brief and summary.benchmark and any(each.scored for each in summary.each)
    for part in () if benchmark else summary.parts:
        yield from _blocks(part, ("outcome", "comparison") if brief else (), f" on {part.source}")
        yield from _matrices(part)
    only: tuple[Block, ...] = ("outcome", "fallbacks") if benchmark else ()
    yield from _blocks(summary, only, f" {summary.where}" * bool(summary.parts))
    yield from _matrices(summary)
    yield from scores(summary)
    yield from _beside_reported(summary)
    if benchmark or not brief:
        yield from _rivals([summary] if brief else summary.each)


def _blocks(summary: Summary, only: tuple[Block, ...], where: str) -> Iterator[Table]:
    measure = summary.measure
    better = "fewer are" if measure == "steps" else "more is"
    blocks: list[tuple[Block, str, list[Line]]] = [
        ("outcome", f"Results {summary.where}", summary.lines),
        (
            "comparison",
            f"Paired difference in {measure} from {summary.baseline}{where} ({better} better)",
            summary.compared,
        ),
        ("cost", f"Talk and effort per episode{where}", summary.lines),
        (
            "field",
            f"Measures of teamwork{where}",
            [line for line in summary.lines if _has_teamwork(line)],
        ),
        (
            "truth",
            f"Beliefs, claims and searches against the truth{where}",
            [line for line in summary.lines if line.record["claims"] is not None],
        ),
        (
            "fallbacks",
            f"Decisions put to a model per episode{where}, and the shares that went wrong",
            [line for line in summary.lines if line.record["decisions"]],
        ),
    ]
    for block, title, lines in blocks:
        columns = [
            column
            for column in COLUMNS
            if column.block == block
            and column.beside in (None, measure)
            and (not column.sparse or any(line.record[column.key] for line in lines))
        ]
        rows = [
            TableRow(
                point_text(line.point),
                label_with_models(line),
                [column.text(line.record, measure) for column in columns],
                line.record["remarks"] if block == "outcome" else "",
            )
            for line in lines
        ]
        if rows and (block in only or not only):
            yield Table(title, columns, rows)


def _beside_reported(summary: Summary) -> Iterator[Table]:
    """The figures that papers give, with those that the experiment's file quotes on their right."""
    if not summary.reported:
        return
    keys = summary.measure, "efficiency_improvement", "messages", "tokens"
    own = [next(column for column in COLUMNS if column.key == key) for key in keys]
    rows = []
    for line in summary.lines:
        cells = [column.text(line.record, summary.measure) for column in own]
        quoted = (figures.get(line.arm) for figures in summary.reported.values())
        cells += [MISSING if figure is None else f"{figure:,.2f}" for figure in quoted]
        rows.append(TableRow(point_text(line.point), label(line), cells, ""))
    columns = [*own, *(Column("", f"{heading}*") for heading in summary.reported)]
    yield Table(f"Measured {summary.where}, beside reported figures (*)", columns, rows)


def _has_teamwork(line: Line) -> bool:
    return any(line.record[c.key] is not None for c in COLUMNS if c.block == "field")


def _matrices(summary: Summary) -> Iterator[Table]:
    measure = summary.measure
    mean = next(c for c in COLUMNS if c.key == measure)
    interval = next(c for c in COLUMNS if c.key == "low" and c.beside == measure)
    for matrix in matrices(summary):
        rows = []
        for first in matrix.names:
            cells = []
            for second in matrix.names:
                record = matrix.cells.get((first, second))
                shown = [mean, interval][: 1 + (record["low"] is not None)] if record else []
                cells.append(" ".join(c.text(record or {}, measure) for c in shown) or MISSING)
            cells.append(mean.text({measure: matrix.with_strangers(first)}, measure))
            rows.append(TableRow("", first, cells, ""))
        which = ", ".join(filter(None, [summary.where, matrix.group, point_text(matrix.point)]))
        title = f"Mean {measure} of each pairing {which} (agent 0 down, agent 1 across)"
        columns = [Column("", name) for name in (*matrix.names, "With strangers")]
        yield Table(title, columns, rows, "Agent 0")


def scores(summary: Summary) -> Iterator[Table]:
    """With several tasks, each arm has a group of rows, with one row for each task."""
    groups: dict[tuple[str, str], list[TableRow]] = {}
    for each in summary.each:
        for line in each.scored:
            cells = [column.text(line.record, each.measure) for column in SCORE_COLUMNS]
            point, name = point_text(line.point), label_with_models(line)
            group = ", ".join(filter(None, [name, point])) if summary.parts else point
            remarks = "; ".join(filter(None, [line.record["no_score"], line.record["remarks"]]))
            row = TableRow(group, each.source if summary.parts else name, cells, remarks)
            groups.setdefault((point, line.arm), []).append(row)
    if rows := [row for group in groups.values() for row in group]:
        headings = ("Task", "Arm") if summary.parts else ()
        yield Table(score_title(summary), list(SCORE_COLUMNS), rows, *headings)


def score_title(summary: Summary) -> str:
    where = f"on {summary.benchmark}" if summary.benchmark else summary.where
    return f"Talk score {where}{' (not the standard run)' * bool(summary.departures)}"


def _rivals(summaries: list[Summary]) -> Iterator[Table]:
    several = len(summaries) > 1 or bool(summaries[0].parts)
    rows = [
        TableRow(
            ", ".join(filter(None, [each.source * several, point_text(line.point)])),
            f"{line.arm} minus {line.record['against']}",
            [column.text(line.record, each.measure) for column in RIVAL_COLUMNS],
            "",
        )
        for each in summaries
        for line in each.rivals
    ]
    if rows:
        title = "Paired differences between the scored arms"
        yield Table(title, list(RIVAL_COLUMNS), rows, "Arms", "Task" if several else "Sweep point")


def score_notes(summary: Summary) -> Iterator[str]:
    """The notes that the talk score needs, even when it stands alone."""
    scored = any(each.scored for each in summary.each)
    if summary.departures:
        ways = "; ".join(summary.departures)
        yield f"This is not the standard run of {summary.benchmark}: {ways}."
    if scored:
        yield (
            "Score: (silent - own) / (silent - telepathy), in means on the same scenarios. Silence "
            "is 0, and telepathy is 1. Messages are those of the whole team in one episode."
        )
    if summary.parts:
        yield (
            "Overall, each seed's results are first averaged over the tasks, so n counts seeds. "
            f"A task with {'a wider gap' if scored else 'larger differences'} weighs more."
        )


def notes(summary: Summary, brief: bool = False) -> Iterator[str]:
    """What a reader of these particular tables has to be told."""
    lines = [line for each in summary.each for line in each.lines]
    records = [line.record for line in lines]
    compared = [line.record for each in summary.each for line in each.compared]
    yield from score_notes(summary)
    if len({part.measure for part in summary.parts}) > 1:
        yield "The tasks differ in their measure. Overall, it is steps, and there is no score."
    if summary.pairings:
        yield "With strangers: the mean over all other partners, in both seats."
    if brief and summary.benchmark and any(each.scored for each in summary.each):
        compared = []
    if any(record["verdict"] == NOISE for record in compared):
        yield (
            f"{NOISE.capitalize()}: the difference cannot be told from noise (Holm p is 0.05 or "
            "more). That does not show that the arms are equal."
        )
    if any(record["detectable"] for record in compared):
        yield (
            "Detectable: the smallest true difference that this many scenarios could show, "
            "four times in five."
        )
    if None in [r["low"] for r in records] + [r["difference_low"] for r in compared]:
        yield "An interval is left out where there is one scenario, or all gave the same value."
    for measure, what, improvement in (
        ("steps", "the share of steps saved", "the mean over scenarios of 1 - team / alone"),
        ("progress", "the rise in progress", "(team - alone) / team"),
    ):
        gained = [r for r in records if r["gain"] and r["measure"] == measure]
        if singles := dict.fromkeys(r["gain_over"] for r in gained):
            yield f"Gain: {what} over one agent alone (arm: {', '.join(singles)})."
            yield f"EI: efficiency improvement, which is {improvement} in {measure}."
    for reason in dict.fromkeys(r["no_gain"] for r in records if r["no_gain"]):
        arms = dict.fromkeys(line.arm for line in lines if line.record["no_gain"] == reason)
        yield f"Gain is left out for {'; '.join(arms)}: {reason}."
    if any(r["episodes"] > r["n"] for r in records if r["suite"] or not summary.parts):
        yield "n counts scenarios: the repeats of each are averaged first."
    if any(record["success"] != 1 for record in records):
        yield "A failure counts at the step limit."
    if any(record["ceiling"] for record in records):
        yield "A ceiling is a team that was handed more than it could see."
    if summary.reported:
        yield "Columns marked * are reported by others, and were not measured in this run."
    yield from summary.notes


def label(line: Line) -> str:
    return f"{line.arm} (ceiling)" if line.record["ceiling"] else line.arm


def label_with_models(line: Line) -> str:
    """The arm, and the model that each of its agents asked."""
    if not any(line.models) or set(line.models) == {line.arm}:
        return label(line)
    if len(set(line.models)) == 1:
        return f"{label(line)} ({line.models[0]})"
    roles = (f"agent {agent}: {model}" for agent, model in enumerate(line.models) if model)
    return f"{label(line)} ({', '.join(roles)})"


def point_text(point: Mapping[str, Any]) -> str:
    return ", ".join(f"{setting} = {value_text(value)}" for setting, value in point.items())
