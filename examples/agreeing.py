"""Agents with a model, who settle on a plan before they act.

pce run --team examples/agreeing.py:Agreeing --set team_size=2 --model NAME --base-url URL
"""

from pydantic import BaseModel, Field

import pce
from pce.envs import Message, Text, Wait

SITUATION = "$rules\nGoal: $goal\n$facts\n"
PROPOSE = SITUATION + "Objections so far: $objections\nIn one sentence, say who should do what."
REPLY = SITUATION + 'Do you agree to this plan? $plan\nJSON: {"agree":true,"reason":"..."}'
CHOOSE = SITUATION + 'Plan: $plan\nOptions:\n$options\nDo your part. JSON: {"choice":"..."}'


class Reply(BaseModel):
    agree: bool
    reason: str


class Agreeing(pce.ModelPolicy):
    """Agent 0 proposes, the others reply, and it proposes again until all agree."""

    class Settings(BaseModel):
        patience: int = Field(12, ge=0, description="steps after which they act without agreement")

    def act(self, mind):
        if mind.observation.step == 0 and not mind.dialogue:
            self.deadline = self.settings.patience if mind.may_speak else 0
        if mind.observation.step >= self.deadline:  # a partner may never reply
            return super().act(mind)
        plan, replies = minutes(mind)
        if sum(reply.startswith("AGREE") for reply in replies.values()) == len(mind.partners):
            self.deadline = 0
            self.context.count("agreements")
            return super().act(mind)
        try:
            words = mind.may_speak and self.contribute(mind, plan, replies)
        except pce.BadReply:
            words = None
        return Message([Text(words)]) if words else Wait()

    def contribute(self, mind, plan, replies):
        """What to say, if it is this agent's turn."""
        me = mind.briefing.agent
        if me == 0 and (plan is None or len(replies) == len(mind.partners)):
            objections = "; ".join(r for r in replies.values() if r.startswith("OBJECT")) or "none"
            prompt = self.prompt(PROPOSE, mind, objections=objections)
            return f"PLAN: {self.think(prompt, stage='propose')}"
        if me != 0 and plan is not None and me not in replies:
            reply = self.ask(self.prompt(REPLY, mind, plan=plan), schema=Reply, stage="reply")
            return f"{'AGREE' if reply.agree else 'OBJECT'}: {reply.reason}"
        return None

    def decide(self, mind):
        menu = self.menu(mind)
        menu.pop("say", None)
        plan = minutes(mind)[0] or "none"
        name = self.pick(self.prompt(CHOOSE, mind, menu, plan=plan), menu, stage="choose")
        self.context.note(plan=plan, choice=name)
        return menu[name]


def minutes(mind):
    """The latest plan, and each agent's reply to it."""
    plan, replies = None, {}
    for sender, _step, message in mind.dialogue:
        for text in (claim.text for claim in message.claims if isinstance(claim, Text)):
            if text.startswith("PLAN: "):
                plan, replies = text.removeprefix("PLAN: "), {}
            elif plan is not None and text.startswith(("AGREE", "OBJECT")):
                replies[sender] = text
    return plan, replies
