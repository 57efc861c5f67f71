"""From a mind to the arrays of the household model, and from its jobs back to subgoals."""

from collections.abc import Sequence
from copy import copy
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from pce.envs.actions import Open, Subgoal
from pce.envs.bus import latency
from pce.envs.goals import Placed, Sitting, TurnedOn
from pce.envs.house import HANDS, MAX_AGENTS, Place, Room, room_of
from pce.envs.messages import At, Claim, Done, Intent, Searched
from pce.mind import Mind
from pce.mind.gain import cell_of, whereabouts_of
from pce.mind.partners import Partner
from pce.search.compiled import arrays
from pce.search.compiled.arrays import (
    CARRIER,
    DELIVER,
    GONE,
    HOLD,
    JUNK,
    LONG_AGO,
    NONE,
    SIT,
    SWITCH,
    Constants,
    SimState,
)
from pce.search.compiled.records import Records

_PENALTY = 1.0  # house diameters charged for each unit of the goal that is left undone
_LOST = 2  # house diameters without a sign of life, after which a partner is not counted on
_ROOM_STEPS = 4.0  # for each room of the house: the steps in which a partner gets to most
_THOROUGH = 0.5  # the share of a visited room's containers that it opens
_STILL = 8  # steps for which it may be seen to stand in one spot before that


class SearchProblem:
    """What one agent believes at one moment, laid out for the inner loop.

    `whim` is the share by which simulated agents may misjudge an option.
    """

    def __init__(self, mind: Mind, whim: float = 0.0) -> None:
        briefing, me = mind.briefing, mind.observation.me
        self._mind, self._house, self._now = mind, briefing.house, mind.observation.step
        self.things = list(dict.fromkeys((*mind.belief.needed, *mind.carriers, *me.carried)))
        self._rows = [obj.index for obj in self.things]
        self._belief = mind.belief.matrix[self._rows]
        self._kinds = [p.kind if isinstance(p, Placed) else None for p in briefing.goal]
        self._anywhere = np.flatnonzero(self._house.grid.ravel() >= 0)
        self._starts = {me.agent: np.array([me.cell])}  # the cells in which each agent may be

        team, sites, things = briefing.team_size, len(mind.sites.all), len(self.things)
        bodies = np.zeros(team, arrays.BODY)
        bodies["job"] = bodies["claim"] = bodies["came_from"] = bodies["met_cell"] = NONE
        bodies["stale"], bodies["met_time"] = True, LONG_AGO
        options = np.zeros(sites + things + len(briefing.goal), arrays.OPTION)
        self.start = SimState(self._sites(), self._parts(), self._things(), bodies, options)
        chances = np.empty((team, things, sites))
        chances[:] = mind.sites.chances(mind.belief.prior[self._rows])
        chances[me.agent] = mind.sites.chances(self._belief)
        # Seeing a searched room again is no news, and so no reason to choose again.
        self.start.sites["unseen"][:, me.agent] = chances[me.agent].any(axis=0) | self._unvisited()
        self._fill_own()
        for partner in mind.partners:
            self._fill_partner(partner)

        routes = self._house.routes
        self.problem = Constants(
            routes.steps,
            routes.next,
            self._house.grid.ravel().astype(np.int64),
            self._places(),
            chances,
            me.agent,
            briefing.max_steps - self._now,
            _PENALTY * routes.diameter,
            float(briefing.miss_rate),
            LONG_AGO,
            whim,
            NONE,
            False,
        )

    def telling(self, told: Sequence[Claim] | None) -> "SearchProblem":
        """A copy in which the agent first says these claims; with None, it is not heard."""
        model, mind = copy(self), self._mind
        model.start = SimState(*(array.copy() for array in self.start))
        channel, me = mind.briefing.channel, model.start.bodies[mind.briefing.agent]
        me.wakes = channel.cost
        if told is not None:
            claiming = any(isinstance(claim, Intent) for claim in told)
            site = next((c.subgoal.site for c in told if isinstance(c, Intent)), None)
            end = cell_of(self._house, site) if site else NONE
            me.claim_ends = mind.claim_life if claiming else me.claim_ends
            model.problem = self.problem._replace(
                news_time=latency(channel), claiming=claiming, goal_cell=end
            )
            model._fill_news(told)
        return model

    def job(self, subgoal: Subgoal | None) -> int:
        """A subgoal's number, or `NONE` if the model has no such job."""
        mind = self._mind
        sites, things = len(mind.sites.all), len(self.things)
        match subgoal:
            case Subgoal("find", Room() | Place() as site):
                return mind.sites.column.get(site, NONE)
            case Subgoal("grab", _, obj) if obj in self.things and obj:
                return sites + self.things.index(obj)
            case Subgoal(skill, site, obj):
                for number, predicate in enumerate(mind.briefing.goal):
                    match predicate:
                        case Placed(kind, place) if obj and (obj.kind, site) == (kind, place):
                            return sites + things + number
                        case TurnedOn(piece) if (skill, site) == ("turn_on", piece):
                            return sites + things + number
                        case Sitting(_, piece) if (skill, site) == ("sit", piece):
                            return sites + things + number
        return NONE

    def draw(self, count: int, rng: np.random.Generator) -> Records:
        """Worlds in which each object's place follows its row of the belief."""
        team, things = len(self.start.bodies), len(self.things)
        worlds = np.zeros((count, things + team), arrays.DRAW)
        luck = _spread_evenly(things + team, count, rng)
        for thing, running in enumerate(self._belief.cumsum(axis=1)):
            worlds["place"][:, thing] = running.searchsorted(luck[thing] * running[-1], "right")
        for agent, cells in self._starts.items():
            worlds["place"][:, things + agent] = cells[
                (luck[things + agent] * len(cells)).astype(int)
            ]
        worlds["luck"][:, things:] = rng.integers(1_000_000, size=(count, team))
        if miss_rate := self._mind.briefing.miss_rate:
            worlds["misses"][:, :things, :team] = (
                rng.geometric(1 - miss_rate, (count, things, team)) - 1
            )
        return worlds

    def assign(self, agent: int, subgoal: Subgoal | None) -> None:
        """Start a partner on a subgoal. If that is a grab, it knows where the object is."""
        job = self.start.bodies[agent].job = self.job(subgoal)
        if job != NONE and subgoal and subgoal.skill == "grab" and isinstance(subgoal.site, Place):
            known = self.start.things[job - len(self.start.sites)].known
            known[agent] = subgoal.site.index if known[agent] == NONE else known[agent]

    def _unvisited(self) -> NDArray[np.bool_]:
        return np.array([site not in self._mind.looked_at for site in self._mind.sites.all])

    def _places(self) -> Records:
        house, sites = self._house, self._mind.sites
        places = np.zeros(len(house.places), arrays.PLACE)
        places[:MAX_AGENTS] = NONE
        places["route"][MAX_AGENTS:] = [house.route(p) for p in house.places[MAX_AGENTS:]]
        places["site"][MAX_AGENTS:] = sites.of_place
        places["room"][MAX_AGENTS:] = sites.rooms[sites.of_place]
        return places

    def _sites(self) -> Records:
        mind, house = self._mind, self._house
        sites = np.zeros(len(mind.sites.all), arrays.SITE)
        sites["route"] = [house.route(site) for site in mind.sites.all]
        sites["room"], sites["unseen"] = mind.sites.rooms, 1
        sites["open"] = [isinstance(s, Room) or not mind.believes_closed(s) for s in mind.sites.all]
        sites["shut"] = 1 - sites["open"][:, None]
        watched = np.array([mind.looked_at.get(room, LONG_AGO) for room in house.rooms])
        sites["watched"] = watched[mind.sites.rooms] - self._now
        return sites

    def _parts(self) -> Records:
        parts = np.zeros(len(self._kinds), arrays.PART)
        parts["place"] = parts["agent"] = parts["kind"] = parts["room"] = NONE
        for part, predicate in zip(parts, self._mind.briefing.goal, strict=True):
            part.count = predicate.count
            site = predicate.place if isinstance(predicate, Placed) else predicate.furniture
            if site.room:
                part.route, part.room = self._house.route(site), site.room.index
            match predicate:
                case Placed(kind, place):
                    part.kind, part.place = self._kinds.index(kind), place.index
                    part.role, part.agent = (DELIVER, NONE) if place.room else (HOLD, place.id)
                case TurnedOn():
                    part.role = SWITCH
                case Sitting(agent):
                    part.role, part.agent = SIT, agent
        return parts

    def _things(self) -> Records:
        seen = self._mind.observation
        packed = [obj for body in (seen.me, *seen.partners) for obj in body.packed]
        things = np.zeros(len(self.things), arrays.THING)
        things["part"] = things["told"] = NONE
        things["packed"] = [obj in packed for obj in self.things]
        things["kind"] = [
            self._kinds.index(obj.kind)
            if obj.kind in self._kinds
            else CARRIER
            if obj.carrier
            else JUNK
            for obj in self.things
        ]
        return things

    def _fill_own(self) -> None:
        mind, start, me = self._mind, self.start, self._mind.briefing.agent
        start.things["known"][:, me] = [
            place.index
            if (place := mind.belief.located(obj))
            else GONE
            if obj in mind.with_partners
            else NONE
            for obj in self.things
        ]
        if mind.announced:
            start.bodies[me].claim = self.job(mind.announced[0])
            start.bodies[me].claim_ends = mind.announced[1] + mind.claim_life - self._now
        for part, predicate in zip(start.parts, mind.briefing.goal, strict=True):
            if part.role == SIT:
                start.bodies[part.agent].seated = mind.believes_done(predicate)
            elif part.role != HOLD:
                part.done[me] = part.on = mind.believes_done(predicate)

    def _fill_partner(self, partner: Partner) -> None:
        mind, start, agent, knows = self._mind, self.start, partner.agent, partner.knows
        start.things["known"][:, agent] = [
            # If it no longer holds a thing, it knows that it has delivered it.
            NONE if place is None else GONE if place == HANDS[agent] else place.index
            for place in map(knows.places.get, self.things)
        ]
        searched = [mind.sites.column[site] for site in knows.searched if site in mind.sites.column]
        start.sites["unseen"][searched, agent] = mind.briefing.miss_rate
        start.sites["shut"][len(self._house.rooms) :, agent] = True  # but for those it saw open
        start.sites["shut"][searched, agent] = False
        start.parts["done"][:, agent] = [p in knows.done for p in mind.briefing.goal]
        since, self._starts[agent] = self._whereabouts(partner)
        start.sites["visited"][:, agent] = self._visited(partner, since)
        body, me = start.bodies[agent], start.bodies[mind.briefing.agent]
        body.idle = self._now - partner.active > _LOST * self._house.routes.diameter
        body.idle |= (partner.last_seen or 0) - partner.active > _STILL
        body.wakes = 0 if body.idle else since - self._now
        if partner.came_from is not None and since == partner.last_seen:
            body.came_from = partner.came_from
        if partner.intent in mind.claimed and not body.idle:
            self.assign(agent, partner.intent)
            body.claim, body.claim_ends = (
                body.job,
                partner.intent_step + mind.claim_life - self._now,
            )
        if met := whereabouts_of(mind, partner):
            me.met_cell[agent], me.met_time[agent] = met[0], met[1] - self._now
        if partner.saw_me_at is not None:
            body.met_cell[mind.briefing.agent] = partner.saw_me_at
            body.met_time[mind.briefing.agent] = (partner.last_seen or 0) - self._now

    def _visited(self, partner: Partner, since: int) -> NDArray[np.float64]:
        """The chance that a partner searched each site before the step at which it is placed."""
        mind, rooms = self._mind, len(self._house.rooms)
        visited = np.full(len(mind.sites.all), 1 - np.exp(-since / (_ROOM_STEPS * rooms)))
        visited[rooms:] *= _THOROUGH
        mine = {past.action.furniture for past in mind.history if isinstance(past.action, Open)}
        for column, site in enumerate(mind.sites.all[rooms:], rooms):
            assert isinstance(site, Place) and site.room
            if not mind.believes_closed(site) and site.door not in mine:
                visited[[column, site.room.index]] = 1 / len(mind.partners)
            elif mind.looked_at.get(site.room, LONG_AGO) >= 0:
                visited[column] *= max(since - mind.looked_at[site.room], 0) / max(since, 1)
        return visited

    def _whereabouts(self, partner: Partner) -> tuple[int, NDArray[np.intp]]:
        """The last step at which a partner can be placed, and the cells where it may have been."""
        house, since = self._house, partner.last_seen or 0
        cells = self._anywhere if partner.cell is None else np.array([partner.cell])
        if partner.cell is None and 0 in (since, self._now):
            first = next(iter(self._mind.looked_at))  # it was not in the room where I started
            elsewhere = cells[house.grid.ravel()[cells] != room_of(first).index]
            cells = elsewhere if len(elsewhere) else cells
        for heard in self._mind.dialogue:
            for claim in heard.message.claims if heard.sender == partner.agent else ():
                if not isinstance(claim, Searched) or claim.site in HANDS:
                    continue
                newer = heard.step > since or (heard.step == since and len(cells) > 1)
                if newer and claim.step == heard.step:  # it was looking at the site as it spoke
                    since, cells = heard.step, house.cells(room_of(claim.site))
        return since, cells

    def _fill_news(self, told: Sequence[Claim]) -> None:
        mind, start = self._mind, self.start
        for claim in told:
            match claim:
                case At(obj, place) if obj in self.things:
                    start.things["told"][self.things.index(obj)] = place.index
                case Searched(site) if site in mind.sites.column:
                    start.sites["told"][mind.sites.column[site]] = True
                case Done(predicate) if predicate in mind.briefing.goal:
                    start.parts["done"][mind.briefing.goal.index(predicate)] = True


def _spread_evenly(rows: int, count: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """Columns of independent uniform numbers, of which any first few cover [0, 1) evenly.

    Each row starts at random and goes round in strides of a prime's square root. So an option that
    has met only a few worlds has still met a fair sample of them.
    """
    prime = np.ones(16 * rows + 4, bool)  # the n-th prime is below 16 n, for any n that can occur
    prime[:2] = False
    for factor in range(2, isqrt(len(prime)) + 1):
        prime[factor * factor :: factor] = False
    strides = np.sqrt(np.flatnonzero(prime)[:rows])
    luck = rng.random((rows, 1)) + np.outer(strides, np.arange(count))
    return np.asarray(luck - np.floor(luck))
