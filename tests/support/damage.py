"""Damage for documents. `--hypothesis-profile fuzz` makes the tests that use it run for minutes."""

from copy import deepcopy

from hypothesis import strategies as st

WORDS = st.sampled_from(["hall", "fridge", "Rooms", "ON", "class", "id", "at", "size", "0", "²"])
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 33)
    | st.integers()
    | st.floats()
    | st.text()
    | WORDS,
    lambda values: st.lists(values, max_size=3) | st.dictionaries(WORDS, values, max_size=3),
    max_leaves=4,
)


def slots(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def damaged(document, choices):
    """A copy with any value, or none, in one or two of its fields."""
    document = deepcopy(document)
    for _ in range(choices.draw(st.integers(1, 2))):
        if places := list(slots(document)):
            parent, key = places[choices.draw(st.integers(0, len(places) - 1))]
            if choices.draw(st.integers(0, 5)):
                parent[key] = choices.draw(VALUES)
            else:
                del parent[key]
    return document
