"""The compiled form of the rules, the skills and sight. Tests hold it to the readable form."""

from pce.envs.house import MAX_AGENTS
from pce.envs.scenario import CARRIER_SIZE
from pce.mind.gain import ERRAND_WALK
from pce.search.compiled.arrays import CARRIER, GONE, NONE, SIT, SWITCH, Constants, Fixed, SimState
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
            if state.bodies[agent].informed and obj.known[agent] == NONE:
                obj.known[agent] = obj.place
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
    body = state.bodies[agent]
    for index in range(len(state.sites)):
        site = state.sites[index]
        if _visited(state, agent, index):
            site.unseen[agent] = body.miss_rate
    for index in range(len(state.objects)):
        obj = state.objects[index]
        unknown = obj.place >= MAX_AGENTS and obj.known[agent] == NONE
        if unknown and _visited(state, agent, fixed.places[obj.place].site):
            if fixed.talking:  # it would have told of a find, so it has not been there
                state.sites[fixed.places[obj.place].site].unseen[agent] = 1
            else:
                obj.known[agent] = obj.place


@compiled
def _visited(state: SimState, agent: int, index: int) -> bool:
    site = state.sites[index]
    drawn = luck(state.bodies[agent].luck, len(state.options) + site.room)
    return bool(drawn < site.visited[agent])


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
def route_of(fixed: Fixed, state: SimState, agent: int, subgoal: int) -> int:
    """Where a subgoal takes an agent, by what that agent knows."""
    sites, objects = len(state.sites), len(state.objects)
    if subgoal < sites:  # a room's route is its number
        site = state.sites[subgoal]
        return int(site.route if site.shut[agent] and not site.barred[agent] else site.room)
    if subgoal < sites + objects:
        return int(fixed.places[state.objects[subgoal - sites].known[agent]].route)
    return int(state.goal[subgoal - sites - objects].route)


@compiled
def act(fixed: Constants, state: SimState, agent: int, time: int) -> bool:
    """One step of an agent's subgoal, as its skill takes it. Says if anyone may see a change."""
    body, sites, objects = state.bodies[agent], len(state.sites), len(state.objects)
    subgoal, room = body.subgoal, fixed.room_of[body.cell]
    route = route_of(fixed, state, agent, subgoal)
    cell = int(fixed.next[route, body.cell])
    if cell != body.cell:
        there = fixed.room_of[cell]
        if time < 0 and there != room and state.sites[there].watched == 0:
            return False  # it did not come in, or the searching agent would see it now
        return move(state, agent, cell, there != room)

    if subgoal < sites:
        site = state.sites[subgoal]
        if site.effort:
            site.effort -= 1
            return False
        site.open |= not site.barred[agent]
        body.looked = body.stale = True
    elif subgoal < sites + objects:
        _grab(fixed, state, agent, subgoal - sites)
    else:
        _serve(fixed, state, agent, subgoal - sites - objects)
    return bool(body.subgoal != NONE)


@compiled
def leader(state: SimState, agent: int) -> int:
    """Who walks with the heavy load that an agent helps to carry; `NONE` if none is lifted."""
    load = state.bodies[agent].grip
    return (
        int(state.objects[load].place)
        if load != NONE and state.objects[load].place < MAX_AGENTS
        else NONE
    )


@compiled
def move(state: SimState, agent: int, cell: int, entering: bool) -> bool:
    """A move is made in the last of the steps that it takes. A load goes at the slower pace."""
    body, second = state.bodies[agent], agent
    if body.grip != NONE and leader(state, agent) == agent:
        for other in range(len(state.bodies)):
            if other != agent and state.bodies[other].grip == body.grip:
                second = other
    else:
        body.grip = NONE
    body.stride += 1
    if body.stride < max(body.pace, state.bodies[second].pace):
        return False
    body.stride = 0
    body.seated = state.bodies[second].seated = False
    body.cell = state.bodies[second].cell = cell
    body.looked = state.bodies[second].looked = entering
    return entering


@compiled
def take_hold(state: SimState, agent: int, index: int) -> None:
    """The first to grab a heavy object holds on, and waits. The second lifts it."""
    body = state.bodies[agent]
    if body.grip == index:
        body.subgoal = NONE
    for other in range(len(state.bodies)):
        if other != agent and state.bodies[other].grip == index:
            state.objects[index].place = other
            state.bodies[other].stale = body.stale = True
    body.grip = index


@compiled
def put_down(state: SimState, agent: int, index: int, place: int, tipping: bool) -> None:
    """Put an object at a place, and with `tipping` the carrier and all that is in it."""
    for other in range(len(state.objects)):
        obj = state.objects[other]
        tipped = tipping and obj.place == agent and (obj.packed or obj.kind == CARRIER)
        if tipped or other == index:
            obj.place, obj.packed = place, False


@compiled
def release(state: SimState, load: int) -> None:
    for other in range(len(state.bodies) if load != NONE else 0):
        if state.bodies[other].grip == load:
            state.bodies[other].grip, state.bodies[other].stale = NONE, True


@compiled
def _opens(fixed: Constants, state: SimState, agent: int, place: int) -> bool:
    site = state.sites[fixed.places[place].site]
    if site.open:
        return False
    if site.barred[agent]:
        state.bodies[agent].subgoal = NONE  # it waits, until something changes
    else:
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
    if state.objects[index].heavy and loose == NONE:
        take_hold(state, agent, index)
    elif (hands < body.hands and not state.objects[index].heavy) or loose == NONE:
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
        put_down(state, agent, chosen, predicate.place, tipping)
        release(state, int(body.grip))
    body.stale = True


@compiled
def look(fixed: Fixed, state: SimState, agent: int, time: int) -> None:
    """An agent takes in its room. This is the only way from the truth to what it knows."""
    body = state.bodies[agent]
    room, looked = fixed.room_of[body.cell], bool(body.looked) or not state.bodies[agent].miss_rate
    body.looked, company = False, 0  # `company` has a bit for each agent in the room
    for other in range(len(state.bodies)):
        present = state.bodies[other].wakes <= time or time >= 0
        if present and fixed.room_of[state.bodies[other].cell] == room:
            company |= 1 << other
            body.met_cell[other], body.met_time[other] = state.bodies[other].cell, time
    index = int(room)
    while index != NONE:
        site = state.sites[index]
        if site.open:
            site.shut[agent] = False
            if looked and site.unseen[agent]:
                site.unseen[agent] *= state.bodies[agent].miss_rate
                body.stale |= index == body.subgoal or not body.resolved
                if fixed.talking and time >= 0:
                    _tell_searched(state, agent, index)
        index = site.next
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
            if fixed.talking and time > 0:
                _tell_found(fixed, state, index)
            if obj.kind >= 0 and (
                obj.place < MAX_AGENTS or obj.place == state.goal[obj.kind].place
            ):
                state.goal[obj.kind].untold[agent] = False  # it guesses from what a partner took
        elif known >= 0 and _in_view(fixed, state, room, company, known):
            obj.known[agent], body.stale = GONE, True


@compiled
def _tell_searched(state: SimState, agent: int, index: int) -> None:
    site = state.sites[index]
    for other in range(len(state.bodies)):
        site.unseen[other] = min(site.unseen[other], site.unseen[agent])
        state.bodies[other].stale |= index == state.bodies[other].subgoal


@compiled
def _tell_found(fixed: Fixed, state: SimState, index: int) -> None:
    obj = state.objects[index]
    for other in range(len(state.bodies)):
        if obj.known[other] != obj.place:
            obj.known[other], state.bodies[other].stale = obj.place, True
            if obj.place >= MAX_AGENTS:
                state.sites[fixed.places[obj.place].site].shut[other] = False


@compiled
def _in_view(fixed: Fixed, state: SimState, room: int, company: int, place: int) -> bool:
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
            for index in range(len(state.goal)):
                state.goal[index].untold[agent] &= not state.goal[index].told
            for index in range(len(state.sites)):
                state.sites[index].requested += state.sites[index].requested == 1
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
