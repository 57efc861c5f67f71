"""Reading a results folder. docs/reference/results.md describes its files."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from pce.envs.errors import InputError
from pce.envs.settings import validated
from pce.storage.compatibility import RENAMINGS, SWEPT, upgraded
from pce.storage.formats import Format

# Version 2 has `tasks` in place of one `source`. A folder that needs none is written as version 1.
RESULTS = Format("pce-results", 2, "a results folder's manifest")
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
    pairing: list[str] | None = Field(None, min_length=3, max_length=3)


class _OneSource(_Stored):
    source: _Source
    measure: Literal["steps", "progress"]


class _Task(_OneSource):
    set: dict[str, Any]


class _Tasks(_Stored):
    tasks: dict[str, _Task] = Field(min_length=1)


class _Standard(_Tasks):
    name: str
    version: int
    seed: int
    episodes: int = Field(ge=1)
    repeats: int
    team: list[str]
    set: dict[str, Any]


class _Manifest(_Stored):
    versions: dict[str, str]
    benchmark: _Standard | None = None
    baseline: str
    sweep: dict[str, list[Any]]
    arms: dict[str, _Arm]
    notes: list[str] = []
    alone: str | None = None
    reported: dict[str, dict[str, float]] = {}


class _EpisodeRow(_Stored):
    task: str = ""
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


@dataclass(frozen=True)
class Results:
    folder: Path
    manifest: dict[str, Any]

    @cached_property
    def tasks(self) -> dict[str, Row]:
        return tasks_in(self.manifest)

    def task_of(self, row: Row) -> str:
        return str(row.get("task", next(iter(self.tasks))))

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
            if (task := self.task_of(row)) not in self.tasks:
                raise InputError(f"{where}: {MANIFEST} has no task {task[:60]!r}.")
            if "task" not in row and len(self.tasks) > 1:
                raise InputError(f"{where}: task: this field is missing.")
            yield number, row


def tasks_in(manifest: Mapping[str, Any]) -> dict[str, Row]:
    """By name, each task's `source`, `measure` and `set`. A scenario file's has an empty name."""
    if manifest["version"] > 1:
        return dict(manifest["tasks"])
    source, measure = manifest["source"], manifest["measure"]
    return {source["suite"] or "": {"source": source, "measure": measure, "set": {}}}


def with_tasks(manifest: Mapping[str, Any], tasks: Mapping[str, Row]) -> Row:
    """A manifest with these tasks, in the earliest version of the format that can hold it."""
    rest = {k: v for k, v in manifest.items() if k not in ("version", "tasks", "source", "measure")}
    (name, first), *others = tasks.items()
    if others or first["set"] or name != (first["source"]["suite"] or ""):
        return RESULTS.header | {"tasks": dict(tasks)} | rest
    one = {"version": 1, "source": first["source"], "measure": first["measure"]}
    return RESULTS.header | one | rest


def task_differences(old: Row, new: Row) -> list[str]:
    """How two tasks differ. A scenario file is known by what it holds, whatever it is called."""
    was, now = (task["source"] | {"scenario": None} | task["set"] for task in (old, new))
    changed = (k for k in was | now if was.get(k, "not set") != now.get(k, "not set"))
    return [f"{k} was {was.get(k, 'not set')} and is now {now.get(k, 'not set')}" for k in changed]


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
    validated(_Tasks if manifest["version"] > 1 else _OneSource, manifest, str(path))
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
