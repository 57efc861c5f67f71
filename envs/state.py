"""The state: a few integer arrays that say all that can change in a house."""

from __future__ import annotations

from array import array
from bisect import insort
from collections.abc import Sequence

from pce.envs.goals import Placed, Predicate, Sitting, TurnedOn
from pce.envs.house import MAX_AGENTS
from pce.envs.scenario import Scenario

NONE = -1


class State:
    """Every entry is an index. Only `rules.advance` and the eyes of `Sight` change it."""

    def __init__(self, scenario: Scenario, cells: Sequence[int]) -> None:
        house, count = scenario.house, len(scenario.objects)
        self.step = 0
        # By agent.
        self.cell = array("i", cells)
        self.seat = array("i", [NONE] * len(cells))
        self.grip = array("i", [NONE] * len(cells))  # the heavy object that it has hold of
        self.stride = array("i", [0] * len(cells))  # the steps put into its next move
        self.noticed = [bytearray([1]) * count for _ in cells]  # then by object
        # By object. One in a carrier has the place of the carrier: the hand that holds it.
        self.place = array("i", [place.index for place in scenario.places])
        self.carrier = array("i", [NONE]) * count
        # By piece of furniture.
        self.open = bytearray(len(house.furniture))
        self.on = bytearray(len(house.furniture))
        for piece in scenario.opened:
            self.open[piece.index] = True
        for piece in scenario.switched_on:
            self.on[piece.index] = True

        # These two follow from the rest. They keep a step's cost apart from the house's size.
        self.contents: list[list[int]] = [[] for _ in house.places]  # `place`, the other way round
        for obj, place in enumerate(self.place):
            self.contents[place].append(obj)
        self.changed: set[int] = set()  # rooms in which the last step did more than move agents

    def relocate(self, obj: int, place: int) -> None:
        self.contents[self.place[obj]].remove(obj)
        insort(self.contents[place], obj)
        self.place[obj], self.carrier[obj] = place, NONE

    def in_hands(self, agent: int) -> list[int]:
        return [obj for obj in self.contents[agent] if self.carrier[obj] == NONE]

    def leader(self, agent: int) -> int:
        """Who walks with the heavy load that an agent helps to carry; `NONE` if none is lifted."""
        load = self.grip[agent]
        return NONE if load == NONE or self.place[load] >= MAX_AGENTS else self.place[load]

    def packed_in(self, carrier: int) -> list[int]:
        return [obj for obj in self.contents[self.place[carrier]] if self.carrier[obj] == carrier]

    def met(self, scenario: Scenario, predicate: Predicate) -> int:
        """How much of a predicate's count is met."""
        match predicate:
            case Placed():
                kinds = [scenario.objects[obj].kind for obj in self.contents[predicate.place.index]]
                return min(predicate.count, kinds.count(predicate.kind))
            case TurnedOn(piece):
                return self.on[piece.index]
            case Sitting(agent, piece):
                return int(self.seat[agent] == piece.index)

    def progress(self, scenario: Scenario) -> float:
        """The satisfied share of the goal."""
        goal = scenario.goal
        return sum(self.met(scenario, p) for p in goal) / sum(p.count for p in goal)
