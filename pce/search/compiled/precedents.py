"""Rollouts that have been played already. Looking them up changes no result.

A drawn world and the searching agent's moves decide all that follows. Several options often begin
with the same walk, after which the agent chooses again, and so they share the rest of a rollout.
A trail is a number above 0 that stands for a world and the moves made in it so far.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pce.search.compiled.arrays import NONE
from pce.search.compiled.compiler import compiled
from pce.search.compiled.records import Records, record

LOOKUPS = 3  # a rollout's first choices below the tree; later, hardly any two trails are the same
_PRIME = 2**45 - 55  # small enough that no product with a trail leaves 64 bits
PASSAGE = record("trail", "simulation")


class Precedents(NamedTuple):
    passages: Records  # a hash table, in which a newer entry replaces an older one
    steps: NDArray[np.float64]  # what each simulation came to


@compiled
def extended(trail: int, number: int) -> int:
    return (trail * 131_071 + int(number) - NONE) % _PRIME + 1


@compiled
def first_along(known: Precedents, trail: int, simulation: int) -> int:
    """The simulation that came along this trail first, which may be the present one."""
    passage = known.passages[trail % len(known.passages)]
    if passage.trail != trail:
        passage.trail, passage.simulation = trail, simulation
    return int(passage.simulation)
