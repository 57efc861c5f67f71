"""A scenario's geometry as plain data, from which it can be drawn without the rules."""

from typing import Annotated, Any, NotRequired

from pydantic import AfterValidator, Field, StrictInt, ValidationInfo
from typing_extensions import TypedDict  # pydantic takes no other before Python 3.12

from pce.envs.goals import Placed, Predicate
from pce.envs.house import OUTSIDE, Furniture, House
from pce.envs.scenario import Object, Scenario
from pce.envs.state import NONE

_MOST_SIDE = 400  # cells


def index_of(of: str, least: int = 0) -> AfterValidator:
    """The context of the validation says how many there are of each kind."""

    def check(index: int, info: ValidationInfo) -> int:
        if not least <= index < (info.context or {})[of]:
            raise ValueError("out of range")
        return index

    return AfterValidator(check)


def one_for_each(of: str) -> AfterValidator:
    def check(entries: list[Any], info: ValidationInfo) -> list[Any]:
        if len(entries) != (info.context or {})[of]:
            raise ValueError("of the wrong length")
        return entries

    return AfterValidator(check)


Cell = Annotated[StrictInt, index_of("cell")]
AnyCell = Annotated[StrictInt, index_of("cell", -1)]
AnyRoom = Annotated[StrictInt, index_of("room", -1)]
AnyPiece = Annotated[StrictInt, index_of("furniture", -1)]
Count = Annotated[StrictInt, Field(ge=0, le=2**53)]
Metres = Annotated[StrictInt, Field(ge=0, le=_MOST_SIDE)]
Border = Annotated[list[Metres], Field(min_length=4, max_length=4)]  # x and y of both ends


class Piece(TypedDict):
    kind: str
    cell: Cell
    closable: bool


class Spot(TypedDict):
    cell: AnyCell  # none for a hand
    piece: AnyPiece
    door: AnyPiece  # the piece that hides it while closed


class Thing(TypedDict):
    kind: str
    carrier: bool
    needed: bool  # whether the goal names its class
    heavy: NotRequired[bool]


class Target(TypedDict):
    count: Annotated[Count, Field(ge=1)]
    cell: AnyCell
    piece: AnyPiece


class Layout(TypedDict):
    width: Metres
    height: Metres
    grid: Annotated[list[AnyRoom], one_for_each("cell")]
    walls: list[Border]
    doors: list[Border]
    room: Annotated[list[Cell], one_for_each("room")]  # the cell in its middle
    furniture: Annotated[list[Piece], one_for_each("furniture")]
    place: Annotated[list[Spot], one_for_each("place")]
    object: Annotated[list[Thing], one_for_each("object")]
    goal: Annotated[list[Target], one_for_each("goal")]


def layout_of(scenario: Scenario) -> Layout:
    house = scenario.house
    kinds = {p.kind for p in scenario.goal if isinstance(p, Placed)}
    walls, doors = borders(house)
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
        "object": [_thing(obj, obj.kind in kinds) for obj in scenario.objects],
        "goal": [_target(predicate) for predicate in scenario.goal],
    }


def borders(house: House) -> tuple[list[list[int]], list[list[int]]]:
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


def _thing(obj: Object, needed: bool) -> Thing:
    thing = Thing(kind=obj.kind, carrier=obj.carrier, needed=needed)
    if obj.heavy:
        thing["heavy"] = True
    return thing


def _target(predicate: Predicate) -> Target:
    site = predicate.place if isinstance(predicate, Placed) else predicate.furniture
    piece = site if isinstance(site, Furniture) else site.furniture
    return Target(count=predicate.count, cell=site.cell, piece=_index(piece))


def _index(piece: Furniture | None) -> int:
    return NONE if piece is None else piece.index
