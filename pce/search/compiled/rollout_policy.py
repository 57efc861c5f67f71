"""How simulated agents choose: the compiled form of `greedy`'s rule, from their own knowledge.

It rates a grab, a delivery, a switch and a seat as `mind/gain.py` does. It runs millions of times,
so it rates searches more cheaply, and may choose differently where a search is among the options:
a search gets no credit for the rest of its room, is not rated with full hands, and is passed over
while its gain is slight. It also guesses a partner's choice without regard to its heading.
"""

from pce.envs.abilities import HAND_COUNT
from pce.envs.house import MAX_AGENTS
from pce.envs.scenario import CARRIER_SIZE
from pce.mind.gain import AHEAD, ASTRAY, DELIVERY, ERRAND, MEMORY, RIVAL, SPARE
from pce.mind.gain import CARRIER as CARRIER_WORTH
from pce.mind.helping import OPENING, REQUEST
from pce.mind.lifting import CALL, LIFT
from pce.search.compiled.arrays import (
    CARRIER,
    DELIVER,
    GONE,
    HOLD,
    NONE,
    SIT,
    SWITCH,
    Fixed,
    SimState,
)
from pce.search.compiled.compiler import compiled
from pce.search.compiled.dynamics import leader, luck, route_of

_SLIGHT = 0.02  # a gain below this is a reason to walk only when there is nothing else to do


@compiled
def list_options(fixed: Fixed, state: SimState, agent: int, time: int) -> int:
    """Put an agent's options, with their gain per step, first in `state.options`, and count."""
    options, gains, count = state.options, state.gains, 0
    if leader(state, agent) not in (NONE, agent):
        return 0
    for attempt in range(2):  # what partners have promised is left to them, if there is a choice
        respectful = attempt == 0
        for subgoal in range(len(gains)):
            gains[subgoal] = 0
        errands = _take_stock(state, agent, respectful)
        searching = _gains_of_objects(fixed, state, agent, errands, respectful)
        seat = _gains_of_predicates(state, agent)
        if fixed.dependent:
            _gains_of_helping(fixed, state, agent, time)
        for other in range(len(state.bodies)):
            claim = state.bodies[other].claim  # a delivery is claimed for one object, not for all
            predicate = claim - len(state.sites) - len(state.objects)
            shared = predicate >= 0 and state.goal[predicate].role == DELIVER
            shared |= is_lift(state, claim)
            if respectful and other != agent and claim != NONE and not shared:
                gains[claim] = 0
        for subgoal in range(0 if searching or fixed.dependent else len(state.sites), len(gains)):
            if gains[subgoal] > (_SLIGHT if respectful else 0.0):
                count += _offer(fixed, state, agent, time, subgoal, count)
        if seat != NONE and count == 0 and not state.bodies[agent].seated:
            gains[seat] = ERRAND
            count += _offer(fixed, state, agent, time, seat, count)
        if count or seat != NONE:
            break
    for other in range(len(state.bodies) if count else 0):
        if other != agent:
            _share(fixed, state, agent, other, time, count)
    came_from, state.bodies[agent].came_from = state.bodies[agent].came_from, NONE
    for index in range(count):
        option = options[index]
        option.rate /= max(option.walk * state.bodies[agent].pace + option.handling, 1)
        if fixed.whim:
            option.rate *= 1 + fixed.whim * (2 * luck(state.bodies[agent].luck, option.subgoal) - 1)
        if came_from != NONE and fixed.steps[option.route, came_from] <= option.walk:
            option.rate *= ASTRAY
    return count


@compiled
def carry_on(state: SimState, agent: int) -> None:
    """What `list_options` does to an agent who keeps its subgoal: it sorts out what it holds."""
    if leader(state, agent) in (NONE, agent):
        _take_stock(state, agent, True)
        state.bodies[agent].came_from = NONE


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
    body, errands, kept, holding = state.bodies[agent], 0, 0, False
    body.space = body.hands if body.grip == NONE or leader(state, agent) == NONE else 1
    for index in range(len(state.goal)):
        state.goal[index].wanted = state.goal[index].lying = state.goal[index].lacks = 0
    for index in range(len(state.objects)):
        obj = state.objects[index]
        if obj.place == agent:
            obj.predicate, holding = NONE, True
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
        for other in range(len(state.objects) if predicate.role == DELIVER else 0):
            obj = state.objects[other]
            if obj.kind == predicate.kind and obj.known[agent] != NONE:
                there += obj.known[agent] == predicate.place
                promised += respectful and _promised(state, agent, other)
        lacks = predicate.count - there
        for other in range(len(state.objects) if holding else 0):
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
        predicate.lacks = max(lacks - promised, 0) * (not predicate.untold[agent])
        state.goal[predicate.kind].wanted += predicate.lacks
        state.goal[predicate.kind].lying -= there
        errands += predicate.lacks * (predicate.role == DELIVER)
        kept += predicate.count * (predicate.role == HOLD)
    body.late = kept > 0 and errands > body.hands - kept
    return errands


@compiled
def _promised(state: SimState, agent: int, obj: int) -> bool:
    place = state.objects[obj].known[agent]
    promised = place == GONE or (0 <= place < MAX_AGENTS and place != agent)
    for other in range(len(state.bodies)):
        if other != agent and state.bodies[other].claim == len(state.sites) + obj:
            promised |= place >= MAX_AGENTS and not state.objects[obj].heavy
    return bool(promised)


@compiled
def _gains_of_objects(
    fixed: Fixed, state: SimState, agent: int, errands: int, respectful: bool
) -> bool:
    """Rate grabs and searches. Says whether the agent is searching for anything."""
    body, sites, gains = state.bodies[agent], len(state.sites), state.gains
    carrying = searching = False
    for index in range(len(state.objects)):
        carrying |= state.objects[index].kind == CARRIER and state.objects[index].place == agent
    for index in range(len(state.objects)):
        kind, place = state.objects[index].kind, state.objects[index].known[agent]
        if kind == CARRIER:
            useful = body.space > 0 and errands > HAND_COUNT == body.hands
            if place >= MAX_AGENTS and not carrying and useful:
                share = errands / len(state.bodies) - HAND_COUNT
                gains[sites + index] = CARRIER_WORTH * min(max(share, 0.01), 3.0)
        elif kind < 0 or not state.goal[kind].wanted or body.space <= 0 < body.hands:
            continue
        elif place >= MAX_AGENTS:
            door = state.sites[fixed.places[place].site]
            able = (
                body.hands
                and not state.objects[index].heavy
                and (door.open or not door.barred[agent])
            )
            gains[sites + index] = _free(state, agent, index) and able != 0
        elif place == NONE or (place == GONE and not respectful):
            for site in range(0 if searching else sites):
                state.unseen[site] = state.sites[site].unseen[agent]
            searching = True
            worth = 1.0 if state.goal[kind].wanted > state.goal[kind].lying else SPARE
            _spread(fixed, state, agent, index, worth)
    # One who cannot open a container is taken to come by once a partner has.
    for site in range(sites if searching and fixed.dependent else 0):
        gains[site] *= state.sites[site].open != 0 or not state.sites[site].barred[agent]
    return searching


@compiled
def _spread(fixed: Fixed, state: SimState, agent: int, index: int, worth: float) -> None:
    """Share out an object's worth among the sites where it may still be."""
    chances, left = fixed.chances[agent, index], 1e-12
    for site in range(len(state.unseen)):
        left += chances[site] * state.unseen[site]
    worth /= left
    for site in range(len(state.unseen)):
        state.gains[site] += worth * (chances[site] * state.unseen[site])


@compiled
def _gains_of_helping(fixed: Fixed, state: SimState, agent: int, time: int) -> None:
    """Rate opening for a partner, and lifting: a call first, and else after all light work."""
    body, sites, light = state.bodies[agent], len(state.sites), False
    for index in range(len(state.goal)):
        predicate = state.goal[index]
        if predicate.role == DELIVER and not (predicate.done[agent] or predicate.untold[agent]):
            _rate_opening(state, agent, fixed.places[predicate.place].site)
    load, called = NONE, False
    for index in range(len(state.objects)):
        obj = state.objects[index]
        wanted = obj.kind >= 0 and state.goal[obj.kind].wanted > 0
        lying = wanted and obj.known[agent] >= MAX_AGENTS and _free(state, agent, index)
        if obj.place == agent and obj.predicate != NONE:
            return
        if lying:
            _rate_opening(state, agent, fixed.places[obj.known[agent]].site)
        light |= not obj.heavy and (lying or (wanted and obj.known[agent] == NONE))
        if obj.heavy and lying and not called:
            for other in range(len(state.bodies)):
                partner = state.bodies[other]
                waits = partner.grip == index and body.met_time[other] == time
                called |= other != agent and (waits or partner.claim == sites + index)
            load = index if called or load == NONE else load
    if load != NONE and body.hands and (called or body.grip == load or not light):
        state.gains[sites + load] = CALL if called else LIFT


@compiled
def _rate_opening(state: SimState, agent: int, index: int) -> None:
    site = state.sites[index]
    for other in range(len(state.bodies)):
        if site.shut[agent] and site.barred[other] and not site.barred[agent]:
            state.gains[index] = max(state.gains[index], REQUEST if site.requested > 1 else OPENING)


@compiled
def is_lift(state: SimState, subgoal: int) -> bool:
    index = subgoal - len(state.sites)
    return bool(0 <= index < len(state.objects) and state.objects[index].heavy != 0)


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
            state.gains[first + index] = ERRAND
        elif predicate.role == DELIVER:
            load, own = 0, False
            for other in range(len(state.objects)):
                obj = state.objects[other]
                if obj.place == agent and obj.predicate != NONE:
                    load += state.goal[obj.predicate].place == predicate.place
                    own |= obj.predicate == index
            worth = DELIVERY if state.bodies[agent].space > 0 else 1.0
            state.gains[first + index] = worth * load * own
    return seat


@compiled
def _offer(fixed: Fixed, state: SimState, agent: int, time: int, subgoal: int, slot: int) -> bool:
    """Put a rated subgoal in a slot, with what it takes. Says whether it can be done at all."""
    sites, objects, option = len(state.sites), len(state.objects), state.options[slot]
    site, option.contested, option.handling = subgoal, True, subgoal >= sites
    if subgoal >= sites + objects:
        predicate = state.goal[subgoal - sites - objects]
        site = fixed.places[predicate.place].site if predicate.role == DELIVER else predicate.room
        option.contested = predicate.role == SWITCH
    elif subgoal >= sites:
        site = fixed.places[state.objects[subgoal - sites].known[agent]].site
        option.contested = not is_lift(state, subgoal)
    if time < state.sites[site].watched:  # the searching agent has since seen no sign of it there
        return False
    option.subgoal, option.rate = subgoal, state.gains[subgoal]
    option.route = route_of(fixed, state, agent, subgoal)
    option.walk = fixed.steps[option.route, state.bodies[agent].cell]
    option.handling += state.sites[site].shut[agent] * (1 + state.sites[site].effort)
    return True


@compiled
def _share(fixed: Fixed, state: SimState, agent: int, other: int, time: int, count: int) -> None:
    """Leave to a partner what it is nearer to, judging by where it was last seen."""
    if not state.bodies[other].hands or (len(state.goal) and state.goal[0].untold[other]):
        return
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
    space = state.bodies[other].hands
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
            ahead = walk * state.bodies[other].pace - age < option.walk * state.bodies[
                agent
            ].pace + (other < agent)
            if option.rate > highest * (walk + 1):
                choice, highest = index if ahead else NONE, option.rate / (walk + 1)
            option.rate *= AHEAD if ahead else 1.0
    if choice != NONE:
        state.options[choice].rate *= RIVAL / AHEAD
