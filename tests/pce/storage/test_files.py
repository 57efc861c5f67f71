from pathlib import Path

import pytest

from pce.storage.files import user_cache


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_the_cache_is_where_the_first_release_kept_it(monkeypatch, tmp_path, platform):
    """Replies were paid for, so the folder may not move to where each system would have it."""
    monkeypatch.setattr("sys.platform", platform)
    for name in ("XDG_CACHE_HOME", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)
    assert user_cache() == Path.home() / ".cache" / "pce"
    for name in ("LOCALAPPDATA", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name))
        assert user_cache() == tmp_path / name / "pce"
