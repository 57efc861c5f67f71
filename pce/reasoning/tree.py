"""The decision tree, and the three stages that build and judge it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from pce.envs.actions import Subgoal
from pce.envs.messages import Message
from pce.mind import Mind


@dataclass(frozen=True, slots=True)
class Assumption:
    """Something that may be true. With `about`, the belief can say how likely it is.

    `there` assumes that the subgoal's site holds what it is after, and `partner` that a partner
    gets to it first. `goal` assumes that the goal wants its object, and `knows` something of what
    a partner knows; these two state their own `chance`.
    """

    text: str
    about: Subgoal | None = None
    kind: Literal["there", "partner", "goal", "knows"] = "there"
    chance: float | None = None


#: The assumptions from the root to a node, each taken as true or false.
Path = tuple[tuple[Assumption, bool], ...]


@dataclass(frozen=True, slots=True)
class Plan:
    """What the Planner proposes, and what that rests on."""

    reasoning: str
    candidates: tuple[Subgoal | Message, ...]
    assumptions: tuple[Assumption, ...] = ()


@dataclass(frozen=True, slots=True)
class Leaf:
    """The end of a branch: what to do if everything assumed on the way to it holds."""

    choice: Subgoal | Message


@dataclass(frozen=True, slots=True)
class Split:
    """A node of a decision tree, with one branch for each answer to its assumption."""

    assumption: Assumption
    if_true: Tree
    if_false: Tree


@dataclass(frozen=True, slots=True)
class Flat:
    """Choices side by side, with no assumption between them."""

    choices: tuple[Tree, ...]


Tree = Leaf | Split | Flat


@dataclass(frozen=True, slots=True)
class Score:
    """How a leaf is judged. Likelihood and gain lie in [0, 1]."""

    likelihood: float
    gain: float
    cost: float

    def utility(self, cost_weight: float) -> float:
        return self.likelihood * self.gain - cost_weight * self.cost


class Planner(Protocol):
    """The first stage, which proposes what to do and names the assumptions behind it."""

    def plan(self, mind: Mind) -> Plan:
        """Propose candidates, and name the assumptions behind them."""


class Composer(Protocol):
    """The second stage, which turns a plan into a decision tree."""

    def compose(self, mind: Mind, plan: Plan) -> Tree:
        """Order the assumptions into a tree, with the fitting action at each leaf."""


class Evaluator(Protocol):
    """The third stage, which scores each leaf of a decision tree."""

    def evaluate(self, mind: Mind, tree: Tree) -> Sequence[Score]:
        """One score for each leaf, in the order of `leaves(tree)`."""


def leaves(tree: Tree, path: Path = ()) -> Iterator[tuple[Path, Leaf]]:
    """Each leaf with its path, true branches first."""
    if isinstance(tree, Leaf):
        yield path, tree
    elif isinstance(tree, Flat):
        for choice in tree.choices:
            yield from leaves(choice, path)
    else:
        yield from leaves(tree.if_true, (*path, (tree.assumption, True)))
        yield from leaves(tree.if_false, (*path, (tree.assumption, False)))


def best_leaf(scores: Sequence[Score], cost_weight: float) -> int:
    """The number of the leaf with the highest utility; of equals, the first."""
    return max(range(len(scores)), key=lambda leaf: scores[leaf].utility(cost_weight))


def judge(
    tree: Tree, scores: Sequence[Score], cost_weight: float
) -> tuple[Subgoal | Message, dict[str, Any]]:
    """The best leaf's choice, and the judged tree for the trace."""
    choices = [leaf.choice for _, leaf in leaves(tree)]
    if len(scores) != len(choices):
        raise ValueError(f"the Evaluator gave {len(scores)} scores for {len(choices)} leaves")
    return choices[best_leaf(scores, cost_weight)], tree_data(tree, scores, cost_weight)


def label(choice: Subgoal | Message) -> str:
    """A choice as the trace names it."""
    return str(choice) if isinstance(choice, Subgoal) else f"say: {choice}"


def tree_data(tree: Tree, scores: Sequence[Score], cost_weight: float) -> dict[str, Any]:
    """A judged tree as plain data, for the trace."""
    numbered, chosen = enumerate(scores), best_leaf(scores, cost_weight)

    def node(tree: Tree) -> dict[str, Any]:
        if isinstance(tree, Split):
            text = tree.assumption.text
            return {"assumption": text, "true": node(tree.if_true), "false": node(tree.if_false)}
        if isinstance(tree, Flat):
            return {"choices": [node(leaf) for leaf in tree.choices]}
        number, score = next(numbered)
        figures = score.likelihood, score.gain, score.cost, score.utility(cost_weight)
        return {
            "do": label(tree.choice),
            **{letter: round(figure, 4) for letter, figure in zip("LGCU", figures, strict=True)},
            "chosen": number == chosen,
        }

    return node(tree)
