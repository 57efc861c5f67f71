import numpy as np
import pytest
from houses import act, flat, uneven_flat, with_heavy

from pce.envs.actions import Grab, LetGo, Move, Wait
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


def test_the_text_gives_each_agents_role():
    text = as_text(World(uneven_flat()))
    assert "agent 0: told the goal and the rooms, but not the furniture\n" in text
    assert "agent 1: told the house, but not the goal; 1 hand; opens nothing; 2 steps a" in text
    assert "told" not in as_text(World(flat())) and "heavy" not in as_text(World(flat()))


def test_a_load_is_drawn_where_it_lies_and_then_with_those_who_carry_it():
    scenario = with_heavy(flat(starts=[[2, 1], [2, 1]]))
    world, crate = World(scenario), scenario.objects[-1]

    def column_of_crate():
        plan = as_picture(world)[:, : 16 + 44 * 10]
        orange = np.argwhere((plan == (0xE6, 0x9F, 0)).all(axis=2))
        return (orange[:, 1].mean() - 16) // 44

    act(world, Grab(crate))
    assert "holds on to crate 99, which takes two" in as_text(world)
    assert column_of_crate() == 2
    act(world, Wait(), Grab(crate))
    act(world, Move(1, 0))
    assert "wait; carries crate 99 with agent 0" in as_text(world)
    assert column_of_crate() == 3
    act(world, LetGo())
    act(world, Move(1, 0), Move(1, 0))
    assert " H " in as_text(world).split("= furniture")[0]
