"""Where an agent expects things to be before it has seen anything."""

from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pce.envs.errors import InputError, suggest
from pce.envs.goals import Placed
from pce.envs.house import MAX_AGENTS, House
from pce.envs.parsing.fields import ByName, Integer, Number, Record, tidy
from pce.envs.scenario import Briefing
from pce.envs.settings import validated
from pce.envs.suites.catalogue import usual_places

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
    house = briefing.house
    kinds = {kind: row for row, kind in enumerate(dict.fromkeys(o.kind for o in briefing.objects))}
    if name == "uniform":
        table = np.ones((len(kinds), len(house.places)))
        table[:, :MAX_AGENTS] = 0
    else:
        table = usual_places(house, list(kinds)).copy()
    if name == "commonsense":
        for predicate in briefing.goal:
            if isinstance(predicate, Placed):
                table[kinds[predicate.kind], predicate.place.index] *= _ALREADY_THERE
    elif name != "uniform":
        classes = read_prior(name).classes
        _refuse_typos(name, classes, briefing)
        for kind, row in kinds.items():
            if (listed := _spread(house, classes.get(tidy(kind), {}))).any():
                table[row] = _UNLISTED * table[row] + (1 - _UNLISTED) * listed / listed.sum()
    table /= table.sum(axis=1, keepdims=True)
    return table[[kinds[obj.kind] for obj in briefing.objects]]


def _refuse_typos(file: str, classes: dict[str, dict[str, float]], briefing: Briefing) -> None:
    """One file serves many houses, so a class may be absent. A near miss is taken for a slip."""
    house = briefing.house
    present = {record.kind for record in briefing.objects}
    present |= {room.kind for room in house.rooms} | {piece.kind for piece in house.furniture}
    present = {*map(tidy, present)}
    for kind in (*classes, *(name for weights in classes.values() for name in weights)):
        if kind not in present and get_close_matches(kind, present, cutoff=_NEAR_MISS):
            raise InputError(f"{file}: classes: no {kind!r} is here. {suggest(kind, present)}")


def _spread(house: House, weights: dict[str, float]) -> NDArray[np.float64]:
    """Share each class's weight among its pieces; a piece with an inside keeps things there."""
    row = np.zeros(len(house.places))
    for kind, weight in weights.items():
        places = [house.floor(room) for room in house.rooms if tidy(room.kind) == kind]
        places += [
            house.inside(piece) if piece.container else house.on(piece)
            for piece in house.furniture
            if tidy(piece.kind) == kind and (piece.container or piece.surface)
        ]
        for place in places:
            row[place.index] = weight / len(places)
    return row
