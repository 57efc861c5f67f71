"""Passing faults are tried again, lasting ones stop the run, and keys stay secret."""

import socket
import time
from email.utils import formatdate

import pytest
from pydantic import BaseModel
from server import Reply, error

from pce.clock import Halt
from pce.llm import http
from pce.llm.model import Model
from pce.llm.settings import ModelSettings
from pce.llm.usage import Usage

pytestmark = pytest.mark.usefixtures("waits")

KEY = "sk-made-up-0123456789abcdef"
JUNK = [
    Reply(drop=True),
    Reply(body="<html>Log in</html>", headers={"Content-Type": "text/html"}),
    Reply(body='{"choices": ['),
    Reply(body="{", headers={"Content-Length": 99}),
    Reply(body="{}", headers={"Content-Encoding": "gzip"}),
    Reply(body=b"\xff\xfe"),
    Reply(body="[" * 100_000),
    Reply(body=" " * 9_000_000),
    Reply(body={"choices": []}),
    Reply(body={"choices": None}),
    Reply(body={"choices": [{"message": "hi"}]}),
    Reply(body={"error": {"code": 502, "message": "upstream"}}),
    Reply(body=[]),
]


class Count(BaseModel):
    n: int


def formats(server):
    return [request.get("response_format", {}).get("type") for request in server.requests]


@pytest.mark.parametrize("status", [408, 409, 429, 500, 502, 503])
def test_a_passing_error_is_tried_again_and_costs_nothing(serve, bills, status):
    model = serve(error(status), "hello").model()
    assert model.ask("hi") == "hello"
    assert model.usage["policy"]["llm_calls"] == 1
    assert bills[0].settled == Usage()


@pytest.mark.parametrize("junk", JUNK)
def test_junk_is_tried_again_and_may_have_been_charged(serve, bills, junk):
    assert serve(junk, "hello").model().ask("hi") == "hello"
    assert bills[0].settled is None


@pytest.mark.parametrize(
    "body", ["[" * 100_000, b"\xff", {"error": None}, [{"error": 1}], ""], ids=range(5)
)
def test_an_error_of_any_form_ends_in_one_short_message(serve, body):
    with pytest.raises(Halt, match="status 400") as halt:
        serve(Reply(status=400, body=body)).model().ask("hi")
    assert len(str(halt.value)) < 600


def test_a_slow_server_is_given_up_on(serve, bills):
    with pytest.raises(Halt, match=r"2 tries.*llm\.timeout"):
        serve(Reply("late", delay=30)).model(timeout=0.1, retries=1).ask("hi")
    assert [bill.settled for bill in bills] == [None, None]


def test_tries_are_bounded_and_the_waits_grow(serve, waits, reply_cache):
    server = serve(error(503, "overloaded"))
    with pytest.raises(Halt, match=r"4 tries: status 503, overloaded.*llm\.retries"):
        server.model(retries=3).ask("hi")
    assert len(server.requests) == 4
    assert waits == pytest.approx([0.5, 1, 2], rel=0.26)
    assert not list(reply_cache.rglob("*.json"))


def test_retry_after_is_obeyed_in_each_of_its_forms(serve, waits):
    asked = [{"retry_after": 7}, {"retry_after_ms": 250}, {"retry_after": "soon"}]
    asked.append({"retry_after": formatdate(time.time() + 60, usegmt=True)})
    serve(*(error(429, **headers) for headers in asked), "hello").model().ask("hi")
    assert waits[:2] == [7, 0.25]
    assert waits[2] <= 2 < 40 < waits[3] <= 60


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (error(401), "key is refused.*OPENAI_API_KEY"),
        (error(403), "key is refused"),
        (error(404, code="model_not_found"), "'small' is not found.*--model"),
        (error(400, "The model `small` does not exist"), "'small' is not found"),
        (error(429, "Reworded.", code="insufficient_quota"), "quota is exhausted"),
        (error(402), "quota is exhausted"),
        (Reply(body={"error": {"code": 402, "message": "Pay."}}), "quota is exhausted"),
        (error(429, retry_after=3600), "wait of 3600 s"),
        (error(400, "Unsupported value.", param="temperature"), r"Change llm\.temperature"),
        (error(400, "Unrecognized argument: top_k"), r"llm\.extra\.top_k"),
        (error(400, "max_tokens is too large"), r"Change llm\.max_tokens"),
    ],
)
def test_a_lasting_fault_stops_the_run_at_once_with_its_fix(serve, reply, message):
    server = serve(reply)
    model = server.model(temperature=0, extra={"top_k": 5})
    with pytest.raises(Halt, match=message):
        model.ask("hi", schema=Count)
    assert len(server.requests) == 1
    assert (model.usage, model.exchanges) == ({}, [])


def test_a_dead_server_stops_the_run_in_seconds_at_no_cost(waits, bills):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        with pytest.raises(Halt, match=f"cannot reach {url}.*--base-url"):
            Model({"model": "small", "base_url": url}).ask("hi")
    assert sum(waits) < 2
    assert {bill.settled for bill in bills} == {Usage()}


def test_a_reasoning_model_gets_its_limit_under_the_name_it_wants(serve):
    refusal = error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    server = serve(lambda request: refusal if "max_tokens" in request else "hello")
    server.model().ask("one")
    server.model().ask("two")
    assert [r.get("max_completion_tokens") for r in server.requests] == [None, 4800, 4800]
    with pytest.raises(Halt, match="max_tokens_field"):
        server.model(max_tokens_field="max_tokens").ask("three")


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "This response_format is not supported."),
        error(422, "No."),
        error(500, "1 validation error: ('body', 'response_format', 'type')"),
        error(500, "Internal Server Error"),
    ],
)
@pytest.mark.parametrize("accepted", ["json_object", None])
def test_the_format_steps_down_until_one_works_and_stays_there(serve, refusal, accepted):
    server = serve(lambda request: {"n": 1} if formats(server)[-1] == accepted else refusal)
    assert server.model(retries=0).ask("one", schema=Count).n == 1
    tried = ["json_schema", "json_object", None][: 2 if accepted else 3]
    assert formats(server) == tried
    server.model().ask("two", schema=Count)
    assert formats(server) == [*tried, accepted]


@pytest.mark.parametrize("fault", [error(500), error(400, "Invalid schema for response_format")])
def test_one_hiccup_or_one_odd_schema_does_not_end_the_use_of_schemas(serve, fault):
    server = serve(fault, {"n": 1})
    server.model().ask("one", schema=Count)
    server.model().ask("two", schema=Count)
    assert formats(server)[-1] == "json_schema"


def test_a_format_that_the_user_chose_is_not_changed(serve):
    with pytest.raises(Halt, match=r"llm\.reply_format"):
        serve(error(400, "bad response_format")).model(reply_format="schema").ask("a", schema=Count)


def test_the_usual_variables_work_and_a_member_can_have_its_own_key(serve, monkeypatch):
    server = serve("hello")
    variables = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": KEY, "OPENAI_ORG_ID": "lab"}
    for name, value in (variables | {"OTHER_KEY": "second\n"}).items():
        monkeypatch.setenv(name, value)
    server.model(base_url=None).ask("one")
    server.model(key_env="OTHER_KEY").ask("two")
    assert [h["authorization"] for h in server.headers] == [f"Bearer {KEY}", "Bearer second"]
    assert server.headers[0]["openai-organization"] == "lab"


def test_openai_needs_a_key():
    settings = ModelSettings(model="small")
    with pytest.raises(Halt, match="OPENAI_API_KEY is not set"):
        http.key_of(settings, http.address_of(settings))


@pytest.mark.parametrize("value", ["", "hunter2\nmore", "hunter2é"])
def test_a_named_key_that_is_missing_or_broken_is_noticed_before_any_request(
    serve, monkeypatch, value
):
    monkeypatch.setenv("OTHER_KEY", value)
    server = serve("hello")
    with pytest.raises(Halt, match="OTHER_KEY") as halt:
        server.model(key_env="OTHER_KEY").ask("hi")
    assert not server.requests
    assert "hunter2" not in str(halt.value)


def test_a_password_in_the_address_variable_is_refused_unrepeated(serve, monkeypatch):
    server = serve("hello")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url.replace("//", "//me:hunter2@"))
    with pytest.raises(Halt, match=r"OPENAI_BASE_URL.*no password") as halt:
        server.model(base_url=None).ask("hi")
    assert "hunter2" not in str(halt.value)


@pytest.mark.parametrize(
    "echo",
    [error(401, f"Bad: {KEY}"), error(401, f"Bad: {KEY[:8]}****cdef"), Reply(body=f"<p>{KEY}</p>")],
)
def test_a_key_that_the_server_echoes_is_never_shown_or_stored(
    serve, monkeypatch, reply_cache, echo
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    model = serve(f"Your key is {KEY}", echo).model(retries=0)
    assert model.ask("one") == "Your key is ***"
    with pytest.raises(Halt) as halt:
        model.ask("two")
    assert halt.value.__context__ is None
    stored = [path.read_text() for path in reply_cache.rglob("*.json")]
    assert KEY[:8] not in f"{halt.value} {vars(model)} {stored}"
