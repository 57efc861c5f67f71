"""A message with free text, as one listener understood it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from pce.envs.messages import SEPARATOR, Answer, At, Claim, Done, Message, Question, Searched
from pce.envs.scenario import Object

Report = At | Searched | Done | Answer


@dataclass(frozen=True, slots=True)
class Reading(Message):
    """Its `claims` are those that were sent, and then those that were `read` from their text.

    A `vague` claim names a likely object, where the words gave only a class: "a plate".
    """

    read: tuple[Claim, ...] = ()
    vague: frozenset[Claim] = frozenset()

    def __str__(self) -> str:
        return SEPARATOR.join(map(str, as_sent(self)))


def as_sent(message: Message) -> tuple[Claim, ...]:
    """A message's claims, without any that its listener read into it."""
    read = message.read if isinstance(message, Reading) else ()
    return message.claims[: len(message.claims) - len(read)]


def of_any_alike(claim: Report, objects: Iterable[Object]) -> list[Report]:
    """A vague claim is true if one of these is: the same claim, of each object of its class."""
    match claim:
        case At(obj):
            return [replace(claim, object=o) for o in objects if o.kind == obj.kind]
        case Answer(Question(obj, site)):
            return [
                replace(claim, question=Question(o, site)) for o in objects if o.kind == obj.kind
            ]
    return [claim]
