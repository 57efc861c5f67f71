"""What a model is told where agents differ, know less or lift together, and what it is not."""

from dataclasses import replace

import pytest
import sensible
from houses import Idle, Names, act, episode_of, flat, refurnished, with_heavy
from server import Server, prompt_of

import pce
from pce.envs import SUITES, Abilities, Grab, Meet, Message, Move, Need, Put, Request
from pce.envs.actions import WAIT, Subgoal
from pce.envs.goals import Placed

NEW = ("unknown", "helper", "visitor", "unequal", "heavy")
# reveca asks nothing in most of these cases, and test_teamwork.py checks what it does in them.
RIVALS = ("capo", "cots", "organized")
SCOUT, PORTER = Abilities(hands=0), Abilities(opens=False, pace=2, miss_rate=0.3)


class Reader(pce.ModelPolicy):
    @classmethod
    def uses_model(cls, settings):
        return False

    def decide(self, mind):
        return Subgoal("wait")


class Table:
    """A world that the test plays, with the prompts that each agent would get."""

    def __init__(self, scenario, size=2, **settings):
        episode = episode_of(
            scenario, [Reader] * size, "policy", {"llm.prompts": "brief"} | settings
        )
        self.world, self.agents = episode.world, episode.agents
        self._tell(self.world.observations)

    def _tell(self, observations):
        for agent, seen in zip(self.agents, observations, strict=True):
            agent.mind.update(seen)

    def play(self, *turns, times=1):
        for _ in range(times):
            self._tell(act(self.world, *turns))

    def prompt(self, agent, template="planner.txt", **fields):
        return self.agents[agent].policy.prompt(template, self.agents[agent].mind, **fields)


def model(server, prompts="brief"):
    return {
        "llm.model": "m",
        "llm.base_url": server.url,
        "llm.cache": "off",
        "llm.prompts": prompts,
    }


def private(scenario):
    return replace(scenario, owners=((0,),) * len(scenario.goal), goals="private")


def test_the_rules_give_everyones_abilities_and_so_do_the_stages_without_rules():
    bodies = SCOUT, PORTER, PORTER, Abilities(hands=1, opens=("fridge", "oven"))
    table = Table(replace(flat(), abilities=bodies), 4)
    for prompt in (table.prompt(0), table.prompt(0, "evaluator.txt", leaves="")):
        assert prompt.count("You have no hands to carry with and can open containers.") == 1
        assert (
            "Agent 1 and agent 2 have two hands, cannot open containers, take 2 steps for each "
            "move and overlook an object in 30% of looks."
        ) in prompt
        assert "Agent 3 has one hand and can open only a fridge or oven." in prompt
        assert "You have two hands" not in prompt


def test_a_folder_of_templates_for_the_usual_rules_keeps_its_words_and_gains_the_roles(tmp_path):
    (tmp_path / "rules.txt").write_text("Robot $agent of $team_size, hurry.")
    (tmp_path / "planner.txt").write_text("$rules|$goal|$key_facts|$options")
    folder = {"llm.prompts": str(tmp_path)}
    assert Table(flat(), **folder).prompt(0).startswith("Robot 0 of 2, hurry.|on(plate")
    prompt = Table(replace(flat(), abilities=(SCOUT,)), **folder).prompt(0)
    assert prompt.startswith("Robot 0 of 2, hurry. You have no") and prompt.count("no hands") == 1


def test_an_unknown_house_is_described_without_the_guess_at_the_targets_room():
    scenario = replace(flat(goal=["on(apple, table)", "on(plate, table)"]), briefing=("rooms",))
    table, the = Table(scenario), Names(scenario)
    table.play(Grab(table.agents[0].mind.belief.needed[0]))
    prompt = table.prompt(0)
    assert "You started out knowing only the rooms" in prompt
    assert f"You do not know what furniture is in {the.hall}." in prompt
    assert f"You do not know which room {the.table} is in." in prompt
    assert "a plate that you have not seen yet" in prompt
    assert f"room not known, so the steps are a guess: put {the.apple} on {the.table} (" in prompt
    assert not any(str(the.table) in line and "hall" in line for line in prompt.splitlines())
    table.play(Move(1, 0), times=4)
    assert "not know" not in table.prompt(0).split("Goal:")[1]
    assert f"{the.hall}: put {the.apple} on {the.table} (" in table.prompt(0)


def test_an_agent_without_the_goal_reads_what_it_saw_what_it_guesses_and_what_it_is_told():
    scenario = private(flat(goal=["on(apple, table) x3"], starts=[[1, 1], [2, 1]]))
    table, the = Table(scenario), Names(scenario)
    assert "Goal: You have not been told it." in table.prompt(1)
    assert "Agent 1 may not know your goal yet." in table.prompt(0)
    table.play(Grab(the.apple))
    assert f"a partner who knows the goal took {the.apple}." in table.prompt(1)
    table.play(Move(1, 0), Move(1, 0), times=7)
    table.play(Put(the.apple, the.on_table))
    prompt = table.prompt(1)
    assert f"knows the goal put {the.apple} on {the.table} in {the.hall}." in prompt
    assert f"Your guess, which may be wrong: on(apple, {the.table})" in prompt
    assert f"To stay and watch for signs of the goal, search in {the.hall}." in prompt
    table.play(Message([Need(scenario.goal[0])]))
    assert f"Goal: A partner told you: {scenario.goal[0]} lacks 2. There may be" in table.prompt(1)
    table.play(Message([Need(scenario.goal[0], 1)]))
    assert "lacks 2. That is the whole goal.\n" in table.prompt(1)


def test_a_load_is_described_to_whoever_waits_comes_leads_and_goes_along():
    scenario = with_heavy(flat(starts=[[2, 1], [3, 1]]))
    table, the, floor = Table(scenario), Names(scenario), scenario.places[-1]
    assert "Lifting the crate takes two agents with empty hands." in table.prompt(0)
    table.play(Message([Meet(the.crate, floor, 2)]))
    assert f"Agent 0 asks you to meet at step 2 and lift crate 99 {floor}." in table.prompt(1)
    table.play(Grab(the.crate))
    assert "You hold on to crate 99, and need a second agent" in table.prompt(0)
    assert f"Agent 0 waits in {the.kitchen} for help to lift crate 99." in table.prompt(1)
    purpose = f"To lift with the partner who is waiting or on the way, grab crate 99 {floor}."
    assert purpose in table.prompt(1) and purpose in table.prompt(1, "evaluator.txt", leaves="")
    table.play(WAIT, Grab(the.crate))
    assert "You carry crate 99 with agent 1, and you lead the way." in table.prompt(0)
    assert "with agent 0, who leads. Wait to go along." in table.prompt(1)
    assert "for help" not in table.prompt(1)


def test_a_request_and_a_door_that_a_partner_cannot_open_are_explained():
    bodies = SCOUT, replace(PORTER, miss_rate=None)
    scenario = replace(flat(), abilities=bodies, briefing=("places", "places"))
    table, the = Table(scenario), Names(scenario)
    assert f"{the.in_cabinet} in {the.kitchen}, which you cannot open." in table.prompt(1)
    opening = f"To open a container for a partner who cannot, search {the.in_cabinet}."
    assert opening in table.prompt(0)
    table.play(WAIT, Message([Request(Subgoal("find", the.in_oven))]))
    assert f"Agent 1 asked you at step 0 to search {the.in_oven}." in table.prompt(0)
    assert f"To do what agent 1 asked for, search {the.in_oven}." in table.prompt(0)


@pytest.mark.parametrize("suite", NEW)
@pytest.mark.parametrize("policy", ["pce", "coela"])
@pytest.mark.parametrize("small", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_pair_with_a_scripted_model_solves_each_suite(suite, policy, small):
    suite = replace(SUITES[suite], rooms=(4, 4), goal_objects=(1, 1)) if small else suite
    with Server(sensible.answer) as server:
        result = pce.run_episode(
            suite=suite, team=[policy] * 2, settings=model(server), trace=False
        )
    assert result.success and result.llm_calls and not result.fallbacks
    assert result.invalid_actions == result.lost_races
    assert not any("To help a partner" in prompt_of(request) for request in server.requests)


def test_a_model_that_has_set_out_for_a_load_is_asked_whether_to_call_a_partner():
    with Server(sensible.answer) as server:
        episode = episode_of(with_heavy(flat()), ["coela", Idle], settings=model(server))
        for _ in range(3):
            episode.step()
    assert episode.agents[1].mind.partners[0].meeting


@pytest.fixture(
    params=[
        pytest.param([("pce", "brief"), ("pce", "full"), ("coela", "full")], id="pce and coela"),
        *(pytest.param([(name, "full")], id=name, marks=pytest.mark.slow) for name in RIVALS),
    ]
)
def players(request):
    return request.param


def same_prompts(players, scenarios, seat, could_know=lambda world: False):
    """The requests that one agent beside an idle partner makes in both worlds, or else None."""
    asked, steps = [], 12
    for scenario in scenarios:
        with Server(sensible.answer) as server:
            for policy, prompts in players:
                team = [Idle, policy] if seat else [policy, Idle]
                episode = episode_of(scenario, team, settings=model(server, prompts))
                while episode.world.state.step < steps and not could_know(episode.world):
                    episode.step()
        asked.append([request["messages"] for request in server.requests])
    return asked[0] if asked[0] == asked[1] else None


def farthest(scenario):
    house = scenario.house
    return max(house.rooms, key=lambda room: house.distance(scenario.starts[0], room))


def test_the_furniture_of_an_unseen_room_changes_no_prompt(players):
    scenario = SUITES["unknown"].scenario(1)
    room = farthest(scenario)
    pair = scenario, refurnished(scenario, room)
    assert same_prompts(players, pair, 0, lambda world: room in world.observations[0].view.rooms)
    assert same_prompts(players, [replace(each, briefing=()) for each in pair], 0) is None


@pytest.mark.parametrize("suite", ["helper", "visitor"])
def test_a_goal_that_an_agent_was_not_told_changes_no_prompt(players, suite):
    scenario = SUITES[suite].scenario(2)
    other = replace(scenario, goal=(Placed("apple", scenario.house.places[-1]),), owners=((0,),))
    assert same_prompts(players, (scenario, other), 1)
    assert same_prompts(players, (scenario, other), 0) is None


@pytest.mark.parametrize("suite", ["unequal", "heavy"])
def test_where_a_wanted_object_lies_unseen_changes_no_prompt(players, suite):
    scenario = SUITES[suite].scenario(4)
    obj = next(o for o in scenario.objects if o.kind == scenario.goal[-1].kind)
    places, far = list(scenario.places), farthest(scenario)
    rooms, places[obj.index] = (far, places[obj.index].room), scenario.house.floor(far)
    pair = scenario, replace(scenario, places=tuple(places))
    assert same_prompts(
        players, pair, 0, lambda world: world.observations[0].view.rooms[0] in rooms
    )
    assert same_prompts(players, [replace(each, briefing=("places",)) for each in pair], 0) is None


def test_what_only_a_partner_was_told_changes_no_prompt(players):
    scenario = SUITES["informed"].scenario(2)
    obj = next(o for o in scenario.objects if o.kind == scenario.goal[-1].kind)
    places, room = list(scenario.places), scenario.house.room_at(scenario.starts[0])
    rooms, places[obj.index] = (room, places[obj.index].room), scenario.house.floor(room)
    pair = scenario, replace(scenario, places=tuple(places))
    assert same_prompts(
        players, pair, 1, lambda world: world.observations[1].view.rooms[0] in rooms
    )
    assert same_prompts(players, pair, 0) is None


@pytest.mark.slow
def test_where_an_unseen_partner_stands_changes_no_prompt(players):
    scenario = SUITES["unknown"].scenario(1)
    start, room = scenario.starts[0], farthest(scenario)
    cells = [piece.cell for piece in scenario.house.furniture_in[room.index]]
    here, there, beside = (
        replace(scenario, starts=(start, cell)) for cell in (min(cells), max(cells), start)
    )
    assert same_prompts(
        players, (here, there), 0, lambda world: room in world.observations[0].view.rooms
    )
    assert same_prompts(players, (here, beside), 0) is None


def test_a_question_about_the_goal_and_its_answer_reach_the_prompts():
    table = Table(SUITES["helper"].scenario(0))
    question = pce.envs.GoalQuestion((table.world.scenario.goal[0].kind,))
    answer = pce.envs.GoalAnswer(question, True)
    table.play(WAIT, Message([question]))
    table.play(Message([answer]), WAIT)
    assert str(question) in table.prompt(0) and str(answer) in table.prompt(1)
