"""Which scenario each episode plays. A house costs as much as a thousand steps, so some come again."""

from collections import deque
from collections.abc import Sequence
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from pce.batch.layout import Layout
from pce.batch.store import Store
from pce.envs.rl.episodes import Episodes

MIN_STOCK = 256  # houses


class Supply:
    """It plays `seeds` first, one in each world, and goes on from the highest of them.

    An episode gets a new house while the stock is not full, or once `steps_per_house` steps have
    been paid for one. The new house replaces the oldest that is not in use. Any other episode draws
    a house from the stock.
    """

    def __init__(
        self,
        episodes: Episodes,
        seeds: Sequence[int],
        steps_per_house: int,
        ring: int,
        rng: np.random.Generator,
    ) -> None:
        self._episodes, self._price, self._rng = episodes, steps_per_house, rng
        self._coming = chain(seeds, count(max(seeds) + 1))
        self._slots = max(len(seeds), MIN_STOCK)
        self._by_age: deque[int] = deque()
        self._seeds = np.zeros(self._slots, np.int64)  # by slot
        self._credit = 0  # steps
        self.made = len(set(seeds)) - len(seeds)  # different seeds, once those are laid out
        first = Layout.of(episodes.world(seeds[0], None)).arrays
        self.store = Store(first, self._slots, len(seeds), ring)
        self.store.worlds.runs["over"] = True
        self.playing = np.zeros(len(seeds), np.int64)  # by world: its scenario's seed

    def serve(self) -> None:
        """Before a step: name the next episode of each world whose last one is over."""
        runs = self.store.worlds.runs
        self._credit += len(runs)
        ended = runs["over"].nonzero()[0]
        if not len(ended):
            return
        slots = self._fresh(len(ended), runs["house"][runs["over"] == 0])
        drawn = self._rng.integers(len(self._by_age), size=len(ended))
        drawn[: len(slots)] = slots
        runs = self.store.worlds.runs  # the store may have grown
        runs["house"][ended], runs["key"][ended] = drawn, self._rng.integers(2**32, size=len(ended))
        self.playing[ended] = self._seeds[drawn]

    def _fresh(self, most: int, in_use: NDArray[np.int64]) -> list[int]:
        """Lay out the new houses that are due, and return their slots."""
        slots: list[int] = []
        busy: set[int] | None = None
        while len(slots) < most and (
            len(self._by_age) < self._slots or self._credit >= self._price
        ):
            seed = next(self._coming)
            house = Layout.of(self._episodes.world(seed, None)).arrays
            if (slot := len(self._by_age)) == self._slots:
                busy = busy or set(in_use.tolist())
                slot = next(old for old in self._by_age if old not in busy)
                self._by_age.remove(slot)
                self._credit -= self._price
            self.store.put(slot, house)
            self._by_age.append(slot)
            self._seeds[slot] = seed
            self.made += 1
            slots.append(slot)
        return slots
