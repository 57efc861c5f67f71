"""The menu as the page shows it: worded, tied to the map, and with the likely entries in groups."""

from collections.abc import Sequence
from typing import Any

from pce.envs.actions import Subgoal
from pce.envs.goals import Placed, Sitting, TurnedOn
from pce.envs.house import Furniture, Place, Room, Site, room_of
from pce.envs.messages import (
    Answer,
    At,
    Claim,
    GoalAnswer,
    Meet,
    Message,
    Need,
    Request,
    Searched,
)
from pce.mind import Mind
from pce.person.menu import deeds, remarks, wanted_kinds
from pce.person.orders import LINGER, LONGEST_WAIT, Steered
from pce.play.wording import Wording, capital

Choice = dict[str, Any]

#: In the order in which the page lists them. Within a group the nearest comes first, and a room
#: that is searched comes last. Nothing else ranks them: the choosing is the person's.
GROUPS = ("Go on", "For the goal", "Free a hand", "Search this room", "Go to another room", "Wait")
_SEARCHED = "searched"


def moves(mind: Mind, person: Steered, words: Wording) -> list[Choice]:
    here, wanted = mind.observation.view.rooms, wanted_kinds(mind)
    found = []
    for key, subgoal in deeds(mind).items():
        site, group = subgoal.site, _group(mind, subgoal, wanted)
        text = capital(words.deed(subgoal, site is not None and room_of(site) not in here))
        choice: Choice = {"order": {"do": key}, "text": text, "steps": mind.cost(subgoal)}
        choice |= _spot(site)
        if subgoal.object:
            choice["object"] = subgoal.object.index
        if isinstance(site, Room):
            choice["text"] = "Look around again" if site in here else text
            choice["hint"] = left_in(mind, site) or "not visited"
        if site is None:
            choice["text"] = "Wait one step"
        if subgoal.skill == "grab" and any(p.intent == subgoal for p in mind.partners):
            choice["hint"] = "your partner is on it"
        if subgoal == person.aim:
            group = "Go on"
        found.append(choice | {"group": group} if group else choice)
    linger = {"order": {"do": LINGER}, "text": "Wait for news", "group": "Wait"}
    found += [linger | {"steps": LONGEST_WAIT, "atMost": True}] * bool(mind.partners)
    return sorted(found, key=_rank)


def _rank(move: Choice) -> tuple[int, bool, int]:
    return (*GROUPS, None).index(move.get("group")), move.get("hint") == _SEARCHED, move["steps"]


def things_to_say(mind: Mind, words: Wording) -> list[Choice]:
    """Those with a `group` are offered beside the chat, and the others on the map and the facts."""
    me, offered = mind.briefing.agent, remarks(mind)
    found = []
    for group, kinds in (("Tell the goal", (Need,)), ("Answer", (Answer, GoalAnswer))):
        news = [c for c in offered.values() if isinstance(c, kinds) and not _is_shared(mind, c)]
        if claims := _fitting(mind, news):
            text = " ".join(words.claim(claim, me) for claim in claims)
            found.append({"order": {"tell": [*map(str, claims)]}, "text": text, "group": group})
    for key, claim in offered.items():
        choice: Choice = {"order": {"tell": [key]}, "text": words.claim(claim, me)}
        choice["kind"] = claim.kind
        match claim:
            case (
                At(obj, place) | Meet(obj, place) | Request(Subgoal("grab", Place() as place, obj))
            ):
                choice |= _spot(place) | {"object": obj and obj.index}
            case Request(Subgoal(site=site)):
                choice |= _spot(site)
            case Searched(searched):
                choice |= _spot(searched)
        if isinstance(claim, Meet) and mind.observation.me.grip == claim.object:
            choice["group"] = "Call for help"
        found.append(choice)
    return found


def _fitting(mind: Mind, claims: Sequence[Claim]) -> Sequence[Claim]:
    while len(str(Message(tuple(claims)))) > mind.briefing.channel.max_chars:
        claims = claims[:-1]
    return claims


def _is_shared(mind: Mind, claim: Claim) -> bool:
    return all(claim in partner.knows for partner in mind.partners)


def _spot(site: Site | None) -> dict[str, int]:
    """The piece that a choice belongs to on the map, or else the room."""
    piece = site.furniture if isinstance(site, Place) else site
    if isinstance(piece, Furniture):
        return {"piece": piece.index}
    room = site.room if isinstance(site, Place) else piece
    return {"room": room.index} if room else {}


def _group(mind: Mind, subgoal: Subgoal, wanted: set[str]) -> str | None:
    site, obj, left = subgoal.site, subgoal.object, mind.remaining
    lacking = [p for p in mind.goal.stated if p in left.unsatisfied]
    match subgoal.skill:
        case "wait":
            return "Wait"
        case "find" if isinstance(site, Room):
            if site not in mind.observation.view.rooms:
                return "Go to another room"
            return "Search this room" if mind.briefing.miss_rate else None
        case "find" if isinstance(site, Place):
            return "Search this room" if site.room in mind.observation.view.rooms else None
        case "grab" if obj:
            useful = obj.kind in wanted and obj.kind in left.missing and obj not in left.settled
            helps = useful or (obj.carrier and not left.carrier and left.missing.total() > 2)
        case "put" | "put_in" if obj:
            helps = any(
                isinstance(p, Placed) and (p.kind, p.place) == (obj.kind, site) for p in lacking
            )
            if not helps and obj in left.junk and obj not in left.settled:
                floors = [mind.briefing.house.floor(room) for room in mind.observation.view.rooms]
                return "Free a hand" if site in floors else None
        case "turn_on" if isinstance(site, Furniture):
            helps = TurnedOn(site) in lacking
        case _:  # any move undoes sitting, so it comes last
            assert isinstance(site, Furniture)
            helps = Sitting(mind.briefing.agent, site) in lacking
            helps &= all(isinstance(p, Sitting) for p in lacking)
    return "For the goal" if helps else None


def left_in(mind: Mind, room: Room) -> str | None:
    """What remains of the search of a room, if the agent has been in it."""
    house = mind.house
    if room not in house.looked_at:
        return None
    places = mind.briefing.house.places_in[room.index]
    shut = sum(house.is_closed(place) and place not in house.looked_at for place in places)
    return f"{shut} still closed" if shut else _SEARCHED
