"""The command line on machines and in folders that are not like ours."""

import json
import os
import subprocess
import sys

import pytest

POLICY = """
import sys, pce
class Café(pce.SubgoalPolicy):
    def choose(self, mind):
        self.context.note("à la 台所")
        self.context.counts["inherited"] = int("pce.cli" in sys.modules)
        return min(mind.options(), key=mind.cost)
"""
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def run(*arguments, cwd, **variables):
    command = [sys.executable, "-m", "pce", *arguments]
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("variables", [{}, ASCII], ids=["utf-8", "ascii"])
def test_paths_with_spaces_and_accents_work_in_fresh_workers(tmp_path, variables):
    folder = tmp_path / "mes études"
    folder.mkdir()
    (folder / "my policy.py").write_text(POLICY, "utf-8")
    study = "episodes: 2\narms:\n  été: {team: 'my policy.py:Café'}\n  台所: {team: greedy}\n"
    (folder / "étude 1.yaml").write_text(study, "utf-8")
    flags = ("--out", "résultats 1", "--workers", "2")
    out = run("compare", "mes études/étude 1.yaml", *flags, "--json", cwd=tmp_path, **variables)
    rows = [json.loads(line) for line in out.splitlines()]
    assert [row["arm"] for row in rows] == ["été", "台所"] * 2
    assert all(row["success"] for row in rows)
    assert rows[0]["counts"]["inherited"] == 0  # a forked worker would have the parent's modules
    run("report", "résultats 1", "--html", "page é.html", cwd=tmp_path, **variables)
    run("view", "résultats 1", "--out", "vue é.html", cwd=tmp_path, **variables)
    assert "été" in (tmp_path / "résultats 1" / "report.md").read_text("utf-8")
    assert (tmp_path / "vue é.html").stat().st_size > 10_000


@pytest.mark.slow
def test_no_color_leaves_out_colours(tmp_path):
    cyan, terminal = b"\x1b[36m", {"FORCE_COLOR": "1", "TERM": "xterm"}
    assert cyan in run("list", cwd=tmp_path, **terminal, NO_COLOR="")
    assert cyan not in run("list", cwd=tmp_path, **terminal, NO_COLOR="1")


@pytest.mark.slow
@pytest.mark.parametrize("line", ["list", "run", "run --team greedy --episodes 9 --json"])
def test_a_closed_pipe_ends_a_command_without_a_word(tmp_path, line):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "pce", *line.split()]
    done = subprocess.run(command, cwd=tmp_path, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")
