"""The readable and the compiled forms of the rules, of sight and of the greedy choice agree."""

import copy
from collections import Counter

import numpy as np
import pytest
from houses import episode_of

from pce import Subgoal
from pce.envs import SUITES, Move, Open, Wait
from pce.envs.rl.memory import Memory
from pce.policy.budget import greedy_choice
from pce.search.compiled import dynamics, rollout_policy
from pce.search.compiled.arrays import NONE, SimState
from pce.search.encoding import SearchProblem
from pce.search.oracle_schedule import Schedule

each_suite = pytest.mark.parametrize("suite", SUITES)


def informed_of(episode, agent=0):
    """A copy of an agent's mind that has taken in the present step."""
    mind = copy.deepcopy(episode.agents[agent].mind)
    mind.update(episode.world.observations[agent])
    return mind


def simulated(problem, world):
    """The compiled state of the true world."""
    truth = problem.draw(1, np.random.default_rng(0))
    truth["place"][0] = [*(world.state.place[o.index] for o in problem.objects), *world.state.cell]
    state = SimState(*(array.copy() for array in problem.start))
    dynamics.begin(problem.constants, problem.start, state, truth, 0)
    return state


def _walks_alike(agent, world):
    """A walk on a guess, or to a door that it cannot open, may lead elsewhere in the search."""
    return (
        world.scenario.abilities_of(agent).opens
        and world.roles[agent].knows_goal
        and not world.charts.get(agent)
    )


@each_suite
# A rare event, such as opening a door with full hands, comes in about one episode of ten.
@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 5))]
)
def test_the_compiled_rules_follow_an_episode_step_by_step(suite, seed):
    scenario = SUITES[suite].scenario(seed)
    episode = episode_of(scenario, "greedy,greedy", "confident", {"rules.miss_rate": 0})
    # The compiled state is laid out by an agent who is told the house and the goal.
    told = {"rules.miss_rate": 0, "rules.briefing": "house", "rules.goals": "shared"}
    world = episode.world
    problem = SearchProblem(informed_of(episode_of(scenario, "greedy,greedy", "silent", told)))
    fixed, state = problem.constants, simulated(problem, world)
    rows, sites = [obj.index for obj in problem.objects], problem.sites.all
    for agent in range(2):
        state.objects["known"][:, agent] = NONE
    while not episode.over:
        time = world.state.step
        for agent in range(2):
            dynamics.look(fixed, state, agent, time)
            for obj, place in world.true_observations[agent].view.objects:
                if obj in problem.objects:
                    assert state.objects[problem.objects.index(obj)].known[agent] == place.index
        episode.step()
        for agent, action in enumerate(world.actions):
            repeated = isinstance(action, Open) and action in world.actions[:agent]
            if isinstance(action, Wait) or repeated or world.observations[agent].failure:
                continue
            subgoal = world.true(agent, episode.agents[agent].mind.subgoal)
            if isinstance(action, Move) and not _walks_alike(agent, world):
                # The search has no such subgoal, so the move itself is played.
                step = action.dy * scenario.house.width + action.dx
                dynamics.move(state, agent, state.bodies[agent].cell + step, False)
                continue
            if getattr(action, "object", problem.objects[0]) not in problem.objects:
                continue  # it was taken on a guess, and the search does not follow it
            if isinstance(action, Open) and problem.number(subgoal) == NONE:
                subgoal = Subgoal("find", subgoal.site)
            problem.assign(agent, subgoal, state)
            rollout_policy.list_options(fixed, state, agent, time)  # says what each load is for
            if subgoal.skill in ("put", "put_in"):  # a compiled delivery names only its class
                state.objects["predicate"][np.array(rows) != subgoal.object.index] = NONE
            dynamics.act(fixed, state, agent, time)
        assert state.bodies["cell"].tolist() == list(world.state.cell)
        grips = [NONE if grip == NONE else rows[grip] for grip in state.bodies["grip"]]
        assert (grips, state.bodies["stride"].tolist()) == (
            list(world.state.grip),
            list(world.state.stride),
        )
        assert state.objects["place"].tolist() == [world.state.place[row] for row in rows]
        assert state.objects["packed"].tolist() == [world.state.carrier[r] != NONE for r in rows]
        doors = [getattr(site, "door", None) for site in sites]
        assert state.sites["open"].tolist() == [not d or world.state.open[d.index] for d in doors]
        total = sum(predicate.count for predicate in scenario.goal)
        assert dynamics.undone(state) == round((1 - world.progress) * total)
    assert world.progress > 0.5


def test_the_rollout_chooses_as_greedy_does_wherever_no_search_is_on_offer():
    same = Counter()
    for suite, seed in [(s, n) for s in ("household", "informed", "evening") for n in range(3)]:
        episode = episode_of(SUITES[suite].scenario(seed), "greedy", "silent")
        while not episode.over:
            mind = informed_of(episode)
            if mind.news or mind.observation.looked:
                problem = SearchProblem(mind)
                state = simulated(problem, episode.world)
                count = rollout_policy.list_options(problem.constants, state, 0, 0)
                number = state.options[rollout_policy.best_option(state, count)].subgoal
                chosen = max(
                    mind.gain_per_step(o) for o in mind.options() if problem.number(o) == number
                )
                searching = any(option.skill == "find" for option in mind.options())
                same[
                    searching, chosen == pytest.approx(mind.gain_per_step(greedy_choice(mind)))
                ] += 1
            episode.step()
    assert same[False, True] > 40 and same[False, False] == 0
    assert same[True, True] > 4 * same[True, False] > 0


@pytest.mark.parametrize("seed", range(3))
def test_a_learners_notebook_and_the_belief_agree_on_what_was_seen(seed):
    episode = episode_of(SUITES["household"].scenario(seed), "greedy", "silent")
    mind, memory = episode.agents[0].mind, Memory(episode.world.briefing(0))
    while not episode.over:
        memory.update(episode.world.observations[0])
        episode.step()
        located = {obj: at for obj in mind.belief.needed if (at := mind.belief.located(obj))}
        assert {obj: seen.place for obj, seen in memory.sightings.items()} == located
        searched = {
            site for site, doubt in zip(memory.sites.all, memory.doubt, strict=True) if not doubt
        }
        assert searched == set(mind.house.looked_at)


@pytest.mark.parametrize("seed", range(5))
def test_the_oracles_plan_is_no_slower_than_the_simple_schedule_that_it_improves_on(seed):
    episode = episode_of(SUITES["household"].scenario(seed), "oracle")
    planned, _ = Schedule(informed_of(episode))._played_out()
    while not episode.over:
        episode.step()
    assert episode.world.state.step <= planned
