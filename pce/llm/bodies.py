"""What the body of a server's answer holds: a reply, or the cause of a fault."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pce.llm.parsing import CUT_OFF, REFUSED, Reply, clean, split_thoughts
from pce.llm.request import prompt_of
from pce.llm.tools import CALLED, written
from pce.llm.usage import Usage, estimate_tokens

_GAVE_UP = (504, 524)  # a gateway stopped waiting, and the model behind it may have gone on
_HEAD, _TAIL = 260, 140  # characters of a long text that are shown
_FINISHES = {
    REFUSED: r"content_filter|safety|prohibited|recitation|blocklist|spii|refusal|guardrail",
    CUT_OFF: r"length|max_\w*tokens|context_window",
}
_MARKUP = re.compile(r"<(style|script)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.I | re.S)
_FIELD = re.compile(r'"(code|type|param|message|raw)"\s*:\s*"((?:[^"\\]|\\.){0,2000})')


@dataclass(frozen=True, slots=True)
class Fault:
    """A request that brought no reply. Its words never hold the key."""

    words: str
    status: int = 0  # 0: no error status came
    charged: Usage | None = None  # None: unknown
    unreachable: bool = False
    retry_after: float | None = None


def rejection(status: int, source: str, key: str, wait: float | None) -> Fault:
    """`source` may be only the start of the body."""
    data = _decoded(source)
    free = None if status in _GAVE_UP else Usage()
    return Fault(_cause(data or source, key), status, _usage(data) or free, retry_after=wait)


def unpacked(source: str, body: dict[str, Any], key: str, wait: float | None) -> Reply | Fault:
    """What came with status 200 in answer to `body`."""
    data = _decoded(source)
    usage, choice = _usage(data), _at(data, "choices", 0)
    message, finish = _at(choice, "message"), _finish(_at(choice, "finish_reason"), key)
    # Some gateways send their errors with status 200.
    if error := _at(data, "error") or _at(choice, "error"):
        status = code if (code := _count(_at(error, "code"))) >= 400 else 0
        turned_away = Usage() if 400 <= status < 500 and status != 408 and not choice else None
        return Fault(_cause(error, key), status, usage or turned_away, retry_after=wait)
    if _at(data, "promptFeedback", "blockReason"):
        finish = REFUSED
    if finish == "error" or not (isinstance(message, dict) or finish in _FINISHES):
        return Fault(f"the answer is no chat completion: {_cause(source, key)}", charged=usage)

    def text(*names: str) -> str:
        value = next(filter(None, (_at(message, name) for name in names)), "")
        parts = [_text_of(part) for part in value] if isinstance(value, list) else [value]
        return _hidden("".join(part for part in parts if isinstance(part, str)), key)

    answer, thoughts = split_thoughts(text("content"))
    reasoning = text("reasoning", "reasoning_content") or thoughts
    if "tool_choice" in body and (call := _call_in(message)):
        answer, reasoning = _hidden(call, key), f"{reasoning}\n{answer}".strip()
        finish = finish if finish in _FINISHES else CALLED
    elif "tool_choice" in body and finish == CALLED:
        finish = "stop"
    if refusal := text("refusal"):
        answer, finish = refusal, REFUSED
    if usage and not usage.completion and (answer or reasoning or finish == CUT_OFF):
        usage = None  # something was written, and not counted
    length = estimate_tokens(answer + reasoning)
    if finish == CUT_OFF and not (answer or reasoning):  # hidden thoughts took all of the limit
        length = body.get("max_tokens") or body.get("max_completion_tokens") or length
    guess = Usage(estimate_tokens(prompt_of(body)), length)
    return Reply(answer, finish, reasoning, usage or guess, estimated=usage is None)


def told(text: str, key: str) -> str:
    """A server's words on one line, without the key, whole or in part."""
    text = " ".join(_hidden(text, key).split())
    if len(text) > 5000:
        text = f"{text[:2500]} {text[-2500:]}"
    if key:
        pieces = [re.escape(key[i : i + 8]) for i in range(max(1, len(key) - 7))]
        edge = r"\b" if len(key) < 8 else r"[\w*+/=-]{0,200}"
        text = re.sub(f"{edge}(?:{'|'.join(pieces)}){edge}", "***", text)
    if len(text) > _HEAD + _TAIL:  # a traceback has its cause at the end
        text = f"{text[:_HEAD]} ... {text[-_TAIL:]}"
    return text.rstrip(".")


def _cause(error: Any, key: str, nested: bool = False) -> str:
    """An error's labels, its message, and what the provider behind a gateway said."""
    if isinstance(error, str):
        error = _decoded(error) or error
    if isinstance(error, str) and error.lstrip()[:1] in ("{", "["):  # JSON that broke off
        fields = dict(reversed(_FIELD.findall(error)))
        error = fields | {"metadata": fields} if "message" in fields else error
    elif isinstance(error, str) and error.lstrip().startswith("<"):
        error = _MARKUP.sub(" ", error)
    error = _at(error, 0) if isinstance(error, list) and len(error) == 1 else error
    if isinstance(_at(error, "error"), dict):
        error = error["error"]
    messages = (_at(error, name) for name in ("message", "detail", "error"))
    message = next((each for each in messages if isinstance(each, str) and each), None)
    if message is None:
        with suppress(RecursionError):
            return told(str(error or ""), key) or "no reason given"
        return "no reason given"
    labels = [error.get(name) for name in ("code", "type", "param")]
    labels += [_at(error, "metadata", "error_type")]
    labels += ["moderation"] if _at(error, "metadata", "reasons") else []
    named = ", ".join(dict.fromkeys(x[:60] for x in labels if isinstance(x, str) and x != "error"))
    words = told(f"[{named}] {message}" if named else message, key)
    raw = None if nested else _at(error, "metadata", "raw")
    return f"{words}: {_cause(raw, key, nested=True)}" if raw else words


def _call_in(message: Any) -> str | None:
    """A message's first tool call, as text. Arguments that are no JSON stay as they came."""
    function = _at(message, "tool_calls", 0, "function") or _at(message, "function_call")
    name, given = _at(function, "name"), _at(function, "arguments")
    decoded = _decoded(given) if isinstance(given, str) else given
    with suppress(RecursionError):
        return written(name, given if decoded is None else decoded) if name else None
    return None


def _finish(reason: object, key: str) -> str:
    """Each service has its own words for a refusal, and for a reply that was cut off."""
    words = _hidden(reason, key)[:80].lower() if isinstance(reason, str) else "stop"
    return next((ours for ours, its in _FINISHES.items() if re.search(its, words)), words[:40])


def _text_of(part: Any) -> Any:
    text = _at(part, "text")
    thought = _at(part, "type") in ("thinking", "reasoning")
    return f"<think>{text}</think>" if thought and isinstance(text, str) else text


def _usage(body: Any) -> Usage | None:
    data = _at(body, "usage")
    prompt, total = _count(_at(data, "prompt_tokens")), _count(_at(data, "total_tokens"))
    if not prompt or not (total or type(_at(data, "completion_tokens")) in (int, float)):
        return None
    completion = _count(_at(data, "completion_tokens"))
    reasoning = _count(_at(data, "completion_tokens_details", "reasoning_tokens"))
    # Some servers count reasoning in the total only, or beside the completion.
    apart = reasoning if reasoning > completion else 0
    completion = max(completion + apart, total - prompt)
    cached = _count(_at(data, "prompt_tokens_details", "cached_tokens"))
    return Usage(prompt, completion, min(cached, prompt), reasoning)


def _decoded(source: str) -> Any:
    try:
        return json.loads(source, strict=False)
    except (ValueError, RecursionError):
        return None


def _at(data: Any, *path: str | int) -> Any:
    try:
        for step in path:
            data = data[step]
    except (LookupError, TypeError):
        return None
    return data


def _count(value: object) -> int:
    return int(value) if isinstance(value, int | float) and 0 <= value < 10**9 else 0


def _hidden(text: str, key: str) -> str:
    """A short key is a placeholder, such as EMPTY, and may well be a word of the reply."""
    return clean(text).replace(key, "***") if len(key) >= 8 else clean(text)
