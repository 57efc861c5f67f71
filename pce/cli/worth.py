"""`pce worth`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pce.cli import flags
from pce.cli.run import rows_only, stopping
from pce.envs.errors import InputError

_PAIRS, _WORLDS = 8, 256


def worth(
    path: Annotated[
        Path, Argument(metavar="TRACE|DIR", help="A trace, or a folder of them.", readable=False)
    ],
    decisions: Annotated[
        bool,
        Option("--decisions", help="Instead, find the steps that each decision lost, by search."),
    ] = False,
    worlds: Annotated[
        int, Option(metavar="N", help="With --decisions: in how many worlds to score an option.")
    ] = _WORLDS,
    pairs: Annotated[
        int, Option(metavar="N", help="How many pairs of reruns to play for each message.")
    ] = _PAIRS,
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
        bool, Option("--json", help="Print only one JSON line for each message or decision.")
    ] = False,
) -> None:
    """Rerun episodes without each message, to find the steps that it saved."""
    import pce

    with stopping(None), rows_only(as_json) as on_row:
        if decisions and (pairs != _PAIRS or plugin or call_model or base_url):
            raise InputError(
                "--decisions runs no policy and asks no model. "
                "Leave out --pairs, --plugin, --call-model and --base-url."
            )
        if worlds != _WORLDS and not decisions:
            raise InputError("--worlds is for judging decisions. Add --decisions, or leave it out.")
        given = flags.settings_of(settings, base_url=base_url)
        result = (
            pce.decision_loss(path, worlds=worlds, settings=given)
            if decisions
            else pce.worth(
                path, pairs=pairs, plugins=plugin or (), settings=given, call_model=call_model
            )
        )
        if on_row:
            for record in result.records:
                on_row(record)
        else:
            result.show()
