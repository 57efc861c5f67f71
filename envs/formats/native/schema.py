"""The fields of our own scenario file."""

import re
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from pce.envs.errors import suggest
from pce.envs.house import MAX_AGENTS
from pce.envs.parsing import limits
from pce.envs.parsing.fields import Integer, Line, Many, Name, Number, Record, Whole, Word, tidy
from pce.envs.parsing.team_fields import (
    AbilitiesEntry,
    BriefingField,
    ByAgent,
    SpanField,
    TaskEntry,
)
from pce.envs.settings import MAX_STEPS

VERSION = 2  # adds briefings, abilities, owners, the family and heavy objects

_OWNER = re.compile(r"(and |agent )*\d[^()]*", re.IGNORECASE)

Trait = Literal["surface", "container", "closable", "switch", "seat", "open", "on"]


def _pair(value: object) -> object:
    """`[3, 4]`, `3, 4` or `3x4`."""
    if isinstance(value, str):
        value = re.split(r"[,xX\u00d7]", value.strip("[]() "), maxsplit=2)
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError("it should be two numbers, such as [3, 4]")
    return value


def _tidied(value: object) -> object:
    return tidy(value) if isinstance(value, str) else value


def _traits(value: object) -> object:
    words = value.replace(",", " ").split() if isinstance(value, str) else value
    if not isinstance(words, list | tuple):
        return words
    for word in words:
        if isinstance(word, str) and tidy(word) not in get_args(Trait):
            raise ValueError(f"{word[:60]!r} is unknown. {suggest(word, get_args(Trait))}"[:-1])
    return list(map(_tidied, words))


def _rows(value: object) -> object:
    return value.splitlines() if isinstance(value, str) else value


def _letter(value: str) -> str:
    if len(letter := value.strip()) != 1 or letter == ".":
        raise ValueError("it should be one character, and not the dot")
    return letter


Pair = Annotated[tuple[Whole, Whole], BeforeValidator(_pair)]
T = TypeVar("T")
Team = Annotated[Many[T], Field(max_length=MAX_AGENTS)]


class Position(Record):
    """A room by its name, or a cell as `[x, y]`."""

    room: Line | None = None
    cell: Pair | None = None

    @model_validator(mode="before")
    @classmethod
    def _name_or_cell(cls, value: object) -> object:
        if isinstance(value, dict) or value is None:
            raise ValueError("it should be a room, or a cell such as [3, 4]")
        return {"cell" if isinstance(value, list | tuple) else "room": value}


class Entry(Record):
    """A room, a piece or an object. Its class alone may stand for it."""

    kind: Name = Field(alias="class")
    id: Word | None = None

    @model_validator(mode="before")
    @classmethod
    def _class_alone(cls, value: object) -> object:
        return {"class": value} if isinstance(value, str) else value


class RoomEntry(Entry):
    letter: Annotated[Name, AfterValidator(_letter)] | None = None
    at: Pair | None = None
    size: Pair | None = None


class FurnitureEntry(Entry):
    room: Line | None = None
    at: Pair | None = None
    traits: Annotated[list[Trait], BeforeValidator(_traits)] = Field(["surface"], alias="is")


class ObjectEntry(Entry):
    on: Line | None = None
    inside: Line | None = Field(None, alias="in")
    count: Integer = Field(1, ge=1, le=limits.MAX_OBJECTS)
    carrier: bool = False
    heavy: bool = False


class FamilyEntry(Record):
    tasks: Many[TaskEntry] = Field(min_length=1, max_length=limits.MAX_TASKS)
    objects: SpanField | None = None
    classes: SpanField | None = None


def _sharing(value: object) -> object:
    if _tidied(value) not in ("shared", "private"):
        raise ValueError("it should be shared or private. The predicates go in `goal`")
    return _tidied(value)


def _two_ends(value: object) -> object:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError("a door is two rooms, such as [kitchen, hall], or two cells")
    return value


def _doors(value: Any) -> object:
    one_door = isinstance(value, list) and value and isinstance(value[0], str | int)
    return [value] if one_door else value


def _rejoined(value: object) -> object:
    """YAML splits `[on(plate, table)]` at the comma, which is not what anyone means."""
    if not isinstance(value, list) or not all(type(part) in (str, int) for part in value):
        return value
    lines: list[str] = []
    for part in map(str, value):
        unclosed = lines and "(" in lines[-1] and ")" not in lines[-1] and "(" not in part
        if unclosed or (lines and _OWNER.fullmatch(part) and "for" in lines[-1].lower()):
            lines[-1] += f", {part}"
        else:
            lines.append(part)
    return lines


class ScenarioFile(Record):
    version: Any  # checked before the rest, which a newer version may spell differently
    name: Name | None = None
    task: Name | None = None
    task_id: Whole | None = None
    verbatim: bool = False
    plan: Annotated[list[str], BeforeValidator(_rows)] | None = None
    rooms: Many[RoomEntry] = Field(min_length=1)
    doors: Annotated[
        list[Annotated[tuple[Position, Position], BeforeValidator(_two_ends)]],
        BeforeValidator(_doors),
    ] = Field([])
    furniture: Many[FurnitureEntry] = Field([])
    objects: Many[ObjectEntry] = Field([])
    goal: Annotated[Many[Line], BeforeValidator(_rejoined)] = Field([])
    starts: Team[Position] = Field([])
    known: Team[Many[Line]] = Field([])
    briefing: ByAgent[BriefingField] = Field([])
    abilities: ByAgent[AbilitiesEntry] = Field([])
    goals: Annotated[Literal["shared", "private"] | None, BeforeValidator(_sharing)] = None
    family: FamilyEntry | None = None
    max_steps: Integer = Field(250, ge=1, le=MAX_STEPS)
    miss_rate: Number = Field(0.0, ge=0, lt=1)
    measure: Annotated[Literal["steps", "progress"], BeforeValidator(_tidied)] = "steps"
