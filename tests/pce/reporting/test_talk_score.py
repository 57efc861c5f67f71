"""The talk score against known answers. `pytest -s` prints the coverage of its interval."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import pce
from pce.reporting.statistics import ratio_interval, ratio_set
from pce.reporting.talk_score import share_of_gap

LIMIT, N, TRIALS = 250, 100, 2000
#: Each task's suite, its gap in steps, the share of the gap that the strategy saves, and the chance
#: of a failure in silence, with the strategy and with telepathy.
TASKS = {
    "wide gap": (0, 20, 0.7, (0, 0, 0)),
    "small gap": (1, 5, 0.6, (0, 0, 0)),
    "smaller gap": (1, 3, 0.6, (0, 0, 0)),
    "worse than silence": (0, 10, -0.3, (0, 0, 0)),
    "some failures": (2, 15, 0.8, (0.05, 0.03, 0.02)),
    "many failures": (2, 10, 0.5, (0.25, 0.15, 0.1)),
}


def simulated(rng, tasks):
    """Steps by task, arm, trial and seed, and their true means by task and arm.

    Steps are skewed. Tasks on one suite share the house, and half of the variance of each arm's
    luck. A gap differs from house to house, and a failure counts at the limit.
    """
    shape = TRIALS, N
    houses, luck = rng.gamma(4, 8, (3, *shape)), rng.gamma(1, 7, (3, 3, *shape))
    widths = rng.gamma(2, 0.5, (3, *shape))
    steps, means = [], []
    for suite, gap, share, failures in tasks:
        left, chance = gap * np.array([1, 1 - share, 0]), np.array(failures)
        solved = houses[suite] + luck[suite] + rng.gamma(1, 7, (3, *shape))
        solved += left[:, None, None] * widths[suite]
        steps.append(np.where(rng.random((3, *shape)) < chance[:, None, None], LIMIT, solved))
        means.append((1 - chance) * (32 + 7 + 7 + left) + chance * LIMIT)
    return np.array(steps), np.array(means)


def coverage(name, steps, means):
    """The shares of trials whose set holds the truth, that get a score, and of those that do."""
    truth = (means[0] - means[1]) / (means[0] - means[2])
    held, scored = [], []
    for silent, own, telepathy in zip(*steps, strict=True):
        saved, gap = silent - own, silent - telepathy
        ranges = ratio_set(saved, gap)
        held.append(any(low <= truth <= high for low, high in ranges))
        if has_score := len(ranges) == 1 and ranges[0][0] > -np.inf and gap.mean() > 0:
            scored.append(held[-1])
        if len(held) <= 100:  # these are the runs that the report scores, and their intervals
            assert share_of_gap(saved, gap)[1:] == (ranges[0] if has_score else (None, None))
    shares = np.mean(held), len(scored) / TRIALS, np.mean(scored)
    print(
        "{}: {:.1%} of all runs cover; {:.1%} have a score, and {:.1%} of those cover".format(
            name, *shares
        )
    )
    return shares


def test_the_interval_covers_the_true_score_in_each_task_and_overall():
    steps, means = simulated(np.random.default_rng(0), TASKS.values())
    cases = [*zip(TASKS, steps, means, strict=True), ("overall", steps.mean(0), means.mean(0))]
    for case in cases:
        of_all, _, of_scored = coverage(*case)
        assert 0.93 <= of_all <= 0.97 and 0.93 <= of_scored <= 0.97, case[0]


@pytest.mark.parametrize(("gap", "failures"), [(0.25, 0), (1, 0), (2, 0), (1, 0.1)], ids=str)
def test_the_set_covers_the_true_score_when_the_gap_is_mostly_lost_in_noise(gap, failures):
    steps, means = simulated(np.random.default_rng(1), [(0, gap, 0.9, (failures,) * 3)])
    of_all, scored, _ = coverage(f"gap {gap}, failures {failures:.0%}", steps[0], means[0])
    assert 0.93 <= of_all <= 0.97 and scored < 0.5


def test_a_set_without_ends_holds_just_the_ratios_that_the_paired_t_test_allows():
    saved, gap = np.array([4.0, 9, 5, 7, 8]), np.array([3.0, -4, 2, 5, -1])
    (_, below), (above, _) = ratio_set(saved, gap)
    for r in np.linspace(-20, 20, 41):
        allowed = stats.ttest_1samp(saved - r * gap, 0).pvalue > 0.05
        assert allowed == (r <= below or r >= above)


def test_the_ends_of_the_interval_are_where_the_paired_t_test_turns():
    saved, gap = np.array([4.0, 9, 2, 7, 8]), np.array([9.0, 12, 7, 8, 15])
    for end in ratio_interval(saved, gap):
        assert stats.ttest_1samp(saved - end * gap, 0).pvalue == approx(0.05)


@pytest.fixture
def arms(rows):
    def make(**steps):
        return [rows(name, values, comm=[name] * 2) for name, values in steps.items()]

    return make


def test_any_experiment_with_both_anchors_has_scores_and_their_differences(results, arms):
    steps = {"silent": [50, 62, 71, 57], "telepathy": [40, 50, 62, 48]}
    steps |= {"a": [44, 57, 66, 53], "b": [43, 52, 63, 50]}
    report = pce.report(results(*arms(**steps)))
    assert [r["talk_score"] for r in report.records] == [None, None, approx(0.5), approx(0.8)]
    assert report.records[2]["talk_score_low"] < 0.5 < report.records[2]["talk_score_high"]
    [rival] = report._summary.rivals
    assert (rival.arm, rival.record["score_difference"]) == ("b", approx(0.3))
    assert rival.record["p_holm"] == approx(stats.ttest_rel(steps["a"], steps["b"]).pvalue)


@pytest.mark.parametrize(
    ("telepathy", "why"),
    [([40, 70, 65], "cannot be told from 0"), ([60, 71, 80], "is below 0"), ([50, 60, 70], "0;")],
)
def test_there_is_no_score_without_a_clear_gap(results, arms, capsys, telepathy, why):
    report = pce.report(results(*arms(silent=[50, 60, 70], telepathy=telepathy, a=[45, 50, 66])))
    assert report.records[2]["talk_score"] is None and why in report.records[2]["no_score"]
    report.show()
    assert "no score" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("telepathy", "own", "words"),
    [
        ([40, 70, 65], [55, 62, 63], "is every score"),
        ([40, 70, 65], [40, 51, 60], "is every score up to -0.34 or from 0.40"),
        ([60, 71, 80], [55, 66, 75], "for their ratio is [0.44, 0.58]"),
    ],
)
def test_without_a_score_the_report_says_which_scores_the_data_allow(
    results, arms, telepathy, own, words
):
    report = pce.report(results(*arms(silent=[50, 60, 70], telepathy=telepathy, a=own)))
    assert report.records[2]["no_score"].endswith(f"the 95% set {words}")


def test_anchors_must_have_the_same_policies(results, arms, rows):
    anchors = arms(silent=[50, 60, 70], telepathy=[40, 51, 60])
    other = rows("a", [45, 50, 66], team=["greedy", "pce"], comm=["voi"] * 2)
    assert pce.report(results(*anchors, other)).records[2]["score_n"] is None


def test_overall_a_seed_counts_once_however_many_tasks_share_it(results, arms):
    played = arms(silent=[50, 62, 71, 57], telepathy=[40, 50, 62, 48], a=[44, 57, 66, 53])
    source = {"suite": "helper", "suite_version": 1, "scenario": None, "digest": None}
    tasks = {name: {"source": source, "measure": "steps", "set": {}} for name in "xyz"}
    copies = [[row | {"task": name} for row in rows] for name in tasks for rows in played]
    records = {r["task"]: r for r in pce.report(results(*copies, version=2, tasks=tasks)).records}
    for key in ("n", "talk_score", "talk_score_low", "talk_score_high", "difference_low"):
        assert records["overall"][key] == approx(records["x"][key])


def test_the_overall_score_is_the_share_of_all_the_gaps_together(results, arms):
    source = {"suite": "helper", "suite_version": 1, "scenario": None, "digest": None}
    tasks = {name: {"source": source, "measure": "steps", "set": {}} for name in "xy"}
    played = {
        "x": arms(silent=[50, 60, 70], telepathy=[21, 30, 39], a=[20, 31, 39]),  # 30 of 30
        "y": arms(silent=[50, 60, 70, 9], telepathy=[40, 49, 61, 1], a=[51, 60, 69, 1]),  # 0 of 10
    }
    lists = [[row | {"task": name} for row in rows] for name in tasks for rows in played[name]]
    overall = pce.report(results(*lists, version=2, tasks=tasks)).records[-1]
    assert (overall["n"], overall["talk_score"]) == (3, approx(30 / 40))
