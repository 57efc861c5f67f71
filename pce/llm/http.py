"""One request over HTTP, through the `openai` SDK. Nothing that comes back is trusted."""

import atexit
import os
import ssl
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from ipaddress import ip_address
from threading import Lock, local
from typing import Any
from urllib.parse import urlsplit

from pce.clock import Halt
from pce.llm.bodies import Fault, rejection, told, unpacked
from pce.llm.parsing import Reply
from pce.llm.settings import USUAL_KEY, ModelSettings, address_problem
from pce.llm.usage import Usage

_OPENAI = "https://api.openai.com/v1"
_CONNECT = 3.0  # seconds
_MAX_BYTES, _MAX_ERROR_BYTES = 8_000_000, 250_000
_lock = Lock()
_thread = local()  # holds the deadline of this thread's request, for the pool's hook


class _Rejected(Exception):
    """It carries an error's status, headers and first bytes past the SDK."""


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


def is_this_machine(address: str) -> bool:
    host = str(urlsplit(address).hostname).rstrip(".")
    try:
        number = ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    number = getattr(number, "ipv4_mapped", None) or number
    return number.is_loopback or number.is_unspecified


@cache
def _connections(process: int, direct: bool) -> Any:
    """Pools are for one process: a forked one must not share its parent's sockets."""
    import openai

    # A direct pool ignores the variables for proxies, but not those for certificates.
    how: dict[str, Any] = {}
    if direct:
        how = {"trust_env": False, "verify": ssl.create_default_context()}
    pool = openai.DefaultHttpxClient(event_hooks={"response": [_screen]}, **how)
    atexit.register(pool.close)
    return pool


def _screen(response: Any) -> None:
    """The SDK would read the body of an error or of a redirection at any length."""
    if response.has_redirect_location:
        response.stream.close()
        response.stream = type(response)(response.status_code).stream
    elif not response.is_success:
        data = bytearray()
        with suppress(Exception):  # the status stands even if the body breaks off
            _read(response, data, _MAX_ERROR_BYTES)
        raise _Rejected(response.status_code, response.headers, data[:_MAX_ERROR_BYTES])


def _read(response: Any, data: bytearray, most: int) -> None:
    for chunk in response.iter_bytes():
        data += chunk
        if len(data) > most:
            return
        if time.monotonic() > _thread.deadline:
            raise TimeoutError


def client(address: str, key: str, timeout: float) -> Any:
    with _lock:  # the SDK imports its parts lazily, which is not safe in threads
        import openai

        try:
            return openai.OpenAI(
                api_key=key or "none",
                base_url=address,
                max_retries=0,
                timeout=openai.Timeout(timeout, connect=min(timeout, _CONNECT)),
                http_client=_connections(os.getpid(), is_this_machine(address)),
            ).chat.completions.with_streaming_response
        except Exception as error:
            raise Halt(
                f"cannot make a client for {address}: {told(str(error), key)}. "
                "Check the address, and the variables for proxies and certificates."
            ) from None


def post(completions: Any, key: str, body: dict[str, Any], timeout: float) -> Reply | Fault:
    """`completions` comes from `client`."""
    import openai

    data, _thread.deadline = bytearray(), time.monotonic() + timeout
    wait, fault = None, None
    try:
        with completions.create(model=body["model"], messages=[], extra_body=body) as response:
            wait = _wait(response.headers)
            _read(response, data, _MAX_BYTES)
    except Exception as error:  # while a body is read, the HTTP library's own come through
        cause = error.__cause__ if isinstance(error, openai.APIError) else error
        if isinstance(cause, _Rejected):
            status, headers, start = cause.args
            return rejection(status, start.decode(errors="replace"), key, _wait(headers))
        kind, words = type(cause).__name__, told(str(cause or error), key)
        if kind in ("ConnectError", "ConnectTimeout", "ProxyError"):
            return Fault(words, charged=Usage(), unreachable=True)
        late = f"no answer in {timeout:g} s (llm.timeout)"
        fault = Fault(late if "Timeout" in kind else f"the connection was lost: {words}")
    if len(data) > _MAX_BYTES:
        return Fault("the answer is far too large")
    got = unpacked(data.decode("utf-8-sig", "replace"), body, key, wait)
    # A reply that arrived whole is paid for, whatever happened to the connection afterwards.
    return got if isinstance(got, Reply) else fault or got


def _wait(headers: Any) -> float | None:
    """The seconds for which a server asks to be left alone."""
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(ValueError):
            return max(0.0, float(headers.get(name, "")) * scale)
    with suppress(ValueError, OverflowError):
        until = parsedate_to_datetime(str(headers.get("retry-after")))
        return max(0.0, until.timestamp() - time.time())
    return None
