"""Between a learner and the world: observations become numbers, and numbers become turns."""

import operator
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from pce.envs.actions import WAIT, Action
from pce.envs.errors import InputError
from pce.envs.house import DIRECTIONS, MAX_AGENTS
from pce.envs.messages import Message
from pce.envs.rl import speech
from pce.envs.rl.controls import STEPS, VERBS, Offer, choices, offers
from pce.envs.rl.memory import Memory
from pce.envs.rl.rows import CODE, FLAGS, HALFWAY, ROWS, WAY, Ranking, Table, Vector, ways
from pce.envs.scenario import CARRIER_SIZE, HAND_COUNT, Briefing
from pce.envs.settings import Channel
from pce.envs.sight import Observation
from pce.envs.world import Turn

# Where each part of the vector begins. docs/environments.md lists what is in them.
TIME, SPEAKING, PROGRESS, HANDS, PACKED, CARRIER, SEATED, NEWS = range(8)
NUMBER = NEWS + len(speech.TOPICS)
PARTNERS, PARTNER = NUMBER + MAX_AGENTS, 6
TABLE = PARTNERS + (MAX_AGENTS - 1) * PARTNER
SIZE = TABLE + ROWS * (WAY + FLAGS + CODE)
_WAYS = np.arange(TABLE, SIZE).reshape(ROWS, -1)[:, :WAY].copy()

Encoded = dict[str, NDArray[Any]]
Mask = NDArray[np.int8]


def action_space(channel: Channel) -> spaces.Discrete[Any]:
    return spaces.Discrete(len(choices(channel)))


def observation_space(channel: Channel) -> spaces.Dict:
    return spaces.Dict(
        observation=spaces.Box(-1, 1, (SIZE,), np.float32),
        action_mask=spaces.Box(0, 1, (len(choices(channel)),), np.int8),
    )


class Encoder:
    """One agent's translator for one episode. It knows only the briefing and what it is shown.

    Call `observe` with every observation, in order, and `turn` with the action chosen for it.
    """

    def __init__(self, briefing: Briefing) -> None:
        self.briefing = briefing
        self.memory = Memory(briefing)
        self.ranking = Ranking()
        self._table, self._ways = Table(self.memory), ways(briefing.house)
        self._choices = choices(briefing.channel)
        self._moves: dict[int, dict[int, Action]] = {}  # by cell
        self._told: dict[str, set[object]] = {topic: set() for topic in speech.TOPICS}
        self._mask: Mask = np.zeros(len(self._choices), np.int8)

        # All these hold until the memory next learns something.
        self._vector: Vector = np.zeros(SIZE, np.float32)
        self._routes = np.zeros(ROWS, np.intp)
        self._offers: list[Offer] = []
        self._subjects: dict[str, set[object]] = {}  # by topic, if there is something to say
        self._options: dict[int, tuple[dict[int, Action], Mask]] = {}  # by cell

        self._step, self._legal = 0, dict[int, Action]()

    def observe(self, observation: Observation) -> Encoded:
        """The next observation, as `{"observation": vector, "action_mask": mask}`."""
        cell, self._step = observation.me.cell, observation.step
        if self.memory.update(observation):
            self._refresh(observation)
        vector = self._vector.copy()
        vector[TIME] = min(observation.step / self.briefing.max_steps, 1)
        vector[_WAYS] = self._ways[cell].take(self._routes, 0)
        if observation.partners or observation.messages:
            self._add_partners(vector, observation)
        if observation.speaking:
            vector[SPEAKING] = 1
            self._legal, self._mask = {0: WAIT}, np.eye(1, len(self._choices), dtype=np.int8)[0]
        else:
            self._legal, self._mask = self._options.get(cell) or self._find_options(cell)
        return {"observation": vector, "action_mask": self._mask.copy()}

    def mask(self) -> NDArray[np.bool_]:
        """Which actions are legal after the last observation."""
        return self._mask.astype(bool)

    def turn(self, action: SupportsIndex) -> Turn:
        """What an action's number means now. A verb or a topic that is masked does nothing."""
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < len(self._choices):
            last = len(self._choices) - 1
            raise InputError(f"action: give a whole number from 0 to {last}, not {action!r}.")
        verb, topic = self._choices[number]
        if topic is None or not self._mask[len(VERBS) + _TOPIC_NUMBERS[topic]]:
            return Turn(self._legal.get(verb, WAIT))
        self._told[topic] = self._subjects[topic]
        self._vector[NEWS + _TOPIC_NUMBERS[topic]] = 0
        ranking = self.ranking
        claims = speech.claims(topic, self.memory, ranking.objects, ranking.rooms, self._step)
        return Turn(self._legal.get(verb, WAIT), Message(tuple(claims)))

    def _refresh(self, observation: Observation) -> None:
        briefing, memory, me, vector = self.briefing, self.memory, observation.me, self._vector
        self.ranking, vector[TABLE:], self._routes = self._table.fill(observation)
        self._offers, self._options = offers(memory, observation), {}
        vector[PROGRESS] = sum(memory.met) / sum(p.count for p in briefing.goal)
        vector[HANDS] = len(me.hands) / HAND_COUNT
        vector[PACKED] = min(len(me.packed) / CARRIER_SIZE, 1)
        vector[CARRIER] = any(obj.carrier for obj in me.hands)
        vector[SEATED] = me.seat is not None
        vector[NUMBER + me.agent] = 1
        if briefing.team_size > 1:
            vector[PARTNERS : PARTNERS + (briefing.team_size - 1) * PARTNER : PARTNER] = 1
            subjects = speech.subjects(memory, self.ranking.objects, self.ranking.rooms)
            self._subjects = {
                topic: things
                for (topic, kind), things in zip(speech.TOPICS.items(), subjects, strict=True)
                if things and kind in briefing.channel.kinds
            }
            vector[NEWS:NUMBER] = [
                topic in self._subjects and not self._subjects[topic] <= told
                for topic, told in self._told.items()
            ]

    def _add_partners(self, vector: Vector, observation: Observation) -> None:
        house, me = self.briefing.house, observation.me

        def row(agent: int) -> int:
            return PARTNERS + (agent - (agent > me.agent)) * PARTNER

        x, y = house.xy(me.cell)
        for partner in observation.partners:
            start, (there_x, there_y) = row(partner.agent), house.xy(partner.cell)
            dx, dy = there_x - x, there_y - y
            vector[start + 1] = 1
            vector[start + 2] = dx / (abs(dx) + HALFWAY)
            vector[start + 3] = dy / (abs(dy) + HALFWAY)
            vector[start + 4] = len(partner.hands) / HAND_COUNT
        for heard in observation.messages:
            vector[row(heard.sender) + 5] = 1

    def _find_options(self, cell: int) -> tuple[dict[int, Action], Mask]:
        house = self.briefing.house
        if cell not in self._moves:
            self._moves[cell] = {0: WAIT} | {
                verb: STEPS[verb]
                for verb, (dx, dy) in enumerate(DIRECTIONS, 1)
                if house.neighbour(cell, dx, dy) is not None
            }
        legal = self._moves[cell].copy()
        for verb, action, there in self._offers:
            if verb not in legal and (there is None or house.reaches(cell, there)):
                legal[verb] = action
        topics = {None, *self._subjects}
        mask = bytes([verb in legal and topic in topics for verb, topic in self._choices])
        options = self._options[cell] = legal, np.frombuffer(mask, np.int8)
        return options


_TOPIC_NUMBERS = {topic: number for number, topic in enumerate(speech.TOPICS)}
