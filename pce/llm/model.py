"""The one interface to a language model."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pce.llm.ledger import Cap
from pce.llm.settings import ModelSettings


class BadReply(Exception):
    """The server answered, and the answer cannot be used. The message says why, for the model."""

    def __init__(
        self,
        problem: str,
        kind: Literal["malformed", "cut_off", "refused", "too_long"] = "malformed",
        text: str = "",
    ) -> None:
        super().__init__(problem)
        self.kind, self.text = kind, text


class Model:
    def __init__(
        self,
        settings: ModelSettings | Mapping[str, Any],
        *,
        cap: Cap | None = None,
        repeat: int = 0,
    ) -> None:
        self.usage: dict[str, dict[str, float]] = {}
        self.exchanges: list[dict[str, Any]] = []

    def ask(
        self,
        messages: str | Sequence[Mapping[str, str]],
        *,
        schema: Any = None,
        stage: str = "policy",
    ) -> Any:
        raise NotImplementedError
