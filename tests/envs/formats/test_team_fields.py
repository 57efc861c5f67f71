"""Briefings, abilities, owners, the goal's family and heavy objects, in scenario files."""

from dataclasses import replace
from pathlib import Path

import pytest

import pce
from pce.envs import Abilities, World
from pce.envs.formats import import_file, load_scenarios, scenario_from_data, scenario_to_data
from pce.envs.goals import GoalFamily, Task

STORED = Path(__file__).parents[2] / "stored" / "2" / "scenario.yaml"


def test_a_stored_file_of_version_2_gives_what_it_says():
    [scenario] = load_scenarios(STORED).scenarios
    assert scenario.briefing == ("rooms", "places")
    assert scenario.abilities == (Abilities(1, ("fridge",), 1, 0.25), Abilities(2, False, 2))
    assert (scenario.owners, scenario.goals) == (((0, 2), None), "private")
    assert [obj.kind for obj in scenario.objects if obj.heavy] == ["crate"]
    fruit = Task("fruit", ("apple", "pear"), "on", "table")
    tidying = Task("tidying", ("apple",), "inside", "fridge")
    assert scenario.family == GoalFamily((fruit, tidying), (1, 3), (1, 2))


def test_it_survives_the_import(facts, tmp_path):
    [path], _ = import_file(STORED, tmp_path)
    assert facts(load_scenarios(path).scenarios[0]) == facts(load_scenarios(STORED).scenarios[0])


def test_a_file_is_version_2_only_if_it_needs_to_be(own):
    plain = scenario_from_data(own | {"version": 2})
    assert scenario_to_data(plain)["version"] == 1
    for change in (
        {"briefing": ("rooms",)},
        {"abilities": (Abilities(opens=("safe",)),)},
        {"owners": ((1,),)},
        {"goals": "private"},
        {"family": GoalFamily((Task("A", ("Cup",), "on", "table"),), (1, 1), (1, 3))},
        {"objects": (plain.objects[0], replace(plain.objects[1], heavy=True))},
    ):
        data = scenario_to_data(replace(plain, **change))
        assert data["version"] == 2
        assert {name: getattr(scenario_from_data(data), name) for name in change} == change


TYPED = [
    ({"Briefing": " Rooms"}, "briefing", ("rooms",) * 6),
    ({"briefing": "rooms, House"}, "briefing", ("rooms", "house")),
    ({"abilities": {"Hands": "1"}}, "abilities", (Abilities(hands=1),) * 6),
    ({"abilities": [None, {"opens": "no"}]}, "abilities", (Abilities(), Abilities(opens=False))),
    ({"abilities": [{"opens": "Fridge"}]}, "abilities", (Abilities(opens=("fridge",)),)),
    ({"goal": "on(cup, table) for agent 1"}, "goals", "private"),
    ({"goal": "on(cup, table) for agent 1", "goals": "Shared"}, "goals", "shared"),
    ({"goal": "on(cup, table) x1 For Agents 0, 2"}, "owners", ((0, 2),)),
    ({"goal": ["on(cup", "table) for agents 0", 2]}, "owners", ((0, 2),)),  # split by YAML
    ({"goal": "on(cup, table) for everyone"}, "owners", ()),
    (
        {"family": {"tasks": {"classes": "Cup, mug", "on": "table"}, "objects": "1-3"}},
        "family",
        GoalFamily((Task("table", ("cup", "mug"), "on", "table"),), (1, 3), (1, 3)),
    ),
]


@pytest.mark.parametrize(("change", "field", "value"), TYPED)
def test_fields_are_read_as_people_type_them(own, change, field, value):
    assert getattr(scenario_from_data(own | change), field) == value


TASK = {"classes": "cup", "on": "table"}
WRONG = [
    ({"briefing": ["room"]}, "briefing[0]: it is unknown. Did you mean 'rooms'"),
    ({"briefing": {1: "rooms"}}, "briefing: it should be a list with an entry for each agent"),
    ({"briefing": ["rooms"] * 7}, "at most 6"),
    ({"abilities": [{}, {"hands": 3}]}, "abilities[1].hands: it should be less than or equal to 2"),
    ({"abilities": [{"hand": 1}]}, "abilities[0].hand: unknown name. Did you mean 'hands'?"),
    ({"abilities": [{"opens": 3}]}, "abilities[0].opens: it should be true, false, or a list"),
    ({"abilities": [{"opens": "frige"}]}, "has the class 'frige'. Did you mean 'fridge'?"),
    ({"goal": "on(cup, table) for Alice"}, "goal[0]: 'for Alice' names no agents"),
    ({"goal": "on(cup, table) for agent 6"}, "goal[0]: there is no agent 6"),
    ({"goals": "private"}, "no predicate says whose it is"),
    ({"goals": ["on(cup, table)"]}, "The predicates go in `goal`"),
    ({"family": {"tasks": {"classes": "cup"}}}, "family.tasks[0]: a task has one class of target"),
    ({"family": {"tasks": TASK, "objects": [3, 1]}}, "family.objects: the least comes first"),
    ({"family": {"tasks": TASK, "classes": 0}}, "family.classes: give numbers from 1 to 100"),
    ({"objects": {"class": "crème", "on": 1, "heavy": True, "carrier": True}}, "both heavy and"),
]


@pytest.mark.parametrize(("change", "message"), WRONG, ids=[message for _, message in WRONG])
def test_what_is_wrong_is_refused_with_field_and_cause(own, refusal, change, message):
    assert message in refusal(own | change)


def test_a_watch_and_help_goal_is_shared_until_the_rules_say_otherwise(task, save, tmp_path):
    [path], _ = import_file(save(task), tmp_path)
    for file in (save(task), path):
        [scenario] = load_scenarios(file).scenarios
        assert World(scenario).briefing(1).goal == scenario.goal
        private = World(scenario, settings={"rules.goals": "private"})
        assert [private.briefing(agent).goal for agent in (0, 1)] == [scenario.goal, ()]


def test_a_shared_goal_can_be_replaced_without_its_owners(task, save):
    [scenario] = load_scenarios(save(task)).scenarios
    [plate] = scenario.goal
    longer = replace(scenario, goal=(plate, replace(plate, kind="book")))
    assert pce.run_episode(scenario=longer, team="greedy").success


def test_owners_count_in_a_resumed_run_only_where_goals_are_private(task, save, tmp_path):
    def run(goals):
        pce.compare(
            scenario=save(task),
            team="greedy,greedy",
            settings={"rules.goals": goals},
            out=tmp_path / goals,
            progress=False,
        )

    run("shared"), run("private")
    task["task_goal"] = {0: {}, 1: task["task_goal"][0]}
    run("shared")
    with pytest.raises(pce.InputError, match="owners of the goal was"):
        run("private")


def test_with_closable_cwah_only_its_classes_have_doors(task, save):
    nodes = task["init_graph"]["nodes"]
    nodes.append(next(n for n in nodes if n["id"] == 20) | {"id": 25, "class_name": "closet"})
    task["init_graph"]["edges"].append({"from_id": 25, "relation_type": "INSIDE", "to_id": 10})
    for closable, doors in (("all", ["fridge", "closet"]), ("cwah", ["fridge"])):
        result = pce.run_episode(
            scenario=save(task), team="greedy", settings={"closable": closable}
        )
        furniture = scenario_from_data(result.trace.scenario).house.furniture
        assert [piece.kind for piece in furniture if piece.closable] == doors


@pytest.mark.parametrize(
    ("change", "given", "cause"),
    [
        ({"abilities": {"opens": False}}, {}, "nobody in a team of 2 can open fridge 3"),
        ({"goal": "on(cup, table) for agent 2"}, {}, "no agent in a team of 2 is told"),
        (
            {"goal": "on(cup, table) for agent 2", "goals": "shared"},
            {"settings": {"rules.goals": "private"}},
            "no agent in a team of 2 is told",
        ),
        ({}, {"scenario": None, "suite": "heavy", "team": "greedy"}, "takes two agents"),
    ],
)
def test_a_team_that_cannot_solve_it_is_refused_before_any_episode(
    own, save, tmp_path, change, given, cause
):
    arguments = {"scenario": save(own | change), "team": "greedy,greedy"} | given
    with pytest.raises(pce.InputError, match=cause):
        pce.compare(**arguments, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
