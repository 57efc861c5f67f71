import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from pce import BeliefObservation, InputError

SAY_FOUND, HEARD = 18, 23


def play(env, seed=0, first=0):
    """The learner takes one action, and then waits. Returns its vectors and the last info."""
    env.reset(seed=seed)
    steps = [env.step(first)]
    while not any(steps[-1][2:4]):
        steps.append(env.step(0))
    return np.array([step[0]["observation"] for step in steps]), steps[-1][4]


@pytest.mark.parametrize("partner", ["greedy", "oracle"])
def test_a_partner_solves_the_house_beside_an_idle_learner(partner):
    assert play(gymnasium.make("pce:Household-v0", partner=partner))[1]["is_success"]


def test_the_learner_hears_a_partner_unless_it_is_silent():
    for comm, heard in (("always", True), ("silent", False)):
        vectors, _ = play(gymnasium.make("pce:Household-v0", comm=comm))
        assert vectors[:, HEARD].any() == heard


def test_a_partner_is_quicker_when_an_informed_learner_tells_it_where_things_are():
    env = gymnasium.make("pce:Informed-v0", comm="silent")
    told, untold = (sum(len(play(env, s, first)[0]) for s in range(4)) for first in (SAY_FOUND, 0))
    assert told < untold


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_with_partners_and_belief_goes_on_as_the_original(clone):
    env = BeliefObservation(gymnasium.make("pce:Noisy-v0", partner=["greedy", "random"]))
    rng, (seen, _), twin = np.random.default_rng(0), env.reset(seed=3), None
    for step in range(50):
        twin = clone(env) if step == 20 else twin
        action = rng.choice(np.flatnonzero(seen["action_mask"]))
        result = env.step(action)
        seen = result[0]
        assert seen in env.observation_space
        if twin:
            np.testing.assert_equal(twin.step(action), result)


def test_gymnasium_accepts_the_belief_wrapper():
    env = BeliefObservation(gymnasium.make("pce:Evening-v0"), {"belief.prior": "uniform"})
    with pytest.warns(UserWarning, match="different from the unwrapped"):
        check_env(env, skip_render_check=True)


def test_an_informed_learner_believes_only_in_the_true_places():
    env = BeliefObservation(gymnasium.make("pce:Informed-v0", partner=None))
    assert set(np.unique(env.reset(seed=0)[0]["belief"])) == {0, 1}


def test_team_size_repeats_the_partners_and_members_are_numbered_as_in_the_world():
    env = gymnasium.make("pce:Household-v0", settings={"team_size": 4, "agents.3.belief.trust": 0})
    env.reset(seed=0)
    assert env.unwrapped.world.team_size == 4


def test_gymnasium_can_collect_frames():
    env = gymnasium.make("pce:Household-v0", partner=None, render_mode="ansi_list")
    env.reset(seed=0)
    env.step(0)
    assert len(env.render()) == 2


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ({"partner": "gredy"}, "'greedy'"),
        ({"comm": "silnt"}, "'silent'"),
        ({"partner": None, "comm": "nonsense"}, "name a partner"),
        ({"partner": "gredy", "settings": {"team_size": 1}}, "'greedy'"),
        ({"partners": "greedy"}, "'partner'"),
        ({"partner": ["greedy"] * 6}, "1 to 5"),
        ({"comm": ["silent", "always"]}, "2 strategies for 1"),
        ({"settings": {"chanel.cost": 0}}, "'channel'"),
    ],
)
def test_a_bad_argument_is_explained(arguments, hint):
    with pytest.raises(InputError, match=hint):
        gymnasium.make("pce:Household-v0", **arguments)
