"""What an agent could tell its partners."""

from pce.envs.bus import passes
from pce.envs.goals import Placed, Predicate
from pce.envs.messages import At, Claim, Done, Searched
from pce.envs.sites import site_of
from pce.mind.knowledge import Knowledge
from pce.mind.remaining import Remaining


def reports(known: Knowledge, left: Remaining) -> list[Claim]:
    """The news that the bus would pass."""
    return [claim for claim in news(known, left) if passes(known.briefing.channel, claim)]


def news(known: Knowledge, left: Remaining) -> list[Claim]:
    """Claims that some partner lacks, the most useful first, however sure the agent is of them.

    Only what the agent saw itself is offered, so that news never echoes around a team.
    """
    channel = known.briefing.channel
    claims: list[Claim] = [
        *_finished(known, left),
        *_sightings(known, left),
        *_searches(known, left),
    ]
    return [
        claim
        for claim in claims
        if any(claim not in partner.knows for partner in known.partners)
        and claim.kind in channel.kinds
        and len(str(claim)) <= channel.max_chars
    ]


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
    kinds = {p.kind for p in left.unsatisfied if isinstance(p, Placed)}
    claims = [
        At(obj, place, belief.probability(obj, place), step)
        for obj, step in known.seen_at.items()
        if obj.kind in kinds
        and step == belief.evidence_step(obj)
        and (place := belief.located(obj))
    ]
    return sorted(claims, key=lambda claim: claim.object in left.lying)


def _searches(known: Knowledge, left: Remaining) -> list[Searched]:
    """Searched sites, the latest first, each with the chance that nothing else is there."""
    belief, sites = known.belief, known.house.sites
    fresh = [
        s for s in known.house.looked_at if any(s not in p.knows.searched for p in known.partners)
    ]
    if not fresh or not any(isinstance(p, Placed) for p in left.unsatisfied):
        return []
    chances = sites.chances(belief.matrix[[obj.index for obj in belief.needed]])
    located = [belief.located(obj) for obj in belief.needed]
    claims = []
    for site in reversed(fresh):
        besides, confidence = [], 1.0
        for obj, at, chance in zip(
            belief.needed, located, chances[:, sites.column[site]].tolist(), strict=True
        ):
            if at and site_of(at) == site:
                besides.append(obj)
            else:
                confidence *= max(1 - chance, 0)
        claims.append(Searched(site, confidence, known.house.looked_at[site], tuple(besides)))
    return claims
