"""From the data of our own scenario file to a `Scenario`."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from pce.envs.abilities import Abilities
from pce.envs.errors import InputError, suggest
from pce.envs.formats import floorplan
from pce.envs.formats.floorplan import Grid
from pce.envs.formats.native.goal_text import Wish, owners_of, parse_goal, resolve_goal
from pce.envs.formats.native.references import Directory, place_at, sites
from pce.envs.formats.native.schema import VERSION, Entry, ObjectEntry, Position, ScenarioFile
from pce.envs.goals import GoalFamily
from pce.envs.house import OUTSIDE, Furniture, House, Place, Room
from pce.envs.parsing import limits
from pce.envs.parsing.fields import check_version, located, printable, tidy, tidy_keys
from pce.envs.parsing.limits import at_most
from pce.envs.scenario import Object, Scenario
from pce.envs.settings import validated
from pce.envs.suites.tasks import USUAL_FAMILY

_LISTS = {
    "rooms": limits.MAX_ROOMS,
    "doors": limits.MAX_DOORS,
    "furniture": limits.MAX_FURNITURE,
    "objects": limits.MAX_OBJECTS,
    "goal": limits.MAX_PREDICATES,
}


def scenario_from_data(data: object, where: str = "") -> Scenario:
    """The checked scenario that a file's data describes. Errors begin with `where`."""
    with located(where):
        return build_scenario(read_fields(data))


def read_fields(data: object) -> ScenarioFile:
    if isinstance(data, dict):
        data = tidy_keys(data)
        check_version(data.get("version"), VERSION)
        for field, limit in _LISTS.items():  # first, because validating a long list takes long
            if isinstance(data.get(field), list):
                with located(field):
                    at_most(limit, len(data[field]), "entries")
    return validated(ScenarioFile, data)


def build_scenario(
    file: ScenarioFile, wishes: Sequence[Wish] | None = None, name: str = "scenario"
) -> Scenario:
    """`wishes` replace the file's goal, and `name` serves if it has none."""
    scenario = _Builder(file).scenario(wishes, name)
    scenario.check()
    return scenario


class _Builder:
    def __init__(self, file: ScenarioFile) -> None:
        self.file = file
        self.spell = printable if file.verbatim else tidy
        self.labels: dict[int, str] = {}
        self.given = given = self._given_ids()
        self.free_ids = (number for number in count(1) if str(number) not in given)
        self.rooms = [
            Room(index, self._id(entry), self.spell(entry.kind))
            for index, entry in enumerate(file.rooms)
        ]
        self.room_names = Directory("room", self.rooms, self.labels)
        self.grid = self._grid()
        floorplan.check_rooms(self.grid, self.rooms)

    def scenario(self, wishes: Sequence[Wish] | None, name: str) -> Scenario:
        file = self.file
        doors = []
        for number, ends in enumerate(file.doors):
            with located(f"doors[{number}]"):
                doors.append(self._door(*ends))
        house = House(self.grid, self.rooms, doors, self._furniture())
        floorplan.check_routes(house)
        site_names = sites(house, self.labels)
        objects, places = self._objects(house, site_names)
        self._refuse_bare_cell()
        starts, known = [], []
        for agent, spot in enumerate(file.starts):
            with located(f"starts[{agent}]"):
                starts.append(self._spot(spot))
        object_names = Directory("object", objects, self.labels)
        for agent, names in enumerate(file.known):
            with located(f"known[{agent}]"):
                told = [
                    obj
                    for name in dict.fromkeys(map(tidy, names))
                    for obj in object_names.all(name)
                ]
                known.append(tuple(dict.fromkeys(told)))
        replaced = wishes is not None
        if wishes is None:
            wishes = parse_goal(file.goal, file.verbatim)
        pieces = list(zip(house.furniture, file.furniture, strict=True))
        goal, owners = resolve_goal(wishes, house, site_names), owners_of(wishes)
        if file.goals == "private" and not owners and not file.verbatim and not replaced:
            raise InputError(
                "goals: it is private, but no predicate says whose it is. "
                "End one with `for agent 0`."
            )
        return Scenario(
            self.spell(file.name or ("" if file.verbatim else name)),
            house,
            tuple(objects),
            tuple(places),
            goal,
            tuple(starts),
            frozenset(piece for piece, entry in pieces if "open" in entry.traits),
            frozenset(piece for piece, entry in pieces if "on" in entry.traits),
            tuple(known),
            file.max_steps,
            file.miss_rate,
            file.measure,
            self.spell(file.task or ""),
            briefing=tuple(file.briefing),
            abilities=self._abilities(house),
            owners=owners,
            goals=file.goals or ("private" if owners else "shared"),
            family=self._family(),
        )

    def _abilities(self, house: House) -> tuple[Abilities, ...]:
        team = tuple(entry.abilities(self.spell) for entry in self.file.abilities)
        doors = {piece.kind for piece in house.furniture if piece.closable}
        for agent, own in enumerate(() if self.file.verbatim else team):
            for kind in () if isinstance(own.opens, bool) else own.opens:
                if kind not in doors:
                    raise InputError(
                        f"abilities[{agent}].opens: no closable container has the class "
                        f"{kind!r}. {suggest(kind, doors)}"
                    )
        return team

    def _family(self) -> GoalFamily | None:
        """Sizes that the file leaves out are the usual ones. The goal's own would give it away."""
        if (entry := self.file.family) is None:
            return None
        objects = entry.objects or (1, USUAL_FAMILY.objects[1])
        classes = entry.classes or USUAL_FAMILY.classes
        for field, (least, most) in (("objects", objects), ("classes", classes)):
            if least < 1 or most > limits.MAX_GOAL_OBJECTS:
                raise InputError(
                    f"family.{field}: give numbers from 1 to {limits.MAX_GOAL_OBJECTS}."
                )
        return GoalFamily(tuple(task.task(self.spell) for task in entry.tasks), objects, classes)

    def _given_ids(self) -> dict[str, str]:
        given: dict[str, str] = {}
        for field in ("rooms", "furniture", "objects"):
            for number, entry in enumerate(getattr(self.file, field)):
                if entry.id is not None:
                    here = f"{field}[{number}]"
                    key = str(int(entry.id)) if entry.id.isdecimal() else entry.id
                    if given.setdefault(key, here) != here:
                        raise InputError(f"{here}.id: {given[key]} has the id {key}. Change one.")
                    if key.isdecimal() and int(key) > limits.MAX_ID:
                        raise InputError(f"{here}.id: use a number up to {limits.MAX_ID}.")
        return given

    def _id(self, entry: Entry) -> int:
        if entry.id and entry.id.isdecimal():
            return int(entry.id)
        number = next(self.free_ids)
        if entry.id:
            self.labels[number] = entry.id
        return number

    def _grid(self) -> Grid:
        file = self.file
        measured = [n for n, entry in enumerate(file.rooms) if entry.at or entry.size]
        if file.plan is not None:
            if measured:
                raise InputError(f"rooms[{measured[0]}]: beside a plan, give no `at` or `size`.")
            with located("plan"):
                return self._drawn(file.plan)
        if measured:
            return self._listed()
        links = []
        for number, (a, b) in enumerate(file.doors):
            with located(f"doors[{number}]"):
                if a.room is None or b.room is None:
                    raise InputError("cells need a plan, or rooms with sizes. Name two rooms.")
                links.append((self.room_names.one(a.room).index, self.room_names.one(b.room).index))
        return floorplan.lay_out(len(self.rooms), links)

    def _drawn(self, lines: list[str]) -> Grid:
        letters = {".": OUTSIDE}
        for room, entry in zip(self.rooms, self.file.rooms, strict=True):
            letter = entry.letter or room.kind[0]
            if letters.setdefault(letter, room.index) != room.index:
                raise InputError(f"{letter!r} stands for two rooms. Give {room} its own `letter`.")
        letters = {letter.swapcase(): room for letter, room in letters.items()} | letters
        at_most(2 * limits.MAX_SIDE, len(lines), "lines")
        rows = ["".join(unicodedata.normalize("NFC", s).split()) for s in lines if s.strip()]
        grid = floorplan.empty_grid(len(rows[0]) if rows else 0, len(rows))
        for y, row in enumerate(rows):
            if len(row) != len(rows[0]):
                raise InputError(
                    f"row {y} has {len(row)} cells, and row 0 has {len(rows[0])}. "
                    "Write a dot for each cell outside the house."
                )
            if unknown := [letter for letter in row if letter not in letters]:
                raise InputError(
                    f"row {y}: no room has the letter {unknown[0]!r}. Use a room's letter, or a "
                    "dot for outside. Walls take no cells."
                )
            grid[y] = [letters[letter] for letter in row]
        return grid

    def _listed(self) -> Grid:
        boxes, beside = [], (0, 0)
        for number, entry in enumerate(self.file.rooms):
            if entry.size is None:
                raise InputError(f"rooms[{number}].size: give every room a size, or none.")
            (x, y), (width, height) = entry.at or beside, entry.size
            boxes.append((x, y, x + width, y + height))
            beside = (x + width, y)
        with located("rooms"):
            grid = floorplan.empty_grid(max(b[2] for b in boxes), max(b[3] for b in boxes))
        for room, (left, top, right, bottom) in zip(self.rooms, boxes, strict=True):
            if (other := grid[top:bottom, left:right].max(initial=OUTSIDE)) != OUTSIDE:
                raise InputError(
                    f"rooms[{room.index}]: {room} overlaps {self.rooms[other]}. Move one."
                )
            grid[top:bottom, left:right] = room.index
        return grid

    def _cell(self, x: int, y: int) -> int:
        height, width = self.grid.shape
        if x >= width or y >= height or self.grid[y, x] == OUTSIDE:
            raise InputError(
                f"[{x}, {y}] is outside the house. Give [x, y] in a room, from [0, 0] at the "
                f"top left to [{width - 1}, {height - 1}]."
            )
        return int(y * width + x)

    def _spot(self, spot: Position) -> int | Room:
        return self._cell(*spot.cell) if spot.cell else self.room_names.one(spot.room or "")

    def _refuse_bare_cell(self) -> None:
        """Two numbers as `starts` are only taken for rooms if the file gave those ids itself."""
        names = [tidy(spot.room or "") for spot in self.file.starts]
        if len(names) == 2 and all(map(str.isdecimal, names)) and set(names) - self.given.keys():
            pair = f"[{', '.join(names)}]"
            raise InputError(
                f"starts: {pair} could be one cell or two rooms. Write [{pair}] for the cell, "
                "or name the rooms."
            )

    def _door(self, one: Position, other: Position) -> tuple[int, int]:
        a, b = self._spot(one), self._spot(other)
        if isinstance(a, Room) and isinstance(b, Room):
            if door := floorplan.door_between(self.grid, a.index, b.index):
                return door
            raise InputError(f"{a} and {b} share no wall. Place them side by side.")
        if isinstance(a, int) and isinstance(b, int):
            (ay, ax), (by, bx) = (divmod(cell, self.grid.shape[1]) for cell in (a, b))
            if abs(ax - bx) + abs(ay - by) == 1 and self.grid[ay, ax] != self.grid[by, bx]:
                return a, b
        raise InputError("give two rooms, or two cells side by side in different rooms.")

    def _furniture(self) -> list[Furniture]:
        pieces: list[Furniture] = []
        loose: dict[Room, list[int]] = defaultdict(list)
        for index, entry in enumerate(self.file.furniture):
            with located(f"furniture[{index}]"):
                cell = self._cell(*entry.at) if entry.at else OUTSIDE
                room = self._room(entry.room, cell)
            if cell == OUTSIDE:
                loose[room].append(index)
            traits = set(entry.traits)
            for trait, implied in (
                ("open", "closable"),
                ("closable", "container"),
                ("on", "switch"),
            ):
                if trait in traits and not self.file.verbatim:
                    traits.add(implied)  # type: ignore[arg-type]
            flags = dict.fromkeys(traits - {"open", "on"}, True)
            kind = self.spell(entry.kind)
            pieces.append(Furniture(index, self._id(entry), kind, room, cell, **flags))
        for room, indices in loose.items():
            cells = floorplan.along_walls(self.grid, room.index, len(indices))
            for index, cell in zip(indices, cells, strict=True):
                pieces[index] = replace(pieces[index], cell=cell)
        return pieces

    def _room(self, name: str | None, cell: int) -> Room:
        if cell == OUTSIDE:
            if name is None:
                raise InputError("it stands nowhere. Give its `room`, or its cell as `at`.")
            return self.room_names.one(name)
        room = self.rooms[self.grid.item(cell)]
        if name is not None and room not in self.room_names.all(name):
            raise InputError(f"its cell is in {room}, not in {name}. `at` counts across the house.")
        return room

    def _objects(
        self, house: House, site_names: Directory[Room | Furniture]
    ) -> tuple[list[Object], list[Place]]:
        with located("objects"):
            at_most(limits.MAX_OBJECTS, sum(entry.count for entry in self.file.objects), "objects")
        objects: list[Object] = []
        places: list[Place] = []
        for number, entry in enumerate(self.file.objects):
            with located(f"objects[{number}]"):
                if entry.id and entry.count > 1:
                    raise InputError(f"{entry.count} objects cannot share an id. Leave it out.")
                places += [self._place(entry, house, site_names)] * entry.count
            for _ in range(entry.count):
                kind = self.spell(entry.kind)
                objects.append(
                    Object(len(objects), self._id(entry), kind, entry.carrier, entry.heavy)
                )
        return objects, places

    def _place(
        self, entry: ObjectEntry, house: House, site_names: Directory[Room | Furniture]
    ) -> Place:
        name = entry.on or entry.inside
        if name is None or (entry.on and entry.inside):
            raise InputError("an object is in one place. Give either `on` or `in`.")
        if not site_names.matches(name):
            for other in (entry, *self.file.objects):
                if tidy(name) in (other.id, tidy(other.kind), f"{tidy(other.kind)} {other.id}"):
                    holder = "itself" if other is entry else "another object"
                    raise InputError(
                        f"{entry.kind} cannot start {'on' if entry.on else 'inside'} {holder}. "
                        "Name a piece of furniture or a room."
                    )
        return place_at(house, site_names.one(name), inside=entry.on is None)
