"""A trace as it is stored: plain data that needs no rules or policy to show."""

from dataclasses import dataclass, field, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from pce.envs.errors import InputError
from pce.storage.formats import Format

TRACE = Format("pce-trace", 2, "a trace")


@dataclass(frozen=True, slots=True, repr=False)
class StoredTrace:
    """One episode's record. docs/reference/results.md describes each field."""

    scenario: dict[str, Any]
    names: dict[str, list[str]]
    layout: dict[str, Any]
    settings: list[dict[str, Any]]
    start: dict[str, list[int]]
    steps: list[dict[str, Any]]
    row: dict[str, Any]
    roles: list[dict[str, Any]] = field(default_factory=list)

    def to_bytes(self) -> bytes:
        """A trace without roles has version 1, so that every version of pce can show it."""
        data = {part.name: getattr(self, part.name) for part in fields(self)}
        if self.roles:
            return TRACE.packed(data)
        del data["roles"]
        return replace(TRACE, version=1).packed(data)

    def save(self, path: str | PathLike[str]) -> None:
        """Write compressed JSON. The usual ending is `.json.gz`."""
        Path(path).write_bytes(self.to_bytes())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a trace, compressed or not."""
        from pydantic import TypeAdapter, ValidationError

        try:
            return TypeAdapter(cls).validate_python(TRACE.read(path))
        except ValidationError as error:
            part = error.errors()[0]["loc"][0]
            raise InputError(f"{path}: {part}: this part of the trace is damaged.") from None
