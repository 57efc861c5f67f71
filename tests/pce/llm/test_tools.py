"""Tool calls, against the scripted server."""

import json
from pathlib import Path
from typing import Literal

import pytest
from houses import flat
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field
from server import Reply, Server, error, in_turn, prompt_of

import pce
from pce.llm import parsing
from pce.llm.dry_run import dry_running
from pce.llm.ledger import Cap
from pce.llm.tools import read_call

TOOL_USER = f"{Path(__file__).parents[3]}/examples/tool_user.py:ToolUser"


class Walk(BaseModel):
    """Walk to a room."""

    room: Literal["kitchen", "hall"]
    pace: int = Field(1, ge=1)


class Rest(BaseModel):
    """Do nothing."""


TOOLS = [Walk, Rest]
CALL = '{"name": "Walk", "arguments": {"room": "hall"}}'


def calling(name, arguments, finish_reason="tool_calls"):
    calls = [{"id": "x", "type": "function", "function": {"name": name, "arguments": arguments}}]
    return Reply(None, finish_reason, message={"tool_calls": calls})


WALKING = calling("Walk", '{"room": "hall"}')


def model_of(server, cap=None, **settings):
    return pce.Model({"model": "m", "base_url": server.url, **settings}, cap=cap)


def test_a_call_is_cached_by_its_tools_and_counted():
    with Server(lambda request: WALKING) as server:
        for cache in ("on", "on", "replay"):
            model = model_of(server, cache=cache)
            assert model.ask("Go.", tools=TOOLS) == Walk(room="hall")
            assert model.tokens == server.prompt_tokens + server.completion_tokens
            assert "tool_calls_in_text" not in model.usage["policy"]
        [request] = server.requests
        model_of(server).ask("Go.", tools=[Walk])
    assert len(server.requests) == 2 and request["tool_choice"] == "required"
    walk = request["tools"][0]["function"]
    assert (walk["name"], walk["description"]) == ("Walk", "Walk to a room.")
    assert walk["parameters"]["properties"]["room"]["enum"] == ["kitchen", "hall"]


def test_the_tools_count_toward_a_cap_and_a_dry_run():
    with Server(lambda request: "hello") as server:
        model = model_of(server, Cap(tokens=600), max_tokens=10)
        with pytest.raises(pce.Halt, match="the cap is reached"):
            model.ask("Go.", tools=TOOLS)
        assert model.ask("Go.") == "hello"
        with dry_running():
            assert isinstance(model.ask("Go.", tools=TOOLS, stage="dry"), Walk)
    assert len(server.requests) == 1 and model.usage["dry"]["prompt_tokens"] > 100


@pytest.mark.parametrize(
    "text",
    [
        f"<tool_call>\n{CALL}\n</tool_call>",
        f'<tool_call>{CALL}</tool_call><tool_call>{{"name": "Rest"}}</tool_call>',
        f'<think>{{"name": "Rest"}}</think>I will walk.\n```json\n{CALL}\n```',
        f"[TOOL_CALLS][{CALL}]",
        '<|python_tag|>{"name": "walk", "parameters": {"room": "Hall",}}',
        json.dumps({"function": {"name": "Walk", "arguments": '{"room": "hall"}'}}),
    ],
)
def test_a_call_that_arrives_as_text_is_read_and_counted(text):
    with Server(lambda request: text) as server:
        model = model_of(server)
        assert model.ask("Go.", tools=TOOLS) == Walk(room="hall")
    assert model.usage["policy"]["tool_calls_in_text"] == 1


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        ("I walk to the hall.", "malformed", "calls no tool. Call one of: Walk, Rest"),
        (calling("Fly", "{}"), "malformed", 'no tool "Fly"'),
        (calling("Walk", '{"room": "attic"}'), "malformed", '"attic" is not on offer'),
        (calling("Walk", '{"room": "hall", "pace": 0}'), "malformed", "pace"),
        (calling("Walk", '{"room": "ha', "length"), "cut_off", "cut off"),
        (calling("Rest", "", "content_filter"), "refused", "refused"),
        (Reply(f"Perhaps {CALL}, or", "length"), "cut_off", "cut off"),
        (Reply(None, "tool_calls", message={"tool_calls": [7]}), "malformed", "empty"),
    ],
)
def test_an_unusable_call_is_a_bad_reply_that_says_why(reply, kind, words):
    with Server(lambda request: reply) as server, pytest.raises(pce.BadReply, match=words) as bad:
        model_of(server).ask("Go.", tools=TOOLS)
    assert bad.value.kind == kind


PIECES = ["<tool_call>", "{", "}", "[", "]", '"name":', '"Walk"', '"arguments":', ",", "1", CALL]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_a_call_or_a_bad_reply(text):
    try:
        assert read_call(parsing.Reply(text, "stop"), TOOLS) == Walk(room="hall")
    except pce.BadReply as bad:
        assert bad.kind == "malformed"


def test_results_go_back_in_the_servers_own_form_or_in_words_if_it_refuses_tools():
    result = {"role": "tool", "call": Walk(room="hall"), "content": "You are there."}
    messages = [{"role": "user", "content": "Go."}, result]
    refusal = error(500, "tools param requires --jinja flag")
    with Server(in_turn(calling("Rest", ""), refusal, '{"name": "Rest"}')) as server:
        model = model_of(server)
        assert [model.ask(messages, tools=TOOLS) for _ in range(3)] == [Rest()] * 3
    assert ["tools" in request for request in server.requests] == [True, True, False, False]
    _, call, answer = server.requests[0]["messages"]
    [made] = call["tool_calls"]
    assert json.loads(made["function"]["arguments"]) == {"room": "hall", "pace": 1}
    assert answer == {"role": "tool", "content": "You are there.", "tool_call_id": made["id"]}
    assert all(words in prompt_of(server.requests[-1]) for words in ("are there", "Walk to a room"))


@pytest.mark.parametrize(
    "how",
    [{"tools": []}, {"tools": Walk}, {"tools": [Walk, Walk]}, {"tools": TOOLS, "schema": Walk}],
)
def test_tools_that_cannot_be_offered_are_refused(how):
    with Server(lambda request: "") as server, pytest.raises(pce.InputError, match="ask: "):
        model_of(server).ask("Go.", **how)


def recalls_and_takes(request):
    if request["messages"][-1]["role"] != "tool":
        return calling("Recall", '{"word": "plate"}')
    option = request["tools"][0]["function"]["parameters"]["properties"]["option"]
    return calling("Take", json.dumps({"option": option.get("enum", [option.get("const")])[0]}))


@pytest.mark.parametrize("answer", [recalls_and_takes, lambda request: "No tools for me."])
def test_the_example_acts_by_tools_or_counts_its_fallbacks(answer):
    with Server(answer) as server:
        settings = {"llm.model": "m", "llm.base_url": server.url}
        result = pce.run_episode(scenario=flat(), team=[TOOL_USER], settings=settings)
    decisions = result.counts["decisions"]
    expected = (2 * decisions, 0) if answer is recalls_and_takes else (decisions, decisions)
    assert result.success and decisions and (result.llm_calls, result.fallbacks) == expected
