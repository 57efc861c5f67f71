"""The baseline for adaptive `pce`: it thinks deeply about decisions that are picked at random."""

import pce
from pce.agents.pce import PCE
from pce.effort import Thought, at_once


class Skipping(PCE):
    """`plugins.skipping.share` of its decisions get the deep thought."""

    def _deliberate(self, mind: pce.Mind) -> Thought:
        if self.context.rng.random() < self.context.settings.plugins["skipping"]["share"]:
            return Thought(self.decide(mind), "deep", "by lot")
        return Thought(at_once(mind), "none", "by lot")
