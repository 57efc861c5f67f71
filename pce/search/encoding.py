"""From a mind to the arrays of the household problem, and from subgoals to their numbers."""

from collections.abc import Sequence
from copy import copy
from functools import cache
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from pce.envs.actions import Open, Subgoal
from pce.envs.bus import latency
from pce.envs.goals import Placed, Sitting, TurnedOn
from pce.envs.house import HANDS, MAX_AGENTS, Place, Room, room_of
from pce.envs.messages import At, Claim, Done, Intent, Meet, Need, Request, Searched
from pce.mind import Mind
from pce.mind.gain import cell_of, whereabouts_of
from pce.mind.partners import Partner, load_of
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
_STUCK = 3.0  # the same where agents can be stuck for want of each other, at the slowest pace
RUMMAGING = 3  # steps that the containers of an unseen room are taken to need
_LOST = 2  # house diameters without a sign of life, after which a partner is not counted on
ROOM_STEPS = 4.0  # for each room of the house: the steps in which a partner gets to most
_THOROUGH = 0.5  # the share of a visited room's containers that it opens
_STILL = 8  # steps for which it may be seen to stand in one spot before that


class SearchProblem:
    """What one agent believes at one moment, laid out for the inner loop.

    `whim` is the share by which simulated agents may misjudge an option.
    """

    def __init__(self, mind: Mind, whim: float = 0.0) -> None:
        briefing, me = mind.briefing, mind.observation.me
        self._mind, self._house, self._now = mind, briefing.house, mind.observation.step
        self.sites = mind.house.sites
        loads = [*filter(None, [me.grip]), *mind.team.calls]
        self.objects = list(
            dict.fromkeys((*mind.belief.needed, *mind.carriers, *me.carried, *loads))
        )
        self._rows = [obj.index for obj in self.objects]
        self._belief = mind.belief.matrix[self._rows]
        self._kinds = [p.kind if isinstance(p, Placed) else None for p in mind.goal.predicates]
        self._anywhere = np.flatnonzero(self._house.grid.ravel() >= 0)
        self._starts = {me.agent: np.array([me.cell])}  # the cells in which each agent may be

        team, sites, objects = briefing.team_size, len(self.sites.all), len(self.objects)
        bodies = self._bodies()
        dependent = any(obj.heavy for obj in self.objects)
        dependent |= any(role.abilities.opens is not True for role in briefing.roles)
        options = np.zeros(sites + objects + len(mind.goal.predicates), arrays.OPTION)
        scratch = options, np.zeros(len(options)), np.zeros(sites)
        self.start = SimState(self._sites(), self._predicates(), self._objects(), bodies, *scratch)
        chances = np.empty((team, objects, sites))
        chances[:] = self.sites.chances(mind.belief.prior[self._rows])
        chances[me.agent] = self.sites.chances(self._belief)
        # Seeing a searched room again is no news, and so no reason to choose again.
        self.start.sites["unseen"][:, me.agent] = chances[me.agent].any(axis=0) | self._unvisited()
        self._fill_own()
        for partner in mind.partners:
            self._fill_partner(partner)

        routes = self._house.routes
        self.constants = Constants(
            routes.steps,
            routes.next,
            self._house.grid.ravel().astype(np.int64),
            self._places(),
            chances,
            me.agent,
            briefing.max_steps - self._now,
            (_PENALTY if briefing.is_even else _STUCK * bodies["pace"].max()) * routes.diameter,
            dependent,
            LONG_AGO,
            whim,
            NONE,
            False,
            False,
        )

    def telling(self, told: Sequence[Claim] | None) -> "SearchProblem":
        """A copy in which the agent first says these claims; with None, it is not heard."""
        problem, mind = copy(self), self._mind
        problem.start = SimState(*(array.copy() for array in self.start))
        channel, me = mind.briefing.channel, problem.start.bodies[mind.briefing.agent]
        me.wakes = channel.cost
        if told is not None:
            claiming = any(isinstance(claim, Intent | Meet) for claim in told)
            site = next((c.subgoal.site for c in told if isinstance(c, Intent)), None)
            end = cell_of(self._house, site) if site else NONE
            me.claim_ends = mind.team.claim_life if claiming else me.claim_ends
            problem.constants = self.constants._replace(
                news_time=latency(channel), claiming=claiming, goal_cell=end
            )
            problem._fill_news(told)
        return problem

    def talking(self) -> "SearchProblem":
        """A copy in which the agents keep each other informed, which is taken to cost nothing."""
        problem = copy(self)
        problem.start = SimState(*(array.copy() for array in self.start))
        news = [claim for claim in self._mind.untold() if isinstance(claim, At | Need | Done)]
        problem.constants = self.constants._replace(talking=True, news_time=1 if news else LONG_AGO)
        problem._fill_news(news)
        return problem

    def number(self, subgoal: Subgoal | None) -> int:
        """A subgoal's number, or `NONE` if the search has no such subgoal."""
        mind = self._mind
        sites, objects = len(self.sites.all), len(self.objects)
        match subgoal:
            case Subgoal("find", Room() | Place() as site):
                return self.sites.column.get(site, NONE)
            case Subgoal("grab", _, obj) if obj in self.objects and obj:
                return sites + self.objects.index(obj)
            case Subgoal(skill, site, obj):
                for number, predicate in enumerate(mind.goal.predicates):
                    match predicate:
                        case Placed(kind, place) if obj and (obj.kind, site) == (kind, place):
                            return sites + objects + number
                        case TurnedOn(piece) if (skill, site) == ("turn_on", piece):
                            return sites + objects + number
                        case Sitting(_, piece) if (skill, site) == ("sit", piece):
                            return sites + objects + number
        return NONE

    def draw(self, count: int, rng: np.random.Generator) -> Records:
        """Worlds in which each object's place follows its row of the belief."""
        team, objects = len(self.start.bodies), len(self.objects)
        worlds = np.zeros((count, objects + team), arrays.DRAW)
        luck = _spread_evenly(objects + team, count, rng)
        for row, running in enumerate(self._belief.cumsum(axis=1)):
            worlds["place"][:, row] = running.searchsorted(luck[row] * running[-1], "right")
        for agent, cells in self._starts.items():
            worlds["place"][:, objects + agent] = cells[
                (luck[objects + agent] * len(cells)).astype(int)
            ]
        worlds["luck"][:, objects:] = rng.integers(1_000_000, size=(count, team))
        if (rates := self.start.bodies["miss_rate"]).any():
            misses = rng.geometric(1 - rates, (count, objects, team)) - 1
            worlds["misses"][:, :objects, :team] = misses
        return worlds

    def likeliest(self, rng: np.random.Generator) -> Records:
        """One world, with each object where the belief thinks it most likely."""
        worlds = self.draw(1, rng)
        worlds["place"][0, : len(self.objects)] = self._belief.argmax(axis=1)
        return worlds

    def assign(self, agent: int, subgoal: Subgoal | None, state: SimState | None = None) -> None:
        """Start a partner on a subgoal. If that is a grab, it knows where the object is."""
        state = state or self.start
        number = state.bodies[agent].subgoal = self.number(subgoal)
        if (
            number != NONE
            and subgoal
            and subgoal.skill == "grab"
            and isinstance(subgoal.site, Place)
        ):
            known = state.objects[number - len(state.sites)].known
            known[agent] = subgoal.site.index if known[agent] == NONE else known[agent]

    def _unvisited(self) -> NDArray[np.bool_]:
        return np.array([site not in self._mind.house.looked_at for site in self.sites.all])

    def _bodies(self) -> Records:
        briefing, seen = self._mind.briefing, self._mind.observation
        roles = briefing.roles[: briefing.team_size]
        bodies = np.zeros(len(roles), arrays.BODY)
        bodies["subgoal"] = bodies["claim"] = bodies["came_from"] = bodies["met_cell"] = NONE
        bodies["stale"], bodies["met_time"] = True, LONG_AGO
        bodies["hands"] = [role.abilities.hands for role in roles]
        bodies["pace"] = [role.abilities.pace for role in roles]
        bodies["miss_rate"] = [role.abilities.miss_rate or 0 for role in roles]
        bodies["informed"] = [role.briefing == "places" for role in roles]
        bodies["grip"], bodies["informed"][seen.me.agent] = NONE, False
        for body in (seen.me, *seen.partners):
            bodies[body.agent].stride = body.stride
            if body.grip in self.objects and body.grip:
                bodies[body.agent].grip = self.objects.index(body.grip)
        return bodies

    def _places(self) -> Records:
        house, sites = self._house, self.sites
        places = np.zeros(len(house.places), arrays.PLACE)
        places[:MAX_AGENTS] = NONE
        places["route"][MAX_AGENTS:] = [house.route(p) for p in house.places[MAX_AGENTS:]]
        places["site"][MAX_AGENTS:] = sites.of_place
        places["room"][MAX_AGENTS:] = sites.rooms[sites.of_place]
        return places

    def _sites(self) -> Records:
        mind, house = self._mind, self._house
        sites = np.zeros(len(self.sites.all), arrays.SITE)
        sites["route"] = [house.route(site) for site in self.sites.all]
        sites["room"], sites["next"], sites["unseen"] = self.sites.rooms, self.sites.next, 1
        sites["open"] = [isinstance(s, Room) or not mind.house.is_closed(s) for s in self.sites.all]
        for room in mind.briefing.unseen:
            own = sites[room.index]
            own.open, own.effort, own.route = False, RUMMAGING, house.route(house.floor(room))
        for agent, role in enumerate(mind.briefing.roles):
            if role.abilities.opens is not True:
                doors = [site.door if isinstance(site, Place) else None for site in self.sites.all]
                sites["barred"][:, agent] = [
                    bool(d and not role.abilities.can_open(d)) for d in doors
                ]
        sites["shut"] = 1 - sites["open"][:, None]
        watched = np.array([mind.house.looked_at.get(room, LONG_AGO) for room in house.rooms])
        sites["watched"] = watched[self.sites.rooms] - self._now
        return sites

    def _predicates(self) -> Records:
        predicates = np.zeros(len(self._kinds), arrays.PREDICATE)
        predicates["place"] = predicates["agent"] = predicates["kind"] = predicates["room"] = NONE
        for entry, predicate in zip(predicates, self._mind.goal.predicates, strict=True):
            entry.count = predicate.count
            site = predicate.place if isinstance(predicate, Placed) else predicate.furniture
            if site.room:
                entry.route, entry.room = self._house.route(site), site.room.index
            match predicate:
                case Placed(kind, place):
                    entry.kind, entry.place = self._kinds.index(kind), place.index
                    entry.role, entry.agent = (DELIVER, NONE) if place.room else (HOLD, place.id)
                case TurnedOn():
                    entry.role = SWITCH
                case Sitting(agent):
                    entry.role, entry.agent = SIT, agent
        return predicates

    def _objects(self) -> Records:
        seen = self._mind.observation
        packed = [obj for body in (seen.me, *seen.partners) for obj in body.packed]
        objects = np.zeros(len(self.objects), arrays.OBJECT)
        objects["predicate"] = objects["told"] = NONE
        objects["heavy"] = [obj.heavy for obj in self.objects]
        objects["packed"] = [obj in packed for obj in self.objects]
        objects["kind"] = [
            self._kinds.index(obj.kind)
            if obj.kind in self._kinds
            else CARRIER
            if obj.carrier
            else JUNK
            for obj in self.objects
        ]
        return objects

    def _fill_own(self) -> None:
        mind, start, me = self._mind, self.start, self._mind.briefing.agent
        start.objects["known"][:, me] = [
            place.index
            if (place := mind.belief.located(obj))
            else GONE
            if obj in mind.team.bringing
            else NONE
            for obj in self.objects
        ]
        if mind.team.announced:
            start.bodies[me].claim = self.number(mind.team.announced[0])
            start.bodies[me].claim_ends = mind.team.announced[1] + mind.team.claim_life - self._now
        for entry, predicate in zip(start.goal, mind.goal.predicates, strict=True):
            if entry.role == SIT:
                start.bodies[entry.agent].seated = mind.goal.is_done(predicate)
            elif entry.role != HOLD:
                entry.done[me] = entry.on = mind.goal.is_done(predicate)

    def _fill_partner(self, partner: Partner) -> None:
        mind, start, agent, knows = self._mind, self.start, partner.agent, partner.knows
        start.objects["known"][:, agent] = [
            # If it no longer holds an object, it knows that it has delivered it.
            NONE if place is None else GONE if place == HANDS[agent] else place.index
            for place in map(knows.places.get, self.objects)
        ]
        searched = [self.sites.column[site] for site in knows.searched if site in self.sites.column]
        start.sites["unseen"][searched, agent] = partner.role.abilities.miss_rate or 0
        start.sites["shut"][len(self._house.rooms) :, agent] = True  # but for those it saw open
        start.sites["shut"][searched, agent] = False
        start.goal["done"][:, agent] = [p in knows.done for p in mind.goal.predicates]
        if not partner.role.knows_goal:
            start.goal["untold"][:, agent] = [
                str(p) not in knows.needs for p in mind.goal.predicates
            ]
        since, self._starts[agent] = self._whereabouts(partner)
        start.sites["visited"][:, agent] = self._visited(partner, since)
        body, me = start.bodies[agent], start.bodies[mind.briefing.agent]
        body.idle = self._now - partner.active > _LOST * self._house.routes.diameter
        body.idle |= (partner.last_seen or 0) - partner.active > _STILL
        body.idle &= mind.briefing.is_even  # or else it may have good reason to wait
        body.wakes = 0 if body.idle else since - self._now
        if partner.came_from is not None and since == partner.last_seen:
            body.came_from = partner.came_from
        if partner.intent in mind.team.claimed and not body.idle:
            self.assign(agent, partner.intent)
            body.claim, body.claim_ends = (
                body.subgoal,
                partner.intent_step + mind.team.claim_life - self._now,
            )
        for load, place in mind.team.calls.items():
            if load_of(partner) == load:
                self.assign(agent, Subgoal("grab", place, load))
                body.claim, body.claim_ends = body.subgoal, mind.briefing.max_steps
        if met := whereabouts_of(mind, partner):
            me.met_cell[agent], me.met_time[agent] = met[0], met[1] - self._now
        if partner.saw_me_at is not None:
            body.met_cell[mind.briefing.agent] = partner.saw_me_at
            body.met_time[mind.briefing.agent] = (partner.last_seen or 0) - self._now

    def _visited(self, partner: Partner, since: int) -> NDArray[np.float64]:
        """The chance that a partner searched each site before the step at which it is placed."""
        mind, rooms = self._mind, len(self._house.rooms)
        visited = np.full(len(self.sites.all), 1 - np.exp(-since / (ROOM_STEPS * rooms)))
        visited[rooms:] *= _THOROUGH
        mine = {past.action.furniture for past in mind.history if isinstance(past.action, Open)}
        for column, site in enumerate(self.sites.all[rooms:], rooms):
            assert isinstance(site, Place) and site.room
            if not mind.house.is_closed(site) and site.door not in mine:
                visited[[column, site.room.index]] = 1 / len(mind.partners)
            elif mind.house.looked_at.get(site.room, LONG_AGO) >= 0:
                visited[column] *= max(since - mind.house.looked_at[site.room], 0) / max(since, 1)
        return visited

    def _whereabouts(self, partner: Partner) -> tuple[int, NDArray[np.intp]]:
        """The last step at which a partner can be placed, and the cells where it may have been."""
        house, since = self._house, partner.last_seen or 0
        cells = self._anywhere if partner.cell is None else np.array([partner.cell])
        if partner.cell is None and 0 in (since, self._now):
            first = next(iter(self._mind.house.looked_at))  # it was not in the room where I started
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
                case At(obj, place) | Meet(obj, place) if obj in self.objects:
                    start.objects["told"][self.objects.index(obj)] = place.index
                case Searched(site) if site in self.sites.column:
                    start.sites["told"][self.sites.column[site]] = True
                case Request(Subgoal("find", Place() as place)) if place in self.sites.column:
                    start.sites["requested"][self.sites.column[place]] = 1
                case Need(predicate) if predicate in mind.goal.predicates:
                    start.goal["told"][mind.goal.predicates.index(predicate)] = True
                case Done(predicate) if predicate in mind.goal.predicates:
                    start.goal["done"][mind.goal.predicates.index(predicate)] = True


def _spread_evenly(rows: int, count: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """Columns of independent uniform numbers, of which any first few cover [0, 1) evenly.

    Each row starts at random and goes round in strides of a prime's square root. So an option that
    has met only a few worlds has still met a fair sample of them.
    """
    luck = rng.random((rows, 1)) + _strides(rows)[:, None] * np.arange(count)
    return np.asarray(luck - np.floor(luck))


@cache
def _strides(count: int) -> NDArray[np.float64]:
    prime = np.ones(16 * count + 4, bool)  # the n-th prime is below 16 n, for any n that can occur
    prime[:2] = False
    for factor in range(2, isqrt(len(prime)) + 1):
        prime[factor * factor :: factor] = False
    return np.sqrt(np.flatnonzero(prime)[:count])
