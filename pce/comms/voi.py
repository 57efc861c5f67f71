"""Value of information: speak only when the team saves more steps than speaking takes."""

from pce.envs.actions import Action
from pce.envs.messages import Message
from pce.mind import Mind
from pce.policy import Strategy
from pce.search.message_value import draft, surplus


class ValueOfInformation(Strategy):
    """Speaks only when the steps saved for the team exceed the cost."""

    _weighed = ""  # the last message that was not worth sending

    def speak(self, mind: Mind, planned_action: Action) -> Message | None:
        message = draft(mind, mind.subgoal)
        if message is None or str(message) == self._weighed:
            return None
        steps = surplus(mind, message, self.context)
        self.context.note(voi={"say": str(message), "surplus": round(steps, 2)})
        self._weighed = "" if steps > 0 else str(message)
        return message if steps > 0 else None
