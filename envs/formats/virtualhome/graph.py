"""A VirtualHome scene graph: its nodes, and what each of them is in, on or between."""

from __future__ import annotations

import unicodedata
from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from pce.envs.errors import InputError
from pce.envs.parsing.fields import Many, Number, Record, Whole, Word, located, tidy_keys
from pce.envs.parsing.limits import MAX_EDGES, MAX_NODES, MAX_ROOMS, at_most
from pce.envs.settings import validated

if TYPE_CHECKING:
    import networkx as nx

#: What was dropped or guessed, and how often.
Notes = Counter[str]

_UNUSED_RELATIONS = ("close", "facing", "holds_rh", "holds_lh", "sitting")
# For graphs whose nodes have no category.
_CATEGORIES = {
    **dict.fromkeys(("kitchen", "bedroom", "bathroom", "livingroom"), "rooms"),
    **dict.fromkeys(("living_room", "dining_room", "home_office", "entrance_hall"), "rooms"),
    **dict.fromkeys(("door", "doorjamb"), "doors"),
    **dict.fromkeys(("wall", "floor", "ceiling", "window"), "walls"),
    "character": "characters",
}


def _xyz(value: object) -> object:
    return [tidy_keys(value).get(axis) for axis in "xyz"] if isinstance(value, dict) else value


def _keyword(word: str) -> str:
    """One that is not recognised is passed over, so a slip in it would change the house unseen."""
    return unicodedata.normalize("NFKC", word).strip(".,;: ").replace(" ", "_")


Keyword = Annotated[Word, AfterValidator(_keyword)]
Metres = Annotated[Number, Field(gt=-1e6, lt=1e6)]
Vector = Annotated[tuple[Metres, Metres, Metres], BeforeValidator(_xyz)]  # y is up


class Foreign(Record):
    """A record of another program, which has many fields that we have no use for."""

    model_config = ConfigDict(extra="ignore")


class Box(Foreign):
    center: Vector
    size: Vector


class Node(Foreign):
    id: Whole
    class_name: Word
    category: Annotated[Keyword | None, BeforeValidator(lambda text: text or None)] = None
    properties: Many[Keyword] = Field([])
    states: Many[Keyword] = Field([])
    bounding_box: Annotated[Box | None, BeforeValidator(lambda box: box or None)] = None

    @property
    def group(self) -> str:
        return self.category or _CATEGORIES.get(self.class_name, "")

    def __str__(self) -> str:
        return f"{self.class_name} {self.id}"


class Edge(Foreign):
    from_id: Whole
    relation_type: Keyword
    to_id: Whole


class _Lists(Foreign):
    nodes: Many[Node]
    edges: Many[Edge]


class SceneGraph:
    """`nodes` and `rooms` are in the order of their ids, whatever the file's order."""

    def __init__(self, data: Any, notes: Notes) -> None:
        import networkx as nx  # slow to import

        if isinstance(data, dict):
            data = tidy_keys(data)
            for field, limit in (("nodes", MAX_NODES), ("edges", MAX_EDGES)):
                if isinstance(data.get(field), list):
                    at_most(limit, len(data[field]), field)
        lists = validated(_Lists, data)
        self.nodes: dict[int, Node] = {}
        for node in sorted(lists.nodes, key=lambda node: node.id):
            if (other := self.nodes.setdefault(node.id, node)) != node:
                raise InputError(f"nodes: {other} and {node} share an id. Change one.")
        self.rooms = [node for node in self.nodes.values() if node.group == "rooms"]
        if not self.rooms:
            raise InputError("nodes: there is no room. A room has the category 'Rooms'.")
        with located("nodes"):
            at_most(MAX_ROOMS, len(self.rooms), "rooms")

        self._graph: nx.MultiDiGraph[int] = nx.MultiDiGraph()
        self._graph.add_nodes_from(self.nodes)
        for edge in lists.edges:
            if edge.from_id not in self.nodes or edge.to_id not in self.nodes:
                notes["dropped edges to missing nodes"] += 1
            elif edge.relation_type in ("inside", "on", "between"):
                self._graph.add_edge(edge.from_id, edge.to_id, edge.relation_type)
            elif edge.relation_type not in _UNUSED_RELATIONS:
                notes["dropped edges of unknown relations"] += 1

    def targets(self, node: Node, relation: str) -> list[Node]:
        """What a node is `inside`, `on` or `between`."""
        edges = self._graph[node.id]
        return [self.nodes[to] for to in sorted(edges) if relation in edges[to]]

    def holders(self, node: Node) -> list[Node]:
        """What a node is in or on, rooms aside."""
        targets = self.targets(node, "inside") + self.targets(node, "on")
        return [target for target in targets if target.group != "rooms"]

    def stack(self, node: Node) -> list[Node]:
        """The node, then what holds it, then what holds those. Cycles are cut."""
        stack, seen = [node], {node.id}
        for member in stack:
            for holder in self.holders(member):
                if holder.id not in seen and len(stack) < 32:  # real stacks have a handful
                    seen.add(holder.id)
                    stack.append(holder)
        return stack

    def room_of(self, node: Node) -> Node | None:
        """The room that the edges name, or else the one whose box holds the node."""
        for member in self.stack(node):
            for target in self.targets(member, "inside") + self.targets(member, "on"):
                if target.group == "rooms":
                    return target
        return next(iter(self.rooms_near(node, 0)), None)

    def rooms_near(self, node: Node, metres: float) -> list[Node]:
        """The rooms whose boxes come so close to the node's centre, nearest first."""
        if not (own := node.bounding_box):
            return []
        gaps = sorted(
            (max(abs(own.center[i] - box.center[i]) - box.size[i] / 2 for i in (0, 2)), room.id)
            for room in self.rooms
            if (box := room.bounding_box)
        )
        return [self.nodes[room] for gap, room in gaps if gap <= metres]
