"""Finds policies and strategies by registered name, `module:Class` or `file.py:Class`."""

import hashlib
import inspect
import sys
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Literal, TypeVar

from pce.envs.errors import InputError, suggest

Group = Literal["policy", "strategy"]
T = TypeVar("T")

_ENTRY_POINTS = {"policy": "pce.policies", "strategy": "pce.strategies"}

#: The path and source of each `file.py` that has been run, by the name of its module.
FILES: dict[str, tuple[str, bytes]] = {}


@cache
def registered(group: Group) -> dict[str, EntryPoint]:
    """The installed entry points, by name. None is loaded yet, so a broken one spoils nothing."""
    return {point.name: point for point in sorted(entry_points(group=_ENTRY_POINTS[group]))}


def resolve(name: object, group: Group, base: type[T], folder: Path = Path()) -> type[T]:
    """The class that a name stands for. A class stands for itself. Files are in `folder`."""
    found = _load(name.strip(), group, folder) if isinstance(name, str) else name
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(f"{group} {name!r}: give a name, or a subclass of pce.{base.__name__}.")
    if inspect.isabstract(found):
        method = min(found.__abstractmethods__)  # type: ignore[attr-defined]
        raise InputError(f"{group} {name!r}: {found.__name__} lacks its method {method}().")
    return found


def name_of(name: str | type) -> str:
    """What rows call a policy or a strategy."""
    return name.strip() if isinstance(name, str) else name.__name__


def _load(name: str, group: Group, folder: Path) -> object:
    home, colon, attribute = name.rpartition(":")
    try:
        if not colon:
            if name.endswith(".py"):
                raise InputError(f"{group} {name!r}: name the class too, as in {name}:MyClass.")
            if name not in registered(group):
                raise InputError(f"unknown {group} {name!r}. {suggest(name, registered(group))}")
            return registered(group)[name].load()
        module = _module_from(folder / home) if home.endswith(".py") else import_module(home)
    except InputError:
        raise
    except (Exception, SystemExit) as error:  # a user's module can raise anything
        meant_file = isinstance(error, ModuleNotFoundError) and (folder / f"{home}.py").is_file()
        hint = f". Did you mean '{home}.py:{attribute}'?" * meant_file
        raise InputError(
            f"{group} {name!r} cannot be loaded: {type(error).__name__}: {error}{hint}"
        ) from error
    if not hasattr(module, attribute):
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        raise InputError(f"{home}: it has no class {attribute!r}. {suggest(attribute, classes)}")
    return getattr(module, attribute)


def _module_from(path: Path) -> ModuleType:
    if not path.is_file():
        files = [file.name for file in path.parent.glob("*.py")]
        raise InputError(f"{path}: there is no such file. {suggest(path.name, files)}")
    return run_source(str(path.resolve()), path.read_bytes())


def run_source(path: str, source: bytes) -> ModuleType:
    """Run a file once for each version of its source, under a name that pickle can find."""
    name = f"pce_plugin_{hashlib.sha256(source).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = path
        try:
            exec(compile(decode_source(source), path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        FILES[name] = path, source
    return sys.modules[name]
