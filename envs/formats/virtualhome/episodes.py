"""Watch-And-Help episodes, their logs, and bare scene graphs, as scenarios."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from pce.envs.formats.native.goal_text import Wish, owners_of, resolve_goal
from pce.envs.formats.native.references import Directory, sites
from pce.envs.formats.virtualhome.furnish import furnish
from pce.envs.formats.virtualhome.goals import buried_goals, goal_fields, read_goal
from pce.envs.formats.virtualhome.graph import Foreign, Notes, SceneGraph
from pce.envs.house import MAX_AGENTS, Room
from pce.envs.parsing.fields import Line, Many, Whole, Word, located, tidy_keys
from pce.envs.scenario import Scenario
from pce.envs.settings import Closable, validated

GRAPH_KEYS = ("init_graph", "init_unity_graph")


class TaskRecord(Foreign):
    """A record of a task file, or a log."""

    graph: Any = Field(validation_alias=AliasChoices(*GRAPH_KEYS))
    task_id: Whole | None = None
    task_name: Annotated[Word | None, BeforeValidator(lambda text: text or None)] = None
    goals: dict[str, Any]  # read only if no other goal is given
    init_rooms: Many[Line] = Field([], max_length=MAX_AGENTS)
    obs: Any = None


def read_episode(record: dict[str, Any]) -> TaskRecord:
    beside = {k: v for k, v in record.items() if k not in (*GRAPH_KEYS, "graph", "nodes", "edges")}
    record = {GRAPH_KEYS[0]: record} if "nodes" in record else record
    graph = next((record[key] for key in GRAPH_KEYS if key in record), None)
    within = goal_fields(tidy_keys(graph)) if isinstance(graph, dict) else {}
    goals = within | goal_fields(record) or buried_goals(beside)
    return validated(TaskRecord, record | {"goals": goals})


def build_episode(
    episode: TaskRecord,
    wishes: Sequence[Wish] | None,
    name: str,
    seed: int,
    closable: Closable,
    notes: Notes,
) -> Scenario:
    """`wishes` replace the episode's goal. With neither, one is drawn from `seed`."""
    scene = SceneGraph(episode.graph, notes)
    characters = [node for node in scene.nodes.values() if node.group == "characters"]
    own = wishes is None
    if wishes is None:
        ids = [node.id for node in characters]
        wishes = read_goal(episode.goals, ids, notes) if episode.goals else []
    scenario = furnish(scene, wishes, own, closable, notes)
    house = scenario.house
    if own and not episode.goals:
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
    if owners := owners_of(wishes):
        # The file's own goal is shared, as in C-WAH, until `rules.goals` says otherwise.
        scenario = replace(scenario, owners=owners, goals="shared" if own else "private")
    scenario.check()
    return scenario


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
