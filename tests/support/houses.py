"""Small houses and scripted players for tests."""

from dataclasses import replace

import pce
from pce.envs import Grab, Message, Move, Turn, Wait, World
from pce.envs.abilities import Abilities
from pce.envs.actions import LetGo
from pce.envs.formats import scenario_from_data
from pce.envs.goals import GoalFamily, Placed, Task
from pce.envs.house import House
from pce.envs.messages import Meet
from pce.envs.scenario import Object
from pce.envs.settings import Channel, Rules
from pce.episodes.episode import Episode
from pce.episodes.team import Team
from pce.policy.registry import registered
from pce.settings import Settings


def flat(**changes):
    """A kitchen (x 0 to 4) and a hall (x 5 to 9), 3 m deep, with a door at y 1."""
    data = {
        "version": 1,
        "plan": ["kkkkkhhhhh"] * 3,
        "rooms": ["kitchen", "hall"],
        "doors": [[[4, 1], [5, 1]]],
        "furniture": [
            {"class": "fridge", "at": [0, 0], "is": "closable"},
            {"class": "cabinet", "at": [2, 0], "is": "closable"},
            {"class": "oven", "at": [4, 0], "is": ["closable", "switch"]},
            {"class": "counter", "at": [0, 2]},
            {"class": "table", "at": [9, 0]},
            {"class": "sofa", "at": [9, 2], "is": ["surface", "seat"]},
        ],
        "objects": [
            {"class": "plate", "in": "cabinet"},
            {"class": "apple", "on": "counter", "count": 5},
            {"class": "basket", "on": "counter", "carrier": True},
        ],
        "goal": ["on(plate, table)"],
        "starts": [[1, 1], [8, 1]],
    }
    return scenario_from_data(data | changes)


class Names:
    """A scenario's records by class name: `.fridge`, `.plate`, `.in_fridge`, `.on_table`."""

    def __init__(self, scenario):
        house = scenario.house
        for record in reversed((*house.rooms, *house.furniture, *scenario.objects)):
            setattr(self, record.kind, record)
        for place in house.places:
            if place.furniture:
                setattr(self, f"{place.relation[:2]}_{place.furniture.kind}", place)
        self.apples = [obj for obj in scenario.objects if obj.kind == "apple"]


def world_of(scenario, size=2, seed=0, miss_rate=None, **channel):
    rules = Rules(miss_rate=miss_rate)
    return World(scenario, size, seed=seed, rules=rules, channel=Channel(**channel))


def act(world, *turns):
    """One step, from actions or messages for the first agents; the others wait."""
    turns = [Turn(message=t) if isinstance(t, Message) else Turn(t) for t in turns]
    return world.step(turns + [Turn()] * (world.team_size - len(turns)))


def episode_of(scenario, team, comm=None, settings=None, seed=0):
    return Episode(scenario, Team.of(team, comm, settings), seed)


def mind_in(scenario, size=1, **settings):
    """A world, and agent 0's mind after its first observation."""
    episode = episode_of(scenario, [Idle] * size, "silent", settings)
    mind = episode.agents[0].mind
    mind.update(episode.world.observations[0])
    return episode.world, mind


def without_model():
    """The registered policies that run with no model and no person."""
    policies = [(name, point) for name, point in registered("policy").items() if name != "human"]
    return [name for name, point in policies if not point.load().uses_model(Settings())]


class Idle(pce.Policy):
    comm = "silent"

    def act(self, mind):
        return Wait()


def refurnished(scenario, room):
    """The same scenario with one more cabinet in a room, which shifts every later index."""
    house = scenario.house
    old = house.furniture_in[room.index][0]
    extra = replace(old, id=9999, kind="cabinet", container=True, closable=True)
    pieces = [replace(p, index=n) for n, p in enumerate((extra, *house.furniture))]
    new = House(house.grid, house.rooms, house.doors, pieces)
    places = {(place.relation, place.id): place for place in new.places}
    return replace(
        scenario,
        house=new,
        places=tuple(places[place.relation, place.id] for place in scenario.places),
        goal=tuple(replace(p, place=places[p.place.relation, p.place.id]) for p in scenario.goal),
    )


def with_heavy(scenario):
    """The flat with a crate on the kitchen's floor, and the goal of having it in the hall."""
    kitchen, hall = map(scenario.house.floor, scenario.house.rooms)
    crate = Object(len(scenario.objects), 99, "crate", heavy=True)
    objects, places = (*scenario.objects, crate), (*scenario.places, kitchen)
    return replace(scenario, objects=objects, places=places, goal=(Placed("crate", hall),))


def uneven_flat():
    """The flat with a crate to move and a plate to fetch, for two agents who differ in every way.

    Agent 0 is in the kitchen, and is told the goal and the rooms. Agent 1 is in the hall, and is
    told the house. It is slow, has one hand and opens nothing.
    """
    plain = flat()
    heavy = with_heavy(plain)
    return replace(
        heavy,
        goal=(*plain.goal, *heavy.goal),
        briefing=("rooms", "house"),
        abilities=(Abilities(), Abilities(hands=1, opens=False, pace=2)),
        owners=((0,), (0,)),
        goals="private",
        family=GoalFamily((Task("lay", ("plate", "apple"), "on", "kitchentable"),), (1, 2), (1, 2)),
    )


def scripted(*turns):
    """A policy that takes these actions, or sends these messages, and then waits."""

    class Scripted(Idle):
        comm = "policy"

        def act(self, mind):
            step = mind.observation.step
            return turns[step] if step < len(turns) else Wait()

    return Scripted


def lifting():
    """An episode in which agent 0 holds on to the crate, agent 1 lifts it, and then lets go."""
    scenario = with_heavy(flat(starts=[[2, 1], [2, 1]], max_steps=6))
    crate, floor = scenario.objects[-1], scenario.places[-1]
    first = scripted(Message([Meet(crate, floor, 2)]), Grab(crate), Wait(), Move(1, 0))
    second = scripted(Wait(), Wait(), Grab(crate), Wait(), LetGo())
    return pce.run_episode(scenario=scenario, team=[first, second])
