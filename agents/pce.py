"""The method that the product is named for."""

from collections.abc import Sequence

import pce
from pce.envs.messages import Message
from pce.policy.budget import Decision
from pce.reasoning.deliberation import deliberate
from pce.reasoning.expected_stages import ExpectedEvaluator, reworded
from pce.reasoning.stages import stages, weighs_all_scenarios
from pce.reasoning.team_planner import is_open, news_for
from pce.reasoning.tree import Composer, Evaluator, Planner, judge, label, leaves
from pce.settings import Settings


class PCE(pce.ModelPolicy):
    """Planner, Composer, Evaluator: acts on the best leaf of a tree of assumptions."""

    full_menu = True

    planner: Planner
    composer: Composer
    evaluator: Evaluator
    _expected = False
    _weighed: Sequence[str] = ()  # the leaves of the last tree

    @classmethod
    def uses_model(cls, settings: Settings) -> bool:
        return settings.reasoner != "belief"

    def reset(self, context: pce.Context) -> None:
        """Set the three stages. A subclass calls this, and then replaces any of them."""
        self.planner, self.composer, self.evaluator = stages(self)
        self._expected = weighs_all_scenarios(context)

    def decide(self, mind: pce.Mind) -> pce.Subgoal | Message:
        plan = self.planner.plan(mind)
        tree = self.composer.compose(mind, plan)
        scores = self.evaluator.evaluate(mind, tree)
        weight = self.context.settings.pce.cost_weight
        if isinstance(self.evaluator, ExpectedEvaluator):
            tree = reworded(mind, tree, scores, weight)
        choice, judged = judge(tree, scores, weight)
        self.context.note(plan.reasoning, tree=judged, candidates=[*map(label, plan.candidates)])
        self._weighed = [label(leaf.choice) for _, leaf in leaves(tree)]
        return choice

    def should_reconsider(self, mind: pce.Mind) -> bool:
        if not self._expected:
            return super().should_reconsider(mind)
        if is_open(mind):
            return True
        news = news_for(mind, mind.subgoal) if mind.may_speak else None
        return news is not None and label(news) not in self._weighed

    def _deliberate(self, mind: pce.Mind) -> Decision:
        return deliberate(self, mind, self._effort)
