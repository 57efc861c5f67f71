"""What became of each message, for each receiver."""

from collections.abc import Iterator, Sequence
from math import dist
from typing import Any


def add_fates(replay: dict[str, Any], settings: Sequence[object]) -> None:
    """Give each message its `fate` as a whole, and its `fates` as pairs of a name and words.

    A trace says only who missed a message. The channel's range, in its `settings`, tells why.
    """
    match settings:
        case [{"channel": {"range": str() | float() | int() as reach}}, *_]:
            pass
        case _:
            reach = "house"
    cells = list(replay["start"]["cell"])
    for step in replay["steps"]:
        for message in step["messages"]:
            here = cells[message["sender"]]
            far = [a for a in message["missed"] if _apart(replay["layout"], reach, here, cells[a])]
            message["fates"] = fates = list(_fates(message, far, len(replay["steps"])))
            names = [name for name, _ in fates]
            message["fate"] = "partly" if "delivered" in names and len(names) > 1 else names[0]
        for agent, cell in step["changes"].get("cell", ()):
            cells[agent] = cell


def _apart(layout: dict[str, Any], reach: str | float, cell: int, other: int) -> bool:
    if isinstance(reach, str):
        return reach == "room" and layout["grid"][cell] != layout["grid"][other]
    return dist(divmod(cell, layout["width"]), divmod(other, layout["width"])) > reach


def _fates(message: dict[str, Any], far: Sequence[int], last: int) -> Iterator[tuple[str, str]]:
    reached, arrival = message["reached"], message["arrival"]
    if not message["claims"]:
        yield "held", "held back"
        return
    if lost := [agent for agent in message["missed"] if agent not in far]:
        yield "lost", f"lost to {_listed(lost)}"
    if far:
        yield "far", f"out of range of agent{'s' * (len(far) > 1)} {_listed(far)}"
    if reached and arrival <= last:
        yield "delivered", f"delivered to {_listed(reached)}, step {arrival}"
    elif reached:
        yield "late", f"still on its way to {_listed(reached)} at the end"
    elif not message["missed"]:
        yield "far", "nobody to hear it"
    if message["held_back"]:
        yield "held", f"{len(message['held_back'])} held back"


def _listed(agents: Sequence[int]) -> str:
    return ", ".join(map(str, agents))
