"""Whatever one plug-in does, everybody else's rows are those of a run without it."""

import copy
import json
import os
import random
import sys
import warnings
from array import array
from contextlib import suppress
from pathlib import Path
from types import FunctionType, MethodType, ModuleType

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pce
from pce.agents.greedy import Greedy
from pce.envs import SUITES, Wait
from pce.episodes.episode import Episode, play
from pce.episodes.team import Team
from pce.experiments.workers.job import Job, PackedTeam

SHORT = {"rules.max_steps": 12, "llm.extra": {"stop": ["."]}, "plugins.any.sizes": [1, 2]}
UNCHANGING = (type, ModuleType, FunctionType, MethodType, str, bytes, int, float, np.generic)


def reachable(*roots):
    """Everything that attributes and items lead to, private ones and arrays' bases included."""
    found, waiting = {}, list(roots)
    while waiting:
        value = waiting.pop()
        if value is None or id(value) in found or isinstance(value, UNCHANGING):
            continue
        found[id(value)] = value
        if isinstance(value, np.ndarray):
            waiting.append(value.base)
        elif isinstance(value, dict):
            waiting += [*value, *value.values()]
        elif isinstance(value, list | tuple | set | frozenset):
            waiting += value
        else:
            slots = [name for cls in type(value).__mro__ for name in getattr(cls, "__slots__", ())]
            waiting += [getattr(value, name, None) for name in ("__dict__", *slots)]
    return list(found.values())


def wreck(rng, share, *roots):
    """Damage a share of all that can be reached, by any ordinary means."""
    for value in reachable(*roots):
        if rng.random() < share:
            with suppress(AttributeError, TypeError, ValueError):  # it is frozen
                if isinstance(value, np.ndarray):
                    value.setflags(write=True)
                    value[...] = 0
                    value.shape = (-1,)
                elif isinstance(value, list | dict | set | bytearray):
                    value.clear()
                elif isinstance(value, array):
                    del value[:]
                else:
                    names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
                    setattr(value, rng.choice([*names, "extra"]), None)


def vandals(seed, share, step):
    def strike(part, mind):
        if mind.observation.step == step:
            mind.options(), mind.briefing.house.routes.arrival
            wreck(random.Random(seed), share, part, mind)

    class Policy(pce.PCE):
        def act(self, mind):
            strike(self, mind)
            return super().act(mind)

    class Strategy(pce.Strategy):
        def speak(self, mind, planned_action):
            strike(self, mind)

    return {"policy": Policy}, {"policy": "greedy", "comm": Strategy}


def row(result):
    return result.row() | {"seconds": 0}


@settings(max_examples=10)
@given(
    st.sampled_from(sorted(SUITES)),
    st.integers(0, 99),
    st.sampled_from([0.02, 0.3, 1]),
    st.integers(0, 5),
    st.integers(0, 1),
)
def test_nothing_done_to_what_is_handed_over_reaches_a_later_episode(
    suite, seed, share, step, role
):
    scenario = SUITES[suite].scenario(seed)
    team = Team.of([vandals(seed, share, step)[role], "greedy", "pce"], settings=SHORT)
    others = Team(team.members[1:], team.settings)  # with the very same settings

    def outcome(scenario, team):
        result = play(scenario, team, seed, trace=True)
        return row(result), result.trace.to_bytes()

    fresh = Team.of("greedy,pce", settings=SHORT)
    expected = outcome(SUITES[suite].scenario(seed), fresh)
    with suppress(Exception):  # it may well break its own episode
        play(scenario, Team(team.members[:2], team.settings), seed)
    assert outcome(scenario, others) == expected
    assert team.members[0].settings == fresh.members[0].settings


@pytest.mark.parametrize("comm", ["always", "telepathy"])
def test_an_agent_shares_nothing_that_can_change_with_a_partner_the_world_or_a_copy(comm):
    team = Team.of("pce,oracle", comm, SHORT)
    episode = Episode(SUITES["noisy"].scenario(0), team)
    for _ in range(8):
        episode.step()
    agent, twin = episode.agents[0], copy.deepcopy(episode).agents[0]
    theirs = {id(v): v for v in reachable(episode.world, episode.agents[1], team, twin)}
    shared = [v for v in reachable(agent.mind, agent.policy, agent.strategy) if id(v) in theirs]

    def frozen(value):
        params = getattr(value, "__dataclass_params__", None)
        return isinstance(value, tuple | frozenset) or (params and params.frozen)

    assert shared and [type(value) for value in shared if not frozen(value)] == []


class Idle(pce.Policy):
    comm = "silent"

    def act(self, mind):
        return Wait()


class Popper(Idle):
    def reset(self, context):
        for places in context.briefing.house.places_in:
            places.pop()


def test_a_policy_may_cross_places_off_its_own_list_and_its_partner_plays_on():
    beside = [pce.run_episode(team=[mate, "greedy"]).agents[1] for mate in (Popper, Idle)]
    assert beside[0] == beside[1]


class Meddler(Idle):
    def reset(self, context):
        Path("weights").mkdir(exist_ok=True)
        os.chdir("weights")
        os.environ["MEDDLED"] = "1"
        del os.environ["PCE_CACHE"]
        sys.path.insert(0, "elsewhere")
        sys.stdout = sys.stdin = None
        sys.setrecursionlimit(5000)
        random.seed(1), np.random.seed(1), np.seterr(all="raise")
        warnings.simplefilter("ignore")
        Greedy.comm, pce.Mind.cost = "always", lambda mind, subgoal: 1

    def act(self, mind):
        os.chdir(Path.cwd().parent)
        raise pce.policy.Forfeit


def surroundings():
    return (
        *(Path.cwd(), dict(os.environ), list(sys.path), sys.stdout, sys.stdin),
        *(sys.getrecursionlimit(), np.geterr(), list(warnings.filters), Greedy.comm, pce.Mind.cost),
        *(random.getstate(), repr(np.random.get_state())),
    )


def as_job(team, settings):
    packed = PackedTeam.of(Team.of(team, settings=settings))
    return Job(packed, SUITES["household"], 0, 0, "none").run().row


@pytest.mark.parametrize(
    "run", [as_job, lambda team, settings: pce.run_episode(team=team, settings=settings).row()]
)
def test_the_process_is_as_it_was_for_a_partner_and_afterwards(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("prior.yaml").write_text("{version: 1, classes: {plate: {fridge: 1}}}")
    before = surroundings()
    assert run([Meddler, "greedy"], {"belief.prior": "prior.yaml"})["counts"] == {"forfeits": 1}
    assert surroundings() == before


class Gambler(Idle):
    def reset(self, context):
        context.count("python", random.random())
        context.count("numpy", np.random.random())


def test_global_generators_give_each_episode_its_own_draws_whatever_came_before():
    def draws(**which):
        random.random(), np.random.random()
        result = pce.run_episode(team=Gambler, settings={"rules.max_steps": 1}, **which)
        return [*result.counts.values()]

    assert draws() == draws()
    assert len({*draws(), *draws(seed=1), *draws(repeat=1)}) == 6


@pytest.mark.parametrize("values", [[np.nan], [1, -np.inf], [1e308], [1j], [10**400]])
def test_a_figure_that_is_no_finite_number_is_marked_and_the_episode_stands(values):
    class Counting(Greedy):
        def reset(self, context):
            context.count("sound", np.float32(0.5))
            for value in values:
                context.count("ratio", value)
            context.counts["direct"] = np.int64(2)

    found = as_job([Counting, Counting], None)
    assert found["success"] and found["counts"] == {"sound": 1, "not_finite.ratio": 2, "direct": 4}


@pytest.mark.parametrize("value", ["3", None, [1, 2]])
def test_counting_what_is_no_number_names_the_figure(value):
    class Counting(Idle):
        def reset(self, context):
            context.count("ratio", value)

    with pytest.raises(TypeError, match=r"count\('ratio'\): give one number"):
        pce.run_episode(team=Counting)


MISTAKES = """
import os, sys
from pce.agents.greedy import Greedy

os.chdir(os.path.dirname(os.getcwd()))

class Careless(Greedy):
    def reset(self, context):
        context.count("read", len(sys.stdin.read()) + len(os.read(0, 99)))
        context.count("ratio", float("nan"))
        print("closing")
        if context.briefing.agent:
            sys.stdout.close(), sys.stdin.close()
        for places in context.briefing.house.places_in:
            places.pop()
        os.makedirs("weights", exist_ok=True)
        os.chdir("weights")
"""


def test_an_arm_that_shares_a_worker_with_a_careless_one_has_its_own_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MISTAKES)
    Path("prior.yaml").write_text("{version: 1, classes: {plate: {fridge: 1}}}")
    arms = {"careless": {"team": ["mine.py:Careless"] * 2}, "greedy": {"team": "greedy,greedy"}}
    chosen = {"belief.prior": "prior.yaml", "rules.max_steps": 20}
    report = pce.compare(arms=arms, episodes=2, settings=chosen, workers=1, out="results")
    rows = list(map(json.loads, (tmp_path / "results/episodes.jsonl").read_text().splitlines()))
    assert [found["error"] for found in rows] == [None] * 4
    for found in rows:
        if found["arm"] == "greedy":
            alone = pce.run_episode(team="greedy,greedy", seed=found["seed"], settings=chosen)
            assert found["agents"] == alone.agents
        else:
            assert found["counts"] == {"read": 0, "not_finite.ratio": 2}
    assert "'ratio' is left out" in report.records[0]["remarks"]


def test_each_step_leaves_the_working_folder_as_it_was(tmp_path, monkeypatch):
    class Climbing(Idle):
        def act(self, mind):
            assert Path.cwd() == tmp_path
            os.chdir("..")
            return Wait()

    monkeypatch.chdir(tmp_path)
    pce.run_episode(team=[Climbing, Climbing], settings={"rules.max_steps": 2})
    env = gymnasium.make("pce:Household-v0", partner=Climbing)
    env.reset(seed=0)
    env.step(0)
    assert Path.cwd() == tmp_path
