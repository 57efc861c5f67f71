"""The subgoals that could help: they follow from the unsatisfied predicates."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pce.envs.actions import Subgoal
from pce.envs.goals import Placed, Sitting, TurnedOn, named_agent
from pce.envs.house import MAX_AGENTS, House, Place, Room, room_of
from pce.envs.scenario import HAND_COUNT, Object

if TYPE_CHECKING:
    from pce.mind.mind import Mind

WAITING = Subgoal("wait")
_WORTH_A_LOOK = 1e-3  # of the chance at the likeliest site


class Sites:
    """All that `find` can search: each room for what lies in the open, and each closable place."""

    def __init__(self, house: House) -> None:
        self.all: list[Room | Place] = [*house.rooms, *(p for p in house.places if p.door)]
        self.column = {site: column for column, site in enumerate(self.all)}
        self.rooms = np.array([room_of(site).index for site in self.all])
        #: The column of each place that is not a hand.
        self.of_place = np.array(
            [self.column[p if p.door else p.room] for p in house.places if p.room], np.intp
        )
        self._order = np.argsort(self.of_place, kind="stable")
        self._firsts = np.searchsorted(self.of_place[self._order], np.arange(len(self.all)))

    def chances(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        """Rows of the belief, summed into sites."""
        return np.add.reduceat(rows[:, MAX_AGENTS + self._order], self._firsts, axis=1)


class Options:
    """The subgoals on offer in one step, with the beliefs that they rest on.

    What partners hold or have claimed is left to them. Only an agent with nothing else to do
    goes after those things too, so a partner who gives up cannot stall the team.
    """

    subgoals: list[Subgoal]

    def __init__(self, mind: Mind) -> None:
        needs, me = mind.needs, mind.observation.me
        own = [delivery(obj, place) for obj, place in needs.cargo.items()]
        own += [Subgoal("find", room) for room in mind.doubted]
        own += _handovers(mind)
        self._gather(mind, own, respectful=True)
        seats = [p for p in mind.briefing.goal if isinstance(p, Sitting) and p.agent == me.agent]
        if not self.subgoals and seats:  # sitting comes last, since any move undoes it
            self.subgoals = [Subgoal("sit", p.furniture) for p in seats if p in needs.unsatisfied]
        elif not self.subgoals:
            self._gather(mind, own, respectful=False)
        self.subgoals = self.subgoals or [WAITING]

    def _gather(self, mind: Mind, own: list[Subgoal], respectful: bool) -> None:
        needs = mind.needs
        #: By class: how many objects the options are after.
        self.wanted: Counter[str] = needs.wanted if respectful else needs.missing
        taken = needs.promised if respectful else set()
        grabs = [
            Subgoal("grab", place, obj)
            for obj, place in needs.lying.items()
            if needs.space > 0
            and obj.kind in self.wanted.keys() - needs.deferred
            and obj not in taken
        ]
        switches = [
            Subgoal("turn_on", p.furniture) for p in needs.unsatisfied if isinstance(p, TurnedOn)
        ]
        #: The wanted objects whose places are not known, and their chances at each site.
        self.sought = [
            obj
            for obj in mind.belief.needed
            if obj.kind in self.wanted and obj not in taken and not mind.belief.located(obj)
        ]
        self.chances = mind.sites.chances(mind.belief.matrix[[obj.index for obj in self.sought]])
        total = self.chances.sum(axis=0)
        likely = np.flatnonzero(total > _WORTH_A_LOOK * total.max())
        finds = [Subgoal("find", mind.sites.all[column]) for column in likely]
        offered = dict.fromkeys([*own, *grabs, *_carriers(mind), *switches, *finds])
        self.subgoals = [s for s in offered if not (respectful and s in mind.claimed)]


def delivery(obj: Object, place: Place) -> Subgoal:
    return Subgoal("put_in" if place.relation == "inside" else "put", place, obj)


def _carriers(mind: Mind) -> list[Subgoal]:
    """A carrier can pay only when more is left than two hands hold."""
    needs = mind.needs
    if needs.carrier or needs.space <= 0 or needs.wanted.total() + len(needs.cargo) <= HAND_COUNT:
        return []
    return [
        Subgoal("grab", place, obj)
        for obj in mind.carriers
        if (place := mind.belief.located(obj)) and place.room and obj not in mind.belief.needed
    ]


def _handovers(mind: Mind) -> list[Subgoal]:
    """Put down what another agent has to hold."""
    needs, me, house = mind.needs, mind.observation.me, mind.briefing.house
    asked = {
        p.kind
        for p in needs.unsatisfied
        if isinstance(p, Placed) and named_agent(p) not in (None, me.agent)
    }
    return [
        delivery(obj, house.floor(house.room_at(me.cell)))
        for obj in me.carried
        if obj.kind in asked and obj not in needs.cargo and obj not in needs.settled
    ]
