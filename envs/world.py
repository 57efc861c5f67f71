"""The world: state, rules, sight and bus, behind one `step`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from pce.envs.actions import WAIT, Action, Move, Open, Wait
from pce.envs.bus import Bus, Dispatch, rounds_of
from pce.envs.chart import Chart, named_in_text, pieces_in
from pce.envs.errors import InputError, whole
from pce.envs.house import MAX_AGENTS, OUTSIDE, Room
from pce.envs.messages import Message
from pce.envs.rules import advance
from pce.envs.scenario import Briefing, Level, Role, Scenario
from pce.envs.settings import Channel, Rules, WorldSettings, nested, validated
from pce.envs.sight import Observation, Sight
from pce.envs.state import State
from pce.envs.streams import Streams
from pce.envs.suites.tasks import USUAL_FAMILY

T = TypeVar("T")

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
        if settings is not None:
            given = {"rules": dict(rules), "channel": dict(channel)}
            tree = validated(WorldSettings, nested(given, settings), "settings")
            rules, channel = tree.rules, tree.channel
        self._private = (rules.goals or scenario.goals) == "private"
        scenario.check_team(team_size, self._private)
        self.scenario, self.team_size, self.channel = scenario, team_size, channel
        self.max_steps = rules.max_steps or scenario.max_steps
        self.miss_rate = scenario.miss_rate if rules.miss_rate is None else rules.miss_rate
        self.streams = Streams(whole(seed, "seed"), whole(repeat, "repeat"), scenario.name)
        self._privileges = [*privileges, *[None] * (team_size - len(privileges))]

        team = range(team_size)
        self.roles = tuple(self._role(agent, rules) for agent in team)
        rates = [role.abilities.miss_rate or 0.0 for role in self.roles]
        self.state = State(scenario, [self._start(agent) for agent in team])
        for agent in team:
            if rates[agent] and self._privileges[agent] != "everything":
                self.state.noticed[agent] = bytearray(len(scenario.objects))
        self._eyes = [self.streams.of("sight", agent) for agent in team] if any(rates) else []
        self._sight = Sight(scenario, rates, self._eyes)
        #: By agent, for those who are told only the rooms.
        self.charts = {a: Chart(scenario) for a in team if self.roles[a].briefing == "rooms"}
        self._briefings = [self._first_briefing(agent) for agent in team]
        self._latest = list(self._briefings)
        self._placed: dict[
            tuple[int, int], tuple[frozenset[int], tuple[object, ...]]
        ] = {}  # by a message's sender and step
        self._bus = Bus(channel, scenario.house, self.streams)
        self._rng = self.streams.of("world")
        self._speaking = [0] * team_size
        self._rooms = [OUTSIDE] * team_size

        self.progress = self.state.progress(scenario)
        self.actions: list[Action] = [WAIT] * team_size
        self.dispatches: list[Dispatch] = []
        self._in_rounds: list[Dispatch] = []  # of the coming step
        self.observations = self._observe([None] * team_size)

    @property
    def success(self) -> bool:
        return self.progress == 1

    @property
    def over(self) -> bool:
        return self.progress == 1 or self.state.step >= self.max_steps

    def briefing(self, agent: int) -> Briefing:
        """What an agent is told before the first step."""
        return self._briefings[agent]

    def true(self, agent: int, value: T) -> T:
        """An agent's action, claim or record, in terms of the scenario's own records."""
        return chart.true(value) if (chart := self.charts.get(agent)) else value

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
        for agent, chart in self.charts.items():
            if isinstance(actions[agent], Action) and not isinstance(actions[agent], Move | Wait):
                actions[agent] = chart.true(actions[agent])
        self.actions, self.dispatches, self._in_rounds = actions, self._in_rounds, []
        if talking or any(speaking):
            self._speak(turns)
        failures = advance(self.scenario, state, actions, self._rng)
        if state.changed:
            self._sight.forget(state.changed)
            self.progress = state.progress(self.scenario)
        self.observations = self._observe(failures)
        return self.observations

    def say(self, sender: int, message: Message, round: int) -> Dispatch:
        """Send a message in one of the rounds before a step.

        Those whom it reached may be told at once. It is also in their next observations.
        """
        if round not in range(rounds_of(self.channel)):
            raise ValueError(f"this channel has no round {round}. See channel.rounds.")
        self._check(sender, message)
        dispatch = self._send(sender, message)._replace(arrival=self.state.step, round=round)
        self._in_rounds.append(dispatch)
        return dispatch

    def reseed(self, branch: int) -> list[np.random.Generator]:
        """Draw races, misses and losses from other streams from now on, and return those."""
        self.streams = streams = replace(self.streams, branch=branch)
        self._rng = streams.of("world")
        self._eyes[:] = [streams.of("sight", agent) for agent in range(len(self._eyes))]
        return [self._rng, *self._eyes, self._bus.reseed(streams)]

    def _speak(self, turns: Sequence[Turn]) -> None:
        """Send the new messages, and let whoever is still speaking wait."""
        speaking = self._speaking
        for agent, (_, message) in enumerate(turns):
            if message is not None and not speaking[agent]:
                self.dispatches.append(self._send(agent, message))
                speaking[agent] = self.channel.cost
            if speaking[agent]:
                speaking[agent] -= 1
                self.actions[agent] = WAIT

    def _send(self, sender: int, message: Message) -> Dispatch:
        step = self.state.step
        dispatch = self._bus.send(sender, self.true(sender, message), step, self.state.cell)
        if self.charts:
            placed, worded = self._told(sender, dispatch.message)
            before, more = self._placed.get((sender, step), ((), ()))
            self._placed[sender, step] = placed.union(before), (*more, *worded)
        return dispatch

    def _told(self, sender: int, message: Message) -> tuple[frozenset[int], tuple[object, ...]]:
        """To name a piece tells where it stands, if the sender knows. So it is in free text."""
        worded = named_in_text(message, self.scenario)
        if chart := self.charts.get(sender):
            worded = tuple(record for record in worded if chart.knows(record))
            return chart.placed_in((message, worded)), worded
        return frozenset(piece.id for piece in pieces_in((message, worded))), worded

    def _sources(self, agent: int) -> Sequence[int]:
        """The agents whose briefings an agent gets: a telepath gets its partners' too."""
        return range(self.team_size) if self._privileges[agent] == "pooled" else (agent,)

    def _role(self, agent: int, rules: Rules) -> Role:
        scenario, sources = self.scenario, self._sources(agent)
        levels = {scenario.briefing[a] if a < len(scenario.briefing) else "house" for a in sources}
        sees_all = self._privileges[agent] == "everything"
        level: Level = "places" if "places" in levels else "house"
        if (
            rules.briefing == "rooms" or (not rules.briefing and levels == {"rooms"})
        ) and not sees_all:
            level = "rooms"
        abilities = scenario.abilities_of(agent)
        if abilities.miss_rate is None or rules.miss_rate is not None:
            abilities = replace(abilities, miss_rate=self.miss_rate)
        return Role(
            abilities, level, sees_all or scenario.told(sources, self._private) == scenario.goal
        )

    def _first_briefing(self, agent: int) -> Briefing:
        scenario, role, sources = self.scenario, self.roles[agent], self._sources(agent)
        lists = [told for source, told in enumerate(scenario.known) if source in sources]
        lists += [scenario.objects] if role.briefing == "places" else []
        known = tuple((o, scenario.places[o.index]) for o in dict.fromkeys(chain(*lists)))
        goal = scenario.goal if role.knows_goal else scenario.told(sources, self._private)
        briefing = Briefing(
            agent,
            self.team_size,
            scenario.house,
            scenario.objects,
            goal,
            known,
            self.max_steps,
            role.abilities.miss_rate or 0.0,
            self.channel,
            self.roles,
            None if role.knows_goal else scenario.family or USUAL_FAMILY,
        )
        if chart := self.charts.get(agent):
            chart.learn(goal)
            chart.learn(known, [piece.id for piece in pieces_in(known)])
            chart.redraw()
            return chart.briefing(replace(briefing, goal=chart.own(goal), known=chart.own(known)))
        return briefing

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
        if "pooled" in self._privileges:
            observations = self._pool(observations)
        #: The observations in terms of the scenario's own records.
        self.true_observations = observations
        if self.charts:
            return [self._charted(agent, seen) for agent, seen in enumerate(observations)]
        return observations

    def _charted(self, agent: int, seen: Observation) -> Observation:
        if (chart := self.charts.get(agent)) is None:
            return seen
        for heard in seen.messages:
            chart.hear(heard, *self._placed[heard.sender, heard.step])
        for look in (seen, *seen.pooled):
            chart.see(look)
        chart.redraw()
        own, latest = chart.observation(seen), self._latest[agent]
        if chart.house is latest.house and chart.objects is latest.objects:
            return own
        self._latest[agent] = chart.briefing(latest)
        return own._replace(briefing=self._latest[agent])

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
