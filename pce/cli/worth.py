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
    pairs: Annotated[int, Option(metavar="N", help="Reseeded pairs for each message.")] = 8,
    plugin: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A policy or strategy of the trace that may be loaded."),
    ] = None,
    call_model: Annotated[
        bool, Option("--call-model", help="Ask --base-url for the replies that the cache lacks.")
    ] = False,
    base_url: Annotated[
        str | None, Option(metavar="URL", help="The model's server: sets llm.base_url.")
    ] = None,
    settings: flags.Set = None,
    as_json: Annotated[
        bool, Option("--json", help="Write one JSON line for each message, and no more.")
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
