"""A dry run: stand-in replies, so that prompts can be counted and nothing is sent."""

from pydantic import BaseModel


def rehearsing() -> bool:
    return False


def stand_in(schema: type[BaseModel] | None, max_tokens: int) -> tuple[str, int]:
    """A reply that fits the schema, and the tokens to count for it."""
    raise NotImplementedError
