"""The ceiling."""

import pce
from pce.search.oracle_schedule import Schedule


class Oracle(pce.SubgoalPolicy):
    """Sees the whole house, and plans the whole team's work: the ceiling."""

    privileged = "everything"
    comm = "silent"
    _scene: tuple[object, object] = None, None

    def choose(self, mind: pce.Mind) -> pce.Subgoal:
        # With no subgoal left in the schedule it does what is nearest, in case a partner does not.
        return Schedule(mind).first_subgoal(mind.briefing.agent) or min(
            mind.options(), key=mind.cost
        )

    def should_reconsider(self, mind: pce.Mind) -> bool:
        # Where agents depend on each other, all plan again whenever one opens or takes hold.
        seen, before = mind.observation, self._scene
        self._scene = seen.view.open, [body.grip for body in (seen.me, *seen.partners)]
        dependent = any(role.abilities.opens is not True for role in mind.briefing.roles)
        changed = self._scene != before if dependent else self._scene[1] != before[1]
        return mind.news or changed or mind.subgoal == pce.Subgoal("wait")
