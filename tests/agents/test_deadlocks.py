"""Situations in which a team could loop or wait for ever."""

import pytest
from houses import Idle, Names, act, episode_of, flat, without_model

import pce
from pce.envs import SUITES, At, Done, Grab, Intent, Message, Move, Open, Put, PutIn, Wait

pytestmark = pytest.mark.parametrize("policy", sorted({*without_model()} - {"random"}))
the = Names(flat())


def run(scenario, team, comm=None, **settings):
    return pce.run_episode(scenario=scenario, team=team, comm=comm, settings=settings, trace=False)


def scripted(*actions, says=None):
    """A partner who does a few things, perhaps speaks once, and then never moves."""

    class Script(pce.Policy):
        def act(self, mind):
            step = mind.observation.step
            return actions[step] if step < len(actions) else Wait()

    class Once(pce.Strategy):
        answers = False  # an answer would take the place of one of its actions

        def speak(self, mind, planned_action):
            return Message(says) if says and mind.observation.step == len(actions) else None

    return {"policy": Script, "comm": Once}


@pytest.mark.parametrize("comm", ["silent", "always", "confident", "telepathy"])
@pytest.mark.parametrize("size", [2, 6])
def test_all_agents_after_the_last_object(policy, comm, size):
    result = run(flat(starts=[[8, 1]] * size), [policy] * size, comm)
    assert result.success and result.steps < 35
    assert result.invalid_actions == result.lost_races


def test_hands_full_of_things_no_longer_needed(policy):
    episode = episode_of(flat(), [policy])
    for apple in the.apples[:2]:
        act(episode.world, Grab(apple))
    while not episode.world.over:
        episode.step()
    result = episode.result()
    assert result.success and result.steps < 25 and not result.invalid_actions


@pytest.mark.slow
@pytest.mark.parametrize("suite", ["household", "evening", "noisy"])
def test_a_partner_who_never_moves(policy, suite):
    assert all(run(SUITES[suite].scenario(seed), [policy, Idle]).success for seed in range(3))


@pytest.mark.parametrize("extra", [[], ["sitting(agent 0, sofa)"]])
def test_a_partner_who_picks_up_what_is_needed_and_stops(policy, extra):
    scenario = flat(goal=["on(apple, table)", *extra], starts=[[3, 1], [1, 1]])
    assert run(scenario, [policy, scripted(Grab(the.apple))]).success


@pytest.mark.parametrize("extra", [[], ["sitting(agent 0, sofa)"]])
@pytest.mark.parametrize(
    "claim",
    [
        Intent(pce.Subgoal("find", the.in_cabinet)),
        Intent(pce.Subgoal("grab", the.in_cabinet, the.plate)),
        Done(flat().goal[0], 1.0, 0),
        At(the.plate, the.on_table, 1.0, 0),
    ],
    ids=str,
)
def test_a_claim_whose_owner_has_given_up_or_was_wrong(policy, claim, extra):
    scenario = flat(goal=["on(plate, table)", *extra], starts=[[1, 1], [1, 1]])
    assert run(scenario, [policy, scripted(says=[claim])]).success


def test_a_goal_that_needs_both_hands_and_a_delivery(policy):
    goal = ["holds(agent 0, apple) x2", "on(plate, table)", "inside(apple, fridge)"]
    for size in (1, 2):
        result = run(flat(goal=goal), [policy] * size)
        assert result.success and result.invalid_actions == result.lost_races


def test_one_class_for_two_targets_with_none_to_spare(policy):
    goal = ["on(apple, table) x3", "inside(apple, oven)", "on(apple, counter)"]
    for size in (1, 2, 3):
        result = run(flat(goal=goal), [policy] * size)
        assert result.success and result.invalid_actions == result.lost_races


def test_an_object_that_a_partner_moved_unseen_is_followed(policy):
    moves = Open(the.cabinet), Grab(the.plate), Open(the.fridge), PutIn(the.plate, the.in_fridge)
    scenario = flat(starts=[[9, 1], [1, 1]], known=[["plate"]])
    assert run(scenario, [policy, scripted(*moves)]).success


def test_an_object_last_seen_in_a_partners_hand_is_followed(policy):
    east, west = [Move(1, 0)] * 7, [Move(-1, 0)] * 7
    moves = Open(the.cabinet), Grab(the.plate), *east, Put(the.plate, the.on_sofa), *west
    scenario = flat(goal=["inside(plate, fridge)"], starts=[[0, 2], [1, 1]])
    partner = scripted(*moves)
    assert run(scenario, [policy, partner], **{"belief.drift": 0}).success
    assert run(scenario, [policy, partner]).success


@pytest.mark.parametrize("thing", [the.plate, the.basket], ids=str)
def test_what_another_agent_must_hold_is_handed_over(policy, thing):
    goal = [f"holds(agent 1, {thing.kind})", "sitting(agent 0, sofa)"]
    episode = episode_of(flat(goal=goal), [policy] * 2)
    for action in (Open(the.cabinet), Grab(thing)):
        act(episode.world, action)
    while not episode.world.over:
        episode.step()
    assert episode.world.success


@pytest.mark.parametrize("drift", [0.004, 0.1])
def test_nobody_goes_in_and_out_of_a_searched_rooms_door(policy, drift):
    boxes = [{"class": "box", "id": 100 + x, "at": [x, 0], "is": "closable"} for x in (0, 1, 2, 29)]
    scenario = flat(
        plan=["k" * 20 + "h" * 10],
        doors=[["kitchen", "hall"]],
        furniture=[*boxes, {"class": "table", "at": [3, 0]}],
        objects=[{"class": "plate", "in": "box 129", "count": 2}],
        starts=[[19, 0], [0, 0]],
    )
    assert run(scenario, [policy, Idle], **{"belief.drift": drift}).steps < 120
