"""A whole policy. Belief, messages and walking are supplied.

pce run --team examples/nearest.py:Nearest,greedy
"""

import pce


class Nearest(pce.SubgoalPolicy):
    """Takes whichever useful subgoal is the fewest steps away."""

    def choose(self, mind):
        return min(mind.options(), key=mind.cost)
