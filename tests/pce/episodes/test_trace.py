import gzip
import json
from dataclasses import replace

import pytest
from houses import flat
from hypothesis import given
from hypothesis import strategies as st

import pce
from pce import envs
from pce.envs.formats import scenario_from_data
from pce.episodes.trace import Trace


def action_from(data, scenario):
    house = scenario.house
    tables = {"object": scenario.objects, "place": house.places, "furniture": house.furniture}

    def record(value):
        return next(tables[k][i] for k, i in value.items()) if isinstance(value, dict) else value

    fields = {name: record(value) for name, value in data.items() if name not in ("type", "text")}
    return getattr(envs, data["type"])(**fields)


@pytest.mark.slow
@given(st.integers(0, 10**6), st.sampled_from(list(envs.SUITES)))
def test_a_traces_turns_put_through_the_rules_give_its_states(seed, suite):
    team, settings = "greedy,greedy,random", {"rules.max_steps": 30}
    trace = pce.run_episode(suite=suite, seed=seed, team=team, settings=settings).trace
    data = json.loads(gzip.decompress(trace.to_bytes()))
    scenario, stored = scenario_from_data(data["scenario"]), data["start"]
    world = envs.World(scenario, 3, seed=data["row"]["seed"], repeat=data["row"]["repeat"])
    for step in data["steps"]:
        world.step([envs.Turn(action_from(turn["action"], scenario)) for turn in step["turns"]])
        for name, changes in step["changes"].items():
            for index, value in changes:
                stored[name][index] = value
        arrays = {name: list(getattr(world.state, name)) for name in stored if name != "met"}
        assert stored == arrays | {"met": [world.state.met(scenario, p) for p in scenario.goal]}
        assert step["progress"] == world.progress
    assert len(data["steps"]) == data["row"]["steps"]


def test_a_saved_trace_loads_as_it_was_and_is_small(tmp_path):
    trace = pce.run_episode().trace
    trace.save(tmp_path / "a.json.gz")
    assert Trace.load(tmp_path / "a.json.gz") == trace
    assert (tmp_path / "a.json.gz").stat().st_size < 50_000


def test_a_trace_follows_the_belief_about_goal_objects():
    scenario = flat()
    trace = pce.run_episode(scenario=scenario, team="greedy").trace
    rows = [row for step in trace.steps for _, row in step["turns"][0].get("beliefs", ())]
    assert len(rows[0]) > 3
    assert [trace.names["place"][row[0][0]] for row in rows[-2:]] == [
        "in cabinet 4",
        "with agent 0",
    ]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda packed: packed[:-30], "damaged"),
        (lambda packed: b"", "not a trace"),
        (lambda packed: b"[1]", "not a trace"),
        (
            lambda packed: gzip.decompress(packed).replace(b'"version":1', b'"version":3', 1),
            "Upgrade",
        ),
        (lambda packed: gzip.decompress(packed).replace(b'"start":', b'"x":'), "start: this part"),
    ],
)
def test_a_damaged_or_newer_trace_gets_a_message(tmp_path, damage, message):
    file = tmp_path / "trace.json.gz"
    file.write_bytes(damage(pce.run_episode(scenario=flat(), team="greedy").trace.to_bytes()))
    with pytest.raises(pce.InputError, match=message):
        Trace.load(file)


@pytest.mark.parametrize(
    ("suite", "settings", "version"),
    [
        *((suite, {}, 1) for suite in ("household", "informed", "noisy", "transport")),
        *((suite, {}, 2) for suite in ("unknown", "helper", "visitor", "unequal", "heavy")),
        ("household", {"rules.briefing": "rooms"}, 2),
    ],
)
def test_only_a_trace_that_the_first_version_would_misdraw_has_the_second(
    suite, settings, version, tmp_path
):
    settings = settings | {"rules.max_steps": 2}
    trace = pce.run_episode(suite=suite, team="greedy,greedy", settings=settings).trace
    data = json.loads(gzip.decompress(trace.to_bytes()))
    assert (data["version"], "roles" in data) == (version, version == 2)
    trace.save(tmp_path / "a.json.gz")
    assert Trace.load(tmp_path / "a.json.gz") == trace


def test_a_belief_names_no_object_that_the_agent_has_not_seen():
    scenario = replace(flat(), briefing=("rooms",))
    turns = [
        step["turns"][0] for step in pce.run_episode(scenario=scenario, team="greedy").trace.steps
    ]
    found = next(n for n, turn in enumerate(turns) if turn["action"]["type"] == "Grab")
    before, after = (
        {name for turn in part for name, _ in turn.get("beliefs", ())}
        for part in (turns[:found], turns[found:])
    )
    assert (before, after) == ({"an unseen plate"}, {0})
