"""The floor plan of a scene graph: from its boxes, or made up where it has none."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from pce.envs.formats import floorplan
from pce.envs.formats.floorplan import Grid, Point, door_between
from pce.envs.formats.virtualhome.graph import Box, Node, Notes, SceneGraph
from pce.envs.house import OUTSIDE
from pce.envs.parsing.fields import located
from pce.envs.parsing.limits import MAX_DOORS, at_most

WALL = 0.2  # metres by which a room's box grows, so that no cell falls between two rooms
DOOR_REACH = 0.5  # metres from a doorway's centre to the rooms that it joins


class Doorway(NamedTuple):
    rooms: tuple[int, int]  # indices
    node: Node


class ScenePlan:
    """A grid whose rooms are in the order of `scene.rooms`, with its doors."""

    def __init__(self, scene: SceneGraph, notes: Notes) -> None:
        self._corner: Point | None = None  # x and z of the grid's top left, in the scene
        count, doorways = len(scene.rooms), _doorways(scene)
        links = [doorway.rooms for doorway in doorways]
        boxes = [box for room in scene.rooms if (box := room.bounding_box)]
        with located("the floor plan"):
            measured = len(boxes) == count and all(min(box.size[::2]) > 0 for box in boxes)
            if measured:
                self.grid = self._from_boxes(boxes)
            if not measured or not all(door_between(self.grid, *link) for link in set(links)):
                notes["made up a floor plan, since the rooms have no boxes that fit"] += 1
                self._corner, self.grid = None, floorplan.lay_out(count, links)

        self.doors: list[tuple[int, int]] = []
        for rooms, node in doorways:
            if not (door := door_between(self.grid, *rooms, self.point(node))):
                notes["dropped doorways that the made-up plan has no wall for"] += 1
            elif door not in self.doors:
                self.doors.append(door)
        if not doorways:  # a graph with doorways says where they are, and none is added to it
            for pair in combinations(range(count), 2):
                if door := door_between(self.grid, *pair):
                    notes["guessed doors between neighbouring rooms"] += 1
                    self.doors.append(door)

    def point(self, node: Node) -> Point | None:
        """Where a node is on the grid, if that is known."""
        if self._corner is None or node.bounding_box is None:
            return None
        x, _, z = node.bounding_box.center
        return x - self._corner[0] - 0.5, z - self._corner[1] - 0.5

    def _from_boxes(self, boxes: list[Box]) -> Grid:
        centres = np.array([box.center[::2] for box in boxes])
        halves = np.array([box.size[::2] for box in boxes]) / 2
        low, high = (centres - halves).min(axis=0), (centres + halves).max(axis=0)
        width, height = (max(1, round(float(side))) for side in high - low)
        grid = floorplan.empty_grid(width, height)
        left, top = self._corner = tuple((low + high - (width, height)) / 2)
        points = np.dstack(np.meshgrid(left + np.arange(width), top + np.arange(height))) + 0.5
        lows, highs = centres - halves - WALL, centres + halves + WALL
        # Boxes overlap, so a straight wall is drawn along the middle of each overlap.
        for room in np.argsort(-halves.prod(axis=1), kind="stable"):
            mine = ((lows[room] <= points) & (points < highs[room])).all(axis=2)
            for other in np.unique(grid[mine & (grid != OUTSIDE)]):
                start, end = lows[[room, other]].max(axis=0), highs[[room, other]].min(axis=0)
                axis = (end - start).argmin()
                wall = (start[axis] + end[axis]) / 2
                if (end - start)[axis] < halves[room, axis] + WALL:  # or it is a room in a room
                    beyond = (points[..., axis] < wall) != (centres[room, axis] < wall)
                    mine &= ~(beyond & (grid == other))
            grid[mine] = room
        return grid


def _doorways(scene: SceneGraph) -> list[Doorway]:
    """The openings between two rooms. A door and its jamb are one, and outer doors are none."""
    index = {room.id: number for number, room in enumerate(scene.rooms)}
    nodes = [n for n in scene.nodes.values() if n.group == "doors" or scene.targets(n, "between")]
    at_most(MAX_DOORS, len(nodes), "doors")
    doorways: list[Doorway] = []
    for node in nodes:
        rooms = [room for room in scene.targets(node, "between") if room.id in index]
        if len(rooms) != 2 and node.group == "doors":
            rooms = scene.rooms_near(node, DOOR_REACH)[:2]
        if len(rooms) == 2:
            a, b = sorted(index[room.id] for room in rooms)
            if not any(d.rooms == (a, b) and apart(d.node, node) < 1 for d in doorways):
                doorways.append(Doorway((a, b), node))
    return doorways


def apart(one: Node, other: Node) -> float:
    """Metres between two centres, seen from above; 0 where a box is missing."""
    a, b = one.bounding_box, other.bounding_box
    return math.dist(a.center[::2], b.center[::2]) if a and b else 0.0
