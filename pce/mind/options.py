"""The subgoals that could help: they follow from the unsatisfied predicates."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from pce.envs.abilities import HAND_COUNT
from pce.envs.actions import Subgoal
from pce.envs.goals import Placed, Sitting, TurnedOn, named_agent
from pce.envs.house import Place
from pce.envs.scenario import Object
from pce.mind.helping import leading, openings, requests, through_partners, trailing, watching
from pce.mind.knowledge import Knowledge
from pce.mind.lifting import lifts
from pce.mind.remaining import Remaining

WAITING = Subgoal("wait")
_WORTH_A_LOOK = 1e-3  # of the chance at the likeliest site


class Options:
    """The subgoals on offer in one step, with the beliefs that they rest on.

    What partners hold or have claimed is left to them. Only an agent with nothing else to do
    goes after those things too, so a partner who gives up cannot stall the team.
    """

    subgoals: list[Subgoal]
    chances: NDArray[np.float64]  # the sought objects by sites

    def __init__(self, known: Knowledge, left: Remaining) -> None:
        me = known.observation.me
        own = [delivery(obj, place) for obj, place in left.cargo.items()]
        own += [Subgoal("find", room) for room in known.goal.doubted]
        own += _handovers(known, left)
        #: The options that come from the ways in which agents need each other, with their worth.
        self.joint = _joint(known, left)
        self._gather(known, left, [*own, *self.joint], respectful=True)
        if me.grip and (holder := known.belief.located(me.grip)) and not holder.room:
            self.subgoals = _carrying(known, left, me.grip, self.subgoals)
        seats = [p for p in known.goal.predicates if isinstance(p, Sitting) and p.agent == me.agent]
        if not self.subgoals and seats:  # sitting comes last, since any move undoes it
            self.subgoals = [Subgoal("sit", p.furniture) for p in seats if p in left.unsatisfied]
        elif not self.subgoals:
            self._gather(known, left, own, respectful=False)
        self.subgoals = self.subgoals or [WAITING]

    def _gather(
        self, known: Knowledge, left: Remaining, own: list[Subgoal], respectful: bool
    ) -> None:
        #: By class: how many objects the options are after.
        self.wanted: Counter[str] = left.wanted if respectful else left.missing
        taken = left.promised if respectful else set()
        grabs = [
            Subgoal("grab", place, obj)
            for obj, place in left.lying.items()
            if left.space > 0
            and obj.kind in self.wanted
            and obj.kind not in left.deferred
            and obj not in taken
            and not obj.heavy
            and not (respectful and known.is_barred(place))
        ]
        switches = [
            Subgoal("turn_on", p.furniture) for p in left.unsatisfied if isinstance(p, TurnedOn)
        ]
        #: The wanted objects whose places are not known.
        self.sought = [o for o in left.unlocated if o.kind in self.wanted and o not in taken]
        finds = self._finds(known)
        errands = dict.fromkeys([*own, *grabs, *_carriers(known, left), *switches])
        if any(errand.skill == "find" for errand in errands):
            finds = [find for find in finds if find not in errands]
        self.subgoals = [*errands, *finds]
        if respectful and (claimed := known.team.claimed):
            self.subgoals = [subgoal for subgoal in self.subgoals if subgoal not in claimed]

    def _finds(self, known: Knowledge) -> list[Subgoal]:
        """The searches that have a chance worth a look."""
        if not self.sought:
            self.chances = np.empty((0, len(known.house.searches)))
            return []
        self.chances = known.house.sites.chances(known.belief.rows(self.sought))
        if known.briefing.role.abilities.opens is not True:
            self.chances = through_partners(known, self.chances)
        totals = self.chances.sum(axis=0).tolist()
        least = _WORTH_A_LOOK * max(totals)
        return [s for s, total in zip(known.house.searches, totals, strict=True) if total > least]


def delivery(obj: Object, place: Place) -> Subgoal:
    return Subgoal("put_in" if place.relation == "inside" else "put", place, obj)


def _joint(known: Knowledge, left: Remaining) -> dict[Subgoal, float]:
    joint, team = watching(known, left), known.team
    if team.needs_opening:
        joint |= openings(known, left)
    if not known.briefing.role.abilities.hands:
        joint |= leading(known, left)
    elif team.has_scout:
        joint |= trailing(known, left)
    if team.calls or any(obj.heavy for obj in known.belief.needed):
        joint |= lifts(known, left)
    return joint | requests(known, left)


def _carrying(
    known: Knowledge, left: Remaining, load: Object, usual: list[Subgoal]
) -> list[Subgoal]:
    """With a heavy load, the first of the two delivers it, and the second goes along."""
    me, house = known.observation.me, known.briefing.house
    if load in me.hands:
        return [delivery(load, left.cargo.get(load) or house.floor(house.room_at(me.cell)))]
    if known.team.gave_up == known.observation.step:  # the first has stopped for good
        return [s for s in usual if s != WAITING] or [Subgoal("find", room) for room in house.rooms]
    doors = openings(known, left)
    return [s for s in doors if s.site and not house.distance(me.cell, s.site)] or [WAITING]


def _carriers(known: Knowledge, left: Remaining) -> list[Subgoal]:
    """A carrier can pay only when more is left than two hands hold."""
    if known.briefing.role.abilities.hands < HAND_COUNT:
        return []
    if left.carrier or left.space <= 0 or left.wanted.total() + len(left.cargo) <= HAND_COUNT:
        return []
    return [
        Subgoal("grab", place, obj)
        for obj in known.carriers
        if (place := known.belief.located(obj)) and place.room and obj not in known.belief.needed
    ]


def _handovers(known: Knowledge, left: Remaining) -> list[Subgoal]:
    """Put down what another agent has to hold."""
    me, house = known.observation.me, known.briefing.house
    if len(me.carried) == len(left.cargo):
        return []
    asked = {
        p.kind
        for p in left.unsatisfied
        if isinstance(p, Placed) and named_agent(p) not in (None, me.agent)
    }
    return [
        delivery(obj, house.floor(house.room_at(me.cell)))
        for obj in me.carried
        if obj.kind in asked and obj not in left.cargo and obj not in left.settled
    ]
