"""`pce run`."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from io import UnsupportedOperation
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from pce.cli import flags

if TYPE_CHECKING:
    from pce.experiments.experiment import Experiment


def run(
    suite: flags.Suite = None,
    scenario: flags.ScenarioFile = None,
    tasks: flags.Tasks = None,
    episodes: flags.Episodes = None,
    repeats: flags.Repeats = None,
    seed: flags.Seed = None,
    team: flags.Team = None,
    comm: Annotated[
        str | None,
        Option(
            metavar="NAME", help="A strategy for all agents, or one for each.  [default: confident]"
        ),
    ] = None,
    pairs: flags.Set = None,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    workers: flags.Workers = None,
    time_limit: flags.TimeLimit = None,
    out: flags.Out = None,
    traces: flags.Traces = None,
    redo: flags.Redo = None,
    dry_run: flags.DryRun = False,
    as_json: flags.Json = False,
) -> None:
    """Run episodes. A single episode is told as a story, and several are summarised."""
    from pce.cli.story import tell
    from pce.cli.terminal import say
    from pce.episodes.trace import Trace
    from pce.experiments.compare import prepare, report_on, results_of, sorted_out
    from pce.experiments.config import DEFAULT_TEAM, label

    team = DEFAULT_TEAM if team is None else team
    name = f"{label(team)} {label(comm)}".strip()[:200] or "team"
    how, given = sorted_out(locals())
    given["arms"] = {name: {"team": given.pop("team"), "comm": given.pop("comm")}}
    given |= {"tasks": flags.tasks_of(tasks), "set": flags.settings_of(pairs, model, base_url)}
    without = ("arm", "sweep", "trace", "task", *(() if "," in (suite or "") else ("suite",)))
    with stopping(out), rows_only(as_json, without) as on_row:
        experiment = prepare(None, given, suite_episodes=1, out=out, redo=redo or ())
        say(experiment.source.report)
        if dry_run:
            foretell(experiment, on_row)
            return
        story = len(experiment) == 1 and not as_json
        with results_of(experiment, out, how, on_row, "all" if story else "none") as store:
            if story and (path := store.row(next(iter(experiment)).key)["trace"]):
                tell(Trace.load(store.folder / path))
            elif not as_json:
                report_on(store, save=False).show()


def foretell(experiment: "Experiment", on_row: Callable[[dict[str, Any]], None] | None) -> None:
    from pce.experiments.estimate import forecast

    estimate = forecast(experiment)
    print(estimate)
    if on_row:
        for record in estimate.records:
            on_row(record)


@contextmanager
def stopping(out: Path | None) -> Iterator[None]:
    """Turn Ctrl-C and `Halt` into a message and an exit status."""
    from pce.cli.terminal import say
    from pce.clock import Halt

    try:
        yield
    except KeyboardInterrupt:
        say("Stopped." + (" Finished episodes are kept: the same command resumes." if out else ""))
        raise Exit(130) from None
    except Halt as halt:
        say(f"pce: {halt}")
        raise Exit(1) from None


@contextmanager
def rows_only(
    as_json: bool, without: tuple[str, ...] = ()
) -> Iterator[Callable[[dict[str, Any]], None] | None]:
    """With --json, a function that prints a row. All other output goes to standard error."""
    if not as_json:
        yield None
        return
    with ExitStack() as stack:
        stream = sys.stdout
        with suppress(UnsupportedOperation):  # native code writes to the descriptor itself
            descriptor = stream.fileno()
            stream = os.fdopen(os.dup(descriptor), "w")
            stack.enter_context(stream)
            stack.callback(os.dup2, stream.fileno(), descriptor)
            os.dup2(sys.stderr.fileno(), descriptor)
        stack.enter_context(redirect_stdout(sys.stderr))

        def show(row: dict[str, Any]) -> None:
            kept = {name: value for name, value in row.items() if name not in without}
            print(json.dumps(kept), file=stream, flush=True)

        yield show
