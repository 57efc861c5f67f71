"""What was paid, and the cap on it."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import Field

from pce.envs.settings import Section
from pce.llm.settings import ModelSettings
from pce.llm.usage import Usage


class Cap(Section):
    """Limits on a whole run, over all workers."""

    tokens: int | None = Field(None, ge=0, description="tokens that may be paid for")
    money: float | None = Field(None, ge=0, description="money that may be spent")
    requests_per_minute: float | None = Field(None, gt=0, description="over all workers")


class Bill:
    def settle(self, usage: Usage) -> None:
        """Replace the reservation by what was used. Left unsettled, it stands in full."""


@contextmanager
def paying(cap: Cap, settings: ModelSettings, stage: str, bound: Usage) -> Iterator[Bill]:
    """One request: wait for its turn and reserve `bound`, or raise `Halt` at the cap."""
    yield Bill()
