import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from pce.cli import main

#: Policies that misbehave on cue. The cues are files, so they are no part of a fingerprint.
POLICIES = """
import ctypes, os, re, sys, time
from pathlib import Path

import pce, pydantic
from pce.agents.greedy import Greedy
from pce.clock import excused

CUES = Path(os.environ["CUES"])

class Steady(Greedy):
    pass

class Gated(Greedy):
    # While the cue `hold` is there, all but the first episodes wait.
    def reset(self, context):
        with (CUES / "started").open("a") as log:
            print(os.getpid(), file=log)
        while (CUES / "hold").exists() and len((CUES / "started").read_text().split()) > 5:
            (CUES / f"held-{os.getpid()}-{os.getppid()}").touch()
            time.sleep(0.02)

class Noisy(Greedy):
    def reset(self, context):
        print("by print")
        os.write(1, b"by descriptor\\n")

class Once(Greedy):
    # Does what the setting says, in just those episodes whose step limit is 13.
    class Settings(pydantic.BaseModel):
        deed: str = "throw"
    def reset(self, context):
        if context.briefing.max_steps == 13 and not (CUES / "mended").exists():
            getattr(self, self.settings.deed)()
    def throw(self): raise ValueError("two\\nlines")
    def leave(self): sys.exit(3)
    def spin(self):
        while True: pass
    def sleep(self): time.sleep(1000)
    def native(self): ctypes.PyDLL(None).sleep(1000)  # keeps the interpreter's lock
    def crash(self): os._exit(7)
    def misaddress(self): self.choose = lambda mind: pce.envs.Message([pce.envs.Text("hi")], to=-1)
    def killed(self): os.kill(os.getpid(), 9)
    def halt(self): raise pce.Halt("the quota is spent")
    def compile(self):
        with excused():
            start = time.process_time()
            while time.process_time() - start < 1.5: pass

class Broken(Greedy):
    def choose(self, mind):
        return 1 / 0
"""


class Lab:
    """An empty folder with policies in it, and the command line."""

    def __init__(self, folder, monkeypatch, capfd):
        self.folder, self._monkeypatch, self._capfd = folder, monkeypatch, capfd
        self.started = []

    def __call__(self, line, *more):
        """Run a command in this process, and give its status, output and errors."""
        self._monkeypatch.setattr(sys, "argv", ["pce", *line.split(), *map(str, more)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *self._capfd.readouterr()

    def start(self, line, module="pce", **options):
        """Start a command in a process group of its own."""
        if os.name != "posix":
            pytest.skip("this needs process groups and their signals, which Windows lacks")
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        command = [sys.executable, "-m", module, *line.split()]
        # A test run in the background ignores Ctrl-C, and its children would inherit that.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            self.started.append(subprocess.Popen(command, text=True, process_group=0, **options))
        finally:
            signal.signal(signal.SIGINT, before)
        return self.started[-1]

    def rows(self, folder):
        """A folder's rows, in the file's order, without the one field that may vary."""
        lines = Path(folder, "episodes.jsonl").read_text().splitlines()
        return [json.loads(line) | {"seconds": None} for line in lines]

    def files(self, folder):
        return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not (value := condition()):
            assert time.monotonic() < deadline, "this never came about"
            time.sleep(0.02)
        return value

    def held(self, count):
        """Wait until this many workers are held, and give each one's id and its parent's."""
        self.until(lambda: len(list(self.folder.glob("held-*"))) >= count)
        return [tuple(map(int, path.name.split("-")[1:])) for path in self.folder.glob("held-*")]


@pytest.fixture
def lab(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUES", str(tmp_path))
    (tmp_path / "mine.py").write_text(f"{POLICIES}# for {tmp_path.name}\n")
    lab = Lab(tmp_path, monkeypatch, capfd)
    yield lab
    for process in lab.started:
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        with process:  # closes its pipes, and waits
            pass
