"""Finds policies and strategies by registered name, `module:Class` or `file.py:Class`."""

import inspect
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Literal, TypeVar

from pce.envs.errors import InputError, suggest
from pce.envs.parsing.python_files import module_from
from pce.policy.isolation import SameFolder

Group = Literal["policy", "strategy", "reader"]
T = TypeVar("T")

_ENTRY_POINTS = {"policy": "pce.policies", "strategy": "pce.strategies"}
_OURS = "pce-sim"
# The names of version 0.1.0. A user may have registered any other before it became a built-in.
_KEPT = {
    "policy": {"coela", "greedy", "mcts", "oracle", "pce", "random"},
    "strategy": {"always", "ask", "confident", "periodic", "policy", "silent", "telepathy", "voi"},
}


@cache
def registered(group: Group) -> dict[str, EntryPoint]:
    """The installed entry points, by name. None is loaded yet, so a broken one spoils nothing."""
    return {name: next(iter(points.values())) for name, points in claimants(group).items()}


@cache
def claimants(group: Group) -> dict[str, dict[str, EntryPoint]]:
    """For each name, the packages that register it. The first of them has the name."""
    found: dict[str, dict[str, EntryPoint]] = {}
    for point in entry_points(group=_ENTRY_POINTS[group]):
        found.setdefault(point.name, {})[point.dist.name if point.dist else ""] = point
    return {
        name: dict(sorted(points.items(), key=lambda p: (p[0] == _OURS) != (name in _KEPT[group])))
        for name, points in sorted(found.items())
    }


def resolve(
    name: object, group: Group, base: type[T] | tuple[type[T], ...], folder: Path = Path()
) -> type[T]:
    """The class that a name stands for. A class stands for itself. Files are in `folder`."""
    with SameFolder():
        found = _load(name.strip(), group, folder) if isinstance(name, str) else name
    if not (isinstance(found, type) and issubclass(found, base)):
        bases = base if isinstance(base, tuple) else (base,)
        wanted = " or ".join(f"pce.{cls.__name__}" for cls in bases)
        raise InputError(f"{group} {name!r}: give a name, or a subclass of {wanted}.")
    if inspect.isabstract(found):
        method = min(found.__abstractmethods__)  # type: ignore[attr-defined]
        raise InputError(f"{group} {name!r}: {found.__name__} lacks its method {method}().")
    return found


def name_of(name: str | type) -> str:
    """What rows call a policy or a strategy. Results get shared, so it holds no absolute path."""
    if not isinstance(name, str):
        return name.__name__
    home, _, attribute = name.strip().rpartition(":")
    if not (path := Path(home)).is_absolute():
        return name.strip()
    near = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else Path(path.name)
    return f"{near.as_posix()}:{attribute}"


def _load(name: str, group: Group, folder: Path) -> object:
    home, colon, attribute = name.rpartition(":")
    try:
        if not colon:
            if name.endswith(".py"):
                raise InputError(f"{group} {name!r}: name the class too, as in {name}:MyClass.")
            return _entry_point(name, group).load()
        module = module_from(folder / home) if home.endswith(".py") else import_module(home)
    except InputError:
        raise
    except (Exception, SystemExit) as error:  # a user's module can raise anything
        hint = ""
        if isinstance(error, ModuleNotFoundError):
            if (folder / f"{home}.py").is_file():
                hint = f". Did you mean '{home}.py:{attribute}'?"
            elif colon and ((folder / home).parent / f"{error.name}.py").is_file():
                hint = ". To import a file beside it, put their folder on PYTHONPATH."
        raise InputError(
            f"{group} {name!r} cannot be loaded: {type(error).__name__}: {error}{hint}"
        ) from error
    if not hasattr(module, attribute):
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        raise InputError(f"{home}: it has no class {attribute!r}. {suggest(attribute, classes)}")
    return getattr(module, attribute)


def _entry_point(name: str, group: Group) -> EntryPoint:
    points = claimants(group).get(name)
    if not points:
        raise InputError(f"unknown {group} {name!r}. {suggest(name, registered(group))}")
    others = [package for package in points if package != _OURS]
    if len(others) > 1 and name not in _KEPT[group]:
        raise InputError(
            f"{group} {name!r}: {' and '.join(others)} both register this name. "
            f"Write {' or '.join(point.value for point in points.values())} instead."
        )
    return registered(group)[name]
