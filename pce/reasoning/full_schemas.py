"""The forms of the Planner's and the Evaluators' replies to the full prompts.

A field's `examples` are never sent. They are what a dry run answers.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, create_model, model_validator

from pce.prompts.menu import SAY
from pce.reasoning.model_policy import one_of
from pce.reasoning.reply_schemas import LONGEST_TEXT, said, words_field

_MOST_STEPS = 1000


def _prose(usual_words: int) -> Any:
    return Annotated[
        str, Field(json_schema_extra={"maxLength": LONGEST_TEXT}, examples=["words " * usual_words])
    ]


class _Proposal(BaseModel):
    @model_validator(mode="after")
    def _has_words(self) -> Self:
        if SAY in dict(self)["candidates"] and not said(self):
            raise ValueError('a candidate is "say", so "message" must hold its text')
        return self


def plan_schema(options: Sequence[str], max_chars: int, may_speak: bool) -> type[Any]:
    # One, two or three in turn, so that a dry run also has decisions that need no tree.
    usual = [name for name in options if name != SAY][: 1 + len(options) % 3]
    names = Annotated[list[one_of(options)], Field(min_length=1, examples=[usual])]  # type: ignore[misc,valid-type]
    fields: dict[str, Any] = {"reasoning": (_prose(130), ...), "candidates": (names, ...)}
    if SAY in options:
        fields["message"] = words_field(max_chars)
    if may_speak:
        fields["then"] = words_field(LONGEST_TEXT)
    return create_model("Plan", __base__=_Proposal, **fields)


def cases_schema(cases: int, options: int) -> type[Any]:
    steps = Annotated[float, Field(ge=-_MOST_STEPS, le=_MOST_STEPS)]
    case = create_model(
        "Case",
        likelihood=(Annotated[float, Field(ge=0, le=100)], ...),
        steps_lost=(_exactly(options, steps), ...),
    )
    return create_model("Cases", comparison=(_prose(60), ""), cases=(_exactly(cases, case), ...))


class Grades(BaseModel):
    likelihood: Annotated[int, Field(ge=1, le=5)]
    gain: Annotated[int, Field(ge=1, le=5)]
    cost: Annotated[int, Field(ge=1, le=5)]


def grades_schema(leaves: int) -> type[Any]:
    return create_model("Scores", scores=(_exactly(leaves, Grades), ...))


def _exactly(count: int, item: Any) -> Any:
    return Annotated[list[item], Field(min_length=count, max_length=count)]
