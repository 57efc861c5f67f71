import json
import os
import subprocess
import sys

import pytest

from pce.cli import main
from pce.envs import SUITES

ROW = """scenario seed repeat team comm success steps progress messages invalid_actions simulations
llm_calls prompt_tokens completion_tokens fallbacks seconds agents"""


@pytest.fixture
def pce(monkeypatch, capfd, tmp_path):
    """Runs the command in an empty folder, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["pce", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capfd.readouterr()

    return run


def test_one_episode_is_told_as_a_story(pce):
    status, out, _ = pce("run")
    assert status == 0
    for part in (
        "household-0",
        "Goal:",
        "assumes",
        "does",
        "says",
        " U ",
        "<- chosen",
        "Solved in",
    ):
        assert part in out


def test_json_is_one_line_for_each_episode(pce):
    status, out, _ = pce(
        "run", "--episodes", 2, "--repeats", 2, "--seed", 5, "--workers", 1, "--json"
    )
    rows = [json.loads(line) for line in out.splitlines()]
    assert status == 0 and all(row.keys() >= set(ROW.split()) for row in rows)
    assert [(row["seed"], row["repeat"]) for row in rows] == [(5, 0), (5, 1), (6, 0), (6, 1)]
    assert rows[0]["team"] == ["pce", "pce"] and rows[0]["comm"] == ["confident", "confident"]


def test_a_files_policy_runs_and_its_words_stay_text(pce, tmp_path):
    (tmp_path / "my strategy.py").write_text(
        "import pce\n"
        "class Loud(pce.Strategy):\n"
        "    def speak(self, mind, planned_action):\n"
        "        if not mind.dialogue:\n"
        "            return pce.envs.Message([pce.envs.Text('[red]a[/b]\\x1b[2J')])\n"
    )
    status, out, _ = pce("run", "--team", "greedy,greedy", "--comm", "my strategy.py:Loud,silent")
    assert status == 0 and r"[red]a[/b]\x1b[2J" in out and "\x1b" not in out


def test_list_names_policies_strategies_suites_and_settings(pce):
    status, out, _ = pce("list")
    assert status == 0
    assert all(name in out for name in ("greedy", "telepathy", "transport", "channel.loss"))


def test_an_imported_file_gives_the_same_episode(pce, data):
    source = data / "cwah_logs" / "logs_agent_10_put_dishwasher_0.pik"
    status, out, report = pce("import", source, "--out", "mine")
    assert status == 0 and report.count("\n") == 1
    rows = [json.loads(pce("run", "--scenario", f, "--json")[1]) for f in (source, out.strip())]
    assert rows[0] | {"seconds": 0} == rows[1] | {"seconds": 0}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--team", "pce,gready"], "Did you mean 'greedy'?"),
        (["--comm", "alway"], "Did you mean 'always'?"),
        (["--suite", "noisey"], "Did you mean 'noisy'?"),
        (["--set", "channel.cots=1"], "Did you mean 'cost'?"),
        (["--set", "channel.cost"], "key=value"),
        (["--set", "channel.cost=lots"], "channel.cost"),
        (["--episodes", "0"], "episodes"),
        (["--repeats", "0"], "repeats"),
        (["--tasks", "1"], "needs a scenario file"),
        (["--scenario", "cut.jsn"], "Did you mean 'cut.json'?"),
        (["--scenario", "cut.json"], "cut.json"),
        (["--scenario", "foreign.json"], "this is no scenario"),
        (["--scenario", "short.yaml"], "goal[0]: no object of class 'plates'"),
        (["--team", "absent.py:Mine"], "no such file"),
        (["--team", "broken.py:Mine"], "SyntaxError"),
        (["--team", "json:JSONDecodr"], "Did you mean 'JSONDecoder'?"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(pce, tmp_path, arguments, message):
    (tmp_path / "cut.json").write_text('[{"init_graph": {"nodes": [')
    (tmp_path / "foreign.json").write_text('{"name": "left-pad"}')
    (tmp_path / "broken.py").write_text("class Mine(:")
    (tmp_path / "short.yaml").write_text(
        "version: 1\nrooms: [kitchen]\nfurniture: [{class: table, room: kitchen}]\n"
        "objects: [{class: plate, on: kitchen}]\ngoal: ['on(plates, table)']"
    )
    status, out, err = pce("run", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err


@pytest.mark.slow
def test_a_seed_gives_the_same_output_whatever_the_hash_seed(tmp_path):
    script = (
        "import hashlib, pce\n"
        "for suite in pce.envs.SUITES:\n"
        "    for comm in ('always', 'confident'):\n"
        "        team = 'pce,greedy,random,oracle'\n"
        "        result = pce.run_episode(suite=suite, team=team, comm=comm)\n"
        "        print(hashlib.sha256(result.trace.to_bytes()).hexdigest())\n"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}, cwd=tmp_path
        )
        for seed in ("1", "2")
    )
    assert first == second and len(set(first.split())) == 2 * len(SUITES)


def test_help_loads_no_heavy_library(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "pce", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path)
    loaded = {line.rpartition("|")[2].strip() for line in imports.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"pydantic", "networkx", "scipy", "matplotlib", "numba", "pettingzoo"}
