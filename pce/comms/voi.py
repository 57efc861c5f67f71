"""Value of information: speak only when the team saves more steps than speaking takes."""

from functools import cached_property

from pce.comms.goal_questions import GoalInquirer, is_told_soon
from pce.envs.actions import Action
from pce.envs.messages import Message
from pce.mind import Mind
from pce.policy import Strategy
from pce.search.message_value import draft, surplus


class ValueOfInformation(Strategy):
    """Speaks only when the steps saved for the team exceed the cost."""

    _weighed = ""  # the last message that was not worth sending

    @cached_property  # a subclass's `reset` need not call this class's
    def _inquirer(self) -> GoalInquirer:
        return GoalInquirer()

    def speak(self, mind: Mind, planned_action: Action) -> Message | None:
        return self._tell(mind) or self._ask(mind)

    def _ask(self, mind: Mind) -> Message | None:
        """Ask about the goal, once a partner who meant to tell it would have been heard."""
        channel = mind.briefing.channel
        if mind.goal.complete or is_told_soon(mind):
            return None
        if (inquiry := self._inquirer.due(mind, self.context)) is None:
            return None
        steps = inquiry.steps - 2 * channel.cost - self.context.settings.voi.margin
        self.context.note(voi={"say": str(inquiry.message), "surplus": round(steps, 2)})
        return inquiry.message if steps > 0 else None

    def _tell(self, mind: Mind) -> Message | None:
        message = draft(mind, mind.subgoal)
        if message is None or str(message) == self._weighed:
            return None
        steps = surplus(mind, message, self.context)
        self.context.note(voi={"say": str(message), "surplus": round(steps, 2)})
        self._weighed = "" if steps > 0 else str(message)
        return message if steps > 0 else None
