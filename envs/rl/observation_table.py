"""The table in a learner's observation: the goals, objects, rooms and containers that matter most.

Rows are ranked, and a site is given by the way to it, so the table has one shape in any house.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from pce.envs.goals import Placed, Sitting, TurnedOn, named_agent
from pce.envs.house import House, Place, Site
from pce.envs.rl.memory import SURE, Memory
from pce.envs.scenario import Object
from pce.envs.sight import Observation

GOALS, OBJECTS, ROOMS, CONTAINERS = 6, 4, 4, 4  # rows, in this order
ROWS = GOALS + OBJECTS + ROOMS + CONTAINERS
WAY, FLAGS, CODE = 3, 6, 12  # numbers for each row
NOWHERE = -1  # the route of a row that has no site
HALFWAY = 8  # the walk, in steps, that reads as 0.5

Vector = NDArray[np.float32]


class Ranking(NamedTuple):
    """What the rows stand for: numbers of predicates, objects, and numbers of columns."""

    goals: Sequence[int] = ()
    objects: Sequence[Object] = ()
    rooms: Sequence[int] = ()
    containers: Sequence[int] = ()


@lru_cache(maxsize=1 << 12)
def code_of(kind: str) -> tuple[int, ...]:
    """A class as bits of its name's checksum, which needs no list of all the names."""
    return tuple(crc32(kind.encode()) >> bit & 1 for bit in range(CODE))


@lru_cache(maxsize=1 << 14)
def _encoded(kind: str, flags: tuple[float, ...]) -> bytes:
    return np.array([*flags, *code_of(kind)], np.float32).tobytes()


def ways(house: House) -> Vector:
    """Cells by routes by (dx, dy, length): each shortest walk's first move, and how far it goes."""
    routes = house.routes
    y, x = np.divmod(np.arange(house.grid.size, dtype=np.float32)[:, None], house.width)
    after, steps = routes.next.T.astype(np.intp, "C"), routes.steps.T.astype(np.float32, "C")
    table = np.zeros((len(after), after.shape[1] + 1, WAY), np.float32)
    table[:, :NOWHERE, 0] = x.take(after) - x
    table[:, :NOWHERE, 1] = y.take(after) - y
    table[:, :NOWHERE, 2] = steps / (steps + HALFWAY)
    return table


class ObservationTable:
    """Ranks what a memory holds, and writes it out."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        house = memory.briefing.house
        self._site_routes = [house.route(site) for site in memory.sites.all]
        self._containers = [memory.sites.column[p] for room in memory.hidden_in for p in room]
        self._site_steps = np.ascontiguousarray(house.routes.steps[self._site_routes].T)

    def fill(self, observation: Observation) -> tuple[Ranking, Vector, NDArray[np.intp]]:
        """The ranking; each row's flags and class code; and each row's route, for `ways`."""
        memory, cell = self._memory, observation.me.cell
        house, goal = memory.briefing.house, memory.goal
        steps, rooms = house.routes.steps, len(house.rooms)
        claimed: list[Object | Site | None] = [s.object or s.site for s in memory.intents.values()]
        here = house.room_of[cell]

        goals = [self._goal(number, observation) for number in range(len(goal))]
        order = sorted(range(len(goal)), key=lambda n: (not goals[n][2][1], not goals[n][2][2]))
        objects = sorted(
            memory.loose,
            key=lambda obj: (
                obj.kind not in memory.wanted and not obj.carrier,
                steps.item(house.route(memory.loose[obj]), cell),
            ),
        )
        away = self._site_steps[cell].tolist()

        def ranked(columns: Sequence[int]) -> list[int]:
            nearest = sorted(columns, key=away.__getitem__)
            if memory.uneven:
                return sorted(nearest, key=self._urgency)
            return sorted(nearest, key=memory.doubt.__getitem__, reverse=True)

        ranking = Ranking(
            order[:GOALS],
            objects[:OBJECTS],
            ranked(range(rooms))[:ROOMS],
            ranked(self._containers)[:CONTAINERS],
        )

        rows = [goals[number] for number in ranking.goals]
        rows += [_BLANK] * (GOALS - len(rows))
        for obj in ranking.objects:
            seen, hearsay = obj in memory.in_sight, memory.sightings[obj].hearsay
            flags = 1, obj.kind in memory.wanted, obj.carrier, seen, hearsay, obj in claimed
            rows.append((house.route(memory.loose[obj]), obj.kind, flags))
        rows += [_BLANK] * (GOALS + OBJECTS - len(rows))
        for column in ranking.rooms:
            room, hidden = house.rooms[column], memory.hidden_in[column]
            closed = sum([memory.doubt[memory.sites.column[place]] >= SURE for place in hidden])
            share, own = closed / (closed + 2), column in memory.searched
            row = 1, memory.doubt[column], column == here, own, share, room in claimed
            rows.append((column, room.kind, row))
        rows += [_BLANK] * (GOALS + OBJECTS + ROOMS - len(rows))
        for column in ranking.containers:
            place = memory.sites.all[column]
            assert isinstance(place, Place) and place.furniture
            piece, own = place.furniture, column in memory.searched
            near, opened = piece.room.index == here, piece in observation.view.open
            row = 1, memory.doubt[column], near, own, opened, place in claimed or piece in claimed
            rows.append((self._site_routes[column], piece.kind, row))
        rows += [_BLANK] * (ROWS - len(rows))

        table = b"".join([_encoded(kind, flags) for _, kind, flags in rows])
        return ranking, np.frombuffer(table, np.float32), np.array([row[0] for row in rows])

    def _urgency(self, column: int) -> tuple[bool, float, int]:
        """What it cannot open comes last. Of searched sites, the longest unvisited comes first."""
        memory = self._memory
        site, doubt = memory.sites.all[column], memory.doubt[column]
        doubt = 1 if site in memory.briefing.unseen else doubt
        if doubt >= SURE:
            return memory.is_barred(site), -doubt, 0
        return memory.is_barred(site), 0, memory.searched.get(column, (1, -1))[1]

    def _goal(self, number: int, observation: Observation) -> "_Row":
        predicate, me = self._memory.goal[number], observation.me
        missing = predicate.count - self._memory.met[number]
        ready = missing > 0 and named_agent(predicate) in (None, me.agent)
        if isinstance(predicate, Placed):
            kind = predicate.kind
            ready = ready and any(obj.kind == kind for obj in me.carried)
        else:
            kind = predicate.furniture.kind
        switch, seat = isinstance(predicate, TurnedOn), isinstance(predicate, Sitting)
        site = predicate.place if isinstance(predicate, Placed) else predicate.furniture
        route = self._memory.briefing.house.route(site) if site.room else NOWHERE
        flags = 1, missing / (missing + 1), ready, route == NOWHERE, switch, seat
        return route, kind, flags


_Row = tuple[int, str, tuple[float, ...]]  # route, class name, flags
_BLANK: _Row = NOWHERE, "", (0,) * FLAGS  # the code of no name is all zeros
