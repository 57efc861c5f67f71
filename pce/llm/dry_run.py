"""A dry run: stand-in replies, so that prompts can be counted and nothing is sent."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel

from pce.llm.usage import estimate_tokens

_ITEMS = 3  # in a list, unless the schema asks for more or fewer
_CHARACTERS = 60  # in a text, likewise
_DEEPEST = 8  # from here on a schema that holds itself gets the least that it allows
_FILLER = "stand-in "

_depth = 0  # for the whole process, so that a plug-in's threads send nothing either


@contextmanager
def dry_running() -> Iterator[None]:
    global _depth
    _depth += 1
    try:
        yield
    finally:
        _depth -= 1


def is_dry_run() -> bool:
    return _depth > 0


def stand_in(schema: type[BaseModel] | None, max_tokens: int) -> tuple[str, int]:
    """A reply that fits the schema, and the tokens to count for it. Free text is half the limit."""
    if schema is None:
        text = _FILLER * max(1, round(max_tokens / 2 / (estimate_tokens(_FILLER * 100) / 100)))
    else:
        node = schema.model_json_schema()
        text = json.dumps(_instance(node, node.get("$defs", {})))
    return text, min(estimate_tokens(text), max_tokens)


def _instance(
    node: Mapping[str, Any], named: Mapping[str, Any], place: int = 0, depth: int = 0
) -> Any:
    """`place` is that in the nearest list, whose items thus make different choices."""
    deep = depth >= _DEEPEST
    match node:
        case {"examples": [example, *_]}:
            return example
        case {"$ref": reference}:
            return _instance(named[reference.rpartition("/")[2]], named, place, depth)
        case {"const": value}:
            return value
        case {"enum": values}:
            return values[place % len(values)]
        case {"anyOf": kinds} | {"oneOf": kinds}:
            kind = kinds[depth % len(kinds) if deep else 0]
            return _instance(kind, named, place, depth + 1)
        case {"type": "object"}:
            fields = node.get("properties", {})
            names = node.get("required", ()) if deep else fields
            return {name: _instance(fields[name], named, place, depth + 2) for name in names}
        case {"prefixItems": items}:
            return [_instance(item, named, n, depth + 1) for n, item in enumerate(items)]
        case {"type": "array"}:
            count = _within(node, "minItems", "maxItems", 0 if deep else _ITEMS)
            return [_instance(node.get("items", {}), named, n, depth + 1) for n in range(count)]
        case {"type": "string"}:
            length = _within(node, "minLength", "maxLength", _CHARACTERS)
            return (_FILLER * length)[:length]
        case {"type": "integer" | "number" as kind}:
            low = node.get("minimum", node.get("exclusiveMinimum"))
            high = node.get("maximum", node.get("exclusiveMaximum"))
            low = (0 if high is None else high - 2) if low is None else low
            middle = (low + (low + 2 if high is None else high)) / 2
            return int(middle) if kind == "integer" else middle
        case {"type": "boolean"}:
            return True
    return None


def _within(node: Mapping[str, Any], least: str, most: str, usual: int) -> int:
    return int(max(node.get(least, 0), min(node.get(most, usual), usual)))
