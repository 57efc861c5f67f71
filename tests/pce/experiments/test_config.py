import json
from pathlib import Path

import pytest

import pce
from pce.agents.greedy import Greedy
from pce.experiments.compare import prepare

FLAT = Path(__file__).parents[3] / "examples" / "flat.yaml"
FILE = """
version: 1
suite: noisy
episodes: 7
baseline: talk
set: {channel.cost: 2, channel.delay: 3}
arms:
  mute: {team: [greedy, greedy], comm: silent}
  talk: {team: "greedy,greedy", comm: always, set: {channel: {cost: 0}}}
sweep:
  channel.loss: [0, 5e-1]
"""


@pytest.fixture
def file(lab):
    Path("study.yaml").write_text(FILE)
    return "study.yaml"


def arms(experiment):
    return {name: (arm["team"], arm["comm"]) for name, arm in experiment.manifest["arms"].items()}


def test_every_arm_meets_a_scenario_before_the_next_begins(file):
    keys = [slot.key for slot in prepare(file, {"repeats": 2})]
    assert len(keys) == len(set(keys)) == 7 * 2 * 2 * 2
    assert [(key.seed, key.repeat) for key in keys[:9]] == [(0, 0)] * 4 + [(0, 1)] * 4 + [(1, 0)]


def test_an_arms_settings_win_over_the_files_and_a_sweeps_over_both(file):
    channels = [cell.team.settings.channel for cell in prepare(file, {}).cells]
    assert [(c.cost, c.delay, c.loss) for c in channels] == [
        (2, 3, 0), (0, 3, 0), (2, 3, 0.5), (0, 3, 0.5),
    ]  # fmt: skip


def test_flags_win_over_all_of_a_file(file):
    given = {"suite": "large", "episodes": 2, "set": {"channel.cost": 5, "channel.loss": 0.1}}
    experiment = prepare(file, given, ["random"])
    assert experiment.manifest["source"]["suite"] == "large" and len(experiment) == 4
    assert arms(experiment) == {"mute": (["random"], ["silent"]), "talk": (["random"], ["always"])}
    channels = {cell.team.settings.channel for cell in experiment.cells}
    assert [(channel.cost, channel.loss) for channel in channels] == [(5, 0.1)]


def test_a_list_of_strategies_makes_arms_in_place_of_the_files(file):
    experiment = prepare(file, {"comm": "silent,confident,silent"})
    assert list(arms(experiment)) == ["silent", "confident", "silent (2)"]
    assert arms(experiment)["confident"] == (["greedy"] * 2, ["confident"] * 2)
    assert experiment.manifest["baseline"] == "silent"


def test_teams_and_strategies_are_crossed():
    experiment = prepare(None, {"comm": "silent,always"}, ["greedy", [Greedy, "random"]])
    assert list(arms(experiment)) == [
        "greedy silent", "greedy always", "Greedy,random silent", "Greedy,random always",
    ]  # fmt: skip


def test_a_sweep_of_team_size_repeats_the_team():
    experiment = prepare(None, {"sweep": {"team_size": [1, "3"]}}, ["greedy,random"])
    teams = [(c.point, [m.policy_name for m in c.team.members]) for c in experiment.cells]
    assert teams == [
        ({"team_size": 1}, ["greedy"]),
        ({"team_size": 3}, ["greedy", "random", "greedy"]),
    ]


def test_paths_in_a_file_start_from_the_file_and_those_in_flags_from_here(lab):
    there = Path("my études")
    there.mkdir()
    (there / "flat.yaml").write_bytes(FLAT.read_bytes())
    (there / "prior.yaml").write_text("{version: 1, classes: {plate: {fridge: 1}}}")
    (there / "own.py").write_text("from pce.agents.greedy import Greedy as Own")
    (there / "study.yaml").write_text(
        "scenario: flat.yaml\nteam: [own.py:Own, own.py:Own]\nset: {belief.prior: prior.yaml}"
    )
    status, out, _ = lab("compare --json", there / "study.yaml")
    assert status == 0 and json.loads(out)["team"] == ["own.py:Own"] * 2
    assert lab("compare --team mine.py:Steady,greedy", there / "study.yaml")[0] == 0


@pytest.mark.parametrize(
    "saved",
    [
        FILE.encode("utf-8-sig"),
        FILE.encode("utf-16"),
        FILE.replace("\n", "\r\n").encode(),
        FILE.replace("episodes: 7", 'Episodes: "7"\ntasks:').encode(),
        FILE.replace("channel.loss: [0, 5e-1]", "channel: {loss: '0, 0.5'}").encode(),
    ],
)
def test_a_file_saved_in_another_way_is_the_same_experiment(file, saved):
    Path("other.yaml").write_bytes(saved)
    assert prepare("other.yaml", {}).manifest == prepare(file, {}).manifest


@pytest.mark.parametrize("section", ["arms", "set", "sweep", "notes", "baseline", "comm"])
def test_an_empty_section_is_as_good_as_none(lab, section):
    Path("bare.yaml").write_text("team: greedy,pce\n")
    Path("other.yaml").write_text(f"team: [greedy, pce]\n{section}:\n")
    assert prepare("other.yaml", {}).manifest == prepare("bare.yaml", {}).manifest


def test_no_is_a_name_for_an_arm_and_false_for_a_switch_and_1e_3_is_a_number(lab):
    Path("study.yaml").write_text("arms:\n  no: {set: {pce.planner: no, channel.loss: 1e-3}}\n")
    [cell] = prepare("study.yaml", {}).cells
    settings = cell.team.settings
    assert (cell.arm, settings.pce.planner, settings.channel.loss) == ("no", False, 0.001)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version: 1", "version: 2", "Upgrade pce"),
        ("episodes", "epsiodes", "Did you mean 'episodes'?"),
        ("episodes: 7", "episodes: 0", "episodes: it should be"),
        ("episodes: 7", "seed: true", "seed: it should be"),
        ("episodes: 7", "scenario: flat.yaml", "not both"),
        ("baseline: talk", "baseline: tlak", "Did you mean 'talk'?"),
        ("comm: always", "comm: alway", "arms.talk: unknown strategy 'alway'"),
        ("comm: always", "com: always", "Did you mean 'comm'?"),
        ("talk: {", "mute: {", "'mute' is given twice"),
        ("talk: {", "' mute': {", "'mute' is given twice"),
        ("{cost: 0}", "{cost: no}", "arms.talk: settings: channel.cost"),
        ('"greedy,greedy"', "[]", "arms.talk.team"),
        ("[0, 5e-1]", "[0, 2]", "sweep.channel.loss"),
        ("[0, 5e-1]", "[0, 0.0]", "given twice"),
        ("[0, 5e-1]", "[]", "at least one value"),
        (FILE, "[1, 2]", "no experiment"),
        (FILE, FLAT.read_text(), "use --scenario"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_before_anything_is_written(lab, old, new, message):
    Path("study.yaml").write_text(FILE.replace(old, new))
    status, out, err = lab("compare study.yaml --out results")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "study.yaml: " in err and message in err and not Path("results").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "say what to compare"),
        ("comunication", "Did you mean 'communication'?"),
        ("communication --comm silent,always", "different teams"),
        ("--comm silent --workers 0", "workers"),
        ("--comm silent --time-limit nan", "time_limit"),
        ("--comm silent --traces some", "'all', 'failures' or 'none'"),
        ("--comm silent --redo silnet", "Did you mean 'silent'?"),
        ("--comm silent --sweep channel.loss", "key=a,b"),
        ("--comm silent --sweep team_size=1,99", "team_size"),
        ("--comm silent --workers 2 --scheduler tcp://127.0.0.1:1", "a cluster has its own"),
        ("--team mine:Steady", "Did you mean 'mine.py:Steady'?"),
        ("--comm silent,,always", "unknown strategy ''"),
        ("--comm silent --scheduler 127.0.0.1:port", "tcp://HOST:8786"),
        ("--comm silent --out mine.py", "cannot write here"),
    ],
)
def test_bad_flags_are_refused_before_anything_is_written(lab, flags, message):
    status, out, err = lab(f"compare --out results {flags}")
    assert (status, out) == (2, "") and message in err and not Path("results").exists()


def test_a_team_too_small_for_the_goal_is_refused_in_any_arm():
    goal = {"goal": "holds(1, plate)"}
    with pytest.raises(pce.InputError, match=r"arms\.one: .*needs a team of at least 2"):
        pce.compare(scenario=FLAT, settings=goal, arms={"two": {}, "one": {"team": "greedy"}})
