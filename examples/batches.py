"""A communication strategy, with a setting, a figure and a reason of its own.

pce compare --team greedy,greedy --comm examples/batches.py:Batches --sweep plugins.batches.size=2,8
"""

from pydantic import BaseModel, Field

import pce
from pce.envs import Message


class Batches(pce.Strategy):
    """Speaking costs a step, so it saves its news until there is enough."""

    class Settings(BaseModel):
        size: int = Field(4, ge=1, description="claims that are worth a message")

    def speak(self, mind, planned_action):
        news = mind.untold()
        if len(news) < self.settings.size:
            return None
        self.context.count("batched_claims", len(news))  # into the episode's row
        self.context.note(f"{len(news)} claims are worth a step")  # into its trace
        return Message(news)
