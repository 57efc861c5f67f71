"""Ctrl-C for the command line. It is set up before anything else loads, so it imports little."""

import _thread
import signal
import sys
import time
from pathlib import Path
from types import FrameType, TracebackType

_RETRY = 0.02  # seconds until a Ctrl-C that was put off is sent again
_PATIENCE = 3.0  # seconds for which one is put off, in case an import never ends

_main = _thread.get_ident()
_first: float | None = None  # when the Ctrl-C came that is being put off


def is_the_command() -> bool:
    """Whether this process is `pce` or `python -m pce`, and no program that imports pce."""
    if sys.argv[:1] == ["-m"]:  # so it reads while Python looks for the module
        return sys.orig_argv[-len(sys.argv)] in ("pce", "-mpce")
    return bool(sys.argv) and Path(sys.argv[0]).name in ("pce", "pce.exe")


def take_over() -> None:
    """Let Ctrl-C end the process without a traceback, whenever it comes."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # or else it is ignored
        signal.signal(signal.SIGINT, _on_interrupt)
    sys.excepthook, sys.unraisablehook = _uncaught, _unraisable


def let_finish() -> None:
    """The work is over, and Ctrl-C could only break off the clearing up."""
    if signal.getsignal(signal.SIGINT) is _on_interrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def interrupt(thread: int) -> None:
    """Send Ctrl-C to the main thread, in a way that also ends its sleep."""
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:
        signal.pthread_kill(thread, signal.SIGINT)


def _on_interrupt(_: int, frame: FrameType | None) -> None:
    """Wait for an import to end: libraries turn an interrupt there into other errors, or none."""
    global _first
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    _first = _first or time.monotonic()
    if frame and time.monotonic() - _first < _PATIENCE:
        _thread.start_new_thread(_again, ())
        return
    _first = None
    raise KeyboardInterrupt


def _again() -> None:
    time.sleep(_RETRY)
    interrupt(_main)


def _uncaught(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    if issubclass(kind, KeyboardInterrupt):
        print("Stopped.", file=sys.stderr)
    else:
        sys.__excepthook__(kind, error, trace)


def _unraisable(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops what a destructor or a callback raises, and Ctrl-C must not be dropped."""
    if issubclass(lost.exc_type, KeyboardInterrupt):
        _thread.start_new_thread(_again, ())
    else:
        sys.__unraisablehook__(lost)
