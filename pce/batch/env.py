"""`pce.batch_env`: many worlds behind Gymnasium's vector interface."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import ArrayLike, NDArray

from pce.batch.compiled import loop
from pce.batch.compiled.arrays import ANY_OPTION, EVENT, GREEDY, IDLE, NEAREST, RANDOM
from pce.batch.global_state import true_states
from pce.batch.spaces import Actions, LearnerSpaces
from pce.batch.supply import Supply
from pce.batch.threads import Threads
from pce.envs.errors import InputError, suggest, whole
from pce.envs.rl.encoder import Encoded
from pce.envs.rl.episodes import HELD_OUT, Episodes, ScenarioSource, refuse_unknown
from pce.envs.rl.global_state import state_space
from pce.envs.suites import GivenSuite
from pce.episodes.source import MAX_SEED
from pce.episodes.team import listed
from pce.search.compiled.compiler import warm_up

MAX_ENVS = 65_536
MAX_THREADS = 256
PARTNERS = {
    "greedy": GREEDY,
    "floor-nearest": NEAREST,
    "floor-random": ANY_OPTION,
    "random": RANDOM,
    "idle": IDLE,
}
_NOTICE = "pce: compiling the batch. This takes some 40 seconds, and is kept for the next time."
_NO_SHARES = np.zeros(0, np.int32)

Events = Mapping[str, NDArray[Any]]
Reward = Callable[[Events], ArrayLike]


def batch_env(
    suite: GivenSuite | Sequence[GivenSuite] = "household",
    *,
    num_envs: int = 256,
    team_size: int = 2,
    partner: str | Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    scenario: ScenarioSource | None = None,
    learners: int | None = None,
    seat: int = 0,
    actions: Actions = "primitive",
    symbols: int = 0,
    reward: Reward | None = None,
    steps_per_house: int = 20_000,
    threads: int = 1,
    **unknown: object,
) -> "BatchEnv":
    """Many worlds in one compiled call, with arrays shaped `[num_envs, learners, ...]`.

    Without a `partner`, every agent is a learner. With one, or with a list from which each episode
    draws one, there is one learner unless `learners` says otherwise. The first is agent `seat`.
    """
    refuse_unknown(unknown, batch_env)
    suites = suite if isinstance(suite, list | tuple) else listed(suite)
    if not suites or (scenario is not None and len(suites) > 1):
        raise InputError("suite: give one suite, a list of suites, or a scenario in their place.")
    sources = [Episodes(one, scenario, team_size, settings) for one in suites]
    pool = _pool(partner)
    usual = 1 if pool else team_size
    learners, seat = (
        whole(usual if learners is None else learners, "learners", 1),
        whole(seat, "seat"),
    )
    if seat + learners > team_size:
        raise InputError(
            f"learners: a team of {team_size} has no room for {learners} from seat {seat} on. "
            "Raise team_size, or lower seat or learners."
        )
    if pool and learners == team_size:
        raise InputError("partner: the learners fill the team. Raise team_size, or leave it out.")
    if not pool and learners < team_size:
        raise InputError("partner: the learners do not fill the team. Name a partner.")
    if reward is not None and not callable(reward):
        raise InputError("reward: give a function of the events, such as lambda e: e['progress'].")
    num_envs = _at_most(num_envs, "num_envs", MAX_ENVS)
    spaces = LearnerSpaces(actions, symbols, sources[0].channel, seat)
    return BatchEnv(
        Supply(sources, num_envs, whole(steps_per_house, "steps_per_house"), spaces.ring),
        spaces,
        (num_envs, learners),
        pool,
        reward,
        _at_most(threads, "threads", MAX_THREADS),
    )


def _at_most(value: int, name: str, most: int) -> int:
    if (value := whole(value, name, 1)) > most:
        raise InputError(f"{name}: there can be at most {most:,} (got {value:,}).")
    return value


def _pool(partner: str | Sequence[str] | None) -> list[int]:
    names = [] if partner is None else listed(partner)
    for name in names:
        if not isinstance(name, str) or name.strip() not in PARTNERS:
            raise InputError(
                f"partner: {name!r} is not a compiled partner. {suggest(name, PARTNERS)} "
                "Any policy can be a partner in gymnasium.make('pce:Household-v0')."
            )
    return [PARTNERS[name.strip()] for name in names]


class BatchEnv(VectorEnv[Encoded, ArrayLike, NDArray[Any]]):
    """A world whose episode has ended begins the next in its next step, whatever its actions."""

    def __init__(
        self,
        supply: Supply,
        spaces: LearnerSpaces,
        shape: tuple[int, int],
        pool: Sequence[int],
        reward: Reward | None,
        threads: int,
    ) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}
        self.num_envs, self.learners = self._shape = shape
        self.single_observation_space = spaces.observations(self.learners)
        self.observation_space = spaces.observations(*shape)
        self.single_action_space = spaces.actions(self.learners)
        self.action_space = spaces.actions(*shape)
        self.single_state_space = state_space(False)
        self.action_names = spaces.names
        self._supply, self._spaces, self._reward = supply, spaces, reward
        self._pool, self._begun = np.array(pool or [IDLE], np.int64), False
        self._threads = Threads(threads, self.num_envs)

    @property
    def houses_seen(self) -> int:
        """How many different scenarios have been played since the last `reset`."""
        return self._supply.sources[0].distinct(self._supply.made) if self._begun else 0

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Encoded, dict[str, Any]]:
        """World `n` begins with scenario `seed + n`, or with the `n`-th of a list of seeds."""
        if options:
            raise InputError(
                f"options: there are none, and worlds reset themselves (got {options})."
            )
        seeds = self._seeds(seed)
        if seed is not None:
            super().reset(seed=seeds[0])
        self._supply.restart(seeds, self.np_random)
        seen, _, info = self._advance(np.zeros(self._shape, np.int64))
        return seen, info

    def step(
        self, actions: ArrayLike
    ) -> tuple[Encoded, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        self._need_reset()
        seen, out, info = self._advance(self._checked(actions))
        rewards = (
            self._own_reward(out) if self._reward else out.events["progress"] - out.events["time"]
        )
        return seen, rewards, out.terminated, out.truncated, info

    def state(self) -> NDArray[np.float32]:
        """The true state of each world, for a critic."""
        self._need_reset()
        return true_states(self._supply.store.houses, self._supply.store.worlds)

    def close_extras(self, **_: Any) -> None:
        self._threads.close()
        self._begun = False

    def _need_reset(self) -> None:
        if not self._begun:
            raise ResetNeeded("no episode is under way. Call reset() first.")

    def _seeds(self, seed: int | Sequence[int] | None) -> Sequence[int]:
        if seed is None:
            seed = int(self.np_random.integers(HELD_OUT, 2**31))
        if isinstance(seed, list | tuple | range) or np.ndim(seed):
            seeds = [whole(one, "seed") for one in np.asarray(seed, object)]
            if len(seeds) != self.num_envs:
                raise InputError(f"seed: give one, or {self.num_envs} (got {len(seeds)}).")
        else:
            seeds = [whole(seed, "seed") + world for world in range(self.num_envs)]
        if max(seeds) > MAX_SEED:
            raise InputError(
                f"seed: it should be a whole number from 0 to 2**53 (got {max(seeds)})."
            )
        return seeds

    def _checked(self, actions: ArrayLike) -> NDArray[np.int64]:
        """A copy that the compiled code can trust."""
        try:
            given = np.asarray(actions)
        except (TypeError, ValueError):
            given = np.asarray(None)
        if given.shape != self._shape or given.dtype.kind not in "iu":
            raise InputError(
                f"actions: give whole numbers in the shape {self._shape}, for worlds by learners "
                f"(got {given.dtype} in the shape {given.shape})."
            )
        numbers = given.astype(np.int64, order="C")
        unsigned, count = numbers.view(np.uint64), len(self.action_names)
        if unsigned.max() >= count:
            world, learner = np.argwhere(unsigned >= count)[0]
            raise InputError(
                f"actions[{world}, {learner}]: give a whole number from 0 to {count - 1}, "
                f"not {given[world, learner]}."
            )
        return numbers

    def _advance(self, actions: NDArray[np.int64]) -> tuple[Encoded, loop.Outputs, dict[str, Any]]:
        supply, shape, count = self._supply, self._shape, self.num_envs
        self._begun = False  # an error or an interrupt below leaves the worlds half done
        supply.serve()
        out = loop.Outputs(
            np.empty((*shape, self._spaces.size), np.float32),
            np.empty((*shape, len(self.action_names)), np.int8),
            np.empty(shape, EVENT),
            np.empty(shape, bool),
            np.empty(shape, bool),
            np.empty(count),
            np.empty(count, np.int64),
            np.empty(count, np.int64),
        )
        store, step = supply.store, loop.step_worlds
        given = self._spaces.game, store.houses, store.worlds, self._pool, actions, out
        warm_up(_NOTICE, step, *given, _NO_SHARES, 0)
        self._threads.run(partial(step, *given), supply.prepare)
        self._begun = True
        info = {
            "progress": out.progress,
            "is_success": out.terminated[:, 0].copy(),
            "steps": out.steps,
            "seed": supply.playing.copy(),
            "partner": out.partners,
        }
        everywhere = np.ones(count, bool)  # Gymnasium's mark of the worlds that have a key
        info |= {f"_{key}": everywhere for key in info}
        return {"observation": out.vectors, "action_mask": out.masks}, out, info

    def _own_reward(self, out: loop.Outputs) -> NDArray[np.float32]:
        assert self._reward
        events = {name: out.events[name] for name in EVENT.names or ()}
        given = self._reward(events | {"success": out.terminated.astype(np.float32)})
        rewards = np.asarray(given)
        if rewards.shape != self._shape or rewards.dtype.kind not in "biuf":
            raise InputError(
                f"reward: it should return numbers in the shape {self._shape}, like the events "
                f"(got {rewards.dtype} in the shape {rewards.shape})."
            )
        return np.where(out.steps[:, None] > 0, rewards, 0).astype(np.float32)
