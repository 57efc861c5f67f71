import re
from dataclasses import replace

from houses import Idle, lifting, uneven_flat

import pce
from pce.cli.story import tell


def lines_of(result, capsys):
    tell(result.trace)
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_the_story_follows_a_load(capsys):
    assert [line for line in lines_of(lifting(), capsys) if re.match("[1-5] ", line)] == [
        "1 0 holds on to crate 99, which takes two",
        "2 0 carries crate 99 with agent 1",
        "2 1 carries crate 99 with agent 0",
        "4 0 lets go of crate 99",
        "4 1 lets go of crate 99",
    ]


def test_the_story_gives_the_roles_and_a_likely_guess_once(capsys):
    result = pce.run_episode(scenario=replace(uneven_flat(), max_steps=9), team=[Idle] * 2)
    lines = lines_of(result, capsys)
    assert "Agent 0: told the goal and the rooms, but not the furniture." in lines
    assert sum("1 guesses the goal wants apple on table 7" in line for line in lines) == 1
