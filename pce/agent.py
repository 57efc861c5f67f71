"""The agent: a mind, a policy and a strategy, behind one `step`."""

from typing import Any

from pce.envs.actions import Action
from pce.envs.messages import Message
from pce.envs.scenario import Briefing
from pce.envs.sight import Observation
from pce.envs.streams import Streams
from pce.envs.world import Turn
from pce.mind import Mind
from pce.policy import Context, Policy, Strategy
from pce.settings import Settings


class Agent:
    """One member of a team, for one episode. It can be copied and pickled at any step."""

    def __init__(
        self,
        briefing: Briefing,
        policy: Policy,
        strategy: Strategy,
        settings: Settings,
        streams: Streams,
    ) -> None:
        self.mind = Mind(briefing, settings)
        self.policy, self.strategy = policy, strategy
        self.notes: list[dict[str, Any]] = []  # of the last step
        self.counts: dict[str, float] = {}
        for name, part in (("policy", policy), ("strategy", strategy)):
            rng = streams.of(name, briefing.agent)
            part.context = Context(briefing, rng, settings, self.notes, self.counts)
            part.reset(part.context)

    def step(self, observation: Observation) -> Turn:
        mind = self.mind
        if observation.step:  # what `reset` noted belongs to the first step
            self.notes.clear()
        mind.update(observation)
        if observation.speaking:
            return Turn()
        action = self.policy.act(mind)
        if not isinstance(action, Action):
            raise TypeError(f"{type(self.policy).__name__}.act returned {action!r}, not an action")
        message = self.strategy.speak(mind, action)
        if not isinstance(message, Message | None):
            raise TypeError(
                f"{type(self.strategy).__name__}.speak returned {message!r}, not a Message or None"
            )
        turn = Turn(action, message)
        mind.record(turn)
        mind.news = False
        return turn
