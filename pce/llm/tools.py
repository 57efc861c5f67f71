"""Tool calls. Within pce a call is always text, in the tags that many models write themselves."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from pce.envs.errors import InputError
from pce.llm.parsing import CUT_OFF, BadReply, Reply, objects_in, read
from pce.llm.schemas import Schema, json_schema

CALLED = "tool_calls"  # the finish reason of a reply whose call came in the API's own field
_OPEN, _CLOSE = "<tool_call>", "</tool_call>"
_ARGUMENTS = ("arguments", "parameters", "args", "input")

Tools = Sequence[type[BaseModel]]


def declared(tools: Tools) -> list[Schema]:
    """A tool is a pydantic class, with a name, a docstring, and a field for each argument."""
    listed = list(tools) if isinstance(tools, Sequence) else []
    if not listed or not all(isinstance(t, type) and issubclass(t, BaseModel) for t in listed):
        raise InputError("ask: `tools` should be a list of subclasses of pydantic.BaseModel.")
    names = [tool.__name__ for tool in listed]
    for name in names:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
            raise InputError(f"ask: a tool's name has 1 to 64 letters, digits or _, not {name!r}.")
        if sum(other.lower() == name.lower() for other in names) > 1:
            raise InputError(f"ask: two tools are named {name}. Rename one.")
    return [
        {"name": name, "description": schema.pop("description", ""), "parameters": schema}
        for name, schema in zip(names, map(json_schema, listed), strict=True)
    ]


def written(name: object, arguments: object) -> str:
    return _OPEN + json.dumps({"name": name, "arguments": arguments}, ensure_ascii=False) + _CLOSE


def as_fields(messages: list[dict[str, str]], tools: list[Schema] | None) -> dict[str, Any]:
    """The fields of a request, for a server that takes tools."""
    sent: list[dict[str, Any]] = [dict(message) for message in messages]
    for number in _results_in(messages):
        call, name = next(objects_in(sent[number - 1]["content"])), f"call{number:05}"
        function = {"name": call["name"], "arguments": json.dumps(call["arguments"])}
        calls = [{"id": name, "type": "function", "function": function}]
        sent[number - 1] |= {"content": "", "tool_calls": calls}
        sent[number]["tool_call_id"] = name
    offered = [{"type": "function", "function": tool} for tool in tools or ()]
    return {"messages": sent, "tools": offered}


def as_text(messages: list[dict[str, str]], tools: list[Schema] | None) -> list[dict[str, str]]:
    """The same in words, for a server that takes none, or for a request that offers none."""
    sent = [dict(message) for message in messages]
    for number in _results_in(messages):
        sent[number] = {"role": "user", "content": f"Result: {sent[number]['content']}"}
    if tools:
        listing = "\n".join(json.dumps(tool, ensure_ascii=False) for tool in tools)
        form = written("NAME", {"ARGUMENT": "VALUE"})
        last = next((m for m in reversed(sent) if m["role"] == "user"), sent[-1])
        last["content"] += f"\n\nTools:\n{listing}\nCall one of them, in this form: {form}"
    return sent


def read_call(reply: Reply, tools: Tools) -> BaseModel:
    """An instance of the tool that a reply calls, or else `BadReply`.

    Of several calls in tags, the first counts. Without tags it is the last: drafts come first.
    """
    text = read(reply, None, None)
    _, tagged, rest = text.partition(_OPEN)
    calls = [call for value in objects_in(rest if tagged else text) for call in _calls_in(value)]
    cut_off = reply.finish_reason == CUT_OFF
    if cut_off and not (calls and tagged):
        raise BadReply("The reply was cut off at the length limit.", "cut_off", text)
    by_name = {tool.__name__.lower(): tool for tool in tools}
    choices = f"Call one of: {', '.join(tool.__name__ for tool in tools)}."
    if not calls:
        raise BadReply(f"The reply calls no tool. {choices}", "malformed", text)
    name, arguments = calls[0 if tagged else -1]
    if not (tool := by_name.get(name.strip().lower().removeprefix("functions."))):
        raise BadReply(f"There is no tool {json.dumps(name[:64])}. {choices}", "malformed", text)
    source = arguments if isinstance(arguments, str) else json.dumps(arguments)
    try:
        call: BaseModel = read(replace(reply, text=source), tool, json_schema(tool))
    except BadReply as bad:
        raise BadReply(f"The arguments of {tool.__name__}: {bad}", bad.kind, text) from None
    return call


def _calls_in(value: Any) -> Iterator[tuple[str, object]]:
    match value:
        case {"tool_calls": [first, *_]} | {"function": dict() as first}:
            yield from _calls_in(first)
        case {"name": str(name), **others}:
            given = [others[key] for key in _ARGUMENTS if key in others]
            yield name, (given[0] or {}) if given else others


def _results_in(messages: list[dict[str, str]]) -> list[int]:
    """Where a tool's result follows a call that `written` made."""
    return [
        number
        for number in range(1, len(messages))
        if messages[number]["role"] == "tool" and _is_written(messages[number - 1]["content"])
    ]


def _is_written(text: str) -> bool:
    match next(objects_in(text), None):
        case {"name": name, "arguments": arguments}:
            return text == written(name, arguments)
    return False
