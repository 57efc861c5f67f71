"""Sharing the worlds of one step out among threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from pce.batch.compiled.arrays import SHARE

Step = Callable[[NDArray[np.int32], int], None]


class Threads:
    """The calling thread is one of the `count`. Each begins at its own share, and goes round."""

    def __init__(self, count: int, worlds: int) -> None:
        self._shares = -(-worlds // SHARE)
        self._count = min(count, self._shares)
        self._pool: ThreadPoolExecutor | None = None

    def run(self, step: Step, meanwhile: Callable[[], None]) -> None:
        """Step all worlds. One helper first does `meanwhile`, and then takes what is left."""
        taken, count = np.zeros(self._shares, np.int32), self._count
        if count == 1:
            meanwhile()
            return step(taken, 0)

        def assist(thread: int) -> None:
            if thread == 1:
                meanwhile()
            step(taken, self._shares * thread // count)

        self._pool = self._pool or ThreadPoolExecutor(count - 1)
        helpers = [self._pool.submit(assist, thread) for thread in range(1, count)]
        try:
            step(taken, 0)
        finally:
            for helper in [helper for helper in helpers if not helper.cancel()]:
                helper.result()
        return meanwhile() if helpers[0].cancelled() else None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()
        self._pool = None
