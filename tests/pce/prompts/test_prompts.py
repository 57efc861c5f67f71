"""The builder: the order of the facts, and the limit."""

import re

import pytest
import sensible
from houses import episode_of, flat
from server import Server, prompt_of

import pce
from pce.envs import SUITES, Message, Text
from pce.envs.messages import Heard
from pce.llm.usage import ample_tokens
from pce.mind.facts import Fact, goal_text
from pce.prompts.fact_order import arranged
from pce.prompts.menu import listing
from pce.prompts.templates import templates

MANSION = SUITES["household"].scaled(10).scenario(1)
FACTS = [Fact(f"f{rank}.", step, 1 - rank / 10) for step, rank in enumerate([3, 1, 5, 2, 4])]


class Quiet(pce.ModelPolicy):
    """It plays by rule, so that a late step is reached cheaply."""

    @classmethod
    def uses_model(cls, settings):
        return False

    def decide(self, mind):
        return min(mind.options(), key=mind.cost)


def agent_in(scenario, steps=1, **llm):
    settings = {f"llm.{name}": value for name, value in llm.items()}
    episode = episode_of(scenario, [Quiet] * 2, "silent", settings)
    for _ in range(steps):
        episode.step()
    return episode.agents[0]


@pytest.mark.parametrize(
    ("order", "ranks"), [("chronological", "31524"), ("edges", "24531"), ("middle", "42135")]
)
def test_an_order_puts_the_facts_where_it_says(order, ranks):
    assert "".join(fact.text[1] for fact in arranged(FACTS, order)) == ranks


def test_shuffling_is_reproducible_and_leaves_the_policys_stream_alone():
    agents = [agent_in(MANSION, 15, order=order) for order in ("shuffled", "shuffled", "edges")]
    before = agents[0].policy.context.rng.bit_generator.state
    one, again, other = (agent.policy.prompt("$facts", agent.mind) for agent in agents)
    assert one == again != other and sorted(one.splitlines()) == sorted(other.splitlines())
    assert agents[0].policy.context.rng.bit_generator.state == before


def test_a_chronological_prompt_that_fits_is_the_minds_own_account():
    agent = agent_in(flat(), 3, order="chronological")
    assert agent.policy.prompt("Goal: $goal\n$facts", agent.mind) == agent.mind.describe()
    assert not any("prompt" in note for note in agent.notes)


def test_late_in_a_house_ten_times_the_size_the_most_relevant_facts_are_kept():
    agent = agent_in(MANSION, 120, prompt_tokens=2000)
    policy, mind = agent.policy, agent.mind
    prompt = policy.prompt("planner.txt", mind)
    kept = [fact for fact in mind.facts() if fact.text in prompt]
    lost = [fact for fact in mind.facts() if fact.text not in prompt]
    assert 1950 < ample_tokens(prompt) <= 2000
    assert min(fact.relevance for fact in kept) >= max(fact.relevance for fact in lost)
    assert goal_text(mind, mind.remaining) in prompt and listing(mind, policy.menu(mind)) in prompt
    note = agent.notes[-1]["prompt"]
    assert sorted(note["dropped"]) == sorted(map(str, lost)) and not note["over_limit"]


@pytest.mark.parametrize(
    ("policy", "settings"),
    [
        ("coela", {}),
        ("pce", {"llm.talk": "text"}),
        ("pce", {"pce.planner": False, "pce.evaluator": False}),
    ],
)
def test_every_stage_keeps_the_default_limit_in_that_house_with_a_wordy_model(policy, settings):
    def wordy(request):
        reply = sensible.answer(request)
        return "Let me think. " * 1000 + reply if isinstance(reply, str) else reply

    with Server(wordy) as server:
        model = {"llm.model": "m", "llm.base_url": server.url, "llm.cache": "off"}
        episode = episode_of(MANSION, [policy] * 2, settings=model | settings)
        for _ in range(3):
            episode.step()
    assert 2000 < max(ample_tokens(prompt_of(request)) for request in server.requests) <= 3000
    assert not any(agent.counts.get("fallbacks") for agent in episode.agents)


def test_a_partners_long_text_is_cut_and_stays_in_its_quotes():
    agent = agent_in(flat(), prompt_tokens=400)
    words = "First, " + 'a "b" \\ ' * 5000 + "look in the oven."
    agent.mind.dialogue.append(Heard(1, 0, Message((Text(words),))))
    prompt = agent.policy.prompt("planner.txt", agent.mind)
    assert ample_tokens(prompt) <= 400 and "you are in kitchen" in prompt
    assert re.search(r'said at step 0: "First, ([^"\\]|\\.)*look in the oven\."\n', prompt)
    assert agent.notes[-1]["prompt"]["text_cut_to"] > 60


def test_facts_in_the_composers_extras_count_toward_its_limit(monkeypatch):
    agent = agent_in(flat(), prompt_tokens=300)
    policy, mind = agent.policy, agent.mind
    monkeypatch.setattr(mind, "facts", lambda: [Fact(f"fact {n}.", n, 0.9) for n in range(200)])
    extras = policy.prompt("composer_facts.txt", mind, {})
    prompt = policy.prompt("composer.txt", mind, reasoning="$5", depth=1, extras=extras, format="")
    assert ample_tokens(prompt) <= 300 and "fact 199." in prompt and "fact 0." not in prompt


def test_goal_and_options_stay_and_the_trace_says_when_they_alone_are_too_long():
    with Server(sensible.answer) as server:
        model = {"llm.model": "m", "llm.base_url": server.url, "llm.prompt_tokens": 20}
        model["llm.prompts"] = "brief"
        episode = episode_of(flat(), ["pce"], settings=model)
        episode.step()
    (agent,), prompt = episode.agents, prompt_of(server.requests[0])
    assert "on(plate, table" in prompt and len(sensible.options_in(prompt)) == 4
    assert agent.notes[0]["prompt"]["over_limit"] and agent.counts["prompts_over_limit"] == 3


@pytest.mark.parametrize(
    ("text", "counted"),
    [
        ("kitchen 42: search in stove 370 (4), search in kitchencabinet 368 (5)\n", 30),
        ("Step 10: you are in livingroom 11, with wine 202.", 21),
        ("I assume that the plate is in the fridge.", 10),
        ("k3q7: 4821\nb2z9: 1234", 21),
        ("盘子在冰箱里", 10),
    ],
)
def test_the_count_is_no_lower_than_that_of_smollm2s_tokenizer(text, counted):
    assert counted <= ample_tokens(text)


@pytest.mark.parametrize("end", ["\r", "\r\n"])
def test_a_template_with_any_line_endings_gives_the_same_prompt(tmp_path, end):
    (tmp_path / "rules.txt").write_bytes(f"Be brief.{end}{end}Be kind.{end}".encode())
    assert templates(str(tmp_path))["rules.txt"].template == "Be brief.\n\nBe kind."
