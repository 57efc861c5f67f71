import pce
from pce import leaves
from pce.envs import Wait


class Scripted(pce.SubgoalPolicy):
    def choose(self, mind):
        leaves(pce.Leaf(Wait()))
        return min(mind.options(), key=mind.cost)


pce.compare(team=Scripted, scenario="../scenario.yaml", out="scripted", traces="none")
