"""Which model to ask, and how."""

import json
import re
from collections.abc import Mapping
from typing import Literal
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, JsonValue, field_validator, model_validator

from pce.envs.settings import Section

USUAL_KEY = "OPENAI_API_KEY"

#: The default reply limit, which leaves room to think. It alone gives way to a budget or a cap.
ROOMY_LIMIT = 4800
#: Enough for an answer without thoughts, so no limit is lowered further. It is also the default of
#: version 0.1.0, under which that version's replies are stored.
SHORT_LIMIT = 400

#: Settings of `llm` that shape no row, so that a run may be resumed with other values.
INCIDENTAL = frozenset({"timeout", "retries", "cache", "cache_dir", "key_env"})

#: Request fields that `extra` may not hold, each with the setting that takes its place.
_TAKEN = {
    **{name: name for name in ("model", "temperature", "top_p", "seed", "reasoning_effort")},
    **dict.fromkeys(("max_tokens", "max_completion_tokens", "n_predict"), "max_tokens"),
    **dict.fromkeys(("max_new_tokens", "max_output_tokens"), "max_tokens"),
    **dict.fromkeys(("messages", "n", "n_cmpl", "best_of", "stream"), ""),
    "response_format": "reply_format",
    "api_key": "key_env",
}


class ModelSettings(Section):
    """A sampling setting that is left out is not sent, so the server's own holds."""

    model_config = ConfigDict(hide_input_in_errors=True, coerce_numbers_to_str=True)

    model: str | None = Field(None, min_length=1, description="The model's name on its server.")
    base_url: str | None = Field(
        None, description="The server's address. If unset, it is OPENAI_BASE_URL, or else OpenAI's."
    )
    key_env: str = Field(
        USUAL_KEY, description="The name of the environment variable that holds the API key."
    )
    temperature: float | None = Field(
        None, ge=0, description="The sampling temperature. If unset, the server chooses."
    )
    top_p: float | None = Field(
        None,
        gt=0,
        le=1,
        description="The share of probability to sample from. If unset, the server chooses.",
    )
    seed: int | None = Field(
        None,
        ge=0,
        lt=2**31,
        description="The number from which each request's sampling seed is derived.",
    )
    max_tokens: int = Field(
        ROOMY_LIMIT,
        ge=1,
        le=10**7,
        description="The most tokens in a reply, including its reasoning.",
    )
    max_tokens_field: Literal["auto", "max_tokens", "max_completion_tokens", "omit"] = Field(
        "auto", description="The name under which max_tokens is sent to the server."
    )
    reasoning_effort: str | None = Field(
        None, description="How hard a reasoning model thinks, such as low, medium or high."
    )
    extra: dict[str, JsonValue] = Field({}, description="More fields to send with each request.")
    reply_format: Literal["auto", "schema", "object", "text"] = Field(
        "auto",
        description="How JSON is asked for. auto takes the first way that the server accepts.",
    )
    budget: int | None = Field(
        None, ge=0, description="The most tokens that one agent may use in an episode."
    )
    timeout: float = Field(
        600.0, gt=0, le=86_400, description="The seconds to wait for one request."
    )
    retries: int = Field(
        5, ge=0, le=100, description="How often a request is tried again after a temporary fault."
    )
    cache: Literal["on", "off", "replay"] = Field(
        "on", description="With replay, every reply comes from the cache, and no request is made."
    )
    cache_dir: str | None = Field(
        None,
        description="The cache's folder. If unset, it is PCE_CACHE, or else ~/.cache/pce/replies.",
    )
    revision: str = Field(
        "", description="Any text. Change it to get fresh replies in place of the cached ones."
    )
    prompt_price: float | None = Field(
        None, ge=0, description="The price of a million prompt tokens."
    )
    cached_price: float | None = Field(
        None, ge=0, description="The price of a million prompt tokens that the server had cached."
    )
    completion_price: float | None = Field(
        None, ge=0, description="The price of a million reply tokens."
    )

    @field_validator("cache", mode="before")
    @classmethod
    def _switch(cls, value: object) -> object:
        # YAML reads `on` and `off` as truth values.
        return ("on" if value else "off") if isinstance(value, bool) else value

    @field_validator("extra")
    @classmethod
    def _only_new_fields(cls, extra: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name in sorted(extra.keys() & _TAKEN.keys()):
            fix = f"Use llm.{_TAKEN[name]}" if _TAKEN[name] else "Leave it out"
            raise ValueError(f"{name!r} cannot be an extra field. {fix}")
        json.dumps(extra, allow_nan=False)
        return extra

    @model_validator(mode="before")
    @classmethod
    def _no_secrets(cls, data: object) -> object:
        # A field's own validator would have the value quoted in the message.
        if isinstance(data, Mapping):
            url = data.get("base_url")
            if isinstance(url, str) and (problem := address_problem(url)):
                raise ValueError(f"base_url: {problem}")
            if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", str(data.get("key_env", USUAL_KEY))):
                raise ValueError(
                    "key_env: give the name of an environment variable, in capitals, "
                    "and never the key itself"
                )
        return data


def address_problem(url: str) -> str | None:
    """What is wrong with a server's address, in words that do not repeat it."""
    if re.search(r"[@?#]", url):
        return (
            "an address may hold no password, key or query. "
            f"Put the key in {USUAL_KEY}, or in the variable that llm.key_env names"
        )
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if sound and url.isprintable() and " " not in url:
        return None
    return "give an address such as http://localhost:8000/v1"
