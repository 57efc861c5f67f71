"""Each agent of a team may ask its own model, on its own server."""

import pytest
from server import Server

import pce
from pce.cli.flags import settings_of

STUDY = {"suite": "household", "episodes": 1, "workers": 1, "progress": False}
SHORT = {"rules.max_steps": 4}


def asker():
    """A local class travels to workers whole."""

    class Asker(pce.Policy):
        """Every agent asks the same, so only the model and the server tell the replies apart."""

        def act(self, mind):
            self.context.count(self.context.model.ask("Who are you?"))
            return pce.envs.Wait()

    return Asker


Asker = asker()


@pytest.fixture
def servers():
    with (
        Server(lambda r: f"first {r['model']}") as a,
        Server(lambda r: f"second {r['model']}") as b,
    ):
        yield a, b


def llm(server, model, price):
    prices = {"prompt_price": price, "completion_price": price}
    return {"model": model, "base_url": server.url, **prices}


def mixed(servers, second="small"):
    return SHORT | {"llm": llm(servers[0], "large", 10), "agents.1.llm": llm(servers[1], second, 1)}


@pytest.mark.parametrize("second", ["small", "large"])
def test_each_agent_has_its_own_replies_key_and_prices(servers, second, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "first-key")
    monkeypatch.setenv("OTHER_KEY", "second-key")
    settings = mixed(servers, second) | {"agents.1.llm.key_env": "OTHER_KEY"}
    for cache in ("on", "replay"):
        result = pce.run_episode(team=[Asker] * 2, settings=settings | {"llm.cache": cache})
        assert [s["counts"] for s in result.agents] == [{"first large": 4}, {f"second {second}": 4}]
    for server, share, key, price in zip(
        servers, result.agents, ("first", "second"), (10, 1), strict=True
    ):
        assert [h["authorization"] for h in server.headers] == [f"Bearer {key}-key"] * 4
        tokens = server.prompt_tokens + server.completion_tokens
        assert share["money"] == pytest.approx(tokens * price / 1e6)


def test_flags_and_a_teams_entries_give_an_agent_its_own_model(servers):
    first, second = servers
    own = ["agents.1.llm.model=small", f"agents.1.llm.base_url={second.url}", "rules.max_steps=4"]
    by_flags = pce.run_episode(team=[Asker] * 2, settings=settings_of(own, "large", first.url))
    team = [
        {"policy": Asker, "set": {"llm": llm(s, m, 1)}}
        for s, m in ((first, "large"), (second, "small"))
    ]
    by_entries = pce.run_episode(team=team, settings=SHORT)
    assert by_flags.counts == by_entries.counts == {"first large": 4, "second small": 4}


@pytest.mark.slow
def test_one_cap_covers_both_models_and_the_run_resumes(servers, tmp_path):
    study = STUDY | {"team": [Asker] * 2, "out": tmp_path}
    settings = mixed(servers) | {"llm.max_tokens": 10}
    with pytest.raises(pce.Halt, match="the cap is reached"):
        pce.compare(**study, settings=settings | {"cap.tokens": 375})
    assert all(0 < len(server.requests) < 4 for server in servers)
    [record] = pce.compare(**study, settings=settings).records
    assert [len(server.requests) for server in servers] == [4, 4]
    assert record["counts.first large"] == record["counts.second small"] == 4
    for change in ({"agents.1.llm.model": "other"}, {"agents.1.llm.base_url": servers[0].url}):
        with pytest.raises(pce.InputError, match=next(iter(change))):
            pce.compare(**study, settings=settings | change)


def test_the_estimate_prices_each_agents_tokens_by_its_own_model(servers):
    total = pce.estimate(team=[Asker] * 2, episodes=1, settings=mixed(servers)).total
    tokens = total["prompt_tokens"] + total["completion_tokens"]
    assert total["money"] == pytest.approx(tokens / 2 * (10 + 1) / 1e6)
    assert not any(server.requests for server in servers)


@pytest.mark.slow
def test_one_agents_model_can_be_swept(servers):
    settings = mixed(servers) | {"agents.1.llm": {"base_url": servers[1].url}}
    sweep = {"agents.1.llm.model": ["a", "b"]}
    report = pce.compare(**STUDY, team=[Asker] * 2, settings=settings, sweep=sweep)
    assert [record["models"] for record in report.records] == ["large,a", "large,b"]
