"""From a `Scenario` to the data and the text of our own scenario file."""

import json
from dataclasses import asdict
from string import ascii_letters
from typing import Any

import yaml

from pce.envs.abilities import USUAL, Abilities
from pce.envs.formats.native.goal_text import write_owners, write_predicate
from pce.envs.formats.native.references import Directory, sites
from pce.envs.formats.native.schema import VERSION
from pce.envs.goals import GoalFamily
from pce.envs.house import Furniture, House, Room
from pce.envs.parsing.fields import tidy
from pce.envs.parsing.yaml import Dumper
from pce.envs.scenario import Scenario

_LETTERS = ascii_letters + "".join(map(chr, range(0x100, 0x250)))  # then Latin, with accents
_DEFAULTS = {"starts": [], "known": [], "max_steps": 250, "miss_rate": 0, "measure": "steps"}


def scenario_to_data(scenario: Scenario) -> dict[str, Any]:
    """Plain JSON data, from which `scenario_from_data` builds the very same scenario."""
    house, letters = scenario.house, _letters(scenario.house)
    names = sites(house)
    object_names = Directory("object", scenario.objects)

    def xy(cell: int) -> list[int]:
        return list(house.xy(int(cell)))

    objects = [
        {
            "class": obj.kind,
            "id": int(obj.id),
            "in" if place.relation == "inside" else "on": names.name(site),
            **({"carrier": True} if obj.carrier else {}),
            **({"heavy": True} if obj.heavy else {}),
        }
        for obj, place in zip(scenario.objects, scenario.places, strict=True)
        if (site := place.furniture or place.room)
    ]
    owners = scenario.owners
    if len(owners) != len(scenario.goal):  # it has none, or those of a goal that was replaced
        owners = (None,) * len(scenario.goal)
    team = {
        "goals": scenario.goals if any(owners) or scenario.goals == "private" else None,
        "family": scenario.family and _family(scenario.family),
        "briefing": list(scenario.briefing) or None,
        "abilities": list(map(_abilities, scenario.abilities)) or None,
    }
    # The oldest version that can hold it, since stored results know a scenario by this data.
    newer = any(team.values()) or any(obj.heavy for obj in scenario.objects)
    data = {
        "version": VERSION if newer else 1,
        "name": scenario.name or None,
        "task": scenario.task or None,
        "verbatim": _is_untidy(scenario) or None,
        "goal": [
            write_predicate(predicate, names) + write_owners(agents)
            for predicate, agents in zip(scenario.goal, owners, strict=True)
        ],
        **team,
        "starts": [names.name(s) if isinstance(s, Room) else xy(s) for s in scenario.starts],
        "known": [[object_names.name(obj) for obj in told] for told in scenario.known],
        "max_steps": int(scenario.max_steps),
        "miss_rate": float(scenario.miss_rate),
        "measure": scenario.measure,
        "plan": ["".join((letters + ".")[room] for room in row) for row in house.grid.tolist()],
        "rooms": [
            {"class": room.kind, "id": int(room.id), "letter": letters[room.index]}
            for room in house.rooms
        ],
        "doors": [[xy(a), xy(b)] for a, b in house.doors],
        "furniture": [
            {"class": p.kind, "id": int(p.id), "at": xy(p.cell), "is": _traits(scenario, p)}
            for p in house.furniture
        ],
        "objects": objects,
    }
    return {key: value for key, value in data.items() if value != _DEFAULTS.get(key)}


def _abilities(own: Abilities) -> dict[str, Any]:
    unusual = {name: v for name, v in asdict(own).items() if v != getattr(USUAL, name)}
    # Through JSON, so that a tuple becomes a list, and numpy's numbers plain ones.
    return dict(json.loads(json.dumps(unusual, default=lambda number: number.item())))


def _family(family: GoalFamily) -> dict[str, Any]:
    tasks = [
        {"name": t.name, "classes": list(t.kinds), "on" if t.relation == "on" else "in": t.target}
        for t in family.tasks
    ]
    sizes = {"objects": list(map(int, family.objects)), "classes": list(map(int, family.classes))}
    return {"tasks": tasks, **sizes}


def _letters(house: House) -> str:
    """One letter for each room: from its class, where that is still free."""
    letters = ""
    for room in house.rooms:
        choices = room.kind.lower() + _LETTERS
        letters += next(c for c in choices if c in _LETTERS and c not in letters)
    return letters


def _traits(scenario: Scenario, piece: Furniture) -> list[str]:
    traits = {
        "surface": piece.surface,
        "container": piece.container,
        "closable": piece.closable,
        "open": piece in scenario.opened,
        "switch": piece.switch,
        "on": piece in scenario.switched_on,
        "seat": piece.seat,
    }
    return [trait for trait, present in traits.items() if present]


def _is_untidy(scenario: Scenario) -> bool:
    """Whether reading would respell a name, imply a trait or suspect a slip, if not verbatim."""
    house = scenario.house
    kinds = {
        thing.kind
        for things in (house.rooms, house.furniture, scenario.objects)
        for thing in things
    }
    for task in scenario.family.tasks if scenario.family else ():
        kinds |= {task.name, task.target, *task.kinds}
    doors = {piece.kind for piece in house.furniture if piece.closable}
    return (
        not scenario.name
        or (scenario.goals == "private" and not any(scenario.owners))
        or any({*a.opens} - doors for a in scenario.abilities if not isinstance(a.opens, bool))
        or any(tidy(name) != name for name in (scenario.name, scenario.task, *kinds))
        or any(piece.closable and not piece.container for piece in house.furniture)
        or any(not piece.closable for piece in scenario.opened)
        or any(not piece.switch for piece in scenario.switched_on)
    )


def to_yaml(data: dict[str, Any]) -> str:
    """The data as a person would type it: the plan as a drawing, and one entry to a line."""
    lines = []
    for key, value in data.items():
        if key == "plan":
            lines += ["plan: |", *(f"  {row}" for row in value)]
        elif key == "family":
            lines += ["family:", *(f"  {line}" for line in to_yaml(value).splitlines())]
        elif isinstance(value, list) and value and not isinstance(value[0], int):
            lines += [f"{key}:", *(f"  - {_inline(item, key == 'goal')}" for item in value)]
        else:
            lines.append(f"{key}: {_inline(value)}")
    return "\n".join(lines) + "\n"


def _inline(value: object, in_block: bool = False) -> str:
    text = yaml.dump(
        [value],
        Dumper=Dumper,
        default_flow_style=not in_block,
        sort_keys=False,
        allow_unicode=True,
        width=1 << 20,
    ).rstrip()
    return text[2:] if in_block else text[1:-1]
