"""The names that one agent knows, and the sites that a name can mean."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Literal, NamedTuple

from pce.envs.goals import Placed, Predicate
from pce.envs.house import Furniture, Place, Room, room_of
from pce.envs.scenario import Briefing, Object
from pce.envs.suites.catalogue import OBJECT_KINDS
from pce.envs.suites.furnishing import FURNISHINGS, usual_count
from pce.words.lexicon import HEADS, SYNONYMS

_LIKENESS = 0.85  # from which a misspelt word is taken for a name: "frige", but not "bridge"
_PLURALS = (("s", ""), ("es", ""), ("ves", "f"), ("ves", "fe"), ("ies", "y"))


class Name(NamedTuple):
    """The classes that a word can mean."""

    sort: Literal["object", "piece", "room"]
    kinds: tuple[str, ...]
    plural: bool = False


class NamedSite(NamedTuple):
    """A mention of a site, with all the records that fit it."""

    fits: tuple[Room | Furniture, ...]
    name: Name
    relation: str = ""  # "inside", "on" or "floor", if the words say
    room: Room | None = None  # that it was said to be in
    exact: bool = False  # named by its id
    every: bool = False  # all that fit are meant


class Names:
    """Built from a briefing and from the catalogue, which is the same for every house."""

    def __init__(self, briefing: Briefing, goal: Sequence[Predicate] = ()) -> None:
        self.briefing, house = briefing, briefing.house
        self.deliveries = [p for p in (*briefing.goal, *goal) if isinstance(p, Placed)]
        records: list[Object | Furniture | Room] = [*house.rooms, *house.furniture]
        self.by_id = {record.id: record for record in [*records, *briefing.objects]}
        self._own = {record.kind for record in self.by_id.values()}
        self._own |= {p.kind for p in self.deliveries}
        usual = (kind for pieces in FURNISHINGS.values() for kind in pieces)
        # The house's own names come last, and so win.
        self._names = _forms(Name("object", OBJECT_KINDS))
        self._names |= _forms(Name("piece", tuple(usual)))
        self._names |= _forms(Name("room", tuple(FURNISHINGS)))
        kinds = [obj.kind for obj in briefing.objects] + [p.kind for p in self.deliveries]
        for own in (
            Name("object", tuple(kinds)),
            Name("piece", tuple(piece.kind for piece in house.furniture)),
            Name("room", tuple(room.kind for room in house.rooms)),
        ):
            for form, name in _forms(own).items():
                usual_name = self._names.get(form, name)
                more = usual_name.kinds if usual_name.sort == name.sort else ()
                self._names[form] = name._replace(kinds=tuple(dict.fromkeys((*name.kinds, *more))))

    def name(self, words: Iterable[str]) -> Name | None:
        """What some words mean together, in the singular or the plural."""
        form = "".join(words)
        if name := self._names.get(form):
            return name
        for ending, stem in _PLURALS:
            if form.endswith(ending) and (name := self._names.get(form[: -len(ending)] + stem)):
                return name._replace(plural=True)
        return None

    def misspelt(self, word: str) -> Name | None:
        swaps = (word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(1, len(word) - 1))
        if name := next(filter(None, map(self.name, swaps)), None):
            return name
        alike = [form for form in self._names if form[0] == word[0]]
        close = get_close_matches(word, alike, 1, _LIKENESS) if len(word) > 3 else []
        if close:
            return self._names[close[0]]._replace(plural=word[-1] == "s" != close[0][-1])
        singular = self.misspelt(word[:-1]) if re.search("[^s]s$", word) else None
        return singular and singular._replace(plural=True)

    def kind_of(self, name: Name) -> str | None:
        """The one class of object that a name means in this house, or else for this goal."""
        wanted = {p.kind for p in self.deliveries}
        for among in (set(name.kinds), self._own, wanted):
            if len(kinds := among.intersection(name.kinds)) == 1:
                return kinds.pop()
        return None

    def only(self, kind: str) -> Object | None:
        """The object of a class, if the agent knows that there is just one."""
        objects = [obj for obj in self.briefing.objects if obj.kind == kind]
        return objects[0] if len(objects) == 1 and self.briefing.role.briefing != "rooms" else None

    def spot(self, name: Name) -> NamedSite:
        house = self.briefing.house
        records = house.rooms if name.sort == "room" else house.furniture
        return NamedSite(tuple(r for r in records if r.kind in name.kinds), name, every=name.plural)

    def within(self, spot: NamedSite, rooms: NamedSite) -> NamedSite:
        """A piece, of which it was said in which room it stands."""
        unplaced = self.briefing.unplaced if spot.exact else ()
        fits = tuple(p for p in spot.fits if room_of(p) in rooms.fits or p in unplaced)
        return spot._replace(fits=fits, room=rooms.fits[0] if len(rooms.fits) == 1 else None)  # type: ignore[arg-type]

    def records(self, spot: NamedSite, near: Room | None = None) -> Sequence[Room | Furniture]:
        """What a mention surely means, or nothing. The text was last about the room `near`."""
        fits = spot.fits
        if spot.exact:
            return fits
        if len(fits) > 1 and (there := tuple(r for r in fits if room_of(r) == near)):
            fits, spot = there, spot._replace(room=near)
        unseen = self.briefing.unseen & {spot.room} if spot.room else self.briefing.unseen
        if spot.name.sort == "piece" and any(
            usual_count(room.kind, kind) > sum(p.kind == kind and room_of(p) == room for p in fits)
            for room in unseen
            for kind in spot.name.kinds
        ):
            return ()  # it may be a piece that the agent has yet to see
        together = spot.every and len({(r.kind, room_of(r)) for r in fits}) == 1
        return fits if len(fits) == 1 or together else ()

    def sites(self, spot: NamedSite, near: Room | None = None) -> list[Place | Room]:
        found = (self.site(record, spot.relation) for record in self.records(spot, near))
        return [site for site in found if site]

    def site(self, record: Room | Furniture, relation: str = "") -> Place | Room | None:
        house = self.briefing.house
        if isinstance(record, Room):
            return house.floor(record) if relation == "floor" else record
        if record.container and relation != "on":
            return house.inside(record)
        if record.surface:  # people say "in the bookshelf", but "on the fridge" is not in it
            return house.on(record)
        return None


def _forms(name: Name) -> dict[str, Name]:
    """Each way to call some classes, as letters alone."""
    kinds: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for kind in dict.fromkeys(name.kinds):
        words = "".join(c if c.isalpha() else " " for c in kind.lower()).split() or [kind]
        letters = "".join(words)
        heads = (head for head in HEADS.split() if letters.endswith(head))
        singular = letters.removesuffix("s") if len(letters) > 4 else letters
        for form in (letters, singular, words[-1], *heads, *SYNONYMS.get(letters, "").split()):
            kinds[form][kind] = None
    return {form: Name(name.sort, tuple(found)) for form, found in kinds.items()}
