"""The batch and `World` give the same observations, masks, states, rewards and ends."""

from collections import Counter
from pathlib import Path

import pytest
from houses import flat, uneven_flat
from side_by_side import play

from pce.batch.env import PARTNERS
from pce.envs import SUITES

EXAMPLES = Path(__file__).parents[3] / "examples"
FILES = [EXAMPLES / name for name in ("moving.yaml", "workshop.yaml")]


@pytest.mark.parametrize("suite", SUITES)
def test_the_first_steps_of_every_suite(suite):
    assert play(suite, 10, actions="subgoal")["Move"]


def test_whole_episodes_and_resets_in_a_scenario_of_ones_own():
    happened = play(None, 30, scenario=flat(), settings={"rules.max_steps": 22})
    assert happened["success"] and happened["Open"]


def test_the_comparison_catches_a_changed_rule(monkeypatch):
    monkeypatch.setattr("pce.batch.compiled.rules.move", lambda *_: False)
    with pytest.raises(AssertionError):
        play(None, 10, scenario=flat())


@pytest.mark.slow
def test_the_compiled_batch_on_every_suite_and_channel():
    """One test, so that only one worker compiles."""
    happened = Counter()
    for actions in ("primitive", "subgoal"):
        for suite in SUITES:
            happened += play(suite, 130, actions=actions, settings={"rules.max_steps": 110})
        for scenario in (*FILES, uneven_flat()):
            happened += play(None, 80, actions=actions, scenario=scenario)
    for channel in (
        {"cost": 0, "loss": 0.4},
        {"cost": 3, "delay": 4},
        {"delay": 0, "range": "room"},
        {"range": 5},
    ):
        happened += play("helper", 60, symbols=3, team_size=3, settings={"channel": channel})
    for seat, partner in enumerate(PARTNERS):
        happened += play("heavy,unequal", 60, num_envs=2, partner=partner, seat=seat % 2)
    verbs = "Open", "Grab", "Put", "PutIn", "TurnOn", "Sit", "LetGo"
    assert [x for x in (*verbs, "lifted", "heard", "unheard", "success") if not happened[x]] == []
