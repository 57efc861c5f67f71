"""What a model is sent, and what is counted."""

import copy
import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import BaseModel, RootModel
from server import Reply, error, prompt_of

import pce
from pce import clock
from pce.envs.errors import InputError
from pce.llm.model import BadReply, Model
from pce.llm.settings import INCIDENTAL, ModelSettings
from pce.settings import settings_from


class Book(BaseModel):
    title: str
    pages: int = 1


class Shelf(BaseModel):
    books: list[Book]


def test_settings_that_are_left_out_are_not_sent(serve):
    server = serve("hello")
    assert server.model().ask("hi") == "hello"
    messages = [{"role": "user", "content": "hi"}]
    assert server.requests == [{"model": "small", "messages": messages, "max_tokens": 4800}]
    assert server.paths == ["/v1/chat/completions"]


def test_sampling_settings_and_extra_fields_reach_the_server(serve):
    server = serve("hello")
    sampling = {"temperature": 0, "top_p": 0.9, "seed": 7, "reasoning_effort": "low"}
    server.model(**sampling, extra={"top_k": 5}).ask("hi")
    assert server.requests[0].items() >= (sampling | {"top_k": 5}).items()


@pytest.mark.parametrize("name", ["max_tokens", "max_completion_tokens", "omit"])
def test_the_reply_limit_can_be_renamed_or_left_out(serve, name):
    server = serve("hello")
    server.model(max_tokens_field=name).ask("hi")
    assert server.requests[0].keys() - {"model", "messages"} == {name} - {"omit"}


def test_a_call_can_lower_the_reply_limit_but_not_raise_it(serve):
    server = serve("hello")
    for limit in (10, 1000):
        server.model(max_tokens=100).ask("hi", max_tokens=limit)
    assert [request["max_tokens"] for request in server.requests] == [10, 100]


def test_one_seed_gives_each_repeat_and_sample_its_own_and_the_same_again(serve):
    server = serve(lambda request: str(request["seed"]))

    def seeds():
        models = [server.model(seed=1, cache="off", repeat=repeat) for repeat in (0, 1)]
        return [model.ask("hi") for model in models for _ in range(2)]

    assert len(set(seeds())) == 4
    assert seeds() == seeds()


def test_a_schema_is_sent_in_its_strict_form(serve):
    server = serve({"books": [{"title": "Emma", "pages": 3}]})
    assert server.model().ask("hi", schema=Shelf) == Shelf(books=[Book(title="Emma", pages=3)])
    form = server.requests[0]["response_format"]["json_schema"]
    assert form["strict"]
    assert form["schema"]["$defs"]["Book"] == {
        "type": "object",
        "properties": {"title": {"type": "string"}, "pages": {"type": "integer"}},
        "required": ["title", "pages"],
        "additionalProperties": False,
    }


def test_a_schema_with_free_keys_is_not_called_strict(serve):
    class Scores(BaseModel):
        scores: dict[str, float]

    server = serve({"scores": {"a": 1}})
    assert server.model().ask("hi", schema=Scores).scores == {"a": 1}
    assert not server.requests[0]["response_format"]["json_schema"]["strict"]


def test_a_schema_that_holds_itself_has_an_object_at_its_root(serve):
    class Node(BaseModel):
        child: "Node | None"

    server = serve({"CHILD": {"Child": None}})
    assert server.model().ask("hi", schema=Node) == Node(child=Node(child=None))
    assert server.requests[0]["response_format"]["json_schema"]["schema"]["type"] == "object"


def test_a_server_that_ignores_schemas_is_told_one_that_the_prompt_does_not_show(serve):
    server = serve({"title": "Emma"})
    shown = 'Answer as in {"title": "..."}'
    server.model().ask("Name a book.", schema=Book)
    server.model().ask(shown, schema=Book)
    server.model(reply_format="object").ask(shown, schema=Book)
    bare, enforced, as_object = map(prompt_of, server.requests)
    assert '"pages":{"type":"integer"}' in bare
    assert enforced == shown
    assert "JSON" in as_object


def test_tokens_and_money_are_counted_by_stage(serve):
    usage = {
        "prompt_tokens": 1000,
        "completion_tokens": 100,
        "prompt_tokens_details": {"cached_tokens": 400},
        "completion_tokens_details": {"reasoning_tokens": 30},
    }
    server = serve(Reply("hello", usage=usage))
    model = server.model(prompt_price=2, cached_price=1, completion_price=10)
    for stage in ("planner", "planner", "composer"):
        model.ask("hi", stage=stage)
    assert model.usage["composer"]["llm_calls"] == 1
    assert model.usage["planner"] == {
        "llm_calls": 2,
        "prompt_tokens": 2000,
        "completion_tokens": 200,
        "cached_tokens": 800,
        "reasoning_tokens": 60,
        "money": pytest.approx(2 * (600 * 2 + 400 * 1 + 100 * 10) / 1e6),
    }


def test_usage_details_may_be_null(serve):
    details = {
        "prompt_tokens_details": None,
        "completion_tokens_details": {"reasoning_tokens": None},
    }
    model = serve(Reply("hi", usage={"prompt_tokens": 5, "completion_tokens": 2} | details)).model()
    model.ask("hi")
    assert list(model.usage["policy"].values()) == [1, 5, 2, 0, 0]


@pytest.mark.parametrize("usage", [None, "many", {"prompt_tokens": -1}, {"prompt_tokens": 1e999}])
def test_tokens_are_estimated_and_marked_where_the_server_counts_none(serve, usage):
    body = {"choices": [{"message": {"content": "word " * 50}}], "usage": usage}
    model = serve(Reply(body=body)).model()
    model.ask("word " * 100)
    assert model.usage["policy"]["estimated_calls"] == 1
    assert 100 <= model.usage["policy"]["prompt_tokens"] <= 200


def test_a_reply_is_reserved_for_in_full_then_stored_then_settled(serve, bills):
    server = serve({"books": []})
    server.model(max_tokens=50).ask("漢" * 1000, schema=Shelf)
    (bill,) = bills
    schema = json.dumps(server.requests[0]["response_format"])
    assert bill.bound.prompt > 3000 + len(schema)
    assert bill.bound.completion == 50
    assert bill.settled[:2] == (server.prompt_tokens, server.completion_tokens)
    assert bill.stored == 1


def test_a_cap_is_refused_where_replies_have_no_limit(serve):
    with pytest.raises(clock.Halt, match="max_tokens_field is omit"):
        serve("hello").model(cap={"tokens": 10**6}, max_tokens_field="omit").ask("hi")
    settings = {"llm.model": "m", "llm.cache": "replay", "llm.max_tokens_field": "omit"}
    with pytest.raises(InputError, match="max_tokens_field is omit"):
        pce.run_episode(settings=settings | {"cap.tokens": 10**6})


def test_nothing_is_reserved_until_the_client_is_made(serve, bills, monkeypatch):
    def stopped(**_):
        raise KeyboardInterrupt

    monkeypatch.setattr("openai.OpenAI", stopped)
    with pytest.raises(KeyboardInterrupt):
        serve("hello").model().ask("hi")
    assert not bills


def test_a_server_that_cuts_prompts_is_warned_of_once(serve, caplog):
    model = serve(Reply("hi", usage={"prompt_tokens": 4096, "completion_tokens": 1})).model()
    model.ask("word " * 4000)
    assert not caplog.messages
    model.ask("word " * 9000)
    model.ask("word " * 9001)
    assert ["cutting prompts" in message for message in caplog.messages] == [True]


def test_waiting_for_a_server_is_not_charged_to_the_policy(serve):
    assert serve(lambda request: str(clock.is_excused())).model().ask("hi") == "True"


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_copy_goes_on_as_its_original_would(serve, clone):
    model = serve("one", "two", "three").model()
    model.ask("hi")
    twin = clone(model)
    assert twin.ask("hi") == model.ask("hi") == "two"
    assert twin.usage == model.usage


def test_a_bad_reply_survives_pickling():
    bad = pickle.loads(pickle.dumps(BadReply("why", "cut_off", "{")))
    assert (str(bad), bad.problem, bad.kind, bad.text) == ("why", "why", "cut_off", "{")


def test_the_sdk_is_not_loaded_for_a_cached_reply(serve):
    server = serve("hello")
    server.model().ask("hi")
    code = (
        "import sys; from pce.llm.model import Model;"
        f"Model(dict(model='small', base_url={server.url!r})).ask('hi');"
        "sys.exit('openai' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_dry_run_sends_nothing_stores_nothing_and_counts(serve, monkeypatch, reply_cache):
    monkeypatch.setattr("pce.llm.dry_run.is_dry_run", lambda: True)
    monkeypatch.setattr("pce.llm.dry_run.stand_in", lambda schema, limit: ('{"books": []}', 9))
    server = serve(error(500))
    model = server.model()
    assert model.ask("hi", schema=Shelf) == Shelf(books=[])
    assert model.usage["policy"]["completion_tokens"] == 9
    assert not server.requests
    assert not reply_cache.exists()


def test_asking_without_a_model_names_the_flag():
    with pytest.raises(InputError, match="--model"):
        Model({}).ask("hi")


@pytest.mark.parametrize(
    "call",
    [
        {"messages": []},
        {"messages": None},
        {"messages": ["hi"]},
        {"messages": [{"role": "user", "content": None}]},
        {"messages": "hi", "schema": {"type": "object"}},
        {"messages": "hi", "schema": RootModel[list[int]]},
        {"messages": "hi", "max_tokens": 0},
        {"messages": "hi", "stage": None},
    ],
)
def test_a_wrong_call_gets_a_message(serve, call):
    with pytest.raises(InputError, match=r"^ask: "):
        serve("hello").model().ask(**call)


@pytest.mark.parametrize(
    ("name", "value", "fix"),
    [
        ("base_url", "http://me:hunter2@localhost/v1", "no password"),
        ("base_url", "http://localhost/v1?key=hunter2", "no password"),
        ("base_url", "localhost:8000", "such as http"),
        ("base_url", "http://localhost:port", "such as http"),
        ("key_env", "sk-hunter2", "never the key"),
        ("key_env", "gsk_hunter2", "never the key"),
        ("api_key", "hunter2", "unknown name"),
        ("extra.api_key", "hunter2", "llm.key_env"),
        ("extra.max_tokens", 10**6, "llm.max_tokens"),
        ("extra.max_output_tokens", 10**6, "llm.max_tokens"),
        ("extra.n", 5, "Leave it out"),
        ("extra.best_of", 5, "Leave it out"),
    ],
)
def test_a_bad_setting_gets_its_fix_and_no_secret_is_repeated(name, value, fix):
    with pytest.raises(InputError, match=fix) as refusal:
        settings_from({f"llm.{name}": value})
    assert "hunter2" not in str(refusal.value)


def test_settings_take_what_yaml_makes_of_off_and_of_a_number():
    llm = settings_from({"llm.cache": False, "llm.revision": 2}).llm
    assert (llm.cache, llm.revision) == ("off", "2")
    assert ModelSettings.model_fields.keys() >= INCIDENTAL


def test_the_manuals_policy_plays_an_episode(serve):
    page = (Path(__file__).parents[3] / "docs/how-to/models.md").read_text(encoding="utf-8")
    names = {"__name__": __name__}
    exec(next(b for b in re.findall(r"```python\n(.*?)```", page, re.S) if "Asker" in b), names)

    def first_option(request):
        option = request["response_format"]["json_schema"]["schema"]["properties"]["option"]
        return {"option": option.get("const") or option["enum"][0]}

    server = serve(lambda request: "no" if len(server.requests) == 1 else first_option(request))
    settings = {"llm.model": "small", "llm.base_url": server.url, "rules.max_steps": 20}
    pce.run_episode(seed=0, team=[names["Asker"]], settings=settings)
    assert len(server.requests) > 1
