"""Getting a reply from a server: what is tried again, what is adapted, and what ends the run."""

import logging
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from time import sleep

from pce.clock import Halt
from pce.llm import http, ledger
from pce.llm.bodies import Fault
from pce.llm.cache import Keep
from pce.llm.parsing import CUT_OFF, REFUSED, TOO_LONG, Reply
from pce.llm.request import TEMPLATE, ChatRequest, prompt_of
from pce.llm.schemas import BOUNDS, without_bounds
from pce.llm.settings import ROOMY_LIMIT, SHORT_LIMIT, ModelSettings
from pce.llm.usage import Usage, estimate_tokens

_FORMATS = ("schema", "object", "text")
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 30.0  # seconds; the wait doubles with each try
_LONGEST_ASKED = 120.0  # seconds of Retry-After that are obeyed
_UNREACHABLE_TRIES = 3
_REJECTED = (400, 415, 422, 501)

_TOO_LONG = re.compile(
    r"context[ _](length|size|window|limit)|(prompt|input) is too long|maximum model length"
    r"|input token count.*exceeds|reduce the length of the messages|`inputs` tokens \+",
    re.I,
)
_CROWDED = re.compile(r"^(?!.*exceed_context_size_error).*context size has been exceeded", re.I)
_USED_UP = re.compile(r"could not finish the message|output limit was reached", re.I)
_FILTERED = re.compile(
    r"content_filter|content_policy_violation|invalid_prompt|prohibited_content|moderation"
    r"|(input|prompt) was flagged|data_inspection_failed|content exists risk",
    re.I,
)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low|billing_hard_limit", re.I)
_BOUND = re.compile(rf"\b({'|'.join(BOUNDS)})\b")
# How servers say that the reply limit is too high, and what would fit.
_LIMIT = re.compile(r"max_?\w*tokens|completion|output tokens|requested", re.I)
_TOO_HIGH = re.compile(r"too (large|high)|at most|less than|exceed|range|maximum|limited|[<>]")
_CEILING = re.compile(r"(?:at most|less than or equal to|<=|\d >|limited to|\[1,) ?`?(\d{3,9})\b")
_CONTEXT = re.compile(r"context length (?:is|of) (?:only )?(\d{1,9})")
_PROMPT = re.compile(r"(?<!at least )\b(\d{1,9}) (?:input tokens|in the messages|in your prompt)")
_FORMAT = re.compile(r"response[ _]format|json[ _](schema|object)|grammar", re.I)
_TOOLS = re.compile(r"\btools?\b|tool_choice|function.call", re.I)
_THIS_SCHEMA = re.compile(r"invalid schema|json_validate_failed", re.I)
_NO_MODEL = re.compile(
    r"model_not_found|(unknown|invalid) model|model\b.{0,80}(not found|not exist)", re.I
)


@dataclass
class _Habits:
    """What this process has learnt about one model on one server."""

    reply_format: str | None = None  # the first that is known to work
    limit_field: str = "max_tokens"
    bounds: bool = True  # whether a schema may have them
    tools: bool = True  # whether it takes them in the API's own field
    ceiling: int = ROOMY_LIMIT  # the highest reply limit that the model takes
    excess: Usage = field(default_factory=Usage)  # the most by which a bill has passed its bound
    longest: int = 0  # of its replies, in tokens; with less room under a cap, none is paid for
    warnings: set[str] = field(default_factory=set)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.add(message)
            logging.getLogger("pce").warning(message)


habits: dict[tuple[str, str | None], _Habits] = {}


def send(request: ChatRequest, address: str, cap: ledger.Cap, stage: str, keep: Keep) -> Reply:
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
    if request.tools and settings.reply_format == "auto":
        formats = ["schema", "text"] if known.tools else ["text"]
    limit = known.limit_field if settings.max_tokens_field == "auto" else settings.max_tokens_field
    yielding = settings.max_tokens == ROOMY_LIMIT
    request = request.within(known.ceiling) if yielding else request
    bounds, failures, unreachable = known.bounds, 0, 0
    while True:
        body = request.body(formats[0], limit, bounds)
        bound, excess = request.bound(body), known.excess
        slack = max(0, request.max_tokens - max(request.shortest().max_tokens, known.longest))
        reserved = Usage(bound.prompt + excess.prompt, bound.completion + excess.completion)
        with ledger.paying(cap, settings, stage, reserved, slack) as bill:
            sent = request.within(bill.bound.completion - excess.completion)
            body = sent.body(formats[0], limit, bounds)
            got = http.post(client, key, body, settings.timeout)
            lower = _lower_limit(got, sent) if isinstance(got, Fault) and limit != "omit" else None
            if isinstance(got, Fault) and not lower:
                got = _as_reply(got, sent) or got
            if isinstance(got, Reply):
                # A cap shapes no row, so a reply that the cap cut short is no reply.
                starved = got.finish_reason == CUT_OFF and sent.max_tokens < request.max_tokens
                try:
                    if not starved:
                        keep(got)
                finally:
                    if not got.estimated:
                        bill.settle(got.usage)
                break
            if got.charged is not None:
                bill.settle(got.charged)

        if lower:
            request = request.within(lower)
            if str(lower) in _CEILING.findall(got.words) and not _TOO_LONG.search(got.words):
                known.ceiling = lower
            continue
        refuses_tools = got.status in (*_REJECTED, 404, 500) and _TOOLS.search(got.words)
        if request.tools and len(formats) > 1 and refuses_tools:
            del formats[0]
            continue
        if problem := _lasting(got, settings):
            raise Halt(f"{address}: {problem}")
        rejected = got.status in _REJECTED and not _CROWDED.search(got.words)
        can_step = len(formats) > 1 and not _CROWDED.search(got.words)
        named = rejected and bounds and formats[0] == "schema" and _BOUND.search(got.words)
        if named and without_bounds(request.schema) != request.schema:
            bounds = False
            continue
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

    if starved:
        raise Halt(
            f"the cap is reached: it left {sent.max_tokens:,} tokens for a reply, which needed "
            "more. Raise it to go on."
        )
    if got.usage.prompt:
        known.bounds &= bounds
        known.longest = max(known.longest, got.usage.completion)
        if adapting and known.reply_format is None:
            known.reply_format = formats[0]
        if request.tools and settings.reply_format == "auto":
            known.tools &= formats[0] == "schema"
        if settings.max_tokens_field == "auto":
            known.limit_field = limit
    if not got.estimated and limit != "omit":
        over = (got.usage.prompt - bound.prompt, got.usage.completion - sent.max_tokens)
        known.excess = Usage(*map(max, over, known.excess))
    for doubt in _doubts(got, sent, prompt_of(body), f"{settings.model} at {address}"):
        known.warn(doubt)
    return got


def _doubts(reply: Reply, sent: ChatRequest, prompt: str, model: str) -> Iterator[str]:
    """What the user should hear about a reply, although the run goes on."""
    settings, usage = sent.settings, reply.usage
    if reply.finish_reason == TOO_LONG:
        yield (
            f"A prompt is too long for {model}. Give the server a larger context, and then "
            "change llm.revision, since the cache keeps this answer too."
        )
    if reply.finish_reason == CUT_OFF and (sent.schema or sent.tools or not reply.text):
        yield (
            f"A reply of {model} was cut off before its answer ended. Its thoughts count toward "
            f"the limit. Raise llm.max_tokens (it is {settings.max_tokens:,}), or whichever is "
            "lower of llm.thought_tokens, llm.budget and the server's context."
        )
    if reply.estimated:
        yield (
            f"{model} did not report the tokens of a reply. Rows hold an estimate, and the ledger "
            "and any cap count the most that the request could have cost."
        )
    elif usage.completion > sent.max_tokens and settings.max_tokens_field != "omit":
        yield (
            f"{model} wrote more than the reply limit, so a cap can be passed. "
            "Check llm.max_tokens_field, the name under which the limit is sent."
        )
    if usage.prompt and 2 * usage.prompt + TEMPLATE < estimate_tokens(prompt):
        yield (
            f"{model} counts far fewer tokens than a prompt holds, so the server may be cutting "
            "prompts. Give it a larger context (OLLAMA_CONTEXT_LENGTH for Ollama), and then "
            "change llm.revision."
        )


def _lower_limit(fault: Fault, sent: ChatRequest) -> int | None:
    """The reply limit to try next, if the server turned this one away as too high."""
    words, limit = fault.words, sent.max_tokens
    if limit <= SHORT_LIMIT or fault.status not in (400, 413, 416, 422, 500):
        return None
    if not _LIMIT.search(words) or _USED_UP.search(words) or _CROWDED.search(words):
        return None
    fitting = limit  # until the server's words tell better
    if _TOO_LONG.search(words) or fault.status == 413:
        if (context := _CONTEXT.search(words)) and (prompt := _PROMPT.search(words)):
            fitting = int(context[1]) - int(prompt[1])
            if fitting < SHORT_LIMIT:
                return None
    elif sent.shortest() != sent and _TOO_HIGH.search(words) and re.search(r"\d{3}", words):
        if not re.search(r"max_?\w*tokens", words, re.I):
            return None
        fitting = int(ceiling[1]) if (ceiling := _CEILING.search(words)) else limit
    else:
        return None
    return max(SHORT_LIMIT, fitting if fitting < limit else limit * 4 // 5)


def _as_reply(fault: Fault, sent: ChatRequest) -> Reply | None:
    """An error about this one prompt is an answer: other prompts may do."""
    words, status = fault.words, fault.status
    if status == 400 and _USED_UP.search(words):  # the thoughts are billed
        guess = Usage(estimate_tokens(prompt_of(sent.body())), sent.max_tokens)
        counted = fault.charged if fault.charged and any(fault.charged) else None
        return Reply("", CUT_OFF, usage=counted or guess, estimated=counted is None)
    if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(words)):
        return None if _CROWDED.search(words) else Reply("", TOO_LONG)
    if status in (400, 403, 451) and _FILTERED.search(words):
        usage = fault.charged or Usage()
        return Reply("", REFUSED, usage=usage, estimated=fault.charged is None)
    return None


def _lasting(fault: Fault, settings: ModelSettings) -> str | None:
    """The cause and the fix, where no other request would do better."""
    if (fault.status == 402 and fault.retry_after is None) or _NO_CREDIT.search(fault.words):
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
    """A 402 comes here only with Retry-After, which means that too much is in flight."""
    if fault.status in (0, 402, 408, 409, 429) or _CROWDED.search(fault.words):
        return True
    return fault.status >= 500 and fault.status != 501


def _cure(fault: Fault, body: dict[str, object]) -> str | None:
    """The setting behind the request field that an error names."""
    for name in body:
        if name in ("model", "messages") or not re.search(rf"\b{re.escape(name)}\b", fault.words):
            continue
        if name in ("max_tokens", "max_completion_tokens"):
            return "Change llm.max_tokens, or llm.max_tokens_field, the name it is sent under."
        if name in ("response_format", "tools", "tool_choice"):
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
    if _CROWDED.search(fault.words):
        fix = "Its slots share one context. Start it with -np 1 or a larger -c, lower --workers"
    elif fault.status == 402:
        fix = "Lower --workers, add credit"
    count = "1 try" if tries == 1 else f"{tries} tries"
    return f"{address} gave no reply in {count}: {_cause(fault)}. {fix}, or raise llm.retries."


def _cause(fault: Fault) -> str:
    return f"status {fault.status}, {fault.words}" if fault.status else fault.words
