import gzip
import json
import shutil
import sys
from pathlib import Path
from statistics import fmean

import pytest
from houses import Idle, Names, flat, mind_in
from sensible import answer
from server import Server

import pce
from pce.agents.greedy import Greedy
from pce.cli import main
from pce.counterfactual.judging import Judge
from pce.counterfactual.loss_summary import Losses
from pce.counterfactual.mistakes import NotedTree
from pce.counterfactual.rebuilding import past_turns
from pce.envs import Grab, Message, Text
from pce.settings import Settings
from pce.storage.companions import read_losses
from pce.words.readers import RuleReader

STORED = Path(__file__).parents[2] / "stored"
# The agent sees a plate beside the table, and another at the far end of the room.
HALL = flat(
    plan=["k" * 20] * 3,
    rooms=["kitchen"],
    doors=[],
    furniture=[
        {"class": "table", "at": [0, 0]},
        {"class": "counter", "at": [3, 0]},
        {"class": "shelf", "at": [19, 0]},
    ],
    objects=[{"class": "plate", "on": "counter"}, {"class": "plate", "on": "shelf"}],
    starts=[[6, 1], [6, 1]],
)
# The plate is as likely in either cabinet, and the house is the same from both ends.
MIRROR = flat(
    plan=["k" * 21],
    rooms=["kitchen"],
    doors=[],
    furniture=[
        {"class": "cabinet", "at": [0, 0], "is": "closable"},
        {"class": "table", "at": [10, 0]},
        {"class": "cabinet", "at": [20, 0], "is": "closable"},
    ],
    objects=[{"class": "plate", "in": "cabinet 2"}],
    starts=[[10, 0]],
)
the = Names(HALL)


class Far(Greedy):
    def choose(self, mind):
        far = [o for o in mind.options() if o.skill == "grab" and o.site == the.on_shelf]
        return far[0] if far and not mind.observation.me.carried else super().choose(mind)


class Dawdler(Greedy):
    def choose(self, mind):
        return super().choose(mind) if mind.observation.step else pce.Subgoal("wait")


class Talker(Greedy):
    comm = "policy"

    def choose(self, mind):
        return super().choose(mind) if mind.dialogue else Message([Text("[red]a[/b]\x1b[2J")])


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def judged(worlds=16, **episode):
    result = pce.run_episode(**episode)
    result.trace.save("t.json.gz")
    return result, pce.decision_loss("t.json.gz", worlds=worlds)


@pytest.fixture
def command(monkeypatch, capfd):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["pce", "worth", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capfd.readouterr()

    return run


def test_the_known_best_choice_loses_nothing():
    _, losses = judged(scenario=HALL, team=["greedy"])
    assert losses.records[0]["do"] == losses.records[0]["best"]
    assert losses.records[0]["loss"] == losses.arms[0]["per_episode"] == 0


@pytest.mark.parametrize("policy", [Far, Dawdler])
def test_a_known_bad_choice_loses_the_steps_that_it_really_costs(policy):
    result, losses = judged(scenario=HALL, team=[policy])
    cost = result.steps - pce.run_episode(scenario=HALL, team=["greedy"]).steps
    first = losses.records[0]
    assert cost > 0 and first["loss"] == pytest.approx(cost, rel=0.1)
    assert [baseline["loss"] for baseline in first["baselines"].values()] == [0, 0]
    assert losses.arms[0]["against"]["greedy"]["mean"] > 0


def test_equal_options_lose_nothing_on_average_however_noisy_their_values():
    _, mind = mind_in(MIRROR)
    left, right = mind.options()
    losses = [
        Judge(mind, NotedTree([], []), 5, [seed]).subgoal(option, {})["loss"]
        for seed in range(60)
        for option in (left, right)
    ]
    # Picking and scoring in one sample would give the mean of the sizes.
    assert fmean(map(abs, losses)) > 1 and abs(fmean(losses)) < fmean(map(abs, losses)) / 3


def test_the_loss_does_not_depend_on_what_the_agent_could_not_know():
    def first(place):
        plate = [{"class": "plate", "in": place}]
        return judged(scenario=flat(objects=plate), team=["floor-nearest"])[1].records[0]

    assert first("cabinet") == first("fridge") and first("cabinet")["loss"] is not None


@pytest.mark.parametrize("suite", ["unknown", "visitor", "noisy", "heavy"])
def test_the_rebuilt_minds_are_those_that_decided(suite):
    class Noting(Greedy):
        def act(self, mind):
            self.context.note(seen=seen(mind))
            return super().act(mind)

    def seen(mind):
        return [f"{option} {mind.gain_per_step(option):.6f}" for option in mind.options()]

    limit = {"rules.max_steps": 15}
    trace = pce.run_episode(suite=suite, seed=10_000, team=[Noting] * 2, settings=limit).trace
    pairs = [(seen(turn.mind), turn.notes[0]["seen"]) for turn in past_turns(trace, Settings())]
    assert len(pairs) > 20 and all(rebuilt == noted for rebuilt, noted in pairs)


def test_a_rebuilt_mind_has_heard_what_was_said_in_rounds():
    class Discussing(Greedy):
        comm = "policy"

        def _say_in_round(self, mind):
            return [Message(news)] if (news := mind.untold()) else None

        def act(self, mind):
            self.context.note(said=[str(heard.message) for heard in mind.dialogue])
            return super().act(mind)

    settings = {"channel.cost": 0, "channel.rounds": 2, "rules.max_steps": 6}
    trace = pce.run_episode(suite="visitor", team=[Discussing] * 2, settings=settings).trace
    pairs = [
        ([str(heard.message) for heard in turn.mind.dialogue], turn.notes[0]["said"])
        for turn in past_turns(trace, Settings())
    ]
    assert len(pairs[-1][0]) > 1 and all(rebuilt == noted for rebuilt, noted in pairs)


class OwnReader(RuleReader):
    pass


@pytest.mark.parametrize("reader", ["rules", OwnReader])
def test_a_rebuilt_mind_knows_what_was_read_in_words(reader):
    plate = flat().objects[0]

    class Teller(Idle):
        comm = "policy"

        def act(self, mind):
            told = Message([Text(f"{plate} is in {Names(flat()).cabinet}.")])
            return super().act(mind) if mind.dialogue else told

    class Listener(Idle):
        def act(self, mind):
            self.context.note(belief=mind.belief.matrix.round(6).tolist())
            return super().act(mind)

    settings = {"talk.reader": reader, "rules.max_steps": 3}
    trace = pce.run_episode(scenario=flat(), team=[Teller, Listener], settings=settings).trace
    turns = (turn for turn in past_turns(trace, Settings()) if turn.mind.briefing.agent)
    pairs = [(turn.mind.belief.matrix.round(6).tolist(), turn.notes[0]["belief"]) for turn in turns]
    assert all(rebuilt == noted for rebuilt, noted in pairs)
    assert max(pairs[0][0][0]) < 0.8 < max(pairs[-1][0][0])


@pytest.mark.parametrize("policy", ["greedy", "floor-nearest"])
def test_a_baseline_does_not_differ_from_itself(policy):
    _, losses = judged(suite="unknown", seed=10_000, team=[policy] * 2, worlds=8)
    assert losses.arms[0]["decisions"] > 5 and losses.arms[0]["against"][policy]["mean"] == 0


@pytest.mark.parametrize(
    ("candidates", "leaves", "kind"),
    [
        ("c", {"c": 1}, "not proposed"),
        ("cb", {"c": 1}, "left out"),
        ("cb", {"c": 1, "b": 0.5}, "misjudged"),
        ("cb", {"c": 0.5, "b": 1}, "outweighed"),
        ("", {}, "no tree"),
    ],
)
def test_the_loss_goes_to_the_stage_that_dropped_the_best_option(candidates, leaves, kind):
    nodes = [
        {"do": do, "L": 1, "G": g, "C": 0, "U": 0, "chosen": False} for do, g in leaves.items()
    ]
    tree = NotedTree.of([{"tree": {"choices": nodes}, "candidates": list(candidates)}])
    steps = {"b": 10, "c": 13}.get
    parts = tree.mistakes("c", "bc", str.__eq__, lambda among: min(among, key=steps), steps)
    assert {name: part for name, part in parts.items() if part} == {kind: 3}


@pytest.mark.slow
def test_a_models_trace_is_judged_with_no_server_and_its_parts_add_up():
    with Server(answer) as server:
        settings = {"llm.model": "scripted", "llm.base_url": server.url, "llm.cache": "off"}
        pce.run_episode(seed=10_000, settings=settings | {"rules.max_steps": 6}).trace.save("t.gz")
    records = [r for r in pce.decision_loss("t.gz", worlds=8).records if not r["unjudged"]]
    assert any("not proposed" in record["mistakes"] for record in records)
    assert all(sum(r["mistakes"].values()) == pytest.approx(r["loss"]) for r in records)


def test_telling_the_goal_beats_silence_and_a_choice_without_it_is_a_guess():
    class Mute(Greedy):
        comm = "policy"

    trace = pce.run_episode(suite="visitor", seed=10_000, team=[Mute] * 2).trace
    del trace.steps[1:]
    trace.save("t.json.gz")
    first = {(r["agent"], r["about"]): r for r in pce.decision_loss("t.json.gz", worlds=24).records}
    silence = first[0, "talk"]
    assert silence["do"] == "say nothing" and "we need" in silence["best"]
    assert silence["loss"] > 2 and silence["baselines"]["greedy"]["loss"] < silence["loss"]
    assert first[1, "guess"]["loss"] is not None


def test_a_baseline_is_not_charged_for_news_that_it_would_tell_after_its_work_at_hand():
    scenario = flat(starts=[[0, 2], [8, 1]], goal=["on(apple, table) x5"])
    _, mind = mind_in(scenario, 2)
    mind.may_speak, grab = True, max(mind.options(), key=mind.gain_per_step)
    assert isinstance(mind.next_action(grab), Grab)
    verdict = Judge(mind, NotedTree([], []), 8, [0]).talk(Message(mind.untold()), grab)
    assert "apple" in verdict["baselines"]["greedy"]["do"]


def test_intervals_are_paired_and_count_scenarios_not_decisions():
    def arm(copies):
        records = [
            {"trace": f"{seed}", "scenario": "s", "seed": seed, "step": step, "agent": 0}
            | {"policy": "p", "about": "subgoal", "loss": loss, "mistakes": {}, "unjudged": None}
            | {"baselines": {name: {"loss": loss + 1} for name in ("greedy", "floor-nearest")}}
            for seed, loss in enumerate([0, 4, 8])
            for step in range(copies)
        ]
        return Losses(records).arms[0]

    assert arm(1)["loss"] == pytest.approx(arm(50)["loss"]) and arm(1)["loss"]["low"] < 0
    assert arm(1)["against"]["greedy"] == {"mean": -1, "low": None, "high": None}  # no spread


def test_the_command_counts_what_it_cannot_judge_and_keeps_text_as_text(command):
    judged(scenario=HALL, team=[Talker, Idle], comm=["policy", "silent"])
    code, out, _ = command("t.json.gz", "--decisions", "--worlds", "8")
    assert not code and "[red]a[/b]" in out and "\x1b" not in out
    assert "free text" in out and "no subgoal" in out


def test_the_command_prints_and_stores_what_the_call_returns(command):
    _, losses = judged(scenario=HALL, team=[Far], worlds=8)
    _, out, _ = command(".", "--decisions", "--worlds", "8", "--json")
    assert [json.loads(line) for line in out.splitlines()] == losses.records
    assert [d["loss"] for d in read_losses("t.json.gz")] == [r["loss"] for r in losses.records]
    pce.run_episode(scenario=HALL, team=["greedy"]).trace.save("t.json.gz")
    assert read_losses("t.json.gz") == []


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--worlds 8", "Add --decisions"),
        ("--decisions --call-model", "asks no model"),
        ("--decisions --worlds 0", "worlds"),
        ("--decisions --worlds 999999999", "at most"),
        ("--decisions --set channel.cost=0", "Only belief.prior"),
    ],
)
def test_flags_that_make_no_sense_are_refused(command, flags, cause):
    code, _, error = command("t.json.gz", *flags.split())
    assert code == 2 and cause in error


@pytest.mark.parametrize(
    "change",
    [
        {"action": {"type": "Wait"}},
        {"action": {"type": "Fly"}},
        {"action": {"type": "Grab", "object": 3}},
        {
            "subgoal": {
                "type": "Subgoal",
                "skill": "find",
                "site": 9,
                "object": None,
                "text": "",
                "cell": 0,
            }
        },
    ],
)
def test_a_trace_whose_turns_were_changed_is_refused(change):
    pce.run_episode(scenario=HALL, team=["greedy"]).trace.save("t.json.gz")
    data = json.loads(gzip.decompress(Path("t.json.gz").read_bytes()))
    data["steps"][0]["turns"][0] |= change
    Path("t.json.gz").write_text(json.dumps(data))
    with pytest.raises(pce.InputError, match=r"steps\[0\]"):
        pce.decision_loss("t.json.gz", worlds=4)


def test_the_traces_of_the_release_can_be_judged(monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED / "1", "old"))
    arms = pce.decision_loss("results", worlds=8, progress=False).arms
    assert len({arm["folder"] for arm in arms if arm["decisions"]}) == 2


def test_stored_losses_still_open():
    first = read_losses(STORED / "2" / "judged" / "trace.json.gz")[0]
    assert first["about"] == "subgoal" and first["baselines"]["greedy"]["loss"] == 0 < first["loss"]


@pytest.mark.slow
def test_it_ranks_policies_as_their_step_counts_do():
    def measured(policy):
        runs = [judged(32, seed=s, team=[policy] * 2, comm="silent") for s in range(10_000, 10_008)]
        steps = fmean(result.steps for result, _ in runs)
        return steps, fmean(losses.arms[0]["per_episode"] for _, losses in runs)

    steps, lost = zip(*map(measured, ("mcts", "floor-nearest", "floor-random")), strict=True)
    assert list(steps) == sorted(steps) and list(lost) == sorted(lost)
