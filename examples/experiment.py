"""An experiment from Python: how much should distance count, in a house of our own?

python examples/experiment.py
"""

from pathlib import Path

from pydantic import BaseModel, Field

import pce


class Thrifty(pce.SubgoalPolicy):
    """Weighs a subgoal's gain against its steps."""

    class Settings(BaseModel):
        price: float = Field(0.05, ge=0, description="of a step, in objects picked up")

    def choose(self, mind):
        price = self.settings.price
        return max(mind.options(), key=lambda option: mind.gain(option) - price * mind.cost(option))


if __name__ == "__main__":
    report = pce.compare(
        scenario=Path(__file__).with_name("flat.yaml"),
        repeats=10,
        arms={"greedy": {"team": ["greedy", "greedy"]}, "thrifty": {"team": [Thrifty, Thrifty]}},
        sweep={"plugins.thrifty.price": [0.01, 0.2]},
        out="thrift",  # the same call resumes, and `pce report thrift` shows it again
    )
    report.show()
