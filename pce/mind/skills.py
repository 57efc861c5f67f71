"""The six skills. Each turns a subgoal into its next action, and keeps no state."""

from pce.envs.actions import WAIT, Action, Grab, LetGo, Move, Open, PutIn, Sit, Subgoal, TurnOn, put
from pce.envs.house import Furniture, Place, Room, Site
from pce.envs.scenario import CARRIER_SIZE, Object
from pce.mind.knowledge import Knowledge
from pce.mind.remaining import Remaining


def next_action(known: Knowledge, left: Remaining, subgoal: Subgoal) -> Action:
    """One step toward a subgoal. Where nothing else applies it waits, which is another look."""
    me, view = known.observation.me, known.observation.view
    site = approach(known, subgoal)
    if site is None:
        return WAIT
    going_along = any(me.grip in body.hands for body in known.observation.partners)
    if going_along and (subgoal.skill != "find" or walk(known, subgoal) or isinstance(site, Room)):
        return WAIT if subgoal.object == me.grip else LetGo()
    if known.briefing.house.distance(me.cell, site):
        return Move(*known.briefing.house.heading(me.cell, site))
    if isinstance(site, Place) and site.door and site.door not in view.open:
        return WAIT if known.is_barred(site) else Open(site.door)
    match subgoal.skill, site, subgoal.object:
        case "grab", Place() as place, Object() as obj if (obj, place) in view.objects:
            if obj == me.grip or not known.briefing.role.abilities.hands:
                return WAIT
            return _free_a_hand(known, left, place) if _in_the_way(known, obj) else Grab(obj)
        case "put" | "put_in", Place() as place, Object() as obj if obj in me.carried:
            return put(
                left.carrier if tips(known, left, obj, place) and left.carrier else obj, place
            )
        case "turn_on", Furniture() as piece, _ if piece not in view.on:
            return TurnOn(piece)
        case "sit", Furniture() as piece, _ if piece != me.seat:
            return Sit(piece)
    return WAIT


def approach(known: Knowledge, subgoal: Subgoal) -> Site | None:
    """Where a skill walks to. To look into an open container, it is enough to be in its room."""
    site = subgoal.site
    if subgoal.skill == "find" and isinstance(site, Place) and not known.house.is_closed(site):
        return site.room
    return site


def walk(known: Knowledge, subgoal: Subgoal) -> int:
    """The moves that a skill takes."""
    site = approach(known, subgoal)
    return known.briefing.house.distance(known.observation.me.cell, site) if site else 0


def steps(known: Knowledge, subgoal: Subgoal) -> int:
    """The steps that a skill takes, if the house is as the agent believes."""
    me, site = known.observation.me, approach(known, subgoal)
    if site is None:
        return 1
    moves = known.briefing.house.distance(me.cell, site)
    moves = moves and max(moves * known.briefing.role.abilities.pace - me.stride, 1)
    if isinstance(site, Room):
        return max(moves, 1)
    if subgoal.skill == "find":  # of a place that is closed, or it would approach the room
        return moves + isinstance(site, Place)
    opening = isinstance(site, Place) and known.house.is_closed(site)
    making_room = _in_the_way(known, subgoal.object) if subgoal.skill == "grab" else 0
    return moves + opening + making_room + 1


def has_looked(known: Knowledge, subgoal: Subgoal) -> bool:
    """Whether the subgoal is a search whose site is now in view."""
    view = known.observation.view
    return subgoal.skill == "find" and (subgoal.site in view.rooms or subgoal.site in view.places)


def tips(known: Knowledge, left: Remaining, obj: Object, place: Place) -> bool:
    """Whether delivering an object means putting the whole carrier down."""
    packed, cargo = known.observation.me.packed, left.cargo
    return len(packed) > 1 and obj in packed and all(cargo.get(o, place) == place for o in packed)


def _in_the_way(known: Knowledge, obj: Object | None) -> int:
    """How many hands the agent must free before it can grab an object."""
    held = len(known.observation.me.hands)
    return held if obj and obj.heavy else int(0 < known.briefing.role.abilities.hands <= held)


def _free_a_hand(known: Knowledge, left: Remaining, place: Place) -> Action:
    me = known.observation.me
    loose = [obj for obj in me.hands if obj != left.carrier]
    if not loose or (known.subgoal and known.subgoal.object and known.subgoal.object.heavy):
        return put(me.hands[0], place)
    if junk := [obj for obj in loose if obj in left.junk]:
        return put(junk[0], place)
    if left.carrier and len(me.packed) < CARRIER_SIZE and not loose[0].carrier:
        return PutIn(loose[0], left.carrier)
    return put((left.junk or loose)[0], place)
