"""The probe's picture: a row for each task, and a panel for each size."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pce.probing.statistics import LINES, SIDES, TITLES

_STYLES = {"after": ("#0072B2", "o", -1), "both": ("#E69F00", "s", 1)}  # colour, marker, nudge
_MOST_TICKS = 7

Records = Sequence[Mapping[str, Any]]


def draw(records: Records, heading: str, path: Path) -> None:
    sizes = {task: sorted({r["size"] for r in records if r["task"] == task})[2:] for task in TITLES}
    sizes = {task: found for task, found in sizes.items() if found}
    across = max(map(len, sizes.values()))
    # With one size for each task, the two stand side by side.
    grid = (1, len(sizes)) if across == 1 else (len(sizes), across)
    figure = Figure((max(3.6 * grid[1], 7.2), 1 + 2.9 * grid[0]), layout="constrained")
    legend: dict[str, Any] = {}
    for row, (task, found) in enumerate(sizes.items()):
        for column, size in enumerate(found):
            axes = figure.add_subplot(*grid, row * across + column + 1)
            _panel(axes, [r for r in records if r["task"] == task], size)
            axes.set_ylabel("" if column else TITLES[task])
            legend |= {
                name: mark for mark, name in zip(*axes.get_legend_handles_labels(), strict=True)
            }
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=2, frameon=False)
    figure.suptitle(ascii(heading[-90:])[1:-1], parse_math=False, usetex=False, fontsize="medium")
    figure.savefig(path, dpi=150)


def _panel(axes: Axes, records: Records, size: int) -> None:
    points = [r for r in records if r["size"] == size]
    for question, (colour, marker, side) in _STYLES.items():
        if curve := [r for r in points if r["question"] == question and r["n"]]:
            # The curves are nudged apart, or their intervals would hide each other.
            x = [r["position"] + side * size * 0.012 for r in curve]
            axes.vlines(x, [r["low"] for r in curve], [r["high"] for r in curve], colour, lw=1)
            y = [r["accuracy"] for r in curve]
            axes.plot(x, y, color=colour, marker=marker, label=SIDES[question])
    for line, name, dashes in zip(records, LINES, (":", "--"), strict=False):
        if line["n"]:
            axes.axhline(line["accuracy"], color="0.4", ls=dashes, lw=1, label=name, zorder=1)
    if not any(r["n"] for r in points):
        axes.text(0.5, 0.5, "too long for the server", ha="center", transform=axes.transAxes)
    tokens = points[-1]["prompt_tokens"]
    axes.set_title(f"{size:,} {points[0]['task']}, {tokens:,} tokens", fontsize="medium")
    axes.set(xlim=(1 - size * 0.06, size * 1.06), ylim=(-0.04, 1.04))
    axes.set_xlabel("Position of the relevant fact")
    if len(positions := sorted({r["position"] for r in points})) <= _MOST_TICKS:
        axes.set_xticks(positions)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(_MOST_TICKS, integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
