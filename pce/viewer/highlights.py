"""Which of an experiment's episodes are worth watching."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path

from pce.envs.errors import InputError
from pce.storage.results_reader import Results
from pce.viewer.replay import Replay, outcome, read_replay

MOST_REPLAYS = 60
MOST_LISTED = 10  # pairs, and failures


@dataclass(frozen=True, slots=True)
class Played:
    """An episode of a results folder."""

    arm: str
    point: str
    draw: tuple[str, int, int]  # scenario, seed and repeat, which arms have in common
    score: float
    success: bool
    outcome: str
    trace: Path | None
    crashed: bool = False

    @property
    def label(self) -> str:
        repeat = f"repeat {self.draw[2]}" if self.draw[2] else ""
        return ", ".join(filter(None, [self.arm, self.point, repeat]))

    def replay(self) -> Replay:
        assert self.trace
        return read_replay(self.trace) | {"label": self.label}


def episodes_in(results: Results, names: Mapping[str, str] | None = None) -> Iterator[Played]:
    """`names` says what to call each arm."""
    folder = results.folder
    for row in results.rows:
        trace = folder / row["trace"] if row["trace"] else None
        if trace and (Path(row["trace"]).anchor or ".." in Path(row["trace"]).parts):
            raise InputError(f"{folder}: the trace {row['trace'][:200]!r} lies outside the folder.")
        values = {k: v if isinstance(v, str) else json.dumps(v) for k, v in row["sweep"].items()}
        task = results.task_of(row)
        if task != (results.tasks[task]["source"]["suite"] or ""):
            values["task"] = task
        yield Played(
            names[row["arm"]] if names else row["arm"],
            ", ".join(f"{setting} = {value}" for setting, value in sorted(values.items())),
            (row["scenario"], row["seed"], row["repeat"]),
            row[results.tasks[task]["measure"]],
            row["success"],
            outcome(row) if row["error"] is None else f"error: {row['error'][:200]}",
            trace if trace and trace.is_file() else None,
            row["error"] is not None,
        )


def contrasts(episodes: Sequence[Played], baseline: str) -> list[tuple[Played, Played]]:
    """The baseline's episode and another arm's, where they differed most. Arms take turns.

    At least one of the two solved the scenario, and neither ended in an error.
    """
    bases = {(e.point, e.draw): e for e in episodes if e.arm == baseline}
    pairs = [(b, e) for e in episodes if (b := bases.get((e.point, e.draw))) and _differ(b, e)]
    pairs.sort(key=lambda pair: -abs(pair[0].score - pair[1].score))
    base_of = {other: base for base, other in pairs}
    return [(base_of[other], other) for other in _in_turn(base_of)]


def failures(episodes: Sequence[Played]) -> list[Played]:
    """Those that got least far come first, if there is a trace of them. Arms take turns."""
    failed = [episode for episode in episodes if not episode.success]
    return _in_turn(sorted(failed, key=lambda episode: (not episode.trace, episode.score)))


def watchable(episodes: Sequence[Played], baseline: str) -> list[Played]:
    """All that have a trace, or else the contrasts, the failures and then the first."""
    telling = chain(*contrasts(episodes, baseline), failures(episodes), episodes)
    kept = set(islice(dict.fromkeys(e for e in telling if e.trace), MOST_REPLAYS))
    return [episode for episode in episodes if episode in kept]


def _differ(one: Played, other: Played) -> bool:
    if one.crashed or other.crashed or not (one.success or other.success):
        return False
    return (one.score, one.success) != (other.score, other.success)


def _in_turn(episodes: Iterable[Played]) -> list[Played]:
    by_arm: dict[str, list[Played]] = defaultdict(list)
    for episode in episodes:
        by_arm[episode.arm].append(episode)
    return list(islice(filter(None, chain(*zip_longest(*by_arm.values()))), MOST_LISTED))
