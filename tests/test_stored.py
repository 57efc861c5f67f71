"""What an earlier version stored still opens. The samples in stored/ are never written again."""

import gzip
import re
import shutil
from base64 import b64decode
from pathlib import Path

import pytest

import pce
from pce.llm import ledger
from pce.storage.exchanges import read_exchanges
from pce.storage.worth_file import read_worth

TRACE = "results/traces/{}/stored.s0.r0.json.gz"


@pytest.fixture(autouse=True, params=["1"])
def _samples(request, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / "stored" / request.param, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_a_scenario():
    [scenario] = pce.envs.load_scenarios("scenario.yaml").scenarios
    assert [str(place) for place in scenario.places] == ["in fridge 3", "in cabinet 4"]
    assert [str(part) for part in scenario.goal] == ["on(apple, table 5)", "on(plate, table 5)"]


def test_an_experiment_with_its_prior():
    records = pce.compare("experiment.yaml", workers=1, progress=False).records
    assert [(r["arm"], r["success"]) for r in records] == [("talking", 1), ("silent", 1)]


def test_a_results_folder_with_its_ledger():
    records = pce.report("results").records
    assert [(r["arm"], r["steps"], r["tokens"]) for r in records] == [
        ("talking", 9, 0),
        ("model", 9, 1516),
    ]
    with ledger.opened("results") as account:
        assert account.totals()["paid"]["tokens"] == 1516


def test_a_trace_with_its_prompts_and_worths():
    assert len(pce.Trace.load(TRACE.format("model")).steps) == 9
    assert read_exchanges(TRACE.format("model"))[0]["stage"] == "planner"
    assert [message["worth"] for message in read_worth(TRACE.format("talking"))][:2] == [2, -1]


def test_a_trace_shows_without_the_rules_the_generator_or_the_scenario_reader(monkeypatch):
    for name in (
        "pce.envs.world.advance",
        "pce.envs.house.House.__init__",
        "pce.envs.suites.Suite.scenario",
    ):
        monkeypatch.setattr(name, None)
    page = pce.view("results", out="old.html").read_text("utf-8")
    replays = [gzip.decompress(b64decode(data)) for data in re.findall(r"H4sI[\w+/=]+", page)]
    assert sum(b"I will search in fridge 3" in replay for replay in replays) >= 1
    assert pce.view(TRACE.format("model"), out="old.gif").read_bytes().startswith(b"GIF")
    assert "<svg" in pce.view(TRACE.format("model"), out="old.svg").read_text("utf-8")


def test_a_model_cache():
    model = pce.Model({"model": "scripted", "cache": "replay", "cache_dir": "cache"})
    assert model.ask("Where is the apple?") == "in the fridge"
