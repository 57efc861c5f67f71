"""What a fingerprint says about one member of a team, at one point of the sweep."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pce.storage.compatibility import (
    BEHAVIOUR,
    FILE,
    FILE_SETTINGS,
    MEMBER,
    RENAMINGS,
    SERVER,
    SWEPT,
)

_NO_SETTINGS = (BEHAVIOUR, FILE, MEMBER, RENAMINGS, SERVER, SWEPT, "source of ", "agents.")


def mark_name(agent: int, what: str, point: Mapping[str, Any]) -> str:
    """Where a member's setting, code or files stand, with the swept values that bear on them."""
    bearing = "plugins." if what.endswith(" files") else what
    swept = {
        k: v for k, v in point.items() if k.removeprefix(f"agents.{agent}.").startswith(bearing)
    }
    return f"{MEMBER}{agent}'s {what}" + (f" at {json.dumps(swept, sort_keys=True)}" * bool(swept))


def member_of(marks: Mapping[str, Any], agent: int, point: Mapping[str, Any]) -> dict[str, Any]:
    """The member's settings, with a digest for each file, and its policy's name, code and files."""
    found = {k: v for k, v in marks.items() if not k.startswith(_NO_SETTINGS)}
    found |= {k: v for k, v in point.items() if not k.startswith("agents.")}
    policies, strategies = found.pop("team", None), found.pop("comm", None)
    entry = agent % len(policies) if policies else agent  # `team_size` repeats the team's list
    for own, layer in ((f"agents.{entry}.", marks), (f"agents.{agent}.", point)):
        found |= {k.removeprefix(own): v for k, v in layer.items() if k.startswith(own)}
    for name in FILE_SETTINGS:
        if isinstance(path := found.get(name), str):
            found[name] = marks.get(FILE + Path(path).name, path)
    if policies and strategies:
        found |= {"policy": policies[entry], "strategy": strategies[entry]}
        found["policy code"] = marks.get(f"source of {policies[entry]}")
    # Version 0.1.0 did not write these marks. Where they stand, they are exact.
    names = [*found, "policy files"]
    return {name: marks.get(mark_name(agent, name, point), found.get(name)) for name in names}
