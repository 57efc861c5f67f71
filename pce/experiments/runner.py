"""Runs the episodes that a results folder still lacks."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated, Any
from uuid import uuid4

from pydantic import Field
from rich import progress
from rich.console import Console

from pce.clock import Halt
from pce.envs.errors import InputError
from pce.envs.parsing.fields import Many, Number, Record, Whole, printable
from pce.episodes.episode import TALLIES, Result
from pce.episodes.metrics import scores
from pce.experiments.experiment import Experiment, Slot
from pce.experiments.results_writer import Store, opened
from pce.experiments.workers import backends
from pce.experiments.workers.job import Failed, Finished, Job, Traces
from pce.experiments.workers.pool import RunConfig, cores
from pce.experiments.workers.process import own_source
from pce.llm import ledger
from pce.storage.results_reader import ERRORS, Row

TIME_LIMIT = 600.0  # seconds for one episode
WAITING_WORKERS = 16  # with a model: they mostly wait, and each takes about 100 MB
_MOST_FAILURES = 8  # episodes that all fail in one way before the run gives up
_QUEUED = 3  # jobs for each worker, so that none waits for its next


class RunOptions(Record):
    """How to run. None of it shapes the rows."""

    workers: Annotated[Whole, Field(ge=1, le=1024)] | None = None
    scheduler: Annotated[str, Field(min_length=1)] | None = None
    time_limit: Annotated[Number, Field(gt=0, le=1e6)] | None = None
    traces: Traces = "all"
    redo: Many[str] = Field([])
    progress: bool = True


@contextmanager
def running(
    experiment: Experiment,
    folder: Path,
    options: RunOptions,
    on_row: Callable[[Row], None] | None = None,
) -> Iterator[Store]:
    """Run the experiment, and hold its folder while the block reads it.

    `on_row` gets every row in the experiment's order, those of earlier runs too.
    """
    with (
        _backend(experiment, folder, options) as backend,
        opened(folder, experiment, options.redo) as store,
        ledger.opened(folder) as account,
    ):
        account.totals()  # a damaged ledger is bad input now, and would be a fault later
        try:
            _Run(experiment, store, options, on_row).through(backend)
            store.sort()
            yield store
        finally:
            backend.stop()  # first, so that the requests that it cuts off are counted
            with suppress(InputError, OSError):  # they have stopped the run, with their message
                if options.progress and experiment.has_model:
                    print(account.summary(), file=sys.stderr)


def _backend(
    experiment: Experiment, folder: Path, options: RunOptions
) -> AbstractContextManager[backends.Backend]:
    account = None if options.scheduler else str(folder.absolute())
    config = RunConfig(uuid4().hex, options.time_limit or TIME_LIMIT, own_source(), account)
    if options.scheduler:
        return backends.cluster(config, options.scheduler)
    if len(experiment) == 1 and options.time_limit is None:
        return backends.inline()
    usual = max(cores(), WAITING_WORKERS if experiment.has_model else 1)
    return backends.local(config, options.workers or usual)


@dataclass
class _Run:
    experiment: Experiment
    store: Store
    options: RunOptions
    on_row: Callable[[Row], None] | None

    def __post_init__(self) -> None:
        self._unshown = iter(self.experiment)
        self._next = next(self._unshown, None)
        self._failing_arms: Counter[str] = Counter()
        self._failures: dict[str, Failed] = {}  # the first of each kind

    def through(self, backend: backends.Backend) -> None:
        total = len(self.experiment)
        done = sum(slot.key in self.store for slot in self.experiment)
        if done:
            self._say(f"Resuming: {done} of {total} episodes are done.")
        with _bar(shown=self.options.progress and total > 1 and done < total) as bar:
            task = bar.add_task("", total=total, completed=done)
            self._show_rows()
            for slot, outcome in self._outcomes(backend):
                self.experiment.loaded.refuse_changes()
                self._record(slot, outcome)
                self._show_rows()
                bar.advance(task)
                self._stop_if_all_fail()

    def _outcomes(self, backend: backends.Backend) -> Iterator[tuple[Slot, Finished | Failed]]:
        """As they come. Only a few jobs exist at a time, so memory does not grow with the run."""
        waiting = (slot for slot in self.experiment if slot.key not in self.store)
        pending: dict[Future[Finished | Failed], Slot] = {}
        faults: tuple[type[Exception], ...] = (CancelledError, *backend.faults)
        try:
            if not backend.width():
                self._say("The scheduler has no workers yet. Start some with `dask worker`.")
            while True:
                room = max(0, _QUEUED * (backend.width() or 1) - len(pending))
                for slot in islice(waiting, room):
                    cell, traces = slot.cell, self.options.traces
                    job = Job.of(cell.packed, cell.source, slot.number, slot.repeat, traces)
                    pending[backend.submit(job)] = slot
                if not pending:
                    return
                ended = wait(pending, timeout=1, return_when=FIRST_COMPLETED).done
                # What has finished is kept, even if another job halts the run.
                for future in sorted(ended, key=lambda f: f.cancelled() or bool(f.exception())):
                    yield pending.pop(future), future.result()
        except faults as error:
            raise Halt(f"the cluster failed: {str(error) or 'it gave up a job'}.") from error

    def _record(self, slot: Slot, outcome: Finished | Failed) -> None:
        place = slot.cell.place
        if isinstance(outcome, Finished):
            self.store.add(outcome.row | place | {"error": None}, outcome.trace, outcome.exchanges)
            return
        row: Row = _failed_row(slot) | place | {"error": outcome.error}
        for share, used in zip(row["agents"], outcome.used.get("agents", ()), strict=False):
            share.update(used)
        row |= outcome.used | {"agents": row["agents"]}
        self.store.add(row, traceback=outcome.traceback)
        if len(self.experiment) > 1 and slot.cell.arm not in self._failing_arms:
            self._say(f"{slot.cell.arm} failed on {row['scenario']}: {outcome.error}")
            if not self._failing_arms:
                self._say(f"Tracebacks go to {ERRORS}, in the folder that --out names.")
        self._failing_arms[slot.cell.arm] += 1
        self._failures.setdefault(outcome.kind, outcome)

    def _stop_if_all_fail(self) -> None:
        arms, total = self._failing_arms, len(self.experiment)
        if self.store.any_finished or len(self._failures) != 1:
            return
        # Quick failures in one arm must not end the run before a slow arm has had its turn.
        every_arm = len(arms) == len(self.experiment.manifest["arms"])
        if every_arm and arms.total() >= min(
            total, max(_MOST_FAILURES, len(self.experiment.cells))
        ):
            [failure] = self._failures.values()
            what = "the episode failed" if total == 1 else "every episode failed in the same way"
            raise Halt(f"{what}:\n{failure.traceback.rstrip()}")

    def _show_rows(self) -> None:
        while self.on_row and self._next and (key := self._next.key) in self.store:
            self.on_row(self.store.row(key))
            self._next = next(self._unshown, None)

    def _say(self, remark: str) -> None:
        if self.options.progress:
            print(printable(remark), file=sys.stderr)


def _failed_row(slot: Slot) -> Row:
    """A failure at the step limit."""
    team, source = slot.cell.team, slot.cell.source
    scenario = source.scenario(slot.number)
    nothing: dict[str, Any] = dict.fromkeys(TALLIES, 0) | scores()
    unused: dict[str, Any] = {"money": None, "stages": {}, "counts": {}}
    unmet = {"goal_share": None, "extraneous_effort": None}
    return Result(
        scenario=scenario.name,
        seed=source.seed_of(slot.number),
        repeat=slot.repeat,
        team=[member.policy_name for member in team.members],
        comm=[member.strategy_name for member in team.members],
        ceiling=any(team.privileges),
        success=False,
        steps=team.settings.rules.max_steps or scenario.max_steps,
        progress=0.0,
        seconds=0.0,
        agents=[
            {"policy": m.policy_name, "comm": m.strategy_name, **nothing, **unmet, **unused}
            for m in team.members
        ],
        **nothing,
        **unused,
    ).row()


def _bar(shown: bool) -> progress.Progress:
    console = Console(stderr=True)
    return progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        "episodes,",
        progress.TimeRemainingColumn(),
        "left",
        console=console,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        disable=not (shown and (console.is_terminal or console.is_jupyter)),
    )
