"""What an agent knows, as sentences for a prompt. No probability of its belief is among them."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pce.envs.actions import Move, Wait
from pce.envs.goals import Placed, Predicate
from pce.envs.house import Place, Room, Site, room_of
from pce.envs.messages import Request, Text
from pce.envs.scenario import Object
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
        *_unseen_rooms(known),
        *_unknown_goal_sites(known),
        *_goal_evidence(known),
        *_actions(known),
        *_objects(known, left),
        *_talk(known),
        *_appeals(known),
        *_loads(known),
        *_bodies(known),
    ]
    return sorted(found, key=lambda fact: fact.step)


def by_topic(known: Knowledge, left: Remaining) -> dict[str, list[Fact]]:
    """The facts that the full prompts share with the brief ones."""
    return {
        "things": [*_unseen_rooms(known), *_objects(known, left)],
        "team": [*_goal_evidence(known), *_appeals(known), *_loads(known)],
    }


def goal_text(known: Knowledge, left: Remaining) -> str:
    """Each predicate, with what it is believed to lack. Hearsay and guesses are marked as such."""
    goal, lacking, own = known.goal, left.unsatisfied, known.briefing.goal

    def listed(predicates: Iterable[Predicate]) -> str:
        return "; ".join(
            f"{p} lacks {lacking[p]}" if p in lacking else f"{p} done" for p in predicates
        )

    if known.briefing.role.knows_goal:
        return listed(goal.predicates)
    sentences = [f"{listed(own)}."] if own else []
    if heard := listed(p for p in goal.stated if p not in own):
        sentences.append(f"A partner told you: {heard}.")
    if goal.complete:
        sentences.append("That is the whole goal.")
    else:
        sentences.append("There may be more." if goal.stated else "You have not been told it.")
    if guessed := listed(p for p in goal.predicates if p not in goal.stated):
        sentences.append(f"Your guess, which may be wrong: {guessed}.")
    return " ".join(sentences)


def is_unplaced(known: Knowledge, site: Site | None) -> bool:
    """Whether a site's room is only a guess, which no sentence may give as a fact."""
    piece = site.furniture if isinstance(site, Place) else site
    return any(piece and piece.id == other.id for other in known.briefing.unplaced)


def quoted(text: object) -> str:
    """On one line and in quotes, so that nobody's words pass for a part of the prompt."""
    return json.dumps(" ".join(str(text).split()), ensure_ascii=False)


def _nearness(known: Knowledge, site: Site) -> float:
    house = known.briefing.house
    return 1 - house.distance(known.observation.me.cell, site) / (house.routes.diameter + 1)


def _name(obj: Object) -> str:
    if obj.index >= 0:
        return str(obj)
    return f"{'an' if obj.kind[0] in 'aeiou' else 'a'} {obj.kind} that you have not seen yet"


def _held(objects: Iterable[Object]) -> str:
    return ", ".join(map(_name, objects)) or "nothing"


def _where(known: Knowledge, place: Place) -> str:
    if is_unplaced(known, place):
        return f"{place}, whose room you do not know"
    return f"{place} in {place.room}" if place.furniture else str(place)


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
            shut = ", which you cannot open" * known.is_barred(place)
            relevance = 0.6 + 0.3 * _nearness(known, place) if place.room else 0.6
            yield Fact(f"{_name(obj)} is {_where(known, place)}{shut}.", step, relevance)
    for obj in known.team.bringing:
        if obj not in placed and not known.belief.located(obj):
            yield Fact(f"A partner seems to have taken {_name(obj)}.", known.observation.step, 0.6)


def _unseen_rooms(known: Knowledge) -> Iterator[Fact]:
    briefing, now = known.briefing, known.observation.step
    if rooms := ", ".join(str(room) for room in briefing.house.rooms if room in briefing.unseen):
        yield Fact(f"You do not know what furniture is in {rooms}.", now, 0.65)


def _unknown_goal_sites(known: Knowledge) -> Iterator[Fact]:
    stated, now = known.goal.stated, known.observation.step
    for piece in dict.fromkeys(
        p.place.furniture if isinstance(p, Placed) else p.furniture for p in stated
    ):
        if is_unplaced(known, piece):
            yield Fact(f"You do not know which room {piece} is in.", now, 0.75)
    unseen = {obj.kind: obj for obj in known.belief.needed if obj.index < 0}
    kinds = {p.kind for p in stated if isinstance(p, Placed) and not known.goal.is_done(p)}
    if wanted := [obj for kind, obj in unseen.items() if kind in kinds]:
        yield Fact(f"The goal needs {', and '.join(map(_name, wanted))}.", now, 0.55)


def _goal_evidence(known: Knowledge) -> Iterator[Fact]:
    """Who has yet to hear the goal, and what an agent who is unsure of it has to go on."""
    goal, now = known.goal, known.observation.step
    own = {str(predicate) for predicate in known.briefing.goal}
    for partner in known.partners:
        if own and not partner.role.knows_goal:
            if own <= partner.knows.needs:
                yield Fact(f"Agent {partner.agent} has been sent your goal.", now, 0.5)
            else:
                yield Fact(f"Agent {partner.agent} may not know your goal yet.", now, 0.85)
    if goal.belief and not goal.complete:
        who = "From what you saw, a partner who knows the goal"
        if taken := [obj for obj in goal.belief.taken if obj not in goal.belief.brought]:
            yield Fact(f"{who} took {_held(taken)}.", now, 0.85)
        for place in dict.fromkeys(goal.belief.brought.values()):
            brought = (obj for obj, at in goal.belief.brought.items() if at == place)
            yield Fact(f"{who} put {_held(brought)} {_where(known, place)}.", now, 0.9)


def _appeals(known: Knowledge) -> Iterator[Fact]:
    """The requests and meetings that have not lapsed."""
    now = known.observation.step
    for partner in known.partners:
        name, asked = f"Agent {partner.agent}", partner.request_step
        if partner.request:
            yield Fact(f"{name} asked you at step {asked} to {partner.request}.", asked, 0.9)
        if meet := partner.meeting:
            where = f"{meet.object} {_where(known, meet.place)}"
            yield Fact(f"{name} asks you to meet at step {meet.step} and lift {where}.", now, 0.9)
    for appeal, step in known.team.appeals.items():
        if isinstance(appeal, Request):
            yield Fact(f"You asked a partner at step {step} to {appeal.subgoal}.", step, 0.6)
    if known.team.own_call:
        yield Fact(f"You have asked for help to lift {known.team.own_call}.", now, 0.6)


def _loads(known: Knowledge) -> Iterator[Fact]:
    """Who holds on to a heavy object, and who carries one."""
    seen, house = known.observation, known.briefing.house
    if load := seen.me.grip:
        other = next((body for body in seen.partners if body.grip == load), None)
        if other is None:
            text = f"You hold on to {load}, and need a second agent to lift it."
        elif load in seen.me.hands:
            text = f"You carry {load} with agent {other.agent}, and you lead the way."
        else:
            text = f"You carry {load} with agent {other.agent}, who leads. Wait to go along."
        yield Fact(text, seen.step, 0.95)
    for partner in known.partners:
        name, step = f"Agent {partner.agent}", partner.last_seen or 0
        place = known.belief.located(partner.grip) if partner.grip else None
        if place and place.room:
            room = house.room_at(partner.cell or 0)
            waits = "waits" if step == seen.step else f"was waiting at step {step}"
            yield Fact(f"{name} {waits} in {room} for help to lift {partner.grip}.", step, 0.9)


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
