"""The belief: one matrix of objects by places, each row summing to 1."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pce.envs.goals import Placed, Predicate
from pce.envs.house import HANDS, Place, Room
from pce.envs.messages import Answer, At, Searched
from pce.envs.scenario import Briefing, Object
from pce.envs.sight import Observation, View, chance_of_missing
from pce.envs.sites import covered, within
from pce.envs.suites.tasks import HEAVY_KINDS
from pce.mind.prior import Prior
from pce.settings import BeliefSettings

NEVER = -1
_STILL_THERE = 0.2  # below this, the place where an object was last known is given up
_IN_THE_OPEN = 0.5  # the share of an unseen room's chance that is not behind a door
_TINY = 1e-3  # what is left of a chance that evidence has all but ruled out
_MOST_STAND_INS = 100  # for one predicate


class _Flow(NamedTuple):
    """Needed objects by places: where an object can vanish unseen, and where it then turns up."""

    sources: NDArray[np.float64]
    sinks: NDArray[np.float64]


class Belief:
    """Where one agent thinks the objects are. Rows and columns go by the records' `index`."""

    def __init__(
        self, briefing: Briefing, prior: NDArray[np.float64], settings: BeliefSettings
    ) -> None:
        self._briefing, self.prior, self._settings = briefing, prior, settings
        self._matrix = prior.copy()
        objects, places = prior.shape
        self._step = 0
        self._last_place = [NEVER] * objects  # where each was last seen, or said to be
        self._evidence = np.full(objects, NEVER)  # the step of that
        self._checked = np.full(places, NEVER)  # when each place was last looked at, by anyone
        self._denied = np.full(prior.shape, NEVER, np.int32)  # when an answer ruled each entry out
        self._noticed: dict[int, NDArray[np.bool_]] = {}  # by observer: what it cannot miss
        self._sights: list[tuple[View, list[tuple[int, tuple[Object, ...]]]]] = []
        self._in_sight = np.zeros(objects, bool)
        self._in_view = np.zeros(places, bool)
        partners = (agent for agent in range(briefing.team_size) if agent != briefing.agent)
        self._carriers = [agent for agent in partners if briefing.roles[agent].abilities.hands]
        #: Whether the team has the two agents with hands that a heavy object takes.
        self.can_lift = len(self._carriers) + bool(briefing.role.abilities.hands) >= 2
        self._unsearched = np.ones(places)  # the chance that all looks would miss what is there
        self._stand_ins: list[Object] = []  # all that ever were, by their rows from the last up
        self.follow(briefing.goal, briefing.goal)
        for obj, place in briefing.known:
            self._pin([obj.index], [place.index])

    def follow(self, goal: Sequence[Predicate], stated: Sequence[Predicate]) -> None:
        """Say which predicates the agent works on, and of which of them it is sure."""
        deliveries = [p for p in goal if isinstance(p, Placed)]
        kinds = {p.kind for p in deliveries}
        seen = [obj for obj in self._briefing.objects if obj.kind in kinds]
        unseen = self._unseen(deliveries)
        spare = {kind: [obj for obj in self._stand_ins if obj.kind == kind] for kind in unseen}
        #: The objects of the goal's classes, with a stand-in for each that it has yet to see.
        self.needed = (*seen, *(obj for kind, n in unseen.items() for obj in spare[kind][:n]))
        self._stated = {p.kind for p in stated if isinstance(p, Placed)}
        self._rows = np.array([obj.index for obj in self.needed], np.intp)
        self._targets = np.zeros((len(self.needed), self._matrix.shape[1]))
        for predicate in deliveries:
            if predicate.place.room:
                of_kind = np.array([obj.kind == predicate.kind for obj in self.needed], bool)
                self._targets[of_kind, predicate.place.index] = 1
        targets = {p.place.index for p in deliveries if p.place.room}
        self._destinations = [*self._carriers, *targets]
        # Half of what leaks goes to the partners' hands and half to the targets.
        self._leak = self._targets / np.maximum(self._targets.sum(axis=1, keepdims=True), 1)
        self._leak[:, self._carriers] = 1 / max(len(self._carriers), 1)
        self._leak /= np.maximum(self._leak.sum(axis=1, keepdims=True), 1)
        self._flow: _Flow | None = None  # until the goal or the sight changes

    def grow(self, briefing: Briefing, goal: Sequence[Predicate], prior: Prior) -> None:
        """Make room for the places and objects of a new briefing, and for a goal's stand-ins.

        A stand-in has a negative index, and so a row at the end. Call `follow` afterwards.
        """
        before, self._briefing, self._sights = self._briefing, briefing, []
        lacking = self._unseen([p for p in goal if isinstance(p, Placed)])
        lacking -= Counter(obj.kind for obj in self._stand_ins)
        heavy = {*HEAVY_KINDS, *(obj.kind for obj in briefing.objects if obj.heavy)}
        first, models = len(self._stand_ins) + 1, {o.kind: o for o in self.needed if o.index < 0}
        fresh = [
            Object(-n, -n, k, heavy=k in heavy) for n, k in enumerate(lacking.elements(), first)
        ]
        self._stand_ins += fresh
        self.prior = prior.table(briefing, [*briefing.objects, *reversed(self._stand_ins)])

        added, at = (
            [*briefing.objects[len(before.objects) :], *reversed(fresh)],
            len(before.objects),
        )
        if briefing.house is not before.house:
            self._furnish(before, np.delete(self.prior, range(at, at + len(added)), axis=0))
        rows = self.prior[at : at + len(added)] * np.maximum(self._unsearched, _TINY)
        for row, obj in zip(rows, added, strict=True):
            if (model := models.get(obj.kind)) and not self.located(model):
                row[:] = self._matrix[model.index]
        where = [at] * len(added)
        self._matrix = np.insert(
            self._matrix, where, rows / rows.sum(axis=1, keepdims=True), axis=0
        )
        self._last_place[at:at] = [NEVER] * len(added)
        self._evidence = np.insert(self._evidence, where, NEVER)
        self._denied = np.insert(self._denied, where, NEVER, axis=0)
        self._in_sight = np.insert(self._in_sight, where, False)
        self._noticed = {a: np.insert(seen, where, False) for a, seen in self._noticed.items()}

    def _unseen(self, deliveries: Sequence[Placed]) -> Counter[str]:
        """By class: how many more objects must exist than it knows of."""
        wanted: Counter[str] = Counter()
        for predicate in deliveries if self._briefing.role.briefing == "rooms" else ():
            wanted[predicate.kind] += min(predicate.count, _MOST_STAND_INS)
        usable = (obj for obj in self._briefing.objects if self.can_lift or not obj.heavy)
        return wanted and wanted - Counter(obj.kind for obj in usable)

    def _furnish(self, before: Briefing, prior: NDArray[np.float64]) -> None:
        """The floor of an unseen room stands for all of it. New furniture takes its share."""
        house, old = self._briefing.house, len(before.house.places)
        more = 0, len(house.places) - old
        self._matrix = np.pad(self._matrix, ((0, 0), more))
        self._denied = np.pad(self._denied, ((0, 0), more), constant_values=NEVER)
        self._checked = np.pad(self._checked, more, constant_values=NEVER)
        self._in_view = np.pad(self._in_view, more)
        self._unsearched = np.pad(self._unsearched, more, constant_values=1)
        guessed = {piece.index for piece in before.unplaced}
        for floor, *others in house.places_in:
            new = [
                place
                for place in others
                if place.furniture
                and (place.index >= old or place.furniture.index in guessed)
                and place.furniture not in self._briefing.unplaced
            ]
            if new:
                columns = [place.index for place in (floor, *new)]
                shares = prior[:, columns]
                if self._checked[floor.index] != NEVER and floor.room not in self._briefing.unseen:
                    shares *= [1 if place.door else _TINY for place in (floor, *new)]
                moving = self._matrix[:, floor.index] * (np.array(self._last_place) != floor.index)
                self._matrix[:, floor.index] -= moving
                self._matrix[:, columns] += moving[:, None] * shares / shares.sum(axis=1)[:, None]

    @property
    def matrix(self) -> NDArray[np.float64]:
        """Objects by places: a view that cannot be written to, and that follows the belief."""
        view = self._matrix.view()
        view.flags.writeable = False
        return view

    @property
    def edge_belief(self) -> Mapping[int, dict[str, list[Any]]]:
        """`[id]["INSIDE"]` and `[id]["ON"]` are `[[None, *furniture_ids], probabilities]`."""
        return _EdgeBelief(self._briefing, self._matrix)

    def rows(self, objects: Sequence[Object]) -> NDArray[np.float64]:
        """A copy of these objects' rows."""
        return self._matrix.take([obj.index for obj in objects], axis=0)

    def probability(self, obj: Object, site: Place | Room) -> float:
        """The chance that an object is at a place, or at any place of a room."""
        if isinstance(site, Place):
            return self._matrix.item(obj.index, site.index)
        places = self._briefing.house.places_in[site.index]
        return min(1.0, float(self._matrix[obj.index, [p.index for p in places]].sum()))

    def located(self, obj: Object) -> Place | None:
        """Where an object was last seen or said to be, unless that has become unlikely."""
        place = self._last_place[obj.index]
        if place == NEVER or self._matrix.item(obj.index, place) < _STILL_THERE:
            return None
        return self._briefing.house.places[place]

    def evidence_step(self, about: Object | Place) -> int:
        """The step of the latest sighting of an object or look at a place, by anyone; or -1."""
        steps = self._evidence if isinstance(about, Object) else self._checked
        return int(steps.item(about.index))

    def taken(self, threshold: float) -> list[Object]:
        """The needed objects, of no known place, that are likely with a partner or delivered."""
        chance, taken = self._matrix.item, []
        for obj in self.needed:
            away = 0.0
            for place in self._destinations:
                away += chance(obj.index, place)
            if away > threshold and not ((at := self.located(obj)) and at.room):
                taken.append(obj)
        return taken

    def hear(self, claim: At | Searched | Answer, step: int) -> None:
        """Weigh a claim that was made at `step`. Older or repeated news changes nothing."""
        weight, when = claim.confidence * self._settings.trust, min(claim.step, step)
        if isinstance(claim, Answer):
            self._hear_answer(claim, weight, when)
            return
        if isinstance(claim, At):
            obj, place = claim.object.index, claim.place.index
            if when <= self._evidence[obj] or when < self._denied[obj, place]:
                return
            if self._checked[place] > when:  # only a miss could have hidden it from the later look
                weight *= self._briefing.miss_rate
            self._matrix[obj] *= 1 - weight
            self._matrix[obj, place] += weight
            self._evidence[obj] = when
            if self._matrix[obj].argmax() == place:
                self._last_place[obj] = place
            return
        places = [p.index for p in covered(self._briefing.house, claim.site)]
        places = [place for place in places if self._checked[place] < when]
        if claim.site in self._briefing.unseen:
            weight *= _IN_THE_OPEN
        rows = [o.index for o in self.needed if o.kind in self._stated and o not in claim.besides]
        rows = [row for row in rows if self._evidence[row] < when]
        self._checked[places] = when
        entries = np.ix_(rows, places)
        self._matrix[entries] *= 1 - weight * (self._denied[entries] < when)
        self._normalise(self._rows)

    def _hear_answer(self, answer: Answer, weight: float, when: int) -> None:
        obj, site = answer.question.object, answer.question.site
        if answer.yes is None or when <= self._evidence[obj.index]:
            return
        if answer.yes and isinstance(site, Place):
            self.hear(At(obj, site, answer.confidence, when), when)
            return
        row, denied = self._matrix[obj.index], self._denied[obj.index]
        inside = np.zeros(len(row), bool)
        inside[[place.index for place in within(self._briefing.house, site)]] = True
        ruled_out = (inside != answer.yes) & (denied < when)
        if not answer.yes:
            row[ruled_out & (self._checked < when)] *= 1 - weight
        elif ruled_out.any():
            # Where in the room: as believed, or else wherever nothing newer speaks against it.
            possible = inside & (denied <= when)
            unseen = np.where(self._checked > when, self._briefing.miss_rate, 1)
            if not (possible * unseen).any():
                return
            share = row * possible if (row * possible).any() else possible * unseen
            row[:] = (1 - weight) * row + weight * share / share.sum()
        if ruled_out.any():
            denied[ruled_out] = when
            self._normalise(np.array([obj.index]))

    def hear_done(self, predicate: Placed, confidence: float, step: int) -> None:
        """A delivery is complete: take it that the likeliest instances have arrived."""
        target = predicate.place
        nearness = self._matrix[:, self._carriers].sum(axis=1) + 2 * self._matrix[:, target.index]
        instances = [o for o in self.needed if o.kind == predicate.kind]
        instances = [
            o
            for o in instances
            if self.located(o) in (None, target, *(HANDS[a] for a in self._carriers))
        ]
        for obj in sorted(instances, key=lambda o: -nearness[o.index])[: predicate.count]:
            self.hear(At(obj, target, confidence, step), step)

    def update(self, observation: Observation) -> None:
        """Let a step pass, and take in what is seen. Eyes win over what was heard before."""
        passed, self._step = observation.step - self._step, observation.step
        looks = (observation, *observation.pooled)
        sights = [
            (look.view, [(body.agent, body.carried) for body in (look.me, *look.partners)])
            for look in looks
        ]
        unchanged = sights == self._sights and not observation.messages
        if unchanged and not any(look.looked and self._miss_rate(look) for look in looks):
            self._drift(passed, looked=False)
            self._evidence[self._in_sight] = self._checked[self._in_view] = self._step
            return
        self._sights, self._flow = sights, None
        self._in_sight.fill(False)
        self._in_view.fill(False)
        rows: list[int] = []
        places: list[int] = []
        for look in looks:
            seen = [obj.index for obj, _ in look.view.objects]
            places += [place.index for _, place in look.view.objects]
            for body in (look.me, *look.partners):
                for obj in body.carried:
                    seen.append(obj.index)
                    places.append(body.agent)
            rows += seen
            self._rule_out(look, seen)
        self._checked[self._in_view] = self._step
        self._in_sight[self._pin(rows, places)] = True
        self._drift(passed, looked=True)
        self._normalise(slice(None))

    def lose_track(self, obj: Object) -> None:
        """A partner has had an object for too long, and may have put it down anywhere."""
        if not self._in_sight[obj.index]:
            self._matrix[obj.index] += self._afresh(self.prior[obj.index])
            self._matrix[obj.index] /= 2
            self._last_place[obj.index] = NEVER

    def _miss_rate(self, look: Observation) -> float:
        own = self._briefing.roles[look.me.agent].abilities.miss_rate
        return self._briefing.miss_rate if own is None else own

    def _rule_out(self, look: Observation, seen: list[int]) -> None:
        """Weigh down the places in view, by the chance of missing an object that is there."""
        places = [place.index for place in look.view.places]
        hands = [body.agent for body in (look.me, *look.partners)]
        columns = np.array(places + hands)
        self._in_view[columns] = True
        miss_rate = self._miss_rate(look)
        if self._briefing.role.briefing == "rooms":
            self._unsearched[places] *= chance_of_missing(look, miss_rate)
        if miss_rate:
            noticed = self._noticed.setdefault(look.me.agent, np.zeros(len(self._matrix), bool))
            noticed[seen] = True
            missed = np.where(noticed, 0, chance_of_missing(look, miss_rate))
            self._matrix[:, places] *= missed[:, None]
        self._matrix[:, hands if miss_rate else columns] = 0

    def _pin(self, rows: list[int], places: list[int]) -> NDArray[np.intp]:
        pinned = np.array(rows, np.intp)
        self._matrix[pinned] = 0
        self._matrix[pinned, places] = 1
        self._evidence[pinned] = self._step
        for row, place in zip(rows, places, strict=True):
            self._last_place[row] = place
        return pinned

    def _drift(self, steps: int, looked: bool) -> None:
        """A partner may have moved a needed object: to its hands, or on to the target."""
        if not (self._carriers and self._settings.drift and steps):
            return
        if self._flow is None:
            hidden = ~self._in_sight.take(self._rows)[:, None]
            self._flow = _Flow(hidden * (1 - self._targets), self._leak * ~self._in_view)
        rows = self._matrix.take(self._rows, axis=0)
        share = 1 - (1 - self._settings.drift) ** steps
        lost = rows * self._flow.sources
        lost *= share
        leaked = lost.sum(axis=1, keepdims=True)
        if looked:  # a row that the look has emptied is explained by a partner, too
            leaked[~rows.any(axis=1)] = share
        rows -= lost
        rows += leaked * self._flow.sinks
        self._normalise(self._rows, rows)

    def _normalise(
        self, rows: NDArray[np.intp] | slice, weights: NDArray[np.float64] | None = None
    ) -> None:
        """Make these rows sum to 1, after giving them new `weights` if there are any."""
        block = self._matrix[rows] if weights is None else weights
        totals = block.sum(axis=1, keepdims=True)
        if np.count_nonzero(totals) < len(totals):
            emptied = totals[:, 0] == 0
            block[emptied] = self._afresh(self.prior[rows][emptied])
            totals = block.sum(axis=1, keepdims=True)
        block /= totals
        self._matrix[rows] = block

    def _afresh(self, prior: NDArray[np.float64]) -> NDArray[np.float64]:
        """The prior, with the places searched longest ago first in line."""
        age = np.where(self._checked == NEVER, 2 * self._step + 1, self._step - self._checked)
        weights = prior * age
        weights = np.where(weights.any(axis=-1, keepdims=True), weights, prior)
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


class _EdgeBelief(Mapping[int, dict[str, list[Any]]]):
    """The matrix in the shape that Watch-And-Help's code expects."""

    def __init__(self, briefing: Briefing, matrix: NDArray[np.float64]) -> None:
        self._places, self._matrix = briefing.house.places, matrix
        self._unplaced = briefing.unplaced
        self._rows = {obj.id: obj.index for obj in briefing.objects}

    def __getitem__(self, object_id: int) -> dict[str, list[Any]]:
        row, edges = self._matrix[self._rows[object_id]], {}
        for relation in ("inside", "on"):
            mask = np.array(
                [p.relation == relation and p.furniture not in self._unplaced for p in self._places]
            )
            ids = [place.id for place, listed in zip(self._places, mask, strict=True) if listed]
            edges[relation.upper()] = [[None, *ids], np.append(row[~mask].sum(), row[mask])]
        return edges

    def __iter__(self) -> Iterator[int]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)
