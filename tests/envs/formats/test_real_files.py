import json
from functools import cache

import numpy as np
import pytest

import pce
from pce.envs.formats import import_file, load_scenarios

load = cache(load_scenarios)

LOGS = {
    10: "cwah_logs/logs_agent_10_put_dishwasher_0.pik",
    16: "cwah_logs/logs_agent_16_put_dishwasher_0.pik",
}
SCENES = [f"scenes/{name}_graph.json" for name in ("TestScene1", "TestScene2", "TrimmedTestScene1")]


def test_all_thirty_episodes_have_the_expected_goals_and_hiding_places(data):
    episodes = json.loads((data / "expected.json").read_text())
    assert len(episodes) == 30
    for expected in episodes:
        loaded = load(data / expected["file"])
        scenario = loaded.scenarios[expected["index"]]
        assert loaded.task_ids[expected["index"]] == expected["task_id"]
        assert len(scenario.house.rooms) == expected["rooms"]
        assert [
            {"relation": p.relation, "class": p.kind, "target_id": p.place.id, "count": p.count}
            for p in scenario.goal
        ] == expected["goal"]
        for kind, instances in expected["instances"].items():
            found = []
            for obj, place in zip(scenario.objects, scenario.places, strict=True):
                if obj.kind == kind:
                    hidden = place.door and place.door not in scenario.opened
                    where = {
                        "hidden_in": None,
                        "at": None,
                        "hidden_in" if hidden else "at": place.id,
                    }
                    found.append({"id": obj.id, "room": place.room.id, **where})
            assert found == sorted(instances, key=lambda instance: instance["id"])


def test_walking_takes_as_many_steps_as_in_unity(data):
    loaded = load(data / "cwah_test.json")
    ours, unity = [], []
    for leg in json.loads((data / "walk_legs.json").read_text()):
        house = loaded.select([leg["task_id"]]).scenarios[0].house
        pieces = {piece.id: piece for piece in house.furniture}
        ours.append(house.distance(pieces[leg["from_id"]].cell, pieces[leg["to_id"]]))
        unity.append(leg["steps"])
    assert np.corrcoef(ours, unity)[0, 1] >= 0.95
    assert sum(ours) == pytest.approx(sum(unity), rel=0.1)


@pytest.mark.parametrize("task_id", LOGS)
def test_a_log_gives_the_same_scenario_as_its_task(data, facts, task_id):
    [task] = load(data / "cwah_test.json").select([task_id]).scenarios
    assert facts(load(data / LOGS[task_id]).scenarios[0]) == facts(task)


@pytest.mark.parametrize("name", SCENES)
def test_a_bare_scene_has_four_rooms_and_says_what_was_made_up(data, name):
    loaded = load(data / name)
    house = loaded.scenarios[0].house
    assert (len(house.rooms), len(house.doors)) == (4, 3)
    assert "drew a goal" in loaded.report
    assert ("made up a floor plan" in loaded.report) == ("Trimmed" in name)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cwah_test.json", "owah_train.pik", *LOGS.values(), *SCENES])
def test_an_imported_file_gives_the_very_same_scenarios(data, facts, tmp_path, name):
    loaded = load(data / name)
    paths, report = import_file(data / name, tmp_path)
    assert report == loaded.report
    for path, scenario, task_id in zip(paths, loaded.scenarios, loaded.task_ids, strict=True):
        again = load_scenarios(path)
        assert (again.task_ids, again.report) == ((task_id,), "")
        assert facts(again.scenarios[0]) == facts(scenario)


def test_closable_cwah_takes_off_80_doors_that_hide_nothing_of_a_goal(data):
    usual = load(data / "cwah_test.json").scenarios
    fewer = load(data / "cwah_test.json", closable="cwah").scenarios
    doors = [sum(p.closable for s in them for p in s.house.furniture) for them in (usual, fewer)]
    assert doors == [225, 145]
    for before, after in zip(usual, fewer, strict=True):
        wanted = [o.index for o in before.objects if o.kind in {p.kind for p in before.goal}]
        hidden = [
            [(s.places[o].id, bool(s.places[o].door)) for o in wanted] for s in (before, after)
        ]
        assert hidden[0] == hidden[1]


@pytest.mark.slow
@pytest.mark.parametrize("comm", ["silent", "confident"])
@pytest.mark.parametrize(
    ("name", "goals", "episodes"),
    [("owah_train.pik", "private", 20), ("cwah_test.json", "shared", 10)],
)
def test_a_greedy_pair_that_is_told_only_the_rooms_solves_every_episode(
    data, name, goals, episodes, comm
):
    settings = {"rules.briefing": "rooms", "rules.goals": goals}
    how = {"team": "greedy,greedy", "comm": comm, "settings": settings, "trace": False}
    results = [pce.run_episode(scenario=each, **how) for each in load(data / name).scenarios]
    assert len(results) == episodes
    assert [result.scenario for result in results if not result.success] == []
