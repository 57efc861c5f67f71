"""The forms of the replies that REVECA, CaPo, CoTS and Organized Teams ask for.

A field's `examples` are never sent. They are what a dry run answers.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, create_model

from pce.reasoning.model_policy import one_of
from pce.reasoning.reply_schemas import LONGEST_TEXT

EVERYONE = "everyone"
LONGEST_WORDS = 400  # characters of a text for a partner


def _text(longest: int, usual_words: int) -> Any:
    """The limit keeps a weak model from rambling. A longer text is no fault."""
    return Field(json_schema_extra={"maxLength": longest}, examples=["words " * usual_words])


def _one_line(text: str) -> str:
    return " ".join(text.split())


_Reasoning = Annotated[str, _text(LONGEST_TEXT, 130)]
_Reason = Annotated[str, _text(LONGEST_TEXT // 2, 50)]
_Words = Annotated[str, _text(LONGEST_WORDS, 25), AfterValidator(_one_line)]
_Stage = Annotated[str, _text(200, 18), AfterValidator(_one_line), Field(min_length=1)]
_Mark = Annotated[int, Field(ge=1, le=5, examples=[4])]


class Stages(BaseModel):
    reasoning: _Reasoning
    stages: Annotated[list[_Stage], Field(min_length=1, max_length=3)]


class Opinion(BaseModel):
    reasoning: _Reason
    suggestions: _Words
    agree: bool


class Rating(BaseModel):
    reasoning: _Reason
    rating: _Mark


class Marks(BaseModel):
    reasoning: _Reason
    distance: _Mark
    division: _Mark
    comment: _Words


class Relevance(BaseModel):
    reasoning: _Reason
    grade: Literal["strong", "medium", "low", "none"]


class Suspicion(BaseModel):
    reasoning: _Reason
    visited: bool


class _Talk(BaseModel):
    @property
    def texts(self) -> dict[str, str]:
        """By receiver, all that is meant for it."""
        texts: dict[str, str] = {}
        for message in dict(self)["messages"]:
            texts[message.to] = f"{texts.get(message.to, '')} {message.text}".strip()
        return {receiver: text for receiver, text in texts.items() if text}


def talk_schema(receivers: Sequence[str]) -> type[Any]:
    message = create_model("Addressed", to=(one_of(receivers), ...), text=(_Words, ...))
    messages = Annotated[list[message], Field(max_length=len(receivers), examples=[[]])]
    return create_model("Talk", __base__=_Talk, reasoning=(_Reason, ...), messages=(messages, ...))


def choice_schema(names: Sequence[str]) -> type[Any]:
    return create_model("Choice", reasoning=(_Reasoning, ...), choice=(one_of(names), ...))
