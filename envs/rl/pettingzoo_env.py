"""The PettingZoo environment: every agent is a learner, and all act at once."""

from collections.abc import Mapping
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils.seeding import np_random
from numpy.typing import NDArray
from pettingzoo.utils.env import ParallelEnv

from pce.envs.errors import InputError, suggest, whole
from pce.envs.rl import episodes
from pce.envs.rl.action_space import action_names
from pce.envs.rl.encoder import Encoded, Encoder, action_space, observation_space
from pce.envs.rl.episodes import Episodes, ScenarioSource
from pce.envs.rl.global_state import state_space, true_state
from pce.envs.rl.observation_table import Vector
from pce.envs.suites import GivenSuite
from pce.envs.world import World

Infos = dict[str, dict[str, Any]]


class TeamEnv(ParallelEnv[str, Encoded, SupportsIndex]):
    """Agents `agent_0`, `agent_1`, ... with one reward. A `scenario` takes the suite's place."""

    def __init__(
        self,
        suite: GivenSuite | None = None,
        *,
        scenario: ScenarioSource | None = None,
        team_size: int = 2,
        settings: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
        **unknown: object,
    ) -> None:
        episodes.refuse_unknown(unknown, TeamEnv)
        self.metadata = {"name": "pce_v0", "is_parallelizable": True, **episodes.METADATA}
        self.render_mode = episodes.checked_render_mode(render_mode)
        self._episodes = Episodes(suite, scenario, team_size, settings)
        self._rng: np.random.Generator | None = None
        self._world: World | None = None
        self.encoders: dict[str, Encoder] = {}
        self.agents = []
        self.possible_agents = names = [f"agent_{index}" for index in range(team_size)]
        channel, extended = self._episodes.channel, self._episodes.extended
        self.extended = extended
        self.action_names = action_names(channel, extended)
        self.action_spaces = {name: action_space(channel, extended) for name in names}
        self.observation_spaces = {name: observation_space(channel, extended) for name in names}
        self.state_space = state_space(extended)

    @property
    def world(self) -> World:
        if self._world is None:
            raise ResetNeeded("no episode has begun. Call reset() first.")
        return self._world

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[self._known(agent)]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[self._known(agent)]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Encoded], Infos]:
        if seed is not None:
            seed = whole(seed, "seed")
            self._rng, _ = np_random(seed)
        world = self._world = self._episodes.world(seed, self._rng)
        self.agents = list(self.possible_agents)
        self.encoders = {
            name: Encoder(world.briefing(i), self.extended) for i, name in enumerate(self.agents)
        }
        return self._observe()

    def step(
        self, actions: Mapping[str, SupportsIndex]
    ) -> tuple[dict[str, Encoded], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """An agent that is given no action waits."""
        world = self.world
        if not self.agents:
            return {}, {}, {}, {}, {}
        for name in actions:
            self._known(name)
        before = world.progress
        world.step([encoder.turn(actions.get(name, 0)) for name, encoder in self.encoders.items()])
        reward, terminated, truncated = episodes.outcome(world, before)
        seen, infos = self._observe()
        if world.over:
            self.agents = []
        return (
            seen,
            dict.fromkeys(seen, reward),
            dict.fromkeys(seen, terminated),
            dict.fromkeys(seen, truncated),
            infos,
        )

    def action_masks(self) -> dict[str, NDArray[np.bool_]]:
        """The legal actions, by agent."""
        return {name: self.encoders[name].mask() for name in self.agents}

    def state(self) -> Vector:
        """The true state, for a centralised critic."""
        return true_state(self.world, self.extended)

    def render(self) -> Any:
        return episodes.render(self.world, self.render_mode)

    def _observe(self) -> tuple[dict[str, Encoded], Infos]:
        world = self.world
        if self.render_mode == "human":
            self.render()
        pairs = zip(self.encoders.items(), world.observations, strict=True)
        seen = {name: encoder.observe(observation) for (name, encoder), observation in pairs}
        return seen, {name: episodes.info(world) for name in seen}

    def _known(self, agent: str) -> str:
        if agent not in self.action_spaces:
            raise InputError(f"there is no agent {agent!r}. {suggest(agent, self.possible_agents)}")
        return agent


#: PettingZoo's customary name for the way to make an environment.
parallel_env = TeamEnv
