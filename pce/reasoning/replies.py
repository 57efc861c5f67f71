"""The forms of the Composer's and the Evaluator's replies.

The tree is asked for as its root and a flat list of further splits, since some servers allow no
recursion in a schema.
"""

import re
from collections.abc import Sequence
from itertools import product
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, create_model, model_validator

from pce.prompts.menu import SAY
from pce.reasoning.driven import one_of

UNCHECKED = "none"
_LONGEST_ASSUMPTION = 200  # characters that are kept


class Drawn(BaseModel):
    """A whole tree. Its fields depend on the options, so `tree_schema` adds them."""

    def by_branch(self) -> dict[str, Any]:
        """Each split by the way to it, such as "TF". The root's is ""."""
        return {"": self} | {split.leaf: split for split in getattr(self, "splits", ())}

    @model_validator(mode="after")
    def _is_a_tree(self) -> Self:
        splits = self.by_branch()
        if len(splits) <= len(getattr(self, "splits", ())):
            raise ValueError("two splits replace the same leaf")
        for branch, split in splits.items():
            if branch and branch[:-1] not in splits:
                raise ValueError(f"there is no leaf {branch}, since {branch[:-1]} is not split")
        for branch, split in splits.items():
            if not (gist := _gist(split)):
                raise ValueError("an assumption is empty")
            if any(_gist(splits[branch[:depth]]) == gist for depth in range(len(branch))):
                raise ValueError(f"the split at {branch} repeats or denies an earlier assumption")
            for side, name in (("T", split.if_true), ("F", split.if_false)):
                if name == SAY and branch + side not in splits and not said(self):
                    raise ValueError('a leaf is "say", so "message" must hold its text')
        return self


def said(reply: BaseModel) -> str:
    return " ".join(getattr(reply, "message", "").split())


def assumed(split: Any) -> str:
    return " ".join(split.assumption.split())[:_LONGEST_ASSUMPTION]


def _gist(split: Any) -> str:
    """What an assumption is about, the same for it and for its plain denial."""
    if (check := getattr(split, "check", UNCHECKED)) != UNCHECKED:
        return str(check)
    return " ".join(re.findall(r"\w+", re.sub(r"n't\b|\bnot\b", "", assumed(split).casefold())))


def tree_schema(options: Sequence[str], checks: Sequence[str], depth: int) -> type[Drawn]:
    """`checks` are the options whose success the belief can judge; there may be none."""
    split: dict[str, Any] = {"assumption": (str, ...)}
    if checks:
        split["check"] = one_of([*checks, UNCHECKED]), UNCHECKED
    split |= dict.fromkeys(("if_true", "if_false"), (one_of(options), ...))
    root = dict(split)
    if SAY in options:
        root["message"] = str, ""
    branches = ["".join(way) for n in range(1, depth) for way in product("TF", repeat=n)]
    further: Any = create_model("Split", leaf=(one_of(branches or ["T"]), ...), **split)
    root["splits"] = list[further], Field([], max_length=len(branches))
    return create_model("Tree", __base__=Drawn, **root)


def tree_format(options: Sequence[str], checks: Sequence[str]) -> str:
    """The same form, for the prompt."""
    check = '"check":"",' if checks else ""
    split = f'"assumption":"",{check}"if_true":"","if_false":""'
    message = '"message":"",' if SAY in options else ""
    return f'{{{split},{message}"splits":[{{"leaf":"T",{split}}}]}}'


class Judgement(BaseModel):
    likelihood: Annotated[int, Field(ge=0, le=100)]
    gain: Annotated[int, Field(ge=0, le=100)]


def scores_schema(leaves: int) -> type[Any]:
    scores = Annotated[list[Judgement], Field(min_length=leaves, max_length=leaves)]
    return create_model("Scores", scores=(scores, ...))
