"""How likely a path of assumptions is, and what each option is worth if it holds."""

from itertools import combinations

import numpy as np

from pce.envs.actions import Subgoal
from pce.envs.house import Furniture
from pce.mind import Mind
from pce.mind.gain import Prospect
from pce.reasoning.tree import Assumption, Path

_IMPOSSIBLE = 1e-9


class Outlook:
    """The belief of one moment, put in terms of assumptions.

    Searches are tied together, since an object that is at one site is at no other. Everything
    else is taken to be independent, and an assumption that the belief cannot check to be even odds.
    """

    def __init__(self, mind: Mind) -> None:
        self._mind = mind
        self._empty: dict[tuple[int, ...], float] = {(): 1.0}

    def likelihood(self, path: Path) -> float:
        """The chance that all of a path holds."""
        likelihood = 1.0
        found: list[int] = []
        empty: list[int] = []
        for assumption, holds in path:
            column = self._column(assumption.about) if assumption.kind == "there" else None
            if column is not None:
                (found if holds else empty).append(column)
            else:
                chance = self._alone(assumption)
                likelihood *= chance if holds else 1 - chance
        return likelihood * self._searches(found, empty)

    def gain(self, option: Subgoal, path: Path) -> float:
        """An option's expected worth, given a path."""
        chance, share, worth = self._prospect(option)
        found: list[int] = []
        empty: list[int] = []
        column = self._column(option)
        for assumption, holds in path:
            if assumption.kind == "goal":
                if _same_need(assumption.about, option):
                    worth = min(worth / (assumption.chance or 1), max(worth, 2)) * holds
            elif assumption.about == option and assumption.kind == "partner":
                share = float(not holds)
            elif assumption.about == option:
                chance, column = float(holds), None
            elif (
                assumption.kind == "there" and (other := self._column(assumption.about)) is not None
            ):
                (found if holds else empty).append(other)
        if column is not None and (found or empty):
            given = self._searches(found, empty)
            chance = self._searches([*found, column], empty) / given if given > _IMPOSSIBLE else 0
        return chance * share * worth

    def _prospect(self, option: Subgoal) -> Prospect:
        return self._mind.prospects.get(option, Prospect(1.0, 1.0, 0.0))

    def _alone(self, assumption: Assumption) -> float:
        if assumption.chance is not None:
            return assumption.chance
        if assumption.about is None:
            return 0.5
        prospect = self._prospect(assumption.about)
        return prospect.chance if assumption.kind == "there" else 1 - prospect.share

    def _column(self, option: Subgoal | None) -> int | None:
        site = option.site if option and option.skill == "find" else None
        if not site or isinstance(site, Furniture) or site in self._mind.goal.doubted:
            return None
        return None if option in self._mind.offer.joint else self._mind.house.sites.column.get(site)

    def _searches(self, found: list[int], empty: list[int]) -> float:
        """The chance of something at each of `found`, and nothing at any of `empty`."""
        total = sum(  # by inclusion and exclusion
            (-1) ** size * self._nothing_at((*empty, *some))
            for size in range(len(found) + 1)
            for some in combinations(found, size)
        )
        return min(max(float(total), 0.0), 1.0)

    def _nothing_at(self, columns: tuple[int, ...]) -> float:
        key = tuple(sorted(set(columns)))
        if key not in self._empty:
            self._empty[key] = float(np.prod(1 - self._mind.offer.chances[:, key].sum(axis=1)))
        return self._empty[key]


def _same_need(one: Subgoal | None, other: Subgoal) -> bool:
    """Whether two options do the same with objects of one class."""
    if not (one and one.object and other.object):
        return False
    return (one.skill, one.object.kind) == (other.skill, other.object.kind)
