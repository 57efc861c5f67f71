"""A study's report: each measure by condition, paired within participants."""

from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from io import StringIO
from os import PathLike
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pce.envs.errors import InputError, counted, suggest
from pce.envs.parsing.fields import printable
from pce.reporting import Report
from pce.reporting.export import as_csv
from pce.reporting.statistics import Estimate, holm
from pce.storage.study_folder import (
    CSV_FILE,
    PARTICIPANTS,
    Participant,
    StudyRecord,
    read_participants,
    read_record,
    round_name,
)

_OF_ROW = ("scenario", "success", "steps", "progress", "messages", "fallbacks")
#: The columns of the CSV. A column for each question follows.
OWN_COLUMNS = (
    *("participant", "id", "scripted", "status", "code", "round", "condition", *_OF_ROW),
    *("own_messages", "decisions", "reaction_seconds", "trace"),
)

Line = dict[str, Any]


class StudyReport(Report):
    """What `report` returns for a study's folder."""

    def __init__(self, folder: Path, baseline: str | None = None) -> None:
        self._study = study = read_record(folder)
        self._baseline = baseline or study.baseline
        if self._baseline not in study.conditions:
            hint = suggest(self._baseline, study.conditions)
            raise InputError(f"baseline: no condition is called {self._baseline!r}. {hint}")
        if not (people := read_participants(folder)):
            raise InputError(f"{folder}: nobody has taken part yet.")
        self._records = [line for participant in people for line in _lines(participant, study)]

    @property
    def records(self) -> list[Line]:
        """The lines of report.csv: one for each participant and round, played or not."""
        return self._records

    def show(self) -> None:
        """Print a table for people, and another for scripted participants if there are any."""
        self._print(Console(markup=False, emoji=False, highlight=False, force_jupyter=False))

    def __repr__(self) -> str:
        return printable(f"<Report {self._study.title}: {', '.join(self._study.conditions)}>")

    def _repr_html_(self) -> str:
        text = StringIO()
        self._print(Console(file=text, markup=False, emoji=False, force_jupyter=False, width=100))
        return f'<pre class="tex2jax_ignore mathjax_ignore">{escape(text.getvalue())}</pre>'

    def _print(self, console: Console) -> None:
        for scripted in sorted({line["scripted"] for line in self.records}):
            lines = [line for line in self.records if line["scripted"] == scripted]
            who = "scripted participants, NOT PEOPLE" if scripted else "people"
            console.print(Text(printable(f"{self._study.title}: {who}"), "bold"))
            if finished := [line for line in lines if line["status"] == "finished"]:
                console.print(self._table(finished))
            for note in self._notes(lines):
                console.print(printable(note))
            console.print()

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write report.csv, and return its path."""
        path = Path(folder, CSV_FILE)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise InputError(f"{folder}: a file is in the way. Give a folder.") from None
        path.write_text(as_csv(self.records), encoding="utf-8")
        return [path]

    def _table(self, lines: Sequence[Line]) -> Table:
        study, baseline = self._study, self._baseline
        table = Table(box=None, header_style="underline", pad_edge=False)
        table.add_column("Condition", overflow="fold")
        for heading in ("Mean [95%]", "Difference [95%]", "p"):
            table.add_column(heading, justify="right", no_wrap=True)
        ratings = [name for name, kind in study.questions.items() if kind == "rating"]
        for measure in (study.measure, "success", "messages", *ratings):
            # Each participant has one line for each condition, so these are in the same order.
            values = {
                name: np.array([x[measure] for x in lines if x["condition"] == name], float)
                for name in study.conditions
            }
            paired = {
                n: Estimate.of(v - values[baseline]) for n, v in values.items() if n != baseline
            }
            p_values = dict(zip(paired, holm([e.p_value() for e in paired.values()]), strict=True))
            digits = 1 if measure in ("steps", "messages") else 2
            table.add_row(Text(printable(measure), "cyan"))
            for name, own in values.items():
                cells = [f"  {printable(name)}", _interval(Estimate.of(own), f".{digits}f")]
                if name in paired:
                    p = "<0.001" if p_values[name] < 0.001 else f"{p_values[name]:.3f}"
                    cells += [_interval(paired[name], f"+.{digits}f"), p if len(own) > 1 else ""]
                table.add_row(*cells)
        return table

    def _notes(self, lines: Sequence[Line]) -> Iterator[str]:
        statuses = Counter(line["status"] for line in lines if line["round"] == 1)
        others = "".join(
            f", {n} {status}" for status, n in statuses.items() if status != "finished"
        )
        yield f"{statuses['finished']} finished{others}."
        gone = [line for line in lines if line["status"] in ("left", "timed out")]
        undone = [x for x in gone if any(x[c] is None for c in ("steps", *self._study.questions))]
        last = {line["participant"]: line["condition"] for line in reversed(undone)}
        if last:
            counts = ", ".join(f"{name} {n}" for name, n in Counter(last.values()).items())
            yield f"The first condition that they did not complete: {counts}."
        if not statuses["finished"]:
            return
        yield (
            f"The table holds those who finished. Differences are from {self._baseline}, within "
            "each participant, and p has Holm's correction within each measure."
        )
        done = [line for line in lines if line["status"] == "finished"]
        seats = Counter((line["round"], line["condition"]) for line in done)
        if len(seats) < len(self._study.conditions) ** 2 or len(set(seats.values())) > 1:
            yield (
                "! The conditions were not equally often in each round, so the differences also "
                "hold those between houses, and practice."
            )
        if fallbacks := sum(line["fallbacks"] for line in done):
            yield f"! The partners' models needed {counted(fallbacks, 'fallback')}."


def _interval(estimate: Estimate, form: str) -> str:
    ends = estimate.interval()
    return f"{estimate.mean:{form}}" + (f" [{ends[0]:{form}}, {ends[1]:{form}}]" if ends else "")


def _lines(participant: Participant, study: StudyRecord) -> Iterator[Line]:
    opening, status = participant.journal.opening, participant.status(study)
    for number, condition in enumerate(opening.conditions, 1):
        row, answers = participant.outcome(number), participant.answers(number)
        orders = participant.entries(round_name(number), "order")
        times = [entry.seconds for entry in orders if entry.seconds is not None]
        yield {
            "participant": participant.number,
            "id": opening.id,
            "scripted": opening.scripted,
            "status": status,
            "code": opening.code,
            "round": number,
            "condition": condition,
            **{name: getattr(row, name, None) for name in _OF_ROW},
            "own_messages": sum("do" not in (entry.order or {}) for entry in orders),
            "decisions": len(orders),
            "reaction_seconds": round(median(times), 3) if times else None,
            "trace": row and f"{PARTICIPANTS}/{participant.number}/{row.trace}",
            **{name: answers.get(name) for name in study.questions},
        }
