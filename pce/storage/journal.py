"""A journal: all that people entered in one visit, a line at a time, in the order of entry."""

import json
import os
from pathlib import Path
from time import time
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from pce.envs.errors import InputError
from pce.envs.settings import validated
from pce.storage.files import replace_file
from pce.storage.formats import Format
from pce.storage.results_reader import read_lines

JOURNAL = Format("pce-journal", 1, "a journal")
JOURNAL_FILE = "journal.jsonl"


class _Line(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)

    time: float = Field(default_factory=time)


class Opening(_Line):
    """The first line. All but `tokens` is for a study."""

    tokens: list[str]  # the secret part of each seat's link
    id: str | None = None
    conditions: list[str] = []  # in this participant's order
    scripted: bool = False
    code: str | None = None


class RoundRow(BaseModel):
    """A round's row, as far as readers rely on it."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, extra="allow", defer_build=True)

    scenario: str
    success: bool
    steps: int
    progress: float
    messages: int
    fallbacks: int
    trace: str | None = None


class JournalEntry(_Line):
    """An input from a seat, or the `result` of a round."""

    kind: Literal["order", "give up", "next", "answers", "leave", "result"]
    stage: str
    seat: int | None = None
    step: int | None = None
    order: dict[str, Any] | None = None
    answers: dict[str, int | str] | None = None
    seconds: float | None = None  # for which the page had been asking
    row: RoundRow | None = None


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / JOURNAL_FILE
        lines = list(read_lines(self._path))
        first = JOURNAL.checked(lines[0][1] if lines else None, self._path)
        self.opening = validated(Opening, first, f"{self._path}: line 1")
        self.entries = [
            validated(JournalEntry, data, f"{self._path}: line {n}") for n, data in lines[1:]
        ]
        self._mended = False

    @staticmethod
    def begin(folder: Path, opening: Opening) -> "Journal":
        try:
            folder.mkdir(parents=True, exist_ok=True)
            replace_file(folder / JOURNAL_FILE, [_line(opening, JOURNAL.header)])
        except OSError as error:
            raise InputError(f"{folder}: cannot write here: {error.strerror}.") from None
        return Journal(folder)

    @property
    def latest(self) -> float:
        """When anything last happened."""
        return (self.entries[-1] if self.entries else self.opening).time

    @property
    def ends_in_leaving(self) -> bool:
        return bool(self.entries) and self.entries[-1].kind == "leave"

    def add(self, entry: JournalEntry) -> None:
        """When this returns, the entry is on the disk."""
        if not self._mended:  # a killed server or a full disk may have left half a line
            lines = [_line(self.opening, JOURNAL.header), *map(_line, self.entries)]
            replace_file(self._path, lines)
        self._mended = False
        with self._path.open("ab") as file:
            file.write(_line(entry))
            file.flush()
            os.fsync(file.fileno())
        self._mended = True
        self.entries.append(entry)


def _line(record: _Line, header: dict[str, Any] | None = None) -> bytes:
    fields = {name: value for name, value in record.model_dump().items() if value is not None}
    return json.dumps((header or {}) | fields).encode() + b"\n"
