"""A visit: the stages that one person, or a pair, goes through.

The journal is the only state that lasts. An input is written to it before it takes effect, and the
round under way is rebuilt by playing its orders again. That round runs in a thread of its own, and
never while the lock is held, so a slow partner holds up neither this page nor any other visit.
"""

import json
import sys
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from threading import RLock, Thread
from typing import Any

from pce.clock import Halt
from pce.envs.errors import InputError
from pce.envs.parsing.fields import printable
from pce.episodes.episode import Result
from pce.person.orders import Order
from pce.play.game import Game, Round
from pce.play.scene import Scene
from pce.play.stages import Input, Page
from pce.storage.journal import Journal, JournalEntry, RoundRow

Stage = Page | Round


@dataclass(frozen=True, slots=True)
class Programme:
    stages: Sequence[Stage]
    seats: Sequence[int]  # the agents that people play
    #: Stores a finished round, and returns its row. After a crash it may be called again.
    keep: Callable[[Round, Result], dict[str, Any]]
    #: The last page of a study. Without one, a round can be given up, and its replay is shown.
    farewell: dict[str, Any] | None = None


class Visit:
    def __init__(self, journal: Journal, programme: Programme) -> None:
        self.journal, self.programme = journal, programme
        #: Why the round cannot go on, for whoever runs the server.
        self.fault: str | None = None
        #: Done whenever the round is not running.
        self.at_rest: Future[None] = Future()
        self.at_rest.set_result(None)
        self._lock = RLock()
        self._game: Game | None = None
        self._round: Round | None = None  # the game's
        self._scenes: dict[int, Scene] = {}
        self._screens: dict[int, bytes] = {}
        self._closed = False

    def stage(self, seat: int) -> Stage | None:
        """Where a seat is, or None after the last stage."""
        entries = self.journal.entries
        passed = {e.stage for e in entries if e.seat == seat and e.kind in ("next", "answers")}
        return next((stage for stage in self.programme.stages if stage.name not in passed), None)

    def outcome(self, stage: Stage | None) -> RoundRow | None:
        rows = (e.row for e in self.journal.entries if e.row and stage and e.stage == stage.name)
        return next(rows, None)

    @property
    def has_left(self) -> bool:
        return self._closed or self.journal.ends_in_leaving

    def screen(self, seat: int) -> bytes:
        """All that the seat's page is sent."""
        with self._lock:
            if seat not in self._screens:
                self._wake(self.stage(seat))
                screen = self._screen(seat) | {"study": bool(self.programme.farewell)}
                screen["turn"] = self._turn(seat)
                self._screens[seat] = json.dumps(screen, separators=(",", ":")).encode()
            return self._screens[seat]

    def take(self, seat: int, given: Input) -> None:
        """An input that is repeated or out of date is passed over, and a wrong one is refused."""
        with self._lock:
            stage = self.stage(seat)
            if given.turn != self._turn(seat) or stage is None or self.has_left:
                return
            entry = JournalEntry(kind="next", stage=stage.name, seat=seat, seconds=given.seconds)
            match given.kind, stage:
                case "retry", _:
                    self.fault = None
                case "leave", _ if self.programme.farewell:
                    self.journal.add(entry.model_copy(update={"kind": "leave"}))
                    self._game = None
                case "next", Page() if stage.items:
                    answers = {"kind": "answers", "answers": stage.answered(given.answers)}
                    self.journal.add(entry.model_copy(update=answers))
                case "next", _ if isinstance(stage, Page) or self._leads_on(stage):
                    self.journal.add(entry)
                case "order" | "give up", Round() if self._asks(seat, stage):
                    self._play(stage, seat, given, entry)
                case _:
                    return
            self._screens.clear()
            self._wake(self.stage(seat))

    def close(self) -> None:
        """Take no more input, and write nothing more."""
        with self._lock:
            self._closed, self._game = True, None
            self._screens.clear()

    def _turn(self, seat: int) -> int:
        return sum(entry.seat == seat for entry in self.journal.entries)

    def _leads_on(self, round: Round) -> bool:
        is_last = round is self.programme.stages[-1] and not self.programme.farewell
        return bool(self.outcome(round)) and not is_last

    def _asks(self, seat: int, round: Round) -> bool:
        game = self._game
        return bool(game and self._round is round and self.at_rest.done() and game.asks(seat))

    def _screen(self, seat: int) -> dict[str, Any]:
        stage, farewell = self.stage(seat), self.programme.farewell
        if self.has_left:
            return {"screen": "left"}
        if stage is None:
            return {"screen": "farewell", **(farewell or {"title": "Every episode is played."})}
        if isinstance(stage, Page):
            return {"screen": "page", **stage.shown()}
        if row := self.outcome(stage):
            result = {"success": row.success, "steps": row.steps, "progress": row.progress}
            replay = bool(row.trace and not farewell)
            ways = {"more": self._leads_on(stage), "replay": replay}
            return {"screen": "result", "title": stage.title, **result, **ways}
        if self.fault:
            return {"screen": "fault"}
        if seat not in self._scenes:
            return {"screen": "loading"}
        status = "asked" if self._asks(seat, stage) else "waiting"
        return {
            "screen": "round",
            "title": stage.title,
            "status": status if self.at_rest.done() else "thinking",
            "scene": self._scenes[seat],
        }

    def _play(self, round: Round, seat: int, given: Input, entry: JournalEntry) -> None:
        game = self._game
        assert game
        if given.order:
            game.check(seat, given.order)
        elif self.programme.farewell:
            raise InputError("A round of a study cannot be given up.")
        order = given.order and given.order.model_dump(exclude_none=True)
        entry = entry.model_copy(update={"kind": given.kind, "step": game.step, "order": order})
        self.journal.add(entry)
        _enter(game, entry)
        runs = game.can_run or game.over
        if not runs or (given.order and not given.order.do):  # a message shows at once
            self._scenes = game.scenes()
        if runs:
            self._start(round, game)

    def _wake(self, stage: Stage | None) -> None:
        """Build the round that a seat has come to, unless that is done or under way."""
        idle = self._game is None and self.at_rest.done() and not (self.fault or self.has_left)
        if idle and isinstance(stage, Round) and not self.outcome(stage):
            self._scenes = {}
            self._start(stage, None)

    def _start(self, round: Round, game: Game | None) -> None:
        self._round, self.at_rest = round, Future()
        self.at_rest.set_running_or_notify_cancel()  # so that no waiter can cancel it
        Thread(target=self._run, args=(round, game), daemon=True).start()

    def _run(self, round: Round, game: Game | None) -> None:
        scenes: dict[int, Scene] = {}
        fault = None
        try:
            game = game or self._rebuilt(round)
            slow = any(member.settings.llm.model for member in round.team.members)
            game.run(lambda: self._show(game) if slow else None)
            if game.over:
                self._finish(round, game)
            else:
                scenes = game.scenes()
        except (Halt, InputError, OSError) as error:
            fault = str(error)
        except BaseException:  # a policy may even call sys.exit()
            fault = traceback.format_exc()
        if fault:
            lines = f"pce: {self.journal.folder}: {round.title}: {fault}".splitlines()
            print(*map(printable, lines), sep="\n", file=sys.stderr)
        with self._lock:
            self._game = game if scenes and not self.has_left else None
            self._scenes, self.fault = scenes, fault
            self._screens.clear()
            self.at_rest.set_result(None)

    def _rebuilt(self, round: Round) -> Game:
        game = round.begin()
        for entry in list(self.journal.entries):
            if entry.stage == round.name and entry.kind in ("order", "give up"):
                game.run()
                asked = [seat for seat in self.programme.seats if game.asks(seat)]
                if entry.seat not in asked or game.step != entry.step:
                    raise InputError(
                        f"the round no longer goes as it did at step {entry.step}. The partner's "
                        "code or replies have changed, or it does not draw from context.rng alone."
                    )
                _enter(game, entry)
        return game

    def _show(self, game: Game) -> None:
        scenes = game.scenes()
        with self._lock:
            self._scenes = scenes
            self._screens.clear()

    def _finish(self, round: Round, game: Game) -> None:
        result = game.result()
        with self._lock:
            if not self.has_left:
                row = RoundRow.model_validate(self.programme.keep(round, result))
                self.journal.add(JournalEntry(kind="result", stage=round.name, row=row))


def _enter(game: Game, entry: JournalEntry) -> None:
    assert entry.seat is not None
    if entry.order is None:
        game.give_up(entry.seat)
    else:
        game.obey(entry.seat, Order.model_validate(entry.order))
