"""A function that can pause, and can still be copied and pickled, which a generator cannot.

To go on, the function is run again from its start. Each call that it has already made returns what
it returned before, so only the part after the pause has any effect.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, TypeVar, cast

from pce.llm.model import BadReply
from pce.policy import Context

T = TypeVar("T")

MOST_CALLS = 500


class Paused(BaseException):
    """Unwinds the function. It is no `Exception`, so that the function's own handlers pass it."""


class Script:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._results: list[tuple[str, Any]] = []
        self._position = 0
        self._before: tuple[int, dict[str, float]] = 0, {}
        #: Whether the function's own lines are running, and not a call that they made.
        self.running = False
        #: The call at which it has paused.
        self.paused_at: str | None = None

    @contextmanager
    def run(self) -> Iterator[None]:
        self._position, self.running = 0, True
        self._before = len(self._context.notes), dict(self._context.counts)
        try:
            yield
            if self._position < len(self._results):
                raise _departure("its end", self._results[self._position][0])
        finally:
            self.running = False

    def once(self, call: str, work: Callable[[], T]) -> T:
        """What `work` returned, or the `BadReply` that it raised, the first time."""
        if self._position < len(self._results):
            before, result = self._results[self._position]
            if before != call:
                raise _departure(call, before)
            self._forget_repeats()
        else:
            result = self._first_time(call, work)
        self._position += 1
        if isinstance(result, BadReply):
            raise deepcopy(result)
        return cast(T, deepcopy(result) if isinstance(result, dict | list | set) else result)

    def pause(self, call: str, begin: Callable[[], None]) -> Any:
        """Call `begin` and pause. After `resume`, return the result that it was given."""

        def work() -> None:
            begin()
            self.paused_at = call
            raise Paused

        return self.once(call, work)

    def resume(self, result: object) -> None:
        self._results.append((str(self.paused_at), result))
        self.paused_at = None

    def _first_time(self, call: str, work: Callable[[], T]) -> T | BadReply:
        if len(self._results) >= MOST_CALLS:
            raise RuntimeError(f"discuss made {MOST_CALLS} calls. Give its loops a limit.")
        self.running = False
        result: T | BadReply
        try:
            result = work()
        except BadReply as bad:
            result = deepcopy(bad)  # without its traceback
        finally:
            self.running = True
        self._results.append((call, result))
        return result

    def _forget_repeats(self) -> None:
        """The lines so far have already made their notes and counts."""
        notes, counts = self._before
        del self._context.notes[notes:]
        self._context.counts.clear()
        self._context.counts.update(counts)


def _departure(now: str, before: str) -> RuntimeError:
    return RuntimeError(
        f"discuss came to {now}, where it came to {before} before. It is run again from its start "
        "after each wait, so put whatever may change between runs in self.once(lambda: ...)."
    )
