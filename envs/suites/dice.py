"""Single random choices, cheaply: one call to numpy costs as much as a hundred of its numbers."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import TypeVar

from pce.envs.errors import whole
from pce.envs.streams import Streams

T = TypeVar("T")

#: The least and the most of something, both included.
Span = tuple[int, int]


class Dice:
    """The scenario's stream, drawn in bulk. `roll()` is uniform in [0, 1); `rng` is for arrays."""

    def __init__(self, seed: int) -> None:
        self.rng = rng = Streams(whole(seed, "seed")).of("scenario")
        self.roll = chain.from_iterable(rng.random(n).tolist() for n in repeat(192)).__next__

    def within(self, span: Span) -> int:
        least, most = span
        return least + int(self.roll() * (most - least + 1))

    def choice(self, items: Sequence[T]) -> T:
        return items[int(self.roll() * len(items))]

    def take(self, items: list[T]) -> T:
        """Remove one item from the list, and return it."""
        return items.pop(int(self.roll() * len(items)))

    def sample(self, items: Sequence[T], count: int) -> list[T]:
        """`count` of the items, or all if there are fewer, in random order."""
        left = list(items)
        return [self.take(left) for _ in range(min(count, len(left)))]
