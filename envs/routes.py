"""Shortest walks from every cell to every destination, as tables."""

from collections.abc import Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


def alike(original: T) -> T:
    """A shallow copy. Python reads its attributes faster than those of one from `copy.copy`."""
    twin = object.__new__(type(original))
    for name, value in vars(original).items():
        setattr(twin, name, value)
    return twin


class Routes:
    """Tables of destinations by cells.

    The first rows lead into each room; the others, to within reach of each of `spots`.
    `steps` is a walk's length, `next` the cell after its first move, `arrival` its last cell.
    `moves` is directions by cells: where a move leads, or the cell itself if a wall is in the way.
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
        self.moves = moves = _moves(grid, doors, directions)

        # The work is done on cells by destinations, so that a move fetches whole rows.
        cells = np.arange(grid.size, dtype=np.int32)
        y, x = np.divmod(cells[:, None], width)
        at = np.array(spots)
        beeline = (x - x[at].T) ** 2 + (y - y[at].T) ** 2
        in_reach = (beeline <= 2) & (room_of[:, None] == room_of[at])
        steps = _flood(np.hstack([room_of[:, None] == np.arange(rooms), in_reach]), moves)

        # Among equally short walks, keep close to the straight line. The last 4 bits of a rank
        # are the move's number, where 0 is staying.
        shift = int(beeline.max()).bit_length() + 4
        narrow = int(steps.max()).bit_length() + shift < 32  # half the bytes, in any usual house
        rank: NDArray[np.signedinteger] = steps.astype(np.int32 if narrow else np.int64)
        rank <<= shift
        rank[:, rooms:] |= beeline << 4
        best = rank * (steps > 0)
        for move in moves:
            rank += 1
            np.minimum(best, rank.take(move, axis=0), out=best)
        # In memory, a cell's walks lie side by side, since agents compare those.
        self.steps = np.asfortranarray(steps.T)
        ends = np.vstack([cells, moves], dtype=np.int32)
        self.next: NDArray[np.int32] = ends.take((best.T & 15) * grid.size + cells)
        self.diameter = max(int(steps[room_of >= 0].max()), 1)

    def copy(self) -> "Routes":
        """Tables of its own. Copying them is far quicker than working them out again."""
        twin = alike(self)
        twin.row_of, twin.moves = self.row_of.copy(), self.moves.copy()
        twin.steps, twin.next = self.steps.copy("K"), self.next.copy()
        vars(twin).pop("arrival", None)  # few ask for it
        return twin

    @cached_property
    def arrival(self) -> NDArray[np.int32]:
        arrival = self.next
        rows = np.arange(0, arrival.size, arrival.shape[1])[:, None]
        for _ in range(self.diameter.bit_length()):  # each round doubles the moves made
            arrival = arrival.take(arrival + rows)
        return arrival


def _moves(
    grid: NDArray[np.int16], doors: Sequence[tuple[int, int]], directions: Sequence[tuple[int, int]]
) -> NDArray[np.intp]:
    height, width = grid.shape
    padded = np.full((height + 2, width + 2), -1, grid.dtype)
    padded[1:-1, 1:-1] = grid
    beside = [padded[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width] for dx, dy in directions]
    free = ((np.array(beside) == grid) & (grid >= 0)).reshape(len(directions), -1)
    offsets = np.array([[dy * width + dx] for dx, dy in directions], np.intp)
    moves: NDArray[np.intp] = np.arange(grid.size) + free * offsets
    for a, b in (*doors, *((b, a) for a, b in doors)):
        moves[directions.index((b % width - a % width, b // width - a // width)), a] = b
    return moves


def _flood(ends: NDArray[np.bool_], moves: NDArray[np.intp]) -> NDArray[np.int16]:
    """Breadth-first search for all destinations at once, with one bit for each in every cell."""
    cells, count = ends.shape
    bits = np.zeros((cells, -(-count // 64) * 64), bool)  # whole words move fastest
    bits[:, :count] = ~ends
    ahead = np.packbits(bits, axis=1).view(np.uint64)  # the destinations not yet reached
    steps = np.zeros(bits.shape, np.int16)
    while True:
        steps += np.unpackbits(ahead.view(np.uint8)).reshape(bits.shape)
        left = ahead & np.bitwise_and.reduce(ahead.take(moves, axis=0))
        if left.tobytes() == ahead.tobytes():
            return steps[:, :count]
        ahead = left
