"""What the two environments share: where episodes come from, the reward, and rendering."""

from collections.abc import Callable, Mapping, Sequence
from inspect import signature
from os import PathLike
from typing import Any

import numpy as np
from pydantic import field_validator

from pce.envs.errors import InputError, suggest
from pce.envs.house import MAX_AGENTS
from pce.envs.render.text import as_text
from pce.envs.scenario import Scenario
from pce.envs.settings import Closable, WorldSettings, nested, validated
from pce.envs.suites import GivenSuite, OwnSuite, Suite, suite_named
from pce.envs.world import Privilege, World

METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 4}
HELD_OUT = 1_000_000  # a reset without a seed never plays the scenarios below this one
_SAMPLES = 10  # scenarios of a user's own code, by which the spaces are chosen

ScenarioSource = Scenario | str | PathLike[str]


class _Settings(WorldSettings):
    goal: tuple[str, ...] | None = None  # replaces a scenario file's
    closable: Closable = "all"

    @field_validator("goal", mode="before")
    @classmethod
    def _listed(cls, value: object) -> object:
        return value.split(";") if isinstance(value, str) else value


class Episodes:
    """An endless supply of worlds, numbered by seed."""

    def __init__(
        self,
        suite: GivenSuite | None,
        scenario: ScenarioSource | None,
        team_size: int,
        settings: Mapping[str, Any] | None,
        privileges: Sequence[Privilege | None] = (),
    ) -> None:
        if type(team_size) is not int or not 1 <= team_size <= MAX_AGENTS:
            raise InputError(f"team_size: a team has 1 to {MAX_AGENTS} agents, not {team_size!r}.")
        tree = validated(_Settings, nested(settings), "settings")
        self.rules, self.channel = tree.rules, tree.channel
        self.team_size, self._privileges = team_size, tuple(privileges)
        self._suite = suite_named(suite or "household")
        self._scenarios = _scenarios(scenario, tree.goal, tree.closable)
        # Making a world also refuses a team that cannot meet the goal. A suite gives the agents
        # the same roles in all its scenarios, but need not put a load into each.
        maker = self._suite.maker if isinstance(self._suite, OwnSuite) else self._suite
        generated = not self._scenarios and type(maker) is Suite
        count = len(self._scenarios) or (1 if generated else _SAMPLES)
        worlds = (self.numbered(seed) for seed in range(count))
        uneven = [world.briefing(0).uses_additions for world in worlds]
        #: Whether the environment has the longer spaces, in all its episodes.
        self.extended = any(uneven) or (generated and maker.heavy[1] > 0)

    def world(self, seed: int | None, rng: np.random.Generator | None) -> World:
        """The episode of that number, or one drawn from `rng`, or else from the system's entropy.

        An environment that was never seeded keeps no generator, since its copies would share it.
        """
        if seed is None:
            seed = int(np.random.default_rng(rng).integers(HELD_OUT, 2**31))
        world = self.numbered(seed)
        if (
            isinstance(self._suite, OwnSuite)
            and not self.extended
            and world.briefing(0).uses_additions
        ):
            raise InputError(
                f"suite {self._suite.name!r}: seed {seed} needs the longer spaces, and none of the "
                f"first {_SAMPLES} seeds does. Let one of those have such a scenario too."
            )
        return world

    def distinct(self, seeds: int) -> int:
        """How many different scenarios so many seeds in a row give, at most."""
        return min(seeds, len(self._scenarios) or seeds)

    def numbered(self, seed: int) -> World:
        """The episode of that number, whichever spaces it needs."""
        listed = self._scenarios
        return World(
            listed[seed % len(listed)] if listed else self._suite.scenario(seed),
            self.team_size,
            seed=seed,
            rules=self.rules,
            channel=self.channel,
            privileges=self._privileges,
        )


def _scenarios(
    source: ScenarioSource | None, goal: Sequence[str] | None, closable: Closable
) -> tuple[Scenario, ...]:
    if goal is not None and not isinstance(source, str | PathLike):
        raise InputError("settings: goal: it replaces a file's goal. Give a scenario file too.")
    match source:
        case None:
            return ()
        case Scenario():
            source.check()
            return (source,)
        case str() | PathLike():
            from pce.envs.formats import load_scenarios  # slow to import

            return tuple(load_scenarios(source, goal=goal, closable=closable).scenarios)
    raise InputError(f"scenario: give a file's path or a Scenario, not {type(source).__name__}.")


def outcome(world: World, progress_before: float) -> tuple[float, bool, bool]:
    """The last step's reward, and whether it terminated or truncated the episode."""
    progress, limit = world.progress, world.max_steps
    success = progress == 1
    return (
        progress - progress_before - 1 / limit,
        success,
        world.state.step >= limit and not success,
    )


def info(world: World) -> dict[str, Any]:
    return {"progress": world.progress, "is_success": world.success}


def refuse_unknown(arguments: Mapping[str, object], maker: Callable[..., object]) -> None:
    """Explain a misspelt keyword, which Python's own error would only name."""
    for name in arguments:
        known = signature(maker).parameters.keys() - {"unknown"}
        raise InputError(f"{name}: unknown argument. {suggest(name, known)}")


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in METADATA["render_modes"]:
        nearest = suggest(mode, METADATA["render_modes"])
        raise InputError(f"render_mode: there is no mode named {mode!r}. {nearest}")
    return mode


def render(world: World, mode: str | None) -> Any:
    """A frame as text or as pixels; `human` prints the text."""
    if mode == "rgb_array":
        from pce.envs.render.image import as_picture  # pillow is only loaded for those who draw

        return as_picture(world)
    if mode == "human":
        print(as_text(world), end="\n\n")
    return as_text(world) if mode == "ansi" else None
