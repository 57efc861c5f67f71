"""The plots. They are drawn without pyplot, so they need no display and leave no state behind."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from math import ceil
from pathlib import Path
from textwrap import fill
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.text import Text

from pce.envs.parsing.fields import printable
from pce.reporting.summary import NOISE, Line, Summary
from pce.reporting.tables import label, point_text, value_text

# Okabe and Ito's palette, less its faint yellow. Shapes differ too, so no arm rests on colour.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000")
_MARKERS = "os^DvPX<>*"
_FONT = "DejaVu Sans"  # comes with matplotlib
_DPI, _MOST_PIXELS = 150, 12_000  # along either side
_LONGEST_NAME = 90
_LINE_HEIGHT = 0.19  # inches
_PANEL_LETTERS = 36  # that fit side by side under a panel

Panel = tuple[Axes, list[Line]]


def save(summary: Summary, folder: Path) -> dict[str, str]:
    """Draw the plots that this summary allows. Return the title of each, by its file's name."""
    titles = {}
    for name, title, figure in _plots(summary):
        heading = figure.suptitle(_legible(title, int(9 * figure.get_figwidth()), 300))
        figure.set_figheight(figure.get_figheight() + _LINE_HEIGHT * heading.get_text().count("\n"))
        for text in figure.findobj(Text):
            text.set(parse_math=False, usetex=False, fontfamily=_FONT)
        figure.savefig(folder / name, dpi=min(_DPI, _MOST_PIXELS / max(figure.get_size_inches())))
        titles[name] = title
    return titles


def _plots(summary: Summary) -> Iterator[tuple[str, str, Figure]]:
    measure, source = summary.measure, summary.source
    if summary.compared:
        title = f"Paired differences from {summary.baseline} on {source}"
        yield "differences.png", title, _differences(summary)
    title = f"{measure.title()} against messages on {source}"
    yield "messages.png", title, _against(summary, "messages")
    for unit in ("simulations", "tokens"):
        if any(line.record[unit] for line in summary.lines):
            title = f"{measure.title()} against effort in {unit} on {source}"
            yield f"effort-{unit}.png", title, _against(summary, unit)
    if stating := [line for line in summary.lines if _agreement(line)]:
        title = f"Stated confidence, and how often deeper thought agreed, on {source}"
        yield "confidence.png", title, _calibration(summary, stating)
    for number, setting in enumerate(summary.sweep, 1):
        if any(setting in line.point for line in summary.lines):
            # The number keeps apart settings whose names are reduced to the same letters.
            name = f"sweep-{number}-{re.sub('[^A-Za-z0-9_]+', '-', setting)[:60]}.png"
            yield name, f"{measure.title()} by {setting} on {source}", _sweep(summary, setting)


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
    handles = [Line2D([], [], **_style(summary, arm)) for arm in names]
    legend = figure.legend(handles, ["arm"] * len(names), loc="outside right center", frameon=False)
    # Set afterwards, since a legend may drop a name that begins with an underscore.
    for text, name in zip(legend.get_texts(), names.values(), strict=True):
        text.set_text(name)
    return figure, panels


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
