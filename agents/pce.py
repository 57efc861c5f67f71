"""The method that the product is named for."""

import pce
from pce.envs.messages import Message
from pce.reasoning.belief import BeliefComposer, BeliefEvaluator, BeliefPlanner
from pce.reasoning.searched import SearchEvaluator
from pce.reasoning.tree import Composer, Evaluator, Planner, best_leaf, leaves, tree_data


class PCE(pce.SubgoalPolicy):
    """Planner, Composer, Evaluator: acts on the best leaf of a tree of assumptions."""

    planner: Planner
    composer: Composer
    evaluator: Evaluator

    def reset(self, context: pce.Context) -> None:
        """Set the three stages. A subclass calls this, and then replaces any of them."""
        self.planner = BeliefPlanner(context.settings.pce)
        self.composer = BeliefComposer(context.settings.pce)
        searching = context.settings.pce.gain == "search"
        self.evaluator = SearchEvaluator(context) if searching else BeliefEvaluator()

    def choose(self, mind: pce.Mind) -> pce.Subgoal | Message:
        weight = self.context.settings.pce.cost_weight
        plan = self.planner.plan(mind)
        tree = self.composer.compose(mind, plan)
        scores = self.evaluator.evaluate(mind, tree)
        choices = [leaf.choice for _, leaf in leaves(tree)]
        if len(scores) != len(choices):
            raise ValueError(f"the Evaluator gave {len(scores)} scores for {len(choices)} leaves")
        self.context.note(plan.reasoning, tree=tree_data(tree, scores, weight))
        return choices[best_leaf(scores, weight)]
