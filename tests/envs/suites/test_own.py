"""A user's own suite: in a suite file, in a Python file, or in a package."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import gymnasium
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import pce
from pce.cli.list_ import inventory
from pce.envs import SUITES, Abilities, Suite, Task
from pce.envs.formats import scenario_from_data, scenario_to_data
from pce.envs.suites import own, suite_named
from pce.envs.suites.catalogue import OBJECT_KINDS
from pce.envs.suites.furnishing import FURNISHINGS

STORED = Path(__file__).parents[2] / "stored" / "2" / "suite.yaml"
CODE = '''
import random
from dataclasses import replace
from pathlib import Path

from pce.envs import SUITES, Abilities, Suite

SMALL = Suite("small", "Two things to fetch", goal_objects=(2, 2), objects_per_room=(3, 3))


class Hurried:
    """Few steps."""

    def scenario(self, seed):
        limit = int(Path(__file__).with_name("limit.txt").read_text())
        return replace(SMALL.scenario(seed), max_steps=limit)


class Faulty:
    def scenario(self, seed):
        return SMALL.scenario(seed) if seed < 2 else {}["house"]


class Unseeded:
    def scenario(self, seed):
        return SMALL.scenario(random.randrange(10**9))


class Empty:
    def scenario(self, seed):
        pass


class Handless:
    def scenario(self, seed):
        return replace(SMALL.scenario(seed), abilities=(Abilities(hands=0),) * 2 * (seed == 25))


BEDLESS = replace(SMALL, rooms=(1, 4))
'''


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(CODE)
    Path("limit.txt").write_text("3")
    Path("mine.yaml").write_text("version: 1\ngoal_objects: 2\nobjects_per_room: 3\n")


def compare(suite, episodes=1, **more):
    return pce.compare(suite=suite, episodes=episodes, team="greedy,greedy", progress=False, **more)


def from_file(**fields):
    Path("some.yaml").write_text(yaml.safe_dump({"version": 1} | fields))
    return suite_named("some.yaml")


def test_a_stored_suite_file_gives_what_it_says():
    tidying = Task("tidying", ("book", "toy"), "inside", "cabinet")
    assert suite_named(STORED).maker == Suite(
        "stored",
        "A variant of unknown",
        rooms=(2, 3),
        objects_per_room=(5, 5),
        tasks=(SUITES["household"].tasks[0], tidying),
        goal_objects=(2, 2),
        briefing=("rooms",),
        abilities=(Abilities(hands=1), Abilities(opens=("fridge",), pace=2)),
        told=(0,),
        heavy=(1, 1),
    )


def test_settings_are_read_as_people_type_them():
    suite = from_file(Base="Helper", rooms="4 - 6", told="everyone", tasks="Tea, meal").maker
    assert (suite.name, suite.rooms, suite.told, suite.stock) == ("some", (4, 6), None, (2, 5))
    assert [task.name for task in suite.tasks] == ["tea", "meal"]


WRONG = [
    ({"version": 2}, "this pce reads up to 1"),
    ({"base": "hevy"}, "base: no built-in suite is called 'hevy'. Did you mean 'heavy'?"),
    ({"room": 3}, "room: unknown name. Did you mean 'rooms'?"),
    ({"rooms": 0}, "rooms: it should be a whole number from 1 up"),
    ({"rooms": [5, 4]}, "rooms: the least comes first"),
    ({"rooms": 10**9}, "rooms: the limit is 60"),
    ({"rooms": 60, "room_side": 20}, "the limit is 4,000"),
    ({"rooms": 60, "objects_per_room": 200}, "12,000 objects"),
    ({"room_side": 2}, "room_side: it should be a whole number from 3 up"),
    ({"rooms": [1, 4]}, "'tea' needs a coffeetable, which a house of kitchen may lack"),
    ({"room_kinds": ["kitchn"]}, "no room called 'kitchn'. Did you mean 'kitchen'?"),
    ({"tasks": "tee"}, "tasks[0]: no built-in task is called 'tee'"),
    ({"tasks": {"classes": "cup", "on": "bed"}}, "no object called 'cup'. Did you mean 'mug'?"),
    ({"tasks": {"classes": "mug", "in": "bed"}}, "no container called 'bed'"),
    ({"heavy": 6}, "heavy: a house has at most 5 loads"),
    ({"heavy": 1, "rooms": 1, "tasks": "meal"}, "Give at least 2 rooms"),
    ({"evening": True, "rooms": 1, "tasks": "meal"}, "the TV stands in a livingroom"),
    ({"abilities": {"opens": "frige"}}, "Did you mean 'fridge'?"),
    ({"told": [6]}, "told: list at least one agent, from 0 to 5"),
    ({"misplaced": 2}, "misplaced: it should be less than or equal to 1"),
    ({"goal": "on(a, b)"}, "use --scenario FILE"),
]


@pytest.mark.parametrize(("fields", "message"), WRONG, ids=[message for _, message in WRONG])
def test_settings_that_cannot_work_are_refused_with_file_and_cause(fields, message):
    with pytest.raises(pce.InputError, match=r"^some\.yaml: ") as caught:
        from_file(**fields)
    assert message in str(caught.value)


def spans(least, most):
    return st.tuples(*[st.integers(least, most)] * 2).map(lambda ends: tuple(sorted(ends)))


@given(
    st.builds(
        Suite,
        st.just("any"),
        st.just(""),
        rooms=spans(1, 4),
        room_kinds=st.permutations(list(FURNISHINGS)).map(tuple),
        room_side=spans(3, 5),
        objects_per_room=spans(0, 4),
        tasks=st.tuples(
            st.builds(
                Task,
                st.just("task"),
                st.sampled_from([("book",), ("mug", "basket"), OBJECT_KINDS]),
                st.just("on"),
                st.sampled_from(["desk", "chair", "wallshelf"]),
            )
        ),
        goal_objects=spans(1, 4),
        goal_classes=spans(1, 4),
        carriers=spans(0, 1),
        evening=st.booleans(),
        stock=st.none() | spans(0, 3),
        heavy=spans(0, 2),
    ),
    st.integers(0, 99),
)
def test_any_settings_give_a_message_or_a_scenario_that_can_be_stored_and_solved(suite, seed):
    try:
        scenario = suite.scenario(seed)
    except pce.InputError as error:
        assert str(error).startswith("any: ")
    else:
        scenario_from_data(scenario_to_data(scenario)).check_team(2)


def test_the_largest_house_of_a_suite_file_can_be_read_from_a_trace():
    suite = from_file(rooms=60, room_side=8, room_kinds="kitchen", tasks="meal")
    assert len(scenario_from_data(scenario_to_data(suite.scenario(0))).house.rooms) == 60


@pytest.mark.parametrize(
    ("suite", "message"),
    [
        ("mine.py", "name the suite in that file too"),
        ("mine.py:SMAL", "it has no suite 'SMAL'. Did you mean 'SMALL'?"),
        ("mine.py:random", "or an object with a method scenario"),
        ("mine.py:BEDLESS", "needs a coffeetable"),
        ("mine.py:Empty", "seed 0: scenario() returned NoneType"),
        ("mine.py:Faulty", "seed 2: KeyError: 'house' (mine.py, line 21)"),
        ("mine.py:Unseeded", "gave two different scenarios"),
        ("mine.py:Handless", "small-25: goal[0]: "),
        ("other.yaml", "there is no such file"),
    ],
)
def test_a_faulty_suite_is_refused_before_any_episode(suite, message):
    with pytest.raises(pce.InputError) as caught:
        compare(suite, 30, out="out")
    assert message in str(caught.value)
    assert not Path("out").exists()


@pytest.mark.slow
def test_workers_play_the_same_episodes_as_run_episode():
    for out, suite in enumerate(("mine.py:SMALL", "mine.yaml", "mine.py:Hurried")):
        compare(suite, 3, workers=2, out=str(out))
        rows = Path(f"{out}/episodes.jsonl").read_text().splitlines()
        steps = [json.loads(row)["steps"] for row in rows]
        alone = [pce.run_episode(suite=suite, seed=n, team="greedy,greedy") for n in range(3)]
        assert steps == [result.steps for result in alone]
    assert steps == [3, 3, 3]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suite", "file", "old", "new"),
    [
        ("mine.yaml", "mine.yaml", "room: 3", "room: 4"),
        ("mine.py:SMALL", "mine.py", "(3, 3)", "(4, 4)"),
        ("mine.py:Hurried", "mine.py", "=limit", "=limit + (seed > 500)"),
        ("mine.py:Hurried", "limit.txt", "3", "4"),
    ],
)
def test_a_run_resumes_until_its_suite_is_edited(suite, file, old, new):
    assert compare(suite, out="out").records == compare(suite, out="out").records
    Path(file).write_text(Path(file).read_text().replace(old, new))
    with pytest.raises(pce.InputError, match="its results are of other scenarios"):
        compare(suite, out="out")


def test_results_of_a_suite_and_of_its_edit_are_not_merged():
    compare("mine.yaml", out="first")
    Path("mine.yaml").write_text("version: 1\ngoal_objects: 1\n")
    compare("mine.yaml", seed=1, out="second")
    with pytest.raises(pce.InputError, match="digest"):
        pce.report("first", "second")


def test_a_changed_copy_does_not_pass_for_the_built_in_suite():
    assert suite_named(replace(SUITES["household"])) == SUITES["household"]
    assert suite_named(replace(SUITES["household"], spare=0)).name == "household-changed"


def test_an_experiment_file_finds_its_suite_beside_it():
    Path("study").mkdir()
    Path("mine.yaml").rename("study/near.yaml")
    Path("study/a.yaml").write_text("{suite: near.yaml, episodes: 1, team: greedy}")
    pce.compare("study/a.yaml", out="out", progress=False)
    assert json.loads(Path("out/episodes.jsonl").read_text())["scenario"] == "near-0"


def test_the_rl_environments_play_it_and_can_be_sent_to_another_process():
    env = gymnasium.make("Household-v0", suite="mine.py:Hurried")
    env.reset(seed=0)
    assert [env.step(0)[3] for _ in range(3)] == [False, False, True]
    packed = pickle.dumps(pce.envs.parallel_env(suite="mine.py:Hurried"))
    Path("mine.py").unlink()
    code = "import pickle, sys; print(*pickle.load(sys.stdin.buffer).reset(seed=1)[0])"
    run = subprocess.run([sys.executable, "-c", code], input=packed, capture_output=True)
    assert run.stdout.split() == [b"agent_0", b"agent_1"], run.stderr


def test_an_rl_environment_refuses_a_scenario_that_its_spaces_cannot_show():
    class Late:
        def scenario(self, seed):
            return SUITES["heavy" if seed == 99 else "household"].scenario(seed)

    with pytest.raises(pce.InputError, match="longer spaces"):
        pce.envs.parallel_env(suite=Late()).reset(seed=99)


def test_a_package_adds_suites_and_takes_only_names_newer_than_the_release(
    tmp_path, monkeypatch, capsys, request
):
    Path("their_suites.py").write_text(CODE)
    (folder := Path("theirs-1.dist-info")).mkdir()
    (folder / "METADATA").write_text("Metadata-Version: 2.1\nName: theirs\nVersion: 1\n")
    points = [f"{name} = their_suites:SMALL" for name in ("tiny", "heavy", "large")]
    (folder / "entry_points.txt").write_text("\n".join(["[pce.suites]", *points, "bad = no:NE"]))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    own.installed.cache_clear()
    request.addfinalizer(own.installed.cache_clear)
    names = [suite_named(name).scenario(0).name for name in ("tiny", "heavy", "large")]
    assert names == ["small-0", "small-0", "large-0"]
    inventory()
    listing = " ".join(capsys.readouterr().out.split())
    assert "tiny Two things to fetch" in listing and "bad broken: " in listing
    assert "theirs cannot take this built-in name" in listing
