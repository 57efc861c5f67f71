from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from houses import Idle, Names, episode_of, flat, mind_in
from pytest import approx

import pce
from pce.comms.answering import answer
from pce.envs import Answer, At, Message, Question, Searched, Text, Wait
from pce.envs.messages import Heard
from pce.envs.suites import SUITES
from pce.policy.registry import registered

the = Names(flat())
IN_CABINET, IN_FRIDGE = Question(the.plate, the.in_cabinet), Question(the.plate, the.in_fridge)
IN_KITCHEN, IN_HALL = Question(the.plate, the.kitchen), Question(the.plate, the.hall)
ONLY_QUESTIONS = {"channel.kinds": "question,answer", "channel.cost": 0}


def informed():
    """Agent 0 knows that the plate is in the cabinet."""
    return replace(flat(), known=((the.plate,),))


def saying(*claims, always=False):
    class Says(pce.Strategy):
        def speak(self, mind, planned_action):
            return Message(claims) if always or not mind.observation.step else None

    return Says


def messages(episode, agent, steps=250):
    """What one agent sends, by step."""
    sent = {}
    while not episode.world.over and (step := episode.world.state.step) < steps:
        episode.step()
        sent.update((step, d.message) for d in episode.world.dispatches if d.sender == agent)
    return sent


def replies(comm, *questions, policy=Idle, steps=8, **settings):
    team = [{"policy": policy, "comm": comm}, {"policy": Idle, "comm": saying(*questions)}]
    return messages(episode_of(informed(), team, settings=settings), 0, steps)


def answers_in(sent):
    return [c for message in sent.values() for c in message.claims if isinstance(c, Answer)]


def hear(mind, *claims):
    step = mind.observation.step + 1
    heard = (Heard(1, step - 1, Message(claims)),) if claims else ()
    mind.update(mind.observation._replace(step=step, messages=heard, looked=False))


@pytest.fixture
def mind():
    """In the hall, at step 10, and it has not been in the kitchen."""
    _, mind = mind_in(flat(starts=[[8, 1], [1, 1]]), 2, **{"belief.drift": 0})
    for _ in range(10):
        hear(mind)
    mind.record_action(Wait())
    return mind


@pytest.mark.parametrize("comm", registered("strategy"))
def test_every_strategy_but_silent_answers(comm):
    said = answers_in(replies(comm, IN_CABINET, IN_HALL, **ONLY_QUESTIONS))
    expected = [] if comm == "silent" else [(IN_CABINET, True), (IN_HALL, False)]
    assert [(reply.question, reply.yes) for reply in said] == expected


def test_an_answer_has_the_beliefs_confidence_and_the_step_of_its_evidence():
    [reply] = answers_in(replies("policy", IN_CABINET, **{"channel.delay": 5}))
    assert (reply.confidence, reply.step) == (approx(0.996**5, abs=0.011), 0)
    assert reply.confidence < 1


def test_what_the_gate_would_hold_back_becomes_dont_know():
    sent = replies("policy", IN_CABINET, **{"channel.min_confidence": 0.9999})
    assert answers_in(sent) == [Answer(IN_CABINET, None)]


def test_a_prior_is_not_knowledge_but_a_look_is(mind):
    unlikely = Question(the.plate, mind.briefing.house.floor(the.kitchen))
    assert mind.belief.probability(the.plate, unlikely.site) < 0.1
    assert [answer(mind, q).yes for q in (unlikely, IN_KITCHEN, IN_HALL)] == [None, None, False]


def test_answers_go_ahead_of_what_the_strategy_or_the_policy_says():
    class Talker(pce.Policy):
        def act(self, mind):
            return Message([Text("hi")])

    for sent in (
        replies(saying(Text("hi"), always=True), IN_CABINET),
        replies("policy", IN_CABINET, policy=Talker),
    ):
        assert [claim.kind for claim in sent[1].claims] == ["answer", "text"]


def test_answers_that_do_not_fit_go_in_the_next_message():
    team = ["greedy", *({"policy": Idle, "comm": saying(q)} for q in (IN_CABINET, IN_FRIDGE))]
    settings = ONLY_QUESTIONS | {"channel.max_chars": 40}
    sent = messages(episode_of(informed(), team, "policy", settings), 0)
    assert [[reply.yes for reply in m.claims] for m in sent.values()] == [[True], [False]]


def test_no_step_is_spent_on_an_answer_that_may_not_pass():
    assert replies("policy", IN_CABINET, **{"channel.kinds": "question"}) == {}


def test_a_question_that_comes_while_the_agent_speaks_is_answered_afterwards():
    class Slow(pce.Strategy):
        def speak(self, mind, planned_action):
            return Message([Text("hi")]) if mind.observation.step == 1 else None

    assert list(replies(Slow, IN_CABINET, **{"channel.cost": 3})) == [1, 4]


def test_endless_questions_do_not_pin_an_agent_down():
    team = ["greedy", {"policy": Idle, "comm": saying(IN_CABINET, always=True)}]
    assert pce.run_episode(scenario=informed(), team=team, comm="policy", trace=False).success


@pytest.mark.parametrize("room", [False, True])
@pytest.mark.parametrize("yes", [False, True])
def test_an_answer_moves_the_belief_by_its_weight(room, yes):
    _, mind = mind_in(SUITES["household"].scenario(0), 2, **{"belief.drift": 0})
    obj, here = mind.offer.sought[0], mind.observation.view.rooms
    place = next(p for p in mind.briefing.house.places if p.door and p.room not in here)
    site, w = place.room if room else place, 0.95 * 0.98
    p = mind.belief.probability(obj, site)
    hear(mind, Answer(Question(obj, site), yes, 0.95, 0))
    expected = (1 - w) * p + w if yes else (1 - w) * p / (1 - w * p)
    assert mind.belief.probability(obj, site) == approx(expected)


@pytest.mark.parametrize(
    ("newer", "older"),
    [
        (At(the.plate, the.in_fridge, 1, 9), Answer(IN_FRIDGE, False, 1, 5)),
        (At(the.plate, the.in_fridge, 1, 9), Answer(IN_CABINET, True, 1, 5)),
        (Answer(IN_FRIDGE, False, 1, 9), At(the.plate, the.in_fridge, 1, 5)),
        (Answer(IN_FRIDGE, False, 1, 9), Searched(the.in_fridge, 1, 9)),
        (Answer(IN_KITCHEN, False, 1, 9), Answer(IN_KITCHEN, True, 1, 5)),
        (Answer(IN_KITCHEN, True, 1, 9), Answer(IN_HALL, True, 1, 5)),
        (Answer(IN_KITCHEN, True, 1, 9), Answer(IN_KITCHEN, False, 1, 5)),
    ],
    ids=str,
)
def test_older_news_never_overwrites_newer(mind, newer, older):
    hear(mind, newer)
    before = mind.belief.matrix[the.plate.index].copy()
    hear(mind, older)
    assert np.allclose(mind.belief.matrix[the.plate.index], before)


def test_an_answer_is_news_and_is_not_passed_on_but_a_question_is_no_news(mind):
    hear(mind, IN_FRIDGE, Answer(IN_CABINET, None))
    assert not mind.news
    hear(mind, Answer(IN_FRIDGE, False, 1, 3))
    assert mind.news
    hear(mind, Answer(IN_CABINET, True, 1, 3))
    assert [claim for claim in mind.untold() if not isinstance(claim, Searched)] == []


def asked(partner, seed=0, **settings):
    team = [{"policy": "greedy", "comm": partner}, {"policy": "greedy", "comm": "ask"}]
    episode = episode_of(SUITES["informed"].scenario(seed), team, None, settings, seed)
    return episode, messages(episode, 1)


def test_ask_finds_out_where_things_are_without_going_there():
    team = [{"policy": Idle, "comm": "policy"}, {"policy": Idle, "comm": "ask"}]
    scenario = SUITES["informed"].scenario(0)
    episode = episode_of(scenario, team, settings=ONLY_QUESTIONS)
    messages(episode, 1, steps=20)
    belief = episode.agents[1].mind.belief
    assert all(belief.probability(o, scenario.places[o.index]) > 0.7 for o in belief.needed)


def test_ask_does_not_repeat_a_question_whose_answer_may_be_on_its_way():
    _, sent = asked("silent", **ONLY_QUESTIONS, **{"channel.delay": 4})
    last = {}
    for step, message in sent.items():
        assert all(step - last.get(question, -8) >= 8 for question in message.claims)
        last |= dict.fromkeys(message.claims, step)
    assert last


def test_ask_never_waits_and_gives_up_on_a_partner_who_does_not_answer():
    episode, sent = asked("silent", **ONLY_QUESTIONS)
    quiet = pce.run_episode(suite="informed", team="greedy,greedy", comm="silent", trace=False)
    assert episode.world.state.step == quiet.steps
    assert 0 < len(sent) <= 4


def test_ask_speaks_only_if_the_answers_are_worth_their_cost():
    assert asked("policy", **{"ask.steps_per_bit": 3})[1]
    assert not asked("policy", **{"ask.steps_per_bit": 3, "channel.cost": 20})[1]
    assert not asked("policy", **{"channel.kinds": "question", "channel.cost": 0})[1]


@pytest.mark.parametrize("baseline", ["random", "matched"])
def test_the_baselines_ask_about_as_many_questions_but_others(baseline):
    chosen = asked("policy", **ONLY_QUESTIONS)[1][0].claims
    drawn = asked("policy", **ONLY_QUESTIONS, **{"ask.questions": baseline})[1][0].claims
    assert abs(len(drawn) - len(chosen)) <= 1 and set(drawn) - set(chosen)


def test_an_asking_team_can_be_copied_in_mid_episode():
    episode = episode_of(SUITES["informed"].scenario(1), ["greedy"] * 2, "ask", ONLY_QUESTIONS)
    messages(episode, 1, steps=3)
    assert messages(deepcopy(episode), 1) == messages(episode, 1)


def test_periodic_speaks_every_k_steps():
    settings = {"periodic.every": 4}
    episode = episode_of(SUITES["household"].scenario(0), ["greedy"] * 2, "periodic", settings)
    steps = list(messages(episode, 0))
    assert len(steps) > 1 and all(step and step % 4 == 0 for step in steps)
