"""The Evaluator for `pce.gain=search`: a leaf's gain comes from a search under its assumptions."""

import numpy as np
from numpy.typing import NDArray

from pce.envs.actions import Subgoal
from pce.mind import Mind
from pce.policy import Context
from pce.reasoning.belief import BeliefEvaluator, in_one_scale
from pce.reasoning.outlook import Outlook
from pce.reasoning.tree import Path, Score, Tree, leaves
from pce.search.layout import NONE
from pce.search.model import Model
from pce.search.planning import search
from pce.search.records import Records

_POOL = 10  # worlds drawn for each simulation, among which those that fit a path are picked


class SearchEvaluator:
    """G is the leaf's own steps, plus the steps by which it beats the tree's worst action."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def evaluate(self, mind: Mind, tree: Tree) -> list[Score]:
        paths = [(path, leaf.choice) for path, leaf in leaves(tree)]
        subgoals = list(dict.fromkeys(c for _, c in paths if isinstance(c, Subgoal)))
        model = Model(mind) if len(subgoals) > 1 and not mind.doubted else None
        if model is None or NONE in map(model.job, subgoals):
            return BeliefEvaluator().evaluate(mind, tree)

        context, outlook, settings = self._context, Outlook(mind), self._context.settings.mcts
        count = max(settings.simulations // len(paths), 2 * len(subgoals))
        pool = model.draw(_POOL * count, context.rng)
        options = dict.fromkeys(subgoals, 1 / len(subgoals))
        bodies, things = model.start.bodies.copy(), model.start.things.copy()
        judged = []
        for path, choice in paths:
            spent = mind.cost(choice) if isinstance(choice, Subgoal) else mind.briefing.channel.cost
            saved, fitting = 0.0, pool[_fits(mind, model, pool, path)]
            if isinstance(choice, Subgoal) and len(fitting):
                model.start.bodies[:], model.start.things[:] = bodies, things
                taken = [a.about for a, holds in path if a.kind == "partner" and holds]
                for partner, subgoal in zip(mind.partners, taken, strict=False):
                    model.assign(partner.agent, subgoal)
                worlds = fitting[np.arange(count) % len(fitting)]
                values = {v.subgoal: v.value for v in search(model, options, worlds, settings)}
                context.count("simulations", count)
                saved = spent + values[choice] - min(values.values())
            judged.append((outlook.likelihood(path), saved, spent))
        return in_one_scale(mind, judged)


def _fits(mind: Mind, model: Model, worlds: Records, path: Path) -> NDArray[np.bool_]:
    """Which worlds agree with what a path assumes about places."""
    fits = np.ones(len(worlds), bool)
    site_of = model.problem.places["site"]
    for assumption, holds in path:
        match assumption.kind, assumption.about:
            case "there", Subgoal("find") as subgoal:
                sought = worlds["place"][:, [model.things.index(obj) for obj in mind.offer.sought]]
                fits &= (site_of[sought] == model.job(subgoal)).any(axis=1) == holds
            case "there", Subgoal("grab", place, obj) if place and obj:
                fits &= (worlds["place"][:, model.things.index(obj)] == place.index) == holds
    return fits
