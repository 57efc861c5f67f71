"""What a planner has to beat: it has the same options, and looks only at the walk."""

from collections import Counter

import pce
from pce.mind.skills import has_looked


class FloorNearest(pce.SubgoalPolicy):
    """Takes the option that costs the fewest steps, whatever it is worth."""

    def reset(self, context: pce.Context) -> None:
        self.searches: Counter[pce.Subgoal] = Counter()

    def choose(self, mind: pce.Mind) -> pce.Subgoal:
        # A site that has been searched waits its turn, or the agent would pace through one door.
        if mind.subgoal and has_looked(mind, mind.subgoal):
            self.searches[mind.subgoal] += 1
        return min(mind.options(), key=lambda option: (self.searches[option], mind.cost(option)))
