"""Suites: endless families of generated scenarios, and the catalogue behind them."""

from collections.abc import Mapping
from types import MappingProxyType

from pce.envs.errors import InputError, suggest
from pce.envs.suites.catalogue import usual_places
from pce.envs.suites.generator import Suite
from pce.envs.suites.tasks import TRANSPORT_TASKS, draw_goal

__all__ = ["SUITES", "Suite", "draw_goal", "suite_named", "usual_places"]

TRANSPORT_STEPS = 130  # just above what the oracle needs in the worst of 400 training scenarios

_LARGE_HOUSE = (
    *("kitchen", "livingroom", "bedroom", "bathroom", "hallway", "bedroom"),
    *("office", "bathroom", "livingroom", "bedroom", "hallway", "office"),
)
_SUITES = (
    Suite("household", "Like C-WAH: bring 3 to 5 objects to one place in a house of 4 rooms"),
    Suite(
        "evening",
        "A household task; also the TV is on, and agent 0 sits with something in hand",
        evening=True,
    ),
    Suite("informed", "As household, but agent 0 knows where every object is", informed=True),
    Suite("noisy", "As household, but a look misses an object one time in five", miss_rate=0.2),
    Suite(
        "large",
        "Bring 6 to 10 objects to one place in a house of 8 to 12 rooms",
        rooms=(8, 12),
        room_kinds=_LARGE_HOUSE,
        objects_per_room=(22, 28),
        goal_objects=(6, 10),
        goal_classes=(3, 4),
    ),
    Suite(
        "transport",
        "Like TDW-MAT: bring as many of 10 objects to a bed as time allows; baskets help",
        rooms=(6, 8),
        room_kinds=_LARGE_HOUSE,
        objects_per_room=(16, 20),
        tasks=TRANSPORT_TASKS,
        goal_objects=(10, 10),
        goal_classes=(3, 4),
        spare=0.0,
        carriers=(3, 5),
        max_steps=TRANSPORT_STEPS,
        measure="progress",
    ),
)
SUITES: Mapping[str, Suite] = MappingProxyType({suite.name: suite for suite in _SUITES})


def suite_named(name: str | Suite) -> Suite:
    """The suite of that name, or an `InputError` that offers the nearest."""
    if isinstance(name, Suite):
        return name
    if not isinstance(name, str) or name not in SUITES:
        raise InputError(f"suite: there is no suite named {name!r}. {suggest(name, SUITES)}")
    return SUITES[name]
