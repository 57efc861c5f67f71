"""From subgoals and from learners' actions to what a body does, by what its agent knows."""

from typing import Any

from pce.batch.compiled.arrays import (
    DROP,
    GRAB,
    GUESS,
    LET_GO,
    OPEN,
    PACK,
    PUT,
    ROWS,
    SIT_DOWN,
    TURN_ON,
    WAIT,
    Terrain,
)
from pce.envs.house import MAX_AGENTS
from pce.envs.scenario import CARRIER_SIZE
from pce.search.compiled.arrays import HOLD, NONE, SIT, SWITCH, SimState
from pce.search.compiled.compiler import compiled
from pce.search.compiled.dynamics import leader
from pce.search.compiled.records import Records

_FORGOTTEN = 1e-3  # the doubt of a site below which an object that was said to be there is not


@compiled
def believed(plan: Terrain, state: SimState, agent: int, index: int) -> int:
    """Where an agent has seen an object, or else was told that it is. Below 0: nowhere."""
    obj = state.objects[index]
    if not obj.minded >> agent & 1:
        return NONE
    told = obj.rumour[agent]
    if obj.known[agent] == NONE and told != NONE:
        return int(told) if state.sites[plan.places[told].site].unseen[agent] > _FORGOTTEN else NONE
    return int(obj.known[agent])


@compiled
def follows(state: SimState, agent: int) -> bool:
    """Whether an agent carries a load with a partner who leads, and so cannot move by itself."""
    first = leader(state, agent)
    return first != NONE and first != agent


@compiled
def prepare(plan: Terrain, state: SimState, agent: int, subgoal: int, entry: Any) -> int:
    """Fill an entry with a subgoal's route, and its action at the end. Returns its site."""
    sites, objects = len(state.sites), len(state.objects)
    entry.subgoal, entry.verb, entry.legal = subgoal, WAIT, True
    entry.object = entry.target = NONE
    if subgoal < sites:
        index, site = subgoal, state.sites[subgoal]
        entry.route = site.route if site.shut[agent] and not site.barred[agent] else site.room
    elif subgoal < sites + objects:
        entry.target = believed(plan, state, agent, subgoal - sites)
        index, entry.route = plan.places[entry.target].site, plan.places[entry.target].route
        _take(state, agent, subgoal - sites, entry)
    else:
        predicate = state.goal[subgoal - sites - objects]
        if predicate.role == HOLD or not predicate.mapped >> agent & 1:
            entry.route, entry.legal = NONE, False
            return NONE
        index, entry.route = predicate.room, predicate.route
        if predicate.role == SWITCH:
            entry.verb, entry.target = TURN_ON, subgoal - sites - objects
        elif predicate.role == SIT:
            entry.verb = SIT_DOWN if state.bodies[agent].grip == NONE else WAIT
            entry.target = subgoal - sites - objects
        else:
            index, entry.target = plan.places[predicate.place].site, predicate.place
            _deliver(state, agent, subgoal - sites - objects, entry)
    if state.sites[index].shut[agent] and state.sites[index].barred[agent]:
        entry.verb = WAIT
    elif state.sites[index].shut[agent]:
        entry.verb, entry.target = OPEN, index
        entry.legal |= not state.bodies[agent].hands  # it opens for a partner
    return int(index)


@compiled
def _take(state: SimState, agent: int, index: int, entry: Any) -> None:
    """Grab an object, or first free a hand. To give up something of use for it is not legal."""
    body, wanted = state.bodies[agent], state.objects[index]
    if not body.hands or leader(state, agent) != NONE:
        entry.legal = False
        return
    if body.grip == index or wanted.known[agent] == NONE:
        return  # it waits for a partner, or looks again
    carrier = loose = spare = NONE
    packed = 0
    for other in range(len(state.objects)):
        obj = state.objects[other]
        if obj.known[agent] != agent:
            continue
        if obj.packed:
            packed += 1
        elif obj.carrier:
            carrier = other
        else:
            loose = other
            if obj.predicate == NONE:
                spare = other if body.knows_goal else spare
            elif state.goal[obj.predicate].role == HOLD and spare == NONE:
                spare = other if state.goal[obj.predicate].label != wanted.label else NONE
    if wanted.carrier and carrier != NONE:  # an agent holds at most one
        entry.verb, entry.object, entry.legal = PUT, carrier, False
    elif body.load < (1 if wanted.heavy else body.hands):
        entry.verb, entry.object = GRAB, index
    elif spare != NONE:
        entry.verb, entry.object = PUT, spare
    elif carrier != NONE and loose != NONE and packed < CARRIER_SIZE and not wanted.heavy:
        entry.verb, entry.object, entry.target = PACK, loose, carrier
    else:
        entry.object = carrier if loose == NONE else loose
        entry.verb = WAIT if entry.object == NONE else PUT
        entry.legal = wanted.heavy or (loose == NONE and not packed)


@compiled
def _deliver(state: SimState, agent: int, index: int, entry: Any) -> None:
    """Put down what is meant for a predicate, or the carrier if all its load belongs there."""
    predicate = state.goal[index]
    chosen = carrier = NONE
    packed = belonging = 0
    for other in range(len(state.objects)):
        obj = state.objects[other]
        if obj.known[agent] != agent:
            continue
        carrier = other if obj.carrier else carrier
        packed += obj.packed
        if obj.predicate != NONE:
            belonging += obj.packed and state.goal[obj.predicate].place == predicate.place
        meant = NONE if predicate.role == GUESS and not obj.carrier else index
        if obj.predicate == meant and (chosen == NONE or not obj.packed):
            chosen = other
    if chosen != NONE:
        tipping = state.objects[chosen].packed and belonging == packed > 1 and carrier != NONE
        entry.verb, entry.object = PUT, carrier if tipping else chosen


@compiled
def pursue(plan: Terrain, body: Any, entry: Any) -> None:
    """Take the next step of an entry's subgoal."""
    heading = plan.heading[entry.route, body.cell]
    body.verb = entry.verb if heading == WAIT else heading
    body.object, body.target, body.chosen = entry.object, entry.target, entry.subgoal


@compiled
def legal_verbs(
    plan: Terrain, state: SimState, agent: int, entries: Records, subgoals: bool
) -> int:
    """A bit for each verb. With `subgoals`, the verbs are waiting, the rows, and letting go."""
    body, legal = state.bodies[agent], 1
    if body.speaking:
        return legal
    if body.grip != NONE:
        legal |= 1 << (ROWS + 1 if subgoals else LET_GO)
        if follows(state, agent):
            return legal
    if subgoals:
        for row in range(ROWS):
            legal |= int(entries[row].legal) << row + 1
        return legal
    for index in range(ROWS, ROWS + body.offers):
        legal |= int(plan.steps[entries[index].route, body.cell] == 0) << int(entries[index].verb)
    if body.load and plan.steps[plan.places[MAX_AGENTS + body.room].route, body.cell] == 0:
        legal |= 1 << DROP
    return legal | int(plan.walks[body.cell])


@compiled
def intend(
    plan: Terrain, state: SimState, agent: int, entries: Records, verb: int, subgoals: bool
) -> None:
    """Set a learner's action for this step. A verb that is not legal waits."""
    body, best = state.bodies[agent], NONE
    body.verb = verb if body.legal >> verb & 1 else WAIT
    if subgoals and body.verb > ROWS:
        body.verb = LET_GO
    elif subgoals:
        best = body.verb - 1
    elif body.verb == DROP:
        body.verb, body.target = WAIT, MAX_AGENTS + body.room
        for index in range(len(state.objects)):
            obj = state.objects[index]
            free = obj.known[agent] == agent and not obj.packed
            if free and (body.verb == WAIT or not obj.carrier):
                body.verb, body.object = PUT, index
    elif body.verb >= OPEN:
        for index in range(ROWS, ROWS + body.offers):
            entry = entries[index]
            fits = entry.verb == verb and plan.steps[entry.route, body.cell] == 0
            if fits and (best == NONE or entry.score > entries[best].score):
                best = index
    if best != NONE:
        pursue(plan, body, entries[best])
    if body.verb >= OPEN:
        body.anchor = body.cell
