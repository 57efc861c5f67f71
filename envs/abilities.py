"""What one agent's body can do. Everyone is told everyone's abilities."""

from dataclasses import dataclass

from pce.envs.errors import InputError, whole
from pce.envs.house import Furniture

HAND_COUNT = 2
MAX_PACE = 10


@dataclass(frozen=True, slots=True)
class Abilities:
    """`opens` is True for every container, False for none, or the classes that it can open."""

    hands: int = HAND_COUNT
    opens: bool | tuple[str, ...] = True
    pace: int = 1  # the steps that one move takes
    miss_rate: float | None = None  # None: the scenario's

    def __post_init__(self) -> None:
        if whole(self.hands, "hands") > HAND_COUNT:
            raise InputError(f"hands: an agent has 0 to {HAND_COUNT} (got {self.hands}).")
        if whole(self.pace, "pace", 1) > MAX_PACE:
            raise InputError(f"pace: a move takes 1 to {MAX_PACE} steps (got {self.pace}).")
        if self.miss_rate is not None and not 0 <= self.miss_rate < 1:
            raise InputError(f"miss_rate: give at least 0 and less than 1 (got {self.miss_rate}).")
        if not isinstance(self.opens, bool):
            if not isinstance(self.opens, list | tuple | set | frozenset):
                raise InputError("opens: give True, False, or a list of classes of container.")
            object.__setattr__(self, "opens", tuple(sorted(set(self.opens))))

    def can_open(self, piece: Furniture) -> bool:
        return self.opens if isinstance(self.opens, bool) else piece.kind in self.opens


USUAL = Abilities()
