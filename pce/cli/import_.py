"""`pce import`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pce.cli import flags


def convert(
    file: Annotated[
        Path,
        Argument(
            metavar="FILE", help="The task file, log or scene graph to convert.", readable=False
        ),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where the scenario files go.")],
    seed: Annotated[
        int,
        Option(metavar="N", min=0, help="The seed of the goal, for a scene graph that has none."),
    ] = 0,
    pairs: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="KEY=VALUE", help="Set goal or closable. No other setting is stored."
        ),
    ] = None,
) -> None:
    """Convert VirtualHome and Watch-And-Help files to scenario files."""
    from pce.cli.terminal import say, text
    from pce.envs.errors import InputError
    from pce.envs.formats import import_file
    from pce.settings import settings_from

    settings = settings_from(flags.settings_of(pairs))
    if others := sorted(settings.model_fields_set - {"goal", "closable"}):
        raise InputError(f"--set {others[0]}: a scenario file stores only `goal` and `closable`.")
    paths, report = import_file(
        file, out, goal=settings.goal, seed=seed, closable=settings.closable
    )
    say(report)
    for path in paths:
        print(text(path).plain)
