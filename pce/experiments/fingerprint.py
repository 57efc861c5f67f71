"""What shapes an arm's results, as a flat mapping that can be compared and shown."""

import gzip
import hashlib
import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from functools import cache
from importlib import resources
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from pydantic import BaseModel

from pce import behaviour
from pce.envs.errors import InputError
from pce.envs.formats import scenario_to_data
from pce.envs.parsing.documents import read_document
from pce.envs.parsing.fields import tidy
from pce.envs.parsing.python_files import FILES
from pce.envs.scenario import Scenario
from pce.envs.settings import dotted
from pce.envs.suites import OwnSuite, Suite
from pce.episodes.source import Source
from pce.episodes.team import Team
from pce.episodes.trace import shaping
from pce.experiments.config import names_a_file
from pce.experiments.loaded_files import LoadedFiles
from pce.experiments.local_imports import imported_by, sources_of
from pce.policy.registry import Group, claimants
from pce.prompts.templates import is_brief
from pce.settings import MemberSettings
from pce.storage.compatibility import (
    BEHAVIOUR,
    FILE,
    FILE_SETTINGS,
    RENAMINGS,
    SERVER,
    SWEPT,
    has_model,
)
from pce.storage.members import mark_name

_SAMPLES = 10  # seeds whose scenarios enter the digest of a suite
_GENERATED = (
    "__annotate",
    "__annotations_cache",
    "__firstlineno__",
    "__module__",
    "__pydantic",
    "__signature__",
)


def of_arm(team: Team, swept: Sequence[str], files: Mapping[str, bytes]) -> dict[str, Any]:
    """`team` is the arm before the sweep, so that values can be added to a sweep later."""
    shared = dotted(shaping(team.settings) | {"agents": {}})
    settings = {name: value for name, value in shared.items() if name not in swept}
    marks: dict[str, Any] = {SWEPT: sorted(swept), RENAMINGS: len(behaviour.RENAMED_VALUES)}
    for agent, member in enumerate(team.members):
        own = dotted(shaping(member.settings))
        settings |= {f"agents.{agent}.{k}": v for k, v in own.items() if v != shared.get(k)}
    for field, classes in (
        ("team", [member.policy for member in team.members]),
        ("comm", [member.strategy for member in team.members]),
    ):
        marks[field] = [cls.__name__ for cls in classes]
        for cls in dict.fromkeys(classes):
            name = f"source of {cls.__name__}"
            marks[name] = _digest([marks.get(name, ""), *_class_parts(cls, {})])
    for reader in dict.fromkeys(member.reader for member in team.members):
        if reader and not reader.__module__.startswith("pce."):
            marks[f"source of {reader.__name__}"] = _digest(_class_parts(reader, {}))
    marks |= {k: Path(v).name if names_a_file(k, v) else v for k, v in settings.items()}
    marks |= {FILE + Path(path).name: _digest([data]) for path, data in files.items()}
    asking = [m.settings.llm for m in team.members if m.settings.llm.model]
    if any(not llm.base_url and llm.cache != "replay" for llm in asking):
        marks[SERVER] = _digest([os.environ.get("OPENAI_BASE_URL", "").rstrip("/")])
    marks |= {BEHAVIOUR + k: v for k, v in behaviour_of(team, has_model(marks)).items()}
    homes = {base.__module__ for member in team.members for base in member.policy.__mro__}
    if "pce.rl.trained_policy" in homes and marks.get("channel.cost") not in (0, 1):
        marks[BEHAVIOUR + "trained"] = behaviour.VERSIONS["trained"]
    return dict(json.loads(json.dumps(marks, default=of_value)))


def of_members(
    team: Team, point: Mapping[str, Any], files: Mapping[str, bytes], loaded: LoadedFiles
) -> dict[str, Any]:
    """What `of_arm` cannot tell: which member has which file or swept value, at this point."""
    shared = dotted(shaping(team.settings) | {"agents": {}})
    settings = [dotted(shaping(member.settings) | {"agents": {}}) for member in team.members]
    # A swept value does not reach a member that has one of its own.
    varied = {k for own in settings for k, v in own.items() if v != shared.get(k)}
    varied |= {k for k in point if k.partition(".")[0] in MemberSettings.model_fields}
    marks: dict[str, Any] = {}
    for agent, (member, own) in enumerate(zip(team.members, settings, strict=True)):
        found = {k: own.get(k) for k in sorted(varied) if not names_a_file(k, own.get(k))}
        found |= {k: _digest([files[own[k]]]) for k in FILE_SETTINGS if own[k] in files}
        if (prior := own["belief.prior"]) in files and _has_untidy_names(Path(prior)):
            # The file is the same, but rows from before and after the correction must not mix.
            mark = f"{found['belief.prior']} (version 0.1.0 misread the names in this file)"
            found["belief.prior"] = marks[FILE + Path(prior).name] = mark
        for role in ("policy", "strategy"):
            cls = getattr(member, role)
            classes = {getattr(other, role) for other in team.members}
            if sum(other.__name__ == cls.__name__ for other in classes) > 1:
                found[f"{role} code"] = _digest(["", *_class_parts(cls, {})])
            if digests := loaded.of(cls, member.settings):
                found[f"{role} files"] = _digest(digests)
        marks |= {mark_name(agent, what, point): value for what, value in found.items()}
    return dict(json.loads(json.dumps(marks, default=of_value)))


def _has_untidy_names(prior: Path) -> bool:
    """Whether a name has decomposed accents or odd spaces, which version 0.1.0 misread."""
    document = read_document(prior)
    classes = document.get("classes") if isinstance(document, dict) else None
    if not isinstance(classes, dict):
        return False
    places = [name for weights in classes.values() if isinstance(weights, dict) for name in weights]
    return any(tidy(name) != name.strip().lower() for name in map(str, (*classes, *places)))


def behaviour_of(team: Team, with_model: bool) -> dict[str, int]:
    """The version of each part of pce that a team depends on."""
    names = {"rules", "mind", "prompts"} if with_model else {"rules", "mind"}
    for member in team.members:
        if with_model and not is_brief(member.settings.llm.prompts):
            names.add("full-prompts")
        if member.reader or member.settings.talk.speak == "words":
            names.add("words")
        parts: dict[Group, type] = {"policy": member.policy, "strategy": member.strategy}
        for group, cls in parts.items():
            ours = {name: points.get("pce-sim") for name, points in claimants(group).items()}
            known = {point.value: f"{group} {name}" for name, point in ours.items() if point}
            lineage = [known.get(f"{base.__module__}:{base.__name__}") for base in cls.__mro__]
            names |= {name for name in lineage if name in behaviour.VERSIONS}
            if lineage[0] not in behaviour.WITHOUT_SEARCH:
                names.add("search")
    return {name: behaviour.VERSIONS[name] for name in sorted(names)}


def of_houses(team: Team, source: Source) -> dict[str, int]:
    """The version of what behaves otherwise in a wide house, if the source has one."""
    if "policy mcts" not in behaviour_of(team, with_model=False):
        return {}
    if isinstance(source.suite, Suite):
        wide = max(source.suite.rooms) > behaviour.WIDE_HOUSE
    else:
        scenarios = source.scenarios or [source.scenario(0)]
        wide = any(len(scenario.house.rooms) > behaviour.WIDE_HOUSE for scenario in scenarios)
    return {BEHAVIOUR + "wide-search": behaviour.VERSIONS["wide-search"]} if wide else {}


def of_scenarios(scenarios: Iterable[Scenario]) -> str:
    """Without the owners of a shared goal, which shape a row only under `rules.goals=private`."""
    played = (replace(s, owners=()) if s.goals == "shared" else s for s in scenarios)
    return _digest(json.dumps(scenario_to_data(scenario)) for scenario in played)


def of_suite(suite: Suite | OwnSuite) -> str | None:
    """A user's suite is known by its settings or its code, and by its first scenarios.

    Those show a change in the data that it reads. A built-in suite has its version instead.
    """
    if isinstance(suite, Suite):
        return None
    maker, samples = suite.maker, []
    with suppress(InputError):  # it may have fewer, and a seed that is asked for will say so
        for seed in range(_SAMPLES):
            samples.append(json.dumps(scenario_to_data(suite.fresh(seed))))
    for seed, sample in enumerate(samples):
        if json.dumps(scenario_to_data(suite.fresh(seed))) != sample:
            raise InputError(
                f"suite {suite.name!r}: seed {seed} gave two different scenarios. Draw only from "
                "the seed, as with numpy.random.default_rng(seed)."
            )
    if type(maker) is Suite:
        # Without the defaults, so that a setting that pce gains later changes no digest.
        values = {f.name: v for f in fields(Suite) if (v := getattr(maker, f.name)) != f.default}
        return _digest([*samples, repr(values | {"description": ""})])
    code: list[str | bytes] = [*_class_parts(type(maker), {})]
    if suite.file:
        code += [suite.file[1], *imported_by(Path(suite.file[0]), suite.file[1])]
    return _digest([*samples, *code])


def of_owners(scenarios: Iterable[Scenario]) -> str:
    return _digest(json.dumps(scenario.owners) for scenario in scenarios)


def of_value(value: object) -> str:
    return _digest(_parts(value, {}))


@cache
def _stand_ins() -> dict[str, list[bytes]]:
    """The fixed bytes that stand for each of pce's own classes and functions in a digest.

    They are what version 0.1.0 hashed in that place, so that a user's unchanged code keeps the
    digest that it had there. The file never changes, and a name that it lacks adds nothing.
    """
    packed = resources.files("pce.experiments").joinpath("stand_ins.json.gz").read_bytes()
    data = json.loads(gzip.decompress(packed))
    texts = [text.encode("latin-1") for text in data["texts"]]
    return {name: [texts[n] for n in numbers] for name, numbers in data["names"].items()}


def _digest(parts: Iterable[str | bytes]) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode(errors="replace")
        total.update(data.replace(b"\r\n", b"\n") + b"\0")
    return total.hexdigest()[:16]


def _class_parts(cls: type, seen: dict[int, Any]) -> Iterator[str | bytes]:
    """The file of each user's class that `cls` is built on, and the local modules it imports.

    Where a class has no file, it is the class itself.
    """
    for base in cls.__mro__:
        home, module = base.__module__, sys.modules.get(base.__module__)
        if home in ("builtins", "abc", "typing"):
            continue
        if home.startswith("pce."):
            yield from _stand_ins().get(base.__qualname__, ())
            continue
        path = Path(getattr(module, "__file__", None) or "")
        named = getattr(module, base.__qualname__, None) is base
        # A script also holds the call to `compare`, which changes as episodes and arms are added.
        filed = home in FILES or (home != "__main__" and path.is_file())
        if filed:
            yield (source := FILES[home][1] if home in FILES else path.read_bytes())
            yield from imported_by(path, source)
        if not (filed and named):
            # What pydantic adds to a class holds addresses.
            own = {k: v for k, v in vars(base).items() if not k.startswith(_GENERATED)}
            if issubclass(base, BaseModel):
                own |= {k: (f.default, f.default_factory) for k, f in base.model_fields.items()}
            yield from _parts(own, seen)


def _parts(value: Any, seen: dict[int, Any]) -> Iterator[str | bytes]:
    """Code, and the data that it reaches, without line numbers or addresses."""
    if isinstance(value, type | FunctionType | dict | list):
        if id(value) in seen:
            return
        seen[id(value)] = value  # held, so that nothing else gets its id
    inner: Iterable[Any] = ()
    match value:
        case None | bool() | int() | float() | str() | bytes() | Path() | np.generic():
            yield repr(value)
        case np.ndarray():
            yield value.tobytes()
        case set() | frozenset():
            yield from sorted(_digest(_parts(item, dict(seen))) for item in value)
        case type():
            yield from _class_parts(value, seen)
        case ModuleType():
            yield from sources_of(value.__name__)
        case list() | tuple():
            inner = value
        case dict():
            inner = [item for item in value.items() if item[0] != "__slotnames__"]
        case CodeType():
            inner = value.co_code, value.co_consts, value.co_names
        case FunctionType() if str(value.__module__).startswith("pce."):
            yield from _stand_ins().get(value.__qualname__, [value.__qualname__])
        case FunctionType():
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            inner = [value.__code__, value.__defaults__, value.__kwdefaults__, *cells]
            if value.__module__ == "__main__":
                inner = [*inner, *(value.__globals__.get(n) for n in _names(value.__code__))]
        case staticmethod() | classmethod():
            inner = [value.__func__]
        case property():
            inner = [value.fget]
        case _:
            yield type(value).__name__
    for item in inner:
        yield from _parts(item, seen)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
