"""The method that the product is named for."""

import pce
from pce.envs.messages import Message
from pce.policy.budget import Decision
from pce.reasoning.deliberation import deliberate
from pce.reasoning.expected_stages import claiming, plays_out
from pce.reasoning.stages import stages, weighs_all_scenarios
from pce.reasoning.tree import Composer, Evaluator, Planner, judge, label, leaves
from pce.search.planning import surroundings
from pce.settings import Settings


class PCE(pce.ModelPolicy):
    """Planner, Composer, Evaluator: acts on the best leaf of a tree of assumptions."""

    full_menu = True

    planner: Planner
    composer: Composer
    evaluator: Evaluator
    _expected = False
    _surroundings: object = None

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
        choice, judged = judge(tree, scores, self.context.settings.pce.cost_weight)
        self.context.note(plan.reasoning, tree=judged, candidates=[*map(label, plan.candidates)])
        if isinstance(choice, Message) and self._expected and plays_out(mind):
            pairs = zip(leaves(tree), scores, strict=True)
            acts = {
                s.utility(1): c
                for (_, leaf), s in pairs
                if isinstance(c := leaf.choice, pce.Subgoal)
            }
            return claiming(choice, acts[max(acts)]) if acts else choice
        return choice

    def should_reconsider(self, mind: pce.Mind) -> bool:
        if self._expected:  # as often as `mcts` where it searches, and else as often as `greedy`
            before, self._surroundings = self._surroundings, surroundings(mind)
            cheap = not plays_out(mind) and (mind.observation.looked or mind.observation.partners)
            if cheap or before != self._surroundings:
                return True
        return super().should_reconsider(mind)

    def _deliberate(self, mind: pce.Mind) -> Decision:
        return deliberate(self, mind, self._effort)
