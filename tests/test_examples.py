"""The examples work as their headers say, and use only the names that we offer."""

import ast
import json
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import sensible
from houses import episode_of, flat
from server import Server, prompt_of

import pce
from pce.episodes.episode import play_out

EXAMPLES = Path(__file__).parents[1] / "examples"
NEAREST, RUMMAGER, BATCHES, HOPEFUL, AGREEING = (
    f"{EXAMPLES}/{name}"
    for name in (
        *("nearest.py:Nearest", "rummager.py:Rummager", "batches.py:Batches"),
        *("evaluator.py:Hopeful", "agreeing.py:Agreeing"),
    )
)
ARMS = {
    "nearest": {"team": [NEAREST] * 2},
    "rummager": {"team": [RUMMAGER] * 2},
    "hopeful": {"team": [HOPEFUL] * 2},
    "batches": {"team": "greedy,greedy", "comm": BATCHES, "set": {"plugins.batches.size": 2}},
}
STUDY = {"scenario": EXAMPLES / "flat.yaml", "repeats": 2, "arms": ARMS, "progress": False}


def hard_to_please(request):
    """A model that turns the first plan down."""
    prompt = prompt_of(request)
    if "who should do what" in prompt:
        return "We both search." if "too vague" not in prompt else "You take the kitchen."
    if "Do you agree" in prompt:
        agree = "plan? You take the kitchen." in prompt
        return {"agree": agree, "reason": "fine" if agree else "too vague"}
    return {"choice": sensible.ranked(prompt.replace("Options:", "Options (steps):"))[0]}


def model(server):
    return {"llm.model": "scripted", "llm.base_url": server.url}


def rows(folder):
    lines = (folder / "episodes.jsonl").read_text().splitlines()
    return [json.loads(line) | {"seconds": None} for line in lines]


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.name)
def test_only_offered_names_are_used(path):
    offered = {"pce": pce.__all__, "pce.envs": pce.envs.__all__}
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        match node:
            case ast.ImportFrom(module, names) if module.startswith("pce."):
                assert {alias.name for alias in names} <= {*offered.get(module, ())}
            case ast.Attribute(ast.Name("pce"), name):
                assert name in pce.__all__
            case ast.Attribute(attr=name):
                assert not re.match("_[a-z]", name)


def test_a_policy_takes_under_twenty_lines():
    assert len((EXAMPLES / "nearest.py").read_text().splitlines()) < 20


@pytest.mark.parametrize("name", [NEAREST, RUMMAGER, HOPEFUL], ids=lambda n: n.split(":")[-1])
def test_the_policies_solve_the_flat(name):
    assert pce.run_episode(scenario=EXAMPLES / "flat.yaml", team=[name] * 2).success


def test_the_rummager_takes_up_a_goal_that_it_learns_by_asking():
    assert pce.run_episode(suite="helper", team=["greedy", RUMMAGER], comm="ask").success


def test_the_strategy_adds_its_figure_to_the_row_and_its_reason_to_the_trace():
    settings = {"plugins.batches.size": 2, "rules.max_steps": 20}
    result = pce.run_episode(team="greedy,greedy", comm=BATCHES, settings=settings)
    assert result.counts["batched_claims"] >= 2 * result.messages > 0
    assert "claims are worth a step" in json.dumps(result.trace.steps)


@pytest.mark.parametrize(("size", "cost"), [(2, 1), (3, 0)])
def test_agents_propose_object_and_agree_before_anyone_moves(size, cost):
    with Server(hard_to_please) as server:
        settings = model(server) | {"channel.cost": cost}
        episode = episode_of(flat(), [AGREEING] * size, settings=settings)
        said = []
        while all(isinstance(action, pce.envs.Wait) for action in episode.world.actions):
            episode.step()
            said += [(sent.sender, str(sent.message)) for sent in episode.world.dispatches]
        result = play_out(episode, False)
    assert said == [
        (0, "[plan? 1: We both search.]"),
        *((agent, '[plan= 1: {"agree":false,"reason":"too vague"}]') for agent in range(1, size)),
        (0, "[plan? 2: You take the kitchen.]"),
        *((agent, '[plan= 2: {"agree":true,"reason":"fine"}]') for agent in range(1, size)),
        (0, "[agreed. 3: You take the kitchen.]"),
    ]
    assert result.success and not result.fallbacks
    assert {agent.policy.agreed for agent in episode.agents} == {"You take the kitchen."}
    assert "Plan: You take the kitchen." in prompt_of(server.requests[-1])


def test_the_trained_policy_is_entered_by_its_file(monkeypatch):
    """Torch is too heavy for the tests, so a stand-in plays the network."""
    files = []

    def load(file):
        files.append(file)
        return SimpleNamespace(predict=lambda _, action_masks: (np.array(action_masks.argmax()), 0))

    for name, module in {
        "torch": SimpleNamespace(manual_seed=int),
        "sb3_contrib": SimpleNamespace(MaskablePPO=SimpleNamespace(load=load)),
        "stable_baselines3.common.vec_env": SimpleNamespace(DummyVecEnv=None),
    }.items():
        monkeypatch.setitem(sys.modules, name, module)
    settings = {"rules.max_steps": 3, "plugins.trained.weights": "mine.zip"}
    assert pce.run_episode(team=f"{EXAMPLES}/train_ppo.py:Trained", settings=settings).steps == 3
    assert files == ["mine.zip"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [NEAREST, RUMMAGER, BATCHES, HOPEFUL, AGREEING], ids=lambda n: n.split(":")[-1]
)
def test_they_pass_the_checks(name):
    with Server(hard_to_please) as server:
        settings = model(server) if name == AGREEING else {}
        pce.check_policy(name, settings=settings | {"rules.max_steps": 42 if settings else 14})


@pytest.mark.slow
def test_workers_and_a_cluster_give_the_same_rows(tmp_path):
    pce.compare(**STUDY, workers=2, out=tmp_path / "workers")
    assert [(row["error"], row["success"]) for row in rows(tmp_path / "workers")] == [
        (None, True)
    ] * 8
    with ExitStack() as stack:
        # Dask serves a status page even without a dashboard, so that is kept on the loopback too.
        flags = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"

        def start(line):
            command = [sys.executable, "-m", "dask", *f"{line} {flags}".split()]
            process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)

        start("scheduler --port 0 --scheduler-file scheduler.json")
        file, deadline = tmp_path / "scheduler.json", time.monotonic() + 120
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        start(f"worker {address} --nthreads 1 --no-nanny --local-directory .")
        call = "import json, pce, sys; pce.compare(**json.loads(sys.argv[1]))"
        study = STUDY | {"scheduler": address, "out": tmp_path / "cluster"}
        subprocess.run([sys.executable, "-c", call, json.dumps(study, default=str)], check=True)
    assert rows(tmp_path / "cluster") == rows(tmp_path / "workers")


@pytest.mark.slow
def test_the_policy_with_a_model_runs_on_workers_and_is_refused_a_cluster(tmp_path):
    with Server(hard_to_please) as server:
        study = {"scenario": flat(), "repeats": 2, "team": [AGREEING] * 2}
        pce.compare(**study, settings=model(server), workers=2, out=tmp_path, progress=False)
        with pytest.raises(pce.InputError, match="stays on one machine"):
            pce.compare(**study, settings=model(server), scheduler=server.url)
    assert [(row["success"], row["counts"]["discussions"]) for row in rows(tmp_path)] == [
        (True, 1)
    ] * 2


@pytest.mark.slow
def test_the_experiment_runs_and_its_sweep_reaches_the_workers(tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "experiment.py"], cwd=tmp_path, check=True)
    steps = {}
    for row in rows(tmp_path / "thrift"):
        steps.setdefault((row["arm"], *row["sweep"].values()), []).append(row["steps"])
    assert steps["greedy", 0.01] == steps["greedy", 0.2]
    assert steps["thrifty", 0.01] != steps["thrifty", 0.2]
