"""Whatever a file holds, it gives scenarios that work, or else an `InputError`."""

import json
import pickle

import numpy as np
import pytest
import yaml
from damage import damaged
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pce.envs.errors import InputError
from pce.envs.formats import load_scenarios, scenario_from_data, scenario_to_data
from pce.envs.world import World

# The examples copy the fixtures before they change them.
sharing_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def works_or_is_refused(path, facts):
    try:
        loaded = load_scenarios(path)
    except InputError as error:
        assert str(error).isprintable()
        return
    for scenario in loaded.scenarios:
        World(scenario, 6)
        assert scenario.house.routes.diameter < scenario.house.grid.size
        assert facts(scenario_from_data(scenario_to_data(scenario))) == facts(scenario)


@pytest.mark.parametrize("kind", ["own", "task"])
@sharing_fixtures
@given(st.data())
def test_any_value_in_any_field(request, save, facts, kind, choices):
    document = damaged(request.getfixturevalue(kind), choices)
    works_or_is_refused(save(document, "fuzzed.pik"), facts)


@pytest.mark.parametrize("dump", [json.dumps, yaml.safe_dump, pickle.dumps])
@sharing_fixtures
@given(start=st.integers(0, 700), cut=st.integers(0, 3), patch=st.binary(max_size=3))
def test_any_damage_to_the_bytes(own, save, facts, dump, start, cut, patch):
    raw = dump(own | {"max_steps": np.int64(9)}) if dump is pickle.dumps else dump(own).encode()
    start %= len(raw)
    works_or_is_refused(save(raw[:start] + patch + raw[start + cut :], "fuzzed"), facts)
