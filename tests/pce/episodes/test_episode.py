import json

import numpy as np
import pytest
from houses import flat

import pce
from pce.envs import Message, Text, Wait


class Nearest(pce.SubgoalPolicy):
    def choose(self, mind):
        return min(mind.options(), key=mind.cost)


@pytest.mark.parametrize("suite", pce.envs.SUITES)
def test_a_three_line_policy_solves_a_scenario(suite):
    settings = {"rules.max_steps": 1000}
    result = pce.run_episode(suite=suite, team=[Nearest, "greedy"], settings=settings, trace=False)
    assert result.success and result.team == ["Nearest", "greedy"]


def test_members_differ_in_policy_strategy_and_settings():
    team = [
        {"policy": "pce", "comm": "always", "set": {"pce.depth": 1, "belief.trust": 0.5}},
        "greedy",
        "oracle",
    ]
    settings = {
        "belief": {"drift": 0.01},
        "agents.0.pce.depth": 2,
        "agents.1.belief.prior": "uniform",
    }
    result = pce.run_episode(team=team, settings=settings)
    assert (result.comm, result.ceiling) == (["always", "confident", "silent"], True)
    beliefs = [tree["belief"] for tree in result.trace.settings]
    assert [(b["trust"], b["prior"], b["drift"]) for b in beliefs] == [
        (0.5, "commonsense", 0.01),
        (0.98, "uniform", 0.01),
        (0.98, "commonsense", 0.01),
    ]
    assert [tree["pce"]["depth"] for tree in result.trace.settings] == [2, 3, 3]
    assert result.messages == sum(share["messages"] for share in result.agents) > 0


def test_team_size_repeats_the_list():
    result = pce.run_episode(team="greedy,random", settings={"team_size": 3}, trace=False)
    assert result.team == ["greedy", "random", "greedy"] and not result.ceiling


def test_a_policy_adds_figures_to_the_row_and_reasons_to_the_trace():
    class Noting(pce.Policy):
        def act(self, mind):
            self.context.count("naps", np.int64(2))
            self.context.note("dozing", depth=np.float32(0.5), where=mind.observation.view.rooms[0])
            return Wait()

    result = pce.run_episode(scenario=flat(max_steps=3), team=[Noting, Noting])
    assert (result.success, result.steps) == (False, 3)
    assert json.loads(json.dumps(result.row()))["counts"] == {"naps": 12}
    notes = result.trace.steps[2]["turns"][1]["notes"]
    assert notes == [{"text": "dozing", "depth": 0.5, "where": {"room": 1}}]


@pytest.mark.parametrize(("cost", "first_action"), [(1, "Wait"), (0, "Open")])
def test_a_policy_speaks_for_itself_under_the_strategy_policy(cost, first_action):
    class Greeter(Nearest):
        def choose(self, mind):
            return super().choose(mind) if mind.dialogue else Message([Text("hello")])

    arguments = {
        "scenario": flat(),
        "team": [Greeter, "greedy"],
        "settings": {"channel.cost": cost},
    }
    result = pce.run_episode(comm="policy", **arguments)
    assert result.success and result.messages == 1
    assert result.trace.steps[0]["turns"][0]["action"]["type"] == first_action
    with pytest.raises(TypeError, match="needs the strategy 'policy'"):
        pce.run_episode(comm="silent", **arguments)


def test_a_policy_that_returns_no_action_is_told_so():
    class Wrong(pce.Policy):
        def act(self, mind):
            return "north"

    with pytest.raises(TypeError, match=r"Wrong\.act returned 'north'"):
        pce.run_episode(team=[Wrong])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"team": "gredy"}, "Did you mean 'greedy'"),
        ({"team": []}, "1 to 6"),
        ({"team": ["pce"] * 7}, "1 to 6"),
        ({"team": [{"policy": "pce", "com": "silent"}]}, "Did you mean 'comm'"),
        ({"team": [pce.Policy]}, r"lacks its method act\(\)"),
        ({"team": [Nearest()]}, "subclass of pce.Policy"),
        ({"comm": "silnet"}, "Did you mean 'silent'"),
        ({"comm": "silent,silent,silent"}, "3 strategies for 2 members"),
        ({"suite": "houshold"}, "Did you mean 'household'"),
        ({"seed": -1}, "seed"),
        ({"settings": {"chanel.cost": 1}}, "Did you mean 'channel'"),
        ({"settings": {"channel.loss": 2}}, "channel.loss: it should be less than or equal to 1"),
        ({"settings": {"channel.loss": float("nan")}}, "channel.loss"),
        ({"settings": {"channel.cost": True}}, "not a switch"),
        ({"settings": {"channel.range": "far"}}, "'house', 'room' or a distance"),
        ({"settings": {"belief.prior": "unifrom"}}, "Did you mean 'uniform'"),
        ({"settings": {"agents.2.pce.depth": 1}}, "members are 0 to 1"),
        ({"settings": {"agents.1.pce.dept": 1}}, "agents.1.*Did you mean 'depth'"),
        ({"settings": {"agents.1.channel.cost": 0}}, "holds for the whole team"),
    ],
)
def test_bad_arguments_get_the_cause_and_the_nearest_name(arguments, message):
    with pytest.raises(pce.InputError, match=message):
        pce.run_episode(**arguments)
