"""What becomes of a model's words, and of words that are said to a model."""

import pytest
import sensible
from houses import Idle, Names, episode_of, flat, scripted
from sensible import stage_of
from server import Server, prompt_of

import pce
from pce.envs import Intent, Message, Text
from pce.envs.actions import Subgoal
from pce.envs.messages import GoalAnswer, GoalQuestion
from pce.episodes.team import Team
from pce.prompts.situation import summary
from pce.words.readers import RuleReader

the = Names(flat())
MODEL = {"llm.model": "m", "llm.cache": "off"}
OVEN = f"search in {the.oven}"


def play(partner, steps, words=None, **settings):
    """The episode and the Planner's prompts. It says `words` first, and then searches the oven."""
    prompts = []

    def answer(request):
        if stage_of(request) == "composer":
            return {"tree": "say"}
        prompts.append(prompt_of(request))
        first = ["say"] if words and len(prompts) == 1 else []
        talk = {"message": words, "then": OVEN} if first else {}
        return {"reasoning": "", "candidates": [*first, OVEN]} | talk

    with Server(answer) as server:
        settings |= MODEL | {"llm.base_url": server.url}
        episode = episode_of(flat(), ["pce", partner], settings=settings)
        for _ in range(steps):
            episode.step()
    return episode, prompts


@pytest.mark.parametrize(
    ("policy", "settings", "reader"),
    [
        ("pce", {}, RuleReader),
        ("coela", {}, RuleReader),
        ("coela", {"talk.reader": "none"}, None),
        ("coela", {"llm.prompts": "brief"}, None),
        ("greedy", {}, None),
    ],
)
def test_only_a_model_with_the_full_prompts_has_a_reader_unasked(policy, settings, reader):
    assert Team.of(policy, settings=MODEL | settings).members[0].reader is reader


def test_a_place_given_in_words_reaches_the_menu():
    plate = next(obj for obj in flat().objects if obj.kind == "plate")
    partner = scripted(Message([Text(f"{plate} is in {the.fridge} in kitchen 1 at (0,0).")]))
    assert f"- grab {plate} in {the.fridge}:" in play(partner, 2)[1][-1]
    assert "- grab" not in play(partner, 2, **{"talk.reader": "none"})[1][-1]


def test_a_model_that_has_just_spoken_is_told_so_and_can_reply_a_step_later():
    _, (_, barred, free) = play(scripted(Message([Text("Where are you?")])), 3, "Hello.")
    assert "You have just spoken" in barred and "- say:" not in barred
    assert "You have just spoken" not in free and "- say:" in free


def test_words_are_never_cut_for_the_claims_that_go_with_them():
    short, long = (play(Idle, 1, words)[0].turns[0].message for words in ("Hi.", "a" * 495))
    assert any(isinstance(claim, Intent) for claim in short.claims) and len(short.claims) > 2
    assert long.claims == (Text("a" * 495),)


def test_a_typed_plan_outranks_one_that_is_read():
    plan = Subgoal("find", flat().house.inside(the.oven))
    episode, _ = play(scripted(Message([Text("I will check the fridge."), Intent(plan)])), 2)
    assert episode.agents[0].mind.partners[0].intent == plan


def test_many_goal_questions_are_counted_and_only_the_yeses_spelt_out():
    questions = [GoalQuestion((kind,), None, 1) for kind in ("mug", "plate", "fork", "pan", "cup")]
    answers = [GoalAnswer(question, not n) for n, question in enumerate(questions)]
    assert summary(questions) == "5 yes/no questions about the goal"
    assert summary(answers) == "need mug? yes; 4 questions answered no"


def test_the_decisions_of_models_that_read_words_can_be_judged(tmp_path):
    def answer(request):
        if stage_of(request) == "planner" and "It is step 0 " in prompt_of(request):
            return {"reasoning": "", "candidates": ["say"], "message": "I will check the oven."}
        return sensible.answer(request)

    with Server(answer) as server:
        settings = MODEL | {"llm.base_url": server.url, "rules.max_steps": 3}
        result = pce.run_episode(scenario=flat(), team=["pce"] * 2, settings=settings, trace=True)
    assert any(turn.get("read") for step in result.trace.steps for turn in step["turns"])
    result.trace.save(tmp_path / "t.json.gz")
    records = pce.decision_loss(tmp_path / "t.json.gz", worlds=4).records
    assert any(record["loss"] is not None and record["step"] for record in records)
