"""Goals: counted predicates, all of which the team must make true at once."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from pce.envs.house import Furniture, Place, Room


@dataclass(frozen=True, slots=True)
class Placed:
    """`count` objects of a class are at a place: `on`, `inside`, or `holds` for a hand."""

    kind: str
    place: Place
    count: int = 1

    @property
    def relation(self) -> str:
        return {"hand": "holds", "floor": "on"}.get(self.place.relation, self.place.relation)

    def __str__(self) -> str:
        times = f" x{self.count}" if self.count > 1 else ""
        if self.place.room is None:
            return f"holds(agent {self.place.id}, {self.kind}){times}"
        return f"{self.relation}({self.kind}, {self.place.furniture or self.place.room}){times}"


@dataclass(frozen=True, slots=True)
class TurnedOn:
    """A piece is switched on."""

    furniture: Furniture
    relation: ClassVar[str] = "turned_on"
    count: ClassVar[int] = 1

    def __str__(self) -> str:
        return f"turned_on({self.furniture})"


@dataclass(frozen=True, slots=True)
class Sitting:
    """An agent sits on a piece."""

    agent: int
    furniture: Furniture
    relation: ClassVar[str] = "sitting"
    count: ClassVar[int] = 1

    def __str__(self) -> str:
        return f"sitting(agent {self.agent}, {self.furniture})"


Predicate = Placed | TurnedOn | Sitting


@dataclass(frozen=True, slots=True)
class Task:
    """Bring objects of some of these classes to one piece of the class `target`."""

    name: str
    kinds: tuple[str, ...]
    relation: Literal["on", "inside"]
    target: str


@dataclass(frozen=True, slots=True)
class GoalFamily:
    """What a goal could be, for all that an agent who is not told it knows.

    It is one of the tasks, with a number of objects and of classes between a least and a most.
    """

    tasks: tuple[Task, ...]
    objects: tuple[int, int]
    classes: tuple[int, int]


def named_agent(predicate: Predicate) -> int | None:
    """The one agent who can meet a predicate, or None if anyone can."""
    match predicate:
        case Sitting(agent):
            return agent
        case Placed(_, place) if place.relation == "hand":
            return place.id
    return None


def room_of_predicate(predicate: Predicate) -> Room | None:
    """The room in which a predicate is met, or None for one that is met in a hand."""
    return predicate.place.room if isinstance(predicate, Placed) else predicate.furniture.room
