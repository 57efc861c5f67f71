"""YAML, with the plain values of YAML 1.2: `on` and `no` are words, and `1e-3` is a number."""

import re
from typing import TYPE_CHECKING, Any

import yaml

from pce.envs.errors import InputError
from pce.envs.parsing.limits import MAX_DEPTH, MAX_YAML_BYTES, MAX_YAML_VALUES, at_most

if TYPE_CHECKING or not yaml.__with_libyaml__:
    from yaml import SafeDumper, SafeLoader
else:
    from yaml import CSafeDumper as SafeDumper
    from yaml import CSafeLoader as SafeLoader

_TAG = "tag:yaml.org,2002:"
_PLAIN = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9]+",
    "float": r"[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|\.inf)|\.nan",
    "merge": r"<<",
}
_RESOLVERS: dict[Any, Any] = {
    None: [(_TAG + tag, re.compile(f"(?:{pattern})\\Z")) for tag, pattern in _PLAIN.items()]
}


class _Loader(SafeLoader):
    yaml_implicit_resolvers = _RESOLVERS


class Dumper(SafeDumper):
    """Quotes just the text that `read_yaml` would take for something else."""

    yaml_implicit_resolvers = _RESOLVERS


_Loader.add_constructor(_TAG + "int", lambda _, node: int(node.value))  # 010 is ten


def read_yaml(text: str) -> object:
    at_most(MAX_YAML_BYTES, len(text), "characters of YAML")
    try:
        _survey(text)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        where = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        cause = " ".join(filter(None, (error.problem, error.context)))[:200]
        if mark and text[mark.index : mark.index + 1] == "\t":
            raise InputError(f"{where}YAML allows no tab here. Indent with spaces.") from None
        raise InputError(
            f"{where}this is not valid YAML: {cause}. Check the indents, brackets and quotes."
        ) from None
    except InputError:
        raise
    except (yaml.YAMLError, ValueError, LookupError, TypeError, AttributeError):
        # PyYAML lets these out for control characters, and for values that do not fit their tag.
        raise InputError("it holds a character or a value that YAML cannot read.") from None


def _survey(text: str) -> None:
    """Refuse repeated keys, deep nesting and swelling aliases, before anything is built."""
    values = 0
    sizes: dict[str | None, int] = {}  # by anchor
    # For each unfinished collection: its first event, the values before it, and its children.
    stack: list[tuple[Any, int, list[Any]]] = [(None, 0, [])]
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionEndEvent):
            start, before, children = stack.pop()
            sizes[start.anchor] = values - before
            if isinstance(start, yaml.MappingStartEvent):
                _refuse_repeats(children[::2])
        elif isinstance(event, yaml.NodeEvent):
            stack[-1][2].append(event)
            if isinstance(event, yaml.CollectionStartEvent):
                stack.append((event, values, []))
                sizes[event.anchor] = MAX_YAML_VALUES  # an alias to it from within is endless
            values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
            at_most(MAX_DEPTH, len(stack) - 1, "or more levels of nesting")
            at_most(MAX_YAML_VALUES, values, "or more values, with aliases written out")


def _refuse_repeats(keys: list[Any]) -> None:
    seen = set()
    for key in keys:
        line = f"line {key.start_mark.line + 1}"
        if not isinstance(key, yaml.ScalarEvent):
            raise InputError(f"{line}: a key should be a name or a number.")
        name = re.sub(r"^\+?0*(?=\d+$)", "", key.value) if key.value[:1] in "+0" else key.value
        if name in seen:
            raise InputError(f"{line}: the key {key.value[:60]!r} is given twice. Keep one.")
        seen.add(name)
