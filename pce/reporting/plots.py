"""The plots. They are drawn without pyplot, so they need no display and leave no state behind."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from math import ceil, nan
from pathlib import Path
from textwrap import fill
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.text import Text

from pce.envs.parsing.fields import printable
from pce.reporting.columns import DECIMALS, value_text
from pce.reporting.matrix import Matrix, matrices
from pce.reporting.summary import NOISE, Line, Summary
from pce.reporting.tables import label, point_text, score_title

# Okabe and Ito's palette, less its faint yellow. Shapes differ too, so no arm rests on colour.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000")
_MARKERS = "os^DvPX<>*"
_FONT = "DejaVu Sans"  # comes with matplotlib
_DPI, _MOST_PIXELS = 150, 12_000  # along either side
_LONGEST_NAME = 90
_LINE_HEIGHT = 0.19  # inches
_PANEL_LETTERS = 36  # that fit side by side under a panel

VECTORS = (".pdf", ".svg")
# Without a date or random ids, the same results give the same file. Journals refuse Type 3 fonts.
_UNDATED: dict[str, dict[str, Any]] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}
_FOR_PRINT: dict[Any, Any] = {"pdf.fonttype": 42, "svg.hashsalt": "pce"}

Panel = tuple[Axes, list[Line]]


def save(summary: Summary, folder: Path, vectors: Sequence[str] = VECTORS) -> dict[str, str]:
    """Draw the plots that this summary allows. Return the title of each, by its PNG's name."""
    titles = {}
    for name, title, figure in _plots(summary):
        heading = figure.suptitle(_legible(title, int(9 * figure.get_figwidth()), 300))
        figure.set_figheight(figure.get_figheight() + _LINE_HEIGHT * heading.get_text().count("\n"))
        for text in figure.findobj(Text):
            text.set(parse_math=False, usetex=False, fontfamily=_FONT)
        figure.savefig(folder / name, dpi=min(_DPI, _MOST_PIXELS / max(figure.get_size_inches())))
        figure.set_layout_engine("none")  # the first drawing has placed everything
        with rc_context(_FOR_PRINT):
            for kind in vectors:
                figure.savefig((folder / name).with_suffix(kind), metadata=_UNDATED[kind])
        titles[name] = title
    return titles


def _plots(summary: Summary) -> Iterator[tuple[str, str, Figure]]:
    measure, where = summary.measure, summary.where
    if any(each.scored for each in summary.each):
        yield "talk-score.png", score_title(summary), _talk_scores(summary)
    if summary.parts and any(each.compared for each in summary.each):
        title = f"Paired differences from {summary.baseline}, by task"
        yield "tasks.png", title, _by_task(summary)
    for number, matrix in enumerate(matrices(summary), 1):
        which = ", ".join(filter(None, [where, matrix.group, point_text(matrix.point)]))
        title = f"Mean {measure} of each pairing {which}"
        yield f"cross-{number}.png", title, _heat(matrix, measure)
    if not summary.lines:
        return
    if summary.compared:
        title = f"Paired differences from {summary.baseline} {where}"
        yield "differences.png", title, _differences(summary)
    title = f"{measure.title()} against messages {where}"
    yield "messages.png", title, _against(summary, "messages")
    for unit in ("simulations", "tokens"):
        if any(line.record[unit] for line in summary.lines):
            title = f"{measure.title()} against effort in {unit} {where}"
            yield f"effort-{unit}.png", title, _against(summary, unit)
    if stating := [line for line in summary.lines if _agreement(line)]:
        title = f"Stated confidence, and how often deeper thought agreed, {where}"
        yield "confidence.png", title, _calibration(summary, stating)
    for number, setting in enumerate(summary.sweep, 1):
        if any(setting in line.point for line in summary.lines):
            # The number keeps apart settings whose names are reduced to the same letters.
            name = f"sweep-{number}-{re.sub('[^A-Za-z0-9_]+', '-', setting)[:60]}.png"
            yield name, f"{measure.title()} by {setting} {where}", _sweep(summary, setting)


def _talk_scores(summary: Summary) -> Figure:
    """The tasks go down, with the score on the left and the messages that it took on the right."""
    rows = [(each, line) for each in summary.each for line in each.scored]
    figure, (scores, messages), places = _rows(summary, rows, (3, 1))
    for (_, line), y in zip(rows, places, strict=True):
        record, style = line.record, _style(summary, line.arm)
        _bar(
            scores,
            y,
            record["talk_score"],
            record["talk_score_low"],
            record["talk_score_high"],
            style,
        )
        messages.plot(record["messages"], y, **style)
    for anchor in (0, 1):
        scores.axvline(anchor, color="0.3", linewidth=1, zorder=1)
    # An interval over a narrow gap can be very wide, and would squeeze all the others.
    ends = [0, 1, *(line.record["talk_score"] or 0 for _, line in rows)]
    left, right = scores.get_xlim()
    scores.set_xlim(max(left, min(ends) - 0.75), min(right, max(ends) + 0.75))
    unscored = any(line.record["talk_score"] is None for _, line in rows)
    scores.set_xlabel(
        "Talk score, with 95% interval (0: silence, 1: telepathy)"
        + "\nNo mark: telepathy is not clearly better than silence" * unscored
    )
    messages.set_xlim(left=0)
    messages.set_xlabel("Messages per episode")
    return figure


def _by_task(summary: Summary) -> Figure:
    rows = [(each, line) for each in summary.each for line in each.compared]
    measures = list(dict.fromkeys(each.measure for each, _ in rows))
    figure, panels, places = _rows(summary, rows, [1] * len(measures))
    for (each, line), y in zip(rows, places, strict=True):
        mean, low, high = (line.record[f"difference{end}"] for end in ("", "_low", "_high"))
        _bar(panels[measures.index(each.measure)], y, mean, low, high, _style(summary, line.arm))
    for axes, measure in zip(panels, measures, strict=True):
        axes.axvline(0, color="0.3", linewidth=1, zorder=1)
        side = "left" if measure == "steps" else "right"
        axes.set_xlabel(f"Difference in {measure},\nwith 95% interval ({side} is better)")
    return figure


def _rows(
    summary: Summary, rows: Sequence[tuple[Summary, Line]], widths: Sequence[int]
) -> tuple[Figure, list[Axes], list[float]]:
    """Panels side by side, with a band for each task and sweep point, and each row's height."""
    bands: dict[str, list[int]] = {}
    for number, (each, line) in enumerate(rows):
        name = ", ".join(filter(None, [each.source, point_text(line.point)]))
        bands.setdefault(name, []).append(number)
    figure = Figure(layout="constrained")
    panels = list(
        figure.subplots(1, len(widths), sharey=True, squeeze=False, width_ratios=widths)[0]
    )
    names = [_legible(name, 30) for name in bands]
    places, edges = [0.0] * len(rows), [0.0]
    for name, numbers in zip(names, bands.values(), strict=True):
        height = max(0.6 * (len(numbers) + 1), name.count("\n") + 1.4)
        for place, number in enumerate(numbers, 1):
            places[number] = edges[-1] + height * place / (len(numbers) + 1)
        edges.append(edges[-1] + height)
    for axes in panels:
        _tidy(axes, "x")
        axes.tick_params(axis="y", length=0)
        for edge in edges[1:-1]:
            axes.axhline(edge, color="0.85", linewidth=0.8)
    panels[0].set_yticks([(top + bottom) / 2 for top, bottom in pairwise(edges)], names)
    panels[0].set_ylim(edges[-1], 0)
    arms = {line.arm: _legible(label(line), 30) for _, line in rows}
    _legend(figure, summary, arms)
    legend_lines = sum(name.count("\n") + 1.4 for name in arms.values())
    figure.set_size_inches(9, 1.4 + _LINE_HEIGHT * max(edges[-1], legend_lines, 4))
    return figure, panels, places


def _bar(
    axes: Axes,
    y: float,
    x: float | None,
    low: float | None,
    high: float | None,
    style: dict[str, Any],
) -> None:
    if low is not None and high is not None:
        axes.hlines(y, low, high, style["color"])
    if x is not None:
        axes.plot(x, y, **style)


def _heat(matrix: Matrix, measure: str) -> Figure:
    """Darker is better."""
    names, size = [_legible(name, 16) for name in matrix.names], len(matrix.names)
    figure = Figure((3.5 + 0.9 * size, 2 + 0.7 * size), layout="constrained")
    axes = figure.subplots()
    values = [
        [matrix.cells.get((first, second), {}).get(measure, nan) for second in matrix.names]
        for first in matrix.names
    ]
    edges = [place - 0.5 for place in range(size + 1)]
    played = [record[measure] for record in matrix.cells.values()]
    middle = (min(played) + max(played)) / 2
    axes.pcolormesh(edges, edges, values, cmap="Blues_r" if measure == "steps" else "Blues")
    for (first, second), record in matrix.cells.items():
        dark = (record[measure] <= middle) == (measure == "steps")
        x, y = matrix.names.index(second), matrix.names.index(first)
        text = f"{record[measure]:.{DECIMALS[measure]}f}"
        axes.text(x, y, text, ha="center", va="center", color="white" if dark else "black")
    axes.set_xticks(range(size), names)
    axes.set_yticks(range(size), names)
    axes.set(xlabel="Agent 1 (darker is better)", ylabel="Agent 0", ylim=(size - 0.5, -0.5))
    axes.tick_params(length=0)
    return figure


def _differences(summary: Summary) -> Figure:
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    _tidy(axes, "x")
    ticks: dict[float, str] = {}
    headings, depth, point = [], 0.0, ""

    def tick(text: str) -> float:
        nonlocal depth
        text = _legible(text, 36)
        height = text.count("\n") + 1.4
        depth += height
        ticks[depth - height / 2] = text
        return depth - height / 2

    for line in summary.compared:
        if point_text(line.point) != point:
            point = point_text(line.point)
            if ticks:
                axes.axhline(depth, color="0.85", linewidth=0.8)
            headings.append(len(ticks))
            tick(point)
        record, style = line.record, _style(summary, line.arm)
        y = tick(label(line))
        if record["difference_low"] is not None:
            axes.hlines(y, record["difference_low"], record["difference_high"], style["color"])
        face = "white" if record["verdict"] == NOISE else style["color"]
        axes.plot(record["difference"], y, markerfacecolor=face, **style)
    axes.axvline(0, color="0.3", linewidth=1, zorder=1)
    axes.set_yticks(list(ticks), list(ticks.values()))
    names = axes.get_yticklabels()
    for index in headings:
        names[index].set_fontweight("bold")
    axes.set_ylim(depth + 0.3, -0.3)
    axes.tick_params(axis="y", length=0)
    side = "left" if summary.measure == "steps" else "right"
    axes.set_xlabel(
        f"Difference in {summary.measure}, with 95% interval ({side} is better)\n"
        "Hollow: cannot be told from noise"
    )
    figure.set_size_inches(8, 1.4 + _LINE_HEIGHT * max(depth, 4))
    return figure


def _against(summary: Summary, cost: str) -> Figure:
    figure, panels = _panels(summary, summary.lines)
    for axes, lines in panels:
        for line in lines:
            _mark(axes, line.record[cost] or 0, line, _style(summary, line.arm))
        axes.set_xlabel(f"{cost.title()} per episode")
    return figure


def _agreement(line: Line) -> dict[int, tuple[float, int]]:
    """By the middle of each band of confidence: the percent that agreed, and of how many."""
    record = line.record
    return {
        band + 5: (
            100 * (record.get(f"counts.agreed.{band}") or 0) / n,
            round(n * record["episodes"]),
        )
        for band in range(50, 100, 10)
        if (n := record.get(f"counts.stated.{band}"))
    }


def _calibration(summary: Summary, stating: list[Line]) -> Figure:
    figure, panels = _panels(summary, stating)
    for axes, lines in panels:
        axes.plot([50, 100], [50, 100], color="0.7", linestyle=":")
        for line in lines:
            for stated, (agreed, n) in _agreement(line).items():
                axes.plot(stated, agreed, **_style(summary, line.arm))
                axes.annotate(
                    f"n={n}", (stated, agreed), (4, 4), textcoords="offset points", size=8
                )
        axes.set(xlim=(48, 104), ylim=(-5, 110), xlabel="Stated confidence, %")
        axes.set_ylabel(axes.get_ylabel() and "Deeper thought agreed, %")
    return figure


def _sweep(summary: Summary, setting: str) -> Figure:
    swept = [line for line in summary.lines if setting in line.point]
    values = [v for v in summary.sweep[setting] if any(line.point[setting] == v for line in swept)]
    numeric = all(type(value) in (int, float) for value in values)
    values = sorted(values) if numeric else values
    texts = [_legible(value_text(value), 20) for value in values]
    widest = max(len(part) for text in texts for part in text.split("\n"))

    def crowded(places: Sequence[float]) -> bool:
        least = (widest + 1) / _PANEL_LETTERS * (places[-1] - places[0])
        return any(right - left < least for left, right in pairwise(places))

    # Values such as 10, 100 and 1000 are spaced evenly, as words are.
    places = values if numeric and not crowded(values) else range(len(values))
    gap = min((right - left for left, right in pairwise(places)), default=1)
    figure, panels = _panels(summary, swept, setting)
    for axes, lines in panels:
        for number, arm in enumerate(summary.arms):
            # Arms are nudged apart, or their intervals would hide each other.
            nudge = gap * 0.2 * ((number + 0.5) / len(summary.arms) - 0.5)
            own = {places[values.index(x.point[setting])]: x for x in lines if x.arm == arm}
            style = _style(summary, arm)
            for place, line in own.items():
                _mark(axes, place + nudge, line, style)
            axes.plot(
                [place + nudge for place in sorted(own)],
                [own[place].record[summary.measure] for place in sorted(own)],
                color=style["color"],
                linestyle="--" if any(line.record["ceiling"] for line in own.values()) else "-",
                linewidth=1.2,
            )
        slant = {"rotation": 45, "horizontalalignment": "right"} if crowded(places) else {}
        axes.set_xticks(places, texts, minor=False, **slant)
        axes.set_xlim(places[0] - gap / 3, places[-1] + gap / 3)
        axes.set_xlabel(_legible(setting, 40))
    return figure


def _panels(summary: Summary, lines: Sequence[Line], along: str = "") -> tuple[Figure, list[Panel]]:
    """One panel for each point of the sweep's settings other than `along`, and a legend."""
    groups: dict[str, list[Line]] = {}
    for line in lines:
        others = {setting: value for setting, value in line.point.items() if setting != along}
        groups.setdefault(point_text(others), []).append(line)
    across = ceil(len(groups) ** 0.5)
    down = ceil(len(groups) / across)
    names = {line.arm: _legible(label(line), 30) for line in lines}
    legend_lines = sum(name.count("\n") + 1.4 for name in names.values())
    legend_width = 0.8 + 0.09 * min(30, max(map(len, names.values())))
    size = (
        1.4 + 3.8 * across + legend_width,
        max(1.2 + 2.8 * down, 1.6 + _LINE_HEIGHT * legend_lines),
    )
    figure = Figure(size, layout="constrained")
    panels: list[Panel] = []
    for number, (title, group) in enumerate(groups.items()):
        axes = figure.add_subplot(down, across, number + 1)
        _tidy(axes, "y")
        if panels:
            axes.sharex(panels[0][0])
            axes.sharey(panels[0][0])
        axes.set_title(_legible(title, 42, 200), fontsize="medium")
        if number % across == 0:
            axes.set_ylabel(f"Mean {summary.measure}, with 95% interval")
        panels.append((axes, group))
    _legend(figure, summary, names)
    return figure, panels


def _legend(figure: Figure, summary: Summary, names: dict[str, str]) -> None:
    handles = [Line2D([], [], **_style(summary, arm)) for arm in names]
    legend = figure.legend(handles, ["arm"] * len(names), loc="outside right center", frameon=False)
    # Set afterwards, since a legend may drop a name that begins with an underscore.
    for text, name in zip(legend.get_texts(), names.values(), strict=True):
        text.set_text(name)


def _mark(axes: Axes, x: float, line: Line, style: dict[str, Any]) -> None:
    record = line.record
    if record["low"] is not None:
        axes.vlines(x, record["low"], record["high"], style["color"], linewidth=1.2)
    axes.plot(x, record[record["measure"]], **style)


def _style(summary: Summary, arm: str) -> dict[str, Any]:
    number = summary.arms.index(arm)
    colour, marker = _COLOURS[number % len(_COLOURS)], _MARKERS[number % len(_MARKERS)]
    return {"color": colour, "marker": marker, "linestyle": "none", "zorder": 3}


def _tidy(axes: Axes, grid: Any) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis=grid, color="0.92")
    axes.set_axisbelow(True)
    axes.ticklabel_format(useMathText=False, useOffset=False)


def _legible(text: str, width: int, longest: int = _LONGEST_NAME) -> str:
    """Wrapped, and with an escape for each character that the font would draw as an empty box."""
    text = "".join(c if ord(c) in _glyphs() else ascii(c)[1:-1] for c in printable(text))
    if len(text) > longest:
        text = f"{text[: longest // 2]}...{text[-longest // 2 :]}"
    return fill(text, width)


@cache
def _glyphs() -> set[int]:
    """What both the plain and the bold face can draw."""
    faces = (get_font(findfont(f"{_FONT}:weight={weight}")) for weight in ("normal", "bold"))
    return set.intersection(*(set(face.get_charmap()) for face in faces))
