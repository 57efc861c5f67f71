"""The two tasks. A seed fixes the relevant fact and the others, whatever the size or position."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from string import ascii_lowercase

from pydantic import BaseModel, create_model

from pce.reasoning.model_policy import one_of

_KINDS = (
    *("apple", "book", "candle", "cupcake", "juice", "mug"),
    *("pancake", "pillow", "plate", "pudding", "towel", "wine"),
)
_PLACES = {
    "cabinet": "in cabinet 31 in livingroom 11",
    "closet": "in closet 40 in bedroom 12",
    "desk": "on desk 43 in bedroom 12",
    "dishwasher": "in dishwasher 22 in kitchen 10",
    "fridge": "in fridge 19 in kitchen 10",
    "microwave": "in microwave 21 in kitchen 10",
    "nightstand": "on nightstand 41 in bedroom 12",
    "sink": "in sink 48 in bathroom 13",
    "sofa": "on sofa 30 in livingroom 11",
    "stove": "on stove 20 in kitchen 10",
}
_VALUE = create_model("Value", value=(int, ...))
_FURNITURE = create_model("Furniture", furniture=(one_of(_PLACES), ...))


@dataclass(frozen=True, slots=True)
class ProbeTask:
    facts: list[str]  # the relevant one first
    fields: dict[str, str]  # of the question's template
    schema: type[BaseModel]
    answer: str
    pattern: str  # of any answer, right or wrong

    def listing(self, place: int) -> list[str]:
        """The facts, with the relevant one at this index."""
        relevant, others = self.facts[:1], self.facts[1:]
        return others[:place] + relevant + others[place:]

    def named(self, reply: str) -> set[str]:
        """Answers are read from the bare text, since a slip in the JSON is no lost fact."""
        return set(re.findall(rf"\b(?:{self.pattern})\b", reply.lower()))


def _pairs(seed: int, size: int) -> ProbeTask:
    rng = Random(f"pairs {seed}")
    values: dict[str, int] = {}
    answer = rng.randrange(1000, 10_000)
    while len(values) < max(size, 1):
        key = "".join(f"{rng.choice(ascii_lowercase)}{rng.randrange(10)}" for _ in range(2))
        if (value := rng.randrange(1000, 10_000)) != answer:
            values.setdefault(key, value if values else answer)
    facts = [f"{key}: {value}" for key, value in values.items()][:size]
    return ProbeTask(facts, {"key": next(iter(values))}, _VALUE, str(answer), r"\d+")


def _facts(seed: int, size: int) -> ProbeTask:
    rng = Random(f"facts {seed}")
    wanted, *kinds = rng.sample(_KINDS, len(_KINDS))
    places, numbers = list(_PLACES), [*rng.sample(range(100, 1000), 900), *range(1000, size + 100)]
    answer = rng.choice(places)
    facts = [f"{wanted} {numbers[0]} is {_PLACES[answer]}."]
    # Numbers are out of order, and places alike in chance, so that neither marks the fact out.
    for number in numbers[1:size]:
        facts.append(f"{rng.choice(kinds)} {number} is {_PLACES[rng.choice(places)]}.")
    return ProbeTask(facts[:size], {"kind": wanted}, _FURNITURE, answer, "|".join(_PLACES))


TASKS: dict[str, Callable[[int, int], ProbeTask]] = {"pairs": _pairs, "facts": _facts}
