"""Loads for two: which heavy object to go to, so that a partner comes to the same one.

Agents who cannot talk keep a convention. They do the light work first, and then take the heavy
objects in the order of the goal. A partner who holds on to one, or has asked to meet at one, is
helped first, and of two such objects the one with the lower id. Whoever has waited too long walks
through the house once to look for the others.
"""

from pce.envs.actions import Subgoal
from pce.envs.goals import Placed
from pce.envs.house import Place
from pce.envs.scenario import Object
from pce.mind.knowledge import Knowledge
from pce.mind.partners import Partner
from pce.mind.remaining import Remaining

LIFT = 1.5  # the worth of lifting, in light objects picked up
CALL = 6.0  # and of doing so with a partner who waits
_LOOKING = 0.5  # of each room on a walk to find the partners


def lifts(known: Knowledge, left: Remaining) -> dict[Subgoal, float]:
    """The options that lead to a lift, with their worth."""
    me, team = known.observation.me, known.team
    if left.cargo or not (known.briefing.role.abilities.hands and known.belief.can_lift):
        return {}
    house, looked = known.briefing.house, known.house.looked_at
    tour = [r for r in house.rooms if team.gave_up and looked.get(r, 0) < team.gave_up]
    lying = {obj: at for obj, at in left.lying.items() if obj.heavy and obj.kind in left.wanted}
    calls = {
        obj: at
        for obj, at in team.calls.items()
        if team.committed(obj) < 2 and obj not in left.settled
    }
    if calls and not tour and (own := me.grip or team.own_call) in lying and own:
        calls[own] = lying[own]
    if calls:
        first = min(calls, key=lambda obj: obj.id)
        return {Subgoal("grab", calls[first], first): CALL}
    if tour:
        return {Subgoal("find", room): _LOOKING for room in tour}

    lying = {obj: at for obj, at in lying.items() if team.committed(obj) < 2}
    if shared := _known_to_both(known, lying):
        best = min(shared, key=lambda obj: (shared[obj], obj.id))
        return {
            Subgoal("grab", lying[best], best): LIFT
            * _steps_alone(known, lying[best])
            / shared[best]
        }
    if not left.only_heavy and me.grip is None:
        return {}
    if not any(team.in_touch(partner) for partner in team.partners):
        kinds = (p.kind for p in left.unsatisfied if isinstance(p, Placed))
        first_kind = next((kind for kind in kinds if kind in left.wanted), None)
        lying = {obj: at for obj, at in lying.items() if obj.kind == first_kind or obj == me.grip}
        lying = {obj: lying[obj] for obj in sorted(lying, key=lambda obj: obj.id)[:1]}
    return {Subgoal("grab", place, obj): LIFT for obj, place in lying.items()}


def _known_to_both(known: Knowledge, lying: dict[Object, Place]) -> dict[Object, int]:
    """The loads that a free partner in sight knows of too, with the steps until both have hold."""
    steps: dict[Object, int] = {}
    for partner in known.partners:
        free = partner.role.abilities.hands and not (partner.holding or partner.grip)
        in_sight = partner.last_seen == known.observation.step
        for obj, place in lying.items():
            if free and in_sight and _knows(known, partner, obj):
                both = _steps_together(known, partner, place)
                steps[obj] = min(both, steps.get(obj, both))
    return steps


def _knows(known: Knowledge, partner: Partner, obj: Object) -> bool:
    pooled = any(look.me.agent == partner.agent for look in known.observation.pooled)
    return pooled or partner.knows.places.get(obj) == known.belief.located(obj)


def _steps_alone(known: Knowledge, place: Place) -> int:
    """The steps until the agent has hold of an object at a place."""
    walk = known.briefing.house.distance(known.observation.me.cell, place)
    return walk * known.briefing.role.abilities.pace + 1


def _steps_together(known: Knowledge, partner: Partner, place: Place) -> int:
    """The steps until both have hold of an object at a place."""
    walk = known.briefing.house.distance(partner.cell or 0, place) * partner.role.abilities.pace
    return max(_steps_alone(known, place), walk + 1)
