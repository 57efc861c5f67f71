"""The flags that commands share, and their parsing."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

Suite = Annotated[
    str | None, Option(metavar="NAME", help="A generated suite.  [default: household]")
]
ScenarioFile = Annotated[
    Path | None,
    Option(metavar="FILE", help="A scenario, Watch-And-Help or VirtualHome file.", readable=False),
]
Tasks = Annotated[str | None, Option(metavar="0,5", help="Only these task ids of the file.")]
Episodes = Annotated[int | None, Option(metavar="N", help="How many scenarios.")]
Repeats = Annotated[int | None, Option(metavar="N", help="Runs of each scenario.  [default: 1]")]
Seed = Annotated[int | None, Option(metavar="N", help="The first seed.  [default: 0]")]
Team = Annotated[
    str | None,
    Option(metavar="A,B", help="Policies: names, module:Class or file.py:Class.  [default: pce,pce]"),
]
Set = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting; see `pce list`.")
]
Json = Annotated[bool, Option("--json", help="Write one JSON line for each episode, and no more.")]


def settings_of(pairs: list[str] | None) -> dict[str, Any]:
    """`key=value` pairs as a mapping. A value is a number, a [list], null, or else text."""
    from pce.envs.errors import InputError
    from pce.envs.formats.fields import located
    from pce.envs.formats.yaml_text import read_yaml

    settings: dict[str, Any] = {}
    for pair in pairs or ():
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not (key and equals and value):
            raise InputError(f"--set {pair}: write it as key=value, such as channel.cost=0.")
        with located(f"--set {key}"):
            settings[key] = read_yaml(value) if value[0] in "[{\"'" or " " not in value else value
    return settings


def tasks_of(listed: str | None) -> list[int] | None:
    from pce.envs.errors import InputError

    try:
        return None if listed is None else [int(task) for task in listed.split(",")]
    except ValueError:
        raise InputError(f"--tasks {listed}: give task ids with commas, such as 0,5.") from None
