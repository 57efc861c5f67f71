"""Printing. Users' and models' text stays text: no markup, and no control characters."""

import sys

from rich.console import Console
from rich.text import Text


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def text(value: object, style: str = "") -> Text:
    """Any value as one line of harmless text."""
    return Text("".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(value)), style)


def say(remark: str) -> None:
    """A remark on standard error, with its lines kept whole."""
    for line in remark.splitlines():
        print(text(line).plain, file=sys.stderr)
