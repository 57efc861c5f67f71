"""What an agent knows, as sentences for a prompt. No probability of its belief is among them."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from pce.envs.actions import Move, Wait
from pce.envs.goals import Placed
from pce.envs.house import Room, Site, room_of
from pce.envs.messages import Text
from pce.mind.knowledge import Knowledge
from pce.mind.remaining import Remaining

_ACTIONS, _MESSAGES = 10, 3  # how many of the latest are recalled, as in the paper


class Fact(NamedTuple):
    """One sentence, the step of its evidence, and its bearing on the next decision, up to 1."""

    text: str
    step: int
    relevance: float

    def __str__(self) -> str:
        return self.text


def facts(known: Knowledge, left: Remaining) -> list[Fact]:
    """Oldest first."""
    found = [
        *_searches(known),
        *_actions(known),
        *_objects(known, left),
        *_talk(known),
        *_bodies(known),
    ]
    return sorted(found, key=lambda fact: fact.step)


def goal_text(known: Knowledge, left: Remaining) -> str:
    """Each predicate, with what it is believed to lack."""
    lacking = left.unsatisfied
    return "; ".join(
        f"{p} lacks {lacking[p]}" if p in lacking else f"{p} done" for p in known.goal.predicates
    )


def quoted(text: object) -> str:
    """On one line and in quotes, so that nobody's words pass for a part of the prompt."""
    return json.dumps(" ".join(str(text).split()), ensure_ascii=False)


def _nearness(known: Knowledge, site: Site) -> float:
    house = known.briefing.house
    return 1 - house.distance(known.observation.me.cell, site) / (house.routes.diameter + 1)


def _held(objects: tuple[object, ...]) -> str:
    return ", ".join(map(str, objects)) or "nothing"


def _bodies(known: Knowledge) -> Iterator[Fact]:
    house, now, me = known.briefing.house, known.observation.step, known.observation.me
    for partner in known.partners:
        name = f"Agent {partner.agent}"
        if partner.cell is not None and (seen := partner.last_seen) is not None:
            room = house.room_at(partner.cell)
            where = f"is in {room}" if seen == now else f"was in {room} at step {seen}"
            fresh = 1 - min((now - seen) / house.routes.diameter, 1) if seen < now else 1
            yield Fact(f"{name} {where}, with {_held(partner.holding)}.", seen, 0.3 + 0.4 * fresh)
        if partner.intent:
            yield Fact(f"{name} means to {partner.intent}.", partner.intent_step, 0.7)
    yield Fact(
        f"Step {now}: you are in {house.room_at(me.cell)}, with {_held(me.carried)}.", now, 1
    )


def _objects(known: Knowledge, left: Remaining) -> Iterator[Fact]:
    kinds = {p.kind for p in left.unsatisfied if isinstance(p, Placed)}
    placed = {*left.settled, *known.observation.me.carried}
    placed.update(obj for partner in known.partners for obj in partner.holding)
    for obj in known.belief.needed:
        if obj.kind in kinds and obj not in placed and (place := known.belief.located(obj)):
            step = known.belief.evidence_step(obj)
            where = f"{place} in {place.room}" if place.furniture else place
            relevance = 0.6 + 0.3 * _nearness(known, place) if place.room else 0.6
            yield Fact(f"{obj} is {where}.", step, relevance)
    for obj in known.team.bringing:
        if obj not in placed and not known.belief.located(obj):
            yield Fact(f"A partner seems to have taken {obj}.", known.observation.step, 0.6)


def _searches(known: Knowledge) -> Iterator[Fact]:
    for site, step in known.house.looked_at.items():
        if isinstance(site, Room):
            inside = [s for s in known.house.looked_at if s != site and room_of(s) == site]
            also = f" and {len(inside)} of its containers" if inside else ""
            yield Fact(f"You searched {site}{also}.", step, 0.1 + 0.2 * _nearness(known, site))


def _actions(known: Knowledge) -> Iterator[Fact]:
    done = [past for past in known.history if not isinstance(past.action, Move | Wait)][-_ACTIONS:]
    if done:
        told = (f"{p.action} (failed: {p.failure})" if p.failure else str(p.action) for p in done)
        relevance = 0.8 if done[-1].failure else 0.35
        yield Fact(f"You did: {', '.join(told)}.", done[-1].step, relevance)


def _talk(known: Knowledge) -> Iterator[Fact]:
    for sender, step, message in [h for h in known.dialogue if h.message.claims][-_MESSAGES:]:
        mine = sender == known.briefing.agent
        # Typed claims are in the belief already; free text is nowhere else.
        unread = not mine and any(isinstance(claim, Text) for claim in message.claims)
        who = "You" if mine else f"Agent {sender}"
        yield Fact(f"{who} said at step {step}: {quoted(message)}", step, 0.85 if unread else 0.4)
