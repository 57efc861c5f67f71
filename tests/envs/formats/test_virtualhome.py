"""Handmade files, with the quirks of real ones."""

import json

import pytest

from pce.envs.errors import InputError
from pce.envs.formats import load_scenarios


@pytest.fixture
def load(save):
    return lambda record, **options: load_scenarios(save(record), **options).scenarios[0]


def link(task, one, relation, other):
    task["init_graph"]["edges"].append({"from_id": one, "relation_type": relation, "to_id": other})


def node(task, number):
    return next(node for node in task["init_graph"]["nodes"] if node["id"] == number)


def whereabouts(scenario):
    return {obj.kind: str(scenario.places[obj.index]) for obj in scenario.objects}


def test_boxes_become_cells_and_an_outer_doorway_is_no_door(task, load):
    house = load(task).house
    assert house.grid.tolist() == [[0, 0, 0, 0, 1, 1, 1, 1]] * 4
    assert [sorted(map(house.xy, door)) for door in house.doors] == [[(3, 3), (4, 3)]]
    assert {piece.kind: house.xy(piece.cell) for piece in house.furniture} == {
        "fridge": (0, 0),
        "kitchen_counter": (2, 0),
        "chair": (7, 3),
        "bookshelf": (5, 0),
    }


def test_a_closed_container_hides_what_is_in_it_and_what_lies_on_that(task, load):
    scenario = load(task)
    assert whereabouts(scenario) == {
        "plate": "in fridge 20",
        "food_cake": "in fridge 20",
        "book": "in bookshelf 24",
    }
    assert [piece.kind for piece in scenario.house.furniture if piece.closable] == ["fridge"]
    assert not scenario.opened


def test_a_keyword_with_a_slip_of_the_keyboard_still_counts(task, load, facts):
    clean = facts(load(task))
    node(task, 20).update(states=["CLOSED."], properties=["Can open", "\uff23ONTAINERS"])
    assert facts(load(task)) == clean


def test_an_open_container_starts_open(task, load):
    node(task, 20)["states"] = ["OPEN"]
    assert [piece.id for piece in load(task).opened] == [20]


def test_a_closed_box_with_something_in_it_still_hides_it(task, load):
    node(task, 32)["class_name"] = "box"
    link(task, 31, "INSIDE", 32)
    scenario = load(task)
    assert whereabouts(scenario)["food_cake"] == "in box 32"
    assert scenario.places[1].door


@pytest.mark.parametrize(
    ("goal", "predicate"),
    [
        ({"put_plate_on_21": 1}, "on(plate, kitchen_counter 21)"),
        ({"put_book_inside_20": 1}, "inside(book, fridge 20)"),
        ({"on_food_cake_22": "1"}, "on(food_cake, chair 22)"),
        ({"inside_book_<fridge> (20)": [1, True, 2]}, "inside(book, fridge 20)"),
        ({"on_book_20": {"count": 1, "grab_obj_ids": [32]}}, "on(book, fridge 20)"),
        ({"on_book_30": 1}, "on(book, plate 30)"),
        ({"holds_book_1": 1, "on_plate_21": 0}, "holds(agent 0, book)"),
        ({"sit_2_22": 1}, "sitting(agent 1, chair 22)"),
        ({"turnOn_23": 1}, "turned_on(tablelamp 23)"),
    ],
)
def test_every_spelling_of_a_goal_is_read(task, load, goal, predicate):
    assert list(map(str, load(task | {"task_goal": {0: goal}}).goal)) == [predicate]


def test_a_record_saved_in_another_way_gives_the_same_scenario(task, save, facts):
    def sloppy(value):
        if isinstance(value, dict):
            return {sloppy(key): sloppy(item) for key, item in value.items()}
        return list(map(sloppy, value)) if isinstance(value, list) else f" {value} ".swapcase()

    clean = facts(load_scenarios(save([task], "a.pik")).scenarios[0])
    task["init_graph"]["nodes"].reverse()
    task["init_graph"]["edges"].reverse()
    for path in (save(json.dumps(sloppy(task)).encode("utf-16"), "b.pik"), save(task, "c.yaml")):
        assert facts(load_scenarios(path).scenarios[0]) == clean


def test_all_that_was_dropped_or_guessed_is_reported_in_one_line(task, save):
    link(task, 30, "ON", 999)
    link(task, 998, "ON", 30)
    link(task, 30, "UNDER", 21)
    task["task_goal"][0]["on_book_21"] = 0
    node(task, 11)["class_name"], task["init_rooms"] = "kitchen", ["kitchen"]
    report = load_scenarios(save(task)).report
    assert report.isprintable()
    assert "unknown relations" in report
    for part in ("missing nodes (2)", "count of 0", "lamps and decor (3)", "guessed kitchen 10"):
        assert part in report


def test_objects_that_only_hold_each_other_start_on_the_floor(task, load):
    edges = task["init_graph"]["edges"]
    edges[:] = [edge for edge in edges if edge["from_id"] != 30]
    link(task, 30, "INSIDE", 31)
    assert whereabouts(load(task))["plate"] == "on the floor of kitchen 10"


def test_a_graph_without_boxes_or_doors_is_laid_out_and_says_so(task, save):
    for item in task["init_graph"]["nodes"]:
        item["bounding_box"] = None
    report = load_scenarios(save(task)).report
    assert "made up a floor plan" in report
    assert "guessed doors" in report


def test_a_bare_graph_takes_the_given_goal_or_draws_one_from_the_seed(task, load):
    graph = task["init_graph"]
    assert str(load(graph, goal=["turned_on(tablelamp)"]).goal[0]) == "turned_on(tablelamp 23)"
    assert load(graph, seed=3).goal == load(graph, seed=3).goal
    assert len({load(graph, seed=seed).goal for seed in range(8)}) > 1


def test_tasks_are_selected_by_the_files_ids(task, save):
    loaded = load_scenarios(save([task, task | {"task_id": 0}, task]))
    assert [s.name for s in loaded.select([0, 7]).scenarios] == ["task-0", "task-7", "task-7-2"]
    with pytest.raises(InputError, match=r"no task 1\. Choose from: 7, 0\."):
        loaded.select([1])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: link(t, 30, "INSIDE", 30), "plate 30 is inside itself"),
        (lambda t: node(t, 31).update(id=30), "plate 30 and food_cake 30 share an id"),
        (lambda t: node(t, 31).pop("class_name"), "nodes[10].class_name: this field is missing"),
        (lambda t: node(t, 31).update(class_name="\x1b[0m"), "no control"),
        (lambda t: node(t, 10)["bounding_box"].update(size=[9e5, 1, 4]), "the limit is 200"),
        (lambda t: t.update(init_rooms=["kitchn"]), "Did you mean 'kitchen'?"),
        (lambda t: t.update(task_goal={0: {"on_plate_21": 2}}), "the goal needs 2"),
        (lambda t: t.update(task_goal={0: {"on_plate_99": 1}}), "is called '99'"),
        (lambda t: t.update(task_goal={0: {"touch_30": 1}}), "task_goal: 'touch_30' is not a goal"),
        (lambda t: t.update(task_goal={0: {}}), "goal: it is empty"),
        (lambda t: t.pop("init_graph"), "init_graph: this field is missing"),
    ],
)
def test_a_wrong_episode_is_refused_with_its_number_and_cause(task, refusal, spoil, message):
    good = json.loads(json.dumps(task))
    spoil(task)
    assert message in refusal([good, task]).partition("episode[1]: ")[2]
