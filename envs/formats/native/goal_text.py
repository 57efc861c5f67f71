"""Goals as text, such as `on(plate, table) x2`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pce.envs.errors import InputError, suggest
from pce.envs.formats.native.references import Directory, place_at
from pce.envs.goals import Placed, Predicate, Sitting, TurnedOn
from pce.envs.house import HANDS, MAX_AGENTS, Furniture, House, Room
from pce.envs.parsing.fields import located, tidy
from pce.envs.parsing.limits import MAX_NAME, MAX_PREDICATES, at_most

_CALL = re.compile(r"\s*([\w -]+)\((.*)\)\s*(?:[x*\u00d7]\s*(\d{1,6})\s*)?", re.IGNORECASE)
_OWNED = re.compile(r"(.*\)[^()]*?)\s*\bfor\b([^()]*)", re.IGNORECASE)
_AGENT = r"\s*(?:agent\s*)?(?P<agent>\d{1,6})\s*"
_PLACED = r"(?P<kind>.+),(?P<target>[^,]+)"
#: By relation: the pattern of its arguments, and an example.
_FORMS = {
    "on": (_PLACED, "on(plate, table) x2"),
    "inside": (_PLACED, "inside(apple, fridge)"),
    "turned_on": (r"(?P<target>.+)", "turned_on(tv)"),
    "holds": (_AGENT + r",\s?(?P<kind>.+)", "holds(agent 0, book)"),
    "sitting": (_AGENT + r",(?P<target>.+)", "sitting(agent 0, sofa)"),
}


class Wish(NamedTuple):
    """A predicate whose names have not been looked up in a house."""

    relation: str
    kind: str = ""
    target: str = ""
    agent: int = 0
    times: int = 1
    owners: tuple[int, ...] = ()  # the agents for whom a file states it; none if it is the team's


def parse_goal(lines: Sequence[str], verbatim: bool = False) -> list[Wish]:
    with located("goal"):
        at_most(MAX_PREDICATES, len(lines), "predicates")
    wishes = []
    for number, line in enumerate(lines):
        with located(f"goal[{number}]"):
            wish = parse_predicate(line)
        wishes.append(wish if verbatim else wish._replace(kind=tidy(wish.kind)))
    return wishes


def parse_predicate(line: str) -> Wish:
    if len(line) <= 4 * MAX_NAME and (owned := _OWNED.fullmatch(line)):
        return _unowned(owned[1])._replace(owners=_owners(owned[2]))
    return _unowned(line)


def _owners(text: str) -> tuple[int, ...]:
    """The agents in `agent 0`, `agents 0, 1` or `agent 0 and agent 2`."""
    if tidy(text) in ("all", "everyone"):
        return ()
    words = re.sub(r"agents?|and|[,&]", " ", text.lower()).split()
    if not words or not all(word.isdecimal() for word in words):
        raise InputError(
            f"'for {text.strip()[:60]}' names no agents. End the line like "
            "`x2 for agent 0`, or `for agents 0 and 1`."
        )
    return tuple(dict.fromkeys(map(int, words)))


def owners_of(wishes: Sequence[Wish]) -> tuple[tuple[int, ...] | None, ...]:
    """As `Scenario.owners` has them."""
    owners = tuple(wish.owners or None for wish in wishes)
    return owners if any(owners) else ()


def _unowned(line: str) -> Wish:
    if len(line) > 4 * MAX_NAME or not (call := _CALL.fullmatch(line)):
        raise InputError(
            f"{line[:60]!r} is not a predicate. Write it like on(plate, table) x2, "
            "on a line of its own or in quotes."
        )
    relation = re.sub("[ -]", "_", tidy(call[1]))
    relation = "inside" if relation == "in" else relation
    if relation not in _FORMS:
        raise InputError(f"{relation!r} is not a relation. {suggest(relation, _FORMS)}")
    pattern, example = _FORMS[relation]
    if not (match := re.fullmatch(pattern, call[2], re.IGNORECASE)):
        raise InputError(f"{line!r} has the wrong arguments. Write it like {example}.")
    parts = {"kind": "", "target": "", "agent": "0", **match.groupdict()}
    times = int(call[3] or 1)
    if not times or (times > 1 and not parts["kind"]):
        raise InputError(f"{line!r} cannot be asked for {times} times. Leave it or its count out.")
    return Wish(relation, parts["kind"], tidy(parts["target"]), int(parts["agent"]), times)


def resolve_goal(
    wishes: Sequence[Wish], house: House, sites: Directory[Room | Furniture]
) -> tuple[Predicate, ...]:
    goal = []
    for number, wish in enumerate(wishes):
        with located(f"goal[{number}]"):
            goal.append(_resolve(wish, house, sites))
    return tuple(goal)


def _resolve(wish: Wish, house: House, sites: Directory[Room | Furniture]) -> Predicate:
    for agent in (wish.agent, *wish.owners):
        if not 0 <= agent < MAX_AGENTS:
            raise InputError(f"there is no agent {agent}. They count from 0 to {MAX_AGENTS - 1}.")
    if wish.relation == "holds":
        return Placed(wish.kind, HANDS[wish.agent], wish.times)
    site = sites.one(wish.target)
    if wish.relation in ("on", "inside"):
        return Placed(wish.kind, place_at(house, site, wish.relation == "inside"), wish.times)
    if isinstance(site, Room):
        raise InputError(f"{site} is a room. Name a piece of furniture.")
    return TurnedOn(site) if wish.relation == "turned_on" else Sitting(wish.agent, site)


def write_owners(owners: Sequence[int] | None) -> str:
    """What follows a predicate that is not everyone's."""
    if not owners:
        return ""
    return f" for agent{'s' * (len(owners) > 1)} {' and '.join(map(str, owners))}"


def write_predicate(predicate: Predicate, sites: Directory[Room | Furniture]) -> str:
    """The text that `parse_goal` and `resolve_goal` turn back into this predicate."""
    match predicate:
        case Placed(kind, place, count) if site := place.furniture or place.room:
            times = f" x{count}" if count > 1 else ""
            return f"{predicate.relation}({kind}, {sites.name(site)}){times}"
        case TurnedOn(piece):
            return f"turned_on({sites.name(piece)})"
        case Sitting(agent, piece):
            return f"sitting(agent {agent}, {sites.name(piece)})"
    return str(predicate)
