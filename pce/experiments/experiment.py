"""An experiment with every name resolved and every value checked, ready to run."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from pce.envs.errors import InputError, suggest
from pce.envs.parsing.fields import located
from pce.envs.parsing.limits import at_most
from pce.envs.scenario import Scenario
from pce.envs.settings import Closable, dotted, nested
from pce.envs.suites import SUITES
from pce.episodes.source import Source
from pce.episodes.team import Team, refuse_unread
from pce.experiments import fingerprint
from pce.experiments.config import Description, SuiteTask, with_paths_in
from pce.experiments.loaded_files import LoadedFiles
from pce.experiments.pairings import Pairings, as_mapping
from pce.experiments.workers.job import PackedTeam
from pce.llm.settings import ModelSettings
from pce.policy.registry import name_of
from pce.settings import settings_from
from pce.storage.results_reader import Row, with_tasks

MAX_CELLS = 10_000
_NO_SOURCE: Row = dict.fromkeys(("suite", "suite_version", "scenario", "digest"))


@dataclass(frozen=True, slots=True)
class Cell:
    """An arm in one task, at one point of the sweep."""

    task: str  # empty with a scenario file
    arm: str
    point: dict[str, Any]
    team: Team
    source: Source  # the same in all of a task, but for the settings `goal` and `closable`
    packed: PackedTeam

    @property
    def place(self) -> Row:
        """The fields of a row that say where in the experiment it belongs."""
        suite = self.source.suite and self.source.suite.name
        return {"suite": suite, "task": self.task, "arm": self.arm, "sweep": self.point}

    @property
    def models(self) -> list[ModelSettings]:
        return [m.settings.llm for m in self.team.members if m.settings.llm.model]


class Key(NamedTuple):
    """What tells an episode from all others in a results folder."""

    seed: int
    scenario: str  # empty in a suite, where the seed says all
    repeat: int
    task: str
    point: str
    arm: str

    @staticmethod
    def of(row: Row, only_task: str) -> "Key":
        """A row names its task only in a folder that has `tasks`."""
        task = row.get("task", only_task)
        name = "" if task else row["scenario"]
        return Key(row["seed"], name, row["repeat"], task, point_text(row["sweep"]), row["arm"])


class Slot(NamedTuple):
    """An episode that the experiment asks for."""

    cell: Cell
    number: int  # of the scenario
    repeat: int

    @property
    def key(self) -> Key:
        cell, source = self.cell, self.cell.source
        name = "" if source.suite else source.scenarios[self.number].name
        seed = source.seed_of(self.number)
        return Key(seed, name, self.repeat, cell.task, point_text(cell.point), cell.arm)


@dataclass(frozen=True, slots=True)
class Experiment:
    cells: tuple[Cell, ...]
    repeats: int
    baseline: str | None  # as asked for; the manifest always names one
    manifest: dict[str, Any]
    loaded: LoadedFiles
    forecast: bool = False  # whether its cost is printed before it runs

    @property
    def source(self) -> Source:
        return self.cells[0].source

    @property
    def has_model(self) -> bool:
        return any(cell.models for cell in self.cells)

    @property
    def may_pay(self) -> bool:
        return any(llm.cache != "replay" for cell in self.cells for llm in cell.models)

    def __len__(self) -> int:
        return len(self.source) * self.repeats * len(self.cells)

    def __iter__(self) -> Iterator[Slot]:
        """A scenario across all arms before the next, so that a stopped run leaves fair pairs."""
        for number in range(len(self.source)):
            for repeat in range(self.repeats):
                for cell in self.cells:
                    yield Slot(cell, number, repeat)

    @staticmethod
    def of(
        plan: Description,
        folder: Path,
        suite_episodes: int,
        pairings: Pairings,
        standard: Description | None,
    ) -> "Experiment":
        """Raises `InputError` for anything that would stop an arm from starting."""
        named = [("baseline", plan.baseline), ("alone", plan.alone)]
        named += [(f"reported.{key}", arm) for key, arms in plan.reported.items() for arm in arms]
        for field, arm_name in named:
            if arm_name is not None and arm_name not in plan.arms:
                hint = suggest(arm_name, plan.arms)
                raise InputError(f"{field}: no arm is called {arm_name!r}. {hint}")
        sweep = {setting: _values(setting, vs, folder) for setting, vs in plan.sweep.items()}
        tasks = _tasks(plan, folder)
        if clashes := [(n, key) for n, task in tasks.items() for key in task.set if key in sweep]:
            raise InputError(
                "sweep.{1}: the task {0} sets this itself. Drop one.".format(*clashes[0])
            )
        at_most(MAX_CELLS, size := len(plan.arms) * len(tasks), "arms in all the tasks")
        for values in sweep.values():
            at_most(MAX_CELLS, size := size * len(values), "or more arms and sweep points")
        points = [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]

        @cache
        def source(task: str, goal: tuple[str, ...] | None, closable: Closable) -> Source:
            episodes = plan.episodes or (None if plan.scenario else suite_episodes)
            return Source.of(
                tasks[task].suite,
                plan.scenario,
                plan.tasks,
                seed=plan.seed,
                episodes=episodes,
                goal=goal,
                closable=closable,
            )

        cells = []
        for task, point, (name, arm) in product(tasks, points, plan.arms.items()):
            where = f"arms.{name}" if len(plan.arms) > 1 else ""
            where += f" on {task}" * (len(tasks) > 1)
            with located(where.strip()):
                settings = settings_from(arm.set, with_paths_in(folder, tasks[task].set | point))
                team = Team.of(arm.team or (), arm.comm, settings, folder)
                packed = PackedTeam.of(team)
            scenarios = source(task, settings.goal, settings.closable)
            with located(where.strip()):
                scenarios.check_team(len(team.members), settings.rules.goals)
            cells.append(Cell(task, name, point, team, scenarios, packed))
        _check_cap(cells)
        refuse_unread(cell.team for cell in cells)
        members = [member.settings.llm for cell in cells for member in cell.team.members]
        if any(llm.base_url for llm in members) and not any(llm.model for llm in members):
            raise InputError("a server is named, but no model. Add --model NAME.")

        arms, loaded = {}, LoadedFiles()
        # An arm is recorded as it is before the sweep, but some cannot exist without a model.
        models = {key: value for key, value in points[0].items() if key.endswith("llm.model")}
        for name, arm in plan.arms.items():
            team = Team.of(arm.team or (), arm.comm, settings_from(arm.set, models), folder)
            files = {p: b for c in cells if c.arm == name for p, b in c.packed.contents.items()}
            marks = fingerprint.of_arm(team, list(sweep), files)
            for cell in (cell for cell in cells if cell.arm == name):
                own = tasks[cell.task].set | cell.point
                marks |= fingerprint.of_members(cell.team, own, files, loaded)
                marks |= fingerprint.of_houses(cell.team, cell.source)
            if plan.scenario and ("rules.goals" in sweep or team.settings.rules.goals == "private"):
                marks["owners of the goal"] = fingerprint.of_owners(_whole_file(plan, cells[0]))
            arms[name] = {
                "team": [member.policy_name for member in team.members],
                "comm": [member.strategy_name for member in team.members],
                "settings": json.loads(json.dumps(team.settings.model_dump(), default=repr)),
                "fingerprint": marks,
            } | ({"pairing": pairings[name]} if name in pairings else {})
        manifest: Row = {
            "versions": {name: version(name) for name in ("pce-sim", "numpy")},
            "baseline": plan.baseline or next(iter(arms)),
            "sweep": sweep,
            "arms": arms,
            "notes": list(plan.notes),
        }
        manifest |= {"alone": plan.alone} if plan.alone else {}
        manifest |= {"reported": plan.reported} if plan.reported else {}
        if standard:
            manifest["benchmark"] = _standard(standard, folder)
        described = {name: _described(task, plan.seed) for name, task in tasks.items() if name}
        manifest = with_tasks(manifest, described or {"": _described_file(plan, cells[0])})
        return Experiment(
            tuple(cells), plan.repeats, plan.baseline, manifest, loaded, plan.forecast
        )


def _tasks(plan: Description, folder: Path) -> dict[str, SuiteTask]:
    """By name, each with its suite found and its settings as a manifest holds them."""
    if plan.scenario is not None:
        return {"": SuiteTask(suite=plan.suite and plan.suite[0].suite)}
    tasks: dict[str, SuiteTask] = {}
    for task in plan.suite or [SuiteTask()]:
        suite = Source.of(task.suite).suite
        assert suite
        name = task.name or suite.name
        if name in tasks:
            raise InputError(f"suite: {name!r} is given twice. Keep one, or give each a name.")
        if name == "overall" and len(plan.suite or ()) > 1:
            raise InputError("suite: the tables use the name 'overall'. Choose another.")
        given = dotted(nested(task.set)).items()
        own = {key: _values(key, [v], folder, f"suite.{name}.set")[0] for key, v in given}
        tasks[name] = SuiteTask(suite=suite, set=own)
    return tasks


def _described(task: SuiteTask, seed: int) -> Row:
    suite = task.suite
    source = _NO_SOURCE | {"suite": suite.name, "suite_version": suite.version}
    source["digest"] = fingerprint.of_suite(suite)
    return {"source": source, "measure": suite.scenario(seed).measure, "set": task.set}


def _described_file(plan: Description, cell: Cell) -> Row:
    name = getattr(plan.scenario, "name", None) or Path(plan.scenario).name
    digest = fingerprint.of_scenarios(_whole_file(plan, cell))
    source = _NO_SOURCE | {"scenario": name, "digest": digest}
    return {"source": source, "measure": cell.source.scenario(0).measure, "set": {}}


def _standard(plan: Description, folder: Path) -> Row:
    """What a report needs in order to tell whether it shows the benchmark's standard run."""
    assert plan.benchmark
    arm = next(iter(plan.arms.values()))
    tasks = _tasks(plan, folder)
    for task in tasks.values():  # an installed suite may have taken the name of a built-in one
        task.suite = SUITES.get(task.suite.name, task.suite)
    return plan.benchmark.model_dump() | {
        "seed": plan.seed,
        "episodes": plan.episodes,
        "repeats": plan.repeats,
        "team": [name_of(as_mapping(entry)["policy"]) for entry in arm.team or ()],
        "set": {key: _values(key, [v], folder, "set")[0] for key, v in dotted(arm.set).items()},
        "tasks": {name: _described(task, plan.seed) for name, task in tasks.items()},
    }


def _check_cap(cells: list[Cell]) -> None:
    cap = cells[0].team.settings.cap
    for cell in cells:
        if cell.team.settings.cap != cap:
            raise InputError("cap: it holds for the whole run. Set it once, in no arm or sweep.")
        for model in cell.models:
            cap.check(model)


def point_text(point: Mapping[str, Any]) -> str:
    return json.dumps(point, sort_keys=True)


def _values(setting: str, written: list[Any], folder: Path, field: str = "sweep") -> list[Any]:
    """A sweep's values as rows hold them: `0`, `0.0` and `"0"` are one value."""
    values: list[Any] = []
    with located(f"{field}.{setting}"):
        if not written:
            raise InputError("give at least one value, as in [0, 0.5].")
        for value in written:
            value = value.strip() if isinstance(value, str) else value
            tree = settings_from(with_paths_in(folder, {setting: value})).model_dump()
            resolved = dotted(tree).get(setting)
            try:
                number = isinstance(resolved, int | float)
                value = json.loads(json.dumps(resolved if number else value, allow_nan=False))
            except (TypeError, ValueError):
                raise InputError(f"{value!r:.60} is no number, text or list of them.") from None
            if value in values:
                raise InputError(f"the value {value!r:.60} is given twice. Keep one.")
            values.append(value)
    return values


def _whole_file(plan: Description, cell: Cell) -> tuple[Scenario, ...]:
    """Digests are of all of a file as it is, so that tasks and arms can be added later."""
    settings = cell.team.settings
    if plan.tasks or plan.episodes or settings.closable != "all":
        return Source.of(scenario=plan.scenario, seed=plan.seed, goal=settings.goal).scenarios
    return cell.source.scenarios
