"""A learner's actions: verbs that find their own object, so they mean the same in any house."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from pce.envs.actions import (
    WAIT,
    Action,
    Grab,
    LetGo,
    Move,
    Open,
    Put,
    PutIn,
    Sit,
    Subgoal,
    TurnOn,
    put,
)
from pce.envs.goals import Placed, Sitting, TurnedOn
from pce.envs.house import DIRECTIONS, OUTSIDE, Furniture, House, Place
from pce.envs.rl.memory import Memory
from pce.envs.rl.speech import ALL_TOPICS, TOPICS
from pce.envs.scenario import CARRIER_SIZE, Object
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
MORE_VERBS = ("lift", "let_go", "grant")
ALL_VERBS = (*VERBS, *MORE_VERBS)
LIFT, LET_GO, GRANT = range(len(VERBS), len(ALL_VERBS))
FIRST_TOPIC = len(ALL_VERBS)  # in a set of bits, one for each verb and then one for each topic
STEPS: tuple[Action, ...] = (WAIT, *(Move(dx, dy) for dx, dy in DIRECTIONS))

#: A verb's number, the action that it stands for, and the cell that must be in reach, or OUTSIDE.
Offer = tuple[int, Action, int]


@cache
def choices(free_speech: bool, extended: bool) -> tuple[tuple[int, int | None], ...]:
    """By action: the numbers of a verb and a topic. Free speech adds every pair of the two.

    The actions that only extended spaces have come after all the others.
    """
    verbs = range(len(ALL_VERBS if extended else VERBS))
    topics = range(len(ALL_TOPICS if extended else TOPICS))
    pairs = [(verb, topic) for topic in topics for verb in verbs[1:]] if free_speech else []
    usual = choices(free_speech, False) if extended else ()
    every = *usual, *((verb, None) for verb in verbs), *((0, topic) for topic in topics), *pairs
    return tuple(dict.fromkeys(every))


def action_names(channel: Channel, extended: bool) -> tuple[str, ...]:
    return tuple(
        ALL_VERBS[verb]
        if topic is None
        else f"{ALL_VERBS[verb]}+{ALL_TOPICS[topic]}".removeprefix("wait+")
        for verb, topic in choices(channel.cost == 0, extended)
    )


@lru_cache(maxsize=1 << 14)
def mask_of(legal: int, free_speech: bool, extended: bool) -> NDArray[np.int8]:
    """The mask for a set of verbs and topics, given as bits."""
    return np.array(
        [
            legal >> verb & 1 and (topic is None or legal >> FIRST_TOPIC + topic & 1)
            for verb, topic in choices(free_speech, extended)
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
    house, goal = memory.briefing.house, memory.goal
    places = house.places_in[house.room_of[me.cell]]
    unmet = [p for p, met in zip(goal, memory.met, strict=True) if met < p.count]
    found: list[Offer] = []

    closed = [p for p in memory.hidden_in[house.room_of[me.cell]] if p.furniture not in view.open]
    closed.sort(key=lambda place: -memory.doubt[memory.column_of(place) or 0])
    found += [(OPEN, Open(p.door), p.cell) for p in closed if p.door and not memory.is_barred(p)]

    loose = [o for o in memory.in_sight if o in memory.loose and _can_grab(memory, observation, o)]
    for obj in sorted(loose, key=lambda o: (o not in memory.calls, o.kind not in memory.wanted)):
        verb = LIFT if obj.heavy else GRAB_CARRIER if obj.carrier else GRAB
        found.append((verb, Grab(obj), memory.loose[obj].cell))
    if me.grip:
        found.append((LET_GO, LetGo(), OUTSIDE))
    if memory.request:
        found += _granting(memory, observation, memory.request[0])

    for predicate in unmet:
        match predicate:
            case Placed(kind, place) if me.hands and place.room and place not in closed:
                for obj in me.carried:
                    if obj.kind == kind:
                        whole = obj in me.packed and _belongs(observation, place, unmet)
                        load = next(o for o in me.hands if o.carrier) if whole else obj
                        found.append((DELIVER, put(load, place), place.cell))
            case TurnedOn(piece) if piece.switch and piece not in view.on:
                found.append((TURN_ON, TurnOn(piece), piece.cell))
            case Sitting(agent, piece) if agent == me.agent and piece.seat and not me.grip:
                found.append((SIT, Sit(piece), piece.cell))

    carriers = [obj for obj in me.hands if obj.carrier]
    if len(carriers) == 1 and len(me.packed) < CARRIER_SIZE:
        found += [(PACK, PutIn(obj, carriers[0]), OUTSIDE) for obj in me.hands if not obj.carrier]
    for verb, obj in enumerate(me.hands, DROP_FIRST):
        found += [(verb, Put(obj, p), p.cell) for p in places if p.relation != "inside"]
    return found


def goes_along(observation: Observation) -> bool:
    """Whether the agent carries a load with a partner who leads, and so cannot move by itself."""
    return any(observation.me.grip in body.hands for body in observation.partners)


def _can_grab(memory: Memory, observation: Observation, obj: Object) -> bool:
    me, hands = observation.me, memory.briefing.role.abilities.hands
    if me.grip and (me.grip == obj or me.grip in me.hands or goes_along(observation)):
        return False
    return len(me.hands) < (min(hands, 1) if obj.heavy else hands)


def _granting(memory: Memory, observation: Observation, asked: Subgoal) -> list[Offer]:
    """The next action of what a partner has asked for, once the agent is at its site."""
    me, view, site = observation.me, observation.view, asked.site
    if not isinstance(site, Place | Furniture) or site.room not in view.rooms:
        return []
    action: Action | None = None
    match asked.skill, site, asked.object:
        case _, Place(door=Furniture() as door), _ if door not in view.open:
            action = None if memory.is_barred(site) else Open(door)
        case "grab", _, Object() as obj if (obj, site) in view.objects:
            action = Grab(obj) if _can_grab(memory, observation, obj) else None
        case "put" | "put_in", Place() as place, Object() as obj if obj in me.carried:
            action = put(obj, place)
        case "turn_on", Furniture(switch=True) as piece, _:
            action = TurnOn(piece)
        case "sit", Furniture(seat=True) as piece, _ if not me.grip:
            action = Sit(piece)
    return [(GRANT, action, site.cell)] if action else []


def _belongs(observation: Observation, place: Place, unmet: Sequence[object]) -> bool:
    """Whether the agent holds one carrier, and the place lacks the class of all that is in it."""
    lacking = {p.kind for p in unmet if isinstance(p, Placed) and p.place == place}
    me = observation.me
    return sum(obj.carrier for obj in me.hands) == 1 and all(o.kind in lacking for o in me.packed)
