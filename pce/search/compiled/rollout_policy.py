"""How simulated agents choose: `greedy`'s rule on arrays, from each agent's own knowledge."""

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
def list_options(problem: Constants, state: SimState, agent: int, time: int) -> int:
    """Put an agent's jobs, each with its gain per step, first in `state.options`. Says how many."""
    options, count = state.options, 0
    for attempt in range(2):  # what partners have promised is left to them, if there is a choice
        respectful = attempt == 0
        for job in range(len(options)):
            options[job].rate = 0
        errands = _take_stock(state, agent, respectful)
        _gains_of_things(problem, state, agent, errands, respectful)
        seat = _gains_of_parts(state, agent)
        for other in range(len(state.bodies)):
            claim = state.bodies[other].claim  # a delivery is claimed for one object, not for all
            part = claim - len(state.sites) - len(state.things)
            shared = part >= 0 and state.parts[part].role == DELIVER
            if respectful and other != agent and claim != NONE and not shared:
                options[claim].rate = 0
        for job in range(len(options)):
            if options[job].rate > (_SLIGHT if respectful else 0.0):
                count += _offer(problem, state, agent, time, job, count)
        if seat != NONE and count == 0 and not state.bodies[agent].seated:
            options[seat].rate = ERRAND
            count += _offer(problem, state, agent, time, seat, count)
        if count or seat != NONE:
            break
    for other in range(len(state.bodies)):
        if other != agent:
            _share(problem, state, agent, other, time, count)
    came_from, state.bodies[agent].came_from = state.bodies[agent].came_from, NONE
    for index in range(count):
        option = options[index]
        option.rate /= max(option.walk + option.handling, 1)
        option.rate *= 1 + problem.whim * (2 * luck(state.bodies[agent].luck, option.job) - 1)
        if came_from != NONE and problem.steps[option.route, came_from] <= option.walk:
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
    for index in range(len(state.parts)):
        state.parts[index].wanted = state.parts[index].lying = state.parts[index].lacks = 0
    for index in range(len(state.things)):
        thing = state.things[index]
        if thing.place == agent:
            thing.part = NONE
            if thing.kind == CARRIER:
                body.space = HAND_COUNT + CARRIER_SIZE - 1
        elif thing.kind >= 0 and thing.known[agent] >= MAX_AGENTS:
            state.parts[thing.kind].lying += 1
    for index in range(len(state.parts)):
        part = state.parts[index]
        if part.role > HOLD or part.done[agent] or (part.role == HOLD and part.agent != agent):
            continue
        there = promised = 0
        for other in range(len(state.things)):
            thing = state.things[other]
            if thing.kind == part.kind and part.role == DELIVER:
                there += thing.known[agent] == part.place
                promised += respectful and _promised(state, agent, other)
        lacks = part.count - there
        for other in range(len(state.things)):
            thing = state.things[other]
            if (
                thing.place == agent
                and thing.kind == part.kind
                and thing.part == NONE
                and lacks > 0
            ):
                thing.part = index
                lacks -= 1
                body.space -= 1
                errands += part.role == DELIVER
        part.lacks = max(lacks - promised, 0)
        state.parts[part.kind].wanted += part.lacks
        state.parts[part.kind].lying -= there
        errands += part.lacks * (part.role == DELIVER)
        kept += part.count * (part.role == HOLD)
    body.late = kept > 0 and errands > HAND_COUNT - kept
    return errands


@compiled
def _promised(state: SimState, agent: int, thing: int) -> bool:
    place = state.things[thing].known[agent]
    promised = place == GONE or (0 <= place < MAX_AGENTS and place != agent)
    for other in range(len(state.bodies)):
        if other != agent and state.bodies[other].claim == len(state.sites) + thing:
            promised |= place >= MAX_AGENTS
    return bool(promised)


@compiled
def _gains_of_things(
    problem: Constants, state: SimState, agent: int, errands: int, respectful: bool
) -> None:
    body, sites, options = state.bodies[agent], len(state.sites), state.options
    carrying = False
    for index in range(len(state.things)):
        carrying |= state.things[index].kind == CARRIER and state.things[index].place == agent
    for index in range(len(state.things)):
        kind, place = state.things[index].kind, state.things[index].known[agent]
        if kind == CARRIER:
            if place >= MAX_AGENTS and not carrying and body.space > 0 and errands > HAND_COUNT:
                share = errands / len(state.bodies) - HAND_COUNT
                options[sites + index].rate = CARRIER_WORTH * min(max(share, 0.01), 3.0)
        elif kind < 0 or not state.parts[kind].wanted or body.space <= 0:
            continue
        elif place >= MAX_AGENTS:
            options[sites + index].rate = _free(state, agent, index)
        elif place == NONE or (place == GONE and not respectful):
            left = 1e-12
            for site in range(sites):
                left += problem.chances[agent, index, site] * state.sites[site].unseen[agent]
            worth = (1.0 if state.parts[kind].wanted > state.parts[kind].lying else SPARE) / left
            for site in range(sites):
                chance = problem.chances[agent, index, site] * state.sites[site].unseen[agent]
                options[site].rate += worth * chance


@compiled
def _free(state: SimState, agent: int, index: int) -> bool:
    """Whether a thing is not yet delivered, and is worth a hand now."""
    thing, useful = state.things[index], False
    for number in range(len(state.parts)):
        part = state.parts[number]
        if part.kind == thing.kind:
            if part.place == thing.known[agent]:
                return False
            useful |= part.lacks > 0 and not (part.role == HOLD and state.bodies[agent].late != 0)
    return useful


@compiled
def _gains_of_parts(state: SimState, agent: int) -> int:
    """Rate switches and deliveries. Returns the job of sitting down, if the agent has one."""
    first, seat = len(state.sites) + len(state.things), NONE
    for index in range(len(state.parts)):
        part = state.parts[index]
        if part.role == SIT and part.agent == agent:
            seat = first + index
        elif part.role == SWITCH and not part.done[agent]:
            state.options[first + index].rate = ERRAND
        elif part.role == DELIVER:
            load, own = 0, False
            for other in range(len(state.things)):
                thing = state.things[other]
                if thing.place == agent and thing.part != NONE:
                    load += state.parts[thing.part].place == part.place
                    own |= thing.part == index
            worth = DELIVERY if state.bodies[agent].space > 0 else 1.0
            state.options[first + index].rate = worth * load * own
    return seat


@compiled
def _offer(problem: Constants, state: SimState, agent: int, time: int, job: int, slot: int) -> bool:
    """Move a rated job up to a slot, with what it takes. Says whether it can be done at all."""
    sites, things, option = len(state.sites), len(state.things), state.options[slot]
    site, option.contested, option.handling = job, True, job >= sites
    if job >= sites + things:
        part = state.parts[job - sites - things]
        site = problem.places[part.place].site if part.role == DELIVER else part.room
        option.contested = part.role == SWITCH
    elif job >= sites:
        site = problem.places[state.things[job - sites].known[agent]].site
    if time < state.sites[site].watched:  # the searching agent has since seen no sign of it there
        return False
    option.job, option.rate = job, state.options[job].rate
    option.route = route_of(problem, state, agent, job)
    option.walk = problem.steps[option.route, state.bodies[agent].cell]
    option.handling += state.sites[site].shut[agent]
    return True


@compiled
def _share(
    problem: Constants, state: SimState, agent: int, other: int, time: int, count: int
) -> None:
    """Leave to a partner what it is nearer to, judging by where it was last seen."""
    cell, age = state.bodies[agent].met_cell[other], time - state.bodies[agent].met_time[other]
    if cell == NONE:
        for index in range(count):
            job = state.options[index].job
            if job < len(state.sites) and state.sites[job].room % len(state.bodies) == other:
                state.options[index].rate *= AHEAD
        return
    space = HAND_COUNT
    for index in range(len(state.things)):
        if state.things[index].known[agent] == other:
            space += CARRIER_SIZE - 1 if state.things[index].kind == CARRIER else -1
    if age > MEMORY or space <= 0:
        return
    choice, highest = NONE, 0.0
    for index in range(count):
        option = state.options[index]
        if option.contested:
            walk = int(problem.steps[option.route, cell])
            ahead = walk - age < option.walk + (other < agent)
            if option.rate > highest * (walk + 1):
                choice, highest = index if ahead else NONE, option.rate / (walk + 1)
            option.rate *= AHEAD if ahead else 1.0
    if choice != NONE:
        state.options[choice].rate *= RIVAL / AHEAD
