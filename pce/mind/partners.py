"""What an agent knows about its partners, and about what they know."""

from copy import copy
from dataclasses import dataclass, field, replace
from typing import Self

from pce.envs.actions import Subgoal
from pce.envs.goals import Predicate
from pce.envs.house import HANDS, Place, Room
from pce.envs.messages import Answer, At, Claim, Done, Heard, Intent, Message, Question, Searched
from pce.envs.scenario import Briefing, Object
from pce.envs.sight import Observation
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

    def add(self, claim: Claim) -> None:
        match claim:
            case At(obj, place):
                self.places[obj] = place
            case Answer(Question(obj, Place() as place), yes) if yes:
                self.places[obj] = place
            case Searched(site):
                self.searched.add(site)
            case Done(predicate):
                self.done.add(predicate)

    def __contains__(self, claim: Claim) -> bool:
        match claim:
            case At(obj, place):
                return self.places.get(obj) == place
            case Searched(site):
                return site in self.searched
            case Done(predicate):
                return predicate in self.done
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


class TeamKnowledge:
    """The partners, with the subgoals that they have claimed and the objects that they bring."""

    def __init__(self, briefing: Briefing, settings: BeliefSettings) -> None:
        self._briefing, diameter = briefing, briefing.house.routes.diameter
        self.partners = tuple(Partner(a) for a in range(briefing.team_size) if a != briefing.agent)
        #: The partners' claims. Of two on one subgoal, the earlier or lower-numbered holds.
        self.claimed: list[Subgoal] = []
        #: The needed objects that the partners are taken to be bringing.
        self.bringing: list[Object] = []
        #: The agent's own last claim on a subgoal, and its step.
        self.announced: tuple[Subgoal, int] | None = None
        self.claim_life = diameter + _CLAIM_SLACK
        self._patience = settings.patience * diameter
        self._gone_since: dict[Object, int] = {}

    def partner(self, agent: int) -> Partner:
        return self.partners[agent - (agent > self._briefing.agent)]

    def hear(self, heard: Heard, heeded: bool) -> None:
        sender = self.partner(heard.sender)
        sender.active = max(sender.active, heard.step)
        for claim in heard.message.claims if heeded else ():
            for partner in self.partners if heard.message.to is None else (sender,):
                partner.knows.add(claim)
            sender.surely_knows.add(claim)
            if isinstance(claim, Intent):
                sender.intent, sender.intent_step = claim.subgoal, heard.step

    def tell(self, message: Message, step: int) -> None:
        for claim in message.claims:
            if isinstance(claim, Intent):
                self.announced = claim.subgoal, step
            for partner in self.partners:
                if message.to in (None, partner.agent):
                    partner.knows.add(claim)

    def see(self, look: Observation, evidence: Evidence, own_cell: int) -> None:
        """Note where the partners in sight are. Those in the room have seen the same."""
        for body in (look.me, *look.partners):
            if body.agent == self._briefing.agent:
                continue
            partner, step = self.partner(body.agent), look.step
            if partner.last_seen != step:
                moved = partner.last_seen == step - 1 and partner.cell != body.cell
                partner.came_from = partner.cell if moved else None
            if (partner.cell, partner.holding) != (body.cell, body.carried):
                partner.active = step
            partner.saw_me_at = own_cell
            partner.cell, partner.last_seen, partner.holding = body.cell, step, body.carried
            if look.view.rooms == (self._briefing.house.room_at(body.cell),):
                for knowledge in (partner.knows, partner.surely_knows):
                    knowledge.searched.update(evidence.sites)
                    knowledge.places.update(evidence.objects)
                    knowledge.done.update(p for p, met in evidence.met.items() if met)

    def follow(self, step: int, belief: Belief, carriers: tuple[Object, ...]) -> None:
        """Keep count of what partners have taken, and let go of claims that have lapsed."""
        if not self.partners:
            return
        gone = belief.taken(_GONE)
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
            if partner.intent and (partner.intent != own or earlier):
                self.claimed.append(partner.intent)

    def forget_claims(self, liars: set[int]) -> None:
        self._gone_since = {}
        for liar in liars:
            self.partner(liar).intent = None

    def unheard(self) -> Self:
        """A copy in which none of the agent's own messages has arrived."""
        other = copy(self)
        other.partners = tuple(replace(p, knows=p.surely_knows) for p in self.partners)
        other.announced = None
        return other
