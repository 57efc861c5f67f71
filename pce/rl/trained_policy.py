"""A policy that was trained on the Gymnasium environment, as a member of any team."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar, SupportsIndex

from pce.envs.actions import Action
from pce.envs.messages import Message
from pce.envs.rl.action_space import choices
from pce.envs.rl.encoder import Encoded, Encoder
from pce.envs.world import Turn
from pce.gym import beliefs
from pce.mind import Mind
from pce.policy import Policy


class TrainedPolicy(Policy):
    """The base class of a policy that runs a trained network. A subclass writes `predict`."""

    comm = "policy"
    answers = False  # a learner has no such action
    #: Whether observations have the key `belief`, as under `BeliefObservation`.
    with_belief: ClassVar[bool] = False
    #: Whether it was trained on the extended spaces. Left out, it gets those of the scenario.
    extended: ClassVar[bool | None] = None
    _turn: Turn | None = None  # of this step, once it is chosen

    @abstractmethod
    def predict(self, observation: Encoded) -> SupportsIndex:
        """An action's number, for `{"observation": vector, "action_mask": mask}`."""

    def act(self, mind: Mind) -> Action | Message:
        if self._turn is None:
            self._turn = self._turn_of(self.predict(self._seen))
            if self._turn.message is not None and self._talks:
                return self._turn.message  # if talk is free, it is asked again for the action
        return self._turn.action

    def _notice(self, mind: Mind) -> None:
        if not mind.observation.step:
            self._talks = mind.may_speak
        self._observe(mind)
        self._turn = None
        if mind.observation.speaking:  # the environment asks here too, and a network may remember
            self._turn_of(self.predict(self._seen))

    def _observe(self, mind: Mind) -> None:
        """Set `_seen`, and in the first step `_turn_of`."""
        if not mind.observation.step:
            self._encoder = Encoder(mind.briefing, self.extended)
            self._turn_of: Callable[[SupportsIndex], Turn] = self._encoder.turn
        self._seen = self._encoder.observe(mind.observation)
        if not self._talks:  # another strategy speaks for it
            actions = choices(mind.briefing.channel.cost == 0, self._encoder.extended)
            self._seen["action_mask"][[topic is not None for _, topic in actions]] = 0
        if self.with_belief:
            self._seen |= beliefs(mind, self._encoder)
