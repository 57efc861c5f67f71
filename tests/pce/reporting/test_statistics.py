import json

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import pce
from pce.reporting.statistics import Estimate, holm

SILENT = [60, 72, 55, 90, 48, 66, 81, 59]
TALK = [52, 70, 50, 77, 49, 58, 70, 55]
CHATTER = [63, 70, 59, 88, 55, 64, 85, 58]


def by_arm(*folders, **options):
    return {record["arm"]: record for record in pce.report(*folders, **options).records}


def test_intervals_and_p_values_are_those_of_scipy(results, rows):
    talk = by_arm(results(rows("silent", SILENT), rows("talk", TALK)[::-1]))["talk"]
    paired = stats.ttest_rel(TALK, SILENT)
    assert talk["difference"] == approx(-6.25)
    assert (talk["difference_low"], talk["difference_high"]) == approx(paired.confidence_interval())
    assert talk["p"] == talk["p_holm"] == approx(paired.pvalue)
    assert (talk["low"], talk["high"]) == approx(stats.ttest_1samp(TALK, 0).confidence_interval())
    assert talk["verdict"] == "better"


def test_holm_multiplies_by_rank_and_never_reorders():
    assert holm([0.04, 0.01, 0.03, 0.6]) == approx([0.09, 0.04, 0.09, 0.6])
    assert holm([0.7, 0.9]) == [1, 1]


def test_each_sweep_point_is_a_family_of_its_own(results, rows):
    arms = {"silent": SILENT, "talk": TALK, "chatter": CHATTER}
    lists = [rows(a, s, sweep={"channel.cost": c}) for c in (1, 0) for a, s in arms.items()]
    records = pce.report(results(*lists, sweep={"channel.cost": [0, 1]})).records
    p = [stats.ttest_rel(steps, SILENT).pvalue for steps in (TALK, CHATTER)]
    assert [r["channel.cost"] for r in records] == [0, 0, 0, 1, 1, 1]
    assert [r["p_holm"] for r in records] == [None, approx(2 * p[0]), approx(p[1])] * 2


def test_repeats_are_averaged_before_anything_else(results, rows):
    more = [rows("a", [40], repeat=repeat, messages=8) for repeat in (1, 2, 3)]
    a = by_arm(results(rows("a", [20, 100]), *more))["a"]
    assert (a["n"], a["episodes"], a["steps"], a["messages"]) == (2, 5, 67.5, 3)


@pytest.mark.parametrize(
    ("scenarios", "repeats", "skewed"), [(10, 20, False), (5, 1, False), (200, 1, True)]
)
def test_intervals_cover_a_known_effect_95_times_in_100(scenarios, repeats, skewed):
    rng = np.random.default_rng(0)
    shape = (4000, scenarios, repeats)
    effects = rng.normal(-3, 10, (*shape[:2], 1))  # a scenario's repeats share its effect
    luck = rng.gamma(2, 9, shape) - 18 if skewed else rng.normal(0, 12, shape)
    intervals = [Estimate.of(trial).interval() for trial in (effects + luck).mean(axis=2)]
    assert 0.93 <= np.mean([low <= -3 <= high for low, high in intervals]) <= 0.97


@pytest.mark.slow
def test_a_report_of_clustered_repeats_covers_the_known_effect(results, rows):
    rng = np.random.default_rng(0)
    lists = []
    for trial in range(400):
        houses, effects = rng.uniform(90, 150, 4), rng.normal(-3, 10, 4)
        for arm, means in (("a", houses), ("b", houses + effects)):
            for repeat in range(3):
                steps = rng.normal(means, 3).tolist()
                lists.append(rows(arm, steps, repeat=repeat, sweep={"trial": trial}))
    records = pce.report(results(*lists)).records[1::2]
    covered = [record["difference_low"] <= -3 <= record["difference_high"] for record in records]
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.parametrize("n", [2, 3, 5])
def test_with_few_scenarios_the_detectable_difference_still_has_its_power(results, rows, n):
    folder = results(rows("a", SILENT[:n]), rows("b", TALK[:n]))
    spread = np.subtract(TALK[:n], SILENT[:n]).std(ddof=1)
    shift = by_arm(folder)["b"]["detectable"]
    draws = np.random.default_rng(0).normal(shift, spread, (200_000, n))
    assert np.mean(stats.ttest_1samp(draws, 0, axis=1).pvalue < 0.05) == approx(0.8, abs=0.003)


def test_the_detectable_difference_is_found_four_times_in_five(results, rows):
    folder = results(rows("a", SILENT * 4), rows("b", TALK * 4), rows("c", CHATTER * 4))
    shift = by_arm(folder)["b"]["detectable"] / stats.sem(np.subtract(TALK * 4, SILENT * 4))
    assert stats.nct.sf(stats.t.isf(0.05 / 2 / 2, 31), 31, shift) == approx(0.8, abs=0.01)


def test_identical_arms_differ_by_exactly_zero_in_any_order_of_repeats(results, rows):
    def arm(name, shares):
        return [rows(name, [9] * 8, repeat=r, progress=share) for r, share in enumerate(shares)]

    folder = results(*arm("a", [0.1, 0.2, 0.3]), *arm("b", [0.3, 0.2, 0.1]), measure="progress")
    b = by_arm(folder)["b"]
    assert (b["difference"], b["p_holm"], b["verdict"]) == (0, 1, "within noise")


@pytest.mark.parametrize("n", [1, 2, 5, 6, 40])
def test_without_variance_there_is_no_interval_and_only_signs_count(results, rows, n):
    records = by_arm(results(rows("a", [50] * n), rows("b", [40] * n)))
    json.dumps(records, allow_nan=False)
    b = records["b"]
    assert b["low"] is b["difference_low"] is b["detectable"] is None
    assert b["p"] == approx(stats.binomtest(n, n).pvalue)
    assert b["verdict"] == ("better" if n > 5 else "within noise")


def test_more_progress_is_better_and_its_interval_stays_within_0_and_1(results, rows):
    def arm(name, shares):
        return [rows(name, [250], seed, progress=share)[0] for seed, share in enumerate(shares)]

    folder = results(arm("a", [0.1, 0.3, 0]), arm("b", [0.9, 1, 0.8]), measure="progress")
    a, b = by_arm(folder).values()
    assert (b["difference"], b["verdict"]) == (approx(2.3 / 3), "better")
    assert (a["low"], b["high"]) == (0, 1)
