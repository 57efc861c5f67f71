import gzip
import json
import sys
import threading
from copy import deepcopy

import pytest
from houses import Idle, Names, act, episode_of, flat, world_of
from server import Server

import pce
from pce.agents.greedy import Greedy
from pce.cli import main
from pce.counterfactual.muting import Muted
from pce.counterfactual.summary import Worth
from pce.counterfactual.worth import worth
from pce.envs import SUITES, Answer, At, Message, Question, Text
from pce.storage.companions import read_worth

# Agent 0 knows that the plate is in the box beside agent 1, who would try the kitchen first.
CORRIDOR = flat(
    plan=["k" * 12 + "h" * 12] * 3,
    doors=[[[11, 1], [12, 1]]],
    furniture=[
        {"class": "cabinet", "at": [0, 0], "is": "closable"},
        {"class": "box", "at": [23, 2], "is": "closable"},
        {"class": "table", "at": [22, 0]},
    ],
    objects=[{"class": "plate", "in": "box"}],
    starts=[[1, 1], [12, 1]],
    known=[["plate"]],
)
the = Names(CORRIDOR)
PRIOR = "version: 1\nclasses: {plate: {cabinet: 1}}"


class Tipster(pce.Strategy):
    """Tells where the plate is three times, each time as fresh news."""

    def speak(self, mind, planned_action):
        step = mind.observation.step
        claims = At(the.plate, the.in_box, 1 - step / 100, step), Text("hello")
        return Message(claims) if step < 3 else None


class Chatty(Greedy):
    comm = "policy"

    def choose(self, mind):
        return super().choose(mind) if mind.dialogue else Message([Text("[red]a[/b]\x1b[2J")])


class Greeter(pce.Strategy):
    def speak(self, mind, planned_action):
        return None if mind.dialogue else Message([Text("hello")])


class Curious(Chatty):
    def choose(self, mind):
        asked = Message([Question(the.plate, the.in_box)])
        return Greedy.choose(self, mind) if mind.dialogue else asked


class Consulting(Chatty):
    def choose(self, mind):
        self.context.model.ask(f"It is step {mind.observation.step}.")
        return super().choose(mind)


PLUGINS = Idle, Tipster, Chatty, Greeter, Curious, Consulting


@pytest.fixture
def traced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "prior.yaml").write_text(PRIOR)

    def run(team, comm=None, scenario=CORRIDOR, **settings):
        settings = {"belief.prior": "prior.yaml"} | settings
        result = pce.run_episode(scenario=scenario, team=team, comm=comm, settings=settings)
        result.trace.save("t.json.gz")
        return tmp_path / "t.json.gz"

    return run


@pytest.fixture
def command(monkeypatch, capfd):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["pce", "worth", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capfd.readouterr()

    return run


def rewrite(path, change):
    data = json.loads(gzip.decompress(path.read_bytes()))
    change(data)
    path.write_text(json.dumps(data))


def first(path, **how):
    return worth(path, plugins=PLUGINS, **how).records[0]


def test_a_decisive_claim_saves_the_walk_to_the_wrong_room(traced):
    message = first(traced([Idle, "greedy"], [Tipster, "silent"]))
    # Told, agent 1 turns after one step. Untold, it walks 11 to the cabinet and opens it.
    assert message["worth"] == (11 + 1 + 11) - (1 + 1) and message["spread"] is None
    assert [message["kinds"][kind]["worth"] for kind in ("at", "text")] == [21, 0]


@pytest.mark.parametrize("cost", [0, 1, 3])
@pytest.mark.parametrize(("policy", "comm"), [("greedy", Greeter), (Chatty, "policy")])
def test_a_useless_message_is_worth_minus_its_cost(traced, cost, policy, comm):
    message = first(traced([Idle, policy], ["silent", comm], **{"channel.cost": cost}))
    assert (message["worth"], message["kinds"]) == (-cost, {"text": None})


def test_an_answer_stays_unsaid_too(traced):
    path = traced([Idle, Curious], "policy")
    question, answer = worth(path, plugins=PLUGINS).records
    assert question["worth"] > 15 and answer["worth"] > 15 and list(answer["kinds"]) == ["answer"]


def test_chance_gives_a_spread_and_the_same_one_each_time(traced):
    class Once(Tipster):
        def speak(self, mind, planned_action):
            return None if mind.dialogue else super().speak(mind, planned_action)

    path = traced([Idle, "greedy"], [Once, "silent"], **{"channel.loss": 0.5})
    [message], again = (worth(path, plugins=[Idle, Once]).records for _ in range(2))
    assert set(message["pairs"]) == {0, 21} and message["spread"] > 5 and again == [message]


def test_an_agents_own_stream_is_reseeded_alike_within_a_pair(traced):
    class Dawdler(Greedy):
        def reset(self, context):
            self.dice = context.rng

        def act(self, mind):
            return super().act(mind) if self.dice.random() < 0.7 else pce.envs.Wait()

    path = traced([Idle, Dawdler], [Tipster, "silent"])
    message = worth(path, plugins=[*PLUGINS, Dawdler], pairs=4).records[0]
    assert message["spread"] and message["kinds"]["text"]["pairs"] == [0] * 4


@pytest.mark.parametrize("comm", ["always", "confident"])
def test_a_hushed_agent_acts_and_never_says_the_same_nor_nothing(comm):
    spoken, hushed = (
        episode_of(SUITES["informed"].scenario(0), "greedy,greedy", comm) for _ in "ab"
    )
    spoken.step()
    sent = spoken.world.dispatches[0]
    hushed.agents[sent.sender] = agent = Muted(hushed.agents[sent.sender], sent.message.claims)
    hushed.step()
    assert hushed.turns[sent.sender].message is None
    assert not agent.mind.partners[0].knows.places
    while not hushed.over:
        hushed.step()
        if (later := hushed.turns[sent.sender].message) is not None:
            assert later.claims and not {*map(str, later.claims)} & {*map(str, sent.message.claims)}
    assert hushed.world.success


def test_an_unsaid_sighting_does_not_slip_out_as_an_answer():
    episode = episode_of(CORRIDOR, [Idle, Curious], "policy")
    episode.agents[0] = Muted(episode.agents[0], [At(the.plate, the.in_box, 1, 0)])
    for _ in range(4):
        episode.step()
    heard = [c for heard in episode.agents[1].mind.dialogue for c in heard.message.claims]
    assert heard and not any(isinstance(claim, Answer) for claim in heard)


def test_kinds_are_summed_up_alone_and_with_others():
    def record(trace, value, **kinds):
        parts = {kind: part and {"worth": part} for kind, part in kinds.items()}
        return {"trace": trace, "measure": "steps", "worth": value, "kinds": parts}

    records = [record("a", 4, at=None), record("a", 1, at=3, done=2), record("b", -2, at=None)]
    kinds = Worth(records).kinds
    assert [(k["kind"], k["alone"], k["messages"], k["worth"]) for k in kinds] == [
        ("all", None, 3, 1),
        ("at", True, 2, 1),
        ("at", False, 1, 3),
        ("done", False, 1, 2),
    ]
    assert kinds[1]["high"] == pytest.approx(1 + 12.706 * 3, abs=0.01) and kinds[2]["high"] is None


def test_the_command_prints_text_as_text_and_stores_the_result(traced, command, tmp_path):
    path = traced([Idle, Chatty])
    flags = "--plugin", "houses:Idle", "--plugin", f"{__name__}:Chatty"
    assert read_worth(path) == []
    status, out, _ = command(tmp_path, *flags)
    assert status == 0 and r"[red]a[/b]\x1b[2J" in out and "text alone" in out and "-1.0" in out
    status, out, _ = command(tmp_path, "--json", *flags)
    assert [json.loads(out)] == [{"trace": str(path), **message} for message in read_worth(path)]
    traced("greedy,greedy", "silent")
    assert read_worth(path) == [] and "No message" in command(path)[1]


@pytest.mark.parametrize("name", ["trap.py:Trap", "trap:Trap"])
def test_a_trace_never_loads_code(traced, command, tmp_path, monkeypatch, name):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "trap.py").write_text("open('sprung', 'w').close()")
    path = traced("greedy,greedy")
    rewrite(path, lambda data: data["row"].update(comm=[name] * 2))
    status, _, err = command(path)
    assert status == 2 and f"--plugin {name}" in err and not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("change", "flags", "words"),
    [
        (
            lambda data: data["row"].update(comm=["silent"] * 2),
            [],
            "departs from the trace at step 0",
        ),
        (lambda data: data["steps"].pop(), [], "departs"),
        (lambda data: data["steps"].append(data["steps"][-1]), [], "departs"),
        (lambda data: data["steps"][1].clear(), [], "steps[1]"),
        (lambda data: data["row"].pop("seed"), [], "row: seed"),
        (lambda data: data["settings"].pop(), [], "each member"),
        (lambda data: data["settings"][0].update(channel=3), [], "channel"),
        (lambda data: data["scenario"].pop("goal"), [], "goal"),
        (lambda data: data.update(version=9), [], "Upgrade"),
        (len, ["--pairs", 0], "pairs"),
        (len, ["--set", "channel.cost=0"], "keeps the trace's settings"),
    ],
)
def test_bad_input_gets_one_message(traced, command, change, flags, words):
    rewrite(path := traced("greedy,greedy", "always"), change)
    status, out, err = command(path, *flags)
    assert (status, out, err.count("\n")) == (2, "", 1) and words in err


def test_a_policy_that_cannot_be_copied_gets_a_message(traced):
    class Locked(Chatty):
        def reset(self, context):
            self.lock = threading.Lock()

    with pytest.raises(pce.InputError, match="cannot be copied"):
        worth(traced([Idle, Locked]), plugins=[Idle, Locked])


def test_a_model_is_asked_only_with_leave_and_at_an_address_of_the_users(traced, monkeypatch):
    monkeypatch.setenv("SECRET", "hidden")
    with Server(lambda request: "ok") as theirs, Server(lambda request: "ok") as mine:
        path = traced([Idle, Consulting], **{"llm.model": "m", "llm.base_url": theirs.url})
        rewrite(path, lambda data: data["settings"][1]["llm"].update(key_env="SECRET", cache="off"))
        asked, address = len(theirs.requests), {"llm.base_url": mine.url}
        with pytest.raises(pce.InputError, match="--call-model and --base-url"):
            first(path)
        with pytest.raises(pce.InputError, match="--call-model and --base-url"):
            first(path, settings=address)
        with pytest.raises(pce.InputError, match="never contacted"):
            first(path, call_model=True)
        assert not mine.requests
        assert first(path, call_model=True, settings=address)["worth"] == -1
        paid = len(mine.requests)
        assert first(path, settings=address)["worth"] == -1
    assert len(theirs.requests) == asked and len(mine.requests) == paid > 0
    assert "hidden" not in str(mine.headers)


def test_reseeding_a_world_changes_what_a_look_misses_and_does_so_alike_each_time():
    def noticed(branch):
        world = world_of(SUITES["noisy"].scenario(0), miss_rate=0.7)
        world.reseed(branch)
        return act(world)[0].view.objects

    assert noticed(1) == noticed(1) != noticed(2)


def test_a_tip_in_words_is_worth_what_it_saves_and_is_not_repeated(tmp_path):
    def first_worth(**talk):
        team = [{"policy": Idle, "comm": Tipster}, {"policy": "greedy", "comm": "silent"}]
        settings = {"talk": talk, "belief.prior": str(prior)}
        pce.run_episode(scenario=CORRIDOR, team=team, settings=settings).trace.save(path)
        plugins, given = [Idle, Tipster], {"belief.prior": str(prior)}
        return worth(path, pairs=1, plugins=plugins, settings=given).records[0]["worth"]

    path, prior = tmp_path / "a.json.gz", tmp_path / "prior.yaml"
    prior.write_text(PRIOR)
    assert first_worth(speak="words", reader="rules") == first_worth() > 0
    assert first_worth(speak="words") == 0


def test_a_message_can_be_withheld_in_an_unknown_house():
    episode = episode_of(SUITES["unknown"].scenario(1), ["greedy"] * 2, "always")
    while not episode.world.dispatches:
        before = deepcopy(episode)
        episode.step()
    sent = episode.world.dispatches[0]
    before.agents[sent.sender] = Muted(before.agents[sent.sender], sent.message.claims)
    before.step()
    assert sent.sender not in [dispatch.sender for dispatch in before.world.dispatches]
