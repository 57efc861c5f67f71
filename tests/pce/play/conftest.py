import json

import pytest


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def study_file(tmp_path):
    """Writes a study of short rounds, with any changes, and gives its path."""
    small = {"rooms": [2, 2], "room_side": [3, 4], "goal_objects": 1, "goal_classes": 1}
    (tmp_path / "small.yaml").write_text(json.dumps({"version": 1} | small))

    def write(**changes):
        study = {
            "version": 1,
            "title": "Fetching",
            "consent": "May we?",
            "suite": "small.yaml",
            "team": ["human", "greedy"],
            "practice": False,
            "conditions": {"hushed": {"comm": "silent"}, "chatty": {"comm": "narrate"}},
            "questions": [
                {"name": "trust", "text": "I could rely on it."},
                {"name": "remarks", "kind": "text", "text": "Anything else?"},
            ],
            "id_parameter": "pid",
        }
        (path := tmp_path / "study.json").write_text(json.dumps(study | changes))
        return path

    return write
