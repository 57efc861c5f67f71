"""Agents with a model, who settle on a plan before they act.

pce run --team examples/agreeing.py:Agreeing --set team_size=2 --model NAME --base-url URL
"""

from pydantic import BaseModel

import pce

SITUATION = "$rules\nGoal: $goal\n$facts\n"
PROPOSE = SITUATION + "Objections so far: $objections\nIn one sentence, say who should do what."
REPLY = SITUATION + 'Do you agree to this plan? $plan\nJSON: {"agree":true,"reason":"..."}'
CHOOSE = SITUATION + 'Plan: $plan\nOptions:\n$options\nDo your part. JSON: {"choice":"..."}'


class View(BaseModel):
    agree: bool
    reason: str


class Agreeing(pce.DiscussionPolicy):
    """Agent 0 proposes, the others reply, and it proposes again until all agree."""

    def discuss(self, mind):
        objections = "none"
        for _ in range(3):
            plan = self.think(self.prompt(PROPOSE, mind, objections=objections), stage="propose")
            views = self.consult("plan", plan, schema=View).values()
            if all(view.agree for view in views):
                break
            objections = "; ".join(view.reason for view in views if not view.agree)
        return plan

    def respond(self, mind, remark):
        return self.ask(self.prompt(REPLY, mind, plan=remark.text), schema=View, stage="reply")

    def decide(self, mind):
        menu = self.menu(mind)
        prompt = self.prompt(CHOOSE, mind, menu, plan=self.agreed or "none")
        return menu[self.pick(prompt, menu, stage="choose")]
