"""The true state as numbers, for a centralised critic. No agent may see it."""

import numpy as np
from gymnasium import spaces

from pce.envs.abilities import HAND_COUNT
from pce.envs.goals import Placed
from pce.envs.house import MAX_AGENTS
from pce.envs.rl.extension import BODY, ROLE, body_numbers, role_numbers
from pce.envs.rl.observation_table import Vector
from pce.envs.scenario import Object
from pce.envs.world import World

GOALS, OBJECTS, WIDTH = 12, 48, 6
SIZE = 2 + (MAX_AGENTS + GOALS + OBJECTS) * WIDTH
_AGENT, _OBJECT = ROLE + BODY + 1, 2  # the widths of the rows that extended spaces add
MORE = MAX_AGENTS * _AGENT + GOALS * MAX_AGENTS + OBJECTS * _OBJECT


def state_space(extended: bool) -> spaces.Box:
    return spaces.Box(0, 1, (SIZE + extended * MORE,), np.float32)


def true_state(world: World, extended: bool) -> Vector:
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
    return np.concatenate([vector, _extension(world, tracked)]) if extended else vector


def _extension(world: World, tracked: list[Object]) -> Vector:
    """For the same rows: each agent's role, body and share of unseen rooms; who was told of each
    predicate at the start; and whether each object is heavy, and in somebody's grip.
    """
    scenario, vector = world.scenario, np.zeros(MORE, np.float32)
    agents, goals, objects = np.split(vector, np.cumsum([MAX_AGENTS * _AGENT, GOALS * MAX_AGENTS]))
    bodies = [seen.me for seen in world.true_observations]
    for row, body in zip(agents.reshape(-1, _AGENT), bodies, strict=False):
        chart = world.charts.get(body.agent)
        unseen = len(chart.unseen) / len(scenario.house.rooms) if chart else 0
        row[:] = *role_numbers(world.roles[body.agent]), *body_numbers(body, bodies), unseen
    for agent, role in enumerate(world.roles):
        told = scenario.goal if role.knows_goal else world.true(agent, world.briefing(agent).goal)
        for row, predicate in zip(goals.reshape(-1, MAX_AGENTS), scenario.goal, strict=False):
            row[agent] = predicate in told
    for row, obj in zip(objects.reshape(-1, _OBJECT), tracked, strict=False):
        row[:] = obj.heavy, obj.index in world.state.grip
    return vector
