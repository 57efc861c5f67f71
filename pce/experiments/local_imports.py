"""The user's own modules that a file imports, directly or not. Nothing is run to find them."""

import ast
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

_INSTALLED = {"site-packages", "dist-packages"}


def imported_by(path: Path, source: bytes) -> list[bytes]:
    """The sources of the local modules that a file reaches. An installed file reaches none."""
    return [] if _INSTALLED & {*path.parts} else _reached(_imports(path, source))


def sources_of(module: str) -> list[bytes]:
    """The source of a local module, and of those that it reaches."""
    return _reached(_files(module))


def _reached(start: Iterable[Path]) -> list[bytes]:
    sources: dict[Path, bytes] = {}
    waiting = list(start)
    while waiting:
        path = waiting.pop()
        if path not in sources and not _INSTALLED & {*path.parts} and path.is_file():
            sources[path] = path.read_bytes()
            waiting += _imports(path, sources[path])
    return list(sources.values())


def _imports(path: Path, source: bytes) -> Iterator[Path]:
    """Every file that an import statement could mean, whether or not it exists."""
    with suppress(SyntaxError, ValueError, IndexError):  # Python will say so, if it matters
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    yield from _files(alias.name)
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    name = f"{node.module or ''}.{alias.name}".lstrip(".")
                    if node.level:
                        yield from _below(path.parents[node.level - 1], name.split("."))
                    else:
                        yield from _files(name)


def _files(module: str) -> Iterator[Path]:
    top, *rest = module.split(".")
    if top in ("pce", "__main__") or top in sys.stdlib_module_names:
        return
    with suppress(ImportError, ValueError):
        if spec := find_spec(top):
            if spec.origin and spec.origin.endswith(".py"):
                yield Path(spec.origin)
            for folder in spec.submodule_search_locations or ():
                yield from _below(Path(folder), rest)


def _below(folder: Path, names: list[str]) -> Iterator[Path]:
    yield folder / "__init__.py"
    if names:
        yield folder / f"{names[0]}.py"
        yield from _below(folder / names[0], names[1:])
