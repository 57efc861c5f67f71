"""The world: state, rules, sight and bus, behind one `step`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from pce.envs.actions import WAIT, Action, Open, Wait
from pce.envs.bus import Bus, Dispatch
from pce.envs.errors import InputError, whole
from pce.envs.house import MAX_AGENTS, OUTSIDE, Room
from pce.envs.messages import Message
from pce.envs.rules import advance
from pce.envs.scenario import Briefing, Scenario
from pce.envs.settings import Channel, Rules, WorldSettings, nested, validated
from pce.envs.sight import Observation, Sight
from pce.envs.state import State
from pce.envs.streams import Streams

#: What a ceiling is handed: its partners' observations, or the sight of the whole house.
Privilege = Literal["pooled", "everything"]


class Turn(NamedTuple):
    """What one agent does and says in one step."""

    action: Action = WAIT
    message: Message | None = None


class World:
    """One episode's world. It can be copied and pickled at any step.

    `observations`, `actions` (those really carried out) and `dispatches` describe the last step.
    `settings`, such as `{"channel.cost": 0}`, win over the ready-made `rules` and `channel`.
    """

    def __init__(
        self,
        scenario: Scenario,
        team_size: int = 2,
        *,
        seed: int = 0,
        repeat: int = 0,
        settings: Mapping[str, Any] | None = None,
        rules: Rules = Rules(),  # noqa: B008 (frozen)
        channel: Channel = Channel(),  # noqa: B008
        privileges: Sequence[Privilege | None] = (),
    ) -> None:
        if team_size not in range(1, MAX_AGENTS + 1):
            raise InputError(f"team_size: a team has 1 to {MAX_AGENTS} agents, not {team_size!r}.")
        scenario.check_team(team_size)
        if settings is not None:
            given = {"rules": dict(rules), "channel": dict(channel)}
            tree = validated(WorldSettings, nested(given, settings), "settings")
            rules, channel = tree.rules, tree.channel
        self.scenario, self.team_size, self.channel = scenario, team_size, channel
        self.max_steps = rules.max_steps or scenario.max_steps
        self.miss_rate = scenario.miss_rate if rules.miss_rate is None else rules.miss_rate
        self.streams = Streams(whole(seed, "seed"), whole(repeat, "repeat"), scenario.name)
        self._privileges = [*privileges, *[None] * (team_size - len(privileges))]

        team = range(team_size)
        self.state = State(scenario, [self._start(agent) for agent in team], not self.miss_rate)
        for agent in team:
            if self._privileges[agent] == "everything":
                self.state.noticed[agent] = bytearray([True]) * len(scenario.objects)
        self._eyes = [self.streams.of("sight", agent) for agent in team] if self.miss_rate else []
        self._sight = Sight(scenario, self.miss_rate, self._eyes)
        self._bus = Bus(channel, scenario.house, self.streams)
        self._rng = self.streams.of("world")
        self._speaking = [0] * team_size
        self._rooms = [OUTSIDE] * team_size

        self.progress = self.state.progress(scenario)
        self.actions: list[Action] = [WAIT] * team_size
        self.dispatches: list[Dispatch] = []
        self.observations = self._observe([None] * team_size)

    @property
    def success(self) -> bool:
        return self.progress == 1

    @property
    def over(self) -> bool:
        return self.progress == 1 or self.state.step >= self.max_steps

    def briefing(self, agent: int) -> Briefing:
        scenario = self.scenario
        pooling = self._privileges[agent] == "pooled"  # what its partners were told, too
        lists = scenario.known[: self.team_size] if pooling else scenario.known[agent : agent + 1]
        known = dict.fromkeys(obj for told in lists for obj in told)
        return Briefing(
            agent,
            self.team_size,
            scenario.house,
            scenario.objects,
            scenario.goal,
            tuple((obj, scenario.places[obj.index]) for obj in known),
            self.max_steps,
            self.miss_rate,
            self.channel,
        )

    def step(self, turns: Sequence[Turn]) -> list[Observation]:
        """Take one turn from each agent, and return what each then observes."""
        if len(turns) != self.team_size:
            raise ValueError(f"{self.team_size} agents need as many turns, not {len(turns)}")
        state, speaking = self.state, self._speaking
        actions: list[Action] = []
        talking = False
        for action, message in turns:
            if message is not None:
                self._check(len(actions), message)
                talking = True
            actions.append(action)
        self.actions, self.dispatches = actions, []
        if talking or any(speaking):
            self._speak(turns)
        failures = advance(self.scenario, state, actions, self._rng)
        if state.changed:
            self._sight.forget(state.changed)
            self.progress = state.progress(self.scenario)
        self.observations = self._observe(failures)
        return self.observations

    def reseed(self, branch: int) -> list[np.random.Generator]:
        """Draw races, misses and losses from other streams from now on, and return those."""
        self.streams = streams = replace(self.streams, branch=branch)
        self._rng = streams.of("world")
        self._eyes[:] = [streams.of("sight", agent) for agent in range(len(self._eyes))]
        return [self._rng, *self._eyes, self._bus.reseed(streams)]

    def _speak(self, turns: Sequence[Turn]) -> None:
        """Send the new messages, and let whoever is still speaking wait."""
        state, speaking = self.state, self._speaking
        for agent, (_, message) in enumerate(turns):
            if message is not None and not speaking[agent]:
                self.dispatches.append(self._bus.send(agent, message, state.step, state.cell))
                speaking[agent] = self.channel.cost
            if speaking[agent]:
                speaking[agent] -= 1
                self.actions[agent] = WAIT

    def _check(self, sender: int, message: object) -> None:
        if not isinstance(message, Message):
            raise TypeError(f"agent {sender}: say a Message, such as Message([Text('hello')]).")
        partners = [agent for agent in range(self.team_size) if agent != sender]
        if message.to is not None and message.to not in partners:
            raise InputError(
                f"Message.to: agent {sender} has no partner {message.to}. "
                f"Give one of {partners}, or None for everyone."
            )

    def _start(self, agent: int) -> int:
        house, starts = self.scenario.house, self.scenario.starts
        start = starts[agent] if agent < len(starts) else None
        if isinstance(start, int):
            return start
        cells = house.cells(start) if isinstance(start, Room) else np.flatnonzero(house.grid >= 0)
        return int(cells[self.streams.of("start", agent).integers(len(cells))])

    def _observe(self, failures: Sequence[str | None]) -> list[Observation]:
        state, sight, before = self.state, self._sight, self._rooms
        room_of = self.scenario.house.room_of
        rooms, bodies, observations = [], [], []
        for agent, cell in enumerate(state.cell):
            rooms.append(room_of[cell])
            bodies.append(sight.body(state, agent))
        self._rooms = rooms
        for agent, me in enumerate(bodies):
            room, failure = rooms[agent], failures[agent]
            looked = room != before[agent] or (
                isinstance(self.actions[agent], (Wait, Open)) and failure is None
            )
            if self._privileges[agent] == "everything":
                partners = (*bodies[:agent], *bodies[agent + 1 :])
                view = sight.everything(state)
            else:
                partners = ()
                for body in bodies:
                    if body is not me and rooms[body.agent] == room:
                        partners += (body,)
                view = sight.view(state, agent, looked, partners)
            heard = self._bus.collect(agent, state.step)
            speaking = self._speaking[agent]
            observations.append(
                Observation(state.step, me, partners, view, looked, heard, failure, speaking)
            )
        return self._pool(observations) if "pooled" in self._privileges else observations

    def _pool(self, own: list[Observation]) -> list[Observation]:
        """Give each telepath what its partners see, unless a partner sees everything."""
        shared = [
            seen._replace(messages=())
            for seen, privilege in zip(own, self._privileges, strict=True)
            if privilege != "everything"
        ]
        return [
            seen._replace(pooled=tuple(other for other in shared if other.me is not seen.me))
            if privilege == "pooled"
            else seen
            for seen, privilege in zip(own, self._privileges, strict=True)
        ]
