"""One episode: a world, its agents, and the loop between them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from os import PathLike
from typing import Any, TypeVar

from pce.clock import cpu_time
from pce.envs.bus import rounds_of
from pce.envs.errors import InputError, whole
from pce.envs.messages import Heard, Message, Text
from pce.envs.rules import LOST_RACE
from pce.envs.scenario import Scenario
from pce.envs.streams import Streams
from pce.envs.suites import GivenSuite
from pce.envs.world import Turn, World
from pce.episodes.contributions import Contributions
from pce.episodes.metrics import Referee, scores
from pce.episodes.source import Source
from pce.episodes.team import Comm, Entry, Team, refuse_unread
from pce.episodes.trace import Recorder, Trace, plain
from pce.llm import ledger
from pce.person.orders import NEEDS_A_PERSON, Steered
from pce.policy import Forfeit
from pce.policy.base import finite_counts
from pce.policy.isolation import process_restored, return_to, working_folder

T = TypeVar("T")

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
    "cached_tokens",
    "reasoning_tokens",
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
    cached_tokens: int  # of the prompt tokens, those that the server had in its own cache
    reasoning_tokens: int  # of the completion tokens
    fallbacks: int
    brier: float | None  # None where the goal names no object
    claims: int  # about the world, once for each receiver that they reached
    false_claims: int  # on arrival
    stale_claims: int  # of the false ones, those that were true at the step of their evidence
    known_claims: int  # to the receiver
    false_share: float | None  # None where no claim arrived
    stale_share: float | None
    known_share: float | None
    searches: int
    repeated_searches: int  # of a site that a partner had seen
    money: float | None  # None where no model has prices
    stages: dict[str, dict[str, float]]  # calls, tokens and money, by stage
    counts: dict[str, float]  # the figures of plug-ins
    seconds: float  # CPU time
    agents: list[dict[str, Any]] = field(repr=False)
    trace: Trace | None = field(default=None, repr=False, compare=False)
    exchanges: list[dict[str, Any]] = field(default_factory=list, repr=False, compare=False)
    offloading: float | None = None  # the share of the goal that agent 0's partners met
    extraneous_effort: float | None = None  # the share of actions, moves aside, that met none

    def row(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.compare}

    def _repr_html_(self) -> str | None:
        from pce.viewer.page import in_notebook

        return in_notebook(self.trace, self.exchanges) if self.trace else None


class Episode:
    """An episode under way. It can be copied and pickled between steps."""

    def __init__(self, scenario: Scenario, team: Team, seed: int = 0, repeat: int = 0) -> None:
        self.team, settings, self.began = team, team.settings, cpu_time()
        ledger.bind(settings.cap)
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
        self._folder = working_folder()
        self._plugged_in = [
            not all(part.__module__.startswith("pce.") for part in (m.policy, m.strategy))
            for m in team.members
        ]
        self.turns: list[Turn] = []
        self.exchanges: list[dict[str, Any]] = []  # every prompt and reply so far
        self.forfeited = self._begun = False
        self._tallies: list[Counter[str]] = [Counter() for _ in self.agents]
        self._referee = Referee(self.world, [agent.mind for agent in self.agents])
        self._contributions = Contributions(self.world)

    @property
    def over(self) -> bool:
        return self.forfeited or self.world.over

    @property
    def people(self) -> dict[int, Steered]:
        """The policies that take a person's orders, by agent."""
        return {n: a.policy for n, a in enumerate(self.agents) if isinstance(a.policy, Steered)}

    def show_people(self) -> None:
        """Begin a step, as far as the point at which people have seen it and have yet to act."""
        with suppress(Forfeit):
            self._begin()
            self._begun = True
            for index in () if rounds_of(self.world.channel) else self.people:
                self._call(index, self.agents[index].observe, self.world.observations[index])

    def _begin(self) -> None:
        for index, seen in enumerate(self.world.observations):
            if seen.messages:
                self._call(index, self.agents[index].listen, seen)
        self._referee.before_turns([agent.heard for agent in self.agents])
        if rounds := rounds_of(self.world.channel):
            self._hold_rounds(rounds)

    def step(self) -> None:
        """Take a step, unless a policy forfeits."""
        world, self.turns = self.world, []
        try:
            if not self._begun:
                self._begin()
            self._begun = False
            for index, seen in enumerate(world.observations):
                self.turns.append(self._call(index, self.agents[index].step, seen))
        except Forfeit:
            return
        self._referee.after_turns()
        for tally, seen in zip(self._tallies, world.step(self.turns), strict=True):
            if seen.failure:
                tally.update(invalid_actions=1, lost_races=int(seen.failure == LOST_RACE))
        if world.state.changed:
            self._contributions.after_change()
        for dispatch in world.dispatches:
            self._tallies[dispatch.sender].update(
                messages=int(bool(dispatch.message.claims)),
                message_chars=len(str(dispatch.message)),
                held_back=len(dispatch.held_back),
            )

    def _hold_rounds(self, rounds: int) -> None:
        """In each round the agents speak in order, and are heard at once."""
        world = self.world
        for index, seen in enumerate(world.observations):
            self._call(index, self.agents[index].observe, seen)
        for number in range(rounds):
            going_on = False
            for index, agent in enumerate(self.agents):
                messages = self._call(index, agent.say_in_round)
                going_on |= messages is not None
                for message in messages or ():
                    sent = world.say(index, message, number)
                    texts = tuple(c for c in sent.message.claims if isinstance(c, Text))
                    heard = Heard(index, world.state.step, Message(texts, message.to))
                    for receiver in sent.reached:
                        self.agents[receiver].policy._hear_in_round(heard)
            if not going_on:
                return

    def _call(self, index: int, method: Callable[..., T], *arguments: object) -> T:
        """Let an agent think, and keep what it asked its model."""
        agent = self.agents[index]
        try:
            return method(*arguments)
        except Forfeit:
            self.forfeited, agent.counts["forfeits"] = True, 1
            raise
        finally:
            if self._plugged_in[index]:  # asking the system would add 1% to a built-in's time
                return_to(self._folder)
            if asked := agent.model.exchanges:
                place = {"step": self.world.state.step, "agent": index}
                self.exchanges += [place | plain(exchange) for exchange in asked]
                asked.clear()

    def result(self, seconds: float = 0.0) -> Result:
        world, members = self.world, self.team.members
        shares: list[dict[str, Any]] = []
        counts: Counter[str] = Counter()
        parts = zip(members, self.agents, self._tallies, self._referee.sums, strict=True)
        for index, (member, agent, tally, sums) in enumerate(parts):
            counted = finite_counts(agent.counts)
            own = {name: n for name, n in counted.items() if name not in TALLIES}
            counts.update(own)
            stages = {stage: _summed([used]) for stage, used in agent.model.usage.items()}
            used = _summed(stages.values())
            figures = {n: tally[n] + counted.get(n, 0) + used.get(n, 0) for n in TALLIES}
            shares.append(
                {
                    "policy": member.policy_name,
                    "comm": member.strategy_name,
                    **figures,
                    **scores(sums),
                    **self._contributions.of_agent(index),
                    "money": used.get("money"),
                    "stages": stages,
                    "counts": own,
                }
            )
        totals: dict[str, Any] = {name: sum(share[name] for share in shares) for name in TALLIES}
        names = dict.fromkeys(stage for share in shares for stage in share["stages"])
        stages = {n: _summed(share["stages"].get(n, {}) for share in shares) for n in names}
        return Result(
            scenario=world.scenario.name,
            seed=world.streams.seed,
            repeat=world.streams.repeat,
            team=[member.policy_name for member in members],
            comm=[member.strategy_name for member in members],
            ceiling=any(self.team.privileges),
            success=world.success,
            steps=world.max_steps if self.forfeited else world.state.step,
            progress=world.progress,
            money=_summed(stages.values()).get("money"),
            stages=stages,
            counts=dict(counts),
            seconds=round(seconds, 4),
            agents=shares,
            exchanges=self.exchanges,
            **totals,
            **scores(*self._referee.sums),
            **self._contributions.of_team(),
        )


def _summed(parts: Iterable[Mapping[str, float]]) -> dict[str, float]:
    total: Counter[str] = Counter()
    for part in parts:
        total.update(part)
    return {name: round(value, 10) for name, value in total.items()}


def play(
    scenario: Scenario, team: Team, seed: int = 0, repeat: int = 0, trace: bool = False
) -> Result:
    """Run an episode to its end."""
    with process_restored(Streams(seed, repeat, scenario.name)):
        return play_out(Episode(scenario, team, seed, repeat), trace)


def play_out(episode: Episode, trace: bool) -> Result:
    if episode.people:
        raise InputError(NEEDS_A_PERSON)
    recorder = Recorder(episode.world, episode.agents) if trace else None
    while not episode.over:
        episode.step()
        if recorder and not episode.forfeited:
            recorder.record()
    result = episode.result(cpu_time() - episode.began)
    return replace(result, trace=recorder.finish(result.row())) if recorder else result


def run_episode(
    *,
    suite: GivenSuite | None = None,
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
    refuse_unread([members])
    tasks = None if task is None else [task]
    goal, closable = members.settings.goal, members.settings.closable
    source = Source.of(suite, scenario, tasks, seed=seed, goal=goal, closable=closable)
    if len(source) > 1:
        raise InputError(f"{scenario}: it holds {len(source)} episodes. Pick one with task=ID.")
    for member in members.members:
        members.settings.cap.check(member.settings.llm)
    with ledger.opened():
        return play(source.scenario(0), members, source.seed_of(0), whole(repeat, "repeat"), trace)
