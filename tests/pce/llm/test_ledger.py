import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import pytest
from pydantic import BaseModel

import pce
from pce.llm import ledger
from pce.llm.ledger import Cap
from pce.llm.settings import ModelSettings
from pce.llm.usage import Usage

FREE = ModelSettings(model="m")
PRICED = ModelSettings(model="m", prompt_price=1e6, completion_price=2e6)
BOUND = Usage(60, 40)
STORED = Path(__file__).parents[2] / "stored"


def pay(cap=None, used=None, settings=FREE):
    with ledger.paying(cap or Cap(), settings, "planner", BOUND) as bill:
        bill.settle(used or Usage(6, 4))


def lines(folder):
    return [json.loads(line) for line in (folder / "ledger.jsonl").read_text().splitlines()]


@pytest.fixture(params=["folder", "memory"])
def account(request, tmp_path):
    with ledger.opened(tmp_path if request.param == "folder" else None) as account:
        yield account


def test_a_request_goes_only_while_its_upper_bound_fits(account):
    for _ in range(3):
        pay(Cap(tokens=120))
    with pytest.raises(pce.Halt, match=r"cap\.tokens is 120, 30 is spent, .* may take 100"):
        pay(Cap(tokens=120))
    pay(Cap(tokens=130))
    assert account.summary() == "Paid so far: 4 requests, 40 tokens."


def test_money_is_capped_at_the_given_prices(account):
    pay(Cap(money=150), settings=PRICED)  # 140 are reserved, and 14 paid
    with pytest.raises(pce.Halt, match=r"cap\.money is 150, 14 is spent, .* may take 140"):
        pay(Cap(money=150), settings=PRICED)
    with pytest.raises(pce.Halt, match="no prices"):
        pay(Cap(money=1e9))


def test_a_request_that_is_never_settled_stands_in_full(account):
    with pytest.raises(TimeoutError), ledger.paying(Cap(), FREE, "planner", BOUND):
        raise TimeoutError
    assert account.summary().endswith("counted in full: 1 request, 100 tokens.")
    with pytest.raises(pce.Halt):
        pay(Cap(tokens=199))


def test_a_request_waits_for_the_reservations_of_others(account):
    cap, paid = Cap(tokens=150), threading.Event()
    with ThreadPoolExecutor() as threads, ledger.paying(cap, FREE, "planner", BOUND) as bill:
        second = threads.submit(lambda: (pay(cap), paid.set()))
        assert not paid.wait(0.2)
        bill.settle(Usage(6, 4))
    second.result()
    assert account.totals()["paid"]["tokens"] == 20


def test_a_reservation_is_waited_for_while_its_process_lives_and_then_stands(tmp_path):
    script = (
        "import sys; from pce.llm.ledger import *\n"
        "with opened(sys.argv[1]), paying(Cap(), ModelSettings(), 'planner', Usage(60, 40)):\n"
        "    print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", script, tmp_path], **pipes) as other,
        ledger.opened(tmp_path) as account,
        ThreadPoolExecutor() as threads,
    ):
        try:
            other.stdout.readline()
            waiting = threads.submit(pay, Cap(tokens=150))
            with pytest.raises(TimeoutError):
                waiting.result(0.2)
        finally:
            other.kill()
        with pytest.raises(pce.Halt, match="100 is spent"):
            waiting.result()
        assert account.totals()["unknown"]["tokens"] == 100


def test_the_rate_limit_is_shared(tmp_path):
    def worker(_):
        with ledger.opened(tmp_path):
            pay(Cap(requests_per_minute=1200))

    with ThreadPoolExecutor() as threads:
        list(threads.map(worker, range(5)))
    starts = [line["time"] for line in lines(tmp_path)[1:] if line["state"] == "reserved"]
    assert len(starts) == 5 and all(b - a >= 0.05 for a, b in pairwise(starts))


def test_a_whole_last_line_without_its_end_is_kept(tmp_path):
    path = tmp_path / "ledger.jsonl"
    with ledger.opened(tmp_path):
        pay()
    path.write_bytes((saved := path.read_bytes()).rstrip())
    assert ledger.Ledger(tmp_path).totals()["paid"]["tokens"] == 10
    assert path.read_bytes() == saved


def test_a_torn_last_line_is_shed_and_its_reservation_stands(tmp_path):
    path = tmp_path / "ledger.jsonl"
    with ledger.opened(tmp_path):
        pay()
        pay()
    path.write_bytes(path.read_bytes()[:-20])
    with ledger.opened(tmp_path) as account:
        pay()
        assert [total["tokens"] for total in account.totals().values()] == [20, 100]
    assert lines(tmp_path)[0] == {"format": "pce-ledger", "version": 2}


def test_what_has_been_read_is_not_read_again(tmp_path):
    path = tmp_path / "ledger.jsonl"
    with ledger.opened(tmp_path) as account:
        pay()
        path.write_bytes(b"?" * path.stat().st_size)
        pay()
        assert account.totals()["paid"]["requests"] == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 2', '"version": 3', "Upgrade pce"),
        ("pce-ledger", "diary", "this is not a ledger"),
        ('"prompt_tokens": 6,', '"prompt_tokens": -6,', "line 3 is damaged"),
        ('"paid"', "paid", "line 3 is damaged"),
    ],
)
def test_nothing_is_paid_on_a_ledger_that_cannot_be_read(tmp_path, old, new, message):
    path = tmp_path / "ledger.jsonl"
    with ledger.opened(tmp_path):
        pay()
    path.write_text(text := path.read_text().replace(old, new))
    with ledger.opened(tmp_path) as account:
        with pytest.raises(pce.InputError, match=message):
            account.totals()
        with pytest.raises(pce.Halt, match=message):
            pay()
    assert path.read_text() == text


@pytest.mark.parametrize("end", [b"\r", b"\r\n"])
def test_a_ledger_is_read_and_continued_with_any_line_endings(tmp_path, end):
    path = tmp_path / ledger.FILE
    with ledger.opened(tmp_path):
        pay()
    path.write_bytes(saved := path.read_bytes().replace(b"\n", end))
    with ledger.opened(tmp_path):
        pay()
    assert ledger.Ledger(tmp_path).totals()["paid"]["tokens"] == 20
    assert path.read_bytes().startswith(saved)
    path.write_bytes(saved.replace(b'"paid"', b"paid"))
    with pytest.raises(pce.InputError, match="line 3 is damaged"):
        ledger.Ledger(tmp_path).totals()


def test_a_ledger_of_version_1_becomes_version_2_with_its_first_free_request(tmp_path):
    shutil.copy(STORED / "1" / "results" / ledger.FILE, tmp_path)
    before = lines(tmp_path)
    with ledger.opened(tmp_path):
        pay()
        assert lines(tmp_path)[0]["version"] == 1
        pay(used=Usage())
    header, *charges = lines(tmp_path)
    assert header == {"format": "pce-ledger", "version": 2}
    assert (charges[:-4], charges[-1]["state"]) == (before[1:], "free")
    assert ledger.Ledger(tmp_path).totals()["paid"]["tokens"] == 1516 + 10


def test_a_stored_ledger_and_cache_hold_a_free_request_and_a_mended_reply(tmp_path):
    """The server answered with a 429, and then with JSON that has a trailing comma."""

    class Count(BaseModel):
        n: int

    shutil.copytree(STORED / "2" / "model", tmp_path, dirs_exist_ok=True)
    assert ledger.Ledger(tmp_path).summary() == "Paid so far: 1 request, 12 tokens."
    model = pce.Model(
        {"model": "scripted", "cache": "replay", "cache_dir": str(tmp_path / "cache")}
    )
    assert model.ask("How many apples?", schema=Count).n == 4
