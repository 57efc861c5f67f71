"""The episodes that `pce check-policy` watches, and the state that outlives them."""

import pickle
import sys
from copy import deepcopy
from types import ModuleType

import cloudpickle  # type: ignore[import-untyped]

from pce.envs.actions import Wait
from pce.envs.rules import LOST_RACE
from pce.envs.scenario import Scenario
from pce.episodes.episode import Episode
from pce.episodes.team import Team
from pce.experiments.fingerprint import of_value


class Watched(Episode):
    """An episode that keeps what the checks need. At step `copy_at` it copies itself."""

    def __init__(self, scenario: Scenario, team: Team, copy_at: int | None = None) -> None:
        super().__init__(scenario, team)
        self.log: list[str] = []  # each step's turns
        self.refused: list[tuple[int, str]] = []  # an agent, and what it could not do
        self.stood = [0] * len(self.agents)  # steps since each agent last did anything
        self.copies: list[Watched] = []
        self._copy_at = copy_at

    def step(self) -> None:
        world, step = self.world, self.world.state.step
        if step == self._copy_at:
            self._copy_at = None
            self.copies = [deepcopy(self), pickle.loads(cloudpickle.dumps(self))]
        super().step()
        if self.forfeited:
            return
        self.log.append(repr(self.turns))
        for agent, action in enumerate(world.actions):
            self.stood[agent] = self.stood[agent] + 1 if isinstance(action, Wait) else 0
            if (failure := world.observations[agent].failure) not in (None, LOST_RACE):
                where = f"in step {step} of {world.scenario.name}"
                self.refused.append((agent, f"'{action}' failed {where}: {failure}"))

    def departure_from(self, other: "Watched") -> str | None:
        """Where two runs of one episode first differ, if they do."""
        for step, (own, theirs) in enumerate(zip(self.log, other.log, strict=False)):
            if own != theirs:
                return f"from step {step}"
        return None if self.result() == other.result() else "in what they count"


def shared_state(part: type) -> dict[str, str]:
    """A digest of each global and each class attribute in the modules that define a plug-in."""
    homes = {base.__module__ for base in part.__mro__} - {"builtins", "abc", "typing"}
    homes = {home for home in homes if not home.startswith("pce.")}
    values = {k: v for h in homes & sys.modules.keys() for k, v in vars(sys.modules[h]).items()}
    for owner in (*part.__mro__, *values.values()):
        if isinstance(owner, type) and owner.__module__ in homes:
            values |= {f"{owner.__name__}.{k}": v for k, v in vars(owner).items() if k[:2] != "__"}
    return {
        name: of_value(value)
        for name, value in values.items()
        if not (name.startswith("__") or isinstance(value, type | ModuleType))
    }
