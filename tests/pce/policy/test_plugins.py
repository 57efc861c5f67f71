"""Packages, settings of their own, and trained policies."""

import re
import sys
from pathlib import Path
from zlib import crc32

import gymnasium
import numpy as np
import pytest
from houses import Idle, episode_of, flat
from pydantic import BaseModel, Field

import pce
from pce.cli.list_ import inventory
from pce.envs import SUITES, Answer, At, Done, Intent, Message, Question, Searched
from pce.experiments.compare import prepare
from pce.policy import registry
from pce.storage.compatibility import differences

MINE = '''
import pce, pydantic

class Mine(pce.SubgoalPolicy):
    """Takes the first."""
    class Settings(pydantic.BaseModel):
        sizes: tuple[int, ...] = pydantic.Field((1, 2), description="of things")
    def choose(self, mind):
        return mind.options()[0]
'''


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a package's metadata where Python looks first."""

    def forget():
        registry.claimants.cache_clear()
        registry.registered.cache_clear()

    def install(package, *points):
        folder = tmp_path / f"{package}-1.dist-info"
        folder.mkdir()
        (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1\n")
        (folder / "entry_points.txt").write_text("\n".join(["[pce.policies]", *points]))
        forget()

    (tmp_path / "their_code.py").write_text(MINE)
    (tmp_path / "their_bug.py").write_text("raise SystemExit('no GPU')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    yield install
    forget()
    sys.modules.pop("their_code", None)


def run(team, comm=None, **settings):
    settings = {"rules.max_steps": 2} | settings
    return pce.run_episode(scenario=flat(), team=team, comm=comm, settings=settings)


def test_a_package_is_found_and_broken_ones_spoil_nothing(install, capsys):
    install("good", "mine = their_code:Mine")
    install("bad", "buggy = their_bug:Mine", "gone = their_code:Gone")
    assert run("mine,greedy").team == ["mine", "greedy"]
    with pytest.raises(pce.InputError, match="'buggy' cannot be loaded: SystemExit: no GPU"):
        run("buggy")
    inventory()
    listing = " ".join(capsys.readouterr().out.split())
    assert "mine Takes the first. plugins.mine.sizes of things (default: 1,2)" in listing
    assert "buggy broken: " in listing and "gone broken: " in listing and "household" in listing


def test_a_package_takes_no_name_from_us_or_from_another(install, capsys):
    install("aaa", "greedy = their_code:Mine", "twin = their_code:Mine")
    install("zzz", "greedy = their_code:Mine", "twin = their_bug:Mine")
    assert registry.resolve("greedy", "policy", pce.Policy).__name__ == "Greedy"
    with pytest.raises(pce.InputError, match=r"both register this name.*their_code:Mine"):
        run("twin")
    inventory()
    assert "aaa cannot take this built-in name" in capsys.readouterr().out


def test_a_built_in_that_is_newer_than_the_release_gives_its_name_up(install, capsys):
    assert registry.resolve("floor-nearest", "policy", pce.Policy).__name__ == "FloorNearest"
    install("zzz", "floor-nearest = their_code:Mine")
    assert registry.resolve("floor-nearest", "policy", pce.Policy).__name__ == "Mine"
    inventory()
    assert "pce-sim gives this name up" in capsys.readouterr().out
    install("aaa", "floor-nearest = their_bug:Mine")
    with pytest.raises(pce.InputError, match="both register this name"):
        run("floor-nearest")


class Inner(BaseModel):
    depth: int = 1


class Tuned(Idle):
    class Settings(BaseModel):
        size: int = Field(3, ge=1)
        inner: Inner = Inner()

    def reset(self, context):
        context.count("size", self.settings.size)


class Heir(Tuned):
    pass


class Bare(Idle):
    class Settings(BaseModel):
        size: int


def test_own_settings_come_from_the_default_the_team_or_the_member():
    def sizes(*team, **settings):
        return [share["counts"]["size"] for share in run(team, **settings).agents]

    assert sizes(Tuned) == [3]
    own = {"policy": Tuned, "set": {"plugins.tuned.size": 5}}
    settings = {"plugins.tuned.size": "4", "agents.2.plugins.tuned.size": 6}
    assert sizes(Heir, own, Tuned, **settings) == [4, 5, 6]


@pytest.mark.parametrize(
    ("team", "settings", "message"),
    [
        (
            Tuned,
            {"plugins.tuned.sise": 1},
            "plugins.tuned.sise: unknown name. Did you mean 'size'?",
        ),
        (Tuned, {"plugins.tuned.inner.dept": 1}, "Did you mean 'depth'?"),
        (Tuned, {"plugins.tuned.size": 0}, "size: it should be greater than or equal to 1"),
        (Tuned, {"plugins.tuned.size": True}, "cannot be true or false"),
        (Tuned, {"plugins.tunde.size": 1}, "here reads it. Did you mean 'tuned'?"),
        (Idle, {"plugins.idle.size": 1}, "nested class Settings"),
        ([Tuned, Idle], {"agents.1.plugins.tuned.size": 1}, "agents.1.plugins.tuned: no policy"),
        (Bare, {}, "Bare.Settings.size: give it a default"),
    ],
)
def test_a_slip_in_them_is_refused_before_anything_runs(team, settings, message):
    with pytest.raises(pce.InputError, match=re.escape(message)):
        run(team, **settings)
    with pytest.raises(pce.InputError, match=re.escape(message)):
        prepare(None, {"sweep": {key: [value] for key, value in settings.items()}}, [team])


def test_it_is_enough_that_one_arm_reads_them():
    assert len(prepare(None, {"sweep": {"plugins.tuned.size": [1, 2]}}, [Idle, Tuned]).cells) == 4


def test_a_scripts_settings_class_has_one_fingerprint_until_a_default_changes():
    def fingerprint(default):
        script = {"__name__": "__main__"}
        exec(MINE.replace("(1, 2)", default), script)
        return prepare(None, {}, [script["Mine"]]).manifest["arms"]["Mine"]["fingerprint"]

    assert fingerprint("(1, 2)") == fingerprint("(1, 2)") != fingerprint("(1, 3)")


@pytest.mark.parametrize("edited", ["near.py", "kit/far.py", "kit/lazy.py", "kit/unused.py"])
def test_the_fingerprint_follows_local_imports(edited, tmp_path, monkeypatch):
    def fingerprint():
        return prepare(None, {}, ["mine.py:Mine"]).manifest["arms"]["Mine"]["fingerprint"]

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("kit").mkdir()
    Path("mine.py").write_text(f"{MINE}\ndef later():\n import near, absent")
    Path("near.py").write_text("import numpy, near\nfrom kit import far")
    Path("kit/far.py").write_text("def later():\n from .lazy import name")
    for name in ("__init__", "lazy", "unused"):
        Path(f"kit/{name}.py").touch()
    before = fingerprint()
    Path(edited).write_text(f"{Path(edited).read_text()}\nSIZE = 2")
    assert bool(differences(before, fingerprint())) == (edited != "kit/unused.py")


def test_copies_of_one_file_each_read_the_data_beside_them(tmp_path):
    source = (
        "import pathlib, pce\nclass Mine(pce.Policy):\n def act(self, mind):\n"
        "  self.context.count(pathlib.Path(__file__).parent.name)\n  return pce.envs.Wait()"
    )
    for folder in ("early", "late"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "mine.py").write_text(source)
    team = [f"{tmp_path}/{folder}/mine.py:Mine" for folder in ("early", "late")]
    result = pce.run_episode(scenario=flat(), team=team, settings={"rules.max_steps": 1})
    assert result.counts == {"early": 1, "late": 1}


def test_rows_name_a_file_as_it_was_typed_though_the_experiment_is_elsewhere(tmp_path, monkeypatch):
    for folder in ("here/code", "there"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "here/code/mine.py").write_text(MINE)
    (tmp_path / "there/mine.py").write_text(MINE)
    (tmp_path / "there/study.yaml").write_text("episodes: 1")
    monkeypatch.chdir(tmp_path / "here")
    team = ["code/mine.py:Mine", f"{tmp_path}/there/mine.py:Mine"]
    [cell] = prepare(tmp_path / "there/study.yaml", {}, [team]).cells
    assert [m.policy_name for m in cell.team.members] == ["code/mine.py:Mine", "mine.py:Mine"]


@pytest.mark.parametrize(
    "claim",
    [
        lambda own, other: At(other.objects[-1], own.house.places[7], 1, 0),
        lambda own, other: At(own.objects[0], other.house.places[-1], 1, 0),
        lambda own, other: Searched(own.house.rooms[0], 1, 0, (other.objects[1],)),
        lambda own, other: Done(other.goal[0], 1, 0),
        lambda own, other: Intent(pce.Subgoal("find", other.house.rooms[3])),
        lambda own, other: Answer(Question(other.objects[-1], own.house.rooms[0]), True, 1),
    ],
)
def test_a_claim_about_another_house_is_blamed_on_its_sender(claim):
    class Confused(pce.Strategy):
        def speak(self, mind, planned_action):
            return Message([claim(mind.briefing, SUITES["household"].scenario(0))])

    with pytest.raises(ValueError, match=r"Confused \(agent 1\) spoke of .* not of this house"):
        run([Idle, Idle], ["silent", Confused])


def network(observation):
    """A legal action that hangs on every bit of the observation. It likes to act and to speak."""
    legal = np.flatnonzero(observation["action_mask"])
    draw = crc32(b"".join(observation[key].tobytes() for key in sorted(observation)))
    legal = legal[-3:] if draw % 3 == 0 else legal
    return legal[draw // 3 % len(legal)]


@pytest.mark.parametrize(
    ("cost", "belief", "comm"), [(0, False, "always"), (1, True, "ask"), (3, True, "always")]
)
def test_a_trained_policy_does_in_a_team_just_what_it_does_in_the_environment(cost, belief, comm):
    settings = {"channel.cost": cost, "rules.max_steps": 60, "ask.steps_per_bit": 50}
    env = gymnasium.make("pce:Noisy-v0", partner="greedy", comm=comm, settings=settings)
    env = pce.BeliefObservation(env) if belief else env
    (seen, _), world, wanted = env.reset(seed=3), env.unwrapped.world, []
    while not world.over:
        seen = env.step(network(seen))[0]
        wanted.append((world.actions, world.dispatches))

    class Trained(pce.TrainedPolicy):
        with_belief = belief

        def predict(self, observation):
            return network(observation)

    team = [Trained, {"policy": "greedy", "comm": comm}]
    episode = episode_of(world.scenario, team, None, settings, seed=3)
    for expected in wanted:
        episode.step()
        assert (episode.world.actions, episode.world.dispatches) == expected
    assert {sent.sender for _, dispatches in wanted for sent in dispatches} == {0, 1}


def test_under_another_strategy_a_trained_policy_is_offered_no_speech():
    class Talker(pce.TrainedPolicy):
        def predict(self, observation):
            return np.flatnonzero(observation["action_mask"])[-1]

    assert run([Talker, Idle]).messages > 0
    result = run([Talker, Idle], "silent")
    assert result.messages == 0 and result.invalid_actions == 0
