"""`pce.batch_env` as a learner's program meets it."""

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from houses import Idle, flat
from side_by_side import eager

import pce


def small(num_envs=2, **arguments):
    return pce.batch_env(scenario=flat(), num_envs=num_envs, **arguments)


def run(env, steps, seed=0):
    """All that a learner gets."""
    results, rng = [env.reset(seed=seed)], np.random.default_rng(0)
    for _ in range(steps):
        results.append(env.step(eager(results[-1][0], env.action_names, rng)))
    return results


def test_it_is_a_vector_environment_that_resets_in_the_next_step():
    env = small(3, settings={"rules.max_steps": 2})
    assert isinstance(env, gymnasium.vector.VectorEnv)
    assert env.metadata["autoreset_mode"] is gymnasium.vector.AutoresetMode.NEXT_STEP
    start, _ = env.reset(seed=5)
    assert start in env.observation_space and start["observation"].shape == (3, 2, 342)
    assert env.state()[0] in env.single_state_space
    steps = [env.step(env.action_space.sample()) for _ in range(3)]
    assert [truncated.all() for *_, truncated, _ in steps] == [False, True, False]
    assert [rewards[0, 0] for _, rewards, *_ in steps] == [-0.5, -0.5, 0]
    np.testing.assert_equal(steps[2][0], start)


def test_results_do_not_depend_on_the_threads(monkeypatch):
    for module in ("threads", "compiled.loop"):
        monkeypatch.setattr(f"pce.batch.{module}.SHARE", 1)
    envs = [small(3, threads=count, settings={"rules.max_steps": 3}) for count in (1, 3)]
    np.testing.assert_equal(*(run(env, 5) for env in envs))
    envs[1].close()


@pytest.mark.slow
def test_compiled_results_do_not_depend_on_the_threads_with_all_that_is_random():
    given = {"team_size": 3, "learners": 2, "partner": ["greedy", "random"], "symbols": 2}
    given |= {"settings": {"rules.max_steps": 15, "channel.loss": 0.5}, "steps_per_house": 200}
    one, three = (pce.batch_env("noisy", num_envs=200, threads=n, **given) for n in (1, 3))
    np.testing.assert_equal(run(one, 50), run(three, 50))
    assert one.houses_seen == three.houses_seen > 256
    three.close()


@pytest.mark.parametrize(("price", "houses"), [(0, 8), (10**6, 2)])
def test_new_houses_keep_coming_and_are_counted(price, houses, monkeypatch):
    monkeypatch.setattr("pce.batch.supply.MIN_STOCK", 2)
    env = pce.batch_env(num_envs=2, steps_per_house=price, settings={"rules.max_steps": 1})
    seeds = {seed for *_, info in run(env, 6, seed=40) for seed in info["seed"]}
    assert seeds == set(range(40, 40 + houses)) and env.houses_seen == houses


def test_each_episode_draws_its_partner_from_the_pool():
    env = small(6, partner=["idle", "greedy"])
    results = run(env, 0) + [env.step(np.zeros((6, 1), int)) for _ in range(24)]
    solved = np.any([info["is_success"] for *_, info in results[:20]], axis=0)
    drawn = np.array([info["partner"] for *_, info in results])
    assert set(drawn[0]) == {0, 1} and solved.tolist() == (drawn[0] == 1).tolist()
    assert (drawn[-1] != drawn[0]).any()


def test_a_symbol_costs_its_steps_and_arrives_unless_it_is_lost():
    def heard(loss):
        env = small(1, symbols=2, settings={"channel.cost": 2, "channel.loss": loss})
        env.reset(seed=0)
        first = env.step([[env.action_names.index("say_1"), 0]])[0]
        assert first["action_mask"][0, 0].nonzero()[0].tolist() == [0]
        later = [first, *(env.step([[0, 0]])[0] for _ in range(2))]
        return [seen["observation"][0, 1, 342:346].tolist() for seen in later]

    assert heard(0) == [[0, 0, 0, 0], [0, 1, 0, 1], [0, 0, 0, 1]]
    assert heard(1) == [[0, 0, 0, 0]] * 3


def test_a_reward_of_ones_own_is_made_from_the_events():
    env = small(1, actions="subgoal", reward=lambda e: e["fetched"] + 10 * e["success"] + 100)
    results = run(env, 25)[1:]
    end = next(n for n, (*_, info) in enumerate(results) if info["is_success"][0])
    rewards = [rewards[0, 0] for _, rewards, *_ in results]
    assert sum(rewards[: end + 1]) == 1 + 10 + 100 * (end + 1) and rewards[end + 1] == 0
    with pytest.raises(pce.InputError, match=r"reward: .* shape \(2, 2\)"):
        run(small(reward=lambda events: 1), 1)


def test_a_bad_action_is_refused_and_changes_nothing():
    env = small()
    with pytest.raises(ResetNeeded):
        env.step([[0, 0]] * 2)
    env.reset(seed=0)
    before = env.state()
    for actions, cause in [
        ([[0, 0], [0, 17]], r"actions\[1, 1\]: .* 0 to 16, not 17"),
        ([[-1, 0], [0, 0]], r"actions\[0, 0\]: .* not -1"),
        (np.full((2, 2), 2**63, np.uint64), "0 to 16"),
        *((bad, r"shape \(2, 2\)") for bad in ([0, 0], [[0], [0, 0]], None, "wait", {0: 1})),
        *((np.zeros((2, 2), kind), "whole numbers") for kind in (float, bool, object)),
    ]:
        with pytest.raises(pce.InputError, match=cause):
            env.step(actions)
    np.testing.assert_equal(env.state(), before)


@pytest.mark.parametrize("seed", [-1, 1.5, "7", [1], [1, None], 2**60])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(pce.InputError, match="seed"):
        small().reset(seed=seed)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"num_envs": 0}, "num_envs"),
        ({"num_envs": 10**9}, "at most 65,536"),
        ({"threads": 1.5}, "threads"),
        ({"partner": "mcts"}, "not a compiled partner"),
        ({"partner": "greedy", "team_size": 1}, "the learners fill the team"),
        ({"learners": 1}, "Name a partner"),
        ({"partner": "idle", "seat": 2}, "no room"),
        ({"actions": "subgoals"}, "Did you mean 'subgoal'"),
        ({"symbols": 33}, "at most 32"),
        ({"symbols": 2, "settings": {"channel.kinds": []}}, "does not pass"),
        ({"reward": 1}, "give a function"),
        ({"num_env": 4}, "Did you mean 'num_envs'"),
        ({"suite": "heavy", "team_size": 1}, "takes two agents"),
    ],
)
def test_a_bad_argument_is_refused_with_its_cause(arguments, cause):
    with pytest.raises(pce.InputError, match=cause):
        pce.batch_env(**arguments)


def test_a_policy_gets_in_a_team_what_it_got_in_the_batch():
    asked, settings = [], {"rules.max_steps": 12, "channel.cost": 2}

    def choice(seen, step):
        legal = np.flatnonzero(seen["action_mask"])
        return legal[-1] if step == 3 else legal[:3][-1]

    class Learnt(pce.BatchPolicy):
        actions, symbols = "subgoal", 2

        def predict(self, observation):
            asked.append(observation)
            return choice(observation, len(asked))

    result = pce.run_episode(suite="informed", team=[Learnt, Idle], settings=settings)
    given = {"actions": "subgoal", "symbols": 2, "settings": settings}
    env = pce.batch_env("informed", num_envs=1, partner="idle", **given)
    seen, _ = env.reset(seed=0)
    for step, expected in enumerate(asked, 1):
        np.testing.assert_equal({key: value[0, 0] for key, value in seen.items()}, expected)
        seen = env.step([[choice(expected, step)]])[0]
    assert len(asked) == 12 and result.messages == 1
