"""Whatever a file holds, it gives scenarios that work, or else an `InputError`."""

import json
import pickle
from copy import deepcopy

import numpy as np
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pce.envs.errors import InputError
from pce.envs.formats import load_scenarios, scenario_from_data, scenario_to_data
from pce.envs.world import World

# The examples copy the fixtures before they change them.
sharing_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

WORDS = st.sampled_from(["hall", "fridge", "Rooms", "ON", "class", "id", "at", "size", "0", "²"])
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 33)
    | st.integers()
    | st.floats()
    | st.text()
    | WORDS,
    lambda values: st.lists(values, max_size=3) | st.dictionaries(WORDS, values, max_size=3),
    max_leaves=4,
)


def slots(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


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
    document = deepcopy(request.getfixturevalue(kind))
    for _ in range(choices.draw(st.integers(1, 2))):
        places = list(slots(document))
        parent, key = places[choices.draw(st.integers(0, len(places) - 1))]
        parent[key] = choices.draw(VALUES)
    works_or_is_refused(save(document, "fuzzed.pik"), facts)


@pytest.mark.parametrize("dump", [json.dumps, yaml.safe_dump, pickle.dumps])
@sharing_fixtures
@given(start=st.integers(0, 700), cut=st.integers(0, 3), patch=st.binary(max_size=3))
def test_any_damage_to_the_bytes(own, save, facts, dump, start, cut, patch):
    raw = dump(own | {"max_steps": np.int64(9)}) if dump is pickle.dumps else dump(own).encode()
    start %= len(raw)
    works_or_is_refused(save(raw[:start] + patch + raw[start + cut :], "fuzzed"), facts)
