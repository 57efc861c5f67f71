import json
import os
import signal
import time
from pathlib import Path

import psutil
import pytest

import pce
from pce.experiments.compare import prepare
from pce.storage.compatibility import differences
from pce.storage.results_reader import read_results

FLAT = Path(__file__).parents[3] / "examples" / "flat.yaml"
GATED = "run --team mine.py:Gated,greedy --episodes 12 --workers 2 --json --out"
ONE = "run --team mine.py:Steady --json --out results"


def ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def unbroken(lab):
    assert lab(f"{GATED} unbroken")[0] == 0
    Path("started").unlink()
    return lab.rows("unbroken")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("send", "number", "status"),
    [("killpg", "SIGINT", 130), ("kill", "SIGKILL", -9)],
    ids=["Ctrl-C", "kill -9"],
)
def test_a_stopped_run_leaves_no_worker_and_resumes(lab, unbroken, send, number, status):
    Path("hold").touch()
    run = lab.start(f"{GATED} results")
    workers = lab.held(2)
    assert lab(f"{GATED} results")[::2] == (
        2, "pce: results: another run is writing here. Wait for it, or choose another folder.\n",
    )  # fmt: skip
    getattr(os, send)(run.pid, getattr(signal, number))
    assert "Traceback" not in run.communicate()[1] and run.returncode == status
    lab.until(lambda: all(ended(pid) for pid, _ in workers))
    assert 0 < len(lab.rows("results")) < 12
    Path("hold").unlink()
    assert lab(f"{GATED} results")[0] == 0 and lab.rows("results") == unbroken


@pytest.mark.slow
def test_neither_a_long_stop_nor_a_lost_worker_is_scored(lab, unbroken):
    Path("hold").touch()
    run = lab.start(f"{GATED} results --time-limit 4")
    (victim, _), _ = lab.held(2)
    os.killpg(run.pid, signal.SIGSTOP)
    os.kill(victim, signal.SIGKILL)
    time.sleep(5)
    os.killpg(run.pid, signal.SIGCONT)
    time.sleep(0.3)  # the watchdog looks while the episode is still under way
    Path("hold").unlink()
    assert run.wait() == 0 and lab.rows("results") == unbroken


@pytest.mark.slow
def test_a_full_disk_gives_a_clear_error_and_a_folder_that_resumes(lab, monkeypatch):
    resource = pytest.importorskip("resource")
    command = "run --team greedy,greedy --episodes 12 --traces none --json --out"
    assert lab(f"{command} unbroken")[0] == 0
    room = Path("unbroken/episodes.jsonl").stat().st_size * 3 // 5

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # the limit would cut bytecode short too
    run = lab.start(f"{command} results", preexec_fn=little_room)
    err = run.communicate()[1]
    assert run.returncode == 1 and err.startswith("pce: cannot write to results: ")
    assert Path("results/episodes.jsonl").stat().st_size == room and err.count("\n") == 1
    assert lab(f"{command} results")[0] == 0
    assert lab.rows("results") == lab.rows("unbroken")


@pytest.mark.parametrize("cut", [1, 2, 300])
def test_a_torn_last_line_is_run_again(lab, cut):
    lab(ONE)
    whole, path = lab.rows("results"), Path("results/episodes.jsonl")
    path.write_bytes(path.read_bytes()[:-cut])
    assert len(list(read_results("results").rows)) == (cut == 1)
    assert lab(ONE)[0] == 0 and lab.rows("results") == whole
    assert path.read_text().endswith("}\n")


@pytest.mark.slow
def test_episodes_arms_and_sweep_values_can_be_added(lab):
    start = "compare --team mine.py:Gated --json"
    lab(f"{start} --comm silent --episodes 1 --sweep channel.loss=0 --out grown")
    lab(f"{start} --comm always --episodes 2 --sweep channel.loss=0.0 --workers 1 --out grown")
    full = f"{start} --comm silent,always --episodes 2 --sweep channel.loss=0,1"
    lab(f"{full} --out grown")
    assert len(Path("started").read_text().split()) == 8  # none ran twice
    lab(f"{full} --out whole")
    assert lab.rows("grown") == lab.rows("whole")
    assert read_results("grown").manifest == read_results("whole").manifest


def test_an_edited_policy_is_refused_until_its_arm_is_redone(lab):
    lab("run --team random --json --out results")
    lab(ONE)
    (other, _), before = lab.rows("results"), lab.files("results")
    Path("mine.py").write_text("from pce.agents.random import Random\nclass Steady(Random): pass")
    status, _, err = lab(ONE)
    assert status == 2 and "source of Steady was" in err and "--redo Steady" in err
    assert lab.files("results") == before
    assert lab(f"{ONE} --redo Steady")[0] == 0
    kept, redone = lab.rows("results")
    assert kept == other and redone["steps"] == other["steps"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--set channel.cost=0", "channel.cost was 1 and is now 0"),
        ("--set agents.0.belief.trust=0.5", "agents.0.belief.trust was not set and is now 0.5"),
        ("--suite noisy", "suite was household and is now noisy"),
    ],
)
def test_a_changed_setting_or_suite_is_refused_with_the_difference(lab, flags, message):
    lab(ONE)
    status, _, err = lab(f"{ONE} {flags}")
    assert status == 2 and message in err


def test_a_scenario_file_is_known_by_what_it_holds(lab):
    Path("moved.yaml").write_text(f"# a remark\n{FLAT.read_text()}")
    lab(ONE, "--scenario", FLAT)
    assert lab(f"{ONE} --scenario moved.yaml")[0] == 0 and len(lab.rows("results")) == 1
    Path("moved.yaml").write_text(f"{FLAT.read_text()}\nmiss_rate: 0.5")
    status, _, err = lab(f"{ONE} --scenario moved.yaml")
    assert status == 2 and "other scenarios" in err


def test_an_edited_prior_changes_the_fingerprint(lab):
    def fingerprint(weight):
        Path("p.yaml").write_text(json.dumps({"version": 1, "classes": {"cup": {"sink": weight}}}))
        experiment = prepare(None, {"set": {"belief.prior": "p.yaml"}}, ["greedy"])
        return experiment.manifest["arms"]["greedy"]["fingerprint"]

    [change] = differences(fingerprint(1), fingerprint(2)).values()
    assert change.startswith("file p.yaml was")


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("manifest.json", "pce-results", "other", "not a results folder"),
        ("manifest.json", '"version": 1', '"version": 3', "Upgrade pce"),
        ("manifest.json", "{", "", "damaged"),
        ("episodes.jsonl", "{", "", "line 1 is damaged"),
        ("episodes.jsonl", '"steps"', '"stops"', "line 1: steps: this field is missing"),
        ("episodes.jsonl", '"arm": "', '"arm": "x', "has no arm"),
    ],
)
def test_a_foreign_or_damaged_folder_is_neither_read_nor_written(lab, name, old, new, message):
    lab(ONE)
    path = Path("results", name)
    path.write_text(path.read_text().replace(old, new, 1))
    before = lab.files("results")
    with pytest.raises(pce.InputError, match=message):
        list(read_results("results").rows)
    assert lab(ONE)[0] == 2 and lab.files("results") == before
