"""One agent's records in everyday words. A number appears only where two names would be alike."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from pce.envs.actions import Subgoal
from pce.envs.goals import Placed, Predicate, TurnedOn
from pce.envs.house import Furniture, Place, Room, Site
from pce.envs.messages import (
    Answer,
    At,
    Claim,
    Done,
    Furnished,
    GoalAnswer,
    GoalQuestion,
    Intent,
    Meet,
    Need,
    Question,
    Request,
    Searched,
)
from pce.envs.scenario import Object
from pce.mind import Mind

# Class names run their words together, as in "kitchencabinet".
_JOINED = re.compile(
    r"(?<=[a-z]{3})(cabinet|counter|table|shelf|machine|maker|rack|glass|control|paper|bottle"
    r"|fork|knife|bowl|pot|phone|switch|soap|pepper|game|slice|bar|syrup|pile|shaker|buns|liquid"
    r"|cream|product|tray|sponge|(?<=living)room|(?<=dining)room|(?<=garbage)can|(?<=frying)pan"
    r"|(?<=mouse)mat|(?<=pound)cake|(?<=sports)ball)$"
)
_IRREGULAR = {
    **{kind: kind for kind in ("vegetable", "teapot", "headphone", "crowbar")},
    "tv": "TV",
    "tvstand": "TV stand",
    "clothespants": "pants",
    "clothesshirt": "shirt",
    "kitchencounterdrawer": "kitchen counter drawer",
    "wallpictureframe": "picture frame",
}
_UNCOUNTED = ("juice", "milk", "wine", "soap", "paste", "paper", "cereal", "salmon", "s")
_PORTIONS = {"wine": "bottles", "juice": "cartons", "milk": "cartons", "salmon": "pieces"}
_PLURALS = {"(ss|ch|sh|x)$": r"\1es", "fe$": "ves", "(?<![aeo])y$": "ies", "mouse$": "mice"}


@lru_cache(4096)
def spelt(kind: str) -> str:
    words = _IRREGULAR.get(kind) or _JOINED.sub(r" \1", kind)
    return " ".join(words.replace("_", " ").split()).removeprefix("cutlery ") or kind


def some(kind: str, count: int = 1) -> str:
    """Such as "an apple" or "2 wine glasses"."""
    name = spelt(kind)
    if count == 1:
        uncounted = name.endswith(_UNCOUNTED) and not name.endswith("ss")
        return f"{'the' if uncounted else 'an' if name[0] in 'aeiou' else 'a'} {name}"
    if name in _PORTIONS:
        return f"{count} {_PORTIONS[name]} of {name}"
    for ending, plural in _PLURALS.items():
        if re.search(ending, name):
            return f"{count} {re.sub(ending, plural, name)}"
    return f"{count} {name.removesuffix('s')}s"


def listed(words: Iterable[str], last: str = "and") -> str:
    *first, final = [*words] or ["nothing"]
    return f"{', '.join(first)} {last} {final}" if first else final


def several(objects: Iterable[Object]) -> str:
    return listed(some(kind, n) for kind, n in Counter(obj.kind for obj in objects).items())


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


class Wording:
    def __init__(self, mind: Mind) -> None:
        self._briefing = briefing = mind.briefing
        self._rooms = Counter(room.kind for room in briefing.house.rooms)
        placed = (p for p in briefing.house.furniture if p not in briefing.unplaced)
        self._pieces = Counter((piece.kind, piece.room.index) for piece in placed)

    def label(self, site: Room | Furniture) -> str:
        """As on the map: "fridge", or "kitchen cabinet 74"."""
        if isinstance(site, Room):
            alone = self._rooms[site.kind] == 1
        else:
            guessed = site in self._briefing.unplaced
            alone = not guessed and self._pieces[site.kind, site.room.index] == 1
        return spelt(site.kind) if alone else f"{spelt(site.kind)} {site.id}"

    def name(self, site: Site, with_room: bool = True) -> str:
        """Such as "the fridge in the kitchen"."""
        if isinstance(site, Place):
            assert site.room
            piece = site.furniture
            return self.name(piece, with_room) if piece else f"the floor of {self.name(site.room)}"
        label = self.label(site)
        name = label if label.endswith(f" {site.id}") else f"the {label}"
        if isinstance(site, Room) or not with_room or site in self._briefing.unplaced:
            return name
        # "The kitchen table" needs no room, unless it stands in another.
        if self._rooms[site.room.kind] == 1 and label.startswith(f"{spelt(site.room.kind)} "):
            return name
        return f"{name} in {self.name(site.room)}"

    def at(self, site: Site, with_room: bool = True) -> str:
        if isinstance(site, Place) and not site.room:
            return f"with {self.agent(site.id)}"
        inside = isinstance(site, Room) or (isinstance(site, Place) and site.relation == "inside")
        return f"{'in' if inside else 'on'} {self.name(site, with_room)}"

    def agent(self, agent: int) -> str:
        if agent == self._briefing.agent:
            return "you"
        return "your partner" if self._briefing.team_size == 2 else f"partner {agent}"

    def deed(self, subgoal: Subgoal, with_room: bool = True) -> str:
        site, obj = subgoal.site, subgoal.object
        if site is None:
            return "wait"
        name = self.name(site, with_room)
        match subgoal.skill:
            case "find":
                return f"go to {name}" if isinstance(site, Room) else f"open {name}"
            case "grab" if obj:
                verb = "take hold of the heavy" if obj.heavy else "pick up the"
                return f"{verb} {spelt(obj.kind)} from {name}"
            case "put" | "put_in" if obj:
                return f"put the {spelt(obj.kind)} {self.at(site, with_room)}"
        return f"{'turn on' if subgoal.skill == 'turn_on' else 'sit on'} {name}"

    def part(self, predicate: Predicate, speaker: int | None = None) -> str:
        """A part of the goal, as something to do."""
        if isinstance(predicate, TurnedOn):
            return f"turn on {self.name(predicate.furniture)}"
        if isinstance(predicate, Placed):
            what, place = some(predicate.kind, predicate.count), predicate.place
            if place.room:
                return f"put {what} {self.at(place)}"
            who, deed = place.id, f"hold {what}"
        else:
            who, deed = predicate.agent, f"sit on {self.name(predicate.furniture)}"
        return f"have {self._spoken_of(who, speaker)} {deed}" if who != self._me(speaker) else deed

    def claim(self, claim: Claim, speaker: int) -> str:
        """What a claim says, in its speaker's voice."""
        match claim:
            case At(obj, place) | Answer(Question(obj, Place() as place), True) if not place.room:
                who = self._spoken_of(place.id, speaker)
                has = {"me": "I have", "you": "You have"}.get(who, f"{capital(who)} has")
                return f"{has} {some(obj.kind)}."
            case At(obj, site) | Answer(Question(obj, site), True):
                return f"{capital(some(obj.kind))} is {self.at(site)}."
            case Answer(Question(obj, site), None):
                return f"I don't know whether the {spelt(obj.kind)} is {self.at(site)}."
            case Answer(Question(obj, site)):
                return f"The {spelt(obj.kind)} is not {self.at(site)}."
            case Question(obj, site):
                return f"Is the {spelt(obj.kind)} {self.at(site)}?"
            case Searched(site, besides=besides):
                but = f", except {several(besides)}" if besides else ""
                how = "in plain sight " * isinstance(site, Room)
                return f"Nothing we need is {how}{self.at(site)}{but}."
            case Done(predicate):
                return f"Done: {self.part(predicate, speaker).removeprefix('have me ')}."
            case Need(predicate):
                return f"We need to {self.part(predicate, speaker)}."
            case GoalQuestion():
                return f"Do we need {self._wanted(claim)}?"
            case GoalAnswer(question, yes):
                return f"We {'do' if yes else 'do not'} need {self._wanted(question)}."
            case Intent(subgoal):
                return f"I will {self.deed(subgoal)}."
            case Request(subgoal):
                return f"Please {self.deed(subgoal)}."
            case Meet(obj, place, step):
                return f"Help me lift the {spelt(obj.kind)} {self.at(place)}, at step {step}."
            case Furnished(room):
                return f"I have marked the furniture of {self.name(room)} on the map."
        return str(claim)

    def _me(self, speaker: int | None) -> int | None:
        """Whose deed needs no name: in the list of goals, the reader's."""
        return self._briefing.agent if speaker is None else None

    def _spoken_of(self, agent: int, speaker: int | None) -> str:
        if agent == speaker:
            return "me"
        return "you" if speaker is not None and self._briefing.team_size == 2 else self.agent(agent)

    def _wanted(self, question: GoalQuestion) -> str:
        kinds = [some(kind, question.count) for kind in question.kinds]
        what = listed(kinds, "or") if kinds else "anything"
        return f"{what} {self.at(question.place)}" if question.place else what
