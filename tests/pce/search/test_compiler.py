"""Compiling changes the speed and nothing else."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pce

SCRIPT = """
import hashlib, pce
settings = {{"mcts.simulations": {simulations}, "mcts.options": 2, "rules.max_steps": {steps}}}
for suite in {suites}:
    result = pce.run_episode(suite=suite, team="mcts,mcts", settings=settings)
    assert result.simulations
    print(hashlib.sha256(result.trace.to_bytes()).hexdigest())
"""


def start(folder, script, **variables):
    env = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA")} | variables
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", script], cwd=folder, env=env, **pipes)


def finish(process):
    out, err = process.communicate()
    assert process.returncode == 0, err
    return out, err


@pytest.mark.parametrize(
    ("suites", "simulations", "steps"),
    [
        (["household"], 8, 6),
        pytest.param(["evening", "noisy", "transport"], 20, 8, marks=pytest.mark.slow),
        pytest.param(["informed"], 240, 1, marks=pytest.mark.slow),  # grows nodes below the root
    ],
)
def test_results_are_the_same_with_the_compiler_off(tmp_path, suites, simulations, steps):
    script = SCRIPT.format(suites=suites, simulations=simulations, steps=steps)
    on, off = (finish(start(tmp_path, script, NUMBA_DISABLE_JIT=flag))[0] for flag in "01")
    assert on == off and len(on.split()) == len(suites)


@pytest.mark.slow
def test_workers_start_at_once_from_a_read_only_install(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    root = Path(pce.__file__).parents[1]
    links = shutil.ignore_patterns("__pycache__", "agents", "configs", "envs")
    shutil.copytree(root / "pce", tmp_path / "pce", ignore=links)
    for name in ("agents", "configs", "envs"):
        shutil.copytree(root / name, tmp_path / "pce" / name, ignore=ignore)
    blocked = tmp_path / "pce" / "search" / "__pycache__"
    blocked.touch()  # a file in the folder's place stops even root from writing there
    script = SCRIPT.format(suites=["household"], simulations=50, steps=10)
    script += f"assert pce.__file__.startswith({str(tmp_path)!r})"
    home = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "HOME": str(tmp_path)}
    homeless = dict.fromkeys(home, str(blocked / "nowhere"))
    first = [finish(p) for p in [start(tmp_path, script, **v) for v in (home, home, homeless)]]
    assert all("compiling" in err for _, err in first)
    assert list(tmp_path.rglob("*.nbc"))
    later, _ = finish(start(tmp_path, script, NUMBA_DEBUG_CACHE="1", **home))
    assert "data loaded" in later and "data saved" not in later
    assert {out.strip() for out, _ in first} == {later.split()[-1]}


def test_compiled_code_is_kept_outside_the_package(tmp_path):
    script = """
import numba
from pce.search.compiled.loop import simulate
print(simulate.stats.cache_path, numba.config.CACHE_DIR, sep="|")
"""
    usual = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    kept, setting = finish(start(tmp_path, script, **usual))[0].strip().split("|")
    assert Path(kept).parent == tmp_path / "cache" / "pce" / "compiled" and not setting
    out, _ = finish(start(tmp_path, script, **usual, NUMBA_CACHE_DIR=str(tmp_path / "own")))
    assert Path(out.split("|")[0]).parent == tmp_path / "own"


def test_what_other_versions_compiled_long_ago_is_deleted(tmp_path):
    folder = tmp_path / "pce" / "compiled" / "search_0"
    folder.mkdir(parents=True)
    old, recent = folder / "loop.simulate_00000000.nbi", folder / "loop.simulate_11111111.nbi"
    old.touch()
    recent.touch()
    os.utime(old, (0, 0))
    finish(start(tmp_path, "import pce.search.compiled.loop", XDG_CACHE_HOME=str(tmp_path)))
    assert list(folder.iterdir()) == [recent]


def test_a_numba_without_its_private_switch_is_used_and_the_cost_is_shown(tmp_path):
    script = """
from numba.core import cpu
cpu.CPUTargetOptions = object
from pce.search.compiled import compiler
print(compiler._OPTIONS)
"""
    out, err = finish(start(tmp_path, script))
    assert "_nrt" not in out and "searches take half as long again" in err
