"""Tasks, and goals drawn from them."""

from collections import Counter
from collections.abc import Sequence

from pce.envs.errors import InputError
from pce.envs.goals import GoalFamily, Placed, Predicate, Sitting, Task, TurnedOn
from pce.envs.house import HANDS, House, Place
from pce.envs.scenario import Object
from pce.envs.suites.catalogue import furniture_class, object_class
from pce.envs.suites.dice import Dice

GOAL_OBJECTS = (3, 5)
GOAL_CLASSES = (2, 3)


def targets_of(task: Task, house: House) -> list[Place]:
    return [
        place
        for place in house.places
        if place.relation == task.relation
        and place.furniture
        and task.target in (place.furniture.kind, furniture_class(place.furniture.kind))
    ]


_TABLEWARE = ("plate", "cutleryfork", "wineglass", "waterglass")
_TREATS = ("cupcake", "pudding", "apple", "juice", "wine")
HOUSEHOLD_TASKS = (
    Task("tea", _TREATS, "on", "coffeetable"),
    Task("dishes", _TABLEWARE, "inside", "dishwasher"),
    Task("meal", (*_TREATS, "coffeepot", "pancake", "poundcake", "salmon"), "on", "kitchentable"),
    Task("groceries", (*_TREATS, "pancake", "poundcake", "salmon"), "inside", "fridge"),
    Task("table", _TABLEWARE, "on", "kitchentable"),
)
TRANSPORT_TASKS = (
    Task("food", ("apple", "bananas", "breadslice", "chips", "cupcake", "juice"), "on", "bed"),
    Task("stuff", ("book", "candle", "cellphone", "mouse", "remotecontrol", "toy"), "on", "bed"),
)
#: The family of a scenario that names none: the tasks of Watch-And-Help, in their usual sizes.
USUAL_FAMILY = GoalFamily(
    (
        *HOUSEHOLD_TASKS,
        Task("baking", (*_TREATS, "pancake", "poundcake", "salmon"), "inside", "stove"),
        Task("coffee", _TABLEWARE, "on", "coffeetable"),
    ),
    objects=(3, 7),
    classes=(1, 3),
)
#: Classes that take two agents to lift. They stand on floors, and are in no catalogue.
HEAVY_KINDS = ("armchair", "crate", "mattress", "rug", "trunk")
_PASTIMES = ("remotecontrol", "book", "cellphone")  # in no household task


def draw_placements(
    task: Task, house: House, objects: int, classes: int, dice: Dice
) -> list[Placed]:
    """A goal for a house whose objects are yet to be made."""
    target = dice.choice(targets_of(task, house))
    kinds = dice.sample(task.kinds, min(classes, objects))
    wanted = kinds + [dice.choice(kinds) for _ in range(objects - len(kinds))]
    return [Placed(kind, target, wanted.count(kind)) for kind in kinds]


def draw_evening(house: House, dice: Dice) -> list[Predicate]:
    """The television is on, and agent 0 sits on a sofa in that room with something in hand."""
    tv = dice.choice([piece for piece in house.furniture if piece.kind == "tv"])
    sofa = dice.choice([p for p in house.furniture_in[tv.room.index] if p.kind == "sofa"])
    return [TurnedOn(tv), Placed(dice.choice(_PASTIMES), HANDS[0]), Sitting(0, sofa)]


def draw_goal(
    house: House, objects: Sequence[Object], places: Sequence[Place], seed: int
) -> tuple[Predicate, ...]:
    """A goal that can be met in any given house, and is not met yet.

    It is a household task if the house has the classes for one, or else any objects to any
    surface. No part of it is met at the start, unless the house leaves no other choice.
    """
    dice = Dice(seed)
    stock = Counter(obj.kind for obj in objects if not obj.carrier)
    lying = Counter((obj.kind, place) for obj, place in zip(objects, places, strict=True))
    surfaces = [place for place in house.places if place.relation == "on"]

    def absent(target: Place, among: Sequence[str] | None = None) -> list[str]:
        kinds = (kind for kind in stock if among is None or object_class(kind) in among)
        return [kind for kind in kinds if not lying[kind, target]]

    by_task = [
        (target, absent(target, task.kinds))
        for task in HOUSEHOLD_TASKS
        for target in targets_of(task, house)
    ]
    # Best first. Each entry is a target, with the classes that could be brought to it.
    for options in (
        [(t, kinds) for t, kinds in by_task if sum(stock[k] for k in kinds) >= GOAL_OBJECTS[0]],
        by_task,
        [(t, absent(t)) for t in surfaces],
        [(t, [kind for kind in stock if lying[kind, t] < stock[kind]]) for t in surfaces],
    ):
        if usable := [(target, kinds) for target, kinds in options if kinds]:
            target, kinds = dice.choice(usable)
            kinds = dice.sample(kinds, GOAL_CLASSES[1])
            movable = [kind for kind in kinds for _ in range(stock[kind] - lying[kind, target])]
            wanted = Counter(dice.sample(movable, dice.within(GOAL_OBJECTS)))
            return tuple(Placed(k, target, lying[k, target] + n) for k, n in wanted.items())
    raise InputError(
        "goal: none can be drawn, because this house has no object that could be brought to a "
        "surface. Add an object and a surface, or give a goal."
    )
