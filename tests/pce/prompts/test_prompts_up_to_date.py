"""The full prompts drop what is over, and put first what the goal needs."""

import pytest
from houses import Names, flat, uneven_flat
from readers import after, told
from sensible_full import options_in

from pce.envs import Grab, Intent, Message, Move, Open
from pce.envs.actions import WAIT, Subgoal, put
from pce.envs.house import Room
from pce.envs.messages import Request
from pce.reasoning.errands import forced_move, weighty_news

the = Names(flat())
BY_THE_CABINET = flat(starts=[[2, 1], [3, 1]])
FETCH = Subgoal("find", site=the.in_cabinet)


@pytest.mark.parametrize(("claim", "words"), [(Intent, "that it will"), (Request, "at step 0 to")])
def test_an_intention_or_a_request_goes_once_it_is_carried_out(claim, words):
    said = WAIT, Message([claim(FETCH)])
    done = (WAIT, Open(the.cabinet)) if claim is Intent else (Open(the.cabinet), WAIT)
    assert f"{words} {FETCH}" in told(after(BY_THE_CABINET, said)[0], "$partners")
    assert words not in told(after(BY_THE_CABINET, said, done)[0], "$partners")


def test_a_request_to_grab_or_to_put_does_not_come_back_after_the_delivery():
    scenario = flat(starts=[[3, 1], [8, 1]], goal=["on(plate, table)", "on(apple, table)"])
    fetch = (Open(the.cabinet), WAIT), (Grab(the.plate), WAIT), *[(Move(1, 0), WAIT)] * 5
    deliver = put(the.plate, the.on_table), WAIT
    for skill, place in (("grab", the.in_cabinet), ("put", the.on_table)):
        asked = WAIT, Message([Request(Subgoal(skill, place, the.plate))])
        assert "asked you" in told(after(scenario, asked)[0], "$partners")
        me, _ = after(scenario, asked, *fetch, deliver)
        assert me.mind.partners[0].request and "asked you" not in told(me, "$partners")


def test_ones_own_request_goes_once_the_container_is_open():
    for action, listed in ((WAIT, True), (Open(the.cabinet), False)):
        me, _ = after(BY_THE_CABINET, (WAIT, action))
        me.mind.team.tell(Message([Request(FETCH)]), 0)
        assert ("You asked a partner" in told(me, "$partners")) == listed


def test_a_helper_is_told_that_the_goal_may_come_unasked_but_only_at_first():
    assert "usually tells it now, unasked" in told(after(uneven_flat())[1])
    assert "unasked" not in told(after(uneven_flat(), *[(WAIT, WAIT)] * 3)[1])


def test_talk_about_the_goal_goes_once_the_goal_is_known():
    owner, _ = after(uneven_flat())
    goal = owner.policy.menu(owner.mind)["tell news"]
    _, helper = after(uneven_flat(), (goal, WAIT))
    assert helper.mind.dialogue and "Have 1 plate" in told(helper)
    assert "need" in str(goal) and "need" not in told(helper, "$dialogue")


def test_news_names_the_room_of_the_goals_furniture():
    me, _ = after(flat(starts=[[8, 1], [0, 1]]), **{"rules.briefing": "rooms"})
    assert f"{the.table} is in hall 2" in options_in(told(me))["tell news"]


def test_carrying_the_last_object_to_its_place_needs_no_call():
    steps = (Open(the.cabinet), WAIT), (Grab(the.plate), WAIT), (Move(1, 0), WAIT)
    me, _ = after(flat(starts=[[2, 1], [8, 1]]), *steps)
    assert forced_move(me.mind).object == the.plate
    assert me.mind.untold() and not weighty_news(me.mind)
    assert forced_move(after(flat())[0].mind) is None


def test_a_room_that_a_partner_has_claimed_can_still_be_searched_together():
    me, _ = after(flat())
    room = next(o for o in me.mind.options() if isinstance(o.site, Room))
    me, _ = after(flat(), (WAIT, Message([Intent(room)])))
    assert room not in me.mind.options()
    assert "agent 1 has said that it will do this" in options_in(told(me))[str(room)]

    me.policy.uses_model = lambda settings: True
    me.policy.decide = lambda mind: room
    me.policy.act(me.mind)
    assert me.mind.subgoal == room and not me.policy.should_reconsider(me.mind)
