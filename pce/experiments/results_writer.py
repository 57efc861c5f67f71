"""Writing a results folder, so that a run may stop at any moment and be resumed."""

import hashlib
import json
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from errno import EDQUOT, ENOSPC
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from pce.envs.errors import InputError, suggest
from pce.envs.parsing.fields import as_spelt_in
from pce.experiments.experiment import Experiment, Key, point_text
from pce.storage.companions import beside
from pce.storage.compatibility import differences
from pce.storage.files import replace_file
from pce.storage.results_reader import (
    EPISODES,
    ERRORS,
    MANIFEST,
    TRACES,
    Results,
    Row,
    read_lines,
    read_results,
    task_differences,
    tasks_in,
    with_tasks,
)
from pce.storage.study_folder import is_study

_LOCK = ".lock"
_PLAIN_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,39}")
_MOST_DIFFERENCES = 8


class Store:
    """An open results folder. It holds where each row lies, and never the rows themselves."""

    def __init__(self, folder: Path, experiment: Experiment, redo: Sequence[str]) -> None:
        self.folder, self._experiment = folder, experiment
        self._offsets: dict[Key, int] = {}
        self.manifest = experiment.manifest
        failed = self._resume(read_results(folder), redo) if _has_results(folder) else set()
        self.any_finished = len(self._offsets) > len(failed)
        replace_file(folder / MANIFEST, [json.dumps(self.manifest, indent=2).encode(), b"\n"])
        for name in (EPISODES, ERRORS):
            (folder / name).touch()

    def __contains__(self, key: Key) -> bool:
        return key in self._offsets

    def row(self, key: Key) -> Row:
        return dict(json.loads(next(self._lines([key]))))

    def add(
        self,
        row: Row,
        trace: bytes | None = None,
        exchanges: bytes | None = None,
        traceback: str | None = None,
    ) -> None:
        """The row is written last: an episode without one is run again."""
        if "tasks" not in self.manifest:
            del row["task"]
        row["trace"] = trace and _trace_path(row)
        if trace:
            path = self.folder / row["trace"]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(trace)
            if exchanges:
                beside(path).write_bytes(exchanges)
        if traceback is not None:
            fields = ("suite", "task", "arm", "sweep", "scenario", "seed", "repeat", "error")
            entry = {name: row[name] for name in fields if name in row}
            self._append(ERRORS, entry | {"traceback": traceback})
        self._offsets[Key.of(row, self._experiment.cells[0].task)] = self._append(EPISODES, row)
        self.any_finished |= traceback is None

    def sort(self) -> None:
        """Put the rows in an order that owes nothing to workers or interruptions."""
        names = {s.name: n for n, s in enumerate(self._experiment.source.scenarios)}
        tasks = {name: n for n, name in enumerate(tasks_in(self.manifest))}
        points = {point_text(c.point): n for n, c in enumerate(self._experiment.cells)}
        arms = {name: n for n, name in enumerate(self.manifest["arms"])}

        def place(key: Key) -> tuple[Any, ...]:
            scenario = key.seed, names.get(key.scenario, -1), key.scenario
            point = points.get(key.point, -1), key.point
            return scenario, key.repeat, tasks[key.task], point, arms[key.arm]

        if (keys := sorted(self._offsets, key=place)) != list(self._offsets):
            self._rewrite(zip(keys, self._lines(keys), strict=True))

    def _resume(self, old: Results, redo: Sequence[str]) -> set[Key]:
        """Check the folder against the experiment, and drop what will be run again.

        Nothing changes on the disk before all is checked. Returns the failed episodes that stay.
        """
        failed, numbers = set(), {}
        for number, row in old.numbered_rows():
            if row["arm"] not in redo:
                key = Key.of(row, old.task_of(row))
                numbers[key] = number
                if row["error"] is not None:
                    failed.add(key)
        # An arm in which no episode finished has nothing that new results could be mixed with.
        proven = {key.arm for key in numbers if key not in failed}
        kept = {name: arm for name, arm in old.manifest["arms"].items() if name in proven}
        if kept:
            self._refuse_changes(old.manifest, kept)
            self.manifest = _joined(old.manifest, kept, self._experiment)
        dropped = {key for key in failed if key.arm not in kept}
        if failed:
            dropped.update(key for slot in self._experiment if (key := slot.key) in failed)
        failed -= dropped
        errors = {_error_key(e, old): e for _, e in read_lines(self.folder / ERRORS)}

        (self.folder / EPISODES).touch()
        staying = {number: key for key, number in numbers.items() if key not in dropped}
        rows = read_lines(self.folder / EPISODES)

        def line(key: Key, row: Row) -> bytes:
            """When a folder of one suite gains another, its rows come to say which is theirs."""
            if "tasks" in self.manifest:
                row |= {"suite": old.tasks[key.task]["source"]["suite"], "task": key.task}
            return _line(row)

        self._rewrite((staying[n], line(staying[n], row)) for n, row in rows if n in staying)
        kept_errors = (line(key, e) for key, e in errors.items() if key and key in failed)
        replace_file(self.folder / ERRORS, kept_errors)
        for name in old.manifest["arms"].keys() - kept.keys():
            if (traces := self.folder / TRACES / _file_name(name)).is_dir():
                shutil.rmtree(traces)
        return failed

    def _refuse_changes(self, old: Mapping[str, Any], kept: Mapping[str, Any]) -> None:
        new = self._experiment.manifest
        before, now = tasks_in(old), tasks_in(new)
        # Suites may be added, but an experiment with none of the folder's is another experiment.
        pairs = [(name, name) for name in now if name in before] or [(min(before), min(now))]
        other = [change for a, b in pairs for change in task_differences(before[a], now[b])]
        if other or not before.keys() & now.keys():
            other = other or [f"they are of {', '.join(before)}"]
            raise InputError(
                f"{self.folder}: its results are of other scenarios ({'; '.join(other)}). "
                "Choose another folder, or discard them with --redo for each arm."
            )
        changed = {
            name: [*changes.values()]
            for name, arm in new["arms"].items()
            if name in kept
            and (changes := differences(kept[name]["fingerprint"], arm["fingerprint"]))
        }
        if changed:
            lines = [f"  {n}: {c}\n" for n, cs in changed.items() for c in cs[:_MOST_DIFFERENCES]]
            flags = " ".join(f"--redo {shlex.quote(name)}" for name in changed)
            raise InputError(
                f"{self.folder}: an arm has changed since its results were written.\n"
                f"{''.join(lines)}To go on, restore the earlier settings (with --set), files or "
                f"version of pce ({old['versions'].get('pce-sim')}). Otherwise choose another "
                f"folder, or discard those results with {flags}"
            )
        if old["sweep"].keys() != new["sweep"].keys():
            raise InputError(
                f"{self.folder}: its results sweep {', '.join(old['sweep']) or 'nothing'}. "
                "Give new arms the same sweep, or choose another folder."
            )

    def _append(self, name: str, record: Row) -> int:
        with (self.folder / name).open("ab") as file:
            offset = file.tell()
            file.write(_line(record))
        return offset

    def _lines(self, keys: Iterable[Key]) -> Iterator[bytes]:
        with (self.folder / EPISODES).open("rb") as file:
            for key in keys:
                file.seek(self._offsets[key])
                yield file.readline().rstrip() + b"\n"

    def _rewrite(self, rows: Iterable[tuple[Key, bytes]]) -> None:
        """Rewrite the file with just these rows, which also sheds a torn last line."""
        offsets: dict[Key, int] = {}

        def lines() -> Iterator[bytes]:
            offset = 0
            for key, line in rows:
                offsets[key], offset = offset, offset + len(line)
                yield line

        replace_file(self.folder / EPISODES, lines())
        self._offsets = offsets


@contextmanager
def opened(folder: Path, experiment: Experiment, redo: Sequence[str]) -> Iterator[Store]:
    """The folder, locked until the block ends or the process does."""
    redo = [as_spelt_in(experiment.manifest["arms"], name) for name in redo]
    for name in redo:
        if name not in (arms := experiment.manifest["arms"]):
            raise InputError(f"redo: no arm is called {name!r}. {suggest(name, arms)}")
    if is_study(folder):
        raise InputError(f"{folder}: it holds a study. Choose another folder.")
    with locked(folder):
        yield Store(folder, experiment, redo)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make a folder, and keep other runs out of it. One with damaged results is left untouched."""
    lock = FileLock(folder / _LOCK, blocking=False)
    try:
        if _has_results(folder):
            read_results(folder)
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"{folder}: another run is writing here. Wait for it, or choose another folder."
        ) from None
    except OSError as error:
        if error.errno in (ENOSPC, EDQUOT):
            raise
        raise InputError(
            f"{folder}: cannot write here: {error.strerror}. Choose another folder."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _error_key(entry: Any, results: Results) -> Key | None:
    try:
        return Key.of(entry, results.task_of(entry))
    except (AttributeError, KeyError, TypeError):
        return None


def _has_results(folder: Path) -> bool:
    return any((folder / name).exists() for name in (MANIFEST, EPISODES, ERRORS))


def _joined(old: Mapping[str, Any], kept: Mapping[str, Any], experiment: Experiment) -> Row:
    """The experiment's manifest, with the arms and sweep values that only the folder has."""
    new = experiment.manifest
    others = {name: arm for name, arm in kept.items() if name not in new["arms"]}
    arms = others | {
        name: kept.get(name, {})
        | arm
        | {"fingerprint": kept.get(name, arm)["fingerprint"] | arm["fingerprint"]}
        for name, arm in new["arms"].items()
    }
    sweep = {}
    for setting, values in new["sweep"].items():
        before = old["sweep"][setting]
        covered = all(value in values for value in before)
        sweep[setting] = values if covered else before + [v for v in values if v not in before]
    baseline = old["baseline"] if others and old["baseline"] in arms else new["baseline"]
    notes = list(dict.fromkeys([*(old.get("notes", ()) if others else ()), *new["notes"]]))
    baseline = experiment.baseline or baseline
    versions = {  # all that have written here
        package: ", ".join(dict.fromkeys([*old["versions"].get(package, now).split(", "), now]))
        for package, now in new["versions"].items()
    }
    joined = {"versions": versions, "arms": arms, "sweep": sweep, "baseline": baseline}
    if benchmark := new.get("benchmark") or old.get("benchmark"):
        joined["benchmark"] = benchmark
    joined |= {k: old[k] for k in ("alone", "reported") if others and k in old and k not in new}
    earlier, tasks = tasks_in(old), tasks_in(new)
    tasks = tasks if earlier.keys() <= tasks.keys() else earlier | tasks
    return with_tasks(new | joined | {"notes": notes}, tasks)


def _line(record: Row) -> bytes:
    return json.dumps(record).encode() + b"\n"


def _trace_path(row: Row) -> str:
    point = [_file_name(point_text(row["sweep"]))] if row["sweep"] else []
    if row.get("task", row["suite"]) != row["suite"]:
        point.insert(0, _file_name(row["task"]))
    name = f"{_file_name(row['scenario'])}.s{row['seed']}.r{row['repeat']}.json.gz"
    return "/".join([TRACES, _file_name(row["arm"]), *point, name])


def _file_name(name: str) -> str:
    """A name that is harmless on every file system, and different for each `name`."""
    if _PLAIN_NAME.fullmatch(name):
        return name
    gist = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-")
    return f"{gist}+{hashlib.sha256(ascii(name).encode()).hexdigest()[:10]}"
