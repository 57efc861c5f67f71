"""What a team gains over one of its own agents playing alone."""

from typing import Any

from pce import behaviour
from pce.reporting.columns import Record
from pce.reporting.merge import Joined, Point
from pce.storage.compatibility import BEHAVIOUR, OWN_SOURCE

#: What cannot change the episode of an agent that is alone and sends nothing.
_OF_TALK = ("strategy", "channel.", "voi.", "ask.", "periodic.")


def gains(joined: Joined) -> dict[tuple[Point, str], Record]:
    """For each team, its gain over a matching single agent, or else why none of them matches."""
    singles = [key for key, tally in joined.tallies.items() if len(tally.team) == 1]
    teams = [key for key, tally in joined.tallies.items() if len(tally.team) > 1]
    return {team: _gain(joined, team, singles) for team in teams if singles}


def _gain(joined: Joined, key: tuple[Point, str], singles: list[tuple[Point, str]]) -> Record:
    team, members = joined.tallies[key], joined.members(*key)
    if any(member["policy"] != members[0]["policy"] for member in members):
        return {"no_gain": "its agents have different policies"}

    def distance(single: tuple[Point, str]) -> tuple[bool, int, bool]:
        """The nearest is at the same point of the sweep, and then in the same arm."""
        other_policy = joined.members(*single)[0]["policy"] != members[0]["policy"]
        return other_policy, len(set(single[0]) - set(key[0])), single[1] != key[1]

    reasons = []
    for single in sorted(singles, key=distance):
        alone, name = joined.tallies[single], single[1]
        if unlike := _unlike(joined, key, single):
            reasons.append(f"no one-agent arm matches ({name} differs in {', '.join(unlike[:3])})")
            continue
        own, base = team.paired(alone, joined.measure)
        if base.sum():
            ratio = float(own.sum() / base.sum())
            gain = ratio - 1 if joined.measure == "progress" else 1 - ratio
            return {"gain": gain, "gain_over": name}
        reasons.insert(0, f"{name} {'scored 0' if len(base) else 'ran none of its scenarios'}")
    return {"no_gain": reasons[0]}


def _unlike(joined: Joined, team: tuple[Point, str], single: tuple[Point, str]) -> list[str]:
    """All in which a member of the team differs from the single agent, and that could matter."""
    members, [alone] = joined.members(*team), joined.members(*single)
    if members[0]["policy"] != alone["policy"]:
        return ["policy"]
    idle: tuple[str, ...] = ("team_size",)
    if not any(joined.tallies[single].sums.get("messages", ())):
        strategies = {str(member.get("strategy")).lower() for member in (*members, alone)}
        idle += (*_OF_TALK, *(f"plugins.{name}." for name in strategies))
    if not alone.get("llm.model"):
        idle += behaviour.ONLY_WITH_A_MODEL
    names = {
        name
        for member in members
        for name in member.keys() | alone.keys()
        if member.get(name) != alone.get(name) and not name.startswith(idle)
    }
    marks, others = joined.fingerprints[team[1]], joined.fingerprints[single[1]]
    names |= {name for name in marks.keys() | others.keys() if _other_version(name, marks, others)}
    if joined.tallies[single].ceiling and not joined.tallies[team].ceiling:
        names.add("what it may see")
    return sorted(names)


def _other_version(name: str, marks: dict[str, Any], others: dict[str, Any]) -> bool:
    """Whether this is a part of pce that both arms depend on, in different versions."""
    if name == OWN_SOURCE:
        return marks.get(name) != others.get(name)
    # An arm from version 0.1.0 lists no behaviour, and has version 1 of each.
    both = all(name in m or f"{BEHAVIOUR}rules" not in m for m in (marks, others))
    return name.startswith(BEHAVIOUR) and both and marks.get(name, 1) != others.get(name, 1)
