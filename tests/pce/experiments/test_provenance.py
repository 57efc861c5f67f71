"""A result says truly what made it: which files, which models, and which arm its gain is over."""

import hashlib
import json
from pathlib import Path

import pytest

import pce
from pce.experiments.compare import prepare
from pce.storage.compatibility import differences

WEIGHTED = """
from pathlib import Path
import pydantic
from pce.agents.greedy import Greedy

class Net(Greedy):
    class Settings(pydantic.BaseModel):
        weights: str = "weights"
    @classmethod
    def loaded_files(cls, settings):
        return [settings.weights]

class Trainer(Net):
    def reset(self, context):
        Path("weights").write_bytes(b"a later checkpoint")
"""
ONE = {"episodes": 1, "out": "out", "progress": False, "settings": {"rules.max_steps": 2}}


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode())


def prior(name, weight):
    write(name, json.dumps({"version": 1, "classes": {"cup": {"sink": weight}}}))


def marks(team="greedy,greedy", **given):
    [arm] = prepare(None, given, [team]).manifest["arms"].values()
    return arm["fingerprint"]


@pytest.mark.parametrize("edited", "ab")
@pytest.mark.parametrize(
    "given",
    [
        {"set": {"agents.0.belief.prior": "a/p.yaml", "agents.1.belief.prior": "b/p.yaml"}},
        {"sweep": {"belief.prior": ["a/p.yaml", "b/p.yaml"]}},
        {"sweep": {"agents.1.belief.prior": ["a/p.yaml", "b/p.yaml"]}},
    ],
)
def test_an_edit_to_either_of_two_priors_of_one_name_is_noticed(lab, given, edited):
    prior("a/p.yaml", 1), prior("b/p.yaml", 2)
    before = marks(**given)
    prior(f"{edited}/p.yaml", 3)
    assert differences(before, marks(**given))


def test_priors_of_one_name_may_be_added_to_a_sweep_or_moved_but_not_swapped(lab):
    def pair(first, second):
        return marks(set={"belief.prior": first, "agents.1.belief.prior": second})

    prior("a/p.yaml", 1), prior("b/p.yaml", 2), prior("moved/p.yaml", 1)
    one, both = (marks(sweep={"belief.prior": ["a/p.yaml", "b/p.yaml"][:n]}) for n in (1, 2))
    assert not differences(one, both)
    assert not differences(pair("a/p.yaml", "b/p.yaml"), pair("moved/p.yaml", "b/p.yaml"))
    assert differences(pair("a/p.yaml", "b/p.yaml"), pair("b/p.yaml", "a/p.yaml"))


def test_two_template_folders_of_one_name_are_told_apart(lab):
    settings = {"llm.model": "m", "llm.prompts": "a/own", "agents.1.llm.prompts": "b/own"}
    for folder in "ab":
        Path(folder).mkdir()
        write(f"{folder}/own/rules.txt", "Be brief.")
    before = marks(set=settings)
    write("a/own/rules.txt", "Be thorough.")
    assert differences(before, marks(set=settings))


def test_two_classes_of_one_name_are_told_apart(lab):
    write("a/net.py", f"{WEIGHTED}# a"), write("b/net.py", f"{WEIGHTED}# b"), write("weights", "")
    a, b = "a/net.py:Net", "b/net.py:Net"
    assert differences(marks([a, b, a]), marks([a, b, b]))


def test_a_value_that_a_member_keeps_against_the_sweep_is_noticed(lab):
    sweep = {"mcts.simulations": [10]}
    kept = marks(sweep=sweep, set={"agents.1.mcts.simulations": 500})  # which is the default
    [change] = differences(marks(sweep=sweep), kept).values()
    assert change.startswith("agent 1's mcts.simulations") and change.endswith("is now 500")


@pytest.mark.slow
@pytest.mark.parametrize("file", ["weights", "weights/layer"])
def test_a_run_resumes_only_with_the_same_weights(lab, file):
    write("net.py", WEIGHTED), write(file, "1\r\n")
    pce.compare(team="net.py:Net", **ONE)
    write(file, "1\n")
    with pytest.raises(pce.InputError, match="agent 0's policy files was"):
        pce.compare(team="net.py:Net", **ONE)
    write(file, "1\r\n")
    assert pce.compare(team="net.py:Net", **ONE).records[0]["n"] == 1


def test_swept_weights_are_each_known_and_missing_ones_are_refused(lab):
    def swept(*names):
        return marks("net.py:Net", sweep={"plugins.net.weights": list(names)})

    write("net.py", WEIGHTED), write("a", "1"), write("b", "2")
    before = swept("a")
    assert not differences(before, swept("a", "b"))
    write("a", "3")
    assert differences(before, swept("a", "b"))
    with pytest.raises(pce.InputError, match=r"Net\.loaded_files: .*absent: No such file"):
        swept("absent")


def test_a_run_stops_when_its_weights_change_under_it(lab):
    write("net.py", WEIGHTED), write("weights", "1")
    with pytest.raises(pce.Halt, match="weights: this file has changed since the run began"):
        pce.compare(team="net.py:Trainer", **ONE)
    assert lab.rows("out") == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\r").rstrip(),
        lambda text: "\ufeff" + text.replace("\n", "\r\r\n") + "\x1a",
    ],
)
def test_rows_with_any_line_endings_are_read_and_kept(lab, saved):
    for seed in (0, 1):
        pce.compare(team="random", seed=seed, **ONE)
    clean = Path("out/episodes.jsonl").read_text()
    write("out/episodes.jsonl", saved(clean))
    assert pce.report("out").records[0]["n"] == 2
    pce.compare(team="random", **ONE)
    assert Path("out/episodes.jsonl").read_text() == clean


def test_rows_that_have_run_together_are_not_taken_for_a_torn_line(lab):
    pce.compare(team="random", **ONE)
    write("out/episodes.jsonl", Path("out/episodes.jsonl").read_text().strip() * 2)
    with pytest.raises(pce.InputError, match="Give each row a line of its own"):
        pce.compare(team="random", **ONE)


def test_an_arm_is_found_however_its_accent_is_encoded(lab):
    arms, typed = {"first": {"team": "random"}, "cafe\u0301": {"team": "random"}}, "caf\xe9"
    assert prepare(None, {"arms": arms, "baseline": typed}).manifest["baseline"] == "cafe\u0301"
    pce.compare(arms={"cafe\u0301": {"team": "random"}}, redo=typed, **ONE)
    assert pce.report("out", baseline=typed).records[0]["baseline"] == "cafe\u0301"


@pytest.mark.parametrize(
    ("kind", "place", "misread"),
    [
        ("cafe\u0301", "sink", True),
        ("cup", "e\u0301vier", True),
        ("tea  cup", "sink", True),
        (" Caf\xe9", "\xe9vier", False),
    ],
)
def test_rows_of_the_release_are_refused_just_if_it_misread_their_prior(lab, kind, place, misread):
    write("p.yaml", text := json.dumps({"version": 1, "classes": {kind: {place: 1}}}))
    today = marks(set={"belief.prior": "p.yaml"})
    released = {name: value for name, value in today.items() if not name.startswith("agent ")}
    released["file p.yaml"] = hashlib.sha256(text.encode() + b"\0").hexdigest()[:16]
    changes = differences(released, today)
    assert bool(changes) == ("misread" in str(changes)) == misread
