import pce
from pce.agents.greedy import Greedy


class Nearest(pce.SubgoalPolicy):
    def choose(self, mind):
        return min(mind.options(), key=mind.cost)


class Steady(Greedy):
    def should_reconsider(self, mind):
        return False
