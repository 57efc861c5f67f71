"""`pce view`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def view(
    sources: Annotated[
        list[Path],
        Argument(metavar="DIR|TRACE...", help="A results folder, or traces.", readable=False),
    ],
    out: Annotated[
        Path,
        Option(
            metavar="FILE",
            help="A page (.html), an animation (.gif) or a decision tree (.svg).",
            readable=False,
        ),
    ],
    step: Annotated[
        int | None,
        Option(
            metavar="N",
            help="In an .svg, draw the last tree up to this step.  [default: the largest tree]",
        ),
    ] = None,
    agent: Annotated[
        int | None, Option(metavar="N", help="In an .svg, draw this agent's tree.")
    ] = None,
) -> None:
    """Show episodes: what each agent saw, believed, weighed and said."""
    import pce
    from pce.cli.terminal import say

    say(f"Wrote {pce.view(*sources, out=out, step=step, agent=agent)}")
