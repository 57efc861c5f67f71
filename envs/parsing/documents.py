"""The one place where JSON, YAML and pickle files are read."""

import json
import re
import stat
from collections import Counter
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from pce.envs.errors import InputError
from pce.envs.parsing.fields import located
from pce.envs.parsing.limits import MAX_BYTES, MAX_DEPTH, MAX_VALUES, at_most
from pce.envs.parsing.safe_pickle import read_pickle
from pce.envs.parsing.yaml import read_yaml

_PICKLE = re.compile(rb"\x80[\x02-\x05]|\([dl]p\d+\n|[\]}]q[\x00\x01]|ccollections\n")
_PACKED = (b"PK\x03\x04", b"\x1f\x8b", b"BZh9", b"\xfd7zXZ")
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252"
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_NESTED = frozenset((dict, list, tuple))


def read_document(path: str | PathLike[str]) -> object:
    """The data in a JSON, YAML or pickle file. Whatever is wrong with it raises `InputError`."""
    with located(path):
        raw = _read(Path(path))
        if _PICKLE.match(raw):
            document = read_pickle(raw)
        else:
            document = _parse(_decode(raw), Path(path).suffix.lower() == ".json")
        if document is None:
            raise InputError("the file is empty. Check that it was saved or copied in full.")
        _measure(document)
        return document


def read_text(path: Path) -> str:
    """A text file, in any of the encodings that a document may have, with any line endings."""
    with located(path):
        return re.sub(r"\r\n?", "\n", _decode(_read(path)))


def _read(path: Path) -> bytes:
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError("this is a folder. Name a file in it.")
        at_most(MAX_BYTES, status.st_size, "bytes")
        with path.open("rb") as file:
            raw = file.read(status.st_size or MAX_BYTES + 1)  # a pipe tells no size
    except FileNotFoundError:
        raise InputError(f"there is no such file. {_nearest(path)}") from None
    except InputError:
        raise
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"it cannot be read: {cause}. Check the path and its rights.") from None
    at_most(MAX_BYTES, len(raw), "or more bytes")
    return raw


def _nearest(path: Path) -> str:
    with suppress(OSError):
        names = {entry.name.lower(): entry for entry in islice(path.parent.iterdir(), 5000)}
        if close := get_close_matches(path.name.lower(), names, n=1):
            return f"Did you mean {str(names[close[0]])!r}?"
    return "Check the path."


def _decode(raw: bytes) -> str:
    if raw.startswith(_PACKED):
        raise InputError("this is a compressed archive. Unpack it first.")
    if raw.startswith(b"version https://git-lfs"):
        raise InputError("this is a Git LFS pointer. Fetch the file with `git lfs pull`.")
    import chardet  # slow to import, and generated houses do without it

    # All of it is looked at, since the one accent may come last. DOS ends a file with Ctrl-Z.
    found = chardet.detect(
        raw.rstrip(b"\x1a"), max_bytes=MAX_BYTES, include_encodings=_ENCODINGS.split()
    )
    if encoding := found["encoding"]:
        with suppress(UnicodeError):
            text = raw.decode(encoding).lstrip("\ufeff").rstrip("\x1a")
            if not _CONTROL.search(text, 0, 4096):
                return text
    raise InputError("this is not JSON, YAML or a pickle. If it is text, save it as UTF-8.")


def _parse(text: str, named_json: bool) -> object:
    # Text that was pasted from a web page or a chat brings these along.
    text = text.replace("\xa0", " ")
    if fence := re.match(r"\s*```\w*", text):
        text = text[fence.end() :].rstrip().removesuffix("```")
    if re.match(r"\s*/[/*]", text):
        raise InputError("JSON allows no comments. Remove them, or write YAML.")
    if re.match(r"\s*[\[{]", text):
        at_most(MAX_VALUES, sum(map(text.count, ",[{")), "values")
        try:
            return json.loads(text, object_pairs_hook=_without_repeats)
        except RecursionError:
            raise InputError(f"it has over {MAX_DEPTH} levels of nesting. Use fewer.") from None
        except json.JSONDecodeError as error:
            cut_short = not text.rstrip().endswith(("]", "}"))
            if named_json or re.match(r'[\s\[]*\{\s*"', text):
                fix = "It seems cut short" if cut_short else "Check the commas and quotes there"
                raise InputError(
                    f"line {error.lineno}, column {error.colno}: this is not valid JSON: "
                    f"{error.msg.removesuffix(' at')}. {fix}."
                ) from None
        except InputError:
            raise
        except ValueError:
            raise InputError("it holds a number with thousands of digits. Shorten it.") from None
    return read_yaml(text)


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {key[:60]!r} is given twice in one record. Keep one.")
    return mapping


def _measure(document: object) -> None:
    """Refuse what is too deep, or too large once the parts that it shares are written out."""
    values = 0
    level: dict[int, list[Any]] = {0: [[document], 1]}  # by identity: a collection and its uses
    for _ in range(MAX_DEPTH + 1):
        deeper: dict[int, list[Any]] = {}
        for parent, uses in level.values():
            values += uses * len(parent)
            for child in parent.values() if type(parent) is dict else parent:
                if type(child) in _NESTED:
                    deeper.setdefault(id(child), [child, 0])[1] += uses
        at_most(MAX_VALUES, values, "or more values, with shared parts written out")
        if not (level := deeper):
            return
    raise InputError(f"it has over {MAX_DEPTH} levels of nesting, or holds itself. Flatten it.")
