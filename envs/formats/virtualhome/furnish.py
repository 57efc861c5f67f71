"""Which nodes of a scene graph become furniture and objects, and where the objects start."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from pce.envs.errors import InputError
from pce.envs.formats import floorplan
from pce.envs.formats.native.goal_text import Wish
from pce.envs.formats.virtualhome.floorplan import ScenePlan, apart
from pce.envs.formats.virtualhome.graph import Node, Notes, SceneGraph
from pce.envs.house import Furniture, House, Place, Room
from pce.envs.parsing import limits
from pce.envs.scenario import Object, Scenario
from pce.envs.settings import Closable

_STRUCTURE = {"rooms", "walls", "floor", "floors", "ceiling", "doors", "windows", "characters"}
_ORNAMENT = {"lamps", "decor"}  # kept only where the goal names them
_TRAITS = {
    "surfaces": "surface",
    "containers": "container",
    "has_switch": "switch",
    "sittable": "seat",
}
_NEEDS = {"on": "surface", "inside": "container", "turned_on": "switch", "sitting": "seat"}


#: The classes of container that C-WAH's agents search.
CWAH_CONTAINERS = frozenset(
    ["bathroomcabinet", "kitchencabinet", "cabinet", "fridge", "stove", "dishwasher", "microwave"]
)


def furnish(
    scene: SceneGraph, wishes: Sequence[Wish], trusted: bool, closable: Closable, notes: Notes
) -> Scenario:
    """The scene as a scenario without name or goal, keeping whatever the wishes name.

    A `trusted` goal comes from the same file, so its targets can do what it asks of them.
    """
    plan = ScenePlan(scene, notes)
    rooms = {node.id: Room(i, node.id, node.class_name) for i, node in enumerate(scene.rooms)}
    floorplan.check_rooms(plan.grid, list(rooms.values()))
    room_of: dict[int, Room] = {}
    for node in scene.nodes.values():
        if node.group not in _STRUCTURE and (room := scene.room_of(node)):
            room_of[node.id] = rooms[room.id]
    nodes = [scene.nodes[number] for number in room_of]
    movable, traits = _sort(scene, nodes, wishes)
    for wish in wishes if trusted else ():
        if wish.target.isdecimal() and (has := traits.get(int(wish.target))) is not None:
            if _NEEDS[wish.relation] not in has:
                notes["guessed from the goal what its target can do"] += 1
            has.add(_NEEDS[wish.relation])
    limits.at_most(limits.MAX_OBJECTS, len(movable), "objects")
    limits.at_most(limits.MAX_FURNITURE, len(traits), "pieces of furniture")
    if dropped := len(scene.nodes) - len(rooms) - len(movable) - len(traits):
        notes["dropped nodes that play no part, such as walls, lamps and decor"] += dropped

    fixed = [node for node in nodes if node.id in traits]
    for node in fixed if closable == "cwah" else ():
        has = traits[node.id]
        if "closable" in has and node.class_name.replace("_", "") not in CWAH_CONTAINERS:
            has.remove("closable")
            notes["took the doors off containers that C-WAH's agents do not search"] += 1
    cells = _cells(plan, fixed, room_of)
    pieces = {
        node.id: Furniture(
            index,
            node.id,
            node.class_name,
            room_of[node.id],
            cells[node.id],
            **dict.fromkeys(traits[node.id], True),
        )
        for index, node in enumerate(fixed)
    }
    house = House(plan.grid, list(rooms.values()), plan.doors, list(pieces.values()))
    floorplan.check_routes(house)
    states = [(pieces[node.id], node.states) for node in fixed]
    return Scenario(
        name="",
        house=house,
        objects=tuple(Object(i, node.id, node.class_name) for i, node in enumerate(movable)),
        places=tuple(
            _place(scene, node, house, pieces, notes) or house.floor(room_of[node.id])
            for node in movable
        ),
        goal=(),
        opened=frozenset(p for p, state in states if p.closable and "closed" not in state),
        switched_on=frozenset(p for p, state in states if p.switch and "on" in state),
    )


def _sort(
    scene: SceneGraph, nodes: list[Node], wishes: Sequence[Wish]
) -> tuple[list[Node], dict[int, set[str]]]:
    """The objects, and by id what each piece of furniture can do."""
    kinds, targets = {wish.kind for wish in wishes}, {wish.target for wish in wishes}
    named = {n.id for n in nodes if targets & {str(n.id), str(n), n.class_name}}
    unmarked = kinds - {node.class_name for node in nodes if "grabbable" in node.properties}

    def can_move(node: Node) -> bool:
        if node.id in named:
            return False
        if "grabbable" not in node.properties:
            return node.class_name in unmarked and not node.properties
        furniture = node.group == "furniture" and {"surfaces", "sittable"} & {*node.properties}
        return node.class_name in kinds or not (furniture or node.group in _ORNAMENT)

    movable = [node for node in nodes if can_move(node)]
    # Many pieces hold things without saying that they can. The whole class is taken to be able,
    # or else the list of furniture would tell the agents which pieces are not empty.
    filled = {h.class_name for node in movable for h in scene.targets(node, "inside")}
    laden = {h.class_name for node in movable for h in scene.holders(node)}
    # A closed box with something in it hides that, which only furniture can do.
    hiding = {h.id for n in movable for h in scene.targets(n, "inside") if "closed" in h.states}
    movable = [node for node in movable if node.id not in hiding or node.class_name in kinds]

    traits, moving = {}, {node.id for node in movable}
    for node in nodes:
        needed = node.id in named or node.id in hiding
        if node.id in moving or (node.group in _ORNAMENT and not needed):
            continue
        has = {_TRAITS[name] for name in node.properties if name in _TRAITS}
        opens = "can_open" in node.properties and {"open", "closed"} & {*node.states}
        if (opens and ("container" in has or node.class_name in filled)) or node.id in hiding:
            has |= {"container", "closable"}
        elif node.group == "furniture" and node.class_name in laden and "container" not in has:
            has.add("surface")
        if has or needed:
            traits[node.id] = has
    return movable, traits


def _cells(plan: ScenePlan, nodes: list[Node], room_of: dict[int, Room]) -> dict[int, int]:
    cells = {}
    loose = defaultdict(list)
    for node in nodes:
        room = room_of[node.id].index
        if point := plan.point(node):
            cells[node.id] = floorplan.nearest_cell(plan.grid, room, point)
        else:
            loose[room].append(node.id)
    for room, ids in loose.items():
        cells.update(zip(ids, floorplan.along_walls(plan.grid, room, len(ids)), strict=True))
    return cells


def _place(
    scene: SceneGraph, node: Node, house: House, pieces: dict[int, Furniture], notes: Notes
) -> Place | None:
    """The furniture that holds an object, or else that holds whatever it lies in or on."""
    if any(holder is node for holder in scene.targets(node, "inside")):
        raise InputError(f"edges: {node} is inside itself. Remove that edge.")
    for member in scene.stack(node):
        choices = []
        for relation in ("inside", "on"):
            for holder in scene.targets(member, relation):
                if not (piece := pieces.get(holder.id)):
                    continue
                # A container with a door wins over a surface, and that over an open shelf.
                if relation == "inside" and piece.container:
                    rank = 0 if "closed" in holder.states else 1 if piece.closable else 3
                    choices.append((rank, apart(node, holder), house.inside(piece).index))
                elif piece.surface:
                    rank = 2 if relation == "on" else 3
                    choices.append((rank, apart(node, holder), house.on(piece).index))
        if choices:
            rank, _, index = min(choices)
            if Counter(choice[0] for choice in choices)[rank] > 1:
                notes["guessed the nearest piece for objects in or on several"] += 1
            return house.places[index]
    if any(holder.group not in ("floor", "floors") for holder in scene.holders(node)):
        notes["put objects on the floor that lay on nothing able to hold them"] += 1
    return None
