"""Whether two fingerprints describe the same behaviour, whichever versions of pce wrote them."""

import json
from collections.abc import Mapping
from typing import Any

from pce import behaviour

# Names in a fingerprint, or the words that they begin with.
BEHAVIOUR, FILE, SWEPT = "behaviour version of ", "file ", "swept settings"
MEMBER = "agent "  # marks of one member, which version 0.1.0 did not write
SERVER = "the digest of OPENAI_BASE_URL"
#: Settings that name a file or a folder, which is known by what it holds.
FILE_SETTINGS = ("belief.prior", "llm.prompts")
RENAMINGS = "renamed values"
# Version 0.1.0 stored a digest of its source. This one stands for version 1 of every behaviour.
OWN_SOURCE, _RELEASED_SOURCE = "source of pce", "13327fa2a272b7a3"


def upgraded(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A stored fingerprint in today's terms."""
    marks = {name: value for name, value in stored.items() if not name.startswith("version of ")}
    if marks.get(OWN_SOURCE) == _RELEASED_SOURCE:
        del marks[OWN_SOURCE]
    marks |= {k: behaviour.BRIEF for k, v in marks.items() if "llm.prompts" in k and v is None}
    added, renamed = json.loads(json.dumps([behaviour.ADDED_SETTINGS, behaviour.RENAMED_VALUES]))
    marks |= {k: v for k, v in added.items() if k not in marks and k not in marks.get(SWEPT, ())}
    if (applied := marks.get(RENAMINGS, 0)) <= len(renamed):
        for name, old, new in renamed[applied:]:
            if name in marks and marks[name] == old:
                marks[name] = new
        marks[RENAMINGS] = len(renamed)
    return marks


def differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, str]:
    """For each name under which the two differ, a sentence that says how."""
    found = {}
    for name in {**old, **new}:
        absent = 1 if name.startswith(BEHAVIOUR) else "not set"
        # A sweep may add files, and a replay needs no server.
        optional = name.startswith((FILE, MEMBER, SERVER)) and not (name in old and name in new)
        unread = name.endswith(behaviour.ONLY_WITH_A_MODEL) and not has_model(new)
        if (was := old.get(name, absent)) != (now := new.get(name, absent)):
            if name == OWN_SOURCE:
                found[name] = "its results come from an edited or unreleased copy of pce"
            elif not (optional or unread):
                found[name] = f"{name} was {was} and is now {now}"
    if all(any(name.startswith(MEMBER) for name in marks) for marks in (old, new)):
        # Files may share a name, so the members' marks decide. The name makes the better message.
        exact = [
            name
            for name in found
            if name.startswith(MEMBER) and any(s in name for s in FILE_SETTINGS)
        ]
        named = [name for name in found if name.startswith(FILE)]
        for name in exact if exact and named else named:
            del found[name]
    return found


def has_model(marks: Mapping[str, Any]) -> bool:
    named = any(value for name, value in marks.items() if name.endswith("llm.model"))
    return named or any(name.endswith("llm.model") for name in marks.get(SWEPT, ()))
