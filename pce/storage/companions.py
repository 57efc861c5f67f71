"""The files beside a trace: its prompts and replies, its messages' worth, its decisions' losses."""

import hashlib
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from pce.envs.errors import InputError
from pce.envs.settings import ClaimKind, validated
from pce.storage.files import replace_file
from pce.storage.formats import Format

EXCHANGES = Format("pce-exchanges", 1, "a file of prompts and replies")
WORTH = Format("pce-worth", 1, "a file of messages' worth")
LOSSES = Format("pce-losses", 1, "a file of decisions' losses")


class _Exchange(BaseModel, strict=True, defer_build=True):
    step: int
    agent: int
    stage: str
    messages: list[dict[str, Any]]


class _ExchangesFile(BaseModel, defer_build=True):
    exchanges: list[_Exchange]


class _Worth(BaseModel, strict=True, allow_inf_nan=False, defer_build=True):
    worth: float
    spread: float | None
    pairs: list[float]


class _MessageWorth(_Worth):
    step: int
    sender: int
    text: str
    measure: Literal["steps", "progress"]
    kinds: dict[ClaimKind, _Worth | None]


class _WorthFile(BaseModel, defer_build=True):
    trace: str
    messages: list[_MessageWorth]


class _Baseline(BaseModel, strict=True, allow_inf_nan=False, defer_build=True):
    do: str
    loss: float


class _DecisionLoss(BaseModel, strict=True, allow_inf_nan=False, defer_build=True):
    step: int
    agent: int
    policy: str
    about: Literal["subgoal", "guess", "talk"]
    do: str
    best: str | None
    loss: float | None
    mistakes: dict[str, float]
    baselines: dict[str, _Baseline]
    unjudged: str | None


class _LossesFile(BaseModel, defer_build=True):
    trace: str
    worlds: int
    decisions: list[_DecisionLoss]


def beside(trace: str | PathLike[str], holding: str = "exchanges") -> Path:
    stem = Path(trace).name.removesuffix(".gz").removesuffix(".json")
    return Path(trace).with_name(f"{stem}.{holding}.json.gz")


def read_exchanges(trace: str | PathLike[str]) -> list[dict[str, Any]]:
    """Those of the trace at this path, in order. There are none if no model was asked."""
    if not (path := beside(trace)).exists():
        return []
    data = EXCHANGES.read(path)
    validated(_ExchangesFile, data, str(path))
    return list(data["exchanges"])


def is_companion(path: object) -> bool:
    """Whether this names the prompts, the worths or the losses that lie beside a trace."""
    endings = ".exchanges.json.gz", ".worth.json.gz", ".losses.json.gz"
    return isinstance(path, str | PathLike) and Path(path).name.endswith(endings)


def traces_in(path: Path) -> list[Path]:
    """A trace, or all those in a folder and below it."""
    if not path.is_dir():
        return [path]
    if found := sorted(p for p in path.rglob("*.json.gz") if not is_companion(p)):
        return found
    raise InputError(f"{path}: it holds no trace. `pce run --out DIR` writes some.")


def write_worth(trace: Path, messages: list[dict[str, Any]]) -> None:
    data = {"trace": _digest(trace), "messages": messages}
    replace_file(beside(trace, "worth"), [WORTH.packed(data)])


def read_worth(trace: str | PathLike[str]) -> list[dict[str, Any]]:
    """The messages of the trace at this path. There are none unless this very trace was weighed."""
    if not (path := beside(trace, "worth")).exists():
        return []
    data = WORTH.read(path)
    weighed = validated(_WorthFile, data, str(path)).trace
    return data["messages"] if weighed == _digest(trace) else []


def write_losses(trace: Path, worlds: int, decisions: list[dict[str, Any]]) -> None:
    data = {"trace": _digest(trace), "worlds": worlds, "decisions": decisions}
    replace_file(beside(trace, "losses"), [LOSSES.packed(data)])


def read_losses(trace: str | PathLike[str]) -> list[dict[str, Any]]:
    """The decisions of the trace at this path. There are none unless this very trace was judged."""
    if not (path := beside(trace, "losses")).exists():
        return []
    data = LOSSES.read(path)
    judged = validated(_LossesFile, data, str(path)).trace
    return data["decisions"] if judged == _digest(trace) else []


def _digest(trace: str | PathLike[str]) -> str:
    try:
        return hashlib.sha256(Path(trace).read_bytes()).hexdigest()
    except OSError as error:
        raise InputError(f"{trace}: {error.strerror}.") from None
