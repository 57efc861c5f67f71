"""Recording a trace: all that happens in an episode, step by step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from math import isfinite
from typing import TYPE_CHECKING, Any

import numpy as np

from pce.envs.actions import Subgoal
from pce.envs.bus import Dispatch
from pce.envs.house import OUTSIDE, Furniture, House, Place, Room
from pce.envs.render.geometry import layout_of
from pce.envs.scenario import Object
from pce.llm.settings import INCIDENTAL
from pce.storage.trace_file import StoredTrace

if TYPE_CHECKING:
    from pce.envs.world import World
    from pce.episodes.agent import Agent
    from pce.mind import Mind
    from pce.settings import Settings

_STATE_ARRAYS = ("cell", "seat", "place", "carrier", "open", "on")
_BELIEF_PLACES = 12  # the likeliest that are kept for each object
_BELIEF_CHANGE = 0.02  # a belief is written again once an entry has moved by this much


class Trace(StoredTrace):
    """One episode's record, which shows itself in a notebook."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        from pce.viewer.page import in_notebook

        return in_notebook(self)


class Recorder:
    """Follows an episode, and builds its trace."""

    def __init__(self, world: World, agents: Sequence[Agent]) -> None:
        self._world, self._agents = world, agents
        self._start = self._state = _snapshot(world)
        self._steps: list[dict[str, Any]] = []
        self._beliefs: list[Any] = [np.inf] * len(agents)  # as last written
        self._subgoals: list[object] = [None] * len(agents)
        self._known: list[dict[str, Any]] = [{} for _ in agents]

    def record(self) -> dict[str, Any]:
        """Write down the step that was just taken, and return its record."""
        world = self._world
        before, self._state = self._state, _snapshot(world)
        changes = {
            name: [
                [i, new]
                for i, (old, new) in enumerate(zip(before[name], now, strict=True))
                if old != new
            ]
            for name, now in self._state.items()
            if now != before[name]
        }
        step = {
            "turns": [self._turn(agent) for agent in range(world.team_size)],
            "messages": [_message(dispatch) for dispatch in world.dispatches],
            "changes": changes,
            "progress": world.progress,
        }
        self._steps.append(step)
        return step

    def finish(self, row: dict[str, Any]) -> Trace:
        from pce.envs.formats import scenario_to_data

        scenario = self._world.scenario
        house = scenario.house
        named = {
            "goal": scenario.goal,
            "room": house.rooms,
            "furniture": house.furniture,
            "place": house.places,
            "object": scenario.objects,
        }
        return Trace(
            scenario_to_data(scenario),
            {name: [str(record) for record in records] for name, records in named.items()},
            dict(layout_of(scenario)),
            [shaping(agent.settings, "json") for agent in self._agents],
            self._start,
            self._steps,
            {name: value for name, value in row.items() if name != "seconds"},
        )

    def _turn(self, index: int) -> dict[str, Any]:
        world, agent = self._world, self._agents[index]
        turn: dict[str, Any] = {"action": _described(world.actions[index])}
        if failure := world.observations[index].failure:
            turn["failure"] = failure
        if (subgoal := agent.mind.subgoal) != self._subgoals[index]:
            self._subgoals[index] = subgoal
            turn["subgoal"] = subgoal and _aimed(subgoal, world.scenario.house)
        if agent.notes:
            turn["notes"] = plain(agent.notes)
        if beliefs := self._changed_beliefs(index):
            turn["beliefs"] = beliefs
        before, now = self._known[index], _known(agent.mind)
        if now != before:
            self._known[index] = now
            turn["knows"] = {name: part for name, part in now.items() if part != before.get(name)}
        return turn

    def _changed_beliefs(self, index: int) -> list[Any]:
        belief = self._agents[index].mind.belief
        rows = belief.matrix[[obj.index for obj in belief.needed]]
        moved = abs(rows - self._beliefs[index]).max(axis=1) >= _BELIEF_CHANGE
        self._beliefs[index] = np.where(moved[:, None], rows, self._beliefs[index])
        changed = []
        for number in np.flatnonzero(moved):
            row = rows[number].round(3)
            likeliest = np.argsort(-row, kind="stable")[:_BELIEF_PLACES].tolist()
            changed.append(
                [belief.needed[number].index, [[p, row.item(p)] for p in likeliest if row[p]]]
            )
        return changed


def shaping(settings: Settings, mode: str = "python") -> dict[str, Any]:
    """The settings without those that shape no row, and so may change when a run is resumed."""
    apart: dict[str, Any] = {"cap": True, "llm": set(INCIDENTAL)}
    return settings.model_dump(mode=mode, exclude=apart)


def plain(value: object) -> Any:
    """Any value as JSON data. A room, piece, place or object becomes its kind and its index."""
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return float(value) if isfinite(value) else str(value)
        case np.generic() | np.ndarray():
            return plain(value.tolist())
        case Room() | Furniture() | Place() | Object():
            return {type(value).__name__.lower(): value.index}
        case Mapping():
            return {str(key): plain(item) for key, item in value.items()}
        case list() | tuple():
            return [plain(item) for item in value]
        case set() | frozenset():
            return sorted(map(str, value))
    if is_dataclass(value):
        parts = {field.name: plain(getattr(value, field.name)) for field in fields(value)}
        return {"type": type(value).__name__, **parts}
    return str(value)


def _described(record: object) -> dict[str, Any]:
    return {**plain(record), "text": str(record)}


def _aimed(subgoal: Subgoal, house: House) -> dict[str, Any]:
    site = house.floor(subgoal.site) if isinstance(subgoal.site, Room) else subgoal.site
    return _described(subgoal) | {"cell": site.cell if site else OUTSIDE}


def _known(mind: Mind) -> dict[str, Any]:
    """The house as one agent takes it to be."""
    belief, briefing, lacking = mind.belief, mind.briefing, mind.unsatisfied
    looks = mind.observation, *mind.observation.pooled
    followed = dict.fromkeys([*belief.needed, *mind.carriers])
    doors = ((place, place.door) for place in mind.house.sites.all if isinstance(place, Place))
    bodies = (body for look in looks for body in (look.me, *look.partners))
    return {
        "sees": sorted({room.index for look in looks for room in look.view.rooms}),
        "visited": sorted(site.index for site in mind.house.looked_at if isinstance(site, Room)),
        "with": sorted({body.agent for body in bodies}),
        "partners": [[p.agent, p.cell] for p in mind.partners if p.cell is not None],
        "located": [[obj.index, at.index] for obj in followed if (at := belief.located(obj))],
        "open": [door.index for place, door in doors if door and not mind.house.is_closed(place)],
        "met": [predicate.count - lacking.get(predicate, 0) for predicate in briefing.goal],
    }


def _message(dispatch: Dispatch) -> dict[str, Any]:
    return {
        "sender": dispatch.sender,
        "to": plain(dispatch.message.to),
        "claims": [_described(claim) for claim in dispatch.message.claims],
        "held_back": [_described(claim) for claim in dispatch.held_back],
        "reached": list(dispatch.reached),
        "missed": list(dispatch.missed),
        "arrival": dispatch.arrival,
    }


def _snapshot(world: World) -> dict[str, list[int]]:
    state, scenario = world.state, world.scenario
    met = [state.met(scenario, predicate) for predicate in scenario.goal]
    return {name: list(getattr(state, name)) for name in _STATE_ARRAYS} | {"met": met}
