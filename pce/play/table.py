"""`pce play`: people play an experiment's episodes in turn, and the results are stored as usual."""

import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from secrets import token_urlsafe

from pce.envs.errors import InputError
from pce.envs.house import MAX_AGENTS
from pce.envs.parsing.limits import at_most
from pce.episodes.episode import Result
from pce.experiments.experiment import Experiment
from pce.experiments.results_writer import opened
from pce.experiments.workers.job import Finished, Traces
from pce.llm import ledger
from pce.play.game import Round, seats_of, with_cache
from pce.play.visit import Programme, Visit
from pce.storage.journal import JOURNAL_FILE, Journal, Opening
from pce.storage.results_reader import Row

MOST_EPISODES = 1000


@contextmanager
def table(
    experiment: Experiment,
    folder: Path,
    on_row: Callable[[Row], None],
    redo: Sequence[str] = (),
    traces: Traces = "all",
) -> Iterator[dict[str, tuple[Visit, int]]]:
    """The seats, by their tokens. They are the same whenever the folder is opened."""
    at_most(MOST_EPISODES, len(experiment), "episodes to play")
    cell, own = experiment.cells[0], folder / "play"
    if not (seats := seats_of(cell.team)):
        raise InputError("team: nobody is human. Name one, as in --team human,greedy.")
    # Orders that were given to another team, or in another house, must not be played again.
    marks = experiment.manifest["arms"][cell.arm]["fingerprint"]
    tasks = experiment.manifest.get("source") or experiment.manifest["tasks"]
    mark = sha256(json.dumps([marks, tasks], sort_keys=True).encode()).hexdigest()[:10]
    team, count = with_cache(cell.team, own.absolute() / "cache", always=False), len(experiment)
    rounds = [
        Round(
            " ".join(map(str, (*slot.key, mark))),
            f"Episode {number} of {count}" if count > 1 else "Play",
            slot,
            team,
        )
        for number, slot in enumerate(experiment, 1)
    ]
    with opened(folder, experiment, redo) as store, ledger.opened(folder):

        def keep(round: Round, result: Result) -> Row:
            if round.slot.key not in store:
                kept = Finished.of(result, traces)
                row = kept.row | round.slot.cell.place | {"error": None}
                store.add(row, kept.trace, kept.exchanges)
            on_row(row := store.row(round.slot.key))
            return row

        if redo:
            shutil.rmtree(own, ignore_errors=True)
        if (own / JOURNAL_FILE).exists():
            journal = Journal(own)
        else:
            tokens = [token_urlsafe(16) for _ in range(MAX_AGENTS)]
            journal = Journal.begin(own, Opening(tokens=tokens))
        visit = Visit(journal, Programme(rounds, seats, keep))
        try:
            yield {
                t: (visit, seat) for seat, t in enumerate(journal.opening.tokens) if seat in seats
            }
        finally:
            visit.close()
