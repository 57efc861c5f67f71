"""CoTS's tree of joint plans: the reward of a review, and which plan to revise or to adopt."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import log, sqrt
from statistics import fmean
from typing import Any

ACCEPTED, MALFORMED = 0.7, 0.1  # rewards

_MARKS = re.compile(r"Distance ([1-5]), division ([1-5])\.")


def review_text(distance: int, division: int, comment: str) -> str:
    return f"Distance {distance}, division {division}. {comment}".strip()


def reward(review: str) -> float:
    marks = _MARKS.match(review)
    return (int(marks[1]) + int(marks[2])) / 10 if marks else MALFORMED


def upper_bound(value: float, visits: int, parent_visits: int) -> float:
    return value / visits + sqrt(log(parent_visits) / visits)


@dataclass
class PlanNode:
    parent: int | None
    plan: str
    reviews: Mapping[int, str]
    reward: float
    value: float = 0  # the sum of its own reward and all below it
    visits: int = 0


class PlanTree:
    """Nodes go by their numbers, and the root is 0."""

    def __init__(self) -> None:
        self.nodes: list[PlanNode] = []

    def add(self, parent: int | None, plan: str, reviews: Mapping[int, str]) -> int:
        """With several reviews, the reward is their mean. It is backed up to the root."""
        earned = round(fmean([*map(reward, reviews.values())] or [MALFORMED]), 6)
        self.nodes.append(PlanNode(parent, plan, reviews, earned))
        number: int | None = len(self.nodes) - 1
        while number is not None:
            node = self.nodes[number]
            node.value, node.visits, number = node.value + earned, node.visits + 1, node.parent
        return len(self.nodes) - 1

    def select(self, parent: int) -> int | None:
        """The child with the highest upper bound."""
        visits = self.nodes[parent].visits
        bounds = {
            number: upper_bound(node.value, node.visits, visits)
            for number, node in enumerate(self.nodes)
            if node.parent == parent
        }
        return max(bounds, key=bounds.__getitem__, default=None)

    def accepted(self) -> list[int]:
        """The leaves whose reward is high enough."""
        nodes = enumerate(self.nodes)
        return [number for number, node in nodes if node.visits == 1 and node.reward >= ACCEPTED]

    def best(self) -> int:
        return max(self.accepted(), key=lambda number: self.nodes[number].value, default=0)

    def data(self, number: int = 0) -> dict[str, Any]:
        """For the trace."""
        node = self.nodes[number]
        return {
            "plan": node.plan,
            "reviews": [f"Agent {agent}: {text}" for agent, text in node.reviews.items()],
            "reward": node.reward,
            "visits": node.visits,
            "chosen": number == self.best(),
            "revisions": [self.data(n) for n, c in enumerate(self.nodes) if c.parent == number],
        }
