"""What was paid, and the cap on it. docs/reference/results.md describes the file."""

import json
import re
import threading
import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from pce.clock import Halt, excused
from pce.envs.errors import InputError
from pce.envs.settings import Section
from pce.llm.settings import ModelSettings
from pce.llm.usage import Usage
from pce.storage.formats import Format

LEDGER = Format("pce-ledger", 2, "a ledger")  # version 1 lacks the state `free`
FILE = "ledger.jsonl"

_LOCKS = ".ledger"  # a lock for the file, and one that each request holds while it is under way
_PAUSE = 0.05  # seconds between looks at a cap that others' reservations fill


class Cap(Section):
    """Limits on a whole run, over all workers."""

    tokens: int | None = Field(None, ge=0, description="The most tokens that the run may pay for.")
    money: float | None = Field(
        None, ge=0, description="The most that the run may spend, in the currency of the prices."
    )
    requests_per_minute: float | None = Field(
        None, gt=0, description="The most requests in a minute, over all workers."
    )

    @property
    def limits(self) -> dict[str, float]:
        return self.model_dump(include={"tokens", "money"}, exclude_none=True)

    def check(self, settings: ModelSettings) -> None:
        if self.money is not None and settings.model and Usage().money(settings) is None:
            raise InputError(
                f"cap.money: the model {settings.model[:60]!r} has no prices. Set llm.prompt_price "
                "and llm.completion_price, or use cap.tokens."
            )
        unbounded = settings.model and settings.max_tokens_field == "omit"
        if unbounded and self.limits:
            raise InputError(
                "a cap cannot hold while llm.max_tokens_field is omit. Drop one of the two."
            )


class _Charge(BaseModel, strict=True, allow_inf_nan=False, defer_build=True):
    """A line of the file. An `unknown` cost was never learnt. A `free` request was turned away."""

    request: str = Field(pattern="^[0-9a-f]+$")
    state: Literal["reserved", "paid", "unknown", "free"]
    time: float
    model: str | None
    stage: str
    prompt_tokens: int = Field(ge=0)
    completion_tokens: int = Field(ge=0)
    cached_tokens: int = Field(ge=0)
    reasoning_tokens: int = Field(ge=0)
    money: float | None

    @property
    def amounts(self) -> dict[str, float]:
        tokens = self.prompt_tokens + self.completion_tokens
        return {"requests": 1, "tokens": tokens, "money": self.money or 0}


@dataclass
class Bill:
    bound: Usage  # what is reserved
    usage: Usage | None = None

    def settle(self, usage: Usage) -> None:
        """Replace the reservation by what was used. Left unsettled, it stands in full."""
        self.usage = usage


class Ledger:
    """The account of a folder, which all its processes share; or, with no folder, of this one."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self.cap: Cap | None = None  # the run's, which binds a policy's own `Model` too
        self._lock = threading.Lock()
        self._offset = 0  # up to here the file has been read
        self._old_header = b""  # the file's first line, while it names version 1
        self._reserved: dict[str, _Charge] = {}
        self._closed: dict[str, Counter[str]] = {"paid": Counter(), "unknown": Counter()}
        self._latest = 0.0  # when the last request began

    def totals(self) -> dict[str, Counter[str]]:
        """The `requests`, `tokens` and `money` that were `paid`, and that stand as `unknown`."""
        if self._folder and (self._folder / FILE).exists():
            with self._held():
                self._write_off_the_dead()
        return {state: total.copy() for state, total in self._closed.items()}

    def summary(self) -> str:
        paid, unknown = self.totals().values()
        doubt = f" Of unknown cost, so counted in full: {_in_words(unknown)}." if unknown else ""
        return f"Paid so far: {_in_words(paid)}.{doubt}"

    @contextmanager
    def paying(
        self, cap: Cap, settings: ModelSettings, stage: str, bound: Usage, slack: int = 0
    ) -> Iterator[Bill]:
        request, bill = uuid4().hex[:16], Bill(bound)

        def entry(state: str, usage: Usage) -> _Charge:
            fields: dict[str, Any] = {f"{kind}_tokens": n for kind, n in usage._asdict().items()}
            fields |= {"state": state, "model": settings.model, "money": usage.money(settings)}
            if state in ("reserved", "unknown") and settings.cached_price:
                dearest = usage._replace(cached=usage.prompt).money(settings)
                fields["money"] = None if dearest is None else max(dearest, fields["money"])
            return _Charge(request=request, time=time.time(), stage=stage, **fields)

        def shorter(cut: int) -> Usage:
            return bound._replace(completion=bound.completion - cut)

        def fits(usage: Usage) -> bool:
            need = entry("reserved", usage).amounts
            return all(self._spent(unit) + need[unit] <= most for unit, most in cap.limits.items())

        with ExitStack() as sign_of_life:
            while True:
                with _faults_halt(), self._held():
                    cap.check(settings)
                    # The reservation is cut to what the cap has left once all others are settled.
                    cut = bisect_left(range(slack), True, key=lambda n: fits(shorter(n)))
                    bill.bound = shorter(cut)
                    if not (pause := self._wait_for(cap, entry("reserved", bill.bound))):
                        if self._folder:
                            sign_of_life.enter_context(_locked(self._folder / _LOCKS / request))
                        self._write(entry("reserved", bill.bound))
                        break
                time.sleep(pause)
            try:
                yield bill
            finally:
                with _faults_halt(), self._held():
                    if bill.usage is None:
                        self._write(entry("unknown", bill.bound))
                    else:
                        self._write(entry("paid" if any(bill.usage) else "free", bill.usage))
                    sign_of_life.close()

    def _wait_for(self, cap: Cap, wanted: _Charge) -> float:
        """The seconds after which to ask again, or 0 if the request may go now."""
        for unit, limit in cap.limits.items():
            need = wanted.amounts[unit]
            if self._spent(unit) + self._pledged(unit) + need <= limit:
                continue
            self._write_off_the_dead()
            # Even where it can never fit: to stop now would cut off replies that are paid for.
            if self._pledged(unit):
                return _PAUSE
            raise Halt(
                f"the cap is reached: cap.{unit} is {_number(limit)}, {_number(self._spent(unit))} "
                f"is spent, and the next request may take {_number(need)}. Raise it to go on."
            )
        gap = 60 / cap.requests_per_minute if cap.requests_per_minute else 0
        since = wanted.time - self._latest  # below 0 if the clock was set back
        return min(gap - since, 60) if 0 <= since < gap else 0

    def _spent(self, unit: str) -> float:
        return sum(total[unit] for total in self._closed.values())

    def _pledged(self, unit: str) -> float:
        return sum(entry.amounts[unit] for entry in self._reserved.values())

    def _write_off_the_dead(self) -> None:
        """The system frees a lock however its process ends, and that is how an end is known."""
        if self._folder:
            for request, entry in list(self._reserved.items()):
                with suppress(Timeout), _locked(self._folder / _LOCKS / request):
                    self._write(entry.model_copy(update={"state": "unknown"}))

    @contextmanager
    def _held(self) -> Iterator[None]:
        """Sole use of the account, brought up to date."""
        with self._lock, ExitStack() as stack:
            if self._folder:
                (self._folder / _LOCKS).mkdir(parents=True, exist_ok=True)
                lock = FileLock(self._folder / _LOCKS / "lock")
                stack.enter_context(lock.acquire(poll_interval=0.005))
                self._read_on(self._folder / FILE)
            yield

    def _read_on(self, path: Path) -> None:
        with path.open("a+b") as file:
            if file.tell() < self._offset:
                raise InputError(f"{path}: this file was cut or removed while it was in use.")
            file.seek(self._offset)
            for line in file.read().splitlines(keepends=True):
                if line.rstrip(b" \t").endswith(b"}"):
                    file.write(b"\n")  # a whole line, which an editor saved without its end
                    line += b"\n"
                if not line.endswith((b"\n", b"\r")):  # its writer died, and acted on none of it
                    file.truncate(self._offset)
                    break
                try:
                    if not self._offset:
                        version = LEDGER.checked(json.loads(line), path)["version"]
                        self._old_header = line if version == 1 else b""
                    elif line.strip():
                        self._enter(_Charge.model_validate_json(line))
                except InputError:
                    raise
                except (ValueError, RecursionError):
                    file.seek(0)
                    number = len(file.read(self._offset).splitlines()) + 1
                    raise InputError(
                        f"{path}: line {number} is damaged. Mend or delete it."
                    ) from None
                self._offset += len(line)

    def _write(self, entry: _Charge) -> None:
        if self._folder:
            if self._old_header and entry.state == "free":
                # The line keeps its length, so that other processes' offsets still hold.
                with (self._folder / FILE).open("r+b") as file:
                    file.write(re.sub(rb'("version"\s*:\s*)1', rb"\g<1>2", self._old_header))
                self._old_header = b""
            records = [entry.model_dump()] if self._offset else [LEDGER.header, entry.model_dump()]
            data = "".join(json.dumps(record) + "\n" for record in records).encode()
            with (self._folder / FILE).open("ab") as file:
                file.write(data)
            self._offset += len(data)
        self._enter(entry)

    def _enter(self, entry: _Charge) -> None:
        if entry.state == "reserved":
            self._reserved[entry.request], self._latest = entry, entry.time
        else:
            self._reserved.pop(entry.request, None)
            # Version 0.1.0 wrote a free request as a paid one without tokens.
            if entry.state != "free" and entry.amounts["tokens"]:
                self._closed[entry.state].update(entry.amounts)


_own: ContextVar[Ledger | None] = ContextVar("ledger", default=None)
_open: list[Ledger] = []  # for a plug-in's threads, which do not inherit `_own`
_loose: dict[Cap, Ledger] = {}  # outside any run, equal caps are one cap


@contextmanager
def opened(folder: str | PathLike[str] | None = None) -> Iterator[Ledger]:
    """Within the block, requests go on this folder's account, or else on a new one in memory."""
    ledger = Ledger(None if folder is None else Path(folder).absolute())
    token = _own.set(ledger)
    _open.append(ledger)
    try:
        yield ledger
    finally:
        _open.remove(ledger)
        _own.reset(token)


@contextmanager
def paying(
    cap: Cap, settings: ModelSettings, stage: str, bound: Usage, slack: int = 0
) -> Iterator[Bill]:
    """One request: wait for its turn and reserve `bound`, or raise `Halt` at the cap.

    Near the cap, the bill's own bound is lower, by up to `slack` tokens of the reply.
    The bill is entered as the block ends, and from then on the run may be stopped.
    """
    ledger = _own.get() or (_open[-1] if _open else _loose.setdefault(cap, Ledger()))
    cap = ledger.cap if ledger.cap and ledger.cap != Cap() else cap
    with excused(), ledger.paying(cap, settings, stage, bound, slack) as bill:
        yield bill


def bind(cap: Cap) -> None:
    """Hold every request on the open account to this cap."""
    if ledger := _own.get() or (_open[-1] if _open else None):
        ledger.cap = cap


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    with FileLock(path, blocking=False):
        yield
    path.unlink(missing_ok=True)


@contextmanager
def _faults_halt() -> Iterator[None]:
    """Trouble with the account is no policy's fault."""
    try:
        yield
    except InputError as error:
        raise Halt(str(error)) from None
    except OSError as error:
        raise Halt(f"cannot write the ledger: {error}.") from None


def _in_words(total: Mapping[str, float]) -> str:
    money = f", money {_number(total['money'])}" if total["money"] else ""
    requests = f"{total['requests']:,} request{'s' * (total['requests'] != 1)}"
    return f"{requests}, {total['tokens']:,} tokens{money}"


def _number(amount: float) -> str:
    return f"{amount:,.6f}".rstrip("0").removesuffix(".")
