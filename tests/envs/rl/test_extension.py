"""The extended spaces. Positions are written out, because trained policies depend on them."""

from dataclasses import replace
from zlib import crc32

import gymnasium
import numpy as np
import pytest
from houses import Idle, Names, act, flat, refurnished, with_heavy, world_of

from pce import BeliefObservation, InputError
from pce.envs import (
    SUITES,
    Abilities,
    Encoder,
    Grab,
    Message,
    Move,
    Put,
    Request,
    parallel_env,
)
from pce.envs.actions import WAIT, Subgoal
from pce.envs.goals import Placed
from pce.envs.house import DIRECTIONS
from pce.envs.rules import LOST_RACE

NEW = ("unknown", "helper", "visitor", "unequal", "heavy")
NAMES = (
    "wait north east south west northeast southeast southwest northwest open grab grab_carrier "
    "pack deliver drop_first drop_second turn_on sit "
    "say_found say_searched say_done claim_object claim_room "
    "lift let_go grant say_need say_map ask_open ask_grab ask_meet"
)
ACTION = {name: number for number, name in enumerate(NAMES.split())}
SHORT = {"rules.max_steps": 50}
GOALS, OBJECTS, ROOM, CONTAINER = range(6), range(6, 10), 10, 14


class Numbers:
    """An observation, taken apart as the manual describes it."""

    def __init__(self, seen):
        vector = seen["observation"]
        self.legal = {name for name, number in ACTION.items() if seen["action_mask"][number]}
        self.held, self.knows_goal, self.unseen = vector[[3, 426, 427]]
        self.ways, self.rows = vector[48:102].reshape(18, 3), vector[102:426].reshape(18, 18)
        self.heard = vector[433:437].tolist()
        self.agents, self.marks = vector[437:659].reshape(6, 37), vector[659:731].reshape(18, 4)
        self.call, self.request = vector[731:].reshape(2, 21)


def code(kind):
    return [crc32(kind.encode()) >> bit & 1 for bit in range(12)]


def by_the_book(seen):
    """A policy without memory, for any role."""
    the = Numbers(seen)
    row, marks, me = the.rows, the.marks, the.agents[0]

    def first(*verbs):
        return ACTION[next((verb for verb in verbs if verb in the.legal), "wait")]

    def go(way, *verbs):
        return 1 + DIRECTIONS.index(tuple(way[:2])) if way[2] else first(*verbs)

    if telling := first("say_need", "say_found"):
        return telling
    if me[11] or me[9]:  # it goes along with a load, or holds on to one
        return first("ask_meet") if me[9] else 0
    if the.request[3] and not the.request[7] and (the.request[4] or the.held < me[0]):
        return go(the.request, "grant")
    unmet = [g for g in GOALS if row[g, 1]]
    for g in unmet:
        if row[g, 2]:
            return go(the.ways[g], "deliver", "open", "ask_open")
        if not me[0] and marks[g, 2]:  # a scout opens the target
            return go(the.ways[g], "open")
    if the.held:  # nobody wants what it holds
        return first("drop_first") or go(the.ways[ROOM])
    if the.call[3] and me[0]:
        return go(the.call, "lift")
    for o in OBJECTS:
        if row[o, 1] and me[0] and not row[o, 5]:
            return go(the.ways[o], "lift" if marks[o, 0] else "grab", "open", "ask_open")
    shut = row[CONTAINER, 1] > max(row[ROOM, 1], 0.05) - 0.01 and not marks[CONTAINER, 3]
    return go(the.ways[CONTAINER if shut else ROOM], "open")


def test_only_environments_that_use_an_addition_have_the_longer_spaces():
    def sizes(*suite, **arguments):
        env = parallel_env(*suite, **arguments)
        space = env.observation_space("agent_0")
        return space["observation"].shape[0], len(env.action_names), env.state_space.shape[0]

    usual, longer = (426, 23, 398), (773, 31, 644)
    assert {name: sizes(name) for name in SUITES} == {
        name: longer if name in NEW else usual for name in SUITES
    }
    assert sizes(settings={"rules.briefing": "rooms"}) == longer
    assert sizes(scenario=with_heavy(flat())) == longer
    assert sizes(scenario=replace(flat(), abilities=(Abilities(miss_rate=0.1),))) == longer
    assert sizes("helper", settings={"rules.goals": "shared"}) == usual
    assert parallel_env("heavy").action_names == tuple(ACTION)
    free = [parallel_env(s, settings={"channel.cost": 0}).action_names for s in ("noisy", "heavy")]
    assert free[1][:108] == free[0] and free[1][108:116] == tuple(ACTION)[23:]
    assert len(set(free[1])) == len(free[1]) == 21 * 11


def test_a_suite_with_loads_in_some_scenarios_has_one_shape_and_the_usual_numbers_first():
    suite = replace(SUITES["household"], heavy=(0, 1))
    seed = next(s for s in range(9) if not suite.scenario(s).objects[-1].heavy)
    envs, rng = (
        (parallel_env(suite), parallel_env(scenario=suite.scenario(seed))),
        np.random.default_rng(0),
    )
    longer, usual = (env.reset(seed=seed)[0] for env in envs)
    for _ in range(60):
        assert longer["agent_0"] in envs[0].observation_space("agent_0")
        for key, numbers in usual["agent_0"].items():
            np.testing.assert_equal(longer["agent_0"][key][: len(numbers)], numbers)
        np.testing.assert_equal(envs[0].state()[:398], envs[1].state())
        actions = {a: rng.choice(np.flatnonzero(o["action_mask"])) for a, o in usual.items()}
        longer, usual = (env.step(actions)[0] for env in envs)


@pytest.mark.parametrize("suite", NEW)
@pytest.mark.parametrize("seat", [0, 1])
def test_the_numbers_are_enough_to_solve_each_suite_beside_greedy(suite, seat):
    env = gymnasium.make(f"pce:{suite.title()}-v0", seat=seat).unwrapped
    seen, _ = env.reset(seed=seat)
    while not env.world.over:
        seen, *_ = env.step(by_the_book(seen))
        assert env.world.observations[seat].failure in (None, LOST_RACE)
    assert env.world.success


@pytest.mark.parametrize("suite", NEW)
def test_two_learners_solve_each_suite_with_no_other_help(suite):
    env = parallel_env(suite)
    for seed in range(2):
        seen, _ = env.reset(seed=seed)
        while env.agents:
            seen, *_ = env.step({agent: by_the_book(seen[agent]) for agent in seen})
        assert env.world.success, seed


@pytest.mark.slow
def test_a_legal_action_is_carried_out_and_a_masked_one_waits_whatever_is_combined():
    bodies = Abilities(hands=1, opens=False), Abilities(pace=2, miss_rate=0.2), Abilities(hands=0)
    done, said = set(), set()
    for seed in range(6):
        rng = np.random.default_rng(seed)
        suite = replace(
            SUITES["evening" if seed == 5 else "household"],
            briefing=tuple(rng.choice(["rooms", "rooms", "house", "places"], 4).tolist()),
            abilities=(Abilities(opens=("fridge",)), *(bodies[n] for n in rng.permutation(3))),
            told=(int(rng.integers(4)),),
            heavy=(2, 2),
            max_steps=120,
        )
        env = parallel_env(suite, team_size=4, settings={"channel.cost": seed % 2})
        (seen, _), names = env.reset(seed=seed), env.action_names
        while env.agents:
            actions, masked = {}, []
            for agent, own in enumerate(seen.values()):
                mask, luck = own["action_mask"], rng.random()
                usual = [names.index(name) for name in ACTION]
                book = usual[by_the_book(own | {"action_mask": mask[usual]})]
                rare = [n for n in usual[9:] if mask[n]] or [0]
                action = book if luck < 0.7 else rng.choice(rare if luck < 0.9 else len(mask))
                actions[f"agent_{agent}"] = action
                masked += [agent] * (action in usual and not mask[action])
            seen, *_ = env.step(actions)
            world = env.world
            assert {o.failure for o in world.observations} <= {None, LOST_RACE}
            assert all(world.actions[agent] == WAIT for agent in masked)
            assert all(sent.message.claims for sent in world.dispatches)
            assert all(seen[agent] in env.observation_space(agent) for agent in seen)
            assert env.state() in env.state_space
            done.update(type(action).__name__ for action in world.actions)
            said.update(claim.kind for sent in world.dispatches for claim in sent.message.claims)
    assert {"Open", "Grab", "Put", "LetGo"} <= done
    assert {"need", "furniture", "request", "meet"} <= said


def play(env, *names):
    """One step of named actions, and what each agent then sees."""
    seen, *_ = env.step({f"agent_{n}": ACTION[name] for n, name in enumerate(names)})
    return [Numbers(own) for own in seen.values()]


def test_a_load_is_held_lifted_led_and_let_go():
    scenario = replace(with_heavy(flat(starts=[[2, 1], [5, 1]])), abilities=(Abilities(pace=2),))
    env = parallel_env(scenario=scenario)
    first = Numbers(env.reset(seed=0)[0]["agent_0"])
    assert first.marks[6, 0] == 1 and "lift" in first.legal and "let_go" not in first.legal
    assert play(env, "lift")[0].agents[0, 8:12].tolist() == [0, 1, 0, 0]
    first, second = play(env, "ask_meet")
    assert second.heard == [0, 0, 0, 1] and "ask_meet" not in first.legal
    assert second.call[[0, 1, 3, 4, 5]].tolist() == [-1, 0, 1, 0, 1]
    assert second.call[9:].tolist() == code("crate")
    assert play(env, "wait", "west")[1].call[4] == 1
    play(env, "wait", "west")
    play(env, "wait", "lift")
    first, second = play(env, "east")
    assert first.agents[:2, 8:12].ravel() == pytest.approx([0.1, 0, 1, 0, 0, 0, 0, 1])
    assert env.state()[398:424].reshape(2, 13)[:, 8:12] == pytest.approx(first.agents[:2, 8:12])
    assert "let_go" in second.legal and not second.legal & {*NAMES.split()[1:9], "lift", "grab"}
    assert not play(env, "wait", "let_go")[0].agents[:2, 9:12].any()


def test_everyones_abilities_show_and_a_request_opens_what_one_cannot():
    bodies = Abilities(opens=False, pace=2, miss_rate=0.25), Abilities(hands=0)
    scenario = replace(flat(starts=[[2, 1], [3, 1]]), abilities=bodies, briefing=("places",))
    env = parallel_env(scenario=scenario)
    porter, scout = map(Numbers, env.reset(seed=0)[0].values())
    roles = [[1, 0, 0, 0.2, 0.25, 1, 0, 1], [0, 1, 1, 0.1, 0, 1, 0, 0]]
    assert porter.agents[:2, :8] == pytest.approx(np.array(roles))
    assert scout.agents[:2, :8] == pytest.approx(np.array(roles[::-1]))
    assert "open" not in porter.legal and "grant" not in scout.legal
    _, scout = play(env, "ask_open")
    assert scout.request[3:7].tolist() == [1, 1, 0, 0]
    assert scout.request[9:].tolist() == code("cabinet")
    _, scout = play(env, "wait", "grant")
    assert env.world.state.open[Names(scenario).cabinet.index]
    assert not scout.request.any() and "grab" not in scout.legal and "ask_grab" in scout.legal


def test_a_request_that_nobody_grants_lapses():
    scenario = replace(flat(), abilities=(Abilities(opens=False),))
    world, asked = world_of(scenario), Request(Subgoal("find", Names(scenario).in_oven))
    encoder = Encoder(world.briefing(0))
    shown = [encoder.observe(act(world, WAIT, Message([asked]))[0])]
    shown += [encoder.observe(act(world)[0]) for _ in range(20)]
    assert Numbers(shown[0]).request[[3, 7]].all() and not Numbers(shown[-1]).request.any()


def test_unseen_rooms_and_an_unplaced_target_are_marked_until_a_map_arrives():
    env = parallel_env(scenario=replace(flat(), briefing=("rooms", "house")))
    first = Numbers(env.reset(seed=0)[0]["agent_0"])
    assert (first.unseen, first.marks[0, 0], first.marks[ROOM, 0]) == (0.5, 1, 1)
    assert "say_map" not in first.legal
    first, second = play(env, "wait", "say_map")
    assert (first.unseen, first.marks[0, 0], first.marks[ROOM, 0]) == (0, 0, 0)
    assert first.ways[0, 2] == pytest.approx(7 / 15) and "say_map" not in second.legal


def test_a_learner_that_is_not_told_the_goal_gets_clues_and_then_the_need():
    told = flat(goal=["on(apple, table) x3"], starts=[[1, 1], [2, 1]])
    scenario = replace(told, owners=((0,),), goals="private")
    world, the = world_of(scenario), Names(scenario)
    encoder = Encoder(world.briefing(1))
    seen = Numbers(encoder.observe(act(world, Grab(the.apple))[1]))
    assert not seen.knows_goal and not seen.rows[GOALS].any() and "say_searched" not in seen.legal
    assert seen.agents[1, 13:25].tolist() == code("apple")
    for _ in range(7):
        encoder.observe(act(world, Move(1, 0), Move(1, 0))[1])
    seen = Numbers(encoder.observe(act(world, Put(the.apple, the.on_table))[1]))
    assert seen.rows[0, 6:].tolist() == code("apple") and seen.marks[0, 1] == 1
    assert seen.rows[0, 1] == 0.5 and not seen.ways[0, 2]

    env = parallel_env(scenario=scenario)
    env.reset(seed=0)
    first, second = play(env, "say_need")
    assert second.knows_goal and second.rows[0, 1] == 0.75 and not second.marks[0, 1]
    assert second.heard == [1, 0, 0, 0] and "say_need" not in first.legal


def test_the_goal_belief_is_unsure_until_the_goal_is_told():
    env = BeliefObservation(gymnasium.make("pce:Helper-v0", seat=1, comm="always"))
    before = after = env.reset(seed=0)[0]
    while not (Numbers(after).knows_goal or env.unwrapped.world.over):
        after = env.step(0)[0]
    chances = before["goal_belief"][6:][Numbers(before).rows[OBJECTS, 0] == 1]
    assert len(chances) and ((chances > 0) & (chances < 1)).all()
    stated = len(env.unwrapped.world.scenario.goal)
    assert after["goal_belief"][:6].tolist() == [1] * stated + [0] * (6 - stated)
    assert before in env.observation_space and after in env.observation_space


def same_until(scenarios, seat, could_know):
    """The steps for which a learner beside a waiting partner gets the same in two worlds."""
    envs = [
        BeliefObservation(
            gymnasium.make("pce:Household-v0", scenario=s, seat=seat, partner=Idle, settings=SHORT)
        )
        for s in scenarios
    ]
    worlds, rng = [env.unwrapped for env in envs], np.random.default_rng(0)
    first, second = (env.reset(seed=0)[0] for env in envs)
    while not (worlds[0].world.over or could_know(worlds[0].world)):
        np.testing.assert_equal(first, second)
        legal = np.flatnonzero(first["action_mask"])
        action = by_the_book(first) if rng.random() < 0.7 else rng.choice(legal)
        first, second = (env.step(action)[0] for env in envs)
    return worlds[0].world.state.step


def test_the_furniture_of_an_unseen_room_changes_nothing():
    steps = 0
    for seed in range(3):
        scenario = SUITES["unknown"].scenario(seed)
        house = scenario.house
        room = max(house.rooms, key=lambda room: house.distance(scenario.starts[0], room))
        steps += same_until(
            (scenario, refurnished(scenario, room)),
            0,
            lambda world, room=room: room in world.observations[0].view.rooms,
        )
    assert steps > 40


@pytest.mark.parametrize("suite", ["helper", "visitor"])
def test_a_goal_that_the_learner_was_not_told_changes_nothing(suite):
    scenario = SUITES[suite].scenario(2)
    other = replace(scenario, goal=(Placed("apple", scenario.house.places[-1]),), owners=((0,),))
    assert same_until((scenario, other), 1, lambda world: False) == 50
    with pytest.raises(AssertionError):
        same_until((scenario, other), 0, lambda world: False)


def test_where_an_unseen_load_lies_changes_nothing():
    scenario = SUITES["heavy"].scenario(0)
    house, load = scenario.house, scenario.places[-1]
    others = [r for r in house.rooms if r not in (load.room, scenario.goal[-1].place.room)]
    far = max(others, key=lambda room: house.distance(scenario.starts[0], room))
    moved = replace(scenario, places=(*scenario.places[:-1], house.floor(far)))

    def could_know(world):
        return world.observations[0].view.rooms[0] in (far, load.room)

    assert same_until((scenario, moved), 0, could_know) > 5


@pytest.mark.parametrize(
    ("suite", "arguments", "cause"),
    [
        ("Heavy", {"partner": None}, "takes two agents"),
        ("Unequal", {"partner": None}, "with hands"),
        ("Helper", {"seat": 2}, "seat: this team's agents are 0 to 1"),
        ("Helper", {"seat": "1"}, "seat"),
    ],
)
def test_a_team_that_cannot_play_is_refused_when_the_environment_is_made(suite, arguments, cause):
    with pytest.raises(InputError, match=cause):
        gymnasium.make(f"pce:{suite}-v0", **arguments)
