"""`pce import`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pce.cli import flags


def convert(
    file: Annotated[
        Path, Argument(metavar="FILE", help="A task file, log or scene graph.", readable=False)
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where the scenario files go.")],
    seed: Annotated[int, Option(metavar="N", min=0, help="Draws a bare scene graph's goal.")] = 0,
    pairs: flags.Set = None,
) -> None:
    """Convert VirtualHome and Watch-And-Help files to scenario files."""
    from pce.cli.terminal import say, text
    from pce.envs.errors import InputError
    from pce.envs.formats import import_file
    from pce.settings import settings_from

    settings = settings_from(flags.settings_of(pairs))
    if others := sorted(settings.model_fields_set - {"goal"}):
        raise InputError(f"--set {others[0]}: a scenario file stores only the setting `goal`.")
    paths, report = import_file(file, out, goal=settings.goal, seed=seed)
    say(report)
    for path in paths:
        print(text(path).plain)
