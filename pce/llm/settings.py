"""Which model to ask, and how."""

from pydantic import Field

from pce.envs.settings import Section


class ModelSettings(Section):
    model: str | None = Field(None, description="the model's name on its server")
    base_url: str | None = Field(None, description="the server; else OPENAI_BASE_URL, or OpenAI")
    max_tokens: int = Field(400, ge=1, description="the longest reply")
    prompt_price: float | None = Field(None, ge=0, description="money for a million tokens")
    cached_price: float | None = Field(None, ge=0, description="the same, if the server had them")
    completion_price: float | None = Field(None, ge=0, description="the same, for a reply")


#: Settings of `llm` that shape no row, so that a run may be resumed with other values.
INCIDENTAL: frozenset[str] = frozenset()
