"""Minari reads the demonstrations, and the batch can replay them."""

import sys

import numpy as np
import pytest
from houses import flat

import pce


@pytest.mark.slow
@pytest.mark.parametrize("actions", ["primitive", "subgoal"])
def test_a_dataset_replays_in_the_batch(actions, tmp_path, monkeypatch):
    minari = pytest.importorskip("minari", reason="the extra `minari` is not installed")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    pce.demonstrations("pce/greedy-v0", team="greedy", episodes=3, actions=actions)
    dataset = minari.load_dataset("pce/greedy-v0")
    env, replayed = pce.batch_env(num_envs=1, team_size=1, actions=actions), 0
    assert dataset.observation_space == env.single_observation_space
    assert dataset.action_space == env.single_action_space
    for seed, episode in enumerate(dataset, 10_000):
        assert len(episode) == pce.run_episode(team="greedy", seed=seed).steps
        assert episode.terminations[-1]
        env.reset(seed=seed)
        for step, action in enumerate(episode.actions):
            if not episode.infos["exact"][step + 1].all():
                break
            seen, rewards, *_ = env.step(action[None])
            assert rewards[0, 0] == pytest.approx(episode.rewards[step], abs=1e-6)
            for key, value in seen.items():
                np.testing.assert_equal(value[0], episode.observations[key][step + 1])
            replayed += 1
    assert dataset.total_episodes == 3 and replayed > dataset.total_steps / 2
    for name, cause in (("pce/greedy-v0", "already"), ("no version", "give one like")):
        with pytest.raises(pce.InputError, match=cause):
            pce.demonstrations(name, scenario=flat())


def test_without_minari_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "minari", None)
    with pytest.raises(pce.InputError, match=r"\.\[minari\]"):
        pce.demonstrations("pce/greedy-v0")
