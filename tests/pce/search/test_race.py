"""The race between options, on playouts whose true means are known."""

import numpy as np
import pytest
from pytest import approx

from pce import Subgoal
from pce.search.race import Saving, race

USUAL, OTHER, THIRD = (Subgoal(skill) for skill in ("wait", "find", "grab"))


def playouts(means, noise, seed=0):
    rng = np.random.default_rng(seed)
    luck = rng.normal(0, 30, 1000)  # of each world, the same for every option
    table = {option: mean + luck + rng.normal(0, noise, 1000) for option, mean in means.items()}
    return lambda option, worlds: table[option][worlds]


def test_an_estimate_moves_halfway_when_the_evidence_is_as_sure_as_the_guess():
    # The savings have a variance of 6, the model adds 2, and two worlds halve the sum.
    assert Saving(0, 2).given(np.array([10 - 6**0.5, 10 + 6**0.5])) == approx((5, 2**0.5))


def test_a_clear_saving_overturns_the_guess_in_one_round_however_the_worlds_differ():
    steps = playouts({USUAL: 50, OTHER: 44}, noise=0)
    saved, used = race(steps, USUAL, {OTHER: Saving(-2, 5)}, worlds=1000, budget=1000)
    assert saved == {USUAL: 0, OTHER: approx(6, abs=0.1)} and used == 24


def test_noise_seldom_overturns_a_firm_guess():
    def wins(seed):
        steps = playouts({USUAL: 50, OTHER: 51}, noise=20, seed=seed)
        return race(steps, USUAL, {OTHER: Saving(-1, 1)}, 1000, 100)[0][OTHER] > 0

    assert sum(map(wins, range(100))) < 5


@pytest.mark.parametrize("budget", [0, 2, 3, 40, 333])
def test_a_close_race_keeps_to_its_budget(budget):
    steps = playouts(dict.fromkeys((USUAL, OTHER, THIRD), 50), noise=20)
    guesses = dict.fromkeys((OTHER, THIRD), Saving(0, 5))
    assert budget - 3 < race(steps, USUAL, guesses, 1000, budget)[1] <= budget
