"""The house as it is known to an agent who was told only its rooms.

Such an agent has a `House` and a list of objects of its own, which grow as it sees and hears.
Its records have the true ids, but indexes that count in the order of learning, since a true index
would tell how much there is elsewhere. The world translates all that goes in and out.
"""

import re
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from pce.envs.house import Furniture, House, Place, Room
from pce.envs.messages import Furnished, Heard, Message, Text, named
from pce.envs.scenario import Briefing, Object, Scenario
from pce.envs.sight import Observation, View
from pce.envs.suites.furnishing import usual_count

T = TypeVar("T")
Record = Object | Place | Furniture

_NO_INDEX = -1  # of a record that the agent cannot know, which the rules then refuse
_NAME = re.compile(r"([^\W\d_]+)(?:\W|_|id){0,6}?(\d{1,9})(?!\d)")  # "plate 41", "<plate> (41)"


class Chart:
    """One agent's own records, and the true ones that they stand for."""

    def __init__(self, scenario: Scenario) -> None:
        self._truth = true = scenario.house
        self.house = House(true.grid.copy(), true.rooms, true.doors, ())
        self.objects: tuple[Object, ...] = ()
        #: The rooms whose furniture it does not know.
        self.unseen = frozenset(true.rooms)
        self._entered: set[Room] = set()
        # By id, in the order of learning. These records are the true ones.
        self._pieces: dict[int, Furniture] = {}
        self._objects: dict[int, Object] = {}
        self._located: set[int] = set()
        self._own: dict[Record, Record] = {}  # by the true record
        self._views: dict[int, tuple[View, View]] = {}  # by observer: a true view, and its own
        self._stale = False

    def briefing(self, last: Briefing) -> Briefing:
        """The agent's last briefing, with all that it has learnt since."""
        return replace(
            last,
            house=self.house,
            objects=self.objects,
            channel=copy(last.channel),
            goal=self.own(self.true(last.goal)),
            unseen=self.unseen,
            unplaced=frozenset(p for p in self.house.furniture if p.id not in self._located),
        )

    def placed_in(self, value: object) -> frozenset[int]:
        """The ids of the pieces in `value` whose places it knows, and so can pass on."""
        return frozenset(piece.id for piece in pieces_in(value)) & self._located

    def learn(self, value: object, placed: Iterable[int] = ()) -> None:
        """Take in the records that `value` names, and where the pieces with these ids stand."""
        before = len(self._pieces), len(self._located)
        for piece in pieces_in(value):
            self._pieces.setdefault(piece.id, piece)
        self._located.update(placed)
        self._stale |= before != (len(self._pieces), len(self._located))
        for obj in named(value):
            if isinstance(obj, Object) and obj.id not in self._objects:
                self._objects[obj.id] = obj
                self._own[obj] = own = replace(obj, index=len(self.objects))
                self.objects += (own,)

    def hear(self, heard: Heard, placed: frozenset[int], worded: tuple[object, ...] = ()) -> None:
        """`worded` holds the records that the message names in its free text."""
        self.learn((heard.message, worded), placed)
        for claim in heard.message.claims:
            if isinstance(claim, Furnished) and claim.room in self.unseen:
                self.unseen, self._stale = self.unseen - {claim.room}, True

    def see(self, look: Observation) -> None:
        for room in look.view.rooms:
            if room not in self._entered:
                self._entered.add(room)
                pieces = tuple(self._truth.furniture_in[room.index])
                self.learn(pieces, [piece.id for piece in pieces])
                self.unseen, self._stale = self.unseen - {room}, True
        if self._views.get(look.me.agent, (None,))[0] is not look.view:
            self.learn(tuple(obj for obj, _ in look.view.objects))
        for body in look.partners:
            self.learn((*body.carried, body.grip))

    def redraw(self) -> None:
        """Bring `house` up to date with what was learnt."""
        if not self._stale:
            return
        true, furniture = self._truth, []
        for index, piece in enumerate(self._pieces.values()):
            room = piece.room if piece.id in self._located else self._guess(piece)
            cell = piece.cell if piece.id in self._located else true.floor(room).cell
            furniture.append(replace(piece, index=index, room=room, cell=cell))
        self.house = house = House(true.grid, true.rooms, true.doors, furniture).copy()
        for piece, own in zip(self._pieces.values(), furniture, strict=True):
            self._own[piece] = own
            if piece.surface:
                self._own[true.on(piece)] = house.on(own)
            if piece.container:
                self._own[true.inside(piece)] = house.inside(own)
        self._views, self._stale = {}, False

    def own(self, value: T) -> T:
        """A value with its true records replaced by the agent's, all of which it has learnt."""
        return cast(T, _mapped(value, lambda record: self._own.get(record, record)))

    def knows(self, record: Record) -> bool:
        return record in self._own or (isinstance(record, Place) and not record.furniture)

    def true(self, value: T) -> T:
        """A value with the agent's records replaced by the true ones."""
        return cast(T, _mapped(value, self._true))

    def observation(self, look: Observation) -> Observation:
        seen, view = self._views.get(look.me.agent, (None, look.view))
        if seen is not look.view:
            own = self.own(look.view)
            self._views[look.me.agent] = look.view, (view := own)
        return look._replace(
            me=self.own(look.me),
            partners=self.own(look.partners),
            view=view,
            messages=self.own(look.messages),
            pooled=tuple(map(self.observation, look.pooled)),
        )

    def _true(self, record: Record) -> Record:
        if isinstance(record, Place):
            if not record.furniture:
                return record
            piece, truth = self._pieces.get(record.id), self._truth
            if piece and record.relation == "on" and piece.surface:
                return truth.on(piece)
            if piece and record.relation == "inside" and piece.container:
                return truth.inside(piece)
        elif true := (self._objects if isinstance(record, Object) else self._pieces).get(record.id):
            return true
        return replace(record, index=_NO_INDEX)

    def _guess(self, piece: Furniture) -> Room:
        """The room that usually has the most such pieces, among those where it may still be."""
        rooms = [room for room in self._truth.rooms if room not in self._entered]
        return max(
            rooms, key=lambda room: (room in self.unseen, usual_count(room.kind, piece.kind))
        )


def named_in_text(message: Message, scenario: Scenario) -> tuple[Object | Furniture, ...]:
    """The objects and pieces that free text names by id, after their class or its last word."""
    text = " ".join(claim.text for claim in message.claims if isinstance(claim, Text)).lower()
    if not (names := _NAME.findall(text)):
        return ()
    records: list[Object | Furniture] = [*scenario.objects, *scenario.house.furniture]
    by_id = {record.id: record for record in records}
    found = ((word, by_id.get(int(number))) for word, number in names)
    return tuple(record for word, record in found if record and record.kind.endswith(word))


def pieces_in(value: object) -> list[Furniture]:
    records = (r.furniture if isinstance(r, Place) else r for r in named(value))
    return [record for record in records if isinstance(record, Furniture)]


def _mapped(value: Any, change: Callable[[Record], Record]) -> Any:
    if isinstance(value, Record):
        return change(value)
    if isinstance(value, tuple | frozenset):
        items = [_mapped(item, change) for item in value]
        return value._make(items) if hasattr(value, "_make") else type(value)(items)
    if is_dataclass(value) and not isinstance(value, Room | type):
        return type(value)(*(_mapped(getattr(value, f.name), change) for f in fields(value)))
    return value
