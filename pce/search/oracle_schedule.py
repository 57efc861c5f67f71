"""The oracle's plan: who takes which subgoal, in which order, with every place known.

It applies no rules. It only adds up how long subgoals should take, and the world has the last word.
"""

from __future__ import annotations

from collections import Counter
from copy import copy
from typing import NamedTuple

from pce.envs.actions import Subgoal
from pce.envs.goals import Placed, TurnedOn
from pce.envs.house import Place
from pce.envs.scenario import CARRIER_SIZE, HAND_COUNT
from pce.mind import Mind
from pce.mind.options import delivery


class _Worker(NamedTuple):
    time: int
    agent: int
    cell: int
    load: tuple[Subgoal, ...]  # the deliveries of what it carries
    size: int


class Schedule:
    """Workers take subgoals, one after another, until the goal is met."""

    def __init__(self, mind: Mind) -> None:
        self._house, needs, seen = mind.briefing.house, mind.remaining, mind.observation
        self._shut = {place for place in needs.lying.values() if mind.house.is_closed(place)}
        self._lacking: Counter[tuple[str, Place]] = Counter()
        self._subgoals: list[Subgoal] = []
        for predicate, lacking in needs.unsatisfied.items():
            if isinstance(predicate, TurnedOn):
                self._subgoals.append(Subgoal("turn_on", predicate.furniture))
            elif isinstance(predicate, Placed) and predicate.place.room:
                self._lacking[predicate.kind, predicate.place] = lacking
                if mind.house.is_closed(predicate.place):
                    self._shut.add(predicate.place)
        self._subgoals += [Subgoal("grab", place, obj) for obj, place in needs.lying.items()]
        self._subgoals += [
            Subgoal("grab", place, obj)
            for obj in mind.carriers
            if (place := mind.belief.located(obj)) and place.room and obj not in mind.belief.needed
        ]
        self._workers: dict[int, _Worker] = {}
        for body in (seen.me, *seen.partners):
            load = [delivery(obj, to) for obj in body.carried if (to := self._assign(obj.kind))]
            size = HAND_COUNT + (CARRIER_SIZE - 1) * any(obj.carrier for obj in body.hands)
            self._workers[body.agent] = _Worker(0, body.agent, body.cell, tuple(load), size)

    def first_subgoal(self, agent: int) -> Subgoal | None:
        """Each worker in turn takes the subgoal after which a simple rule finishes soonest."""
        for number in sorted(self._workers):
            subgoals = self._open_to(self._workers[number], carriers=True)
            best = min(
                subgoals,
                key=lambda subgoal: self._after(number, subgoal)._played_out(),
                default=None,
            )
            if number == agent:
                return best
            if best:
                self._take(self._workers[number], best)
        return None

    def _target(self, kind: str) -> Place | None:
        return next((at for (of, at), n in self._lacking.items() if n and of == kind), None)

    def _assign(self, kind: str) -> Place | None:
        if target := self._target(kind):
            self._lacking[kind, target] -= 1
        return target

    def _open_to(self, worker: _Worker, carriers: bool = False) -> list[Subgoal]:
        kinds = {kind for (kind, _), lacking in self._lacking.items() if lacking}
        space = len(worker.load) < worker.size
        carriers &= worker.size == HAND_COUNT and bool(kinds)
        return [
            *{subgoal.site: subgoal for subgoal in worker.load}.values(),
            *(
                subgoal
                for subgoal in self._subgoals
                if subgoal.object is None
                or (
                    space
                    and (subgoal.object.kind in kinds or (carriers and subgoal.object.carrier))
                )
            ),
        ]

    def _after(self, agent: int, subgoal: Subgoal) -> Schedule:
        other = copy(self)
        other._shut, other._lacking = set(self._shut), self._lacking.copy()
        other._subgoals, other._workers = list(self._subgoals), dict(self._workers)
        other._take(other._workers[agent], subgoal)
        return other

    def _take(self, worker: _Worker, subgoal: Subgoal) -> None:
        assert subgoal.site
        load, size, handling = worker.load, worker.size, 1
        if subgoal in load:
            load = tuple(other for other in load if other.site != subgoal.site)
            handling = min(len(worker.load) - len(load), HAND_COUNT) + (size > HAND_COUNT)
        else:
            self._subgoals.remove(subgoal)
        if subgoal.skill == "grab" and subgoal.object:
            handling += size > HAND_COUNT and bool(load)  # packing
            if target := self._assign(subgoal.object.kind):
                load += (delivery(subgoal.object, target),)
            else:
                size += CARRIER_SIZE - 1
        if subgoal.site in self._shut:
            self._shut.remove(subgoal.site)
            handling += 1
        time = worker.time + self._house.distance(worker.cell, subgoal.site) + handling
        cell = self._house.arrival(worker.cell, subgoal.site)
        self._workers[worker.agent] = _Worker(time, worker.agent, cell, load, size)

    def _played_out(self) -> tuple[int, int]:
        """When the last worker finishes, and the sum over all, if each does what is nearest."""
        times = []
        while self._workers:
            worker = min(self._workers.values())
            subgoals = self._open_to(worker)
            if subgoals:
                self._take(worker, min(subgoals, key=lambda subgoal: self._rank(worker, subgoal)))
            else:
                times.append(self._workers.pop(worker.agent).time)
        return max(times), sum(times)

    def _rank(self, worker: _Worker, subgoal: Subgoal) -> float:
        """Smaller comes first: fill the hands with what is near and on the way, then deliver."""
        assert subgoal.site
        house = self._house
        steps = house.distance(worker.cell, subgoal.site)
        if subgoal in worker.load:
            return 2 * steps + house.routes.diameter / 2
        target = self._target(subgoal.object.kind) if subgoal.object else None
        return steps + (
            house.distance(house.arrival(worker.cell, subgoal.site), target) if target else steps
        )
