"""All that one agent has seen and heard, sorted by what it is about."""

from typing import NamedTuple

from pce.envs.actions import Action, Subgoal
from pce.envs.bus import admit
from pce.envs.chart import pieces_in
from pce.envs.goals import Placed
from pce.envs.house import HANDS, Place, Room
from pce.envs.messages import (
    Answer,
    At,
    Done,
    GoalAnswer,
    Heard,
    Intent,
    Meet,
    Message,
    Need,
    Searched,
    Text,
)
from pce.envs.scenario import Briefing, Object
from pce.envs.sight import Observation, View
from pce.envs.sites import sites_in
from pce.mind.belief import NEVER, Belief
from pce.mind.goal import GoalKnowledge
from pce.mind.goal_belief import GoalBelief
from pce.mind.house import HouseKnowledge
from pce.mind.partners import Partner, TeamKnowledge
from pce.mind.prior import Prior, prior_for
from pce.mind.trust import Evidence, Trust, tells
from pce.settings import Settings


class Past(NamedTuple):
    """One of the agent's own actions, and why it failed if it did."""

    step: int
    action: Action
    failure: str | None = None


class Knowledge:
    """The house, the objects (`belief`), the goal and the partners (`team`), as one agent knows."""

    observation: Observation

    def __init__(self, briefing: Briefing, settings: Settings) -> None:
        self.briefing = briefing
        self.house = HouseKnowledge(briefing.house)
        self.belief = Belief(briefing, prior_for(briefing, settings.belief.prior), settings.belief)
        self.goal = GoalKnowledge(briefing)
        self.team = TeamKnowledge(briefing, settings.belief)
        self.trust = Trust(briefing, settings.belief)
        self.carriers = tuple(obj for obj in briefing.objects if obj.carrier)
        self.seen_at = {obj: 0 for obj, _ in briefing.known}  # with its own eyes, and when last

        self.history: list[Past] = []
        self.dialogue: list[Heard] = []  # heard and said, in order
        self.subgoal: Subgoal | None = None  # the one that the agent is following
        self.news = True  # whether anything that bears on the goal was learnt since it last acted
        self.text_step = NEVER  # when free text last arrived
        self.wavered = 0  # changes of subgoal since it last learnt anything
        self._before: tuple[Subgoal | None, int] = None, 0
        self._views: dict[int, tuple[View, dict[Place | Room, None], dict[Object, Place]]] = {}
        self._digest: tuple[object, ...] = ()
        self._learnt = True
        self._settings = settings.belief
        self._prior: Prior | None = None
        self._observations: list[Observation] = []  # to think again without a liar

    @property
    def partners(self) -> tuple[Partner, ...]:
        return self.team.partners

    def is_barred(self, place: Place) -> bool:
        """Whether a place is behind a closed door that this agent cannot open."""
        door = place.door
        return bool(
            door and self.house.is_closed(place) and not self.briefing.role.abilities.can_open(door)
        )

    def heeded(self, observation: Observation) -> list[Heard]:
        """An observation's messages, but for those of senders who were caught lying."""
        return [heard for heard in observation.messages if heard.sender not in self.trust.liars]

    def update(self, observation: Observation) -> None:
        """Take in one step's observation."""
        self.observation = observation
        if observation.briefing:
            self.learn_house(observation.briefing)
        if observation.failure and self.history:
            self.history[-1] = self.history[-1]._replace(failure=observation.failure)
        for heard in observation.messages:
            self.dialogue.append(heard)
            heeded = heard.sender not in self.trust.liars
            self.team.hear(heard, heeded)
            if heeded and any(isinstance(claim, Text) for claim in heard.message.claims):
                self.text_step = observation.step
        self._update_belief(observation)
        evidence = self._see(observation)
        for look in observation.pooled:
            self._see(look)
        if self.partners:
            self._observations.append(observation)
            self.trust.check_briefing(self.briefing, evidence, observation.messages)
            if self.trust.exposes(evidence, observation.messages):
                self._think_again()
        self.team.follow(observation, self.belief, self.carriers)
        self._note_news(observation)

    def record_message(self, message: Message) -> None:
        """Remember what the agent says, as far as the bus lets it out."""
        sent, _ = admit(self.briefing.channel, message)
        self.dialogue.append(Heard(self.briefing.agent, self.observation.step, sent))
        self.team.tell(sent, self.observation.step)

    def record_action(self, action: Action) -> None:
        self.history.append(Past(self.observation.step, action))
        subgoal, searched = self._before
        learnt = self._learnt or len(self.house.looked_at) > searched
        self.wavered = 0 if learnt else self.wavered + (self.subgoal != subgoal)
        self._before = self.subgoal, len(self.house.looked_at)
        self.news = self._learnt = False

    def learn_house(self, briefing: Briefing) -> None:
        if briefing.house is not self.briefing.house:
            self.house.grow(briefing.house)
            self.team.redraw(briefing.house)
            if self.subgoal and any(
                piece in self.briefing.unplaced - briefing.unplaced
                for piece in pieces_in(self.subgoal)
            ):
                self.subgoal = None  # its site was a guess, which has changed
        self.briefing = briefing
        self.carriers = tuple(obj for obj in briefing.objects if obj.carrier)
        self.goal.update(briefing)
        self._follow_goal()

    def _learn_goal(self, observation: Observation, guess: GoalBelief) -> None:
        for heard in self.heeded(observation):
            for claim in heard.message.claims:
                match claim:
                    case Need(predicate, total):
                        self.goal.hear_need(predicate, total)
                    case Done(predicate):
                        self.goal.hear_need(predicate)
                    case GoalAnswer():
                        guess.hear(claim)
                    case At(obj) | Intent(Subgoal(object=Object() as obj)):
                        if self.briefing.roles[heard.sender].knows_goal:
                            guess.mention(obj.kind)
        if observation is self.observation:
            for look in (observation, *observation.pooled):
                guess.see(look)
        if self.goal.update(self.briefing):
            self._follow_goal()

    def _follow_goal(self) -> None:
        """The goal or the house has changed, and with them the objects that matter."""
        if self.briefing.role.briefing == "rooms":
            self._prior = self._prior or Prior(self._settings.prior)
            self.belief.grow(self.briefing, self.goal.predicates, self._prior)
        self.belief.follow(self.goal.predicates, self.goal.stated)
        self.trust.follow(self.goal.stated)
        self._views = {}

    def _update_belief(self, observation: Observation) -> None:
        """First what is heard, and then what is seen, which wins."""
        if self.goal.belief and not self.goal.complete:
            self._learn_goal(observation, self.goal.belief)
        for heard in self.heeded(observation):
            for claim in heard.message.claims:
                match claim:
                    case At() | Searched() | Answer():
                        self.belief.hear(claim, heard.step)
                        self._infer_open(claim)
                    case Meet(obj, place):
                        self.belief.hear(At(obj, place, 1.0, heard.step), heard.step)
                    case Done(predicate, confidence, step):
                        when = min(step, heard.step)
                        believed = self.goal.hear_done(predicate, confidence, when)
                        if believed and isinstance(predicate, Placed):
                            self.belief.hear_done(predicate, confidence, when)
        self.belief.update(observation)

    def _infer_open(self, claim: At | Searched | Answer) -> None:
        """Only an agent who cannot open a container needs to guess that it is open."""
        site = claim.place if isinstance(claim, At) else getattr(claim, "site", None)
        if isinstance(site, Place) and site.door and self.is_barred(site):
            self.house.hear_of_inside(site.door, claim.step)

    def _think_again(self) -> None:
        """Go over the episode so far, as if the liars had never spoken."""
        prior = self.belief.prior[: len(self.briefing.objects)]
        self.belief = Belief(self.briefing, prior, self._settings)
        self.goal.forget_claims()
        self.goal.update(self.briefing)
        self._follow_goal()
        self.team.forget_claims(self.trust.liars)
        self.news = True
        for observation in self._observations:
            self._update_belief(observation)
            for look in (observation, *observation.pooled):
                self.goal.check(look, self.belief)

    def _see(self, look: Observation) -> Evidence:
        step, view = look.step, look.view
        before, sites, lying = self._views.get(look.me.agent, (None, {}, {}))
        if before is not view:
            sites, needed = dict.fromkeys(sites_in(view)), {obj.index for obj in self.belief.needed}
            lying = {obj: place for obj, place in view.objects if obj.index in needed}
            self._views[look.me.agent] = view, sites, lying
            self.house.see(view)
            self.goal.doubted = [room for room in self.goal.doubted if room not in view.rooms]
        in_sight, agents = lying.copy(), []
        for body in (look.me, *look.partners):
            agents.append(body.agent)
            for obj in body.carried:
                in_sight[obj] = HANDS[body.agent]
        verdicts = self.goal.check(look, self.belief)
        evidence = Evidence(in_sight, sites, tuple(agents), verdicts)
        self.house.looked_at.update(dict.fromkeys(sites, step))
        self.seen_at.update(dict.fromkeys(in_sight, step))
        if not self.goal.complete:  # it may turn out later that other classes matter
            self.seen_at.update({obj: step for obj, _ in view.objects})
        for predicate, met in verdicts.items():
            if met:
                self.goal.seen_done[predicate] = step
        self.team.see(look, evidence, self.observation.me.cell)
        return evidence

    def _note_news(self, observation: Observation) -> None:
        goal, team = self.goal, self.team
        places = [*map(self.belief.located, self.belief.needed + self.carriers)]
        done = [*map(goal.is_done, goal.predicates)]
        learnt = places, done, team.bringing, goal.predicates, observation.me.grip
        digest = learnt, team.claimed, team.calls, team.gave_up
        self.news |= digest != self._digest or bool(observation.failure)
        for heard in self.heeded(observation):
            self.news |= any(map(tells, heard.message.claims))
        # Claims on subgoals teach nothing, or two agents could trade them for ever.
        self._learnt |= digest[:1] != self._digest[:1] or bool(observation.failure)
        self._digest = digest
