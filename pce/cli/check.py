"""`pce check-policy`."""

from typing import Annotated

from typer import Argument, Exit, Option

from pce.cli import flags
from pce.cli.run import stopping


def check(
    name: Annotated[
        str, Argument(metavar="NAME", help="A registered name, module:Class or file.py:Class.")
    ],
    pairs: flags.Set = None,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    time_limit: Annotated[
        float | None,
        Option(metavar="SECONDS", help="A step that takes longer fails its check.  [default: 30]"),
    ] = None,
    suite: Annotated[
        str | None,
        Option(
            metavar="A,B", help="The suites to play, or all.  [default: household to transport]"
        ),
    ] = None,
) -> None:
    """Check that a policy or a strategy is fit for experiments."""
    from pce.checking.checks import verdicts
    from pce.cli.terminal import text

    failed = False
    with stopping(None):
        settings = flags.settings_of(pairs, model, base_url)
        for verdict in verdicts(name, settings, time_limit, fatal=True, suite=suite):
            failed |= verdict.problem is not None
            for line in str(verdict).splitlines():
                print(text(line).plain, flush=True)
    raise Exit(int(failed))
