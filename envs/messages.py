"""Messages, and the typed claims that they are made of.

A claim about the world carries its sender's `confidence` and the `step` of its evidence.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass
from types import NoneType
from typing import ClassVar, NamedTuple, get_args

import numpy as np

from pce.envs.actions import Subgoal
from pce.envs.errors import whole
from pce.envs.goals import Placed, Predicate
from pce.envs.house import Furniture, Place, Room
from pce.envs.scenario import Object
from pce.envs.settings import ClaimKind

SEPARATOR = "; "


@dataclass(frozen=True, slots=True)
class At:
    """An object is at a place."""

    object: Object
    place: Place
    confidence: float
    step: int
    kind: ClassVar[ClaimKind] = "at"

    def __str__(self) -> str:
        return f"{self.object} is {self.place}"


@dataclass(frozen=True, slots=True)
class Searched:
    """A place holds nothing of the goal's classes, `besides` aside.

    A room stands for all its places that have no door.
    """

    site: Place | Room
    confidence: float
    step: int
    besides: tuple[Object, ...] = ()
    kind: ClassVar[ClaimKind] = "searched"

    def __str__(self) -> str:
        where = f"out in {self.site}" if isinstance(self.site, Room) else self.site
        but = f" but {', '.join(map(str, self.besides))}" if self.besides else ""
        return f"nothing {where}{but}"


@dataclass(frozen=True, slots=True)
class Done:
    """A part of the goal is met."""

    predicate: Predicate
    confidence: float
    step: int
    kind: ClassVar[ClaimKind] = "done"

    def __str__(self) -> str:
        return f"{self.predicate} is done"


@dataclass(frozen=True, slots=True)
class Intent:
    """The sender is going for a subgoal."""

    subgoal: Subgoal
    kind: ClassVar[ClaimKind] = "intent"

    def __str__(self) -> str:
        return f"I will {self.subgoal}"


@dataclass(frozen=True, slots=True)
class Question:
    """Is an object at a place, or anywhere in a room?"""

    object: Object
    site: Place | Room
    kind: ClassVar[ClaimKind] = "question"

    def __str__(self) -> str:
        return f"is {self.object} {'in ' if isinstance(self.site, Room) else ''}{self.site}?"


@dataclass(frozen=True, slots=True)
class Answer:
    """Yes, no, or None for "don't know", which needs no confidence."""

    question: Question
    yes: bool | None
    confidence: float = 0.0
    step: int = 0
    kind: ClassVar[ClaimKind] = "answer"

    def __str__(self) -> str:
        word = "don't know" if self.yes is None else "yes" if self.yes else "no"
        return f"{self.question} {word}"


@dataclass(frozen=True, slots=True)
class Text:
    """Free text."""

    text: str
    kind: ClassVar[ClaimKind] = "text"

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Furnished:
    """These are all the pieces of furniture in a room."""

    room: Room
    pieces: tuple[Furniture, ...]
    kind: ClassVar[ClaimKind] = "furniture"

    def __str__(self) -> str:
        ids: dict[str, list[str]] = {}
        for piece in self.pieces:
            ids.setdefault(piece.kind, []).append(str(piece.id))
        pieces = ", ".join(" ".join((kind, *numbers)) for kind, numbers in ids.items())
        return f"{self.room} has {pieces or 'no furniture'}"


@dataclass(frozen=True, slots=True)
class Need:
    """A predicate is in the goal, which has `total` predicates if the sender knows that."""

    predicate: Predicate
    total: int | None = None
    kind: ClassVar[ClaimKind] = "need"

    def __str__(self) -> str:
        return f"we need {self.predicate}{f' ({self.total} needs in all)' if self.total else ''}"


@dataclass(frozen=True, slots=True)
class Request:
    """The sender asks a partner to take up a subgoal. The partner may decline."""

    subgoal: Subgoal
    kind: ClassVar[ClaimKind] = "request"

    def __str__(self) -> str:
        return f"please {self.subgoal}"


@dataclass(frozen=True, slots=True)
class Meet:
    """The sender will be at a heavy object by a step, and asks a partner to come and lift it."""

    object: Object
    place: Place
    step: int
    kind: ClassVar[ClaimKind] = "meet"

    def __str__(self) -> str:
        return f"help me lift {self.object} {self.place} at step {self.step}"


@dataclass(frozen=True, slots=True)
class GoalQuestion:
    """Does the goal want `count` or more of one of `kinds` (or any class), at `place` if given?"""

    kinds: tuple[str, ...] = ()
    place: Place | None = None
    count: int = 1
    kind: ClassVar[ClaimKind] = "question"

    def __str__(self) -> str:
        wanted = f"{self.count}+ " * (self.count > 1) + (" or ".join(self.kinds) or "anything")
        return f"need {wanted}{f' {self.place}' if self.place else ''}?"

    def is_met_by(self, goal: Iterable[Predicate]) -> bool:
        return any(
            isinstance(p, Placed)
            and p.kind in (self.kinds or (p.kind,))
            and self.place in (None, p.place)
            and p.count >= self.count
            for p in goal
        )


@dataclass(frozen=True, slots=True)
class GoalAnswer:
    """Yes or no, from an agent who was told the goal."""

    question: GoalQuestion
    yes: bool
    kind: ClassVar[ClaimKind] = "answer"

    def __str__(self) -> str:
        return f"{self.question} {'yes' if self.yes else 'no'}"


Claim = (
    At
    | Searched
    | Done
    | Intent
    | Question
    | Answer
    | Text
    | Furnished
    | Need
    | Request
    | Meet
    | GoalQuestion
    | GoalAnswer
)

_Rule = tuple[tuple[type, ...], str]  # a field's types, and the words for them
_OBJECT: _Rule = (Object,), "an object, such as one of briefing.objects"
_PLACE: _Rule = (Place,), "a place: house.on(piece), house.inside(piece) or house.floor(room)"
_SITE: _Rule = (Place, Room), "a room, or a place such as house.inside(piece)"
_PIECE: _Rule = (Furniture,), "a piece, such as one of house.furniture"
_PREDICATE: _Rule = get_args(Predicate), "one of briefing.goal"
_SUBGOAL: _Rule = (Subgoal,), "a Subgoal, such as one of mind.options()"
_NOTHING: _Rule = (NoneType,), "left out"
_EVIDENCE: dict[str, _Rule] = {
    "confidence": ((float, int, np.floating, np.integer), "a number"),
    "step": ((int, np.integer), "a whole number, such as observation.step"),
}
_CLAIM_FIELDS: dict[type, dict[str, _Rule]] = {
    At: {"object": _OBJECT, "place": _PLACE, **_EVIDENCE},
    Searched: {"site": _SITE, **_EVIDENCE, "besides": ((tuple,), "a tuple of objects")},
    Done: {"predicate": _PREDICATE, **_EVIDENCE},
    Intent: {"subgoal": _SUBGOAL},
    Question: {"object": _OBJECT, "site": _SITE},
    Answer: {
        "question": ((Question,), "the Question that it answers"),
        "yes": ((bool, np.bool_, NoneType), "True, False or None"),
        **_EVIDENCE,
    },
    Text: {"text": ((str,), "a string")},
    Furnished: {"room": ((Room,), "a room"), "pieces": ((tuple,), "a tuple of pieces")},
    Need: {"predicate": _PREDICATE, "total": ((int, NoneType), "a whole number, or None")},
    GoalQuestion: {
        "kinds": ((tuple,), "a tuple of class names"),
        "place": ((Place, NoneType), "a place, or None"),
        "count": ((int,), "a whole number"),
    },
    GoalAnswer: {
        "question": ((GoalQuestion,), "the GoalQuestion that it answers"),
        "yes": ((bool, np.bool_), "True or False"),
    },
    Request: {"subgoal": _SUBGOAL},
    Meet: {"object": _OBJECT, "place": _PLACE, "step": _EVIDENCE["step"]},
}
_SUBGOAL_FIELDS: dict[str, dict[str, _Rule]] = {
    "find": {"site": _SITE, "object": _NOTHING},
    **{skill: {"site": _PLACE, "object": _OBJECT} for skill in ("grab", "put", "put_in")},
    **{skill: {"site": _PIECE, "object": _NOTHING} for skill in ("turn_on", "sit")},
    "wait": {"site": _NOTHING, "object": _NOTHING},
}


def _check_fields(record: object, rules: dict[str, _Rule]) -> None:
    for name, (types, wanted) in rules.items():
        if not isinstance(value := getattr(record, name), types):
            field = f"{type(record).__name__}.{name}"
            raise TypeError(f"{field} should be {wanted} (got {type(value).__name__}).")


def _check(claim: object) -> None:
    """Refuse what a receiver would misread or crash on. Confidence is the bus's to judge."""
    if not isinstance(claim, Claim):
        raise TypeError("a Message holds claims, such as At(...) or Text('hello')")
    _check_fields(claim, next(_CLAIM_FIELDS[c] for c in type(claim).__mro__ if c in _CLAIM_FIELDS))
    match claim:
        case Searched(besides=besides) if not all(isinstance(obj, Object) for obj in besides):
            raise TypeError("Searched.besides should hold only objects, from briefing.objects.")
        case Answer(question) | GoalAnswer(question):
            _check(question)
        case GoalQuestion(kinds) if not all(isinstance(kind, str) for kind in kinds):
            raise TypeError("GoalQuestion.kinds should hold only class names, such as 'plate'.")
        case Furnished(_, pieces) if not all(isinstance(p, Furniture) for p in pieces):
            raise TypeError("Furnished.pieces should hold only pieces, from house.furniture.")
        case Need(predicate) if not (type(predicate.count) is int and predicate.count > 0):
            raise ValueError("Need.predicate should have a count from 1 up.")
        case Meet(_, place) if place.room is None:
            raise ValueError("Meet.place should be a place in a room, and not a hand.")
        case Intent(Subgoal(skill, site) as subgoal) | Request(Subgoal(skill, site) as subgoal):
            if not isinstance(skill, str) or skill not in _SUBGOAL_FIELDS:
                skills = ", ".join(_SUBGOAL_FIELDS)
                raise ValueError(f"Subgoal.skill should be one of {skills} (got {skill!r}).")
            _check_fields(subgoal, _SUBGOAL_FIELDS[skill])
            if isinstance(site, Place) and site.room is None:
                raise ValueError("Subgoal.site should be a place in a room, and not a hand.")


def confidence_of(claim: Claim) -> float | None:
    """What the gate judges a claim by; None for a claim that is not gated."""
    if isinstance(claim, At | Searched | Done) or (
        isinstance(claim, Answer) and claim.yes is not None
    ):
        return claim.confidence
    return None


def named(value: object) -> Iterator[Object | Place | Room | Furniture]:
    """The records in a message, a claim or any tuple of them."""
    if isinstance(value, Object | Place | Room | Furniture):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from named(item)
    elif is_dataclass(value):
        yield from named(tuple(getattr(value, field.name) for field in fields(value)))


def gist(claim: Claim) -> Hashable:
    """What a claim says, without its confidence and its step."""
    match claim:
        case At(obj, place):
            return obj, place
        case Searched(about) | Done(about):
            return about
        case Answer(question, yes):
            return question, yes
        case Meet(obj, place):
            return claim.kind, obj, place
    return claim


@dataclass(frozen=True, slots=True)
class Message:
    """Claims, the most important first, for one partner or (`to=None`) for everyone."""

    claims: tuple[Claim, ...]
    to: int | None = None

    def __post_init__(self) -> None:
        claims = tuple(self.claims) if isinstance(self.claims, Iterable) else (self.claims,)
        for claim in claims:
            _check(claim)
        if self.to is not None:
            object.__setattr__(self, "to", whole(self.to, "Message.to"))
        object.__setattr__(self, "claims", claims)

    def __str__(self) -> str:
        return SEPARATOR.join(map(str, self.claims))


class Heard(NamedTuple):
    """A message with its sender, and the step in which the sender began to speak."""

    sender: int
    step: int
    message: Message
