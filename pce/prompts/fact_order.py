"""The order of a prompt's facts, and what gives way when it is too long."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from random import Random

from pce.llm.usage import ample_tokens
from pce.mind.facts import Fact

KEY = 0.5  # the relevance from which a fact is repeated for the later stages

_NARROWEST = 60  # characters of a long text that always stay
_TOKEN_CHARS = 7  # the most that `ample_tokens` counts as one
_QUOTED = re.compile(r'"((?:[^"\\\n]|\\.)*+)"')

#: The prompt with these facts, and with free text cut to this many characters or left whole.
Draft = Callable[[Sequence[Fact], int | None], str]


def ranked(facts: Sequence[Fact]) -> list[Fact]:
    """The most relevant first, and among equals the newest."""
    return sorted(facts, key=lambda fact: (-fact.relevance, -fact.step))


def arranged(facts: Sequence[Fact], order: str) -> list[Fact]:
    """`facts` come oldest first."""
    if order == "chronological":
        return list(facts)
    if order == "shuffled":  # seeded by the facts, so it draws on no stream of the episode
        return Random("".join(map(str, facts))).sample(facts, len(facts))
    inward = ranked(facts) if order == "edges" else ranked(facts)[::-1]
    return inward[1::2] + inward[::2][::-1]


def steady(facts: Sequence[Fact]) -> list[Fact]:
    """The key facts last, in an order that does not change as the agent walks."""
    return sorted(facts, key=lambda fact: (fact.relevance >= KEY, fact.text))


def fitted(draft: Draft, facts: Sequence[Fact], limit: int) -> tuple[list[Fact], int | None]:
    """The facts to keep, and the width of free text.

    Minor facts give way first, then the length of free text, and then the key facts.
    """
    best = ranked(facts)

    def top(count: int) -> list[Fact]:
        chosen = set(best[:count])
        return [fact for fact in facts if fact in chosen]

    def over(count: int, width: int | None) -> bool:
        return ample_tokens(draft(top(count), width)) > limit

    key, width = sum(fact.relevance >= KEY for fact in facts), None
    if over(key, None):
        widths = range(_NARROWEST + 1, _TOKEN_CHARS * limit)
        width = _NARROWEST + bisect_left(widths, True, key=lambda width: over(key, width))
    counts = range(1, len(facts) + 1)
    return top(bisect_left(counts, True, key=lambda count: over(count, width))), width


def cut(text: str, width: int | None) -> str:
    """Without its middle, since reasoning names its choice at the end."""
    if width is None or len(text) <= width:
        return text
    half = (width - 5) // 2
    # An escape that is cut in two must not leave a bare quote behind.
    return text[:half].rstrip("\\") + " ... " + text[-half:].lstrip('\\"')


def cut_quotes(text: str, width: int | None) -> str:
    """The same for each stretch in quotes, which is how free text enters a prompt."""
    return text if width is None else _QUOTED.sub(lambda found: f'"{cut(found[1], width)}"', text)
