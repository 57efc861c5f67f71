"""The manual's code runs, its links lead somewhere, and its generated pages are current."""

import re
import runpy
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
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda p: p.relative_to(ROOT).as_posix())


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
@each([page for page in PAGES if blocks(page, "python")])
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
@each([page for page in PAGES if commands(page)])
def test_the_commands_run(page, folder, monkeypatch):
    """As written, but shorter, and with a scripted server in place of any other."""
    (folder / "mine.py").write_text(blocks(DOCS / "tutorial.md", "python")[0])
    (folder / "talk.py").write_text(blocks(DOCS / "how-to" / "talk-benchmark.md", "python")[0])
    (folder / "study.yaml").write_text(blocks(DOCS / "how-to" / "experiments.md", "yaml")[0])
    monkeypatch.chdir(folder)
    with Server(answer) as server, Server(lambda request: "I agree.") as agreeable:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        for line in commands(page):
            url = agreeable.url if "examples/" in line else server.url  # for prompts of their own
            line = re.sub(r"--base-url \S+", f"--base-url {url}", line)
            _, command, *words = shlex.split(line, comments=True)
            if command == "compare" or "--episodes" in words:
                words += ["--episodes", "2", "--workers", "1"]
            if command == "compare" and words[0].startswith("paper"):
                words += ["--episodes", "1", "--set", "rules.max_steps=2"]
            if command == "probe":
                words += ["--trials", "1", "--positions", "3"]
            run = CliRunner().invoke(app, [command, *words])
            assert run.exit_code == 0, (line, run.output, run.exception)


def test_ci_runs_the_readmes_test_command():
    assert blocks(PAGES[0], "sh")[1] in (ROOT / ".ci" / "run").read_text()


def test_the_tutorial_quotes_what_its_first_command_prints():
    page = DOCS / "tutorial.md"
    printed = CliRunner().invoke(app, shlex.split(commands(page)[0])[1:]).output
    lines = [line.split() for line in printed.splitlines()]
    assert [
        line for line in blocks(page, "text")[0].splitlines() if line.split() not in lines
    ] == []


def links(page):
    """The file and the anchor of each link within the project."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    return [((page.parent / (file or page.name)).resolve(), anchor) for file, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@each(PAGES)
def test_links_lead_to_files_and_headings(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [anchor for file, anchor in links(page) if anchor and anchor not in anchors(file)] == []


def test_the_readme_links_to_every_page():
    linked = {file for file, _ in links(PAGES[0])}
    assert [page for page in PAGES[1:] if page.resolve() not in linked] == []


@each(PAGES)
def test_the_source_paths_that_a_page_names_exist(page):
    pattern = r"[` ]((?:agents|benchmarks|configs|docs|envs|examples|pce|tests)/[\w./-]*[\w/])"
    paths = re.findall(pattern, page.read_text(encoding="utf-8"))
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_pages_that_the_source_names_exist():
    sources = [path for top in ("agents", "envs", "pce") for path in (ROOT / top).rglob("*.py")]
    text = "".join(path.read_text(encoding="utf-8") for path in sources)
    named = re.findall(r"docs/[\w/-]+\.md", text)
    assert named and [page for page in named if not (ROOT / page).exists()] == []


def test_the_generated_pages_are_current():
    pages = runpy.run_path(str(DOCS / "generate.py"))["pages"]()
    stale = [path.name for path, text in pages.items() if path.read_text("utf-8") != text]
    assert not stale, "The code has changed. Run `python docs/generate.py`, and commit the pages."


def test_every_offered_name_exists_and_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    for module in (pce, pce.envs):
        assert all(getattr(module, name) for name in module.__all__)
        assert [name for name in module.__all__ if not re.search(rf"\b{name}\b", manual)] == []
