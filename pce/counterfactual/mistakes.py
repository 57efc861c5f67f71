"""Which stage of a decision lost the steps, by the tree and the candidates that it noted."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from pce.viewer.notes import Node, leaves, parts

T = TypeVar("T")

NOT_PROPOSED, LEFT_OUT = "not proposed", "left out"
MISJUDGED, OUTWEIGHED, NO_TREE = "misjudged", "outweighed", "no tree"
MISTAKES = NOT_PROPOSED, LEFT_OUT, MISJUDGED, OUTWEIGHED, NO_TREE


class NotedTree(NamedTuple):
    """The leaves of a decision's last tree, and the Planner's candidates. Either may be empty."""

    leaves: list[Node]
    candidates: list[str]

    @staticmethod
    def of(notes: Collection[Mapping[str, Any]]) -> "NotedTree":
        trees = [part["tree"] for part in parts(notes) if "tree" in part]
        lists = [note["candidates"] for note in notes if isinstance(note.get("candidates"), list)]
        return NotedTree(leaves(trees[-1]) if trees else [], [str(c) for n in lists for c in n])

    def mistakes(
        self,
        chosen: T,
        options: Collection[T],
        stands_for: Callable[[str, T], bool],
        best_of: Callable[[Collection[T]], T],
        steps: Callable[[T], float],
    ) -> dict[str, float]:
        """Parts that add up to the loss: what each stage's narrowing of the options cost."""

        def among(texts: Iterable[str]) -> list[T]:
            named = list(texts)
            return [o for o in options if any(stands_for(text, o) for text in named)]

        def promise(option: T) -> float:
            own = (leaf for leaf in self.leaves if stands_for(leaf["do"], option))
            return float(max(leaf["L"] * leaf["G"] for leaf in own))

        best, judged = best_of(options), among(leaf["do"] for leaf in self.leaves)
        if chosen not in judged:
            return {NO_TREE: steps(chosen) - steps(best)}
        proposed, leaf = best_of([*judged, *among(self.candidates)]), best_of(judged)
        last = OUTWEIGHED if promise(leaf) > promise(chosen) else MISJUDGED
        return {
            NOT_PROPOSED: steps(proposed) - steps(best),
            LEFT_OUT: steps(leaf) - steps(proposed),
            last: steps(chosen) - steps(leaf),
        }
