"""What the search leaves out of the rules: acting all at once, races, letting go, and the bus.

An action that gets here is legal. Moving, lifting, putting down and sight are the search's.
"""

from math import hypot, log

import numpy as np
from numpy.typing import NDArray

from pce.batch.compiled.arrays import (
    DX,
    DY,
    GRAB,
    LET_GO,
    OPEN,
    PACK,
    PUT,
    SIT_DOWN,
    TURN_ON,
    WAIT,
    GameRules,
    Terrain,
)
from pce.envs.house import MAX_AGENTS
from pce.search.compiled.arrays import NONE, SWITCH, SimState
from pce.search.compiled.compiler import compiled
from pce.search.compiled.dynamics import leader, look, move, put_down, release, take_hold

# What a draw is for. Each has room for a number to be added.
RACE, LOSS, MISS, CHOICE, POOL = range(0, 500, 100)


@compiled
def chance(key: int, number: int, purpose: int) -> float:
    """A number from 0 to 1 that is fixed by an episode's key, so threads cannot change it."""
    return _mixed(_mixed(int(key) + int(number) * 0x9E3779B1) + int(purpose)) / 2**32


@compiled
def _mixed(bits: int) -> int:
    bits &= 0xFFFFFFFF
    bits = (bits ^ bits >> 16) * 0x45D9F3B & 0xFFFFFFFF
    bits = (bits ^ bits >> 16) * 0x45D9F3B & 0xFFFFFFFF
    return bits ^ bits >> 16


@compiled
def misses(key: int, index: int, agent: int, miss_rate: float) -> int:
    """How many looks will miss an object, if each does so at that rate."""
    luck = chance(key, index, MISS + agent)
    return int(min(log(1 - luck) / log(miss_rate), 1e9)) if miss_rate else 0


@compiled
def advance(plan: Terrain, state: SimState, key: int, time: int) -> bool:
    """Carry out each body's action. Says whether more was done than walking."""
    bodies, handled, gripping = state.bodies, False, False
    for agent in range(len(bodies)):
        body = bodies[agent]
        body.stirred = body.verb >= OPEN or (
            body.verb != WAIT and (body.grip != NONE or body.seated != 0)
        )
        handled |= body.stirred != 0
    for agent in range(len(bodies)):
        body = bodies[agent]
        if WAIT < body.verb < OPEN:
            move(state, agent, body.cell + DY[body.verb] * plan.width + DX[body.verb], False)
        elif body.verb == LET_GO or (body.verb == GRAB and state.objects[body.object].heavy):
            gripping = True
        elif body.verb != WAIT:
            _handle(plan, state, agent, key, time)
    # These come last, and letting go first, so that nobody lifts with a partner who has just left.
    for turn in range(2 * len(bodies) * gripping):
        agent = turn % len(bodies)
        body, lifting = bodies[agent], turn >= len(bodies)
        lifts = lifting and body.verb == GRAB and state.objects[body.object].heavy != 0
        if lifts or (not lifting and body.verb == LET_GO):
            _let_go(plan, state, agent)
            if lifts and state.objects[body.object].place >= MAX_AGENTS:
                take_hold(state, agent, body.object)
    for agent in range(len(bodies)):
        body = bodies[agent]
        entered = plan.room_of[body.cell] != body.room
        body.looked = entered or body.verb == WAIT or body.verb == OPEN
        body.stirred |= entered
    return handled


@compiled
def _handle(plan: Terrain, state: SimState, agent: int, key: int, time: int) -> None:
    body = state.bodies[agent]
    if body.verb == OPEN:
        state.sites[body.target].open = True
    elif body.verb == GRAB and _wins(state, agent, key, time):
        _let_go(plan, state, agent)
        state.objects[body.object].place = agent
    elif body.verb == PACK:
        state.objects[body.object].packed = True
    elif body.verb == PUT:
        obj = state.objects[body.object]
        put_down(state, agent, body.object, body.target, obj.carrier != 0)
        release(state, body.object)
    elif body.verb == SIT_DOWN:
        body.seated = True
    elif body.verb == TURN_ON:
        for index in range(len(state.goal)):
            predicate = state.goal[index]
            if predicate.role == SWITCH and predicate.piece == state.goal[body.target].piece:
                predicate.on = True


@compiled
def _wins(state: SimState, agent: int, key: int, time: int) -> bool:
    """Whether an agent is the one who gets an object, among all who grab it."""
    rivals = before = 0
    for other in range(len(state.bodies)):
        body = state.bodies[other]
        if body.verb == GRAB and body.object == state.bodies[agent].object:
            rivals += 1
            before += other < agent
    return before == int(chance(key, time, RACE) * rivals)


@compiled
def _let_go(plan: Terrain, state: SimState, agent: int) -> None:
    body = state.bodies[agent]
    if leader(state, agent) != NONE:
        state.objects[body.grip].place = MAX_AGENTS + plan.room_of[body.cell]
    release(state, int(body.grip))


@compiled
def send(
    game: GameRules,
    plan: Terrain,
    state: SimState,
    due: NDArray[np.int64],
    sender: int,
    symbol: int,
    key: int,
    time: int,
) -> None:
    """Put a symbol on its way. `due` is a ring that is one step longer than the journey."""
    cell, length = state.bodies[sender].cell, due.shape[1]
    for receiver in range(len(state.bodies)):
        other = state.bodies[receiver].cell
        dx, dy = cell % plan.width - other % plan.width, cell // plan.width - other // plan.width
        if (
            receiver != sender
            and chance(key, time, LOSS + sender * MAX_AGENTS + receiver) >= game.loss
            and hypot(dx, dy) <= game.reach
            and (not game.in_room or plan.room_of[cell] == plan.room_of[other])
        ):
            due[receiver, (time + length - 1) % length] |= 1 << int(symbol)


@compiled
def spread_stir(plan: Terrain, state: SimState) -> None:
    """Whoever is in the room of something that has happened has reason to look."""
    for agent in range(len(state.bodies)):
        body = state.bodies[agent]
        if body.stirred:
            for other in range(len(state.bodies)):
                if plan.room_of[state.bodies[other].cell] == plan.room_of[body.cell]:
                    state.bodies[other].stirred = True


@compiled
def count_loads(state: SimState) -> None:
    """Count what each agent has in its hands."""
    for agent in range(len(state.bodies)):
        state.bodies[agent].load = 0
    for index in range(len(state.objects)):
        obj = state.objects[index]
        if obj.place < MAX_AGENTS and not obj.packed:
            state.bodies[obj.place].load += 1


@compiled
def perceive(plan: Terrain, state: SimState, agent: int, time: int) -> int:
    """An agent takes in its room. Returns how many sites it has seen for the first time."""
    body = state.bodies[agent]
    room = int(plan.room_of[body.cell])
    body.stirred |= body.looked and body.miss_rate > 0
    for other in range(len(state.bodies)):
        partner = state.bodies[other]
        if other != agent and plan.room_of[partner.cell] == room:
            body.met_cell[other], body.met_time[other] = partner.cell, time
            body.met_load[other], body.met_grip[other] = partner.load, partner.grip
            if partner.grip != NONE:  # nobody overlooks what a partner has hold of
                state.objects[partner.grip].known[agent] = state.objects[partner.grip].place
    if not body.stirred:
        return 0
    unsearched = _unsearched(state, agent, room)
    look(plan, state, agent, time)
    return unsearched - _unsearched(state, agent, room)


@compiled
def _unsearched(state: SimState, agent: int, room: int) -> int:
    count, index = 0, room
    while index != NONE:
        count += state.sites[index].unseen[agent] == 1
        index = state.sites[index].next
    return count


@compiled
def in_hand(state: SimState) -> int:
    """How much of the goal is met or is being carried, in truth, as far as it is about objects."""
    total = 0
    for index in range(len(state.goal)):
        predicate, count = state.goal[index], 0
        for other in range(len(state.objects) if predicate.kind >= 0 else 0):
            obj = state.objects[other]
            fetched = obj.place < MAX_AGENTS or obj.place == predicate.place
            count += obj.kind == predicate.kind and fetched
        total += min(count, predicate.count)
    return total
