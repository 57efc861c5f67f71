"""How well the built-in teams play."""

from dataclasses import replace
from statistics import mean

import pytest
from houses import flat

from pce.envs import SUITES, load_scenarios
from pce.episodes.episode import play
from pce.episodes.team import Team
from pce.search.oracle_schedule import Schedule


def results(scenarios, team, repeats=1, **settings):
    members = Team.of(team, settings=settings)
    played = [play(s, members, 0, repeat) for s in scenarios for repeat in range(repeats)]
    assert all(result.invalid_actions == result.lost_races for result in played)
    return played


def generated(suite, count):
    return map(SUITES[suite].scenario, range(count))


@pytest.mark.parametrize("repeats", [1, pytest.param(6, marks=pytest.mark.slow)])
@pytest.mark.parametrize("policy", ["greedy", "pce"])
def test_a_pair_solves_the_real_episodes_a_quarter_faster_than_one_agent(data, policy, repeats):
    scenarios = load_scenarios(data / "cwah_test.json").scenarios
    pair, alone = (results(scenarios, [policy] * size, repeats) for size in (2, 1))
    assert all(result.success for result in pair + alone)
    assert mean(r.steps for r in pair) <= min(52, 0.75 * mean(r.steps for r in alone))


@pytest.mark.slow
def test_every_real_scene_and_episode_is_solved(data):
    files = [data / "owah_train.pik", *data.glob("scenes/*"), *data.glob("cwah_logs/*")]
    scenarios = [scenario for file in files for scenario in load_scenarios(file).scenarios]
    assert [result.success for result in results(scenarios, "greedy,greedy")] == [True] * 25


@pytest.mark.parametrize(
    ("suite", "count"),
    [
        *((suite, 5) for suite in SUITES),
        *(
            pytest.param(suite, 200 if suite == "household" else 30, marks=pytest.mark.slow)
            for suite in SUITES
        ),
    ],
)
def test_the_oracle_solves_every_suite_and_greedy_all_but_transport(suite, count):
    oracle, greedy = (results(generated(suite, count), [p, p]) for p in ("oracle", "greedy"))
    assert all(result.success for result in oracle)
    least = {"household": 1, "transport": 0.5}.get(suite, 0.99)
    assert mean(result.success for result in greedy) >= least
    assert mean(r.steps for r in oracle) < mean(r.steps for r in greedy)


@pytest.mark.slow
def test_greedy_delivers_more_with_carriers_than_without():
    def without(scenario):
        objects = tuple(replace(obj, carrier=False) for obj in scenario.objects)
        return replace(scenario, objects=objects)

    scenarios = list(generated("transport", 60))
    having, lacking = (results(s, "greedy,greedy") for s in (scenarios, map(without, scenarios)))
    assert mean(r.progress for r in having) > mean(r.progress for r in lacking)


@pytest.mark.slow
@pytest.mark.parametrize("size", range(1, 7))
@pytest.mark.parametrize("policy", ["greedy", "pce", "oracle"])
def test_teams_of_every_size_finish(policy, size):
    assert all(result.success for result in results(generated("evening", 3), [policy] * size))


def test_beyond_40_subgoals_the_oracle_plays_no_plan_out_and_still_meets_the_goal(monkeypatch):
    tried, played_out = set(), Schedule._played_out

    def noted(schedule):
        tried.add(len(schedule._subgoals))
        return played_out(schedule)

    monkeypatch.setattr(Schedule, "_played_out", noted)
    apples = [{"class": "apple", "on": "counter", "count": 60}]
    scenario = flat(objects=apples, goal=["on(apple, table) x60"], max_steps=400)
    members = Team.of("oracle,oracle", settings={"rules.max_steps": 40})
    # Each trip of 2 apples takes about 20 steps, so more than 40 apples lie there throughout.
    assert play(scenario, members, 0, 0).progress >= 6 / 60
    assert not tried
    monkeypatch.setattr("pce.search.oracle_schedule._MOST_TRIED", 4)  # keeps the rest quick
    assert results([scenario], "oracle,oracle")[0].success
    assert tried
