"""How simulated agents choose: the compiled form of `greedy`'s rule, from their own knowledge.

It rates a grab, a delivery, a switch and a seat as `mind/gain.py` does. It runs millions of times,
so it rates searches more cheaply, and may choose differently where a search is among the options:
a search gets no credit for the rest of its room, is not rated with full hands, and is passed over
while its gain is slight. It also guesses a partner's choice without regard to its heading.
"""

from pce.envs.house import MAX_AGENTS
from pce.envs.scenario import CARRIER_SIZE, HAND_COUNT
from pce.mind.gain import AHEAD, ASTRAY, DELIVERY, ERRAND, MEMORY, RIVAL, SPARE
from pce.mind.gain import CARRIER as CARRIER_WORTH
from pce.search.compiled.arrays import (
    CARRIER,
    DELIVER,
    GONE,
    HOLD,
    NONE,
    SIT,
    SWITCH,
    Constants,
    SimState,
)
from pce.search.compiled.compiler import compiled
from pce.search.compiled.dynamics import luck, route_of

_SLIGHT = 0.02  # a gain below this is a reason to walk only when there is nothing else to do


@compiled
def list_options(fixed: Constants, state: SimState, agent: int, time: int) -> int:
    """Put an agent's options, with their gain per step, first in `state.options`, and count."""
    options, count = state.options, 0
    for attempt in range(2):  # what partners have promised is left to them, if there is a choice
        respectful = attempt == 0
        for subgoal in range(len(options)):
            options[subgoal].rate = 0
        errands = _take_stock(state, agent, respectful)
        _gains_of_objects(fixed, state, agent, errands, respectful)
        seat = _gains_of_predicates(state, agent)
        for other in range(len(state.bodies)):
            claim = state.bodies[other].claim  # a delivery is claimed for one object, not for all
            predicate = claim - len(state.sites) - len(state.objects)
            shared = predicate >= 0 and state.goal[predicate].role == DELIVER
            if respectful and other != agent and claim != NONE and not shared:
                options[claim].rate = 0
        for subgoal in range(len(options)):
            if options[subgoal].rate > (_SLIGHT if respectful else 0.0):
                count += _offer(fixed, state, agent, time, subgoal, count)
        if seat != NONE and count == 0 and not state.bodies[agent].seated:
            options[seat].rate = ERRAND
            count += _offer(fixed, state, agent, time, seat, count)
        if count or seat != NONE:
            break
    for other in range(len(state.bodies)):
        if other != agent:
            _share(fixed, state, agent, other, time, count)
    came_from, state.bodies[agent].came_from = state.bodies[agent].came_from, NONE
    for index in range(count):
        option = options[index]
        option.rate /= max(option.walk + option.handling, 1)
        option.rate *= 1 + fixed.whim * (2 * luck(state.bodies[agent].luck, option.subgoal) - 1)
        if came_from != NONE and fixed.steps[option.route, came_from] <= option.walk:
            option.rate *= ASTRAY
    return count


@compiled
def best_option(state: SimState, count: int) -> int:
    best = 0
    for index in range(1, count):
        if state.options[index].rate > state.options[best].rate:
            best = index
    return best


@compiled
def _take_stock(state: SimState, agent: int, respectful: bool) -> int:
    """Work out what an agent still wants and has space for. Returns the deliveries left to it."""
    body, errands, kept = state.bodies[agent], 0, 0
    body.space = HAND_COUNT
    for index in range(len(state.goal)):
        state.goal[index].wanted = state.goal[index].lying = state.goal[index].lacks = 0
    for index in range(len(state.objects)):
        obj = state.objects[index]
        if obj.place == agent:
            obj.predicate = NONE
            if obj.kind == CARRIER:
                body.space = HAND_COUNT + CARRIER_SIZE - 1
        elif obj.kind >= 0 and obj.known[agent] >= MAX_AGENTS:
            state.goal[obj.kind].lying += 1
    for index in range(len(state.goal)):
        predicate = state.goal[index]
        if (
            predicate.role > HOLD
            or predicate.done[agent]
            or (predicate.role == HOLD and predicate.agent != agent)
        ):
            continue
        there = promised = 0
        for other in range(len(state.objects)):
            obj = state.objects[other]
            if obj.kind == predicate.kind and predicate.role == DELIVER:
                there += obj.known[agent] == predicate.place
                promised += respectful and _promised(state, agent, other)
        lacks = predicate.count - there
        for other in range(len(state.objects)):
            obj = state.objects[other]
            if (
                obj.place == agent
                and obj.kind == predicate.kind
                and obj.predicate == NONE
                and lacks > 0
            ):
                obj.predicate = index
                lacks -= 1
                body.space -= 1
                errands += predicate.role == DELIVER
        predicate.lacks = max(lacks - promised, 0)
        state.goal[predicate.kind].wanted += predicate.lacks
        state.goal[predicate.kind].lying -= there
        errands += predicate.lacks * (predicate.role == DELIVER)
        kept += predicate.count * (predicate.role == HOLD)
    body.late = kept > 0 and errands > HAND_COUNT - kept
    return errands


@compiled
def _promised(state: SimState, agent: int, obj: int) -> bool:
    place = state.objects[obj].known[agent]
    promised = place == GONE or (0 <= place < MAX_AGENTS and place != agent)
    for other in range(len(state.bodies)):
        if other != agent and state.bodies[other].claim == len(state.sites) + obj:
            promised |= place >= MAX_AGENTS
    return bool(promised)


@compiled
def _gains_of_objects(
    fixed: Constants, state: SimState, agent: int, errands: int, respectful: bool
) -> None:
    body, sites, options = state.bodies[agent], len(state.sites), state.options
    carrying = False
    for index in range(len(state.objects)):
        carrying |= state.objects[index].kind == CARRIER and state.objects[index].place == agent
    for index in range(len(state.objects)):
        kind, place = state.objects[index].kind, state.objects[index].known[agent]
        if kind == CARRIER:
            if place >= MAX_AGENTS and not carrying and body.space > 0 and errands > HAND_COUNT:
                share = errands / len(state.bodies) - HAND_COUNT
                options[sites + index].rate = CARRIER_WORTH * min(max(share, 0.01), 3.0)
        elif kind < 0 or not state.goal[kind].wanted or body.space <= 0:
            continue
        elif place >= MAX_AGENTS:
            options[sites + index].rate = _free(state, agent, index)
        elif place == NONE or (place == GONE and not respectful):
            left = 1e-12
            for site in range(sites):
                left += fixed.chances[agent, index, site] * state.sites[site].unseen[agent]
            worth = (1.0 if state.goal[kind].wanted > state.goal[kind].lying else SPARE) / left
            for site in range(sites):
                chance = fixed.chances[agent, index, site] * state.sites[site].unseen[agent]
                options[site].rate += worth * chance


@compiled
def _free(state: SimState, agent: int, index: int) -> bool:
    """Whether an object is not yet delivered, and is worth a hand now."""
    obj, useful = state.objects[index], False
    for number in range(len(state.goal)):
        predicate = state.goal[number]
        if predicate.kind == obj.kind:
            if predicate.place == obj.known[agent]:
                return False
            useful |= predicate.lacks > 0 and not (
                predicate.role == HOLD and state.bodies[agent].late != 0
            )
    return useful


@compiled
def _gains_of_predicates(state: SimState, agent: int) -> int:
    """Rate switches and deliveries. Returns the subgoal of sitting down, if the agent has one."""
    first, seat = len(state.sites) + len(state.objects), NONE
    for index in range(len(state.goal)):
        predicate = state.goal[index]
        if predicate.role == SIT and predicate.agent == agent:
            seat = first + index
        elif predicate.role == SWITCH and not predicate.done[agent]:
            state.options[first + index].rate = ERRAND
        elif predicate.role == DELIVER:
            load, own = 0, False
            for other in range(len(state.objects)):
                obj = state.objects[other]
                if obj.place == agent and obj.predicate != NONE:
                    load += state.goal[obj.predicate].place == predicate.place
                    own |= obj.predicate == index
            worth = DELIVERY if state.bodies[agent].space > 0 else 1.0
            state.options[first + index].rate = worth * load * own
    return seat


@compiled
def _offer(
    fixed: Constants, state: SimState, agent: int, time: int, subgoal: int, slot: int
) -> bool:
    """Move a rated subgoal up to a slot, with what it takes. Says whether it can be done at all."""
    sites, objects, option = len(state.sites), len(state.objects), state.options[slot]
    site, option.contested, option.handling = subgoal, True, subgoal >= sites
    if subgoal >= sites + objects:
        predicate = state.goal[subgoal - sites - objects]
        site = fixed.places[predicate.place].site if predicate.role == DELIVER else predicate.room
        option.contested = predicate.role == SWITCH
    elif subgoal >= sites:
        site = fixed.places[state.objects[subgoal - sites].known[agent]].site
    if time < state.sites[site].watched:  # the searching agent has since seen no sign of it there
        return False
    option.subgoal, option.rate = subgoal, state.options[subgoal].rate
    option.route = route_of(fixed, state, agent, subgoal)
    option.walk = fixed.steps[option.route, state.bodies[agent].cell]
    option.handling += state.sites[site].shut[agent]
    return True


@compiled
def _share(
    fixed: Constants, state: SimState, agent: int, other: int, time: int, count: int
) -> None:
    """Leave to a partner what it is nearer to, judging by where it was last seen."""
    cell, age = state.bodies[agent].met_cell[other], time - state.bodies[agent].met_time[other]
    if cell == NONE:
        for index in range(count):
            subgoal = state.options[index].subgoal
            if (
                subgoal < len(state.sites)
                and state.sites[subgoal].room % len(state.bodies) == other
            ):
                state.options[index].rate *= AHEAD
        return
    space = HAND_COUNT
    for index in range(len(state.objects)):
        if state.objects[index].known[agent] == other:
            space += CARRIER_SIZE - 1 if state.objects[index].kind == CARRIER else -1
    if age > MEMORY or space <= 0:
        return
    choice, highest = NONE, 0.0
    for index in range(count):
        option = state.options[index]
        if option.contested:
            walk = int(fixed.steps[option.route, cell])
            ahead = walk - age < option.walk + (other < agent)
            if option.rate > highest * (walk + 1):
                choice, highest = index if ahead else NONE, option.rate / (walk + 1)
            option.rate *= AHEAD if ahead else 1.0
    if choice != NONE:
        state.options[choice].rate *= RIVAL / AHEAD
