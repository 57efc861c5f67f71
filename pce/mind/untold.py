"""What an agent could tell its partners."""

from pce.envs.actions import Subgoal
from pce.envs.bus import passes
from pce.envs.goals import Placed, Predicate
from pce.envs.house import Place, Room
from pce.envs.messages import At, Claim, Done, Furnished, Meet, Need, Request, Searched, gist
from pce.envs.sites import site_of
from pce.mind.knowledge import Knowledge
from pce.mind.partners import Partner
from pce.mind.remaining import Remaining
from pce.mind.skills import steps


def reports(known: Knowledge, left: Remaining, background: bool = True) -> list[Claim]:
    """The news that the bus would pass."""
    channel = known.briefing.channel
    return [claim for claim in news(known, left, background) if passes(channel, claim)]


def news(known: Knowledge, left: Remaining, background: bool = True) -> list[Claim]:
    """Claims that some partner lacks, the most useful first, however sure the agent is of them.

    Only what the agent saw itself is offered, so that news never echoes around a team.
    """
    channel = known.briefing.channel
    claims: list[Claim] = [
        *_needs(known),
        *_appeals(known),
        *_finished(known, left),
        *_sightings(known, left),
    ]
    if background:
        claims += [*_maps(known), *_searches(known, left)]
    return [
        claim
        for claim in claims
        if any(_lacks(partner, claim, left) for partner in known.partners)
        and claim.kind in channel.kinds
        and len(str(claim)) <= channel.max_chars
    ]


def is_background(claim: Claim) -> bool:
    """Whether a claim is of the kinds that are left out first when a message is too long."""
    return isinstance(claim, Furnished | Searched)


def _lacks(partner: Partner, claim: Claim, left: Remaining) -> bool:
    """Whether a claim is news to a partner, by its briefing and by what it has seen and heard."""
    role = partner.role
    match claim:
        case Need() if role.knows_goal:
            return False
        case Furnished() if role.briefing != "rooms":
            return False
        case Searched() if role.briefing == "places":
            return False
        case At(obj) if role.briefing == "places" and obj in left.lying:
            return False
    return claim not in partner.knows


def _needs(known: Knowledge) -> list[Need]:
    goal = known.briefing.goal
    if all(partner.role.knows_goal for partner in known.partners):
        return []
    return [Need(p, len(goal) if known.briefing.role.knows_goal else None) for p in goal]


def _appeals(known: Knowledge) -> list[Meet | Request]:
    """What the agent cannot finish its subgoal without: a second pair of hands, or an open door."""
    subgoal, team = known.subgoal, known.team
    if not (subgoal and subgoal.object and isinstance(place := subgoal.site, Place)):
        return []
    appeals: list[Meet | Request] = []
    load = subgoal.object
    if (
        subgoal.skill == "grab"
        and load.heavy
        and known.belief.located(load) == place
        and not team.committed(load)
    ):
        appeals.append(Meet(load, place, known.observation.step + steps(known, subgoal)))
    if known.is_barred(place) and place.furniture not in known.briefing.unplaced:
        appeals.append(Request(Subgoal("find", place)))
    return [appeal for appeal in appeals if gist(appeal) not in team.appeals]


def _maps(known: Knowledge) -> list[Furnished]:
    """The furniture of the rooms that it has been in, or of all if it was told the house."""
    house = known.briefing.house
    if all(partner.role.briefing != "rooms" for partner in known.partners):
        return []
    told = known.briefing.role.briefing != "rooms"
    rooms = [room for room in house.rooms if told or room in known.house.looked_at]
    return [Furnished(room, tuple(house.furniture_in[room.index])) for room in rooms]


def _finished(known: Knowledge, left: Remaining) -> list[Done]:
    return [
        Done(predicate, _confidence(known, predicate), step)
        for predicate, step in known.goal.seen_done.items()
        if predicate not in left.unsatisfied
    ]


def _confidence(known: Knowledge, predicate: Predicate) -> float:
    if not isinstance(predicate, Placed):
        return 1.0
    belief, confidence = known.belief, 1.0
    chances = [
        belief.probability(o, predicate.place) for o in belief.needed if o.kind == predicate.kind
    ]
    for chance in sorted(chances, reverse=True)[: predicate.count]:
        confidence *= chance
    return confidence


def _sightings(known: Knowledge, left: Remaining) -> list[At]:
    """Objects of the classes that are still needed: those on their way or delivered come first."""
    belief = known.belief
    kinds = {p.kind for p in left.unsatisfied if isinstance(p, Placed) and p in known.goal.stated}
    claims = [
        At(obj, place, belief.probability(obj, place), step)
        for obj, step in known.seen_at.items()
        if obj.kind in kinds
        and step == belief.evidence_step(obj)
        and (place := belief.located(obj))
        and any(partner.knows.places.get(obj) != place for partner in known.partners)
    ]
    return sorted(claims, key=lambda claim: claim.object in left.lying)


def _searches(known: Knowledge, left: Remaining) -> list[Searched]:
    """Searched sites, the latest first, each with the chance that nothing else is there."""
    belief, sites = known.belief, known.house.sites
    unshared: set[Place | Room] = set()
    for partner in known.partners:
        unshared |= set(known.house.looked_at) - partner.knows.searched
    if not (unshared and known.goal.complete) or not any(
        isinstance(p, Placed) for p in left.unsatisfied
    ):
        return []
    chances = sites.chances(belief.rows(belief.needed)).T.tolist()
    columns = [
        sites.column[site] if (at := belief.located(obj)) and (site := site_of(at)) else None
        for obj in belief.needed
    ]
    claims = []
    for site, step in reversed(known.house.looked_at.items()):
        if site in unshared:
            besides, confidence, column = [], 1.0, sites.column[site]
            for obj, own, chance in zip(belief.needed, columns, chances[column], strict=True):
                if own == column:
                    besides += [obj] * (obj.index >= 0)
                elif chance:
                    confidence *= max(1 - chance, 0)
            claims.append(Searched(site, confidence, step, tuple(besides)))
    return claims
