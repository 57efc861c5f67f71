"""The six skills. Each turns a subgoal into its next action, and keeps no state."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pce.envs.actions import WAIT, Action, Grab, Move, Open, PutIn, Sit, Subgoal, TurnOn, put
from pce.envs.house import Furniture, Place, Room, Site
from pce.envs.scenario import CARRIER_SIZE, HAND_COUNT, Object

if TYPE_CHECKING:
    from pce.mind.mind import Mind


def next_action(mind: Mind, subgoal: Subgoal) -> Action:
    """One step toward a subgoal. Where nothing else applies it waits, which is another look."""
    me, view = mind.observation.me, mind.observation.view
    site = approach(mind, subgoal)
    if site is None:
        return WAIT
    if mind.briefing.house.distance(me.cell, site):
        return Move(*mind.briefing.house.heading(me.cell, site))
    if isinstance(site, Place) and site.door and site.door not in view.open:
        return Open(site.door)
    match subgoal.skill, site, subgoal.object:
        case "grab", Place() as place, Object() as obj if (obj, place) in view.objects:
            return _free_a_hand(mind, place) if len(me.hands) == HAND_COUNT else Grab(obj)
        case "put" | "put_in", Place() as place, Object() as obj if obj in me.carried:
            return put(
                mind.needs.carrier if tips(mind, obj, place) and mind.needs.carrier else obj, place
            )
        case "turn_on", Furniture() as piece, _ if piece not in view.on:
            return TurnOn(piece)
        case "sit", Furniture() as piece, _ if piece != me.seat:
            return Sit(piece)
    return WAIT


def approach(mind: Mind, subgoal: Subgoal) -> Site | None:
    """Where a skill walks to. To look into an open container, it is enough to be in its room."""
    site = subgoal.site
    if subgoal.skill == "find" and isinstance(site, Place) and not mind.believes_closed(site):
        return site.room
    return site


def walk(mind: Mind, subgoal: Subgoal) -> int:
    """The moves that a skill takes."""
    site = approach(mind, subgoal)
    return mind.briefing.house.distance(mind.observation.me.cell, site) if site else 0


def steps(mind: Mind, subgoal: Subgoal) -> int:
    """The steps that a skill takes, if the house is as the agent believes."""
    me, site = mind.observation.me, approach(mind, subgoal)
    if site is None:
        return 1
    moves = mind.briefing.house.distance(me.cell, site)
    if isinstance(site, Room):
        return max(moves, 1)
    opening = isinstance(site, Place) and mind.believes_closed(site)
    making_room = subgoal.skill == "grab" and len(me.hands) == HAND_COUNT
    return moves + opening + making_room + (subgoal.skill != "find")


def has_looked(mind: Mind, subgoal: Subgoal) -> bool:
    """Whether the subgoal is a search whose site is now in view."""
    view = mind.observation.view
    return subgoal.skill == "find" and (subgoal.site in view.rooms or subgoal.site in view.places)


def tips(mind: Mind, obj: Object, place: Place) -> bool:
    """Whether delivering an object means putting the whole carrier down."""
    packed, cargo = mind.observation.me.packed, mind.needs.cargo
    return len(packed) > 1 and obj in packed and all(cargo.get(o, place) == place for o in packed)


def _free_a_hand(mind: Mind, place: Place) -> Action:
    me, needs = mind.observation.me, mind.needs
    loose = [obj for obj in me.hands if obj != needs.carrier]
    if junk := [obj for obj in loose if obj in needs.junk]:
        return put(junk[0], place)
    if needs.carrier and len(me.packed) < CARRIER_SIZE and not loose[0].carrier:
        return PutIn(loose[0], needs.carrier)
    return put((needs.junk or loose)[0], place)
