"""A learner's table: the subgoals that matter most, ranked by what it knows and by nothing else."""

import numpy as np
from numpy.typing import NDArray

from pce.batch.compiled import arrays as at
from pce.batch.compiled.arrays import (
    BY_ME,
    BY_PARTNER,
    EACH_KIND,
    GUESS,
    ROWS,
    SURE,
    WAIT,
    Terrain,
)
from pce.batch.compiled.prefetch import prefetch
from pce.batch.compiled.skills import believed, follows, prepare
from pce.envs.abilities import HAND_COUNT, MAX_PACE
from pce.envs.house import MAX_AGENTS
from pce.envs.scenario import CARRIER_SIZE
from pce.search.compiled.arrays import DELIVER, HOLD, NONE, SIT, SWITCH, SimState
from pce.search.compiled.compiler import compiled
from pce.search.compiled.dynamics import leader
from pce.search.compiled.records import Records

HALFWAY = 8  # the walk, in steps, that reads as 0.5
ROOMS_ONLY, HOUSE, ALL_PLACES = range(3)  # a body's `level`
_ROOM, _CONTAINER = 0.25, 0.05  # the promise of a site, for an agent who has no better idea


@compiled
def survey(
    plan: Terrain,
    state: SimState,
    agent: int,
    time: int,
    entries: Records,
    notes: NDArray[np.uint8],
    subgoals: bool,
) -> None:
    """Rank an agent's subgoals, and note down the part of its observation that seldom changes.

    To do it again when the agent has learnt nothing changes nothing, and so gives nothing away.
    """
    body, scores = state.bodies[agent], state.gains
    sites, objects = len(state.sites), len(state.objects)
    if plan.room_of[body.cell] != body.room:
        _enter(plan, state, agent, time)
    for index in range(len(notes)):
        notes[index] = 0
    _take_stock(plan, state, agent)
    target = _score_goals(plan, state, agent)
    for index in range(sites if target != NONE else 0):  # for the walks onward, in `_note_row`
        prefetch(plan.steps[target, state.sites[index].cell :][:1])
    _score_objects(plan, state, agent)
    _score_sites(plan, state, agent)
    _note_self(state, agent, notes)

    body.offers = 0
    for subgoal in range(plan.rooms, 0 if subgoals else len(scores)):
        if scores[subgoal] > 0 and _room_of(plan, state, agent, subgoal) == body.room:
            entry = entries[ROWS + body.offers]
            prepare(plan, state, agent, subgoal, entry)
            entry.score = scores[subgoal]
            body.offers += entry.legal and entry.verb != WAIT

    bounds = (sites + objects, len(scores)), (sites, sites + objects), (0, plan.rooms)
    for row in range(ROWS):
        kind, best, highest = row // EACH_KIND, NONE, 0.0
        first, last = bounds[kind] if kind < len(bounds) else (plan.rooms, sites)
        for subgoal in range(first, last):
            if scores[subgoal] > highest:
                best, highest = subgoal, scores[subgoal]
        entry = entries[row]
        entry.subgoal, entry.route, entry.legal = NONE, NONE, False
        if best != NONE:
            scores[best] = 0
            site = prepare(plan, state, agent, best, entry)
            _note_row(plan, state, agent, best, site, target, notes, at.TABLE + row * at.WIDTH)


@compiled
def squashed(number: float, halfway: float) -> float:
    return number / (abs(number) + halfway)


@compiled
def _level(share: float) -> int:
    return int(min(share, 1.0) * at.LEVELS + 0.5)


@compiled
def _enter(plan: Terrain, state: SimState, agent: int, time: int) -> None:
    body = state.bodies[agent]
    body.room, body.anchor = plan.room_of[body.cell], body.cell
    state.sites[body.room].entered[agent] = time + 1
    index = int(body.room)
    while index != NONE:
        state.sites[index].mapped |= 1 << agent
        index = state.sites[index].next
    for index in range(len(state.goal)):
        if state.goal[index].room == body.room:
            state.goal[index].mapped |= 1 << agent


@compiled
def _take_stock(plan: Terrain, state: SimState, agent: int) -> None:
    """Give each object that is in place or in hand a predicate, and count what is left."""
    for index in range(len(state.objects)):
        obj = state.objects[index]
        obj.predicate, obj.told = NONE, believed(plan, state, agent, index)
        if 0 <= obj.told < MAX_AGENTS:
            obj.carried[agent] = max(obj.carried[agent], BY_ME if obj.told == agent else BY_PARTNER)
    for index in range(len(state.goal)):
        predicate = state.goal[index]
        predicate.missing = predicate.count * (predicate.minded >> agent & 1)
        predicate.held = predicate.lying = predicate.lacks = 0
        if predicate.role == SWITCH:
            predicate.missing *= not predicate.done[agent]
        elif predicate.role == SIT and predicate.agent == agent:
            predicate.missing *= not state.bodies[agent].seated
        for other in range(len(state.objects) if predicate.role <= HOLD else 0):
            obj = state.objects[other]
            free = obj.label == predicate.label and obj.predicate == NONE
            if free and obj.told == predicate.place and predicate.missing:
                obj.predicate = index
                predicate.missing -= 1
    for index in range(len(state.goal)):
        predicate = state.goal[index]
        if predicate.role != DELIVER and (predicate.role != HOLD or predicate.agent != agent):
            continue
        for other in range(len(state.objects)):
            obj = state.objects[other]
            if obj.label != predicate.label or obj.predicate != NONE or obj.told < 0:
                continue
            if obj.told == agent and predicate.held < predicate.missing:
                obj.predicate = index
                predicate.held += 1
            elif obj.told != agent and obj.told < MAX_AGENTS:
                predicate.lying += 1  # here: those that partners carry
        predicate.lacks = predicate.missing - predicate.held


@compiled
def _score_goals(plan: Terrain, state: SimState, agent: int) -> int:
    """Returns the route to the first target that lacks something, or `NONE`."""
    body, first, target = state.bodies[agent], len(state.sites) + len(state.objects), NONE
    for index in range(len(state.goal)):
        predicate, score = state.goal[index], 0.0
        mapped = predicate.mapped >> agent & 1
        if predicate.role == GUESS and predicate.minded >> agent & mapped:
            for other in range(len(state.objects)):
                obj = state.objects[other]
                predicate.held += obj.told == agent and obj.predicate == NONE and not obj.carrier
                predicate.lying += obj.told == predicate.place and obj.carried[agent] == BY_PARTNER
            score = squashed(
                predicate.lying + 1 / (plan.steps[predicate.route, body.anchor] + 2), 1
            )
        elif predicate.missing and (predicate.agent == NONE or predicate.agent == agent):
            score = 2.0 + (predicate.held > 0) - 0.5 * (predicate.role != DELIVER)
            if predicate.role == DELIVER and mapped and target == NONE:
                target = predicate.route
        state.gains[first + index] = score
    return target


@compiled
def _score_objects(plan: Terrain, state: SimState, agent: int) -> None:
    body, lacking, has_carrier = state.bodies[agent], 0, False
    for index in range(len(state.goal)):
        lacking += state.goal[index].lacks
    for index in range(len(state.objects)):
        has_carrier |= state.objects[index].carrier != 0 and state.objects[index].told == agent
    for index in range(len(state.objects)):
        obj, worth = state.objects[index], 0.0
        if obj.told >= MAX_AGENTS and obj.predicate == NONE:
            worth = _worth(state, agent, index)[0]
            if obj.carrier and not worth:
                worth = 0.5 * (lacking > body.hands == HAND_COUNT and not has_carrier)
            worth /= plan.steps[plan.places[obj.told].route, body.anchor] + 2
        state.gains[len(state.sites) + index] = worth


@compiled
def _worth(state: SimState, agent: int, index: int) -> tuple[float, int]:
    """How surely an object is wanted, and how many of its class nobody is known to be bringing."""
    obj, worth, need = state.objects[index], 0.0, 0
    for number in range(len(state.goal)):
        predicate = state.goal[number]
        if predicate.label == obj.label and predicate.lacks:
            worth, need = 1.0, need + max(predicate.lacks - predicate.lying, 0)
    if not (worth or state.bodies[agent].knows_goal or obj.carried[agent] or obj.carrier):
        worth = 0.25
        for other in range(len(state.objects)):
            alike = state.objects[other]
            if alike.label == obj.label and alike.carried[agent] == BY_PARTNER:
                worth = 0.5
    return worth, need


@compiled
def _score_sites(plan: Terrain, state: SimState, agent: int) -> None:
    """Put each site's promise in `state.unseen`: how many lacking objects it may hold."""
    body, promise, sites = state.bodies[agent], state.unseen, len(state.sites)
    clueless = body.level == ROOMS_ONLY or not body.knows_goal
    for index in range(sites):
        site = state.sites[index]
        state.gains[index] = site.unseen[agent] * (site.mapped >> agent & 1)
        promise[index] = (
            state.gains[index] * (_ROOM if index < plan.rooms else _CONTAINER) * clueless
        )
    for number in range(0 if clueless else len(state.goal)):
        if state.goal[number].lacks:
            left = 1e-9
            for index in range(sites):
                left += plan.odds[number, index] * state.gains[index]
            share = state.goal[number].lacks / left
            for index in range(sites):
                promise[index] += share * plan.odds[number, index] * state.gains[index]
    for index in range(sites - 1, -1, -1):
        site, doubt = state.sites[index], state.gains[index]
        rate = (promise[index] + 0.01) / (plan.steps[site.route, body.anchor] + 2)
        if index >= plan.rooms:
            promise[site.room] += promise[index]
            state.gains[site.room] = max(state.gains[site.room], doubt)
            closed = site.shut[agent] and doubt > 0
            state.gains[index] = rate * closed * (0.1 if site.barred[agent] else 1.0)
        elif index == body.room:
            state.gains[index] = 0
        else:  # of the searched rooms, the longest unvisited comes first
            state.gains[index] = rate if doubt >= SURE else 1e-9 / (site.entered[agent] + 1)


@compiled
def _room_of(plan: Terrain, state: SimState, agent: int, subgoal: int) -> int:
    sites, objects = len(state.sites), len(state.objects)
    if subgoal < sites:
        return int(state.sites[subgoal].room)
    if subgoal < sites + objects:
        return int(plan.places[state.objects[subgoal - sites].told].room)
    return int(state.goal[subgoal - sites - objects].room)


@compiled
def _note_self(state: SimState, agent: int, notes: NDArray[np.uint8]) -> None:
    body, total, missing, packed = state.bodies[agent], 0, 0, 0
    for index in range(len(state.goal)):
        total += state.goal[index].count * (state.goal[index].minded >> agent & 1)
        missing += state.goal[index].missing
    for index in range(len(state.objects)):
        obj = state.objects[index]
        if obj.told == agent:
            packed += obj.packed
            notes[at.HAS_CARRIER] |= at.LEVELS * obj.carrier
    notes[at.PROGRESS] = _level((total - missing) / max(total, 1))
    notes[at.LOAD] = _level(body.load / HAND_COUNT)
    notes[at.PACKED] = _level(packed / CARRIER_SIZE)
    notes[at.SEATED] = at.LEVELS * body.seated
    if body.grip != NONE:
        lifted = at.FOLLOWS if follows(state, agent) else at.LEADS
        notes[at.HOLDS_ON if leader(state, agent) == NONE else lifted] = at.LEVELS
    notes[at.HANDS] = _level(body.hands / HAND_COUNT)
    notes[at.OPENS] = _level(body.opens / 2)
    notes[at.PACE] = _level(body.pace / MAX_PACE)
    notes[at.MISS_RATE] = _level(body.miss_rate)
    notes[at.KNOWS_GOAL] = at.LEVELS * body.knows_goal
    notes[at.TOLD_ROOMS] = at.LEVELS * (body.level == ROOMS_ONLY)
    notes[at.TOLD_PLACES] = at.LEVELS * (body.level == ALL_PLACES)
    notes[at.IN_TEAM] = _level((len(state.bodies) - 1) / (MAX_AGENTS - 1))
    notes[at.NUMBER + agent] = at.LEVELS


@compiled
def _note_row(
    plan: Terrain,
    state: SimState,
    agent: int,
    subgoal: int,
    site: int,
    target: int,
    notes: NDArray[np.uint8],
    start: int,
) -> None:
    """`site` is where the subgoal leads, and `target` the route onward. Both may be `NONE`."""
    body, sites, objects = state.bodies[agent], len(state.sites), len(state.objects)
    if subgoal < sites:
        own = state.sites[subgoal]
        worth, need = squashed(state.unseen[subgoal], 0.5), float(own.unseen[agent])
        special, code, cell = 1.0 * (own.room == body.room), own.code, own.cell
    elif subgoal < sites + objects:
        obj = state.objects[subgoal - sites]
        worth, count = _worth(state, agent, subgoal - sites)
        need, special = squashed(count, 1), 0.25 * obj.carrier + 0.5 * obj.heavy
        for other in range(len(state.bodies)):
            if other != agent and body.met_grip[other] == subgoal - sites:
                special = 1.0
        code, cell = obj.code, plan.places[obj.told].cell
    else:
        predicate = state.goal[subgoal - sites - objects]
        guess, errand = predicate.role == GUESS, predicate.role == SWITCH or predicate.role == SIT
        worth = predicate.held / HAND_COUNT
        need = squashed(predicate.lying if guess else predicate.missing, 1)
        special = 1.0 if guess else (0.5 if predicate.role == SWITCH else 0.25) * errand
        code, cell = predicate.code, predicate.cell
    notes[start + at.PRESENT] = at.LEVELS
    notes[start + at.WORTH], notes[start + at.NEED] = _level(worth), _level(need)
    notes[start + at.SPECIAL] = _level(special)
    for bit in range(at.CODE_BITS):
        notes[start + at.CODE + bit] = at.LEVELS * (int(code) >> bit & 1)
    if site != NONE:
        shut = state.sites[site].shut[agent]
        notes[start + at.CLOSED] = at.LEVELS * shut
        notes[start + at.BARRED] = at.LEVELS * shut * state.sites[site].barred[agent]
        if target != NONE:
            notes[start + at.ONWARD] = _level(squashed(plan.steps[target, cell], HALFWAY))
