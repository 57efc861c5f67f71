"""The Gymnasium environment: one learner, agent 0, alone or beside partners."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from pce.envs.errors import whole
from pce.envs.rl import episodes
from pce.envs.rl.action_space import action_names
from pce.envs.rl.encoder import Encoded, Encoder, action_space, observation_space
from pce.envs.rl.episodes import Episodes, ScenarioSource
from pce.envs.rl.global_state import state_space, true_state
from pce.envs.rl.observation_table import Vector
from pce.envs.sight import Observation
from pce.envs.suites import Suite
from pce.envs.world import Privilege, Turn, World


class PartnerAgent(Protocol):
    def step(self, observation: Observation) -> Turn: ...


class LearnerEnv(gymnasium.Env[Encoded, SupportsIndex]):
    """`partner(index, world)` makes each of the agents from 1 on, anew for every episode.

    A `scenario` takes the place of the suite. `privileges` are by agent, the learner included.
    """

    metadata = episodes.METADATA

    def __init__(
        self,
        suite: str | Suite | None = None,
        *,
        scenario: ScenarioSource | None = None,
        partner: Callable[[int, World], PartnerAgent] | None = None,
        partners: int = 1,
        privileges: Sequence[Privilege | None] = (),
        settings: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = episodes.checked_render_mode(render_mode)
        self.metadata = dict(self.metadata)  # vector environments write into it
        team_size = 1 + partners if partner else 1
        self._episodes = Episodes(suite, scenario, team_size, settings, privileges)
        self._make_partner = partner
        self._partners: list[PartnerAgent] = []
        self._playing: tuple[World, Encoder] | None = None
        channel = self._episodes.channel
        self.action_names = action_names(channel)
        self.action_space = action_space(channel)
        self.observation_space = observation_space(channel)
        self.state_space = state_space()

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
        encoder = Encoder(world.briefing(0))
        self._playing = world, encoder
        if make := self._make_partner:
            self._partners = [make(index, world) for index in range(1, world.team_size)]
        if self.render_mode == "human":
            self.render()
        return encoder.observe(world.observations[0]), episodes.info(world)

    def step(self, action: SupportsIndex) -> tuple[Encoded, float, bool, bool, dict[str, Any]]:
        world, encoder = self._episode()
        turns, before = [encoder.turn(action)], world.progress
        for partner in self._partners:
            turns.append(partner.step(world.observations[len(turns)]))
        seen = encoder.observe(world.step(turns)[0])
        if self.render_mode == "human":
            self.render()
        reward, terminated, truncated = episodes.outcome(world, before)
        return seen, reward, terminated, truncated, episodes.info(world)

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that sb3-contrib looks for."""
        return self.encoder.mask()

    def state(self) -> Vector:
        """The true state, for a critic."""
        return true_state(self.world)

    def render(self) -> Any:
        return episodes.render(self.world, self.render_mode)

    def _episode(self) -> tuple[World, Encoder]:
        if self._playing is None:
            raise ResetNeeded("no episode has begun. Call reset() first.")
        return self._playing
