"""Which scenario each episode plays. A house costs some 3,000 steps, so some come again."""

from collections import deque
from collections.abc import Sequence
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from pce.batch.compiled.arrays import Houses
from pce.batch.layout import HouseLayout
from pce.batch.store import BatchStore
from pce.envs.rl.episodes import Episodes

MIN_STOCK = 256  # houses


class Supply:
    """It plays the seeds of `restart` first, one in each world, and goes on from the highest.

    An episode gets a new house while the stock is not full, or once `steps_per_house` steps have
    been paid for one. The new house replaces the oldest that is not in use. Any other episode draws
    a house from the stock. Of several sources, a seed plays the one of its number modulo theirs.
    """

    def __init__(
        self, sources: Sequence[Episodes], worlds: int, steps_per_house: int, ring: int
    ) -> None:
        self.sources, self._price = sources, steps_per_house
        self._seeds = np.full(max(worlds, MIN_STOCK), -1)  # by slot
        self.store = BatchStore(self._lay_out(0), len(self._seeds), worlds, ring)
        self.playing = np.zeros(worlds, np.int64)  # by world: its scenario's seed

    def restart(self, seeds: Sequence[int], rng: np.random.Generator) -> None:
        self._rng, self._coming = rng, chain(seeds, count(max(seeds) + 1))
        self._by_age: deque[int] = deque()
        self._ready: deque[tuple[int, Houses]] = deque()
        self._credit = 0  # steps
        self.made = len(set(seeds)) - len(seeds)  # different seeds, once those are laid out
        self.store.worlds.runs["over"] = True

    def prepare(self) -> None:
        """Lay out the houses that are paid for. Other threads may be stepping meanwhile."""
        while len(self._by_age) == len(self._seeds) and len(self._ready) < len(self.playing):
            if self._credit < self._price:
                return
            self._credit -= self._price
            self._ready.append((seed := next(self._coming), self._lay_out(seed)))

    def serve(self) -> None:
        """Before a step: name the next episode of each world whose last one is over."""
        runs = self.store.worlds.runs
        self._credit += len(runs)
        ended = runs["over"].nonzero()[0]
        if not len(ended):
            return
        slots = self._fill(len(ended))
        if self._ready:
            slots = self._replace(len(ended), runs["house"][runs["over"] == 0])
        draws = self._rng.integers(2**32, size=(2, len(ended)))
        draws[0] %= len(self._by_age)
        draws[0, : len(slots)] = slots
        runs = self.store.worlds.runs  # the store may have grown
        runs["house"][ended], runs["key"][ended] = draws
        self.playing[ended] = self._seeds[draws[0]]

    def _fill(self, most: int) -> list[int]:
        """Put new houses into empty slots. One that is there from before a restart stays."""
        slots = list(range(len(self._by_age), min(len(self._by_age) + most, len(self._seeds))))
        for slot in slots:
            seed = next(self._coming)
            self._put(slot, seed, None if self._seeds[slot] == seed else self._lay_out(seed))
        return slots

    def _replace(self, most: int, in_use: NDArray[np.int64]) -> list[int]:
        busy, slots = set(in_use.tolist()), list[int]()
        while self._ready and len(slots) < most:
            slots.append(next(old for old in self._by_age if old not in busy))
            self._by_age.remove(slots[-1])
            self._put(slots[-1], *self._ready.popleft())
        return slots

    def _put(self, slot: int, seed: int, house: Houses | None) -> None:
        if house:
            self.store.put(slot, house)
        self._seeds[slot] = seed
        self._by_age.append(slot)
        self.made += 1

    def _lay_out(self, seed: int) -> Houses:
        return HouseLayout.of(self.sources[seed % len(self.sources)].numbered(seed)).arrays
