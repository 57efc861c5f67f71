"""Where pce keeps what belongs to a user, and to no one experiment."""

import os
from pathlib import Path


def user_cache() -> Path:
    usual = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or "~/.cache"
    return Path(os.path.expanduser(usual), "pce")  # noqa: PTH111 (Path's raises with no home)
