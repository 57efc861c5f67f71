"""How a file refers to a room, a piece or an object: by class, by id, or by both."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from pce.envs.errors import InputError, suggest
from pce.envs.house import Furniture, House, Place, Room
from pce.envs.parsing.fields import tidy
from pce.envs.scenario import Object

Thing = TypeVar("Thing", bound=Room | Furniture | Object)


class Directory(Generic[Thing]):
    """Finds things by `fridge`, `12` or `fridge 12`. `labels` holds the ids given as words."""

    def __init__(self, noun: str, things: Iterable[Thing], labels: Mapping[int, str] = {}) -> None:
        self._noun = noun
        self._ids: dict[str, Thing] = {}
        self._names: dict[str, list[Thing]] = defaultdict(list)
        for thing in things:
            kind, label = tidy(thing.kind), labels.get(thing.id)
            self._ids[str(thing.id)] = thing
            for name in {
                kind,
                f"{kind} {thing.id}",
                *([label, f"{kind} {label}"] if label else []),
            }:
                self._names[name].append(thing)

    def matches(self, name: str) -> list[Thing]:
        name = tidy(name)
        return [self._ids[name]] if name in self._ids else self._names.get(name, [])

    def all(self, name: str) -> list[Thing]:
        if found := self.matches(name):
            return found
        numbered = name.rstrip()[-1:].isdigit()
        choices = [known for known in self._names if known[-1].isdigit() == numbered]
        hint = suggest(name, choices[:1000])
        raise InputError(f"no {self._noun} is called {name.strip()!r}. {hint}")

    def one(self, name: str) -> Thing:
        first, *others = self.all(name)
        if others:
            raise InputError(
                f"{name!r} could be {first} or {others[0]}. Give them ids, and name one by its id."
            )
        return first

    def name(self, thing: Thing) -> str:
        """A name that finds this thing alone, and can stand in a goal."""
        clear = self.matches(str(thing)) == [thing] and "," not in thing.kind
        return tidy(str(thing)) if clear else str(thing.id)


def sites(house: House, labels: Mapping[int, str] = {}) -> Directory[Room | Furniture]:
    return Directory("room or furniture", (*house.rooms, *house.furniture), labels)


def place_at(house: House, site: Room | Furniture, inside: bool) -> Place:
    """The inside or the top of a piece. In or on a room is its floor."""
    if isinstance(site, Room):
        return house.floor(site)
    if inside and not site.container:
        raise InputError(f"{site} is not a container. Make it one, or put things on it.")
    if not inside and not site.surface:
        raise InputError(f"{site} is not a surface. Make it one, or put things inside it.")
    return house.inside(site) if inside else house.on(site)
