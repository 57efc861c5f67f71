"""Between a learner and the world: observations become numbers, and numbers become turns."""

import operator
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from pce.envs.abilities import HAND_COUNT
from pce.envs.actions import Action
from pce.envs.errors import InputError
from pce.envs.house import MAX_AGENTS, OUTSIDE
from pce.envs.rl import extension
from pce.envs.rl.action_space import (
    FIRST_TOPIC,
    STEPS,
    Offer,
    around,
    choices,
    goes_along,
    mask_of,
    offers,
    walks,
)
from pce.envs.rl.memory import Memory
from pce.envs.rl.observation_table import (
    CODE,
    FLAGS,
    HALFWAY,
    ROWS,
    WAY,
    ObservationTable,
    Ranking,
    Vector,
    ways,
)
from pce.envs.rl.speech import TOPICS, Speech
from pce.envs.scenario import CARRIER_SIZE, Briefing
from pce.envs.settings import Channel
from pce.envs.sight import Observation
from pce.envs.world import Turn

# Where each part of the vector begins. docs/reference/spaces.md lists what is in them.
TIME, SPEAKING, PROGRESS, HANDS, PACKED, CARRIER, SEATED, NEWS = range(8)
NUMBER = NEWS + len(TOPICS)
PARTNERS, PARTNER = NUMBER + MAX_AGENTS, 6
WAYS = PARTNERS + (MAX_AGENTS - 1) * PARTNER
TABLE = WAYS + ROWS * WAY
SIZE = TABLE + ROWS * (FLAGS + CODE)

Encoded = dict[str, NDArray[Any]]
_Shown = tuple[Vector, int, NDArray[np.int8]]  # ways, legal actions as bits, and their mask
_TURNS = tuple(map(Turn, STEPS))


def action_space(channel: Channel, extended: bool) -> spaces.Discrete[Any]:
    return spaces.Discrete(len(choices(channel.cost == 0, extended)))


def observation_space(channel: Channel, extended: bool) -> spaces.Space[Any]:
    return spaces.Dict(
        observation=spaces.Box(-1, 1, (SIZE + extended * extension.SIZE,), np.float32),
        action_mask=spaces.Box(0, 1, (len(choices(channel.cost == 0, extended)),), np.int8),
    )


class Encoder:
    """One agent's translator for one episode. It knows only the briefing and what it is shown.

    Call `observe` with every observation, in order, and `turn` with the action chosen for it.
    `extended` says whether to use the longer spaces. Left out, they are used if the briefing shows
    an unknown house, a private goal, unusual abilities or a heavy object.
    """

    def __init__(self, briefing: Briefing, extended: bool | None = None) -> None:
        self.briefing = briefing
        self.extended = briefing.uses_additions if extended is None else extended
        self.memory = Memory(briefing)
        self.ranking = Ranking()
        self._table, self._ways = ObservationTable(self.memory), ways(briefing.house)
        self._walks = walks(briefing.house)
        self._around: dict[int, set[int]] = {}  # by cell: those from which it is within reach
        self._free_speech = briefing.channel.cost == 0
        self._choices = choices(self._free_speech, self.extended)
        self._speech = Speech(self.memory, self.extended) if briefing.team_size > 1 else None
        self._vector: Vector = np.zeros(SIZE, np.float32)
        self._vector[NUMBER + briefing.agent] = 1
        self._vector[PARTNERS:WAYS:PARTNER][: briefing.team_size - 1] = 1

        # These hold until the memory learns something. Sets of actions are kept as bits.
        self._routes = np.zeros(ROWS, np.intp)
        self._offers: list[Offer] = []
        self._verbs: dict[int, int] = {}  # by the cell that must be in reach
        self._topics: list[int] = []
        self._topic_bits = 0
        self._led = False
        self._shown: dict[int, _Shown] = {}  # by the agent's cell

        self._step, self._cell, self._legal = 0, 0, 1

    def observe(self, observation: Observation) -> Encoded:
        """The next observation, as `{"observation": vector, "action_mask": mask}`."""
        self._step = step = observation.step
        self._cell = cell = observation.me.cell
        if self.memory.update(observation):
            self._refresh(observation)
        way, self._legal, mask = self._shown.get(cell) or self._show(cell)
        vector, limit = self._vector.copy(), self.briefing.max_steps
        vector[WAYS:TABLE] = way
        vector[TIME] = step / limit if step < limit else 1
        if observation.partners or observation.messages:
            self._add_partners(vector, observation)
        if observation.speaking:
            vector[SPEAKING] = self._legal = 1
            mask = mask_of(self._legal, self._free_speech, self.extended)
        if self.extended:
            seen = self.memory, observation, self.ranking, self._topics, self._ways[cell]
            vector = np.concatenate([vector, extension.extension(*seen)])
        return {"observation": vector, "action_mask": mask.copy()}

    def mask(self) -> NDArray[np.bool_]:
        """Which actions are legal after the last observation."""
        return mask_of(self._legal, self._free_speech, self.extended).astype(bool)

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
        if not self._legal >> verb & 1:
            verb = 0
        turn = _TURNS[verb] if verb < len(_TURNS) else Turn(self._meaning(verb))
        if topic is None or not self._speech or not self._legal >> FIRST_TOPIC + topic & 1:
            return turn
        message = self._speech.say(topic, self.ranking, self._step, self._cell)
        self._find_topics(self._speech)
        return Turn(turn.action, message)

    def _refresh(self, observation: Observation) -> None:
        memory, me, vector = self.memory, observation.me, self._vector
        if memory.briefing.house is not self.briefing.house:
            self._table, self._ways = ObservationTable(memory), ways(memory.briefing.house)
        self.briefing, self._led = memory.briefing, goes_along(observation)
        self.ranking, vector[TABLE:], self._routes = self._table.fill(observation)
        self._offers, self._verbs, self._shown = offers(memory, observation), {}, {}
        for verb, _, there in self._offers:
            self._verbs[there] = self._verbs.get(there, 0) | 1 << verb
        for there in self._verbs.keys() - self._around.keys() - {OUTSIDE}:
            self._around[there] = around(self.briefing.house, there)
        total = sum(predicate.count for predicate in memory.stated)
        vector[PROGRESS] = sum(memory.met[: len(memory.stated)]) / (total or 1)
        vector[HANDS] = len(me.hands) / HAND_COUNT
        vector[PACKED] = min(len(me.packed) / CARRIER_SIZE, 1)
        vector[CARRIER] = any(obj.carrier for obj in me.hands)
        vector[SEATED] = me.seat is not None
        if self._speech:
            self._find_topics(self._speech)

    def _show(self, cell: int) -> _Shown:
        way = self._ways[cell].take(self._routes, 0).ravel()
        legal = (1 if self._led else self._walks[cell]) | self._topic_bits
        for there, verbs in self._verbs.items():
            if there == OUTSIDE or cell in self._around[there]:
                legal |= verbs
        shown = self._shown[cell] = way, legal, mask_of(legal, self._free_speech, self.extended)
        return shown

    def _find_topics(self, speech: Speech) -> None:
        self._topics = topics = speech.topics(self.ranking, self._step, self._cell)
        self._shown = {}
        self._topic_bits = sum(1 << FIRST_TOPIC + topic for topic in topics)
        self._vector[NEWS:NUMBER] = [topic in topics for topic in range(len(TOPICS))]

    def _meaning(self, verb: int) -> Action:
        return next(
            action
            for offered, action, there in self._offers
            if offered == verb and (there == OUTSIDE or self._cell in self._around[there])
        )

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
