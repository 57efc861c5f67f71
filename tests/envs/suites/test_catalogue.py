import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from pce.envs.house import MAX_AGENTS
from pce.envs.suites import SUITES, usual_places
from pce.envs.suites.catalogue import OBJECT_KINDS


def chances(house, kind):
    """The chance for each class of furniture, all its pieces together."""
    totals = {}
    for place, chance in zip(house.places, usual_places(house, [kind])[0], strict=True):
        if place.furniture:
            totals[place.furniture.kind] = totals.get(place.furniture.kind, 0) + chance
    return totals


@given(st.integers(0, 10**6), st.lists(st.text(max_size=12), max_size=3))
def test_every_row_sums_to_one_and_rules_out_only_the_hands(seed, strange_kinds):
    house = SUITES["large"].scenario(seed).house
    kinds = [*OBJECT_KINDS, *strange_kinds]
    prior = usual_places(house, kinds)
    assert prior.shape == (len(kinds), len(house.places))
    assert prior.sum(axis=1) == approx(1)
    assert (prior[:, :MAX_AGENTS] == 0).all()
    assert (prior[:, MAX_AGENTS:] > 0).all()


def test_no_classes_give_no_rows(house_of):
    assert usual_places(house_of(kitchen=[]), []).shape == (0, MAX_AGENTS + 1)


def test_in_an_empty_room_everything_is_on_the_floor(house_of):
    assert usual_places(house_of(cave=[]), ["plate", "gizmo"])[:, -1] == approx([1, 1])


@pytest.mark.parametrize(
    ("kind", "likeliest"),
    [
        ("milk", "fridge"),
        ("cutleryfork", "kitchencabinet"),
        ("book", "bookshelf"),
        ("pillow", "bed"),
        ("clothesshirt", "closet"),
        ("toothbrush", "bathroomcounter"),
    ],
)
def test_things_are_likeliest_where_people_keep_them(house_of, kind, likeliest):
    house = house_of(
        kitchen=["in fridge", "in kitchencabinet", "on kitchentable"],
        bedroom=["on bed", "in closet", "on bookshelf"],
        bathroom=["on bathroomcounter"],
    )
    totals = chances(house, kind)
    assert max(totals, key=totals.get) == likeliest


def test_other_names_for_the_same_things_give_the_same_prior(house_of):
    ours = house_of(
        kitchen=["in kitchencabinet", "in stove"],
        livingroom=["on sofa", "on desk"],
        bathroom=["in bathroomcabinet"],
    )
    theirs = house_of(
        dining_room=["in kitchencabinets", "in Oven"],
        home_office=["on couch", "on oak desk"],
        Bathroom2=["in bathroom_cabinet"],
    )
    assert np.array_equal(
        usual_places(ours, ["cutleryfork", "wineglass", "apple", "remotecontrol", "towel"]),
        usual_places(theirs, ["fork", "wine_glasses", "food_apple", "Remote Control", "towels"]),
    )


def test_eight_cabinets_and_forty_odd_surfaces_do_not_drown_the_fridge(house_of):
    plain = ["in fridge", "in kitchencabinet", "on kitchentable"]
    crowded = plain + 7 * ["in kitchencabinet"] + 20 * ["on mousemat", "on rug"]
    before = chances(house_of(kitchen=plain), "pudding")
    after = chances(house_of(kitchen=crowded), "pudding")
    assert after["fridge"] > 0.85 * before["fridge"]
    assert after["mousemat"] + after["rug"] < 0.1


def test_a_plate_is_likelier_in_the_living_rooms_cabinet_than_in_the_bathrooms(house_of):
    house = house_of(livingroom=["in cabinet"], bathroom=["in cabinet"])
    living, bath = usual_places(house, ["plate"])[0, -2:]
    assert living > 2 * bath


def test_in_a_house_of_unknown_classes_furniture_is_likelier_than_the_floor(house_of):
    house = house_of(workshop=["on lathe", "in locker"])
    floor, lathe, locker = usual_places(house, ["spanner"])[0, MAX_AGENTS:]
    assert floor < min(lathe, locker)
