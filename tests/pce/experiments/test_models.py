"""Whole runs against a scripted server: rows, ledger, cap, faults and dry runs."""

import csv
import json
import os
import signal
import threading
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
from server import Reply, Server, error, prompt_of, thinking

import pce
from pce.experiments.estimate import estimate
from pce.storage.companions import read_exchanges

#: It asks twice in each of its first two steps, and no two of its prompts are alike.
ASKER = """
import pce
from pce.agents.greedy import Greedy
from pce.llm.model import BadReply
from pce.policy import Forfeit

class Asker(Greedy):
    def act(self, mind):
        context = self.context
        if mind.observation.step < 2:
            context.count("decisions")
            try:
                for stage in ("think", "choose"):
                    prompt = f"{stage} {context.briefing.agent} {context.rng.random()}"
                    context.model.ask(prompt, stage=stage)
            except Exception as fault:
                if context.settings.llm.fallback == "fail":
                    raise Forfeit from fault
                context.count("fallbacks")
                context.count(f"fallbacks.{getattr(fault, 'kind', 'other')}")
        return super().act(mind)
"""
TEAM = "asker.py:Asker,asker.py:Asker"
CALLS = 8  # in one episode
PRICES = "--set llm.prompt_price=1000 --set llm.completion_price=2000"
USAGE = {
    "prompt_tokens": 10,
    "completion_tokens": 5,
    "prompt_tokens_details": {"cached_tokens": 4},
    "completion_tokens_details": {"reasoning_tokens": 2},
}
COSTLY = Reply("fine", usage={"prompt_tokens": 200, "completion_tokens": 15})


@pytest.fixture
def server(lab, monkeypatch):
    Path("asker.py").write_text(ASKER)
    monkeypatch.setenv("PCE_CACHE", str(lab.folder / "cache"))
    with Server(lambda request: Reply("fine", usage=USAGE)) as server:
        server.flags = f"--team {TEAM} --model m --base-url {server.url} --set llm.max_tokens=20"
        server.settings = {"llm.model": "m", "llm.base_url": server.url, "llm.max_tokens": 20}
        yield server


def entries(folder, state):
    lines = map(json.loads, Path(folder, "ledger.jsonl").read_text().splitlines())
    return [line for line in lines if line.get("state") == state]


def tokens(records):
    return sum(record["prompt_tokens"] + record["completion_tokens"] for record in records)


@pytest.mark.slow
def test_rows_count_what_was_used_and_the_ledger_what_was_paid(lab, server):
    line = f"run {server.flags} {PRICES} --episodes 3 --workers 2"
    status, out, err = lab(f"{line} --out cold --set cap.requests_per_minute=3000")
    rows = lab.rows("cold")
    assert status == 0 and len(server.requests) == 3 * CALLS
    assert tokens(rows) == server.prompt_tokens + server.completion_tokens == 360
    assert "Paid so far: 24 requests, 360 tokens, money 0.48." in err
    assert "0.1600" in out
    used = {"llm_calls": 2, "prompt_tokens": 20, "completion_tokens": 10, "money": 0.04}
    used |= {"cached_tokens": 8, "reasoning_tokens": 4}
    row, agent = rows[0], rows[0]["agents"][1]
    assert agent["stages"] == {"think": used, "choose": used}
    for part, times in ((agent, 2), (row["stages"]["think"], 2), (row, 4)):
        assert {name: part[name] for name in used} == {n: v * times for n, v in used.items()}
    starts = [entry["time"] for entry in entries("cold", "reserved")]
    assert all(later - earlier >= 0.02 for earlier, later in pairwise(starts))

    status, _, err = lab(f"{line} --out warm --set llm.cache=replay --set cap.tokens=0")
    assert status == 0 and "Paid so far: 0 requests" in err
    assert len(server.requests) == 3 * CALLS and lab.rows("warm") == rows
    assert [*lab.files("warm/traces").values()] == [*lab.files("cold/traces").values()]


def test_prompts_and_replies_lie_beside_the_trace(lab, server):
    server.answer = lambda request: "\x1b[2J[bold]=1+1"
    status, out, _ = lab(f"run {server.flags} --out out")
    assert status == 0 and "Agent 1: 4 calls" in out and "0 of 2 decisions (0%)" in out
    exchanges = read_exchanges(Path("out", lab.rows("out")[0]["trace"]))
    assert [e["messages"] for e in exchanges] == [r["messages"] for r in server.requests]
    assert [(e["step"], e["agent"]) for e in exchanges[::2]] == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert pce.run_episode(team=TEAM, settings=server.settings).exchanges == exchanges


@pytest.mark.slow
def test_the_cap_holds_over_workers_and_resumed_runs(lab, server):
    line = f"run {server.flags} --episodes 4 --workers 3 --out out --set llm.cache=off"
    server.answer = lambda request: COSTLY
    for cap in (2000, 4000):
        status, _, err = lab(f"{line} --set cap.tokens={cap}")
        assert status == 1 and f"cap.tokens is {cap:,}" in err and "Raise it" in err
        assert cap / 2 < server.prompt_tokens + server.completion_tokens <= cap
        assert tokens(entries("out", "paid") + entries("out", "unknown")) <= cap
        assert all(row["error"] is None and not row["fallbacks"] for row in lab.rows("out"))
    assert lab(f"{line} --set cap.tokens=50000")[0] == 0
    assert [row["llm_calls"] for row in lab.rows("out")] == [CALLS] * 4


@pytest.mark.slow
def test_the_cap_holds_over_workers_when_the_server_reports_no_usage(lab, server):
    server.answer = script = thinking("fine", 1500, usage=False)
    flags = f"--team {TEAM} --model m --base-url {server.url} {PRICES} --set cap.money=50"
    status, _, err = lab(f"run {flags} --episodes 4 --workers 3 --out out")
    assert status == 1 and "the cap is reached" in err and "Of unknown cost" in err
    assert 0 < sum(prompt + 2 * reply for prompt, reply in script.billed) / 1000 <= 50


def test_the_cap_holds_without_a_folder(lab, server):
    status, _, err = lab(f"run {server.flags} --set cap.tokens=0")
    assert status == 1 and "the cap is reached" in err and not server.requests
    server.answer = lambda request: COSTLY
    settings = server.settings | {"llm.cache": "off"}
    for _ in range(2):  # each call is a run of its own
        pce.run_episode(team=TEAM, settings=settings | {"cap.tokens": 2500})
    with pytest.raises(pce.Halt, match="the cap is reached"):
        pce.run_episode(team=TEAM, settings=settings | {"cap.tokens": 1500})
    with pytest.raises(pce.InputError, match="no prices"):
        pce.run_episode(team=TEAM, settings=settings | {"cap.money": 1})


@pytest.mark.slow
def test_after_a_kill_no_finished_call_is_paid_for_twice(lab, server):
    stuck = []

    def answer(request):
        if len(server.requests) > 11:
            stuck.append(prompt_of(request))
            return Reply(delay=600)
        return "fine"

    server.answer = answer
    line = f"run {server.flags} --episodes 3 --workers 2 --out out"
    process = lab.start(line)
    lab.until(lambda: len(stuck) == 2)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    server.answer = lambda request: "fine"
    status, _, err = lab(line)
    assert status == 0 and "counted in full: 2 requests" in err
    sent = Counter(map(prompt_of, server.requests))
    assert {prompt for prompt, times in sent.items() if times > 1} == set(stuck)
    paid = server.prompt_tokens + server.completion_tokens
    assert tokens(entries("out", "paid")) == tokens(lab.rows("out")) == paid


@pytest.mark.slow
def test_a_spent_quota_stops_the_run_and_is_no_fallback(lab, server):
    quota = error(429, code="insufficient_quota")
    server.answer = lambda request: "fine" if len(server.requests) <= CALLS + 2 else quota
    line = f"run {server.flags} --episodes 3 --workers 1 --out out"
    status, _, err = lab(line)
    assert status == 1 and "quota" in err and "Traceback" not in err
    assert [(row["error"], row["fallbacks"]) for row in lab.rows("out")] == [(None, 0)]
    assert Path("out/errors.jsonl").read_text() == ""
    server.answer = lambda request: "fine"
    assert lab(f"{line} --set llm.timeout=9")[0] == 0 and len(lab.rows("out")) == 3


@pytest.mark.parametrize("fault", [error(401), error(404, code="model_not_found")])
def test_a_wrong_key_or_model_scores_nothing(lab, server, fault):
    server.answer = lambda request: fault
    status, out, err = lab(f"run {server.flags} --out out")
    assert (status, out, lab.rows("out")) == (1, "", []) and "Traceback" not in err


@pytest.mark.slow
def test_episodes_wait_together_and_waiting_is_not_timed(lab, server, monkeypatch):
    monkeypatch.setattr("pce.experiments.runner.cores", lambda: 1)
    together = threading.Barrier(3, timeout=120)

    def answer(request):
        if len(server.requests) > 3:
            return "fine"
        together.wait()
        return Reply("fine", delay=2.5)

    server.answer = answer
    status, _, _ = lab(f"run {server.flags} --episodes 3 --time-limit 2 --out out")
    assert status == 0 and [row["error"] for row in lab.rows("out")] == [None] * 3


def test_tables_tell_cut_off_replies_from_malformed_ones_and_mark_the_agent(lab, server):
    def answer(request):
        return Reply("", "length") if prompt_of(request).startswith("choose 1") else "fine"

    server.answer = answer
    Path("study.yaml").write_text("notes: [The house is a grid.]")
    status, out, _ = lab(f"compare study.yaml {server.flags} --episodes 1 --out out")
    [record] = csv.DictReader(Path("out/report.csv").read_text().splitlines())
    assert status == 0 and (record["cut_off_share"], record["malformed_share"]) == ("0.5", "0.0")
    assert record["remarks"] == "100% of agent 1's decisions were fallbacks"
    files = [Path("out", name).read_text() for name in ("report.md", "report.tex")]
    for text in (out, lab("report out")[1], *files):
        assert "of agent 1's decisions" in text and "The house is a grid." in text
        assert "cut off" in text.lower() and "50.0" in text
    assert "(100%) were fallbacks: 2 cut off." in " ".join(lab(f"run {server.flags}")[1].split())


def test_fallbacks_are_shown_when_the_budget_allows_no_call(lab, server):
    status, out, _ = lab(f"run {server.flags} --set llm.budget=10 --out out")
    assert status == 0 and not server.requests
    assert "(100%) were fallbacks: 2 over budget." in " ".join(out.split())
    assert pce.report("out").records[0]["over_budget_share"] == 1


def test_a_forfeit_is_a_plain_failure_at_the_step_limit(lab, server):
    server.answer = lambda request: Reply("", "length") if len(server.requests) > 6 else "fine"
    line = f"run {server.flags} --set llm.fallback=fail --out out"
    status, out, _ = lab(line)
    [row] = lab.rows("out")
    assert (status, row["success"], row["steps"], row["error"]) == (0, False, 250, None)
    assert row["llm_calls"] == len(read_exchanges(Path("out", row["trace"]))) == 7
    assert "Agent 1 gave up in step 1" in out
    assert pce.report("out").records[0]["remarks"] == "gave up 1 of 1 episode"


def test_templates_are_found_beside_the_file_and_are_in_the_fingerprint(lab, server):
    Path("study/words").mkdir(parents=True)
    Path("study/plan.yaml").write_text("{episodes: 1, set: {llm.prompts: words}}")
    line = f"compare study/plan.yaml {server.flags} --out out --json"
    assert lab(line)[0] == 0
    Path("study/words/rules.txt").write_text("Be brief.")
    status, _, err = lab(line)
    assert status == 2 and "file words was" in err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--set cap.money=5", "has no prices"),
        ("--scheduler tcp://127.0.0.1:1", "bound by its server, so it stays on one machine"),
        ("--sweep cap.tokens=1,2", "it holds for the whole run"),
        ("--set llm.prompts=nowhere", "nowhere"),
    ],
)
def test_bad_input_is_refused_before_anything_is_sent_or_written(lab, server, flags, message):
    status, _, err = lab(f"compare {server.flags} {flags} --out out")
    assert status == 2 and message in err
    assert not server.requests and not Path("out").exists()


def test_a_dry_run_counts_and_neither_sends_nor_writes(lab, server):
    before = lab.files(".")
    status, out, _ = lab(f"run {server.flags} {PRICES} --episodes 50 --dry-run --out out")
    assert status == 0 and "50 episodes, 400 calls" in out and "money" in out and "How:" in out
    arms = {"model": {"team": TEAM, "set": server.settings}, "none": {"team": "greedy"}}
    model, none = estimate(arms=arms, episodes=10, repeats=2).records
    assert (model["llm_calls"], model["money"], none["llm_calls"]) == (20 * CALLS, None, 0)
    assert model["completion_tokens"] == pytest.approx(20 * CALLS * 10, rel=0.2)
    assert not server.requests and lab.files(".") == before


def test_an_episode_that_raises_keeps_the_count_of_its_calls(lab, server):
    Path("asker.py").write_text(
        ASKER.replace("return super()", "assert mind.observation.step < 1\n        return super()")
    )
    arms = f"compare {server.flags} --team greedy --episodes 1 --workers 1 --json"
    rows = [json.loads(line) for line in lab(arms)[1].splitlines()]
    [broken] = [row for row in rows if row["error"]]
    assert (broken["llm_calls"], tokens([broken])) == (6, 90)
    assert [share["llm_calls"] for share in broken["agents"]] == [4, 2]


def test_the_cap_binds_a_model_that_a_policy_makes_for_itself(server):
    class Private(pce.SubgoalPolicy):
        def choose(self, mind):
            pce.Model(self.context.settings.llm).ask("anything")

    with pytest.raises(pce.Halt, match="cap is reached"):
        pce.run_episode(team=Private, settings=server.settings | {"cap.tokens": 10})
    assert not server.requests


def test_a_run_is_not_resumed_with_another_server_from_the_environment(lab, server, monkeypatch):
    line = f"run --team {TEAM} --model m --workers 1 --out kept --episodes"
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert lab(f"{line} 1")[0] == 0
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/other")
    status, _, err = lab(f"{line} 2")
    assert status == 2 and "OPENAI_BASE_URL" in err


def test_the_model_can_be_swept_and_a_server_needs_one(lab, server):
    line = f"compare --team coela --base-url {server.url} --episodes 1 --set rules.max_steps=1"
    assert lab(f"{line} --sweep llm.model=a,b --workers 1")[0] == 0
    assert {request["model"] for request in server.requests} == {"a", "b"}
    status, _, err = lab(f"run --base-url {server.url}")
    assert status == 2 and "--model NAME" in err
