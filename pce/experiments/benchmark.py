"""A benchmark: the anchors that its score needs, and the standard that a run is held against."""

from os import PathLike

from pce.envs.errors import InputError
from pce.experiments.config import Arm, Description, describe, installed, label
from pce.experiments.pairings import as_mapping

ANCHORS = ("silent", "telepathy")


def with_anchors(plan: Description) -> Description:
    """Each team of a benchmark also plays in silence, and with telepathy."""
    if plan.benchmark is None:
        return plan
    teams: list[Arm] = []
    played: list[tuple[Arm, str]] = []
    for arm in plan.arms.values():
        members = [as_mapping(entry) for entry in arm.team or ()]
        usual = arm.comm or [None]
        comms = [m.pop("comm", None) or usual[n % len(usual)] for n, m in enumerate(members)]
        team = Arm(team=members, set=arm.set)
        teams += [team] * (team not in teams)
        played += [(team, a) for a in ANCHORS if all(str(c).strip() == a for c in comms)]
    anchors: dict[str, Arm] = {}
    for team in teams:
        for anchor in (a for a in ANCHORS if (team, a) not in played):
            name = stem = f"{label(team.team)} {anchor}" if len(teams) > 1 else anchor
            copies = 1
            while name in anchors or name in plan.arms:
                name = f"{stem} ({(copies := copies + 1)})"
            anchors[name] = Arm(team=team.team, comm=[anchor], set=team.set)
    arms = anchors | plan.arms
    baseline = plan.baseline or ("silent" if "silent" in arms else None)
    return plan.model_copy(update={"arms": arms, "baseline": baseline})


def standard_of(plan: Description, config: str | PathLike[str] | None) -> Description | None:
    """Its file with no flags. An edited copy of an installed one is held against the original."""
    if plan.benchmark is None:
        return None
    name, version = plan.benchmark.name, plan.benchmark.version
    standard, _ = describe(installed().get(name, config), {})
    if standard.benchmark != plan.benchmark:
        raise InputError(
            f"benchmark: this pce has no version {version} of {name}. Give yours another name."
        )
    if not (standard.suite and standard.episodes) or plan.scenario is not None:
        raise InputError("benchmark: it needs suites and a number of episodes, and no scenario.")
    return standard
