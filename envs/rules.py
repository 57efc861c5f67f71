"""The rules: which actions can be done, and what they do."""

from collections.abc import Sequence

import numpy as np

from pce.envs.actions import Action, Close, Grab, Move, Open, Put, PutIn, Sit, TurnOn, Wait
from pce.envs.house import DIRECTIONS, Furniture, Place
from pce.envs.scenario import CARRIER_SIZE, HAND_COUNT, Object, Scenario
from pce.envs.state import NONE, State

LOST_RACE = "a partner grabbed it first"
_STEPS = frozenset(DIRECTIONS)
_WHOLE = int, np.integer


def advance(
    scenario: Scenario, state: State, actions: Sequence[Action], rng: np.random.Generator
) -> list[str | None]:
    """Carry out one action for each agent, all at once. Returns why each one failed, if it did."""
    failures = []
    for agent, action in enumerate(actions):
        failures.append(refusal(scenario, state, agent, action))
    if len(actions) > 1:
        _settle_races(actions, failures, rng)
    state.changed.clear()
    for agent, action in enumerate(actions):
        if failures[agent] is None:
            _apply(scenario, state, agent, action)
    state.step += 1
    return failures


def refusal(scenario: Scenario, state: State, agent: int, action: Action) -> str | None:
    """Why an agent cannot do something now, or None. No reason gives away what is hidden."""
    house, cell = scenario.house, state.cell[agent]
    match action:
        case Move():
            dx, dy = action.dx, action.dy
            if not (isinstance(dx, _WHOLE) and isinstance(dy, _WHOLE)):
                return "a move is a pair of whole numbers"
            if (dx, dy) not in _STEPS:
                return "a move goes to one of the 8 neighbouring cells"
            return "a wall is in the way" if house.neighbour(cell, dx, dy) is None else None
        case Wait():
            return None
        case Grab(obj):
            if not _among(obj, scenario.objects):
                return "there is no such object"
            place = house.places[state.place[obj.index]]
            if not state.noticed[agent][obj.index] or _barrier(scenario, state, cell, place):
                return f"{obj} is not in sight and within reach"
            return "both hands are full" if len(state.in_hands(agent)) >= HAND_COUNT else None
        case Put(obj, place) | PutIn(obj, place):
            if not _among(obj, scenario.objects) or state.place[obj.index] != agent:
                return "the agent does not carry that"
            if isinstance(action, PutIn) and _among(place, scenario.objects):
                assert isinstance(place, Object)
                return _packing_refusal(state, agent, obj, place)
            if not isinstance(place, Place) or not _among(place, house.places):
                return "there is no such place"
            if isinstance(action, PutIn) != (place.relation == "inside"):
                return "Put is for surfaces and floors, and PutIn for containers"
            return _barrier(scenario, state, cell, place)
        case Open(piece) | Close(piece) | TurnOn(piece) | Sit(piece):
            if not _among(piece, house.furniture):
                return "there is no such furniture"
            if not house.reaches(cell, piece.cell):
                return f"{piece} is out of reach"
            return _furniture_refusal(state, agent, action, piece)
    return "that is not an action"


def _among(record: object, records: Sequence[Object | Place | Furniture]) -> bool:
    index = getattr(record, "index", None)
    if not isinstance(index, int) or not 0 <= index < len(records):
        return False
    return records[index] is record or records[index] == record


def _barrier(scenario: Scenario, state: State, cell: int, place: Place) -> str | None:
    if not scenario.house.reaches(cell, place.cell):
        return "that place is out of reach"
    if (door := place.door) and not state.open[door.index]:
        return f"{door} is closed"
    return None


def _packing_refusal(state: State, agent: int, obj: Object, carrier: Object) -> str | None:
    if not carrier.carrier or obj.carrier:
        return "only a carrier takes objects, and it takes no other carrier"
    if state.place[carrier.index] != agent or state.carrier[obj.index] != NONE:
        return "the object must be in one hand and the carrier in the other"
    return f"{carrier} is full" if len(state.packed_in(carrier.index)) >= CARRIER_SIZE else None


def _furniture_refusal(state: State, agent: int, action: Action, piece: Furniture) -> str | None:
    match action:
        case Open() | Close() if not piece.closable:
            return f"{piece} does not open or close"
        case Open() if state.open[piece.index]:
            return f"{piece} is already open"
        case Close() if not state.open[piece.index]:
            return f"{piece} is already closed"
        case TurnOn() if not piece.switch:
            return f"{piece} has no switch"
        case TurnOn() if state.on[piece.index]:
            return f"{piece} is already on"
        case Sit() if not piece.seat:
            return f"{piece} is not a seat"
        case Sit() if state.seat[agent] == piece.index:
            return f"the agent already sits on {piece}"
    return None


def _settle_races(
    actions: Sequence[Action], failures: list[str | None], rng: np.random.Generator
) -> None:
    rivals: dict[int, list[int]] = {}
    for agent, action in enumerate(actions):
        if isinstance(action, Grab) and failures[agent] is None:
            rivals.setdefault(action.object.index, []).append(agent)
    for losers in rivals.values():
        if len(losers) > 1:
            losers.pop(rng.integers(len(losers)))
            for agent in losers:
                failures[agent] = LOST_RACE


def _apply(scenario: Scenario, state: State, agent: int, action: Action) -> None:
    room = scenario.house.room_of[state.cell[agent]]
    match action:
        case Move():
            state.cell[agent] += int(action.dy) * scenario.house.width + int(action.dx)
            if state.seat[agent] == NONE:
                return
            state.seat[agent] = NONE
        case Wait():
            return
        case Grab(obj):
            state.relocate(obj.index, agent)
        case PutIn(obj, Object() as carrier):
            state.carrier[obj.index] = carrier.index
        case Put(obj, place) | PutIn(obj, place):
            for index in (*state.packed_in(obj.index), obj.index):
                state.relocate(index, place.index)
        case Open(piece) | Close(piece):
            state.open[piece.index] = isinstance(action, Open)
        case TurnOn(piece):
            state.on[piece.index] = True
        case Sit(piece):
            state.seat[agent] = piece.index
    state.changed.add(room)
