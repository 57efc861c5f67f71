"""Files of simulators that pce does not read, recognised so that the refusal can name them."""

import re
from typing import Any

#: A format is known by fields that all stand in the record, or all in the first entry of a list.
_MARKS = (
    ("a ProcTHOR (AI2-THOR) house", "rooms", {"floorPolygon"}),
    ("a ProcTHOR (AI2-THOR) house", "rooms", {"roomType"}),
    ("a ProcTHOR (AI2-THOR) house", "", {"proceduralParameters"}),
    ("a ProcTHOR (AI2-THOR) house", "", {"rooms", "walls", "metadata"}),
    ("an AI2-THOR scene", "objects", {"objectId", "objectType"}),
    ("an ALFRED trajectory", "", {"pddl_params"}),
    ("a Habitat or PARTNR dataset", "episodes", {"episode_id", "scene_id"}),
    ("a Habitat or PARTNR episode", "", {"episode_id", "scene_id"}),
    ("a Habitat scene", "", {"stage_instance"}),
    ("a ThreeDWorld (TDW-MAT) task", "", {"scene", "layout"}),
)
_PDDL = re.compile(r"\(\s*define\s*\(\s*(problem|domain)\b", re.IGNORECASE)


def other_format(item: object) -> str | None:
    """What to call a record of another simulator, or None."""
    if isinstance(item, str) and _PDDL.search(item, 0, 10_000):
        return "a PDDL or BDDL (BEHAVIOR) task"
    if isinstance(item, dict):
        for name, field, marks in _MARKS:
            entries: Any = item.get(field) if field else [item]
            first = entries[0] if isinstance(entries, list) and entries else None
            if isinstance(first, dict) and marks <= first.keys():
                return name
    return None
