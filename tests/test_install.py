"""The package as others get it."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_every_package_is_listed():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    found = {
        ".".join([name, *file.parent.relative_to(ROOT / folder).parts])
        for name, folder in settings["package-dir"].items()
        for file in (ROOT / folder).rglob("*.py")
    }
    assert found == set(settings["packages"])


def run(*command, cwd):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_works_in_a_folder_with_its_own_envs_and_agents(source, tmp_path, data):
    if source == "git":
        requirement = f"git+{ROOT.as_uri()}"
    else:
        hidden = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
        shutil.copytree(ROOT, tmp_path / "source", symlinks=True, ignore=hidden)
        for name in ("agents", "configs", "envs"):  # git on Windows writes links as text files
            (tmp_path / "source" / "pce" / name).unlink()
            (tmp_path / "source" / "pce" / name).write_text(f"../{name}")
        run(sys.executable, "-m", "build", "--outdir", tmp_path, "source", cwd=tmp_path)
        (requirement,) = tmp_path.glob("*.whl")
    venv.create(tmp_path / "venv", with_pip=True)
    scripts = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    install = scripts / "pip", "install", "-q", "--no-compile", requirement
    if source == "wheel":
        run(*install, cwd=tmp_path)
    else:  # the wheel shows that the dependencies are declared, so here they are borrowed
        run(*install, "--no-deps", cwd=tmp_path)
        packages = next((tmp_path / "venv").rglob("site-packages"))
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    project = tmp_path / "project"
    for name in ("envs", "agents"):
        (project / name).mkdir(parents=True)
        (project / name / "__init__.py").write_text("raise RuntimeError('the wrong package')")
    team = "pce,pce" if source == "wheel" else "greedy,greedy"  # pce has to compile the search
    job = ("run", "--scenario", data / "cwah_test.json", "--team", team, "--json")
    for command in ([scripts / "pce"], [scripts / "python", "-m", "pce"]):
        rows = [json.loads(line) for line in run(*command, *job, cwd=project).splitlines()]
        assert [row["success"] for row in rows] == [True] * 10
    assert "silent" in run(
        scripts / "pce", "compare", "communication", "--episodes", "2", cwd=project
    )
    run(
        scripts / "python",
        "-c",
        "import gymnasium as g; g.make('pce:Household-v0').reset()",
        cwd=project,
    )
