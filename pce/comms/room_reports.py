"""REVECA's messages: the first room, each delivery, and questions about a room with their answers.

What is known of objects goes as typed claims. No claim gives a speaker's room or asks about a whole
room, so those two are fixed sentences.
"""

from pce.envs.actions import Put, PutIn, Subgoal
from pce.envs.bus import admit, latency
from pce.envs.house import Room, room_of
from pce.envs.messages import (
    At,
    Claim,
    Done,
    Furnished,
    Meet,
    Message,
    Need,
    Question,
    Request,
    Searched,
    Text,
)
from pce.mind import Mind
from pce.mind.facts import is_unplaced
from pce.mind.untold import is_background

_HERE, _ASKING, _NOTHING = "I am in {}.", "What is left in {}?", "I have no news of {}."
_TRIES = 2  # unanswered questions in a row, after which it asks no more until it hears something


class RoomReports:
    def __init__(self) -> None:
        self._speaks: bool | None = None
        self._opened = self._delivered = False
        self._spoke_at = -1
        self._placed: dict[int, tuple[int, int]] = {}  # by their own word: a cell and a step
        self._owed: list[Room] = []
        self._asked: list[Room] = []  # since it last moved on, and the one before
        self._until, self._unanswered = -1, 0

    def listen(self, mind: Mind) -> None:
        house, seen = mind.briefing.house, mind.observation
        if self._speaks is None:
            self._speaks = mind.may_speak
        mind.may_speak = self._speaks  # one message may follow another
        last = mind.history[-1] if mind.history else None
        self._delivered |= bool(last and isinstance(last.action, Put | PutIn) and not last.failure)
        for sender, step, message in mind.heeded(seen):
            self._until, self._unanswered = -1, 0
            words = " ".join(claim.text for claim in message.claims if isinstance(claim, Text))
            for room in house.rooms if words else ():
                if _HERE.format(room) in words:
                    self._placed[sender] = house.floor(room).cell, step
                if _ASKING.format(room) in words and room not in self._owed:
                    self._owed.append(room)

    def whereabouts(self, mind: Mind) -> dict[int, tuple[int, int]]:
        """Where each partner was last seen or said that it was, and when."""
        known = dict(self._placed)
        for partner in mind.partners:
            cell, step = partner.cell, partner.last_seen or 0
            if cell is not None and step >= known.get(partner.agent, (0, 0))[1]:
                known[partner.agent] = cell, step
        return known

    def due(self, mind: Mind) -> Message | None:
        """The message that has to go now, if any."""
        if not self._is_free(mind):
            return None
        owed, self._owed = self._owed, []
        unloaded = self._delivered and not any(
            option.object in mind.remaining.cargo and mind.cost(option) == 1
            for option in mind.options()
        )
        opening, self._opened = not self._opened, True
        if not (owed or unloaded or opening or mind.briefing.uses_additions):
            return None
        self._delivered &= not unloaded
        news, here = mind.untold(), mind.briefing.house.room_at(mind.observation.me.cell)
        rooms = [*owed, *[here] * opening]
        claims = [c for c in news if _is_pressing(mind, c) or _room_of(c) in rooms]
        if unloaded or owed:  # what has left a room is in a hand, or at its target
            claims += [c for c in news if _is_progress(mind, c) and c not in claims]
        told = {_room_of(claim) for claim in claims}
        sentences = [_NOTHING.format(room) for room in owed if room not in told]
        if owed or opening:
            claims.insert(0, Text(" ".join([*sentences, _HERE.format(here)])))
        return self._send(mind, sorted(claims, key=is_background))

    def may_ask(self, mind: Mind, choice: Subgoal) -> bool:
        """Not about a delivery, this room, or a room that it has just asked about."""
        site, channel = choice.site, mind.briefing.channel
        if site is None or choice.skill not in ("find", "grab") or is_unplaced(mind, site):
            return False
        room, here = room_of(site), mind.briefing.house.room_at(mind.observation.me.cell)
        if room == here or room in self._asked:
            self._asked = [room] if room in self._asked else self._asked[-1:]
            return False
        fits = "text" in channel.kinds and len(_ASKING.format(room)) <= channel.max_chars
        return fits and self._is_free(mind) and self._unanswered < _TRIES

    def question(self, mind: Mind, choice: Subgoal, room: Room) -> Message:
        """A partner of any policy answers the typed question about an object."""
        self._asked.append(room)
        self._unanswered += 1
        self._spoke_at = now = mind.observation.step
        self._until = now + 2 * latency(mind.briefing.channel)
        typed = [Question(choice.object, room)] if choice.object else []
        return admit(mind.briefing.channel, Message((Text(_ASKING.format(room)), *typed)))[0]

    def awaits_answer(self, mind: Mind) -> bool:
        return mind.observation.step < self._until

    def _is_free(self, mind: Mind) -> bool:
        """Where talk takes no time, an agent is asked twice in a step, and may speak once."""
        return bool(self._speaks) and self._spoke_at < mind.observation.step

    def _send(self, mind: Mind, claims: list[Claim]) -> Message | None:
        message = admit(mind.briefing.channel, Message(tuple(claims)))[0]
        if not message.claims:
            return None
        self._spoke_at = mind.observation.step
        return message


def _room_of(claim: Claim) -> Room | None:
    match claim:
        case At(_, place):
            return place.room
        case Searched(site):
            return room_of(site)
        case Furnished(room):
            return room
    return None


def _is_progress(mind: Mind, claim: Claim) -> bool:
    taken = isinstance(claim, At) and claim.object not in mind.remaining.lying
    return taken or isinstance(claim, Done)


def _is_pressing(mind: Mind, claim: Claim) -> bool:
    """What a partner cannot do without: the goal, a call for help, or a scout's finds."""
    scouting = isinstance(claim, At) and not mind.briefing.role.abilities.hands
    return scouting or isinstance(claim, Need | Meet | Request)
