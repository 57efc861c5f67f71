"""A team: for each member a policy, a strategy and settings, checked before anything runs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pce.envs.errors import InputError, suggest
from pce.envs.house import MAX_AGENTS
from pce.envs.world import Privilege, World
from pce.episodes.agent import Agent
from pce.mind.prior import NAMED_PRIORS, read_prior
from pce.person.orders import Steered
from pce.policy import Policy, Strategy
from pce.policy.isolation import SameFolder, own_briefing
from pce.policy.plugin_settings import own_settings, section_of
from pce.policy.registry import name_of, resolve
from pce.prompts.templates import is_brief, templates
from pce.settings import Settings, settings_from
from pce.words.readers import ModelReader, Reader, reader_named

#: A policy's name or class, or a mapping with `policy` and perhaps `comm` and `set`.
Entry = str | type[Policy] | Mapping[str, Any]
Comm = str | type[Strategy]

_ENTRY_FIELDS = ("policy", "comm", "set")


@dataclass(frozen=True, slots=True)
class Member:
    policy: type[Policy]
    strategy: type[Strategy]
    settings: Settings
    policy_name: str
    strategy_name: str
    reader: type[Reader] | None = None

    @property
    def privilege(self) -> Privilege | None:
        granted = {self.policy.privileged, self.strategy.privileged} - {None, False}
        return None if not granted else "pooled" if granted == {"pooled"} else "everything"


@dataclass(frozen=True, slots=True)
class Team:
    members: tuple[Member, ...]
    settings: Settings

    @staticmethod
    def of(
        team: Entry | Sequence[Entry],
        comm: Comm | Sequence[Comm] | None = None,
        settings: Settings | Mapping[str, Any] | None = None,
        folder: Path = Path(),
    ) -> Team:
        """Resolve names. `comm` is one strategy for all, or one for each; a member's own wins.

        The path in a `file.py:Class` starts from `folder`.
        """
        tree = settings_from(settings)
        entries, comms = listed(team), listed(comm)
        if not 1 <= len(entries) <= MAX_AGENTS:
            raise InputError(f"team: a team has 1 to {MAX_AGENTS} members, not {len(entries)}.")
        if len(comms) not in (1, len(entries)):
            raise InputError(
                f"comm: {len(comms)} strategies for {len(entries)} members. "
                "Give one for all, or one for each."
            )
        size = tree.team_size or len(entries)
        if absent := [agent for agent in tree.agents if not 0 <= agent < size]:
            raise InputError(f"agents.{absent[0]}: this team's members are 0 to {size - 1}.")
        members = [
            _member(agent, entries[agent % len(entries)], comms[agent % len(comms)], tree, folder)
            for agent in range(size)
        ]
        return Team(tuple(members), tree)

    @property
    def privileges(self) -> list[Privilege | None]:
        return [member.privilege for member in self.members]

    def agent(self, index: int, world: World, seat: int | None = None) -> Agent:
        """A fresh agent for member `index`. Its number in the world is `seat`, or the same."""
        member = self.members[index]
        briefing = own_briefing(world.briefing(index if seat is None else seat))
        with SameFolder():
            parts = member.policy(), member.strategy()
            reader = member.reader() if member.reader else None
            return Agent(briefing, *parts, member.settings, world.streams, reader)


def refuse_unread(teams: Iterable[Team]) -> None:
    """Refuse a `plugins.NAME` that nobody whom it is set for reads, in any of these teams."""
    given: dict[tuple[str, str], None] = {}
    read: dict[str, set[str]] = {}
    for team in teams:
        for agent, member in enumerate(team.members):
            parts = member.policy, member.strategy, member.reader
            names = {name for part in parts if part and (name := section_of(part))}
            for scope in ("", f"agents.{agent}."):
                read.setdefault(scope, set()).update(names)
            for name, values in member.settings.plugins.items():
                shared = values == team.settings.plugins.get(name)
                given["" if shared else f"agents.{agent}.", name] = None
    for scope, name in given:
        if name not in read[scope]:
            hint = (
                suggest(name, read[scope])
                if read[scope]
                else "A plug-in declares its settings in a nested class Settings."
            )
            raise InputError(f"{scope}plugins.{name}: no policy or strategy here reads it. {hint}")


def listed(value: Any) -> list[Any]:
    """A list, from a list, from `a,b`, or from one item."""
    if isinstance(value, str):
        return value.split(",")
    return list(value) if isinstance(value, Sequence) else [value]


def _member(agent: int, entry: Entry, comm: Comm | None, tree: Settings, folder: Path) -> Member:
    fields: Mapping[str, Any] = entry if isinstance(entry, Mapping) else {"policy": entry}
    if unknown := [name for name in fields if name not in _ENTRY_FIELDS]:
        raise InputError(
            f"team[{agent}].{unknown[0]}: unknown name. {suggest(unknown[0], _ENTRY_FIELDS)}"
        )
    if "policy" not in fields:
        raise InputError(f"team[{agent}].policy: this field is missing.")
    policy = resolve(fields["policy"], "policy", Policy, folder)
    settings = tree.member(agent, fields.get("set"))
    usual = "policy" if policy.uses_model(settings) else "confident"
    speaker = next(n for n in (fields.get("comm"), comm, policy.comm, usual) if n is not None)
    if issubclass(policy, Steered):  # no strategy speaks for a person
        speaker = "policy"
    strategy = resolve(speaker, "strategy", Strategy, folder)
    if policy.uses_model(settings):
        if not settings.llm.model:
            raise InputError(
                f"team[{agent}]: {name_of(fields['policy'])} needs a model here. "
                "Name one with --model NAME, or with the setting llm.model."
            )
        templates(settings.llm.prompts)
        if "reader" not in settings.talk.model_fields_set and not is_brief(settings.llm.prompts):
            settings = settings_from(settings, {"talk.reader": "rules"})
    reader = reader_named(settings.talk.reader, folder)
    if reader is ModelReader and not settings.llm.model:
        raise InputError(
            f"team[{agent}]: talk.reader=model needs a model. "
            "Name one with --model NAME, or with the setting llm.model."
        )
    for part in filter(None, (policy, strategy, reader)):
        own_settings(part, settings)
    if settings.belief.prior not in NAMED_PRIORS:
        read_prior(settings.belief.prior)
    return Member(policy, strategy, settings, name_of(fields["policy"]), name_of(speaker), reader)
