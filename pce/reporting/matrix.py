"""The pairings of `cross`, as a matrix for each task and sweep point."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from pce.reporting.columns import Record
from pce.reporting.summary import Summary


@dataclass(frozen=True, slots=True)
class Matrix:
    group: str  # the arm that was crossed, if there were several
    point: dict[str, Any]
    names: list[str]
    cells: dict[tuple[str, str], Record]  # by agent 0 and agent 1

    def with_strangers(self, name: str) -> float | None:
        """Its mean over all other partners, in both seats, if all of those were played."""
        others = [other for other in self.names if other != name]
        pairs = [pair for other in others for pair in ((name, other), (other, name))]
        if not pairs or any(pair not in self.cells for pair in pairs):
            return None
        return fmean(self.cells[pair][self.cells[pair]["measure"]] for pair in pairs)


def matrices(summary: Summary) -> Iterator[Matrix]:
    found: dict[tuple[str, str], Matrix] = {}
    for line in summary.lines:
        if pairing := summary.pairings.get(line.arm):
            group, first, second = pairing
            matrix = found.setdefault((repr(line.point), group), Matrix(group, line.point, [], {}))
            matrix.names[:] = dict.fromkeys([*matrix.names, first, second])
            matrix.cells[first, second] = line.record
    yield from found.values()
