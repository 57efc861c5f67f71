"""Fields as people type them: any letter case, stray spaces, numbers in quotes."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from pce.envs.errors import InputError
from pce.envs.parsing.limits import MAX_ID, MAX_NAME

_JOINERS = "\u200c\u200d"  # invisible, but part of Persian words and of emoji


def printable(text: str) -> str:
    """The text with its control characters spelt out, so that a terminal obeys none."""
    return "".join(c if c.isprintable() or c in _JOINERS else ascii(c)[1:-1] for c in text)


@contextmanager
def located(where: object) -> Iterator[None]:
    """Put a file or a field in front of any `InputError` raised within."""
    try:
        yield
    except InputError as error:
        raise InputError(printable(f"{where}: {error}" if where else str(error))) from None


@lru_cache(4096)
def tidy(name: str) -> str:
    """The one spelling of a name, whatever its letter case, spaces and encoding of accents."""
    return " ".join(unicodedata.normalize("NFC", name.lower()).split())


def as_spelt_in(names: Iterable[str], name: str) -> str:
    """`name` as it stands among `names`, where accents may be encoded in the other way."""
    form = unicodedata.normalize("NFC", name)
    same = [other for other in names if unicodedata.normalize("NFC", other) == form]
    return same[0] if same and name not in same else name


def tidy_keys(mapping: dict[Any, Any]) -> dict[str, Any]:
    """A mapping under tidy field names. An empty value counts as left out."""
    tidied: dict[str, Any] = {}
    for key, value in mapping.items():
        name = tidy(str(key)[: 4 * MAX_NAME]).replace(" ", "_")
        if name in tidied:
            raise InputError(f"the key {name!r} is given twice. Keep one")
        tidied[name] = value
    return {name: value for name, value in tidied.items() if value is not None}


def tidy_names(mapping: object) -> object:
    """A mapping whose keys are names of classes, under their one spelling."""
    if not isinstance(mapping, dict):
        return mapping
    tidied: dict[str, Any] = {}
    for key, value in mapping.items():
        if (name := tidy(str(key))) in tidied:
            raise ValueError(f"the name {name[:60]!r} is given twice. Keep one")
        tidied[name] = value
    return tidied


def check_version(version: object, newest: int) -> None:
    try:
        number = float(version) if type(version) in (int, float, str) else 0  # type: ignore[arg-type]
    except (ValueError, OverflowError):
        number = 0
    if number > newest:
        raise InputError(
            f"version: the file has version {number:g}, and this pce reads up to {newest}. "
            "Upgrade pce-sim."
        )
    if number not in range(1, newest + 1):
        raise InputError(f"version: it is missing or unknown. Write `version: {newest}`.")


def _no_truth(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it should be a number, not true or false")
    return value


def _text(value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if type(value) is int and abs(value) <= MAX_ID else value


def _visible(text: str) -> str:
    if not tidy(text):
        raise ValueError("it should not be blank")
    if not text.isprintable() and printable(tidy(text)) != tidy(text):
        raise ValueError("it should hold no control or invisible characters")
    return text


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


T = TypeVar("T")

Number = Annotated[float, BeforeValidator(_no_truth)]
#: For a field with bounds of its own, which those of `Whole` would override.
Integer = Annotated[int, BeforeValidator(_no_truth)]
Whole = Annotated[int, Field(ge=0, le=MAX_ID), BeforeValidator(_no_truth)]
Name = Annotated[str, Field(max_length=MAX_NAME), BeforeValidator(_text), AfterValidator(_visible)]
Word = Annotated[Name, AfterValidator(tidy)]
Line = Annotated[
    str, Field(max_length=4 * MAX_NAME), BeforeValidator(_text), AfterValidator(_visible)
]
#: A list, or one item in place of a list.
Many = Annotated[list[T], Field(fail_fast=True), BeforeValidator(_listed)]
#: A mapping from names of classes.
ByName = Annotated[dict[str, T], BeforeValidator(tidy_names)]


class Record(BaseModel):
    """A mapping in a file."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, data: object) -> object:
        return tidy_keys(data) if isinstance(data, dict) else data
