"""Cooperative plan optimisation, after CaPo (ICLR 2025)."""

import pce
from pce.discussion.joint_plans import PROGRESS, JointPlanPolicy, views_text
from pce.prompts.progress import finished, found, progress_text
from pce.reasoning.rival_schemas import Opinion

ROUNDS = 3


class CaPo(JointPlanPolicy):
    """The team debates a joint plan, and again after a new find or a finished subtask."""

    def milestones(self, mind: pce.Mind) -> set[str]:
        return found(mind) | finished(mind)

    def deliberate(self, mind: pce.Mind) -> str | None:
        if self.once(lambda: self.agreed is None and not self.minutes):
            plan = self.write("full_capo_plan.txt", mind, "plan")
            self.say(PROGRESS, progress_text(mind))
        else:
            self.exchange_progress(mind)
            plan = self.write("full_capo_update.txt", mind, "update", plan=self.plan)
        for _ in range(ROUNDS):
            views = self.consult("plan", plan)
            if views:
                self.context.note(reviews=views_text(views))
            if not any(view.startswith("No") for view in views.values()):
                break
            try:
                fields = {"plan": plan, "reviews": views_text(views)}
                plan = self.write("full_capo_revise.txt", mind, "revise", **fields)
            except pce.BadReply:  # it has been counted, and the last plan is better than none
                break
        return plan

    def review(self, mind: pce.Mind, plan: str) -> str:
        prompt = self.prompt("full_capo_review.txt", mind, plan=plan)
        reply = self.ask(prompt, schema=Opinion, stage="review")
        view = f"{'Yes' if reply.agree else 'No'}. {reply.suggestions}".strip()
        self.context.note(reply.reasoning, review=view)
        return view
