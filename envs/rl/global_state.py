"""The true state as numbers, for a centralised critic. No agent may see it."""

import numpy as np
from gymnasium import spaces

from pce.envs.abilities import HAND_COUNT
from pce.envs.goals import Placed
from pce.envs.house import MAX_AGENTS
from pce.envs.rl.observation_table import Vector
from pce.envs.world import World

GOALS, OBJECTS, WIDTH = 12, 48, 6
SIZE = 2 + (MAX_AGENTS + GOALS + OBJECTS) * WIDTH


def state_space() -> spaces.Box:
    return spaces.Box(0, 1, (SIZE,), np.float32)


def true_state(world: World) -> Vector:
    """Time and progress; then a row for each agent, predicate, and goal object or carrier."""
    scenario, state = world.scenario, world.state
    house, targets = scenario.house, [p for p in scenario.goal if isinstance(p, Placed)]

    def at(cell: int) -> tuple[float, ...]:
        x, y = house.xy(cell)
        return 1, x / house.width, y / house.height

    vector = np.zeros(SIZE, np.float32)
    vector[:2] = min(state.step / world.max_steps, 1), world.progress
    agents, goals, objects = np.split(
        vector[2:].reshape(-1, WIDTH), [MAX_AGENTS, MAX_AGENTS + GOALS]
    )
    for row, (me, speaking) in zip(
        agents, ((seen.me, seen.speaking) for seen in world.observations), strict=False
    ):
        row[:] = *at(me.cell), len(me.hands) / HAND_COUNT, me.seat is not None, speaking > 0

    total = sum(predicate.count for predicate in scenario.goal)
    for row, predicate in zip(goals, scenario.goal, strict=False):
        placed = isinstance(predicate, Placed)
        site = predicate.place if isinstance(predicate, Placed) else predicate.furniture
        cell = site.cell if site.room else state.cell[site.id]
        row[:] = *at(cell), predicate.count / total, state.met(scenario, predicate) / total, placed

    kinds, wanted = {p.kind for p in targets}, {(p.kind, p.place) for p in targets}
    tracked = [obj for obj in scenario.objects if obj.carrier or obj.kind in kinds]
    for row, obj in zip(objects, tracked, strict=False):
        place = house.places[state.place[obj.index]]
        hidden = place.door is not None and not state.open[place.door.index]
        cell = place.cell if place.room else state.cell[place.id]
        row[:] = *at(cell), hidden, place.room is None, (obj.kind, place) in wanted
    return vector
