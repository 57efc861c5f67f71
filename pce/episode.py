"""One episode: a world, its agents, and the loop between them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from os import PathLike
from typing import Any

from pce.clock import cpu_time
from pce.envs.errors import InputError, whole
from pce.envs.rules import LOST_RACE
from pce.envs.scenario import Scenario
from pce.envs.suites import Suite
from pce.envs.world import Turn, World
from pce.scenarios import Source
from pce.team import Comm, Entry, Team
from pce.trace import Recorder, Trace

#: What each agent's share of a row holds, and the row itself in total.
TALLIES = (
    "messages",
    "message_chars",
    "held_back",
    "invalid_actions",
    "lost_races",
    "simulations",
    "llm_calls",
    "prompt_tokens",
    "completion_tokens",
    "fallbacks",
)


@dataclass(frozen=True, slots=True)
class Result:
    """How an episode went. `row()` is its line of `--json`."""

    scenario: str
    seed: int
    repeat: int
    team: list[str]
    comm: list[str]
    ceiling: bool  # whether a member was handed more than it could see
    success: bool
    steps: int
    progress: float
    messages: int
    message_chars: int
    held_back: int  # claims that the bus did not pass
    invalid_actions: int
    lost_races: int  # of those, grabs at an object that a partner got in the same step
    simulations: int
    llm_calls: int
    prompt_tokens: int
    completion_tokens: int
    fallbacks: int
    counts: dict[str, float]  # the figures of plug-ins
    seconds: float  # CPU time
    agents: list[dict[str, Any]] = field(repr=False)
    trace: Trace | None = field(default=None, repr=False, compare=False)

    def row(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "trace"}


class Episode:
    """An episode under way. It can be copied and pickled between steps."""

    def __init__(self, scenario: Scenario, team: Team, seed: int = 0, repeat: int = 0) -> None:
        self.team, settings = team, team.settings
        self.world = World(
            scenario,
            len(team.members),
            seed=seed,
            repeat=repeat,
            rules=settings.rules,
            channel=settings.channel,
            privileges=team.privileges,
        )
        self.agents = [team.agent(index, self.world) for index in range(len(team.members))]
        self.turns: list[Turn] = []
        self._tallies: list[Counter[str]] = [Counter() for _ in self.agents]

    def step(self) -> None:
        world = self.world
        self.turns = [a.step(seen) for a, seen in zip(self.agents, world.observations, strict=True)]
        for tally, seen in zip(self._tallies, world.step(self.turns), strict=True):
            if seen.failure:
                tally.update(invalid_actions=1, lost_races=int(seen.failure == LOST_RACE))
        for dispatch in world.dispatches:
            self._tallies[dispatch.sender].update(
                messages=int(bool(dispatch.message.claims)),
                message_chars=len(str(dispatch.message)),
                held_back=len(dispatch.held_back),
            )

    def result(self, seconds: float = 0.0) -> Result:
        world, members = self.world, self.team.members
        shares: list[dict[str, Any]] = []
        counts: Counter[str] = Counter()
        for member, agent, tally in zip(members, self.agents, self._tallies, strict=True):
            own = {name: n for name, n in agent.counts.items() if name not in TALLIES}
            counts.update(own)
            figures = {name: tally[name] + agent.counts.get(name, 0) for name in TALLIES}
            shares.append(
                {
                    "policy": member.policy_name,
                    "comm": member.strategy_name,
                    **figures,
                    "counts": own,
                }
            )
        totals: dict[str, Any] = {name: sum(share[name] for share in shares) for name in TALLIES}
        return Result(
            scenario=world.scenario.name,
            seed=world.streams.seed,
            repeat=world.streams.repeat,
            team=[member.policy_name for member in members],
            comm=[member.strategy_name for member in members],
            ceiling=any(self.team.privileges),
            success=world.success,
            steps=world.state.step,
            progress=world.progress,
            counts=dict(counts),
            seconds=round(seconds, 4),
            agents=shares,
            **totals,
        )


def play(
    scenario: Scenario, team: Team, seed: int = 0, repeat: int = 0, trace: bool = False
) -> Result:
    """Run an episode to its end."""
    start = cpu_time()
    episode = Episode(scenario, team, seed, repeat)
    recorder = Recorder(episode) if trace else None
    while not episode.world.over:
        episode.step()
        if recorder:
            recorder.record()
    result = episode.result(cpu_time() - start)
    return replace(result, trace=recorder.finish(result.row())) if recorder else result


def run_episode(
    *,
    suite: str | Suite | None = None,
    scenario: Scenario | str | PathLike[str] | None = None,
    task: int | None = None,
    seed: int = 0,
    repeat: int = 0,
    team: Entry | Sequence[Entry] = ("pce", "pce"),
    comm: Comm | Sequence[Comm] | None = None,
    settings: Mapping[str, Any] | None = None,
    trace: bool = True,
) -> Result:
    """Run one episode: of a suite's scenario `seed` (by default `household`'s), or of a file's.

    `task` picks one of a file's episodes by its task id.
    """
    members = Team.of(team, comm, settings)
    tasks = None if task is None else [task]
    source = Source.of(suite, scenario, tasks, seed=seed, goal=members.settings.goal)
    if len(source) > 1:
        raise InputError(f"{scenario}: it holds {len(source)} episodes. Pick one with task=ID.")
    return play(source.scenario(0), members, source.seed_of(0), whole(repeat, "repeat"), trace)
