"""The rules: which actions can be done, and what they do."""

from collections.abc import Sequence

import numpy as np

from pce.envs.actions import Action, Close, Grab, LetGo, Move, Open, Put, PutIn, Sit, TurnOn, Wait
from pce.envs.house import DIRECTIONS, MAX_AGENTS, Furniture, Place
from pce.envs.scenario import CARRIER_SIZE, Object, Scenario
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
    gripping = []
    for agent, action in enumerate(actions):
        if failures[agent] is None:
            if isinstance(action, LetGo) or (isinstance(action, Grab) and action.object.heavy):
                gripping.append((isinstance(action, Grab), agent, action))
            else:
                _apply(scenario, state, agent, action)
    # These come last, and letting go first, so that nobody lifts with a partner who has just left.
    for _, agent, action in sorted(gripping):
        _let_go(scenario, state, agent)
        if isinstance(action, Grab):
            failures[agent] = _take_hold(scenario, state, agent, action.object.index)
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
            if state.grip[agent] != NONE and state.leader(agent) not in (NONE, agent):
                return f"agent {state.leader(agent)} leads the way, until either lets go"
            return "a wall is in the way" if house.neighbour(cell, dx, dy) is None else None
        case Wait():
            return None
        case Grab(obj):
            if not _among(obj, scenario.objects):
                return "there is no such object"
            place = house.places[state.place[obj.index]]
            if not state.noticed[agent][obj.index] or _barrier(scenario, state, cell, place):
                return f"{obj} is not in sight and within reach"
            return _hands_refusal(scenario, state, agent, obj)
        case LetGo():
            return "the agent has hold of no heavy object" if state.grip[agent] == NONE else None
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
            if isinstance(action, Open | Close) and not scenario.abilities_of(agent).can_open(
                piece
            ):
                return f"the agent cannot open or close {piece}"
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


def _hands_refusal(scenario: Scenario, state: State, agent: int, obj: Object) -> str | None:
    hands, held = scenario.abilities_of(agent).hands, len(state.in_hands(agent))
    if not hands:
        return "the agent has no hands"
    if state.leader(agent) != NONE:
        return "the agent is carrying a heavy load"
    if obj.heavy and held:
        return f"{obj} is heavy, and takes empty hands"
    if state.grip[agent] == obj.index:
        return f"the agent already has hold of {obj}"
    if held >= hands:
        return "both hands are full" if hands > 1 else "its one hand is full"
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
        case Sit() if state.grip[agent] != NONE:
            return "the agent has hold of a heavy object"
        case Sit() if state.seat[agent] == piece.index:
            return f"the agent already sits on {piece}"
    return None


def _settle_races(
    actions: Sequence[Action], failures: list[str | None], rng: np.random.Generator
) -> None:
    rivals: dict[int, list[int]] = {}
    for agent, action in enumerate(actions):
        if isinstance(action, Grab) and failures[agent] is None and not action.object.heavy:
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
            _move(scenario, state, agent, int(action.dy) * scenario.house.width + int(action.dx))
            return
        case Wait():
            return
        case Grab(obj):
            _let_go(scenario, state, agent)
            state.relocate(obj.index, agent)
        case PutIn(obj, Object() as carrier):
            state.carrier[obj.index] = carrier.index
        case Put(obj, place) | PutIn(obj, place):
            for index in (*state.packed_in(obj.index), obj.index):
                state.relocate(index, place.index)
            if obj.heavy:
                _release(state, obj.index)
        case Open(piece) | Close(piece):
            state.open[piece.index] = isinstance(action, Open)
        case TurnOn(piece):
            state.on[piece.index] = True
        case Sit(piece):
            state.seat[agent] = piece.index
    state.changed.add(room)


def _move(scenario: Scenario, state: State, agent: int, offset: int) -> None:
    """A move is made in the last of the steps that it takes. A load goes at the slower pace."""
    walkers = [agent]
    if state.grip[agent] != NONE:
        if state.leader(agent) == agent:
            walkers = [other for other, load in enumerate(state.grip) if load == state.grip[agent]]
        else:
            _let_go(scenario, state, agent)
    if scenario.abilities:
        state.stride[agent] += 1
        if state.stride[agent] < max(scenario.abilities_of(other).pace for other in walkers):
            return
        state.stride[agent] = 0
    cell = state.cell[agent] + offset
    for walker in walkers:
        if state.seat[walker] != NONE:
            state.seat[walker] = NONE
            state.changed.add(scenario.house.room_of[state.cell[walker]])
        state.cell[walker] = cell


def _take_hold(scenario: Scenario, state: State, agent: int, load: int) -> str | None:
    """The first to grab a heavy object holds on. The second lifts it into the first's hands."""
    if state.place[load] < MAX_AGENTS:
        return LOST_RACE
    if load in state.grip:
        state.relocate(load, state.grip.index(load))
    state.grip[agent] = load
    state.changed.add(scenario.house.room_of[state.cell[agent]])
    return None


def _let_go(scenario: Scenario, state: State, agent: int) -> None:
    if (load := state.grip[agent]) != NONE:
        room = scenario.house.room_at(state.cell[agent])
        if state.leader(agent) != NONE:
            state.relocate(load, scenario.house.floor(room).index)
        _release(state, load)
        state.changed.add(room.index)


def _release(state: State, load: int) -> None:
    while load in state.grip:
        state.grip[state.grip.index(load)] = NONE
