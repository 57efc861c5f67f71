"""Shortest walks from every cell to every destination, as tables."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


class Routes:
    """Tables of destinations by cells.

    The first rows lead into each room; the others, to within reach of each of `spots`.
    `steps` is a walk's length, `next` the cell after its first move, `arrival` its last cell.
    """

    def __init__(
        self,
        grid: NDArray[np.int16],
        doors: Sequence[tuple[int, int]],
        directions: Sequence[tuple[int, int]],
        spots: Sequence[int],
    ) -> None:
        rooms = int(grid.max()) + 1
        self.row_of = {cell: rooms + row for row, cell in enumerate(spots)}
        room_of, width = grid.ravel(), grid.shape[1]
        moves = _moves(grid, doors, directions)

        y, x = np.divmod(np.arange(grid.size, dtype=np.int32), width)
        at = np.array(spots)[:, None]
        dx, dy = abs(x - x[at]), abs(y - y[at])
        in_reach = (dx <= 1) & (dy <= 1) & (room_of == room_of[at])
        self.steps = _flood(np.vstack([room_of == np.arange(rooms)[:, None], in_reach]), moves)

        # Among equally short walks, keep close to the straight line.
        beeline = np.vstack([np.zeros((rooms, grid.size), np.int32), dx * dx + dy * dy])
        rank = self.steps.astype(np.int64) << 32 | beeline
        self.next: NDArray[np.int32] = np.tile(np.arange(grid.size, dtype=np.int32), (len(rank), 1))
        best = np.where(self.steps == 0, -1, rank)
        for move in moves:
            there = rank[:, move]
            np.copyto(self.next, move, where=there < best)
            np.minimum(best, there, out=best)

        self.diameter = max(int(self.steps[:, room_of >= 0].max()), 1)
        self.arrival = self.next
        for _ in range(self.diameter.bit_length()):  # each round doubles the moves made
            self.arrival = np.take_along_axis(self.arrival, self.arrival, axis=1)


def _moves(
    grid: NDArray[np.int16], doors: Sequence[tuple[int, int]], directions: Sequence[tuple[int, int]]
) -> NDArray[np.int32]:
    """Directions by cells: where a move leads, or the cell itself where a wall is in the way."""
    height, width = grid.shape
    cells = np.arange(grid.size, dtype=np.int32)
    padded = np.pad(grid, 1, constant_values=-1)
    moves = np.empty((len(directions), grid.size), np.int32)
    for row, (dx, dy) in enumerate(directions):
        there = padded[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]
        moves[row] = cells + ((there == grid) & (grid >= 0)).ravel() * (dy * width + dx)
    for a, b in (*doors, *((b, a) for a, b in doors)):
        moves[directions.index((b % width - a % width, b // width - a // width)), a] = b
    return moves


def _flood(ends: NDArray[np.bool_], moves: NDArray[np.int32]) -> NDArray[np.int16]:
    """Breadth-first search for all destinations at once, with one bit for each in every cell."""
    reached = np.packbits(ends.T, axis=1)
    steps = np.zeros(ends.T.shape, np.int16)
    while True:
        steps += np.unpackbits(~reached, axis=1, count=len(ends))
        wider = reached | np.bitwise_or.reduce(reached[moves], axis=0)
        if np.array_equal(wider, reached):
            return np.ascontiguousarray(steps.T)
        reached = wider
