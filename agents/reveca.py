"""Relevance, proximity and validation, after REVECA (AAAI 2025)."""

import pce
from pce.comms.room_reports import RoomReports
from pce.envs import Action, Message, Wait
from pce.envs.house import Room, room_of
from pce.mind.skills import has_looked, walk
from pce.policy.budget import greedy_choice
from pce.prompts.situation import partners_without_convention
from pce.reasoning import relevance
from pce.reasoning.relevance import Class, Ranked
from pce.reasoning.rival_schemas import Relevance, Suspicion, choice_schema
from pce.settings import Settings


class REVECA(pce.ModelPolicy):
    """Ranks places by relevance and nearness, and asks before a walk that may be in vain."""

    comm = "policy"
    full_menu = True

    @classmethod
    def uses_model(cls, settings: Settings) -> bool:
        return bool(settings.llm.model)

    def reset(self, context: pce.Context) -> None:
        self.asks_model = self.uses_model(context.settings)
        self.grades: dict[Class, str] = {}
        self.past: list[pce.Subgoal] = []
        self.talk = RoomReports()

    def decide(self, mind: pce.Mind) -> pce.Subgoal | Message:
        if not (entries := relevance.entries(mind)):
            return greedy_choice(mind)
        grades = self.graded(mind, entries)
        listed = relevance.shortlist(mind, grades, self.talk.whereabouts(mind))
        choice = self.select(mind, listed)
        self.context.note(entries=[entry.data(choice) for entry in listed])
        room = room_of(choice.site) if choice.site else None
        if room and self.talk.may_ask(mind, choice) and self.suspects(mind, choice, room):
            return self.talk.question(mind, choice, room)
        return choice

    def graded(self, mind: pce.Mind, entries: list[pce.Subgoal]) -> dict[pce.Subgoal, str]:
        known = len(self.grades)
        try:
            return {entry: self.grade(mind, relevance.class_of(entry)) for entry in entries}
        finally:  # the grades so far are kept even if a bad reply ends the decision
            if new := [*self.grades.items()][known:]:
                self.context.note(grades=", ".join(f"{class_.kind}: {g}" for class_, g in new))

    def grade(self, mind: pce.Mind, class_: Class) -> str:
        if class_ not in self.grades:
            # The catalogue's grade stays if the model's reply cannot be used.
            self.grades[class_] = relevance.from_catalogue(mind, class_)
            if self.asks_model:
                prompt = self.prompt("full_reveca_grade.txt", mind, {}, thing=class_.in_words())
                reply = self.ask(prompt, schema=Relevance, stage="grade")
                self.grades[class_] = reply.grade
        return self.grades[class_]

    def select(self, mind: pce.Mind, listed: list[Ranked]) -> pce.Subgoal:
        if len(listed) == 1 or not self.asks_model:
            return listed[0].subgoal
        menu = {str(entry.subgoal): entry.subgoal for entry in listed}
        prompt = self.prompt(
            "full_reveca_choice.txt",
            mind,
            {},
            goal=relevance.plain_goal(mind),
            team=relevance.team_text(mind, self.talk.whereabouts(mind), self.past),
            entries="\n".join(map(str, listed)),
        )
        reply = self.ask(prompt, schema=choice_schema(list(menu)), stage="choice")
        self.context.note(reply.reasoning)
        return menu[reply.choice]

    def suspects(self, mind: pce.Mind, choice: pce.Subgoal, room: Room) -> bool:
        """Whether a partner may have been there since the agent last was."""
        known = self.talk.whereabouts(mind)
        if not self.asks_model:
            return relevance.could_be_first(mind, room, known)
        prompt = self.prompt(
            "full_reveca_check.txt",
            mind,
            {},
            partners="\n".join(map(str, partners_without_convention(mind))),
            choice=choice,
            trail=relevance.trail_text(mind, room, known),
        )
        reply = self.ask(prompt, schema=Suspicion, stage="check")
        self.context.note(reply.reasoning, validation="ask first" if reply.visited else "go")
        return reply.visited

    def should_reconsider(self, mind: pce.Mind) -> bool:
        """When the subgoal has ended. Outside its own entries, it is as restless as `greedy`."""
        subgoal, seen = mind.subgoal, mind.observation
        if subgoal is None or seen.failure or subgoal not in mind.options():
            return True
        if seen.looked and has_looked(mind, subgoal):
            return True
        return subgoal in mind.offer.joint or not relevance.entries(mind)

    def choose(self, mind: pce.Mind) -> pce.Subgoal | Message:
        choice = super().choose(mind) if self.asks_model else self.decide(mind)
        if isinstance(choice, pce.Subgoal) and choice not in self.past[-1:]:
            self.past.append(choice)
        return choice

    def act(self, mind: pce.Mind) -> Action | Message:
        if message := self.talk.due(mind):
            return message
        return Wait() if self.talk.awaits_answer(mind) else super().act(mind)

    def _notice(self, mind: pce.Mind) -> None:
        self.talk.listen(mind)

    def _unasked(self, mind: pce.Mind) -> pce.Subgoal | None:
        """Even the only option is validated, if it takes a walk."""
        if not relevance.entries(mind):
            return greedy_choice(mind)
        plain = super()._unasked(mind)
        return plain if plain and not walk(mind, plain) else None
