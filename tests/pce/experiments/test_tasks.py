"""Several suites in one experiment, pairings, and the benchmark."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from pytest import approx

import pce
from pce.experiments.compare import prepare
from pce.reporting import plots, report
from pce.storage.results_reader import read_results

SHORT = {"rules.max_steps": 4}
QUIET = {"workers": 1, "progress": False}


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr(plots, "save", lambda *_: {})


def run(*config, **more):
    usual = {"team": "greedy,greedy", "episodes": 2, "settings": SHORT, "traces": None}
    return pce.compare(*config, **QUIET, **(usual | more))


def test_each_suite_has_the_rows_that_it_has_alone_and_a_table(lab, no_plots):
    status, out, _ = lab("compare --suite household,noisy --team greedy --episodes 2 --out both")
    assert status == 0
    assert all(f"Results {w}" in out for w in ("on household", "on noisy", "over 2 tasks"))
    steps = {}
    for row in lab.rows("both"):
        alone = pce.run_episode(suite=row["suite"], seed=row["seed"], team="greedy", trace=False)
        assert (row["scenario"], row["steps"]) == (alone.scenario, alone.steps)
        steps[row["suite"], row["seed"]] = alone.steps
    overall = report("both").records[-1]
    assert (overall["task"], overall["n"], len(steps)) == ("overall", 2, 4)
    assert overall["steps"] == approx(sum(steps.values()) / 4)


@pytest.mark.slow
def test_a_folder_gains_suites_and_merges_with_one_that_shares_some(lab, no_plots):
    run(suite="noisy", out="grown")
    assert read_results("grown").manifest["version"] == 1
    for folder in ("grown", "whole"):
        run(suite=["household", "noisy"], out=folder)
    assert lab.rows("grown") == lab.rows("whole")
    assert read_results("grown").manifest == read_results("whole").manifest
    run(suite="noisy", seed=2, out="more")
    merged = report("grown", "more", html="page.html").records
    assert [(r["task"], r["n"]) for r in merged] == [("household", 2), ("noisy", 4), ("overall", 2)]
    assert "Results over 2 tasks" in Path("page.html").read_text("utf-8")
    with pytest.raises(pce.InputError, match=r"other scenarios .channel\.loss was not set"):
        run(suite={"noisy": {"set": {"channel.loss": 0.5}}}, out="grown")


def test_tasks_on_one_suite_keep_their_settings_and_traces_apart(lab, no_plots):
    run(suite={"household": None, "trio": {"suite": "household", "set": {"team_size": 3}}}, out="o")
    rows = lab.rows("o")
    assert {(row["task"], len(row["team"])) for row in rows} == {("household", 2), ("trio", 3)}
    assert [len(pce.Trace.load(Path("o", r["trace"])).settings) for r in rows] == [2, 3, 2, 3]


def test_a_users_suites_stand_in_the_list_of_a_file(lab):
    Path("study").mkdir()
    shutil.copy(Path(__file__).parents[2] / "stored/2/suite.yaml", "study")
    Path("study/own.py").write_text("import pce\nTINY = pce.envs.Suite('tiny', '', rooms=(4, 4))\n")
    Path("study/all.yaml").write_text("suite: noisy, own.py:TINY, suite.yaml\n")
    assert len(prepare("study/all.yaml", {}).manifest["tasks"]) == 3
    given = {"suite": "study/own.py:TINY,study/suite.yaml"}
    assert all(task["source"]["digest"] for task in prepare(None, given).manifest["tasks"].values())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--suite noisy,noisy --comm silent", "'noisy' is given twice"),
        ("--suite noisy,hosehold --comm silent", "Did you mean 'household'"),
        ("talk-benchmark --sweep channel.loss=0,0.1", "helper-lossy sets this itself"),
        ("--cross greedy,greedy", "'greedy' is given twice"),
        ("--cross greedy,gredy", "Did you mean 'greedy'"),
        ("--cross greedy,pce --team mcts,mcts", "Leave the team out"),
        ("--cross always,voi --comm silent", "Leave comm out"),
    ],
)
def test_what_cannot_be_run_is_refused_with_its_cause(lab, flags, cause):
    status, _, errors = lab(f"compare {flags}")
    assert status == 2 and cause in " ".join(errors.split())


def test_cross_plays_ordered_pairs_and_shows_agent_0_down(lab, no_plots):
    status, out, _ = lab("compare --cross greedy,floor-nearest --episodes 1 --workers 1 --out o")
    steps = {tuple(row["team"]): row["steps"] for row in lab.rows("o")}
    assert status == 0 and len(steps) == 4
    g, f = "greedy", "floor-nearest"
    assert steps[g, f] != steps[f, g]
    expected = [steps[g, g], steps[g, f], (steps[g, f] + steps[f, g]) / 2]
    assert [g, *(f"{n:.1f}" for n in expected)] in [line.split() for line in out.splitlines()]
    first = next(csv.DictReader(Path("o/cross.csv").read_text().splitlines()))
    assert (first["agent 0"], float(first[f"with {f}"])) == (g, steps[g, f])


def test_cross_gives_each_seat_a_strategy_too(lab):
    Path("talk.py").write_text(
        "import pce\nclass Mute(pce.Strategy):\n    def speak(self, mind, action): pass\n"
    )
    arms = prepare(None, {"cross": "talk.py:Mute, voi"}, ["greedy,pce"]).manifest["arms"]
    assert list(arms) == ["Mute+Mute", "Mute+voi", "voi+Mute", "voi+voi"]
    assert arms["voi+Mute"]["team"] == ["greedy", "pce"]
    assert arms["voi+Mute"]["comm"] == ["voi", "talk.py:Mute"]


@pytest.mark.parametrize(
    ("given", "arms"),
    [
        ({}, "silent telepathy always confident voi"),
        ({"comm": "ask"}, "silent telepathy ask"),
        ({"comm": "ask,silent"}, "telepathy ask silent"),
    ],
)
def test_the_benchmark_always_plays_its_anchors(given, arms):
    manifest = prepare("talk-benchmark", given | {"suite": "helper"}).manifest
    assert (list(manifest["arms"]), manifest["baseline"]) == (arms.split(), "silent")
    assert {tuple(arm["team"]) for arm in manifest["arms"].values()} == {("greedy", "greedy")}


def test_a_version_of_the_benchmark_never_changes():
    """If this fails, raise the version in configs/talk-benchmark.yaml, and pin that one here."""
    standard = prepare("talk-benchmark", {"suite": "helper", "comm": "silent"}).manifest[
        "benchmark"
    ]
    tasks = {
        name: (task["source"]["suite"], task["source"]["suite_version"], task["set"])
        for name, task in standard.pop("tasks").items()
    }
    assert standard == {
        "name": "talk-benchmark",
        "version": 1,
        "seed": 0,
        "episodes": 100,
        "repeats": 1,
        "team": ["greedy", "greedy"],
        "set": {},
    }
    assert tasks == {
        **{name: (name, 1, {}) for name in ("helper", "visitor", "unequal", "heavy")},
        "visitor-narrow": ("visitor", 1, {"channel.max_chars": 120}),
        "helper-lossy": ("helper", 1, {"channel.loss": 0.3}),
        "heavy-delayed": ("heavy", 1, {"channel.delay": 5}),
        "helper-trio": ("helper", 1, {"team_size": 3}),
    }


SMALL = """
benchmark: {name: small, version: 3}
suite: {noisy: {}, trio: {suite: household, set: {team_size: 3}}}
episodes: 2
team: [greedy, greedy]
comm: always
set: {rules.max_steps: 2}
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("given", "departures"),
    [
        ({"comm": "periodic", "settings": {"voi.worlds": 8}}, None),
        (
            {"episodes": 1, "seed": 10000, "suite": "trio"},
            "it lacks noisy; n is 1, not 2; the seeds are 10000, which are for tuning, not 0 to 1",
        ),
        (
            {"team": "random,random", "settings": {"channel.cost": 0}, "repeats": 2},
            "repeats is 2, not 1; a team is not greedy,greedy (it has random); channel.cost = 0",
        ),
    ],
)
def test_a_run_that_departs_from_the_standard_says_how(lab, capfd, given, departures):
    Path("small.yaml").write_text(SMALL)
    result = pce.compare("small.yaml", **given, **QUIET)
    assert {record["departures"] for record in result.records} == {departures}
    result.show()
    out = " ".join(capfd.readouterr().out.split())
    assert "Talk score on small, version 3" in out
    assert ("not the standard run" in out) == bool(departures)


def test_an_edited_copy_of_the_benchmark_is_held_against_the_original(lab):
    Path("copy.yaml").write_text(SMALL.replace("small, version: 3", "talk-benchmark, version: 1"))
    assert prepare("copy.yaml", {}).manifest["benchmark"]["episodes"] == 100


@pytest.mark.slow
def test_the_exports_state_their_method_and_compile(lab):
    if not shutil.which("pdflatex"):
        pytest.skip("this needs pdflatex")
    Path("small.yaml").write_text(SMALL)
    pce.compare("small.yaml", cross="always,confident", out="o", **QUIET)
    inputs = r"\input{report} \input{talk-table} \includegraphics{cross-1.pdf} \typeout{the end}"
    Path("o/paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        rf"\begin{{document}}{inputs}\end{{document}}"
    )
    for name in ("report", "talk-table", "paper"):
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", name]
        done = subprocess.run(command, cwd="o", capture_output=True)
        assert done.returncode == 0 and Path("o", f"{name}.pdf").exists(), done.stdout
    assert b"the end" in done.stdout


def test_the_paragraph_states_versions_n_and_settings(lab, no_plots):
    arms = {"a": {}, "b": {"set": {"belief.trust": 0.5}}}
    run(suite="noisy", arms=arms, seed=5, out="o")
    methods = Path("o/report.md").read_text("utf-8").partition("## Methods")[2].replace("\\", "")
    version = json.loads(Path("o/manifest.json").read_text())["versions"]["pce-sim"]
    for fact in (
        *(f"pce-sim {version}", "version 1 of the suite noisy", "n = 2 scenarios (seeds 5 to 6)"),
        *("with confident, belief.trust = 0.5)", "All had rules.max_steps = 4", "policy greedy 1"),
    ):
        assert fact in methods


def test_a_stored_folder_of_several_tasks_opens_and_resumes(lab, no_plots):
    shutil.copytree(Path(__file__).parents[2] / "stored/2/tasks", "stored")
    before = lab.rows("stored/results")
    lines = [(r["task"], r["arm"], r["n"]) for r in report("stored/results").records]
    assert lines[-1] == ("overall", "always", 1) and len(lines) == 9
    pce.compare("stored/experiment.yaml", episodes=2, out="stored/results", **QUIET)
    after = lab.rows("stored/results")
    assert (after[:6], len(after)) == (before, 12)


@pytest.mark.parametrize(
    ("experiment", "played"),
    [("", {"periodic"}), ("talk-benchmark", {"silent", "telepathy", "always", "periodic"})],
)
def test_a_repeated_comm_adds_arms_only_to_a_benchmark(lab, no_plots, experiment, played):
    status, _, err = lab(
        f"compare {experiment} --comm always --comm periodic --suite helper --team greedy,greedy "
        "--episodes 1 --set rules.max_steps=2 --workers 1 --out o"
    )
    assert status == 0 and {row["comm"][0] for row in lab.rows("o")} == played
    assert ("write --comm always,periodic" in err) == (not experiment)
