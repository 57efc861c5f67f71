"""What the numbers mean. Positions are written out, because trained policies depend on them."""

import copy
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from pce.envs.actions import WAIT
from pce.envs.errors import InputError
from pce.envs.house import DIRECTIONS
from pce.envs.messages import At, Searched
from pce.envs.rl.encoder import Encoder
from pce.envs.rl.gymnasium_env import LearnerEnv
from pce.envs.rl.pettingzoo_env import parallel_env
from pce.envs.rules import LOST_RACE
from pce.envs.suites import SUITES

NAMES = (
    "wait north east south west northeast southeast southwest northwest open grab grab_carrier "
    "pack deliver drop_first drop_second turn_on sit "
    "say_found say_searched say_done claim_object claim_room"
)
EVEN = ("household", "evening", "informed", "noisy", "large", "transport")
ACTION = {name: number for number, name in enumerate(NAMES.split())}
GOALS, OBJECTS, ROOMS, CONTAINERS = range(6), range(6, 10), range(10, 14), range(14, 18)


def ways(seen):
    return seen["observation"][48:102].reshape(18, 3)


def rows(seen):
    return seen["observation"][102:].reshape(18, 18)


def any_legal(seen, rng):
    return {agent: rng.choice(np.flatnonzero(o["action_mask"])) for agent, o in seen.items()}


def by_the_book(seen):
    """A policy without memory that reads the vector and the mask as the manual describes them."""
    legal, way, row = seen["action_mask"], ways(seen), rows(seen)

    def go(to, verb):
        if way[to, 2]:
            return 1 + DIRECTIONS.index(tuple(way[to, :2]))
        return ACTION[verb] if legal[ACTION[verb]] else ACTION["open"] * legal[ACTION["open"]]

    unmet = [g for g in GOALS if row[g, 1]]
    for g in unmet:
        if row[g, 2] and not row[g, 5]:
            return go(g, "turn_on" if row[g, 4] else "deliver")
    if unmet and all(row[g, 5] for g in unmet):
        return go(unmet[0], "sit")
    if seen["observation"][3] == 1:
        return ACTION["drop_second"] if legal[ACTION["drop_second"]] else go(0, "wait")
    if wanted := [o for o in OBJECTS if row[o, 1]]:
        return go(wanted[0], "grab")
    return go(max((CONTAINERS[0], ROOMS[0]), key=lambda r: row[r, 1]), "open")


def test_the_layout_is_the_documented_one():
    env = LearnerEnv("large")
    assert env.action_names == tuple(ACTION)
    assert env.observation_space["observation"].shape == (426,)
    assert env.state_space.shape == (398,)
    free = LearnerEnv(settings={"channel": {"cost": 0}}).action_names
    assert (len(free), free[:23], free[23]) == (108, tuple(ACTION), "north+say_found")


@pytest.mark.parametrize("suite", EVEN)
def test_the_numbers_are_enough_to_solve_a_house(suite):
    env = LearnerEnv(suite, settings={"rules.max_steps": 1500})
    for seed in range(8):
        (seen, info), total = env.reset(seed=seed), 0
        assert env.world.scenario.name == f"{suite}-{seed}"
        while not env.world.over:
            seen, reward, terminated, truncated, info = env.step(by_the_book(seen))
            total += reward
        assert terminated and not truncated and info["is_success"], seed
        assert total == pytest.approx(1 - env.world.state.step / 1500)


@pytest.mark.parametrize("suite", EVEN)
def test_a_legal_action_is_carried_out_and_a_masked_one_waits(suite):
    env, rng, done = parallel_env(suite, team_size=3), np.random.default_rng(0), set()
    seen, _ = env.reset(seed=1)
    assert env.world.scenario.name == f"{suite}-1"
    for _ in range(250):
        seen = seen if env.agents else env.reset()[0]
        actions = any_legal(seen, rng) | {"agent_2": rng.integers(23)}
        if rng.random() < 0.7:  # chance alone seldom gets as far as an object
            actions["agent_0"] = by_the_book(seen["agent_0"])
        masked = not seen["agent_2"]["action_mask"][actions["agent_2"]]
        seen, *_ = env.step(actions)
        assert {o.failure for o in env.world.observations} <= {None, LOST_RACE}
        assert not masked or env.world.actions[2] == WAIT
        assert all(seen[agent] in env.observation_space(agent) for agent in seen)
        assert env.state() in env.state_space
        house, me = env.world.scenario.house, env.world.observations[0].me
        free = [house.neighbour(me.cell, *move) is not None for move in DIRECTIONS]
        assert seen["agent_0"]["action_mask"][1:9].tolist() == free
        done.update(type(action).__name__ for action in env.world.actions)
    assert {"Move", "Open", "Grab", "Put"} <= done


@pytest.mark.parametrize("name", ["flat.yaml", "workshop.yaml"])
def test_a_scenario_file_has_the_spaces_of_a_suite(name):
    env, rng = (
        parallel_env(scenario=Path(__file__).parents[3] / "examples" / name),
        np.random.default_rng(0),
    )
    (seen, _), space = env.reset(seed=0), parallel_env().observation_space("agent_0")
    while env.agents:
        seen, *_ = env.step(any_legal(seen, rng))
        assert seen["agent_0"] in space and env.state() in env.state_space


def test_the_real_episodes_are_played_in_the_order_of_the_seeds_and_solved(data):
    env, names = LearnerEnv(scenario=data / "cwah_test.json"), []
    for seed in range(11):
        seen, _ = env.reset(seed=seed)
        while not env.world.over:
            seen, *_ = env.step(by_the_book(seen))
        assert env.world.success
        names.append(env.world.scenario.name)
    assert len(set(names)) == 10 and names[10] == names[0]


def test_a_packed_carrier_is_delivered_in_one_step():
    scenario = SUITES["transport"].scenario(0)
    goal = next(p for p in scenario.goal if p.count >= 2)
    basket = next(o for o in scenario.objects if o.carrier)
    near = [basket, *[o for o in scenario.objects if o.kind == goal.kind][:2]]
    room = goal.place.room
    away = next(p for p in scenario.house.places if p.room and p.room != room)
    floor = scenario.house.floor(room)
    places = tuple(floor if obj in near else away for obj in scenario.objects)
    env = LearnerEnv(scenario=replace(scenario, places=places, starts=(floor.cell,)))
    env.reset(seed=0)
    for name in ("grab_carrier", "grab", "pack", "grab", "pack"):
        seen, *_ = env.step(ACTION[name])
    while ways(seen)[0, 2]:
        seen, *_ = env.step(by_the_book(seen))
    assert env.step(ACTION["deliver"])[4]["progress"] == pytest.approx(0.2)


@pytest.mark.parametrize("suite", ["household", "noisy"])
def test_moving_hidden_objects_changes_nothing_until_a_container_opens(suite):
    scenario, rng = SUITES[suite].scenario(2), np.random.default_rng(0)
    closed = [p for p in scenario.house.places if p.door and p not in [scenario.goal[0].place]]
    moved = tuple(closed[rng.integers(len(closed))] if p in closed else p for p in scenario.places)
    envs = [parallel_env(scenario=s) for s in (scenario, replace(scenario, places=moved))]
    first, second = (env.reset(seed=0)[0] for env in envs)
    assert not np.array_equal(envs[0].state(), envs[1].state())
    for _ in range(200):
        np.testing.assert_equal(first, second)
        actions = {a: n * (n != ACTION["open"]) for a, n in any_legal(first, rng).items()}
        first, second = (env.step(actions)[0] for env in envs)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_and_no_array_changes_later(clone):
    settings = {"channel.loss": 0.3, "channel.delay": 3, "rules.max_steps": 90}
    env, rng = parallel_env("noisy", team_size=3, settings=settings), np.random.default_rng(0)
    seen, _ = env.reset(seed=4)
    for _ in range(40):
        seen, *_ = env.step(any_legal(seen, rng))
    twin, kept = clone(env), []
    while env.agents:
        actions = any_legal(seen, rng)
        result = *env.step(actions), env.state(), env.action_masks()
        kept.append(
            (result, copy.deepcopy((*twin.step(actions), twin.state(), twin.action_masks())))
        )
        seen = result[0]
    np.testing.assert_equal(env.reset(), twin.reset())
    for result, expected in kept:
        np.testing.assert_equal(result, expected)


def test_an_encoder_needs_only_a_briefing_and_observations():
    env, rng = parallel_env(), np.random.default_rng(0)
    seen, _ = env.reset(seed=0)
    encoder = Encoder(env.world.briefing(1))
    for _ in range(100):
        observation = pickle.loads(pickle.dumps(env.world.observations[1]))
        np.testing.assert_equal(encoder.observe(observation), seen["agent_1"])
        actions = any_legal(seen, rng)
        encoder.turn(actions["agent_1"])
        seen, *_ = env.step(actions)


def test_what_one_learner_says_shows_in_the_rows_of_another_and_is_then_no_news():
    env = parallel_env("informed")
    before, _ = env.reset(seed=0)
    after, *_ = env.step({"agent_0": ACTION["say_found"]})
    (sent,) = env.world.dispatches
    scenario = env.world.scenario
    assert all(scenario.places[claim.object.index] == claim.place for claim in sent.message.claims)
    assert not rows(before["agent_1"])[OBJECTS, 4].any()
    assert rows(after["agent_1"])[OBJECTS, 4].any()
    assert after["agent_1"]["observation"][23] == 1
    assert not after["agent_0"]["action_mask"][ACTION["say_found"]]


def test_confidence_is_what_the_looks_and_the_time_warrant():
    env = parallel_env("informed", settings={"rules.miss_rate": 0.2})
    seen, _ = env.reset(seed=0)
    assert not seen["agent_0"]["action_mask"][ACTION["say_searched"]]  # 0.8 is below the gate
    env.step({})
    env.step({"agent_0": ACTION["say_searched"]})
    (claim,) = env.world.dispatches[0].message.claims
    assert isinstance(claim, Searched) and claim.confidence == pytest.approx(0.96)
    env.step({"agent_0": ACTION["say_found"]})
    oldest = env.world.dispatches[0].message.claims[-1]
    assert isinstance(oldest, At) and oldest.confidence == pytest.approx(0.996**2)


def test_free_speech_lets_a_learner_walk_and_talk():
    env = parallel_env(settings={"channel.cost": 0})
    seen, _ = env.reset(seed=0)
    start = env.world.state.cell[0]
    env.step({"agent_0": 23 + np.flatnonzero(seen["agent_0"]["action_mask"][23:])[0]})
    assert env.world.state.cell[0] != start
    assert env.world.observations[1].messages


def test_a_long_message_leaves_only_waiting_and_forbidden_kinds_are_masked():
    env = parallel_env(settings={"channel.cost": 3, "channel.kinds": ["intent"]})
    seen, _ = env.reset(seed=0)
    assert not seen["agent_0"]["action_mask"][18:21].any()
    env.step({"agent_0": ACTION["claim_room"]})
    assert np.flatnonzero(env.action_masks()["agent_0"]).tolist() == [0]


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ({"suite": "houshold"}, "'household'"),
        ({"settings": {"channel.cots": 0}}, "'cost'"),
        ({"render_mode": "rgb"}, "render_mode"),
        ({"team_size": 7}, "1 to 6"),
        ({"scenario": 3}, "a file's path or a Scenario"),
        ({"teamsize": 3}, "'team_size'"),
    ],
)
def test_a_bad_argument_is_explained(arguments, hint):
    with pytest.raises(InputError, match=hint):
        parallel_env(**arguments)


def test_a_bad_action_or_agent_is_explained():
    env = parallel_env()
    env.reset(seed=0)
    for actions in ({"agent_0": 23}, {"agent_0": -1}, {"agent_0": 1.5}, {"agent0": 1}):
        with pytest.raises(InputError, match=r"0 to 22|'agent_0'"):
            env.step(actions)
