"""Where things usually are: the agents' prior, from which the generator also draws."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pce.envs.house import MAX_AGENTS, Furniture, House, Room
from pce.envs.suites.furnishing import usual_furniture
from pce.envs.suites.names import recognise

STRAY = 0.08  # the share of a row that is spread over the whole house
STRAY_BEHIND_DOORS = 3.0  # a closable container's part of that share, against 1 for other places
WRONG_ROOM = 0.2  # multiplies a place's weight in a room where the class does not belong
# Every class has these weights for all floors together, and for all unlisted furniture together.
_ELSEWHERE = {("floor", ""): 1.0, ("on", ""): 2.0, ("inside", ""): 3.0}


@dataclass(frozen=True, slots=True)
class Habit:
    """Where some classes are kept, as furniture classes with weights that add up to about 100.

    The pieces of a class share its weight: eight cabinets hold no more plates than two would.
    """

    kinds: str
    inside: str = ""
    on: str = ""
    rooms: str = "kitchen livingroom bedroom"

    def weights(self) -> dict[tuple[str, str], float]:
        return _ELSEWHERE | {
            (relation, piece): float(weight)
            for relation, entries in (("inside", self.inside), ("on", self.on))
            for piece, weight in map(str.split, filter(None, entries.split(",")))
        }


HABITS = (
    Habit(
        "plate dishbowl",
        inside="kitchencabinet 24, cabinet 19, fridge 9, dishwasher 7, stove 6, microwave 3",
        on="kitchentable 12, coffeetable 9, kitchencounter 9, desk 2",
    ),
    Habit(
        "cutleryfork cutleryknife",
        inside="kitchencabinet 44, dishwasher 12, cabinet 9, sink 2",
        on="kitchentable 19, kitchencounter 10, coffeetable 4",
    ),
    Habit(
        "wineglass waterglass mug",
        inside="kitchencabinet 27, cabinet 25, dishwasher 10, fridge 2, sink 1",
        on="kitchentable 11, coffeetable 11, kitchencounter 6, sofa 3, desk 2, nightstand 1, bed 1",
    ),
    Habit(
        "coffeepot",
        inside="kitchencabinet 28, cabinet 14, coffeemaker 20, dishwasher 6, stove 3, fridge 3",
        on="kitchencounter 15, kitchentable 13, stove 4, coffeetable 4",
    ),
    Habit(
        "fryingpan cookingpot",
        inside="kitchencabinet 25, stove 15, dishwasher 8, sink 4",
        on="stove 38, kitchencounter 10",
    ),
    Habit(
        "apple bananas",
        inside="cabinet 25, kitchencabinet 21, fridge 20, microwave 2, stove 1",
        on="kitchentable 15, kitchencounter 9, coffeetable 5, desk 2",
    ),
    Habit(
        "cupcake pancake poundcake",
        inside="fridge 21, stove 14, microwave 12, cabinet 10, kitchencabinet 9",
        on="kitchentable 15, kitchencounter 9, coffeetable 4, desk 2, sofa 2, chair 2",
    ),
    Habit(
        "pudding",
        inside="fridge 42, kitchencabinet 10, cabinet 7, microwave 6, stove 3",
        on="kitchentable 14, coffeetable 14, kitchencounter 4",
    ),
    Habit(
        "salmon",
        inside="fridge 30, stove 28, microwave 11, kitchencabinet 2",
        on="kitchentable 21, kitchencounter 8",
    ),
    Habit(
        "juice wine",
        inside="fridge 31, kitchencabinet 18, cabinet 14",
        on="kitchentable 18, coffeetable 8, kitchencounter 9, desk 2",
    ),
    Habit("milk bellpepper", inside="fridge 55", on="kitchencounter 33, kitchentable 12"),
    Habit(
        "chips crackers cereal",
        inside="kitchencabinet 27, cabinet 24",
        on="kitchentable 12, sofa 9, wallshelf 7, coffeetable 6, chair 6, bench 5, bed 4",
    ),
    Habit(
        "condimentbottle condimentshaker breadslice",
        inside="kitchencabinet 30, cabinet 26, microwave 8, fridge 6, toaster 4",
        on="kitchentable 14, kitchencounter 12",
    ),
    Habit(
        "dishwashingliquid washingsponge",
        inside="sink 20, kitchencabinet 20",
        on="kitchencounter 60",
        rooms="kitchen",
    ),
    Habit(
        "remotecontrol",
        inside="cabinet 42, nightstand 6",
        on="coffeetable 24, sofa 11, tvstand 10, cabinet 5, bed 2",
        rooms="livingroom bedroom",
    ),
    Habit(
        "cellphone",
        inside="nightstand 10, cabinet 8",
        on="coffeetable 20, bookshelf 18, desk 14, nightstand 9, kitchentable 7, sofa 7, tvstand 7",
    ),
    Habit(
        "book folder",
        inside="cabinet 10, nightstand 7",
        on="bookshelf 45, desk 11, wallshelf 7, coffeetable 5, nightstand 5, sofa 4, bench 4",
    ),
    Habit("keyboard mouse", inside="cabinet 8", on="desk 85, bookshelf 7"),
    Habit(
        "candle radio wallpictureframe",
        inside="cabinet 8",
        on="wallshelf 28, bookshelf 18, cabinet 16, tvstand 12, coffeetable 9, nightstand 9",
    ),
    Habit(
        "toy box",
        inside="closet 15, cabinet 15",
        on="bookshelf 35, wallshelf 13, chair 8, bed 8, tvstand 6",
    ),
    Habit("pillow", inside="closet 8", on="bed 38, sofa 34, chair 11, bench 9"),
    Habit(
        "clothesshirt clothespants hanger slippers",
        inside="closet 72, washingmachine 10",
        on="bed 9, chair 9",
        rooms="bedroom bathroom",
    ),
    Habit(
        "towel",
        inside="bathroomcabinet 15, closet 15, washingmachine 10",
        on="towelrack 35, bathroomcounter 25",
        rooms="bathroom",
    ),
    Habit(
        "toothbrush toothpaste barsoap facecream hairproduct",
        inside="bathroomcabinet 28, sink 5",
        on="bathroomcounter 47, wallshelf 20",
        rooms="bathroom",
    ),
    Habit(
        "toiletpaper", inside="bathroomcabinet 40", on="toilet 45, wallshelf 15", rooms="bathroom"
    ),
    Habit(
        "basket",
        on="kitchentable 20, kitchencounter 15, coffeetable 15, bench 15, desk 15, chair 15",
    ),
)
_UNKNOWN_CLASS = Habit(
    "",
    inside="cabinet 16, kitchencabinet 10, closet 6, nightstand 5, bathroomcabinet 3, fridge 3",
    on="kitchentable 9, coffeetable 9, desk 8, bookshelf 8, kitchencounter 6, wallshelf 4, "
    "sofa 4, bed 3, nightstand 3, tvstand 2, bathroomcounter 2",
)

_HABIT_OF = {kind: row for row, habit in enumerate(HABITS) for kind in habit.kinds.split()}
OBJECT_KINDS = tuple(sorted(_HABIT_OF))

# The tables have a row for each habit, and a last one for unknown classes.
_ROWS = [habit.weights() for habit in (*HABITS, _UNKNOWN_CLASS)]
_HOLDERS = sorted({holder for row in _ROWS for holder in row})
_BY_HOLDER = np.array([[row.get(holder, 0.0) for holder in _HOLDERS] for row in _ROWS])
_ROOMS = ("kitchen", "livingroom", "bedroom", "bathroom", None)
_BY_ROOM = np.array(
    [
        [1.0 if room is None or room in habit.rooms else WRONG_ROOM for room in _ROOMS]
        for habit in (*HABITS, _UNKNOWN_CLASS)
    ]
)
_OBJECT_NAMES = frozenset(OBJECT_KINDS)
_FURNITURE_NAMES = frozenset(piece for _, piece in _HOLDERS if piece)
_ROOM_NAMES = frozenset(filter(None, _ROOMS))


def usual_places(
    house: House,
    kinds: Sequence[str],
    unseen: Collection[Room] = (),
    unplaced: Collection[Furniture] = (),
) -> NDArray[np.float64]:
    """Classes by places: the chance that an object of the class is at the place.

    Each row sums to 1, and is positive everywhere but in the hands. Any class names will do.
    The floor of an `unseen` room stands for its usual furniture too. An `unplaced` piece has none.
    """
    columns = [
        _column(place.relation, piece.kind, piece.closable, place.room.kind)
        if (piece := place.furniture)
        else _column(place.relation, "", False, place.room.kind)
        for place in house.places
        if place.room
    ]
    counts = [float(place.furniture not in unplaced) for place in house.places if place.room]
    known, floors = len(columns), []
    for unknown in sorted(unseen, key=hash):
        for kind, count, (surface, container, closable, *_) in usual_furniture(unknown.kind):
            for relation in ("on",) * surface + ("inside",) * container:
                columns.append(_column(relation, kind, closable, unknown.kind))
                counts.append(count)
                floors.append(house.floor(unknown).index)
    holder, room, stray = map(np.array, zip(*columns, strict=True))
    pieces = np.maximum(np.bincount(holder, counts), 1e-9)
    usual = _BY_HOLDER[:, holder] * _BY_ROOM[:, room] * counts / pieces[holder]
    usual *= (1 - STRAY) / usual.sum(axis=1, keepdims=True)
    stray *= counts
    usual += stray * (STRAY / stray.sum())
    by_habit = np.zeros((len(usual), len(house.places)))
    by_habit[:, MAX_AGENTS:] = usual[:, :known]
    if floors:
        np.add.at(by_habit.T, floors, usual[:, known:].T)
    return by_habit.take([_row(kind) for kind in kinds], axis=0)


def object_class(name: str) -> str | None:
    """The catalogue's name for an object class, if it has one."""
    return recognise(name, _OBJECT_NAMES)


def furniture_class(name: str) -> str | None:
    """The catalogue's name for a furniture class, if it has one."""
    return recognise(name, _FURNITURE_NAMES)


@lru_cache(maxsize=4096)
def _row(kind: str) -> int:
    return _HABIT_OF.get(object_class(kind) or "", len(HABITS))


@lru_cache(maxsize=4096)
def _column(relation: str, piece: str, closable: bool, room: str) -> tuple[int, int, float]:
    """A place's columns in the two tables, and its weight for strays."""
    name = furniture_class(piece) or ""
    # Scene graphs put books now on a bookshelf and now inside it.
    shelved = relation == "inside" and (not closable or name == "bookshelf")
    readings = ((relation, name), ("on" if shelved and name else relation, name), (relation, ""))
    return (
        next(_HOLDERS.index(holder) for holder in readings if holder in _HOLDERS),
        _ROOMS.index(recognise(room, _ROOM_NAMES)),
        STRAY_BEHIND_DOORS if closable and relation == "inside" else 1.0,
    )
