"""The worth of messages, one by one and summed up by kind of claim."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pce.envs.parsing.fields import printable
from pce.reporting.columns import DECIMALS, MISSING, Record
from pce.reporting.statistics import Estimate

_UNITS = {"steps": "steps saved", "progress": "progress gained"}
_NOTE = (
    "Worth is net of the time that speaking took, and Spread is its standard deviation over the "
    "pairs. A kind with others is what its claims add to a message that is sent anyway."
)


@dataclass(frozen=True, slots=True, repr=False)
class Worth:
    """`records` has a dictionary for each message. docs/reference/results.md lists the fields."""

    records: list[Record]

    @property
    def kinds(self) -> list[Record]:
        """For each folder of traces: all messages, and each kind alone and with others."""
        groups: dict[tuple[str, str, str, bool | None], dict[str, list[float]]] = {}
        for record in self.records:
            parts: list[tuple[str, bool | None, Record]] = [("all", None, record)]
            parts += [(kind, not part, part or record) for kind, part in record["kinds"].items()]
            for kind, alone, figure in parts:
                key = str(Path(record["trace"]).parent), record["measure"], kind, alone
                groups.setdefault(key, defaultdict(list))[record["trace"]].append(figure["worth"])
        keys = sorted(groups, key=lambda key: (*key[:2], key[2] != "all", key[2], not key[3]))
        names = "folder", "measure", "kind", "alone"
        return [dict(zip(names, k, strict=True)) | _mean([*groups[k].values()]) for k in keys]

    def show(self) -> None:
        """Print each trace's messages, and then the sums by kind."""
        console = plain_console()
        for (trace, measure), records in groupby(
            self.records, lambda r: (r["trace"], r["measure"])
        ):
            rows = (_message_row(record, DECIMALS[measure]) for record in records)
            headings = "Step", "Agent", "Worth", "Spread", "Message"
            print_table(console, f"{trace}, in {_UNITS[measure]}", headings, rows, words=4)
        for (folder, measure), kinds in groupby(self.kinds, lambda r: (r["folder"], r["measure"])):
            rows = (_kind_row(kind, DECIMALS[measure]) for kind in kinds)
            title = f"By kind of claim{f' in {folder}' * (folder != '.')}, in {_UNITS[measure]}"
            print_table(
                console, title, ("Kind", "Messages", "Worth", "95% interval"), rows, words=0
            )
        console.print(_NOTE if self.records else "No message was sent.")


def _mean(episodes: Sequence[Sequence[float]]) -> dict[str, Any]:
    mean, low, high = clustered_mean(episodes)
    return {"messages": sum(map(len, episodes)), "worth": mean, "low": low, "high": high}


def clustered_mean(episodes: Sequence[Sequence[float]]) -> tuple[float, float | None, float | None]:
    """A mean and its interval. One episode's values hang together, so the error is by episode."""
    sums = np.array([sum(episode) for episode in episodes])
    counts = np.array([len(episode) for episode in episodes])
    mean = float(sums.sum() / counts.sum())
    interval = Estimate.of(mean + (sums - mean * counts) / counts.mean()).interval()
    return (mean, interval[0], interval[1]) if interval else (mean, None, None)


def _message_row(record: Record, d: int) -> list[str]:
    spread = MISSING if record["spread"] is None else f"{record['spread']:.{d}f}"
    worth = f"{record['worth']:+.{d}f}"
    return [str(record["step"]), str(record["sender"]), worth, spread, record["text"]]


def _kind_row(record: Record, d: int) -> list[str]:
    company = {None: "messages", True: "alone", False: "with others"}[record["alone"]]
    low, high = record["low"], record["high"]
    interval = MISSING if low is None else f"[{low:+.{d}f}, {high:+.{d}f}]"
    worth = f"{record['worth']:+.{d}f}"
    return [f"{record['kind']} {company}", str(record["messages"]), worth, interval]


def plain_console() -> Console:
    return Console(markup=False, emoji=False, highlight=False, force_jupyter=False)


def print_table(
    console: Console, title: str, headings: Sequence[str], rows: Iterable[list[str]], words: int
) -> None:
    """The column `words` is the one that may wrap."""
    table = Table(box=None, header_style="underline", pad_edge=False)
    for index, heading in enumerate(headings):
        number = index != words
        table.add_column(
            heading, justify="right" if number else "left", no_wrap=number, overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console.print(Text(printable(title), "bold"), table, "", sep="\n")
