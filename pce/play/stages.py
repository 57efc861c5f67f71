"""The stages of a visit other than rounds, and what a browser may send."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from pce.envs.errors import InputError
from pce.envs.parsing.fields import Integer, Line, Record, Word
from pce.person.orders import Order

LONGEST_ANSWER = 2000  # characters

Prose = Annotated[str, Field(min_length=1, max_length=20_000)]


class Item(Record):
    """A question: a rating from 1 to `scale`, or free text, which may be left empty."""

    name: Word
    text: Prose
    kind: Literal["rating", "text"] = "rating"
    scale: Annotated[Integer, Field(ge=2, le=11)] = 7
    low: Line = "Strongly disagree"
    high: Line = "Strongly agree"


@dataclass(frozen=True, slots=True)
class Page:
    """Something to read, and perhaps questions to answer."""

    name: str
    title: str
    text: str = ""
    items: tuple[Item, ...] = ()

    def shown(self) -> dict[str, Any]:
        items = [item.model_dump(exclude={"name"}) for item in self.items]
        return {"title": self.title, "text": self.text, "items": items}

    def answered(self, answers: list[int | str]) -> dict[str, int | str]:
        if len(answers) != len(self.items):
            raise InputError("Please answer every question.")
        for item, answer in zip(self.items, answers, strict=True):
            if item.kind == "rating" and answer not in range(1, item.scale + 1):
                raise InputError(f"A rating is a whole number from 1 to {item.scale}.")
            if item.kind == "text" and not (
                isinstance(answer, str) and len(answer) <= LONGEST_ANSWER
            ):
                raise InputError(f"An answer is text of at most {LONGEST_ANSWER:,} characters.")
        return {item.name: answer for item, answer in zip(self.items, answers, strict=True)}


class Input(BaseModel):
    """`turn` counts the seat's inputs so far. One that comes twice is taken once."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)

    turn: int
    kind: Literal["order", "give up", "next", "leave", "retry"]
    order: Order | None = None
    answers: list[int | str] = []
    seconds: Annotated[float, Field(ge=0, le=1e7)] | None = None

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if (self.kind == "order") != (self.order is not None):
            raise ValueError("an order, and only an order, has the field order")
        return self
