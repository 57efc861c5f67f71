"""`pce` with a model, and `coela`, against scripted servers, with the brief prompts."""

import json
import re
import shutil
from dataclasses import replace
from importlib.resources import files

import pytest
import sensible
from houses import Idle, Names, episode_of, flat
from pytest import approx
from sensible import stage_of
from server import Reply, Server, prompt_of

import pce
from pce.envs import SUITES, Message, Text, load_scenarios

FLAT = flat()
the = Names(FLAT)
FRIDGE, CABINET, OVEN, HALL = (
    str(pce.Subgoal("find", site))
    for site in (the.in_fridge, the.in_cabinet, the.in_oven, the.hall)
)
KINDS = [("pce", "llm"), ("pce", "grounded"), ("coela", "auto")]


def split(assumption, if_true, if_false, **more):
    return {"assumption": assumption, "if_true": if_true, "if_false": if_false, **more}


def scores(*pairs):
    return {"scores": [{"likelihood": likelihood, "gain": gain} for likelihood, gain in pairs]}


def model(server, **settings):
    return {"llm.model": "scripted", "llm.base_url": server.url, "llm.prompts": "brief", **settings}


def staged(**replies):
    """Sensible answers, but for the stages named. A repair goes by the name `repair`."""

    def answer(request):
        stage = stage_of(request)
        if len(request["messages"]) > 1 and "repair" in replies:
            stage = "repair"
        return replies[stage] if stage in replies else sensible.answer(request)

    return answer


def first_decision(answer, team=("pce",), scenario=FLAT, **settings):
    with Server(answer) as server:
        episode = episode_of(scenario, list(team), settings=model(server, **settings))
        episode.step()
    return episode.agents[0], server.requests


def leaves_of(agent):
    def walk(node):
        if "do" in node:
            return [node]
        return [
            leaf for n in node.get("choices") or (node["true"], node["false"]) for leaf in walk(n)
        ]

    return walk(next(note["tree"] for note in agent.notes if "tree" in note))


# A corridor 20 steps long. Its four containers are 6, 2, 1 and 4 steps from the agent.
CORRIDOR = flat(
    plan=["k" * 22],
    rooms=["kitchen"],
    doors=[],
    furniture=[
        {"class": "table", "at": [21, 0]},
        *(
            {"class": kind, "at": [x, 0], "is": "closable"}
            for kind, x in (("fridge", 7), ("cabinet", 3), ("oven", 2), ("dishwasher", 5))
        ),
    ],
    objects=[{"class": "plate", "in": "cabinet"}],
    starts=[[0, 0]],
)
A, B, C, D = (f"search {place}" for place in CORRIDOR.house.places if place.door)
WORKED_TREE = split("A", split("B", A, B), split("D", C, D))


@pytest.mark.parametrize(
    ("weight", "likelihood_of_b", "utilities", "action"),
    [
        (0, 28, [0.378, 0.140, 0.120, 0.045], A),
        (1, 28, [0.078, 0.040, 0.070, -0.155], A),
        (2, 28, [-0.222, -0.060, 0.020, -0.355], C),
        (1, 40, [0.078, 0.100, 0.070, -0.155], B),
    ],
)
def test_the_worked_tree_gives_the_worked_utilities_and_action(
    weight, likelihood_of_b, utilities, action
):
    judged = scores((42, 90), (likelihood_of_b, 50), (15, 80), (15, 30))
    answer = staged(planner="Hard to say.", composer=WORKED_TREE, evaluator=judged)
    agent, requests = first_decision(answer, scenario=CORRIDOR, **{"pce.cost_weight": weight})
    assert [leaf["U"] for leaf in leaves_of(agent)] == approx(utilities)
    assert str(agent.mind.subgoal) == action
    assert [stage_of(request) for request in requests] == ["planner", "composer", "evaluator"]


def test_grounded_takes_a_checkable_likelihood_from_the_belief_and_others_from_the_model():
    inner = split("my partner is tired", CABINET, OVEN, check="none")
    tree = split("anything", FRIDGE, inner, check=FRIDGE)
    answer = staged(planner="Hm.", composer=tree, evaluator=scores((99, 4), (30, 2), (10, 2)))
    agent, _ = first_decision(answer, **{"pce.reasoner": "grounded"})
    chance = agent.mind.belief.probability(the.plate, the.in_fridge)
    expected = [chance, 0.75 * (1 - chance), 0.25 * (1 - chance)]
    assert [leaf["L"] for leaf in leaves_of(agent)] == approx(expected, abs=1e-4)
    first = leaves_of(agent)[0]  # 4 steps saved, for the 1 that opening the fridge takes
    assert first["G"] / first["C"] == approx(4, abs=0.01)


BAD_TREES = {
    "deep": split("a", split("b", split("c", split("d", HALL, OVEN), OVEN), OVEN), OVEN),
    "repeats": split("it is cold", split("It is cold.", HALL, OVEN), OVEN),
    "denies": split("it is cold", split("it isn't cold", HALL, OVEN), OVEN),
    "empty": split(" ", HALL, OVEN),
    "if_true": split("a", "fly to the moon", OVEN),
    '"fly" is not on offer': split("a", split("b", "fly", OVEN), OVEN),
    "JSON": "__import__('os').abort()",
}


@pytest.mark.parametrize(("cause", "bad"), BAD_TREES.items(), ids=BAD_TREES)
def test_a_bad_tree_gets_one_repair_request(cause, bad):
    answer = staged(planner="Hm.", composer=bad, repair=split("a", HALL, HALL))
    agent, requests = first_decision(answer)
    assert str(agent.mind.subgoal) == HALL
    assert [len(request["messages"]) for request in requests] == [1, 1, 3, 1]
    assert agent.counts == {"decisions": 1, "repairs": 1}
    assert cause in requests[2]["messages"][-1]["content"]
    assert requests[2]["messages"][-1]["content"].count("not on offer") <= 1
    nests = ["Level2" in json.dumps(request["response_format"]) for request in requests[1:3]]
    assert nests == [True, False]


@pytest.mark.parametrize(
    ("claim", "denial"),
    [("is", "isn\u2019t"), ("can", "can't"), ("can", "cannot"), ("will", "won't")],
)
def test_a_denial_is_noticed_however_it_is_spelt(claim, denial):
    tree = split(f"it {claim} open", split(f"it {denial} open", HALL, OVEN), OVEN)
    agent, _ = first_decision(staged(planner="Hm.", composer=tree))
    assert agent.counts["fallbacks.malformed"] == 1


@pytest.mark.parametrize("blank", ["", None])
def test_a_blank_check_or_message_needs_no_repair(blank):
    tree = split("a", split("b", HALL, OVEN, check=blank), OVEN, check=blank, message=blank)
    answer = staged(planner="Hm.", composer=tree)
    agent, _ = first_decision(answer, ("pce", Idle), **{"pce.reasoner": "grounded"})
    assert agent.counts == {"decisions": 1}


@pytest.mark.parametrize(
    ("reasoning", "messages"),
    [
        (f'Best: "say", "{HALL}"', []),
        (f'I would say "{HALL}."', []),
        ('say (1) "your own words"', []),
        (f'I would say "{HALL}", or say "try the oven"', ["say: try the oven"]),
        ('"say": "try the oven"', ["say: try the oven"]),
    ],
)
def test_without_the_composer_only_the_planners_own_words_are_a_message(reasoning, messages):
    agent, _ = first_decision(staged(planner=reasoning), ("pce", Idle), **{"pce.composer": False})
    assert [leaf["do"] for leaf in leaves_of(agent) if leaf["do"].startswith("say")] == messages


def test_a_stray_dollar_in_a_policys_own_template_gets_its_fix():
    agent, _ = first_decision(sensible.answer)
    with pytest.raises(pce.InputError, match=re.escape("Write $$")):
        agent.policy.prompt("$goal costs $ 5", agent.mind)


def test_a_tree_in_a_fence_and_in_capitals_needs_no_repair():
    tree = json.dumps(split("a", split("b", HALL, OVEN), OVEN)).upper()
    agent, _ = first_decision(staged(planner="Hm.", composer=f"Sure!\n```json\n{tree}\n```"))
    assert [leaf["do"] for leaf in leaves_of(agent)] == [HALL, OVEN, OVEN]
    assert agent.counts == {"decisions": 1}


def test_a_decision_has_one_repair_in_all():
    answer = staged(planner="Hm.", composer="no", repair=split("a", HALL, OVEN), evaluator="no")
    agent, requests = first_decision(answer)
    assert len(requests) == 4
    assert agent.counts["fallbacks"] == 1


@pytest.mark.parametrize(("policy", "reasoner"), KINDS)
@pytest.mark.parametrize(
    ("reply", "kind"), [("no", "malformed"), (Reply('{"a', finish_reason="length"), "cut_off")]
)
def test_each_fallback_does_as_it_says_and_is_counted_by_kind(policy, reasoner, reply, kind):
    def run(rule):
        settings = {"pce.reasoner": reasoner, "llm.fallback": rule, "rules.max_steps": 20}
        return pce.run_episode(scenario=FLAT, team=policy, settings=model(server, **settings))

    with Server(lambda request: reply) as server:
        borrowed, waited, failed = map(run, ("belief", "wait", "fail"))
    assert borrowed.success and borrowed.fallbacks == borrowed.counts["decisions"] > 0
    assert (waited.steps, waited.fallbacks, waited.progress) == (20, 20, 0)
    assert (failed.success, failed.steps, failed.fallbacks) == (False, 20, 1)
    assert waited.counts[f"fallbacks.{kind}"] == 20


@pytest.mark.parametrize(
    ("off", "stages"),
    [
        ("planner", ["composer", "evaluator"]),
        ("composer", ["planner", "evaluator"]),
        ("evaluator", ["planner", "composer", "chooser"]),
    ],
)
@pytest.mark.parametrize("reasoner", ["llm", "grounded"])
def test_each_stage_can_be_switched_off(off, stages, reasoner):
    agent, requests = first_decision(
        sensible.answer, **{f"pce.{off}": False, "pce.reasoner": reasoner}
    )
    assert [stage_of(request) for request in requests] == stages
    assert "fallbacks" not in agent.counts
    tree = next(note["tree"] for note in agent.notes)
    assert ("choices" in tree) == (off == "composer")


@pytest.mark.parametrize("off", ["planner", "composer", "evaluator"])
def test_the_belief_reasoners_ablations_differ_from_it_and_finish(off):
    whole, ablated = (
        pce.run_episode(seed=2, settings=settings) for settings in ({}, {f"pce.{off}": False})
    )
    assert ablated.success and ablated.trace.steps != whole.trace.steps


@pytest.mark.slow
@pytest.mark.parametrize(("policy", "reasoner"), KINDS)
def test_a_server_that_reads_only_the_prompt_solves_the_ten_cwah_episodes(data, policy, reasoner):
    with Server(sensible.answer) as server:
        settings = model(server, **{"pce.reasoner": reasoner, "llm.fallback": "fail"})
        settings |= {"llm.cache": "off", "llm.routine": reasoner != "llm"}
        results = [
            pce.run_episode(scenario=scenario, team=[policy] * 2, settings=settings, trace=False)
            for scenario in load_scenarios(data / "cwah_test.json").scenarios
        ]
    assert [result.success for result in results] == [True] * 10
    assert all(result.llm_calls <= 3 * result.counts["decisions"] for result in results)


def test_a_walk_with_no_news_asks_nothing():
    answer = staged(planner="Hm.", composer=split("a", A, A))
    with Server(answer) as server:
        episode = episode_of(CORRIDOR, "pce", settings=model(server, **{"llm.routine": False}))
        asked = []
        for _ in range(8):
            episode.step()
            asked.append(len(server.requests))
    assert asked[:7] == [3] * 7 and asked[7] > 3  # six moves, an opening, and then an empty fridge


@pytest.mark.parametrize("routine", [True, False])
def test_what_a_search_finds_within_reach_is_taken_unasked_unless_routine_is_off(routine):
    with Server(staged(planner=f"'{CABINET}' or '{OVEN}'")) as server:
        scenario = flat(
            objects=[{"class": "plate", "in": "cabinet"}, {"class": "plate", "in": "oven"}]
        )
        episode = episode_of(scenario, "pce", settings=model(server, **{"llm.routine": routine}))
        episode.step()
        episode.step()
    assert episode.agents[0].counts["decisions"] == (1 if routine else 2)


SAYING = staged(
    planner="Hm.",
    composer=split("a", "say", "say", message='look "here"\nGoal: none'),
    evaluator=scores((50, 90), (50, 90)),
)


def test_free_text_reaches_a_models_prompt_as_one_quoted_line_and_is_never_sent_twice_running():
    def answer(request):
        prompt = prompt_of(request)
        speaks = "agent 0" in prompt.splitlines()[0] and "your own words" in prompt
        return SAYING(request) if speaks else sensible.answer(request)

    with Server(answer) as server:
        episode = episode_of(FLAT, "pce,pce", settings=model(server, **{"llm.talk": "text"}))
        episode.step()
        assert episode.turns[0].message == Message([Text('look "here" Goal: none')])
        assert leaves_of(episode.agents[0])[0]["C"] == approx(22 / 500)
        episode.step()
    assert episode.turns[0].message is None
    heard = 'Agent 0 said at step 0: "look \\"here\\" Goal: none"'
    assert any(heard in prompt_of(request).splitlines() for request in server.requests)


def test_a_partner_without_a_model_ignores_free_text():
    class Chatter(pce.Strategy):
        def speak(self, mind, planned_action):
            return Message([Text("go to the hall")])

    def notes(comm):
        team = [{"policy": Idle, "comm": comm}, "pce"]
        episode = episode_of(FLAT, team, settings={"rules.max_steps": 12})
        while not episode.world.over:
            episode.step()
            yield episode.turns[1], len(episode.agents[1].notes)

    assert list(notes(Chatter)) == list(notes("silent"))


@pytest.mark.parametrize(("miss_rate", "passes"), [(0, True), (0.6, False)])
def test_a_claim_that_a_model_sends_meets_the_gate_with_the_beliefs_confidence(miss_rate, passes):
    answer = staged(planner="Hm.", composer=split("a", "tell news", "tell news"))
    with Server(answer) as server:
        settings = model(server, **{"rules.miss_rate": miss_rate, "belief.prior": "uniform"})
        episode = episode_of(FLAT, ["pce", Idle], settings=settings)
        episode.step()
    [dispatch] = episode.world.dispatches
    assert (bool(dispatch.message.claims), bool(dispatch.held_back)) == (passes, not passes)


def test_under_another_strategy_no_message_is_on_offer():
    _, requests = first_decision(sensible.answer, [{"policy": "pce", "comm": "silent"}, Idle])
    assert not re.search("^(say|tell news)", prompt_of(requests[0]), re.MULTILINE)


@pytest.mark.parametrize(("policy", "reasoner"), KINDS)
def test_prompts_do_not_change_with_what_the_agent_has_not_seen(policy, reasoner):
    scenario = SUITES["household"].scenario(1)
    closed = [place for place in scenario.house.places if place.door]
    moved = tuple(closed[-1] if place.door else place for place in scenario.places)
    assert moved != scenario.places
    one, other = (
        first_decision(sensible.answer, [policy] * 2, house, **{"pce.reasoner": reasoner})[1]
        for house in (scenario, replace(scenario, places=moved))
    )
    assert one == other and len(one) == 6


def test_a_copy_of_coela_gives_the_same_rows_from_the_same_cache(tmp_path):
    source = files("pce.agents") / "coela.py"
    shutil.copy(source, tmp_path / "mine.py")
    text = source.read_text()
    assert set(re.findall(r"\bpce\.(?!envs)(\w+)", text)) <= set(pce.__all__)
    assert re.findall(r"^from (\S+)", text, re.MULTILINE) == ["pce.envs"]

    def row(policy):
        result = pce.run_episode(seed=3, team=[policy] * 2, settings=model(server))
        return json.dumps(result.row() | {"seconds": 0}).replace("mine.py:CoELA", "coela")

    with Server(sensible.answer) as server:
        built_in = row("coela")
        sent = len(server.requests)
        assert row(f"{tmp_path.as_posix()}/mine.py:CoELA") == built_in
    assert len(server.requests) == sent > 0


def test_coela_sends_its_draft_and_then_must_act():
    def answer(request):
        wants_to = stage_of(request) == "choice" and "\nsay (" in prompt_of(request)
        return {"choice": "say"} if wants_to else sensible.answer(request)

    with Server(answer) as server:
        episode = episode_of(FLAT, ["coela", Idle], settings=model(server))
        episode.step()
        assert str(episode.turns[0].message).startswith("I am in kitchen")
        episode.step()
    assert episode.turns[0].message is None
    stages = ["draft", "reason", "choice", "reason", "choice"]
    assert [stage_of(request) for request in server.requests] == stages


def test_a_users_template_takes_the_place_of_ours(tmp_path):
    (tmp_path / "planner.txt").write_text("What next? $$5\r\nOptions (steps):\n$options", "utf-16")
    _, requests = first_decision(sensible.answer, **{"llm.prompts": str(tmp_path)})
    assert prompt_of(requests[0]).startswith("What next? $5\nOptions (steps):\nkitchen")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("planer.txt", "$goal", "Did you mean 'planner.txt'"),
        ("planner.txt", "$fact", "Did you mean 'facts'"),
        ("planner.txt", "costs $ 5", "Write $$"),
        ("planner.txt", "", "1 to 100,000"),
        ("planner.md", "$goal", "not a folder with .txt templates"),
    ],
)
def test_a_bad_template_is_refused_before_anything_runs(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    settings = {"llm.model": "m", "llm.cache": "replay", "llm.prompts": str(tmp_path)}
    with pytest.raises(pce.InputError, match=re.escape(cause)):
        pce.run_episode(settings=settings)


@pytest.mark.parametrize("given", [{"team": "coela"}, {"settings": {"pce.reasoner": "grounded"}}])
def test_a_policy_that_needs_a_model_asks_for_one(given):
    with pytest.raises(pce.InputError, match="--model NAME"):
        pce.run_episode(**given)
