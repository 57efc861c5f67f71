"""The running sums of one arm at one sweep point. Rows are added, and never kept."""

from array import array
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from pce.reporting.columns import AVERAGED
from pce.reporting.statistics import Values
from pce.storage.results_reader import Row


class Tally:
    """Scenarios go by numbers that all the tallies of a report share."""

    def __init__(self, team: list[str], comm: list[str]) -> None:
        self.team, self.comm = team, comm
        self.ceiling = False
        self.episodes = self.errors = 0
        self.decisions: Counter[int] = Counter()  # by agent
        self.fallbacks: Counter[int] = Counter()
        self.calls: Counter[int] = Counter()
        self.sums: dict[str, array[float]] = defaultdict(lambda: array("d"))  # by scenario
        self._repeats = array("d")
        self._given: dict[str, array[float]] = defaultdict(lambda: array("d"))  # for `gaps`
        self._seen: dict[object, array[int]] = defaultdict(lambda: array("b"))  # by repeat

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
        return means[np.flatnonzero(self._repeats)]

    def paired(self, other: "Tally", key: str) -> tuple[Values, Values]:
        """Both tallies' means, for the scenarios that both have."""
        both = np.intersect1d(np.flatnonzero(self._repeats), np.flatnonzero(other._repeats))
        return self._by_scenario(key)[both], other._by_scenario(key)[both]

    def _by_scenario(self, key: str) -> Values:
        sums = np.asarray(self.sums.get(key, ()), dtype=np.float64)
        return np.pad(sums, (0, len(self._repeats) - len(sums))) / np.maximum(self._repeats, 1)


def _add(sums: "array[Any]", index: int, value: float) -> None:
    if index >= len(sums):
        sums.extend([0] * (index + 1 - len(sums)))
    sums[index] += value
