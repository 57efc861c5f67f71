"""No call is paid for twice, and a stored run can be replayed."""

import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from pydantic import BaseModel
from server import Reply, error, prompt_of

from pce.clock import Halt
from pce.llm.model import BadReply, Model
from pce.llm.retry import habits


class Count(BaseModel):
    n: int


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_second_run_sends_nothing_and_sees_the_same_bad_replies_too(serve, bills):
    thought = Reply({"n": 1}, message={"reasoning": "hmm"})
    too_long = error(400, code="context_length_exceeded")
    server = serve(thought, "junk", Reply("{", "length"), too_long, {"n": 2})

    def run():
        model = server.model(prompt_price=1, completion_price=2)
        for _ in range(5):
            with suppress(BadReply):
                model.ask("hi", schema=Count)
        return model.usage, model.exchanges

    usage, exchanges = run()
    assert run() == (usage, exchanges)
    assert len(server.requests) == len(bills) == usage["policy"]["llm_calls"] == 5
    assert usage["policy"]["prompt_tokens"] == server.prompt_tokens
    assert usage["policy"]["completion_tokens"] == server.completion_tokens


@pytest.mark.parametrize(
    "change",
    [
        {"model": "large"},
        {"temperature": 0},
        {"top_p": 0.5},
        {"seed": 0},
        {"max_tokens": 9},
        {"reasoning_effort": "low"},
        {"extra": {"top_k": 1}},
        {"reply_format": "text"},
        {"revision": 2},
        {"repeat": 1},
        {"cache": "off"},
    ],
    ids=str,
)
def test_whatever_may_change_a_reply_asks_anew(serve, change):
    server = serve("old", "new")
    assert [server.model().ask("hi"), server.model(**change).ask("hi")] == ["old", "new"]


def test_patience_prices_and_keys_are_no_part_of_a_request(serve):
    server = serve("old", "new")
    server.model().ask("hi")
    assert server.model(timeout=1, retries=0, prompt_price=1, key_env="UNSET").ask("hi") == "old"


def test_two_servers_do_not_share_replies(serve):
    assert [serve(name).model().ask("hi") for name in "ab"] == ["a", "b"]


def test_a_reply_is_found_whichever_format_brought_it(serve):
    server = serve(error(400, "no response_format"), {"n": 1}, {"n": 2})
    server.model().ask("hi", schema=Count)
    assert server.model().ask("hi", schema=Count).n == 1
    habits.clear()
    assert server.model().ask("hi", schema=Count).n == 1


def test_with_the_cache_off_nothing_is_written(serve, reply_cache):
    serve("hello").model(cache="off").ask("hi")
    assert not reply_cache.exists()


def test_workers_that_ask_at_once_pay_once_for_each_question(serve, reply_cache):
    server = serve(lambda request: Reply(prompt_of(request), delay=0.1))
    prompts = ["a", "b"] * 6
    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(lambda prompt: server.model().ask(prompt), prompts)) == prompts
    assert len(server.requests) == 2


def test_a_killed_worker_leaves_its_finished_calls_and_no_lock(serve):
    asked = threading.Event()

    def answer(request):
        if len(server.requests) == 2:
            asked.set()
            return Reply("never", delay=60)
        return prompt_of(request)

    server = serve(answer)
    code = (
        f"from pce.llm.model import Model; m = Model(dict(model='small', base_url={server.url!r}));"
        "m.ask('a'); m.ask('b')"
    )
    with subprocess.Popen([sys.executable, "-c", code]) as worker:
        asked.wait(60)
        worker.kill()
    assert [server.model().ask(prompt) for prompt in "ab"] == ["a", "b"]
    assert list(map(prompt_of, server.requests)) == ["a", "b", "b"]


@pytest.mark.parametrize("damage", [b"", b'{"version": 1, "re', b"\xff", b"[]", b'{"version": 1}'])
def test_a_damaged_entry_stops_a_replay_and_is_otherwise_kept_and_asked_again(
    serve, reply_cache, caplog, damage
):
    server = serve("old", "new", "newer")
    server.model().ask("hi")
    (path,) = files(reply_cache)
    path.write_bytes(damage)
    with pytest.raises(Halt, match="damaged"):
        server.model(cache="replay").ask("hi")
    assert server.model().ask("hi") == server.model().ask("hi") == "new"
    assert damage in files(reply_cache).values()
    assert "damaged" in caplog.text


def test_an_entry_of_a_newer_format_is_left_alone(serve, reply_cache):
    server = serve("hello")
    server.model().ask("hi")
    (path,) = files(reply_cache)
    path.write_text('{"version": 2}')
    with pytest.raises(Halt, match="newer pce"):
        server.model().ask("hi")
    assert files(reply_cache) == {path: b'{"version": 2}'}


def test_a_cache_that_cannot_be_written_is_noticed_before_paying(serve, reply_cache):
    reply_cache.write_text("a file")
    server = serve("hello")
    with pytest.raises(Halt, match=r"cannot use the cache.*llm\.cache_dir"):
        server.model().ask("hi")
    assert not server.requests


def test_a_reader_replays_an_authors_folder_without_key_or_address(
    serve, reply_cache, tmp_path, monkeypatch
):
    server = serve("one", "two")
    with monkeypatch.context() as authors:
        authors.setenv("OPENAI_BASE_URL", server.url)
        author = server.model(base_url=None)
        replies = [author.ask("hi"), author.ask("hi")]
    copied = shutil.copytree(reply_cache, tmp_path / "published")
    before = files(copied)
    for path in copied.rglob("*"):
        path.chmod(0o555)
    monkeypatch.setattr("pce.llm.http.post", None)
    reader = Model({"model": "small", "cache": "replay", "cache_dir": str(copied)})
    assert [reader.ask("hi"), reader.ask("hi")] == replies
    with pytest.raises(Halt, match="holds no reply"):
        reader.ask("hi")
    assert files(copied) == before


def test_a_replay_does_not_guess_between_servers(serve):
    first, second = serve("a"), serve("b")
    first.model().ask("hi")
    with pytest.raises(Halt, match=f"stored only for: {first.url}"):
        second.model(cache="replay").ask("hi")
    second.model().ask("hi")
    with pytest.raises(Halt, match=r"llm\.base_url"):
        second.model(cache="replay", base_url=None).ask("hi")
    assert second.model(cache="replay").ask("hi") == "b"


def test_a_folder_of_version_1_stays_readable(reply_cache):
    path = reply_cache / "d9" / "d9a8420081bd2ce0c18b745135525545-000000000000.json"
    path.parent.mkdir(parents=True)
    reply = {"text": '{"n": 4}', "finish_reason": "stop", "usage": [7, 3, 0, 0]}
    entry = {"format": "pce-reply", "version": 1, "server": "http://localhost/v1", "reply": reply}
    path.write_text(json.dumps(entry))
    model = Model({"model": "small", "cache": "replay"})
    assert model.ask("hi", schema=Count).n == 4
    assert model.usage["policy"]["prompt_tokens"] == 7
