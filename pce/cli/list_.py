"""`pce list`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import BaseModel

    from pce.policy.registry import Group


def inventory() -> None:
    """List the policies, strategies, suites and settings."""
    from rich.table import Table

    from pce.cli.terminal import console, text
    from pce.settings import Settings

    sections = {
        "Policies (--team)": _summaries("policy"),
        "Strategies (--comm)": _summaries("strategy"),
        "Suites (--suite)": _suites(),
        "Settings (--set)": _settings(Settings()),
    }
    for title, rows in sections.items():
        table = Table(box=None, show_header=False)
        table.add_column(style="cyan", no_wrap=True)
        for name, summary in rows:
            table.add_row(text(name), text(summary))
        console().print(text(title, "bold"), table, "", sep="\n")


def _summaries(group: "Group") -> Iterator[tuple[str, str]]:
    from pce.envs.errors import InputError
    from pce.policy import Part, Policy, Strategy
    from pce.policy.plugin_settings import own_settings, section_of
    from pce.policy.registry import claimants, resolve
    from pce.settings import Settings

    base: type[Part] = Policy if group == "policy" else Strategy
    for name, points in claimants(group).items():
        try:
            part = resolve(name, group, base)
            own = own_settings(part, Settings())
        except InputError as error:
            yield name, f"broken: {error}"
            continue
        yield name, (part.__doc__ or "").strip().partition("\n")[0]
        if own is not None:
            yield from _settings(own, f"  plugins.{section_of(part)}.")
        for package, point in list(points.items())[1:]:
            why = "gives this name up" if package == "pce-sim" else "cannot take this built-in name"
            yield "", f"{package} {why}. Name its class as {point.value}"


def _suites() -> Iterator[tuple[str, str]]:
    from pce.envs.errors import InputError
    from pce.envs.suites import FIRST_SUITES, SUITES, suite_named
    from pce.envs.suites.own import installed

    for name in dict.fromkeys([*SUITES, *installed()]):
        try:
            yield name, suite_named(name).description.partition("\n")[0]
        except InputError as error:
            yield name, f"broken: {error}"
        for package, point in installed().get(name, {}).items():
            if name in FIRST_SUITES:
                yield (
                    "",
                    f"{package} cannot take this built-in name. Name its suite as {point.value}",
                )
            elif name in SUITES:
                yield "", f"pce-sim gives this name up to {package}"


def _settings(section: "BaseModel", prefix: str = "") -> Iterator[tuple[str, str]]:
    from pydantic import BaseModel

    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        if isinstance(value, BaseModel):
            yield from _settings(value, f"{prefix}{name}.")
        else:
            shown = ",".join(map(str, value)) if isinstance(value, tuple) else value
            default = "" if value in (None, {}) else f" (default: {shown})"
            yield prefix + (field.alias or name), f"{field.description or ''}{default}".strip()
