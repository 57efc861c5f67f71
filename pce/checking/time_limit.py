"""A time limit for a plug-in's code, which the checks run in the user's own process."""

import faulthandler
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread, current_thread, get_ident, main_thread
from types import FrameType

from pce.clock import is_excused
from pce.interrupts import interrupt

STEP_LIMIT = 30.0  # seconds

_TICK = 0.05  # seconds
_GRACE = 5.0
_STANDARD_ERROR = 2


class Overdue(BaseException):
    """Like Ctrl-C it passes `except Exception`, so that a policy's own retries do not hide it."""


class StepLimit:
    """Raises `Overdue` in the main thread once `seconds` have passed since the last `restart`.

    Native code may not let itself be interrupted. With `fatal`, the process then prints its
    stack and ends.
    """

    def __init__(self, seconds: float, fatal: bool) -> None:
        self._seconds, self._fatal, self._spent = seconds, fatal, 0.0

    def restart(self) -> None:
        self._spent = 0.0

    @contextmanager
    def enforced(self) -> Iterator[None]:
        if current_thread() is not main_thread():  # Python can interrupt no other
            yield
            return
        done, sent, usual = Event(), Event(), signal.getsignal(signal.SIGINT)

        def on_interrupt(number: int, frame: FrameType | None) -> None:
            if not sent.is_set():
                if callable(usual):
                    usual(number, frame)
                elif usual != signal.SIG_IGN:
                    raise KeyboardInterrupt
                return
            sent.clear()
            if not done.is_set():
                raise Overdue(f"no answer within the time limit of {self._seconds:g} s")

        self.restart()
        watch = Thread(target=self._watch, args=(get_ident(), done, sent), daemon=True)
        signal.signal(signal.SIGINT, on_interrupt)
        watch.start()
        try:
            yield
        finally:
            done.set()
            watch.join()
            signal.signal(signal.SIGINT, usual)
            if self._fatal:
                faulthandler.cancel_dump_traceback_later()

    def _watch(self, thread: int, done: Event, sent: Event) -> None:
        """Count time in ticks, so that a stopped process or a sleeping laptop counts as one."""
        due = self._seconds
        while True:
            if self._spent <= self._seconds:
                due = self._seconds
                if self._fatal:
                    wait = self._seconds + _GRACE
                    faulthandler.dump_traceback_later(wait, file=_STANDARD_ERROR, exit=True)
            if done.wait(_TICK):
                return
            if not is_excused():
                self._spent += _TICK
            if self._spent > due:
                due += 1  # a bare `except` may swallow it, and clearing up needs a moment
                sent.set()
                interrupt(thread)
