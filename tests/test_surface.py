"""What was offered stays offered. `python -P tests/test_surface.py` writes the list again.

A line of surface.txt may gain a parameter with a default. It may never lose anything, or go.
"""

import inspect
from dataclasses import fields, is_dataclass
from pathlib import Path

import typer
from pydantic import BaseModel

import pce
from pce.cli import app
from pce.envs import SUITES
from pce.registry import registered
from pce.settings import Settings

PINNED = Path(__file__).with_name("surface.txt")
MANUAL = "".join(p.read_text("utf-8") for p in (Path(__file__).parents[1] / "docs").glob("*.md"))


def signature(function):
    parameters = [
        p.replace(annotation=p.empty, default=p.default if plain(p.default) else ...)
        for p in inspect.signature(function).parameters.values()
        if p.name not in ("self", "cls")
    ]
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def plain(value):
    return value is inspect.Parameter.empty or isinstance(value, str | int | float | tuple | None)


def members(name, cls):
    """Fields, and those methods and properties of ours that the manual names."""
    named = [f.name for f in fields(cls)] if is_dataclass(cls) else getattr(cls, "_fields", ())
    if named:
        yield f"{name}: {' '.join(field for field in named if not field.startswith('_'))}"
    ours = [base for base in cls.__mro__ if base.__module__.startswith("pce")]
    for key in sorted({key for base in ours for key in vars(base)} - {*named}):
        value = inspect.getattr_static(cls, key)
        if (
            key == "__init__"
            and not named
            and inspect.isfunction(value)
            and "Protocol" not in str(cls.__mro__)
        ):
            yield f"{name}{signature(value)}"
        elif not key.startswith("_") and any(
            f"{sign}{key}{end}" in MANUAL for sign in "`." for end in "`("
        ):
            method = inspect.isroutine(getattr(cls, key)) and callable(getattr(cls, key))
            yield f"{name}.{key}{signature(getattr(cls, key)) if method else ''}"


def names():
    for module in (pce, pce.envs, pce.uot):
        for key in module.__all__:
            name, value = f"{module.__name__}.{key}", getattr(module, key)
            yield name + (signature(value) if inspect.isfunction(value) else "")
            if inspect.isclass(value):
                yield from members(name, value)


def settings(section, prefix=""):
    for key in type(section).model_fields:
        if isinstance(value := getattr(section, key), BaseModel):
            yield from settings(value, f"{prefix}{key}.")
        else:
            yield f"setting {prefix}{key} = {value!r}"


def surface():
    yield from names()
    for command, own in typer.main.get_command(app).commands.items():
        yield from (f"pce {command} {'/'.join(parameter.opts)}" for parameter in own.params)
    yield from settings(Settings())
    for group in ("policy", "strategy"):
        points = registered(group).items()
        yield from (f"{group} {name}" for name, point in points if point.dist.name == "pce-sim")
    yield from (f"suite {name}, version {suite.version}" for name, suite in SUITES.items())
    row = pce.run_episode(team="greedy", settings={"rules.max_steps": 1}, trace=False).row()
    yield from (f"row {field}" for field in row)


def test_the_names_signatures_flags_and_settings_are_the_pinned_ones():
    assert list(surface()) == PINNED.read_text("utf-8").splitlines()


def test_every_command_flag_and_setting_is_in_the_manual():
    words = [line.split()[1:3] for line in surface() if line.startswith(("pce ", "setting "))]
    flags = {flag for _, flag in words if flag.startswith("--")}
    keys = {key for key, sign in words if sign == "="}
    missing = [key for key in keys if key not in MANUAL and f"`{key.split('.')[-1]}`" not in MANUAL]
    assert missing + [flag for flag in flags if flag.split("/")[0] not in MANUAL] == []


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in surface()), "utf-8")
