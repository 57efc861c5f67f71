"""A scenario is all that is true at the start; a briefing is the part that an agent is told."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import attrgetter
from typing import Literal, NamedTuple, get_args

from pce.envs.abilities import HAND_COUNT, USUAL, Abilities
from pce.envs.errors import InputError, suggest, whole
from pce.envs.goals import GoalFamily, Placed, Predicate, Sitting, TurnedOn, named_agent
from pce.envs.house import MAX_AGENTS, Furniture, House, Place, Room
from pce.envs.settings import Channel

CARRIER_SIZE = 3

#: What an agent is told of the house: its rooms, its furniture too, or even every object's place.
Level = Literal["rooms", "house", "places"]


@dataclass(frozen=True, slots=True)
class Object:
    """Something that can be picked up. `kind` is its class name, such as "plate"."""

    index: int
    id: int
    kind: str
    carrier: bool = False  # a basket for `CARRIER_SIZE` objects
    heavy: bool = False  # it takes two agents to lift

    def __hash__(self) -> int:
        return self.index

    def __str__(self) -> str:
        return f"{self.kind} {self.id}" if self.index >= 0 else f"an unseen {self.kind}"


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
    briefing: tuple[Level, ...] = ()  # by agent; further agents are told the house
    abilities: tuple[Abilities, ...] = ()  # by agent; further agents have the usual ones
    # By predicate: the agents whose goal it is, or None for everyone. Under `goals="private"`,
    # only they are told of it. The others know that the goal is of `family`.
    owners: tuple[tuple[int, ...] | None, ...] = ()
    goals: Literal["shared", "private"] = "shared"
    family: GoalFamily | None = None  # None: the tasks of Watch-And-Help

    def __deepcopy__(self, memo: object) -> Scenario:
        return self

    def abilities_of(self, agent: int) -> Abilities:
        return self.abilities[agent] if agent < len(self.abilities) else USUAL

    def told(self, agents: Iterable[int], private: bool) -> tuple[Predicate, ...]:
        """The predicates that any of these agents is told of."""
        if not (private and self.owners):
            return self.goal
        if len(self.owners) != len(self.goal):
            raise InputError("owners: give one entry for each predicate of the goal, or none.")
        pairs, own = zip(self.goal, self.owners, strict=True), set(agents)
        return tuple(p for p, owners in pairs if owners is None or own.intersection(owners))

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
        # A shared goal may be replaced without a thought for its owners.
        self.told((), self.goals == "private")
        if () in self.owners:
            raise InputError("owners: give each predicate at least one agent, or None for all.")
        for name, given, choices in (
            ("briefing", self.briefing, get_args(Level)),
            ("goals", (self.goals,), ("shared", "private")),
        ):
            if wrong := [value for value in given if value not in choices]:
                raise InputError(f"{name}: {wrong[0]!r} is unknown. {suggest(wrong[0], choices)}")
        if both := [obj for obj in self.objects if obj.heavy and obj.carrier]:
            raise InputError(f"objects: {both[0]} cannot be both heavy and a carrier.")
        for number in range(len(self.goal)):
            if problem := self._obstacle(number):
                raise InputError(f"goal[{number}]: {problem}")

    def check_team(self, size: int, private: bool | None = None) -> None:
        """Refuse a team that cannot meet the goal, however well it plays."""
        team = [self.abilities_of(agent) for agent in range(size)]
        told = self.told(range(size), self.goals == "private" if private is None else private)
        unusual = self.abilities or any(obj.heavy for obj in self.objects)
        for number, predicate in enumerate(self.goal):
            problem = None
            if (agent := named_agent(predicate)) is not None and agent >= size:
                problem = (
                    f"{predicate} needs a team of at least {agent + 1}, and this one has {size}. "
                    "Agents count from 0."
                )
            elif predicate not in told:
                problem = f"no agent in a team of {size} is told of {predicate}. Tell one of them."
            elif unusual and isinstance(predicate, Placed):
                problem = self._inability(predicate, team)
            if problem:
                raise InputError(f"{self.name}: goal[{number}]: {problem}")

    def _inability(self, predicate: Placed, team: list[Abilities]) -> str | None:
        """Why these agents cannot bring enough objects for a predicate."""
        target, carriers = predicate.place, sum(own.hands > 0 for own in team)

        def locked(place: Place) -> str | None:
            door = place.door
            if door and door not in self.opened and not any(own.can_open(door) for own in team):
                return f"nobody in a team of {len(team)} can open {door}"
            return None

        def immovable(obj: Object, place: Place) -> str | None:
            if obj.heavy and not target.room:
                return f"{obj} is too heavy for one agent to hold"
            if carriers < 1 + obj.heavy:
                needed = "is heavy and takes two agents" if obj.heavy else "takes an agent"
                return f"{obj} {needed} with hands, and a team of {len(team)} has {carriers}"
            return locked(place) or locked(target)

        deliveries = [p for p in self.goal if isinstance(p, Placed)]
        held = sum(p.count for p in deliveries if p.place == target)
        if not target.room and held > (hands := team[target.id].hands):
            return f"agent {target.id} cannot hold {held} objects in {hands} hands."
        lacking = {p.place: p.count for p in deliveries if p.kind == predicate.kind}
        causes = []
        for obj, place in zip(self.objects, self.places, strict=True):
            if obj.kind == predicate.kind and lacking.get(place):
                lacking[place] -= 1
            elif obj.kind == predicate.kind:
                causes.append(immovable(obj, place))
        # Other targets of the class draw on the same objects, if what suits them suits this one.
        alike = [n for place, n in lacking.items() if not place.room or target.room]
        if lacking[target] and causes.count(None) < sum(alike):
            cause = next(filter(None, causes), "the house has too few of them")
            return f"{predicate} cannot be met, because {cause}."
        return None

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


class Role(NamedTuple):
    """What everyone is told about one agent."""

    abilities: Abilities = USUAL
    briefing: Level = "house"
    knows_goal: bool = True  # all of it


@lru_cache(64)
def _is_usual(role: Role) -> bool:
    able = replace(role.abilities, miss_rate=None) == USUAL
    return able and role.knows_goal and role.briefing == "house"


@dataclass(frozen=True, slots=True)
class Briefing:
    """What one agent is told before the first step. `goal` holds only what it is told of.

    An agent who is told only the rooms gets a new briefing whenever it learns of furniture or
    objects. Its `house` and `objects` then hold more, and all that they held keeps its index.
    """

    agent: int
    team_size: int
    house: House
    objects: tuple[Object, ...]
    goal: tuple[Predicate, ...]
    known: tuple[tuple[Object, Place], ...]
    max_steps: int
    miss_rate: float
    channel: Channel
    roles: tuple[Role, ...] = (Role(),) * MAX_AGENTS  # by agent
    family: GoalFamily | None = None  # of the goal, for an agent who is not told all of it
    unseen: frozenset[Room] = frozenset()  # the rooms whose furniture it does not know
    unplaced: frozenset[Furniture] = frozenset()  # pieces whose room and cell are only a guess

    @property
    def role(self) -> Role:
        return self.roles[self.agent]

    @property
    def is_even(self) -> bool:
        """Whether all are told the same goal and the house, can do the same, and lift alone."""
        heavy = any(map(attrgetter("heavy"), self.objects))
        return all(map(_is_usual, self.roles)) and not heavy

    @property
    def uses_additions(self) -> bool:
        """Whether the team is not even, or its agents differ in how much they overlook."""
        return not self.is_even or len({role.abilities for role in self.roles}) > 1

    def __deepcopy__(self, memo: dict[int, object]) -> Briefing:
        return replace(self, house=deepcopy(self.house, memo), channel=copy(self.channel))
