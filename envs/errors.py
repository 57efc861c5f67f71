"""The one error that bad input raises, and the wording that goes with it."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral


class InputError(ValueError):
    """Bad input. The message says where, what is wrong and what to do."""


def whole(value: object, where: str, least: int = 0) -> int:
    """A number as a plain `int`. Numpy's integers pass; `True` does not."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{where}: it should be a whole number from {least} up (got {value!r}).")
    return int(value)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def suggest(name: object, choices: Iterable[str]) -> str:
    """A sentence that offers the valid name nearest to `name`, or else lists the valid ones."""
    names = sorted(set(choices))
    spelling = {choice.lower(): choice for choice in names}
    if close := get_close_matches(str(name).lower()[:100], spelling, n=1):
        return f"Did you mean {spelling[close[0]]!r}?"
    if not names:
        return "There is none to choose from."
    return f"Choose from: {', '.join(names[:20])}{', ...' if len(names) > 20 else ''}."
