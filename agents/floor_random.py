"""What a planner has to beat: it has the same options, and no preference among them."""

import pce
from pce.mind.skills import has_looked


class FloorRandom(pce.SubgoalPolicy):
    """Takes an option at random, and keeps to it while it is on offer."""

    def choose(self, mind: pce.Mind) -> pce.Subgoal:
        options, rng = mind.options(), self.context.rng
        if mind.subgoal and mind.subgoal in options and not has_looked(mind, mind.subgoal):
            return mind.subgoal
        # The skill is drawn first, or one delivery would hardly ever beat forty searches.
        skills = sorted({option.skill for option in options})
        skill = skills[rng.integers(len(skills))]
        alike = [option for option in options if option.skill == skill]
        return alike[rng.integers(len(alike))]
