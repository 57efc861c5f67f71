"""What CaPo and CoTS share: agents tell their progress, agree on a plan, and act under it."""

import re
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from pce.discussion.floor import Minute, Remark
from pce.discussion.policy import DiscussionPolicy
from pce.discussion.wire import MOST_PARTS
from pce.envs.actions import Subgoal
from pce.envs.messages import Message
from pce.mind import Mind
from pce.mind.facts import quoted
from pce.prompts.menu import Menu
from pce.prompts.progress import progress_text, room_for_text
from pce.reasoning.rival_schemas import Stages, choice_schema

PROGRESS = "progress"
_PLAN_CHARS = 400  # that are asked for, so that a plan fits one message of the usual channel


class JointPlanPolicy(DiscussionPolicy):
    """Agent 0 leads the first discussion. Whoever comes to a new milestone leads another."""

    full_menu = True

    _discussed: frozenset[str] = frozenset()  # milestones

    @abstractmethod
    def milestones(self, mind: Mind) -> set[str]:
        """What has happened so far that reopens the discussion, unless a report has named it."""

    @abstractmethod
    def deliberate(self, mind: Mind) -> str | None:
        """Lead a discussion, as `discuss` does."""

    @abstractmethod
    def review(self, mind: Mind, plan: str) -> str:
        """The reply to a partner's plan."""

    @property
    def plan(self) -> str:
        return self.agreed or "None has been agreed yet."

    def leader(self, mind: Mind) -> int | None:
        if mind.observation.step == 0:
            return 0 if self._floor.open else mind.briefing.agent
        if self.milestones(mind) <= self._discussed or _is_unloading(mind):
            return None
        told = " ".join(remark.text for remark in self.minutes if remark.name == PROGRESS)
        self._discussed |= {
            name for name in self.milestones(mind) if re.search(rf"\b{re.escape(name)}(?!\w)", told)
        }
        return None if self.milestones(mind) <= self._discussed else mind.briefing.agent

    def discuss(self, mind: Mind) -> str | None:
        self._catch_up(mind)
        return self.deliberate(mind)

    def respond(self, mind: Mind, remark: Remark) -> str | None:
        if not remark.asks:
            return None
        self._catch_up(mind)
        if remark.name == PROGRESS:
            return progress_text(mind)
        self.context.note(proposal=f"by agent {remark.sender}: {remark.text}")
        return self.review(mind, remark.text)

    def exchange_progress(self, mind: Mind) -> None:
        """The replies reach the prompts through the minutes."""
        self.consult(PROGRESS, progress_text(mind))

    def write(self, template: str, mind: Mind, stage: str, **fields: str) -> str:
        """A plan from the model, as one text with numbered stages."""

        def written() -> str:
            prompt = self.prompt(template, mind, None, chars=self._plan_chars(mind), **fields)
            reply = self.ask(prompt, schema=Stages, stage=stage)
            plan = " ".join(f"({n}) {text}" for n, text in enumerate(reply.stages, 1))
            self.context.note(reply.reasoning, proposal=plan)
            return plan

        return self.once(written)

    def prompt(self, template: str, mind: Mind, options: Menu | None = None, **fields: Any) -> str:
        """A plan may be a partner's words, so it stands in quotes."""
        if "plan" in fields:
            fields["plan"] = quoted(fields["plan"])
        return super().prompt(template, mind, options, **fields)

    def decide(self, mind: Mind) -> Subgoal | Message:
        menu = self.menu(mind)
        prompt = self.prompt("full_plan_choice.txt", mind, menu, plan=self.plan)
        reply = self.ask(prompt, schema=choice_schema(list(menu)), stage="choice")
        self.context.note(reply.reasoning, choice=reply.choice, plan=self.plan)
        return menu[reply.choice]

    def _plan_chars(self, mind: Mind) -> int:
        """On a narrow channel, no more than a turn can carry."""
        carried = MOST_PARTS * room_for_text(mind.briefing.channel)
        return min(carried, _PLAN_CHARS) if self._floor.open else _PLAN_CHARS

    def _catch_up(self, mind: Mind) -> None:
        self._discussed |= self.milestones(mind)

    def _recalled(self) -> list[Minute]:
        """Each partner's latest progress, and its latest review. Drafts would only mislead."""
        me, latest = self.context.briefing.agent, {}
        for minute in self._floor.record:
            remark = minute.remark
            is_draft = remark.name == "agreed" or (remark.asks and remark.name != PROGRESS)
            if remark.sender != me and not is_draft:
                latest[remark.sender, remark.name] = minute
        return list(latest.values())


def views_text(views: Mapping[int, str]) -> str:
    lines = [f"Agent {agent}: {quoted(view)}" for agent, view in views.items()]
    return "\n".join(lines) or "None came."


def _is_unloading(mind: Mind) -> bool:
    return any(o.object in mind.remaining.cargo and mind.cost(o) == 1 for o in mind.options())
