"""One agent's household search, written for pomdp_py's POUCT in plain, quick Python.

It is the problem that pce's search solves: the same subgoals, distances and belief, the same
greedy rollouts to the goal, and a new choice whenever a walk enters another room.
"""

import random
from itertools import accumulate
from time import process_time

import pomdp_py

import pce
from pce.search.encoding import SearchProblem

HAND = 0  # the place of what the agent holds


class Value:
    """pomdp_py wants states, actions and observations to be hashable objects."""

    def __init__(self, value):
        self.value = value

    def __hash__(self):
        return hash(self.value)

    def __eq__(self, other):
        return self.value == other.value


class State(Value, pomdp_py.State):
    """(cell, the place of each object, the searched sites)"""


class Job(Value, pomdp_py.Action):
    """(route, site, object or None, the place to take it to or None)"""


class Seen(Value, pomdp_py.Observation):
    pass


class Household(pomdp_py.BlackboxModel):
    def __init__(self, mind: pce.Mind):
        problem, house = SearchProblem(mind), mind.briefing.house
        fixed, sites = problem.constants, problem.start.sites
        self.steps, self.next = fixed.steps.tolist(), fixed.next.tolist()
        self.room_of, self.chances = fixed.room_of.tolist(), fixed.chances[0].tolist()
        self.route, self.site = fixed.places["route"].tolist(), fixed.places["site"].tolist()
        self.site_routes = sites["route"].tolist()
        self.kinds = [obj.kind for obj in problem.objects]
        self.goal = {predicate.kind: predicate.count for predicate in mind.briefing.goal}
        self.target = mind.briefing.goal[0].place.index
        self.rows = [list(accumulate(mind.belief.matrix[obj.index])) for obj in problem.objects]
        self.cell = mind.observation.me.cell
        self.searched = frozenset([house.room_of[self.cell]])
        self.rooms = len(house.rooms)

    def draw(self) -> State:
        places = tuple(random.choices(range(len(row)), cum_weights=row)[0] for row in self.rows)
        return State((self.cell, places, self.searched))

    def rates(self, state: State) -> dict[tuple, float]:
        """Gain per step of each job, from what the agent has seen in that state."""
        cell, places, searched = state.value
        wanted, held, rates = dict(self.goal), [], {}
        for obj, place in enumerate(places):
            if place == HAND or (place == self.target and self.site[place] in searched):
                wanted[self.kinds[obj]] -= 1
                held += [obj] * (place == HAND)
        if held:
            route = self.route[self.target]
            gain = len(held) * (1 if len(held) == 2 else 0.5)
            rates[route, self.site[self.target], held[0], self.target] = gain / (
                self.steps[route][cell] + 1
            )
        gains = {}
        for obj, place in enumerate(places if len(held) < 2 else ()):
            if wanted[self.kinds[obj]] <= 0 or place == HAND:
                continue
            if self.site[place] not in searched:
                left = [(s, p) for s, p in enumerate(self.chances[obj]) if s not in searched]
                total = sum(p for _, p in left)
                for site, chance in left:
                    gains[site] = gains.get(site, 0) + chance / total
            elif place != self.target:
                route = self.route[place]
                rates[route, self.site[place], obj, HAND] = 1 / (self.steps[route][cell] + 1)
        for site, gain in gains.items():
            route = self.site_routes[site]
            rates[route, site, None, None] = gain / (self.steps[route][cell] + (site >= self.rooms))
        return rates

    def sample(self, state: State, job: Job):
        cell, places, searched = state.value
        if job.value is None:  # the goal is met; POUCT has no end but its depth
            return state, Seen(None), 0, 1000
        route, site, obj, destination = job.value
        steps = 0
        while self.steps[route][cell] and self.room_of[cell] in searched:
            cell, steps = self.next[route][cell], steps + 1
        if self.room_of[cell] not in searched:
            searched |= {self.room_of[cell]}
        elif site not in searched:
            searched, steps = searched | {site}, steps + 1
        else:
            places, steps = (*places[:obj], destination, *places[obj + 1 :]), steps + 1
        seen = tuple(p if p == HAND or self.site[p] in searched else None for p in places)
        return State((cell, places, searched)), Seen(seen), -steps, 1


class Greedy(pomdp_py.RolloutPolicy):
    def __init__(self, house: Household):
        self.house = house

    def get_all_actions(self, state=None, history=None):
        rates = self.house.rates(state or self.house.draw())
        return [Job(job) for job in sorted(rates, key=rates.get, reverse=True)[:8] or [None]]

    def rollout(self, state, history=None):
        rates = self.house.rates(state)
        return Job(max(rates, key=rates.get, default=None))


class Belief(pomdp_py.GenerativeDistribution):
    def __init__(self, house: Household):
        self.random = house.draw


def plan_with_pouct(mind: pce.Mind, simulations: int) -> tuple[float, float]:
    """The time of one decision, and the steps that it expects."""
    house = Household(mind)
    policy = Greedy(house)
    agent = pomdp_py.Agent(Belief(house), policy, blackbox_model=house)
    planner = pomdp_py.POUCT(
        max_depth=100,
        planning_time=-1,
        num_sims=simulations,
        discount_factor=1,
        exploration_const=10,
        rollout_policy=policy,
    )
    start = process_time()
    best = planner.plan(agent)
    return process_time() - start, -agent.tree[best].value
