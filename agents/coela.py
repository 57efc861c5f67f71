"""The talkative baseline, after Zhang et al. (ICLR 2024)."""

import pce
from pce.envs import Message, Text


class CoELA(pce.ModelPolicy):
    """A model drafts a message, reasons over sending it or acting, and names its choice."""

    full_menu = True

    def decide(self, mind: pce.Mind) -> pce.Subgoal | Message:
        menu = self.menu(mind)
        if menu.pop("say", None):
            draft = self.think(self.prompt("coela_draft.txt", mind, menu), stage="draft")
            menu["say"] = Message((Text(draft.strip('"') or draft),))
        reasoning = self.think(self.prompt("coela_reason.txt", mind, menu), stage="reason")
        prompt = self.prompt("coela_choice.txt", mind, menu, reasoning=reasoning)
        name = self.pick(prompt, menu, stage="choice")
        self.context.note(reasoning, choice=name)
        return self.announce(mind, menu[name], reasoning)
