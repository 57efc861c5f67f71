import json
import subprocess
import sys
from pathlib import Path
from threading import Lock

import pandas
import pytest

import pce
from pce.agents.greedy import Greedy
from pce.clock import cpu_time, excused
from pce.episodes.trace import Trace
from pce.experiments.compare import prepare
from pce.experiments.workers import pool
from pce.experiments.workers.job import Job
from pce.experiments.workers.process import own_source

STUDY = "compare --team greedy,random --comm silent,always --episodes 3 --repeats 2 --json"
SLOW_POSIX = [pytest.mark.slow, pytest.mark.skipif("os.name != 'posix'", reason="needs POSIX")]
ONCE = (
    "compare --team mine.py:Once --episodes 1 --sweep rules.max_steps=12,13,14 --workers 1 --json"
)


def parsed(out):
    return [json.loads(line) for line in out.splitlines()]


@pytest.mark.slow
def test_rows_and_traces_are_the_same_with_one_worker_and_with_two(lab):
    for workers in (1, 2):
        status, out, _ = lab(f"{STUDY} --workers {workers} --out {workers}")
        assert status == 0 and [r | {"seconds": None} for r in parsed(out)] == lab.rows("1")
    assert lab.rows("1") == lab.rows("2")
    for row in lab.rows("1"):
        assert Path("1", row["trace"]).read_bytes() == Path("2", row["trace"]).read_bytes()
    assert pandas.read_json("2/episodes.jsonl", lines=True).groupby("arm").size().tolist() == [6, 6]
    assert Path("2/report.md").exists()


def test_a_workers_row_is_that_of_run_episode(lab):
    status, out, _ = lab("run --team greedy,random --seed 4 --episodes 2 --repeats 2 --json")
    alone = pce.run_episode(team="greedy,random", seed=5, repeat=1).row()
    assert status == 0 and parsed(out)[3] | {"seconds": 0} == alone | {"seconds": 0, "error": None}


@pytest.mark.slow
@pytest.mark.parametrize("episodes", [1, 2])
def test_json_holds_rows_alone_even_if_a_policy_prints(lab, episodes):
    with Path("mine.py").open("a") as file:
        file.write("print('on import')")
    out, err = lab.start(f"run --team mine.py:Noisy --episodes {episodes} --json").communicate()
    assert len(parsed(out)) == episodes
    assert all(words in err for words in ("on import", "by print", "by descriptor"))


def test_one_episode_that_raises_shows_its_traceback(lab):
    status, _, err = lab("run --team mine.py:Broken")
    assert status == 1 and "return 1 / 0" in err and "ZeroDivisionError" in err


def test_a_run_in_which_every_episode_fails_alike_stops_early(lab):
    status, _, err = lab("run --team mine.py:Broken --episodes 500 --out results")
    assert status == 1 and "every episode failed in the same way" in err and "1 / 0" in err
    assert len(lab.rows("results")) < 20
    Path("mine.py").write_text(Path("mine.py").read_text().replace("1 / 0", "mind.options()[0]"))
    assert lab("run --team mine.py:Broken --out results")[0] == 0
    assert [row["error"] for row in lab.rows("results")] == [None]


@pytest.mark.parametrize(
    ("deed", "error", "place"),
    [
        ("throw", "ValueError: two lines", "in throw"),
        ("misaddress", "InputError: Message.to", "in <lambda>"),
        pytest.param("leave", "SystemExit: 3", "in leave", marks=pytest.mark.slow),
        pytest.param("spin", "past the time limit of 1 s", "in spin", marks=pytest.mark.slow),
        pytest.param("sleep", "past the time limit of 1 s", "in sleep", marks=pytest.mark.slow),
        pytest.param("native", "past the time limit of 1 s", "in native", marks=SLOW_POSIX),
        pytest.param("crash", "ended its worker", "3 times", marks=pytest.mark.slow),
    ],
)
def test_a_faulty_policy_costs_one_episode_which_resuming_tries_again(lab, deed, error, place):
    command = f"{ONCE} --set plugins.once.deed={deed} --time-limit 1 --out results"
    status, _, err = lab(command)
    assert status == 0 and "errors.jsonl" in err
    before, failed, after = lab.rows("results")
    assert before["error"] is after["error"] is None and error in failed["error"]
    assert (failed["success"], failed["steps"], failed["progress"]) == (False, 13, 0)
    assert list(failed) == list(before) and list(failed["agents"][0]) == list(before["agents"][0])
    [entry] = parsed(Path("results/errors.jsonl").read_text())
    assert entry["sweep"] == {"rules.max_steps": 13} and place in entry["traceback"]
    if deed == "throw":
        Path("mended").touch()
        assert lab(command)[0] == 0
        assert [row["error"] for row in lab.rows("results")] == [None] * 3
        assert Path("results/errors.jsonl").read_text() == ""


@pytest.mark.parametrize(
    ("deed", "message"),
    [
        ("halt", "pce: the quota is spent\n"),
        pytest.param("killed", "use fewer workers.\n", marks=SLOW_POSIX),
    ],
)
def test_a_halt_or_repeated_kills_stop_the_run_and_are_never_scored(lab, deed, message):
    status, _, err = lab(f"{ONCE} --set plugins.once.deed={deed} --out results")
    assert (status, err.count("\n")) == (1, 1) and err.endswith(message)
    limits = [row["sweep"]["rules.max_steps"] for row in lab.rows("results")]
    assert 12 in limits and 13 not in limits and Path("results/errors.jsonl").read_text() == ""


@pytest.mark.parametrize("episodes", [1, 2])
def test_bad_input_that_shows_only_in_an_episode_is_never_scored(lab, episodes):
    Path("prior.yaml").write_text("{version: 1, classes: {plate: {fridgee: 1}}}")
    flags = f"--episodes {episodes} --workers 1 --set belief.prior=prior.yaml --out results"
    status, _, err = lab(f"run --team greedy {flags}")
    assert (status, err.count("\n"), lab.rows("results")) == (2, 1, [])
    assert "prior.yaml" in err and "Did you mean 'fridge'? (on household-" in err


def test_a_fault_in_setting_up_an_episode_halts_and_is_never_scored():
    [slot] = prepare(None, {"episodes": 1}, ["greedy"])
    config = pool.RunConfig("test", 60, own_source())
    try:
        with pytest.raises(pce.Halt, match="cannot set up an episode"):
            pool.run_job(config, Job(slot.cell.packed, b"no scenario", 0, 0, "none"))
    finally:
        pool.stop_workers(config)


def test_a_worker_with_another_copy_of_pce_halts_the_run():
    [slot] = prepare(None, {"episodes": 1}, ["greedy"])
    config = pool.RunConfig("test", 60, "the digest of another copy")
    with pytest.raises(pce.Halt, match="another copy of pce"):
        pool.run_job(config, Job.of(slot.cell.packed, slot.cell.source, 0, 0, "none"))


@pytest.mark.slow
def test_a_slow_import_does_not_count_toward_the_time_limit(lab):
    with Path("mine.py").open("a") as file:
        file.write("time.sleep(1.5)")
    status, out, _ = lab("run --team mine.py:Steady --time-limit 1 --json")
    assert status == 0 and json.loads(out)["error"] is None


@pytest.mark.slow
def test_excused_work_counts_toward_neither_the_limit_nor_seconds(lab):
    _, out, _ = lab(f"{ONCE} --set plugins.once.deed=compile --time-limit 1")
    assert [(row["error"], row["seconds"] < 1.5) for row in parsed(out)] == [(None, True)] * 3


def test_the_clock_stands_still_until_the_outermost_excuse_ends():
    with excused():
        start = cpu_time()
        with excused():
            sum(range(10**5))
        sum(range(10**5))
        assert cpu_time() == start
    sum(range(10**6))
    assert cpu_time() > start


def test_only_failures_leave_traces_if_so_asked(lab):
    arms = {"solves": {"team": "oracle"}}
    arms["fails"] = {"team": "oracle", "set": {"rules.max_steps": 2}}
    pce.compare(arms=arms, episodes=1, traces="failures", out="results", workers=1)
    solved, failed = lab.rows("results")
    assert solved["trace"] is None and len(Trace.load(Path("results", failed["trace"])).steps) == 2


@pytest.mark.slow
def test_any_name_stays_text_and_inside_the_folder(lab):
    names = ["=1+1", "a|b_c", "../../up", "/root", "[red]x", "Same", "same", "nul", "..", "é" * 90]
    arms = {name: {"team": "random"} for name in names}
    pce.compare(arms=arms, episodes=1, settings={"rules.max_steps": 1}, out="deep/results")
    rows = lab.rows("deep/results")
    assert [row["arm"] for row in rows] == names
    assert len({row["trace"].lower() for row in rows}) == len(names)
    traces = {path.relative_to(lab.folder) for path in lab.folder.rglob("*.gz")}
    assert traces == {Path("deep/results", row["trace"]) for row in rows}
    assert {len(path.parts) for path in traces} == {5}


SCRIPT = """
import pce

WEIGHT = 1

class Nearest(pce.SubgoalPolicy):
    def choose(self, mind):
        return min(mind.options(), key=lambda option: WEIGHT * mind.cost(option))

report = pce.compare(team=[Nearest, Nearest], comm=["silent", "always"], episodes=1, out="results")
print([record["n"] for record in report.records])
"""


@pytest.mark.slow
@pytest.mark.parametrize("command", [["script.py"], ["-"]], ids=["unguarded script", "no file"])
def test_a_scripts_own_class_runs_in_workers_and_its_edits_are_noticed(lab, command):
    def run(text):
        Path("script.py").write_text(text)
        return subprocess.run(
            [sys.executable, *command], input=text, capture_output=True, text=True
        )

    assert run(SCRIPT).stdout == "[1, 1]\n"
    assert run("\n\n" + SCRIPT.replace("episodes=1", "episodes=2")).stdout == "[2, 2]\n"
    assert "source of Nearest was" in run(SCRIPT.replace("WEIGHT = 1", "WEIGHT = -1")).stderr


def test_a_class_that_cannot_travel_is_refused_with_the_fix():
    class Locked(Greedy):
        lock = Lock()

    with pytest.raises(pce.InputError, match=r"cannot be sent to a worker.*file\.py:Class"):
        pce.compare(team=Locked)
