"""What the files that pce writes have in common: a format's name, and its version."""

import gzip
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from pce.envs.errors import InputError

MAX_BYTES = 256 * 2**20  # unpacked


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    version: int
    noun: str  # for messages, as in "this is not a trace"

    @property
    def header(self) -> dict[str, Any]:
        return {"format": self.name, "version": self.version}

    def checked(self, data: object, path: str | PathLike[str]) -> dict[str, Any]:
        if not isinstance(data, dict) or data.get("format") != self.name:
            raise InputError(f"{path}: this is not {self.noun}.")
        version = data.get("version")
        if type(version) is not int or version < 1:
            raise InputError(f"{path}: its format version is missing or damaged.")
        if version > self.version:
            raise InputError(
                f"{path}: this file has format version {version!r:.20}, and this pce "
                f"reads version {self.version}. Upgrade pce."
            )
        return data

    def packed(self, data: Mapping[str, Any]) -> bytes:
        """Compressed JSON. The same data always gives the same bytes."""
        text = json.dumps({**self.header, **data}, separators=(",", ":"))
        return gzip.compress(text.encode(), 6, mtime=0)

    def read(self, path: str | PathLike[str]) -> dict[str, Any]:
        """A file of JSON, compressed or not."""
        try:
            with Path(path).open("rb") as file:
                packed = file.peek(2)[:2] == b"\x1f\x8b"
                text = (gzip.GzipFile(fileobj=file) if packed else file).read(MAX_BYTES + 1)
            data = json.loads(text) if len(text) <= MAX_BYTES else None
        except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, RecursionError):
            raise InputError(f"{path}: this is not {self.noun}, or it is damaged.") from None
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from None
        if len(text) > MAX_BYTES:
            raise InputError(f"{path}: {self.noun} unpacks to at most {MAX_BYTES >> 20} MB.")
        return self.checked(data, path)
