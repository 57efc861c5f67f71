"""What a person's page shows of a round. It is made from that agent's mind, and nothing else."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pce.envs.actions import Grab, LetGo, Move, Open, Put, PutIn, Sit, TurnOn
from pce.envs.goals import Placed, Predicate
from pce.envs.house import Furniture, House, Place
from pce.envs.messages import Furnished, Message
from pce.envs.render.geometry import borders
from pce.envs.rules import LOST_RACE
from pce.envs.scenario import Object, Role
from pce.mind import Mind
from pce.mind.reading import as_sent
from pce.person.menu import known_objects, placed_pieces, wanted_kinds
from pce.person.orders import Steered, longest_text
from pce.play.choices import left_in, moves, things_to_say
from pce.play.wording import Wording, capital, listed, several, spelt

Scene = dict[str, Any]

_LAST_MESSAGES = 50
_PAUSES = {
    "message": "You stopped to read a message.",
    "sighting": "You stopped, because you have spotted something that you need.",
    "gone": "What you were going for is no longer there.",
}


def scene_of(mind: Mind, person: Steered) -> Scene:
    """Pieces, rooms and objects go by the agent's own indexes."""
    briefing, seen, words = mind.briefing, mind.observation, Wording(mind)
    asked, hands = person.wants_order(mind), briefing.role.abilities.hands
    return {
        "step": seen.step,
        "limit": briefing.max_steps,
        "me": briefing.agent,
        "floor": _floor(briefing.house),
        "rooms": [*_rooms(mind, words)],
        "pieces": [*_pieces(mind, words)],
        "things": [*_things(mind, words)],
        "bodies": [*_bodies(mind, words)],
        "goal": [_part(mind, words, predicate) for predicate in mind.goal.stated],
        "wholeGoal": mind.goal.complete,
        "hands": [spelt(obj.kind) for obj in seen.me.hands] + [None] * (hands - len(seen.me.hands)),
        "packed": several(seen.me.packed) if seen.me.packed else "",
        "roles": [*_roles(mind, words)],
        "news": " ".join(_news(mind, person, words)),
        "chat": [*_chat(mind, person, words)],
        "talk": {"longest": longest_text(mind), "cost": briefing.channel.cost},
        "moves": moves(mind, person, words) if asked else [],
        "remarks": things_to_say(mind, words) if asked else [],
    }


@lru_cache(128)
def _floor(house: House) -> dict[str, Any]:
    walls, doors = borders(house)
    size = {"width": house.width, "height": house.height}
    return size | {"grid": house.room_of, "walls": walls, "doors": doors}


def _rooms(mind: Mind, words: Wording) -> Iterator[dict[str, Any]]:
    house, here = mind.briefing.house, mind.observation.view.rooms
    for room in house.rooms:
        sight = "seen" if room in here else "visited" if room in mind.house.looked_at else "unseen"
        middle, left = house.floor(room).cell, left_in(mind, room)
        yield {"name": words.label(room), "cell": middle, "sight": sight, "left": left}


def _target(predicate: Predicate) -> Furniture | None:
    return predicate.place.furniture if isinstance(predicate, Placed) else predicate.furniture


def _pieces(mind: Mind, words: Wording) -> Iterator[dict[str, Any]]:
    house, targets = mind.briefing.house, {*map(_target, mind.goal.stated)}
    for piece in placed_pieces(mind):
        inside = house.inside(piece) if piece.closable and piece.container else None
        yield {
            "index": piece.index,
            "kind": spelt(piece.kind),
            "name": words.label(piece),
            "cell": piece.cell,
            "door": inside and ("closed" if mind.house.is_closed(inside) else "open"),
            "barred": bool(inside and mind.is_barred(inside)),
            "target": piece in targets,
            "lit": piece in targets and piece in mind.observation.view.on,
        }


def _things(mind: Mind, words: Wording) -> Iterator[dict[str, Any]]:
    """The objects that lie somewhere. `wanted` ones are still to be fetched."""
    wanted, settled = wanted_kinds(mind), mind.remaining.settled
    stated = {(p.kind, p.place) for p in mind.goal.stated if isinstance(p, Placed)}
    for obj, place in known_objects(mind).items():
        if place.room:
            piece, delivered = place.furniture, obj in settled and (obj.kind, place) in stated
            placed = piece not in mind.briefing.unplaced
            site = place if place.door else place.room
            looked = max(mind.seen_at.get(obj, -1), mind.house.looked_at.get(site, -1))
            yield {
                "index": obj.index,
                "name": spelt(obj.kind),
                "where": words.at(place),
                "piece": piece.index if piece and placed else None,
                "room": place.room.index if placed else None,
                "wanted": obj.kind in wanted and not delivered,
                "delivered": delivered,
                "carrier": obj.carrier,
                "heavy": obj.heavy,
                "hidden": mind.house.is_closed(place),
                "hearsay": looked < mind.belief.evidence_step(obj),
            }


def _bodies(mind: Mind, words: Wording) -> Iterator[dict[str, Any]]:
    seen, house = mind.observation, mind.briefing.house
    yield {"agent": seen.me.agent, "name": "You", "cell": seen.me.cell, "held": len(seen.me.hands)}
    for partner in mind.partners:
        name = capital(words.agent(partner.agent))
        gone = partner.last_seen != seen.step
        if partner.cell is None:
            about = f"You have not seen {words.agent(partner.agent)} yet."
        else:
            room = words.name(house.room_at(partner.cell))
            where = f"was in {room} at step {partner.last_seen}" if gone else "is here"
            about = f"{name} {where}, holding {several(partner.holding)}."
        if partner.grip and partner.grip not in partner.holding:
            about += f" They {'had' if gone else 'have'} hold of the {spelt(partner.grip.kind)}."
        yield {
            "agent": partner.agent,
            "name": name.removeprefix("Your ").capitalize(),
            "cell": partner.cell,
            "held": len(partner.holding),
            "remembered": gone,
            "about": about,
        }


def _part(mind: Mind, words: Wording, predicate: Predicate) -> dict[str, Any]:
    lost = _target(predicate) in mind.briefing.unplaced
    return {
        "text": capital(words.part(predicate)),
        "count": predicate.count,
        "met": predicate.count - mind.remaining.unsatisfied.get(predicate, 0),
        "hint": "You do not know yet which room that is in." * lost,
    }


def _roles(mind: Mind, words: Wording) -> Iterator[str]:
    """What is unusual about each member of the team."""
    briefing = mind.briefing
    for agent in range(briefing.team_size):
        own = agent == briefing.agent
        if traits := [*_traits(briefing.roles[agent], own, briefing.role)]:
            yield f"{capital(words.agent(agent))} {listed(traits)}."


def _traits(role: Role, own: bool, mine: Role) -> Iterator[str]:
    body, s = role.abilities, "" if own else "s"
    if not own and role.knows_goal != mine.knows_goal:
        yield "knows the goal" if role.knows_goal else "was not told the goal"
    if role.briefing == "places":
        yield f"{'were' if own else 'was'} told where everything is"
    if role.briefing == "rooms" and not own and mine.briefing != "rooms":
        yield "is new to the house"
    if body.hands < 2:
        yield "can carry only one thing" if body.hands else "cannot carry anything"
    if body.opens is not True:
        kinds = listed(map(spelt, body.opens or ()))
        yield f"can open only: {kinds}" if body.opens else "cannot open anything"
    if body.pace > 1:
        yield f"walk{s} slowly"
    if body.miss_rate:
        yield f"sometimes overlook{s} things"


def _news(mind: Mind, person: Steered, words: Wording) -> Iterator[str]:
    """What has just happened."""
    seen, room = mind.observation, words.name(mind.observation.view.rooms[0])
    lying: defaultdict[Place, list[Object]] = defaultdict(list)
    for obj, place in seen.view.objects:
        lying[place].append(obj)
    if seen.failure:
        lost = seen.failure == LOST_RACE
        yield "Your partner got it first." if lost else f"That did not work: {seen.failure}."
        return
    match mind.history[-1].action if mind.history else Move(0, 0):
        case Move():
            yield f"You are in {room}."
        case Open(piece):
            inside = lying[mind.briefing.house.inside(piece)] if piece.container else []
            found = f"Inside: {several(inside)}." if inside else "It is empty."
            yield f"You opened {words.name(piece, with_room=False)}. {found}"
        case Grab(obj) if not obj.heavy:
            yield f"You picked up the {spelt(obj.kind)}."
        case Put(obj, Place() as place) | PutIn(obj, Place() as place):
            yield f"You put the {spelt(obj.kind)} {words.at(place, with_room=False)}."
        case TurnOn(piece):
            yield f"You turned on {words.name(piece, with_room=False)}."
        case Sit(piece):
            yield f"You are sitting on {words.name(piece, with_room=False)}, until you move."
        case LetGo():
            yield "You let go."
        case _:
            spoke = any(
                h.sender == seen.me.agent and h.step == seen.step - 1 for h in mind.dialogue
            )
            yield "Your message has been sent." if spoke else f"You are in {room}."
    if load := seen.me.grip:
        name = spelt(load.kind)
        if not any(body.grip == load for body in seen.partners):
            yield f"You have hold of the {name}. It takes two: wait for a partner, or call one."
        elif load in seen.me.hands:
            yield f"You are carrying the {name} together, and you lead the way."
        else:
            yield f"You are carrying the {name} together. Your partner leads: wait to go along."
    if person.pause in _PAUSES:
        yield _PAUSES[person.pause]
    elif seen.messages:
        yield "There is a new message."
    full = 0 < mind.briefing.role.abilities.hands <= len(seen.me.hands)
    if full and not (seen.me.grip or mind.remaining.carrier):
        yield "Your hands are full."
    if not seen.step:
        yield _first_advice(mind)


def _first_advice(mind: Mind) -> str:
    if not mind.goal.stated:
        return "You have not been told the goal, so ask for it, or watch what is fetched."
    if not all(partner.role.knows_goal for partner in mind.partners):
        return "Your partner does not know the goal. You can tell it, under Messages."
    return "Click a room or a dark box on the map, or choose from the list on the right."


def _chat(mind: Mind, person: Steered, words: Wording) -> Iterator[dict[str, Any]]:
    me = mind.briefing.agent
    said = [(sender, step, message) for sender, step, message in mind.dialogue if message.claims]
    said += [(me, -1, Message(person.saying))] * bool(person.saying)
    for sender, step, message in said[-_LAST_MESSAGES:]:
        claims = as_sent(message)
        lines = [words.claim(c, sender) for c in claims if not isinstance(c, Furnished)]
        if rooms := [words.name(c.room) for c in claims if isinstance(c, Furnished)]:
            lines.append(f"I have marked the furniture of {listed(rooms)} on the map.")
        yield {"agent": sender, "step": step, "lines": lines}
