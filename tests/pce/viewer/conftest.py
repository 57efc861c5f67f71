import pytest
from houses import flat

import pce


@pytest.fixture
def visit(browser):
    """Opens a file. A console message, a dialog or any other request then fails the test."""
    page, faults, files = browser.new_page(viewport={"width": 1366, "height": 768}), [], set()
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda sent: sent.url.split("#")[0] in files or faults.append(sent.url))

    def open_file(path, until=".body"):
        files.add(path.resolve().as_uri())
        page.goto(path.resolve().as_uri())
        page.wait_for_selector(until, state="attached")
        return page

    yield open_file
    page.close()
    assert faults == []


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def trace():
    return pce.run_episode(seed=3).trace


@pytest.fixture(scope="session")
def small():
    return pce.run_episode(scenario=flat()).trace


@pytest.fixture(scope="session")
def nasty():
    return """</script><img src=x onerror=alert(1)>"'&amp;$x<!--"""
