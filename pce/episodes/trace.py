"""Recording a trace: all that happens in an episode, step by step."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import partial
from math import isfinite
from typing import TYPE_CHECKING, Any

import numpy as np

from pce.behaviour import FULL
from pce.envs.actions import Subgoal
from pce.envs.bus import Dispatch
from pce.envs.goals import Placed
from pce.envs.house import OUTSIDE, Furniture, House, Place, Room
from pce.envs.render.geometry import layout_of
from pce.envs.render.roles import roles_of
from pce.envs.scenario import Object
from pce.envs.state import NONE
from pce.llm.settings import INCIDENTAL
from pce.mind.reading import Reading
from pce.storage.trace_file import StoredTrace

if TYPE_CHECKING:
    from pce.envs.world import World
    from pce.episodes.agent import Agent
    from pce.mind import Mind
    from pce.settings import Settings

_STATE_ARRAYS = ("cell", "seat", "place", "carrier", "open", "on")
_BELIEF_PLACES = 12  # the likeliest that are kept for each object
_GUESSES = 8  # the likeliest classes and targets that are kept of a belief over goals
_LEAST_GUESS = 0.01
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
        self._beliefs: list[dict[int | str, Any]] = [{} for _ in agents]  # as last written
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
            [dict(role) for role in roles_of(self._world)],
        )

    def _turn(self, index: int) -> dict[str, Any]:
        world, agent = self._world, self._agents[index]
        turn: dict[str, Any] = {"action": _described(world.actions[index])}
        if failure := world.observations[index].failure:
            turn["failure"] = failure
        if (subgoal := agent.mind.subgoal) != self._subgoals[index]:
            self._subgoals[index] = subgoal
            turn["subgoal"] = subgoal and _aimed(world.true(index, subgoal), world.scenario.house)
        if agent.notes:
            turn["notes"] = plain(agent.notes, partial(world.true, index))
        if read := list(_readings(agent, world)):
            turn["read"] = read
        if beliefs := self._changed_beliefs(index):
            turn["beliefs"] = beliefs
        before, now = self._known[index], _known(agent.mind, world)
        if now != before:
            self._known[index] = now
            turn["knows"] = {name: part for name, part in now.items() if part != before.get(name)}
        return turn

    def _changed_beliefs(self, index: int) -> list[Any]:
        world, mind, written = self._world, self._agents[index].mind, self._beliefs[index]
        changed = []
        for obj, row in _rows(mind, world):
            if obj not in written or abs(row - written[obj]).max() >= _BELIEF_CHANGE:
                written[obj], row = row.copy(), row.round(3)
                likeliest = np.argsort(-row, kind="stable")[:_BELIEF_PLACES].tolist()
                changed.append([obj, [[p, row.item(p)] for p in likeliest if row[p]]])
        return changed


def _followed(mind: Mind, world: World) -> dict[int | str, Object]:
    """The objects that an agent looks for, by their true indexes.

    The stand-ins of a class go by one name, such as "an unseen plate". It stands for one that is
    still to be found, if there is one.
    """
    agent, belief = mind.briefing.agent, mind.belief
    followed: dict[int | str, Object] = {}
    for obj in belief.needed:
        if obj.index >= 0:
            followed[world.true(agent, obj).index] = obj
        elif str(obj) not in followed or not belief.located(obj):
            followed[str(obj)] = obj
    return followed


def _rows(mind: Mind, world: World) -> Iterator[tuple[int | str, Any]]:
    """The followed objects' rows of the belief, over the scenario's places."""
    chart, matrix = world.charts.get(mind.briefing.agent), mind.belief.matrix
    columns = [chart.true(place).index for place in mind.briefing.house.places] if chart else []
    for name, obj in _followed(mind, world).items():
        row = matrix[obj.index]
        yield name, np.bincount(columns, row, len(world.scenario.house.places)) if chart else row


def shaping(settings: Settings, mode: str = "python") -> dict[str, Any]:
    """The settings without those that shape no row, and so may change when a run is resumed."""
    apart: dict[str, Any] = {"cap": True, "llm": set(INCIDENTAL)}
    tree = settings.model_dump(mode=mode, exclude=apart)
    tree["llm"]["prompts"] = settings.llm.prompts or FULL
    return tree


def plain(value: object, true: Callable[[Any], Any] = lambda record: record) -> Any:
    """Any value as JSON data. A room, piece, place or object becomes its kind and its index."""
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return float(value) if isfinite(value) else str(value)
        case np.generic() | np.ndarray():
            return plain(value.tolist(), true)
        case Room() | Furniture() | Place() | Object():
            return {type(value).__name__.lower(): true(value).index}
        case Mapping():
            return {str(key): plain(item, true) for key, item in value.items()}
        case list() | tuple():
            return [plain(item, true) for item in value]
        case set() | frozenset():
            return sorted(map(str, value))
    if is_dataclass(value):
        parts = {field.name: plain(getattr(value, field.name), true) for field in fields(value)}
        return {"type": type(value).__name__, **parts}
    return str(value)


def _described(record: object) -> dict[str, Any]:
    return {**plain(record), "text": str(record)}


def _aimed(subgoal: Subgoal, house: House) -> dict[str, Any]:
    site = house.floor(subgoal.site) if isinstance(subgoal.site, Room) else subgoal.site
    return _described(subgoal) | {"cell": site.cell if site else OUTSIDE}


def _known(mind: Mind, world: World) -> dict[str, Any]:
    """The house and the goal as one agent takes them to be, by the scenario's indexes."""
    belief, briefing, true = mind.belief, mind.briefing, partial(world.true, mind.briefing.agent)
    looks = mind.observation, *mind.observation.pooled
    followed = dict.fromkeys(obj for obj in (*belief.needed, *mind.carriers) if obj.index >= 0)
    doors = ((place, place.door) for place in mind.house.sites.all if isinstance(place, Place))
    bodies = (body for look in looks for body in (look.me, *look.partners))
    met = {true(p): p.count - mind.unsatisfied.get(p, 0) for p in mind.goal.stated}
    known: dict[str, Any] = {
        "sees": sorted({room.index for look in looks for room in look.view.rooms}),
        "visited": sorted(site.index for site in mind.house.looked_at if isinstance(site, Room)),
        "with": sorted({body.agent for body in bodies}),
        "partners": [[p.agent, p.cell] for p in mind.partners if p.cell is not None],
        "located": [[true(o).index, true(at).index] for o in followed if (at := belief.located(o))],
        "open": [true(door).index for at, door in doors if door and not mind.house.is_closed(at)],
        "met": [met.get(predicate, 0) for predicate in world.scenario.goal],
    }
    if briefing.role.briefing == "rooms":
        placed = (piece for piece in briefing.house.furniture if piece not in briefing.unplaced)
        known["furniture"] = sorted(true(piece).index for piece in placed)
        known["unplaced"] = sorted([true(p).index, p.room.index] for p in briefing.unplaced)
        known["unseen"] = sorted(room.index for room in briefing.unseen)
    if guess := mind.goal.belief:
        known["told"] = [n for n, predicate in enumerate(world.scenario.goal) if predicate in met]
        known["misled"] = [str(p) for p in met if p not in world.scenario.goal]
        known["complete"] = mind.goal.complete
        stated = {p.kind for p in met if isinstance(p, Placed)}
        chances = [] if mind.goal.complete else guess.at_least.items()
        guesses = [
            [kind, true(target).index if target else NONE, round(at_least[0].item(), 2)]
            for (kind, target), at_least in sorted(chances, key=lambda item: -item[1][0])
            if kind not in stated and at_least[0] >= _LEAST_GUESS
        ]
        known["guess"] = guesses[:_GUESSES]
    if guess or briefing.role.briefing == "rooms":
        known["follows"] = list(_followed(mind, world))
    return known


def _readings(agent: Agent, world: World) -> Iterator[dict[str, Any]]:
    """What the agent made of each text that has just come, and whether it heeds the sender."""
    mind = agent.mind
    for sender, step, message in mind.observation.messages if agent.reader else ():
        if any(claim.kind == "text" for claim in message.claims):
            read = message.read if isinstance(message, Reading) else ()
            yield {
                "sender": sender,
                "step": step,
                "text": str(message),
                "claims": [_described(world.true(mind.briefing.agent, claim)) for claim in read],
                "trust": 0.0 if sender in mind.trust.liars else agent.settings.talk.trust,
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
    } | ({} if dispatch.round is None else {"round": dispatch.round})


def _snapshot(world: World) -> dict[str, list[int]]:
    state, scenario = world.state, world.scenario
    met = [state.met(scenario, predicate) for predicate in scenario.goal]
    names = _STATE_ARRAYS + ("grip",) * any(obj.heavy for obj in scenario.objects)
    return {name: list(getattr(state, name)) for name in names} | {"met": met}
