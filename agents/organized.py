"""Teams with a prompted organisation, after Guo et al. (2024)."""

import pce
from pce.envs import Message
from pce.prompts.progress import room_for_text
from pce.reasoning.rival_schemas import EVERYONE, LONGEST_WORDS, choice_schema, talk_schema

#: The whole of an organisation is its sentence, which stands in both prompts.
ORGANISATIONS = {
    "none": "",
    "elected": "Elect one agent as the leader, who then coordinates the work.",
    "flat": "The team has no hierarchy: nobody leads, and all have an equal say.",
    "leader": "Agent 0 is the leader, and coordinates the work.",
    "correctable": "Agent 0 is the leader, and coordinates the work; "
    "the others may correct its instructions when they know better.",
}


class Organized(pce.DiscussionPolicy):
    """Before each decision an agent may talk, under an organisation that one sentence sets."""

    full_menu = True

    @property
    def organisation(self) -> str:
        return ORGANISATIONS[self.context.settings.organized.structure]

    def leader(self, mind: pce.Mind) -> int | None:
        """Every agent holds its own talk phase."""
        due = self._floor.open and self.should_reconsider(mind) and not self._routine(mind)
        return mind.briefing.agent if due else None

    def discuss(self, mind: pce.Mind) -> None:
        if self.once(lambda: mind.observation.step == 0):  # later, agents decide at different times
            self.wait_for_turn()
        names = {EVERYONE: None} | {f"agent {p.agent}": p.agent for p in mind.partners}
        prompt = self.prompt(
            "full_organized_talk.txt",
            mind,
            organisation=self.organisation,
            chars=min(room_for_text(mind.briefing.channel), LONGEST_WORDS),
            receivers=" or ".join(f'"{name}"' for name in names),
        )
        reply = self.ask(prompt, schema=talk_schema(list(names)), stage="talk")
        self.context.note(reply.reasoning, addressed=", ".join(reply.texts) or "nobody")
        for name, text in reply.texts.items():
            self.say("talk", text, to=names[name])

    def decide(self, mind: pce.Mind) -> pce.Subgoal | Message:
        menu = self.menu(mind)
        prompt = self.prompt("full_organized_act.txt", mind, menu, organisation=self.organisation)
        reply = self.ask(prompt, schema=choice_schema(list(menu)), stage="act")
        self.context.note(reply.reasoning, choice=reply.choice)
        return menu[reply.choice]
