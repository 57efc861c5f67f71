"""From a house, its objects and what each agent is told, to the arrays of one world."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from pce.batch.compiled import arrays
from pce.batch.compiled.arrays import GUESS, NO_KIND, Houses
from pce.envs.goals import GoalFamily, Placed, Predicate, Sitting, TurnedOn, named_agent
from pce.envs.house import DIRECTIONS, MAX_AGENTS, Furniture, House, Place, Room
from pce.envs.rl.action_space import walks
from pce.envs.scenario import Object, Role
from pce.envs.suites.catalogue import usual_places
from pce.envs.suites.tasks import HEAVY_KINDS, targets_of
from pce.envs.world import World
from pce.search.compiled.arrays import (
    CARRIER,
    DELIVER,
    HOLD,
    JUNK,
    LONG_AGO,
    NONE,
    SIT,
    SWITCH,
)
from pce.search.compiled.records import Records

_LEVELS = "rooms", "house", "places"
_HEADINGS = np.zeros(9, np.int16)  # by 3 dy + dx, where -1 is the last
for _verb, (_dx, _dy) in enumerate(DIRECTIONS, 1):
    _HEADINGS[3 * _dy + _dx] = _verb


class Told(NamedTuple):
    """What one agent is told, in the records of the house that is laid out."""

    role: Role
    goal: Sequence[Predicate]
    family: GoalFamily | None
    known: Sequence[tuple[Object, Place]]
    unplaced: Collection[Furniture]


class HouseLayout:
    """`arrays` holds one house. `sites`, `objects` and `goal` say what its rows stand for.

    A place among the predicates is a guess at the target. `told` is by agent.
    """

    def __init__(
        self,
        house: House,
        objects: Sequence[Object],
        goal: Sequence[Predicate],
        told: Mapping[int, Told],
        team_size: int,
        limit: int,
    ) -> None:
        self.house, self._told, self._team_size = house, told, team_size
        doors = sorted((place for place in house.places if place.door), key=lambda p: p.id)
        self.sites: list[Room | Place] = [*house.rooms, *doors]
        self._kinds = {agent: _kinds_minded(own) for agent, own in told.items()}
        kinds = set().union(*self._kinds.values())
        kept = (obj for obj in objects if obj.carrier or obj.heavy or obj.kind in kinds)
        self.objects = sorted(kept, key=lambda obj: obj.id)
        self._labels = {kind: label for label, kind in enumerate(sorted(kinds))}
        self._guesses = {agent: _guesses(own, house) for agent, own in told.items()}
        guesses = sorted(set().union(*self._guesses.values()), key=lambda p: (p.id, p.relation))
        self.goal: list[Predicate | Place] = [*goal, *guesses]
        self._wanted = [p.kind if isinstance(p, Placed) else None for p in self.goal]

        places, sizes = self._places(doors), np.zeros((), arrays.HOUSE)
        dependent = any(obj.heavy for obj in self.objects)
        dependent |= any(own.role.abilities.opens is not True for own in told.values())
        sizes[()] = (
            *(len(self.sites), len(house.rooms), len(self.goal), len(self.objects), house.width),
            *(house.height, limit, sum(predicate.count for predicate in goal), dependent),
        )
        odds, laid = self._odds(places), self._objects()
        chances = np.broadcast_to(odds, (team_size, *odds.shape))[:, np.maximum(laid["kind"], 0)]
        self.arrays = Houses(
            sizes,
            _ways(house),
            house.grid.ravel().astype(np.int16),
            np.array(walks(house), np.int16),
            places,
            odds,
            chances,
            self._sites(),
            self._predicates(),
            laid,
            self._bodies(),
        )

    @staticmethod
    def of(world: World) -> "HouseLayout":
        """A world before its first step, with the truth filled in."""
        scenario, told = world.scenario, {}
        for agent, role in enumerate(world.roles):
            own, chart = world.briefing(agent), world.charts.get(agent)
            goal, known = world.true(agent, (own.goal, own.known))
            placed = {place.furniture for _, place in known} if chart else ()
            unplaced = {*scenario.house.furniture}.difference(placed) if chart else ()
            told[agent] = Told(role, goal, own.family, known, unplaced)
        house, size = scenario.house, world.team_size
        layout = HouseLayout(house, scenario.objects, scenario.goal, told, size, world.max_steps)
        laid = layout.arrays
        laid.objects["place"] = [scenario.places[obj.index].index for obj in layout.objects]
        laid.bodies["cell"] = world.state.cell
        laid.sites["open"] = [
            isinstance(s, Room) or s.door in scenario.opened for s in layout.sites
        ]
        laid.goal["on"] = [
            isinstance(p, TurnedOn) and p.furniture in scenario.switched_on for p in layout.goal
        ]
        return layout

    def _places(self, doors: Sequence[Place]) -> Records:
        house = self.house
        column = {place.index: site for site, place in enumerate(doors, len(house.rooms))}
        rows = [
            (p.cell, house.route(p), column.get(p.index, p.room.index), p.room.index)
            if p.room
            else (NONE,) * 4
            for p in house.places
        ]
        return np.array(rows, arrays.PLACE)

    def _mapped(self, piece: Furniture | None) -> int:
        return sum(1 << agent for agent, own in self._told.items() if piece not in own.unplaced)

    def _sites(self) -> Records:
        house, sites = self.house, np.zeros(len(self.sites), arrays.SITE)
        places = [house.floor(s) if isinstance(s, Room) else s for s in self.sites]
        rooms = [house.room_of[place.cell] for place in places]
        sites["room"], sites["cell"] = rooms, [place.cell for place in places]
        sites["route"] = [house.route(site) for site in self.sites]
        sites["code"] = [_code((p.furniture or house.room_at(p.cell)).kind) for p in places]
        sites["mapped"] = [self._mapped(place.furniture) for place in places]
        following, first = [NONE] * len(rooms), [NONE] * len(house.rooms)
        for index in reversed(range(len(rooms))):
            following[index], first[rooms[index]] = first[rooms[index]], index
        sites["next"], sites["unseen"] = following, 1
        sites["shut"][len(house.rooms) :] = True
        for agent, own in self._told.items():
            if (can := own.role.abilities).opens is not True:
                sites["barred"][:, agent] = [
                    bool(p.door and not can.can_open(p.door)) for p in places
                ]
        return sites

    def _predicates(self) -> Records:
        laid = np.zeros(len(self.goal), arrays.PREDICATE)
        for name in ("place", "agent", "room", "label", "piece"):
            laid[name] = NONE
        laid["kind"] = NO_KIND
        for index, predicate in enumerate(self.goal):
            for name, value in self._fields(predicate).items():
                laid[name][index] = value
        for agent in self._told:
            laid["untold"][:, agent] = ~laid["minded"] >> agent & 1
        return laid

    def _fields(self, predicate: Predicate | Place) -> dict[str, int]:
        site: Place | Furniture
        if isinstance(predicate, Place):
            site, minds = predicate, [a for a, own in self._guesses.items() if predicate in own]
            kind = predicate.furniture.kind if predicate.furniture else ""
            fields = {"role": GUESS, "place": predicate.index}
        else:
            minds = [agent for agent, own in self._told.items() if predicate in own.goal]
            agent = named_agent(predicate)
            fields = {"count": predicate.count, "agent": NONE if agent is None else agent}
            if isinstance(predicate, Placed):
                site, kind = predicate.place, predicate.kind
                fields |= {"role": DELIVER if site.room else HOLD, "place": site.index}
                fields |= {"kind": self._wanted.index(kind), "label": self._labels[kind]}
            else:
                site, kind = predicate.furniture, predicate.furniture.kind
                role = SIT if isinstance(predicate, Sitting) else SWITCH
                fields |= {"role": role, "piece": site.index}
        if site.room:
            fields |= {"route": self.house.route(site), "room": site.room.index, "cell": site.cell}
            fields["mapped"] = self._mapped(site.furniture if isinstance(site, Place) else site)
        return fields | {"code": _code(kind), "minded": sum(1 << agent for agent in minds)}

    def _objects(self) -> Records:
        objects, laid, wanted = (
            self.objects,
            np.zeros(len(self.objects), arrays.OBJECT),
            self._wanted,
        )
        laid["kind"] = [
            wanted.index(o.kind) if o.kind in wanted else CARRIER if o.carrier else JUNK
            for o in objects
        ]
        laid["label"] = [self._labels.get(obj.kind, NO_KIND) for obj in objects]
        laid["code"] = [_code(obj.kind) for obj in objects]
        laid["heavy"], laid["carrier"] = [o.heavy for o in objects], [o.carrier for o in objects]
        laid["known"] = laid["rumour"] = laid["predicate"] = NONE
        for agent, own in self._told.items():
            kinds, places = self._kinds[agent], {obj.index: place.index for obj, place in own.known}
            minds = [obj.carrier or obj.heavy or obj.kind in kinds for obj in objects]
            laid["minded"] |= np.array(minds, np.int32) << agent
            laid["rumour"][:, agent] = [places.get(obj.index, NONE) for obj in objects]
        return laid

    def _bodies(self) -> Records:
        bodies = np.zeros(self._team_size, arrays.BODY)
        for name in (
            "subgoal",
            "claim",
            "came_from",
            "grip",
            "room",
            "chosen",
            "met_cell",
            "met_grip",
        ):
            bodies[name] = NONE
        bodies["met_time"], bodies["looked"], bodies["stirred"] = LONG_AGO, True, True
        roles, agents = [own.role for own in self._told.values()], list(self._told)
        able = [role.abilities for role in roles]
        bodies["hands"][agents] = [can.hands for can in able]
        bodies["pace"][agents] = [can.pace for can in able]
        bodies["miss_rate"][agents] = [can.miss_rate or 0 for can in able]
        bodies["opens"][agents] = [bool(can.opens) + (can.opens is True) for can in able]
        bodies["knows_goal"][agents] = [role.knows_goal for role in roles]
        bodies["level"][agents] = [_LEVELS.index(role.briefing) for role in roles]
        return bodies

    def _odds(self, places: Records) -> NDArray[np.float32]:
        """The catalogue's chance that an object of each predicate's class is at each site."""
        kinds = [kind or "" for kind in self._wanted] or [""]
        odds = np.zeros((len(kinds), len(self.sites)))
        for number, row in enumerate(usual_places(self.house, kinds)[:, MAX_AGENTS:]):
            odds[number] = np.bincount(places["site"][MAX_AGENTS:], row, len(self.sites))
            if kinds[number] in HEAVY_KINDS:  # these stand on floors
                odds[number, len(self.house.rooms) :] *= 0.01
        return odds.astype(np.float32)


def _kinds_minded(told: Told) -> set[str]:
    kinds = {predicate.kind for predicate in told.goal if isinstance(predicate, Placed)}
    return kinds.union(*(task.kinds for task in told.family.tasks)) if told.family else kinds


def _guesses(told: Told, house: House) -> set[Place]:
    tasks = told.family.tasks if told.family else ()
    return {place for task in tasks for place in targets_of(task, house)}


@lru_cache(maxsize=1 << 12)
def _code(kind: str) -> int:
    """A class as bits of its name's checksum, which needs no list of all the names."""
    return crc32(kind.encode()) % (1 << arrays.CODE_BITS)


def _ways(house: House) -> NDArray[np.int16]:
    routes = house.routes
    y, x = np.divmod(np.arange(house.grid.size), house.width)
    spot = 3 * y + x  # two neighbours differ in this by a number that names the direction
    return np.stack([routes.steps, _HEADINGS.take(spot.take(routes.next) - spot)])
