"""Suites: endless families of generated scenarios, and the catalogue behind them."""

from collections.abc import Mapping
from os import PathLike
from types import MappingProxyType

from pce.envs.abilities import Abilities
from pce.envs.suites.catalogue import usual_places
from pce.envs.suites.generator import Suite
from pce.envs.suites.own import OwnSuite, ScenarioMaker, installed, own_suite
from pce.envs.suites.tasks import TRANSPORT_TASKS, draw_goal

__all__ = ["SUITES", "GivenSuite", "OwnSuite", "Suite", "draw_goal", "suite_named", "usual_places"]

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
    Suite(
        "unknown",
        "As household, but agents know only the rooms, as in C-WAH",
        briefing=("rooms",),
    ),
    Suite(
        "helper",
        "Like Watch-And-Help: only agent 0 is told the goal",
        goal_objects=(5, 7),
        stock=(2, 5),
        told=(0,),
    ),
    Suite(
        "visitor",
        "Agent 0 knows the goal and not the untidy house; agent 1 knows where everything is",
        rooms=(6, 6),
        room_kinds=_LARGE_HOUSE,
        objects_per_room=(18, 22),
        misplaced=0.5,
        stock=(1, 3),
        briefing=("rooms", "places"),
        told=(0,),
        max_steps=400,
    ),
    Suite(
        "unequal",
        "A scout who opens and cannot carry, and a slow porter who carries and cannot open",
        rooms=(8, 8),
        room_kinds=_LARGE_HOUSE,
        objects_per_room=(14, 18),
        misplaced=0.5,
        goal_objects=(2, 3),
        spare=1.0,
        abilities=(Abilities(hands=0), Abilities(opens=False, pace=2, miss_rate=0.3)),
        max_steps=500,
    ),
    Suite(
        "heavy",
        "Bring 1 or 2 small objects to one place, and a load for two to its room",
        rooms=(14, 14),
        room_kinds=_LARGE_HOUSE,
        objects_per_room=(8, 12),
        goal_objects=(1, 2),
        heavy=(1, 1),
        max_steps=600,
    ),
)
SUITES: Mapping[str, Suite] = MappingProxyType({suite.name: suite for suite in _SUITES})

#: The suites of version 0.1.0. A package may have registered any other name before it was ours.
FIRST_SUITES = ("household", "evening", "informed", "noisy", "large", "transport")

#: A name, `file.py:NAME`, the path of a suite file, or an object that makes scenarios.
GivenSuite = str | PathLike[str] | ScenarioMaker


def suite_named(name: GivenSuite) -> Suite | OwnSuite:
    """A built-in suite or a user's own, or an `InputError` that offers the nearest name."""
    if (
        isinstance(name, str)
        and name in SUITES
        and (name in FIRST_SUITES or name not in installed())
    ):
        return SUITES[name]
    if isinstance(name, OwnSuite) or (isinstance(name, Suite) and name in SUITES.values()):
        return name
    return own_suite(name, SUITES)
