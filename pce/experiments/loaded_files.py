"""The files that policies and strategies say they load, such as weights, known by their digests."""

import hashlib
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from pce.clock import Halt
from pce.envs.errors import InputError
from pce.policy.base import Part
from pce.policy.plugin_settings import own_settings
from pce.settings import Settings


class LoadedFiles:
    """Each file is read once, however many arms and sweep points declare it."""

    def __init__(self) -> None:
        self._seen: dict[Path, tuple[tuple[int, int], str]] = {}  # its stamp, and its digest

    def of(self, part: type[Part], settings: Settings) -> list[str]:
        """The digest of each file that `part` declares. A folder stands for all that is in it."""
        where = f"{part.__name__}.loaded_files"
        try:
            declared = part.loaded_files(own_settings(part, settings))
            paths = [declared] if isinstance(declared, str | PathLike) else list(declared)
            return [self._digest(file.absolute()) for path in paths for file in _files(Path(path))]
        except OSError as error:
            raise InputError(f"{where}: {error.filename}: {error.strerror}.") from None
        except Exception as error:
            raise InputError(
                f"{where}: {type(error).__name__}: {error}. It is a class method that takes the "
                "class's settings, and returns a list of paths."
            ) from error

    def refuse_changes(self) -> None:
        """Stop a run whose files have changed under it, as when training writes a checkpoint."""
        for path, (stamp, digest) in list(self._seen.items()):
            if path.is_file() and _stamp(path) != stamp:
                self._seen[path] = _read(path)
            if not path.is_file() or self._seen[path][1] != digest:
                raise Halt(f"{path}: this file has changed since the run began. Run on a copy.")

    def _digest(self, path: Path) -> str:
        if path not in self._seen:
            self._seen[path] = _read(path)
        return self._seen[path][1]


def _files(path: Path) -> Iterable[Path]:
    return sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _read(path: Path) -> tuple[tuple[int, int], str]:
    stamp = _stamp(path)
    with path.open("rb") as file:
        return stamp, hashlib.file_digest(file, "sha256").hexdigest()
