"""A policy that was trained on the batched environment, as a member of any team."""

from pce.batch.encoder import BatchEncoder
from pce.batch.spaces import Actions
from pce.mind import Mind
from pce.rl.trained_policy import TrainedPolicy


class BatchPolicy(TrainedPolicy):
    """The base class of a policy that was trained on `batch_env`. A subclass writes `predict`."""

    #: As they were given to `batch_env`. `reset` may set them too.
    actions: Actions = "primitive"
    symbols: int = 0

    def _observe(self, mind: Mind) -> None:
        if not mind.observation.step:
            self._batch_encoder = BatchEncoder(mind.briefing, self.actions, self.symbols)
            self._turn_of = self._batch_encoder.turn
        self._seen = self._batch_encoder.observe(mind.observation)
        if not self._talks:  # another strategy speaks for it
            self._seen["action_mask"][self._batch_encoder.spaces.game.choices[:, 1] >= 0] = 0
