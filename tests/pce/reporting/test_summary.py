import shutil
import tracemalloc

import pytest
from pytest import approx

import pce

ERROR = {"error": "ValueError: no", "success": False, "progress": 0.0}
FILE = {"suite": None, "suite_version": None, "scenario": "flat.yaml", "digest": "abc"}


def shown(capsys, *folders):
    pce.report(*folders).show()
    return " ".join(capsys.readouterr().out.split())


def test_an_error_counts_as_a_failure_at_the_step_limit_and_the_row_says_so(results, rows, capsys):
    folder = results(rows("a", [50, 60, 40]), rows("a", [250], 3, **ERROR))
    (a,) = pce.report(folder).records
    assert (a["success"], a["steps"], a["errors"]) == (0.75, 100, 1)
    assert "errors in 1 of 4 episodes, counted as failures" in shown(capsys, folder)


def test_effort_is_a_mean_per_episode_and_length_a_mean_per_message(results, rows):
    busy = rows("a", [9], messages=4, message_chars=200, prompt_tokens=90, completion_tokens=10)
    plugged = rows("a", [9], 1, counts={"plans": 3})
    a, b = pce.report(results(busy, plugged, rows("b", [9]))).records
    assert (a["messages"], a["message_length"], a["tokens"], a["counts.plans"]) == (2, 50, 50, 1.5)
    assert (b["message_length"], b["counts.plans"]) == (None, 0)


def test_a_row_names_the_agent_that_fell_back_in_over_a_fifth_of_its_decisions(results, rows):
    agents = [{"fallbacks": n, "counts": {"decisions": 10}} for n in (2, 3)]
    (a,) = pce.report(results(rows("a", [50, 60], agents=agents))).records
    assert a["remarks"] == "30% of agent 1's decisions were fallbacks"


def test_only_scenarios_that_both_arms_ran_are_paired(results, rows):
    folder = results(rows("a", [10, 20, 30]), rows("b", [22, 34, 99], 1), rows("c", [5], 9))
    _, b, c = pce.report(folder).records
    assert (b["n"], b["pairs"], b["difference"]) == (3, 2, 3)
    assert b["remarks"] == "paired on 2 scenarios; 2 that only one arm ran left out"
    assert c["difference"] is None and c["remarks"].startswith("not compared")


def test_the_gain_is_over_the_single_agent_with_the_same_policy(results, rows):
    folder = results(
        rows("pair", [30, 50]),
        rows("oracle", [20, 20], team=["oracle"], ceiling=True),
        rows("random", [250, 250], team=["random"]),
        rows("alone", [60, 40, 200], team=["greedy"]),
    )
    pair, *singles = pce.report(folder).records
    assert (pair["gain"], pair["gain_over"]) == (approx(0.2), "alone")
    assert [single["gain"] for single in singles] == [None] * 3


def test_in_a_sweep_of_team_size_the_gain_is_over_the_same_arm_at_size_one(results, rows):
    steps = {("a", 1): 100, ("b", 1): 80, ("a", 4): 40, ("b", 4): 40}
    lists = [
        rows(arm, [value], team=["greedy"] * size, sweep={"team_size": size})
        for (arm, size), value in steps.items()
    ]
    assert [r["gain"] for r in pce.report(results(*lists)).records] == [None, None, 0.6, 0.5]


def test_joined_folders_count_an_episode_once_and_prefer_one_that_finished(results, rows, capsys):
    first = results(rows("a", [10, 20]), rows("a", [250], 2, **ERROR))
    second = results(rows("a", [20, 30, 40], 1))
    (a,) = pce.report(first, second, first).records
    assert (a["episodes"], a["errors"], a["steps"]) == (4, 0, 25)
    assert "count once (2 left out)" in shown(capsys, first, second)


def test_arms_of_one_name_and_different_fingerprints_stay_apart(results, rows, capsys):
    old = results(rows("a", [10, 20]), fingerprint={"channel.cost": 1})
    new = results(rows("a", [11, 23]), fingerprint={"channel.cost": 2})
    records = pce.report(old, new, baseline="a (run2)").records
    assert [(r["arm"], r["difference"]) for r in records] == [("a", -2), ("a (run2)", None)]
    assert "fingerprints differ in channel.cost" in shown(capsys, old, new)


@pytest.mark.parametrize(
    ("one", "other"),
    [({}, {"suite": "noisy"}), ({}, {"suite_version": 2}), (FILE, FILE | {"digest": "xyz"})],
)
def test_different_suites_versions_or_files_are_never_paired(results, rows, one, other):
    folders = results(rows("a", [1]), source=one), results(rows("b", [1]), source=other)
    with pytest.raises(pce.InputError, match="cannot be paired"):
        pce.report(*folders)


def test_a_renamed_file_joins_and_a_second_seed_is_one_more_repeat(results, rows):
    first = results(rows("a", [10], scenario="flat"), source=FILE)
    second = results(rows("a", [20], 1, scenario="flat"), source=FILE | {"scenario": "copy.yaml"})
    (a,) = pce.report(first, second).records
    assert (a["n"], a["episodes"], a["steps"], a["low"]) == (1, 2, 15, None)


def test_arms_from_different_copies_of_pce_bring_a_warning(results, rows, capsys):
    a, b, c = (
        results(rows(arm, [10]), fingerprint={"source of pce": digest})
        for arm, digest in zip("abc", ("old", "old", "new"), strict=True)
    )
    assert "different copies" not in shown(capsys, a, b)
    assert "different copies" in shown(capsys, a, c)


def test_only_a_behaviour_that_arms_share_brings_the_warning(results, rows, capsys):
    rules, search = "behaviour version of rules", "behaviour version of search"
    marks = {"a": {rules: 1}, "b": {rules: 1, search: 2}, "c": {rules: 1, search: 3}, "old": {}}
    a, b, c, old = (results(rows(arm, [10]), fingerprint=mark) for arm, mark in marks.items())
    assert "different copies" not in shown(capsys, a, b) + shown(capsys, a, old)
    assert search in shown(capsys, b, c) and search in shown(capsys, b, old)


def test_bad_input_is_explained(results, rows):
    folder = results(rows("silent", [1]))
    with pytest.raises(pce.InputError, match="Did you mean 'silent'"):
        pce.report(folder, baseline="silnet")
    with pytest.raises(pce.InputError, match="not a number"):
        pce.report(results(rows("a", [1], agents=[{"fallbacks": "many"}])))
    (folder / "episodes.jsonl").write_text("")
    with pytest.raises(pce.InputError, match="no episodes yet"):
        pce.report(folder)


def test_a_report_outlives_its_folder(results, rows, tmp_path):
    folder = results(rows("a", [10, 20]))
    report = pce.report(folder)
    shutil.rmtree(folder)
    report.show()
    assert all(path.stat().st_size for path in report.save(tmp_path / "new" / "out"))


def test_a_further_row_takes_under_300_bytes(results, rows):
    def peak(n):
        folder = results(*(rows(arm, range(n)) for arm in "abcd"))
        tracemalloc.start()
        try:
            pce.report(folder)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(2)  # imports
    assert peak(330) - peak(30) < 300 * 1200


def test_shares_of_claims_are_pooled_and_an_episode_without_a_score_is_left_out(results, rows):
    def scored(arm, seed, claims, false, brier):
        counts = {"claims": claims, "false_claims": false, "stale_claims": 0, "known_claims": 0}
        return rows(arm, [50], seed, brier=brier, **counts)

    talk = scored("talk", 0, 1, 1, 0.2), scored("talk", 1, 0, 0, None), scored("talk", 2, 9, 1, 0.6)
    talking, quiet = pce.report(results(*talk, scored("quiet", 0, 0, 0, None))).records
    assert (talking["false_share"], talking["brier"]) == pytest.approx((0.2, 0.4))
    assert (talking["stale_share"], quiet["false_share"], quiet["brier"]) == (0, None, None)


def test_efficiency_improvement_follows_each_fields_definition(results, rows):
    def team(measure, alone, together):
        lists = [
            [row | {"progress": value / 100} for row, value in zip(made, values, strict=True)]
            for arm, size, values in (("alone", 1, alone), ("pair", 2, together))
            for made in [rows(arm, values, team=["greedy"] * size)]
        ]
        return pce.report(results(*lists, measure=measure)).records[1]

    by_steps = team("steps", [100, 20], [50, 20])
    assert (by_steps["efficiency_improvement"], by_steps["transport_rate"]) == (0.25, None)
    by_progress = team("progress", [40, 60], [70, 80])
    assert by_progress["efficiency_improvement"] == pytest.approx(1 / 3)
    assert by_progress["transport_rate"] == pytest.approx(0.75)


def test_rows_without_the_measures_of_teamwork_are_left_out_of_their_means(results, rows):
    old, new = rows("a", [50, 60]), rows("a", [70], first=2, offloading=0.4, extraneous_effort=0.6)
    [record] = pce.report(results(old, new)).records
    assert (record["n"], record["offloading"], record["extraneous_effort"]) == (3, 0.4, 0.6)
