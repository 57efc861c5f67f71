"""What is not a policy's fault: time that it is not charged for, and faults that end the run."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from time import process_time


class Halt(BaseException):
    """Stops the whole run with this message. Finished episodes are kept, and none is scored.

    Like Ctrl-C it passes `except Exception`, so that no policy turns it into a fallback.
    """


_lock = Lock()
_depth = 0  # `excused` blocks that are open, in any thread
_since = 0.0  # the CPU time at which the first of them began
_spared = 0.0


@contextmanager
def excused() -> Iterator[None]:
    """Compiling, or waiting for a server: it counts toward neither time limit nor `seconds`."""
    global _depth, _since, _spared
    with _lock:
        if not _depth:
            _since = process_time()
        _depth += 1
    try:
        yield
    finally:
        with _lock:
            _depth -= 1
            if not _depth:
                _spared += process_time() - _since


def is_excused() -> bool:
    return _depth > 0


def cpu_time() -> float:
    """This process's CPU time in seconds. It stands still during excused work."""
    with _lock:
        return (_since if _depth else process_time()) - _spared
