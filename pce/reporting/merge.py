"""Results folders, joined: what may be paired, which arms are the same, and each row once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pce.envs.errors import InputError, suggest
from pce.envs.parsing.fields import as_spelt_in
from pce.reporting.tally import Tally
from pce.storage.compatibility import BEHAVIOUR, OWN_SOURCE, differences
from pce.storage.members import member_of
from pce.storage.results_reader import Results, Row, read_results, task_differences

OVERALL = "overall"

#: A sweep point: for each of its settings, the place of its value in `Joined.sweep`.
Point = tuple[tuple[str, int], ...]


@dataclass(slots=True)
class Joined:
    """The episodes of one task, or else of all its `parts` together."""

    source: str
    measure: str
    baseline: str
    arms: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sweep: dict[str, list[Any]] = field(default_factory=dict)
    tallies: dict[tuple[Point, str], Tally] = field(default_factory=dict)
    fingerprints: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: Each with what the report calls its arms.
    folders: list[tuple[Results, dict[str, str]]] = field(default_factory=list)
    task: Row = field(default_factory=lambda: {"set": {}})  # as a manifest describes it
    parts: list["Joined"] = field(default_factory=list)
    seeds: list[int] = field(default_factory=list)  # none with a scenario file
    benchmark: Row | None = None
    pairings: dict[str, list[str]] = field(default_factory=dict)  # by arm: matrix, row and column
    alone: str | None = None  # the arm against which every team is measured, if one is named
    reported: dict[str, dict[str, float]] = field(default_factory=dict)  # by heading and arm
    _members: dict[tuple[Point, str], list[dict[str, Any]]] = field(default_factory=dict)

    def values(self, point: Point) -> dict[str, Any]:
        return {setting: self.sweep[setting][place] for setting, place in point}

    def members(self, point: Point, arm: str) -> list[dict[str, Any]]:
        """Each agent's policy and settings."""
        if (point, arm) not in self._members:
            values = self.task["set"] | self.values(point)
            self._members[point, arm] = [
                {"policy": name} | member_of(self.fingerprints[arm], agent, values)
                for agent, name in enumerate(self.tallies[point, arm].team)
            ]
        return self._members[point, arm]

    def point(self, values: Mapping[str, Any]) -> Point:
        for setting, value in values.items():
            if value not in self.sweep.setdefault(setting, []):
                self.sweep[setting].append(value)
        return tuple((s, known.index(values[s])) for s, known in self.sweep.items() if s in values)


def join(folders: Sequence[Path], baseline: str | None) -> Joined:
    if not folders:
        raise InputError("give at least one results folder.")
    results = [read_results(path) for path in {path.resolve(): path for path in folders}.values()]
    first = results[0]
    tasks = _tasks(results)
    measures = {task["measure"] for task in tasks.values()}
    joined = Joined(
        OVERALL,
        "steps" if "steps" in measures else "progress",
        first.manifest["baseline"] if baseline is None else baseline,
    )
    joined.benchmark = next(filter(None, (r.manifest.get("benchmark") for r in results)), None)
    noted = (note for result in results for note in result.manifest.get("notes", ()))
    joined.notes += dict.fromkeys(noted)
    for result in results:
        for setting, values in result.manifest["sweep"].items():
            for value in values:
                joined.point({setting: value})
    names = _name_arms(joined, results)
    joined.folders = [(r, {a: names[r.folder, a] for a in r.manifest["arms"]}) for r in results]
    joined.baseline = as_spelt_in(joined.arms, joined.baseline)
    if joined.baseline not in joined.arms:
        hint = suggest(joined.baseline, joined.arms)
        raise InputError(f"baseline: no arm is called {joined.baseline!r}. {hint}")

    for result, labels in joined.folders:
        joined.alone = joined.alone or labels.get(result.manifest.get("alone") or "")
        for heading, figures in result.manifest.get("reported", {}).items():
            known = {labels[arm]: float(value) for arm, value in figures.items() if arm in labels}
            joined.reported.setdefault(heading, {}).update(known)
        arms = result.manifest["arms"].items()
        joined.pairings |= {
            labels[name]: arm["pairing"] for name, arm in arms if arm.get("pairing")
        }

    # The parts share the lists of arms, notes and seeds, the sweep and the fingerprints.
    parts = {
        name: replace(
            joined,
            source=name or task["source"]["scenario"] or "a scenario",
            measure=task["measure"],
            task=task,
            tallies={},
            parts=[],
            _members={},
        )
        for name, task in tasks.items()
    }
    _add_rows(joined, parts, results, names)
    joined.parts = [part for part in parts.values() if part.tallies]
    if not joined.parts:
        raise InputError(f"{first.folder}: it holds no episodes yet. Run the experiment first.")
    joined.notes += [f"{name} has no episodes yet." for name, p in parts.items() if not p.tallies]
    marks = [arm["fingerprint"] for result in results for arm in result.manifest["arms"].values()]
    if unlike := _unlike_behaviour(marks):
        joined.notes.append(f"The arms were run with different copies of pce: {unlike} differs.")
    for part in joined.parts:
        order = sorted(part.tallies, key=lambda key: (key[0], joined.arms.index(key[1])))
        part.tallies = {key: part.tallies[key] for key in order}
    if len(joined.parts) == 1:
        return joined.parts[0]
    _add_overall(joined)
    return joined


def _add_overall(joined: Joined) -> None:
    for key in joined.parts[0].tallies:
        tallies = [part.tallies[key] for part in joined.parts if key in part.tallies]
        if len(tallies) == len(joined.parts) and (tally := Tally.across(tallies)):
            joined.tallies[key] = tally
    keys = (key for part in joined.parts for key in part.tallies if key not in joined.tallies)
    for arm in dict.fromkeys(arm for _, arm in keys):
        joined.notes.append(
            f"{arm} has no overall figure until it has played a seed in every task."
        )


def _tasks(results: Sequence[Results]) -> dict[str, Row]:
    """Those of all the folders. Each folder must share one with another, and agree about it."""
    homes: dict[str, Results] = {}
    for result in results:
        others = [other for other in results if other is not result]
        if others and not any(result.tasks.keys() & other.tasks.keys() for other in others):
            raise _apart(others[0], result, min(others[0].tasks), min(result.tasks))
        for name, task in result.tasks.items():
            known = homes.setdefault(name, result).tasks[name]
            if task_differences(known, task) or known["measure"] != task["measure"]:
                raise _apart(result, homes[name], name, name)
    return {name: home.tasks[name] for name, home in homes.items()}


def _apart(one: Results, other: Results, its_task: str, other_task: str) -> InputError:
    return InputError(
        f"{one.folder} ran {_origin(one.tasks[its_task])}, and {other.folder} ran "
        f"{_origin(other.tasks[other_task])}. "
        "Their episodes cannot be paired: report them one at a time."
    )


def _unlike_behaviour(marks: Sequence[Mapping[str, Any]]) -> str | None:
    """A part of pce that is not the same in all the arms that may depend on it."""
    for name in sorted({name for mark in marks for name in mark}):
        # An arm from version 0.1.0 lists no behaviour, and so may depend on any.
        found = [m.get(name, 1) for m in marks if name in m or f"{BEHAVIOUR}rules" not in m]
        if name == OWN_SOURCE:
            found = [mark.get(name) for mark in marks]
        if name.startswith((BEHAVIOUR, OWN_SOURCE)) and found.count(found[0]) < len(found):
            return f"the {name}"
    return None


def _origin(task: Row) -> str:
    source, measure = task["source"], task["measure"]
    if source["suite"]:
        facts = [f"by {measure}", *(f"{name} = {value}" for name, value in task["set"].items())]
        suite = source["suite"] + (f" with digest {source['digest']}" if source["digest"] else "")
        return f"version {source['suite_version']} of the suite {suite} ({', '.join(facts)})"
    # A file is known by what it holds, whatever it was called.
    return f"the scenario file with digest {source['digest'] or source['scenario']} (by {measure})"


def _name_arms(joined: Joined, results: Sequence[Results]) -> dict[tuple[Path, str], str]:
    """What the report calls each folder's arms. Two are one only if name and fingerprint agree."""
    names: dict[tuple[Path, str], str] = {}
    variants: dict[str, dict[str, dict[str, Any]]] = {}
    for result in results:
        for name, arm in result.manifest["arms"].items():
            known, own = variants.setdefault(name, {}), arm["fingerprint"]
            label = next((k for k, other in known.items() if not differences(other, own)), None)
            if label is None:
                label = name
                while label in joined.arms:
                    label = f"{label} ({result.folder.resolve().name})"
                if known:
                    twin, other = next(iter(known.items()))
                    keys = sorted(differences(other, own))
                    joined.notes.append(
                        f"{label} is kept apart from {twin}: their fingerprints differ in "
                        f"{', '.join(keys[:5])}{' and more' * (len(keys) > 5)}."
                    )
                joined.arms.append(label)
            # What only this folder records, such as a further sweep point's file, counts from here.
            known[label] = joined.fingerprints[label] = own | known.get(label, {})
            names[result.folder, name] = label
    return names


def _add_rows(
    joined: Joined,
    parts: Mapping[str, Joined],
    results: Sequence[Results],
    names: Mapping[tuple[Path, str], str],
) -> None:
    """Tally each episode once."""
    suite = "" not in parts
    scenarios: dict[Any, int] = {}
    twice = 0
    # Errors are read in a second pass, so that an episode which finished elsewhere counts as such.
    for errors in (False, True):
        unfinished = {}
        for result in results:
            for row in result.rows:
                if (row["error"] is not None) != errors:
                    unfinished[result.folder] = result
                    continue
                key = joined.point(row["sweep"]), names[result.folder, row["arm"]]
                tallies = parts[result.task_of(row)].tallies
                if key not in tallies:
                    tallies[key] = Tally(row["team"], row["comm"])
                # A suite's seed makes the scenario. With a file, another seed is one more repeat.
                seed, repeat = row["seed"], row["repeat"]
                name, repeat = (seed, repeat) if suite else (row["scenario"], (seed, repeat))
                scenario = scenarios.setdefault(name, len(scenarios))
                try:
                    twice += not tallies[key].add(scenario, repeat, row)
                except (TypeError, AttributeError):
                    raise InputError(
                        f"{result.folder}: a figure of {row['arm']} on {row['scenario']} is not a "
                        "number. Delete that episode's line, and resume the run."
                    ) from None
        results = list(unfinished.values())
    joined.seeds += scenarios if suite else ()
    if twice:
        joined.notes.append(f"Episodes that appear more than once count once ({twice} left out).")
