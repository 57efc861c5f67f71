"""A learner gets in a team what it got in training."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest

import pce
from pce.envs import parallel_env
from pce.episodes.team import Team
from pce.experiments.fingerprint import of_arm


def talkative(rng, seen):
    legal = np.flatnonzero(seen["action_mask"])
    return legal[-1] if rng.random() < 0.3 else rng.choice(legal)


@pytest.mark.parametrize(
    ("suite", "cost", "seat"),
    [
        *((suite, cost, 0) for suite in ("informed", "noisy") for cost in (0, 1, 3)),
        *(("unknown", 0, 0), ("helper", 1, 1), ("visitor", 1, 0), ("visitor", 3, 1)),
        *(("unequal", 1, 1), ("heavy", 0, 0)),
    ],
)
def test_predict_sees_the_observations_of_the_environment_step_for_step(suite, cost, seat):
    settings, asked = {"channel.cost": cost, "rules.max_steps": 30}, []

    class Recurrent(pce.TrainedPolicy):
        with_belief = True

        def reset(self, context):
            self.rng = np.random.default_rng(0)

        def predict(self, observation):
            asked.append(observation)
            return talkative(self.rng, observation)

    team = ["greedy", Recurrent] if seat else [Recurrent, "greedy"]
    result = pce.run_episode(suite=suite, team=team, settings=settings)
    env = gymnasium.make(f"pce:{suite.title()}-v0", seat=seat, settings=settings)
    env = pce.BeliefObservation(env)
    rng, shown = np.random.default_rng(0), [env.reset(seed=0)[0]]
    for _ in range(result.steps - 1):
        shown.append(env.step(talkative(rng, shown[-1]))[0])
    assert result.agents[seat]["messages"]
    np.testing.assert_equal(asked, shown)


@pytest.mark.parametrize(
    ("suite", "longer", "shapes"),
    [("visitor", False, (426, 23)), ("household", True, (773, 31)), ("heavy", None, (773, 31))],
)
def test_a_network_can_keep_its_spaces_in_any_suite(suite, longer, shapes):
    class Fixed(pce.TrainedPolicy):
        extended = longer

        def predict(self, observation):
            assert (len(observation["observation"]), len(observation["action_mask"])) == shapes
            return talkative(self.context.rng, observation)

    result = pce.run_episode(suite=suite, team=[Fixed] * 2, settings={"rules.max_steps": 40})
    assert result.steps == 40 and result.invalid_actions == result.lost_races


def test_only_results_with_long_messages_depend_on_those_calls():
    class Waiting(pce.TrainedPolicy):
        def predict(self, observation):
            return 0

    def marked(policy, cost, swept=()):
        marks = of_arm(Team.of(policy, settings={"channel.cost": cost}), swept, {})
        return "behaviour version of trained" in marks

    assert marked(Waiting, 3) and marked(Waiting, 1, ["channel.cost"])
    assert not marked(Waiting, 1) and not marked("greedy", 3)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("make", [parallel_env, lambda: gymnasium.make("pce:Household-v0")])
def test_copies_play_different_houses_until_the_original_is_seeded(make, clone):
    def houses():
        copies = [clone(env) for _ in range(3)]
        for each in copies:
            each.reset()
        return len({each.unwrapped.world.scenario.name for each in copies})

    env = make()
    assert houses() == 3
    env.reset()
    assert houses() == 3
    env.reset(seed=0)
    assert houses() == 1
