import json
import pickle
from dataclasses import fields
from pathlib import Path

import pytest
import yaml

from pce.envs.errors import InputError
from pce.envs.formats import load_scenarios


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[3] / "examples"


@pytest.fixture(scope="session")
def facts():
    """All that a scenario consists of, in a form that can be compared."""

    def facts(scenario):
        house = scenario.house
        rest = {f.name: getattr(scenario, f.name) for f in fields(scenario) if f.name != "house"}
        return house.grid.tolist(), house.rooms, house.doors, house.furniture, rest

    return facts


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    """Writes bytes or text as they are, and other data in the format that the name suggests."""
    folder = tmp_path_factory.mktemp("files")

    def save(content, name="house.json"):
        if not isinstance(content, str | bytes):
            dump = {"json": json.dumps, "yaml": yaml.safe_dump, "pik": pickle.dumps}
            content = dump[name.rpartition(".")[2]](content)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return save


@pytest.fixture(scope="session")
def refusal(save):
    """The message with which a file is refused: one printable line, which names the file."""

    def refusal(content, name="house.json", read=load_scenarios):
        path = save(content, name)
        with pytest.raises(InputError) as caught:
            read(path)
        message = str(caught.value)
        assert message.startswith(f"{path}: ")
        assert message.isprintable()
        return message

    return refusal


@pytest.fixture
def own():
    """A small scenario in our own format."""
    return {
        "version": 1,
        "plan": ["kkkhh", "kkkhh", "kkk.."],
        "rooms": [{"class": "kitchen", "id": 1}, {"class": "hall", "id": 2}],
        "doors": [["kitchen", "hall"]],
        "furniture": [
            {"class": "fridge", "id": 3, "at": [0, 0], "is": ["closable"]},
            {"class": "table", "id": 4, "room": "hall"},
        ],
        "objects": [{"class": "crème", "id": 5, "in": "fridge"}, {"class": "cup", "on": 1}],
        "goal": ["on(crème, table)"],
        "starts": ["hall", [1, 2]],
        "known": [[5]],
        "miss_rate": 0.001,
    }


@pytest.fixture
def task():
    """A small Watch-And-Help episode: two rooms of 4 m, whose boxes overlap at the wall."""

    def node(number, name, category, x, z, properties="", states="", side=0.5):
        return {
            "id": number,
            "class_name": name,
            "category": category,
            "properties": properties.split(),
            "states": states.split(),
            "bounding_box": {"center": [x, 1, z], "size": [side, 2, side]},
        }

    nodes = [
        node(10, "kitchen", "Rooms", 2, 2, side=4.4),
        node(11, "bedroom", "Rooms", 6, 2, side=4.4),
        node(12, "doorjamb", "Doors", 4, 3.5),
        node(13, "doorjamb", "Doors", 0, 1.5),
        node(20, "fridge", "Appliances", 0.5, 0.5, "CAN_OPEN CONTAINERS", "CLOSED"),
        node(21, "kitchen_counter", "Furniture", 2.5, 0.5, "SURFACES", "CLOSED"),
        node(22, "chair", "Furniture", 7.5, 3.5, "GRABBABLE SITTABLE SURFACES"),
        node(23, "tablelamp", "Lamps", 7.5, 0.5, "HAS_SWITCH", "OFF"),
        node(24, "bookshelf", "Furniture", 5.5, 0.5, "CAN_OPEN CONTAINERS SURFACES"),
        node(30, "plate", "Props", 0.5, 0.5, "GRABBABLE SURFACES"),
        node(31, "food_cake", "Food", 0.5, 0.5, "GRABBABLE"),
        node(32, "book", "Props", 5.5, 0.5, "GRABBABLE CAN_OPEN", "CLOSED"),
    ]
    inside = {10: [12, 13, 20, 21, 30, 31], 11: [22, 23, 24, 32], 20: [30], 24: [32]}
    edges = [(one, "INSIDE", other) for other, ones in inside.items() for one in ones]
    edges += [(30, "ON", 21), (31, "ON", 30), (30, "CLOSE", 31)]
    edges = [{"from_id": a, "relation_type": relation, "to_id": b} for a, relation, b in edges]
    return {
        "task_id": 7,
        "task_name": "snack",
        "init_graph": {"nodes": nodes, "edges": edges},
        "task_goal": {0: {"on_plate_21": 1}, 1: {}},
        "init_rooms": ["bedroom", "kitchen"],
    }
