"""`cross`: an arm for each ordered pair of policies or strategies."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

from pce.envs.errors import InputError
from pce.envs.parsing.fields import located, printable
from pce.envs.parsing.limits import at_most
from pce.experiments.config import Arm, Description, label
from pce.policy import Part, Policy, Strategy
from pce.policy.registry import Group, registered, resolve

MAX_CROSSED = 30

#: By arm: the matrix that it belongs to, its row (agent 0) and its column (agent 1).
Pairings = dict[str, list[str]]


def with_pairings(
    plan: Description, folder: Path, team_given: bool, comm_given: bool
) -> tuple[Description, Pairings]:
    """Each arm of the plan becomes a matrix of arms."""
    if plan.cross is None:
        return plan, {}
    with located("cross"):
        entrants = _entrants(plan.cross, folder)
        fields = {field for entrant in entrants.values() for field in entrant}
        bases = plan.arms
        first = next(iter(bases.values()))
        if any(arm.team != first.team for arm in bases.values()):
            raise InputError("it makes the teams, so the arms cannot differ in theirs.")
        if team_given and fields == {"policy"}:
            raise InputError("it names both agents' policies. Leave the team out.")
        if fields == {"comm"}:
            if comm_given:
                raise InputError("it names both agents' strategies. Leave comm out.")
            sets = [arm.set for arm in bases.values()]
            bases = {n: a for i, (n, a) in enumerate(bases.items()) if a.set not in sets[:i]}
    arms, pairings = {}, {}
    for (base, arm), pair in product(bases.items(), product(entrants, repeat=2)):
        matrix = base if len(bases) > 1 else ""
        usual = arm.team or []
        team = [
            as_mapping(usual[seat % len(usual)]) | entrants[name] for seat, name in enumerate(pair)
        ]
        name = f"{'+'.join(pair)} {matrix}".strip()
        arms[name], pairings[name] = Arm(team=team, comm=arm.comm, set=arm.set), [matrix, *pair]
    baseline = None if plan.baseline in plan.arms else plan.baseline
    return plan.model_copy(update={"arms": arms, "baseline": baseline}), pairings


def as_mapping(entry: Any) -> dict[str, Any]:
    """A member of a team, however it was written."""
    if isinstance(entry, Mapping):
        return dict(entry)
    return {"policy": entry.strip() if isinstance(entry, str) else entry}


def _entrants(names: list[Any], folder: Path) -> dict[str, dict[str, Any]]:
    """By label, the field of a member that each name fills."""
    at_most(MAX_CROSSED, len(names), "names")
    found: dict[str, dict[str, Any]] = {}
    for name in names:
        name = name.strip() if isinstance(name, str) else name
        speaks = isinstance(name, str) and name in {*registered("strategy")} - {
            *registered("policy")
        }
        group: Group = "strategy" if speaks else "policy"
        part: type[Part] = resolve(name, group, (Policy, Strategy), folder)
        if (short := printable(label([name]))) in found:
            raise InputError(f"{short!r} is given twice. Keep one, or rename a class.")
        found[short] = {"policy" if issubclass(part, Policy) else "comm": name}
    return found
