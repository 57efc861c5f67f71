"""What stands in each kind of room, and where."""

from collections.abc import Sequence
from functools import cache

from pce.envs.house import Furniture, House, Room
from pce.envs.suites.dice import Dice, Span
from pce.envs.suites.floorplan import FloorPlan
from pce.envs.suites.names import recognise

FIRST_ID = 10  # clear of the agents' numbers

#: For each kind of room, the least and the most pieces of each class.
FURNISHINGS: dict[str, dict[str, Span]] = {
    "kitchen": {
        "kitchencabinet": (3, 5),
        "fridge": (1, 1),
        "stove": (1, 1),
        "microwave": (1, 1),
        "dishwasher": (1, 1),
        "kitchencounter": (2, 3),
        "kitchentable": (1, 1),
        "bench": (1, 2),
        "wallshelf": (1, 2),
    },
    "livingroom": {
        "sofa": (1, 2),
        "tv": (1, 1),
        "tvstand": (1, 1),
        "cabinet": (1, 2),
        "bookshelf": (1, 2),
        "coffeetable": (1, 1),
        "desk": (0, 1),
        "chair": (1, 2),
        "wallshelf": (0, 2),
    },
    "bedroom": {
        "bed": (1, 1),
        "closet": (1, 1),
        "nightstand": (1, 2),
        "cabinet": (0, 1),
        "desk": (1, 1),
        "bookshelf": (0, 1),
        "coffeetable": (0, 1),
        "chair": (1, 2),
        "wallshelf": (0, 2),
    },
    "bathroom": {
        "toilet": (1, 1),
        "sink": (1, 1),
        "bathroomcabinet": (1, 1),
        "washingmachine": (0, 1),
        "bathroomcounter": (1, 2),
        "towelrack": (1, 1),
        "wallshelf": (1, 3),
    },
    "office": {"desk": (1, 2), "cabinet": (1, 2), "bookshelf": (1, 3), "chair": (1, 2)},
    "hallway": {"closet": (0, 1), "cabinet": (0, 1), "bench": (1, 1), "wallshelf": (1, 2)},
}

_CLASSES_BY_USE = {
    "surface": "bathroomcounter bookshelf coffeetable desk kitchencounter kitchentable towelrack "
    "tvstand wallshelf",
    "surface seat": "bed bench chair sofa toilet",
    "container": "sink",
    "container closable": "bathroomcabinet closet fridge kitchencabinet",
    "container closable switch": "dishwasher microwave washingmachine",
    "surface container closable": "cabinet nightstand",
    "surface container closable switch": "stove",
    "switch": "tv",
}
_FLAGS = {
    kind: tuple(flag in uses for flag in ("surface", "container", "closable", "switch", "seat"))
    for uses, kinds in _CLASSES_BY_USE.items()
    for kind in kinds.split()
}
_FREE_STANDING = frozenset({"kitchentable", "coffeetable", "bench", "chair"})


@cache
def usual_furniture(room: str) -> tuple[tuple[str, float, tuple[bool, ...]], ...]:
    """For a kind of room: each class of piece, its mean count, and its flags as in `Furniture`.

    A kind that is not known is taken for a hallway.
    """
    spans = FURNISHINGS[recognise(room, frozenset(FURNISHINGS)) or "hallway"]
    return tuple((kind, sum(span) / 2, _FLAGS[kind]) for kind, span in spans.items())


def usual_count(room: str, piece: str) -> float:
    """How many pieces of a class a kind of room has on average."""
    name = recognise(piece, frozenset(_FLAGS))
    return sum(count for kind, count, _ in usual_furniture(room) if kind == name)


def furnish(plan: FloorPlan, room_kinds: Sequence[str], dice: Dice) -> House:
    """The house with this plan. Pieces keep out of doorways, and share a cell only if they must."""
    rooms = [Room(index, FIRST_ID + index, kind) for index, kind in enumerate(room_kinds)]
    first_id, width = FIRST_ID + len(rooms), plan.grid.shape[1]
    doorways = {cell for door in plan.doors for cell in door}
    furniture: list[Furniture] = []
    for room, (xs, ys) in zip(rooms, plan.boxes, strict=True):
        top, *between, bottom = (range(y * width + xs.start, y * width + xs.stop) for y in ys)
        ring = [*top, *bottom, *[row[0] for row in between], *[row[-1] for row in between]]
        by_walls = [cell for cell in ring if cell not in doorways]
        in_middle = [cell for row in between for cell in row[1:-1]]
        for kind, span in FURNISHINGS[room.kind].items():
            for _ in range(dice.within(span)):
                free = in_middle if kind in _FREE_STANDING else by_walls
                cell = dice.take(free) if len(free) > 1 else free[0]
                index = len(furniture)
                piece = Furniture(index, first_id + index, kind, room, cell, *_FLAGS[kind])
                furniture.append(piece)
    return House(plan.grid, rooms, plan.doors, furniture)
