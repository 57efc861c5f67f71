"""The goal of a Watch-And-Help record, in each of the shapes that its versions write."""

import re
from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from typing import Any

from pce.envs.errors import InputError
from pce.envs.formats.native.goal_text import Wish, parse_predicate
from pce.envs.formats.virtualhome.graph import Foreign, Notes
from pce.envs.house import MAX_AGENTS
from pce.envs.parsing.fields import Whole, located, tidy, tidy_keys
from pce.envs.parsing.limits import MAX_NAME, MAX_PREDICATES, at_most
from pce.envs.settings import validated

_FIELDS = ("task_goal", "goals", "gt_goals", "goal_spec", "goal")
_GOAL_LIKE = re.compile(
    r"goal|^(final|end|target)_?(graph|state|scene)|^pred(icates|_str)"
    r"|^(objective|instruction|target)s?$"
)
_SCENE_LIKE = re.compile(r"graph|state|scene")
_OWN_GOAL = "Give a goal in its place, as in --set 'goal=on(plate, table) x2'."

# Logs spell a target `<dishwasher> (104)`, which is read as `<dishwasher>_(104)`.
_TARGET = r"(?:<[^>]*>_?\()?(?P<target>\d{1,9})\)?"
_AGENT = r"(?:character|(?P<agent>\d{1,9}))"
_PREDICATES = (
    ("on", rf"on_(?P<kind>.+?)_{_TARGET}"),
    ("on", rf"put_(?P<kind>.+)_on_{_TARGET}"),
    ("inside", rf"in(?:side)?_(?P<kind>.+?)_{_TARGET}"),
    ("inside", rf"put_(?P<kind>.+)_in(?:side)?_{_TARGET}"),
    ("turned_on", rf"turn_?on_{_TARGET}(?:_(?:character|\d))?"),  # it is on, whoever did it
    ("holds", rf"holds_(?P<kind>.+?)(?:_{_AGENT})?"),
    ("sitting", rf"sit_(?:{_AGENT}_)?{_TARGET}"),
)
_TAKING_AWAY = re.compile(r"(off_?on|off_?inside|take)_.*\d\)?")
_AGENT_KEY = re.compile(r"(?:agent_?)?(\d{1,9})")


class _Count(Foreign):
    count: Whole


def goal_fields(record: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a record that state a goal, or whose names suggest that they do."""
    return {name: value for name, value in record.items() if _GOAL_LIKE.search(name)}


def buried_goals(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Of the fields beside a record's scene, those that hold a further scene or a goal within."""
    found = {}
    for name, value in fields.items():
        last = value[-1] if isinstance(value, list | tuple) and value else value
        if isinstance(last, dict) and "nodes" in last:
            found[name] = last
        elif isinstance(last, dict):
            found |= {f"{name}.{k}": v for k, v in last.items() if v and "goal" in _spelt(k)}
    return found


def read_goal(fields: Mapping[str, Any], characters: list[int], notes: Notes) -> list[Wish]:
    """All that any agent is asked for. `fields` come from `goal_fields`, and are not empty."""
    known = [name for name in _FIELDS if name in fields]
    if not known:
        name = next(iter(fields))
        scene = _SCENE_LIKE.search(name) or (isinstance(v := fields[name], dict) and "nodes" in v)
        form = "as a final scene" if scene else "in a field of its own"
        raise InputError(
            f"{name[:60]}: the file states its goal {form}, which pce does not read. " + _OWN_GOAL
        )
    first, goal = "", list[Wish]()
    for name in dict.fromkeys([*known, *fields]):
        # Such a field may tell the same goal in words, by classes or as a scene.
        unsure = name not in known or (goal and isinstance(fields[name], str))
        with located(name[:60]):
            wishes = []
            with suppress(InputError) if unsure else nullcontext():
                stated = list(_stated(fields[name], None, name != "goal", characters))
                wishes = _merged(stated, Notes() if goal else notes)
            if not goal and not unsure:
                first, goal = name, wishes
            elif any(_times(goal, wish) < wish.times for wish in wishes):
                raise InputError(f"it asks for more than `{first}` does. Keep one of the two.")
    return goal


def _stated(
    value: object, owner: int | None, by_agent: bool, characters: list[int]
) -> Iterator[Wish]:
    """Each predicate, however it is grouped. With `by_agent`, a list has a goal for each agent."""
    match value:
        case None:
            pass
        case str():
            yield _wish(value, None, owner, characters)
        case list() | tuple():
            by_agent &= len(value) <= MAX_AGENTS and not any(isinstance(v, str) for v in value)
            for number, part in enumerate(value):
                yield from _stated(part, number if by_agent else owner, False, characters)
        case dict():
            for key, part in value.items():
                name = _spelt(key)
                if agent := _AGENT_KEY.fullmatch(name):
                    if (number := int(agent[1])) >= MAX_AGENTS:
                        raise InputError(
                            f"there is no agent {number}. They count from 0 to {MAX_AGENTS - 1}."
                        )
                    yield from _stated(part, number, False, characters)
                elif _is_group(part) and not _matched(name):
                    # A task's name. Watch-And-Help hands the task `noise` to its second agent.
                    yield from _stated(part, 1 if name == "noise" else owner, False, characters)
                else:
                    yield _wish(str(key), {"count": _count(part)}, owner, characters)
        case _:
            raise InputError('it should map predicates to counts, as in {"on_plate_72": 2}.')


def _spelt(key: object) -> str:
    return tidy(str(key)[: 4 * MAX_NAME]).replace(" ", "_")


def _is_group(value: object) -> bool:
    if isinstance(value, dict):
        return "count" not in tidy_keys(value)
    return isinstance(value, list | tuple) and all(isinstance(v, dict | str) for v in value)


def _count(value: object) -> object:
    """Some versions keep a predicate's reward or its instances beside its count."""
    if isinstance(value, dict):
        return tidy_keys(value).get("count")
    return value[0] if isinstance(value, list | tuple) and value else value


def _matched(name: str) -> tuple[str, dict[str, str | None]] | None:
    for relation, pattern in _PREDICATES:
        if match := re.fullmatch(pattern, name):
            return relation, match.groupdict()
    return None


def _wish(text: str, count: object, owner: int | None, characters: list[int]) -> Wish:
    name = _spelt(text)
    with located(name[:60]):
        times = None if count is None else validated(_Count, count).count
    if found := _matched(name):
        relation, parts = found
        agent = (owner or 0) if relation in ("holds", "sitting") else 0
        if node := parts.get("agent"):
            # Characters join a scene as the nodes 1, 2 and so on, unless it has its own.
            agent = characters.index(int(node)) if int(node) in characters else int(node) - 1
        wish = Wish(relation, parts.get("kind") or "", parts.get("target") or "", agent)
    elif times == 0:
        wish = Wish(name)
    elif _TAKING_AWAY.fullmatch(name):
        raise InputError(
            f"{text[:60]!r} asks to take things away, and a goal here says where they go. "
            + _OWN_GOAL
        )
    elif "(" in name and "<" not in name:
        wish = parse_predicate(text)
        wish = wish._replace(kind=tidy(wish.kind))
    else:
        raise InputError(
            f"{text[:60]!r} is not a goal that can be read. Write it like on_plate_72, "
            "inside_apple_165, turnOn_80, holds_book_1 or sit_1_95."
        )
    times = wish.times * (1 if times is None else times)
    return wish._replace(times=times, owners=() if owner is None else (owner,))


def _merged(stated: list[Wish], notes: Notes) -> list[Wish]:
    """A predicate that several agents are given counts once, and agent 0's come first."""
    wanted = [wish for wish in stated if wish.times]
    at_most(MAX_AGENTS * MAX_PREDICATES, len(wanted), "predicates for all agents")
    if zeros := len({_subject(wish) for wish in stated if not wish.times}):
        notes["dropped parts of a goal with a count of 0"] += zeros
    goal: dict[object, Wish] = {}
    for wish in sorted(wanted, key=lambda wish: wish.owners):
        if (known := goal.setdefault(_subject(wish), wish)) is wish:
            continue
        if not known.owners or wish.owners[0] in known.owners:
            raise InputError(f"{wish.kind or wish.target!r} is asked for twice. Give one count.")
        if known.times != wish.times:
            notes["took the larger count where the agents' goals differ in it"] += 1
        times = max(known.times, wish.times)
        goal[_subject(wish)] = known._replace(times=times, owners=known.owners + wish.owners)
    at_most(MAX_PREDICATES, len(goal), "predicates")
    if len({wish.owners for wish in goal.values()}) > 1:
        notes["joined the agents' different goals into one for the team"] += 1
    return list(goal.values())


def _subject(wish: Wish) -> Wish:
    return wish._replace(times=1, owners=())


def _times(goal: list[Wish], wish: Wish) -> int:
    return sum(other.times for other in goal if _subject(other) == _subject(wish))
