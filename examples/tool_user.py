"""An agent whose model acts by calling tools.

pce run --team examples/tool_user.py:ToolUser --model NAME --base-url URL
"""

from typing import Literal

from pydantic import BaseModel

import pce

PROMPT = "$rules\nGoal: $goal\nOptions (steps):\n$options\nUse the tools to take your next subgoal."


class Recall(BaseModel):
    """List what you know about something, such as a room or a class of objects. It is free."""

    word: str


class ToolUser(pce.ModelPolicy):
    """The model may look up facts twice, and then has to take one of its options."""

    def decide(self, mind):
        model, menu = self.context.model, self.menu(mind)
        menu.pop("say", None)

        class Take(BaseModel):
            """Take one of your options."""

            option: Literal[tuple(menu)]

        messages = [{"role": "user", "content": self.prompt(PROMPT, mind, menu)}]
        for _ in range(2):
            call = model.ask(messages, tools=[Take, Recall])
            if isinstance(call, Take):
                return menu[call.option]
            facts = [str(fact) for fact in mind.facts() if call.word.lower() in str(fact).lower()]
            messages.append(
                {"role": "tool", "call": call, "content": " ".join(facts) or "Nothing."}
            )
        return menu[model.ask(messages, tools=[Take]).option]
