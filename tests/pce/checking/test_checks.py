"""Each check fails the policy that deserves it, and says what to change."""

import random
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest
from houses import without_model

import pce
from pce.checking.checks import verdicts
from pce.cli import main
from pce.envs import Message, Move, Text, Wait
from pce.policy.registry import registered

QUICK = {"rules.max_steps": 14}  # just beyond the step at which an episode is copied
VISITS = []


class Sound(pce.Policy):
    comm = "silent"

    def act(self, mind):
        return self.moves(mind)[self.pick() % len(self.moves(mind))]

    def moves(self, mind):
        house, cell = mind.briefing.house, mind.observation.me.cell
        ways = [(0, 1), (1, 0), (0, -1), (-1, 0)]
        return [Move(*way) for way in ways if house.neighbour(cell, *way) is not None]

    def pick(self):
        return int(self.context.rng.integers(12))


class Caching(Sound):
    table = None

    def reset(self, context):
        Caching.table = Caching.table or list(range(100))


class Fussy(Sound):
    def __init__(self, size):
        self.size = size


class Unseeded(Sound):
    def pick(self):
        return random.randrange(12)


class Paired(Sound):
    def act(self, mind):
        self.mate = mind.partners[0]
        return super().act(mind)


class Homely(Sound):
    def reset(self, context):
        self.kinds = [predicate.kind for predicate in context.briefing.goal]


class Blind(Sound):
    def moves(self, mind):
        return [Move(0, 1)]


class Counting(Sound):
    episodes = 0

    def reset(self, context):
        Counting.episodes += 1


class Logging(Sound):
    def reset(self, context):
        VISITS.append(context.briefing.agent)


class Learning(Sound):
    rooms = 0

    def pick(self):
        Learning.rooms = max(Learning.rooms, len(self.context.briefing.house.rooms))
        return super().pick() + (Learning.rooms > 4)


class Locking(Sound):
    def reset(self, context):
        self.lock = threading.Lock()


class Closing(Sound):
    def reset(self, context):
        self.pick = lambda: int(context.rng.integers(12))  # a copy draws from the original's


class Polite(Sound):
    comm = "policy"

    def act(self, mind):
        if not mind.partners or any(mind.briefing.agent != h.sender for h in mind.dialogue):
            return super().act(mind)
        return Wait() if mind.dialogue else Message([Text("After you.")])


class Babbling(pce.Strategy):
    def speak(self, mind, planned_action):
        return Message([Text(str(random.random()))])


def failures(subject, settings=QUICK):
    return [str(verdict) for verdict in verdicts(subject, settings) if verdict.problem]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("subject", "check", "problem", "advice"),
    [
        (Fussy, "runs an episode", "'size'", "no arguments"),
        (Unseeded, "the same result", "differ from step", "self.context.rng"),
        (Paired, "1 to 6 agents", "team of 1: IndexError", "mind.partners may be empty"),
        (Homely, "every suite", "(test_checks.py, line ", "every kind of goal"),
        (Blind, "legal actions", "a wall is in the way", "mind.observation"),
        (Counting, "nothing carried", "changes Counting.episodes", "reset()"),
        (Logging, "nothing carried", "changes VISITS", "reset()"),
        (Learning, "nothing carried", "first and played last", "reset()"),
        (Locking, "can be copied", "lock", "plain data"),
    ],
)
def test_a_fault_fails_its_own_check_and_no_other(subject, check, problem, advice):
    [failure] = failures(subject)
    assert check in failure and problem in failure and advice in failure


@pytest.mark.slow
def test_a_policy_that_waits_for_a_reply_for_ever_is_told_to_go_on_alone():
    [failure] = failures(Polite, {"rules.max_steps": 42})
    assert "partner: it only waited" in failure and "go on alone" in failure


def test_a_copy_that_goes_another_way_is_noticed():
    [failure] = failures(Closing, {"rules.max_steps": 20})
    assert "and its original differ" in failure and "closure" in failure


def test_a_cache_is_not_taken_for_something_carried_over():
    pce.check_policy(Caching, settings=QUICK)


def test_a_strategy_is_checked_too_and_a_users_test_fails_with_the_advice():
    with pytest.raises(AssertionError, match=r"(?s)Babbling fails.*same seed.*context\.rng"):
        pce.check_policy(Babbling, settings={"rules.max_steps": 2})


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted({*without_model(), *registered("strategy")}))
def test_what_is_built_in_passes(name):
    pce.check_policy(name, settings=QUICK | {"mcts.simulations": 20, "voi.worlds": 8})


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("silent --set rules.max_steps=2", 0, "ok      every suite"),
        ("silent --set rules.max_steps=2 --suite heavy,visitor", 0, "suite: heavy, visitor\n"),
        ("silent --suite hevy", 2, "Did you mean 'heavy'?"),
        ("mine.py:Mute", 1, "Mute.act returned None"),
        ("mine.py:Picky", 2, "pce: no weights"),
        ("mine.py:Other", 2, "subclass of pce.Policy or pce.Strategy"),
        ("confidant", 2, "Did you mean 'confident'?"),
        ("coela", 2, "--model NAME"),
        ("greedy --time-limit 0", 2, "time_limit"),
        ("greedy --set team_size=3", 2, "choose their own teams"),
        ("greedy --set plugins.mine.size=3", 2, "no policy or strategy here reads it"),
        ("greedy --base-url http://127.0.0.1:9/v1", 2, "no model"),
    ],
)
def test_the_status_tells_a_failed_check_from_bad_input(
    line, status, said, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(
        "import pce\nclass Other: pass\nclass Mute(pce.Policy):\n def act(self, mind): pass\n"
        "class Picky(Mute):\n def reset(self, context): raise pce.InputError('no weights')\n"
    )
    monkeypatch.setattr(sys, "argv", ["pce", "check-policy", *line.split()])
    with pytest.raises(SystemExit) as stop:
        main()
    assert stop.value.code == status and said in "".join(capsys.readouterr())


class Sleeping(Sound):
    def pick(self):
        time.sleep(10**6)


class Retrying(Sound):
    def reset(self, context):
        while context.briefing.team_size == 3:
            with suppress(Exception):
                Path("no such weights").read_bytes()


@pytest.mark.parametrize(("subject", "check"), [(Sleeping, "runs an"), (Retrying, "1 to 6")])
def test_a_step_that_never_ends_fails_with_its_line(subject, check):
    with pytest.raises(
        AssertionError, match=rf"(?s){check}.*limit of 0.5 s \(test_checks.py, line"
    ):
        pce.check_policy(subject, settings={"rules.max_steps": 2}, time_limit=0.5)


@pytest.mark.slow
def test_the_command_ends_even_if_the_policy_cannot_be_interrupted(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import pce, re\nclass Stuck(pce.Policy):\n"
        " def act(self, mind): re.match('(a+)+$', 'a' * 99 + 'b')\n"
    )
    command = [sys.executable, "-m", "pce", "check-policy", "mine.py:Stuck", "--time-limit", "1"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 1 and "line 3" in ended.stdout + ended.stderr


def test_a_figure_that_is_no_number_is_named():
    class Dividing(Sound):
        def reset(self, context):
            context.count("ratio", float("nan"))

    [failure] = failures(Dividing, {"rules.max_steps": 2})
    assert "no finite number for 'ratio'" in failure
