"""What was offered stays offered. With PCE_PIN=1, this test writes the list again.

A line of surface.txt may gain a parameter with a default. It may never lose anything, or go.
"""

import ast
import inspect
import os
from dataclasses import fields, is_dataclass
from pathlib import Path

import gymnasium
import pytest
import typer
from houses import episode_of, flat
from pydantic import BaseModel

import pce
from pce.behaviour import ADDED_SETTINGS
from pce.cli import app
from pce.counterfactual.summary import Worth
from pce.envs import SUITES
from pce.envs.settings import dotted
from pce.episodes.trace import shaping
from pce.experiments.estimate import Forecast
from pce.gym import make_env
from pce.policy.registry import registered
from pce.probing.results import ProbeResult
from pce.settings import Settings

BUILT = ("BadReply", "BeliefObservation", "Model", "World", "parallel_env", "ModelQuestions")
PINNED = Path(__file__).with_name("surface.txt")
MANUAL = "".join(p.read_text("utf-8") for p in (Path(__file__).parents[1] / "docs").rglob("*.md"))
RELEASED = (PINNED.parent / "stored/1/surface.txt").read_text("utf-8").splitlines()


def signature(function):
    parameters = [
        p.replace(annotation=p.empty, default=p.default if plain(p.default) else ...)
        for p in inspect.signature(function).parameters.values()
        if p.name not in ("self", "cls")
    ]
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def plain(value):
    return value is inspect.Parameter.empty or isinstance(value, str | int | float | tuple | None)


def fields_of(name, cls):
    named = [f.name for f in fields(cls)] if is_dataclass(cls) else getattr(cls, "_fields", ())
    if named and cls is not pce.Context:
        yield f"{name}: {' '.join(field for field in named if not field.startswith('_'))}"


def names():
    for module in (pce, pce.envs, pce.uot):
        for key in module.__all__:
            name, value = f"{module.__name__}.{key}", getattr(module, key)
            yield name + (signature(value) if inspect.isfunction(value) or key in BUILT else "")
            if inspect.isclass(value):
                yield from fields_of(name, value)


def members():
    """What the manual names of each class, read from a live one where that is needed."""
    episode = episode_of(flat(), "pce,pce")
    episode.step()
    policy, mind, world = episode.agents[0].policy, episode.agents[0].mind, episode.world
    house, seen = mind.briefing.house, mind.observation
    kept = {
        "Policy": (pce.Policy, "act reset comm privileged answers uses_model loaded_files"),
        "SubgoalPolicy": (pce.SubgoalPolicy, "choose should_reconsider"),
        "ModelPolicy": (pce.ModelPolicy, "decide menu prompt think pick ask"),
        "TrainedPolicy": (pce.TrainedPolicy, "predict with_belief"),
        "Strategy": (pce.Strategy, "speak reset privileged answers loaded_files"),
        "PCE": (policy, "context planner composer evaluator"),
        "Planner": (pce.Planner, "plan"),
        "Composer": (pce.Composer, "compose"),
        "Evaluator": (pce.Evaluator, "evaluate"),
        "Context": (policy.context, "briefing rng settings model note count"),
        "Model": (policy.context.model, "ask usage exchanges"),
        "BadReply": (pce.BadReply(""), "problem kind text"),
        "Mind": (
            mind,
            "options cost gain gain_per_step subgoal unsatisfied untold may_speak facts "
            "describe observation belief partners history dialogue briefing",
        ),
        "belief": (mind.belief, "probability located matrix edge_belief"),
        "partner": (mind.partners[0], "agent cell last_seen holding intent knows"),
        "fact": (mind.facts()[0], "text step relevance"),
        "past action": (mind.history[0], "step action failure"),
        "body": (seen.me, "agent cell hands packed seat"),
        "view": (seen.view, "rooms places objects open on"),
        "house": (house, "rooms furniture places distance heading xy on inside floor"),
        "room": (house.rooms[0], "id index kind"),
        "furniture": (house.furniture[0], "id index kind room cell"),
        "place": (house.places[-1], "id index relation room door"),
        "object": (mind.briefing.objects[0], "id index kind"),
        "predicate": (mind.briefing.goal[0], "relation kind place count"),
        "World": (world, "step briefing observations progress success over"),
        "suite": (SUITES["household"], "scenario scaled version"),
        "Encoder": (pce.envs.Encoder, "observe turn"),
        "Result": (pce.Result, "row"),
        "Trace": (pce.Trace, "load save"),
        "Report": (pce.Report, "records show save"),
        "worth()": (Worth, "records kinds show"),
        "estimate()": (Forecast, "records total"),
        "probe()": (ProbeResult({}, {}, 0, ""), "u_shape order prompt_tokens data save"),
    }
    for name, (owner, keys) in kept.items():
        for key in keys.split():
            value = (
                None if key in getattr(owner, "__dataclass_fields__", ()) else getattr(owner, key)
            )
            yield f"{name}.{key}{signature(value) if inspect.isroutine(value) else ''}"
    yield f"gymnasium.make{signature(make_env)}"
    ours = (spec for spec in gymnasium.registry.values() if spec.entry_point == "pce.gym:make_env")
    yield from (f"gymnasium {spec.id}" for spec in ours)


def settings(section, prefix=""):
    for key in type(section).model_fields:
        if isinstance(value := getattr(section, key), BaseModel):
            yield from settings(value, f"{prefix}{key}.")
        else:
            yield f"setting {prefix}{key} = {value!r}"


def surface():
    yield from names()
    yield from members()
    for command, own in typer.main.get_command(app).commands.items():
        yield f"command {command}"
        yield from (f"pce {command} {'/'.join(parameter.opts)}" for parameter in own.params)
    yield from settings(Settings())
    for group in ("policy", "strategy"):
        points = registered(group).items()
        yield from (f"{group} {name}" for name, point in points if point.dist.name == "pce-sim")
    yield from (f"suite {name}, version {suite.version}" for name, suite in SUITES.items())
    row = pce.run_episode(team="greedy", settings={"rules.max_steps": 1}, trace=False).row()
    yield from (f"row {field}" for field in row)


def test_the_names_signatures_flags_and_settings_are_the_pinned_ones():
    if os.environ.get("PCE_PIN"):
        PINNED.write_text("".join(f"{line}\n" for line in surface()), "utf-8")
    assert list(surface()) == PINNED.read_text("utf-8").splitlines()


def test_every_command_flag_and_setting_is_in_the_manual():
    words = [line.split()[1:3] for line in surface() if line.startswith(("pce ", "setting "))]
    flags = {flag for _, flag in words if flag.startswith("--")}
    keys = {key for key, sign in words if sign == "="}
    missing = [key for key in keys if key not in MANUAL and f"`{key.split('.')[-1]}`" not in MANUAL]
    assert missing + [flag for flag in flags if flag.split("/")[0] not in MANUAL] == []


def parameters(line):
    """A signature's positional parameters and its keywords, each as its name and its default."""
    a = ast.parse(f"def f{line[line.index('(') :]}: pass").body[0].args
    ordered = [*a.posonlyargs, *a.args]
    defaults = [None] * (len(ordered) - len(a.defaults)) + a.defaults + a.kw_defaults
    named = zip([*ordered, *a.kwonlyargs], defaults, strict=True)
    pairs = [(arg.arg, default and ast.unparse(default)) for arg, default in named]
    stars = {(star, "") for star, arg in (("*", a.vararg), ("**", a.kwarg)) if arg}
    return pairs[: len(ordered)], {*pairs[len(ordered) :], *stars}


def keeps(new, old):
    """Whether a line is the old one, perhaps with more optional parameters, fields or values."""
    if old.startswith("setting "):
        return new == old or (old.endswith(")") and new.startswith(f"{old[:-1]}, "))
    if old.endswith(")"):
        head = old[: old.index("(", old.find("().") + 1) + 1]
        if not new.startswith(head):
            return False
        (ordered, keywords), (was, were) = (parameters(x[len(head) - 1 :]) for x in (new, old))
        optional = all(d is not None for _, d in [*ordered[len(was) :], *keywords - were])
        return ordered[: len(was)] == was and were <= keywords and optional
    return new == old or (": " in old and new.startswith(f"{old} "))


def test_all_that_the_release_offered_is_still_offered():
    ours = list(surface())
    # These two defaults left a model that thinks neither the tokens nor the time to answer.
    raised = ["setting llm.max_tokens = 400", "setting llm.timeout = 120.0"]
    assert [old for old in RELEASED if not any(keeps(new, old) for new in ours)] == raised
    assert {"setting llm.max_tokens = 4800", "setting llm.timeout = 600.0"} <= set(ours)


@pytest.mark.parametrize(
    ("old", "kept", "broken"),
    [
        ("f(a, *, b=1)", "f(a, c=2, *, b=1, d=3)", "f(c, a, *, b=1)"),
        ("f(a, *, b=1)", "f(a, *, b=1, **more)", "f(a, *, b=2)"),
        ("f().g(a)", "f().g(a, b=())", "f().g(a, b)"),
        ("Leaf: choice", "Leaf: choice why", "Leaf: choices"),
        ("setting k = ('a', 'b')", "setting k = ('a', 'b', 'c')", "setting k = ('a',)"),
        ("setting n = 4", "setting n = 4", "setting n = 40"),
    ],
)
def test_a_line_may_only_gain(old, kept, broken):
    assert keeps(kept, old) and not keeps(broken, old)


def test_each_new_setting_says_what_older_results_ran_with():
    released = {line.split()[1] for line in RELEASED if line.startswith("setting ")}
    new = dotted(shaping(Settings())).keys() - released
    assert new == ADDED_SETTINGS.keys(), "list it in ADDED_SETTINGS, in pce/behaviour.py"
