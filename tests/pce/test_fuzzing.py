"""Whatever a trace or a model's reply holds, nothing but our own errors comes out."""

import gzip
import json
from contextlib import suppress

import pytest
from damage import damaged
from houses import flat
from hypothesis import given
from hypothesis import strategies as st

import pce
from pce.llm import parsing
from pce.llm.schemas import json_schema
from pce.reasoning.reply_schemas import quick_schema, scores_schema, tree_schema

SPLIT = {"assumption": "it is there", "check": "none", "if_true": "wait", "if_false": "say"}
REPLIES = [
    (
        tree_schema(["wait", "say"], ["wait"], 3),
        SPLIT | {"if_true": SPLIT | {"assumption": "so"}, "message": "hi"},
    ),
    (scores_schema(2), {"scores": [{"likelihood": 5, "gain": 7}, {"likelihood": 0, "gain": 100}]}),
    (quick_schema(["wait", "say"]), SPLIT | {"confidence": 70, "think_more": False}),
]
SCHEMAS = {model: json_schema(model) for model, _ in REPLIES}
PATCHES = st.text(max_size=4) | st.sampled_from(
    ['"', "{", "}", "[" * 99, "\\ud800", "<think>", "1e999"]
)


def read(text, model):
    answer, _ = parsing.split_thoughts(parsing.clean(text))
    return parsing.read(parsing.Reply(answer, "stop"), model, SCHEMAS[model])


@pytest.mark.parametrize(("model", "reply"), REPLIES, ids=["tree", "scores", "quick"])
@given(st.data(), st.integers(0, 300), st.integers(0, 3), PATCHES)
def test_a_damaged_reply_is_valid_or_a_bad_reply(model, reply, choices, start, cut, patch):
    whole = json.dumps(reply)
    assert isinstance(read(whole, model), model)
    start %= len(whole)
    for text in (json.dumps(damaged(reply, choices)), whole[:start] + patch + whole[start + cut :]):
        try:
            assert model.model_validate_json(read(text, model).model_dump_json())
        except pce.BadReply as bad:
            assert bad.problem.isprintable() and 0 < len(bad.problem) < 1200


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    result = pce.run_episode(scenario=flat(), comm="always", settings={"rules.max_steps": 3})
    return json.loads(gzip.decompress(result.trace.to_bytes())), tmp_path_factory.mktemp("traces")


@given(st.data(), st.sampled_from([".html", ".svg", ".gif"]))
def test_a_damaged_trace_is_shown_or_refused(trace, choices, ending):
    data, folder = trace
    kept = choices.draw(st.booleans())  # or most of the damage would land in the settings
    broken = damaged(data | {"settings": []} if kept else data, choices)
    (folder / "trace.json").write_text(
        json.dumps(broken | ({"settings": data["settings"]} if kept else {}))
    )
    out = folder / f"out{ending}"
    out.unlink(missing_ok=True)
    with suppress(pce.InputError):
        pce.view(folder / "trace.json", out=out)
        assert out.stat().st_size > 0
