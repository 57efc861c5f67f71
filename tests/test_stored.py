"""What an earlier version stored still opens. The samples in stored/ are never written again."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
from base64 import b64decode
from importlib import import_module
from pathlib import Path

import pytest

import pce
from pce import behaviour
from pce.clock import Halt
from pce.experiments.fingerprint import of_value
from pce.llm import ledger
from pce.play.study_file import read_study
from pce.policy.registry import registered
from pce.storage.companions import read_exchanges, read_worth

TRACE = "results/traces/{}/stored.s0.r0.json.gz"


@pytest.fixture(autouse=True, params=["1"])
def _samples(request, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / "stored" / request.param, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_a_scenario():
    [scenario] = pce.envs.load_scenarios("scenario.yaml").scenarios
    assert [str(place) for place in scenario.places] == ["in fridge 3", "in cabinet 4"]
    assert [str(part) for part in scenario.goal] == ["on(apple, table 5)", "on(plate, table 5)"]


def test_an_experiment_with_its_prior():
    records = pce.compare("experiment.yaml", workers=1, progress=False).records
    assert [(r["arm"], r["success"]) for r in records] == [("talking", 1), ("silent", 1)]


def test_a_results_folder_with_its_ledger():
    records = pce.report("results").records
    assert [(r["arm"], r["steps"], r["tokens"]) for r in records] == [
        ("talking", 9, 0),
        ("model", 9, 1516),
    ]
    with ledger.opened("results") as account:
        assert account.totals()["paid"]["tokens"] == 1516


def test_a_trace_with_its_prompts_and_worths():
    assert len(pce.Trace.load(TRACE.format("model")).steps) == 9
    assert read_exchanges(TRACE.format("model"))[0]["stage"] == "planner"
    assert [message["worth"] for message in read_worth(TRACE.format("talking"))][:2] == [2, -1]


def test_a_trace_shows_without_the_rules_the_generator_or_the_scenario_reader(monkeypatch):
    for name in (
        "pce.envs.world.advance",
        "pce.envs.house.House.__init__",
        "pce.envs.suites.Suite.scenario",
    ):
        monkeypatch.setattr(name, None)
    page = pce.view("results", out="old.html").read_text("utf-8")
    replays = [gzip.decompress(b64decode(data)) for data in re.findall(r"H4sI[\w+/=]+", page)]
    assert sum(b"I will search in fridge 3" in replay for replay in replays) >= 1
    assert pce.view(TRACE.format("model"), out="old.gif").read_bytes().startswith(b"GIF")
    assert "<svg" in pce.view(TRACE.format("model"), out="old.svg").read_text("utf-8")


def test_a_model_cache():
    model = pce.Model({"model": "scripted", "cache": "replay", "cache_dir": "cache"})
    assert model.ask("Where is the apple?") == "in the fridge"


# In resuming/, version 0.1.0 ran experiment.yaml to its end (unbroken.jsonl), and then again until
# it was interrupted after five of the eight episodes (half/).
REPLAY = {"llm.cache": "replay"}  # no request can be made


def rows_in(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def assert_holds(new, old):
    """`new` has every field of `old`, with the same value but for a float's last digits."""
    if isinstance(old, dict):
        for key in old.keys() - {"seconds", "trace"}:
            assert_holds(new[key], old[key])
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == (pytest.approx(old) if isinstance(old, float) else old)


def resume(out="resuming/half", settings=None, **more):
    settings = REPLAY | (settings or {})
    options = {"settings": settings, "out": out, "workers": 1, "progress": False}
    return pce.compare("resuming/experiment.yaml", **options, **more)


def refusal(**more):
    before = {path: path.read_bytes() for path in Path("resuming/half").glob("*.json*")}
    with pytest.raises(pce.InputError, match=r"To go on, restore .* of pce .0\.1\.0") as refused:
        resume(**more)
    assert before == {path: path.read_bytes() for path in before}
    assert len(pce.report("resuming/half").records) == 4
    return str(refused.value)


def test_a_half_done_folder_resumes_to_the_rows_of_the_unbroken_run():
    before = rows_in("resuming/half/episodes.jsonl")
    resume()
    after = rows_in("resuming/half/episodes.jsonl")
    assert (len(before), after[:5]) == (5, before)
    assert_holds(after, rows_in("resuming/unbroken.jsonl"))
    assert after[-1]["llm_calls"] > 0
    page = pce.view("resuming/half", out="half.html").read_text("utf-8")
    assert all(f'"{arm}"' in page for arm in ("greedy", "search", "mine", "model"))


@pytest.mark.slow
def test_an_arm_keeps_the_reply_limit_that_it_began_with_until_it_is_redone(caplog):
    def limit():
        arms = json.loads(Path("resuming/half/manifest.json").read_text())["arms"]
        return arms["model"]["settings"]["llm"]["max_tokens"]

    resume(episodes=1)
    assert limit() == 400 and "'model' keeps llm.max_tokens=400" in caplog.text
    assert "max_tokens was 400 and is now 4800" in refusal(settings={"llm.max_tokens": 4800})
    resume(episodes=1, redo="model", settings={"llm.prompts": "brief"})
    assert limit() == 4800


@pytest.mark.slow
def test_an_arm_keeps_the_brief_prompts_and_a_replay_elsewhere_says_what_to_set(caplog):
    assert "llm.prompts was brief and is now full" in refusal(settings={"llm.prompts": "full"})
    resume(episodes=1)
    assert "'model' keeps llm.prompts=brief" in caplog.text
    with pytest.raises(Halt, match=r"llm\.prompts=brief"):
        resume("elsewhere", episodes=1)


@pytest.mark.slow
def test_it_merges_with_a_folder_of_today(capsys):
    resume("today", {"llm.max_tokens": 400, "llm.prompts": "brief"}, seed=1, episodes=1)
    report = pce.report("resuming/half", "today")
    arms = [(record["arm"], record["n"]) for record in report.records]
    assert arms == [("greedy", 2), ("search", 2), ("mine", 2), ("model", 2)]
    report.show()
    assert "different copies" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("part", "arms"),
    [
        ("rules", "greedy search mine model"),
        ("search", "search mine model"),
        ("prompts", "model"),
        ("policy greedy", "greedy mine model"),  # one of the user's classes is built on it
        ("strategy voi", "search"),
    ],
)
def test_a_new_behaviour_is_refused_in_just_the_arms_that_depend_on_it(part, arms, monkeypatch):
    monkeypatch.setitem(behaviour.VERSIONS, part, 99)
    message = refusal()
    assert f"behaviour version of {part} was 1 and is now 99" in message
    assert re.findall(r"--redo (\w+)", message) == arms.split()


def test_an_edit_to_the_users_file_is_refused():
    path = Path("resuming/mine.py")
    path.write_text(path.read_text().replace("min(", "max("))
    assert "mine: source of Nearest was" in refusal()


def test_results_of_an_edited_copy_of_the_release_are_refused():
    path = Path("resuming/half/manifest.json")
    path.write_text(re.sub(r'(?<="source of pce": ")\w+', "edited", path.read_text()))
    assert "an edited or unreleased copy of pce" in refusal()


@pytest.mark.slow
def test_the_version_numbers_of_packages_refuse_nothing():
    path = Path("resuming/half/manifest.json")
    path.write_text(re.sub(r'((?:pce-sim|numpy)": ")[^"]+', r"\g<1>0.0.1", path.read_text()))
    resume(episodes=1)
    assert json.loads(path.read_text())["versions"]["pce-sim"].startswith("0.0.1, ")


@pytest.mark.slow
def test_a_setting_that_the_folder_lacks_takes_the_value_of_the_old_behaviour(monkeypatch):
    path = Path("resuming/half/manifest.json")
    path.write_text(path.read_text().replace('"channel.cost": 1,', ""))
    monkeypatch.setitem(behaviour.ADDED_SETTINGS, "channel.cost", 0)
    assert "channel.cost was 0 and is now 1" in refusal()
    assert len(resume(settings={"channel.cost": 0}, episodes=1).records) == 4


@pytest.mark.slow
def test_a_renamed_value_holds_only_for_results_that_are_older(monkeypatch):
    old = ["at", "searched", "intent", "done", "question", "answer", "text"]
    new, later = {"channel.kinds": ["at"]}, [("channel.kinds", old, ("at",))]
    assert "channel.kinds was" in refusal(settings=new)
    monkeypatch.setattr(behaviour, "RENAMED_VALUES", later)
    assert len(resume(settings=new, episodes=1).records) == 4
    run = {"team": "random", "episodes": 1, "out": "later", "progress": False}
    pce.compare(**run, settings={"channel.kinds": old})
    with pytest.raises(pce.InputError, match=r"channel\.kinds was"):
        pce.compare(**run, settings=new)


def test_the_length_of_a_reply_matters_only_to_an_arm_with_a_model():
    message = refusal(settings={"llm.max_tokens": 9})
    assert "max_tokens was 400 and is now 9" in message and message.endswith("with --redo model")


def test_a_class_that_users_build_on_adds_to_their_digests_what_it_did():
    """If this fails, a base class was renamed or removed, and users' results would not resume."""
    points = [*registered("policy").values(), *registered("strategy").values()]
    built_in = {point.attr: point.load() for point in points if point.dist.name == "pce-sim"}
    digests = json.loads(Path("digests.json").read_text())
    assert {name: of_value(built_in.get(name) or getattr(pce, name)) for name in digests} == digests


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the digest is of 3.11's bytecode")
def test_a_scripts_class_resumes_until_it_is_edited(monkeypatch):
    monkeypatch.chdir("resuming")
    script, before = Path("script.py").read_text(), rows_in("scripted/episodes.jsonl")
    exec(script, {"__name__": "__main__"})
    assert rows_in("scripted/episodes.jsonl") == before
    with pytest.raises(pce.InputError, match="source of Scripted was"):
        exec(script.replace("min(", "max("), {"__name__": "__main__"})


@pytest.mark.slow
def test_a_comment_in_every_file_of_pce_refuses_nothing():
    for package in map(import_module, ("pce", "pce.envs", "pce.agents", "pce.configs")):
        copy = Path("edited", *package.__name__.split("."))
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(package.__path__[0], copy, ignore=ignore, dirs_exist_ok=True)
    for path in Path("edited").rglob("*.py"):
        path.write_bytes(b"# a comment\n" + path.read_bytes())
    script = (
        f"import pce; assert 'edited' in pce.envs.__file__; replay = {REPLAY}\n"
        "pce.compare('resuming/experiment.yaml', episodes=1, out='resuming/half', settings=replay)"
    )
    environment = os.environ | {"PYTHONPATH": str(Path("edited").resolve())}
    run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert run.returncode == 0 and b"4 of 4 episodes are done" in run.stderr, run.stderr


def test_messages_have_the_worths_that_are_stored():
    for trace in (TRACE.format("talking"), "resuming/half/traces/greedy/household-0.s0.r0.json.gz"):
        stored = read_worth(trace)
        records = pce.worth(trace, pairs=len(stored[0]["pairs"]), progress=False).records
        assert_holds(records, stored)


def test_a_setting_that_a_trace_lacks_takes_the_value_of_the_old_behaviour(monkeypatch):
    settings = {"channel.cost": 2, "rules.max_steps": 6}
    trace = pce.run_episode(team="greedy,greedy", comm="always", settings=settings).trace
    for member in trace.settings:
        del member["channel"]["cost"]
    trace.save("older.json.gz")
    with pytest.raises(pce.InputError, match="departs from the trace"):
        pce.worth("older.json.gz", pairs=1)
    monkeypatch.setitem(behaviour.ADDED_SETTINGS, "channel.cost", 2)
    assert pce.worth("older.json.gz", pairs=1).records


def test_a_probe_replays_to_its_stored_result():
    settings = REPLAY | {"llm.model": "scripted", "llm.cache_dir": "probe/cache"}
    findings = pce.probe(settings, pairs=[4], facts=[], positions=3, trials=1)
    assert_holds(findings.data, json.loads(Path("probe/probe.json").read_text()))


@pytest.mark.parametrize("_samples", ["2"], indirect=True)
def test_a_study_with_its_journals():
    study, _ = read_study(Path("study/study.yaml"), {})
    assert [*study.conditions] == ["quiet", "talking"]
    fields = ("id", "status", "condition", "steps", "own_messages", "trust", "comments")
    assert [tuple(map(line.get, fields)) for line in pce.report("study/data").records] == [
        ("first", "finished", "quiet", 6, 1, 3, "fine"),
        ("first", "finished", "talking", 6, 0, 3, "fine"),
        ("second", "left", "talking", None, 0, None, None),
        ("second", "left", "quiet", None, 0, None, None),
    ]
    said = pce.worth("study/data/participants/1/round-1.json.gz", pairs=1).records
    assert [message["text"] for message in said] == ["hello"]
