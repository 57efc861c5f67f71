import numpy as np
import pytest
from houses import Names, act, episode_of, flat, mind_in, world_of
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from pce import InputError
from pce.envs import SUITES, At, Close, Grab, Move, Open, Searched, Wait
from pce.mind.belief import Belief
from pce.settings import BeliefSettings

FLAT = flat(objects=[{"class": "plate", "in": "oven"}])
the = Names(FLAT)


def belief_over(prior, miss_rate=0.0):
    """The prior is over (the table in the hall, fridge, cabinet, oven)."""
    world = world_of(FLAT, 1, miss_rate=miss_rate)
    row = np.zeros((1, len(FLAT.house.places)))
    row[0, [p.index for p in (the.on_table, the.in_fridge, the.in_cabinet, the.in_oven)]] = prior
    return world, Belief(world.briefing(0), row, BeliefSettings(trust=0.98))


def inside(belief):
    return list(belief.edge_belief[the.plate.id]["INSIDE"][1])


@pytest.mark.parametrize(
    ("miss_rate", "posterior"), [(0, [0.2, 0, 0.6, 0.2]), (0.2, [1 / 6, 1 / 6, 0.5, 1 / 6])]
)
def test_an_empty_fridge_makes_the_other_places_likelier(miss_rate, posterior):
    world, belief = belief_over([0.1, 0.5, 0.3, 0.1], miss_rate)
    belief.update(act(world, Open(the.fridge))[0])
    assert inside(belief) == approx(posterior)
    belief.update(act(world, Move(0, 1))[0])  # walking past is no second look
    assert inside(belief) == approx(posterior)


def test_hearsay_moves_the_belief_and_own_eyes_win():
    world, belief = belief_over([0.1, 0.5, 0.3, 0.1])
    belief.hear(At(the.plate, the.in_cabinet, 1.0, 0), 0)
    assert inside(belief) == approx([0.002, 0.01, 0.986, 0.002])
    belief.update(act(world, Open(the.cabinet))[0])
    assert inside(belief) == approx([0.142857, 0.714286, 0, 0.142857], abs=1e-6)
    assert belief.located(the.plate) is None


def test_a_searched_claim_multiplies_the_entry_once_however_often_it_is_heard():
    _, belief = belief_over([0.1, 0.5, 0.3, 0.1])
    for step in (3, 4):
        belief.hear(Searched(the.in_fridge, 1.0, 3), step)
        assert inside(belief) == approx(np.array([0.1, 0.01, 0.3, 0.1]) / 0.51)


def test_repeated_or_older_news_changes_nothing():
    _, belief = belief_over([0.1, 0.5, 0.3, 0.1])
    belief.hear(At(the.plate, the.in_cabinet, 1.0, 5), 6)
    once = inside(belief)
    belief.hear(At(the.plate, the.in_cabinet, 1.0, 5), 7)
    belief.hear(At(the.plate, the.in_fridge, 1.0, 4), 8)
    belief.hear(Searched(the.in_cabinet, 1.0, 2), 9)
    assert inside(belief) == once


def test_an_emptied_row_falls_back_to_the_places_searched_longest_ago():
    world, belief = belief_over([0, 0.5, 0.5, 0])
    for action in (Open(the.fridge), Close(the.fridge), Wait(), Open(the.cabinet)):
        belief.update(act(world, action)[0])
    assert inside(belief) == approx([0, 1, 0, 0])


def test_edge_belief_has_the_shape_that_watch_and_help_uses():
    _, belief = belief_over([0.1, 0.5, 0.3, 0.1])
    edges = belief.edge_belief[the.plate.id]
    assert edges["INSIDE"][0] == [None, the.fridge.id, the.cabinet.id, the.oven.id]
    assert edges["ON"][0] == [None, the.counter.id, the.table.id, the.sofa.id]
    assert list(edges["ON"][1]) == approx([0.9, 0, 0.1, 0])
    assert list(belief.edge_belief) == [the.plate.id]
    with pytest.raises(ValueError, match="read-only"):
        belief.matrix[0, 0] = 1


@pytest.mark.parametrize(("size", "expected"), [(1, 1), (2, 0.9**3)])
def test_old_knowledge_drifts_to_partners_and_target_only_in_a_team(size, expected):
    scenario = flat(
        goal=["on(apple, table)"],
        objects=[{"class": "apple", "in": "fridge"}],
        known=[["apple"]],
    )
    world, mind = mind_in(scenario, size, **{"belief.drift": 0.1})
    for _ in range(3):
        mind.update(act(world)[0])
    row, names = mind.belief.matrix[0], Names(scenario)
    assert row[names.in_fridge.index] == approx(expected)
    assert row[1] + row[names.on_table.index] == approx(1 - expected)


def test_an_object_that_has_gone_is_put_down_to_a_partner():
    scenario = flat(
        goal=["on(apple, table)"],
        objects=[{"class": "apple", "on": "sofa"}],
        starts=[[5, 1], [8, 1]],
    )
    world, mind = mind_in(scenario, 2)
    apple, west, east = scenario.objects[0], Move(-1, 0), Move(1, 0)
    script = [(west, Wait()), (west, Grab(apple)), (Wait(), Wait())]
    for turns in script:
        mind.update(act(world, *turns)[0])
    assert mind.belief.located(apple) == Names(scenario).on_sofa
    for turns in [(east, Wait()), (east, Wait())]:
        mind.update(act(world, *turns)[0])
    assert mind.partners[0].holding == (apple,) and mind.team.bringing == [apple]


FOR_ONE = [name for name in SUITES if name not in ("unequal", "heavy")]


@given(st.integers(0, 10**6), st.sampled_from(FOR_ONE), st.sampled_from(["greedy", "random"]))
def test_a_lone_agent_never_gives_the_truth_probability_zero(seed, suite, policy):
    episode = episode_of(
        SUITES[suite].scenario(seed),
        policy,
        settings={"rules.max_steps": 40, "rules.briefing": "house"},
    )
    while not episode.world.over:
        truth = list(episode.world.state.place)
        episode.step()
        assert episode.agents[0].mind.belief.matrix[range(len(truth)), truth].min() > 0


@given(st.integers(0, 10**6), st.sampled_from(["household", "noisy"]), st.floats(0, 0.5))
def test_rows_sum_to_one(seed, suite, drift):
    settings = {"rules.max_steps": 25, "belief.drift": drift, "channel.min_confidence": 0}
    team = "greedy,greedy,random"
    episode = episode_of(SUITES[suite].scenario(seed), team, "always,telepathy,always", settings)
    while not episode.world.over:
        episode.step()
        for agent in episode.agents:
            matrix = agent.mind.belief.matrix
            assert matrix.min() >= 0 and np.allclose(matrix.sum(axis=1), 1)


def test_a_prior_file_says_where_things_are(tmp_path):
    file = tmp_path / "prior.yaml"
    file.write_text("version: '1'\nclasses:\n  Plate: {oven: 3, fridge: 1}\n")
    _, mind = mind_in(FLAT, **{"belief.prior": str(file)})
    assert inside(mind.belief) == approx([0, 0.25, 0, 0.75], abs=0.01)
    file.write_text("version: 1\nclasses:\n  plates: {oven: 3}\n")
    with pytest.raises(InputError, match="Did you mean 'plate'"):
        mind_in(FLAT, **{"belief.prior": str(file)})
    file.write_text("version: 1\nclasses:\n  plate: {oven: -3}\n")
    with pytest.raises(InputError, match=r"classes\.plate\.oven"):
        mind_in(FLAT, **{"belief.prior": str(file)})


def test_the_uniform_prior_favours_no_unseen_place():
    _, mind = mind_in(FLAT, **{"belief.prior": "uniform"})
    assert inside(mind.belief) == approx([3 / 6, 1 / 6, 1 / 6, 1 / 6])
