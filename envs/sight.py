"""Sight: all that an agent learns of the state is put together here, field by field."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pce.envs.goals import Sitting, TurnedOn
from pce.envs.house import Furniture, Place, Room
from pce.envs.messages import Heard
from pce.envs.scenario import Briefing, Object, Scenario
from pce.envs.state import NONE, State


class View(NamedTuple):
    """What is in sight, agents aside. It is the same object for as long as nothing changes."""

    rooms: tuple[Room, ...]  # the agent's own, unless it sees everything
    places: tuple[Place, ...]  # those that can be looked at: not the inside of closed containers
    objects: tuple[tuple[Object, Place], ...]
    open: frozenset[Furniture]
    on: frozenset[Furniture]


class Body(NamedTuple):
    """An agent, as anyone in its room sees it."""

    agent: int
    cell: int
    hands: tuple[Object, ...]
    packed: tuple[Object, ...]  # in a carrier that it holds
    seat: Furniture | None
    grip: Object | None = None  # a heavy object that it holds on to, or carries with a partner
    stride: int = 0  # the steps that it has put into its next move

    @property
    def carried(self) -> tuple[Object, ...]:
        return self.hands + self.packed


class Observation(NamedTuple):
    """All that one agent gets in one step."""

    step: int
    me: Body
    partners: tuple[Body, ...]  # those in sight
    view: View
    looked: bool  # whether this step gave a chance to notice what was missed
    messages: tuple[Heard, ...] = ()
    failure: str | None = None  # why the last action could not be done
    speaking: int = 0  # steps for which its message still takes the place of its turns
    pooled: tuple[Observation, ...] = ()  # the partners' own, for a privileged agent only
    briefing: Briefing | None = None  # a new one, if it has just learnt more of an unknown house


def chance_of_missing(look: Observation, miss_rate: float) -> float:
    """The chance that an observation leaves out an object in view that was not noticed before."""
    return miss_rate if look.looked or not miss_rate else 1.0


def shows_met(look: Observation, predicate: TurnedOn | Sitting) -> bool | None:
    """Whether an observation shows a predicate to be met, or None if it does not show."""
    piece = predicate.furniture
    for body in (look.me, *look.partners):
        if isinstance(predicate, Sitting) and body.agent == predicate.agent:
            return body.seat == piece
    if piece.room not in look.view.rooms:
        return None
    return isinstance(predicate, TurnedOn) and piece in look.view.on


class Sight:
    """Everyone's eyes. It remembers views, and builds one again only when it has changed."""

    def __init__(
        self, scenario: Scenario, miss_rates: Sequence[float], rngs: Sequence[np.random.Generator]
    ) -> None:
        self._scenario, self._miss_rates, self._rngs = scenario, miss_rates, rngs
        self._rooms: dict[int, View] = {}
        self._noticed: dict[int, tuple[View, View]] = {}  # by agent: a whole view, and its part
        self._everything: View | None = None
        self._bodies: dict[tuple[int, int, int], Body] = {}  # by agent, cell and stride

    def forget(self, rooms: set[int]) -> None:
        """Drop the views of rooms that have changed, and bodies, which may have."""
        self._everything = None
        self._bodies.clear()
        for room in rooms:
            self._rooms.pop(room, None)

    def body(self, state: State, agent: int) -> Body:
        key = agent, state.cell[agent], state.stride[agent]
        if body := self._bodies.get(key):
            return body
        objects, seat = self._scenario.objects, state.seat[agent]
        hands: tuple[Object, ...] = ()
        packed: tuple[Object, ...] = ()
        for obj in state.contents[agent]:
            if state.carrier[obj] == NONE:
                hands += (objects[obj],)
            else:
                packed += (objects[obj],)
        piece = None if seat == NONE else self._scenario.house.furniture[seat]
        grip = None if state.grip[agent] == NONE else objects[state.grip[agent]]
        self._bodies[key] = Body(agent, key[1], hands, packed, piece, grip, key[2])
        return self._bodies[key]

    def view(self, state: State, agent: int, looked: bool, partners: Sequence[Body]) -> View:
        """The agent's room, less the objects that it has not noticed yet."""
        house = self._scenario.house
        room = house.room_of[state.cell[agent]]
        if (whole := self._rooms.get(room)) is None:
            places = [
                place
                for place in house.places_in[room]
                if not (door := place.door) or state.open[door.index]
            ]
            whole = self._rooms[room] = self._build(state, (house.rooms[room],), places)
        if not (miss_rate := self._miss_rates[agent]):
            return whole

        noticed = state.noticed[agent]
        for partner in partners:
            for obj in (*partner.carried, partner.grip) if partner.grip else partner.carried:
                noticed[obj.index] = True
        missed = [obj.index for obj, _ in whole.objects if not noticed[obj.index]] if looked else []
        if missed:
            for index, luck in zip(missed, self._rngs[agent].random(len(missed)), strict=True):
                noticed[index] = bool(luck >= miss_rate)
        source, part = self._noticed.get(agent, (None, None))
        if part is None or missed or source is not whole:
            seen = whole._replace(objects=tuple(o for o in whole.objects if noticed[o[0].index]))
            # Even the identity of a view must not tell of something that went unnoticed.
            part = part if part is not None and part == seen else seen
            self._noticed[agent] = whole, part
        return part

    def everything(self, state: State) -> View:
        """The whole house, inside and out."""
        if self._everything is None:
            house = self._scenario.house
            self._everything = self._build(state, house.rooms, [p for p in house.places if p.room])
        return self._everything

    def _build(self, state: State, rooms: tuple[Room, ...], places: Sequence[Place]) -> View:
        objects, contents = self._scenario.objects, state.contents
        pieces = [p for room in rooms for p in self._scenario.house.furniture_in[room.index]]
        return View(
            rooms,
            tuple(places),
            tuple([(objects[obj], place) for place in places for obj in contents[place.index]]),
            frozenset([piece for piece in pieces if state.open[piece.index]]),
            frozenset([piece for piece in pieces if state.on[piece.index]]),
        )
