"""The inner loop: simulations of the simulated world, through the tree and on to the goal."""

import numpy as np
from numpy.typing import NDArray

from pce.envs.house import MAX_AGENTS
from pce.search.compiled.arrays import NONE, Constants, SimState
from pce.search.compiled.compiler import compiled, entry_point
from pce.search.compiled.dynamics import act, begin, hear, knowledge_key, look, route_of, undone
from pce.search.compiled.precedents import LOOKUPS, PASSAGE, Precedents, extended, first_along
from pce.search.compiled.records import Records
from pce.search.compiled.rollout_policy import best_option, carry_on, is_lift, list_options
from pce.search.compiled.tree import ROOT, Tree, add_edge, back_up, child, new_tree, regret, select
from pce.settings import MctsSettings

BRANCHES = 4  # subgoals on offer below the root
RIPE = 48  # visits after which a node below the root gets them
_BETWEEN_CHECKS = 8  # simulations


def tree_for(simulations: int, subgoals: int, settings: MctsSettings) -> Tree:
    """A tree with room for all that a search can add: a simulation ends at one unripe node."""
    edges = subgoals + BRANCHES * (simulations * settings.depth // RIPE + 1)
    return new_tree(simulations + edges, edges, settings.c_init, settings.c_base)


def precedents_for(simulations: int, subgoals: int) -> Precedents:
    """With no subgoals no world is met twice, and nothing is kept."""
    kept = simulations if subgoals else 0
    return Precedents(np.zeros(4 * kept, PASSAGE), np.zeros(kept))


@entry_point
def simulate(
    fixed: Constants,
    start: SimState,
    state: SimState,
    worlds: Records,
    known: Precedents,
    tree: Tree,
    depth: int,
    subgoals: NDArray[np.int64],
    priors: NDArray[np.float64],
    plain: NDArray[np.float64],
    tolerance: float,
) -> int:
    """Run `len(plain)` simulations, plain rollouts included. With no `subgoals`, run only those.

    The n-th visit to every root subgoal meets the n-th world, and is judged by the steps that it
    saves against `plain[n]`, the plain rollout in that world. So the luck of the draw cancels.
    It stops once the expected regret is below `tolerance`, and says how many it has run.
    """
    for index in range(len(subgoals)):
        add_edge(tree, ROOT, subgoals[index], priors[index])
    played = 0
    for done in range(len(plain)):
        if tolerance and done % _BETWEEN_CHECKS == 0 and regret(tree) < tolerance:
            return done
        edge = select(tree, ROOT) if len(subgoals) else NONE
        world = tree.edges[edge].visits if len(subgoals) else played
        fresh = world == played
        begin(fixed, start, state, worlds, world)
        first, levels = (NONE, 0) if fresh else (edge, depth)
        steps, last = _play(fixed, state, tree, first, levels, known, world, done)
        if len(known.steps):
            known.steps[done] = steps
        if fresh:
            plain[world] = steps
            played += 1
        else:
            back_up(tree, last, plain[world] - steps)
    return len(plain)


@compiled
def _play(
    fixed: Constants,
    state: SimState,
    tree: Tree,
    edge: int,
    depth: int,
    known: Precedents,
    world: int,
    simulation: int,
) -> tuple[float, int]:
    """Play to the end, from a root edge or `NONE`. Returns the steps, and the last edge taken.

    Time starts below 0, when partners that are out of sight were last heard of.
    """
    bodies, me, time = state.bodies, fixed.me, 0
    for agent in range(len(bodies)):
        time = min(time, bodies[agent].wakes)
    if edge != NONE:
        bodies[me].subgoal = tree.edges[edge].move
    changed, level, left = True, 1, undone(state)
    trail, lookups = world + 1, min(LOOKUPS, len(known.steps))
    while left and time < fixed.horizon:
        if time == fixed.news_time:
            hear(fixed, state)
            if fixed.claiming:
                bodies[me].claim = bodies[me].subgoal
        busy = time < max(fixed.news_time, 0)
        for agent in range(len(bodies)):
            body = bodies[agent]
            if time > body.claim_ends:
                body.claim = NONE
            if body.wakes > time:
                busy = True
                continue
            if body.idle:
                continue
            if changed or time == body.wakes or time == 0:
                look(fixed, state, agent, time)
            if body.stale or (
                body.subgoal == NONE and (time <= 0 or (changed and fixed.dependent))
            ):
                count = _choose(fixed, state, agent, time)
                if agent == me and level < depth and count > 1:
                    below = _descend(state, count, tree, edge, knowledge_key(state, me, time))
                    level = depth if below == NONE else level + 1
                    if below != NONE:
                        edge, body.subgoal = below, tree.edges[below].move
                if agent == me and lookups and level >= depth and time > body.wakes:
                    lookups -= 1
                    here = extended(extended(trail, body.subgoal), body.claim)
                    earlier = first_along(known, here, simulation)
                    if earlier != simulation:
                        return known.steps[earlier], edge
                if fixed.talking and time >= 0:
                    _call(fixed, state, agent)
            busy |= body.subgoal != NONE
        for agent in range(len(bodies) if fixed.talking else 0):  # one may have just been told
            busy |= bodies[agent].stale != 0 and not bodies[agent].idle
        if not busy:
            break
        if lookups:
            trail = extended(extended(trail, _next_move(fixed, state)), bodies[me].claim)
        changed = handled = False
        for agent in range(len(bodies)):
            if bodies[agent].wakes <= time and bodies[agent].subgoal != NONE:
                changed |= act(fixed, state, agent, time)
                handled |= bodies[agent].stale != 0 and bodies[agent].subgoal >= len(state.sites)
        time += 1
        if handled:
            left = undone(state)
    return max(time, 0) + fixed.penalty * left, edge


@compiled
def _choose(fixed: Constants, state: SimState, agent: int, time: int) -> int:
    """An agent takes its best option, unless it woke with a subgoal. Returns how many it had."""
    body = state.bodies[agent]
    body.stale = False
    if time == body.wakes and _can_go_on(state, agent):
        carry_on(state, agent)
        return 0
    count = list_options(fixed, state, agent, time)
    body.subgoal = state.options[best_option(state, count)].subgoal if count else NONE
    body.resolved = False
    return count


@compiled
def _next_move(fixed: Constants, state: SimState) -> int:
    """A number for the searching agent's next act. For a step, it is the cell and not the aim."""
    body = state.bodies[fixed.me]
    if body.subgoal == NONE or body.grip != NONE:
        return int(body.subgoal)
    cell = fixed.next[route_of(fixed, state, fixed.me, body.subgoal), body.cell]
    return int(body.subgoal if cell == body.cell else len(state.options) + cell)


@compiled
def _call(fixed: Constants, state: SimState, agent: int) -> None:
    """An agent who sets off for a heavy load calls the others to it, until it turns away."""
    body = state.bodies[agent]
    if is_lift(state, body.subgoal):
        for other in range(len(state.bodies)):
            state.bodies[other].stale |= other != agent and body.claim != body.subgoal
        body.claim, body.claim_ends = body.subgoal, fixed.horizon
    elif is_lift(state, body.claim):
        body.claim = NONE


@compiled
def _can_go_on(state: SimState, agent: int) -> bool:
    """Whether the subgoal that an agent has claimed still makes sense in this world."""
    subgoal, sites = state.bodies[agent].subgoal, len(state.sites)
    if subgoal < sites:
        return bool(subgoal != NONE and state.sites[subgoal].unseen[agent] > 0)
    if subgoal < sites + len(state.objects):
        return bool(state.objects[subgoal - sites].known[agent] >= MAX_AGENTS)
    return True


@compiled
def _descend(state: SimState, count: int, tree: Tree, edge: int, key: int) -> int:
    """The next edge below `edge`, or `NONE` where the tree ends. The options give the priors."""
    node = child(tree, edge, key)
    if not tree.nodes[node].count:
        tree.nodes[node].visits += 1
        if tree.nodes[node].visits < RIPE:
            return NONE
        total = 0.0
        for _ in range(min(count, BRANCHES)):
            option = state.options[best_option(state, count)]
            add_edge(tree, node, option.subgoal, option.rate)
            total += option.rate
            option.rate = -1
        for index in range(tree.nodes[node].first, tree.used[0]):
            tree.edges[index].prior /= total
    return select(tree, node)
