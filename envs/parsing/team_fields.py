"""Fields that scenario files and suite files share: briefings, abilities and tasks."""

import re
from collections.abc import Callable
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from pce.envs.abilities import HAND_COUNT, MAX_PACE, Abilities
from pce.envs.errors import suggest
from pce.envs.goals import Task
from pce.envs.house import MAX_AGENTS
from pce.envs.parsing.fields import Integer, Many, Name, Number, Record, Whole, tidy
from pce.envs.parsing.limits import MAX_CLASSES
from pce.envs.scenario import Level

T = TypeVar("T")

_TRUTHS = dict.fromkeys(("true", "yes", "all"), True) | dict.fromkeys(
    ("false", "no", "none"), False
)


def one_of(*choices: str) -> Callable[[object], object]:
    def chosen(value: object) -> object:
        if isinstance(value, str) and tidy(value) not in choices:
            raise ValueError(f"it is unknown. {suggest(value, choices)}"[:-1])
        return tidy(value) if isinstance(value, str) else value

    return chosen


def at_commas(value: object) -> object:
    """`a, b` is a list, even without its brackets."""
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _by_agent(value: object) -> object:
    """A list is by agent, and one value in its place holds for everyone."""
    if isinstance(value, str) and "," in value:
        return at_commas(value)
    if isinstance(value, dict) and any(re.search(r"\d", str(key)) for key in value):
        raise ValueError("it should be a list with an entry for each agent, from agent 0 on")
    return value if isinstance(value, list | tuple) else [value] * MAX_AGENTS


def _span(value: object) -> object:
    """`[3, 5]`, `3-5` or `3 to 5`. One number is both the least and the most."""
    if isinstance(value, str):
        value = re.split(r"(?<=\d)\s*(?:,|-|\u2013|to|\.\.)", value.strip("[]() "), maxsplit=2)
    ends = list(value) if isinstance(value, list | tuple) else [value]
    if len(ends) not in (1, 2) or isinstance(value, dict):
        raise ValueError("it should be a number, or a least and a most such as [3, 5]")
    return ends[0], ends[-1]


def _ascending(span: tuple[int, int]) -> tuple[int, int]:
    if span[0] > span[1]:
        raise ValueError(f"the least comes first, as in [{span[1]}, {span[0]}]")
    return span


def _opens(value: object) -> object:
    if isinstance(value, str):
        return _TRUTHS.get(tidy(value), at_commas(value))
    if not isinstance(value, bool | list | tuple):
        raise ValueError("it should be true, false, or a list of classes of container")
    return value


ByAgent = Annotated[list[T], Field(max_length=MAX_AGENTS), BeforeValidator(_by_agent)]
BriefingField = Annotated[Level, BeforeValidator(one_of("rooms", "house", "places"))]
SpanField = Annotated[tuple[Whole, Whole], BeforeValidator(_span), AfterValidator(_ascending)]
Classes = Annotated[Many[Name], Field(max_length=MAX_CLASSES), BeforeValidator(at_commas)]


class AbilitiesEntry(Record):
    hands: Integer = Field(HAND_COUNT, ge=0, le=HAND_COUNT)
    opens: Annotated[bool | Classes, BeforeValidator(_opens)] = True
    pace: Integer = Field(1, ge=1, le=MAX_PACE)
    miss_rate: Number | None = Field(None, ge=0, lt=1)

    @model_validator(mode="before")
    @classmethod
    def _blank_is_usual(cls, value: object) -> object:
        return {} if value is None else value

    def abilities(self, spell: Callable[[str], str] = tidy) -> Abilities:
        opens = self.opens if isinstance(self.opens, bool) else tuple(map(spell, self.opens))
        return Abilities(self.hands, opens, self.pace, self.miss_rate)


class TaskEntry(Record):
    name: Name | None = None
    classes: Classes = Field(min_length=1)
    on: Name | None = None
    inside: Name | None = Field(None, alias="in")

    @model_validator(mode="after")
    def _one_target(self) -> "TaskEntry":
        if (self.on is None) == (self.inside is None):
            raise ValueError("a task has one class of target. Give either `on` or `in`")
        return self

    def task(self, spell: Callable[[str], str] = tidy) -> Task:
        relation: Literal["on", "inside"] = "on" if self.on else "inside"
        target = spell(self.on or self.inside or "")
        kinds = tuple(dict.fromkeys(map(spell, self.classes)))
        return Task(spell(self.name or target), kinds, relation, target)
