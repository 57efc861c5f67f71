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
from pce.envs.settings import Closable, dotted
from pce.episodes.source import Source
from pce.episodes.team import Team, refuse_unread
from pce.experiments import fingerprint
from pce.experiments.config import Description, with_paths_in
from pce.experiments.loaded_files import LoadedFiles
from pce.experiments.workers.job import PackedTeam
from pce.llm.settings import ModelSettings
from pce.settings import settings_from
from pce.storage.results_reader import RESULTS, Row

MAX_CELLS = 10_000


@dataclass(frozen=True, slots=True)
class Cell:
    """An arm at one point of the sweep."""

    arm: str
    point: dict[str, Any]
    team: Team
    source: Source  # the same in every cell, but for the settings `goal` and `closable`
    packed: PackedTeam

    @property
    def models(self) -> list[ModelSettings]:
        return [m.settings.llm for m in self.team.members if m.settings.llm.model]


class Key(NamedTuple):
    """What tells an episode from all others in a results folder."""

    seed: int
    scenario: str  # empty in a suite, where the seed says all
    repeat: int
    point: str
    arm: str

    @staticmethod
    def of(row: Row, suite: bool) -> "Key":
        name = "" if suite else row["scenario"]
        return Key(row["seed"], name, row["repeat"], point_text(row["sweep"]), row["arm"])


class Slot(NamedTuple):
    """An episode that the experiment asks for."""

    cell: Cell
    number: int  # of the scenario
    repeat: int

    @property
    def key(self) -> Key:
        cell, source = self.cell, self.cell.source
        name = "" if source.suite else source.scenarios[self.number].name
        return Key(source.seed_of(self.number), name, self.repeat, point_text(cell.point), cell.arm)


@dataclass(frozen=True, slots=True)
class Experiment:
    cells: tuple[Cell, ...]
    repeats: int
    baseline: str | None  # as asked for; the manifest always names one
    manifest: dict[str, Any]
    loaded: LoadedFiles

    @property
    def source(self) -> Source:
        return self.cells[0].source

    @property
    def has_model(self) -> bool:
        return any(cell.models for cell in self.cells)

    def __len__(self) -> int:
        return len(self.source) * self.repeats * len(self.cells)

    def __iter__(self) -> Iterator[Slot]:
        """A scenario across all arms before the next, so that a stopped run leaves fair pairs."""
        for number in range(len(self.source)):
            for repeat in range(self.repeats):
                for cell in self.cells:
                    yield Slot(cell, number, repeat)

    @staticmethod
    def of(plan: Description, folder: Path, suite_episodes: int) -> "Experiment":
        """Raises `InputError` for anything that would stop an arm from starting."""
        if plan.baseline is not None and plan.baseline not in plan.arms:
            hint = suggest(plan.baseline, plan.arms)
            raise InputError(f"baseline: no arm is called {plan.baseline!r}. {hint}")
        sweep = {setting: _values(setting, vs, folder) for setting, vs in plan.sweep.items()}
        size = len(plan.arms)
        for values in sweep.values():
            at_most(MAX_CELLS, size := size * len(values), "or more arms and sweep points")
        points = [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]

        @cache
        def source(goal: tuple[str, ...] | None, closable: Closable) -> Source:
            episodes = plan.episodes or (None if plan.scenario else suite_episodes)
            return Source.of(
                plan.suite,
                plan.scenario,
                plan.tasks,
                seed=plan.seed,
                episodes=episodes,
                goal=goal,
                closable=closable,
            )

        cells = []
        for point, (name, arm) in product(points, plan.arms.items()):
            where = f"arms.{name}" if len(plan.arms) > 1 else ""
            with located(where):
                settings = settings_from(arm.set, with_paths_in(folder, point))
                team = Team.of(arm.team or (), arm.comm, settings, folder)
                packed = PackedTeam.of(team)
            scenarios = source(settings.goal, settings.closable)
            with located(where):
                scenarios.check_team(len(team.members), settings.rules.goals)
            cells.append(Cell(name, point, team, scenarios, packed))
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
                marks |= fingerprint.of_members(cell.team, cell.point, files, loaded)
            if plan.scenario and ("rules.goals" in sweep or team.settings.rules.goals == "private"):
                marks["owners of the goal"] = fingerprint.of_owners(_whole_file(plan, cells[0]))
            arms[name] = {
                "team": [member.policy_name for member in team.members],
                "comm": [member.strategy_name for member in team.members],
                "settings": json.loads(json.dumps(team.settings.model_dump(), default=repr)),
                "fingerprint": marks,
            }
        manifest = {
            **RESULTS.header,
            "versions": {name: version(name) for name in ("pce-sim", "numpy")},
            "source": _origin(plan, cells[0]),
            "measure": cells[0].source.scenario(0).measure,
            "baseline": plan.baseline or next(iter(arms)),
            "sweep": sweep,
            "arms": arms,
            "notes": list(plan.notes),
        }
        return Experiment(tuple(cells), plan.repeats, plan.baseline, manifest, loaded)


def _check_cap(cells: list[Cell]) -> None:
    cap = cells[0].team.settings.cap
    for cell in cells:
        if cell.team.settings.cap != cap:
            raise InputError("cap: it holds for the whole run. Set it once, in no arm or sweep.")
        for model in cell.models:
            cap.check(model)


def point_text(point: Mapping[str, Any]) -> str:
    return json.dumps(point, sort_keys=True)


def _values(setting: str, written: list[Any], folder: Path) -> list[Any]:
    """A sweep's values as rows hold them: `0`, `0.0` and `"0"` are one value."""
    values: list[Any] = []
    with located(f"sweep.{setting}"):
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


def _origin(plan: Description, cell: Cell) -> dict[str, Any]:
    suite = cell.source.suite
    blank: dict[str, Any] = dict.fromkeys(("suite", "suite_version", "scenario", "digest"))
    if suite:
        digest = fingerprint.of_suite(suite)
        return blank | {"suite": suite.name, "suite_version": suite.version, "digest": digest}
    name = getattr(plan.scenario, "name", None) or Path(plan.scenario).name
    return blank | {"scenario": name, "digest": fingerprint.of_scenarios(_whole_file(plan, cell))}


def _whole_file(plan: Description, cell: Cell) -> tuple[Scenario, ...]:
    """Digests are of all of a file as it is, so that tasks and arms can be added later."""
    settings = cell.team.settings
    if plan.tasks or plan.episodes or settings.closable != "all":
        return Source.of(scenario=plan.scenario, seed=plan.seed, goal=settings.goal).scenarios
    return cell.source.scenarios
