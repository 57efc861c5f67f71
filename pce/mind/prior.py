"""Where an agent expects things to be before it has seen anything."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pce.envs.errors import InputError, suggest
from pce.envs.goals import Placed
from pce.envs.parsing.fields import ByName, Integer, Number, Record, tidy
from pce.envs.scenario import Briefing, Object
from pce.envs.settings import validated
from pce.envs.suites.catalogue import usual_places
from pce.envs.suites.furnishing import usual_count, usual_furniture

NAMED_PRIORS = ("commonsense", "uniform")
_UNLISTED = 0.01  # the share of a user's prior that is left for surprises
_NEAR_MISS = 0.88  # of difflib's ratio: about one wrong letter
_ALREADY_THERE = 0.1  # a goal is seldom set for objects that are at their target


class PriorFile(Record):
    """For each class of object, the weight of each class of furniture, or of a room's floor."""

    version: Integer = Field(ge=1, le=1)
    classes: ByName[ByName[Annotated[Number, Field(ge=0, le=1e12)]]]


def read_prior(name: str) -> PriorFile:
    from pce.envs.parsing.documents import read_document

    if not Path(name).suffix and not Path(name).exists():
        raise InputError(
            f"belief.prior: {name!r} is no prior or file. {suggest(name, NAMED_PRIORS)}"
        )
    return validated(PriorFile, read_document(Path(name)), name)


def prior_for(briefing: Briefing, name: str) -> NDArray[np.float64]:
    """Objects by places. Every place but a hand has some chance, and each row sums to 1."""
    return Prior(name).table(briefing, briefing.objects)


class Prior:
    """A named prior, or a file's. In an unknown house it is asked again as the house grows."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._classes = {} if name in NAMED_PRIORS else read_prior(name).classes

    def table(self, briefing: Briefing, objects: Sequence[Object]) -> NDArray[np.float64]:
        house, unseen, unplaced = briefing.house, briefing.unseen, briefing.unplaced
        kinds = {kind: row for row, kind in enumerate(dict.fromkeys(o.kind for o in objects))}
        if self._name == "uniform":
            row = [float(bool(p.room) and p.furniture not in unplaced) for p in house.places]
            for room in unseen:
                usual = usual_furniture(room.kind)
                row[house.floor(room).index] += sum(n * sum(uses[:2]) for _, n, uses in usual)
            table = np.tile(row, (len(kinds), 1))
        else:
            table = usual_places(house, list(kinds), unseen, unplaced).copy()
        if self._name == "commonsense":
            for kind in {obj.kind for obj in objects if obj.heavy}:
                table[kinds[kind]] *= _UNLISTED
                floors = [house.floor(room).index for room in house.rooms]
                table[kinds[kind], floors] += 1 / len(floors)
            for predicate in briefing.goal:
                if isinstance(predicate, Placed) and predicate.kind in kinds:
                    table[kinds[predicate.kind], predicate.place.index] *= _ALREADY_THERE
        if self._classes and briefing.role.briefing != "rooms":
            _refuse_typos(self._name, self._classes, briefing)
        for kind, number in kinds.items() if self._classes else ():
            if (listed := _spread(briefing, self._classes.get(tidy(kind), {}))).any():
                table[number] = _UNLISTED * table[number] + (1 - _UNLISTED) * listed / listed.sum()
        table /= table.sum(axis=1, keepdims=True)
        return table[[kinds[obj.kind] for obj in objects]]


def _refuse_typos(file: str, classes: dict[str, dict[str, float]], briefing: Briefing) -> None:
    """One file serves many houses, so a class may be absent. A near miss is taken for a slip."""
    house = briefing.house
    present = {record.kind for record in briefing.objects}
    present |= {room.kind for room in house.rooms} | {piece.kind for piece in house.furniture}
    present = {*map(tidy, present)}
    for kind in (*classes, *(name for weights in classes.values() for name in weights)):
        if kind not in present and get_close_matches(kind, present, cutoff=_NEAR_MISS):
            raise InputError(f"{file}: classes: no {kind!r} is here. {suggest(kind, present)}")


def _spread(briefing: Briefing, weights: dict[str, float]) -> NDArray[np.float64]:
    """Share each class's weight among its pieces; a piece with an inside keeps things there."""
    house = briefing.house
    row = np.zeros(len(house.places))
    for kind, weight in weights.items():
        places = [house.floor(room) for room in house.rooms if tidy(room.kind) == kind]
        places += [
            house.inside(piece) if piece.container else house.on(piece)
            for piece in house.furniture
            if tidy(piece.kind) == kind
            and (piece.container or piece.surface)
            and piece not in briefing.unplaced
        ]
        places += [house.floor(room) for room in briefing.unseen if usual_count(room.kind, kind)]
        for place in places:
            row[place.index] += weight / len(places)
    return row
