"""`pce play`."""

import os
import sys
import webbrowser
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Annotated, Any

from typer import Option

from pce.cli import flags
from pce.cli.run import rows_only


def play(
    suite: flags.Suite = None,
    scenario: flags.ScenarioFile = None,
    tasks: flags.Tasks = None,
    episodes: flags.Episodes = None,
    repeats: flags.Repeats = None,
    seed: flags.Seed = None,
    team: Annotated[
        str | None,
        Option(metavar="A,B", help="Each agent's policy, or human.  [default: human,pce]"),
    ] = None,
    comm: Annotated[
        str | None, Option(metavar="NAME", help="The partners' strategy.  [default: confident]")
    ] = None,
    pairs: flags.Set = None,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    out: flags.Out = None,
    traces: flags.Traces = None,
    redo: flags.Redo = None,
    as_json: flags.Json = False,
    port: flags.Port = None,
    host: flags.Host = "127.0.0.1",
    no_browser: Annotated[
        bool, Option("--no-browser", help="Only print the address. Open no browser.")
    ] = False,
) -> None:
    """Play in a browser, beside any policy or another person."""
    from pce.cli.terminal import say
    from pce.envs.errors import InputError
    from pce.envs.settings import nested, validated
    from pce.experiments.compare import prepare, sorted_out
    from pce.experiments.config import label
    from pce.experiments.runner import RunOptions
    from pce.play import server
    from pce.play.game import USUAL_SETTINGS, USUAL_TEAM
    from pce.play.loading import load_ahead
    from pce.play.table import table
    from pce.viewer.replay import outcome

    team = USUAL_TEAM if team is None else team
    name = f"{label(team)} {label(comm)}".strip()[:200] or "team"
    how, given = sorted_out(locals())
    options = validated(RunOptions, how)
    if out is None and (redo or traces):
        raise InputError(
            f"{'redo' if redo else 'traces'}: this needs a folder. Name one with --out."
        )
    given["arms"] = {name: {"team": given.pop("team"), "comm": given.pop("comm")}}
    settings = nested(USUAL_SETTINGS, flags.settings_of(pairs, model, base_url))
    given |= {"tasks": flags.tasks_of(tasks), "set": settings}
    experiment = prepare(None, given, suite_episodes=1, out=out, redo=redo or ())
    say(experiment.source.report)
    without = ("arm", "sweep", "trace", "task", *(() if "," in (suite or "") else ("suite",)))

    def tell(row: dict[str, Any]) -> None:
        say(f"{row['scenario']}: {outcome(row)}." + (f" It is kept in {out}." if out else ""))
        if on_row:
            on_row(row)

    with ExitStack() as stack:
        folder = out or Path(stack.enter_context(TemporaryDirectory(prefix="pce-")))
        seats = stack.enter_context(table(experiment, folder, tell, options.redo, options.traces))
        socket, address = server.listening(host, port)
        for token, (_, agent) in seats.items():
            say("Open this in a browser" + (f", for agent {agent}:" if len(seats) > 1 else ":"))
            print(f"{address}/seat/{token}", flush=True)
        if not no_browser and _is_at_a_desktop():
            first = f"{address}/seat/{next(iter(seats))}"
            Thread(target=webbrowser.open, args=(first,), daemon=True).start()
        after = (
            "The same command goes on where you were." if out else "Without --out, nothing is kept."
        )
        say(f"Ctrl-C stops the server. {after}")
        on_row = stack.enter_context(rows_only(as_json, without))
        # The person reads how to play in the meantime.
        Thread(target=load_ahead, args=([experiment.cells[0].team],), daemon=True).start()
        server.server_of(server.application(seats, folder)).run([socket])


def _is_at_a_desktop() -> bool:
    """Without a display, a text browser would take over the terminal."""
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return sys.stderr.isatty() and bool(display or sys.platform in ("darwin", "win32"))
