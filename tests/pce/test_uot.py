import runpy
import subprocess
import sys
from itertools import combinations, islice
from math import log2
from pathlib import Path

import pytest
from pytest import approx
from server import Reply, Server, in_turn, prompt_of

import pce
from pce import uot
from pce.uot import Question

ROOT = Path(__file__).parents[2]


def first(n):
    return Question(f"below {n}?", range(n))


def splitting(*sizes):
    """A rule that splits off so many hypotheses, for each size of the set."""
    return lambda left: [Question("?", list(left)[:n]) for n in dict(sizes).get(len(left), ())]


def play(prior, questions, truth, **how):
    left, asked = prior, 0
    while question := uot.best_question(left, questions, **how):
        left, asked = uot.narrow(left, question, truth in question.yes), asked + 1
    assert list(left) == [truth]
    return asked


@pytest.mark.parametrize(
    ("yes", "no", "value"),
    [(4, 4, 1), (2, 6, 0.360568), (2, 3, 0.6473), (2, 4, 0.500889), (0, 8, 0)],
)
def test_the_reward_falls_as_a_split_gets_uneven(yes, no, value):
    assert uot.reward(range(yes + no), first(yes)) == approx(value, abs=1e-6)


def test_a_larger_lambda_forgives_an_uneven_split():
    assert uot.reward(range(8), first(2), lam=1) == approx(0.540852, abs=1e-6)


def test_information_gain_is_the_entropy_that_an_answer_removes():
    def entropy(*weights):
        return -sum(w / sum(weights) * log2(w / sum(weights)) for w in weights)

    gain = entropy(1, 2, 3, 4) - 0.3 * entropy(1, 2) - 0.7 * entropy(3, 4)
    assert uot.information_gain({0: 1, 1: 2, 2: 3, 3: 4}, first(2)) == approx(gain)


def test_rewards_add_up_along_a_path():
    path = [(first(4), True), (first(1), False)]
    assert uot.accumulated_reward(range(8), path) == approx(1.360568, abs=1e-6)
    assert uot.accumulated_reward(range(8), []) == 0


def test_expected_reward_is_weighed_over_answers_and_averaged_over_follow_ups():
    even = uot.expected_reward(range(8), first(4), splitting((4, [2, 1])), depth=2)
    uneven = uot.expected_reward(range(8), first(2), splitting((6, [3, 2]), (2, [1])), depth=2)
    assert (even, uneven) == approx((1.680284, 0.923401), abs=1e-6)


def test_a_question_that_may_go_unanswered_is_worth_less():
    unsure = Question("below 4?", range(4), known=0.3)
    assert uot.reward(range(8), unsure) == approx(0.3)
    assert uot.best_question(range(8), [unsure, first(3)]) == first(3)
    assert uot.narrow(["a", "b", "c", "d"], unsure, None)["c"] == 0.25


def test_with_any_split_on_offer_16_hypotheses_take_4_questions():
    def any_split(left):
        sizes = range(1, len(left))
        return [Question("?", yes) for n in sizes for yes in islice(combinations(left, n), 3)]

    assert [play(range(16), any_split, truth) for truth in range(16)] == [4] * 16


def test_looking_ahead_can_beat_one_step_information_gain():
    prior = dict(enumerate([2, 5, 2, 1, 4, 3]))
    offered = [Question(str(yes), yes) for yes in ([0, 5], [0, 1, 4, 5], [0, 1, 5], [0, 2, 4])]
    most_informative = max(offered, key=lambda question: uot.information_gain(prior, question))
    assert uot.best_question(prior, offered, depth=1) == most_informative
    totals = [
        sum(weight * play(prior, offered, truth, depth=depth) for truth, weight in prior.items())
        for depth in (1, 3)
    ]
    assert totals == [46, 42]


def test_there_is_no_best_question_when_none_splits():
    assert uot.best_question(dict.fromkeys(range(10), 0.1), [first(10), first(0)]) is None


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: uot.reward([], first(1)), "at least one"),
        (lambda: uot.reward("abc", first(1)), "hypotheses: give a list"),
        (lambda: uot.reward([[1]], first(1)), "hashable"),
        (lambda: uot.reward({0: -1, 1: 2}, first(1)), r"hypotheses\[0\]"),
        (lambda: uot.reward({0: float("nan")}, first(1)), "a weight is a number"),
        (lambda: uot.reward(range(2), "is it 0?"), "pce.uot.Question"),
        (lambda: uot.reward(range(2), first(1), lam=0), "lam"),
        (lambda: uot.best_question(range(2), [first(1)], depth=0), "depth"),
        (lambda: uot.best_question(range(2), lambda left: None), "questions"),
        (lambda: uot.narrow(range(2), first(2), False), "no hypothesis fits"),
        (lambda: uot.narrow(range(2), first(1), "yes"), "True, False or None"),
        (lambda: uot.accumulated_reward(range(2), [first(1)]), "pairs"),
        (lambda: Question("?", "cat"), "Question.yes"),
        (lambda: Question("?", [1], known=2), "Question.known"),
        (lambda: uot.ModelQuestions("a model"), "pce.Model"),
    ],
)
def test_bad_input_is_explained(call, words):
    with pytest.raises(pce.InputError, match=words):
        call()


PETS = ["cat", "dog", "hen", "owl"]
GOOD = {
    "questions": [
        {"text": "Does it bark?", "yes": ["dog"]},
        {"text": "Is it alive?", "yes": PETS},
        {"text": "Is it a bird?", "yes": ["hen", "owl"]},
    ]
}


def rule_of(server):
    model = pce.Model({"model": "m", "base_url": server.url, "cache": "off"})
    return uot.ModelQuestions(model, topic="Guess my pet.")


def test_a_model_proposes_questions_once_for_each_set():
    with Server(in_turn(GOOD)) as server:
        rule = rule_of(server)
        assert str(uot.best_question(PETS, rule, depth=1)) == "Is it a bird?"
        assert list(map(str, rule(PETS))) == ["Does it bark?", "Is it a bird?"]
    [request] = server.requests
    assert all(word in prompt_of(request) for word in ("Guess my pet.", *PETS))


@pytest.mark.parametrize(
    "bad",
    [
        "I would ask about feathers.",
        {"questions": []},
        {"questions": [{"text": "Does it moo?", "yes": ["cow"]}]},
        {"questions": [{"text": "Is it alive?", "yes": PETS}]},
        Reply('{"questions": [', finish_reason="length"),
    ],
)
def test_a_bad_reply_gets_one_repair_and_then_plain_guesses(bad):
    with Server(in_turn(bad, GOOD, bad)) as server:
        rule = rule_of(server)
        assert (len(rule(PETS)), rule.fallbacks) == (2, 0)
        assert str(rule({"cat": 1, "dog": 5, "hen": 1})[0]) == "Is it dog?"
    assert (len(server.requests), rule.fallbacks) == (4, 1)
    assert "cannot be used" in prompt_of(server.requests[1])


def test_the_module_comes_with_import_pce():
    subprocess.run([sys.executable, "-c", "import pce; pce.uot.best_question"], check=True)


def test_twenty_questions_finds_every_animal(capsys):
    example = runpy.run_path(str(ROOT / "examples" / "twenty_questions.py"))
    for animal in example["ANIMALS"]:
        example["play"](animal)
        assert capsys.readouterr().out.endswith(f"It is the {animal}.\n")


def test_a_diagnosis_is_shorter_when_it_knows_the_priors(capsys):
    runpy.run_path(str(ROOT / "examples" / "diagnosis.py"), run_name="__main__")
    *_, informed, equal = (line.split()[-1] for line in capsys.readouterr().out.splitlines())
    assert float(informed) < float(equal)
