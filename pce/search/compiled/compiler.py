"""How the inner loop is compiled. With NUMBA_DISABLE_JIT=1 it runs as the plain Python it is."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast
from zlib import crc32

import numba
from numba.extending import register_jitable

from pce.envs import scenario
from pce.mind import gain
from pce.storage.files import user_cache

F = TypeVar("F", bound=Callable[..., Any])

# The loop allocates nothing, so it needs no reference counting, which would cost more than it does.
_OPTIONS: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}


def compiled(function: F) -> F:
    """A part of the inner loop. Python can still call it as it stands."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def entry_point(function: F) -> F:
    """A compiled function that Python calls. It is kept on disk, with all that it calls."""
    # numba watches only the function's own file, so the cache is named after all that goes in.
    here = Path(__file__).parent
    files = [*sorted(here.glob("*.py")), Path(gain.__file__), Path(scenario.__file__)]
    function.__qualname__ += f"_{crc32(b''.join(file.read_bytes() for file in files)):08x}"
    jitted: Any = numba.njit(**_OPTIONS)(function)
    if jitted is not function:  # or else the compiler is switched off
        # Beside the source, the cache would outlive an uninstall, and shadow the next install.
        config: Any = numba.config
        chosen = config.CACHE_DIR
        config.CACHE_DIR = chosen or str(user_cache() / "compiled")
        with suppress(RuntimeError):  # no folder can be written to, so each process compiles
            jitted.enable_caching()
        config.CACHE_DIR = chosen
    return cast(F, jitted)
