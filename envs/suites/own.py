"""A user's own suite: an object, `file.py:NAME`, a suite file, or an installed package's."""

import traceback
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

from pce.envs.errors import InputError, suggest, whole
from pce.envs.parsing.fields import located, printable
from pce.envs.parsing.python_files import FILES, module_from, run_source
from pce.envs.scenario import Scenario
from pce.envs.suites.generator import Suite

ENTRY_POINTS = "pce.suites"
_SUFFIXES = (".yaml", ".yml", ".json")


class ScenarioMaker(Protocol):
    def scenario(self, seed: int) -> Scenario: ...


class OwnSuite:
    """Stands before a user's code, so that its faults come out as messages.

    `file` holds the path and the source of the `file.py` in which `maker` is called `label`.
    """

    def __init__(
        self, maker: Any, name: str, label: str = "", file: tuple[str, bytes] | None = None
    ) -> None:
        self.maker, self.name, self.file, self._label = maker, printable(name), file, label
        self.description = str(getattr(maker, "description", type(maker).__doc__ or "")).strip()
        version = getattr(maker, "version", 1)
        self.version = whole(version, f"suite {name!r}: version", 1)
        self._last: tuple[int, Scenario] | None = None  # every arm asks for the same in turn

    def scenario(self, seed: int) -> Scenario:
        if self._last is None or self._last[0] != seed:
            self._last = seed, self.fresh(seed)
        return self._last[1]

    def fresh(self, seed: int) -> Scenario:
        if type(self.maker) is Suite:
            return self.maker.scenario(seed)
        with located(f"suite {self.name!r}, seed {whole(seed, 'seed')}"):
            try:
                scenario = self.maker.scenario(seed)
                if not isinstance(scenario, Scenario):
                    kind = type(scenario).__name__
                    raise InputError(f"scenario() returned {kind}. Return a pce.envs.Scenario.")
                scenario.check()
            except InputError:
                raise
            except (Exception, SystemExit) as error:  # a user's code can raise anything
                raise InputError(_described(error)) from error
        return scenario

    def __deepcopy__(self, memo: object) -> "OwnSuite":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self.file:  # another process has not run the file
            return _from_source, (self.file, self._label, self.name)
        return OwnSuite, (self.maker, self.name)


@cache
def installed() -> dict[str, dict[str, EntryPoint]]:
    """For each name, the packages that register it. None is loaded yet."""
    found: dict[str, dict[str, EntryPoint]] = {}
    for point in entry_points(group=ENTRY_POINTS):
        found.setdefault(point.name, {})[point.dist.name if point.dist else ""] = point
    return dict(sorted(found.items()))


def suite_from(folder: Path, given: object) -> object:
    """A suite as a file in `folder` names it: a path starts from there."""
    if isinstance(given, str) and (given.strip().lower().endswith(_SUFFIXES) or ".py:" in given):
        return str(folder / given.strip())
    return given


def own_suite(given: object, built_in: Mapping[str, Suite]) -> OwnSuite:
    """It never takes the name of a built-in suite, unless a package registers it so."""

    def name_of(maker: object, instead: str) -> str:
        name = getattr(maker, "name", None)
        return name if isinstance(name, str) and name and name not in built_in else instead

    if not isinstance(given, str | PathLike):
        maker = _maker(given, "suite")
        label = f"{maker.name}-changed" if type(maker) is Suite else type(maker).__name__
        return OwnSuite(maker, name_of(maker, label))
    text = str(given).strip()
    if text.lower().endswith(_SUFFIXES) or isinstance(given, PathLike):
        from pce.envs.suites.suite_file import read_suite  # built-in suites do without its imports

        suite = read_suite(Path(text), built_in)
        return OwnSuite(suite, name_of(suite, Path(text).name))
    where, (home, colon, label) = f"suite {text!r}", text.rpartition(":")
    if text.endswith(".py"):
        raise InputError(f"{where}: name the suite in that file too, as in {text}:MY_SUITE.")
    try:
        if not colon:
            return OwnSuite(_checked(_entry_point(text, built_in).load(), where), text)
        module = module_from(Path(home)) if home.endswith(".py") else import_module(home)
        if not hasattr(module, label):
            names = [name for name, value in vars(module).items() if hasattr(value, "scenario")]
            names = [name for name in names if name != "Suite"]
            raise InputError(f"{home}: it has no suite {label!r}. {suggest(label, names)}")
        maker = _checked(getattr(module, label), where)
        instead = f"{Path(home).name}:{label}" if label in built_in else label
        return OwnSuite(maker, name_of(maker, instead), label, FILES.get(module.__name__))
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(printable(f"{where} cannot be loaded: {_described(error)}")) from error


def _entry_point(name: str, built_in: Mapping[str, Suite]) -> EntryPoint:
    points = installed().get(name)
    if not points:
        hint = suggest(name, [*built_in, *installed()])
        raise InputError(f"suite: there is no suite named {name!r}. {hint}")
    if len(points) > 1:
        raise InputError(
            f"suite {name!r}: {' and '.join(points)} both register this name. "
            f"Write {' or '.join(point.value for point in points.values())} instead."
        )
    return next(iter(points.values()))


def _maker(found: Any, where: str) -> Any:
    if not callable(getattr(found, "scenario", None)):
        raise InputError(
            f"{where}: give a name, a pce.envs.Suite, or an object with a method scenario(seed), "
            f"not {type(found).__name__}."
        )
    return found() if isinstance(found, type) else found


def _checked(found: object, where: str) -> Any:
    maker = _maker(found, where)
    if type(maker) is Suite:
        with located(where):
            maker.check()
    return maker


def _from_source(file: tuple[str, bytes], label: str, name: str) -> OwnSuite:
    return OwnSuite(_maker(getattr(run_source(*file), label), name), name, label, file)


def _described(error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    ours = (
        frame.filename == __file__
        or "importlib" in frame.filename
        or isinstance(error, SyntaxError)
    )
    where = "" if ours else f" ({Path(frame.filename).name}, line {frame.lineno})"
    return f"{type(error).__name__}: {error}"[:400] + where
