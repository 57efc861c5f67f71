"""What a message is expected to save: the team's remaining steps without it, less those with it."""

from copy import copy
from math import exp, sqrt

import numpy as np

from pce.envs.actions import Subgoal
from pce.envs.bus import admit, in_range
from pce.envs.goals import Placed
from pce.envs.messages import At, Claim, Done, Furnished, Intent, Message, Searched, gist
from pce.envs.suites.furnishing import usual_count
from pce.mind import Mind
from pce.mind.untold import is_background
from pce.policy import Context
from pce.search.encoding import ROOM_STEPS, SearchProblem
from pce.search.planning import rollouts

_FIRST_WORLDS = 24  # each later round has four times as many
_SURE = 1.5  # standard errors from the margin at which no more worlds are drawn
_WHIM = 0.5  # by this share, simulated agents misjudge their options, so that no tie decides
_WORTH_REPEATING = 0.1  # the chance that a claim was lost, below which it is taken to be known
_DETOUR = 0.25  # house diameters that are lost by looking for a target in the wrong room
_FREE = 1.0  # the surplus that is granted to news which costs nothing


def draft(mind: Mind, subgoal: Subgoal | None) -> Message | None:
    """What partners may lack, and a claim on the agent's subgoal, as far as they fit."""
    fresh = mind.untold()
    claims = [*fresh, *(claim for claim in _perhaps_lost(mind) if claim not in fresh)]
    # Partners who watch the agent split the search with it better than a message would.
    watched = len(mind.observation.partners) == len(mind.partners)
    if not claims or (watched and all(isinstance(c, Searched) for c in claims) and _costs(mind)):
        return None
    if subgoal and subgoal.skill != "wait":
        claims.append(Intent(subgoal))
    claims.sort(key=is_background)  # the first to be cut
    if not mind.briefing.is_even:
        claims = _by_use(mind, claims)
    message, _ = admit(mind.briefing.channel, Message(tuple(claims)))
    return message if message.claims and _reach(mind) else None


def _by_use(mind: Mind, claims: list[Claim]) -> list[Claim]:
    """The claims in the order in which they should get into a message that cannot hold all.

    Of the places of objects, those that are still lacking and nearest to their target come first,
    and the spares come after the claim on a subgoal. A map that shows a target comes first of maps.
    """
    house, left = mind.briefing.house, mind.remaining
    targets = {p.kind: p.place for p in left.unsatisfied if isinstance(p, Placed) and p.place.room}
    own = [c.subgoal.object for c in claims if isinstance(c, Intent)]
    lying = [
        c
        for c in claims
        if isinstance(c, At) and c.object in left.lying and c.object.kind in targets
    ]
    lying.sort(
        key=lambda c: (c.object in own, house.distance(c.place.cell, targets[c.object.kind]))
    )
    ranks: dict[Claim, float] = {}
    for rank, place in enumerate(lying):
        nearer = sum(other.object.kind == place.object.kind for other in lying[:rank])
        ranks[place] = (1 if nearer < left.wanted[place.object.kind] else 3) + rank / len(lying)
    for claim in claims:
        if isinstance(claim, Furnished | Searched):
            ranks[claim] = 4 if _map_value(mind, claim) else 5
    return sorted(claims, key=lambda claim: ranks.get(claim, 2 * isinstance(claim, Intent)))


def _map_value(mind: Mind, claim: Claim) -> float:
    """The steps that a room's furniture saves a partner who would look for a target elsewhere.

    Other furniture saves next to nothing, since a partner sees it as soon as it comes in.
    """
    house, rooms = mind.briefing.house, mind.briefing.house.rooms
    pieces = {p.place.furniture for p in mind.unsatisfied if isinstance(p, Placed)}
    lost = [p for p in mind.partners if p.role.briefing == "rooms"]
    for piece in claim.pieces if isinstance(claim, Furnished) else ():
        if piece in pieces and (lacking := [p for p in lost if claim not in p.knows]):
            unseen = [room for room in rooms if room not in lacking[0].knows.furnished]
            usual = sum(usual_count(room.kind, piece.kind) for room in unseen)
            wrong = 1 - usual_count(piece.room.kind, piece.kind) / usual if usual else 1
            return _DETOUR * house.routes.diameter * wrong
    return 0.0


def surplus(mind: Mind, message: Message, context: Context) -> float:
    """The steps that a message saves beyond its cost and `voi.margin`. Above 0, it pays."""
    if not _costs(mind):
        return _FREE
    settings, cases = context.settings.voi, _cases(mind, message)
    margin = settings.margin - _reach(mind) * sum(_map_value(mind, c) for c in message.claims)
    worlds = cases[0][1].draw(settings.worlds, context.rng)
    saved, count = np.empty(0), _FIRST_WORLDS
    while len(saved) < len(worlds):
        more = worlds[len(saved) : count]
        saved = np.append(saved, sum(weight * rollouts(problem, more) for weight, problem in cases))
        if abs(saved.mean() - margin) >= _SURE * saved.std() / sqrt(len(saved)):
            break
        count *= 4
    context.count("rollouts", len(saved) * len(cases))
    return float(saved.mean()) - margin


def chance_of_news(mind: Mind, message: Message) -> float:
    """The chance that a partner lacks a message's first claim, having not heard or seen it."""
    first, now = message.claims[0], mind.observation.step
    if lost := _perhaps_lost(mind).get(first):
        return lost
    if isinstance(first, At | Searched | Done) and not mind.observation.partners:
        return exp(-now / (ROOM_STEPS * len(mind.briefing.house.rooms)) / 2)
    return 1.0


def _costs(mind: Mind) -> bool:
    """Whether speaking would put anything off."""
    return bool(mind.briefing.channel.cost) and mind.options() != [Subgoal("wait")]


def _cases(mind: Mind, message: Message) -> list[tuple[float, SearchProblem]]:
    """Models with weights, so that their weighted steps add up to the saving."""
    reach, lost = _reach(mind), _perhaps_lost(mind)
    missed = max((chance for claim, chance in lost.items() if claim in message.claims), default=0)
    subgoal = next((c.subgoal for c in message.claims if isinstance(c, Intent)), mind.subgoal)
    cases = []
    for chance, view in [(1 - missed, mind), *([(missed, _doubting(mind))] if missed else [])]:
        problem = SearchProblem(view, _WHIM)
        problem.assign(mind.briefing.agent, subgoal)
        cases += [(chance, problem), (-chance * reach, problem.telling(message.claims))]
        cases += [(-chance * (1 - reach), problem.telling(None))] if reach < 1 else []
    return cases


def _reach(mind: Mind) -> float:
    """The chance that a partner gets a message that is sent now."""
    channel, house, seen = mind.briefing.channel, mind.briefing.house, mind.observation
    if channel.range == "house" or not mind.partners:
        return (1 - channel.loss) * bool(mind.partners)
    near = sum(in_range(channel, house, seen.me.cell, body.cell) for body in seen.partners)
    if (unseen := len(mind.partners) - len(seen.partners)) and channel.range != "room":
        here = house.room_of[seen.me.cell]
        ys, xs = np.nonzero((house.grid >= 0) & (house.grid != here))
        x, y = house.xy(seen.me.cell)
        near += unseen * (np.hypot(xs - x, ys - y) <= channel.range).sum() / max(len(xs), 1)
    return float((1 - channel.loss) * near / len(mind.partners))


def _doubting(mind: Mind) -> Mind:
    """The same mind, if none of its messages arrived."""
    other = copy(mind)
    other.team = mind.team.unheard()
    return other


def _perhaps_lost(mind: Mind) -> dict[Claim, float]:
    """Claims that were sent and may not have arrived, each with the chance of that."""
    channel, me = mind.briefing.channel, mind.briefing.agent
    # Who was in range then is not remembered, so a limited range counts as even odds.
    missed = 1 - (1 - channel.loss) * (1 if channel.range == "house" else 0.5)
    if missed < _WORTH_REPEATING:
        return {}
    said = [gist(c) for heard in mind.dialogue if heard.sender == me for c in heard.message.claims]
    chances = {claim: missed ** said.count(gist(claim)) for claim in _doubting(mind).untold()}
    return {claim: chance for claim, chance in chances.items() if _WORTH_REPEATING <= chance < 1}
