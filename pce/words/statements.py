"""What a text states, before it is known which objects are meant."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from pce.envs.house import Furniture, Place, Room, Site
from pce.envs.scenario import Object

_Telling = Literal["at", "absent", "empty", "furnished", "done", "need", "unneeded"]
Act = _Telling | Literal["will", "please", "meet", "ask", "unknown", "ask_need"]


@dataclass(frozen=True, slots=True)
class NamedThing:
    """One object, or else `count` objects of a class, as in "two plates"."""

    kind: str
    object: Object | None = None
    count: int = 1


class Statement(NamedTuple):
    """`others` are the exceptions to "empty", or the further classes in a question on the goal."""

    act: Act
    thing: NamedThing | None = None
    site: Site | None = None
    skill: Literal["find", "grab", "put", "turn_on", "sit"] | None = None
    number: int | None = None  # the step that was named, or for a need the size of the goal
    others: tuple[NamedThing, ...] = ()
    pieces: tuple[Furniture, ...] = ()

    @property
    def where(self) -> Place | Room | None:
        return None if isinstance(self.site, Furniture) else self.site
