"""What a paper has to state about a table: what was run, and where that is not the standard."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import chain
from typing import Any

from pce import behaviour
from pce.envs.settings import dotted
from pce.reporting.columns import value_text
from pce.reporting.gain import OF_STRATEGIES
from pce.reporting.merge import Joined
from pce.settings import Settings
from pce.storage.compatibility import BEHAVIOUR, has_model
from pce.storage.results_reader import task_differences

TUNING_SEEDS = range(10_000, 100_000)


def paragraph(joined: Joined) -> str:
    """The versions, scenarios, n and settings, in sentences."""
    versions: dict[str, dict[str, None]] = {}
    for results, _ in joined.folders:
        for package, numbers in results.manifest["versions"].items():
            versions.setdefault(package, {}).update(dict.fromkeys(numbers.split(", ")))
    packages = [f"{name} {' or '.join(numbers)}" for name, numbers in versions.items()]
    what = (
        f" version {b['version']} of {b['name']}" if (b := joined.benchmark) else " the experiment"
    )
    sentences = [f"We ran{what} with {' and '.join(packages) or 'pce'}"]
    parts = joined.parts or [joined]
    sentences += [f"The scenarios came from {'; '.join(map(_source, parts))}"]

    tallies = [tally for part in parts for tally in part.tallies.values()]
    counts = _span(len(tally.scenarios) for tally in tallies)
    repeats = _span(chain(*(tally.repeats for tally in tallies)))
    size = f"Each arm played n = {counts} scenarios{' of each task' * bool(joined.parts)}"
    size += f" (seeds {_span(joined.seeds)})" if joined.seeds else ""
    sentences += [size + (", once each" if repeats == "1" else f", {repeats} times each")]

    arms = {arm: tally for (_, arm), tally in joined.tallies.items() or parts[0].tallies.items()}
    changed = {arm: _changed(joined.fingerprints[arm], _defaults()) for arm in arms}
    first, *others = changed.values()
    shared = {k: v for k, v in first.items() if all(k in o and o[k] == v for o in others)}
    described = []
    for arm, tally in arms.items():
        own = {k: v for k, v in changed[arm].items() if k not in shared}
        team = f"{','.join(tally.team)} with {','.join(dict.fromkeys(tally.comm))}"
        described.append(f"{arm} ({', '.join([team, *_assigned(own)])})")
    sentences += [f"The arms were {'; '.join(described)}"]
    sentences += [f"All had {', '.join(_assigned(shared))}"] * bool(shared)
    sentences += [f"The sweep was over {', '.join(_assigned(joined.sweep))}"] * bool(joined.sweep)
    sentences += ["Every other setting had its default"]
    marks = {
        f"{name.removeprefix(BEHAVIOUR)} {number}": None
        for arm in arms
        for name, number in joined.fingerprints[arm].items()
        if name.startswith(BEHAVIOUR)
    }
    sentences += [f"The behaviour versions were {', '.join(sorted(marks))}"] * bool(marks)
    sentences += ["A failure counts at the step limit, and differences are paired by scenario"]
    sentences += ["Intervals are 95%: Student's t for a mean, and Fieller's for a ratio of means"]
    return ". ".join(sentences) + "."


def departures(joined: Joined) -> list[str]:
    """Each way in which these results are not those of the standard run of their benchmark."""
    if not (standard := joined.benchmark):
        return []
    found = [*_other_tasks(joined, standard["tasks"]), *_other_seeds(joined, standard)]
    expected = _defaults() | standard["set"]
    size = len(standard["team"])
    for part in joined.parts or [joined]:
        for (_, arm), tally in part.tallies.items():
            seats = range(part.task["set"].get("team_size", size))
            if tally.team != [standard["team"][seat % size] for seat in seats]:
                policies = ",".join(dict.fromkeys(tally.team))
                found.append(f"a team is not {','.join(standard['team'])} (it has {policies})")
            # The settings of a strategy are part of what is being scored.
            changed = _changed(joined.fingerprints[arm], expected)
            found += _assigned({k: v for k, v in changed.items() if not _of_a_strategy(k)})
    found += [f"{name} is swept" for name in joined.sweep if not _of_a_strategy(name)]
    return list(dict.fromkeys(found))


def _other_tasks(joined: Joined, tasks: Mapping[str, Any]) -> Iterator[str]:
    played = {part.source: part.task for part in joined.parts or [joined]}
    if lacking := [name for name in tasks if name not in played]:
        yield f"it lacks {', '.join(lacking)}"
    for name, task in played.items():
        if name not in tasks:
            yield f"it adds {name}"
        else:
            yield from (f"in {name}, {change}" for change in task_differences(tasks[name], task))


def _other_seeds(joined: Joined, standard: Mapping[str, Any]) -> Iterator[str]:
    seeds = range(standard["seed"], standard["seed"] + standard["episodes"])
    parts = joined.parts or [joined]
    keys = {key for part in parts for key in part.tallies}
    tallies = [part.tallies.get(key) for part in parts for key in keys]
    counts = {len(tally.scenarios) if tally else 0 for tally in tallies}
    if counts != {len(seeds)}:
        yield f"n is {_span(counts)}, not {len(seeds)}"
    if any(seed not in seeds for seed in joined.seeds):
        tuning = ", which are for tuning" * all(seed in TUNING_SEEDS for seed in joined.seeds)
        yield f"the seeds are {_span(joined.seeds)}{tuning}, not {_span(seeds)}"
    repeats = {count for tally in tallies if tally for count in tally.repeats}
    if repeats != {standard["repeats"]}:
        yield f"repeats is {_span(repeats)}, not {standard['repeats']}"


def _of_a_strategy(setting: str) -> bool:
    own = setting.split(".", 2)[2] if setting.startswith("agents.") else setting
    return own.startswith((*OF_STRATEGIES, "plugins.", "llm."))


def _source(part: Joined) -> str:
    source, settings = part.task["source"], _assigned(part.task["set"])
    if not source["suite"]:
        return f"{part.source} (digest {source['digest']})"
    facts = [f"version {source['suite_version']} of the suite {source['suite']}", *settings]
    facts += [f"digest {source['digest']}"] * bool(source["digest"])
    if part.source == source["suite"] and len(facts) == 1:
        return facts[0]
    return f"{part.source} ({', '.join(facts)})"


@cache
def _defaults() -> dict[str, Any]:
    return dotted(json.loads(Settings().model_dump_json()))


def _changed(marks: Mapping[str, Any], usual: Mapping[str, Any]) -> dict[str, Any]:
    """The settings in a fingerprint that do not have their usual values."""
    unread = () if has_model(marks) else behaviour.ONLY_WITH_A_MODEL
    return {
        name: value
        for name, value in marks.items()
        if (value != usual[name] if name in usual else name.startswith(("agents.", "plugins.")))
        if not name.endswith(("llm.base_url", *unread))  # an address may be private
    }


def _assigned(settings: Mapping[str, Any]) -> list[str]:
    return [f"{name} = {value_text(value)}" for name, value in settings.items()]


def _span(numbers: Iterable[float]) -> str:
    values = [int(number) for number in numbers]
    return " to ".join(map(str, dict.fromkeys([min(values), max(values)])))
