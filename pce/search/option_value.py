"""The steps that the team needs after each of an agent's options, in the same drawn worlds."""

from collections.abc import Iterator
from copy import copy, deepcopy

import numpy as np
from numpy.typing import NDArray

from pce.envs.actions import WAIT, Subgoal
from pce.envs.goals import Placed
from pce.envs.house import Place
from pce.mind import Mind
from pce.mind.skills import approach
from pce.search.compiled.arrays import NONE, SimState
from pce.search.compiled.records import Records
from pce.search.encoding import SearchProblem
from pce.search.planning import rollouts

_WHIM = 0.5  # by this share, simulated agents misjudge their later options, so that no tie decides
_GOALS = 12  # drawn for one sample, where the goal is not known


class WorldSample:
    """Worlds drawn from one agent's belief, over the goal too if it does not know that."""

    def __init__(self, mind: Mind, count: int, rng: np.random.Generator) -> None:
        #: The mind itself, or a copy of it for each drawn goal. It is empty if none can be drawn.
        self.minds = [mind] if mind.goal.complete else list(_told_goals(mind, rng))
        problems = [SearchProblem(told, _WHIM) for told in self.minds]
        self._cases = [(p, p.draw(max(count // len(problems), 1), rng)) for p in problems]
        self._steps: dict[tuple[Subgoal, int], NDArray[np.float64]] = {}

    def steps(self, subgoal: Subgoal, wait: int = 0) -> NDArray[np.float64]:
        """In each world: the agent waits, takes up the subgoal, and then all follow `greedy`."""
        if (subgoal, wait) not in self._steps:
            cases = zip(self.minds, self._cases, strict=True)
            self._steps[subgoal, wait] = np.concatenate(
                [steps_after(mind, *case, subgoal, wait) for mind, case in cases]
            )
        return self._steps[subgoal, wait]


def steps_after(
    mind: Mind, problem: SearchProblem, worlds: Records, subgoal: Subgoal, wait: int = 0
) -> NDArray[np.float64]:
    """The team's steps in each world, if the agent waits and then takes up a subgoal."""
    agent, problem = mind.briefing.agent, copy(problem)
    problem.start = start = SimState(*(array.copy() for array in problem.start))
    me, number = start.bodies[agent], problem.number(subgoal)
    if subgoal.skill in ("find", "wait") and mind.next_action(subgoal) == WAIT:
        me.wakes, me.looked = wait + 1, True
    elif number != NONE:
        me.wakes = wait
        problem.assign(agent, subgoal)
        if subgoal.skill == "find":  # or a look that can find nothing would be skipped for free
            unseen = start.sites[number].unseen
            unseen[agent] = unseen[agent] or 1
    else:  # it does nothing for this goal, but it takes time, and leaves the agent elsewhere
        me.wakes, worlds, objects = wait + mind.cost(subgoal), worlds.copy(), problem.objects
        if site := approach(mind, subgoal):
            cell = mind.briefing.house.arrival(mind.observation.me.cell, site)
            worlds["place"][:, len(objects) + agent] = cell
        if subgoal.object and subgoal.object in objects and isinstance(site, Place):
            row = objects.index(subgoal.object)
            worlds["place"][:, row] = start.objects[row].known[agent] = site.index
    return rollouts(problem, worlds)


def _told_goals(mind: Mind, rng: np.random.Generator) -> Iterator[Mind]:
    """Copies of a mind, each told a goal from its belief. A goal needs a target that it knows."""
    groups = [h for h in mind.goal.belief.hypotheses if h.target] if mind.goal.belief else []
    goals = [(these, row) for these in groups for row in range(len(these.weights))]
    if not goals:
        return
    running = np.concatenate([these.weights for these in groups]).cumsum()
    stated = {p.kind for p in mind.goal.stated if isinstance(p, Placed)}
    for share in (rng.random() + np.arange(_GOALS)) / _GOALS:
        these, row = goals[running.searchsorted(share * running[-1])]
        assert these.target
        counts = zip(these.kinds, these.counts[row].tolist(), strict=True)
        drawn = [Placed(kind, these.target, n) for kind, n in counts if n and kind not in stated]
        yield _told(mind, drawn)


def _told(mind: Mind, more: list[Placed]) -> Mind:
    """A copy of a mind that knows its goal to be the stated predicates and these."""
    told, briefing = copy(mind), mind.briefing
    shared = briefing, briefing.house, mind.goal.belief, *briefing.objects, *briefing.house.places
    told.goal, told.trust = deepcopy((mind.goal, mind.trust), {id(part): part for part in shared})
    told.belief = copy(mind.belief)  # another goal replaces its arrays, but extends its lists
    vars(told.belief).update({k: v[:] for k, v in vars(mind.belief).items() if type(v) is list})
    for predicate in (*mind.goal.stated, *more):
        told.goal.hear_need(predicate, len(mind.goal.stated) + len(more))
    told.goal.update(briefing)
    told._follow_goal()
    for name in ("remaining", "offer", "prospects"):
        vars(told).pop(name, None)
    return told
