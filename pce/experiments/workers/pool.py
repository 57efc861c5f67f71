"""The worker processes of one machine. A local run and a Dask worker both call `run_job`.

The time limit of a library's pool (loky, pebble) counts compiling, waiting for a model and a
suspended laptop, and gives no stack. Their workers also outlive a run that is killed.
"""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from io import BufferedReader
from threading import Lock, Semaphore
from typing import IO, cast

from pce.clock import Halt
from pce.experiments.workers.job import Failed, Finished, Job
from pce.experiments.workers.process import TIMED_OUT, timed_out

ATTEMPTS = 3  # workers that one episode may lose
_KILLED = (-1, -9, -15)  # SIGHUP, SIGKILL and SIGTERM come from outside; a crash gives others
_EXIT_SECONDS = 2  # in which a worker may finish writing its stack

# Ctrl-C reaches every process of the terminal, and is for the run's own to handle.
_START = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[4:]\n"
    "from pce.experiments.workers.process import main\n"
    "main(int(sys.argv[1]), float(sys.argv[2]), sys.argv[3])"
)
# One thread each, since there is a worker for each core; and one order for sets of strings.
_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}


@dataclass(frozen=True, slots=True)
class RunConfig:
    """What holds for all jobs of a run. No worker serves two runs: the code may have changed."""

    run: str
    time_limit: float
    source: str  # the digest of pce's own
    ledger: str | None = None  # its folder, unless the workers are on other machines


class _WorkerLost(Exception):
    """A worker ended without a reply. The message is what it wrote as it went."""


class _Process:
    def __init__(self, config: RunConfig) -> None:
        self.config, self.busy, self.ready = config, True, False
        arguments = map(str, (os.getpid(), config.time_limit, config.ledger or "", *sys.path))
        with ExitStack() as start:
            if sys.platform != "win32":  # or Ctrl-C would break Python's start, before `_START`
                mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                start.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
            self.child = subprocess.Popen(
                [sys.executable, "-P", "-u", "-c", _START, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=_ENVIRONMENT | os.environ,
            )
        self._jobs = cast(IO[bytes], self.child.stdin)
        self._replies = cast(BufferedReader, self.child.stdout)

    def wait_until_ready(self) -> None:
        if not self.ready and self._reply() != self.config.source:
            raise Halt(
                "a worker has another copy of pce than this run. Install the same one on every "
                "machine. If you have edited pce, start Python again."
            )
        self.ready = True

    def run(self, job: Job) -> Finished | Failed:
        with suppress(OSError):  # a dead worker shows in the reply
            self._jobs.write(pickle.dumps(job))
            self._jobs.flush()
        reply = self._reply()
        if isinstance(reply, BaseException):
            raise reply
        return cast(Finished | Failed, reply)

    def _reply(self) -> object:
        if self._replies.peek(1)[:1] == pickle.PROTO:
            with suppress(EOFError, pickle.UnpicklingError):
                return pickle.load(self._replies)
        with suppress(subprocess.TimeoutExpired):
            self.child.wait(_EXIT_SECONDS)
        self.child.kill()
        raise _WorkerLost(self._replies.read().decode(errors="replace"))

    def end(self) -> None:
        self.child.kill()
        self.child.wait()
        for pipe in (self._jobs, self._replies):
            with suppress(OSError):
                pipe.close()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


# More at once would only delay the first, and with it the news of a wrong key.
_starting = Semaphore(cores())
_lock = Lock()
_processes: list[_Process] = []
_stopped: set[RunConfig] = set()


def run_job(config: RunConfig, job: Job) -> Finished | Failed:
    """Run a job in an idle worker, or in a new one. If the worker is lost, try another.

    A crash that comes again is the policy's. A kill is never scored: its cause is not known.
    """
    for tries in range(ATTEMPTS):
        with ExitStack() as start:
            start.enter_context(_starting)
            process, fit = _acquire(config, fresh=tries > 0), False
            turn = start.pop_all()
        try:
            with turn:
                process.wait_until_ready()
            outcome = process.run(job)
            fit = not (isinstance(outcome, Failed) and outcome.kind == TIMED_OUT)
            return outcome
        except _WorkerLost as lost:
            last_output = str(lost)
        finally:
            with _lock:
                process.busy = False
                if not fit or config in _stopped:
                    _release(process)
    if not process.ready:
        raise Halt(f"a worker cannot start: {sys.executable} ended before it was given any work.")
    if last_output.startswith("Timeout"):
        return timed_out(config.time_limit, last_output)
    if not last_output and process.child.returncode in _KILLED:
        raise Halt(
            f"an episode with seed {job.seed} lost {ATTEMPTS} workers in a row, the last to a "
            "kill from outside. It is not scored. If memory ran out, use fewer workers."
        )
    error = f"the episode ended its worker process {ATTEMPTS} times in a row"
    return Failed("crash", error, last_output or f"{error}, status {process.child.returncode}\n")


def stop_workers(config: RunConfig) -> None:
    """End a run's workers at once, busy or not."""
    with _lock:
        _stopped.add(config)
        for process in [process for process in _processes if process.config == config]:
            if process.busy:
                process.child.kill()  # the thread that waits for it clears up
            else:
                _release(process)


def _acquire(config: RunConfig, fresh: bool) -> _Process:
    with _lock:
        if config in _stopped:
            raise Halt("the run is over.")
        for process in [process for process in _processes if not process.busy]:
            if process.child.poll() is not None:
                _release(process)
            elif process.config == config and not fresh:
                process.busy = True
                return process
        _processes.append(_Process(config))
        return _processes[-1]


def _release(process: _Process) -> None:
    _processes.remove(process)
    process.end()
