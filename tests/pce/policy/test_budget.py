"""Adaptive deliberation, and budgets."""

import pytest
import sensible
from houses import flat, mind_in
from sensible import stage_of
from server import Server

import pce
from pce.policy.budget import doubt

SEARCHERS = [("mcts", {}), ("pce", {"pce.gain": "search"})]


def efforts(result, agent=0):
    notes = (note for step in result.trace.steps for note in step["turns"][agent].get("notes", ()))
    return [note["effort"] for note in notes if "effort" in note]


def corridor(*cabinets):
    furniture = [{"class": "cabinet", "at": [x, 0], "is": "closable"} for x in cabinets]
    return flat(
        plan=["k" * 21],
        rooms=["kitchen"],
        doors=[],
        furniture=[
            furniture[0] | {"id": "first"},
            *furniture[1:],
            {"class": "table", "at": [10, 0]},
        ],
        objects=[{"class": "plate", "in": "cabinet first"}],
        starts=[[10, 0]],
    )


def test_doubt_is_high_between_equal_options_far_apart_and_low_if_they_are_near_or_unequal():
    apart, together, unequal = (
        doubt(mind_in(corridor(*cabinets))[1]) for cabinets in ((0, 20), (19, 20), (11, 0))
    )
    assert apart > 15 and together < 2 and unequal < 1


@pytest.mark.parametrize(("policy", "more"), SEARCHERS)
def test_adaptive_agents_think_less_and_the_trace_accounts_for_all_of_it(policy, more):
    def run(deliberation, seed):
        settings = more | {f"{policy}.deliberation": deliberation}
        return pce.run_episode(seed=seed, team=[policy] * 2, settings=settings)

    fixed, adaptive = ([run(how, seed) for seed in range(3)] for how in ("fixed", "adaptive"))
    assert 0 < sum(r.simulations for r in adaptive) < 0.7 * sum(r.simulations for r in fixed)
    spent = [effort for result in adaptive for effort in efforts(result)]
    assert sum(e["spent"] for e in spent) == sum(r.agents[0]["simulations"] for r in adaptive)
    assert {"none", "shallow"} <= {e["level"] for e in spent} and all(e["why"] for e in spent)


def test_a_search_stops_when_its_leader_is_safe_and_goes_on_while_the_race_is_close():
    def first(*cabinets):
        settings = {"mcts": {"deliberation": "adaptive", "clear": 0, "regret": 0.02}}
        return efforts(
            pce.run_episode(scenario=corridor(*cabinets), team="mcts", settings=settings)
        )[0]

    safe, close = first(11, 0), first(0, 20)
    assert (safe["why"], close["why"]) == ("the leader is safe", "the race stayed close")
    assert safe["spent"] < 500 < close["spent"]


@pytest.mark.parametrize("deliberation", ["fixed", "adaptive"])
@pytest.mark.parametrize("budget", [0, 700, 2000])
@pytest.mark.parametrize(("policy", "more"), SEARCHERS)
def test_a_budget_of_simulations_is_never_exceeded(policy, more, budget, deliberation):
    settings = more | {"mcts.budget": budget, f"{policy}.deliberation": deliberation}
    result = pce.run_episode(seed=1, team=[policy] * 2, settings=settings)
    assert result.success and max(share["simulations"] for share in result.agents) <= budget
    assert budget < 2000 or result.simulations > 0


def test_a_budget_is_spread_over_the_episode():
    result = pce.run_episode(seed=1, team="mcts", settings={"mcts.budget": 2000})
    spent = [effort["spent"] for effort in efforts(result)]
    assert spent[0] < 200 and sum(spent[len(spent) // 2 :]) > 400


def with_model(answer, team="pce,pce", **settings):
    with Server(answer) as server:
        settings |= {"llm.model": "scripted", "llm.base_url": server.url}
        settings.setdefault("llm.prompts", "brief")
        return pce.run_episode(seed=1, team=team, settings=settings), server.requests


@pytest.mark.parametrize(
    ("policy", "deliberation"), [("pce", "fixed"), ("pce", "adaptive"), ("coela", "fixed")]
)
def test_when_the_tokens_are_spent_the_cheapest_rule_carries_on_and_is_counted(
    policy, deliberation
):
    settings = {"llm.budget": 5000, "llm.fallback": "fail", "pce.deliberation": deliberation}
    result, _ = with_model(sensible.answer, [policy] * 2, **settings)
    used = [share["prompt_tokens"] + share["completion_tokens"] for share in result.agents]
    assert result.success and 0 < max(used) <= 5000
    assert result.fallbacks == result.counts["fallbacks.over_budget"] > 0
    assert efforts(result)[-1]["left"] == 5000 - used[0]


def test_the_full_prompts_keep_to_a_budget_too():
    settings = {"llm.budget": 9000, "llm.prompts": "full"}
    result, _ = with_model(sensible.answer, "pce", **settings)
    assert result.success and 0 < result.prompt_tokens + result.completion_tokens <= 9000
    assert result.fallbacks == result.counts["fallbacks.over_budget"] > 0


def test_a_deep_thought_that_the_budget_cut_short_is_not_begun_again():
    result, _ = with_model(sensible.answer, **{"llm.budget": 3500})
    for agent in (0, 1):
        assert sum(e["level"] == "none" and e["spent"] > 0 for e in efforts(result, agent)) == 1


def quickly_saying(**fields):
    """The sensible server, with these fields in its quick answers."""

    def answer(request):
        reply = sensible.answer(request)
        return reply | fields if stage_of(request) == "quick" else reply

    return answer


def test_the_quick_answer_stands_if_the_budget_cuts_deeper_thought_short():
    answer = quickly_saying(think_more=True)
    result, requests = with_model(answer, **{"llm.budget": 3500, "pce.deliberation": "adaptive"})
    stages = [stage_of(request) for request in requests]
    assert "planner" in stages and "evaluator" not in stages
    assert result.counts.get("effort.shallow") == stages.count("quick")


@pytest.mark.parametrize(
    ("reply", "deep"),
    [
        ({"confidence": 100}, False),
        ({"confidence": 50}, True),
        ({"confidence": 100, "think_more": True}, True),
    ],
)
def test_a_model_that_is_unsure_or_asks_for_it_gets_deeper_thought(reply, deep):
    answer = quickly_saying(**reply)
    result, requests = with_model(answer, **{"pce.deliberation": "adaptive", "pce.close": 1})
    assert any(stage_of(request) == "planner" for request in requests) == deep
    assert result.counts["effort.none"] > 0
    band = min(reply["confidence"], 90)
    assert result.counts.get(f"stated.{band}") == result.counts.get("effort.deep")


def test_deep_thought_starts_where_the_expected_loss_reaches_the_threshold():
    answer = quickly_saying(confidence=50)
    result, _ = with_model(answer, **{"pce.deliberation": "adaptive", "pce.close": 1.025})
    asked = [e for agent in (0, 1) for e in efforts(result, agent) if e["level"] != "none"]
    assert {e["level"] for e in asked} == {"shallow", "deep"}
    for effort in asked:  # the stakes are given to a tenth, so 2.05 lies between two values
        assert (effort["level"] == "deep") == (float(effort["why"].split()[0]) > 2.05)


@pytest.mark.slow
def test_the_report_plots_steps_against_effort_and_confidence_against_agreement(tmp_path):
    with Server(sensible.answer) as server:
        model = {"llm.model": "m", "llm.base_url": server.url, "pce.deliberation": "adaptive"}
        settings = model | {"pce.close": 0, "rules.max_steps": 8}
        report = pce.compare(team="pce,mcts", episodes=1, settings=settings, workers=1)
    names = {path.name for path in report.save(tmp_path)}
    assert {"effort-tokens.png", "effort-simulations.png", "confidence.png"} <= names
