"""Watch-And-Help episodes, their logs, and bare scene graphs, as scenarios."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from pce.envs.errors import InputError
from pce.envs.formats.native.goal_text import Wish, resolve_goal
from pce.envs.formats.native.references import Directory, sites
from pce.envs.formats.virtualhome.furnish import furnish
from pce.envs.formats.virtualhome.graph import Foreign, Notes, SceneGraph
from pce.envs.house import MAX_AGENTS, Room
from pce.envs.parsing.fields import Line, Many, Whole, Word, located, tidy_keys
from pce.envs.parsing.limits import MAX_PREDICATES, at_most
from pce.envs.scenario import Scenario
from pce.envs.settings import validated

GRAPH_KEYS = ("init_graph", "init_unity_graph")

# Logs spell a target `<dishwasher> (104)`, which tidy keys turn into `<dishwasher>_(104)`.
_TARGET = r"(?:<[^>]*>_?\()?(?P<target>\d{1,9})\)?"
_AGENT = r"(?:character|(?P<agent>\d{1,9}))"
_PREDICATES = (
    ("on", rf"on_(?P<kind>.+?)_{_TARGET}"),
    ("on", rf"put_(?P<kind>.+)_on_{_TARGET}"),
    ("inside", rf"inside_(?P<kind>.+?)_{_TARGET}"),
    ("inside", rf"put_(?P<kind>.+)_in(?:side)?_{_TARGET}"),
    ("turned_on", rf"turn_?on_{_TARGET}"),
    ("holds", rf"holds_(?P<kind>.+)_{_AGENT}"),
    ("sitting", rf"sit_{_AGENT}_{_TARGET}"),
)


def _first_agents(value: object) -> object:
    """Agent 0's part of a goal that may be given by agent."""
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = tidy_keys(value)
        value = value.get("0", value)
    return tidy_keys(value) if isinstance(value, dict) else value


def _count(value: object) -> object:
    """Some versions keep a predicate's reward or its instances beside its count."""
    if isinstance(value, dict):
        return tidy_keys(value).get("count")
    return value[0] if isinstance(value, list | tuple) and value else value


Goal = Annotated[
    dict[str, Annotated[Whole, BeforeValidator(_count)]], BeforeValidator(_first_agents)
]


class TaskRecord(Foreign):
    """A record of a task file, or a log."""

    graph: Any = Field(validation_alias=AliasChoices(*GRAPH_KEYS))
    task_id: Whole | None = None
    task_name: Annotated[Word | None, BeforeValidator(lambda text: text or None)] = None
    task_goal: Goal | None = None
    gt_goals: Goal | None = None
    goals: Goal | None = None
    init_rooms: Many[Line] = Field([], max_length=MAX_AGENTS)
    obs: Any = None


def read_episode(record: dict[str, Any]) -> TaskRecord:
    return validated(TaskRecord, {GRAPH_KEYS[0]: record} if "nodes" in record else record)


def build_episode(
    episode: TaskRecord, wishes: Sequence[Wish] | None, name: str, seed: int, notes: Notes
) -> Scenario:
    """`wishes` replace the episode's goal. With neither, one is drawn from `seed`."""
    scene = SceneGraph(episode.graph, notes)
    characters = [node for node in scene.nodes.values() if node.group == "characters"]
    own = wishes is None
    if wishes is None:
        wishes = _wishes(episode, [node.id for node in characters], notes)
    scenario = furnish(scene, wishes, own, notes)
    house = scenario.house
    if own and (episode.task_goal, episode.gt_goals, episode.goals) == (None, None, None):
        from pce.envs.suites import draw_goal  # brings in the catalogue, which few files need

        goal = tuple(draw_goal(house, scenario.objects, scenario.places, seed))
        notes[f"drew a goal from seed {seed}, since the file has none"] += 1
    else:
        goal = resolve_goal(wishes, house, sites(house))

    stood_in = [str(room.id) for node in characters if (room := scene.room_of(node))]
    with located("init_rooms"):
        rooms = Directory("room", house.rooms)
        names = episode.init_rooms or _first_rooms(episode.obs) or stood_in[:MAX_AGENTS]
        starts = tuple(_start(rooms, name, notes) for name in names)
    scenario = replace(scenario, name=name, goal=goal, starts=starts, task=episode.task_name or "")
    scenario.check()
    return scenario


def _wishes(episode: TaskRecord, characters: list[int], notes: Notes) -> list[Wish]:
    field = next((f for f in ("task_goal", "goals", "gt_goals") if getattr(episode, f)), None)
    if field is None:
        return []
    with located(field):
        counts: dict[str, int] = getattr(episode, field)
        wanted = {text: count for text, count in counts.items() if count}
        if zeros := len(counts) - len(wanted):
            notes["dropped parts of a goal with a count of 0"] += zeros
        at_most(MAX_PREDICATES, len(wanted), "predicates")
        return [_wish(text, count, characters) for text, count in wanted.items()]


def _wish(text: str, count: int, characters: list[int]) -> Wish:
    for relation, pattern in _PREDICATES:
        if match := re.fullmatch(pattern, text):
            parts = match.groupdict()
            # Characters join a scene as the nodes 1, 2 and so on, unless it has its own.
            node = int(parts.get("agent") or 1)
            agent = characters.index(node) if node in characters else node - 1
            return Wish(relation, parts.get("kind", ""), parts.get("target", ""), agent, count)
    raise InputError(
        f"{text[:60]!r} is not a goal that can be read. Write it like on_plate_72, "
        "inside_apple_165, turnOn_80, holds_book_1 or sit_1_95."
    )


def _first_rooms(observations: object) -> list[str]:
    """Where a log's agents first saw themselves."""
    by_agent = tidy_keys(observations) if isinstance(observations, dict) else {}
    rooms = []
    for agent in range(MAX_AGENTS):
        match by_agent.get(str(agent)):
            case [{"current_room": str(room)}, *_]:
                rooms.append(room[:100])
            case _:
                break
    return rooms


def _start(rooms: Directory[Room], name: str, notes: Notes) -> Room:
    first, *others = rooms.all(name)
    if others:
        notes[f"guessed {first} where a start names only {first.kind!r}"] += 1
    return first
