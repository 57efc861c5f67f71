"""From a reply's text to a value that can be trusted."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from pce.llm.schemas import Schema, alternatives
from pce.llm.usage import Usage

TOO_LONG = "prompt_too_long"  # our own finish reason
REFUSED = "content_filter"

_MAX_DEPTH = 64
_MAX_QUOTED = 20_000  # characters of a bad reply that a repair request may quote
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_OPENING = re.compile(r'\{\s*+["}]')
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}\[\]]', re.S)
_THINK = re.compile(r"<(/?)think(?:ing)?>", re.I)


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


def clean(text: str) -> str:
    """Without what would break a UTF-8 file or steer a terminal."""
    return _UNPRINTABLE.sub("", text)


def split_thoughts(text: str) -> tuple[str, str]:
    """The answer, and what stood in <think> tags. Either tag of a pair may be missing."""
    answer: list[str] = []
    thoughts: list[str] = []
    parts = _THINK.split(text)
    tags = parts[1::2]
    thinking = tags[:1] == ["/"]  # some chat templates open the tag themselves
    for part, tag in zip(parts[::2], [*tags, ""], strict=True):
        (thoughts if thinking else answer).append(part)
        thinking = not tag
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
        value = _respelt(_object_in(reply.text, schema), [schema], schema)
        return model.model_validate_json(json.dumps(value))
    except ValidationError as error:
        # Where a union fails, every member complains; only one of them has cause.
        errors = [e for e in error.errors() if not _passed_by(e)] or error.errors()
        problem = "; ".join(dict.fromkeys(map(_complaint, errors[:3])))
    except ValueError as error:
        problem = str(error)
    if reply.finish_reason == "length":
        raise BadReply("The reply was cut off at the length limit.", "cut_off", reply.text)
    raise BadReply(" ".join(clean(problem).split()), "malformed", reply.text)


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


def _objects(text: str) -> Iterator[tuple[str, int]]:
    """Each outermost object, with its depth. The last may lack its end."""
    end = 0
    while opening := _OPENING.search(text, end):
        depth = deepest = 0
        for token in _TOKEN.finditer(text, opening.start()):
            depth += {"{": 1, "[": 1, "}": -1, "]": -1}.get(token[0], 0)
            deepest, end = max(deepest, depth), token.end()
            if not depth:
                break
        yield text[opening.start() : end], deepest


def _object_in(text: str, schema: Schema) -> Any:
    """The last object that names a field: drafts and examples come before an answer."""
    found = list(_objects(text))
    if not found:
        raise ValueError("The reply holds no JSON object.")
    names = [f'"{name.lower()}"' for name in schema.get("properties", ())]
    apt = [each for each in found if any(name in each[0].lower() for name in names)]
    source, depth = (apt or found)[-1]
    if depth > _MAX_DEPTH:
        raise ValueError("The JSON is nested too deeply.")
    try:
        return json.loads(
            source, strict=False, parse_constant=_finite, parse_float=_finite, parse_int=_whole
        )
    except json.JSONDecodeError as error:
        raise ValueError(f"The JSON is not valid: {error}.") from None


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
