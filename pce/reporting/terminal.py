"""The report in a terminal. Names wrap and tables split, but a number is never cut."""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from pce.envs.errors import counted
from pce.envs.parsing.fields import printable
from pce.reporting.columns import COLUMNS
from pce.reporting.summary import Summary
from pce.reporting.tables import Table, label_with_models, notes, point_text, tables

_GAP = 2
_NARROWEST_NAME = 16  # names wrap down to this width before a table is split


def show(summary: Summary) -> None:
    console = Console(markup=False, emoji=False, highlight=False, force_jupyter=False)
    single = len(summary.lines) == 1 and not summary.parts
    if single:
        lines = list(_single(summary, console))
    else:
        lines = [line for table in tables(summary, brief=True) for line in _table(table, console)]
    for note in notes(summary, brief=True):
        lines += _wrapped(note, console, hanging=2 * (not single))
    for line in lines if lines[-1] else lines[:-1]:
        line.rstrip()
        console.print(line, soft_wrap=True)


def _single(summary: Summary, console: Console) -> Iterator[Text]:
    (line,) = summary.lines
    record, measure = line.record, summary.measure
    where = ", ".join(filter(None, [summary.source, point_text(line.point)]))
    size = counted(record["n"], "scenario")
    if record["episodes"] > record["n"]:
        size += f" in {record['episodes']} episodes"
    yield from _wrapped(f"{label_with_models(line)} on {where}: {size}", console, "bold")
    keys = ["success", "steps", "progress", "messages", "invalid_actions"]
    keys += [k for k in ("simulations", "llm_calls", "tokens", "money", "fallbacks") if record[k]]
    keys += [c.key for c in COLUMNS if c.block == "truth" and record[c.key] is not None]
    if record["decisions"]:
        keys += [
            c.key for c in COLUMNS if c.block == "fallbacks" and (record[c.key] or not c.sparse)
        ]
    for column in COLUMNS:
        if column.key in keys:
            text = f"  {column.key.replace('_', ' '):<18}{column.text(record, measure):>7}"
            if column.key == measure and record["low"] is not None:
                interval = next(c for c in COLUMNS if c.beside == measure)
                text += f"  95% interval {interval.text(record, measure)}"
            yield Text(text)
    if record["remarks"]:
        yield from _wrapped(f"! {record['remarks']}", console, "yellow", 2, 2)


def _table(table: Table, console: Console) -> Iterator[Text]:
    headings = [printable(column.heading) for column in table.columns]
    widths = [
        _GAP + max(map(cell_len, cells))
        for cells in zip(headings, *(row.cells for row in table.rows), strict=True)
    ]
    indent = 2 * any(row.point for row in table.rows)
    longest = indent + max(
        len(table.heading), *(cell_len(printable(row.label)) for row in table.rows)
    )
    room = min(longest, max(console.width - sum(widths), _NARROWEST_NAME))
    room = max(min(room, console.width - max(widths)), indent + len(table.heading))

    parts: list[list[int]] = [[]]
    for index, width in enumerate(widths):
        if parts[-1] and room + sum(widths[i] for i in parts[-1]) + width > console.width:
            parts.append([])
        parts[-1].append(index)

    def aligned(cells: list[str], part: list[int]) -> str:
        return "".join(" " * (widths[i] - cell_len(cells[i])) + cells[i] for i in part)

    yield from _wrapped(table.title, console, "bold")
    for part in parts:
        yield Text(table.heading.ljust(room) + aligned(headings, part), "underline")
        point = ""
        for row in table.rows:
            if row.point != point:
                point = row.point
                yield from _wrapped(point, console, "cyan")
            first, *rest = _wrapped(row.label, console, indent=indent, width=room)
            yield Text(first.plain + " " * (room - first.cell_len) + aligned(row.cells, part))
            yield from rest
            if row.remarks and part is parts[0]:
                yield from _wrapped(f"! {row.remarks}", console, "yellow", indent + 2, 2)
        yield Text()


def _wrapped(
    text: str, console: Console, style: str = "", indent: int = 0, hanging: int = 0, width: int = 0
) -> Iterator[Text]:
    room = max((width or console.width) - indent - hanging, 2)
    for number, line in enumerate(Text(printable(text)).wrap(console, room, overflow="fold")):
        yield Text(" " * (indent + hanging * (number > 0)) + line.plain.rstrip(), style)
