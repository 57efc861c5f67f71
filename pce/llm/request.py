"""One question to a model: what identifies it, and what is sent for it."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Any

from pce.llm.schemas import Schema, is_strict, reminder, without_bounds
from pce.llm.settings import ROOMY_LIMIT, SHORT_LIMIT, ModelSettings
from pce.llm.tools import as_fields, as_text
from pce.llm.usage import Usage

TEMPLATE = 256  # tokens that a server's chat template may add
_ECHO = 1500  # characters of a bad reply that its repair request shows
_SAMPLING = {"temperature", "top_p", "seed", "reasoning_effort"}


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


@dataclass(frozen=True, slots=True)
class ChatRequest:
    settings: ModelSettings
    messages: list[dict[str, str]]
    schema: Schema | None
    max_tokens: int
    repeat: int
    sample: int = 0  # how often the same was asked before
    tools: list[Schema] | None = None

    def shortest(self) -> "ChatRequest":
        """With the lowest limit that it may be given. A limit that the user chose stays."""
        yielding = self.settings.max_tokens == ROOMY_LIMIT
        return self.within(SHORT_LIMIT) if yielding else self

    def within(self, limit: int) -> "ChatRequest":
        return replace(self, max_tokens=min(self.max_tokens, limit))

    def identity(self) -> dict[str, Any]:
        """All that shapes the reply, but for the server's address. It is a part of the format."""
        shaping = {"model", "extra", "revision", "reply_format", "max_tokens_field", *_SAMPLING}
        return self.settings.model_dump(include=shaping) | {
            **({"tools": self.tools} if self.tools else {}),
            "messages": self.messages,
            "schema": self.schema,
            "max_tokens": self.max_tokens,
            "repeat": self.repeat,
            "sample": self.sample,
        }

    def body(
        self, reply_format: str = "schema", limit_field: str = "omit", bounds: bool = True
    ) -> dict[str, Any]:
        settings = self.settings
        body = settings.extra | settings.model_dump(
            include={"model"} | _SAMPLING, exclude_none=True
        )
        body["messages"] = messages = as_text(self.messages, self.tools)
        if self.tools and reply_format == "schema":
            body = {"tool_choice": "required"} | body | as_fields(self.messages, self.tools)
        if settings.seed is not None and (self.repeat or self.sample):
            body["seed"] = int(digest([settings.seed, self.repeat, self.sample]), 16) % 2**31
        if limit_field != "omit":
            body[limit_field] = self.max_tokens
        if self.schema is None:
            return body
        last = next((m for m in reversed(messages) if m["role"] == "user"), messages[-1])
        last["content"] += reminder(self.schema, prompt_of(body), enforced=reply_format == "schema")
        if reply_format == "schema":
            schema = self.schema if bounds else without_bounds(self.schema)
            form = {"name": "reply", "strict": is_strict(schema), "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
        elif reply_format == "object":
            body["response_format"] = {"type": "json_object"}
        return body

    def bound(self, body: dict[str, Any]) -> Usage:
        """The most that a body of this request can use. No token is shorter than a byte."""
        size = len(json.dumps(body, ensure_ascii=False).encode(errors="replace"))
        return Usage(size + TEMPLATE, self.max_tokens)


def prompt_of(body: dict[str, Any]) -> str:
    texts = [message["content"] for message in body["messages"]]
    return "\n".join([*texts, *map(json.dumps, body.get("tools") or ())])


def with_repair(messages: list[dict[str, str]], bad: str, request: str) -> list[dict[str, str]]:
    echo = {"role": "assistant", "content": bad[:_ECHO] or "..."}
    return [*messages, echo, {"role": "user", "content": request}]
