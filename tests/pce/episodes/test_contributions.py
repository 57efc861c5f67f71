"""Offloading and extraneous effort, against what the trace says that each agent did."""

import pytest
from pytest import approx

import pce
from pce.envs import SUITES


def played(suite, team, seed=10000):
    """The result, and by agent the actions that it did, moves, waits and messages aside."""
    result = pce.run_episode(suite=suite, seed=seed, team=team, comm="silent")
    assert result.success
    turns = zip(*(step["turns"] for step in result.trace.steps), strict=True)
    texts = [[t["action"]["text"] for t in own if not t.get("failure")] for own in turns]
    return result, [[t for t in own if not t.startswith(("move", "wait"))] for own in texts]


@pytest.mark.parametrize("seed", range(1, 4))
def test_each_delivery_is_its_agents_share_and_all_else_is_extraneous(seed):
    result, actions = played("household", "greedy,greedy", seed)
    total = sum(predicate.count for predicate in SUITES["household"].scenario(seed).goal)
    puts = [sum(text.startswith("put") for text in own) for own in actions]
    assert sum(puts) == total
    assert [agent["goal_share"] for agent in result.agents] == approx(
        [n / total for n in puts], 1e-5
    )
    assert result.offloading == approx(puts[1] / total, 1e-5)
    assert result.extraneous_effort == approx(1 - total / sum(map(len, actions)), 1e-5)


def test_two_who_bring_the_last_object_in_one_step_share_it():
    result, actions = played("household", "greedy,greedy", 0)
    assert [sum(text.startswith("put") for text in own) for own in actions] == [2, 2]  # of 3
    assert result.offloading == 0.5


@pytest.mark.parametrize("suite", ["evening", "transport"])
def test_one_agent_meets_every_kind_of_predicate_itself(suite):
    result = pce.run_episode(suite=suite, seed=10001, team="greedy", trace=False)
    assert result.agents[0]["goal_share"] == approx(result.progress) and result.offloading is None


def test_a_porter_does_all_and_a_load_for_two_counts_half_for_each():
    assert played("unequal", "greedy,greedy")[0].offloading == 1
    result, _ = played("heavy", "greedy,greedy")
    total = sum(predicate.count for predicate in SUITES["heavy"].scenario(10000).goal)
    assert [round(agent["goal_share"] * total, 3) % 1 for agent in result.agents] == [0.5, 0.5]
