import json
import re
import time
from dataclasses import replace

import pytest

from pce.envs.errors import InputError
from pce.envs.formats import import_file, load_scenarios, scenario_from_data, scenario_to_data
from pce.envs.goals import Placed
from pce.envs.suites import SUITES


def test_a_drawing_gives_the_house_that_was_drawn(own):
    scenario = scenario_from_data(own)
    house = scenario.house
    assert house.grid.tolist() == [[0, 0, 0, 1, 1], [0, 0, 0, 1, 1], [0, 0, 0, -1, -1]]
    assert house.doors in (((2, 3),), ((7, 8),))
    assert [str(place) for place in scenario.places] == ["in fridge 3", "on the floor of kitchen 1"]
    assert scenario.places[0].door is house.furniture[0]
    assert house.room_at(house.furniture[1].cell).kind == "hall"
    assert scenario.starts == (house.rooms[1], 11)
    assert scenario.known == ((scenario.objects[0],),)
    assert scenario.objects[1].id == 6


def test_listed_rooms_give_the_same_house_as_their_drawing(own, facts):
    drawn = scenario_from_data(own)
    del own["plan"]
    own["rooms"][0]["size"], own["rooms"][1]["size"] = [3, 3], "2x2"
    assert facts(scenario_from_data(own)) == facts(drawn)


def test_rooms_without_sizes_are_laid_out_by_their_doors():
    doors = ["ab", "bc", "bd", "be", "ef", "eg"]
    scenario = scenario_from_data(
        {
            "version": 1,
            "rooms": list("abcdefg"),
            "doors": [list(door) for door in doors],
            "objects": {"class": "ball", "on": "a"},
            "goal": "on(ball, g)",
        }
    )
    assert sorted(a.kind + b.kind for a, b in scenario.house.room_graph().edges) == doors


def test_the_workshop_example_has_goals_of_all_five_kinds(examples):
    [scenario] = load_scenarios(examples / "workshop.yaml").scenarios
    assert [p.relation for p in scenario.goal] == ["inside", "on", "turned_on", "holds", "sitting"]
    assert [piece.id for piece in scenario.opened] == [22]
    assert [obj.kind for obj in scenario.objects if obj.carrier] == ["crate"]


def test_the_manuals_example_loads(examples, save):
    manual = (examples.parent / "docs" / "how-to" / "houses.md").read_text(encoding="utf-8")
    assert load_scenarios(
        save(re.search(r"```yaml\n(.*?)```", manual, re.S)[1], "a.yaml")
    ).scenarios


def test_a_carelessly_typed_file_gives_the_same_scenario(own, save, facts):
    text = """
        Version: "1"
        PLAN: |
          K K K h h \t
          k k k H H

          k k k . .
        Rooms: [{Class: " Kitchen ", ID: "1"}, {class: HALL, id: 2.0}]
        doors: [Kitchen, " hall"]
        furniture:
          - {class: Fridge, id: 3, at: ["0", " 0"], is: Closable}
          - {class: table, id: " 4 ", room: "2", at: }
        objects: [{class: "CRE\u0300ME", id: "5", In: Fridge  3}, {class: cup, ON: "1"}]
        goal: [On ( Crème , TABLE ) X1]
        starts: [Hall, ["1", "2"]]
        known: "5"
        miss rate: 1e-3
        measure: Steps
    """
    path = save(text.replace("\n", "\r\n").encode("utf-16"), "typed.yaml")
    assert facts(load_scenarios(path).scenarios[0]) == facts(scenario_from_data(own))


def rooms(*sizes):
    return [{"class": f"r{n}", "size": size} for n, size in enumerate(sizes)]


SNAKE = ["k" * 99, "." * 98 + "k", "k" * 99, "k" + "." * 98] * 20
WRONG = [
    ({"version": 3, "storeys": 3}, "version: the file has version 3, and this pce reads up to 2"),
    ({"version": None}, "Write `version: 2`"),
    ({"furnitur": []}, "furnitur: unknown name. Did you mean 'furniture'?"),
    ({"Goal": []}, "the key 'goal' is given twice"),
    ({"max_steps": True}, "max_steps: it should be a number"),
    ({"miss_rate": 1}, "miss_rate: it should be less than 1"),
    ({"name": "a\x1b[2Jb"}, "name: it should hold no control"),
    ({"\x1b[2J": 1}, "\\x1b[2j: unknown name"),
    ({"doors": []}, "rooms: no door leads from hall 2 to kitchen 1"),
    ({"doors": [["hall", "hall"]]}, "doors[0]: hall 2 and hall 2 share no wall"),
    ({"doors": [[[0, 0], [4, 0]]]}, "doors[0]: give two rooms, or two cells side by side"),
    ({"doors": [["kitchen", "hal"]]}, "Did you mean 'hall'?"),
    ({"plan": ["kkhhk"]}, "kitchen 1 is in separate parts, at [0, 0] and [4, 0]"),
    ({"plan": ["kkk"]}, "hall 2 has no cell"),
    ({"plan": ["kkh", "kk"]}, "plan: row 1 has 2 cells"),
    ({"plan": ["kk#h"]}, "plan: row 0: no room has the letter '#'"),
    ({"rooms": ["kitchen", "kiosk"]}, "'k' stands for two rooms"),
    (
        {"plan": None, "rooms": [{"class": c, "at": [0, 0], "size": [2, 2]} for c in "ab"]},
        "overlaps",
    ),
    ({"furniture": {"class": "a", "at": [4, 2]}}, "furniture[0]: [4, 2] is outside the house"),
    ({"furniture": {"class": "a", "at": [0, 0], "room": "hall"}}, "is in kitchen 1, not in hall"),
    ({"furniture": {"class": "a"}}, "furniture[0]: it stands nowhere"),
    ({"furniture": {"class": "a", "is": "closeable"}}, "Did you mean 'closable'"),
    ({"furniture": [{"class": "fridge", "room": 1}] * 2}, "'fridge' could be fridge 3 or fridge 4"),
    ({"objects": {"class": "a", "id": "3", "on": 1}}, "objects[0].id: furniture[0] has the id 3"),
    ({"objects": {"class": "box", "in": "box"}}, "objects[0]: box cannot start inside itself"),
    ({"objects": {"class": "a", "in": "table"}}, "table 4 is not a container"),
    ({"objects": {"class": "a", "in": 3, "on": 4}}, "either `on` or `in`"),
    ({"objects": {"class": "a", "colour": "red"}}, "objects[0].colour: unknown name"),
    ({"starts": [[9, 9]]}, "starts[0]: [9, 9] is outside the house"),
    ({"known": [["cups"]]}, "known[0]: no object is called 'cups'. Did you mean 'cup'?"),
    ({"goal": []}, "goal: it is empty"),
    ({"goal": "on(cups, table)"}, "goal[0]: no object of class 'cups'"),
    ({"goal": "on(cup, table) x2"}, "the goal needs 2"),
    ({"goal": "on(cup, table) x0"}, "0 times"),
    ({"goal": "under(cup, table)"}, "'under' is not a relation"),
    ({"goal": "holds(cup)"}, "Write it like holds(agent 0, book)"),
    ({"goal": "holds(agent 6, cup)"}, "there is no agent 6"),
    ({"goal": "sitting(0, hall)"}, "hall 2 is a room"),
    ({"goal": "turned_on(table)"}, "has no switch"),
    ({"starts": ["hall"] * 7}, "at most 6"),
    ({"plan": ["k" * 100_000]}, "the limit is 200"),
    ({"plan": None, "rooms": rooms([10**9, 10**9])}, "the limit is 200"),
    ({"plan": ["k" * 98 + "h", *SNAKE]}, "steps from its first room"),
    ({"rooms": ["a"] * 201}, "rooms: it has 201 entries"),
    ({"furniture": ["a"] * 100_000}, "the limit is 2,000"),
    ({"objects": [{"class": "a", "on": 1, "count": 4999}] * 4999}, "the limit is 5,000"),
    (
        {"plan": ["k" * 199 + "h"] * 200, "furniture": [{"class": "a", "room": 1}] * 500},
        "the limit is 10,000,000",
    ),
]


@pytest.mark.parametrize(("change", "message"), WRONG, ids=[message for _, message in WRONG])
def test_what_is_wrong_is_refused_within_a_second_with_field_and_cause(
    own, refusal, change, message
):
    start = time.process_time()
    assert message in refusal(own | change)
    assert time.process_time() - start < 1


def test_a_house_of_twenty_times_the_usual_size_is_within_the_limits():
    scenario = scenario_from_data(
        {
            "version": 1,
            "rooms": [
                {"class": f"r{n}", "at": [n % 10 * 7, n // 10 * 7], "size": [7, 7]}
                for n in range(80)
            ],
            "doors": [[f"r{n}", f"r{n - (10 if n > 9 else 1)}"] for n in range(1, 80)],
            "furniture": [{"class": "shelf", "room": f"r{n % 80}"} for n in range(1200)],
            "objects": {"class": "cup", "on": "r0", "count": 2800},
            "goal": "on(cup, r79) x10",
        }
    )
    assert len(scenario.objects) == 2800


@pytest.mark.parametrize("suite", SUITES)
def test_generated_scenarios_survive_the_round_trip(suite, facts):
    for seed in range(3):
        scenario = SUITES[suite].scenario(seed)
        data = json.loads(json.dumps(scenario_to_data(scenario)))
        assert facts(scenario_from_data(data)) == facts(scenario)


@pytest.mark.parametrize("kind", ["Big  Cup", " a, b (c)", "true", "4", "1e3", "x: #y", "杯\u200d"])
def test_odd_names_survive_the_round_trip_and_the_import(own, save, facts, tmp_path, kind):
    plain = scenario_from_data(own)
    scenario = replace(
        plain,
        name=kind,
        objects=(plain.objects[0], replace(plain.objects[1], kind=kind)),
        goal=(Placed(kind, plain.goal[0].place),),
    )
    [path], _ = import_file(save(scenario_to_data(scenario)), tmp_path)
    assert facts(load_scenarios(path).scenarios[0]) == facts(scenario)


@pytest.mark.parametrize("name", ["flat.yaml", "moving.yaml", "workshop.yaml"])
def test_the_examples_survive_the_import(examples, facts, tmp_path, name):
    [path], report = import_file(examples / name, tmp_path)
    assert (path.name, report) == (name, "")
    before, after = (load_scenarios(file).scenarios[0] for file in (examples / name, path))
    assert facts(after) == facts(before)


def test_an_import_can_be_repeated_but_replaces_no_other_file(own, save, tmp_path):
    source = save([own | {"name": "../a"}, own | {"name": "b"}])
    first, second = import_file(source, tmp_path).paths
    assert import_file(source, tmp_path).paths == (tmp_path / "a.yaml", tmp_path / "b.yaml")
    first.unlink()
    second.write_text("mine")
    with pytest.raises(InputError, match=r"b\.yaml is there already"):
        import_file(source, tmp_path)
    assert (second.read_text(), first.exists()) == ("mine", False)
    with pytest.raises(InputError, match="cannot write here"):
        import_file(source, second)


def test_scenarios_in_one_file_have_names_of_their_own(own, save, refusal):
    assert [s.name for s in load_scenarios(save([own, own])).scenarios] == [
        "scenario",
        "scenario-2",
    ]
    assert "episode[1]: name: 'a' is used twice" in refusal([own | {"name": "a"}] * 2)


def test_a_given_goal_replaces_the_files(own, save):
    [scenario] = load_scenarios(save(own), goal=["inside(cup, fridge)"]).scenarios
    assert list(map(str, scenario.goal)) == ["inside(cup, fridge 3)"]


@pytest.mark.parametrize("foreign", ['{"name": "a package"}', "a,b\n1,2", "[1, 2]"])
def test_a_foreign_file_is_told_what_would_do(refusal, foreign):
    assert "this is no scenario. Give a scenario file" in refusal(foreign)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("max_steps", steps) for steps in (0, -1, 100_001, 999_999_999, True)),
        *(("objects", {"class": "cup", "on": "hall", "count": n}) for n in (0, 5001, True)),
        *(("miss_rate", rate) for rate in (-0.1, 1)),
        *(("task_id", number) for number in (-1, 10**30)),
        ("name", "x" * 101),
        ("goal", "x" * 401),
        ("rooms", []),
        ("starts", ["hall"] * 7),
        ("known", [[]] * 7),
    ],
)
def test_a_field_beyond_its_bounds_is_refused(own, field, value):
    with pytest.raises(InputError, match=rf"^{field}\S*: .*should"):
        scenario_from_data(own | {field: value})


def test_two_numbers_as_starts_are_rooms_only_if_the_file_gave_those_ids():
    data = {"version": 1, "rooms": ["a", "b"], "doors": ["a", "b"], "starts": [2, 2]}
    data |= {"objects": {"class": "ball", "on": "a"}, "goal": "on(ball, b)"}
    with pytest.raises(InputError, match=r"starts: .* Write \[\[2, 2\]\]"):
        scenario_from_data(data)
    data["rooms"][1] = {"class": "b", "id": 2}
    assert [room.kind for room in scenario_from_data(data).starts] == ["b", "b"]
