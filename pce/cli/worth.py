"""`pce worth`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pce.cli import flags
from pce.cli.run import rows_only, stopping


def worth(
    path: Annotated[
        Path, Argument(metavar="TRACE|DIR", help="A trace, or a folder of them.", readable=False)
    ],
    pairs: Annotated[
        int, Option(metavar="N", help="How many pairs of reruns to play for each message.")
    ] = 8,
    plugin: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Allow this policy or strategy, which the trace names, to be loaded.",
        ),
    ] = None,
    call_model: Annotated[
        bool, Option("--call-model", help="Ask --base-url for the replies that the cache lacks.")
    ] = False,
    base_url: flags.BaseUrl = None,
    settings: flags.Set = None,
    as_json: Annotated[
        bool, Option("--json", help="Print only one JSON line for each message.")
    ] = False,
) -> None:
    """Rerun episodes without each message, to find the steps that it saved."""
    import pce

    with stopping(None), rows_only(as_json) as on_row:
        result = pce.worth(
            path,
            pairs=pairs,
            plugins=plugin or (),
            settings=flags.settings_of(settings, base_url=base_url),
            call_model=call_model,
        )
        if on_row:
            for record in result.records:
                on_row(record)
        else:
            result.show()
