"""The memory of a batch: a stock of houses, and the worlds that are played in them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pce.batch.compiled import arrays
from pce.batch.compiled.arrays import ROWS, SYMBOLS, Houses, Worlds
from pce.envs.errors import InputError
from pce.search.compiled.arrays import OPTION

MAX_BYTES = 8 * 2**30  # of the houses
_SLACK = 1.2  # a stock grows by more than it must, so that it seldom has to


class Store:
    """Its arrays grow to fit the largest house so far, and then keep their size."""

    def __init__(self, first: Houses, slots: int, worlds: int, ring: int) -> None:
        self._slots, self._count, self._ring = slots, worlds, ring
        self.houses = self._houses_for(first, [array.shape for array in first])
        self.worlds = self._worlds_for(self.houses)

    def put(self, slot: int, house: Houses) -> None:
        shapes = [
            tuple(
                have if need <= have else int(need * _SLACK)
                for have, need in zip(stock.shape[1:], own.shape, strict=True)
            )
            for stock, own in zip(self.houses, house, strict=True)
        ]
        if shapes != [stock.shape[1:] for stock in self.houses]:
            houses = self._houses_for(house, shapes)
            worlds = self._worlds_for(houses)
            for old, new in zip((*self.houses, *self.worlds), (*houses, *worlds), strict=True):
                new[_corner(old)] = old
            self.houses, self.worlds = houses, worlds
        for stock, own in zip(self.houses, house, strict=True):
            stock[slot, ...][_corner(own)] = own

    def _houses_for(self, house: Houses, shapes: list[tuple[int, ...]]) -> Houses:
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


def _corner(array: NDArray[Any]) -> tuple[slice, ...]:
    return tuple(map(slice, array.shape))
