import pytest

import pce


@pytest.mark.parametrize(("suite", "kind"), [("visitor", "need"), ("heavy", "meet")])
def test_a_trace_with_unknown_houses_private_goals_or_loads_is_weighed(suite, kind, tmp_path):
    result = pce.run_episode(suite=suite, team="greedy,greedy", comm="confident")
    result.trace.save(path := tmp_path / "trace.json.gz")
    records = pce.worth(path, pairs=1, progress=False).records
    assert len(records) == result.messages
    assert any(kind in record["kinds"] for record in records)
