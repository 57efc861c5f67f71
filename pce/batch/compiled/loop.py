"""One step of many worlds. Each world touches only its own rows, so threads can share them out."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pce.batch.compiled.arrays import (
    GREEDY,
    LEARNER,
    RANDOM,
    ROWS,
    SHARE,
    WAIT,
    GameRules,
    Houses,
    Terrain,
    Worlds,
)
from pce.batch.compiled.claim import claim
from pce.batch.compiled.observation import write
from pce.batch.compiled.partners import any_verb, choose
from pce.batch.compiled.prefetch import prefetch
from pce.batch.compiled.rules import (
    POOL,
    advance,
    chance,
    count_loads,
    in_hand,
    misses,
    perceive,
    send,
    spread_stir,
)
from pce.batch.compiled.skills import intend, legal_verbs
from pce.batch.compiled.table import survey
from pce.envs.house import MAX_AGENTS
from pce.search.compiled.arrays import NONE, SimState
from pce.search.compiled.compiler import compiled, entry_point
from pce.search.compiled.dynamics import undone
from pce.search.compiled.records import Records


class Outputs(NamedTuple):
    """The first five are by world and learner, and the others by world."""

    vectors: NDArray[np.float32]
    masks: NDArray[np.int8]
    events: Records
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    progress: NDArray[np.float64]
    steps: NDArray[np.int64]
    partners: NDArray[np.int64]


@entry_point
def step_worlds(
    game: GameRules,
    houses: Houses,
    worlds: Worlds,
    pool: NDArray[np.int64],
    actions: NDArray[np.int64],
    out: Outputs,
    taken: NDArray[np.int32],
    own: int,
) -> None:
    """Step each share of the worlds that no other thread has `taken`, from the thread's `own` on.

    A world whose episode is over begins the one that its run now names, and takes no action.
    """
    for turn in range(len(taken)):
        share = (own + turn) % len(taken)
        if claim(taken[share:]):
            first, last = share * SHARE, min((share + 1) * SHARE, len(actions))
            for world in range(first, last):
                prefetch(worlds.bodies[min(world + 4, last - 1)])
                _prefetch_rooms(houses, worlds, min(world + 2, last - 1))
                _act(game, houses, worlds, pool, actions[world], out, world)
            for world in range(first, last):
                _observe(game, houses, worlds, out, world, min(world + 1, last - 1))


@compiled
def _act(
    game: GameRules,
    houses: Houses,
    worlds: Worlds,
    pool: NDArray[np.int64],
    actions: NDArray[np.int64],
    out: Outputs,
    world: int,
) -> None:
    run, due = worlds.runs[world], worlds.due[world]
    size, plan = houses.sizes[run.house], plan_of(houses, run.house)
    state = state_of(worlds, world, size)
    met, held, begins = run.met, run.in_hand, run.over != 0
    drawn = int(chance(run.key, 0, POOL) * len(pool))
    if begins:
        _begin(game, houses, run, state, due, len(actions), pool[drawn])
    else:
        for agent in range(len(state.bodies)):
            if state.bodies[agent].driver < GREEDY:
                _decide(game, plan, state, run, due, agent, worlds.entries[world, agent], actions)
    if begins or advance(plan, state, run.key, run.time):
        run.met, run.in_hand = size.total - undone(state), in_hand(state)
        count_loads(state)
    run.time += not begins
    success = run.met == size.total and not begins
    run.over = success or run.time >= plan.limit
    out.progress[world], out.steps[world] = run.met / size.total, run.time
    out.partners[world] = drawn
    for learner in range(len(actions)):
        row = world, learner
        event, counts = out.events[row], not begins
        event.progress = counts * (run.met - met) / size.total
        event.fetched = counts * (run.in_hand - held) / size.total
        event.time, event.spoke = counts / plan.limit, state.bodies[game.seat + learner].spoke
        out.terminated[row], out.truncated[row] = success, run.over and not success


@compiled
def _observe(
    game: GameRules, houses: Houses, worlds: Worlds, out: Outputs, world: int, coming: int
) -> None:
    """Learners get their observations, and partners choose their next actions."""
    run, due = worlds.runs[world], worlds.due[world]
    plan, state = plan_of(houses, run.house), state_of(worlds, world, houses.sizes[run.house])
    spread_stir(plan, state)
    for agent in range(len(state.bodies)):
        _prefetch_for(houses, worlds, coming, agent)
        body, entries = state.bodies[agent], worlds.entries[world, agent]
        searched, notes = perceive(plan, state, agent, run.time), worlds.notes[world, agent]
        if body.driver >= GREEDY:
            choose(plan, state, agent, entries, run.key, run.time)
            continue
        if body.stirred:
            survey(plan, state, agent, run.time, entries, notes, game.subgoals)
        body.legal = legal_verbs(plan, state, agent, entries, game.subgoals)
        if body.driver == RANDOM:
            continue
        if game.symbols:
            slot = run.time % due.shape[1]
            body.heard, due[agent, slot] = due[agent, slot], 0
            body.ever_heard |= body.heard
        row = world, agent - game.seat
        write(game, plan, state, agent, run.time, entries, notes, out.vectors[row], out.masks[row])
        out.events[row].searched = searched * (run.time > 0)


@compiled
def _prefetch_rooms(houses: Houses, worlds: Worlds, world: int) -> None:
    """The rooms of the cells that a world's agents can step to."""
    house = worlds.runs[world].house
    for agent in range(worlds.bodies.shape[1]):
        cell, reach = worlds.bodies[world, agent].cell, houses.sizes[house].width + 1
        prefetch(houses.room_of[house, max(cell - reach, 0) : cell + reach])


@compiled
def _prefetch_for(houses: Houses, worlds: Worlds, world: int, agent: int) -> None:
    house, cell = worlds.runs[world].house, worlds.bodies[world, agent].cell
    prefetch(houses.ways[house, :, :, cell])
    prefetch(houses.walks[house, cell : cell + 1])
    floor = MAX_AGENTS + worlds.bodies[world, agent].room
    prefetch(houses.places[house, floor : floor + 1])
    prefetch(worlds.notes[world, agent])
    prefetch(worlds.entries[world, agent, : ROWS + 2])
    if worlds.bodies[world, agent].stirred:
        prefetch(worlds.sites[world])
        prefetch(worlds.objects[world])
        prefetch(worlds.goal[world])
        prefetch(houses.odds[house])


@compiled
def plan_of(houses: Houses, house: int) -> Terrain:
    size = houses.sizes[house]
    return Terrain(
        houses.ways[house, 0],
        houses.ways[house, 1],
        houses.room_of[house],
        houses.walks[house],
        houses.places[house],
        houses.odds[house],
        houses.chances[house],
        size.rooms,
        size.width,
        size.limit,
        size.dependent != 0,
        0.0,
        False,
    )


@compiled
def state_of(worlds: Worlds, world: int, size: Any) -> SimState:
    subgoals = size.sites + size.objects + size.goal
    return SimState(
        worlds.sites[world][: size.sites],
        worlds.goal[world][: size.goal],
        worlds.objects[world][: size.objects],
        worlds.bodies[world],
        worlds.options[world][:subgoals],
        worlds.gains[world][:subgoals],
        worlds.unseen[world][: size.sites],
    )


@compiled
def _begin(
    game: GameRules,
    houses: Houses,
    run: Any,
    state: SimState,
    due: NDArray[np.int64],
    learners: int,
    partner: int,
) -> None:
    run.time = 0
    for index in range(len(state.sites)):
        state.sites[index] = houses.sites[run.house, index]
    for index in range(len(state.goal)):
        state.goal[index] = houses.goal[run.house, index]
    for index in range(len(state.objects)):
        state.objects[index] = houses.objects[run.house, index]
    for agent in range(len(state.bodies)):
        state.bodies[agent] = houses.bodies[run.house, agent]
        body = state.bodies[agent]
        body.driver = LEARNER if game.seat <= agent < game.seat + learners else partner
        for slot in range(due.shape[1]):
            due[agent, slot] = 0
        for index in range(len(state.objects)):
            obj = state.objects[index]
            obj.misses[agent] = misses(run.key, index, agent, body.miss_rate)
            if body.driver >= GREEDY and not body.miss_rate:
                obj.known[agent] = obj.rumour[agent]


@compiled
def _decide(
    game: GameRules,
    plan: Terrain,
    state: SimState,
    run: Any,
    due: NDArray[np.int64],
    agent: int,
    entries: Records,
    actions: NDArray[np.int64],
) -> None:
    """Turn an action's number into what a body does, and says."""
    body = state.bodies[agent]
    if body.driver == RANDOM:
        verb, symbol = any_verb(int(body.legal), agent, run.key, run.time), NONE
    else:
        action = actions[agent - game.seat]
        verb, symbol = game.choices[action, 0], game.choices[action, 1]
    intend(plan, state, agent, entries, verb, game.subgoals)
    body.spoke = symbol != NONE and not body.speaking
    if body.spoke:
        send(game, plan, state, due, agent, symbol, run.key, run.time)
        body.ever_said |= 1 << int(symbol)
        body.speaking = game.cost
    if body.speaking:
        body.speaking -= 1
        body.verb = WAIT
