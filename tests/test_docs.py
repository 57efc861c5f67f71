"""The manual's code runs, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import sensible
from server import Server, prompt_of
from typer.testing import CliRunner

import pce
from pce.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    return tmp_path


def succeeds(command, folder):
    done = subprocess.run([sys.executable, *command], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_code_runs(page, folder):
    (folder / "page.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    succeeds(["page.py"], folder)


def commands(page):
    """A cluster is tested on its own."""
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    return [line for line in lines if line.startswith("pce ") and "--scheduler" not in line]


def answer(request):
    is_probe = "Goal:" not in prompt_of(request)
    return "nowhere" if is_probe else sensible.answer(request)


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if commands(p)], ids=lambda p: p.name)
def test_the_commands_run(page, folder, monkeypatch):
    """As written, but shorter, and with a scripted server in place of any other."""
    policy = blocks(ROOT / "docs" / "policies.md", "python")[0]
    (folder / "mine.py").write_text(f"{policy}\nThrifty = Nearest\n")
    (folder / "study.yaml").write_text(blocks(ROOT / "docs" / "experiments.md", "yaml")[0])
    monkeypatch.chdir(folder)
    with Server(answer) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        for line in commands(page):
            line = re.sub(r"--base-url \S+", f"--base-url {server.url}", line)
            _, command, *words = shlex.split(line, comments=True)
            if command == "compare" or "--episodes" in words:
                words += ["--episodes", "2", "--workers", "1"]
            if command == "probe":
                words += ["--trials", "1", "--positions", "3"]
            run = CliRunner().invoke(app, [command, *words])
            assert run.exit_code == 0, (line, run.output, run.exception)


def test_ci_runs_the_readmes_test_command():
    assert blocks(PAGES[0], "sh")[1] in (ROOT / ".ci" / "run").read_text()


@each_page
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_offered_name_exists_and_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    for module in (pce, pce.envs):
        assert all(getattr(module, name) for name in module.__all__)
        assert [name for name in module.__all__ if not re.search(rf"\b{name}\b", manual)] == []
