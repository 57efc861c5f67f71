"""The compiled form of the rules, the skills and sight. Tests hold it to the readable form."""

from pce.envs.house import MAX_AGENTS
from pce.envs.scenario import CARRIER_SIZE, HAND_COUNT
from pce.mind.gain import ERRAND_WALK
from pce.search.compiled.arrays import CARRIER, GONE, NONE, SIT, SWITCH, Constants, SimState
from pce.search.compiled.compiler import compiled
from pce.search.compiled.records import Records

_PRIME = 2**45 - 55  # small enough that no product with a key leaves 64 bits


@compiled
def begin(fixed: Constants, start: SimState, state: SimState, worlds: Records, world: int) -> None:
    """Set `state` to one drawn world, in which every agent knows what it holds."""
    for site in range(len(state.sites)):
        state.sites[site] = start.sites[site]
    for predicate in range(len(state.goal)):
        state.goal[predicate] = start.goal[predicate]
    for agent in range(len(state.bodies)):
        state.bodies[agent] = start.bodies[agent]
        state.bodies[agent].cell = worlds[world, len(state.objects) + agent].place
        state.bodies[agent].luck = worlds[world, len(state.objects) + agent].luck
    for index in range(len(state.objects)):
        state.objects[index] = start.objects[index]
        obj, drawn = state.objects[index], worlds[world, index]
        obj.place = drawn.place
        if obj.place < MAX_AGENTS:
            obj.known[obj.place] = obj.place
        for agent in range(len(state.bodies)):
            obj.misses[agent] = drawn.misses[agent]
    for agent in range(len(state.bodies)):
        if agent != fixed.me:
            _recall(fixed, state, agent)


@compiled
def luck(seed: int, number: int) -> float:
    """A number from 0 to 1 that is fixed by a seed and another number."""
    mixed = (int(seed) + 1) * (int(number) * 7919 + 104_729) % 1_000_003
    return mixed * mixed % 1009 / 1009


@compiled
def _recall(fixed: Constants, state: SimState, agent: int) -> None:
    """Give a partner a past. A room that it did not visit had none of its containers searched."""
    for index in range(len(state.sites)):
        site = state.sites[index]
        drawn = luck(state.bodies[agent].luck, len(state.options) + site.room)
        if drawn < site.visited[agent]:
            site.unseen[agent] = fixed.miss_rate
            for other in range(len(state.objects)):
                obj = state.objects[other]
                there = obj.place >= MAX_AGENTS and fixed.places[obj.place].site == index
                if there and obj.known[agent] == NONE:
                    obj.known[agent] = obj.place


@compiled
def undone(state: SimState) -> int:
    """How much of the goal is not met, in truth."""
    total = 0
    for index in range(len(state.goal)):
        predicate = state.goal[index]
        lacking = predicate.count
        if predicate.on or predicate.role == SWITCH:
            lacking *= not predicate.on
        elif predicate.role == SIT:
            lacking -= state.bodies[predicate.agent].seated
        else:
            for other in range(len(state.objects)):
                obj = state.objects[other]
                lacking -= obj.kind == predicate.kind and obj.place == predicate.place
        total += max(lacking, 0)
    return total


@compiled
def route_of(fixed: Constants, state: SimState, agent: int, subgoal: int) -> int:
    """Where a subgoal takes an agent, by what that agent knows."""
    sites, objects = len(state.sites), len(state.objects)
    if subgoal < sites:  # a room's route is its number
        return int(
            state.sites[subgoal].route
            if state.sites[subgoal].shut[agent]
            else state.sites[subgoal].room
        )
    if subgoal < sites + objects:
        return int(fixed.places[state.objects[subgoal - sites].known[agent]].route)
    return int(state.goal[subgoal - sites - objects].route)


@compiled
def act(fixed: Constants, state: SimState, agent: int, time: int) -> bool:
    """One step of an agent's subgoal, as its skill takes it. Says if anyone may see a change."""
    body, sites, objects = state.bodies[agent], len(state.sites), len(state.objects)
    subgoal, room = body.subgoal, fixed.room_of[body.cell]
    route = route_of(fixed, state, agent, subgoal)
    if fixed.steps[route, body.cell]:
        cell = int(fixed.next[route, body.cell])
        there = fixed.room_of[cell]
        if time < 0 and there != room and state.sites[there].watched == 0:
            return False  # it did not come in, or the searching agent would see it now
        body.cell, body.seated, body.looked = cell, False, there != room
        return bool(body.looked)

    if subgoal < sites:
        state.sites[subgoal].open = body.looked = body.stale = True
    elif subgoal < sites + objects:
        _grab(fixed, state, agent, subgoal - sites)
    else:
        _serve(fixed, state, agent, subgoal - sites - objects)
    return True


@compiled
def _opens(fixed: Constants, state: SimState, agent: int, place: int) -> bool:
    site = state.sites[fixed.places[place].site]
    if site.open:
        return False
    site.open = state.bodies[agent].looked = True
    return True


@compiled
def _grab(fixed: Constants, state: SimState, agent: int, index: int) -> None:
    place, body = int(state.objects[index].known[agent]), state.bodies[agent]
    if _opens(fixed, state, agent, place):
        return
    if state.objects[index].place != place:  # a partner was quicker
        body.stale = True
        return
    hands = packed = carriers = 0
    loose = junk = NONE
    for other in range(len(state.objects)):
        obj = state.objects[other]
        if obj.place == agent:
            packed += obj.packed
            hands += 1 - obj.packed
            if obj.kind == CARRIER:
                carriers += 1
            elif not obj.packed:
                loose = other
                junk = other if obj.predicate == NONE else junk
    if hands < HAND_COUNT or loose == NONE:
        state.objects[index].place, body.stale = agent, True
    elif junk == NONE and carriers and packed < CARRIER_SIZE:
        state.objects[loose].packed = True
    else:
        state.objects[loose if junk == NONE else junk].place = place


@compiled
def _serve(fixed: Constants, state: SimState, agent: int, index: int) -> None:
    predicate, body = state.goal[index], state.bodies[agent]
    if predicate.role == SWITCH:
        predicate.on = True
    elif predicate.role == SIT:
        body.seated = True
    elif _opens(fixed, state, agent, predicate.place):
        return
    else:
        chosen, packed = NONE, 0
        for other in range(len(state.objects)):
            obj = state.objects[other]
            if obj.place == agent:
                packed += obj.packed
                if obj.predicate == index and (chosen == NONE or not obj.packed):
                    chosen = other
        tipping = chosen != NONE and packed > 1 and state.objects[chosen].packed
        for other in range(len(state.objects)):
            obj = state.objects[other]
            tipped = tipping and obj.place == agent and (obj.packed or obj.kind == CARRIER)
            if tipped or other == chosen:
                obj.place, obj.packed = predicate.place, False
    body.stale = True


@compiled
def look(fixed: Constants, state: SimState, agent: int, time: int) -> None:
    """An agent takes in its room. This is the only way from the truth to what it knows."""
    body = state.bodies[agent]
    room, looked = fixed.room_of[body.cell], bool(body.looked) or not fixed.miss_rate
    body.looked, company = False, 0  # `company` has a bit for each agent in the room
    for other in range(len(state.bodies)):
        present = state.bodies[other].wakes <= time or time >= 0
        if present and fixed.room_of[state.bodies[other].cell] == room:
            company |= 1 << other
            body.met_cell[other], body.met_time[other] = state.bodies[other].cell, time
    for index in range(len(state.sites)):
        site = state.sites[index]
        if site.room == room and site.open:
            site.shut[agent] = False
            if looked and site.unseen[agent]:
                site.unseen[agent] *= fixed.miss_rate
                body.stale = True
    for index in range(len(state.goal)):
        predicate = state.goal[index]
        if predicate.on and predicate.room == room and not predicate.done[agent]:
            predicate.done[agent] = body.stale = True

    for index in range(len(state.objects)):
        obj = state.objects[index]
        known = int(obj.known[agent])
        if known == obj.place:
            continue
        seen = _in_view(fixed, state, room, company, obj.place)
        if seen and known == NONE and obj.place >= MAX_AGENTS:
            seen = looked and obj.misses[agent] <= 0
            obj.misses[agent] -= looked
        if seen:
            obj.known[agent], body.stale = obj.place, True
        elif known >= 0 and _in_view(fixed, state, room, company, known):
            obj.known[agent], body.stale = GONE, True


@compiled
def _in_view(fixed: Constants, state: SimState, room: int, company: int, place: int) -> bool:
    if place < MAX_AGENTS:
        return bool(company >> place & 1)
    where = fixed.places[place]
    return bool(where.room == room and state.sites[where.site].open != 0)


@compiled
def hear(fixed: Constants, state: SimState) -> None:
    """The partners take in the searching agent's message."""
    for agent in range(len(state.bodies)):
        if agent != fixed.me:
            state.bodies[agent].stale = True
            if fixed.claiming and fixed.goal_cell != NONE:
                state.bodies[agent].met_cell[fixed.me] = fixed.goal_cell
                state.bodies[agent].met_time[fixed.me] = ERRAND_WALK
            for index in range(len(state.sites)):
                if state.sites[index].told:
                    state.sites[index].unseen[agent] = 0
            for index in range(len(state.objects)):
                obj = state.objects[index]
                # What it has seen for itself is the newer news.
                if obj.told != NONE and GONE != obj.known[agent] != obj.place:
                    obj.known[agent] = obj.told


@compiled
def knowledge_key(state: SimState, agent: int, time: int) -> int:
    """A number above 0 that stands for what an agent knows, and for nothing else."""
    body = state.bodies[agent]
    key = (time * 65_599 + body.cell) % _PRIME
    for index in range(len(state.objects)):
        key = (key * 1009 + state.objects[index].known[agent] + 2) % _PRIME
    for index in range(len(state.sites)):
        key = (key * 3 + (state.sites[index].unseen[agent] < 1)) % _PRIME
    for index in range(len(state.goal)):
        key = (key * 3 + state.goal[index].done[agent]) % _PRIME
    for other in range(len(state.bodies)):
        key = (key * 3 + (body.met_time[other] == time)) % _PRIME
    return int(key) + 1
