"""Options that serve a partner: opening for it, doing what it asks, and watching what it wants."""

from collections import Counter
from functools import partial
from math import exp

import numpy as np
from numpy.typing import NDArray

from pce.envs.actions import Grab, Subgoal
from pce.envs.goals import Placed, named_agent
from pce.envs.house import DIRECTIONS, Furniture, Place, Room, room_of
from pce.mind.knowledge import Knowledge
from pce.mind.partners import Partner
from pce.mind.remaining import Remaining

# Worth is in objects picked up. docs/methods/teamwork.md says how these weights were chosen.
OPENING = 0.5  # opening a container that a partner needs and cannot open
REQUEST = 1.0  # doing what a partner has asked for
FOLLOWING = 0.5  # going after a partner who knows the goal, to see what it takes
STAYING = 0.01  # keeping such a partner in sight for one more step
CHECKING = 0.3  # looking at a possible target for deliveries, times its chance
TIDYING = 0.05  # putting down what was taken on a wrong guess
OPENED_IN = 3.0  # house diameters in which a partner has opened most of a room's containers
LEADING = 0.3  # showing a partner the way to what it has not seen
TRAILING = 1.0  # going after a partner who cannot carry, which may be showing the way
_HOLDING = 1.5  # house diameters for which a guess is carried around without hurry
_AT_REST = 3  # steps without a move, after which a partner is not taken to be opening things
_TRAIL = 10  # steps for which it is known which room a partner went into


def openings(known: Knowledge, left: Remaining) -> dict[Subgoal, float]:
    """The closed targets, and the closed containers with a wanted object in them."""
    own = known.briefing.role.abilities
    carriers = [p.role.abilities for p in known.partners if p.role.abilities.hands]
    places = [p.place for p in left.unsatisfied if isinstance(p, Placed)]
    places += [place for obj, place in left.lying.items() if obj.kind in left.missing]
    if not known.goal.complete:
        places += _waited_at(known)
    return _for_holders(known, left) | {
        Subgoal("find", place): OPENING
        for place in places
        if place.door
        and known.house.is_closed(place)
        and own.can_open(place.door)
        and not all(other.can_open(place.door) for other in carriers)
    }


def _waited_at(known: Knowledge) -> list[Place]:
    """The places within reach of a partner who is seen to stand still, perhaps for a door."""
    house, now = known.briefing.house, known.observation.step
    still = [p.cell for p in known.partners if p.last_seen == now and now - p.active >= _AT_REST]
    return [p for p in house.places if any(house.reaches(cell or 0, p.cell) for cell in still)]


def _for_holders(known: Knowledge, left: Remaining) -> dict[Subgoal, float]:
    """Where to look for what a partner has to hold, and cannot get at by itself."""
    sites, worth = known.house.sites, {}
    for partner in known.partners:
        theirs = (p for p in left.unsatisfied if named_agent(p) == partner.agent)
        kinds = {p.kind for p in theirs if isinstance(p, Placed)}
        objects = [obj for obj in known.belief.needed if obj.kind in kinds]
        if not objects or partner.role.abilities.opens is True:
            continue
        chances = sites.chances(known.belief.rows(objects)).max(axis=0)
        for site, chance in zip(sites.all, chances.tolist(), strict=True):
            shut_out = (
                isinstance(site, Place)
                and site.door
                and known.house.is_closed(site)
                and not (known.is_barred(site) or partner.role.abilities.can_open(site.door))
            )
            if chance and (shut_out or site in known.briefing.unseen):
                worth[Subgoal("find", site)] = OPENING * chance
    return worth


def through_partners(known: Knowledge, chances: NDArray[np.float64]) -> NDArray[np.float64]:
    """Objects by sites, for an agent who cannot open everything.

    It finds what is behind such a door by going into the room after a partner has been there.
    """
    sites, seen, house = known.house.sites, known.observation, known.briefing.house
    barred = [c for c, s in enumerate(sites.all) if isinstance(s, Place) and known.is_barred(s)]
    chances, steps = chances.copy(), OPENED_IN * house.routes.diameter
    for column in barred:
        site, room = sites.all[column], house.rooms[sites.rooms[column]]
        assert isinstance(site, Place) and site.door
        # The longer a door was seen to stay closed, the likelier the partner has no use for it.
        looked = known.house.looked_at.get(room, 0)
        opened = (1 - exp(-(seen.step - looked) / steps)) * exp(-looked / steps)
        for partner in known.partners:
            there = partner.last_seen == seen.step and house.room_at(partner.cell or 0) == room
            busy = seen.step - partner.active < _AT_REST
            if there and busy and partner.role.abilities.can_open(site.door):
                opened = 0.05 if room in seen.view.rooms else 0.5  # waiting takes only one step
        chances[:, room.index] += opened * chances[:, column]
        chances[:, column] = 0
    return chances


def leading(known: Knowledge, left: Remaining) -> dict[Subgoal, float]:
    """An agent with no hands who has found all, and cannot say so, fetches a partner to it.

    It goes one room ahead at a time, and waits there for the partner to catch up.
    """
    house, now, cell = known.briefing.house, known.observation.step, known.observation.me.cell
    porter = next((p for p in known.partners if p.role.abilities.hands), None)
    if porter is None or known.team.in_touch(porter):
        return {}
    found = {obj: at for obj, at in left.lying.items() if obj.kind in left.wanted}
    if left.wanted - Counter(obj.kind for obj in found):
        return {}
    told = Counter(obj.kind for obj, at in found.items() if porter.knows.places.get(obj) == at)
    places = [
        at
        for obj, at in found.items()
        if told[obj.kind] < left.wanted[obj.kind] and porter.knows.places.get(obj) != at
    ]
    if not places or openings(known, left):
        return {}
    room = house.room_at(cell)
    since = now - (-now - 1 if porter.last_seen is None else porter.last_seen)
    if not since:
        goal = room_of(min(places, key=partial(house.distance, cell)))
        while house.room_at(cell) == room and room != goal:
            cell = house.neighbour(cell, *house.heading(cell, goal)) or 0
        return {Subgoal("find", house.room_at(cell)): LEADING}
    if since <= porter.role.abilities.pace * _TRAIL:
        return {Subgoal("find", room): LEADING}
    ages = {other: now - known.house.looked_at.get(other, 0) for other in house.rooms}
    return {Subgoal("find", other): LEADING * age / now for other, age in ages.items() if age}


def trailing(known: Knowledge, left: Remaining) -> dict[Subgoal, float]:
    """While it lacks the place of something, it goes where it saw a partner with no hands go."""
    here = known.briefing.house.room_at(known.observation.me.cell)
    if not left.wanted - Counter(obj.kind for obj in left.lying):
        return {}
    scouts = [p for p in known.partners if not (p.role.abilities.hands or known.team.in_touch(p))]
    rooms = (_whereto(known, scout) for scout in scouts)
    return {Subgoal("find", room): TRAILING for room in rooms if room and room != here}


def requests(known: Knowledge, left: Remaining) -> dict[Subgoal, float]:
    """What partners have asked for, if the agent can do it and has not seen it done."""
    asked = [(p.request, p.request_step) for p in known.partners if p.request]
    return {subgoal: REQUEST for subgoal, step in asked if _can_grant(known, left, subgoal, step)}


def _can_grant(known: Knowledge, left: Remaining, subgoal: Subgoal, step: int) -> bool:
    me, site, looked = known.observation.me, subgoal.site, known.house.looked_at
    if site is None or (isinstance(site, Place) and known.is_barred(site)):
        return False
    match subgoal.skill, subgoal.object:
        case "grab", obj if obj and isinstance(site, Place):
            missed = known.belief.evidence_step(site) > step and known.belief.located(obj) != site
            return left.space > 0 and not obj.heavy and obj not in me.carried and not missed
        case "put" | "put_in", obj:
            return obj in me.carried
        case "find", _ if not isinstance(site, Furniture):
            return looked.get(site, -1) < step
    done = (str(past.action) for past in known.history[::-1] if past.step > step)
    return str(subgoal) not in done and site != me.seat and site not in known.observation.view.on


def watching(known: Knowledge, left: Remaining) -> dict[Subgoal, float]:
    """Where an agent who is unsure of the goal can learn about it."""
    belief, house, now = known.goal.belief, known.briefing.house, known.observation.step
    if belief is None or known.goal.complete or known.goal.is_tied:
        return {}
    targets: dict[Room, float] = dict.fromkeys(known.briefing.unseen, 0.0)
    for hypotheses in belief.hypotheses:
        rooms = [room_of(hypotheses.target)] if hypotheses.target else known.briefing.unseen
        for room in rooms:
            targets[room] = targets.get(room, 0) + hypotheses.weights.sum() / len(rooms)
    worth: dict[Subgoal, float] = {}
    for room in sorted(targets, key=hash):
        since = now - known.house.looked_at.get(room, 0)
        if (gain := CHECKING * targets[room] * min(since / house.routes.diameter, 1)) > 0.01:
            worth[Subgoal("find", room)] = gain
    here = house.room_at(known.observation.me.cell)
    doubt = 1.05 - max((h.weights.sum() for h in belief.hypotheses), default=0)  # of the target
    for partner in known.partners:
        busy = now - partner.active <= _TRAIL  # one who stands still shows nothing
        if partner.role.knows_goal and busy and (went := _whereto(known, partner)):
            worth[Subgoal("find", went)] = doubt * (STAYING if went == here else FOLLOWING)
    # The partner may need what it took in error, so that goes where the partner will come by.
    floor = house.floor(max(targets, key=targets.__getitem__, default=here))
    return worth | {
        Subgoal("put", floor, obj): TIDYING + impatience(known)
        for obj in left.junk
        if not obj.heavy
    }


def impatience(known: Knowledge) -> float:
    """From 0 to 1, as what was taken on a guess stays in hand, where no partner can get it."""
    grabs = (past.step for past in reversed(known.history) if isinstance(past.action, Grab))
    held = (known.observation.step - next(grabs, 0)) / known.briefing.house.routes.diameter
    return min(max(held - _HOLDING, 0), 1)


def _whereto(known: Knowledge, partner: Partner) -> Room | None:
    """The room that a partner is in, or that it went into and that the agent has not seen since."""
    house, cell, seen = known.briefing.house, partner.cell, partner.last_seen
    if (
        cell is None
        or seen is None
        or known.observation.step - seen > _TRAIL * known.briefing.role.abilities.pace
    ):
        return None
    if seen == known.observation.step:
        return house.room_at(cell)
    beyond = (house.neighbour(cell, *step) for step in DIRECTIONS)
    rooms = [house.room_at(cell), *(house.room_at(c) for c in beyond if c is not None)]
    return next((r for r in rooms if known.house.looked_at.get(r, -1) <= seen), None)
