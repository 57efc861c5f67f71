"""A turn's notes as parts to show: trees, searches, plans, shortlists, and words for all else."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

Node = dict[str, Any]

_DEEPEST = 40


def parts(notes: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    """A plug-in may note anything under any name. What has not the usual shape stays plain text."""
    for note in notes:
        for name, value in note.items():
            if name == "tree" and _is_tree(value):
                yield {"name": name, "tree": value}
            elif name == "search" and _is_search(value):
                yield {"name": name, "options": value}
            elif name == "plans" and _is_plan(value):
                yield {"name": name, "plans": value}
            elif name == "entries" and _is_shortlist(value):
                yield {"name": name, "entries": value}
            else:
                yield {"name": name, "text": _words(name, value)}


def branches(node: Node) -> list[tuple[str, Node]]:
    """A node's children, each with the answer that leads to it."""
    if "assumption" in node:
        return [("yes", node.get("true", {})), ("no", node.get("false", {}))]
    return [("", choice) for choice in node.get("choices", ())]


def leaves(node: Node) -> list[Node]:
    return [leaf for _, child in branches(node) for leaf in leaves(child)] or [node]


def _is_tree(node: object, depth: int = 0) -> bool:
    if not isinstance(node, dict) or depth > _DEEPEST:
        return False
    if "assumption" in node or "choices" in node:
        sound = isinstance(node.get("assumption", ""), str)
        if not (sound and isinstance(node.get("choices", []), list) and branches(node)):
            return False
        return all(_is_tree(child, depth + 1) for _, child in branches(node))
    return isinstance(node.get("chosen"), bool) and _is_scored(node, "LGCU")


def _is_search(options: object) -> bool:
    if not (isinstance(options, list) and options):
        return False
    return all(_is_scored(option, ("visits", "value", "prior")) for option in options)


def _is_plan(node: object, depth: int = 0) -> bool:
    match node:
        case {"plan": str(), "reviews": list(reviews), "chosen": bool(), "revisions": list(below)}:
            return (
                depth <= _DEEPEST
                and _has_numbers(node, ("reward", "visits"))
                and all(isinstance(review, str) for review in reviews)
                and all(_is_plan(child, depth + 1) for child in below)
            )
    return False


def _is_shortlist(entries: object) -> bool:
    if not (isinstance(entries, list) and entries):
        return False
    return all(_is_scored(e, ("score",)) and isinstance(e.get("grade"), str) for e in entries)


def _is_scored(option: object, scores: Iterable[str]) -> bool:
    if not (isinstance(option, dict) and isinstance(option.get("do"), str)):
        return False
    return _has_numbers(option, scores)


def _has_numbers(record: Any, names: Iterable[str]) -> bool:
    return all(
        type(record.get(name)) in (int, float) and abs(record[name]) < 1e15 for name in names
    )


def _words(name: str, value: object) -> str:
    with suppress(TypeError, ValueError, OverflowError):
        match name, value:
            case "effort", {"level": level, "spent": spent, "unit": unit, "why": why, **more}:
                left = f", {more['left']:,.0f} left" if "left" in more else ""
                return f"{level}, {spent:,.0f} {unit}{left}: {why}"
            case "fallback", {"rule": rule, "kind": kind, "problem": problem}:
                return f"to {rule} ({kind}): {problem}"
            case "voi", {"say": say, "surplus": surplus}:
                return f"{surplus:+.2f} steps, net, for saying: {say}"
            case "prompt", {"tokens": tokens, "dropped": list(dropped), "over_limit": over}:
                size = f"cut to {tokens:,} tokens{', still over the limit' if over else ''}"
                return "\n".join([f"{size}. Facts dropped: {len(dropped)}", *dropped])
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
