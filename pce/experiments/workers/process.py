"""A worker process. It runs one job at a time, and ends itself when a job passes the time limit."""

import faulthandler
import hashlib
import os
import pickle
import sys
import time
import traceback
from contextlib import suppress
from functools import cache
from importlib import resources
from pathlib import Path
from threading import Lock, Thread, main_thread

from pce.clock import Halt, is_excused
from pce.envs.errors import InputError
from pce.experiments.workers.job import Failed, Job
from pce.llm import ledger

TIMED_OUT = "time limit"

_TICK = 0.1  # seconds
_GRACE = 4.0
_IDLE_LIMIT = 120.0  # on a cluster, nobody stops the workers of a client that was killed


@cache
def own_source() -> str:
    """A digest of this copy of pce, which a run and its workers compare. It is never stored."""
    roots = (Path(str(resources.files(name))) for name in ("pce", "pce.agents", "pce.envs"))
    paths = (path for root in roots for end in ("py", "txt") for path in root.rglob(f"*.{end}"))
    texts = {p.read_bytes() for p in paths if p.parent.name not in ("cli", "reporting", "viewer")}
    return hashlib.sha256(b"".join(sorted(t.replace(b"\r", b"") for t in texts))).hexdigest()


class _JobLoop:
    def __init__(self, parent: int, limit: float) -> None:
        self._parent, self._limit = parent, limit
        # The pipes move aside, so that a policy may read and print as it likes.
        self._jobs, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._lock = Lock()
        self._busy, self._spent = False, 0.0

    def serve(self) -> None:
        faulthandler.enable(self._replies, all_threads=False)
        self._reset_hard_timeout()
        Thread(target=self._watch, daemon=True).start()
        reply: object = own_source()
        while True:
            with self._lock:
                self._busy, self._spent = False, 0.0
                self._send(reply)
            job: Job = pickle.load(self._jobs)
            with self._lock:
                self._busy, self._spent = True, 0.0
            _reopen_streams()
            try:
                reply = job.run()
            except Halt as halt:
                reply = Halt(str(halt))  # a plug-in's own subclass may not survive pickling
            except InputError as error:
                reply = error
            except Exception:
                reply = Halt(f"a worker cannot set up an episode:\n{traceback.format_exc()}")

    def _send(self, reply: object) -> None:
        self._replies.write(pickle.dumps(reply))
        self._replies.flush()

    def _watch(self) -> None:
        """Count time in ticks, so that a stopped process or a sleeping laptop counts as one."""
        while os.name == "nt" or os.getppid() == self._parent:
            start = time.monotonic()
            time.sleep(_TICK)
            self._reset_hard_timeout()
            with self._lock:
                if not is_excused():
                    self._spent += min(time.monotonic() - start, 3 * _TICK)
                if self._spent > (self._limit if self._busy else _IDLE_LIMIT):
                    if self._busy:
                        with suppress(OSError):
                            self._send(self._timed_out())
                    os._exit(0)
        os._exit(0)

    def _reset_hard_timeout(self) -> None:
        """Native code that holds the interpreter's lock stops `_watch`, but not this timer."""
        faulthandler.dump_traceback_later(self._limit + _GRACE, file=self._replies, exit=True)

    def _timed_out(self) -> Failed:
        stack = traceback.format_stack(sys._current_frames()[main_thread().ident or 0])
        return timed_out(self._limit, f"Traceback (most recent call last):\n{''.join(stack)}")


def _reopen_streams() -> None:
    """A policy may have closed one, as `with sys.stdout` and `exit()` do."""
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        if (stream := getattr(sys, name)) and stream.closed:
            mode = "w" if descriptor else "r"
            fresh = os.fdopen(descriptor, mode, 1, stream.encoding, stream.errors, closefd=False)
            setattr(sys, name, fresh)


def timed_out(limit: float, stack: str) -> Failed:
    error = f"TimeoutError: the episode ran past the time limit of {limit:g} s"
    return Failed(TIMED_OUT, error, f"{stack}{error}\n")


def main(parent: int, limit: float, folder: str) -> None:
    over = EOFError, BrokenPipeError, pickle.UnpicklingError
    with suppress(*over), ledger.opened(folder or None):
        _JobLoop(parent, limit).serve()
    os._exit(0)
