"""What a team gains over one agent alone: one of its own, or the one that the experiment names."""

from itertools import cycle
from typing import Any

from pce import behaviour
from pce.reporting.columns import Record
from pce.reporting.merge import Joined, Point
from pce.reporting.statistics import Estimate, Values, ratio_interval
from pce.reporting.tally import on_shared
from pce.storage.compatibility import BEHAVIOUR, OWN_SOURCE

OF_STRATEGIES = ("voi.", "ask.", "periodic.")
#: What cannot change the episode of a team that sends nothing.
_OF_TALK = ("strategy", "channel.", *OF_STRATEGIES)


def gains(joined: Joined) -> dict[tuple[Point, str], Record]:
    """For each team, its gain over a matching single agent, or else why none of them matches."""
    singles = [key for key, tally in joined.tallies.items() if tally.size == 1]
    teams = [key for key, tally in joined.tallies.items() if len(tally.team) > 1]
    return {team: _gain(joined, team, singles) for team in teams if singles}


def _gain(joined: Joined, key: tuple[Point, str], singles: list[tuple[Point, str]]) -> Record:
    team, members = joined.tallies[key], joined.members(*key)
    if joined.alone:
        if (key[0], joined.alone) not in singles:
            return {"no_gain": f"{joined.alone} has no episodes of one agent here"}
        return _over(joined, key, (key[0], joined.alone))
    if any(member["policy"] != members[0]["policy"] for member in members):
        return {"no_gain": "its agents have different policies"}

    def distance(single: tuple[Point, str]) -> tuple[bool, int, bool]:
        """The nearest is at the same point of the sweep, and then in the same arm."""
        other_policy = joined.members(*single)[0]["policy"] != members[0]["policy"]
        return other_policy, len(set(single[0]) - set(key[0])), single[1] != key[1]

    reasons = []
    for single in sorted(singles, key=distance):
        alone, name = joined.tallies[single], single[1]
        names = unlike(joined, key, single)
        if alone.ceiling and not team.ceiling and names != ["policy"]:
            names.append("what it may see")
        if names:
            reasons.append(f"no one-agent arm matches ({name} differs in {', '.join(names[:3])})")
            continue
        if "gain" in (gained := _over(joined, key, single)):
            return gained
        reasons.insert(0, gained["no_gain"])
    return {"no_gain": reasons[0]}


def _over(joined: Joined, team: tuple[Point, str], single: tuple[Point, str]) -> Record:
    own, base = on_shared([joined.tallies[team], joined.tallies[single]], joined.measure)
    if not base.sum():
        return {
            "no_gain": f"{single[1]} {'scored 0' if len(base) else 'ran none of its scenarios'}"
        }
    ratio = float(own.sum() / base.sum())
    gain = ratio - 1 if joined.measure == "progress" else 1 - ratio
    return {"gain": gain, "gain_over": single[1]} | _efficiency(own, base, joined.measure)


def _efficiency(team: Values, solo: Values, measure: str) -> Record:
    """Efficiency improvement, as C-WAH defines it for steps and TDW-MAT for progress."""
    if measure == "steps" and solo.all():
        estimate = Estimate.of(1 - team / solo)
        value, interval = estimate.mean, estimate.interval()
    elif measure == "progress" and team.any():
        value, interval = float(1 - solo.sum() / team.sum()), ratio_interval(team - solo, team)
    else:
        return {}
    low, high = interval or (None, None)
    return {"efficiency_improvement": value, "efficiency_low": low, "efficiency_high": high}


def unlike(joined: Joined, team: tuple[Point, str], other: tuple[Point, str]) -> list[str]:
    """All in which a member differs from the other arm's in its seat, and that could matter.

    A single agent stands in every seat.
    """
    seats = list(zip(joined.members(*team), cycle(joined.members(*other)), strict=False))
    if any(member["policy"] != twin["policy"] for member, twin in seats):
        return ["policy"]
    idle: tuple[str, ...] = ("team_size",)
    if not any(joined.tallies[other].sums.get("messages", ())):
        strategies = {str(member.get("strategy")).lower() for seat in seats for member in seat}
        idle += (*_OF_TALK, *(f"plugins.{name}." for name in strategies))
    if not any(twin.get("llm.model") for _, twin in seats):
        idle += behaviour.ONLY_WITH_A_MODEL
    names = {
        name
        for member, twin in seats
        for name in member.keys() | twin.keys()
        if member.get(name) != twin.get(name) and not name.startswith(idle)
    }
    marks, others = joined.fingerprints[team[1]], joined.fingerprints[other[1]]
    names |= {name for name in marks.keys() | others.keys() if _other_version(name, marks, others)}
    return sorted(names)


def _other_version(name: str, marks: dict[str, Any], others: dict[str, Any]) -> bool:
    """Whether this is a part of pce that both arms depend on, in different versions."""
    if name == OWN_SOURCE:
        return marks.get(name) != others.get(name)
    # An arm from version 0.1.0 lists no behaviour, and has version 1 of each.
    both = all(name in m or f"{BEHAVIOUR}rules" not in m for m in (marks, others))
    return name.startswith(BEHAVIOUR) and both and marks.get(name, 1) != others.get(name, 1)
