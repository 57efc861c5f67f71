"""One request over HTTP, through the `openai` SDK. Nothing that comes back is trusted."""

import atexit
import json
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

from pce.clock import Halt
from pce.llm.parsing import REFUSED, Reply, clean, split_thoughts
from pce.llm.request import prompt_of
from pce.llm.settings import USUAL_KEY, ModelSettings, address_problem
from pce.llm.usage import Usage, estimate_tokens

_OPENAI = "https://api.openai.com/v1"
_CONNECT = 3.0  # seconds
_MAX_BYTES = 8_000_000
_lock = Lock()


@dataclass(frozen=True, slots=True)
class Fault:
    """A request that brought no reply. Its words never hold the key."""

    words: str
    status: int = 0  # 0: no error status came
    charged: Usage | None = None  # None: unknown
    unreachable: bool = False
    retry_after: float | None = None


def address_of(settings: ModelSettings) -> str:
    url = settings.base_url or os.environ.get("OPENAI_BASE_URL", "").strip() or _OPENAI
    if problem := address_problem(url):
        raise Halt(f"OPENAI_BASE_URL: {problem}.")
    return url.rstrip("/")


def key_of(settings: ModelSettings, address: str) -> str:
    """Empty for a server that may need none."""
    name = settings.key_env
    key = os.environ.get(name, "").strip()
    if not key and (name != USUAL_KEY or str(urlsplit(address).hostname).endswith(".openai.com")):
        raise Halt(
            f"no key for {address}: the variable {name} is not set. "
            "Set it, or name a server of your own with --base-url."
        )
    if not (key.isascii() and key.isprintable()):
        raise Halt(f"the variable {name} holds characters that no key has. Set it anew.")
    return key


@cache
def _connections(process: int) -> Any:
    """One pool for each process: a forked one must not share its parent's sockets."""
    import openai

    pool = openai.DefaultHttpxClient()
    atexit.register(pool.close)
    return pool


def client(address: str, key: str, timeout: float) -> Any:
    with _lock:  # the SDK imports its parts lazily, which is not safe in threads
        import openai

        try:
            return openai.OpenAI(
                api_key=key or "none",
                base_url=address,
                max_retries=0,
                timeout=openai.Timeout(timeout, connect=min(timeout, _CONNECT)),
                http_client=_connections(os.getpid()),
            ).chat.completions.with_streaming_response
        except Exception as error:
            raise Halt(
                f"cannot make a client for {address}: {_told(str(error), key)}. "
                "Check the address, and the variables for proxies and certificates."
            ) from None


def post(completions: Any, key: str, body: dict[str, Any], timeout: float) -> Reply | Fault:
    """`completions` comes from `client`."""
    import openai

    data, deadline = bytearray(), time.monotonic() + timeout
    try:
        with completions.create(model=body["model"], messages=[], extra_body=body) as response:
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > _MAX_BYTES:
                    return Fault("the answer is far too large")
                if time.monotonic() > deadline:
                    raise TimeoutError
    except openai.APIStatusError as error:
        words = _told(_error_words(error.body), key)
        return Fault(words, error.status_code, Usage(), retry_after=_wait(error.response.headers))
    except Exception as error:  # while a body is read, the HTTP library's own come through
        cause = error.__cause__ if isinstance(error, openai.APIError) else error
        kind, words = type(cause).__name__, _told(str(cause or error), key)
        if kind in ("ConnectError", "ConnectTimeout", "ProxyError"):
            return Fault(words, charged=Usage(), unreachable=True)
        if "Timeout" in kind:
            return Fault(f"no answer in {timeout:g} s (llm.timeout)")
        return Fault(f"the connection was lost: {words}")
    return _unpacked(data.decode(errors="replace"), body, key)


def _unpacked(source: str, body: dict[str, Any], key: str) -> Reply | Fault:
    try:
        data = json.loads(source, strict=False)
    except (ValueError, RecursionError):
        data = None
    usage = _usage(_at(data, "usage"))
    message = _at(data, "choices", 0, "message")
    finish = _at(data, "choices", 0, "finish_reason")
    if error := _at(data, "error"):  # some gateways send their errors with status 200
        status = _count(_at(error, "code"))
        return Fault(_told(_error_words(error), key), status if status >= 400 else 0, usage)
    if finish == "error" or not (isinstance(message, dict) or finish == REFUSED):
        return Fault(f"the answer is no chat completion: {_told(source, key)}", charged=usage)

    def text(*names: str) -> str:
        value = next(filter(None, (_at(message, name) for name in names)), "")
        parts = [_at(part, "text") for part in value] if isinstance(value, list) else [value]
        return _hidden("".join(part for part in parts if isinstance(part, str)), key)

    answer, thoughts = split_thoughts(text("content"))
    reasoning = text("reasoning", "reasoning_content") or thoughts
    if refusal := text("refusal"):
        answer, finish = refusal, REFUSED
    finish = _hidden(finish, key)[:40].lower() if isinstance(finish, str) else "stop"
    guess = Usage(estimate_tokens(prompt_of(body)), estimate_tokens(answer + reasoning))
    return Reply(answer, finish, reasoning, usage or guess, estimated=usage is None)


def _at(data: Any, *path: str | int) -> Any:
    try:
        for step in path:
            data = data[step]
    except (LookupError, TypeError):
        return None
    return data


def _count(value: object) -> int:
    return int(value) if isinstance(value, int | float) and 0 <= value < 10**9 else 0


def _usage(data: Any) -> Usage | None:
    prompt = _count(_at(data, "prompt_tokens"))
    if not prompt:
        return None
    # Some servers count reasoning in the total only.
    completion = max(
        _count(_at(data, "completion_tokens")), _count(_at(data, "total_tokens")) - prompt
    )
    cached = _count(_at(data, "prompt_tokens_details", "cached_tokens"))
    reasoning = _count(_at(data, "completion_tokens_details", "reasoning_tokens"))
    return Usage(prompt, completion, min(cached, prompt), min(reasoning, completion))


def _error_words(error: Any) -> str:
    """The labels first, so that they survive when a long message is cut."""
    if not isinstance(_at(error, "message"), str):
        with suppress(RecursionError):
            return str(error or "no reason given")
        return "no reason given"
    labels = (error.get(name) for name in ("code", "type", "param"))
    named = ", ".join(dict.fromkeys(x for x in labels if isinstance(x, str) and x != "error"))
    return f"[{named}] {error['message']}" if named else str(error["message"])


def _hidden(text: str, key: str) -> str:
    """A short key is a placeholder, such as EMPTY, and may well be a word of the reply."""
    return clean(text).replace(key, "***") if len(key) >= 8 else clean(text)


def _told(text: str, key: str) -> str:
    """A server's words on one line, without the key, whole or in part."""
    text = clean(text[:5000])
    if key:
        pieces = [re.escape(key[i : i + 8]) for i in range(max(1, len(key) - 7))]
        edge = r"\b" if len(key) < 8 else r"[\w*+/=-]{0,200}"
        text = re.sub(f"{edge}(?:{'|'.join(pieces)}){edge}", "***", _hidden(text, key))
    return " ".join(text.split())[:400].rstrip(".")


def _wait(headers: Any) -> float | None:
    """The seconds for which a server asks to be left alone."""
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(ValueError):
            return max(0.0, float(headers.get(name, "")) * scale)
    with suppress(ValueError, OverflowError):
        until = parsedate_to_datetime(str(headers.get("retry-after")))
        return max(0.0, until.timestamp() - time.time())
    return None
