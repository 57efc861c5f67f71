"""A goal in a file is read whole, or refused with the cause."""

import pytest

from pce.envs.formats import load_scenarios
from pce.envs.formats.virtualhome.goals import read_goal
from pce.envs.formats.virtualhome.graph import Notes

PLATE, BOOK = "on(plate, kitchen_counter 21)", "inside(book, fridge 20)"
A, B = {"on_plate_21": 1}, {"inside_book_20": 1}


@pytest.fixture
def scene(task):
    del task["task_goal"]
    return task


@pytest.mark.parametrize(
    "fields",
    [
        {"goal": {"snack": [{"put_plate_on_21": 1}, {"put_book_inside_20": 1}]}},
        {"goal": {"snack": [A], "tidy": [B], "noise": []}},
        {"goal": [A, B]},
        {"Goal": ["on_plate_21", "in_book_20"]},
        {"goal": ["on(plate, kitchen_counter)", "inside(book, fridge)"]},
        {"goal_spec": {0: {"on_plate_21": [1, True, 2]}, 1: {"inside_book_20": {"count": 1}}}},
        {"task_goal": {0: A, 1: B}},
        {"task_goal": {1: B, 0: A}},
        {"task_goal": {0: A, 1: A | B}},
        {"task_goal": {0: {}, 1: A | B}},
        {"task_goal": {"agent_0": A, "Agent 1": B}},
        {"task_goal": {**A, 0: B}},
        {"task_goal": [A, B]},
        {"task_goal": {0: [A, B]}},
        {"goals": {0: A, 1: B}, "gt_goals": A, "goal": "Tidy up.", "final_graph": {}},
    ],
    ids=str,
)
def test_a_goal_is_read_whole_however_it_is_grouped(scene, save, fields):
    for record in (scene | fields, scene["init_graph"] | fields):
        loaded = load_scenarios(save(record))
        assert list(map(str, loaded.scenarios[0].goal)) == [PLATE, BOOK]
        assert "drew" not in loaded.report


@pytest.mark.parametrize(
    ("goal", "predicates"),
    [
        ({"holds_book": 1, "sit_22": 1}, ["holds(agent 0, book)", "sitting(agent 0, chair 22)"]),
        ({1: {"holds_food_cake": 1}}, ["holds(agent 1, food_cake)"]),
        ({0: {"holds_book_1": 1}, 1: {"holds_book_1": 1}}, ["holds(agent 0, book)"]),
        ({"turnOn_23_1": 1}, ["turned_on(tablelamp 23)"]),
    ],
)
def test_the_early_spellings_are_read(scene, save, goal, predicates):
    [scenario] = load_scenarios(save(scene | {"task_goal": goal})).scenarios
    assert list(map(str, scenario.goal)) == predicates


def test_the_reader_keeps_whom_each_predicate_was_stated_for():
    goal = {0: {"on_plate_21": 1, "on_cup_21": 2}, 1: {"on_cup_21": 3, "on_book_21": 1}}
    wishes = read_goal({"task_goal": goal}, [], notes := Notes())
    assert [(wish.kind, wish.times, wish.owners) for wish in wishes] == [
        ("plate", 1, (0,)),
        ("cup", 3, (0, 1)),
        ("book", 1, (1,)),
    ]
    assert [note.split()[:3] for note in notes] == [
        ["took", "the", "larger"],
        ["joined", "the", "agents'"],
    ]
    assert read_goal({"goal": {"snack": [A]}}, [], notes)[0].owners == ()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"final_graph": {"nodes": []}}, "final_graph: the file states its goal as a final scene"),
        ({"goal_state": []}, "goal_state: the file states its goal as a final scene"),
        ({"tl_goal": "ONTOP(a, b)"}, "tl_goal: the file states its goal in a field of its own"),
        ({"goal": "Set the table."}, "goal: 'Set the table.' is not a goal"),
        ({"goal": 3}, "goal: it should map predicates to counts"),
        ({"goal": {"clean": [{"take_plate_off_21": 1}]}}, "asks to take things away"),
        ({"task_goal": {0: A, 1: {"touch_30": 1}}}, "'touch_30' is not a goal"),
        ({"task_goal": A | {"inside_book_20": None}}, "inside_book_20: count: this field is"),
        ({"task_goal": {0: A, 99: B}}, "there is no agent 99"),
        ({"task_goal": A, "gt_goals": A | B}, "gt_goals: it asks for more than `task_goal`"),
        ({"goal": {"snack": [A, A]}}, "asked for twice"),
        ({"task_goal": A, "helper_goal": B}, "helper_goal: it asks for more than `task_goal`"),
        ({"task_goal": A, "goal": "inside_book_20"}, "goal: it asks for more than `task_goal`"),
        ({"task": {"goal": A}}, "task.goal: the file states its goal in a field of its own"),
        ({"tasks": [{"task_goal": A}]}, "tasks.task_goal: the file states its goal in a field"),
        ({"instruction": "Set the table."}, "instruction: the file states its goal in a field"),
        ({"after": {"nodes": []}}, "after: the file states its goal as a final scene"),
        ({"graph_state_list": [{"nodes": []}]}, "the file states its goal as a final scene"),
    ],
    ids=str,
)
def test_a_goal_that_cannot_be_read_is_refused_until_another_is_given(
    scene, save, refusal, fields, cause
):
    assert cause in refusal(scene | fields)
    [scenario] = load_scenarios(save(scene | fields), goal=[BOOK]).scenarios
    assert list(map(str, scenario.goal)) == [BOOK]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ({"rooms": [{"roomType": "Kitchen", "floorPolygon": []}], "doors": []}, "ProcTHOR"),
        ({"version": "1.0.0", "rooms": [], "proceduralParameters": {}}, "ProcTHOR"),
        ({"plan": {"high_pddl": []}, "pddl_params": {}}, "ALFRED"),
        ({"episodes": [{"episode_id": "0", "scene_id": "flat"}]}, "Habitat"),
        ([{"scene": "2a", "layout": "0_0", "seed": 1}], "ThreeDWorld"),
        ("(define (problem tidy-0)\n  (:domain house))", "BDDL"),
        ({"rooms": [{"name": "hall"}], "storeys": 2}, "'storeys' is unknown"),
    ],
)
def test_another_simulators_file_is_named_and_not_told_to_add_a_version(refusal, content, name):
    message = refusal(content, "house.txt" if isinstance(content, str) else "house.json")
    assert name in message
    assert "version: 1" not in message
