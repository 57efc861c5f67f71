import numpy as np
import pytest

from pce.envs.actions import Move
from pce.envs.messages import Message, Text
from pce.envs.render.image import as_picture
from pce.envs.render.text import as_text
from pce.envs.settings import Channel
from pce.envs.suites import SUITES
from pce.envs.world import Turn, World


@pytest.mark.parametrize("suite", SUITES)
def test_frames_change_and_keep_their_size(suite):
    world = World(SUITES[suite].scenario(0), 2)
    first = as_picture(world)
    world.step([Turn(Move(1, 0)), Turn(message=Message((Text("long wörds\n" * 40),)))])
    second = as_picture(world)
    assert (first.shape, first.dtype) == (second.shape, np.uint8)
    assert not np.array_equal(first, second)


def test_the_text_shows_rooms_goal_agents_and_speech():
    scenario = SUITES["evening"].scenario(0)
    world = World(scenario, 2)
    world.step([Turn(), Turn(message=Message((Text("hello\x1b[2J"),)))])
    text = as_text(world)
    assert "step 1/250  progress 0%" in text
    assert all(f"0/{predicate.count} {predicate}" in text for predicate in scenario.goal)
    assert all(room.kind in text for room in scenario.house.rooms)
    assert 'says "hello [2J"' in text


def test_an_agent_is_drawn_in_its_own_cell():
    world = World(SUITES["household"].scenario(0), 1)
    x, y = world.scenario.house.xy(world.state.cell[0])
    lines = as_text(world).splitlines()[1:]
    cells = [line for line in lines if "." in line and not line.startswith("+")]
    assert cells[y][3 * x + 1] == "0"
    blue = np.argwhere((as_picture(world)[:, : 16 + 44 * (x + 1)] == (0, 0x72, 0xB2)).all(axis=2))
    assert ((blue.mean(axis=0) - 16) // 44).tolist() == [y, x]


def test_the_text_says_who_missed_a_message():
    world = World(SUITES["household"].scenario(0), 2, channel=Channel(loss=1))
    world.step([Turn(), Turn(message=Message((Text("hello"),)))])
    assert 'says (missed by agent 0) "hello"' in as_text(world)
