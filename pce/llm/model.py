"""The one interface to a language model."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from pydantic import BaseModel
from typing_extensions import TypeVar

from pce.clock import excused
from pce.envs.errors import InputError, whole
from pce.envs.settings import nested, validated
from pce.llm import cache, dry_run, retry
from pce.llm.http import address_of
from pce.llm.ledger import Cap
from pce.llm.parsing import BadReply, Reply, clean, read
from pce.llm.request import ChatRequest, digest, prompt_of
from pce.llm.schemas import json_schema
from pce.llm.settings import ModelSettings
from pce.llm.tools import CALLED, declared, read_call, written
from pce.llm.usage import Usage, estimate_tokens

__all__ = ["BadReply", "Model"]

Messages = str | Sequence[Mapping[str, Any]]
Answer = TypeVar("Answer", bound=BaseModel | str, default=str)


class Model:
    """A model behind any OpenAI-compatible server: cached, capped and counted."""

    def __init__(
        self,
        settings: ModelSettings | Mapping[str, Any],
        *,
        cap: Cap | None = None,
        repeat: int = 0,
    ) -> None:
        if not isinstance(settings, ModelSettings):
            settings = validated(ModelSettings, nested(settings), "llm")
        self.settings = settings
        #: What each stage has used, cached or not.
        self.usage: dict[str, dict[str, float]] = {}
        #: Each prompt with its reply.
        self.exchanges: list[dict[str, Any]] = []
        self._cap = Cap() if cap is None else validated(Cap, cap, "cap")
        self._repeat = whole(repeat, "repeat")
        self._asked: dict[str, int] = {}

    @property
    def tokens(self) -> float:
        """All that it has used."""
        return sum(u["prompt_tokens"] + u["completion_tokens"] for u in self.usage.values())

    def ask(
        self,
        messages: Messages,
        *,
        schema: type[Answer] | None = None,
        stage: str = "policy",
        max_tokens: int | None = None,
        tools: Sequence[type[Answer]] | None = None,
    ) -> Answer:
        """The reply as text, or as an instance of `schema`. Asking again draws a new sample.

        With `tools`, which are pydantic classes, it is an instance of the one that was called.
        An unusable reply raises `BadReply`, and a fault that no reply could mend `Halt`.
        `max_tokens` can only lower the setting.
        """
        if self.settings.model is None:
            raise InputError("this policy needs a model. Name one with --model or llm.model.")
        if not isinstance(stage, str):
            raise InputError("ask: `stage` should be a name, such as 'planner'.")
        limit = self.settings.max_tokens
        if max_tokens is not None:
            limit = min(limit, whole(max_tokens, "ask: max_tokens", 1))
        shape = cast("type[BaseModel] | None", schema)
        form = None if shape is None else json_schema(shape)
        request = ChatRequest(self.settings, _listed(messages), form, limit, self._repeat)
        offered = cast("Sequence[type[BaseModel]]", tools or ())
        if tools is not None:
            if schema is not None:
                raise InputError("ask: give `schema` or `tools`, but not both.")
            request = replace(request, tools=declared(cast(Any, tools)))
        least = request.shortest().max_tokens
        if self.settings.budget is not None:
            left = int(self.settings.budget - self.tokens - request.bound(request.body()).prompt)
            if left < least:
                raise BadReply("The episode's budget of tokens is spent.", "over_budget")
            request = request.within(left)
        if dry_run.is_dry_run():
            text, tokens = dry_run.stand_in(offered[0] if offered else shape, least)
            text = written(offered[0].__name__, json.loads(text)) if offered else text
            usage = Usage(estimate_tokens(prompt_of(request.body())), tokens)
            reply = Reply(text, CALLED if offered else "stop", usage=usage)
        else:
            reply = self._fetch(request, stage)
        self._count(stage, reply)
        exchange = {
            "stage": stage,
            "messages": request.messages,
            "reply": reply.text,
            "finish_reason": reply.finish_reason,
            "prompt_tokens": reply.usage.prompt,
            "completion_tokens": reply.usage.completion,
        } | ({"reasoning": reply.reasoning} if reply.reasoning else {})
        self.exchanges.append(exchange)
        try:
            answer = read_call(reply, offered) if offered else read(reply, shape, form)
        except BadReply as bad:
            exchange["problem"] = bad.problem
            raise
        if offered and reply.finish_reason != CALLED:
            used = self.usage[stage]
            used["tool_calls_in_text"] = used.get("tool_calls_in_text", 0) + 1
        return cast(Answer, answer)

    def _fetch(self, request: ChatRequest, stage: str) -> Reply:
        key, address = digest(request.shortest().identity()), address_of(self.settings)
        request = replace(request, sample=self._asked.get(key, 0))
        with excused():
            reply = cache.fetch(
                request, address, lambda keep: retry.send(request, address, self._cap, stage, keep)
            )
        self._asked[key] = request.sample + 1
        return reply

    def _count(self, stage: str, reply: Reply) -> None:
        used: dict[str, float] = {"llm_calls": 1}
        used |= {f"{kind}_tokens": count for kind, count in reply.usage._asdict().items()}
        if (money := reply.usage.money(self.settings)) is not None:
            used["money"] = money
        if reply.estimated:
            used["estimated_calls"] = 1
        totals = self.usage.setdefault(stage, {})
        for name, amount in used.items():
            totals[name] = totals.get(name, 0) + amount


def _listed(messages: Messages) -> list[dict[str, str]]:
    if isinstance(messages, str):
        messages = [{"role": "user", "content": messages}]
    listed = []
    try:
        for message in messages:
            said = {part: clean(message[part]) for part in ("role", "content")}
            if said["role"] == "tool" and isinstance(call := message.get("call"), BaseModel):
                arguments = call.model_dump(mode="json", by_alias=True)
                text = clean(written(type(call).__name__, arguments))
                listed.append({"role": "assistant", "content": text})
            listed.append(said)
    except (TypeError, LookupError):
        listed = []
    if not listed:
        raise InputError("ask: give a text, or a list of {'role': ..., 'content': ...} with texts.")
    return listed
