"""Floor plans: laying out rooms, doors and furniture, and checking that a house can be walked."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from pce.envs.errors import InputError
from pce.envs.house import DIRECTIONS, OUTSIDE, House, Room
from pce.envs.parsing import limits
from pce.envs.parsing.fields import located
from pce.envs.parsing.limits import at_most

Grid = NDArray[np.int16]
Point = tuple[float, float]  # x and y in cells; whole numbers are the middles of cells

ROOM_SIDE = 6  # metres, where a file gives none: a Watch-And-Help room has 5 to 8


def empty_grid(width: int, height: int) -> Grid:
    at_most(limits.MAX_SIDE, max(width, height), "cells along one side")
    return np.full((height, width), OUTSIDE, np.int16)


def lay_out(rooms: int, links: Iterable[tuple[int, int]]) -> Grid:
    """A plan in which linked rooms share a wall, as far as the links form a tree.

    Each room lies in the row below its parent, and is as wide as its children together.
    """
    import networkx as nx  # slow to import

    graph: nx.Graph[int] = nx.empty_graph(rooms)
    graph.add_edges_from(links)
    boxes: dict[int, tuple[int, int, int]] = {}  # row, left and right

    def place(tree: nx.DiGraph[int], room: int, row: int, left: int) -> int:
        right = left
        for child in tree[room]:
            right = place(tree, child, row + 1, right)
        boxes[room] = (row, left, max(right, left + 1))
        return boxes[room][2]

    width = 0
    for part in nx.connected_components(graph):
        root = min(part, key=lambda room: (len(graph[room]), room))
        width = place(nx.bfs_tree(graph, root), root, 0, width)
    height = max(row for row, _, _ in boxes.values()) + 1
    side = max(1, min(ROOM_SIDE, limits.MAX_SIDE // max(width, height)))
    grid = empty_grid(width * side, height * side)
    for room, (row, left, right) in boxes.items():
        grid[row * side : (row + 1) * side, left * side : right * side] = room
    return grid


def door_between(grid: Grid, a: int, b: int, near: Point | None = None) -> tuple[int, int] | None:
    """A door in the wall that two rooms share: at its middle, or else nearest to a point."""
    width = grid.shape[1]
    cells = np.arange(grid.size).reshape(grid.shape)
    pairs: list[tuple[int, int]] = []
    for here, there in ((np.s_[:, :-1], np.s_[:, 1:]), (np.s_[:-1], np.s_[1:])):
        for one, other in ((here, there), (there, here)):
            wall = (grid[one] == a) & (grid[other] == b)
            pairs += zip(cells[one][wall].tolist(), cells[other][wall].tolist(), strict=True)
    if a == b or not pairs:
        return None
    ys, xs = (values.mean(axis=1) for values in np.divmod(np.array(pairs), width))
    x, y = near or (xs.mean(), ys.mean())
    return pairs[int(np.hypot(xs - x, ys - y).argmin())]


def nearest_cell(grid: Grid, room: int, point: Point) -> int:
    ys, xs = np.nonzero(grid == room)
    best = np.hypot(xs - point[0], ys - point[1]).argmin()
    return int(ys[best] * grid.shape[1] + xs[best])


def along_walls(grid: Grid, room: int, pieces: int) -> list[int]:
    """Cells for furniture without a position, evenly spaced around a room."""
    inside = np.pad(grid == room, 1)
    inner = inside[:-2, 1:-1] & inside[2:, 1:-1] & inside[1:-1, :-2] & inside[1:-1, 2:]
    ys, xs = np.nonzero((grid == room) & ~inner)
    # Rounded, so that the order is the same on every machine.
    angles = np.arctan2(ys - ys.mean(), xs - xs.mean()).round(6)
    ring = (ys * grid.shape[1] + xs)[angles.argsort(kind="stable")]
    return [int(ring[number * len(ring) // pieces]) for number in range(pieces)]


def check_rooms(grid: Grid, rooms: Sequence[Room]) -> None:
    """Refuse a room that has no cells, or is in several parts."""
    present = set(np.unique(grid).tolist())
    for room in rooms:
        if room.index not in present:
            raise InputError(f"rooms: {room} has no cell in the floor plan. Give it some.")
    doorless = House(grid, rooms, (), ())
    for room in rooms:
        cells = doorless.cells(room).tolist()
        if apart := set(cells) - _walks(doorless, cells[0]).keys():
            raise InputError(
                f"rooms: {room} is in separate parts, at {list(doorless.xy(cells[0]))} and "
                f"{list(doorless.xy(min(apart)))}. Join them, or make them two rooms."
            )


def check_routes(house: House) -> None:
    """Refuse a house whose tables of walks would take too much memory or time."""
    destinations = 2 * len(house.rooms) + len({piece.cell for piece in house.furniture})
    with located("the floor plan"):
        at_most(
            limits.MAX_ROUTE_ENTRIES,
            destinations * house.grid.size,
            f"routes ({house.grid.size:,} cells times {destinations:,} places to walk to)",
        )
        if house.grid.size > limits.MAX_WALK:
            longest = max(_walks(house, house.floor(house.rooms[0]).cell).values())
            at_most(limits.MAX_WALK, longest, "steps from its first room to its far end")


def _walks(house: House, start: int) -> dict[int, int]:
    """The steps from one cell to all that can be reached from it."""
    steps, edge = {start: 0}, {start}
    for length in count(1):
        around = (house.neighbour(cell, dx, dy) for cell in edge for dx, dy in DIRECTIONS)
        if not (edge := {cell for cell in around if cell is not None and cell not in steps}):
            break
        steps.update(dict.fromkeys(edge, length))
    return steps
