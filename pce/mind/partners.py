"""What an agent knows about its partners, and about what they know."""

from collections.abc import Hashable
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Self

from pce.envs.actions import Subgoal
from pce.envs.goals import Predicate
from pce.envs.house import HANDS, Furniture, House, Place, Room
from pce.envs.messages import (
    Answer,
    At,
    Claim,
    Done,
    Furnished,
    GoalAnswer,
    Heard,
    Intent,
    Meet,
    Message,
    Need,
    Question,
    Request,
    Searched,
    gist,
)
from pce.envs.scenario import Briefing, Object, Role
from pce.envs.sight import Body, Observation
from pce.mind.belief import Belief
from pce.mind.trust import Evidence
from pce.settings import BeliefSettings

_GONE = 0.8  # the chance of being with a partner or delivered, above which an object is taken to be
_CLAIM_SLACK = 5  # steps that a claim lasts beyond the longest walk


@dataclass(slots=True)
class PartnerKnowledge:
    """What a partner was told, has said, or was seen to see."""

    places: dict[Object, Place] = field(default_factory=dict)
    searched: set[Place | Room] = field(default_factory=set)
    done: set[Predicate] = field(default_factory=set)
    needs: set[str] = field(default_factory=set)  # predicates, by their text
    furnished: set[Room] = field(default_factory=set)

    def add(self, claim: Claim) -> None:
        match claim:
            case At(obj, place) | Meet(obj, place):
                self.places[obj] = place
            case Answer(Question(obj, Place() as place), yes) if yes:
                self.places[obj] = place
            case Searched(site):
                self.searched.add(site)
            case Done(predicate):
                self.done.add(predicate)
            case Need(predicate):
                self.needs.add(str(predicate))
            case Furnished(room):
                self.furnished.add(room)

    def __contains__(self, claim: Claim) -> bool:
        match claim:
            case At(obj, place):
                return self.places.get(obj) == place
            case Searched(site):
                return site in self.searched
            case Done(predicate):
                return predicate in self.done
            case Need(predicate):
                return str(predicate) in self.needs
            case Furnished(room):
                return room in self.furnished
        return False


@dataclass(slots=True)
class Partner:
    """One partner, as far as it is known."""

    agent: int
    cell: int | None = None  # where it was last seen
    last_seen: int | None = None  # and in which step
    came_from: int | None = None  # its cell one step before that, if it was seen to move
    saw_me_at: int | None = None  # where this agent itself stood then
    active: int = 0  # the last step in which it was heard, or seen to have moved or handled things
    holding: tuple[Object, ...] = ()  # as last seen or said
    intent: Subgoal | None = None  # the subgoal that it has claimed, until the claim lapses
    intent_step: int = 0
    knows: PartnerKnowledge = field(default_factory=PartnerKnowledge)  # if no message was lost
    #: What it said, or was seen to see.
    surely_knows: PartnerKnowledge = field(default_factory=PartnerKnowledge)
    role: Role = Role()  # noqa: RUF009 (a tuple)
    grip: Object | None = None  # the heavy object that it was last seen to have hold of
    meeting: Meet | None = None  # its call to a heavy object, until the call lapses
    request: Subgoal | None = None  # what it has asked for, until the request lapses
    request_step: int = 0
    talked: bool = False  # whether a message has passed between the two, either way


class TeamKnowledge:
    """The partners, with the subgoals that they have claimed and the objects that they bring."""

    def __init__(self, briefing: Briefing, settings: BeliefSettings) -> None:
        self._briefing, diameter = briefing, briefing.house.routes.diameter
        self.partners = tuple(
            Partner(agent, role=briefing.roles[agent])
            for agent in range(briefing.team_size)
            if agent != briefing.agent
        )
        abilities = [partner.role.abilities for partner in self.partners]
        #: Whether some partner cannot open every container, and whether one has no hands.
        self.needs_opening = any(own.opens is not True for own in abilities)
        self.has_scout = not all(own.hands for own in abilities)
        #: The partners' claims. Of two on one subgoal, the earlier or lower-numbered holds.
        self.claimed: list[Subgoal] = []
        #: The needed objects that the partners are taken to be bringing.
        self.bringing: list[Object] = []
        #: The agent's own last claim on a subgoal, and its step.
        self.announced: tuple[Subgoal, int] | None = None
        #: The heavy objects at which partners wait, or have asked to meet.
        self.calls: dict[Object, Place] = {}
        #: The agent's own requests and calls that have not lapsed, by their gist, with their steps.
        self.appeals: dict[Hashable, int] = {}
        self.own_call: Object | None = None
        #: The step in which it last gave up waiting at a heavy object.
        self.gave_up = 0
        self._pooled: set[int] = set()
        self._holding: tuple[Body | None, int] = None, 0  # its own body, and since when it is so
        self.claim_life = diameter + _CLAIM_SLACK
        self._patience = settings.patience * diameter
        self._gone_since: dict[Object, int] = {}

    def partner(self, agent: int) -> Partner:
        return self.partners[agent - (agent > self._briefing.agent)]

    def in_touch(self, partner: Partner) -> bool:
        """Whether the two can count on learning what the other finds."""
        return partner.talked or partner.agent in self._pooled

    def committed(self, load: Object) -> int:
        """How many partners have hold of a heavy object, or are on their way to it."""
        return sum(load_of(partner) == load for partner in self.partners)

    def hear(self, heard: Heard, heeded: bool) -> None:
        sender = self.partner(heard.sender)
        sender.active = max(sender.active, heard.step)
        sender.talked |= heeded
        for claim in heard.message.claims if heeded else ():
            for partner in self.partners if heard.message.to is None else (sender,):
                partner.knows.add(claim)
            sender.surely_knows.add(claim)
            match claim:
                case Intent(subgoal):
                    sender.intent, sender.intent_step = subgoal, heard.step
                    if sender.meeting and sender.meeting.object != subgoal.object:
                        sender.meeting = None
                case Request(subgoal):
                    sender.request, sender.request_step = subgoal, heard.step
                case Meet(step=step):  # a step in the far future must not keep the agent waiting
                    sender.meeting = replace(
                        claim, step=min(step, heard.step + 2 * self.claim_life)
                    )

    def redraw(self, house: House) -> None:
        """A request may name a piece whose place was a guess, which has changed since."""
        for partner in self.partners:
            if (request := partner.request) and isinstance(site := request.site, Place | Furniture):
                records = house.places if isinstance(site, Place) else house.furniture
                partner.request = replace(request, site=records[site.index])

    def tell(self, message: Message, step: int) -> None:
        for claim in message.claims:
            if isinstance(claim, Intent):
                self.announced = claim.subgoal, step
            elif isinstance(claim, Request | Meet):
                self.appeals[gist(claim)] = max(step, getattr(claim, "step", 0))
                self.own_call = claim.object if isinstance(claim, Meet) else self.own_call
            for partner in self.partners:
                if message.to in (None, partner.agent):
                    partner.knows.add(claim)
                    partner.talked = True
                    if isinstance(claim, GoalAnswer) and len(claim.question.kinds) in (1, 2):
                        told = (p for p in self._briefing.goal if claim.question.is_met_by([p]))
                        partner.knows.needs.update(map(str, told))

    def see(self, look: Observation, evidence: Evidence, own_cell: int) -> None:
        """Note where the partners in sight are. Those in the room have seen the same."""
        if look.me.agent != self._briefing.agent:
            self._pooled.add(look.me.agent)
        for partner in self.partners:
            if partner.grip and self._briefing.house.room_at(partner.cell or 0) in look.view.rooms:
                partner.grip = None
        for body in (look.me, *look.partners):
            if body.agent == self._briefing.agent:
                continue
            partner, step = self.partner(body.agent), look.step
            if partner.last_seen != step:
                moved = partner.last_seen == step - 1 and partner.cell != body.cell
                slow = partner.came_from if body.stride else None
                partner.came_from = partner.cell if moved else slow
            if (partner.cell, partner.holding) != (body.cell, body.carried) or body.grip:
                partner.active = step
            partner.saw_me_at, partner.grip = own_cell, body.grip
            partner.cell, partner.last_seen, partner.holding = body.cell, step, body.carried
            if look.view.rooms == (self._briefing.house.room_at(body.cell),):
                done = [predicate for predicate, met in evidence.met.items() if met]
                for knowledge in (partner.knows, partner.surely_knows):
                    knowledge.searched.update(evidence.sites)
                    knowledge.furnished.update(look.view.rooms)
                    knowledge.places.update(evidence.objects)
                    knowledge.done.update(done)

    def follow(self, seen: Observation, belief: Belief, carriers: tuple[Object, ...]) -> None:
        """Keep count of what partners have taken, and let go of claims that have lapsed."""
        if not self.partners:
            return
        step, gone = seen.step, belief.taken(_GONE)
        for obj in list(self._gone_since):
            if (at := belief.located(obj)) and (at.room or at.id == self._briefing.agent):
                del self._gone_since[obj]
        self.bringing = []
        for obj in gone:
            if step - self._gone_since.setdefault(obj, step) <= self._patience:
                self.bringing.append(obj)
            else:
                belief.lose_track(obj)
        own, own_step = self.announced or (None, 0)
        self.claimed = []
        for partner in self.partners:
            if partner.last_seen != step:
                hand = HANDS[partner.agent]
                partner.holding = tuple(o for o in (*gone, *carriers) if belief.located(o) == hand)
            if step - partner.intent_step > self.claim_life:
                partner.intent = None
            earlier = (partner.intent_step, partner.agent) < (own_step, self._briefing.agent)
            if (
                partner.intent
                and (partner.intent != own or earlier)
                and not _is_lift(partner.intent)
            ):
                self.claimed.append(partner.intent)
        self._follow_appeals(seen, belief)

    def _follow_appeals(self, seen: Observation, belief: Belief) -> None:
        step, life = seen.step, self.claim_life
        self.calls = {}
        for partner in self.partners:
            if partner.request and step - partner.request_step > life:
                partner.request = None
            if partner.meeting and step - partner.meeting.step > life:
                partner.meeting = None
            if (meeting := partner.meeting) and belief.located(meeting.object) != meeting.place:
                partner.meeting = None
            lift = partner.intent if partner.intent and _is_lift(partner.intent) else None
            if lift and lift.object and belief.located(lift.object) != lift.site:
                partner.intent = None
            if (load := load_of(partner)) and (place := belief.located(load)) and place.room:
                self.calls[load] = place
        if self.appeals:
            self.appeals = {said: at for said, at in self.appeals.items() if step - at <= life}
            self.own_call = self.own_call if self.appeals else None
        if self.own_call and not ((place := belief.located(self.own_call)) and place.room):
            self.own_call = None
        if not seen.me.grip or seen.me != self._holding[0]:
            self._holding = seen.me, step
        # Of two who wait at different objects, the one with the higher number gives up first.
        elif step - self._holding[1] > self._patience * (self._briefing.team_size - seen.me.agent):
            self.gave_up, self._holding = step, (None, step)

    def forget_claims(self, liars: set[int]) -> None:
        self._gone_since = {}
        for liar in liars:
            partner = self.partner(liar)
            partner.intent = partner.request = partner.meeting = None

    def unheard(self) -> Self:
        """A copy in which none of the agent's own messages has arrived."""
        other = copy(self)
        other.partners = tuple(replace(p, knows=p.surely_knows) for p in self.partners)
        other.announced = None
        return other


def _is_lift(subgoal: Subgoal) -> bool:
    return subgoal.skill == "grab" and subgoal.object is not None and subgoal.object.heavy


def load_of(partner: Partner) -> Object | None:
    """The heavy object that a partner has hold of, or has said that it is going to."""
    if partner.grip:
        return partner.grip
    if partner.meeting:
        return partner.meeting.object
    return partner.intent.object if partner.intent and _is_lift(partner.intent) else None
