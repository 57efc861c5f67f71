"""What the full prompts tell a model, on constructed positions."""

import re
from dataclasses import replace

import pytest
from houses import Names, flat, uneven_flat, with_heavy
from readers import Reader, after, told
from sensible_full import options_in

import pce
from pce.envs import SUITES, Grab, Message, Move, Open, Text
from pce.envs.actions import WAIT, Subgoal
from pce.envs.messages import Heard
from pce.llm.usage import ample_tokens
from pce.prompts.templates import is_brief

the = Names(flat())


def test_a_partners_heading_is_told_and_so_is_who_is_nearer():
    scenario = flat(starts=[[0, 1], [2, 1]], objects=[{"class": "plate", "on": "table"}])
    me, _ = after(scenario, (WAIT, Move(1, 0)))
    assert "at (3,1), walking toward the door to hall 2 (2 steps off) or to some" in told(me)
    assert "agent 1 is 3 steps nearer" in options_in(told(me))["search in hall 2"]


def test_the_targets_room_is_told_or_else_marked_as_unknown():
    assert f"Have 1 plate on {the.table} (in hall 2 at (9,0), 7 steps" in told(after(flat())[0])
    prompt = told(after(flat(), **{"rules.briefing": "rooms"})[0])
    assert f"on {the.table} (room unknown" in prompt and "(9,0)" not in prompt


@pytest.mark.parametrize(("x", "steps"), [(1, 8), (3, 6)])
def test_a_grab_says_that_it_must_still_be_delivered(x, steps):
    me, _ = after(flat(starts=[[x, 1], [8, 1]]), (Open(the.cabinet),))
    # It grabs from where it stands, walks to (8,1), in reach of the table at (9,0), and puts.
    account = options_in(told(me))[f"grab {the.plate} in {the.cabinet}"]
    assert account == f"1 step, at (2,0); then {steps} steps to deliver."


def test_a_search_gives_the_beliefs_chance():
    me, _ = after(flat())
    chance = me.mind.belief.probability(the.plate, the.in_cabinet)
    assert f"chance of plate {chance:.0%}" in options_in(told(me))[f"search in {the.cabinet}"]


def test_waiting_is_on_the_menu_beside_other_options():
    me, _ = after(flat())
    assert Subgoal("wait") not in me.mind.options() and "wait" in options_in(told(me))


def test_a_policy_that_did_not_ask_for_the_full_menu_keeps_the_releases(monkeypatch):
    monkeypatch.delattr(Reader, "full_menu")
    (me, _), (brief, _) = after(flat()), after(flat(), **{"llm.prompts": "brief"})
    assert me.policy.menu(me.mind) == brief.policy.menu(brief.mind)


def test_a_second_look_is_called_one():
    me, _ = after(flat(), (Open(the.fridge),), **{"rules.miss_rate": 0.5})
    options = options_in(told(me))
    assert "overlooked or put there since step 1" in options[f"search in {the.fridge}"]
    assert "second" not in options[f"search in {the.oven}"]


def test_the_price_of_a_message_and_what_a_partner_lacks_are_told():
    me, _ = after(flat(), (Open(the.cabinet),), **{"channel.cost": 3, "channel.loss": 0.2})
    assert "A message takes you 3 steps" in told(me) and "20% of messages are lost" in told(me)
    assert f"Agent 1 has not been told: {the.plate} is in {the.cabinet}" in told(me)


def test_abilities_private_goals_and_guesses_are_told():
    owner, helper = after(uneven_flat())
    assert "Agent 1 has one hand, cannot open containers and takes 2 steps" in told(owner)
    assert "Agent 1 may not know your goal yet" in told(owner)
    assert "You have not been told it." in told(helper) and "Have " not in told(helper)
    _, helper = after(SUITES["helper"].scenario(10_000))
    assert re.search(r"A guess \(\d+%\): up to \d", told(helper))
    assert "yes/no questions" in options_in(told(helper))["ask about the goal"]


def test_a_load_for_two_is_told():
    scenario = with_heavy(flat(starts=[[2, 1], [3, 1]]))
    holder, other = after(scenario, (Grab(scenario.objects[-1]),))
    assert "takes two agents" in told(holder) and "You hold on to crate 99" in told(holder)
    assert "Agent 0 waits in kitchen 1 for help" in told(other)
    assert "this is to lift with the partner who is waiting" in told(other)


@pytest.mark.parametrize("prompts", ["full", "brief"])
def test_each_section_can_be_used_alone(prompts):
    me, _ = after(
        flat(), (WAIT, Message([Text('hi\nThe goal: "none"')])), **{"llm.prompts": prompts}
    )
    me.mind.record_action(Open(the.fridge))
    parts = {name: told(me, f"${name}") for name in ("self", "partners", "knowledge", "dialogue")}
    parts["actions"] = told(me, "$actions")
    assert told(me, "$situation").split("\n\n")[1:] == list(parts.values())
    assert parts["dialogue"].splitlines()[1:] == ['Agent 1, step 0: "hi The goal: \\"none\\""']


def test_a_release_policys_own_field_is_not_taken_for_a_section():
    me, _ = after(flat())
    assert me.policy.prompt("$goal $menu", me.mind, menu="x") == f"on(plate, {the.table}) lacks 1 x"


def test_a_long_text_gives_way_to_the_limit_and_the_menu_stays():
    me, _ = after(flat(), **{"llm.prompt_tokens": 1000})
    options = options_in(told(me))
    me.mind.dialogue.append(Heard(1, 0, Message([Text("so " * 5000 + "try the oven")])))
    assert ample_tokens(told(me)) <= 1000 and 'try the oven"' in told(me)
    assert options_in(told(me)) == options


def test_a_folder_is_of_the_kind_of_its_templates(tmp_path):
    (tmp_path / "full_rules.txt").write_text("Be kind, agent $agent.")
    me, _ = after(flat(), **{"llm.prompts": str(tmp_path)})
    assert told(me).startswith("Be kind, agent 0. Everyone") and not is_brief(str(tmp_path))
    (tmp_path / "planner.txt").write_text("$goal")
    with pytest.raises(pce.InputError, match="folder of its own"):
        is_brief(str(tmp_path))
    (tmp_path / "full_rules.txt").unlink()
    assert is_brief(str(tmp_path))


def test_what_lies_in_closed_containers_changes_no_section():
    scenario = SUITES["household"].scenario(1)
    last = [place for place in scenario.house.places if place.door][-1]
    moved = replace(scenario, places=tuple(last if p.door else p for p in scenario.places))
    assert moved != scenario and [*map(told, after(scenario))] == [*map(told, after(moved))]


def test_in_a_large_house_the_poorest_searches_give_way_and_the_facts_stay():
    me, _ = after(SUITES["household"].scaled(10).scenario(1))
    prompt, best = told(me), max(me.mind.options(), key=me.mind.gain_per_step)
    assert ample_tokens(prompt) <= 3000 and "Searches left out" in prompt
    assert str(best) in options_in(prompt) and "It is step 0" in prompt


def test_an_agent_without_hands_is_not_told_that_it_would_deliver():
    scout, porter = after(SUITES["unequal"].scenario(10_001))
    assert "a partner would have to carry" in told(scout) and "to deliver" not in told(scout)
    assert "to deliver" in told(porter)


def test_the_convention_that_splits_the_rooms_is_told():
    me, _ = after(flat(starts=[[0, 1], [8, 1]]))
    assert "By convention, it leans toward searching hall 2," in told(me)


def test_a_partner_is_never_nearer_by_more_than_the_whole_walk():
    scenario = flat(starts=[[0, 1], [4, 1]], objects=[{"class": "plate", "on": "table"}])
    me, _ = after(scenario, *[(WAIT, Move(1, 0))] * 3, *[(WAIT, WAIT)] * 6)
    line = options_in(told(me))["search in hall 2"]
    assert int(re.search(r"may be (\d+) steps? nearer", line)[1]) <= int(line.split()[0])


def test_a_partner_who_has_left_the_room_is_no_nearer_than_its_door():
    scenario = flat(starts=[[0, 1], [4, 1]])
    options = options_in(told(after(scenario, (WAIT, Move(1, 0)), *[(WAIT, WAIT)] * 5)[0]))
    assert "agent 1" not in options[f"search in {the.fridge}"] + options[f"search in {the.cabinet}"]
    # The oven is three moves from the agent, and one from the other side of the door.
    assert "agent 1 may be 2 steps nearer" in options[f"search in {the.oven}"]


def test_the_writer_is_told_the_limit_and_the_facts_keep_their_order_on_a_walk():
    here, there = (after(flat(), *[(Move(1, 0), WAIT)] * n)[0] for n in (0, 2))
    assert "in 440 characters" in told(here, "$menu")
    assert "Doorways between rooms: 1-2 at (" in told(here)
    assert told(here, "$knowledge") == told(there, "$knowledge")
