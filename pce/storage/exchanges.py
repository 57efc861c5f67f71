"""An episode's prompts and replies, which are kept in a file beside its trace."""

from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pce.envs.settings import validated
from pce.storage.formats import Format

EXCHANGES = Format("pce-exchanges", 1, "a file of prompts and replies")


class _Exchange(BaseModel, strict=True, defer_build=True):
    step: int
    agent: int
    stage: str
    messages: list[dict[str, Any]]


class _ExchangesFile(BaseModel, defer_build=True):
    exchanges: list[_Exchange]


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
