"""How the inner loop is compiled. With NUMBA_DISABLE_JIT=1 it runs as the plain Python it is."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Timer
from typing import Any, TypeVar, cast
from zlib import crc32

import numba
from numba.core.cpu import CPUTargetOptions
from numba.extending import register_jitable

from pce.clock import excused
from pce.envs import abilities, house, scenario
from pce.mind import gain, helping, lifting
from pce.storage.files import user_cache

F = TypeVar("F", bound=Callable[..., Any])

_WITH_CONSTANTS = abilities, house, scenario, gain, helping, lifting  # that compiled code holds
_UNUSED_FOR = 30 * 24 * 3600  # seconds, after which another version's compiled code is deleted
_SLOW_START = 3.0  # seconds; loading from the disk takes less, so a longer start is a compilation
_OPTIONS: dict[str, Any] = {"no_cfunc_wrapper": True, "error_model": "numpy"}

# The loop allocates nothing, so it needs no reference counting. numba's switch for that is private.
if hasattr(CPUTargetOptions, "_nrt"):
    _OPTIONS["_nrt"] = False
else:
    print("pce: with this version of numba, searches take half as long again.", file=sys.stderr)


def compiled(function: F) -> F:
    """A piece of the inner loop. Python can still call it as it stands."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def entry_point(function: F) -> F:
    """A compiled function that Python calls. It is kept on disk, with all that it calls."""
    # numba watches only the function's own file, so the cache is named after all that goes in.
    folders = {Path(__file__).parent, Path(function.__code__.co_filename).parent}
    files = sorted(file for folder in folders for file in folder.glob("*.py"))
    files += [Path(str(module.__file__)) for module in _WITH_CONSTANTS]
    digest = f"_{crc32(b''.join(file.read_bytes() for file in files)):08x}"
    function.__qualname__ += digest
    jitted: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    if jitted is not function:  # or else the compiler is switched off
        # Beside the source, the cache would outlive an uninstall, and shadow the next install.
        config: Any = numba.config
        chosen = config.CACHE_DIR
        config.CACHE_DIR = chosen or str(user_cache() / "compiled")
        with suppress(RuntimeError):  # no folder can be written to, so each process compiles
            jitted.enable_caching()
        config.CACHE_DIR = chosen
        _prune(user_cache() / "compiled", digest)
    return cast(F, jitted)


def warm_up(text: str, function: Callable[..., object], *arguments: object) -> None:
    """Make an entry point's first call, which loads or compiles it. `text` explains a wait."""
    if not getattr(function, "overloads", True):
        notice = Timer(_SLOW_START, sys.stderr.write, [f"{text}\n"])
        notice.start()
        try:
            with excused():
                function(*arguments)
        finally:
            notice.cancel()


def _prune(folder: Path, digest: str) -> None:
    """Delete what other versions compiled and have long left unused."""
    for file in folder.glob("*/*.nb[ci]"):
        with suppress(OSError):  # another process may be pruning too
            if digest in file.name:
                file.touch()
            elif time.time() - file.stat().st_mtime > _UNUSED_FOR:
                file.unlink()
