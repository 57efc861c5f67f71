"""One episode as a job, which needs nothing from the disk of the machine that made it."""

import json
import os
import pickle
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import cloudpickle  # type: ignore[import-untyped]

from pce.behaviour import BRIEF, FULL
from pce.clock import Halt, excused
from pce.envs.errors import InputError
from pce.envs.parsing.python_files import FILES, run_source
from pce.envs.scenario import Scenario
from pce.envs.streams import Streams
from pce.envs.suites import Suite
from pce.episodes.episode import Episode, Result, play_out
from pce.episodes.source import Source
from pce.episodes.team import Team
from pce.mind.prior import NAMED_PRIORS
from pce.policy.isolation import SameFolder, process_restored
from pce.storage.companions import EXCHANGES

Traces = Literal["all", "failures", "none"]

_USED = (
    *("llm_calls", "prompt_tokens", "completion_tokens", "cached_tokens", "reasoning_tokens"),
    *("money", "stages"),
)


@dataclass(frozen=True, slots=True)
class PackedTeam:
    """A team, with the code and the files that it needs."""

    team: bytes
    sources: tuple[tuple[str, bytes], ...]
    files: dict[str, bytes]
    templates: dict[str, bytes]  # by folder. A run with a model stays on its machine

    @property
    def contents(self) -> dict[str, bytes]:
        return self.files | self.templates

    @staticmethod
    def of(team: Team) -> "PackedTeam":
        try:
            packed: bytes = cloudpickle.dumps(team)  # a script's or notebook's classes go by value
        except Exception as error:
            raise InputError(
                f"the team cannot be sent to a worker: {error}. Build such things in reset(), or "
                "put the class in a file and name it as file.py:Class."
            ) from error
        priors = {member.settings.belief.prior for member in team.members} - {*NAMED_PRIORS}
        sources = tuple(source for name, source in FILES.items() if name.encode() in packed)
        files = {path: Path(path).read_bytes() for path in sorted(priors)}
        models = [member.settings.llm for member in team.members if member.settings.llm.model]
        templates = {
            llm.prompts: _templates(llm.prompts)
            for llm in models
            if llm.prompts and llm.prompts not in (FULL, BRIEF)
        }
        return PackedTeam(packed, sources, files, templates)

    @contextmanager
    def opened(self) -> Iterator[Team]:
        try:
            with excused(), SameFolder():  # or a worker's first episode would pay for every import
                for path, source in self.sources:
                    run_source(path, source)
                team: Team = _unpickled(self.team)
        except (Exception, SystemExit) as error:
            raise Halt(
                f"a worker cannot load the team: {type(error).__name__}: {error}. Install what it "
                "imports on every worker, or put the class in a file and name it as file.py:Class."
            ) from error
        for name, templates in self.templates.items():
            if _templates(name) != templates:
                raise Halt(f"{name}: a template has changed since the run began.")
        if all(Path(p).is_file() and Path(p).read_bytes() == b for p, b in self.files.items()):
            yield team
            return
        with TemporaryDirectory(prefix="pce-") as folder:
            members = []
            for agent, member in enumerate(team.members):
                if (prior := member.settings.belief.prior) in self.files:
                    copy = Path(folder, f"{agent}{Path(prior).suffix}")
                    copy.write_bytes(self.files[prior])
                    belief = member.settings.belief.model_copy(update={"prior": str(copy)})
                    settings = member.settings.model_copy(update={"belief": belief})
                    member = replace(member, settings=settings)
                members.append(member)
            yield replace(team, members=tuple(members))


@dataclass(frozen=True, slots=True)
class Finished:
    row: dict[str, Any]
    trace: bytes | None = None
    exchanges: bytes | None = None

    @staticmethod
    def of(result: Result, traces: Traces) -> "Finished":
        row = json.loads(json.dumps(result.row(), allow_nan=False))
        if not result.trace or traces == "none" or (result.success and traces != "all"):
            return Finished(row)
        asked = {"exchanges": result.exchanges}
        exchanges = EXCHANGES.packed(asked) if result.exchanges else None
        return Finished(row, result.trace.to_bytes(), exchanges)


@dataclass(frozen=True, slots=True)
class Failed:
    """The policy's fault. Two episodes that fail in the same way have the same `kind`."""

    kind: str
    error: str
    traceback: str
    used: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Job:
    packed: PackedTeam
    scenario: Suite | bytes  # pickled, unless it is of a built-in suite
    seed: int
    repeat: int
    traces: Traces

    @staticmethod
    def of(packed: PackedTeam, source: Source, number: int, repeat: int, traces: Traces) -> "Job":
        suite = source.suite
        scenario = suite if isinstance(suite, Suite) else pickle.dumps(source.scenario(number))
        return Job(packed, scenario, source.seed_of(number), repeat, traces)

    def run(self) -> Finished | Failed:
        """What this raises is not the policy's fault, and ends the run."""
        with excused():
            scenario = _scenario(self.scenario, self.seed)
        with self.packed.opened() as team:
            episode = None
            try:
                with process_restored(Streams(self.seed, self.repeat, scenario.name)):
                    episode = Episode(scenario, team, self.seed, self.repeat)
                    result = play_out(episode, self.traces != "none")
                return Finished.of(result, self.traces)
            except (Halt, KeyboardInterrupt):
                raise
            except BaseException as error:  # a policy may even call sys.exit()
                if isinstance(error, InputError) and not _under_way(error):
                    raise InputError(f"{error} (on {scenario.name})") from None
                frame = traceback.extract_tb(error.__traceback__)[-1]
                name = type(error).__name__
                line = " ".join(f"{name}: {error}".removesuffix(": ").split())[:300]
                kind = f"{name} {frame.filename} {frame.lineno}"
                return Failed(kind, line, traceback.format_exc(), _used(episode))


def _used(episode: Episode | None) -> dict[str, Any]:
    """What a broken episode had asked of models, in the shape of a row."""
    if episode is None or not any(agent.model.usage for agent in episode.agents):
        return {}
    row = episode.result().row()
    shares = [{name: share[name] for name in _USED} for share in row["agents"]]
    return {name: row[name] for name in _USED} | {"agents": shares}


def _templates(folder: str) -> bytes:
    """The names and texts of a folder's templates."""
    try:
        paths = sorted(path for path in Path(folder).iterdir() if path.suffix == ".txt")
        return b"\0".join(part for p in paths for part in (os.fsencode(p.name), p.read_bytes()))
    except OSError as error:
        raise InputError(
            f"llm.prompts: {error.filename}: {error.strerror}. Name a folder of templates."
        ) from None


def _under_way(error: Exception) -> bool:
    """Before the first step, bad input is the user's. Later it is a policy's, as in a message."""
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_code is Episode.step.__code__ for frame, _ in frames)


_unpickled = lru_cache(64)(pickle.loads)


@lru_cache(2)
def _scenario(origin: Suite | bytes, seed: int) -> Scenario:
    """Kept for the next arm, which then finds the house's routes worked out."""
    return pickle.loads(origin) if isinstance(origin, bytes) else origin.scenario(seed)
