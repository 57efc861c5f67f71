"""Messages, and the typed claims that they are made of.

A claim about the world carries its sender's `confidence` and the `step` of its evidence.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from pce.envs.actions import Subgoal
from pce.envs.goals import Predicate
from pce.envs.house import Place, Room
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


Claim = At | Searched | Done | Intent | Question | Answer | Text


def confidence_of(claim: Claim) -> float | None:
    """What the gate judges a claim by; None for a claim that is not gated."""
    match claim:
        case Intent() | Question() | Text() | Answer(yes=None):
            return None
    return claim.confidence


@dataclass(frozen=True, slots=True)
class Message:
    """Claims, the most important first, for one partner or (`to=None`) for everyone."""

    claims: tuple[Claim, ...]
    to: int | None = None

    def __post_init__(self) -> None:
        claims = (self.claims,) if isinstance(self.claims, Claim) else tuple(self.claims)
        if not all(isinstance(claim, Claim) for claim in claims):
            raise TypeError("a Message holds claims, such as At(...) or Text('hello')")
        object.__setattr__(self, "claims", claims)

    def __str__(self) -> str:
        return SEPARATOR.join(map(str, self.claims))


class Heard(NamedTuple):
    """A message with its sender, and the step in which the sender began to speak."""

    sender: int
    step: int
    message: Message
