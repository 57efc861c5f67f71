"""Keeps a plug-in's mistakes to itself: it is handed copies, and the process is put back."""

import os
import random
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy, deepcopy
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel

from pce.envs.scenario import Briefing
from pce.envs.streams import Streams

Tree = TypeVar("Tree", bound=BaseModel)

_SPARE = np.random.MT19937(0)  # swapping numpy's generator is quicker than saving its state
_PLAIN = frozenset({str, int, float, bool, tuple, type(None)})
# Where the classes are that a plug-in is handed instances of, or builds on.
_HANDED = (
    "pce.discussion.",
    *("pce.agents.", "pce.comms.", "pce.mind.", "pce.policy.base", "pce.reasoning.", "pce.rl."),
    *(f"pce.envs.{name}" for name in ("actions", "goals", "house", "messages", "routes")),
    *("pce.envs.scenario", "pce.envs.sight", "pce.envs.sites", "pce.llm.model"),
)


def own_briefing(briefing: Briefing) -> Briefing:
    """A briefing that shares only frozen records with the world and the other agents."""
    return replace(
        briefing,
        house=briefing.house.copy(),
        objects=tuple(briefing.objects),
        goal=tuple(briefing.goal),
        channel=copy(briefing.channel),
    )


def own_tree(settings: Tree) -> Tree:
    """Settings whose dicts are their own. A deep copy would take several times as long."""
    twin = copy(settings)
    fields = vars(twin)
    for name, value in fields.items():
        if type(value) in _PLAIN:
            continue
        if type(value) is dict:
            fields[name] = deepcopy(value) if value else {}
        elif hasattr(type(value), "__pydantic_fields_set__"):
            fields[name] = own_tree(value)
    return twin


class SameFolder:
    """A block after which the working folder is the one from before, so that paths still hold."""

    def __enter__(self) -> None:
        self._folder = working_folder()

    def __exit__(self, *_: object) -> None:
        return_to(self._folder)


@contextmanager
def process_restored(streams: Streams | None = None) -> Iterator[None]:
    """A block for one episode, after which all that the process shares is as it was before.

    With `streams`, the generators of `random` and `numpy.random` are seeded from them. Without
    them they run on, since putting them back would give every episode the same draws.
    """
    environment, filters = os.environ.copy(), list(warnings.filters)
    path, entries = sys.path, list(sys.path)
    standard = sys.stdin, sys.stdout, sys.stderr
    recursion = sys.getrecursionlimit()
    classes = [(cls, vars(cls).copy()) for cls in _handed_classes(len(sys.modules))]
    try:
        with SameFolder(), np.errstate(), _seeded(streams):
            yield
    finally:
        sys.stdin, sys.stdout, sys.stderr = standard
        sys.path, path[:] = path, entries
        sys.setrecursionlimit(recursion)
        if (changed := os.environ.copy()) != environment:
            for name in changed.keys() - environment.keys():
                del os.environ[name]
            os.environ.update(environment)
        if warnings.filters != filters:
            warnings.resetwarnings()
            warnings.filters.extend(filters)  # type: ignore[attr-defined]
        for cls, attributes in classes:
            _put_back(cls, attributes)


@contextmanager
def _seeded(streams: Streams | None) -> Iterator[None]:
    if streams is None:
        yield
        return
    python, numpy = random.getstate(), np.random.mtrand.get_bit_generator()
    np.random.mtrand.set_bit_generator(_SPARE)
    random.seed(repr(streams))
    np.random.seed(random.getrandbits(32))
    try:
        yield
    finally:
        random.setstate(python)
        np.random.mtrand.set_bit_generator(numpy)


def return_to(folder: str | None) -> None:
    if folder and working_folder() != folder:
        os.chdir(folder)


def working_folder() -> str | None:
    try:
        return os.getcwd()  # noqa: PTH109 (this runs in every step, and Path is slow)
    except OSError:  # it has been deleted, as a temporary one is
        return None


@lru_cache(1)
def _handed_classes(imported: int) -> list[type]:
    """They are listed again whenever the number of imported modules has changed."""
    return [
        value
        for name, module in list(sys.modules.items())
        if name.startswith(_HANDED)
        for value in vars(module).values()
        # Pydantic completes its classes on first use.
        if isinstance(value, type) and value.__module__ == name and BaseModel not in value.__mro__
    ]


def _put_back(cls: type, attributes: dict[str, Any]) -> None:
    now = vars(cls)
    try:
        if now == attributes:
            return
    except Exception:  # a new value, such as an array, may not let itself be compared
        pass
    for name in now.keys() - attributes.keys():
        if not name.startswith("__"):  # Python keeps caches under such names
            delattr(cls, name)
    for name, value in attributes.items():
        if name not in now or now[name] is not value:
            setattr(cls, name, value)
