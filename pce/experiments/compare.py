"""`pce.compare`: from the description of an experiment to its report."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from pce.clock import Halt
from pce.envs.errors import InputError
from pce.envs.parsing.fields import located
from pce.envs.scenario import Scenario
from pce.envs.settings import validated
from pce.envs.suites import GivenSuite
from pce.episodes.team import Comm, Entry
from pce.experiments.benchmark import standard_of, with_anchors
from pce.experiments.config import Description, describe
from pce.experiments.experiment import Experiment
from pce.experiments.former_limit import with_former_limit
from pce.experiments.pairings import with_pairings
from pce.experiments.results_writer import Store
from pce.experiments.runner import RunOptions, running
from pce.experiments.workers.job import Traces
from pce.policy import Part
from pce.storage.results_reader import Row

if TYPE_CHECKING:
    from pce.reporting import Report

SUITE_EPISODES = 100  # unless the experiment says otherwise

PathName = str | PathLike[str]


def compare(
    config: PathName | None = None,
    *,
    suite: GivenSuite | Sequence[GivenSuite] | Mapping[str, Any] | None = None,
    scenario: Scenario | PathName | None = None,
    tasks: Sequence[int] | None = None,
    episodes: int | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    team: Entry | Sequence[Entry] | None = None,
    comm: Comm | Sequence[Comm] | None = None,
    arms: Mapping[str, Mapping[str, Any]] | None = None,
    baseline: str | None = None,
    sweep: Mapping[str, Sequence[Any]] | None = None,
    settings: Mapping[str, Any] | None = None,
    out: PathName | None = None,
    traces: Traces | None = None,
    redo: str | Sequence[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    time_limit: float | None = None,
    progress: bool = True,
    cross: str | Sequence[str | type[Part]] | None = None,
) -> "Report":
    """Run every arm on the same scenarios, and return the report.

    `config` is an experiment file, or the name of an installed one; the other arguments override
    it. Several strategies in `comm` make an arm each, and `cross` makes one for every pairing.
    With `out`, the results are kept there, and the same call resumes. Bad input raises
    `InputError`, and a fault on the way `Halt`.
    """
    how, given = sorted_out(locals())
    given |= {"set": settings, "team": None}
    experiment = prepare(config, given, [] if team is None else [team], out=out, redo=redo)
    with results_of(experiment, out, how) as store:
        return report_on(store, save=out is not None)


def sorted_out(arguments: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Of a command's arguments, those that say how to run, and those that say what."""
    models = RunOptions, Description
    return [{k: v for k, v in arguments.items() if k in model.model_fields} for model in models]


def prepare(
    config: PathName | None,
    given: Mapping[str, Any],
    teams: Sequence[Any] = (),
    suite_episodes: int = SUITE_EPISODES,
    out: PathName | None = None,
    redo: str | Sequence[str] = (),
    entrants: Sequence[str] = (),
) -> Experiment:
    plan, folder = describe(config, given, teams, entrants)
    with located(config or ""):
        plan, pairings = with_pairings(plan, folder, bool(teams), bool(given.get("comm")))
        standard = standard_of(plan, config)
    plan = with_former_limit(with_anchors(plan), out, redo)
    with located(config or ""):
        return Experiment.of(plan, folder, suite_episodes, pairings, standard)


@contextmanager
def results_of(
    experiment: Experiment,
    out: PathName | None,
    how: Mapping[str, Any],
    on_row: Callable[[Row], None] | None = None,
    scratch_traces: Traces = "none",
) -> Iterator[Store]:
    """The experiment's results, in `out` or else in a folder that lasts as long as the block."""
    options = validated(RunOptions, dict(how))
    if options.scheduler and options.workers:
        raise InputError("workers: a cluster has its own. Leave this out, or the scheduler.")
    if options.scheduler and experiment.has_model:
        raise InputError(
            "scheduler: a run with a model is bound by its server, so it stays on one machine. "
            "Leave this out; --workers says how many episodes wait on the server at once."
        )
    if out is None:
        if options.redo or how.get("traces") not in (None, "none"):
            name = "redo" if options.redo else "traces"
            raise InputError(f"{name}: this needs a results folder. Name one with --out.")
        options.traces = scratch_traces
    with ExitStack() as stack:
        folder = Path(
            stack.enter_context(TemporaryDirectory(prefix="pce-")) if out is None else out
        )
        try:
            yield stack.enter_context(running(experiment, folder, options, on_row))
        except BrokenPipeError:
            raise
        except OSError as error:
            kept = "" if out is None else " Finished episodes are kept: the same command resumes."
            raise Halt(f"cannot write to {folder}: {error.strerror or error}.{kept}") from error


def report_on(store: Store, save: bool) -> "Report":
    from pce.reporting import report  # a single episode does without its imports

    figures = report(store.folder)
    if save:
        figures.save(store.folder)
    return figures
