import pytest
from hypothesis import given
from hypothesis import strategies as st

from pce.envs.errors import InputError
from pce.envs.goals import Placed
from pce.envs.scenario import Object, Scenario
from pce.envs.state import State
from pce.envs.suites import SUITES, draw_goal


def goal_for(house, *lying, seed=0):
    """The goal drawn for objects given as (class, place), checked to be one that can be met."""
    objects = tuple(Object(i, 500 + i, kind, kind == "basket") for i, (kind, _) in enumerate(lying))
    places = tuple(place for _, place in lying)
    goal = draw_goal(house, objects, places, seed)
    Scenario("drawn", house, objects, places, goal).check()
    return goal


@given(st.integers(0, 10**6))
def test_a_goal_drawn_for_a_full_house_is_a_task_of_which_nothing_is_met(seed):
    given = SUITES["household"].scenario(seed)
    goal = draw_goal(given.house, given.objects, given.places, seed)
    scenario = Scenario("drawn", given.house, given.objects, given.places, goal)
    scenario.check()
    assert State(scenario, [0]).progress(scenario) == 0
    assert goal[0].place.furniture.kind in {"coffeetable", "dishwasher", "kitchentable", "fridge"}
    assert sum(predicate.count for predicate in goal) <= 5
    assert goal == draw_goal(given.house, given.objects, given.places, seed)


def test_seeds_give_different_goals_in_one_house():
    given = SUITES["household"].scenario(0)
    assert len({draw_goal(given.house, given.objects, given.places, s) for s in range(20)}) > 10


def test_a_task_is_recognised_under_the_houses_own_names(house_of):
    house = house_of(dining_room=["on shelf", "in Dish_Washer"])
    shelf, dishwasher = house.places[-2:]
    assert goal_for(house, *3 * [("fork", shelf)], ("gizmo", dishwasher)) == (
        Placed("fork", dishwasher, 3),
    )


def test_without_the_classes_of_a_task_any_object_goes_to_any_surface(house_of):
    house = house_of(workshop=["on lathe", "on anvil"])
    lathe, anvil = house.places[-2:]
    assert goal_for(house, ("spanner", lathe), ("basket", anvil)) == (Placed("spanner", anvil),)


def test_a_goal_is_partly_met_when_the_house_offers_no_other(house_of):
    house = house_of(workshop=["on lathe"])
    floor, lathe = house.places[-2:]
    assert goal_for(house, ("nut", lathe), ("nut", floor)) == (Placed("nut", lathe, 2),)


@pytest.mark.parametrize(
    ("pieces", "kinds"), [(["on lathe"], []), (["on lathe"], ["nut"]), ([], ["nut"])]
)
def test_a_house_with_nothing_to_bring_anywhere_is_refused(house_of, pieces, kinds):
    house = house_of(workshop=pieces)
    with pytest.raises(InputError, match="goal: none can be drawn"):
        goal_for(house, *((kind, house.places[-1]) for kind in kinds))
