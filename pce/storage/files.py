"""The user's cache folder, and writing a file so that it is never left half written."""

import os
from collections.abc import Iterable
from pathlib import Path


def user_cache() -> Path:
    """Users' stored replies are here, so on macOS too it is ~/.cache and not ~/Library/Caches."""
    usual = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or "~/.cache"
    return Path(os.path.expanduser(usual), "pce")  # noqa: PTH111 (Path's raises with no home)


def replace_file(path: Path, chunks: Iterable[bytes]) -> None:
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
