"""What to edit when a change to pce changes a row. Stored results are compared by these tables."""

from typing import Any

#: Raise a number whenever that part comes to behave differently, and then pin its playthroughs
#: with `PCE_PIN=1 pytest tests/test_golden.py`. A suite's number is its own field `version`.
VERSIONS = {
    "rules": 1,  # actions, sight and the bus
    "mind": 1,  # belief, options and skills, the agent's step, and what a row counts
    "search": 1,
    "prompts": 1,  # and how replies are read; only for arms with a model
    "full-prompts": 3,  # besides, for arms in which a model gets those
    "words": 2,  # reading and speaking them; only for arms that do
    "trained": 2,  # a TrainedPolicy; only for arms in which speaking may take several steps
    "wide-search": 2,  # mcts; only for arms in a house of more than `WIDE_HOUSE` rooms
    "policy capo": 3,
    "policy coela": 1,
    "policy cots": 3,
    "policy floor-nearest": 1,
    "policy floor-random": 1,
    "policy greedy": 1,
    "policy human": 2,
    "policy mcts": 1,
    "policy oracle": 1,
    "policy organized": 3,
    "policy pce": 1,
    "policy random": 1,
    "policy reveca": 2,
    "strategy always": 1,
    "strategy ask": 1,
    "strategy confident": 1,
    "strategy narrate": 1,
    "strategy periodic": 1,
    "strategy policy": 1,
    "strategy silent": 1,
    "strategy telepathy": 1,
    "strategy voi": 1,
}

WIDE_HOUSE = 16  # rooms, above which mcts searches less

#: Every other policy or strategy, a user's included, is taken to depend on the search.
WITHOUT_SEARCH = {
    *("policy floor-nearest", "policy floor-random"),
    *("policy greedy", "policy human", "policy oracle", "policy random"),
    *("strategy always", "strategy ask", "strategy confident", "strategy periodic"),
    *("strategy narrate", "strategy policy", "strategy silent", "strategy telepathy"),
}

#: Each setting that version 0.1.0 lacks, with the value under which pce behaves as it did without
#: it. A results folder or a trace that lacks the setting is read as having this value.
ADDED_SETTINGS: dict[str, Any] = {
    "rules.briefing": None,
    "rules.goals": None,
    "pce.utility": "auto",
    "pce.scores": "auto",
    "closable": "all",
    "channel.rounds": 0,
    "organized.structure": "leader",
    "talk.reader": "none",
    "talk.trust": 0.9,
    "talk.speak": "claims",
}

_FIRST_KINDS = ["at", "searched", "intent", "done", "question", "answer", "text"]

#: Entries of (setting, stored value, the value that means the same today), such as the full list
#: of `channel.kinds` before and after a kind is added. Only append: a fingerprint records the
#: length of this list, so that an entry applies only to results that are older than it.
RENAMED_VALUES: list[tuple[str, Any, Any]] = [
    ("channel.kinds", _FIRST_KINDS, [*_FIRST_KINDS, "furniture", "need", "request", "meet"]),
]

#: The values of `llm.prompts` that name no folder. What is stored always says which it was, so a
#: stored `None` is from version 0.1.0, and means the brief prompts.
FULL, BRIEF = "full", "brief"

#: Settings that are not compared in an arm without a model, so that their defaults may change.
ONLY_WITH_A_MODEL = ("llm.max_tokens", "llm.max_tokens_field", "llm.prompts")
