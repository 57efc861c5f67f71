"""The example trains a real network, which then plays in ordinary experiments."""

import json
import runpy
from pathlib import Path

import pytest

import pce

EXAMPLE = Path(__file__).parents[3] / "examples" / "train_team.py"


def rows(folder):
    return [json.loads(line) for line in (folder / "episodes.jsonl").read_text().splitlines()]


@pytest.mark.slow
def test_a_trained_pair_is_entered_in_compare_and_in_the_talk_benchmark(tmp_path):
    pytest.importorskip("sb3_contrib", reason="the extra `rl` is not installed")
    example = runpy.run_path(str(EXAMPLE))
    *_, network = example["train"]("household", symbols=1, steps=100_000, seed=0)
    example["save"](network, tmp_path / "trained.pt")
    example["save"](example["Network"](*network.shape), tmp_path / "untrained.pt")
    given = {"team": [f"{EXAMPLE}:Learner"] * 2, "workers": 1, "progress": False}

    def play(name, *config, limit, weights, **more):
        settings = {"plugins.learner.weights": str(tmp_path / weights), "rules.max_steps": limit}
        pce.compare(*config, settings=settings, out=tmp_path / name, **given, **more)
        assert {row["error"] for row in rows(tmp_path / name)} == {None}
        return rows(tmp_path / name)

    trained, untrained = (
        sum(row["success"] for row in play(name, limit=80, weights=f"{name}.pt", episodes=8))
        for name in ("trained", "untrained")
    )
    assert trained >= 6 and untrained <= 2

    scored = play(
        "talk", "talk-benchmark", limit=15, weights="untrained.pt", episodes=1, comm="policy"
    )
    assert len({row["task"] for row in scored}) == 8
    assert {row["arm"] for row in scored if row["messages"]} == {"policy"}
