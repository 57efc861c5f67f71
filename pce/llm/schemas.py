"""A reply's form, as a server is told it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, PydanticUserError

from pce.envs.errors import InputError

Schema = dict[str, Any]

_DROPPED = ("title", "default", "discriminator", "examples")
#: What some servers refuse in a schema. The reply's pydantic model checks them in any case.
BOUNDS = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minItems", "maxItems", "uniqueItems", "minLength", "maxLength", "pattern"),
    *("minProperties", "maxProperties"),
)


def json_schema(model: type[BaseModel]) -> Schema:
    """The schema as strict servers want it: every field required, and no other allowed."""
    if not (isinstance(model, type) and issubclass(model, BaseModel)):
        raise InputError("ask: `schema` should be a subclass of pydantic.BaseModel.")
    try:
        schema: Schema = _tightened(model.model_json_schema())
    except PydanticUserError as error:
        cause = error.message.partition("\n")[0]
        raise InputError(f"ask: {model.__name__} has no JSON schema: {cause}") from None
    if "$ref" in schema:  # a model that holds itself
        schema = _target(schema, schema) | {"$defs": schema["$defs"]}
    if schema.get("type") != "object":
        raise InputError(f"ask: {model.__name__} should be an object. Put its value in a field.")
    return schema


def _tightened(node: Any) -> Any:
    if isinstance(node, list):
        return [_tightened(part) for part in node]
    if not isinstance(node, dict):
        return node
    tight: Schema = {}
    for word, value in node.items():
        if word in ("properties", "$defs"):
            tight[word] = {name: _tightened(part) for name, part in value.items()}
        elif word in ("enum", "const"):
            tight[word] = value
        elif word not in _DROPPED and (word.startswith("$") or "$ref" not in node):
            tight["anyOf" if word == "oneOf" else word] = _tightened(value)
    if "properties" in tight:
        tight |= {"required": list(tight["properties"]), "additionalProperties": False}
    return tight


def without_bounds(node: Any) -> Any:
    """The schema with its bounds moved into descriptions, where a model still reads them."""
    if isinstance(node, list):
        return [without_bounds(part) for part in node]
    if not isinstance(node, dict):
        return node
    bare: Schema = {}
    for word, value in node.items():
        if word in ("properties", "$defs"):
            bare[word] = {name: without_bounds(part) for name, part in value.items()}
        elif word not in BOUNDS:
            bare[word] = value if word in ("enum", "const") else without_bounds(value)
    if told := ", ".join(f"{word}: {node[word]}" for word in BOUNDS if word in node):
        bare["description"] = f"{node.get('description', '')} ({told})".lstrip()
    return bare


def _target(reference: Schema, root: Schema) -> Schema:
    return dict(root.get("$defs", {}).get(reference["$ref"].rpartition("/")[2], {}))


def alternatives(node: Any, root: Schema) -> list[Schema]:
    """The plain forms that a node stands for, with references and unions opened."""
    if not isinstance(node, dict):
        return []
    if "$ref" in node:
        return alternatives(_target(node, root), root)
    parts = node.get("anyOf") or node.get("allOf")
    return [form for part in parts for form in alternatives(part, root)] if parts else [node]


def _objects(node: Any) -> Iterator[Schema]:
    if isinstance(node, dict):
        if node.get("type") == "object":
            yield node
        node = list(node.values())
    if isinstance(node, list):
        for part in node:
            yield from _objects(part)


def is_strict(schema: Schema) -> bool:
    """False where a mapping has free keys, which a strict schema cannot express."""
    return all("properties" in node for node in _objects(schema))


def reminder(schema: Schema, prompt: str, *, enforced: bool) -> str:
    """What a prompt lacks. A server may ignore a schema silently, so a bare one is always told."""
    names = (name for node in _objects(schema) for name in node.get("properties", ()))
    if not any(re.search(rf'"{re.escape(name)}"\s*:', prompt) for name in names):
        text = json.dumps(schema, separators=(",", ":"), ensure_ascii=False)
        return f"\n\nReply with one JSON object that fits this schema: {text}"
    return "" if enforced or "json" in prompt.lower() else "\n\nReply with one JSON object."
