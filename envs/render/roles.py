"""What sets the agents of a team apart, and who has hold of a load: as plain data, and in words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field, StrictInt
from typing_extensions import TypedDict

from pce.envs.abilities import HAND_COUNT, USUAL
from pce.envs.errors import counted
from pce.envs.house import MAX_AGENTS
from pce.envs.render.geometry import Count, index_of
from pce.envs.scenario import Level, Role
from pce.envs.state import NONE
from pce.envs.world import World

_KNOWS = {"rooms": "the rooms", "house": "the house", "places": "where everything is"}


class ShownRole(TypedDict):
    hands: Count
    opens: bool | list[str]
    pace: Count
    miss_rate: Annotated[float, Field(ge=0, le=1)]
    briefing: Level
    told: list[Annotated[StrictInt, index_of("goal")]]  # the predicates, at the start


def roles_of(world: World) -> list[ShownRole]:
    """By agent. There are none if all have the usual role and nothing is heavy."""
    scenario, usual = world.scenario, Role(replace(USUAL, miss_rate=world.miss_rate))
    if set(world.roles) == {usual} and not any(obj.heavy for obj in scenario.objects):
        return []
    roles = []
    for agent, (body, briefing, _) in enumerate(world.roles):
        told = world.true(agent, world.briefing(agent).goal)
        roles.append(
            ShownRole(
                hands=body.hands,
                opens=body.opens if isinstance(body.opens, bool) else list(body.opens),
                pace=body.pace,
                miss_rate=body.miss_rate or 0.0,
                briefing=briefing,
                told=[n for n, predicate in enumerate(scenario.goal) if predicate in told],
            )
        )
    return roles


def role_words(role: ShownRole, predicates: int) -> str:
    """What an agent was told of a goal of so many predicates, and how its body is unusual."""
    told, knows, opens = len(role["told"]), _KNOWS[role["briefing"]], role["opens"]
    goal = "the goal" if told == predicates else f"{told} of the goal's {predicates} parts"
    words = [f"told {goal} and {knows}" if told else f"told {knows}"]
    if untold := ["the furniture"] * (role["briefing"] == "rooms") + ["the goal"] * (not told):
        words[0] += f", but not {' or '.join(untold)}"
    if role["hands"] != HAND_COUNT:
        words.append(counted(role["hands"], "hand") if role["hands"] else "no hands")
    if opens is not True:
        words.append(f"opens only {', '.join(opens)}" if opens else "opens nothing")
    if role["pace"] > 1:
        words.append(f"{role['pace']} steps a move")
    if role["miss_rate"]:
        words.append(f"misses an object in {role['miss_rate']:.0%} of looks")
    return "; ".join(words)


def load_words(objects: Sequence[object], state: Mapping[str, Sequence[int]], agent: int) -> str:
    """What an agent does with a heavy object; empty if it has hold of none."""
    if "grip" not in state or (load := state["grip"][agent]) == NONE:
        return ""
    others = [str(a) for a, held in enumerate(state["grip"]) if held == load and a != agent]
    if state["place"][load] >= MAX_AGENTS:
        return f"holds on to {objects[load]}, which takes two"
    return f"carries {objects[load]} with agent {', '.join(others)}"
