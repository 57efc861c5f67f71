"""What an agent knows of the goal: its predicates, stated or guessed, and which are met."""

from dataclasses import replace

import numpy as np

from pce.envs.goals import Placed, Predicate, named_agent, room_of_predicate
from pce.envs.house import Place, Room
from pce.envs.scenario import Briefing, Object
from pce.envs.sight import Observation, shows_met
from pce.mind.belief import NEVER, Belief
from pce.mind.goal_belief import GoalBelief

WORTH_TRYING = 0.08  # the chance of being wanted, from which an object is fetched on a guess
_LEAVE_ALONE = 0.1  # the chance of being at its target, from which an object is not taken on one
_MOST_STATED = 100  # predicates that partners can add to the goal


class GoalKnowledge:
    def __init__(self, briefing: Briefing) -> None:
        self._briefing = briefing
        #: What it was told, at the start or by partners.
        self.stated = briefing.goal
        #: What it works on: the stated predicates, and then its guesses at the others.
        self.predicates = briefing.goal
        #: Whether the stated predicates are known to be the whole goal.
        self.complete = briefing.role.knows_goal
        #: Its belief over goals, if it was not told the whole goal at the start.
        self.belief = GoalBelief(briefing, briefing.family) if briefing.family else None
        #: The predicates that it has seen met with its own eyes, and when last.
        self.seen_done: dict[Predicate, int] = {}
        #: The rooms in which to check a goal that only seems to be met.
        self.doubted: list[Room] = []
        self._heard: list[Predicate] = []
        self._total: int | None = None
        self._guessed: tuple[Placed, ...] = ()
        self._odds: dict[str, list[float]] = {}  # by guessed class: of wanting at least 1, 2, ...
        self._done: dict[Predicate, tuple[bool, int]] = {}  # seen or heard, and the step of that

    @property
    def is_tied(self) -> bool:
        """Whether the agent itself has to sit or to hold, which work on a guess would undo."""
        return any(named_agent(predicate) == self._briefing.agent for predicate in self.stated)

    def is_done(self, predicate: Predicate) -> bool:
        """Whether a predicate was last seen or said to be met."""
        return self._done.get(predicate, (False, NEVER))[0]

    def chance_wanted(self, kind: str, lacking: int) -> float:
        """The chance that one more of a class is wanted, where its guess lacks so many."""
        odds = self._odds.get(kind)
        return odds[max(len(odds) - max(lacking, 1), 0)] if odds else 1.0

    def chance_of_target(self, kind: str, place: Place) -> float:
        """The chance that objects of a class are to go to a place, if they are wanted at all."""
        odds = self._odds.get(kind)
        return self.belief.chance(kind, place) / odds[0] if odds and self.belief else 1.0

    def may_be_delivered(self, obj: Object, place: Place) -> bool:
        """Whether taking an object on a guess might undo a partner's work."""
        if not self.belief or obj.kind not in self._odds:
            return False
        return self.belief.brought.get(obj) == place or (
            self.belief.chance(obj.kind, place) > _LEAVE_ALONE
        )

    def hear_need(self, predicate: Predicate, total: int | None = None) -> None:
        if not self.complete and len(self._heard) < _MOST_STATED:
            self._total = total or self._total
            if predicate not in (*self._briefing.goal, *self._heard):
                self._heard.append(predicate)

    def hear_done(self, predicate: Predicate, confidence: float, step: int) -> bool:
        """Weigh a claim that a predicate was met at `step`, and say whether it is believed."""
        believed = confidence > 0.5 and step > self._done.get(predicate, (False, NEVER))[1]
        if believed:
            self._done[predicate] = True, step
        return believed

    def update(self, briefing: Briefing) -> bool:
        """Bring `predicates` up to date with the evidence and the house. True if they changed."""
        before, self._briefing = (self.stated, self.predicates), briefing
        self._heard = [_in_house(predicate, briefing) for predicate in self._heard]
        self.stated = tuple(dict.fromkeys((*briefing.goal, *self._heard)))
        self.complete = briefing.role.knows_goal or len(self.stated) >= (self._total or np.inf)
        if self.complete:
            self._guessed, self._odds = (), {}
        elif self.belief:
            self.belief.briefing = briefing
            if self.belief.update(self.stated, self._total):
                self._guess(self.belief)
            if self.is_tied:
                self._guessed, self._odds = (), {}
        self.predicates = (*self.stated, *self._guessed)
        return before != (self.stated, self.predicates)

    def _guess(self, belief: GoalBelief) -> None:
        """For each class, its likeliest target and as many objects as are worth trying."""
        guessed, self._odds = [], {}
        stated = {p.kind for p in self.stated if isinstance(p, Placed)}
        for kind in dict.fromkeys(kind for kind, _ in belief.at_least if kind not in stated):
            chances = {at: row for (of, at), row in belief.at_least.items() if of == kind}
            odds = [c for c in np.sum([*chances.values()], axis=0).tolist() if c >= WORTH_TRYING]
            target = max(chances, key=lambda place: chances[place][0] * bool(place))
            if odds and target:
                guessed.append(Placed(kind, target, len(odds)))
                self._odds[kind] = odds
        self._guessed = tuple(guessed)

    def check(self, look: Observation, belief: Belief) -> dict[Predicate, bool]:
        """Note, and return, whether each of the stated predicates in view is met."""
        verdicts: dict[Predicate, bool] = {}
        for predicate in self.stated:
            if not isinstance(predicate, Placed):
                if (met := shows_met(look, predicate)) is not None:
                    verdicts[predicate] = met
            elif belief.evidence_step(place := predicate.place) == look.step:
                there = [belief.located(o) for o in belief.needed if o.kind == predicate.kind]
                verdicts[predicate] = there.count(place) >= predicate.count
        for predicate, met in verdicts.items():
            self._done[predicate] = met, look.step
        return verdicts

    def doubt(self, in_view: tuple[Room, ...]) -> None:
        """All seems to be done, and yet the episode goes on."""
        # A partner who was not told of this agent's own predicates may have undone one.
        own = () if self.is_tied else self._briefing.goal
        rooms = dict.fromkeys(map(room_of_predicate, self.stated if self.complete else own))
        self.doubted = [room for room in rooms if room and room not in in_view]

    def forget_claims(self) -> None:
        self._done, self.doubted, self._heard, self._total = {}, [], [], None
        self.complete = self._briefing.role.knows_goal
        if self.belief:
            self.belief.forget_claims()


def _in_house(predicate: Predicate, briefing: Briefing) -> Predicate:
    """A predicate with the latest record of its target, whose place may have been a guess."""
    if isinstance(predicate, Placed):
        return replace(predicate, place=briefing.house.places[predicate.place.index])
    return replace(predicate, furniture=briefing.house.furniture[predicate.furniture.index])
