import json
from itertools import count

import pytest

from pce.episodes.episode import TALLIES


def _row(arm, seed, steps, **fields):
    team = fields.get("team", ["greedy", "greedy"])
    return {
        **dict.fromkeys(TALLIES, 0),
        "scenario": f"household-{seed}",
        "seed": seed,
        "repeat": 0,
        "team": team,
        "comm": ["silent"] * len(team),
        "ceiling": False,
        "success": True,
        "steps": steps,
        "progress": 1.0,
        "counts": {},
        "seconds": 0.02,
        "agents": [{"fallbacks": 0, "counts": {}} for _ in team],
        "arm": arm,
        "sweep": {},
        "error": None,
        "trace": None,
        **fields,
    }


@pytest.fixture
def rows():
    """Makes an arm's rows from its steps on the scenarios from `first` on."""

    def make(arm, steps, first=0, **fields):
        return [_row(arm, seed, value, **fields) for seed, value in enumerate(steps, first)]

    return make


@pytest.fixture
def results(tmp_path):
    """Writes lists of rows as a results folder. The first arm is the baseline."""
    numbers = count(1)

    def write(*lists, fingerprint=None, source=None, **manifest):
        rows = [row for rows in lists for row in rows]
        folder = tmp_path / f"run{next(numbers)}"
        folder.mkdir()
        arms = {
            row["arm"]: {
                "team": row["team"],
                "comm": row["comm"],
                "settings": {},
                "fingerprint": fingerprint or {},
            }
            for row in rows
        }
        suite = {"suite": "household", "suite_version": 1, "scenario": None, "digest": None}
        manifest = {
            "format": "pce-results",
            "version": 1,
            "versions": {},
            "source": suite | (source or {}),
            "measure": "steps",
            "baseline": rows[0]["arm"],
            "sweep": {},
            "arms": arms,
            **manifest,
        }
        (folder / "manifest.json").write_text(json.dumps(manifest))
        (folder / "episodes.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return folder

    return write
