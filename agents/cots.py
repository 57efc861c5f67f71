"""Collaborative tree search, after CoTS (CVPR 2025)."""

from contextlib import suppress

import pce
from pce.discussion.joint_plans import JointPlanPolicy, views_text
from pce.discussion.plan_tree import PlanTree, review_text
from pce.prompts.progress import delivered
from pce.reasoning.rival_schemas import Marks, Rating

GOOD_ENOUGH = 3  # the rating from which a plan is kept
REVISIONS = 3


class CoTS(JointPlanPolicy):
    """One agent searches a tree of joint plans, which its partners review."""

    def milestones(self, mind: pce.Mind) -> set[str]:
        return delivered(mind)

    def deliberate(self, mind: pce.Mind) -> str | None:
        # A rating that cannot be read raises, which ends the discussion and so keeps the plan.
        if self.once(lambda: self.agreed is not None and self.rate(mind) >= GOOD_ENOUGH):
            return None
        self.exchange_progress(mind)
        tree = PlanTree()
        plan = self.write("full_cots_plan.txt", mind, "plan", plan=self.plan)
        root = tree.add(None, plan, self.consult("plan", plan))
        if tree.nodes[root].reviews:  # with nobody to review them, revisions could not be ranked
            self.expand(mind, tree, root)
            if not tree.accepted() and (child := tree.select(root)) is not None:
                self.expand(mind, tree, child)
        self.context.note(plans=tree.data())
        return tree.nodes[tree.best()].plan

    def rate(self, mind: pce.Mind) -> int:
        prompt = self.prompt("full_cots_rate.txt", mind, plan=self.plan)
        reply = self.ask(prompt, schema=Rating, stage="rate")
        self.context.note(reply.reasoning, rating=f"{reply.rating} of 5")
        return reply.rating

    def expand(self, mind: pce.Mind, tree: PlanTree, parent: int) -> None:
        node, drawn = tree.nodes[parent], list[str]()
        fields = {"plan": node.plan, "reviews": views_text(node.reviews)}
        for _ in range(REVISIONS):
            with suppress(pce.BadReply):  # it has been counted
                tried = "\n".join(f"- {plan}" for plan in drawn) or "None yet."
                drawn += [self.write("full_cots_revise.txt", mind, "revise", tried=tried, **fields)]
        for plan in drawn:
            tree.add(parent, plan, self.consult("plan", plan))

    def review(self, mind: pce.Mind, plan: str) -> str:
        prompt = self.prompt("full_cots_review.txt", mind, plan=plan)
        try:
            reply = self.ask(prompt, schema=Marks, stage="review")
        except pce.BadReply:  # it has been counted
            return "I have no marks to give."
        view = review_text(reply.distance, reply.division, reply.comment)
        self.context.note(reply.reasoning, review=view)
        return view

    def _unasked(self, mind: pce.Mind) -> pce.Subgoal | None:
        """Full hands deliver without a call."""
        left = mind.remaining
        deliveries = [o for o in mind.options() if o.object in left.cargo]
        if left.space <= 0 and deliveries and not mind.offer.joint:
            return min(deliveries, key=mind.cost)
        return super()._unasked(mind)
