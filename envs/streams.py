"""Random streams: one seed fixes everything, and no part disturbs another."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np


@dataclass(frozen=True, slots=True)
class Streams:
    """The source of all chance in one episode."""

    seed: int = 0
    repeat: int = 0
    scenario: str = ""  # keeps the episodes of one file, which share a seed, independent
    branch: int = 0  # above 0, another way in which the same episode could go on

    def of(self, part: str, agent: int = 0) -> np.random.Generator:
        """A fresh generator for one part, such as "world" or "channel"."""
        key = (crc32(part.encode()), agent, self.repeat, crc32(self.scenario.encode()))
        branch = (self.branch,) if self.branch else ()
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key + branch))
