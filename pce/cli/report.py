"""`pce report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def report(
    folders: Annotated[
        list[Path], Argument(metavar="DIR...", help="Results folders to join.", readable=False)
    ],
    baseline: Annotated[
        str | None,
        Option(metavar="ARM", help="The arm to compare with.  [default: the first folder's]"),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Also write Markdown, CSV, LaTeX and plots here.")
    ] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write one page, with plots and replays.")
    ] = None,
) -> None:
    """Compare the arms of results folders, or a study's conditions, with intervals and tests."""
    from pce import reporting
    from pce.cli.terminal import say

    joined = reporting.report(*folders, baseline=baseline, html=html)
    paths = joined.save(out) if out else []  # first, since a pager may close the pipe
    joined.show()
    if paths:
        say(f"Wrote to {out}: {', '.join(path.name for path in paths)}")
    if html:
        say(f"Wrote {html}")
