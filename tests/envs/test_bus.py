import numpy as np
import pytest
from houses import Names, act, flat, world_of
from hypothesis import given
from hypothesis import strategies as st

from pce import InputError, Subgoal
from pce.envs import Answer, At, Done, Intent, Message, Move, Question, Searched, Text, Turn, World
from pce.envs.house import HANDS

FLAT = flat()
the = Names(FLAT)
HELLO = Message([Text("hello")])
ASKED = Question(the.plate, the.in_fridge)


def heard(observation):
    return [claim for entry in observation.messages for claim in entry.message.claims]


@given(st.floats(0, 1), st.lists(st.floats(0, 1) | st.floats(), min_size=4, max_size=4))
def test_no_claim_below_the_gate_is_ever_delivered(gate, confidences):
    a, b, c, d = confidences
    claims = [
        At(the.plate, the.in_fridge, a, 0),
        Searched(the.kitchen, b, 0),
        Done(FLAT.goal[0], c, 0),
        Answer(ASKED, True, d, 0),
    ]
    world = world_of(FLAT, min_confidence=gate)
    delivered = heard(act(world, Message(claims))[1])
    assert delivered == [claim for claim in claims if gate <= claim.confidence <= 1]
    assert len(world.dispatches[0].held_back) == 4 - len(delivered)


def test_a_claim_exactly_at_the_gate_passes_though_it_is_false():
    lie = At(the.plate, the.in_fridge, 0.9, 0)
    assert heard(act(world_of(FLAT), Message([lie]))[1]) == [lie]


def test_intents_questions_text_and_dont_know_are_not_gated():
    claims = [Intent(Subgoal("find", the.hall)), ASKED, Text("hi"), Answer(ASKED, None)]
    assert heard(act(world_of(FLAT, min_confidence=1), Message(claims))[1]) == claims


def test_only_allowed_kinds_pass():
    message = Message([Text("hi"), ASKED])
    assert heard(act(world_of(FLAT, kinds="question,answer"), message)[1]) == [ASKED]


@pytest.mark.parametrize(
    ("cost", "delay", "arrival", "moved"),
    [(0, 1, 1, 1), (1, 1, 1, 2), (1, 0, 1, 2), (3, 1, 3, 4), (1, 4, 4, 2), (2, 3, 4, 3)],
)
def test_speaking_takes_the_cost_and_arrives_after_the_delay(cost, delay, arrival, moved):
    world = world_of(FLAT, cost=cost, delay=delay)
    start, steps = world.state.cell[0], []
    for message in (HELLO, *[None] * 4):
        steps.append(world.step([Turn(Move(1, 0), message), Turn()]))
    assert [seen.step for _, seen in steps if seen.messages] == [arrival]
    assert next(seen.step for seen, _ in steps if seen.me.cell != start) == moved


@pytest.mark.parametrize(
    ("reach", "hearers"), [("house", [1, 2, 3]), ("room", [1]), (4, [1, 2]), (0.5, [])]
)
def test_range_limits_who_hears(reach, hearers):
    world = world_of(flat(starts=[[1, 1], [2, 2], [5, 1], [9, 1]]), 4, range=reach)
    assert [seen.me.agent for seen in act(world, HELLO) if seen.messages] == hearers


def test_a_message_for_one_partner_reaches_no_other():
    observations = act(world_of(FLAT, 3), Message([Text("psst")], to=2))
    assert [bool(seen.messages) for seen in observations] == [False, False, True]


@pytest.mark.parametrize(("loss", "least", "most"), [(0, 200, 200), (0.25, 130, 170), (1, 0, 0)])
def test_messages_are_lost_at_the_loss_rate(loss, least, most):
    world = world_of(FLAT, loss=loss)
    assert least <= sum(len(act(world, HELLO)[1].messages) for _ in range(200)) <= most


@given(st.integers(0, 80))
def test_a_message_is_cut_at_the_size_limit(limit):
    message = Message([At(the.plate, the.in_fridge, 1, 0), Text("x" * 40)])
    text = "".join(
        str(entry.message) for entry in act(world_of(FLAT, max_chars=limit), message)[1].messages
    )
    assert len(text) <= limit and str(message).startswith(text)
    assert limit < len(str(message)) or text == str(message)


@pytest.mark.parametrize(
    ("claim", "hint"),
    [
        (At(the.plate, the.kitchen, 1, 0), r"At.place .* house.floor\(room\)"),
        (At(3, 4, 1, 0), "At.object"),
        (At(the.plate, the.in_fridge, "sure", 0), "At.confidence"),
        (At(the.plate, the.in_fridge, 1, 0.5), "At.step"),
        (Searched(the.fridge, 1, 0), r"house.inside\(piece\)"),
        (Searched(the.kitchen, 1, 0, (3,)), "Searched.besides"),
        (Done("on(plate, table)", 1, 0), "briefing.goal"),
        (Answer(Question("plate", the.hall), True), "Question.object"),
        (Answer(ASKED, "no"), "True, False or None"),
        (Text(5), "a string"),
        (Intent("find"), "a Subgoal"),
        (Intent(Subgoal("fly")), "one of find, grab"),
        (Intent(Subgoal("find")), "Subgoal.site"),
        (Intent(Subgoal("find", HANDS[0])), "not a hand"),
        (Intent(Subgoal("grab", the.in_fridge)), "Subgoal.object"),
        (None, "holds claims"),
    ],
)
def test_a_malformed_claim_is_refused_when_its_message_is_built(claim, hint):
    with pytest.raises((TypeError, ValueError), match=hint):
        Message(claim)


def test_numpys_numbers_serve_in_a_message():
    claim = At(the.plate, the.in_fridge, np.float32(1), np.int64(0))
    assert heard(act(world_of(FLAT), Message(claim, to=np.int64(1)))[1]) == [claim]


@pytest.mark.parametrize("to", [9, 1, -1, "0", False, 0.0])
def test_a_message_to_no_partner_is_refused_before_anything_is_sent(to):
    world = world_of(FLAT)
    with pytest.raises(ValueError, match=r"Message\.to"):
        act(world, HELLO, Message(Text("psst"), to))
    assert heard(act(world)[1]) == []


def test_a_bare_claim_is_no_message():
    with pytest.raises(TypeError, match="say a Message"):
        world_of(FLAT).step([Turn(), Turn(message=Text("hello"))])


def test_a_world_takes_dotted_and_nested_settings():
    world = World(FLAT, settings={"channel.cost": 0, "rules": {"max_steps": 7}})
    assert (world.channel.cost, world.channel.delay, world.max_steps) == (0, 1, 7)
    with pytest.raises(InputError, match="Did you mean 'cost'"):
        World(FLAT, settings={"channel.cots": 0})
