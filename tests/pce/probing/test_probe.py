"""The probe, against servers whose blind spots are known."""

import json
import re
import sys
from random import Random

import numpy as np
import pytest
from pytest import approx
from server import Reply, Server, error, prompt_of

import pce
from pce.cli import main
from pce.probing import advice
from pce.probing.statistics import CurvePoint, Outcome, beats_middle, shapes, wilson

SMALL = {"pairs": [9], "facts": [], "positions": 3, "trials": 12, "workers": 2}
FLAGS = ["--pairs", "5", "--facts", "none", "--positions", "3", "--trials", "2"]


def reader(sees=lambda along, prompt: True):
    """It answers from the prompt alone, if it sees the fact at that share of the way through."""

    def answer(request):
        prompt = prompt_of(request)
        asked = re.search(r"key (\w+)\?|need the (\w+)\.", prompt)
        facts = re.findall(r"^(\w+)(?:: | \d+ is [io]n )(\w+)", prompt, re.MULTILINE)
        for place, (name, value) in enumerate(facts):
            if name in asked.groups() and sees(place / max(len(facts) - 1, 1), prompt):
                return {"value": int(value)} if asked[1] else {"furniture": value}
        return {"value": 0} if asked[1] else {"furniture": "sofa"}

    return answer


def at_the_ends(along, prompt):
    return not 0.2 < along < 0.8


def probed(server, **how):
    return pce.probe(
        {"llm.model": "m", "llm.base_url": server.url, "llm.cache": "off"}, **SMALL | how
    )


@pytest.fixture
def command(monkeypatch, capsys):
    def run(server, *flags):
        address = ["--model", "m", "--base-url", server.url]
        monkeypatch.setattr(sys, "argv", ["pce", "probe", *address, *FLAGS, *map(str, flags)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr()

    return run


def test_a_planted_u_is_found_and_so_is_its_cure():
    def sees(along, prompt):
        return at_the_ends(along, prompt) or prompt.startswith("What")

    with Server(reader(sees)) as server:
        found = probed(server, facts=[9], trials=8)
    assert (found.u_shape, found.order) == (True, "edges")
    assert [(s["task"], s["question"]) for s in found.data["shapes"] if not s["u_shape"]] == [
        ("pairs", "both")
    ]
    # No facts, the fact alone, then the question after, and on both sides.
    assert [r["accuracy"] for r in found.records[:8]] == [0, 1, 1, 0, 1, 1, 1, 1]
    assert [r["position"] for r in found.records[:5]] == [None, 1, 1, 5, 9]


@pytest.mark.parametrize(
    "sees",
    [
        lambda along, prompt: Random(prompt).random() < 0.7,
        lambda along, prompt: along < 0.2,
    ],
    ids=["noisy", "only the start"],
)
def test_no_u_is_found_where_there_is_none(sees):
    with Server(reader(sees)) as server:
        assert not probed(server, trials=8).u_shape


@pytest.mark.parametrize("skill", [0.5, 0.9])
def test_noise_seldom_passes_for_a_u_even_where_some_puzzles_are_harder(skill):
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(100):
        ease = rng.beta(4 * skill, 4 * (1 - skill), 30)
        right = rng.random((5, 30)) < ease
        outcomes = {
            CurvePoint("pairs", 5, "after", place): [
                Outcome("right" if r else "wrong", 1) for r in row
            ]
            for place, row in enumerate(right)
        }
        alarms += shapes(outcomes)[0]["u_shape"]
    assert alarms <= 5


def test_the_statistics_agree_with_worked_examples():
    assert wilson(0.8, 10) == approx((0.4902, 0.9433), abs=1e-4)
    # Five trials favour the start and one the middle: at least 5 heads in 6 tosses.
    table = np.array([[1, 0, 0]] * 5 + [[0, 1, 0]] + [[1, 1, 0]] * 3)
    assert beats_middle(table, 0) == approx(7 / 64)


def test_a_trials_prompts_differ_only_in_where_the_fact_stands():
    with Server(reader()) as server:
        found = probed(server, pairs=[], facts=[6], trials=1, workers=1)
    last, centre, first = (prompt_of(r).splitlines() for r in server.requests[2:5])
    assert first[0] == centre[2] == last[5] and first[1:6] == last[:5]
    assert (found.order, found.prompt_tokens) == (None, None)
    assert str(found).count("too thin") == 2


def test_a_prompt_that_is_too_long_is_not_wrong_and_bounds_the_limit():
    def answer(request):
        if len(prompt_of(request)) < 300:
            return reader()(request)
        return error(400, "exceeds the available context size")

    with Server(answer) as server:
        found = probed(server, pairs=[9, 40])
    held, long = found.records[7], found.records[-1]
    assert found.prompt_tokens == held["prompt_tokens"]
    assert (long["accuracy"], long["too_long"]) == (None, 12)
    assert "too long" in str(found) and not found.u_shape
    assert found.data["shapes"][0]["middle"] == 1


@pytest.mark.parametrize(
    ("long", "order", "limit"),
    [("111", "edges", 4000), ("000", "edges", 1000), ("010", "middle", 1000)],
)
def test_the_advice_follows_the_accuracy(long, order, limit):
    outcomes = {CurvePoint("pairs", 1, "after", 0): [Outcome("right", 10)] * 40}
    for size, curve in ((100, "111"), (400, long)):
        for place, mark in enumerate(curve):
            kind = "right" if mark == "1" else "wrong"
            outcomes[CurvePoint("pairs", size, "both", place)] = [Outcome(kind, 10 * size)] * 40
    assert advice.order(outcomes, u_shape=False)[0] == order
    assert advice.limit(outcomes, present=3000)[0] == limit


def test_an_answer_outside_json_counts_and_an_empty_one_is_flagged():
    with Server(lambda request: f"It is {reader()(request)['value']}.") as server:
        assert probed(server, trials=1).records[-1]["accuracy"] == 1
    with Server(lambda request: Reply("", "length")) as server:
        text = str(probed(server, trials=1))
    assert "llm.max_tokens" in text and "fails even with the relevant fact alone" in text


def test_the_cap_stops_it_and_the_same_command_resumes_paying_for_nothing_twice(command, tmp_path):
    with Server(reader()) as server:
        status, _, said = command(server, "--out", tmp_path, "--set", "cap.tokens=1200")
        assert status == 1 and "the cap is reached" in said
        assert 0 < len(server.requests) < 16
        assert server.prompt_tokens + server.completion_tokens <= 1200
        status, shown, _ = command(server, "--out", tmp_path)
        assert (status, len(server.requests)) == (0, 16) and "16 requests" in shown
        _, line, _ = command(server, "--json")
        assert len(server.requests) == 16
    kept = json.loads((tmp_path / "probe.json").read_text())
    assert json.loads(line) == kept and (kept["format"], kept["version"]) == ("pce-probe", 1)
    assert (tmp_path / "probe.png").read_bytes().startswith(b"\x89PNG")


def test_a_fault_stops_it_at_once(command):
    with Server(lambda request: error(401)) as server:
        status, shown, said = command(server, "--workers", 2)
    assert (status, shown) == (1, "") and "the key is refused" in said
    assert len(server.requests) <= 2


def test_a_dry_run_sends_and_writes_nothing(command, tmp_path):
    with Server(reader()) as server:
        status, shown, _ = command(server, "--dry-run", "--out", tmp_path / "out")
    assert status == 0 and "16 calls" in shown
    assert not server.requests and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--pairs", "many"], "give sizes"),
        (["--pairs", "none"], "nothing to ask"),
        (["--pairs", 10**9], "20000"),
        (["--positions", 6], "no 6 positions"),
        (["--trials", 0], "trials"),
        (["--pairs", 20_000, "--trials", 1000], "the limits are"),
        (["--set", "cap.money=1"], "no prices"),
        (["--set", "llm.budget=100"], "set cap.tokens instead"),
        (["--out", __file__], "cannot write here"),
    ],
)
def test_bad_input_gets_one_message(command, flags, words):
    with Server(reader()) as server:
        status, _, said = command(server, *flags)
    assert status == 2 and words in said and len(said.splitlines()) == 1
    assert not server.requests
