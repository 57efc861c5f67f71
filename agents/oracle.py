"""The ceiling."""

import pce
from pce.search.oracle_schedule import Schedule


class Oracle(pce.SubgoalPolicy):
    """Sees the whole house, and plans the whole team's work: the ceiling."""

    privileged = "everything"
    comm = "silent"

    def choose(self, mind: pce.Mind) -> pce.Subgoal:
        # With no subgoal left in the schedule it does what is nearest, in case a partner does not.
        return Schedule(mind).first_subgoal(mind.briefing.agent) or min(
            mind.options(), key=mind.cost
        )

    def should_reconsider(self, mind: pce.Mind) -> bool:
        return mind.news or mind.subgoal == pce.Subgoal("wait")
