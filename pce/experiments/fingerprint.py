"""What shapes an arm's results, as a flat mapping that can be compared and shown."""

import hashlib
import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from pydantic import BaseModel

import pce
from pce.envs.formats import scenario_to_data
from pce.envs.scenario import Scenario
from pce.envs.settings import dotted
from pce.episodes.team import Team
from pce.episodes.trace import shaping
from pce.experiments.config import names_a_file
from pce.experiments.local_imports import imported_by, sources_of
from pce.policy.registry import FILES
from pce.storage.results_reader import OWN_SOURCE

# Built-in policies are hashed one by one, and the others here only run episodes or show them.
_APART = {"agents", "cli", "configs", "experiments", "reporting", "viewer"}
_FILE = "file "
_SERVER = "the digest of OPENAI_BASE_URL"
_ABSENT = "not set"
_GENERATED = (
    "__annotate",
    "__annotations_cache",
    "__firstlineno__",
    "__module__",
    "__pydantic",
    "__signature__",
)


def of_arm(team: Team, swept: Sequence[str], files: Mapping[str, bytes]) -> dict[str, Any]:
    """`team` is the arm before the sweep, so that values can be added to a sweep later."""
    shared = dotted(shaping(team.settings) | {"agents": {}})
    settings = {name: value for name, value in shared.items() if name not in swept}
    marks: dict[str, Any] = {"swept settings": sorted(swept)}
    for agent, member in enumerate(team.members):
        own = dotted(shaping(member.settings))
        settings |= {f"agents.{agent}.{k}": v for k, v in own.items() if v != shared.get(k)}
    for field, classes in (
        ("team", [member.policy for member in team.members]),
        ("comm", [member.strategy for member in team.members]),
    ):
        marks[field] = [cls.__name__ for cls in classes]
        for cls in dict.fromkeys(classes):
            name = f"source of {cls.__name__}"
            marks[name] = _digest([marks.get(name, ""), *_class_parts(cls, {})])
    marks |= {k: Path(v).name if names_a_file(k, v) else v for k, v in settings.items()}
    marks |= {_FILE + Path(path).name: _digest([data]) for path, data in files.items()}
    marks |= {f"version of {package}": number for package, number in versions().items()}
    asking = [m.settings.llm for m in team.members if m.settings.llm.model]
    if any(not llm.base_url and llm.cache != "replay" for llm in asking):
        marks[_SERVER] = _digest([os.environ.get("OPENAI_BASE_URL", "").rstrip("/")])
    marks[OWN_SOURCE] = own_source()
    return dict(json.loads(json.dumps(marks, default=of_value)))


def differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    return [
        f"{name} was {old.get(name, _ABSENT)} and is now {new.get(name, _ABSENT)}"
        for name in {**old, **new}
        if old.get(name) != new.get(name)
        # A sweep may add files, and a replay needs no server.
        and (not name.startswith((_FILE, _SERVER)) or (name in old and name in new))
    ]


def of_scenarios(scenarios: Iterable[Scenario]) -> str:
    return _digest(json.dumps(scenario_to_data(scenario)) for scenario in scenarios)


def of_value(value: object) -> str:
    return _digest(_parts(value, {}))


def versions() -> dict[str, str]:
    return {"pce-sim": version("pce-sim"), "numpy": np.__version__}


@cache
def own_source() -> str:
    """A version number does not notice an edit to a checkout's rules or belief. This does."""
    root = Path(pce.__file__).parent
    parts = [part for part in root.iterdir() if part.is_dir() and part.name not in _APART]
    paths = [*root.glob("*.py"), *(path for part in parts for path in part.rglob("*.py"))]
    paths += root.glob("prompts/*.txt")
    return _digest(path.read_bytes() for path in sorted(paths, key=Path.as_posix))


def _digest(parts: Iterable[str | bytes]) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode(errors="replace")
        total.update(data.replace(b"\r\n", b"\n") + b"\0")
    return total.hexdigest()[:16]


def _class_parts(cls: type, seen: dict[int, Any]) -> Iterator[str | bytes]:
    """The file of each class that `cls` is built on, with the local modules that it imports.

    Where a class has no file, it is the class itself.
    """
    for base in cls.__mro__:
        home, module = base.__module__, sys.modules.get(base.__module__)
        if home in ("builtins", "abc", "typing"):
            continue
        path = Path(getattr(module, "__file__", None) or "")
        named = getattr(module, base.__qualname__, None) is base
        # A script also holds the call to `compare`, which changes as episodes and arms are added.
        filed = home in FILES or (home != "__main__" and path.is_file())
        if filed:
            yield (source := FILES[home][1] if home in FILES else path.read_bytes())
            if not home.startswith("pce."):
                yield from imported_by(path, source)
        if not (filed and named):
            # What pydantic adds to a class holds addresses.
            own = {k: v for k, v in vars(base).items() if not k.startswith(_GENERATED)}
            if issubclass(base, BaseModel):
                own |= {k: (f.default, f.default_factory) for k, f in base.model_fields.items()}
            yield from _parts(own, seen)


def _parts(value: Any, seen: dict[int, Any]) -> Iterator[str | bytes]:
    """Code, and the data that it reaches, without line numbers or addresses."""
    if isinstance(value, type | FunctionType | dict | list):
        if id(value) in seen:
            return
        seen[id(value)] = value  # held, so that nothing else gets its id
    inner: Iterable[Any] = ()
    match value:
        case None | bool() | int() | float() | str() | bytes() | Path() | np.generic():
            yield repr(value)
        case np.ndarray():
            yield value.tobytes()
        case set() | frozenset():
            yield from sorted(_digest(_parts(item, dict(seen))) for item in value)
        case type():
            yield from _class_parts(value, seen)
        case ModuleType():
            yield from sources_of(value.__name__)
        case list() | tuple():
            inner = value
        case dict():
            inner = [item for item in value.items() if item[0] != "__slotnames__"]
        case CodeType():
            inner = value.co_code, value.co_consts, value.co_names
        case FunctionType():
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            inner = [value.__code__, value.__defaults__, value.__kwdefaults__, *cells]
            if value.__module__ == "__main__":
                inner = [*inner, *(value.__globals__.get(n) for n in _names(value.__code__))]
        case staticmethod() | classmethod():
            inner = [value.__func__]
        case property():
            inner = [value.fget]
        case _:
            yield type(value).__name__
    for item in inner:
        yield from _parts(item, seen)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
