"""Sharing the worlds of one step out among threads."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise

_SHARE = 128  # worlds; handing out fewer at a time costs more than it saves


class Threads:
    """The calling thread is one of the `count`."""

    def __init__(self, count: int, worlds: int) -> None:
        self._helpers = min(count, worlds) - 1
        self._pool: ThreadPoolExecutor | None = None
        # Shares get smaller toward the end, so that the threads finish together.
        cuts = [0]
        while (left := worlds - cuts[-1]) > 0:
            share = max(left // (2 * count), min(_SHARE, -(-worlds // count)))
            cuts.append(cuts[-1] + min(share, left))
        self._shares = list(pairwise(cuts)) if self._helpers else [(0, worlds)]

    def run(self, step: Callable[[int, int], None], meanwhile: Callable[[], None]) -> None:
        """Step all worlds. The caller first does `meanwhile`, and then takes what is left."""
        shares = deque(self._shares)

        def work() -> None:
            with suppress(IndexError):  # from taking a share when there is none
                while True:
                    step(*shares.popleft())

        if self._helpers and not self._pool:
            self._pool = ThreadPoolExecutor(self._helpers)
        running = [self._pool.submit(work) for _ in range(self._helpers) if self._pool]
        try:
            meanwhile()
            work()
        finally:
            for helper in running:
                helper.cancel() or helper.result()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()
        self._pool = None
