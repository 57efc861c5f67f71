"""The oracle's plan: who takes which subgoal, in which order, with every place known.

It applies no rules. It only adds up how long subgoals should take, and the world has the last word.
"""

from __future__ import annotations

from collections import Counter
from copy import copy
from functools import partial
from typing import NamedTuple

from pce.envs.abilities import HAND_COUNT, Abilities
from pce.envs.actions import Subgoal
from pce.envs.goals import Placed, TurnedOn
from pce.envs.house import Place, Site
from pce.envs.scenario import CARRIER_SIZE, Object
from pce.envs.sight import Body
from pce.mind import Mind
from pce.mind.options import WAITING, delivery

_MOST_TRIED = 40  # subgoals, beyond which it takes the nearest, as trying each would take too long


class _Worker(NamedTuple):
    time: int
    agent: int
    cell: int
    load: tuple[Subgoal, ...]  # the deliveries of what it carries
    size: int
    abilities: Abilities


class Schedule:
    """Workers take subgoals, one after another, until the goal is met."""

    def __init__(self, mind: Mind) -> None:
        self._house, left, seen = mind.briefing.house, mind.remaining, mind.observation
        self._shut = {place for place in left.lying.values() if mind.house.is_closed(place)}
        roles = mind.briefing.roles[: mind.briefing.team_size]
        self._calls_on_others = any(role.abilities.opens is not True for role in roles) or any(
            obj.heavy for obj in left.lying
        )
        self._lacking: Counter[tuple[str, Place]] = Counter()
        self._subgoals: list[Subgoal] = []
        for predicate, lacking in left.unsatisfied.items():
            if isinstance(predicate, TurnedOn):
                self._subgoals.append(Subgoal("turn_on", predicate.furniture))
            elif isinstance(predicate, Placed) and predicate.place.room:
                self._lacking[predicate.kind, predicate.place] = lacking
                if mind.house.is_closed(predicate.place):
                    self._shut.add(predicate.place)
        self._subgoals += [Subgoal("grab", place, obj) for obj, place in left.lying.items()]
        self._subgoals += [
            Subgoal("grab", place, obj)
            for obj in mind.carriers
            if (place := mind.belief.located(obj)) and place.room and obj not in mind.belief.needed
        ]
        self._workers: dict[int, _Worker] = {}
        self._resting: dict[int, _Worker] = {}  # they have nothing to do, but can be called on
        self._first: dict[int, Subgoal] = {}  # by agent
        bodies = {body.agent: body for body in (seen.me, *seen.partners)}
        for agent, body in bodies.items():
            own = mind.briefing.roles[agent].abilities
            load = [delivery(obj, to) for obj in body.carried if (to := self._assign(obj.kind))]
            size = own.hands + (CARRIER_SIZE - 1) * any(obj.carrier for obj in body.hands)
            self._workers[agent] = _Worker(0, agent, body.cell, tuple(load), size, own)
        for agent, body in sorted(bodies.items()):
            if body.grip and agent not in self._first:
                self._go_on_lifting(body.grip, [b for b in bodies.values() if b.grip == body.grip])

    def first_subgoal(self, agent: int) -> Subgoal | None:
        """Each worker in turn takes the subgoal after which a simple rule finishes soonest."""
        for number in sorted(self._workers):
            worker = self._workers[number]
            subgoals = [] if number in self._first else self._open_to(worker, carriers=True)
            if len(self._subgoals) > _MOST_TRIED and subgoals:
                self._take(worker, min(subgoals, key=partial(self._rank, worker)))
            elif subgoals:
                self._take(
                    worker, min(subgoals, key=lambda s: self._after(number, s)._played_out())
                )
            # An agent with nothing of its own to do may yet be called on by a later one.
            if agent in self._first or (number == agent and not self._calls_on_others):
                break
        if (
            agent not in self._first
            and self._calls_on_others
            and len(self._subgoals) <= _MOST_TRIED
        ):
            self._played_out()  # to see what it will be called on for
        return self._first.get(agent)

    def _go_on_lifting(self, load: Object, holders: list[Body]) -> None:
        """Those who have hold of a heavy object see it through."""
        first, *second = sorted(holders, key=lambda body: load not in body.hands)
        worker = self._workers[first.agent]
        if second and worker.load:
            self._first |= {first.agent: worker.load[0], second[0].agent: WAITING}
            self._carry(worker, self._workers[second[0].agent], worker.load[0], 0)
        elif not second:
            for subgoal in self._open_to(worker):
                if subgoal.object == load:
                    self._take(worker, subgoal)

    def _target(self, kind: str) -> Place | None:
        return next((at for (of, at), n in self._lacking.items() if n and of == kind), None)

    def _assign(self, kind: str) -> Place | None:
        if target := self._target(kind):
            self._lacking[kind, target] -= 1
        return target

    def _open_to(self, worker: _Worker, carriers: bool = False) -> list[Subgoal]:
        kinds = {kind for (kind, _), lacking in self._lacking.items() if lacking}
        space = len(worker.load) < worker.size
        carriers &= worker.size == HAND_COUNT == worker.abilities.hands and bool(kinds)
        subgoals = [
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
        if self._calls_on_others:
            return [subgoal for subgoal in subgoals if self._can_be_done(worker, subgoal)]
        return subgoals

    def _can_be_done(self, worker: _Worker, subgoal: Subgoal) -> bool:
        if subgoal.site in self._shut and not self._openers(subgoal.site):
            return False
        heavy = subgoal.object and subgoal.object.heavy
        return not heavy or (not worker.load and bool(self._lifters(worker)))

    def _team(self) -> list[_Worker]:
        return [*self._workers.values(), *self._resting.values()]

    def _openers(self, place: Place) -> list[_Worker]:
        return [w for w in self._team() if place.door and w.abilities.can_open(place.door)]

    def _lifters(self, first: _Worker) -> list[_Worker]:
        return [w for w in self._team() if w.agent != first.agent and w.size and not w.load]

    def _reaches(self, worker: _Worker, site: Site) -> int:
        """The time at which a worker can be at a site."""
        return worker.time + self._house.distance(worker.cell, site) * worker.abilities.pace

    def _set(self, worker: _Worker, time: int, site: Site, first: Subgoal) -> _Worker:
        """A worker goes to a site, and is busy until a time."""
        self._resting.pop(worker.agent, None)
        self._first.setdefault(worker.agent, first)
        cell = self._house.arrival(worker.cell, site)
        self._workers[worker.agent] = worker._replace(time=time, cell=cell)
        return self._workers[worker.agent]

    def _opened(self, worker: _Worker, site: Site, time: int) -> int:
        """The time at which a site is open to a worker who is there at `time`."""
        if not (isinstance(site, Place) and site in self._shut and site.door):
            return time
        self._shut.remove(site)
        openers = self._openers(site)
        if worker.abilities.can_open(site.door) or not openers:
            return time + 1
        opener = min(openers, key=lambda other: self._reaches(other, site))
        opener = self._set(opener, self._reaches(opener, site) + 1, site, Subgoal("find", site))
        return max(time, opener.time)

    def _carry(self, first: _Worker, second: _Worker, subgoal: Subgoal, time: int) -> None:
        assert subgoal.site
        pace = max(first.abilities.pace, second.abilities.pace)
        time += self._house.distance(first.cell, subgoal.site) * pace
        time = self._opened(first, subgoal.site, time) + 1
        for worker in (first, second):
            self._set(worker._replace(cell=first.cell, load=()), time, subgoal.site, subgoal)

    def _after(self, agent: int, subgoal: Subgoal) -> Schedule:
        other = copy(self)
        other._shut, other._lacking = set(self._shut), self._lacking.copy()
        other._subgoals, other._workers = list(self._subgoals), dict(self._workers)
        other._resting, other._first = dict(self._resting), dict(self._first)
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
        time = self._opened(worker, subgoal.site, self._reaches(worker, subgoal.site))
        if subgoal.skill == "grab" and subgoal.object and subgoal.object.heavy:
            self._lift(worker, subgoal, time)
            return
        if subgoal.skill == "grab" and subgoal.object:
            handling += size > HAND_COUNT and bool(load)  # packing
            if target := self._assign(subgoal.object.kind):
                load += (delivery(subgoal.object, target),)
            else:
                size += CARRIER_SIZE - 1
        self._set(worker._replace(load=load, size=size), time + handling, subgoal.site, subgoal)

    def _lift(self, worker: _Worker, grab: Subgoal, time: int) -> None:
        """The partner who can be there soonest comes along, all the way to the target."""
        site, load = grab.site, grab.object
        assert site and load
        second = min(self._lifters(worker), key=lambda other: self._reaches(other, site))
        time = max(time, self._reaches(second, site)) + 1
        pair = [self._set(one, time, site, grab) for one in (worker, second)]
        if target := self._assign(load.kind):
            self._carry(pair[0], pair[1], delivery(load, target), time)

    def _played_out(self) -> tuple[int, int]:
        """When the last worker finishes, and the sum over all, if each does what is nearest."""
        while self._workers:
            worker = min(self._workers.values())
            subgoals = self._open_to(worker)
            if subgoals:
                self._take(worker, min(subgoals, key=lambda subgoal: self._rank(worker, subgoal)))
            else:
                self._resting[worker.agent] = self._workers.pop(worker.agent)
        times = [worker.time for worker in self._resting.values()]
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
