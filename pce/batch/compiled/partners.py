"""The compiled partners. Those that choose subgoals take the options of the search's rollouts."""

from pce.batch.compiled.arrays import GREEDY, IDLE, NEAREST, WAIT, Terrain
from pce.batch.compiled.rules import CHOICE, chance
from pce.batch.compiled.skills import prepare, pursue
from pce.search.compiled.arrays import NONE, SimState
from pce.search.compiled.compiler import compiled
from pce.search.compiled.records import Records
from pce.search.compiled.rollout_policy import best_option, list_options


@compiled
def any_verb(legal: int, agent: int, key: int, time: int) -> int:
    """One of the verbs whose bits are set, at random."""
    count = verb = 0
    while legal >> verb:
        count += legal >> verb & 1
        verb += 1
    skipped, verb = int(chance(key, time, CHOICE + agent) * count), 0
    while skipped or not legal >> verb & 1:
        skipped -= legal >> verb & 1
        verb += 1
    return verb


@compiled
def choose(
    plan: Terrain, state: SimState, agent: int, entries: Records, key: int, time: int
) -> None:
    """Set a partner's action for its next step. It chooses again when anything has happened."""
    body = state.bodies[agent]
    body.room = plan.room_of[body.cell]
    if body.stirred and body.driver != IDLE:
        count = list_options(plan, state, agent, time)
        best = int(chance(key, time, CHOICE + agent) * count)
        if body.driver == GREEDY:
            best = best_option(state, count)
        else:
            for index in range(count):
                option, other = state.options[index], state.options[best]
                if body.driver == NEAREST:
                    nearer = option.walk + option.handling < other.walk + other.handling
                    best = index if nearer else best
                elif option.subgoal == body.subgoal:
                    best = index
        body.subgoal = state.options[best].subgoal if count else NONE
        if count:
            prepare(plan, state, agent, body.subgoal, entries[0])
    body.verb = WAIT
    if body.subgoal != NONE:
        pursue(plan, body, entries[0])
