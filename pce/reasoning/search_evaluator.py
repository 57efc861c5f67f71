"""The Evaluator for `pce.gain=search`: a leaf's gain comes from a search under its assumptions."""

import numpy as np
from numpy.typing import NDArray

from pce.envs.actions import Subgoal
from pce.mind import Mind
from pce.policy import Context
from pce.reasoning.belief_stages import BeliefEvaluator, in_one_scale, with_messages
from pce.reasoning.likelihood import Outlook
from pce.reasoning.tree import Path, Score, Tree, leaves
from pce.search.compiled.arrays import NONE
from pce.search.compiled.records import Records
from pce.search.encoding import SearchProblem
from pce.search.planning import search
from pce.settings import Settings

_RARE = 0.02
_POOL = 10  # worlds drawn for each simulation, among which those that fit a path are picked


def most_simulations(settings: Settings) -> int:
    """For one tree of the usual Composers. Every action is tried twice under every leaf."""
    leaves = max(2 ** max(settings.pce.depth, 1), settings.pce.candidates)
    return int(max(settings.mcts.simulations, 2 * leaves * min(leaves, settings.pce.candidates)))


class SearchEvaluator:
    """G is the leaf's own steps, plus the steps by which it beats the tree's worst action."""

    def __init__(self, context: Context) -> None:
        self._context, self._unsearched = context, BeliefEvaluator(context)

    def evaluate(self, mind: Mind, tree: Tree) -> list[Score]:
        paths = [(p, leaf.choice) for p, leaf in leaves(tree) if isinstance(leaf.choice, Subgoal)]
        subgoals = list(dict.fromkeys(choice for _, choice in paths))
        problem = (
            SearchProblem(mind)
            if len(subgoals) > 1 and mind.goal.complete and not mind.goal.doubted
            else None
        )
        if problem is None or NONE in map(problem.number, subgoals):
            return self._unsearched.evaluate(mind, tree)

        context, outlook, settings = self._context, Outlook(mind), self._context.settings.mcts
        count = max(settings.simulations // len(paths), 2 * len(subgoals))
        used = context.counts.get("simulations", 0)
        if settings.budget is not None and used + count * len(paths) > settings.budget:
            return self._unsearched.evaluate(mind, tree)
        pool = problem.draw(_POOL * count, context.rng)
        options = dict.fromkeys(subgoals, 1 / len(subgoals))
        bodies, objects = problem.start.bodies.copy(), problem.start.objects.copy()
        judged = []
        for path, choice in paths:
            spent = mind.cost(choice)
            likelihood = outlook.likelihood(path)
            saved, fitting = 0.0, pool[_fits(mind, problem, pool, path)]
            if len(fitting):
                problem.start.bodies[:], problem.start.objects[:] = bodies, objects
                taken = [a.about for a, holds in path if a.kind == "partner" and holds]
                for partner, subgoal in zip(mind.partners, taken, strict=False):
                    problem.assign(partner.agent, subgoal)
                worlds = fitting[np.arange(count) % len(fitting)]
                values = {v.subgoal: v.value for v in search(problem, options, worlds, settings)[0]}
                context.count("simulations", count)
                # The values are net of the steps spent, so L·G gives those back in full.
                saved = values[choice] - min(values.values()) + spent / max(likelihood, _RARE)
            judged.append((likelihood, saved, spent))
        return in_one_scale(mind, with_messages(mind, tree, judged, context))


def _fits(mind: Mind, problem: SearchProblem, worlds: Records, path: Path) -> NDArray[np.bool_]:
    """Which worlds agree with what a path assumes about places."""
    fits = np.ones(len(worlds), bool)
    site_of = problem.constants.places["site"]
    for assumption, holds in path:
        match assumption.kind, assumption.about:
            case "there", Subgoal("find") as subgoal:
                sought = worlds["place"][
                    :, [problem.objects.index(obj) for obj in mind.offer.sought]
                ]
                fits &= (site_of[sought] == problem.number(subgoal)).any(axis=1) == holds
            case "there", Subgoal("grab", place, obj) if place and obj:
                fits &= (worlds["place"][:, problem.objects.index(obj)] == place.index) == holds
    return fits
