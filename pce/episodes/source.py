"""Where episodes come from: a run of a suite's seeds, or the scenarios of a file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from pce.envs.errors import InputError, whole
from pce.envs.scenario import Scenario
from pce.envs.settings import Closable
from pce.envs.suites import GivenSuite, OwnSuite, Suite, suite_named

MAX_SEED = 2**53  # whole numbers beyond this do not survive every JSON reader
CHECKED_AHEAD = 1000  # scenarios of a user's suite. A later one is checked when it is played


@dataclass(frozen=True, slots=True)
class Source:
    """A numbered list of scenarios. A suite's are generated when they are asked for."""

    suite: Suite | OwnSuite | None
    scenarios: tuple[Scenario, ...]
    seed: int
    episodes: int
    report: str = ""  # what the file's reader dropped or guessed
    _able: set[tuple[int, str | None]] = field(default_factory=set, compare=False)  # teams checked

    @staticmethod
    def of(
        suite: GivenSuite | None = None,
        scenario: Scenario | str | PathLike[str] | None = None,
        tasks: Sequence[int | str] | None = None,
        *,
        seed: int = 0,
        episodes: int | None = None,
        goal: Sequence[str] | None = None,
        closable: Closable = "all",
    ) -> Source:
        """A suite's scenarios from `seed` on, or a file's: all, its `tasks`, or its first few."""
        if (seed := whole(seed, "seed")) > MAX_SEED:
            raise InputError(f"seed: it should be a whole number from 0 to 2**53 (got {seed!r}).")
        if episodes is not None:
            episodes = whole(episodes, "episodes", 1)
        if not isinstance(scenario, Scenario | str | PathLike | None):
            kind = type(scenario).__name__
            raise InputError(f"scenario: give a file's path or a Scenario, not {kind}.")
        if scenario is not None and suite is not None:
            raise InputError("give a suite or a scenario file, not both.")
        if scenario is None or isinstance(scenario, Scenario):
            if tasks is not None or goal is not None:
                raise InputError(f"{'goal' if goal else 'tasks'}: this needs a scenario file.")
            if scenario is not None:
                scenario.check()
                return Source(None, (scenario,), seed, 1)
            return Source(
                suite_named("household" if suite is None else suite), (), seed, episodes or 1
            )

        from pce.envs.formats import load_scenarios  # suites do without the readers' imports

        loaded = load_scenarios(Path(scenario), goal=goal, seed=seed, closable=closable)
        if tasks is not None:
            loaded = loaded.select(map(_task_id, tasks))
        held = len(loaded.scenarios)
        if episodes is not None and episodes > held:
            raise InputError(
                f"episodes: {scenario} gives only {held}. Use repeats to run them more often."
            )
        return Source(None, loaded.scenarios[:episodes], seed, episodes or held, loaded.report)

    def __len__(self) -> int:
        return self.episodes

    def check_team(self, size: int, goals: str | None) -> None:
        """Refuse a team that cannot solve them. `goals` is the setting `rules.goals`."""
        if (size, goals) in self._able:
            return
        # A team that can solve one scenario of a built-in suite can solve them all.
        ahead = 1 if isinstance(self.suite, Suite) else CHECKED_AHEAD if self.suite else len(self)
        for scenario in map(self.scenario, range(min(ahead, len(self)))):
            scenario.check_team(size, (goals or scenario.goals) == "private")
        self._able.add((size, goals))

    def seed_of(self, number: int) -> int:
        return self.seed + number if self.suite else self.seed

    def scenario(self, number: int) -> Scenario:
        return self.suite.scenario(self.seed + number) if self.suite else self.scenarios[number]


def _task_id(task: int | str) -> int:
    return whole(int(task) if isinstance(task, str) and task.strip().isdecimal() else task, "task")
