"""A scenario's geometry as plain data, from which it can be drawn without the rules."""

from typing import TypedDict

from pce.envs.goals import Placed, Predicate
from pce.envs.house import OUTSIDE, Furniture, House
from pce.envs.scenario import Scenario
from pce.envs.state import NONE


class Piece(TypedDict):
    kind: str
    cell: int
    closable: bool


class Spot(TypedDict):
    cell: int  # none for a hand
    piece: int
    door: int  # the piece that hides it while closed


class Thing(TypedDict):
    kind: str
    carrier: bool
    needed: bool  # whether the goal names its class


class Target(TypedDict):
    count: int
    cell: int
    piece: int


class Layout(TypedDict):
    width: int
    height: int
    grid: list[int]  # each cell's room
    walls: list[list[int]]  # x and y of both ends
    doors: list[list[int]]
    room: list[int]  # the cell in its middle
    furniture: list[Piece]
    place: list[Spot]
    object: list[Thing]
    goal: list[Target]


def layout_of(scenario: Scenario) -> Layout:
    house = scenario.house
    kinds = {p.kind for p in scenario.goal if isinstance(p, Placed)}
    walls, doors = _borders(house)
    return {
        "width": house.width,
        "height": house.height,
        "grid": list(house.room_of),
        "walls": walls,
        "doors": doors,
        "room": [house.floor(room).cell for room in house.rooms],
        "furniture": [
            Piece(kind=p.kind, cell=p.cell, closable=p.closable) for p in house.furniture
        ],
        "place": [
            Spot(cell=p.cell, piece=_index(p.furniture), door=_index(p.door)) for p in house.places
        ],
        "object": [
            Thing(kind=o.kind, carrier=o.carrier, needed=o.kind in kinds) for o in scenario.objects
        ],
        "goal": [_target(predicate) for predicate in scenario.goal],
    }


def _borders(house: House) -> tuple[list[list[int]], list[list[int]]]:
    """The walls and the doors, a metre at a time."""
    walls: list[list[int]] = []
    doors: list[list[int]] = []
    width, height, rooms = house.width, house.height, house.room_of

    def room(x: int, y: int) -> int:
        return rooms[y * width + x] if 0 <= x < width and 0 <= y < height else OUTSIDE

    for y in range(height + 1):
        for x in range(width + 1):
            here = room(x, y)
            for dx, dy in ((1, 0), (0, 1)):
                if here != room(x - dx, y - dy):
                    gap = here != OUTSIDE and house.neighbour(y * width + x, -dx, -dy) is not None
                    (doors if gap else walls).append([x, y, x + dy, y + dx])
    return walls, doors


def _target(predicate: Predicate) -> Target:
    site = predicate.place if isinstance(predicate, Placed) else predicate.furniture
    piece = site if isinstance(site, Furniture) else site.furniture
    return Target(count=predicate.count, cell=site.cell, piece=_index(piece))


def _index(piece: Furniture | None) -> int:
    return NONE if piece is None else piece.index
