"""The libraries' own checks, and their wrappers."""

import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import RecordEpisodeStatistics, RecordVideo
from pettingzoo.utils import parallel_to_aec

from pce.envs.rl.pettingzoo_env import parallel_env
from pce.envs.suites import SUITES

with warnings.catch_warnings():
    # Importing PettingZoo's tests imports its own games, in a way that it has deprecated.
    warnings.filterwarnings("ignore", "The old environment creation API", DeprecationWarning)
    from pettingzoo.test import parallel_api_test, parallel_seed_test, render_test
    from pettingzoo.test.state_test import state_test

SHORT = {"rules.max_steps": 12}
# Every suite and every size once, and half of the other pairs among the slow tests.
TEAMS = [
    pytest.param(suite, size, marks=[] if size == number % 6 + 1 else pytest.mark.slow)
    for number, suite in enumerate(SUITES)
    for size in range(1 + (suite in ("unequal", "heavy")), 7)
    if size % 2 != number % 2
]


def test_the_suites_with_a_gymnasium_id_are_all_the_suites():
    ours = [spec for spec in gymnasium.registry.values() if spec.entry_point == "pce.gym:make_env"]
    assert {spec.kwargs["suite"] for spec in ours} == set(SUITES), "List them in pce/__init__.py."


@pytest.mark.parametrize(("suite", "size"), TEAMS)
def test_gymnasium_accepts_the_environment(suite, size):
    env = gymnasium.make(f"pce:{suite.title()}-v0", partner=["greedy"] * (size - 1))
    check_env(env.unwrapped)


@pytest.mark.parametrize(("suite", "size"), TEAMS)
def test_pettingzoo_accepts_the_environment(suite, size):
    def make(render_mode=None):
        return parallel_env(suite, team_size=size, settings=SHORT, render_mode=render_mode)

    parallel_api_test(make())
    parallel_seed_test(make)
    state_test(parallel_to_aec(make()), make())
    render_test(lambda render_mode: parallel_to_aec(make(render_mode)))


def test_sync_and_async_vectors_agree_across_automatic_resets():
    runs = []
    for mode in ("sync", "async"):
        envs = gymnasium.make_vec("pce:Household-v0", 2, mode, partner="greedy", settings=SHORT)
        rng, (seen, _), run = np.random.default_rng(0), envs.reset(seed=5), []
        for _ in range(30):
            seen, *_ = envs.step([rng.choice(np.flatnonzero(m)) for m in seen["action_mask"]])
            assert seen in envs.observation_space
            run.append(seen["observation"])
        assert np.array_equal(envs.call("action_masks"), seen["action_mask"])
        envs.close()
        runs.append(run)
    assert np.array_equal(*runs)


def test_statistics_and_a_video_are_recorded(tmp_path):
    env = gymnasium.make("pce:Household-v0", partner=None, settings=SHORT, render_mode="rgb_array")
    env = RecordEpisodeStatistics(RecordVideo(env, str(tmp_path / "videos")))
    env.reset(seed=0)
    for _ in range(12):
        *_, truncated, info = env.step(0)
    env.close()
    assert truncated
    assert (info["episode"]["l"], info["episode"]["r"]) == (12, pytest.approx(-1))
    (video,) = (tmp_path / "videos").glob("*.mp4")
    assert video.stat().st_size > 1000
