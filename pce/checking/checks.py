"""`pce.check_policy`: whether a policy or a strategy is fit to enter an experiment."""

import json
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import pce
from pce.checking.time_limit import STEP_LIMIT, Overdue, StepLimit
from pce.checking.watched import Watched, shared_state
from pce.envs.actions import WAIT, Action
from pce.envs.errors import InputError, suggest
from pce.envs.house import MAX_AGENTS
from pce.envs.settings import validated
from pce.envs.suites import FIRST_SUITES, SUITES, GivenSuite, OwnSuite, Suite, suite_named
from pce.episodes.team import Entry, Team, listed, refuse_unread
from pce.episodes.trace import Recorder
from pce.experiments.runner import RunOptions
from pce.experiments.workers.job import PackedTeam
from pce.llm import ledger
from pce.mind import Mind
from pce.mind.options import WAITING
from pce.policy import Part, Policy, Strategy
from pce.policy.base import NOT_FINITE
from pce.policy.isolation import process_restored
from pce.policy.registry import Group, name_of, registered, resolve
from pce.settings import settings_from

_SHORT = 60  # steps of all episodes but the suites' own
_STUCK = 40  # steps of standing still, with work to do, that count as waiting for ever
_COPY_AT = 12  # late enough for a policy to have built up state
_TOO_SLOW = "Look for an endless loop or wait there. If it is only slow, raise --time-limit."

Subject = str | type[Policy] | type[Strategy]
Suites = GivenSuite | Sequence[GivenSuite] | None


class CheckResult(NamedTuple):
    check: str
    problem: str | None = None
    advice: str = ""

    def __str__(self) -> str:
        if self.problem is None:
            return f"ok      {self.check}"
        return f"FAILED  {self.check}\n        {self.problem}\n        {self.advice}"


def check_policy(
    name: Subject,
    *,
    settings: Mapping[str, Any] | None = None,
    time_limit: float | None = None,
    suite: Suites = None,
) -> None:
    """Check a policy or a strategy. An `AssertionError` says what failed, and what to change.

    `time_limit` is in seconds for one step, and 30 by default. `suite` names the suites to play in
    place of the six in which all agents are alike, and may be "all".
    """
    if failed := [v for v in verdicts(name, settings, time_limit, suite=suite) if v.problem]:
        raise AssertionError("\n".join([f"{name_of(name)} fails its checks:", *map(str, failed)]))


def verdicts(
    name: Subject,
    settings: Mapping[str, Any] | None = None,
    time_limit: float | None = None,
    fatal: bool = False,
    suite: Suites = None,
) -> Iterator[CheckResult]:
    """Each check's verdict, as it comes. None follows a step that hangs, or a failed first check.

    With `fatal`, a step that hangs and cannot be interrupted ends the process.
    """
    seconds = validated(RunOptions, {"time_limit": time_limit}).time_limit or STEP_LIMIT
    limit = StepLimit(seconds, fatal)
    try:
        with StepLimit(max(seconds, STEP_LIMIT), fatal).enforced():  # libraries are slow to import
            trial = _Trial(name, settings, limit, _suites(suite))
    except Overdue as error:
        yield CheckResult("can be loaded", _described(error), _TOO_SLOW)
        return
    with ledger.opened():
        for check, run, advice in _CHECKS:
            check = f"{check}: {trial.suite_names}" if run is _Trial.suites else check
            try:
                with limit.enforced():
                    problem = run(trial)
            except Overdue as error:
                yield CheckResult(check, f"{trial.playing}: {_described(error)}", _TOO_SLOW)
                return
            except (Exception, SystemExit) as error:
                if isinstance(error, InputError) and not trial.begun:  # as in an experiment
                    raise
                problem = f"{trial.playing}: {_described(error)}"
            yield CheckResult(check, problem, advice)
            if problem and run is _Trial.runs:
                return


class _Idle(Policy):
    comm = "silent"

    def act(self, mind: Mind) -> Action:
        return WAIT


class _Trial:
    """One subject's checks, in the order of `_CHECKS`. Each returns its problem, or None."""

    def __init__(
        self,
        name: Subject,
        settings: Mapping[str, Any] | None,
        limit: StepLimit,
        suites: Sequence[Suite | OwnSuite],
    ) -> None:
        self._limit, self._suites = limit, suites
        self._part, self._settings = _subject(name), settings_from(settings)
        for fixed in sorted(self._settings.model_fields_set & {"team_size", "agents", "goal"}):
            raise InputError(f"{fixed}: the checks choose their own teams and goals. Leave it out.")
        self._acts = issubclass(self._part, Policy)
        self._own: Entry = {"policy": name} if self._acts else {"policy": "greedy", "comm": name}
        team = Team.of([self._own], settings=self._settings)
        refuse_unread([team])
        llm = team.settings.llm
        team.settings.cap.check(llm)
        if llm.base_url and not llm.model:
            raise InputError("a server is named, but no model. Add --model NAME.")
        if llm.model and llm.cache == "off":
            raise InputError("llm.cache: the checks repeat episodes, and need the same replies.")
        self.suite_names = ", ".join(suite.name for suite in suites)
        goals = self._settings.rules.goals
        for scenario in (suite.scenario(0) for suite in suites):
            scenario.check_team(2, (goals or scenario.goals) == "private")
        self.playing, self.begun = "", False
        self._refused: list[str] = []
        self._growing: list[str] = []
        self._marks: dict[str, None] = {}  # the figures that rows have left out
        self._steady = False  # whether a repeat has been seen to give the same

    def runs(self) -> str | None:
        self._first = self._play(trace=True)
        json.dumps(self._first.result().row(), allow_nan=False)
        return None

    def finite(self) -> str | None:
        return f"it counted no finite number for {', '.join(self._marks)}" if self._marks else None

    def repeats(self) -> str | None:
        # The first episode has filled any cache, so what still changes is no cache.
        before = shared_state(self._part)
        second, third = self._play(), self._play()
        after = shared_state(self._part)
        self._growing = [name for name in after if after[name] != before.get(name)]
        departure = third.departure_from(second)
        self._steady = not departure
        unexplained = departure and not self._growing
        return f"two runs of one seed differ {departure}" if unexplained else None

    def sizes(self) -> str | None:
        for size in range(1, MAX_AGENTS + 1):
            self._play(f"in a team of {size}", [self._own] * size)
        return None

    def suites(self) -> str | None:
        for suite in self._suites:
            self._play(f"on the suite {suite.name}", suite=suite, limit=None)
        return None

    def partners(self) -> str | None:
        silent = {"policy": "greedy", "comm": "silent"}
        others: list[tuple[str, Entry, int]] = [
            ("a silent", silent, 1),
            ("an idle", _Idle, 0),
            ("an idle", _Idle, 1),
        ]
        for kind, other, seat in others:
            team = [other, self._own] if seat else [self._own, other]
            episode = self._play(f"as agent {seat}, beside {kind} partner", team)
            if _stuck(episode, seat) and not _stuck(self._first, seat):
                return f"{self.playing}: it only waited or spoke for {episode.stood[seat]} steps"
        return None

    def legal(self) -> str | None:
        if not self._refused:
            return None
        return f"{self._refused[0]} ({len(self._refused)} failed in all)"

    def forgets(self) -> str | None:
        if self._growing:
            return f"each episode changes {', '.join(self._growing)}"
        if self._steady and (departure := self._play().departure_from(self._first)):
            self._steady = False
            return f"played first and played last, one episode's runs differ {departure}"
        return None

    def copies(self) -> str | None:
        episode = self._play("when it is copied", copy_at=_COPY_AT)
        PackedTeam.of(episode.team)
        for copy in episode.copies:
            with process_restored():
                self._finish(copy)
            if self._steady and (departure := copy.departure_from(episode)):
                return f"a copy made at step {_COPY_AT} and its original differ {departure}"
        return None

    def _play(
        self,
        playing: str = "in a team of 2",
        team: Sequence[Entry] = (),
        suite: Suite | OwnSuite = SUITES["household"],
        limit: int | None = _SHORT,
        trace: bool = False,
        copy_at: int | None = None,
    ) -> Watched:
        self.playing, team = playing, team or [self._own] * 2
        members = Team.of(team, settings=settings_from({"rules.max_steps": limit}, self._settings))
        self._limit.restart()
        with process_restored():  # unseeded, or a draw from `random` would go unnoticed
            episode = Watched(suite.scenario(0), members, copy_at)
            self.begun = True
            self._finish(episode, trace)
        if self._acts:
            self._refused += [text for agent, text in episode.refused if team[agent] is self._own]
        return episode

    def _finish(self, episode: Watched, trace: bool = False) -> None:
        recorder = Recorder(episode.world, episode.agents) if trace else None
        while not episode.over:
            self._limit.restart()
            episode.step()
            if recorder and not episode.forfeited:
                recorder.record()
        result = episode.result()
        if recorder:
            recorder.finish(result.row())
        marks = (name for name in result.counts if name.startswith(NOT_FINITE))
        self._marks |= dict.fromkeys(repr(name.removeprefix(NOT_FINITE)) for name in marks)


_CHECKS: tuple[tuple[str, Callable[[_Trial], str | None], str], ...] = (
    (
        "runs an episode",
        _Trial.runs,
        "Mend this first. The class is built with no arguments, and sets itself up in reset().",
    ),
    (
        "the same result for the same seed",
        _Trial.repeats,
        "Draw only from self.context.rng: not from random, numpy.random, the clock or id().",
    ),
    (
        f"1 to {MAX_AGENTS} agents",
        _Trial.sizes,
        "Do not count on one partner: mind.partners may be empty, or hold up to five.",
    ),
    (
        "every suite",
        _Trial.suites,
        "Allow for every kind of goal and house: `pce list` says what this suite adds.",
    ),
    (
        "a silent or idle partner",
        _Trial.partners,
        "A partner may never speak, move or come into sight. Wait only so long, then go on alone.",
    ),
    (
        "legal actions",
        _Trial.legal,
        "Test each action against mind.observation first, or let pce.SubgoalPolicy do the walking.",
    ),
    (
        "finite figures",
        _Trial.finite,
        "Count a ratio's two parts apart, and pass neither NaN nor infinity to context.count().",
    ),
    (
        "nothing carried over between episodes",
        _Trial.forgets,
        "Keep state on self, and create it in reset(): not in a class attribute or a global.",
    ),
    (
        "can be copied and pickled",
        _Trial.copies,
        "Keep all state on self, as plain data: no generator, lock, open file or closure.",
    ),
)


def _suites(given: Suites) -> list[Suite | OwnSuite]:
    """By default those of version 0.1.0, so that a policy that passed there still passes."""
    if given == "all":
        return list(SUITES.values())
    if not (names := listed(FIRST_SUITES if given is None else given)):
        raise InputError("suite: name at least one.")
    return [suite_named(name.strip() if isinstance(name, str) else name) for name in names]


def _subject(name: Subject) -> type[Part]:
    group: Group = "policy"
    if isinstance(name, str) and not (":" in name or name.endswith(".py")):
        names = [*registered("policy"), *registered("strategy")]
        if name not in names:
            raise InputError(f"unknown policy or strategy {name!r}. {suggest(name, names)}")
        group = "policy" if name in registered("policy") else "strategy"
    return resolve(name, group, (Policy, Strategy))


def _stuck(episode: Watched, seat: int) -> bool:
    has_work = episode.stood[seat] >= _STUCK and episode.agents[seat].mind.options() != [WAITING]
    return has_work and not episode.world.success


def _described(error: BaseException) -> str:
    """The error, and the last line of the user's own code that led to it."""
    # In an editable install, the world and the built-in policies may lie beside the package.
    packages = (*pce.__path__, *pce.envs.__path__, *import_module("pce.agents").__path__)
    ours = (*packages, str(Path(json.__file__).parents[1]), "<")
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(ours)]
    own = [frame for frame in theirs if "site-packages" not in frame.filename]
    where = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return " ".join(f"{type(error).__name__}: {error}".split())[:400] + where
