"""The house: a grid of 1 m cells, its rooms, doors and furniture, and the places they offer.

Every record has an `id`, which files and people use, and an `index`, its position in arrays.
A cell is the number `y * width + x`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from pce.envs.routes import Routes, alike

if TYPE_CHECKING:
    import networkx as nx

MAX_AGENTS = 6
OUTSIDE = -1  # in the grid: a cell of no room
DIRECTIONS = ((0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1))


@dataclass(frozen=True, slots=True)
class Room:
    """A room. `kind` is its class name, such as "kitchen"."""

    index: int
    id: int
    kind: str

    def __hash__(self) -> int:
        return self.index

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"


@dataclass(frozen=True, slots=True)
class Furniture:
    """A fixed piece. It blocks nobody, and may share its cell with others."""

    index: int
    id: int
    kind: str
    room: Room
    cell: int
    surface: bool = False  # objects can lie on it
    container: bool = False  # objects can lie inside it
    closable: bool = False  # a container that hides its inside while it is closed
    switch: bool = False
    seat: bool = False

    def __hash__(self) -> int:
        return self.index

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"


@dataclass(frozen=True, slots=True)
class Place:
    """Where an object can be. `id` is that of the room, the furniture or the agent.

    A floor is reached at the middle of its room. A hand has neither room nor cell.
    """

    index: int
    relation: Literal["floor", "on", "inside", "hand"]
    id: int
    room: Room | None = None
    cell: int = OUTSIDE
    furniture: Furniture | None = None

    @property
    def door(self) -> Furniture | None:
        """The piece that must be open to see or reach this place, if there is one."""
        piece = self.furniture
        return piece if piece and piece.closable and self.relation == "inside" else None

    def __hash__(self) -> int:
        return self.index

    def __str__(self) -> str:
        match self.relation:
            case "floor":
                return f"on the floor of {self.room}"
            case "hand":
                return f"with agent {self.id}"
            case "on":
                return f"on {self.furniture}"
            case "inside":
                return f"in {self.furniture}"


#: `HANDS[agent]` is the place of all that the agent carries. Its index is the agent's number.
HANDS = tuple(Place(agent, "hand", agent) for agent in range(MAX_AGENTS))

#: Somewhere to walk to: into a room, or to within reach of a piece or a place.
Site = Room | Furniture | Place


def room_of(site: Site) -> Room:
    """The room that a site is, or lies in. A hand is no site."""
    room = site if isinstance(site, Room) else site.room
    if room is None:
        raise ValueError(f"{site} is in no room")
    return room


class House:
    """A floor plan with its furniture. pce never changes it, and hands each agent a copy.

    `grid[y, x]` is a room's index or `OUTSIDE`. Walls run between the cells of different rooms,
    and a door is a pair of cells, side by side, with no wall between them.
    """

    _handed_out = False  # if so its holder may change it, and copies of an episode cannot share it

    def __init__(
        self,
        grid: NDArray[np.int16],
        rooms: Sequence[Room],
        doors: Sequence[tuple[int, int]],
        furniture: Sequence[Furniture],
    ) -> None:
        self.grid = grid
        self.grid.flags.writeable = False
        self.height, self.width = map(int, grid.shape)
        self.rooms = tuple(rooms)
        self.doors = tuple(doors)
        self.furniture = tuple(furniture)
        self.room_of: list[int] = grid.ravel().tolist()  # by cell
        self._passages = {*self.doors, *((b, a) for a, b in self.doors)}

        places = list(HANDS)
        for room in self.rooms:
            places.append(Place(len(places), "floor", room.id, room, self._middle(room)))
        self._on: dict[int, Place] = {}
        self._inside: dict[int, Place] = {}
        for piece in self.furniture:
            if piece.surface:
                places.append(Place(len(places), "on", piece.id, piece.room, piece.cell, piece))
                self._on[piece.index] = places[-1]
            if piece.container:
                places.append(Place(len(places), "inside", piece.id, piece.room, piece.cell, piece))
                self._inside[piece.index] = places[-1]
        self.places = tuple(places)

        # Both by the room's index.
        self.places_in: list[list[Place]] = [[] for _ in self.rooms]
        self.furniture_in: list[list[Furniture]] = [[] for _ in self.rooms]
        for place in self.places:
            if place.room:
                self.places_in[place.room.index].append(place)
        for piece in self.furniture:
            self.furniture_in[piece.room.index].append(piece)

    def copy(self) -> House:
        """A house that shares only frozen records with this one, and has its routes worked out."""
        twin = alike(self)
        twin._handed_out = True
        twin.routes = self.routes.copy()
        twin.grid = self.grid.copy()
        twin.grid.flags.writeable = False
        twin.room_of, twin._passages = self.room_of.copy(), self._passages.copy()
        twin._on, twin._inside = self._on.copy(), self._inside.copy()
        twin.places_in = [places.copy() for places in self.places_in]
        twin.furniture_in = [pieces.copy() for pieces in self.furniture_in]
        return twin

    def __deepcopy__(self, memo: object) -> House:
        return self.copy() if self._handed_out else self

    def cell(self, x: int, y: int) -> int:
        return y * self.width + x

    def xy(self, cell: int) -> tuple[int, int]:
        return cell % self.width, cell // self.width

    def room_at(self, cell: int) -> Room:
        return self.rooms[self.room_of[cell]]

    def cells(self, room: Room) -> NDArray[np.intp]:
        return np.flatnonzero(self.grid == room.index)

    def floor(self, room: Room) -> Place:
        return self.places[MAX_AGENTS + room.index]

    def on(self, piece: Furniture) -> Place:
        """The top of a surface."""
        return self._on[piece.index]

    def inside(self, piece: Furniture) -> Place:
        """The inside of a container."""
        return self._inside[piece.index]

    def neighbour(self, cell: int, dx: int, dy: int) -> int | None:
        """The cell to which one move leads, or None where a wall is in the way."""
        x, y = cell % self.width + dx, cell // self.width + dy
        if not (0 <= x < self.width and 0 <= y < self.height):
            return None
        there = y * self.width + x
        if self.room_of[there] == self.room_of[cell] or (cell, there) in self._passages:
            return there
        return None

    def reaches(self, cell: int, other: int) -> bool:
        """Whether an agent in `cell` can touch what is in `other`."""
        width = self.width
        return (
            other != OUTSIDE
            and self.room_of[cell] == self.room_of[other]
            and -1 <= cell % width - other % width <= 1
            and -1 <= cell // width - other // width <= 1
        )

    @cached_property
    def routes(self) -> Routes:
        """Shortest walks to every site, worked out on first use."""
        cells = [place.cell for place in self.places if place.room]
        cells += [piece.cell for piece in self.furniture]
        return Routes(self.grid, self.doors, DIRECTIONS, sorted(set(cells)))

    def route(self, site: Site) -> int:
        """The site's row in the tables of `routes`."""
        return site.index if isinstance(site, Room) else self.routes.row_of[site.cell]

    def distance(self, cell: int, site: Site) -> int:
        """The steps from a cell into a room, or to within reach of a piece or a place."""
        return self.routes.steps.item(self.route(site), cell)

    def arrival(self, cell: int, site: Site) -> int:
        """The cell in which that walk ends."""
        return self.routes.arrival.item(self.route(site), cell)

    def heading(self, cell: int, site: Site) -> tuple[int, int]:
        """The first move of that walk."""
        x, y = self.xy(self.routes.next.item(self.route(site), cell))
        return x - cell % self.width, y - cell // self.width

    def room_graph(self) -> nx.Graph[Room]:
        """The rooms, joined where a door connects them."""
        import networkx as nx  # slow to import, and generated houses do without it

        graph: nx.Graph[Room] = nx.Graph()
        graph.add_nodes_from(self.rooms)
        graph.add_edges_from((self.room_at(a), self.room_at(b)) for a, b in self.doors)
        return graph

    def _middle(self, room: Room) -> int:
        ys, xs = np.nonzero(self.grid == room.index)
        nearest = ((xs - xs.sum() / len(xs)) ** 2 + (ys - ys.sum() / len(ys)) ** 2).argmin()
        return self.cell(int(xs[nearest]), int(ys[nearest]))
