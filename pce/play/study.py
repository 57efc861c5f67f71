"""A study under way: who takes part, in which order of conditions, and how far they are."""

import hmac
import json
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from secrets import token_hex, token_urlsafe
from threading import Lock
from time import time
from typing import Any

from pce.envs.errors import InputError, counted
from pce.episodes.episode import Result
from pce.experiments.experiment import Experiment, Slot
from pce.experiments.results_writer import locked
from pce.experiments.workers.job import Finished
from pce.llm import ledger
from pce.play.game import Round, seats_of, with_cache
from pce.play.stages import Page
from pce.play.study_file import StudyFile
from pce.play.visit import Programme, Stage, Visit
from pce.storage.companions import beside
from pce.storage.compatibility import differences
from pce.storage.files import replace_file
from pce.storage.journal import Journal, Opening
from pce.storage.results_reader import MANIFEST, Row, tasks_in
from pce.storage.study_folder import (
    CSV_FILE,
    PARTICIPANTS,
    PRACTICE,
    STUDY,
    STUDY_FILE,
    Participant,
    StudyRecord,
    is_study,
    questions_name,
    read_participants,
    read_record,
    round_name,
)

TRIES = 3  # how many may begin for each place, since one who leaves frees theirs


def balanced_orders(conditions: Sequence[str]) -> list[tuple[str, ...]]:
    """Williams's design: each condition is equally often in each round, and after each other."""
    n = len(conditions)
    first = [(i + 1) // 2 if i % 2 else -(i // 2) for i in range(n)]
    square = [tuple(conditions[(i + shift) % n] for i in first) for shift in range(n)]
    return list(dict.fromkeys(square + [order[::-1] for order in square] * (n % 2)))


class Study:
    def __init__(self, file: StudyFile, experiment: Experiment, folder: Path) -> None:
        self.file, self.folder = file, folder
        self._cells = {cell.arm: cell for cell in experiment.cells}
        self._lock = Lock()
        self._people: dict[int, tuple[Participant, Visit]] = {}
        #: By their tokens.
        self.seats: dict[str, tuple[Visit, int]] = {}
        self.record = _record(file, experiment)
        before = read_participants(folder)
        if is_study(folder):
            old = read_record(folder)
            if before:
                _refuse_changes(folder, old.design, self.record.design)
            lasting = old.model_dump(include={"entry_key", "researcher_key", "secret", "deleted"})
            self.record = self.record.model_copy(update=lasting)
        elif before or (folder / MANIFEST).exists():
            raise InputError(f"{folder}: it holds other results. Choose another folder.")
        for participant in before:
            if participant.number in self.record.deleted:  # the server died halfway
                shutil.rmtree(participant.journal.folder)
            else:
                self._seat(participant)
        self._save()

    def join(self, key: str, id: str | None, scripted: bool) -> str:
        """The token of the seat for a browser's secret `key`. The same key gets the same seat."""
        token = hmac.new(self.record.secret.encode(), key.encode(), "sha256").hexdigest()[:32]
        id = id if self.file.id_parameter else None
        with self._lock:
            if token in self.seats:
                return token
            people = [participant for participant, _ in self._people.values()]
            if id and any(p.journal.opening.id == id for p in people):
                raise InputError(
                    "Somebody has already begun with this participant id. If that was you, go on "
                    "in the same browser, or ask the researcher for your link."
                )
            staying = [p for p in people if p.status(self.record) in ("finished", "playing")]
            places = self.file.participants
            if len(staying) >= places or len(people) >= TRIES * places:
                raise InputError("This study is full. Thank you for your interest.")
            alike = (p.journal.opening for p in staying if p.journal.opening.scripted == scripted)
            taken = Counter(tuple(opening.conditions) for opening in alike)
            opening = Opening(
                tokens=[token],
                id=id,
                conditions=[*min(balanced_orders(self.record.conditions), key=lambda o: taken[o])],
                scripted=scripted,
                code=self.file.completion_code or token_hex(4).upper(),
            )
            number = max([0, *self._people, *self.record.deleted]) + 1
            journal = Journal.begin(self.folder / PARTICIPANTS / str(number), opening)
            self._seat(Participant(number, journal))
        return token

    def delete(self, number: int) -> None:
        """Remove all that is stored of a participant, but for their number."""
        with self._lock:
            if number not in self._people:
                return
            participant, visit = self._people.pop(number)
            del self.seats[participant.journal.opening.tokens[0]]
            visit.close()
            self.record.deleted.append(number)
            self._save()
            (self.folder / CSV_FILE).unlink(missing_ok=True)
            shutil.rmtree(home := participant.journal.folder)
            # A model's reply that is on its way would still be cached there.
            visit.at_rest.add_done_callback(lambda _: shutil.rmtree(home, ignore_errors=True))

    def progress(self) -> dict[str, Any]:
        with self._lock:
            people = list(self._people.values())
        lines = [self._progress_of(participant, visit) for participant, visit in people]
        return {"title": self.file.title, "places": self.file.participants, "participants": lines}

    def close(self) -> None:
        for _, visit in self._people.values():
            visit.close()

    def _progress_of(self, participant: Participant, visit: Visit) -> dict[str, Any]:
        opening, stage = participant.journal.opening, visit.stage(visit.programme.seats[0])
        return opening.model_dump(include={"id", "conditions", "scripted", "code"}) | {
            "number": participant.number,
            "status": participant.status(self.record),
            "stage": stage and stage.title,
            "idle": round((time() - participant.journal.latest) / 60),
            "token": opening.tokens[0],
            "fault": visit.fault,
        }

    def _seat(self, participant: Participant) -> None:
        journal, file = participant.journal, self.file
        order = journal.opening.conditions
        if sorted(order) != sorted(file.conditions) or len(journal.opening.tokens) != 1:
            raise InputError(f"{journal.folder}: this participant is of another study.")
        stages: list[Stage] = []
        if file.instructions:
            stages.append(Page("instructions", "How it works", file.instructions))
        for number, arm in enumerate([PRACTICE, *order]):
            if cell := self._cells.get(arm):
                # A round has the same house for everybody. The practice has the one after them.
                slot = Slot(cell, number - 1 if number else len(order), participant.number)
                title = f"Round {number} of {len(order)}" if number else "Practice round"
                team = with_cache(cell.team, journal.folder.absolute() / "cache", always=True)
                stages.append(Round(round_name(number), title, slot, team))
            if number and file.questions:
                title = f"About your partner in round {number}"
                stages.append(Page(questions_name(number), title, items=tuple(file.questions)))
        farewell = {"title": "Thank you", "text": file.debrief or "", "code": journal.opening.code}
        [seat] = seats_of(self._cells[order[0]].team)
        visit = Visit(journal, Programme(stages, [seat], partial(_keep, journal.folder), farewell))
        self._people[participant.number] = participant, visit
        self.seats[journal.opening.tokens[0]] = visit, seat

    def _save(self) -> None:
        text = json.dumps(STUDY.header | self.record.model_dump(), indent=2)
        replace_file(self.folder / STUDY_FILE, [text.encode(), b"\n"])


@contextmanager
def conducted(file: StudyFile, experiment: Experiment, folder: Path) -> Iterator[Study]:
    with locked(folder), ledger.opened(folder):
        study = Study(file, experiment, folder)
        try:
            yield study
        finally:
            study.close()


def design_of(file: StudyFile, experiment: Experiment) -> Iterator[str]:
    """What a study will do, in a few lines."""
    source, orders = experiment.source, balanced_orders(list(file.conditions))
    houses = [source.scenario(number).name for number in range(len(source))]
    yield f"{file.title}: {counted(file.participants, 'participant')}"
    for cell in experiment.cells:
        people = seats_of(cell.team)
        members = (
            member.policy_name + f" ({member.strategy_name})" * (n not in people)
            for n, member in enumerate(cell.team.members)
        )
        yield f"  {cell.arm}: {', '.join(members)}"
    yield f"Rounds: {', '.join(houses[: len(file.conditions)])}"
    yield f"Practice: {houses[-1] if file.practice else 'none'}"
    yield f"Questions: {', '.join(item.name for item in file.questions) or 'none'}"
    yield f"Orders, balanced after every {counted(len(orders), 'participant')}:"
    yield from (f"  {', '.join(order)}" for order in orders)


def _keep(home: Path, round: Round, result: Result) -> Row:
    kept, path = Finished.of(result, "all"), home / f"{round.name}.json.gz"
    assert kept.trace
    replace_file(path, [kept.trace])
    if kept.exchanges:
        replace_file(beside(path), [kept.exchanges])
    return kept.row | {"arm": round.slot.cell.arm, "trace": path.name}


def _record(file: StudyFile, experiment: Experiment) -> StudyRecord:
    [task] = tasks_in(experiment.manifest).values()
    source = experiment.source
    design = {
        "scenarios": [task["source"], source.seed, [s.name for s in source.scenarios]],
        "questions": [
            item.model_dump(include={"name", "kind", "scale"}) for item in file.questions
        ],
        "conditions": {name: a["fingerprint"] for name, a in experiment.manifest["arms"].items()},
    }
    return StudyRecord(
        title=file.title,
        conditions=list(file.conditions),
        baseline=file.baseline or "",
        measure=task["measure"],
        questions={item.name: item.kind for item in file.questions},
        idle_minutes=file.idle_minutes,
        design=json.loads(json.dumps(design)),
        entry_key=token_urlsafe(12),
        researcher_key=token_urlsafe(24),
        secret=token_urlsafe(24),
    )


def _refuse_changes(folder: Path, old: dict[str, Any], new: dict[str, Any]) -> None:
    changes = [f"its {part}" for part in ("scenarios", "questions") if old.get(part) != new[part]]
    before, now = old.get("conditions", {}), new["conditions"]
    if before.keys() != now.keys():
        changes.append(f"it had {', '.join(before)}")
    for name in before.keys() & now.keys():
        changes += [f"{name}: {how}" for how in differences(before[name], now[name]).values()]
    if changes:
        raise InputError(
            f"{folder}: the study has changed since people took part ({'; '.join(changes[:5])}). "
            "Restore it, or choose another folder."
        )
