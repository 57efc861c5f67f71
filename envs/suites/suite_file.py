"""A suite file: settings of the generator, laid over those of a built-in suite."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from pce.envs.errors import InputError, suggest
from pce.envs.goals import Task
from pce.envs.house import MAX_AGENTS
from pce.envs.parsing import limits
from pce.envs.parsing.documents import read_document
from pce.envs.parsing.fields import (
    Integer,
    Line,
    Many,
    Number,
    Record,
    Whole,
    Word,
    check_version,
    located,
    printable,
    tidy,
    tidy_keys,
)
from pce.envs.parsing.team_fields import (
    AbilitiesEntry,
    BriefingField,
    ByAgent,
    SpanField,
    TaskEntry,
    at_commas,
    one_of,
)
from pce.envs.settings import MAX_STEPS, validated
from pce.envs.suites.generator import Suite

VERSION = 1

#: The most that each span may end at, so that a house stays within a scenario file's limits.
_MOST = {
    "rooms": 60,
    "room_side": 20,
    "objects_per_room": 200,
    "goal_objects": limits.MAX_GOAL_OBJECTS,
    "goal_classes": 20,
    "carriers": 50,
    "stock": 20,
}
_MAX_AREA = 4_000  # square metres
_MAX_CLUTTER = 4_000  # objects
_OTHER_FILES = {
    "To play a scenario file, use --scenario FILE.": {"plan", "furniture", "goal", "init_graph"},
    "To run an experiment, use `pce compare FILE`.": {"arms", "team", "comm", "episodes"},
}


def _agents(value: object) -> object:
    if not isinstance(value, str):
        return value
    words = tidy(value).removeprefix("agents").removeprefix("agent")
    return None if words in ("all", "everyone") else at_commas(words)


class SuiteFile(Record):
    """A field that is left out is the base's."""

    version: Any
    name: Word | None = None
    description: Line | None = None
    base: Word = "household"
    rooms: SpanField | None = None
    room_kinds: Annotated[
        Many[Word], Field(min_length=1, max_length=_MOST["rooms"]), BeforeValidator(at_commas)
    ] = Field([])
    room_side: SpanField | None = None
    objects_per_room: SpanField | None = None
    misplaced: Number | None = Field(None, ge=0, le=1)
    tasks: Annotated[
        Many[Any], Field(min_length=1, max_length=limits.MAX_TASKS), BeforeValidator(at_commas)
    ] = Field([])
    goal_objects: SpanField | None = None
    goal_classes: SpanField | None = None
    spare: Number | None = Field(None, ge=0, le=1)
    carriers: SpanField | None = None
    evening: bool | None = None
    informed: bool | None = None
    miss_rate: Number | None = Field(None, ge=0, lt=1)
    max_steps: Integer | None = Field(None, ge=1, le=MAX_STEPS)
    measure: Annotated[
        Literal["steps", "progress"] | None, BeforeValidator(one_of("steps", "progress"))
    ] = None
    briefing: ByAgent[BriefingField] = Field([])
    abilities: ByAgent[AbilitiesEntry] = Field([])
    told: Annotated[
        Annotated[Many[Whole], Field(max_length=MAX_AGENTS)] | None, BeforeValidator(_agents)
    ] = None
    stock: SpanField | None = None
    heavy: SpanField | None = None


def read_suite(path: Path, built_in: Mapping[str, Suite]) -> Suite:
    document = read_document(path)
    with located(path):
        data = tidy_keys(document) if isinstance(document, dict) else {}
        for advice, fields in _OTHER_FILES.items():
            if not data or data.keys() & fields:
                raise InputError(f"this is no suite file of generator settings. {advice}")
        check_version(data.get("version"), VERSION)
        file = validated(SuiteFile, data)
        if file.base not in built_in:
            hint = suggest(file.base, built_in)
            raise InputError(f"base: no built-in suite is called {file.base!r}. {hint}")
        given = {name: getattr(file, name) for name in file.model_fields_set - {"version", "base"}}
        changes: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in given.items()
        }
        if file.abilities:
            changes["abilities"] = tuple(entry.abilities() for entry in file.abilities)
        if file.tasks:
            changes["tasks"] = tuple(_task(n, task, built_in) for n, task in enumerate(file.tasks))
        defaults: dict[str, Any] = {
            "name": printable(tidy(path.stem)),
            "description": f"A variant of {file.base}",
        }
        suite = replace(built_in[file.base], **defaults | changes)
        _check_size(suite)
        suite.check()
        return suite


def _task(number: int, entry: object, built_in: Mapping[str, Suite]) -> Task:
    """A task in full, or the name of a built-in one."""
    if not isinstance(entry, str):
        return validated(TaskEntry, entry, f"tasks[{number}]").task()
    known = {task.name: task for suite in built_in.values() for task in suite.tasks}
    if tidy(entry) not in known:
        hint = suggest(entry, known)
        raise InputError(f"tasks[{number}]: no built-in task is called {entry[:60]!r}. {hint}")
    return known[tidy(entry)]


def _check_size(suite: Suite) -> None:
    for field, most in _MOST.items():
        if (span := getattr(suite, field)) and span[1] > most:
            raise InputError(f"{field}: the limit is {most} (got {span[1]}).")
    rooms = suite.rooms[1]
    with located("rooms and room_side: the largest house"):
        limits.at_most(_MAX_AREA, rooms * suite.room_side[1] ** 2, "square metres")
    with located("rooms and objects_per_room: the largest house"):
        limits.at_most(_MAX_CLUTTER, rooms * suite.objects_per_room[1], "objects")
