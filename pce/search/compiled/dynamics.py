"""The household model: what jobs do to a simulated world, and what its agents then see."""

from pce.envs.house import MAX_AGENTS
from pce.envs.scenario import CARRIER_SIZE, HAND_COUNT
from pce.mind.gain import ERRAND_WALK
from pce.search.compiled.arrays import CARRIER, GONE, NONE, SIT, SWITCH, Constants, SimState
from pce.search.compiled.compiler import compiled
from pce.search.compiled.records import Records

_PRIME = 2**45 - 55  # small enough that no product with a key leaves 64 bits


@compiled
def begin(
    problem: Constants, start: SimState, state: SimState, worlds: Records, world: int
) -> None:
    """Set `state` to one drawn world, in which every agent knows what it holds."""
    for site in range(len(state.sites)):
        state.sites[site] = start.sites[site]
    for part in range(len(state.parts)):
        state.parts[part] = start.parts[part]
    for agent in range(len(state.bodies)):
        state.bodies[agent] = start.bodies[agent]
        state.bodies[agent].cell = worlds[world, len(state.things) + agent].place
        state.bodies[agent].luck = worlds[world, len(state.things) + agent].luck
    for index in range(len(state.things)):
        state.things[index] = start.things[index]
        thing, drawn = state.things[index], worlds[world, index]
        thing.place = drawn.place
        if thing.place < MAX_AGENTS:
            thing.known[thing.place] = thing.place
        for agent in range(len(state.bodies)):
            thing.misses[agent] = drawn.misses[agent]
    for agent in range(len(state.bodies)):
        if agent != problem.me:
            _recall(problem, state, agent)


@compiled
def luck(seed: int, number: int) -> float:
    """A number from 0 to 1 that is fixed by a seed and another number."""
    mixed = (int(seed) + 1) * (int(number) * 7919 + 104_729) % 1_000_003
    return mixed * mixed % 1009 / 1009


@compiled
def _recall(problem: Constants, state: SimState, agent: int) -> None:
    """Give a partner a past. A room that it did not visit had none of its containers searched."""
    for index in range(len(state.sites)):
        site = state.sites[index]
        drawn = luck(state.bodies[agent].luck, len(state.options) + site.room)
        if drawn < site.visited[agent]:
            site.unseen[agent] = problem.miss_rate
            for other in range(len(state.things)):
                thing = state.things[other]
                there = thing.place >= MAX_AGENTS and problem.places[thing.place].site == index
                if there and thing.known[agent] == NONE:
                    thing.known[agent] = thing.place


@compiled
def undone(state: SimState) -> int:
    """How much of the goal is not met, in truth."""
    total = 0
    for index in range(len(state.parts)):
        part = state.parts[index]
        lacking = part.count
        if part.on or part.role == SWITCH:
            lacking *= not part.on
        elif part.role == SIT:
            lacking -= state.bodies[part.agent].seated
        else:
            for other in range(len(state.things)):
                thing = state.things[other]
                lacking -= thing.kind == part.kind and thing.place == part.place
        total += max(lacking, 0)
    return total


@compiled
def route_of(problem: Constants, state: SimState, agent: int, job: int) -> int:
    """Where a job takes an agent, by what that agent knows."""
    sites, things = len(state.sites), len(state.things)
    if job < sites:  # a room's route is its number
        return int(
            state.sites[job].route if state.sites[job].shut[agent] else state.sites[job].room
        )
    if job < sites + things:
        return int(problem.places[state.things[job - sites].known[agent]].route)
    return int(state.parts[job - sites - things].route)


@compiled
def act(problem: Constants, state: SimState, agent: int, time: int) -> bool:
    """One step of an agent's job, as its skill would take it. Says if anyone may see a change."""
    body, sites, things = state.bodies[agent], len(state.sites), len(state.things)
    job, room = body.job, problem.room_of[body.cell]
    route = route_of(problem, state, agent, job)
    if problem.steps[route, body.cell]:
        cell = int(problem.next[route, body.cell])
        there = problem.room_of[cell]
        if time < 0 and there != room and state.sites[there].watched == 0:
            return False  # it did not come in, or the searching agent would see it now
        body.cell, body.seated, body.looked = cell, False, there != room
        return bool(body.looked)

    if job < sites:
        state.sites[job].open = body.looked = body.stale = True
    elif job < sites + things:
        _grab(problem, state, agent, job - sites)
    else:
        _serve(problem, state, agent, job - sites - things)
    return True


@compiled
def _opens(problem: Constants, state: SimState, agent: int, place: int) -> bool:
    site = state.sites[problem.places[place].site]
    if site.open:
        return False
    site.open = state.bodies[agent].looked = True
    return True


@compiled
def _grab(problem: Constants, state: SimState, agent: int, index: int) -> None:
    place, body = int(state.things[index].known[agent]), state.bodies[agent]
    if _opens(problem, state, agent, place):
        return
    if state.things[index].place != place:  # a partner was quicker
        body.stale = True
        return
    hands = packed = carriers = 0
    loose = junk = NONE
    for other in range(len(state.things)):
        thing = state.things[other]
        if thing.place == agent:
            packed += thing.packed
            hands += 1 - thing.packed
            if thing.kind == CARRIER:
                carriers += 1
            elif not thing.packed:
                loose = other
                junk = other if thing.part == NONE else junk
    if hands < HAND_COUNT or loose == NONE:
        state.things[index].place, body.stale = agent, True
    elif junk == NONE and carriers and packed < CARRIER_SIZE:
        state.things[loose].packed = True
    else:
        state.things[loose if junk == NONE else junk].place = place


@compiled
def _serve(problem: Constants, state: SimState, agent: int, index: int) -> None:
    part, body = state.parts[index], state.bodies[agent]
    if part.role == SWITCH:
        part.on = True
    elif part.role == SIT:
        body.seated = True
    elif _opens(problem, state, agent, part.place):
        return
    else:
        chosen, packed = NONE, 0
        for other in range(len(state.things)):
            thing = state.things[other]
            if thing.place == agent:
                packed += thing.packed
                if thing.part == index and (chosen == NONE or not thing.packed):
                    chosen = other
        tipping = chosen != NONE and packed > 1 and state.things[chosen].packed
        for other in range(len(state.things)):
            thing = state.things[other]
            tipped = tipping and thing.place == agent and (thing.packed or thing.kind == CARRIER)
            if tipped or other == chosen:
                thing.place, thing.packed = part.place, False
    body.stale = True


@compiled
def look(problem: Constants, state: SimState, agent: int, time: int) -> None:
    """An agent takes in its room. This is the only way from the truth to what it knows."""
    body = state.bodies[agent]
    room, looked = problem.room_of[body.cell], bool(body.looked) or not problem.miss_rate
    body.looked, company = False, 0  # `company` has a bit for each agent in the room
    for other in range(len(state.bodies)):
        present = state.bodies[other].wakes <= time or time >= 0
        if present and problem.room_of[state.bodies[other].cell] == room:
            company |= 1 << other
            body.met_cell[other], body.met_time[other] = state.bodies[other].cell, time
    for index in range(len(state.sites)):
        site = state.sites[index]
        if site.room == room and site.open:
            site.shut[agent] = False
            if looked and site.unseen[agent]:
                site.unseen[agent] *= problem.miss_rate
                body.stale = True
    for index in range(len(state.parts)):
        part = state.parts[index]
        if part.on and part.room == room and not part.done[agent]:
            part.done[agent] = body.stale = True

    for index in range(len(state.things)):
        thing = state.things[index]
        known = int(thing.known[agent])
        if known == thing.place:
            continue
        seen = _in_view(problem, state, room, company, thing.place)
        if seen and known == NONE and thing.place >= MAX_AGENTS:
            seen = looked and thing.misses[agent] <= 0
            thing.misses[agent] -= looked
        if seen:
            thing.known[agent], body.stale = thing.place, True
        elif known >= 0 and _in_view(problem, state, room, company, known):
            thing.known[agent], body.stale = GONE, True


@compiled
def _in_view(problem: Constants, state: SimState, room: int, company: int, place: int) -> bool:
    if place < MAX_AGENTS:
        return bool(company >> place & 1)
    where = problem.places[place]
    return bool(where.room == room and state.sites[where.site].open != 0)


@compiled
def hear(problem: Constants, state: SimState) -> None:
    """The partners take in the searching agent's message."""
    for agent in range(len(state.bodies)):
        if agent != problem.me:
            state.bodies[agent].stale = True
            if problem.claiming and problem.goal_cell != NONE:
                state.bodies[agent].met_cell[problem.me] = problem.goal_cell
                state.bodies[agent].met_time[problem.me] = ERRAND_WALK
            for index in range(len(state.sites)):
                if state.sites[index].told:
                    state.sites[index].unseen[agent] = 0
            for index in range(len(state.things)):
                thing = state.things[index]
                # What it has seen for itself is the newer news.
                if thing.told != NONE and GONE != thing.known[agent] != thing.place:
                    thing.known[agent] = thing.told


@compiled
def knowledge_key(state: SimState, agent: int, time: int) -> int:
    """A number above 0 that stands for what an agent knows, and for nothing else."""
    body = state.bodies[agent]
    key = (time * 65_599 + body.cell) % _PRIME
    for index in range(len(state.things)):
        key = (key * 1009 + state.things[index].known[agent] + 2) % _PRIME
    for index in range(len(state.sites)):
        key = (key * 3 + (state.sites[index].unseen[agent] < 1)) % _PRIME
    for index in range(len(state.parts)):
        key = (key * 3 + state.parts[index].done[agent]) % _PRIME
    for other in range(len(state.bodies)):
        key = (key * 3 + (body.met_time[other] == time)) % _PRIME
    return int(key) + 1
