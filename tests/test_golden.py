"""Behaviour changes only together with its version, by which stored results are resumed.

Each file in golden/ is a playthrough, and its first line gives the versions that it depends on.
`PCE_PIN=1 pytest tests/test_golden.py` writes a file that is missing, or one of whose versions has
been raised. It never writes any other.
"""

import json
import os
from difflib import unified_diff
from pathlib import Path

import playthroughs
import pytest

from pce import behaviour
from pce.envs import SUITES, Open, Wait, world
from pce.episodes.team import Team
from pce.experiments.fingerprint import behaviour_of
from pce.policy.registry import registered
from pce.settings import Settings

GOLDEN = Path(__file__).with_name("golden")
PIN = "Run `PCE_PIN=1 pytest tests/test_golden.py`, and commit tests/golden."
BUILT_IN = [
    f"{group} {name}"
    for group in ("policy", "strategy")
    for name, point in registered(group).items()
    if point.dist.name == "pce-sim"
]
CASES = ["mind", "search", "prompts", "full-prompts", "words", *BUILT_IN]
CASES += [f"{kind} {name}" for kind in ("suite", "rules") for name in SUITES]


def play(case):
    """The versions that a case depends on, and its lines."""

    def of_team(policy, strategy, with_model=False, prompts="brief"):
        model = {"llm.model": "scripted", "llm.prompts": prompts}
        team = Team.of(policy, strategy, model if with_model else {})
        return behaviour_of(team, with_model)

    def own(*names):
        return {name: behaviour.VERSIONS[name] for name in names}

    suites = [name for name, _ in playthroughs.EPISODES]
    match case.split():
        case ["suite", name]:
            versions, lines, suites = {}, playthroughs.suite(name), [name]
        case ["rules", name]:
            versions, lines, suites = own("rules"), playthroughs.rules(name), [name]
        case ["mind"]:
            versions, lines, suites = (
                own("rules", "mind"),
                playthroughs.mind(),
                [*suites, "informed"],
            )
        case ["search"]:
            versions, lines = own("rules", "mind", "search"), playthroughs.search()
        case ["words"]:
            versions, lines, suites = (
                own("rules", "mind", "words"),
                playthroughs.in_words(),
                ["visitor"],
            )
        case ["prompts"]:
            versions, lines = of_team("pce", "policy", True), playthroughs.prompts()
        case ["full-prompts"]:
            versions, lines = of_team("pce", "policy", True, "full"), playthroughs.full_prompts()
        case ["policy", "human"]:
            versions, lines = of_team("human", "policy"), playthroughs.person()
        case ["policy", name] if registered("policy")[name].load().uses_model(Settings()):
            prompts = "brief" if name == "coela" else "full"  # the others have only those
            versions = of_team(name, "policy", True, prompts)
            lines = playthroughs.with_model(name, prompts=prompts)
        case ["policy", name]:
            versions, lines = of_team(name, "silent"), playthroughs.team(name, "silent")
        case ["strategy", name]:
            policy = "pce" if name == "policy" else "greedy"  # greedy has nothing of its own to say
            versions, lines = of_team(policy, name), playthroughs.strategy(policy, name)
    return versions | {f"suite {name}": SUITES[name].version for name in suites}, list(lines)


def check(case, folder, pin):
    versions, lines = play(case)
    path = folder / f"{case.replace(' ', '-')}.txt"
    text = "\n".join([json.dumps(versions), *lines, ""])
    if path.exists():
        if path.read_text("utf-8") == text:
            return
        head, *pinned = path.read_text("utf-8").splitlines()
        before = json.loads(head)
        lowered = [name for name, number in versions.items() if number < before.get(name, 1)]
        assert not lowered, f"The version of {lowered[0]} may only go up."
        raised = any(number > before.get(name, number) for name, number in versions.items())
        assert raised or lines == pinned, (
            f"{case}: the behaviour has changed, and its version has not. Undo the change, or "
            f"raise the version of the part that you changed ({', '.join(versions)}) in "
            f"pce/behaviour.py or in the Suite. {PIN}\n"
            + "\n".join([*unified_diff(pinned, lines, lineterm="", n=1)][2:20])
        )
    assert pin, f"{case}: it is not pinned at these versions. {PIN}"
    path.write_text(text, "utf-8", newline="\n")


@pytest.mark.parametrize("case", CASES)
def test_the_playthrough_is_the_pinned_one(case):
    check(case, GOLDEN, pin=bool(os.environ.get("PCE_PIN")))


def test_each_built_in_policy_and_strategy_has_a_version():
    listed = {name for name in behaviour.VERSIONS if " " in name}
    assert listed == set(BUILT_IN), "list it in VERSIONS, in pce/behaviour.py"
    assert listed >= behaviour.WITHOUT_SEARCH


def test_a_changed_rule_can_be_pinned_only_with_a_higher_version(tmp_path, monkeypatch):
    case, advance = "rules household", world.advance

    def with_stuck_doors(scenario, state, actions, rng):
        return advance(scenario, state, [Wait() if type(a) is Open else a for a in actions], rng)

    check(case, tmp_path, pin=True)
    monkeypatch.setattr(world, "advance", with_stuck_doors)
    monkeypatch.setitem(behaviour.VERSIONS, "mind", 99)  # not the part that changed
    for pin in (False, True):
        with pytest.raises(AssertionError, match="has changed, and its version has not"):
            check(case, tmp_path, pin)
    monkeypatch.setitem(behaviour.VERSIONS, "rules", 99)
    with pytest.raises(AssertionError, match="not pinned at these versions"):
        check(case, tmp_path, pin=False)
    check(case, tmp_path, pin=True)
    check(case, tmp_path, pin=False)
    monkeypatch.setitem(behaviour.VERSIONS, "rules", 98)
    with pytest.raises(AssertionError, match="may only go up"):
        check(case, tmp_path, pin=True)
