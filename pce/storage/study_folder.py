"""Reading a study's folder. docs/reference/study-files.md describes its files."""

from dataclasses import dataclass
from pathlib import Path
from time import time
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from pce.envs.settings import validated
from pce.storage.formats import Format
from pce.storage.journal import JOURNAL_FILE, Journal, JournalEntry, RoundRow

STUDY = Format("pce-study", 1, "a study's record")
STUDY_FILE, CSV_FILE, PARTICIPANTS = "study.json", "report.csv", "participants"
PRACTICE = "practice"

Status = Literal["finished", "playing", "left", "timed out"]


class StudyRecord(BaseModel):
    """What the folder keeps of its study."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)

    title: str
    conditions: list[str] = Field(min_length=1)
    baseline: str
    measure: Literal["steps", "progress"]
    questions: dict[str, Literal["rating", "text"]]
    idle_minutes: float
    #: What must stay the same for participants to be comparable, by name.
    design: dict[str, Any]
    #: The secret parts of the two addresses, and the secret from which seats' tokens are made.
    entry_key: str
    researcher_key: str
    secret: str
    deleted: list[int] = []


def is_study(folder: Path) -> bool:
    return (folder / STUDY_FILE).is_file()


def read_record(folder: Path) -> StudyRecord:
    path = folder / STUDY_FILE
    return validated(StudyRecord, STUDY.read(path), str(path))


def round_name(number: int) -> str:
    """Rounds count from 1, after the practice."""
    return f"round-{number}" if number else PRACTICE


def questions_name(number: int) -> str:
    return f"questions-{number}"


@dataclass(frozen=True, slots=True)
class Participant:
    number: int
    journal: Journal

    def entries(self, stage: str, kind: str) -> list[JournalEntry]:
        return [e for e in self.journal.entries if (e.stage, e.kind) == (stage, kind)]

    def outcome(self, round: int) -> RoundRow | None:
        return next((entry.row for entry in self.entries(round_name(round), "result")), None)

    def answers(self, round: int) -> dict[str, int | str]:
        given = self.entries(questions_name(round), "answers")
        return (given[0].answers or {}) if given else {}

    def rounds_done(self, record: StudyRecord) -> int:
        """Those that were played, and whose questions were answered."""
        rounds = range(1, len(self.journal.opening.conditions) + 1)
        return sum(bool(self.answers(n) if record.questions else self.outcome(n)) for n in rounds)

    def status(self, record: StudyRecord) -> Status:
        """One who has timed out is playing again with their next input."""
        if self.rounds_done(record) == len(self.journal.opening.conditions):
            return "finished"
        if self.journal.ends_in_leaving:
            return "left"
        return "timed out" if time() - self.journal.latest > 60 * record.idle_minutes else "playing"


def read_participants(folder: Path) -> list[Participant]:
    homes = (path.parent for path in folder.glob(f"{PARTICIPANTS}/*/{JOURNAL_FILE}"))
    found = [Participant(int(home.name), Journal(home)) for home in homes if home.name.isdecimal()]
    return sorted(found, key=lambda participant: participant.number)
