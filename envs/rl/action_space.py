"""A learner's actions: verbs that find their own object, so they mean the same in any house."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from pce.envs.abilities import HAND_COUNT
from pce.envs.actions import WAIT, Action, Grab, Move, Open, Put, PutIn, Sit, TurnOn, put
from pce.envs.goals import Placed, Sitting, TurnedOn
from pce.envs.house import DIRECTIONS, OUTSIDE, House, Place
from pce.envs.rl.memory import Memory
from pce.envs.rl.speech import TOPICS
from pce.envs.scenario import CARRIER_SIZE
from pce.envs.settings import Channel
from pce.envs.sight import Observation

MOVES = ("north", "east", "south", "west", "northeast", "southeast", "southwest", "northwest")
VERBS = (
    *("wait", *MOVES),
    *("open", "grab", "grab_carrier", "pack", "deliver", "drop_first", "drop_second"),
    *("turn_on", "sit"),
)
OPEN, GRAB, GRAB_CARRIER, PACK, DELIVER, DROP_FIRST, DROP_SECOND, TURN_ON, SIT = range(
    1 + len(MOVES), len(VERBS)
)
STEPS: tuple[Action, ...] = (WAIT, *(Move(dx, dy) for dx, dy in DIRECTIONS))

#: A verb's number, the action that it stands for, and the cell that must be in reach, or OUTSIDE.
Offer = tuple[int, Action, int]


@cache
def choices(free_speech: bool) -> tuple[tuple[int, int | None], ...]:
    """By action: the numbers of a verb and a topic. Free speech adds every pair of the two."""
    verbs, topics = range(len(VERBS)), range(len(TOPICS))
    pairs = [(verb, topic) for topic in topics for verb in verbs[1:]] if free_speech else []
    return (*((verb, None) for verb in verbs), *((0, topic) for topic in topics), *pairs)


def action_names(channel: Channel) -> tuple[str, ...]:
    return tuple(
        VERBS[verb] if topic is None else f"{VERBS[verb]}+{TOPICS[topic]}".removeprefix("wait+")
        for verb, topic in choices(channel.cost == 0)
    )


@lru_cache(maxsize=1 << 14)
def mask_of(legal: int, free_speech: bool) -> NDArray[np.int8]:
    """The mask for a set of verbs and topics, given as one bit for each of the first actions."""
    return np.array(
        [
            legal >> verb & 1 and (topic is None or legal >> len(VERBS) + topic & 1)
            for verb, topic in choices(free_speech)
        ],
        np.int8,
    )


def walks(house: House) -> list[int]:
    """By cell: one bit for waiting, and one for each move that no wall blocks."""
    free = house.routes.moves != np.arange(house.grid.size)
    bits: list[int] = (1 + (2 << np.arange(len(DIRECTIONS))) @ free).tolist()
    return bits


def around(house: House, cell: int) -> set[int]:
    """The cells from which a cell is within reach."""
    routes = house.routes
    return set((routes.steps[routes.row_of[cell]] == 0).nonzero()[0].tolist())


def offers(memory: Memory, observation: Observation) -> list[Offer]:
    """What the verbs could mean in this room. Of those in reach, a verb takes the first."""
    me, view = observation.me, observation.view
    house, goal = memory.briefing.house, memory.briefing.goal
    places = house.places_in[house.room_of[me.cell]]
    unmet = [p for p, met in zip(goal, memory.met, strict=True) if met < p.count]
    found: list[Offer] = []

    closed = [p for p in memory.hidden_in[house.room_of[me.cell]] if p.furniture not in view.open]
    closed.sort(key=lambda place: -memory.doubt[memory.column_of(place) or 0])
    found += [(OPEN, Open(place.furniture), place.cell) for place in closed if place.furniture]

    if len(me.hands) < HAND_COUNT:
        loose = [obj for obj in memory.in_sight if obj in memory.loose]
        for obj in sorted(loose, key=lambda obj: obj.kind not in memory.wanted):
            verb = GRAB_CARRIER if obj.carrier else GRAB
            found.append((verb, Grab(obj), memory.loose[obj].cell))

    for predicate in unmet:
        match predicate:
            case Placed(kind, place) if me.hands and place.room and place not in closed:
                for obj in me.carried:
                    if obj.kind == kind:
                        whole = obj in me.packed and _belongs(observation, place, unmet)
                        load = next(o for o in me.hands if o.carrier) if whole else obj
                        found.append((DELIVER, put(load, place), place.cell))
            case TurnedOn(piece) if piece not in view.on:
                found.append((TURN_ON, TurnOn(piece), piece.cell))
            case Sitting(agent, piece) if agent == me.agent:
                found.append((SIT, Sit(piece), piece.cell))

    carriers = [obj for obj in me.hands if obj.carrier]
    if len(carriers) == 1 and len(me.packed) < CARRIER_SIZE:
        found += [(PACK, PutIn(obj, carriers[0]), OUTSIDE) for obj in me.hands if not obj.carrier]
    for verb, obj in enumerate(me.hands, DROP_FIRST):
        found += [(verb, Put(obj, p), p.cell) for p in places if p.relation != "inside"]
    return found


def _belongs(observation: Observation, place: Place, unmet: Sequence[object]) -> bool:
    """Whether the agent holds one carrier, and the place lacks the class of all that is in it."""
    lacking = {p.kind for p in unmet if isinstance(p, Placed) and p.place == place}
    me = observation.me
    return sum(obj.carrier for obj in me.hands) == 1 and all(o.kind in lacking for o in me.packed)
