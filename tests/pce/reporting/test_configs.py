import json
from importlib.resources import files
from math import prod

import pytest
import sensible
import yaml
from server import Server
from typer.testing import CliRunner

from pce.cli import app

CONFIGS = sorted(
    (path for path in files("pce.configs").iterdir() if path.name.endswith(".yaml")), key=str
)


@pytest.mark.slow
@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.name)
def test_a_shipped_experiment_runs_every_arm_at_every_point(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    brief = ["--episodes", "1", "--workers", "1", "--set", "rules.max_steps=10", "--json"]
    with Server(sensible.answer) as server:
        if "--model" in path.read_text():
            brief += ["--model", "scripted", "--base-url", server.url, "--set", "rules.max_steps=2"]
        run = CliRunner().invoke(app, ["compare", path.name.removesuffix(".yaml"), *brief])
    assert run.exit_code == 0, run.output
    config = yaml.safe_load(path.read_text())
    points = prod(map(len, config.get("sweep", {}).values()))
    rows = [json.loads(line) for line in run.stdout.splitlines()]
    arms = config.get("arms") or ["silent", "telepathy", *config["comm"]]
    points *= 1 if isinstance(config["suite"], str) else len(config["suite"])
    assert sorted(row["arm"] for row in rows) == sorted([*arms] * points)
    assert not any(row["error"] for row in rows)
