"""The memory of a batch: a stock of houses, and the worlds that are played in them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pce.batch.compiled import arrays
from pce.batch.compiled.arrays import ROWS, SYMBOLS, Houses, Worlds
from pce.envs.errors import InputError
from pce.search.compiled.arrays import OPTION

MAX_BYTES = 8 * 2**30  # of the houses
_SLACK = 1.2  # a stock grows by more than it must, so that it seldom has to

Arrays = Sequence[NDArray[Any]]


class BatchStore:
    """Its arrays grow to fit the largest house so far, and then keep their size."""

    def __init__(self, first: Arrays, slots: int, worlds: int, ring: int) -> None:
        self._slots, self._count, self._ring = slots, worlds, ring
        self.houses = self._houses_for(first, [array.shape for array in first])
        self.worlds = self._worlds_for(self.houses)

    def put(self, slot: int, house: Arrays) -> None:
        stock: Arrays = self.houses
        shapes = [
            tuple(
                have if need <= have else int(need * _SLACK)
                for have, need in zip(part.shape[1:], own.shape, strict=True)
            )
            for part, own in zip(stock, house, strict=True)
        ]
        if shapes != [part.shape[1:] for part in stock]:
            houses = self._houses_for(house, shapes)
            worlds = self._worlds_for(houses)
            _copy(self.houses, houses)
            _copy(self.worlds, worlds)
            self.houses, self.worlds = houses, worlds
        _copy(house, self.houses, slot)

    def _houses_for(self, house: Arrays, shapes: list[tuple[int, ...]]) -> Houses:
        pairs = list(zip(house, shapes, strict=True))
        size = self._slots * sum(own.itemsize * int(np.prod(shape)) for own, shape in pairs)
        if size > MAX_BYTES:
            raise InputError(
                f"num_envs: {self._slots:,} houses of this size take {size / 2**30:.0f} GB, and "
                f"the limit is {MAX_BYTES // 2**30} GB. Use fewer worlds, or smaller houses."
            )
        houses = Houses(*(np.zeros((self._slots, *shape), own.dtype) for own, shape in pairs))
        # An agent reads many routes from one cell, so those lie side by side in memory.
        _, pair, routes, cells = houses.ways.shape
        ways = houses.ways.reshape(self._slots, cells, routes, pair).transpose(0, 3, 2, 1)
        return houses._replace(ways=ways)

    def _worlds_for(self, houses: Houses) -> Worlds:
        state = houses.sites, houses.goal, houses.objects, houses.bodies
        sites, goal, objects, team = (part.shape[1] for part in state)
        count, subgoals = self._count, sites + goal + objects
        return Worlds(
            np.zeros(count, arrays.RUN),
            np.zeros((count, sites), arrays.SITE),
            np.zeros((count, goal), arrays.PREDICATE),
            np.zeros((count, objects), arrays.OBJECT),
            np.zeros((count, team), arrays.BODY),
            np.zeros((count, subgoals), OPTION),
            np.zeros((count, subgoals)),
            np.zeros((count, sites)),
            np.zeros((count, team, ROWS + subgoals), arrays.ENTRY),
            np.zeros((count, team, SYMBOLS), np.uint8),
            np.zeros((count, team, self._ring), np.int64),
        )


def _copy(sources: Arrays, targets: Arrays, *first: int) -> None:
    """Each array goes into the corner of a larger one, after the indexes `first`."""
    for source, target in zip(sources, targets, strict=True):
        corner: Any = *first, *map(slice, source.shape)
        target[corner] = source
