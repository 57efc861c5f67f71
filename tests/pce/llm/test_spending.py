"""A model has room to think, no cap is passed, and nothing that was paid for is lost."""

import errno
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import sensible
from pydantic import BaseModel
from server import Reply, error, thinking

import pce
from pce.clock import Halt
from pce.llm import cache, ledger
from pce.llm.model import BadReply

pytestmark = pytest.mark.usefixtures("waits")

PRICES = {"prompt_price": 100, "completion_price": 400}


class Count(BaseModel):
    n: int


def limits(server):
    return [request["max_tokens"] for request in server.requests]


@pytest.mark.parametrize("policy", ["pce", "coela"])
def test_a_model_that_thinks_for_1500_tokens_gives_no_fallback(serve, policy):
    server = serve(thinking(sensible.answer, 1500))
    settings = {"llm.model": "m", "llm.base_url": server.url, "rules.max_steps": 10}
    result = pce.run_episode(team=[policy] * 2, settings=settings)
    assert result.counts["decisions"] > 0 == result.fallbacks == result.counts.get("repairs", 0)


@pytest.mark.parametrize(
    "words",
    [
        "This model's maximum context length is 4096 tokens. However, you requested {all} tokens "
        "(2000 in the messages, {limit} in the completion).",
        "'max_tokens' or 'max_completion_tokens' is too large: {limit}. This model's maximum "
        "context length is 4096 tokens and your request has 2000 input tokens.",
        "This model's maximum context length is 4096 tokens. However, you requested {limit} output "
        "tokens and your prompt contains at least 1 input tokens.",
        "`inputs` tokens + `max_new_tokens` must be <= 4096. Given: 2000 and {limit}",
        "max_tokens is too large: {limit}. This model supports at most 2096 completion tokens.",
    ],
)
def test_a_server_with_little_room_gets_a_limit_that_fits(serve, words):
    def small(request):
        if (limit := request["max_tokens"]) > 2096:
            return error(400, words.format(limit=limit, all=limit + 2000))
        return thinking("hello", 1500)(request)

    server = serve(small)
    assert server.model().ask("one") == server.model().ask("two") == "hello"
    assert (limits(server).count(4800) == 1) == ("at most" in words)


def test_a_prompt_that_fits_with_no_limit_is_too_long(serve):
    server = serve(error(400, "Reduce the length of the messages or completion."))
    with pytest.raises(BadReply, match="too long"):
        server.model().ask("hi")
    assert limits(server)[-1] == 400


def test_the_default_limit_gives_way_to_a_budget_and_a_chosen_one_does_not(serve):
    server = serve(thinking("hello", 1500))
    model = server.model(budget=2500)
    assert model.ask("one") == "hello"
    for _ in range(2):
        with pytest.raises(BadReply) as bad:
            model.ask("two")
    assert bad.value.kind == "over_budget" and len(server.requests) == 2 and model.tokens <= 2500
    with pytest.raises(BadReply, match="budget"):
        server.model(budget=2500, max_tokens=3000).ask("one")


def test_a_dry_run_does_not_take_room_to_think_for_the_length_of_a_reply():
    def tokens(**limit):
        settings = {"llm": {"model": "m", **limit}, "rules.max_steps": 2}
        return pce.estimate(team="coela", episodes=1, settings=settings).total["completion_tokens"]

    assert tokens() == tokens(max_tokens=400) < tokens(max_tokens=800)


def test_a_small_cap_shortens_the_limit_but_never_a_reply(serve, reply_cache):
    with ledger.opened():
        assert serve("hello").model(cap={"tokens": 1000}).ask("hi") == "hello"
    server = serve(thinking("deep", 1500))
    with ledger.opened() as account, pytest.raises(Halt, match="the cap is reached"):
        server.model(cap={"tokens": 1000}).ask("hi")
    assert 400 < account.totals()["paid"]["tokens"] <= 1000
    with ledger.opened():
        model = server.model(cap={"tokens": 2800})
        assert model.ask("hi") == "deep"
        with pytest.raises(Halt, match="the cap is reached"):
            model.ask("more")
    assert len(server.requests) == 2  # the last would have been paid for in vain


@pytest.mark.parametrize("usage", [True, False])
@pytest.mark.parametrize("cap", [{"money": 8}, {"tokens": 30_000}, {"tokens": 3000}], ids=str)
def test_a_cap_is_never_passed_by_several_threads(serve, tmp_path, cap, usage):
    script = thinking("hello", 1500, usage)
    server = serve(script)

    def work(worker):
        with pytest.raises(Halt, match="the cap is reached"):
            for n in range(100):
                server.model(cap=cap, **PRICES).ask(f"{worker} {n}")

    with ledger.opened(tmp_path), ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    prompt, completion = map(sum, zip(*script.billed, strict=True))
    billed = {"tokens": prompt + completion, "money": (100 * prompt + 400 * completion) / 1e6}
    [(unit, limit)] = cap.items()
    assert limit / 5 < billed[unit] <= limit


@pytest.mark.parametrize(
    "reply",
    [
        Reply("hello", usage=False),
        Reply("hello", usage={"prompt_tokens": 5}),
        Reply("hello", usage={"prompt_tokens": 5, "completion_tokens": 0, "total_tokens": 5}),
        error(504),
    ],
)
def test_the_worst_case_is_counted_where_the_usage_is_unknown(serve, reply):
    with ledger.opened() as account, suppress(Halt):
        serve(reply).model(retries=0).ask("hi")
    assert not account.totals()["paid"] and account.totals()["unknown"]["tokens"] > 4800


def test_reasoning_that_is_counted_beside_the_completion_is_paid_for(serve):
    usage = {"prompt_tokens": 5, "completion_tokens": 2}
    usage["completion_tokens_details"] = {"reasoning_tokens": 90}
    model = serve(Reply("hello", usage=usage)).model()
    model.ask("hi")
    assert model.tokens == 97


def test_a_server_that_ignores_the_limit_is_reserved_for_by_what_it_did(serve, caplog):
    server = serve(Reply("hello", usage={"prompt_tokens": 5, "completion_tokens": 3000}))
    with ledger.opened(), pytest.raises(Halt, match="the cap is reached"):
        for n in range(9):
            server.model(cap={"tokens": 7000}, max_tokens=100).ask(str(n))
    assert server.completion_tokens == 6000 and "more than the reply limit" in caplog.text


def test_requests_that_were_turned_away_are_not_among_the_paid(serve, tmp_path):
    disguised = Reply(body={"error": {"code": 429, "message": "Slow down."}})
    server = serve(error(429), disguised, error(503), error(400, "no response_format"), {"n": 1})
    with ledger.opened(tmp_path) as account:
        server.model().ask("hi", schema=Count)
    tokens = server.prompt_tokens + server.completion_tokens
    assert account.summary() == f"Paid so far: 1 request, {tokens} tokens."
    path = tmp_path / "ledger.jsonl"
    assert path.read_text().count('"paid"') == 1
    path.write_text(path.read_text().replace('"free"', '"paid"'))  # as version 0.1.0 wrote them
    with ledger.opened(tmp_path) as older:
        assert older.summary() == account.summary()


@pytest.mark.parametrize("everywhere", [False, True])
def test_a_paid_reply_outlives_a_cache_that_cannot_take_it(
    serve, monkeypatch, tmp_path, reply_cache, caplog, everywhere
):
    def full(path, chunks, write=cache.replace_file):
        if everywhere or reply_cache in path.parents:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, chunks)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    server = serve("first", "second")
    with monkeypatch.context() as patch:
        patch.setattr(cache, "replace_file", full)
        assert server.model().ask("hi") == "first"
    assert "No space left" in caplog.text
    assert server.model().ask("hi") == ("second" if everywhere else "first")
    assert len(list(reply_cache.rglob("*.json"))) == 1 and not list(tmp_path.rglob("*.json"))


def test_a_reply_that_came_whole_outlives_its_connection(serve):
    server = serve(Reply("first", headers={"Content-Length": 9999}), "second")
    assert server.model().ask("hi") == "first"


def as_released(folder):
    for path in folder.rglob("*.json"):
        entry = json.loads(path.read_text())
        entry["reply"].pop("reading")
        path.write_text(json.dumps(entry))


def test_replies_under_the_released_limit_replay_as_they_were_read(serve, reply_cache):
    def outcomes(**settings):
        model, seen = server.model(budget=3000, **settings), []
        for limit in (None, 1000, None):
            try:
                seen.append(model.ask("hi", schema=Count, max_tokens=limit).n)
            except BadReply as bad:
                seen.append(bad.kind)
        return seen

    server = serve({"n": 1}, '{"n": 2,}', Reply("", "length"), {"n": 3})
    assert outcomes(max_tokens=400) == [1, 2, "cut_off"]
    as_released(reply_cache)
    assert outcomes(cache="replay") == [1, "malformed", "cut_off"]
    assert outcomes() == outcomes(cache="replay") == [1, "malformed", 3]
    assert len(server.requests) == 4
