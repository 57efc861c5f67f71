"""Floor plans: rooms grown one beside another on a lattice of uneven rows and columns."""

from itertools import accumulate
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pce.envs.house import OUTSIDE
from pce.envs.suites.dice import Dice, Span

EXTRA_DOOR = 0.7  # the chance of a door that closes a loop, in each wall that could have one

_Plot = tuple[int, int]  # a column and a row of the lattice


class FloorPlan(NamedTuple):
    """The grid and the doors as `House` takes them, and each room's ranges of x and y."""

    grid: NDArray[np.int16]
    doors: list[tuple[int, int]]
    boxes: list[tuple[range, range]]


def _lattice(rooms: int) -> tuple[int, int]:
    """The most columns and rows of rooms: slack enough for long and branching houses."""
    side = ceil(sqrt(rooms))
    return side + 2, side + 1


def draw_floor_plan(rooms: int, room_side: Span, dice: Dice) -> FloorPlan:
    """A plan in which every room can be reached."""
    plots, links = _grow(rooms, dice)
    xs = _stretch({column for column, _ in plots}, room_side, dice)
    ys = _stretch({row for _, row in plots}, room_side, dice)
    width, height = xs[max(xs)].stop, ys[max(ys)].stop

    boxes = [(xs[column], ys[row]) for column, row in plots]
    grid = np.full((height, width), OUTSIDE, np.int16)
    for room, (across, down) in enumerate(boxes):
        grid[down.start : down.stop, across.start : across.stop] = room

    doors = []
    for (column, row), (other_column, _) in map(sorted, links):
        # Corners are left out, so that no cell has two doors.
        if column == other_column:
            cell = ys[row][-1] * width + dice.choice(xs[column][1:-1])
            doors.append((cell, cell + width))
        else:
            cell = dice.choice(ys[row][1:-1]) * width + xs[column][-1]
            doors.append((cell, cell + 1))
    return FloorPlan(grid, doors, boxes)


def _grow(rooms: int, dice: Dice) -> tuple[list[_Plot], list[tuple[_Plot, _Plot]]]:
    """The plots of the rooms, in random order, and the pairs of them that a door joins."""
    columns, rows = _lattice(rooms)
    first = dice.within((0, columns - 1)), dice.within((0, rows - 1))
    plots: list[_Plot] = []
    links = []
    frontier = [(first, first)]  # a room, and a plot beside it
    while len(plots) < rooms:
        parent, plot = dice.take(frontier)
        if plot in plots:
            continue
        plots.append(plot)
        x, y = plot
        for beside in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if beside in plots:
                if beside == parent or dice.roll() < EXTRA_DOOR:
                    links.append((plot, beside))
            elif 0 <= beside[0] < columns and 0 <= beside[1] < rows:
                frontier.append((plot, beside))
    return dice.sample(plots, rooms), links


def _stretch(lines: set[int], room_side: Span, dice: Dice) -> dict[int, range]:
    """The cells that each column, or each row, of the lattice covers."""
    edges = [0, *accumulate(dice.within(room_side) for _ in lines)]
    return dict(zip(sorted(lines), map(range, edges, edges[1:]), strict=True))
