"""Replies on disk, one file each, shared by all workers."""

import json
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from pce.clock import Halt
from pce.llm.parsing import CUT_OFF, TOO_LONG, Reply
from pce.llm.request import ChatRequest, digest
from pce.llm.settings import ModelSettings
from pce.storage.files import replace_file, user_cache
from pce.storage.formats import Format

REPLY = Format("pce-reply", 1, "a stored reply")

Keep = Callable[[Reply], None]


class _Entry(BaseModel):
    server: str
    reply: Reply


def folder_of(settings: ModelSettings) -> Path:
    folder = settings.cache_dir or os.environ.get("PCE_CACHE") or user_cache() / "replies"
    return Path(os.path.expanduser(folder))  # noqa: PTH111 (Path's raises for an unknown user)


def fetch(request: ChatRequest, server: str, send: Callable[[Keep], Reply]) -> Reply:
    """The stored reply, or else that of `send`, which is handed the way to store it."""
    settings = request.settings
    if settings.cache == "off":
        return send(lambda reply: None)
    folder = folder_of(settings)
    # A reply that ended within the short limit is also a reply within a longer one.
    path, short = (folder / _name(each, server) for each in (request, request.shortest()))
    try:
        if settings.cache == "replay":
            return _replay(path, short, settings)
        if entry := _load(path):
            return entry.reply
        if (entry := _load(short)) and entry.reply.finish_reason not in (CUT_OFF, TOO_LONG):
            return entry.reply
        from filelock import FileLock

        path.parent.mkdir(parents=True, exist_ok=True)
        lock = path.with_suffix(".lock")
        with FileLock(lock).acquire(poll_interval=0.02):
            if entry := _load(path):
                reply = entry.reply
            else:
                _set_aside(path)
                if entry := _load(_spare(path)):
                    reply = entry.reply
                    _store(path, request, server, reply)
                else:
                    reply = send(lambda reply: _store(path, request, server, reply))
        with suppress(OSError):
            lock.unlink()  # safe only now: whoever comes next finds the entry
        return reply
    except OSError as error:
        raise Halt(
            f"cannot use the cache in {folder}: {error.strerror or error}. "
            "Name another folder with llm.cache_dir or PCE_CACHE, or set llm.cache=off."
        ) from None


def _name(request: ChatRequest, server: str) -> Path:
    key = digest(request.identity())
    return Path(key[:2], f"{key}-{digest(server)[:12]}.json")


def _spare(path: Path) -> Path:
    """Where a paid reply waits while its own folder cannot take it."""
    return user_cache() / "unstored" / digest(str(path.absolute().parent))[:12] / path.name


def _load(path: Path) -> _Entry | None:
    """None if the entry is missing or damaged."""
    try:
        data = json.loads(path.read_bytes())
        if data["version"] > REPLY.version:
            raise Halt(
                f"{path}: a newer pce wrote this cache entry. "
                "Upgrade pce, or name another folder with llm.cache_dir."
            )
        data["reply"] = {"reading": 1} | data["reply"]
        return _Entry.model_validate(REPLY.checked(data, path))
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError, KeyError, RecursionError):
        return None


def _set_aside(path: Path) -> None:
    if path.exists():
        kept = path.replace(path.with_suffix(f".{os.urandom(4).hex()}.damaged"))
        logging.getLogger("pce").warning("A damaged cache entry is asked again. It is now %s", kept)


def _store(path: Path, request: ChatRequest, server: str, reply: Reply) -> None:
    """It never fails, since the reply is paid for and the episode can still use it."""
    entry = REPLY.header | _Entry(server=server, reply=reply).model_dump()
    data, spare = [json.dumps(entry | {"request": request.identity()}).encode()], _spare(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, data)
    except OSError as error:
        try:
            spare.parent.mkdir(parents=True, exist_ok=True)
            replace_file(spare, data)
            fate = f"They wait in {spare.parents[1]}, and running again moves them into the cache"
        except OSError:
            fate = "They are used, but running again would pay for them again"
        cause = error.strerror or error
        _warn_once(f"Replies cannot be stored in {path.parents[1]}: {cause}. {fate}.")
    else:
        with suppress(OSError):
            spare.unlink()


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("pce").warning(message)


def _replay(path: Path, short: Path, settings: ModelSettings) -> Reply:
    def of_any_server(path: Path) -> list[Path]:
        return sorted(path.parent.glob(f"{path.name.partition('-')[0]}-*.json"))

    path = next((each for each in (path, _spare(path), short) if each.exists()), path)
    if not path.exists():
        others = of_any_server(path) or of_any_server(short)
        if not others:
            raise Halt(
                f"llm.cache is replay, and {folder_of(settings)} holds no reply to a request for "
                f"{settings.model!r}. Check llm.cache_dir, and use the settings and the version "
                "of pce that filled it: version 0.1.0's prompts are llm.prompts=brief. "
                "With llm.cache=on, the server is asked."
            )
        # An address that came from the author's environment is in no published setting.
        if len(others) > 1 or settings.base_url:
            servers = ", ".join(entry.server for entry in map(_load, others) if entry)
            raise Halt(
                f"llm.cache is replay, and this reply is stored only for: {servers}. "
                "Give that address as llm.base_url; nothing is sent to it."
            )
        path = others[0]
    if entry := _load(path):
        return entry.reply
    raise Halt(f"{path}: this cache entry is damaged. Copy it anew, or set llm.cache=on.")
