"""The running sums of one arm at one sweep point. Rows are added, and never kept."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pce.reporting.columns import AVERAGED
from pce.reporting.statistics import Values
from pce.storage.results_reader import Row


class Tally:
    """Scenarios go by numbers that all the tallies of a report share."""

    def __init__(self, team: list[str], comm: list[str]) -> None:
        self.team, self.comm = team, comm
        self.size = len(team)  # the most agents that it had in any task
        self.ceiling = False
        self.episodes = self.errors = 0
        self.decisions: Counter[int] = Counter()  # by agent
        self.fallbacks: Counter[int] = Counter()
        self.calls: Counter[int] = Counter()
        self.sums: dict[str, array[float]] = defaultdict(lambda: array("d"))  # by scenario
        self._repeats = array("d")
        self._given: dict[str, array[float]] = defaultdict(lambda: array("d"))  # for `gaps`
        self._seen: dict[object, array[int]] = defaultdict(lambda: array("b"))  # by repeat

    @staticmethod
    def across(tallies: Sequence["Tally"]) -> "Tally | None":
        """One arm over several tasks: for each seed that all have, the mean of their means.

        Tasks on one suite share their scenarios. With the seed as the unit, that is accounted for.
        """
        if not len(shared := _shared(tallies)):
            return None
        smallest = min(tallies, key=lambda tally: tally.size)
        whole = Tally(smallest.team, smallest.comm)
        whole.size = max(tally.size for tally in tallies)

        def total(columns: Sequence[Values]) -> Values:
            sums = np.zeros(shared[-1] + 1)
            sums[shared] = sum(column[shared] for column in columns)
            return sums

        episodes = total([np.asarray(tally._repeats) for tally in tallies])
        whole._repeats = array("d", episodes)
        for key in dict.fromkeys(key for tally in tallies for key in tally.sums):
            if any(key in tally._given for tally in tallies):
                given = [(tally, tally._padded(tally._given.get(key, ()))) for tally in tallies]
                means = [t._padded(t.sums.get(key, ())) / np.maximum(n, 1) for t, n in given]
                if (counts := total([np.minimum(n, 1) for _, n in given])).any():
                    whole._given[key], whole.sums[key] = (
                        array("d", counts),
                        array("d", total(means)),
                    )
            else:
                mean = total([tally._by_scenario(key) for tally in tallies]) / len(tallies)
                whole.sums[key] = array("d", mean * episodes)
        for tally in tallies:
            whole.ceiling |= tally.ceiling
            whole.episodes += tally.episodes
            whole.errors += tally.errors
            whole.decisions += tally.decisions
            whole.fallbacks += tally.fallbacks
            whole.calls += tally.calls
        return whole

    @property
    def scenarios(self) -> NDArray[np.intp]:
        """The numbers of those that were run."""
        return np.flatnonzero(self._repeats)

    @property
    def repeats(self) -> set[float]:
        """How often a scenario was run."""
        return set(self._repeats) - {0}

    def add(self, scenario: int, repeat: object, row: Row) -> bool:
        """Count a row, unless that repeat of that scenario has been counted. Say which."""
        seen = self._seen[repeat]
        if scenario < len(seen) and seen[scenario]:
            return False
        _add(seen, scenario, 1)
        _add(self._repeats, scenario, 1)
        for column in AVERAGED:
            # A folder may be older than a column.
            if all(row.get(name) is not None for name in column.fields):
                _add(self.sums[column.key], scenario, sum(row[name] for name in column.fields))
                if column.gaps:
                    _add(self._given[column.key], scenario, 1)
        for name, count in row["counts"].items():
            _add(self.sums[f"counts.{name}"], scenario, count)
        for agent, share in enumerate(row["agents"]):
            self.decisions[agent] += share.get("counts", {}).get("decisions", 0)
            self.fallbacks[agent] += share.get("fallbacks", 0)
            self.calls[agent] += share.get("llm_calls", 0)
        self.episodes += 1
        self.errors += row["error"] is not None
        self.ceiling |= row["ceiling"]
        return True

    def means(self, key: str) -> Values:
        """For each scenario that was run, the mean over its repeats."""
        if key in self._given:
            given = np.asarray(self._given[key])
            return np.asarray(np.asarray(self.sums[key])[given > 0] / given[given > 0])
        means = self._by_scenario(key)
        return means[self.scenarios]

    def _by_scenario(self, key: str) -> Values:
        return self._padded(self.sums.get(key, ())) / np.maximum(self._repeats, 1)

    def _padded(self, sums: Sequence[float]) -> Values:
        return np.pad(np.asarray(sums, dtype=np.float64), (0, len(self._repeats) - len(sums)))


def on_shared(tallies: Sequence[Tally], key: str) -> list[Values]:
    """Each tally's means, for the scenarios that all of them have."""
    shared = _shared(tallies)
    return [tally._by_scenario(key)[shared] for tally in tallies]


def _shared(tallies: Sequence[Tally]) -> NDArray[np.intp]:
    return reduce(np.intersect1d, (tally.scenarios for tally in tallies))


def _add(sums: "array[Any]", index: int, value: float) -> None:
    if index >= len(sums):
        sums.extend([0] * (index + 1 - len(sums)))
    sums[index] += value
