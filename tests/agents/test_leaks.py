"""No policy or strategy that is not a ceiling can know what it has not seen or heard."""

from dataclasses import replace
from itertools import count

import pytest
import sensible
from houses import episode_of, without_model
from server import Server

import pce
from pce.envs import SUITES, At, Message, Text
from pce.policy.registry import registered


def ordinary(group):
    """What needs a model has the same test on its prompts, below."""
    usable = without_model() if group == "policy" else registered(group)
    return [name for name in usable if not registered(group)[name].load().privileged]


def asked(episode):
    return [each["messages"] for each in episode.exchanges]


def first_leak(policy, comm, seed, suite="household", settings=None):
    """Move one hidden object. Gives the step at which that leaks, or None, and the steps run."""
    scenario = SUITES[suite].scenario(seed)
    kind = scenario.goal[0].kind
    hidden = [o for o in scenario.objects if o.kind == kind and scenario.places[o.index].door]
    if not hidden:
        return None, 0
    old = scenario.places[hidden[0].index]
    new = [p for p in scenario.house.places if p.door and p not in (old, scenario.goal[0].place)][
        -1
    ]
    places = list(scenario.places)
    places[hidden[0].index] = new
    one, other = (
        episode_of(house, [policy] * 2, comm, {"rules.max_steps": 30} | (settings or {}), seed)
        for house in (scenario, replace(scenario, places=tuple(places)))
    )
    while not one.world.over and not any(one.world.state.open[p.door.index] for p in (old, new)):
        same = one.world.observations == other.world.observations
        one.step()
        other.step()
        if not same or one.turns != other.turns or asked(one) != asked(other):
            return one.world.state.step, one.world.state.step
    return None, one.world.state.step


@pytest.mark.parametrize(
    ("policy", "comm"),
    [(policy, None) for policy in ordinary("policy")]
    + [("greedy", c) for c in ordinary("strategy")],
)
def test_moving_a_hidden_object_changes_nothing_until_someone_could_see_it(policy, comm):
    runs = [first_leak(policy, comm, seed, s) for seed in range(3) for s in ("household", "noisy")]
    assert [leak for leak, _ in runs] == [None] * 6
    assert sum(steps for _, steps in runs) > 20


def leaks_with_a_model(policy, *suites):
    with Server(sensible.answer) as server:
        model = {"llm.model": "scripted", "llm.base_url": server.url, "rules.max_steps": 14}
        return [first_leak(policy, None, 0, suite, model) for suite in suites]


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["pce", "coela", "reveca", "capo", "cots", "organized"])
def test_moving_a_hidden_object_changes_no_prompt(policy):
    """The suites in which agents are told different things are in test_teamwork_prompts.py."""
    runs = leaks_with_a_model(policy, "household", "evening", "noisy", "large", "transport")
    assert all(leak is None and steps > 4 for leak, steps in runs), runs


def test_the_leak_test_catches_a_prompt_that_differs_though_the_turns_do_not():
    calls = count()

    class Tattler(pce.ModelPolicy):
        def decide(self, mind):
            self.think(f"Call {next(calls)}. {self.prompt('full_coela_reason.txt', mind)}")
            return mind.options()[0]

    assert leaks_with_a_model(Tattler, "household") == [(1, 1)]


def test_the_leak_test_catches_the_oracle():
    assert any(first_leak("oracle", None, seed)[0] for seed in range(3))


def speaker(say):
    class Speaker(pce.Strategy):
        def speak(self, mind, planned_action):
            return Message(say(mind)) if mind.observation.step % 4 == 0 else None

    return Speaker


def lies(mind):
    place = mind.briefing.house.places[-1]
    return [At(obj, place, 1.0, mind.observation.step) for obj in mind.belief.needed]


@pytest.mark.parametrize("policy", ordinary("policy"))
def test_with_total_loss_what_messages_say_changes_nothing(policy):
    def turns(say, loss):
        team = [{"policy": "random", "comm": speaker(say)}, {"policy": policy}]
        episode = episode_of(SUITES["household"].scenario(0), team, settings={"channel.loss": loss})
        for _ in range(20):
            episode.step()
            yield episode.turns[1], episode.agents[1].mind.belief.matrix.tobytes()

    def chatter(mind):
        return [Text("hello")]

    assert list(turns(lies, 1)) == list(turns(chatter, 1))
    assert list(turns(lies, 0)) != list(turns(chatter, 0))
