"""What a learner has noted about its partners: what they held, delivered and asked for."""

from dataclasses import replace
from typing import TypeVar, cast

from pce.envs.actions import Subgoal
from pce.envs.goals import Placed, Sitting, TurnedOn
from pce.envs.house import Furniture, House, Place
from pce.envs.messages import Meet
from pce.envs.scenario import Briefing, Object
from pce.envs.sight import Body, Observation

T = TypeVar("T")

_SLACK = 5  # steps that a request or a meeting lasts beyond the longest walk


class PartnerNotes:
    def __init__(self, briefing: Briefing) -> None:
        self._roles = briefing.roles
        #: The steps after which a request or a meeting lapses.
        self.life = briefing.house.routes.diameter + _SLACK
        # By partner, each with its step.
        self.bodies: dict[int, tuple[Body, int]] = {}
        self.requests: dict[int, tuple[Subgoal, int]] = {}
        self.meetings: dict[int, Meet] = {}
        #: What partners who know the goal were seen to carry, and where they last left one.
        self.taken: dict[Object, None] = {}
        self.drop_off: Place | None = None
        self._under_way: set[Object] = set()

    def renew(self, house: House) -> None:
        self.requests = {a: (renewed(s, house), at) for a, (s, at) in self.requests.items()}
        self.meetings = {a: renewed(meet, house) for a, meet in self.meetings.items()}

    def hear_meeting(self, sender: int, meet: Meet, now: int) -> None:
        """A step in the far future must not keep the meeting alive."""
        self.meetings[sender] = replace(meet, step=min(meet.step, now + 2 * self.life))

    def see(self, observation: Observation) -> None:
        now = observation.step
        self._under_way.difference_update(observation.me.carried)
        for body in observation.partners:
            self.bodies[body.agent] = body, now
            if self._roles[body.agent].knows_goal:
                carried = [obj for obj in body.carried if not obj.carrier]
                self.taken.update(dict.fromkeys(carried))
                self._under_way.update(carried)
            else:
                self._under_way.difference_update(body.carried)
        for obj, place in observation.view.objects if self._under_way else ():
            if obj in self._under_way:
                self._under_way.remove(obj)
                self.drop_off = place
        self.requests = {a: r for a, r in self.requests.items() if now - r[1] <= self.life}
        self.meetings = {a: m for a, m in self.meetings.items() if now - m.step <= self.life}


def renewed(value: T, house: House) -> T:
    """The same thing with a grown house's records, since where a piece stood may be a guess."""
    latest: object = value
    match value:
        case Place():
            latest = house.places[value.index]
        case Furniture():
            latest = house.furniture[value.index]
        case Placed() | Meet():
            latest = replace(value, place=renewed(value.place, house))
        case TurnedOn() | Sitting():
            latest = replace(value, furniture=renewed(value.furniture, house))
        case Subgoal():
            latest = replace(value, site=renewed(value.site, house))
    return cast(T, latest)
