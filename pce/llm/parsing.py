"""From a reply's text to a value that can be trusted."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from pce.llm.schemas import Schema, alternatives
from pce.llm.usage import Usage

TOO_LONG = "prompt_too_long"  # our own finish reason
REFUSED = "content_filter"
CUT_OFF = "length"

_MAX_DEPTH = 64
_MAX_QUOTED = 20_000  # characters of a bad reply that a repair request may quote
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_OPENING = re.compile(r'\{\s*+["}]')
_THINK = re.compile(
    r"(</?(?:(?:seed:)?think(?:ing)?|thought|reasoning)>|\[/?THINK\]|◁/?think▷"
    r"|<\|channel\|>(?:analysis|final)[^<]{0,20}(?:<\|constrain\|>\w{1,20})?<\|message\|>"
    r"|assistantfinal)",
    re.I,
)
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_TOKEN = re.compile(rf"{_STRING}|[{{}}\[\]]", re.S)
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*+|/\*.*?(?:\*/|\Z)", re.S)
_SLIP = re.compile(rf"({_STRING})|,(?=\s*+[}}\]])|\b(True|False|None)\b", re.S)
_LITERALS = {"True": "true", "False": "false", "None": "null"}
_INSIDE = re.compile(r'(?:[\[,]|"\s*:)\s*\Z')  # what stands before a part of a larger value
_MAX_RESTARTS = 20


class BadReply(Exception):
    """The server answered, and the answer cannot be used. The message says why, for the model."""

    def __init__(
        self,
        problem: str,
        kind: Literal["malformed", "cut_off", "refused", "too_long", "over_budget"] = "malformed",
        text: str = "",
    ) -> None:
        super().__init__(problem)
        self.problem, self.kind, self.text = problem, kind, text[:_MAX_QUOTED]


@dataclass(frozen=True, slots=True)
class Reply:
    """What a server answered, good or bad. This is what the cache keeps."""

    text: str
    finish_reason: str
    reasoning: str = ""
    usage: Usage = field(default_factory=Usage)
    estimated: bool = False  # the server reported no usage
    #: The rules by which it is read. A stored reply keeps its own, so that a replay asks for the
    #: same repairs. The first neither mend JSON nor look for thoughts that have no tags.
    reading: int = 2


class _Span(NamedTuple):
    """An object in a reply's text."""

    source: str
    start: int
    depth: int
    closed: bool

    @property
    def end(self) -> int:
        return self.start + len(self.source)


def clean(text: str) -> str:
    """Without what would break a UTF-8 file or steer a terminal."""
    return _UNPRINTABLE.sub("", text)


def split_thoughts(text: str) -> tuple[str, str]:
    """The answer, and what stood in tags such as <think>. Either tag of a pair may be missing."""
    answer: list[str] = []
    thoughts: list[str] = []
    parts = _THINK.split(text)
    closing = ["/" in tag or "final" in tag.lower() for tag in parts[1::2]]
    thinking = closing[:1] == [True]  # some chat templates open the tag themselves
    for part, closes in zip(parts[::2], [*closing, True], strict=True):
        (thoughts if thinking else answer).append(part)
        thinking = not closes
    return "".join(answer).strip(), "".join(thoughts).strip()


def read(reply: Reply, model: type[BaseModel] | None, schema: Schema | None) -> Any:
    """The reply's text, or its JSON as a `model`, or else `BadReply`."""
    if reply.finish_reason == TOO_LONG:
        raise BadReply("The prompt is too long for the server.", "too_long")
    if reply.finish_reason == REFUSED:
        raise BadReply("The request was refused.", "refused", reply.text)
    try:
        if not reply.text:
            raise ValueError("The reply is empty.")
        if model is None or schema is None:
            return reply.text
        value = _respelt(_answer_in(reply, schema), [schema], schema)
        return model.model_validate_json(json.dumps(value))
    except ValidationError as error:
        # Where a union fails, every member complains; only one of them has cause.
        errors = [e for e in error.errors() if not _passed_by(e)] or error.errors()
        problem = "; ".join(dict.fromkeys(map(_complaint, errors[:3])))
    except ValueError as error:
        problem = str(error)
    if reply.finish_reason == CUT_OFF:
        raise BadReply("The reply was cut off at the length limit.", "cut_off", reply.text)
    raise BadReply(" ".join(clean(problem).split()), "malformed", reply.text)


def objects_in(text: str) -> Iterator[Any]:
    """Each outermost JSON object in a text that can be read."""
    for span in _objects(text):
        with suppress(ValueError):
            yield _decoded(_mended(span.source), span.depth)


def _passed_by(error: Mapping[str, Any]) -> bool:
    """Whether a value only failed to be a name where it is an object, or the other way round."""
    naming = error["type"] in ("literal_error", "enum")
    return isinstance(error["input"], dict) if naming else error["type"] == "model_type"


def _complaint(error: Mapping[str, Any]) -> str:
    parts = [p for p in error["loc"] if isinstance(p, int) or "[" not in p]
    path = "".join(f"[{p}]" if isinstance(p, int) else f".{p[:40]}" for p in parts)
    cause = error["msg"].removeprefix("Value error, ")
    if error["type"] in ("literal_error", "enum"):
        cause = f"{json.dumps(error['input'])[:60]} is not on offer. {cause}"
    if len(cause) > 250:
        cause = f"{cause[:250]}..."
    return f"{path.lstrip('.')[:100]}: {cause}" if path else cause


def _objects(text: str, end: int = 0) -> Iterator[_Span]:
    """Each outermost object from `end` on. The last may lack its end."""
    while opening := _OPENING.search(text, end):
        depth = deepest = 0
        for token in _TOKEN.finditer(text, opening.start()):
            depth += {"{": 1, "[": 1, "}": -1, "]": -1}.get(token[0], 0)
            deepest, end = max(deepest, depth), token.end()
            if not depth:
                break
        yield _Span(text[opening.start() : end], opening.start(), deepest, closed=not depth)


def _last_object(text: str, schema: Schema, start: int = 0) -> _Span | None:
    """The last object that names a field: drafts and examples come before an answer."""
    found = list(_objects(text, start))
    names = [f'"{name.lower()}"' for name in schema.get("properties", ())]
    apt = [each for each in found if any(name in each.source.lower() for name in names)]
    return (apt or found)[-1] if found else None


def _answer_in(reply: Reply, schema: Schema) -> Any:
    text = reply.text
    if not (span := _last_object(text, schema)):
        raise ValueError("The reply holds no JSON object.")
    if reply.reading < 2:
        return _decoded(span.source, span.depth)
    opens = text[: span.start].strip("` \n").lower() in ("", "json")
    if reply.finish_reason == CUT_OFF and not (opens or reply.reasoning):
        raise ValueError("This may be a draft among thoughts that never ended.")
    try:
        return _decoded(_mended(span.source), span.depth)
    except ValueError:
        if reply.finish_reason != CUT_OFF and span.depth <= _MAX_DEPTH:
            for later in _swallowed(text, schema, span):
                with suppress(ValueError):
                    return _decoded(_mended(later.source), later.depth)
        raise


def _swallowed(text: str, schema: Schema, false_start: _Span) -> Iterator[_Span]:
    """Thoughts without tags may begin an object and never end it, so that it hides the answer."""
    span = false_start
    for _ in range(_MAX_RESTARTS):
        if not (later := _last_object(text, schema, span.start + 1)):
            return
        span = later
        last = not false_start.closed or span.end >= false_start.end
        if last and not _INSIDE.search(text[: span.start].rstrip()[-20:]):
            yield span


def _mended(source: str) -> str:
    """Without comments, trailing commas and Python's words, none of which leaves any doubt."""
    source = _COMMENT.sub(lambda found: found[1] or " ", source)
    return _SLIP.sub(lambda found: found[1] or _LITERALS.get(found[2], " "), source)


def _decoded(source: str, depth: int) -> Any:
    if depth > _MAX_DEPTH:
        raise ValueError("The JSON is nested too deeply.")
    try:
        return json.loads(
            source, strict=False, parse_constant=_finite, parse_float=_finite, parse_int=_whole
        )
    except json.JSONDecodeError as error:
        raise ValueError(f"The JSON is not valid: {error}.") from None
    except RecursionError:  # a quotation mark in a comment hid the depth
        raise ValueError("The JSON is nested too deeply.") from None


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is not a usable number.")
    return number


def _whole(text: str) -> int:
    _finite(text)
    return int(text)


def _respelt(value: Any, nodes: list[Any], root: Schema) -> Any:
    """The value with its keys and choices in the schema's own letter case."""
    forms = [form for node in nodes for form in alternatives(node, root)]
    if isinstance(value, dict):
        fields = [form.get("properties", {}) for form in forms]
        free = [form.get("additionalProperties") for form in forms]
        names = [name for each in fields for name in each]
        items = ((_spelling(clean(key), names), part) for key, part in value.items())
        return {k: _respelt(v, [*free, *(f.get(k) for f in fields)], root) for k, v in items}
    if isinstance(value, list):
        inner = [n for form in forms for n in (form.get("items"), *form.get("prefixItems", ()))]
        return [_respelt(part, inner, root) for part in value]
    if not isinstance(value, str):
        return value
    value, types = clean(value), [form.get("type") for form in forms]
    if "number" in types and "string" not in types:
        try:
            return _finite(value)  # pydantic would accept "NaN"
        except ValueError:
            raise ValueError(f"{value[:20]!r} is not a usable number.") from None
    return _spelling(value, [c for form in forms for c in form.get("enum", [form.get("const")])])


def _spelling(word: str, choices: list[Any]) -> str:
    folded = word.strip().casefold()
    alike = {c for c in choices if isinstance(c, str) and c.casefold() == folded}
    return alike.pop() if len(alike) == 1 else word
