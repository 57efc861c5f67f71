"""Scores the rule reader on labelled messages. The corpus's README.md explains the labels."""

import json
import sys
from functools import cache
from pathlib import Path

from pce.envs import World
from pce.envs.formats import load_scenarios
from pce.envs.house import Place, Room
from pce.words.grammar import statements
from pce.words.names import Names

CORPUS = Path(__file__).parents[1] / "pce" / "words" / "corpus"


@cache
def house():
    return load_scenarios(CORPUS / "house.yaml").scenarios[0]


@cache
def names():
    return Names(World(house()).briefing(0))


def labels_for(said):
    """The labels that a statement amounts to, of which any one may be the labeller's choice."""
    kind, obj = (said.thing.kind, said.thing.object) if said.thing else (None, None)
    number, site = obj and obj.id, said.site and said.site.id
    match said.act:
        case "at" if said.skill == "put":
            return [["done", kind, number, site], ["at", kind, number, site]]
        case "at" if isinstance(said.site, Place) and said.site.relation == "hand":
            return [["holding", kind, number]]
        case "at" if not isinstance(said.site, Room) and said.site.furniture:
            return [["at", kind, number, site], ["done", kind, number, site]]
        case "done" if kind:
            return [["done", kind, number, site]]
        case "empty" if not said.others:
            return [["empty", site]]
        case "need" if kind:
            return [["need", count, kind, site] for count in (said.thing.count, None)]
        case "will" if said.skill in ("find", "grab", "put"):
            return [["intent", said.skill.replace("put", "deliver"), number or kind or site]]
    others = [other.kind for other in said.others]
    return [[said.act, said.skill, number or kind, site, *others]]


def score(file):
    """The labelled facts that were found and missed, the wrong readings, and how many were read."""
    found, missed, wrong, total = [], [], [], 0
    further = json.loads((CORPUS / "further.json").read_text("utf-8"))
    for line in (CORPUS / file).read_text("utf-8").splitlines():
        text, facts = (json.loads(line)[field] for field in ("text", "facts"))
        read = [labels_for(said) for said in statements(text, 1, names())]
        right = facts + further.get(text, [])
        for fact in facts:
            (found if any(fact in labels for labels in read) else missed).append((text, fact))
        wrong += [(text, ls[0]) for ls in read if not any(label in right for label in ls)]
        total += len(read)
    return found, missed, wrong, total


if __name__ == "__main__":
    found, missed, wrong, read = score(Path(sys.argv[1]).absolute())
    print(*wrong, sep="\n")
    print(f"found {len(found)} of {len(found) + len(missed)} facts; {len(wrong)} of {read} wrong")
