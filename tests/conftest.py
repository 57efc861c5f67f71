import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The real VirtualHome and Watch-And-Help files, which have a licence of their own."""
    folder = Path(os.environ.get("PCE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not (folder / "cwah_test.json").exists():
        pytest.skip("the real Watch-And-Help files are not here; PCE_TEST_DATA names their folder")
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With PCE_NO_SKIPS set, as it is in .ci/run, a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("PCE_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"no test may skip here: {report.longrepr}"
    return report
