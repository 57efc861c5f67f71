"""The method that the product is named for."""

import pce
from pce.envs.messages import Message
from pce.policy.budget import Decision
from pce.reasoning.deliberation import deliberate
from pce.reasoning.stages import stages
from pce.reasoning.tree import Composer, Evaluator, Planner, judge
from pce.settings import Settings


class PCE(pce.ModelPolicy):
    """Planner, Composer, Evaluator: acts on the best leaf of a tree of assumptions."""

    planner: Planner
    composer: Composer
    evaluator: Evaluator

    @classmethod
    def uses_model(cls, settings: Settings) -> bool:
        return settings.reasoner != "belief"

    def reset(self, context: pce.Context) -> None:
        """Set the three stages. A subclass calls this, and then replaces any of them."""
        self.planner, self.composer, self.evaluator = stages(self)

    def decide(self, mind: pce.Mind) -> pce.Subgoal | Message:
        plan = self.planner.plan(mind)
        tree = self.composer.compose(mind, plan)
        scores = self.evaluator.evaluate(mind, tree)
        choice, judged = judge(tree, scores, self.context.settings.pce.cost_weight)
        self.context.note(plan.reasoning, tree=judged)
        return choice

    def _deliberate(self, mind: pce.Mind) -> Decision:
        return deliberate(self, mind, self._effort)
