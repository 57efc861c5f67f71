"""What a partner loads on first use. That takes seconds, during which everybody would wait."""

import gc
from collections.abc import Sequence
from importlib import import_module

from pce.envs.suites import SUITES
from pce.envs.world import World
from pce.episodes.team import Team
from pce.experiments.fingerprint import behaviour_of
from pce.mind import Mind
from pce.search.planning import remaining_steps
from pce.settings import Settings


def load_ahead(teams: Sequence[Team]) -> None:
    if any(member.settings.llm.model for team in teams for member in team.members):
        import_module("openai.resources.chat")
    if any("search" in behaviour_of(team, with_model=False) for team in teams):
        world = World(SUITES["household"].scenario(0), 1)
        mind = Mind(world.briefing(0), Settings())
        mind.update(world.observations[0])
        remaining_steps(mind, simulations=1)


def collect_seldom() -> None:
    """A full collection of garbage stops every round, and takes longer the more there are."""
    gc.freeze()
    gc.set_threshold(20_000, 20, 50)
