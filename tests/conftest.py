import compileall
import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.register_profile(
    "fuzz", deadline=None, max_examples=5000, database=None, derandomize=False
)
settings.load_profile("quick")


def pytest_configure():
    """No test, and no fixture of any scope, can reach a real service with the user's key."""
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        del os.environ[name]


def pytest_sessionstart():
    """Many tests start a process, and each would compile pce again if Python kept no bytecode."""
    if sys.dont_write_bytecode and "PYTEST_XDIST_WORKER" not in os.environ:
        for folder in ("pce", "agents", "envs"):
            compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=2)


@pytest.fixture(scope="session", autouse=True)
def _cache_of_shared_fixtures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PCE_CACHE", str(tmp_path_factory.mktemp("replies")))
        yield


@pytest.fixture(autouse=True)
def reply_cache(_cache_of_shared_fixtures, monkeypatch):
    """Each test's own cache folder, which does not exist yet."""
    folder = Path(os.environ["PCE_CACHE"], os.urandom(8).hex())
    monkeypatch.setenv("PCE_CACHE", str(folder))
    if server := sys.modules.get("pce.llm.retry"):
        server.habits.clear()  # a port may come round again
    return folder


@pytest.fixture(scope="session")
def data():
    """The real VirtualHome and Watch-And-Help files, which have a licence of their own."""
    folder = Path(os.environ.get("PCE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not (folder / "cwah_test.json").exists():
        pytest.skip("the real Watch-And-Help files are not here; PCE_TEST_DATA names their folder")
    return folder


@pytest.fixture(scope="module")
def browser():
    """Playwright holds the thread's event loop, so it stops before another module's tests run."""
    api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on the PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET.split())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With PCE_NO_SKIPS set, as it is in .ci/run, a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("PCE_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"no test may skip here: {report.longrepr}"
    return report
