"""Any file that holds scenarios: telling its kind, loading it, and converting it to our own."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, get_args

from pce.envs.errors import InputError, suggest
from pce.envs.formats.native.goal_text import parse_goal
from pce.envs.formats.native.read import build_scenario, read_fields
from pce.envs.formats.native.schema import ScenarioFile
from pce.envs.formats.native.write import scenario_to_data, to_yaml
from pce.envs.formats.other_simulators import other_format
from pce.envs.formats.virtualhome.episodes import GRAPH_KEYS, build_episode, read_episode
from pce.envs.formats.virtualhome.graph import Notes
from pce.envs.parsing.documents import read_document
from pce.envs.parsing.fields import located, printable, tidy_keys
from pce.envs.parsing.limits import MAX_SCENARIOS, at_most
from pce.envs.scenario import Scenario
from pce.envs.settings import Closable

_FOREIGN_KEYS = {"nodes", "task_goal", *GRAPH_KEYS}
_READABLE = (
    "Give a scenario file (with `version` and `rooms`), a Watch-And-Help task file or log (with "
    "`init_graph` or `init_unity_graph`), or a VirtualHome scene graph (with `nodes` and `edges`)."
)


@dataclass(frozen=True, slots=True)
class Loaded:
    """The scenarios of one file. `report` is one line on what was dropped or guessed, or empty."""

    scenarios: tuple[Scenario, ...]
    task_ids: tuple[int | None, ...]
    report: str = ""

    def select(self, task_ids: Iterable[int]) -> "Loaded":
        """Only the scenarios with these task ids, in the order asked for."""
        chosen = []
        for wanted in dict.fromkeys(task_ids):
            if wanted not in self.task_ids:
                there = [str(n) for n in dict.fromkeys(self.task_ids) if n is not None]
                listed = ", ".join(there[:50]) + (", ..." if there[50:] else "")
                fix = f"Choose from: {listed}." if there else "It has no task ids, so ask for none."
                raise InputError(f"tasks: the file has no task {wanted}. {fix}")
            chosen += [index for index, task in enumerate(self.task_ids) if task == wanted]
        return Loaded(
            tuple(self.scenarios[index] for index in chosen),
            tuple(self.task_ids[index] for index in chosen),
            self.report,
        )


class Imported(NamedTuple):
    """The files that hold the converted scenarios, and the report on reading them."""

    paths: tuple[Path, ...]
    report: str


def load_scenarios(
    path: str | PathLike[str],
    *,
    goal: Sequence[str] | None = None,
    seed: int = 0,
    closable: Closable = "all",
) -> Loaded:
    """Read our own file, a Watch-And-Help task file or log, or a VirtualHome scene graph.

    `goal` replaces the file's. A scene graph without one has it drawn from `seed`. With
    `closable="cwah"`, only C-WAH's seven classes of container have doors in a scene graph.
    """
    if closable not in (choices := get_args(Closable)):
        raise InputError(f"closable: {closable!r} is unknown. {suggest(closable, choices)}")
    document = read_document(path)
    notes: Notes = Counter()
    uses: Counter[str] = Counter()
    scenarios: dict[str, Scenario] = {}
    task_ids = []

    def unique(name: str) -> str:
        uses[name] += 1
        return name if uses[name] == 1 else f"{name}-{uses[name]}"

    with located(path):
        wishes = parse_goal([goal] if isinstance(goal, str) else goal) if goal else None
        records = _records(document)
        for number, item in enumerate(records):
            with located(f"episode[{number}]" if len(records) > 1 else ""):
                record = _recognised(item)
                if record.keys() & _FOREIGN_KEYS:
                    episode = read_episode(record)
                    task_id = episode.task_id
                    name = unique("scene" if task_id is None else f"task-{task_id}")
                    scenario = build_episode(episode, wishes, name, seed, closable, notes)
                else:
                    file = read_fields(record)
                    task_id = file.task_id
                    scenario = build_scenario(file, wishes, file.name or unique("scenario"))
                if scenarios.setdefault(scenario.name, scenario) is not scenario:
                    raise InputError(f"name: {scenario.name!r} is used twice. Change one.")
                task_ids.append(task_id)
    remarks = [f"{note} ({count:,})" if count > 1 else note for note, count in notes.items()]
    report = printable(f"{Path(path).name}: {'; '.join(remarks)}.") if remarks else ""
    return Loaded(tuple(scenarios.values()), tuple(task_ids), report)


def _records(document: object) -> Sequence[object]:
    records = document if isinstance(document, list | tuple) else [document]
    if not records:
        raise InputError("the list of episodes is empty. Give at least one.")
    at_most(MAX_SCENARIOS, len(records), "episodes")
    return records


def _recognised(item: object) -> dict[str, Any]:
    record = tidy_keys(item) if isinstance(item, dict) else {}
    if isinstance(graph := record.get("graph"), dict) and "nodes" in graph:
        record.setdefault(GRAPH_KEYS[0], graph)
    if record.keys() & _FOREIGN_KEYS:
        return record
    if other := other_format(item):
        raise InputError(f"this is {other}, a format that pce does not read. {_READABLE}")
    if "version" in record:
        return record
    if "plan" not in record and not isinstance(record.get("rooms"), list | dict):
        raise InputError(f"this is no scenario. {_READABLE}")
    # Adding a version would not help a file that only shares a field's name with ours.
    if unknown := [name for name in record if name not in ScenarioFile.model_fields]:
        raise InputError(
            f"this is no scenario that pce reads: it has no `version`, and the field "
            f"{unknown[0][:60]!r} is unknown. {_READABLE}"
        )
    return record


def import_file(
    path: str | PathLike[str],
    out_dir: str | PathLike[str],
    *,
    goal: Sequence[str] | None = None,
    seed: int = 0,
    closable: Closable = "all",
) -> Imported:
    """Write each scenario of a file as YAML. If any would replace another file, write none."""
    loaded, folder = load_scenarios(path, goal=goal, seed=seed, closable=closable), Path(out_dir)
    files: dict[Path, bytes] = {}
    for scenario, task_id in zip(loaded.scenarios, loaded.task_ids, strict=True):
        data = scenario_to_data(scenario)
        if task_id is not None:
            data = {"version": data["version"], "task_id": task_id} | data
        stem = re.sub(r"[^\w-]+", "-", scenario.name.lower()).strip("-")[:50] or "scenario"
        while (target := folder / f"{stem}.yaml") in files:
            stem += f"-{len(files)}"
        files[target] = to_yaml(data).encode()
    with located(folder):
        try:
            for target, text in files.items():
                if target.exists() and target.read_bytes() != text:
                    raise InputError(
                        f"{target.name} is there already, and differs. Nothing was written. "
                        "Remove it, or choose another folder."
                    )
            folder.mkdir(parents=True, exist_ok=True)
            for target, text in files.items():
                if not target.exists():
                    partial = target.with_suffix(".partial")  # a full disk leaves no half scenario
                    partial.write_bytes(text)
                    partial.replace(target)
        except OSError as error:
            raise InputError(
                f"cannot write here: {error.strerror}. Choose another folder."
            ) from None
    return Imported(tuple(files), loaded.report)
