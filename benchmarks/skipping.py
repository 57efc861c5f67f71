"""The baseline for adaptive `pce`: it thinks deeply about decisions that are picked at random."""

from pydantic import BaseModel, Field

import pce
from pce.policy.budget import Decision, greedy_choice


class Skipping(pce.PCE):
    """`plugins.skipping.share` of its decisions get the deep thought."""

    class Settings(BaseModel):
        share: float = Field(0.5, ge=0, le=1)

    def _deliberate(self, mind: pce.Mind) -> Decision:
        if self.context.rng.random() < self.settings.share:
            return Decision(self.decide(mind), "deep", "by lot")
        return Decision(greedy_choice(mind), "none", "by lot")
