"""Printing. Users' and models' text stays text: no markup, and no control characters."""

import sys

from rich.console import Console
from rich.text import Text

from pce.envs.parsing.fields import printable


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def text(value: object, style: str = "") -> Text:
    """Any value as one line of harmless text."""
    return Text(printable(str(value)), style)


def say(remark: str) -> None:
    """A remark on standard error, with its lines kept whole."""
    for line in remark.splitlines():
        print(printable(line), file=sys.stderr)
