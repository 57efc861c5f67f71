"""The Gymnasium environment: one learner, alone or beside partners."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from pce.envs.errors import InputError, whole
from pce.envs.rl import episodes
from pce.envs.rl.action_space import action_names
from pce.envs.rl.encoder import Encoded, Encoder, action_space, observation_space
from pce.envs.rl.episodes import Episodes, ScenarioSource
from pce.envs.rl.global_state import state_space, true_state
from pce.envs.rl.observation_table import Vector
from pce.envs.sight import Observation
from pce.envs.suites import GivenSuite
from pce.envs.world import Privilege, Turn, World


class PartnerAgent(Protocol):
    def step(self, observation: Observation) -> Turn: ...


def checked_seat(seat: int, team_size: int) -> int:
    if (seat := whole(seat, "seat")) >= team_size:
        raise InputError(
            f"seat: this team's agents are 0 to {team_size - 1} (got {seat}). "
            "Give one of those, or name more partners."
        )
    return seat


class LearnerEnv(gymnasium.Env[Encoded, SupportsIndex]):
    """`partner(index, world)` makes each agent but the learner, anew for every episode.

    `seat` is the learner's number in the team. A `scenario` takes the place of the suite.
    `privileges` are by agent, the learner included.
    """

    metadata = episodes.METADATA

    def __init__(
        self,
        suite: GivenSuite | None = None,
        *,
        scenario: ScenarioSource | None = None,
        partner: Callable[[int, World], PartnerAgent] | None = None,
        partners: int = 1,
        seat: int = 0,
        privileges: Sequence[Privilege | None] = (),
        settings: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = episodes.checked_render_mode(render_mode)
        self.metadata = dict(self.metadata)  # vector environments write into it
        team_size = 1 + partners if partner else 1
        self.seat = checked_seat(seat, team_size)
        self._episodes = Episodes(suite, scenario, team_size, settings, privileges)
        self._make_partner = partner
        self._partners: dict[int, PartnerAgent] = {}
        self._playing: tuple[World, Encoder] | None = None
        channel, extended = self._episodes.channel, self._episodes.extended
        self.extended = extended
        self.action_names = action_names(channel, extended)
        self.action_space = action_space(channel, extended)
        self.observation_space = observation_space(channel, extended)
        self.state_space = state_space(extended)

    @property
    def world(self) -> World:
        return self._episode()[0]

    @property
    def encoder(self) -> Encoder:
        return self._episode()[1]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Encoded, dict[str, Any]]:
        seed = None if seed is None else whole(seed, "seed")
        super().reset(seed=seed)
        world = self._episodes.world(seed, self._np_random)
        encoder = Encoder(world.briefing(self.seat), self.extended)
        self._playing = world, encoder
        if make := self._make_partner:
            self._partners = {i: make(i, world) for i in range(world.team_size) if i != self.seat}
        if self.render_mode == "human":
            self.render()
        return encoder.observe(world.observations[self.seat]), episodes.info(world)

    def step(self, action: SupportsIndex) -> tuple[Encoded, float, bool, bool, dict[str, Any]]:
        world, encoder = self._episode()
        own, before = encoder.turn(action), world.progress
        turns = [partner.step(world.observations[i]) for i, partner in self._partners.items()]
        turns.insert(self.seat, own)
        seen = encoder.observe(world.step(turns)[self.seat])
        if self.render_mode == "human":
            self.render()
        reward, terminated, truncated = episodes.outcome(world, before)
        return seen, reward, terminated, truncated, episodes.info(world)

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that sb3-contrib looks for."""
        return self.encoder.mask()

    def state(self) -> Vector:
        """The true state, for a critic."""
        return true_state(self.world, self.extended)

    def render(self) -> Any:
        return episodes.render(self.world, self.render_mode)

    def _episode(self) -> tuple[World, Encoder]:
        if self._playing is None:
            raise ResetNeeded("no episode has begun. Call reset() first.")
        return self._playing
