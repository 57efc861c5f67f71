import pytest
from houses import Idle, Names, episode_of, flat
from pytest import approx

import pce
from pce.envs import Answer, At, Done, Grab, Message, Move, Open, Question, Searched, Text, Wait

FLAT = flat()
the = Names(FLAT)
ASKED = Question(the.plate, the.in_cabinet)


def scripted(*turns):
    class Scripted(pce.Policy):
        comm = "policy"

        def act(self, mind):
            step = mind.observation.step
            return turns[step] if step < len(turns) else Wait()

    return Scripted


def played(*team, scenario=FLAT, steps=6, **settings):
    episode = episode_of(scenario, team, settings={"rules.max_steps": steps, **settings})
    while not episode.over:
        episode.step()
    return episode.result()


def test_the_brier_score_is_the_squared_miss_averaged_over_steps_and_agents():
    settings = {"belief.prior": "uniform", "belief.drift": 0}
    result = played(scripted(Open(the.cabinet)), Idle, steps=2, **settings)
    # Even odds on n places score 1 - 1/n. Agent 0 has the three containers and the hall's three
    # places left, and then sees the plate. Agent 1 has the kitchen's five.
    first, second = (5 / 6 + 0) / 2, 4 / 5
    assert [share["brier"] for share in result.agents] == approx([first, second], abs=1e-6)
    assert result.brier == approx((first + second) / 2, abs=1e-6)


def test_without_goal_objects_or_claims_there_is_no_score():
    talker = scripted(Message([Text("hello"), ASKED, Answer(ASKED, None)]))
    row = played(talker, Idle, scenario=flat(goal=["turned_on(oven)"])).row()
    assert row["claims"] == 0
    assert [row[k] for k in ("brier", "false_share", "stale_share", "known_share")] == [None] * 4


@pytest.mark.parametrize(
    ("claim", "false", "stale", "known"),
    [
        (At(the.plate, the.in_cabinet, 1, 1), 1, 1, 0),
        (At(the.plate, the.in_cabinet, 1, 99), 1, 0, 0),
        (At(the.plate, the.in_fridge, 1, 1), 1, 0, 0),
        (At(the.plate, FLAT.house.places[0], 1, 2), 0, 0, 0),
        (Searched(the.in_cabinet, 1, 2), 0, 0, 0),
        (Searched(the.hall, 1, 0), 0, 0, 1),
        (Done(FLAT.goal[0], 1, 0), 1, 0, 0),
        (Answer(ASKED, True, 1, 1), 1, 1, 0),
        (Answer(ASKED, False, 1, 2), 0, 0, 0),
        (Answer(Question(the.plate, the.hall), False, 1, 0), 0, 0, 1),
        (Answer(Question(the.plate, the.kitchen), True, 1, 0), 1, 1, 0),
    ],
    ids=str,
)
def test_a_claim_made_after_taking_the_plate_is_judged_on_arrival(claim, false, stale, known):
    result = played(scripted(Open(the.cabinet), Grab(the.plate), Message([claim])), Idle)
    counts = [result.false_claims, result.stale_claims, result.known_claims]
    assert (result.claims, counts) == (1, [false, stale, known])
    assert [share["claims"] for share in result.agents] == [1, 0]


def test_searched_is_false_unless_it_names_what_is_there():
    claims = [Searched(the.in_cabinet, 1, 0), Searched(the.in_cabinet, 1, 0, (the.plate,))]
    result = played(scripted(Message([*claims, Searched(the.kitchen, 1, 0)])), Idle)
    assert (result.claims, result.false_share, result.stale_share) == (3, approx(1 / 3, 1e-5), 0)


def test_a_claim_goes_stale_on_a_slow_channel_and_a_lost_one_is_not_judged():
    talker = scripted(
        Open(the.cabinet), Message([At(the.plate, the.in_cabinet, 1, 1)]), Grab(the.plate)
    )
    assert played(talker, Idle).stale_share == 0
    assert played(talker, Idle, **{"channel.delay": 3}).stale_share == 1
    assert played(talker, Idle, **{"channel.loss": 1}).stale_share is None


def test_done_goes_stale_when_the_goal_is_undone():
    scenario = flat(goal=["on(plate, table)", "on(basket, counter)"])
    talker = scripted(Message([Done(scenario.goal[1], 1, 0)]), Grab(the.basket))
    assert played(talker, Idle, scenario=scenario).false_claims == 0
    assert played(talker, Idle, scenario=scenario, **{"channel.delay": 2}).stale_claims == 1


@pytest.mark.parametrize("claim", [At(the.plate, the.in_cabinet, 1, 0), Answer(ASKED, False, 1, 0)])
def test_what_is_said_twice_is_known_the_second_time_to_each_receiver(claim):
    result = played(scripted(Message([claim]), Message([claim])), Idle, Idle)
    assert (result.claims, result.known_claims, result.known_share) == (4, 2, 0.5)


def test_a_search_is_repeated_if_a_partner_saw_the_site_first_and_a_walk_is_no_search():
    class Seeker(pce.SubgoalPolicy):
        comm = "silent"

        def choose(self, mind):
            return pce.Subgoal("find", the.kitchen)

    opener = scripted(Open(the.fridge), Open(the.cabinet))
    result = played(opener, Seeker)
    assert [(a["searches"], a["repeated_searches"]) for a in result.agents] == [(2, 0), (1, 1)]
    assert played(opener, scripted(*[Move(-1, 0)] * 5)).searches == 2
    twins = played(opener, opener, scenario=flat(starts=[[1, 1], [1, 1]]))
    assert (twins.searches, twins.repeated_searches) == (4, 2)
