"""What the tables say about an arm's models, and which single agent its gain is over."""

import json
from pathlib import Path

import pytest

import pce
from pce.experiments.compare import prepare


@pytest.fixture
def reported(results, rows, tmp_path, monkeypatch):
    """The report on real arms with made-up rows: a team takes 30 steps, and one agent 60."""
    monkeypatch.chdir(tmp_path)

    def report(arms, messages=0, **given):
        experiment = prepare(None, {"arms": arms, **given})
        lists = []
        for cell in experiment.cells:
            members = cell.team.members
            agents = [{"llm_calls": int(m.policy.uses_model(m.settings))} for m in members]
            fields = {"sweep": cell.point, "agents": agents, "messages": messages}
            steps = [30 if members[1:] else 60]
            lists.append(rows(cell.arm, steps, team=[m.policy_name for m in members], **fields))
        manifest = experiment.manifest
        return pce.report(results(*lists, arms=manifest["arms"], sweep=manifest["sweep"]))

    return report


@pytest.mark.parametrize(
    ("pair", "cause"),
    [
        ({"team": "pce,pce"}, "alone differs in policy"),
        ({"team": "greedy,pce"}, "its agents have different policies"),
        ({"set": {"rules.max_steps": 40}}, "alone differs in rules.max_steps"),
        ({"set": {"agents.1.belief.drift": 0}}, "alone differs in belief.drift"),
        ({"set": {"belief.prior": "b/p.json"}}, "alone differs in belief.prior"),
    ],
)
def test_a_gain_over_another_kind_of_agent_is_left_out_with_the_cause(
    reported, capsys, pair, cause
):
    for weight, folder in enumerate(map(Path, "ab")):
        folder.mkdir()
        (folder / "p.json").write_text(json.dumps({"version": 1, "classes": {"x": {"y": weight}}}))
    arms = {"pair": {"team": "greedy,greedy"} | pair, "alone": {"team": "greedy"}}
    arms["pair"]["set"] = {"belief.prior": "a/p.json"} | pair.get("set", {})
    arms["alone"]["set"] = {"belief.prior": "a/p.json"}
    report = reported(arms)
    assert report.records[0]["gain"] is None
    report.show()
    said = " ".join(capsys.readouterr().out.split())
    assert "Gain is left out for pair" in said and cause in said


def test_the_gain_is_over_the_single_agent_with_the_same_settings(reported):
    few = {"mcts.simulations": 10}
    arms = {
        "pair": {"team": "mcts,mcts", "comm": "voi", "set": few | {"channel.cost": 3}},
        "strong": {"team": "mcts"},
        "weak": {"team": "mcts", "comm": "silent", "set": few},
    }
    pair = reported(arms).records[0]
    assert (pair["gain"], pair["gain_over"]) == (0.5, "weak")
    assert "weak" not in str(reported(arms, messages=1).records[0]["gain_over"])


def test_every_table_names_the_model_of_each_arm_and_agent(reported, tmp_path, capsys):
    arms = {
        "first": {"team": "coela,coela"},
        "mixed": {"team": "coela,coela", "set": {"agents.1.llm.model": "modelB"}},
        "half": {"team": "greedy,coela"},
        "none": {"team": "greedy,greedy"},
    }
    report = reported(arms, set={"llm.model": "modelA"})
    models = [record["models"] for record in report.records]
    assert models == ["modelA,modelA", "modelA,modelB", "-,modelA", None]
    report.save(tmp_path)
    texts = [(tmp_path / f"report.{end}").read_text().replace("\\", "") for end in ("md", "tex")]
    for text in (*texts, report._repr_html_()):
        assert "first (modelA)" in text and "half (agent 1: modelA)" in text
        assert "mixed (agent 0: modelA, agent 1: modelB)" in text
    report.show()
    assert "first (modelA)" in capsys.readouterr().out


def test_a_swept_model_is_not_named_for_an_agent_that_keeps_its_own(reported):
    arms = {"pair": {"team": "coela,coela", "set": {"agents.1.llm.model": "A"}}}
    records = reported(arms, sweep={"llm.model": ["A", "B"]}).records
    assert [record["models"] for record in records] == ["A,A", "B,A"]
