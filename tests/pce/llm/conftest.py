from contextlib import ExitStack, contextmanager

import pytest
from server import Server, in_turn

from pce.llm.model import Model


@pytest.fixture
def serve():
    """Starts a server that gives these answers in turn. `server.model(...)` is a client of it."""
    with ExitStack() as stack:

        def start(*answers):
            script = answers[0] if callable(answers[0]) else in_turn(*answers)
            server = stack.enter_context(Server(script))
            server.model = lambda cap=None, repeat=0, **settings: Model(
                {"model": "small", "base_url": server.url} | settings, cap=cap, repeat=repeat
            )
            return server

        yield start


@pytest.fixture
def waits(monkeypatch):
    """The pauses between tries, noted and not taken."""
    seconds = []
    monkeypatch.setattr("pce.llm.retry.sleep", seconds.append)
    return seconds


@pytest.fixture
def bills(monkeypatch, reply_cache):
    """Each request's reservation, what settled it, and the replies stored by then."""
    made = []

    class Bill:
        settled = None

        def settle(self, usage):
            self.settled, self.stored = usage, len(list(reply_cache.rglob("*.json")))

    @contextmanager
    def paying(cap, settings, stage, bound, slack):
        made.append(Bill())
        made[-1].bound = bound
        yield made[-1]

    monkeypatch.setattr("pce.llm.ledger.paying", paying)
    return made
