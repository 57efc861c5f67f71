"""Write the pages of the reference that come from the code.

    python docs/generate.py

To change what such a page says, edit the help text, description or docstring that it shows.
"""

import inspect
import re
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from importlib.resources import files
from pathlib import Path
from types import ModuleType, UnionType
from typing import Any, Literal, get_args, get_origin

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo

import pce
from pce.cli import app
from pce.envs import SUITES
from pce.policy.registry import Group, registered
from pce.settings import MemberSettings, Settings

FOLDER = Path(__file__).with_name("reference")
NOTICE = "<!-- Generated from the code by `python docs/generate.py`. Do not edit by hand. -->"

COMMANDS = """\
# Commands

`pce COMMAND --help` prints the same text. The exit status is 0 when the work finished, 1 after a
fault on the way, 2 for bad input, and 130 after Ctrl-C. With `--json`, standard output holds only
JSON, in a fixed order, and whatever a policy prints goes to standard error."""

SETTINGS = """\
# Settings

Give a setting as `--set channel.cost=0` on the command line, under `set:` in an experiment file, or
as `settings={"channel.cost": 0}` in Python. Keys may be dotted or nested. To change a setting for
one member of the team, put `agents.N.` before it, as in `agents.1.belief.trust`."""

PYTHON = """\
# Python names

These are the public names, and [they are kept](compatibility.md) from one version to the next.
`help(NAME)` gives the types. [The context and the mind](mind.md) lists what a policy can read."""

BUILT_INS = """\
# Policies, strategies, suites and experiments

These come with pce. `pce list` also shows the policies and strategies of other packages."""

#: What each branch of the settings is about, and the page that explains it.
SECTIONS = {
    "belief": "[what an agent believes](../methods/belief.md)",
    "mcts": "[the policy `mcts`](../methods/policies.md#mcts)",
    "pce": "[the policy `pce`](../methods/policies.md#pce)",
    "talk": "[talk in words](../methods/words.md)",
    "voi": "[the strategy `voi`](../methods/talk.md#voi)",
    "ask": "[the strategy `ask`](../methods/talk.md#ask)",
    "periodic": "[the strategy `periodic`](../methods/talk.md)",
    "llm": "[the language model](../how-to/models.md)",
    "rules": "[the rules of the world](../methods/world.md)",
    "channel": "[the message bus](../methods/world.md#messages)",
    "cap": "[the limit on spending](../how-to/models.md#limit-the-cost)",
}
BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def table(header: list[str], rows: Iterable[Iterable[str]]) -> str:
    lines = (
        "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in row) + " |"
        for row in rows
    )
    return "\n".join(["| " + " | ".join(header) + " |", "|" + "---|" * len(header), *lines])


def summary(thing: Any) -> str:
    """The first paragraph of its own docstring. A dataclass without one repeats its fields."""
    text = inspect.cleandoc(thing.__doc__ or "").partition("\n\n")[0]
    return "" if text.startswith(f"{thing.__name__}(") else text


def flag(parameter: Any) -> list[str]:
    names = parameter.opts if parameter.param_type_name == "option" else []
    written = " ".join([*names, parameter.metavar or ""]).strip()
    # Where the default is decided later, the help text states it.
    text, _, stated = parameter.help.partition("[default: ")
    default = "" if parameter.default is None or parameter.default is False else parameter.default
    return [f"`{written}`", "required" if parameter.required else stated[:-1] or str(default), text]


def commands() -> Iterator[str]:
    yield COMMANDS
    for name, command in typer.main.get_command(app).commands.items():
        yield f"## pce {name}\n\n{command.help}"
        if command.params:
            yield table(["Argument", "Default", "Meaning"], map(flag, command.params))


def choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return [f"`{value}`" for value in get_args(annotation)]
    return [choice for part in get_args(annotation) for choice in choices(part)]


def setting(name: str, field: FieldInfo) -> list[str]:
    bounds = [
        f"{sign} {getattr(rule, key):,}"
        for rule in field.metadata
        for key, sign in BOUNDS.items()
        if hasattr(rule, key)
    ]
    allowed = choices(field.annotation) + bounds
    if get_origin(field.annotation) is not Literal and choices(field.annotation):
        allowed += ["a number"] * (float in get_args(field.annotation))
    match field.default:
        case None | "" | {}:
            default = ""
        case tuple(values):
            default = f"`{','.join(values)}`"
        case bool(value):
            default = f"`{str(value).lower()}`"
        case value:
            default = f"`{value}`"
    return [f"`{name}`", default, ", ".join(allowed), field.description or ""]


def settings() -> Iterator[str]:
    yield SETTINGS
    header, loose = ["Setting", "Default", "Allowed", "Meaning"], []
    for name, field in Settings.model_fields.items():
        if not isinstance(field.default, BaseModel):
            loose.append(setting(name, field))
            continue
        about = f"These settings are for {SECTIONS[name]}. " if name in SECTIONS else ""
        shared = "" if name in MemberSettings.model_fields else "They hold for the whole team."
        yield f"## {name}\n\n{about}{shared}".strip()
        own = type(field.default).model_fields.items()
        yield table(header, (setting(f"{name}.{key}", leaf) for key, leaf in own))
    yield "## Other settings"
    yield table(header, loose)


def parameters(function: Any) -> str:
    """Without types, and with only those defaults that can be typed as they are shown."""
    plain = str | int | float | tuple | None
    kept = [
        p.replace(
            annotation=p.empty,
            default=p.default if p.default is p.empty or isinstance(p.default, plain) else ...,
        )
        for p in inspect.signature(function).parameters.values()
        if p.name != "self"
    ]
    return str(inspect.Signature(kept)).replace("Ellipsis", "...")


def public_name(name: str, value: Any) -> list[str]:
    if isinstance(value, UnionType):
        members = ", ".join(f"`{member.__name__}`" for member in get_args(value))
        return [f"`{name}`", f"Any of {members}."]
    if value is SUITES:
        return [f"`{name}`", "The [suites](built-ins.md#suites), by name."]
    if inspect.isfunction(value):
        return [f"`{name}{parameters(value)}`", summary(value)]
    text = summary(value)
    held = [f.name for f in fields(value)] if is_dataclass(value) else getattr(value, "_fields", ())
    if (held := [key for key in held if not key.startswith("_")]) and value is not pce.Context:
        text += f" Fields: {', '.join(f'`{key}`' for key in held)}."
    if getattr(value, "_is_protocol", False):
        methods = [f"`{k}{parameters(f)}`" for k, f in vars(value).items() if k[0] != "_"]
        text += f" It can be any object with the method {' and '.join(methods)}."
    return [f"`{name}`", text]


def python() -> Iterator[str]:
    yield PYTHON
    for module in (pce, pce.envs, pce.uot):
        values = {name: getattr(module, name) for name in sorted(module.__all__)}
        yield f"## {module.__name__}\n\n{summary(module)}"
        yield table(
            ["Name", "What it is"],
            (public_name(k, v) for k, v in values.items() if not isinstance(v, ModuleType)),
        )


def parts(group: Group) -> Iterator[list[str]]:
    for name, point in registered(group).items():
        if point.dist and point.dist.name == "pce-sim":
            yield [f"`{name}`", summary(point.load())]


def span(ends: tuple[int, int]) -> str:
    return " to ".join(map(str, dict.fromkeys(ends)))


def built_ins() -> Iterator[str]:
    yield BUILT_INS
    yield "## Policies\n\nName them with `--team`. See [how they work](../methods/policies.md)."
    yield table(["Policy", "What it does"], parts("policy"))
    yield "## Strategies\n\nName them with `--comm`. See [how they work](../methods/talk.md)."
    yield table(["Strategy", "What it does"], parts("strategy"))
    yield "## Suites\n\nName one with `--suite`. See [how they are made](../methods/suites.md)."
    yield table(
        ["Suite", "Version", "Rooms", "Step limit", "Measure", "What it is"],
        (
            [f"`{name}`", str(s.version), span(s.rooms), str(s.max_steps), s.measure, s.description]
            for name, s in SUITES.items()
        ),
    )
    yield "## Tasks\n\nEach generated goal is drawn from one of its suite's tasks."
    tasks = dict.fromkeys(task for suite in SUITES.values() for task in suite.tasks)
    yield table(
        ["Task", "Classes of object", "Target", "Suites"],
        (
            [
                f"`{task.name}`",
                ", ".join(task.kinds),
                f"{task.relation} {task.target}",
                ", ".join(f"`{name}`" for name, suite in SUITES.items() if task in suite.tasks),
            ]
            for task in tasks
        ),
    )
    yield "## Experiments\n\nRun one with `pce compare NAME`, or copy its file from `configs/`."
    configs = {
        path.name.removesuffix(".yaml"): re.findall(r"^# (.*)", path.read_text("utf-8"), re.M)
        for path in files("pce.configs").iterdir()
        if path.name.endswith(".yaml")
    }
    yield table(
        ["Experiment", "What it asks"],
        ([f"`{name}`", comments[0]] for name, comments in sorted(configs.items())),
    )


def pages() -> dict[Path, str]:
    return {
        FOLDER / f"{page.__name__.replace('_', '-')}.md": "\n\n".join([NOTICE, *page()]) + "\n"
        for page in (commands, settings, python, built_ins)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8", newline="\n")
