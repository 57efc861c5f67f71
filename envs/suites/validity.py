"""Generator settings that cannot work, each with its cause."""

from collections.abc import Collection, Sequence
from typing import get_args

from pce.envs.abilities import Abilities
from pce.envs.errors import InputError, counted, suggest, whole
from pce.envs.goals import Task
from pce.envs.house import MAX_AGENTS
from pce.envs.scenario import Level
from pce.envs.suites.catalogue import OBJECT_KINDS, furniture_class, object_class
from pce.envs.suites.furnishing import FURNISHINGS, usual_furniture
from pce.envs.suites.tasks import HEAVY_KINDS

#: The least that each span may start from. A door needs a wall of 3 cells.
LEAST = {
    "rooms": 1,
    "room_side": 3,
    "objects_per_room": 0,
    "goal_objects": 1,
    "goal_classes": 1,
    "carriers": 0,
    "stock": 0,
    "heavy": 0,
}
_TRAITS = {kind: flags for room in FURNISHINGS for kind, _, flags in usual_furniture(room)}
_SURFACES, _CONTAINERS, _CLOSABLE = (
    [kind for kind, flags in _TRAITS.items() if flags[trait] and furniture_class(kind) == kind]
    for trait in range(3)
)


def check_span(span: object, field: str) -> None:
    if not isinstance(span, tuple | list) or len(span) != 2:
        raise InputError(f"{field}: give a least and a most, such as (3, 5).")
    whole(span[1], field, whole(span[0], field, LEAST[field]))


def check_tasks(tasks: Sequence[Task]) -> None:
    if not tasks:
        raise InputError("tasks: give at least one.")
    for number, task in enumerate(tasks):
        where = f"tasks[{number}]"
        if not isinstance(task, Task) or not task.kinds or isinstance(task.kinds, str):
            raise InputError(f"{where}: give a Task with a tuple of classes.")
        for kind in task.kinds:
            _one_of(kind, OBJECT_KINDS, f"{where}: the generator has no object", object_class(kind))
        _one_of(task.relation, ("on", "inside"), f"{where}: there is no relation")
        noun, pieces = (
            ("surface", _SURFACES) if task.relation == "on" else ("container", _CONTAINERS)
        )
        meant = furniture_class(task.target)
        _one_of(task.target, pieces, f"{where}: the generator has no {noun}", meant)


def check_rooms(kinds: Sequence[str], least: int, loads: int, evening: bool) -> None:
    """`least` is the number of rooms in the smallest house."""
    if not kinds:
        raise InputError("room_kinds: give at least one.")
    for kind in kinds:
        _one_of(kind, FURNISHINGS, "room_kinds: the generator has no room")
    if loads > len(HEAVY_KINDS):
        raise InputError(f"heavy: a house has at most {len(HEAVY_KINDS)} loads (got {loads}).")
    if loads and least < 2:
        raise InputError("heavy: a load is brought from another room. Give at least 2 rooms.")
    if evening and "livingroom" not in kinds[:least]:
        raise InputError(
            f"evening: the TV stands in a livingroom, and a house of {counted(least, 'room')} has "
            "none. Put one earlier in room_kinds."
        )


def check_agents(
    briefing: Sequence[str], abilities: Sequence[Abilities], told: Sequence[int] | None
) -> None:
    if isinstance(briefing, str):
        raise InputError(f"briefing: give one for each agent, as in ({briefing!r},).")
    for level in briefing:
        _one_of(level, get_args(Level), "briefing: there is no briefing")
    if not isinstance(abilities, tuple | list) or {*map(type, abilities)} - {Abilities}:
        raise InputError("abilities: give a tuple of Abilities, by agent.")
    for agent, own in enumerate(abilities):
        for kind in () if isinstance(own.opens, bool) else own.opens:
            _one_of(kind, _CLOSABLE, f"abilities[{agent}].opens: the generator has no closable")
    if told is not None and not (
        isinstance(told, tuple | list) and told and {*told} <= {*range(MAX_AGENTS)}
    ):
        raise InputError(f"told: list at least one agent, from 0 to {MAX_AGENTS - 1}.")


def missing_target(task: Task, rooms: Sequence[str]) -> str | None:
    """Why a house with these rooms may have nowhere to do a task."""
    homes = [room for room, pieces in FURNISHINGS.items() if pieces.get(task.target, (0,))[0]]
    if set(homes) & set(rooms):
        return None
    return (
        f"tasks: {task.name!r} needs a {task.target}, which a house of "
        f"{', '.join(dict.fromkeys(rooms))} may lack. Leave the task out, or give every house "
        f"one of these rooms: {', '.join(homes)}."
    )


def _one_of(name: str, choices: Collection[str], problem: str, meant: str | None = None) -> None:
    if name not in choices:
        hint = suggest(meant if meant and meant in choices else name, choices)
        raise InputError(f"{problem} called {name!r}. {hint}")
