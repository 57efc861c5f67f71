"""Ctrl-C ends a command without a traceback, whenever it comes."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif("os.name != 'posix'", reason="needs POSIX signals")

# Presses Ctrl-C as a module is imported, and treats it as extension modules do.
PRESS = """
import signal, sys

signal.signal(signal.SIGINT, signal.default_int_handler)

class Press:
    def find_spec(self, name, *_):
        if name == {module!r}:
            sys.meta_path.remove(self)
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt as error:
                raise ImportError("initialization failed") from error

sys.meta_path.insert(0, Press())
"""
SCRIPT = "import sys\nfrom pce.cli import main\nsys.exit(main())"


def pressed(folder, module, *command):
    (folder / "sitecustomize.py").write_text(PRESS.format(module=module))
    environment = os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.run(
        [sys.executable, *command], cwd=folder, env=environment, capture_output=True, text=True
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "start"), [("numpy", "script"), ("typer", "module"), ("pydantic", "script")]
)
def test_ctrl_c_during_an_import_stops_the_command_quietly(module, start, tmp_path):
    (tmp_path / "pce").write_text(SCRIPT)
    command = ["pce"] if start == "script" else ["-m", "pce"]
    ended = pressed(tmp_path, module, *command, "run", "--team", "random", "--episodes", "999")
    assert ended.returncode in (130, -2) and ended.stderr in ("", "Stopped.\n")


def test_a_program_that_imports_pce_keeps_its_own_handling(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import pce, signal, sys\n"
        "print(signal.getsignal(2) is signal.default_int_handler, sys.excepthook.__module__)"
    )
    assert pressed(tmp_path, "none", "-m", "mine", "pce").stdout == "True sys\n"
