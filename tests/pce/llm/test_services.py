"""Each service's own ways of answering are taken for what they mean."""

import json

import pytest
from pydantic import BaseModel, Field
from server import Reply, Server, error

from pce.clock import Halt
from pce.llm import http
from pce.llm.model import BadReply

pytestmark = pytest.mark.usefixtures("waits")

CROWDED = error(500, "Context size has been exceeded.", code=500)
USED_UP = "Could not finish the message because max_tokens or model output limit was reached."
CAUSE = "the moon is full"


class Count(BaseModel):
    n: int
    words: list[str] | None = None


class Scores(BaseModel):
    minimum: list[int] = Field(min_length=2)  # a field may have the name of a bound
    gain: int = Field(ge=0, le=100)


def fault(status, message="Provider returned error", http_status=None, **fields):
    body = {"error": {"code": status, "message": message, **fields}}
    return Reply(status=http_status or status, body=body)


def ended(reason):
    return Reply(body={"choices": [{"finish_reason": reason}]})


def kind_of(model, schema=Count):
    with pytest.raises(BadReply) as bad:
        model.ask("hi", schema=schema)
    return bad.value.kind


def test_a_context_that_other_requests_filled_is_tried_again_and_never_stored(serve, reply_cache):
    server = serve(*[CROWDED] * 3, {"n": 1})
    with pytest.raises(Halt, match=r"2 tries.*-np 1"):
        server.model(retries=1).ask("hi", schema=Count)
    assert not list(reply_cache.rglob("*.json"))
    assert server.model().ask("hi", schema=Count).n == 1
    assert server.requests == [server.requests[0]] * 4
    too_long = fault(500, "Context size has been exceeded.", type="exceed_context_size_error")
    assert kind_of(serve(too_long).model()) == "too_long"


@pytest.mark.parametrize(
    "reply", [error(400, USED_UP), Reply("", "MAX_TOKENS"), Reply("{", "model_length")]
)
def test_a_limit_that_was_used_up_is_a_cut_off_reply_that_names_the_setting(
    serve, caplog, bills, reply
):
    assert kind_of(serve(reply).model()) == "cut_off"
    assert "Raise llm.max_tokens" in caplog.text
    assert (bills[0].settled is None) == (reply.status == 400)


@pytest.mark.parametrize(
    "reply",
    [
        ended("content_filter: PROHIBITED_CONTENT"),
        ended("SAFETY"),
        Reply("", "RECITATION"),
        Reply("", "refusal"),
        Reply(body={"promptFeedback": {"blockReason": "OTHER"}}),
        fault(403, "m requires moderation on X. Your input was flagged."),
        fault(403, "Forbidden", metadata={"reasons": ["violence"], "flagged_input": "a knife"}),
        fault(403, "m requires moderation on X.", http_status=200),
    ],
)
def test_a_refused_prompt_is_counted_and_the_next_is_answered(serve, reply):
    model = serve(reply, {"n": 1}).model()
    assert kind_of(model) == "refused"
    assert model.ask("other", schema=Count).n == 1


@pytest.mark.parametrize("status", [402, 200])
def test_too_much_in_flight_is_waited_for(serve, waits, status):
    busy = fault(402, "Too much is in flight.", http_status=status)
    busy.headers["Retry-After"] = 3
    assert serve(busy, "hello").model().ask("hi") == "hello"
    assert waits == [3]


@pytest.mark.parametrize(
    "reply",
    [
        fault(400, metadata={"raw": CAUSE}),
        fault(400, metadata={"raw": json.dumps({"id": "x" * 900, "error": {"message": CAUSE}})}),
        fault(400, "Bland. " * 999, metadata={"raw": {"error": {"message": CAUSE}}}),
        fault(502, http_status=200, metadata={"raw": CAUSE}),
        fault(400, "Traceback line. " * 999 + CAUSE),
        Reply(status=400, body=[{"id": "x" * 900, "error": {"message": CAUSE}, "z": "x" * 900}]),
        Reply(status=400, body={"input": "x" * 900, "detail": CAUSE, "z": "x" * 900}),
        Reply(status=400, body=f"<html><style>{'p {} ' * 9999}</style>{CAUSE}{'<br>' * 999}"),
        Reply(status=400, body={"error": {"message": CAUSE}}, headers={"Content-Length": 999}),
        Reply(body={"id": "x" * 900, "choices": [{"error": {"message": CAUSE}}], "z": "x" * 900}),
    ],
)
def test_the_cause_of_an_error_is_shown_wherever_it_stands(serve, reply):
    with pytest.raises(Halt, match=CAUSE) as halt:
        serve(reply).model(retries=0).ask("hi")
    assert len(str(halt.value)) < 700


def test_the_body_of_an_error_is_read_only_so_far_and_still_gives_its_cause(serve):
    start = f'{{"error": {{"code": "insufficient_quota", "message": "{CAUSE}", "more": "'
    server = serve(Reply(status=429, body=start, endless=True))
    with pytest.raises(Halt, match=f"quota is exhausted.*{CAUSE}"):
        server.model().ask("hi")
    assert server.padding < 50_000_000


def test_a_redirection_is_followed_without_reading_its_body(serve):
    server = serve(Reply(status=307, body="", headers={"Location": "/v2"}, endless=True), "hello")
    assert server.model().ask("hi") == "hello"
    assert server.paths[1] == "/v2" and server.padding < 50_000_000


def test_a_credit_that_is_spent_is_told_from_a_bad_format(serve):
    server = serve(error(400, "Your credit balance is too low to access the API."))
    with pytest.raises(Halt, match="quota is exhausted"):
        server.model().ask("hi", schema=Count)
    assert len(server.requests) == 1


@pytest.mark.parametrize("reply_format", ["auto", "schema"])
def test_bounds_that_a_server_refuses_are_left_out_from_then_on_and_checked_here(
    serve, reply_format
):
    answers = [{"minimum": [1, 2], "gain": 7}, {"minimum": [1, 2], "gain": 101}]

    def claude(request):
        if '"maximum"' in json.dumps(request["response_format"]["json_schema"]):
            return error(400, "schema: For 'integer' type, property 'maximum' is not supported")
        return answers.pop(0)

    server = serve(claude)
    assert server.model(reply_format=reply_format).ask("one", schema=Scores).gain == 7
    assert kind_of(server.model(reply_format=reply_format), Scores) == "malformed"
    assert len(server.requests) == 3
    assert server.requests[2]["response_format"]["json_schema"]["schema"]["properties"] == {
        "minimum": {"type": "array", "items": {"type": "integer"}, "description": "(minItems: 2)"},
        "gain": {"type": "integer", "description": "(minimum: 0, maximum: 100)"},
    }


@pytest.mark.parametrize(
    "content",
    [
        '{"n": 1, "words": ["a,]", "// True",\n],\n}',
        '{"n": 1, // the count\n "words": /* two */ ["a,]", "// True"], "sure": True}',
        'I could say {"n": 2}.\n</think>\n{"n": 1, "words": ["a,]", "// True"],}',
        'It starts {"n": and so on. Say "one.\n\n{"n": 1, "words": ["a,]", "// True"]}',
    ],
)
def test_a_slip_that_leaves_no_doubt_needs_no_repair(serve, content):
    assert serve(content).model().ask("hi", schema=Count) == Count(n=1, words=["a,]", "// True"])


@pytest.mark.parametrize(
    "content",
    [
        "[THINK]hmm[/THINK]yes",
        "<thought>hmm</thought>yes",
        "hmm</seed:think>yes",
        "◁think▷hmm◁/think▷yes",
        "<|channel|>analysis<|message|>hmm<|channel|>final<|message|>yes",
        [{"type": "reasoning", "text": "hmm"}, {"type": "text", "text": "yes"}],
    ],
)
def test_thoughts_are_kept_apart_in_each_models_own_marks(serve, content):
    model = serve(content).model()
    assert (model.ask("hi"), model.exchanges[0]["reasoning"]) == ("yes", "hmm")


def test_a_draft_among_thoughts_that_were_cut_off_is_no_answer(serve):
    assert kind_of(serve(Reply('Perhaps {"n": 2}. But wait,', "length")).model()) == "cut_off"


def test_a_part_of_an_unfinished_answer_is_no_answer(serve):
    assert kind_of(serve('{"n": 1, "parts": [{"n": 2}').model()) == "malformed"


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "http_proxy", "ALL_PROXY"])
def test_a_server_on_this_machine_is_asked_without_a_proxy(serve, monkeypatch, variable):
    for name in ("NO_PROXY", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.lower(), raising=False)
    monkeypatch.setattr(http, "_connections", http._connections.__wrapped__)
    with Server(lambda request: "from the proxy") as proxy:
        monkeypatch.setenv(variable, proxy.url.removesuffix("/v1"))
        assert serve("direct").model().ask("hi") == "direct"


def test_this_machine_is_known_by_each_of_its_names():
    here = ["localhost", "LOCALHOST.", "llm.localhost", "127.0.0.2", "[::1]", "0.0.0.0"]
    elsewhere = ["localhost.example", "127.0.0.1.example", "192.0.2.1"]
    assert [h for h in here + elsewhere if http.is_this_machine(f"http://{h}:80/v1")] == here
