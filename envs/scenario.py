"""A scenario is all that is true at the start; a briefing is the part that an agent is told."""

from __future__ import annotations

from collections import Counter
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from typing import Literal

from pce.envs.errors import InputError, suggest, whole
from pce.envs.goals import Placed, Predicate, Sitting, TurnedOn, named_agent
from pce.envs.house import Furniture, House, Place, Room
from pce.envs.settings import Channel

HAND_COUNT = 2
CARRIER_SIZE = 3


@dataclass(frozen=True, slots=True)
class Object:
    """Something that can be picked up. `kind` is its class name, such as "plate"."""

    index: int
    id: int
    kind: str
    carrier: bool = False  # a basket for `CARRIER_SIZE` objects

    def __hash__(self) -> int:
        return self.index

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"


@dataclass(frozen=True, slots=True)
class Scenario:
    """A house with objects in it, and a goal. Rooms, furniture and objects share one set of ids."""

    name: str
    house: House
    objects: tuple[Object, ...]
    places: tuple[Place, ...]  # where each object starts; never in a hand
    goal: tuple[Predicate, ...]
    # By agent: a cell, or a room in which the episode draws one. Further agents start anywhere.
    starts: tuple[int | Room, ...] = ()
    opened: frozenset[Furniture] = frozenset()  # closable containers that start open
    switched_on: frozenset[Furniture] = frozenset()
    known: tuple[tuple[Object, ...], ...] = ()  # by agent: the objects whose places it is told
    max_steps: int = 250
    miss_rate: float = 0.0
    measure: Literal["steps", "progress"] = "steps"  # what teams are compared by
    task: str = ""

    def __deepcopy__(self, memo: object) -> Scenario:
        return self

    def check(self) -> None:
        """Refuse a house that cannot be walked through, or a goal that cannot be met in it."""
        import networkx as nx  # slow to import, and generated scenarios do without it

        whole(self.max_steps, "max_steps", 1)
        if not 0 <= self.miss_rate < 1:
            raise InputError(f"miss_rate: give at least 0 and less than 1 (got {self.miss_rate}).")
        first, *cut_off = sorted(
            (sorted(part, key=hash) for part in nx.connected_components(self.house.room_graph())),
            key=len,
            reverse=True,
        )
        if cut_off:
            raise InputError(f"rooms: no door leads from {cut_off[0][0]} to {first[0]}. Add one.")
        if not self.goal:
            raise InputError("goal: it is empty. Give at least one predicate.")
        for number in range(len(self.goal)):
            if problem := self._obstacle(number):
                raise InputError(f"goal[{number}]: {problem}")

    def check_team(self, size: int) -> None:
        """Refuse a team that lacks an agent whom the goal names."""
        for number, predicate in enumerate(self.goal):
            if (agent := named_agent(predicate)) is not None and agent >= size:
                raise InputError(
                    f"{self.name}: goal[{number}]: {predicate} needs a team of at least "
                    f"{agent + 1}, and this one has {size}. Agents count from 0."
                )

    def _obstacle(self, number: int) -> str | None:
        """Why a predicate cannot be met together with those before it."""
        predicate, earlier = self.goal[number], self.goal[:number]
        match predicate:
            case Placed(kind, place):
                stock = Counter(obj.kind for obj in self.objects)
                others = [p for p in earlier if isinstance(p, Placed)]
                if not stock[kind]:
                    return f"no object of class {kind!r} is in this house. {suggest(kind, stock)}"
                if any((p.kind, p.place) == (kind, place) for p in others):
                    return f"{kind!r} {place} is asked for twice. Give one count."
                needed = sum(p.count for p in (*others, predicate) if p.kind == kind)
                if needed > stock[kind]:
                    return (
                        f"the goal needs {needed} of class {kind!r}, and the house has "
                        f"{stock[kind]}. Add objects, or lower the count."
                    )
                held = sum(p.count for p in (*others, predicate) if p.place == place)
                if place.relation == "hand" and held > HAND_COUNT:
                    return f"agent {place.id} cannot hold {held} objects in {HAND_COUNT} hands."
            case TurnedOn(piece) if not piece.switch:
                return f"{piece} has no switch."
            case Sitting(_, piece) if not piece.seat:
                return f"{piece} is not a seat."
            case Sitting(agent) if any(
                isinstance(p, Sitting) and p.agent == agent for p in earlier
            ):
                return f"agent {agent} cannot sit in two places."
        return None


@dataclass(frozen=True, slots=True)
class Briefing:
    """What one agent is told before the first step."""

    agent: int
    team_size: int
    house: House
    objects: tuple[Object, ...]
    goal: tuple[Predicate, ...]
    known: tuple[tuple[Object, Place], ...]
    max_steps: int
    miss_rate: float
    channel: Channel

    def __deepcopy__(self, memo: dict[int, object]) -> Briefing:
        return replace(self, house=deepcopy(self.house, memo), channel=copy(self.channel))
