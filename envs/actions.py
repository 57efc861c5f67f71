"""What an agent can do in one step, and the subgoals that such steps add up to."""

from dataclasses import dataclass
from typing import Literal

from pce.envs.house import Furniture, Place, Room, Site
from pce.envs.scenario import Object


@dataclass(frozen=True, slots=True)
class Wait:
    """Stand still, and take another look."""

    def __str__(self) -> str:
        return "wait"


@dataclass(frozen=True, slots=True)
class Move:
    """Go to one of the 8 neighbouring cells. x grows to the right, and y downwards."""

    dx: int
    dy: int

    def __str__(self) -> str:
        return f"move by ({self.dx}, {self.dy})"


@dataclass(frozen=True, slots=True)
class Open:
    """Open a container that is within reach."""

    furniture: Furniture

    def __str__(self) -> str:
        return f"open {self.furniture}"


@dataclass(frozen=True, slots=True)
class Close:
    """Close a container that is within reach."""

    furniture: Furniture

    def __str__(self) -> str:
        return f"close {self.furniture}"


@dataclass(frozen=True, slots=True)
class Grab:
    """Pick an object up. A heavy one is only held on to, until a second agent grabs it."""

    object: Object

    def __str__(self) -> str:
        return f"grab {self.object}"


@dataclass(frozen=True, slots=True)
class LetGo:
    """Let go of a heavy object. If it was lifted, it ends up on the floor of the room."""

    def __str__(self) -> str:
        return "let go"


@dataclass(frozen=True, slots=True)
class Put:
    """Put something on a surface or a floor. A carrier's load is tipped out beside it."""

    object: Object
    place: Place

    def __str__(self) -> str:
        return f"put {self.object} {self.place}"


@dataclass(frozen=True, slots=True)
class PutIn:
    """Put something inside a container, or into the carrier in the other hand."""

    object: Object
    place: Place | Object

    def __str__(self) -> str:
        return f"put {self.object} {'in ' if isinstance(self.place, Object) else ''}{self.place}"


@dataclass(frozen=True, slots=True)
class TurnOn:
    """Switch on a piece of furniture that is within reach."""

    furniture: Furniture

    def __str__(self) -> str:
        return f"turn on {self.furniture}"


@dataclass(frozen=True, slots=True)
class Sit:
    """Sit down, until the next move."""

    furniture: Furniture

    def __str__(self) -> str:
        return f"sit on {self.furniture}"


Action = Wait | Move | Open | Close | Grab | Put | PutIn | TurnOn | Sit | LetGo

WAIT = Wait()


def put(obj: Object, place: Place) -> Put | PutIn:
    """Whichever of the two actions fits the place."""
    return PutIn(obj, place) if place.relation == "inside" else Put(obj, place)


@dataclass(frozen=True, slots=True)
class Subgoal:
    """One skill, at one site. `find` looks into a room or a container."""

    skill: Literal["find", "grab", "put", "put_in", "turn_on", "sit", "wait"]
    site: Site | None = None
    object: Object | None = None

    def __str__(self) -> str:
        match self.skill:
            case "find":
                return f"search {'in ' if isinstance(self.site, Room) else ''}{self.site}"
            case "grab":
                return f"grab {self.object} {self.site}"
            case "put" | "put_in":
                return f"put {self.object} {self.site}"
            case "turn_on":
                return f"turn on {self.site}"
            case "sit":
                return f"sit on {self.site}"
        return "wait"
