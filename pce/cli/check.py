"""`pce check-policy`."""

from typing import Annotated

from typer import Argument, Exit

from pce.cli import flags
from pce.cli.run import stopping


def check(
    name: Annotated[
        str, Argument(metavar="NAME", help="A registered name, module:Class or file.py:Class.")
    ],
    pairs: flags.Set = None,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
) -> None:
    """Check that a policy or a strategy is fit for experiments."""
    from pce.checking.checks import verdicts
    from pce.cli.terminal import text

    failed = False
    with stopping(None):
        for verdict in verdicts(name, flags.settings_of(pairs, model, base_url)):
            failed |= verdict.problem is not None
            for line in str(verdict).splitlines():
                print(text(line).plain, flush=True)
    raise Exit(int(failed))
