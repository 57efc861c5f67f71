"""Getting a reply from a server: what is tried again, what is adapted, and what ends the run."""

import logging
import random
import re
from dataclasses import dataclass, field
from time import sleep

from pce.clock import Halt
from pce.llm import http, ledger
from pce.llm.cache import Keep
from pce.llm.http import Fault
from pce.llm.parsing import REFUSED, TOO_LONG, Reply
from pce.llm.request import TEMPLATE, Request, prompt_of
from pce.llm.settings import ModelSettings
from pce.llm.usage import estimate_tokens

_FORMATS = ("schema", "object", "text")
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 30.0  # seconds; the wait doubles with each try
_LONGEST_ASKED = 120.0  # seconds of Retry-After that are obeyed
_UNREACHABLE_TRIES = 3
_REJECTED = (400, 415, 422, 501)

_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|(prompt|input) is too long|maximum model length"
    r"|input token count.*exceeds",
    re.I,
)
_FILTERED = re.compile(r"content_filter|content_policy_violation|invalid_prompt")
_FORMAT = re.compile(r"response[ _]format|json[ _](schema|object)|grammar", re.I)
_THIS_SCHEMA = re.compile(r"invalid schema|json_validate_failed", re.I)
_NO_MODEL = re.compile(
    r"model_not_found|(unknown|invalid) model|model\b.{0,80}(not found|not exist)", re.I
)


@dataclass
class _Habits:
    """What this process has learnt about one model on one server."""

    reply_format: str | None = None  # the first that is known to work
    limit_field: str = "max_tokens"
    warnings: set[str] = field(default_factory=set)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.add(message)
            logging.getLogger("pce").warning(message)


habits: dict[tuple[str, str | None], _Habits] = {}


def send(request: Request, address: str, cap: ledger.Cap, stage: str, keep: Keep) -> Reply:
    """A reply, which `keep` has stored, or `Halt`."""
    settings = request.settings
    key = http.key_of(settings, address)
    # It takes seconds the first time, and a worker stopped then should hold no reservation.
    client = http.client(address, key, settings.timeout)
    known = habits.setdefault((address, settings.model), _Habits())
    adapting = request.schema is not None and settings.reply_format == "auto"
    formats: list[str] = [settings.reply_format]
    if adapting:
        formats = list(_FORMATS[_FORMATS.index(known.reply_format or "schema") :])
    limit = known.limit_field if settings.max_tokens_field == "auto" else settings.max_tokens_field
    failures = unreachable = 0
    while True:
        body = request.body(formats[0], limit)
        with ledger.paying(cap, settings, stage, request.bound(body)) as bill:
            got = http.post(client, key, body, settings.timeout)
            got = (_as_reply(got) or got) if isinstance(got, Fault) else got
            if isinstance(got, Reply):
                try:
                    keep(got)
                finally:
                    bill.settle(got.usage)
                break
            if got.charged is not None:
                bill.settle(got.charged)

        if problem := _lasting(got, settings):
            raise Halt(f"{address}: {problem}")
        rejected, can_step = got.status in _REJECTED, len(formats) > 1
        if rejected and "max_completion_tokens" in got.words and limit == "max_tokens":
            if settings.max_tokens_field == "auto":
                limit = "max_completion_tokens"
                continue
        elif can_step and (rejected or got.status == 500) and _FORMAT.search(got.words):
            adapting = adapting and not _THIS_SCHEMA.search(got.words)
            del formats[0]
            continue
        if not _passing(got):
            cure = _cure(got, body)
            if cure or not (rejected and can_step):
                cure = cure or "Check llm.base_url and llm.extra."
                raise Halt(f"{address} rejects the request: {_cause(got)}. {cure}")
            del formats[0]
            continue
        failures += 1
        unreachable = unreachable + 1 if got.unreachable else 0
        if failures <= settings.retries and unreachable < _UNREACHABLE_TRIES:
            sleep(_pause(got, failures, address))
        elif got.status == 500 and can_step and known.reply_format is None:
            del formats[0]  # some servers crash on a format and do not say why
        else:
            raise Halt(_given_up(got, failures, address))

    if got.finish_reason == TOO_LONG:
        known.warn(
            f"A prompt is too long for {settings.model} at {address}. Give the server a larger "
            "context, and then change llm.revision, since the cache keeps this answer too."
        )
    elif got.usage.prompt:
        if adapting and known.reply_format is None:
            known.reply_format = formats[0]
        if settings.max_tokens_field == "auto":
            known.limit_field = limit
        if 2 * got.usage.prompt + TEMPLATE < estimate_tokens(prompt_of(body)):
            known.warn(
                f"{address} counts far fewer tokens than a prompt for {settings.model} holds, so "
                "it may be cutting prompts. Give it a larger context (OLLAMA_CONTEXT_LENGTH for "
                "Ollama), and then change llm.revision."
            )
    return got


def _as_reply(fault: Fault) -> Reply | None:
    """An error about this one prompt is an answer: other prompts may do."""
    if fault.status == 413 or (fault.status in (400, 422, 500) and _TOO_LONG.search(fault.words)):
        return Reply("", TOO_LONG)
    return Reply("", REFUSED) if fault.status == 400 and _FILTERED.search(fault.words) else None


def _lasting(fault: Fault, settings: ModelSettings) -> str | None:
    """The cause and the fix, where no other request would do better."""
    if fault.status == 402 or "insufficient_quota" in fault.words:
        return f"the quota is exhausted: {_cause(fault)}. Add credit, and run again."
    if fault.status == 404 or (fault.status in (400, 403) and _NO_MODEL.search(fault.words)):
        return (
            f"the model {settings.model!r} is not found: {_cause(fault)}. "
            "Check --model, and --base-url, which usually ends in /v1."
        )
    if fault.status in (401, 403) or (fault.status == 400 and "api key" in fault.words.lower()):
        return f"the key is refused: {_cause(fault)}. Put a valid one in {settings.key_env}."
    return None


def _passing(fault: Fault) -> bool:
    return fault.status in (0, 408, 409, 429) or (fault.status >= 500 and fault.status != 501)


def _cure(fault: Fault, body: dict[str, object]) -> str | None:
    """The setting behind the request field that an error names."""
    for name in body:
        if name in ("model", "messages") or not re.search(rf"\b{re.escape(name)}\b", fault.words):
            continue
        if name in ("max_tokens", "max_completion_tokens"):
            return "Change llm.max_tokens, or llm.max_tokens_field, the name it is sent under."
        if name == "response_format":
            return "Set llm.reply_format to auto or text."
        setting = name if name in ModelSettings.model_fields else f"extra.{name}"
        return f"Change llm.{setting}, or leave it out."
    return None


def _pause(fault: Fault, failures: int, address: str) -> float:
    if fault.retry_after is None:
        # The jitter keeps workers from all coming back at once.
        jitter = random.SystemRandom().uniform(0.75, 1.0)
        return min(_FIRST_WAIT * 2.0 ** (failures - 1), _LONGEST_WAIT) * jitter
    if fault.retry_after > _LONGEST_ASKED:
        raise Halt(
            f"{address} asks for a wait of {fault.retry_after:.0f} s: {_cause(fault)}. "
            "Run again later."
        )
    return fault.retry_after


def _given_up(fault: Fault, tries: int, address: str) -> str:
    if fault.unreachable:
        return f"cannot reach {address}: {fault.words}. Start the server, or check --base-url."
    fix = "Set cap.requests_per_minute" if fault.status == 429 else "Check the server"
    count = "1 try" if tries == 1 else f"{tries} tries"
    return f"{address} gave no reply in {count}: {_cause(fault)}. {fix}, or raise llm.retries."


def _cause(fault: Fault) -> str:
    return f"status {fault.status}, {fault.words}" if fault.status else fault.words
