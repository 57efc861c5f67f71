"""The flags that commands share, and their parsing."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from pce.envs.errors import InputError

Suite = Annotated[
    str | None,
    Option(
        metavar="A,B",
        help="The suites: each a name, file.py:NAME or FILE.yaml.  [default: household]",
    ),
]
ScenarioFile = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="Play this scenario, Watch-And-Help or VirtualHome file in place of a suite.",
        readable=False,
    ),
]
Tasks = Annotated[str | None, Option(metavar="0,5", help="Play only these task ids of the file.")]
Episodes = Annotated[int | None, Option(metavar="N", help="How many scenarios to play.")]
Repeats = Annotated[
    int | None, Option(metavar="N", help="How often to play each scenario.  [default: 1]")
]
Seed = Annotated[
    int | None, Option(metavar="N", help="The seed of the first scenario.  [default: 0]")
]
Team = Annotated[
    str | None,
    Option(
        metavar="A,B",
        help="Each agent's policy: a name, module:Class or file.py:Class.  [default: pce,pce]",
    ),
]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting. `pce list` shows them all."),
]
Model = Annotated[
    str | None, Option(metavar="NAME", help="The language model to ask. This sets llm.model.")
]
BaseUrl = Annotated[
    str | None,
    Option(metavar="URL", help="The model's OpenAI-compatible server. This sets llm.base_url."),
]
DryRun = Annotated[
    bool, Option("--dry-run", help="Estimate calls, tokens and money. Send and write nothing.")
]
Json = Annotated[bool, Option("--json", help="Print only one JSON line for each episode.")]
Workers = Annotated[
    int | None,
    Option(
        metavar="N",
        help="How many processes play episodes.  [default: one for each core; 16 with a model]",
    ),
]
Out = Annotated[
    Path | None,
    Option(metavar="DIR", help="Keep the results here. Repeat the command to resume the run."),
]
Traces = Annotated[
    str | None,
    Option(metavar="all|failures|none", help="Which traces --out keeps.  [default: all]"),
]
TimeLimit = Annotated[
    float | None,
    Option(metavar="SECONDS", help="An episode that takes longer fails.  [default: 600]"),
]
Redo = Annotated[
    list[str] | None, Option(metavar="ARM", help="Discard this arm's results, and run it again.")
]
Port = Annotated[
    int | None,
    Option(
        metavar="N", min=0, max=65535, help="The server's port.  [default: 8642, if it is free]"
    ),
]
Host = Annotated[
    str,
    Option(metavar="ADDRESS", help="Where to listen. By default, only this machine can connect."),
]


def settings_of(
    pairs: list[str] | None, model: str | None = None, base_url: str | None = None
) -> dict[str, Any]:
    """`key=value` pairs as a mapping. A value is a number, a [list], null, or else text."""
    from pce.envs.parsing.fields import located
    from pce.envs.parsing.yaml import read_yaml

    settings: dict[str, Any] = {}
    for pair in pairs or ():
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not (key and equals and value):
            raise InputError(f"--set {pair}: write it as key=value, such as channel.cost=0.")
        with located(f"--set {key}"):
            settings[key] = read_yaml(value) if value[0] in "[{\"'" or " " not in value else value
    for key, given in (("llm.model", model), ("llm.base_url", base_url)):
        if given is not None:
            if not given.strip():
                raise InputError(f"--{key[4:].replace('_', '-')}: it is empty. Give a value.")
            settings[key] = given
    return settings


def sweep_of(pairs: list[str] | None) -> dict[str, Any]:
    """`key=a,b` pairs as a mapping to lists."""
    from pce.envs.parsing.fields import located
    from pce.envs.parsing.yaml import read_yaml

    sweep = {}
    for pair in pairs or ():
        key, _, values = (part.strip() for part in pair.partition("="))
        if not (key and values):
            raise InputError(f"--sweep {pair}: write it as key=a,b, such as channel.loss=0,0.5.")
        with located(f"--sweep {key}"):
            read = read_yaml(f"[{values}]")
        # A list in brackets is the values themselves, as it is in a file.
        match read:
            case [list() as inner]:
                read = inner
        sweep[key] = read
    return sweep


def numbers_of(flag: str, listed: str, advice: str) -> list[int]:
    try:
        return [int(number) for number in listed.split(",")]
    except ValueError:
        raise InputError(f"{flag} {listed:.60}: {advice}.") from None


def tasks_of(listed: str | None) -> list[int] | None:
    advice = "give task ids with commas, such as 0,5"
    return None if listed is None else numbers_of("--tasks", listed, advice)
