"""An agent who is told only the rooms."""

from dataclasses import replace

import numpy as np
import pytest
from houses import Names, act, episode_of, flat, mind_in

from pce.envs import SUITES, At, Furnished, Grab, Message, Move, Need, Searched, Wait, World

ROOMS = {"rules.briefing": "rooms"}


def kinds(records):
    return sorted(record.kind for record in records)


def test_it_is_told_the_rooms_and_the_targets_name_and_no_more():
    scenario = flat()
    briefing = World(scenario, settings=ROOMS).briefing(0)
    [table] = briefing.house.furniture
    assert (table.kind, table.id) == ("table", Names(scenario).table.id)
    assert briefing.unplaced == {table} and briefing.objects == ()
    assert briefing.unseen == set(scenario.house.rooms)


def test_edge_belief_gains_containers_as_they_are_found():
    world, mind = mind_in(flat(starts=[[5, 1]], goal=["on(apple, table)"]), **ROOMS)
    assert kinds(mind.briefing.house.furniture) == ["sofa", "table"] and not mind.belief.edge_belief
    [stand_in] = mind.belief.needed
    assert mind.belief.probability(stand_in, mind.briefing.house.rooms[0]) == 1
    mind.update(act(world, Move(-1, 0))[0])
    the = Names(world.scenario)
    assert mind.belief.edge_belief[the.apple.id]["INSIDE"][0] == [
        None,
        the.fridge.id,
        the.cabinet.id,
        the.oven.id,
    ]
    assert {obj.id for obj in mind.belief.needed} == {apple.id for apple in the.apples}


def test_a_room_s_chance_is_shared_out_among_its_containers():
    world, mind = mind_in(flat(starts=[[5, 1]]), **ROOMS)
    mind.update(act(world, Move(-1, 0))[0])
    [plate] = mind.belief.needed
    chances = {
        p.furniture.kind: mind.belief.probability(plate, p)
        for p in mind.briefing.house.places
        if p.door
    }
    assert sum(chances.values()) == pytest.approx(1) and max(chances, key=chances.get) == "cabinet"


def test_a_claim_about_furniture_is_as_good_as_entering():
    scenario = replace(flat(), briefing=("rooms",), starts=flat().starts[::-1])
    world, mind = mind_in(scenario, 2)
    the, kitchen = Names(scenario), scenario.house.rooms[0]
    told = [
        Furnished(kitchen, tuple(scenario.house.furniture_in[0])),
        Searched(the.in_fridge, 1.0, 0),
    ]
    mind.update(act(world, Wait(), Message(told))[0])
    assert not mind.briefing.unseen
    searches = {
        o.site.furniture.kind: mind.gain(o) for o in mind.options() if getattr(o.site, "door", None)
    }
    assert searches["cabinet"] > searches["oven"] > 5 * searches["fridge"]


def test_naming_a_target_tells_its_place_only_if_the_sender_knows_it():
    for start, unplaced in (([1, 1], 1), ([8, 1], 0)):
        world = World(replace(flat(starts=[[1, 1], start]), briefing=("rooms", "rooms")))
        need = Need(world.observations[1].briefing.goal[0])
        briefing = act(world, Wait(), Message([need]))[0].briefing or world._latest[0]
        assert len(briefing.unplaced) == unplaced


def test_an_object_that_it_has_not_learnt_of_does_not_exist_for_it():
    scenario = flat(starts=[[5, 1], [1, 1]])
    world, the = World(scenario, settings=ROOMS), Names(scenario)
    assert act(world, Grab(the.apple))[0].failure == "there is no such object"
    seen = world.observations[1]
    heard = act(world, Wait(), Message([At(*seen.view.objects[0], 1.0, 1)]))[0]
    assert [obj.id for obj in heard.briefing.objects] == [the.apple.id]


@pytest.mark.parametrize("prior", ["commonsense", "uniform"])
@pytest.mark.parametrize("seed", range(2))
def test_every_row_stays_a_distribution_and_records_keep_their_indexes(seed, prior):
    episode = episode_of(
        SUITES["unknown"].scenario(seed), "greedy,greedy", "always", {"belief.prior": prior}
    )
    mind, before = episode.agents[0].mind, []
    while not episode.over:
        episode.step()
        assert np.allclose(mind.belief.matrix.sum(axis=1), 1) and mind.belief.matrix.min() >= 0
        ids = [piece.id for piece in mind.briefing.house.furniture]
        assert ids[: len(before)] == before
        before = ids
    assert episode.world.success
