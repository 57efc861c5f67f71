"""An experiment as its author gives it: in a file, in flags or arguments, or in both."""

from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from pce.behaviour import BRIEF, FULL
from pce.envs.errors import InputError, suggest
from pce.envs.parsing.documents import read_document
from pce.envs.parsing.fields import (
    Line,
    Many,
    Number,
    Record,
    Whole,
    as_spelt_in,
    located,
    printable,
    tidy_keys,
)
from pce.envs.settings import dotted, nested, validated
from pce.envs.suites.own import suite_from
from pce.episodes.source import MAX_SEED
from pce.episodes.team import listed
from pce.mind.prior import NAMED_PRIORS
from pce.policy.registry import name_of

VERSION = 1
DEFAULT_TEAM = "pce,pce"
MAX_TASKS = 100
MAX_REPORTED = 20  # columns

_Count = Annotated[Whole, Field(ge=1)]
_Figure = Annotated[Number, Field(ge=-1e15, le=1e15)]
_Items = Annotated[list[Any], Field(min_length=1), BeforeValidator(listed)]


class Arm(Record):
    team: _Items | None = None
    comm: _Items | None = None  # one strategy for all, or one for each member
    set: dict[Any, Any] = Field({})


def named_once(arms: object) -> object:
    """Arms by names without stray spaces. One that is left empty has the defaults."""
    if not isinstance(arms, dict):
        return arms
    names = [name.strip() if isinstance(name, str) else name for name in arms]
    for name, uses in Counter(map(str, names)).items():
        if uses > 1:
            raise ValueError(f"the name {name[:60]!r} is given twice. Keep one")
    return {n: {} if arm is None else arm for n, arm in zip(names, arms.values(), strict=True)}


class SuiteTask(Record):
    """A suite with settings of its own. Without a name, it goes by its suite's."""

    name: Line | None = None
    suite: Any = None
    set: dict[Any, Any] = Field({})


class Benchmark(Record):
    name: Line
    version: _Count


class Description(Arm):
    """Its `team`, `comm` and `set` are the arms' defaults. Without arms, each `comm` makes one."""

    version: Whole = VERSION
    suite: Annotated[list[SuiteTask], Field(min_length=1, max_length=MAX_TASKS)] | None = None
    scenario: Any = None
    tasks: Annotated[Many[Whole], Field(min_length=1), BeforeValidator(listed)] | None = None
    episodes: _Count | None = None
    repeats: _Count = 1
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] = 0
    arms: dict[Line, Arm] = Field({})
    cross: _Items | None = None
    benchmark: Benchmark | None = None
    baseline: Line | None = None
    sweep: dict[str, Any] = Field({})
    notes: Many[str] = Field([])  # printed under the tables
    alone: Line | None = None  # the arm of one agent against which every team is measured
    #: Figures from elsewhere, to set beside the results: by heading, and then by arm.
    reported: dict[Line, dict[Line, _Figure]] = Field({}, max_length=MAX_REPORTED)
    forecast: bool = False  # whether `pce compare` first prints a dry run's estimate

    @field_validator("seed", mode="before")
    @classmethod
    def _no_truth(cls, seed: object) -> object:
        return str(seed) if isinstance(seed, bool) else seed

    @field_validator("suite", mode="before")
    @classmethod
    def _as_tasks(cls, suite: object) -> object:
        """One suite, a list of them, or a mapping from names to suites with settings."""
        if not isinstance(suite, Mapping):
            suites = [] if suite is None else listed(suite)
            return None if suite is None else [{"suite": _stripped(each)} for each in suites]
        tasks = []
        for name, task in suite.items():
            fields = tidy_keys(dict(task)) if isinstance(task, Mapping) else {"suite": task}
            tasks.append(fields | {"name": name, "suite": _stripped(fields.get("suite") or name)})
        return tasks

    _named_once = field_validator("arms", mode="before")(named_once)

    @field_validator("sweep")
    @classmethod
    def _values_by_dotted_name(cls, sweep: dict[str, Any]) -> dict[str, list[Any]]:
        return {key: [] if v is None else listed(v) for key, v in dotted(nested(sweep)).items()}


def _stripped(name: object) -> object:
    return name.strip() if isinstance(name, str) else name


def describe(
    config: str | PathLike[str] | None,
    given: Mapping[str, Any],
    teams: Sequence[Any] = (),
    entrants: Sequence[str] = (),
) -> tuple[Description, Path]:
    """The file's experiment with `given` fields laid over it, and the folder of its code.

    Several `teams`, or several strategies in `given["comm"]`, make arms in place of the file's.
    A benchmark takes its strategies from all the lists in `entrants`, if there are any.
    The result has at least one arm, and each arm has a team and all its settings.
    """
    path = None if config is None else _find(Path(config))
    file = _read(path) if path else Description()
    scored = {"comm": ",".join(entrants)} if file.benchmark and entrants else {}
    flags = validated(Description, {**given, **scored})
    here = Path.cwd() if path and path.parent.resolve() != Path.cwd() else None
    teams = [_anchored(validated(Arm, {"team": team}).team, here) for team in teams]
    comms = _anchored(flags.comm or [], here)

    changes = {name: getattr(flags, name) for name in flags.model_fields_set}
    if flags.suite is not None or flags.scenario is not None:
        stale = ["suite", "scenario", "tasks"] + ["episodes"] * (flags.scenario is not None)
        changes = dict.fromkeys(stale) | changes
    if flags.suite:  # a name picks the file's task of that name, with its settings
        named = {task.name: task for task in file.suite or () if task.name}
        changes["suite"] = [
            named.get(t.suite, t) if isinstance(t.suite, str) and not t.name else t
            for t in flags.suite
        ]
    if flags.cross:
        changes["cross"] = _anchored(flags.cross, here)
    fixed = dotted(nested(flags.set))
    changes["sweep"] = {k: v for k, v in file.sweep.items() if k not in fixed} | flags.sweep

    team = teams[0] if teams else None
    if flags.arms:
        if len(comms) > 1:
            raise InputError("give arms, or a list of strategies that makes arms, but not both.")
        arms = {
            name: Arm(
                team=_anchored(arm.team, here) or team,
                comm=_anchored(arm.comm, here) or comms or None,
                set=nested(flags.set, arm.set),
            )
            for name, arm in flags.arms.items()
        }
    elif len(teams) > 1 or len(comms) > 1 or not file.arms:
        arms = _crossed(teams or [_shared_team(file)], comms or file.comm or [None], flags.set)
    else:
        arms = {
            name: Arm(team=team or arm.team, comm=comms or arm.comm, set=nested(arm.set, flags.set))
            for name, arm in file.arms.items()
        }
    if (baseline := as_spelt_in(arms, changes.get("baseline", file.baseline) or "")) in arms:
        changes["baseline"] = baseline
    if file.baseline not in arms and (flags.arms or teams or comms):
        changes.setdefault("baseline", None)  # it went with the file's arms
    if flags.arms or teams or comms or flags.cross:
        changes |= {"alone": None, "reported": {}}  # they speak of the file's arms
    changes["arms"] = {
        name: Arm(
            team=arm.team or file.team or DEFAULT_TEAM,
            comm=arm.comm or file.comm,
            set=nested(file.set, arm.set),
        )
        for name, arm in arms.items()
    }
    return file.model_copy(update=changes), path.parent if path else Path()


def with_paths_in(folder: Path, settings: Mapping[Any, Any]) -> dict[str, Any]:
    """Settings whose file names start from `folder`."""
    return {
        key: str(folder / value) if names_a_file(key, value) else value
        for key, value in dotted(nested(settings)).items()
    }


def names_a_file(setting: str, value: object) -> bool:
    if f".{setting}".endswith(".belief.prior"):
        return isinstance(value, str) and value not in NAMED_PRIORS
    if f".{setting}".endswith(".llm.cache_dir"):
        return isinstance(value, str) and not value.startswith("~")
    return (
        f".{setting}".endswith(".llm.prompts")
        and isinstance(value, str)
        and value not in (FULL, BRIEF)
    )


def installed() -> dict[str, Path]:
    """The experiments that come with pce, by name."""
    return {file.stem: file for file in Path(str(files("pce.configs"))).glob("*.yaml")}


def _find(path: Path) -> Path:
    """The file itself, or else the installed experiment of that name."""
    if path.is_file() or len(path.parts) > 1:
        return path
    if (name := path.name.removesuffix(".yaml")) in installed():
        return installed()[name]
    if path.suffix or path.exists():
        return path
    raise InputError(f"{path}: there is no such file or experiment. {suggest(name, installed())}")


def _read(path: Path) -> Description:
    document = read_document(path)
    with located(path):
        if not isinstance(document, dict) or tidy_keys(document).keys() & {"rooms", "plan"}:
            raise InputError("this is no experiment. To run a scenario file, use --scenario FILE.")
        version = tidy_keys(document).get("version")
        if isinstance(version, int) and version != VERSION:
            raise InputError(f"version: this pce reads version {VERSION} only. Upgrade pce.")
        file = validated(Description, document)
        if not isinstance(file.scenario, str | None):
            raise InputError("scenario: it should be the name of a file.")
        folder = path.parent
        file.scenario = file.scenario and folder / file.scenario
        for task in file.suite or ():
            task.suite = suite_from(folder, task.suite)
        parts: list[Arm] = [file, *file.arms.values()]
        for part in parts:
            part.set = with_paths_in(folder, part.set)
            for entry in part.team or ():
                if isinstance(entry, dict) and isinstance(entry.get("set"), dict):
                    entry["set"] = with_paths_in(folder, entry["set"])
        return file


def _anchored(names: Any, folder: Path | None) -> Any:
    """Names from outside the file, whose `file.py` must not be looked for beside the file."""
    if folder is None:
        return names
    if isinstance(names, list):
        return [_anchored(name, folder) for name in names]
    if isinstance(names, Mapping):
        return {key: _anchored(v, folder) if key != "set" else v for key, v in names.items()}
    return str(folder / names.strip()) if isinstance(names, str) and ".py:" in names else names


def _shared_team(file: Description) -> list[Any] | None:
    first, *others = [arm.team or file.team for arm in file.arms.values()] or [file.team]
    if any(team != first for team in others):
        raise InputError("comm: the file's arms have different teams. Name one with --team.")
    return first


def _crossed(
    teams: Sequence[Any], comms: Sequence[Any], settings: dict[Any, Any]
) -> dict[str, Arm]:
    """An arm for each team and strategy, named after what tells it from the others."""
    arms: dict[str, Arm] = {}
    for team in teams:
        for comm in comms:
            parts = [label(team or DEFAULT_TEAM)] if len(teams) > 1 or comm is None else []
            if comm is not None and (len(comms) > 1 or not parts):
                parts.append(label(comm))
            name = stem = printable(" ".join(parts))
            copies = 1
            while name in arms:
                name = f"{stem} ({(copies := copies + 1)})"
            arms[name] = validated(Arm, {"team": team, "comm": comm, "set": settings})
    return arms


def label(names: Any) -> str:
    """A short name for a team, or for its strategies."""
    parts = [name.get("policy") if isinstance(name, Mapping) else name for name in listed(names)]
    return ",".join(name_of(p).rpartition(":")[2] for p in parts if isinstance(p, str | type))
