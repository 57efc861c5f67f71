"""The forms of the Composer's and the Evaluator's replies.

The tree's schema is unrolled level by level, since some servers allow no recursion. Its shape is
then right by construction, which a flat list of nodes is not: small models pad those with copies.
"""

import re
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, Field, create_model, model_validator

from pce.prompts.menu import SAY
from pce.reasoning.model_policy import one_of

UNCHECKED = "none"
LONGEST_TEXT = 1900  # characters that a schema allows in a full reply; a longer text is no fault
_SIDES = ("if_true", "if_false")
_LONGEST_ASSUMPTION = 200  # characters that are kept
# Asked for in the schema, which keeps a weak model from rambling. A longer text is no fault.
_SHORT = Annotated[str, Field(json_schema_extra={"maxLength": 120})]
_DENIAL = re.compile(r"n['\u2019]t\b|\bnot\b")
_IRREGULAR = re.compile(r"\b(?:can['\u2019]t|cannot|(won['\u2019]t))\b")


class _Root(BaseModel):
    depth: ClassVar[int]
    field: ClassVar[str | None] = None  # that holds the tree, unless the reply is its first split

    @model_validator(mode="before")
    @classmethod
    def _is_shallow(cls, data: object) -> object:
        level = [data.get(cls.field) if cls.field and isinstance(data, dict) else data]
        for _ in range(cls.depth):
            level = [n.get(side) for n in level if isinstance(n, dict) for side in _SIDES]
        if any(isinstance(node, dict) for node in level):
            raise ValueError(f"the tree is more than {cls.depth} assumptions deep")
        return data

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        def check(node: Any, above: frozenset[str]) -> None:
            if node == SAY and hasattr(self, "message") and not said(self):
                raise ValueError('a leaf is "say", so "message" must hold its text')
            if isinstance(node, str):
                return
            if not (gist := _gist(node)):
                raise ValueError("an assumption is empty")
            if gist in above:
                raise ValueError("a path repeats or denies one of its own assumptions")
            check(node.if_true, above | {gist})
            check(node.if_false, above | {gist})

        check(getattr(self, self.field) if self.field else self, frozenset())
        return self


def said(reply: BaseModel) -> str:
    return " ".join(getattr(reply, "message", "").split())


def assumed(split: Any) -> str:
    return " ".join(split.assumption.split())[:_LONGEST_ASSUMPTION]


def _gist(split: Any) -> str:
    """What an assumption is about, the same for it and for its plain denial."""
    if (check := getattr(split, "check", UNCHECKED)) != UNCHECKED:
        return str(check)
    text = _IRREGULAR.sub(lambda word: "will" if word[1] else "can", assumed(split).casefold())
    return " ".join(re.findall(r"\w+", _DENIAL.sub("", text)))


def _optional(kind: Any, default: str) -> tuple[Any, str]:
    """A field that may be left out, null, or empty as the prompt's example has it."""
    filled = BeforeValidator(lambda value: default if value in (None, "") else value)
    return Annotated[kind, filled], default


def tree_schema(
    options: Sequence[str], checks: Sequence[str], depth: int, asked: int | None = None
) -> type[Any]:
    """`checks` are the options whose success the belief can judge; there may be none.

    With `asked`, a server is held to that depth, though a tree of `depth` is still accepted.
    """
    head: dict[str, Any] = {"assumption": (_SHORT, ...)}
    if checks:
        head["check"] = _optional(one_of([*checks, UNCHECKED]), UNCHECKED)
    branch = leaf = one_of(options)
    for level in range(depth, 1, -1):
        sides: dict[str, Any] = dict.fromkeys(_SIDES, (branch, ...))
        branch = leaf | create_model(f"Level{level}", **head, **sides)
    root: dict[str, Any] = head | dict.fromkeys(_SIDES, (branch, ...))
    if SAY in options:
        root["message"] = _optional(_SHORT, "")
    schema = create_model("Tree", __base__=_Root, **root)
    schema.depth = depth
    if asked:
        schema.model_json_schema = tree_schema(options, checks, asked).model_json_schema  # type: ignore[method-assign]
    return schema


def words_field(max_chars: int) -> tuple[Any, str]:
    bound = {"maxLength": min(max_chars, LONGEST_TEXT)}
    return _optional(Annotated[str, Field(json_schema_extra={**bound})], "")


def free_tree_schema(
    options: Sequence[str], checks: Sequence[str], depth: int, max_chars: int
) -> type[Any]:
    """A tree that may be a single option. With `max_chars`, the words of `say` are asked for."""
    assumption = Annotated[str, Field(json_schema_extra={"maxLength": LONGEST_TEXT})]
    head: dict[str, Any] = {"assumption": (assumption, ...)}
    if checks:
        head["check"] = _optional(one_of([*checks, UNCHECKED]), UNCHECKED)
    branch = leaf = one_of(options)
    for level in range(depth, 0, -1):
        sides: dict[str, Any] = dict.fromkeys(_SIDES, (branch, ...))
        branch = leaf | create_model(f"Level{level}", **head, **sides)
    usual = {"assumption": "words " * 12, **dict(zip(_SIDES, [*options] * 2, strict=False))}
    root: dict[str, Any] = {"tree": (branch, Field(examples=[usual]))}
    if max_chars:
        root["message"] = words_field(max_chars)
    schema = create_model("Tree", __base__=_Root, **root)
    schema.depth, schema.field = depth, "tree"
    return schema


def tree_format(options: Sequence[str], checks: Sequence[str]) -> str:
    """The same form, for the prompt."""
    check = '"check":"",' if checks else ""
    message = ',"message":""' if SAY in options else ""
    return f'{{"assumption":"",{check}"if_true":"","if_false":""{message}}}'


def quick_schema(options: Sequence[str]) -> type[Any]:
    """One split, with how sure the model is."""
    fields: dict[str, Any] = {
        "assumption": (_SHORT, ...),
        **dict.fromkeys(_SIDES, (one_of(options), ...)),
        "confidence": (Annotated[int, Field(ge=0, le=100)], ...),
        "think_more": (bool, False),
    }
    return create_model("Quick", **fields)


class Judgement(BaseModel):
    likelihood: Annotated[int, Field(ge=0, le=100)]
    gain: Annotated[int, Field(ge=0, le=100)]


def scores_schema(leaves: int) -> type[Any]:
    scores = Annotated[list[Judgement], Field(min_length=leaves, max_length=leaves)]
    return create_model("Scores", scores=(scores, ...))
