"""Reading a results folder. docs/reference/results.md describes its files."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from pce.envs.errors import InputError
from pce.envs.settings import validated
from pce.storage.compatibility import RENAMINGS, SWEPT, upgraded
from pce.storage.formats import Format

RESULTS = Format("pce-results", 1, "a results folder's manifest")
MANIFEST, EPISODES, ERRORS, TRACES = "manifest.json", "episodes.jsonl", "errors.jsonl", "traces"

_PADDING = " \t\n\xa0\ufeff\x1a"  # what editors leave around a line

Row = dict[str, Any]
_Count = Annotated[float, Field(ge=0, le=2**53)]


class _Stored(BaseModel):
    """What readers rely on. Further fields pass, so that a later version may add some."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)


class _Source(_Stored):
    suite: str | None
    suite_version: int | None
    scenario: str | None
    digest: str | None


class _Fingerprint(_Stored):
    swept: list[str] = Field([], alias=SWEPT)
    renamings: int = Field(0, ge=0, alias=RENAMINGS)


class _Arm(_Stored):
    team: list[str]
    comm: list[str]
    settings: dict[str, Any]
    fingerprint: _Fingerprint


class _Manifest(_Stored):
    versions: dict[str, str]
    source: _Source
    measure: Literal["steps", "progress"]
    baseline: str
    sweep: dict[str, list[Any]]
    arms: dict[str, _Arm]
    notes: list[str] = []


class _EpisodeRow(_Stored):
    arm: str
    sweep: dict[str, Any]
    scenario: str
    seed: int
    repeat: int
    team: list[str]
    comm: list[str]
    ceiling: bool
    success: bool
    steps: _Count
    progress: float = Field(ge=0, le=1)
    messages: _Count
    message_chars: _Count
    held_back: _Count
    invalid_actions: _Count
    simulations: _Count
    llm_calls: _Count
    prompt_tokens: _Count
    completion_tokens: _Count
    fallbacks: _Count
    money: _Count | None = None
    counts: dict[str, float]
    seconds: _Count
    agents: list[dict[str, Any]]
    error: str | None
    trace: str | None


@dataclass(frozen=True, slots=True)
class Results:
    folder: Path
    manifest: dict[str, Any]

    @property
    def rows(self) -> Iterator[Row]:
        """One for each episode, read from the disk afresh at each use."""
        return (row for _, row in self.numbered_rows())

    def numbered_rows(self) -> Iterator[tuple[int, Row]]:
        """Each row with the number of its line."""
        path = self.folder / EPISODES
        for number, row in read_lines(path):
            where = f"{path}: line {number}"
            validated(_EpisodeRow, row, where)
            if row["arm"] not in self.manifest["arms"]:
                raise InputError(f"{where}: {MANIFEST} has no arm {row['arm'][:60]!r}.")
            yield number, row


def read_results(folder: str | PathLike[str]) -> Results:
    """Open a results folder, finished or not. Whatever is wrong with it raises `InputError`."""
    folder = Path(folder)
    path = folder / MANIFEST
    try:
        manifest = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        cause = "this is not a results folder" if folder.exists() else "there is no such folder"
        raise InputError(f"{folder}: {cause}. Name one that --out has written.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path}: this file is damaged. Restore it from a copy.") from None
    RESULTS.checked(manifest, path)
    if validated(_Manifest, manifest, str(path)).baseline not in manifest["arms"]:
        raise InputError(f"{path}: baseline: it is none of the arms. Name one of them.")
    for arm in manifest["arms"].values():
        arm["fingerprint"] = upgraded(arm["fingerprint"])
    return Results(folder, manifest)


def read_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """The number and data of each JSON line, but for a last one that was cut short."""
    try:
        with path.open(encoding="utf-8") as file:
            for number, line in enumerate(file, 1):
                try:
                    if text := line.strip(_PADDING):
                        yield number, json.loads(text)
                except (ValueError, RecursionError) as error:
                    # Rows that have run together were not cut short, and must not be dropped.
                    if getattr(error, "msg", "") == "Extra data":
                        raise InputError(
                            f"{path}: line {number} is damaged: something follows its first "
                            "value. Give each row a line of its own."
                        ) from None
                    if line.endswith("\n"):
                        raise InputError(
                            f"{path}: line {number} is damaged. Mend it, or delete it and resume."
                        ) from None
    except FileNotFoundError:
        return
    except UnicodeError:
        raise InputError(f"{path}: it is damaged, or is not UTF-8. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
