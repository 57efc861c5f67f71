"""What an agent could tell its partners."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pce.envs.bus import passes
from pce.envs.goals import Placed, Predicate
from pce.envs.messages import At, Claim, Done, Searched

if TYPE_CHECKING:
    from pce.mind.mind import Mind


def reports(mind: Mind) -> list[Claim]:
    """The news that the bus would pass."""
    return [claim for claim in news(mind) if passes(mind.briefing.channel, claim)]


def news(mind: Mind) -> list[Claim]:
    """Claims that some partner lacks, the most useful first, however sure the agent is of them.

    Only what the agent saw itself is offered, so that news never echoes around a team.
    """
    channel = mind.briefing.channel
    claims: list[Claim] = [*_finished(mind), *_sightings(mind), *_searches(mind)]
    return [
        claim
        for claim in claims
        if any(claim not in partner.knows for partner in mind.partners)
        and claim.kind in channel.kinds
        and len(str(claim)) <= channel.max_chars
    ]


def _finished(mind: Mind) -> list[Done]:
    return [
        Done(predicate, _confidence(mind, predicate), step)
        for predicate, step in mind.seen_done.items()
        if predicate not in mind.needs.unsatisfied
    ]


def _confidence(mind: Mind, predicate: Predicate) -> float:
    if not isinstance(predicate, Placed):
        return 1.0
    belief, confidence = mind.belief, 1.0
    chances = [
        belief.probability(o, predicate.place) for o in belief.needed if o.kind == predicate.kind
    ]
    for chance in sorted(chances, reverse=True)[: predicate.count]:
        confidence *= chance
    return confidence


def _sightings(mind: Mind) -> list[At]:
    """Objects of the classes that are still needed: those on their way or delivered come first."""
    belief = mind.belief
    kinds = {p.kind for p in mind.needs.unsatisfied if isinstance(p, Placed)}
    claims = [
        At(obj, place, belief.probability(obj, place), step)
        for obj, step in mind.seen_at.items()
        if obj.kind in kinds
        and step == belief.evidence_step(obj)
        and (place := belief.located(obj))
    ]
    return sorted(claims, key=lambda claim: claim.object in mind.needs.lying)


def _searches(mind: Mind) -> list[Searched]:
    """Searched sites, the latest first, each with the chance that nothing else is there."""
    belief, sites = mind.belief, mind.sites
    fresh = [s for s in mind.looked_at if any(s not in p.knows.searched for p in mind.partners)]
    if not fresh or not any(isinstance(p, Placed) for p in mind.needs.unsatisfied):
        return []
    chances = sites.chances(belief.matrix[[obj.index for obj in belief.needed]])
    located = [belief.located(obj) for obj in belief.needed]
    claims = []
    for site in reversed(fresh):
        besides, confidence = [], 1.0
        for obj, at, chance in zip(
            belief.needed, located, chances[:, sites.column[site]].tolist(), strict=True
        ):
            if at and (at if at.door else at.room) == site:
                besides.append(obj)
            else:
                confidence *= max(1 - chance, 0)
        claims.append(Searched(site, confidence, mind.looked_at[site], tuple(besides)))
    return claims
