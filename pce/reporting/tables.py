"""The tables and the notes under them, as plain text that each output escapes in its own way."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pce.reporting.columns import COLUMNS, Block, Column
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


def tables(summary: Summary) -> Iterator[Table]:
    measure = summary.measure
    better = "fewer are" if measure == "steps" else "more is"
    blocks: list[tuple[Block, str, list[Line]]] = [
        ("outcome", f"Results on {summary.source}", summary.lines),
        (
            "comparison",
            f"Paired difference in {measure} from {summary.baseline} ({better} better)",
            summary.compared,
        ),
        ("cost", "Talk and effort per episode", summary.lines),
        (
            "truth",
            "Beliefs, claims and searches against the truth",
            [line for line in summary.lines if line.record["claims"] is not None],
        ),
        (
            "fallbacks",
            "Decisions put to a model per episode, and the shares that went wrong",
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
        if rows:
            yield Table(title, columns, rows)


def notes(summary: Summary) -> Iterator[str]:
    """What a reader of these particular tables has to be told."""
    records = [line.record for line in summary.lines]
    compared = [line.record for line in summary.compared]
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
    if singles := dict.fromkeys(r["gain_over"] for r in records if r["gain"]):
        what = "the share of steps saved" if summary.measure == "steps" else "the rise in progress"
        yield f"Gain: {what} over one agent alone (arm: {', '.join(singles)})."
    for reason in dict.fromkeys(r["no_gain"] for r in records if r["no_gain"]):
        arms = dict.fromkeys(line.arm for line in summary.lines if line.record["no_gain"] == reason)
        yield f"Gain is left out for {'; '.join(arms)}: {reason}."
    if any(record["episodes"] > record["n"] for record in records):
        yield "n counts scenarios: the repeats of each are averaged first."
    if any(record["success"] != 1 for record in records):
        yield "A failure counts at the step limit."
    if any(record["ceiling"] for record in records):
        yield "A ceiling is a team that was handed more than it could see."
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


def value_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
