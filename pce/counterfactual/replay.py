"""A trace's episode, played again. The trace itself picks no code, no server and no key."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from pce.behaviour import ADDED_SETTINGS, BRIEF
from pce.envs.bus import Dispatch
from pce.envs.errors import InputError
from pce.envs.formats import scenario_from_data
from pce.envs.parsing.fields import printable
from pce.envs.settings import dotted, nested, validated
from pce.episodes.episode import Episode
from pce.episodes.team import Team
from pce.episodes.trace import Recorder, Trace, shaping
from pce.llm.settings import INCIDENTAL
from pce.person.orders import Order
from pce.policy.registry import Group, name_of, registered
from pce.settings import MemberSettings, Settings, settings_from
from pce.words.readers import BUILT_IN

STAND_IN = "greedy"

# What says where things are kept and what may be spent, and so leaves the episode as it was.
_CHANGEABLE = (
    *("belief.prior", "llm.prompts", "llm.base_url"),
    *(f"llm.{name}" for name in sorted(INCIDENTAL - {"cache"})),
    *("cap.tokens", "cap.money", "cap.requests_per_minute"),
)


@dataclass(frozen=True, slots=True)
class Permissions:
    """What the user allows a rerun."""

    plugins: Sequence[str | type]
    settings: Mapping[str, Any] | None
    call_model: bool

    def __post_init__(self) -> None:
        settings_from(self.settings)
        for name in dotted(nested(self.settings)):
            if not f".{name}".endswith(tuple(f".{setting}" for setting in _CHANGEABLE)):
                raise InputError(
                    f"{name}: a rerun keeps the trace's settings. Only these can be set: "
                    f"{', '.join(_CHANGEABLE)}."
                )


class _RecordedRow(BaseModel, strict=True, defer_build=True):
    seed: int
    repeat: int
    team: list[str]
    comm: list[str]


class _RecordedClaim(BaseModel, defer_build=True):
    text: str


class _RecordedMessage(BaseModel, defer_build=True):
    sender: int
    claims: list[_RecordedClaim]
    reached: list[int]


class _RecordedStep(BaseModel, defer_build=True):
    """What a rerun has to match. Confidences are left out: their last digits vary by machine."""

    messages: list[_RecordedMessage]
    changes: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Fork:
    """A message, and the episode as it was just before."""

    sent: Dispatch
    before: Episode
    fixed: Sequence[object]  # parts that never change, and would take most of a copy's time

    def branch(self) -> Episode:
        """A copy to play on. From the next step, `STAND_IN` takes the place of each person."""
        episode = _copied(self.before, self.fixed)
        for person in episode.people.values():
            person.hand_over(registered("policy")[STAND_IN].load()(), episode.world.state.step)
        return episode


def forks(trace: Trace, permissions: Permissions) -> list[Fork]:
    """One for each message, once the whole rerun has matched the trace."""
    row = validated(_RecordedRow, trace.row, "row")
    scenario = scenario_from_data(trace.scenario, "scenario")
    episode = Episode(scenario, _team(trace, row, permissions), row.seed, row.repeat)
    recorder, found = Recorder(episode.world, episode.agents), list[Fork]()
    house, team = scenario.house, episode.team
    fixed: list[object] = [team, *(member.settings for member in team.members)]
    fixed += [*scenario.objects, *house.places, *house.furniture, *house.rooms]
    for agent, person in episode.people.items():
        person.script = _orders(trace, agent)
        fixed.append(person.script)
    for number, written in enumerate(trace.steps):
        step = validated(_RecordedStep, written, f"steps[{number}]")
        fixed += [part for seen in episode.world.observations for part in (seen, seen.view)]
        before = _copied(episode, fixed) if step.messages else episode
        if episode.over:
            raise _departure(number)
        try:
            episode.step()
        except InputError:
            if episode.people:  # an order is missing, or makes no sense here
                raise _departure(number) from None
            raise
        if episode.forfeited or _RecordedStep.model_validate(recorder.record()) != step:
            raise _departure(number)
        found += [Fork(s, before, fixed) for s in episode.world.dispatches if s.message.claims]
    if not (episode.over or episode.people):  # a person may give up at any step
        episode.step()  # a trace ends before the step in which a policy gave up
        if not episode.forfeited:
            raise _departure(len(trace.steps))
    return found


def _orders(trace: Trace, agent: int) -> dict[int, list[Order]]:
    """A person's orders, by step."""
    try:
        notes = [step["turns"][agent].get("notes", ()) for step in trace.steps]
        return {
            step: [Order.model_validate(note["order"]) for note in own if "order" in note]
            for step, own in enumerate(notes)
        }
    except (AttributeError, LookupError, TypeError, ValueError):
        raise InputError(f"its record of the orders of agent {agent} is damaged.") from None


def _copied(episode: Episode, fixed: Sequence[object]) -> Episode:
    try:
        return deepcopy(episode, {id(part): part for part in (*fixed, *episode.exchanges)})
    except TypeError as error:
        raise InputError(
            f"a policy or a strategy cannot be copied: {error}. Give it a __deepcopy__ method."
        ) from None


def _departure(step: int) -> InputError:
    return InputError(
        f"the rerun departs from the trace at step {step}. The trace comes from another version "
        "of pce, from other code, files or replies, or from a policy that does not draw from "
        "context.rng alone. Run the episode again for a fresh trace."
    )


def _team(trace: Trace, row: _RecordedRow, permissions: Permissions) -> Team:
    if not 0 < len(trace.settings) == len(row.team) == len(row.comm):
        raise InputError("settings: there should be one entry for each member of row.team.")
    given = settings_from(permissions.settings)
    written = [nested(ADDED_SETTINGS, settings) for settings in trace.settings]
    members = list(_members(written, row, permissions, given))
    shared = {name: written[0].get(name, {}) for name in ("rules", "channel")}
    team = Team.of(members, settings=settings_from(shared, given))
    for member in team.members:
        team.settings.cap.check(member.settings.llm)
    return team


def _members(
    settings: Sequence[object], row: _RecordedRow, permissions: Permissions, given: Settings
) -> Iterator[dict[str, Any]]:
    sections = set(MemberSettings.model_fields)
    for agent, written in enumerate(settings):
        recorded, own = validated(Settings, written, f"settings[{agent}]"), given.member(agent)
        if recorded.llm.prompts is None:
            recorded = settings_from(recorded, {"llm.prompts": BRIEF})
        if permissions.call_model and recorded.llm.model and not own.llm.base_url:
            raise InputError(
                "--call-model needs the server's address too, since a trace's own is never "
                "contacted. Give it with --base-url URL."
            )
        if (reader := recorded.talk.reader) not in BUILT_IN:
            reader = _allowed(reader, "reader", permissions.plugins)  # type: ignore[assignment]
        yield {
            "policy": _allowed(row.team[agent], "policy", permissions.plugins),
            "comm": _allowed(row.comm[agent], "strategy", permissions.plugins),
            "set": nested(
                {name: tree for name, tree in shaping(recorded).items() if name in sections},
                own.model_dump(include=sections, exclude_unset=True),
                {"llm.cache": "on" if permissions.call_model else "replay"},
                {"talk.reader": reader},
            ),
        }


def _allowed(name: str, group: Group, plugins: Sequence[str | type]) -> str | type:
    """A built-in name, or else the user's own words for the class, whose file may have moved."""

    def class_in(name: str) -> str:
        return name.rpartition(":")[2]

    point = None if group == "reader" else registered(group).get(name)
    if point and point.module.startswith("pce."):
        return name
    exact = [plugin for plugin in plugins if name_of(plugin) == name]
    alike = [plugin for plugin in plugins if class_in(name_of(plugin)) == class_in(name)]
    if exact or alike:
        return (exact or alike)[0]
    words = printable(shlex.quote((name if point or ":" in name else f"FILE.py:{name}")[:200]))
    raise InputError(
        f"its {group} {name[:200]!r} is not built in, and a trace never runs code. "
        f"If you trust that code, name it with --plugin {words}"
    )
