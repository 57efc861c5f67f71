"""How likely a path of assumptions is, and what each option is worth if it holds."""

from collections.abc import Sequence
from itertools import combinations

from pce.envs.actions import Subgoal
from pce.mind import Mind
from pce.mind.gain import Prospect
from pce.reasoning.tree import Assumption, Path

_IMPOSSIBLE = 1e-9
_WORTHLESS = Prospect(1.0, 1.0, 0.0)


class Outlook:
    """The belief of one moment, put in terms of assumptions.

    Searches are tied together, since an object that is at one site is at no other. Everything
    else is taken to be independent, and an assumption that the belief cannot check to be even odds.
    """

    def __init__(self, mind: Mind) -> None:
        self._mind = mind
        self._empty: dict[frozenset[int], float] = {frozenset(): 1.0}
        #: The plain searches, each with the column of its site.
        self._columns: dict[Subgoal | None, int] = {
            search: column
            for column, search in enumerate(mind.house.searches)
            if search.site not in mind.goal.doubted and search not in mind.offer.joint
        }

    def likelihood(self, path: Path) -> float:
        """The chance that all of a path holds."""
        likelihood = 1.0
        found: list[int] = []
        empty: list[int] = []
        for assumption, holds in path:
            column = self._columns.get(assumption.about) if assumption.kind == "there" else None
            if column is not None:
                (found if holds else empty).append(column)
            else:
                chance = self._alone(assumption)
                likelihood *= chance if holds else 1 - chance
        return likelihood * self._searches(found, empty)

    def gain(self, option: Subgoal, path: Path) -> float:
        """An option's expected worth, given a path."""
        return self.gains([option], path)[0]

    def gains(self, options: Sequence[Subgoal], path: Path) -> list[float]:
        """The same for several options, which share the work of reading the path."""
        needs = [(assumption, holds) for assumption, holds in path if assumption.kind == "goal"]
        taken = {a.about: holds for a, holds in path if a.kind == "partner"}
        settled = {a.about: holds for a, holds in path if a.kind in ("there", "knows")}
        found: list[int] = []
        empty: list[int] = []
        for assumption, holds in path:
            if (
                assumption.kind == "there"
                and (at := self._columns.get(assumption.about)) is not None
            ):
                (found if holds else empty).append(at)
        given, gains = self._searches(found, empty), []
        for option in options:
            chance, share, worth = self._prospect(option)
            for need, holds in needs:
                if _same_need(need.about, option):
                    worth = min(worth / (need.chance or 1), max(worth, 2)) * holds
            if taken and option in taken:
                share = float(not taken[option])
            if settled and option in settled:
                chance = float(settled[option])
            elif (found or empty) and (column := self._columns.get(option)) is not None:
                both = self._searches([*found, column], empty)
                chance = both / given if given > _IMPOSSIBLE else 0
            gains.append(chance * share * worth)
        return gains

    def _prospect(self, option: Subgoal) -> Prospect:
        return self._mind.prospects.get(option, _WORTHLESS)

    def _alone(self, assumption: Assumption) -> float:
        if assumption.chance is not None:
            return assumption.chance
        if assumption.about is None:
            return 0.5
        prospect = self._prospect(assumption.about)
        return prospect.chance if assumption.kind == "there" else 1 - prospect.share

    def _searches(self, found: list[int], empty: list[int]) -> float:
        """The chance of something at each of `found`, and nothing at any of `empty`."""
        total = 0.0
        for size in range(len(found) + 1):  # by inclusion and exclusion
            for some in combinations(found, size):
                total += (-1) ** size * self._nothing_at((*empty, *some))
        return min(max(total, 0.0), 1.0)

    def _nothing_at(self, columns: tuple[int, ...]) -> float:
        key = frozenset(columns)
        if key not in self._empty:
            there = self._mind.offer.chances[:, sorted(key)].sum(axis=1)
            self._empty[key] = float((1 - there).prod())
        return self._empty[key]


def _same_need(one: Subgoal | None, other: Subgoal) -> bool:
    """Whether two options do the same with objects of one class."""
    if not (one and one.object and other.object):
        return False
    return (one.skill, one.object.kind) == (other.skill, other.object.kind)
