"""How a turn travels: as labelled free text, in as many messages as it needs.

`[plan? 3 1/2: Agent 0 takes the]` is the first of two parts of its sender's third turn, which is
named `plan` and asks for replies. `[plan= 3: Yes.]` is a reply to it.
"""

import re
from typing import NamedTuple

from pce.envs.settings import Channel

SAYS, ASKS, REPLIES, CLOSES = "", "?", "=", "."
MOST_PARTS = 4
LEAST_CHARS = 40  # a message must hold the longest label, and some text

NAME = re.compile(r"[a-z_]{1,16}")
_SHARE = rf"(?: ([1-{MOST_PARTS}])/([2-{MOST_PARTS}]))?"
_PART = re.compile(rf"\[({NAME.pattern})([?=.]?) ([0-9]{{1,7}}){_SHARE}: (.*)\]", re.S)


class Label(NamedTuple):
    name: str
    purpose: str  # SAYS, ASKS, REPLIES or CLOSES
    number: int  # a reply has that of the turn it answers

    def __str__(self) -> str:
        return f"{self.name}{self.purpose} {self.number}"


class Fragment(NamedTuple):
    label: Label
    place: int  # from 1
    total: int
    text: str

    def __str__(self) -> str:
        share = f" {self.place}/{self.total}" if self.total > 1 else ""
        return f"[{self.label}{share}: {self.text}]"


def carries_turns(channel: Channel) -> bool:
    return "text" in channel.kinds and channel.max_chars >= LEAST_CHARS


def split(label: Label, text: str, max_chars: int) -> list[Fragment]:
    """The parts of a turn, each of which fits a message. Text beyond the last part is cut off."""
    if len(str(whole := Fragment(label, 1, 1, text))) <= max_chars:
        return [whole]
    room = max_chars - len(str(Fragment(label, 1, 2, "")))
    pieces = [text[at : at + room] for at in range(0, min(len(text), MOST_PARTS * room), room)]
    return [Fragment(label, n, len(pieces), piece) for n, piece in enumerate(pieces, 1)]


def read(text: str) -> Fragment | None:
    """None for any other text."""
    if not (found := _PART.fullmatch(text)):
        return None
    name, purpose, number, place, total, words = found.groups()
    part = Fragment(Label(name, purpose, int(number)), int(place or 1), int(total or 1), words)
    return part if part.place <= part.total else None
