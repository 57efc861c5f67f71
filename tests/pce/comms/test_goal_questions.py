"""Questions about the goal, and what `voi` makes of needs, maps and many facts."""

from dataclasses import replace

import numpy as np
import pytest
from houses import Idle, episode_of

from pce.comms.answering import _not_implied, answer
from pce.comms.goal_questions import steps_saved
from pce.comms.question_set import QuestionSet
from pce.comms.voi import ValueOfInformation
from pce.envs import SUITES, At, Furnished, GoalAnswer, GoalQuestion, Meet, Message, Need, Request
from pce.search.message_value import _map_value
from pce.settings import AskSettings

ONLY_ASKING = {"channel.kinds": "question,answer", "ask.steps_per_bit": 0}


def said(suite, comm, settings=None, steps=4, seed=0, team="greedy,greedy", scenario=None):
    """The episode after some steps, and each agent's claims."""
    episode = episode_of(scenario or SUITES[suite].scenario(seed), team, comm, settings, seed)
    claims = [[], []]
    while not episode.over and episode.world.state.step < steps:
        episode.step()
        for dispatch in episode.world.dispatches:
            claims[dispatch.sender] += dispatch.message.claims
    return episode, claims


@pytest.mark.parametrize("comm", ["ask", "voi"])
@pytest.mark.parametrize("seed", range(2))
def test_at_the_default_cost_a_helper_asks_and_learns_the_goal(comm, seed):
    episode, (answers, questions) = said("helper", comm, ONLY_ASKING, 6, seed)
    goal, guess = episode.world.scenario.goal, episode.agents[1].mind.goal.belief
    assert questions and all(isinstance(claim, GoalQuestion) for claim in questions)
    assert answers and {*answers} <= {GoalAnswer(q, q.is_met_by(goal)) for q in questions}
    assert sum(guess.chance(p.kind, p.place) for p in goal) > 0.6 * len(goal)


@pytest.mark.parametrize(("chars", "rival"), [(60, np.mean), (120, np.mean), (500, max)])
def test_chosen_questions_are_worth_more_than_random_ones_and_both_fit(chars, rival):
    # In a narrow message a lucky draw can win, since the choice goes by bits and not by steps.
    episode, _ = said("helper", "silent", steps=1)
    mind, rng = episode.agents[1].mind, np.random.default_rng(0)
    pool = QuestionSet(mind.goal.belief, chars)
    best, *drawn = [pool.best(AskSettings()), *(pool.drawn(rng) for _ in range(20))]
    assert all(len(str(Message(questions))) <= chars for questions in (best, *drawn))
    assert steps_saved(mind, best) > rival([steps_saved(mind, questions) for questions in drawn])


def test_only_a_no_that_follows_from_earlier_ones_is_left_out():
    mind = said("helper", "silent", steps=1)[0].agents[0].mind
    wanted = mind.goal.stated[0]
    elsewhere = next(place for place in mind.briefing.house.places if place != wanted.place)
    answered = {
        GoalQuestion(("book",), count=2): True,
        GoalQuestion(("book",)): True,
        GoalQuestion(("book",), count=3): False,
        GoalQuestion(("toy",), elsewhere): True,
        GoalQuestion(("book", "toy")): True,
        GoalQuestion(("toy",), count=2): False,
        GoalQuestion(("book", wanted.kind)): True,
        GoalQuestion(count=9): True,
        GoalQuestion((wanted.kind,), count=9): False,
    }
    replies = _not_implied([answer(mind, question) for question in answered])
    assert [reply.question for reply in replies] == [q for q in answered if answered[q]]


def test_answers_about_the_goal_take_one_turn_for_each_inquiry():
    episode, (answers, questions) = said(
        "helper", "ask", ONLY_ASKING | {"channel.max_chars": 60}, 12
    )
    senders = [heard.sender for heard in episode.agents[0].mind.dialogue]
    assert 0 < len(answers) < len(questions) and 1 < senders.count(0) <= senders.count(1)


def test_nobody_asks_when_the_answers_would_cost_more_than_they_save():
    assert said("helper", "ask", ONLY_ASKING | {"channel.cost": 30})[1] == [[], []]


def test_a_partner_who_never_answers_is_asked_ever_more_rarely():
    episode, _ = said(
        "helper", "ask", ONLY_ASKING, 60, team=[{"policy": Idle, "comm": "silent"}, "greedy"]
    )
    assert 1 <= len(episode.agents[1].mind.dialogue) <= 4


def test_a_question_with_a_known_answer_saves_nothing():
    mind = said("helper", "silent", steps=1)[0].agents[1].mind
    assert steps_saved(mind, [GoalQuestion(("pillow",))]) == pytest.approx(0)
    assert (
        steps_saved(mind, [GoalQuestion(("plate", "cutleryfork", "wineglass", "waterglass"))]) > 1
    )


def test_voi_tells_the_goal_first_and_so_is_asked_nothing():
    episode, (told, asked) = said("helper", "voi")
    assert [c.predicate for c in told if isinstance(c, Need)] == list(episode.world.scenario.goal)
    assert not any(isinstance(claim, GoalQuestion) for claim in asked)


def test_in_a_narrow_message_the_host_tells_where_the_lacking_objects_are():
    episode, (_, told) = said("visitor", "voi", {"channel.max_chars": 120}, 6)
    goal = episode.world.scenario.goal
    assert isinstance(told[0], At) and told[0].object.kind in {p.kind for p in goal}


def test_only_the_map_with_a_target_that_a_partner_would_seek_elsewhere_has_value():
    scenario = next(
        s
        for s in map(SUITES["visitor"].scenario, range(50))
        if s.goal[0].place.room.kind == "bedroom"
    )
    mind = said("", "silent", steps=1, scenario=replace(scenario, goals="shared"))[0].agents[1].mind
    values = {c.room: _map_value(mind, c) for c in mind.untold() if isinstance(c, Furnished)}
    assert [room for room, value in values.items() if value] == [scenario.goal[0].place.room]


def test_voi_calls_a_partner_to_a_load():
    _, claims = said("heavy", "voi", {"voi.worlds": 24}, 600, seed=2)
    assert any(isinstance(claim, Meet) for claim in (*claims[0], *claims[1]))


def test_a_porter_asks_for_a_door_that_it_cannot_open():
    scenario = next(s for s in map(SUITES["unequal"].scenario, range(50)) if s.goal[0].place.door)
    _, (_, porter) = said(
        "",
        "confident",
        steps=200,
        team=[Idle, "greedy"],
        scenario=replace(scenario, briefing=("house", "places")),
    )
    assert any(isinstance(claim, Request) and claim.subgoal.site.door for claim in porter)


def test_a_subclass_of_voi_with_its_own_reset_still_asks():
    class Counting(ValueOfInformation):
        def reset(self, context):
            self.turns = 0

    _, (_, questions) = said("helper", Counting, ONLY_ASKING)
    assert any(isinstance(claim, GoalQuestion) for claim in questions)


def test_a_subclass_of_a_claim_is_checked_as_that_claim_whatever_else_it_inherits():
    class Tagged:
        pass

    class Mine(GoalQuestion, Tagged):
        pass

    assert str(Message([Mine(("plate",))])) == "need plate?"
    with pytest.raises(TypeError, match="kinds should be a tuple"):
        Message([Mine("plate")])
