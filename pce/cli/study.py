"""`pce study`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pce.cli import flags


def study(
    file: Annotated[
        Path,
        Argument(metavar="FILE", help="A study file, or `paper` for the paper's.", readable=False),
    ],
    out: Annotated[
        Path,
        Option(
            metavar="DIR", help="Keep the data here. Repeat the command to go on with the study."
        ),
    ],
    pairs: flags.Set = None,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    port: flags.Port = None,
    host: flags.Host = "127.0.0.1",
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check the file, and print its design. Serve nothing.")
    ] = False,
) -> None:
    """Run a study with people. It prints the participants' address; `pce report` gives results."""
    from pce.cli.terminal import say
    from pce.envs.parsing.fields import printable
    from pce.play.study import conducted, design_of
    from pce.play.study_file import read_study

    described, experiment = read_study(file, flags.settings_of(pairs, model, base_url))
    if dry_run:
        print(*map(printable, design_of(described, experiment)), sep="\n")
        return

    from pce.play import server
    from pce.play.loading import collect_seldom, load_ahead
    from pce.play.study_routes import study_application

    with conducted(described, experiment, out) as running:
        socket, address = server.listening(host, port)
        load_ahead([cell.team for cell in experiment.cells])
        collect_seldom()
        name = described.id_parameter
        say("Send participants here" + (f", with ?{name}=ID at the end:" if name else ":"))
        print(f"{address}/study/{running.record.entry_key}", flush=True)
        say(f"Your own page, to keep secret: {address}/researcher/{running.record.researcher_key}")
        say("Ctrl-C stops the server. The same command goes on with the study.")
        server.server_of(study_application(running)).run([socket])
