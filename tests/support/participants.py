"""Scripted participants, and the servers that they play on. They stand for nobody."""

import json
import re
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from random import Random
from secrets import token_hex
from threading import Thread
from urllib.parse import urlsplit

from pce.envs.settings import nested
from pce.episodes.team import Team
from pce.experiments.compare import prepare
from pce.person.orders import LINGER, Order
from pce.play.game import USUAL_SETTINGS, Game
from pce.play.study import conducted
from pce.play.study_file import read_study
from pce.play.table import table

BUSY = ("thinking", "loading")


def pick(scene, dice):
    """A plain choice from what the page is sent: the first move that may bring something."""
    if offers := [remark for remark in scene["remarks"] if "group" in remark]:
        just_spoke = scene["chat"] and scene["chat"][-1]["agent"] == scene["me"]
        if not just_spoke:
            return offers[0]
    moves = [move for move in scene["moves"] if "group" in move]
    if re.search("It takes two|Your partner leads", scene["news"]):
        return next(move for move in moves if move["order"] == {"do": LINGER})
    if moves[0]["group"] in ("Go on", "For the goal", "Free a hand"):
        return moves[0]
    fresh = [move for move in moves if move["group"] != "Wait" and move.get("hint") != "searched"]
    return fresh[0] if fresh and "again" not in fresh[0]["text"] else dice.choice(moves)


def game_of(scenario, team, comm=None, settings=None, seed=0):
    return Game(scenario, Team.of(team, comm, USUAL_SETTINGS | (settings or {})), seed)


def orders_in(game):
    """Plays a game without a server. Gives each order with its seat, before it is obeyed."""
    dice = Random(0)
    game.run()
    while not game.over:
        seat, scene = next(pair for pair in game.scenes().items() if game.asks(pair[0]))
        yield seat, (order := pick(scene, dice)["order"])
        game.obey(seat, Order(**order))
        game.run()


def fetch(address, body=None, **headers):
    """The status and the bytes. With a body, it is a post."""
    parts = urlsplit(address)
    assert parts.hostname == "127.0.0.1"
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    with closing(HTTPConnection(parts.netloc, timeout=120)) as connection:
        method = "GET" if body is None else "POST"
        connection.request(method, parts.path, data, {"content-type": "application/json"} | named)
        answer = connection.getresponse()
        return answer.status, answer.read()


class Seat:
    """Does over HTTP what the page does."""

    def __init__(self, address):
        self.address, self.dice = address, Random(0)
        self.received = []  # every answer's bytes
        self.look()

    @staticmethod
    def joining(entrance, id=None, key=None):
        asked = {"key": key or token_hex(16), "id": id, "scripted": True}
        status, data = fetch(f"{entrance}/join", asked)
        assert status == 200, data
        return Seat(f"{entrance.partition('/study/')[0]}/seat/{json.loads(data)['token']}")

    @property
    def state(self):
        return self.screen.get("status", self.screen["screen"])

    def look(self):
        self._take(fetch(f"{self.address}/screen"))
        return self.settled()

    def settled(self):
        while self.state in BUSY:
            time.sleep(0.02)
            self._take(fetch(f"{self.address}/screen"))
        return self.screen

    def post(self, kind, **fields):
        body = {"turn": self.screen["turn"], "kind": kind, "seconds": 0.5} | fields
        self._take(fetch(f"{self.address}/input", body))

    def send(self, kind, **fields):
        self.post(kind, **fields)
        return self.settled()

    def advance(self, rating=4, text=""):
        """One input, whatever the screen."""
        if self.state == "asked":
            return self.send("order", order=pick(self.screen["scene"], self.dice)["order"])
        assert self.state in ("page", "result"), self.state
        items = self.screen.get("items", ())
        return self.send("next", answers=[rating if i["kind"] == "rating" else text for i in items])

    def until(self, *states, **answers):
        while self.state not in states:
            self.advance(**answers)
        return self.screen

    def _take(self, answer):
        status, data = answer
        assert status == 200, data
        self.received.append(data)
        self.screen = json.loads(data)


@contextmanager
def serving(app):
    """An application's address, served from a thread of this process."""
    from pce.play import server

    socket, address = server.listening("127.0.0.1", 0)
    running = server.server_of(app)
    thread = Thread(target=running.run, args=([socket],))
    thread.start()
    try:
        yield address
    finally:
        running.should_exit = True
        thread.join()


@contextmanager
def playing(folder, team, comm=None, settings=None, **source):
    """The address of each person's seat, as `pce play --out FOLDER` would serve them."""
    from pce.play.server import application

    arms = {"play": {"team": team, "comm": comm}}
    given = source | {"arms": arms, "set": nested(USUAL_SETTINGS, settings or {})}
    with (
        table(prepare(None, given, suite_episodes=1), folder, lambda row: None) as seats,
        serving(application(seats, folder)) as address,
    ):
        yield [f"{address}/seat/{token}" for token in seats]


@contextmanager
def studying(file, folder):
    """The participants' address and the researcher's, as `pce study` would serve them."""
    from pce.play.study_routes import study_application

    with conducted(*read_study(file, {}), folder) as study:
        record = study.record
        with serving(study_application(study)) as root:
            yield f"{root}/study/{record.entry_key}", f"{root}/researcher/{record.researcher_key}"


@contextmanager
def command(*words, port=0):
    """The address that `pce play` or `pce study` prints. The block ends with `kill -9`."""
    line = [sys.executable, "-m", "pce", *map(str, words), "--port", str(port)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:"), "the command printed no address"
            yield address
        finally:
            process.kill()
