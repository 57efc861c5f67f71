"""The paper's table, and the fields of an experiment file that it rests on."""

import os
import re
import signal
from collections import Counter
from pathlib import Path

import pytest
import sensible
import yaml
from pytest import approx
from server import Reply, Server, prompt_of

import pce
from pce.experiments.config import installed

STUDY = {
    "episodes": 2,
    "alone": "one",
    "arms": {"pair": {"team": ["floor-nearest"] * 2}, "one": {"team": ["greedy"]}},
    "reported": {"Theirs": {"pair": 42.76}},
}


def study(**changes):
    Path("study.yaml").write_text(yaml.safe_dump(STUDY | changes, sort_keys=False))
    return "study.yaml"


def test_teams_are_measured_against_the_named_agent_and_shown_beside_reported_figures(lab):
    status, out, _ = lab(f"compare {study()} --workers 1 --out out")
    pair, one = ([r["steps"] for r in lab.rows("out") if r["arm"] == arm] for arm in STUDY["arms"])
    expected = 1 - (pair[0] / one[0] + pair[1] / one[1]) / 2
    assert status == 0 and pce.report("out").records[0]["efficiency_improvement"] == approx(
        expected
    )
    assert re.search(r"Theirs\*\npair .*% .* 42\.76\none .* -\n", out)
    assert "were not measured in this run" in Path("out/report.md").read_text()


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"alone": "onw"}, "alone: no arm is called 'onw'"),
        ({"reported": {"Theirs": {"pairs": 1}}}, "reported.Theirs: no arm is called 'pairs'"),
        ({"reported": {"Theirs": {"pair": float("nan")}}}, "reported.Theirs.pair"),
    ],
)
def test_a_slip_in_those_fields_is_refused(lab, changes, said):
    status, _, err = lab(f"compare {study(**changes)}")
    assert status == 2 and said in err


def test_free_talk_differs_from_the_paper_only_in_the_price_of_talk():
    paper, free = (yaml.safe_load(installed()[n].read_text()) for n in ("paper", "paper-free-talk"))
    assert free["set"] == paper["set"] | {"channel.cost": 0, "channel.rounds": 12}
    assert free | {"set": 0, "notes": 0} == paper | {"set": 0, "notes": 0}


@pytest.mark.slow
def test_the_paper_survives_a_kill_replays_offline_and_costs_what_was_foretold(lab):
    stuck = []

    def answer(request):
        if len(server.requests) == 60:
            stuck.append(prompt_of(request))
            return Reply(delay=600)
        return sensible.answer(request)

    with Server(answer) as server:
        line = f"compare paper --episodes 1 --workers 1 --model scripted --base-url {server.url}"
        process = lab.start(f"{line} --out out")
        lab.until(lambda: stuck or process.poll() is not None)
        os.killpg(process.pid, signal.SIGKILL)
        first = process.communicate()[1]
        assert lab(f"{line} --out out --json")[0] == 0
    rows = lab.rows("out")
    assert len(rows) == 8 and not any(row["error"] or row["fallbacks"] for row in rows)
    assert len(server.requests) == sum(row["llm_calls"] for row in rows) + 1  # the one in flight
    assert Counter(map(prompt_of, server.requests))[stuck[0]] >= 2

    foretold = re.search(r"in all: .* ([\d,]+) prompt and ([\d,]+) completion", first).groups()
    used = server.prompt_tokens + server.completion_tokens
    assert sum(int(figure.replace(",", "")) for figure in foretold) == approx(used, rel=0.3)

    status, _, err = lab(f"{line} --out again --json --set llm.cache=replay")
    assert status == 0 and "likely cost" not in err and lab.rows("again") == rows
