"""A user's `file.py`, run as a module."""

import hashlib
import sys
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from pce.envs.errors import InputError, suggest

#: The path and source of each `file.py` that has been run, by the name of its module.
FILES: dict[str, tuple[str, bytes]] = {}


def module_from(path: Path) -> ModuleType:
    if not path.is_file():
        files = [file.name for file in path.parent.glob("*.py")]
        raise InputError(f"{path}: there is no such file. {suggest(path.name, files)}")
    return run_source(str(path.resolve()), path.read_bytes())


def run_source(path: str, source: bytes) -> ModuleType:
    """Run a file once for each version of its source, under a name that pickle can find.

    A copy in another folder is another module, since it may read the weights that lie beside it.
    """
    name = f"pce_plugin_{hashlib.sha256(ascii(path).encode() + source).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = path
        try:
            exec(compile(decode_source(source), path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        FILES[name] = path, source
    return sys.modules[name]
