"""Tokens, and what they cost."""

import re
from typing import NamedTuple

from pce.llm.settings import ModelSettings

# A space joins the word or sign after it, but not a digit. Other scripts count by the byte.
_PIECE = re.compile(rb" ?[a-z]{1,6}| ?[A-Z][a-z]{0,3}| ?[!-/:-~]|.", re.DOTALL)


class Usage(NamedTuple):
    """`cached` is a part of `prompt`, and `reasoning` of `completion`."""

    prompt: int = 0
    completion: int = 0
    cached: int = 0
    reasoning: int = 0

    def money(self, settings: ModelSettings) -> float | None:
        """None where no prices are given."""
        full, reduced = settings.prompt_price, settings.cached_price
        reply = settings.completion_price
        if full is None or reply is None:
            return None
        saved = 0.0 if reduced is None else self.cached * (full - reduced)
        return (self.prompt * full - saved + self.completion * reply) / 1e6


def estimate_tokens(text: str) -> int:
    """About what a tokenizer would make of a text."""
    return len(text) // 3 + 1


def ample_tokens(text: str) -> int:
    """A count that errs upward: a token for each digit, each sign and each six letters."""
    return len(_PIECE.findall(text.encode(errors="replace")))
