from dataclasses import replace

import pytest
from houses import Idle, Names, episode_of, flat, scripted

from pce.envs import Message
from pce.envs.goals import Placed
from pce.envs.messages import Furnished, GoalAnswer, GoalQuestion, Need

FLAT = flat()
the = Names(FLAT)
KITCHEN = tuple(FLAT.house.furniture_in[the.kitchen.index])


def liars(claims, scenario=FLAT):
    episode = episode_of(scenario, [Idle, scripted(*(Message([claim]) for claim in claims))])
    for _ in range(len(claims) + 1):
        episode.step()
    return episode.agents[0].mind.trust.liars


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (Furnished(the.kitchen, KITCHEN), Furnished(the.kitchen, KITCHEN[1:])),
        (Need(FLAT.goal[0]), Need(Placed("apple", the.on_sofa))),
        (GoalAnswer(GoalQuestion(("plate",)), True), GoalAnswer(GoalQuestion(("plate",)), False)),
    ],
)
def test_false_claims_on_the_furniture_or_the_goal_expose_their_sender(true, false):
    scenario = flat(starts=[[1, 1], [2, 1]])
    assert (liars([true] * 3, scenario), liars([false] * 3, scenario)) == (set(), {1})


def test_a_whole_goal_that_is_met_while_the_episode_goes_on_was_a_lie():
    objects = [{"class": "plate", "in": "fridge"}, {"class": "apple", "on": "counter"}]
    scenario = flat(starts=[[1, 1], [2, 1]], objects=objects)
    scenario = replace(scenario, owners=((1,),), goals="private")
    assert liars([Need(Placed("apple", the.on_counter), 1)], scenario) == {1}
    assert liars([Need(Placed("apple", the.on_counter), 2)], scenario) == set()
