"""A replay: what is shown of one trace, with its prompts and its messages' worth."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

from pce.envs.errors import InputError
from pce.envs.parsing.fields import located
from pce.envs.render.roles import role_words
from pce.storage.companions import read_exchanges, read_worth
from pce.storage.trace_file import StoredTrace
from pce.viewer.fates import add_fates
from pce.viewer.notes import parts
from pce.viewer.trace_schema import checked

Replay = dict[str, Any]


def replay_of(trace: StoredTrace, exchanges: Sequence[dict[str, Any]] = ()) -> Replay:
    try:
        replay = checked(trace)
        for step in replay["steps"]:
            for turn in step["turns"]:
                turn["notes"] = list(parts(turn.get("notes", ())))
    except RecursionError:
        raise InputError("its notes are nested too deeply to show.") from None
    add_fates(replay, trace.settings)
    replay["roles"] = [role_words(role, len(replay["names"]["goal"])) for role in replay["roles"]]
    row = replay["row"]
    label = f"{','.join(row['team'])} ({','.join(dict.fromkeys(row['comm']))})"
    return replay | {"label": label, "exchanges": list(exchanges), "worths": []}


def read_replay(path: str | PathLike[str]) -> Replay:
    trace, exchanges = StoredTrace.load(path), read_exchanges(path)
    with located(path):
        replay = replay_of(trace, exchanges)
    return replay | {"worths": read_worth(path)}


def outcome(row: dict[str, Any]) -> str:
    if row["success"]:
        return f"solved in {row['steps']} steps"
    return f"{row['progress']:.0%} done after {row['steps']} steps"
