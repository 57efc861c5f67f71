"""The mind: all that one agent has seen and heard, and what follows from it."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from pce.envs.actions import Action, Subgoal
from pce.envs.bus import admit
from pce.envs.goals import Placed, Predicate, Sitting, TurnedOn
from pce.envs.house import HANDS, Furniture, Place, Room
from pce.envs.messages import Answer, At, Claim, Done, Heard, Intent, Message, Searched, Text
from pce.envs.scenario import Briefing, Object
from pce.envs.sight import Observation, View
from pce.mind import skills
from pce.mind.belief import NEVER, Belief
from pce.mind.facts import Fact, facts, goal
from pce.mind.gain import Prospect, prospects
from pce.mind.options import Options, Sites
from pce.mind.partners import Partner
from pce.mind.prior import prior_for
from pce.mind.remaining import Needs
from pce.mind.trust import Evidence, Trust, tells
from pce.mind.untold import reports
from pce.settings import Settings

_GONE = 0.8  # the chance of being with a partner or delivered, above which an object is taken to be
_CLAIM_SLACK = 5  # steps that a claim lasts beyond the longest walk


class Past(NamedTuple):
    """One of the agent's own actions, and why it failed if it did."""

    step: int
    action: Action
    failure: str | None = None


class Mind:
    """What a policy or a strategy may read. Only the `Agent` that owns it changes it."""

    observation: Observation

    def __init__(self, briefing: Briefing, settings: Settings) -> None:
        self.briefing = briefing
        self.belief = Belief(briefing, prior_for(briefing, settings.belief.prior), settings.belief)
        self.partners = tuple(Partner(a) for a in range(briefing.team_size) if a != briefing.agent)
        self.history: list[Past] = []
        self.dialogue: list[Heard] = []  # heard and said, in order
        self.subgoal: Subgoal | None = None  # the one that the agent is following
        self.news = True  # whether anything that bears on the goal was learnt since it last acted
        self.may_speak = False  # whether the policy may return a message now
        self.text_step = NEVER  # when free text last arrived

        self.trust = Trust(briefing, settings.belief)
        self.sites = Sites(briefing.house)
        self.carriers = tuple(obj for obj in briefing.objects if obj.carrier)
        self.looked_at: dict[Place | Room, int] = {}  # with its own eyes, and when last
        self.seen_at = {obj: 0 for obj, _ in briefing.known}
        self.seen_done: dict[Predicate, int] = {}
        self.with_partners: list[Object] = []  # needed objects that they are taken to be bringing
        self.doubted: list[Room] = []  # where to check a goal that only seems to be met
        self.announced: tuple[Subgoal, int] | None = None  # its own last claim, and its step
        self.wavered = 0  # changes of subgoal since it last learnt anything
        self._before: tuple[Subgoal | None, int] = None, 0
        self._done: dict[Predicate, tuple[bool, int]] = {}  # seen or heard, and the step of that
        self._open: set[Furniture] = set()
        self._gone_since: dict[Object, int] = {}
        self.claim_life = briefing.house.routes.diameter + _CLAIM_SLACK
        self._patience = settings.belief.patience * briefing.house.routes.diameter
        self._views: dict[int, tuple[View, list[Place | Room], dict[Object, Place]]] = {}
        self._digest: tuple[object, ...] = ()
        self._learnt = True
        self._settings = settings.belief
        self._observations: list[Observation] = []  # to think again without a liar

    # What follows from the belief. Each is worked out at most once a step.

    @property
    def unsatisfied(self) -> dict[Predicate, int]:
        """The predicates that are not known to be met, and how much each one lacks."""
        return dict(self.needs.unsatisfied)

    def options(self) -> list[Subgoal]:
        """The subgoals that could help, or else waiting."""
        return list(self.offer.subgoals)

    def cost(self, subgoal: Subgoal) -> int:
        """The steps that a subgoal takes from here: at least 1."""
        return skills.steps(self, subgoal)

    def gain(self, subgoal: Subgoal) -> float:
        """An option's expected worth, in objects picked up, less what partners will do first."""
        prospect = self.prospects.get(subgoal)
        return prospect.gain if prospect else 0.0

    def untold(self) -> list[Claim]:
        """First-hand claims about the goal that some partner lacks and the bus would pass."""
        return reports(self)

    def facts(self) -> list[Fact]:
        """What the agent knows, as sentences for a prompt, the oldest first."""
        return facts(self)

    def describe(self) -> str:
        """The goal with its progress, and the facts."""
        return "\n".join([f"Goal: {goal(self)}", *map(str, self.facts())])

    @cached_property
    def needs(self) -> Needs:
        return Needs(self)

    @cached_property
    def offer(self) -> Options:
        return Options(self)

    @cached_property
    def prospects(self) -> dict[Subgoal, Prospect]:
        return prospects(self)

    @cached_property
    def claimed(self) -> list[Subgoal]:
        """The partners' claims. Of two on one subgoal, the earlier or lower-numbered holds."""
        own, step = self.announced or (None, 0)
        return [
            partner.intent
            for partner in self.partners
            if partner.intent
            and (
                partner.intent != own
                or (partner.intent_step, partner.agent) < (step, self.briefing.agent)
            )
        ]

    def believes_closed(self, place: Place) -> bool:
        return place.door is not None and place.door not in self._open

    def believes_done(self, predicate: Predicate) -> bool:
        """Whether a predicate was last seen or said to be met."""
        return self._done.get(predicate, (False, NEVER))[0]

    def heeded(self, observation: Observation) -> list[Heard]:
        """An observation's messages, but for those of senders who were caught lying."""
        return [heard for heard in observation.messages if heard.sender not in self.trust.liars]

    # What the agent calls.

    def update(self, observation: Observation) -> None:
        """Take in one step's observation."""
        self.observation = observation
        if observation.failure and self.history:
            self.history[-1] = self.history[-1]._replace(failure=observation.failure)
        for heard in observation.messages:
            self._hear(heard)
        self.belief.update(observation)
        sight = self._see(observation)
        for look in observation.pooled:
            self._see(look)
        if self.partners:
            self._observations.append(observation)
            if self.trust.exposes(sight, observation.messages):
                self._think_again()
        self._follow_partners()
        for name in ("needs", "offer", "prospects", "claimed"):
            self.__dict__.pop(name, None)

        belief = self.belief
        places = [belief.located(obj) for obj in (*belief.needed, *self.carriers)]
        done = [self.believes_done(predicate) for predicate in self.briefing.goal]
        digest = places, done, self.with_partners, self.claimed
        typed = any(tells(c) for heard in self.heeded(observation) for c in heard.message.claims)
        self.news |= digest != self._digest or typed or bool(observation.failure)
        # Claims on subgoals teach nothing, or two agents could trade them for ever.
        self._learnt |= digest[:3] != self._digest[:3] or bool(observation.failure)
        self._digest = digest
        if not (self.doubted or self.needs.unsatisfied):  # yet the episode goes on
            rooms = dict.fromkeys(_room_of(predicate) for predicate in self.briefing.goal)
            self.doubted = [room for room in rooms if room and room not in observation.view.rooms]

    def record_message(self, message: Message) -> None:
        """Remember what the agent says, as far as the bus lets it out."""
        step = self.observation.step
        sent, _ = admit(self.briefing.channel, message)
        self.dialogue.append(Heard(self.briefing.agent, step, sent))
        for claim in sent.claims:
            if isinstance(claim, Intent):
                self.announced = claim.subgoal, step
            for partner in self.partners:
                if sent.to in (None, partner.agent):
                    partner.knows.add(claim)

    def record_action(self, action: Action) -> None:
        self.history.append(Past(self.observation.step, action))
        subgoal, searched = self._before
        learnt = self._learnt or len(self.looked_at) > searched
        self.wavered = 0 if learnt else self.wavered + (self.subgoal != subgoal)
        self._before = self.subgoal, len(self.looked_at)
        self.news = self._learnt = False

    def _partner(self, agent: int) -> Partner:
        return self.partners[agent - (agent > self.briefing.agent)]

    def _hear(self, heard: Heard) -> None:
        self.dialogue.append(heard)
        sender = self._partner(heard.sender)
        sender.active = max(sender.active, heard.step)
        if heard.sender in self.trust.liars:
            return
        for claim in heard.message.claims:
            for partner in self.partners if heard.message.to is None else (sender,):
                partner.knows.add(claim)
            sender.surely_knows.add(claim)
            self._believe(claim, heard.step)
            match claim:
                case Intent(subgoal):
                    sender.intent, sender.intent_step = subgoal, heard.step
                case Text():
                    self.text_step = self.observation.step

    def _believe(self, claim: Claim, said_at: int) -> None:
        match claim:
            case At() | Searched() | Answer():
                self.belief.hear(claim, said_at)
            case Done(predicate, confidence, step):
                when = min(step, said_at)
                if confidence > 0.5 and when > self._done.get(predicate, (False, NEVER))[1]:
                    self._done[predicate] = True, when
                    if isinstance(predicate, Placed):
                        self.belief.hear_done(predicate, confidence, when)

    def _think_again(self) -> None:
        """Go over the episode so far, as if the liars had never spoken."""
        self.belief = Belief(self.briefing, self.belief.prior, self._settings)
        self._done, self._gone_since, self.doubted, self.news = {}, {}, [], True
        for liar in self.trust.liars:
            self._partner(liar).intent = None
        for observation in self._observations:
            for heard in self.heeded(observation):
                for claim in heard.message.claims:
                    self._believe(claim, heard.step)
            self.belief.update(observation)
            for look in (observation, *observation.pooled):
                self._check_goal(look)

    def _see(self, look: Observation) -> Evidence:
        house, step, view = self.briefing.house, look.step, look.view
        known, sites, lying = self._views.get(look.me.agent, (None, [], {}))
        if known is not view:
            sites = [*view.rooms, *(place for place in view.places if place.door)]
            needed = {obj.index for obj in self.belief.needed}
            lying = {obj: place for obj, place in view.objects if obj.index in needed}
            self._views[look.me.agent] = view, sites, lying
            self._open = {piece for piece in self._open if piece.room not in view.rooms} | view.open
            self.doubted = [room for room in self.doubted if room not in view.rooms]
        bodies = {body.agent: body for body in (look.me, *look.partners)}
        in_sight = lying | {obj: HANDS[a] for a, body in bodies.items() for obj in body.carried}
        verdicts = self._check_goal(look)
        done = [predicate for predicate, met in verdicts.items() if met]
        self.looked_at.update(dict.fromkeys(sites, step))
        self.seen_at.update(dict.fromkeys(in_sight, step))
        self.seen_done.update(dict.fromkeys(done, step))
        for partner in self.partners:
            if body := bodies.get(partner.agent):
                if partner.last_seen != step:
                    moved = partner.last_seen == step - 1 and partner.cell != body.cell
                    partner.came_from = partner.cell if moved else None
                if (partner.cell, partner.holding) != (body.cell, body.carried):
                    partner.active = step
                partner.saw_me_at = self.observation.me.cell
                partner.cell, partner.last_seen, partner.holding = body.cell, step, body.carried
                if view.rooms == (house.room_at(body.cell),):
                    for knowledge in (partner.knows, partner.surely_knows):
                        knowledge.searched.update(sites)
                        knowledge.places.update(in_sight)
                        knowledge.done.update(done)
        return Evidence(in_sight, sites, tuple(bodies), verdicts)

    def _check_goal(self, look: Observation) -> dict[Predicate, bool]:
        """Note whether each of the predicates in view is met."""
        belief, rooms = self.belief, look.view.rooms
        bodies = {body.agent: body for body in (look.me, *look.partners)}
        verdicts: dict[Predicate, bool] = {}
        for predicate in self.briefing.goal:
            match predicate:
                case TurnedOn(piece) if piece.room in rooms:
                    verdicts[predicate] = piece in look.view.on
                case Sitting(agent, piece) if agent in bodies or piece.room in rooms:
                    verdicts[predicate] = agent in bodies and bodies[agent].seat == piece
                case Placed(kind, place, count) if belief.evidence_step(place) == look.step:
                    there = sum(
                        o.kind == kind and belief.located(o) == place for o in belief.needed
                    )
                    verdicts[predicate] = there >= count
        self._done.update({predicate: (met, look.step) for predicate, met in verdicts.items()})
        return verdicts

    def _follow_partners(self) -> None:
        """Keep count of what partners have taken, and let go of claims that have lapsed."""
        if not self.partners:
            return
        belief, step = self.belief, self.observation.step
        hands = [partner.agent for partner in self.partners]
        targets = {
            p.place.index for p in self.briefing.goal if isinstance(p, Placed) and p.place.room
        }
        away = belief.matrix[[obj.index for obj in belief.needed]][:, [*hands, *targets]].sum(
            axis=1
        )
        gone = [
            obj
            for obj, chance in zip(belief.needed, away.tolist(), strict=True)
            if chance > _GONE and not ((at := belief.located(obj)) and at.room)
        ]
        for obj in list(self._gone_since):
            if (at := belief.located(obj)) and at.index not in hands:
                del self._gone_since[obj]
        self.with_partners = []
        for obj in gone:
            if step - self._gone_since.setdefault(obj, step) <= self._patience:
                self.with_partners.append(obj)
            else:
                belief.lose_track(obj)
        for partner in self.partners:
            if partner.last_seen != step:
                hand = HANDS[partner.agent]
                partner.holding = tuple(
                    o for o in (*gone, *self.carriers) if belief.located(o) == hand
                )
            if step - partner.intent_step > self.claim_life:
                partner.intent = None


def _room_of(predicate: Predicate) -> Room | None:
    return predicate.place.room if isinstance(predicate, Placed) else predicate.furniture.room
