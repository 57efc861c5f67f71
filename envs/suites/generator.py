"""The generator: a suite's parameters and a seed make a scenario."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import cycle, islice, repeat
from math import inf
from typing import Literal

import numpy as np

from pce.envs.abilities import Abilities
from pce.envs.errors import InputError
from pce.envs.goals import GoalFamily, Placed, Predicate, Task
from pce.envs.house import MAX_AGENTS, OUTSIDE, House, Place, Room, room_of
from pce.envs.scenario import Level, Object, Scenario
from pce.envs.suites.catalogue import OBJECT_KINDS, usual_places
from pce.envs.suites.dice import Dice, Span
from pce.envs.suites.floorplan import draw_floor_plan
from pce.envs.suites.furnishing import FIRST_ID, FURNISHINGS, furnish
from pce.envs.suites.tasks import (
    GOAL_CLASSES,
    GOAL_OBJECTS,
    HEAVY_KINDS,
    HOUSEHOLD_TASKS,
    draw_evening,
    draw_placements,
    targets_of,
)
from pce.envs.suites.validity import (
    LEAST,
    check_agents,
    check_rooms,
    check_span,
    check_tasks,
    missing_target,
)

CARRIER = "basket"
_TRIES = 1000  # goals that are drawn, before a stock is taken to be too small for any
_ROW_OF = {kind: row for row, kind in enumerate(OBJECT_KINDS)}


@dataclass(frozen=True)
class Suite:
    """A family of scenarios, one for each seed. The defaults are those of `household`."""

    name: str
    description: str
    version: int = 1  # goes up whenever a seed comes to give another scenario
    rooms: Span = (4, 4)
    # A house of n rooms has the first n of these, starting over if there are too few.
    room_kinds: tuple[str, ...] = ("kitchen", "livingroom", "bedroom", "bathroom")
    room_side: Span = (5, 8)  # metres
    objects_per_room: Span = (32, 38)
    misplaced: float = 0.15  # the share of objects that lie anywhere, whatever the catalogue says
    tasks: tuple[Task, ...] = HOUSEHOLD_TASKS
    goal_objects: Span = GOAL_OBJECTS
    goal_classes: Span = GOAL_CLASSES
    spare: float = 0.5  # the chance of a second instance, for each object that the goal needs
    carriers: Span = (0, 0)
    evening: bool = False  # adds a `turned_on`, a `holds` and a `sitting` predicate
    informed: bool = False  # agent 0 is told where every object is
    miss_rate: float = 0.0
    max_steps: int = 250
    measure: Literal["steps", "progress"] = "steps"
    briefing: tuple[Level, ...] = ()  # by agent; further agents start over from the first
    abilities: tuple[Abilities, ...] = ()  # likewise
    told: tuple[int, ...] | None = None  # the agents who are told the goal, or None for all
    # If given, the objects of each class of any task, whatever the goal. So a count of the objects
    # does not give the goal away. `spare` is then not used.
    stock: Span | None = None
    heavy: Span = (0, 0)  # loads for two, which the goal also wants in the target's room

    def scenario(self, seed: int) -> Scenario:
        """The scenario for a seed from 0 up. It is the same for every team."""
        if self._problem:
            raise InputError(f"{self.name}: {self._problem}")
        dice = Dice(seed)
        room_kinds = self._first_rooms(dice.within(self.rooms))
        house = furnish(draw_floor_plan(len(room_kinds), self.room_side, dice), room_kinds, dice)

        kinds = sorted({kind for task in self.tasks for kind in task.kinds})
        stock = {kind: dice.within(self.stock) for kind in kinds} if self.stock else {}
        task, wanted = self._draw_task(house, stock, dice)
        goal: list[Predicate] = [*wanted]
        if self.evening:
            goal += draw_evening(house, dice)
        placements = [predicate for predicate in goal if isinstance(predicate, Placed)]

        rows = self._draw_classes(house, placements, stock, dice)
        objects = tuple(map(_object, range(len(rows)), repeat(self._first_object_id), rows))
        indoors = np.flatnonzero(house.grid != OUTSIDE).tolist()
        scenario = Scenario(
            f"{self.name}-{seed}",
            house,
            objects,
            self._draw_places(house, rows, placements, dice),
            tuple(goal),
            starts=tuple(dice.sample(indoors, MAX_AGENTS)),
            known=(objects,) if self.informed else (),
            max_steps=self.max_steps,
            miss_rate=self.miss_rate,
            measure=self.measure,
            task=task.name,
            briefing=tuple(islice(cycle(self.briefing), MAX_AGENTS)),
            abilities=tuple(islice(cycle(self.abilities), MAX_AGENTS)),
        )
        if self.heavy[1]:
            scenario = self._with_loads(scenario, room_of(wanted[0].place), dice)
        if self.told is not None:
            family = GoalFamily(self.tasks, self.goal_objects, self.goal_classes)
            owners = (self.told,) * len(scenario.goal)
            scenario = replace(scenario, owners=owners, goals="private", family=family)
        return scenario

    def check(self) -> None:
        """Refuse settings under which some seed has no scenario."""
        smallest = [] if self._problem else self._first_rooms(self.rooms[0])
        lacking = (missing_target(task, smallest) for task in self.tasks)
        if problem := self._problem or next(filter(None, lacking), None):
            raise InputError(problem)

    def scaled(self, factor: float) -> Suite:
        """This suite with `factor` times the rooms, and so the furniture and objects."""
        if not 1 <= factor < inf:
            raise InputError(f"factor: a suite is scaled by 1 or more, not by {factor}.")
        if factor == 1:
            return self
        least, most = (round(count * factor) for count in self.rooms)
        return replace(self, name=f"{self.name}-x{factor:g}", rooms=(least, most))

    @cached_property
    def _problem(self) -> str | None:
        """What is wrong with the settings, whatever the seed."""
        try:
            for field in LEAST:
                if field != "stock" or self.stock:
                    check_span(getattr(self, field), field)
            for field in ("misplaced", "spare", "miss_rate"):
                if not 0 <= getattr(self, field) <= 1:
                    raise InputError(f"{field}: give a share from 0 to 1.")
            check_rooms(self.room_kinds, self.rooms[0], self.heavy[1], self.evening)
            check_tasks(self.tasks)
            check_agents(self.briefing, self.abilities, self.told)
        except InputError as error:
            return str(error)
        return None

    @cached_property
    def _first_object_id(self) -> int:
        """Clear of the ids of the most rooms and furniture that a house can have."""
        rooms = self._first_rooms(self.rooms[1])
        pieces = sum(most for room in rooms for _, most in FURNISHINGS[room].values())
        return FIRST_ID + len(rooms) + pieces

    def _first_rooms(self, count: int) -> list[str]:
        return list(islice(cycle(self.room_kinds), count))

    def _draw_task(
        self, house: House, stock: dict[str, int], dice: Dice
    ) -> tuple[Task, list[Placed]]:
        """A task, and a goal of it for which the stock is enough."""
        for _ in range(_TRIES):
            task = dice.choice(self.tasks)
            if not targets_of(task, house):
                rooms = [room.kind for room in house.rooms]
                raise InputError(f"{self.name}: {missing_target(task, rooms)}")
            size = dice.within(self.goal_objects), dice.within(self.goal_classes)
            wanted = draw_placements(task, house, *size, dice)
            if all(p.count <= stock.get(p.kind, p.count) for p in wanted):
                return task, wanted
        raise InputError(f"{self.name}: stock: it is too small for the goals. Raise it.")

    def _with_loads(self, scenario: Scenario, target: Room, dice: Dice) -> Scenario:
        """Add heavy objects, each in another room than the one where it is wanted."""
        house, first = scenario.house, len(scenario.objects)
        kinds = dice.sample(HEAVY_KINDS, dice.within(self.heavy))
        floors = [house.floor(room) for room in house.rooms if room != target]
        loads = [
            Object(index, self._first_object_id + index, kind, heavy=True)
            for index, kind in enumerate(kinds, first)
        ]
        return replace(
            scenario,
            objects=(*scenario.objects, *loads),
            places=(*scenario.places, *(dice.choice(floors) for _ in loads)),
            goal=(*scenario.goal, *(Placed(kind, house.floor(target)) for kind in kinds)),
        )

    def _draw_classes(
        self, house: House, placements: Sequence[Placed], stock: dict[str, int], dice: Dice
    ) -> list[int]:
        """Each object's class, as its position in `OBJECT_KINDS`.

        They are sorted, and places are drawn afterwards, so an id says nothing about a place.
        """
        rows = [_ROW_OF[CARRIER]] * dice.within(self.carriers)
        rows += [_ROW_OF[kind] for kind in Counter(stock).elements()]
        for wanted in (p for p in placements if p.kind not in stock):
            spares = sum(dice.roll() < self.spare for _ in range(wanted.count))
            rows += [_ROW_OF[wanted.kind]] * (wanted.count + spares)
        taken = {_ROW_OF[CARRIER], *rows, *map(_ROW_OF.get, stock)}
        others = np.array([row for row in _ROW_OF.values() if row not in taken])
        least, most = (len(house.rooms) * count for count in self.objects_per_room)
        clutter = dice.rng.random(max(dice.within((least, most)) - len(rows), 0))
        if not len(others):  # the tasks name every class
            return sorted(rows)
        return sorted(rows + others[(clutter * len(others)).astype(int)].tolist())

    def _draw_places(
        self, house: House, rows: Sequence[int], placements: Sequence[Placed], dice: Dice
    ) -> tuple[Place, ...]:
        places = house.places
        odds = usual_places(house, OBJECT_KINDS) * (1 - self.misplaced)
        odds[:, MAX_AGENTS:] += self.misplaced / (len(places) - MAX_AGENTS)
        for wanted in placements:
            odds[_ROW_OF[wanted.kind], wanted.place.index] = 0
        if self.carriers[1]:
            odds[_ROW_OF[CARRIER], [place.relation == "inside" for place in places]] = 0
        running = odds.cumsum(axis=1).take(rows, axis=0)
        drawn = (running > dice.rng.random((len(rows), 1)) * running[:, -1:]).argmax(axis=1)
        return tuple([places[index] for index in drawn.tolist()])


@lru_cache(maxsize=1 << 15)
def _object(index: int, first_id: int, row: int) -> Object:
    """Scenarios share these records, because frozen ones are slow to make."""
    return Object(index, first_id + index, OBJECT_KINDS[row], carrier=OBJECT_KINDS[row] == CARRIER)
