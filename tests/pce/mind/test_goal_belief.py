"""An agent who is not told the goal."""

from collections import Counter
from dataclasses import replace

import pytest
from houses import Names, act, episode_of, flat, mind_in

from pce.envs import SUITES, Grab, Message, Move, Need, Put, Wait, World
from pce.envs.goals import GoalFamily, Task

TASKS = (
    Task("a", ("apple", "plate"), "on", "coffeetable"),
    Task("b", ("apple",), "inside", "fridge"),
)


@pytest.fixture
def scenario():
    """Agent 1 knows the goal: apples or plates on the coffee table, or apples in the fridge."""
    furniture = [
        {"class": "fridge", "at": [0, 0], "is": "closable"},
        {"class": "counter", "at": [0, 2]},
        {"class": "coffeetable", "at": [2, 2]},
    ]
    objects = [{"class": kind, "on": "counter", "count": 2} for kind in ("apple", "plate")]
    plain = flat(
        furniture=furniture,
        objects=objects,
        goal=["on(plate, coffeetable) x2"],
        starts=[[4, 0], [1, 1]],
    )
    return replace(plain, owners=((1,),), goals="private", family=GoalFamily(TASKS, (2, 2), (1, 1)))


def test_only_its_owners_are_told_of_a_predicate(scenario):
    def told(**settings):
        world = World(scenario, **settings)
        return [len(world.briefing(agent).goal) for agent in range(2)]

    assert told() == [0, 1]
    assert told(settings={"rules.goals": "shared"}) == told(privileges=["pooled"]) == [1, 1]


def test_the_prior_gives_each_task_the_same_chance(scenario):
    the, guess = Names(scenario), mind_in(scenario, 2)[1].goal.belief
    chances = [
        guess.chance(*pair)
        for pair in [
            ("apple", the.in_fridge),
            ("apple", the.on_coffeetable),
            ("plate", the.on_coffeetable),
        ]
    ]
    assert chances == pytest.approx([0.5, 0.25, 0.25], abs=0.01)


def test_a_grab_tells_the_class_and_a_delivery_the_target(scenario):
    (world, mind), the = mind_in(scenario, 2), Names(scenario)
    mind.update(act(world, Wait(), Grab(the.apple))[0])
    assert mind.goal.belief.chance("apple", the.in_fridge) == pytest.approx(2 / 3, abs=0.01)
    mind.update(act(world, Wait(), Put(the.apple, the.on_coffeetable))[0])
    assert mind.goal.belief.chance("apple", the.on_coffeetable, 2) > 0.95
    assert [str(p) for p in mind.unsatisfied] == [f"on(apple, {the.coffeetable}) x2"]
    assert max(mind.options(), key=mind.gain_per_step).object == the.apples[1]


def test_its_own_grabs_are_no_evidence(scenario):
    (world, mind), the = (
        mind_in(replace(scenario, starts=scenario.starts[::-1]), 2),
        Names(scenario),
    )
    for action in (Grab(the.plate), Move(1, 0), Put(the.plate, the.on_coffeetable)):
        mind.update(act(world, action)[0])
    assert mind.goal.belief.chance("plate", the.on_coffeetable) == pytest.approx(0.25, abs=0.01)


def test_a_stated_need_ends_the_guessing(scenario):
    world, mind = mind_in(scenario, 2)
    mind.update(act(world, Wait(), Message([Need(scenario.goal[0], 1)]))[0])
    assert mind.goal.complete and mind.unsatisfied == {scenario.goal[0]: 2}


def test_nobody_tells_a_guess_and_a_need_is_told_once():
    episode = episode_of(SUITES["helper"].scenario(0), "greedy,greedy", "always")
    while not episode.over:
        episode.step()
    said = episode.agents[0].mind.dialogue
    needs = Counter(
        (h.sender, c.predicate) for h in said for c in h.message.claims if isinstance(c, Need)
    )
    assert needs == {(0, predicate): 1 for predicate in episode.world.scenario.goal}


def test_a_files_family_says_nothing_of_its_goal_and_may_name_any_furniture():
    family = {"tasks": [{"name": "fruit", "classes": ["apple"], "on": "table"}]}
    small, large = (
        flat(version=2, goal=[f"on(apple, table) x{n} for agent 1"], family=family) for n in (1, 3)
    )
    assert small.family == large.family
    assert mind_in(large, 2)[1].goal.belief.chance("apple", Names(large).on_table) == pytest.approx(
        1
    )


def test_an_early_delivery_that_it_did_not_watch_speaks_for_that_target():
    episode = episode_of(SUITES["helper"].scenario(10001), "greedy,greedy", "ask", seed=10001)
    while not episode.over and episode.world.state.step < 25:
        episode.step()
    guess, target = episode.agents[1].mind.goal.belief, episode.world.scenario.goal[0].place
    assert sum(h.weights.sum() for h in guess.hypotheses if h.target == target) > 0.9
