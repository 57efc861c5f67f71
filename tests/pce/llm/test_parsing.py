"""Whatever a model writes becomes a valid value or a `BadReply`."""

import json
import math
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, field_validator
from server import Reply, error

from pce.llm import parsing
from pce.llm.model import BadReply
from pce.llm.schemas import json_schema


class Choice(BaseModel):
    option: Literal["open Fridge", "wait"]
    gain: float = 0.5
    why: str = ""
    then: "list[Choice] | None" = None

    @field_validator("gain")
    @classmethod
    def _not_negative(cls, gain):
        if gain < 0:
            raise ValueError("a gain is never negative")
        return gain


GOOD = '{"option": "open Fridge"}'
DRAFT = '{"option": "wait"}'


def bad_reply(server, schema=Choice):
    model = server.model()
    with pytest.raises(BadReply) as raised:
        model.ask("hi", schema=schema)
    assert len(server.requests) == model.usage["policy"]["llm_calls"] == 1
    assert model.exchanges[0]["problem"] == raised.value.problem
    return raised.value


@pytest.mark.parametrize(
    "content",
    [
        f"```json\n{GOOD}\n```",
        f'Sure {{friend}}, "here: {GOOD} Anything else? {{}}',
        f"The form is {DRAFT}. My answer: {GOOD}",
        '{"OPTION": " Open fridge", "mood": "}"}',
        f"<think>{DRAFT}</think>{GOOD}",
        f"{GOOD}<think>or {DRAFT}",
        f"{DRAFT}</think>{GOOD}",
        [{"type": "text", "text": GOOD}],
        Reply(GOOD + "\n" * 99, "length"),
    ],
)
def test_an_answer_is_found_in_what_surrounds_it(serve, content):
    assert serve(content).model().ask("hi", schema=Choice) == Choice(option="open Fridge")


def test_letter_case_is_mended_at_any_depth_and_free_text_keeps_its_own(serve):
    server = serve({"option": "wait", "why": "WAIT", "Then": [{"Option": "WAIT"}]})
    choice = server.model().ask("hi", schema=Choice)
    assert (choice.why, choice.then[0].option) == ("WAIT", "wait")


@pytest.mark.parametrize(
    "reply",
    [
        Reply("yes", message={"reasoning": "hmm"}),
        Reply("yes", message={"reasoning_content": "hmm", "refusal": None}),
        "<think>hmm</think>\nyes",
    ],
)
def test_reasoning_is_kept_apart_from_the_answer(serve, reply):
    model = serve(reply).model()
    assert model.ask("hi") == "yes"
    assert model.exchanges[0]["reasoning"] == "hmm"


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (None, "empty"),
        (f"<think>{GOOD}", "empty"),
        ("__import__('os').abort()", "no JSON object"),
        ('{"option": "wait",, "then": [' + GOOD + "]}", "not valid"),
        ('{"option": "fly"}', 'option: "fly" is not on offer'),
        ('{"option": "wait", "gain": -1}', "gain: a gain is never negative"),
        ('{"option": "wait", "gain": NaN}', "not a usable number"),
        ('{"option": "wait", "gain": "nan"}', "not a usable number"),
        ('{"option": "wait", "gain": 1e999}', "not a usable number"),
        ('{"option": "wait", "gain": ' + "9" * 9999 + "}", "not a usable number"),
        ('{"option": ' + "[" * 50_000, "too deeply"),
        ('{"' * 50_000, "too deeply"),
        ('{"option": "wait", "then": [' + "1," * 9999 + "1]}", "then[0]"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_malformed_reply_is_told_its_problem_in_a_line(serve, content, problem):
    bad = bad_reply(serve(content))
    assert bad.kind == "malformed"
    assert problem in bad.problem
    assert len(bad.problem) < 300
    assert "\n" not in bad.problem


def test_a_cut_off_reply_is_not_taken_for_a_part_of_itself(serve):
    text = '{"option": "wait", "then": [' + GOOD
    bad = bad_reply(serve(Reply(text, "length")))
    assert (bad.kind, bad.text) == ("cut_off", text)


def test_cut_off_free_text_is_still_of_use(serve):
    assert serve(Reply("I would", "length")).model().ask("hi") == "I would"


def test_reasoning_that_uses_up_the_limit_is_cut_off_and_paid_for(serve, bills):
    usage = {"prompt_tokens": 9, "completion_tokens": 400}
    assert bad_reply(serve(Reply(None, "length", usage)), schema=None).kind == "cut_off"
    assert bills[0].settled.completion == 400


@pytest.mark.parametrize(
    "reply",
    [
        Reply(None, message={"refusal": "I cannot."}),
        Reply(None, "content_filter"),
        error(400, "The prompt was filtered.", code="content_filter"),
    ],
)
def test_a_refusal_is_told_from_a_malformed_reply(serve, reply):
    assert bad_reply(serve(reply)).kind == "refused"


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "Too many.", code="context_length_exceeded"),
        error(400, "request (5000 tokens) exceeds the available context size (4096)", code=400),
        error(400, "This model's maximum context length is 4096 tokens."),
        Reply(status=413, body="<html>Too large</html>"),
    ],
)
def test_a_prompt_that_is_too_long_is_a_bad_reply_with_a_warning(serve, reply, caplog):
    assert bad_reply(serve(reply)).kind == "too_long"
    assert "larger context" in caplog.text


def test_surrogates_and_control_characters_are_dropped(serve):
    model = serve('{"option": "wait", "why": "a\ud800\x1b\\ud800\\u0000\né"}').model()
    assert model.ask("hi\ud800", schema=Choice).why == "a\né"
    json.dumps(model.exchanges, ensure_ascii=False).encode()


WORDS = st.sampled_from(["option", "OPTION", "gain", "why", "then", "wait", "inf", "\ud800"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)
PIECES = (
    st.dictionaries(WORDS, VALUES, max_size=3).map(lambda d: json.dumps({"option": "wait"} | d))
    | st.sampled_from([*'{}[]",:\\', '{"', "```", "<think>", "</think>"])
    | st.text(max_size=4)
)


@settings(max_examples=200)
@given(st.lists(PIECES, max_size=5).map("".join), st.sampled_from(["stop", "length"]))
def test_any_text_gives_a_sound_value_or_a_bad_reply(text, finish):
    answer, _ = parsing.split_thoughts(parsing.clean(text))
    try:
        choice = parsing.read(parsing.Reply(answer, finish), Choice, json_schema(Choice))
    except BadReply as bad:
        assert 0 < len(bad.problem.encode()) < 1200
    else:
        assert math.isfinite(choice.gain)
        choice.model_dump_json()
