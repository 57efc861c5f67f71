"""What an agent knows of the goal: its predicates, and which of them are met."""

from pce.envs.goals import Placed, Predicate, room_of_predicate
from pce.envs.house import Room
from pce.envs.scenario import Briefing
from pce.envs.sight import Observation, shows_met
from pce.mind.belief import NEVER, Belief


class GoalKnowledge:
    def __init__(self, briefing: Briefing) -> None:
        self.predicates = briefing.goal
        #: The predicates that it has seen met with its own eyes, and when last.
        self.seen_done: dict[Predicate, int] = {}
        #: The rooms in which to check a goal that only seems to be met.
        self.doubted: list[Room] = []
        self._done: dict[Predicate, tuple[bool, int]] = {}  # seen or heard, and the step of that

    def is_done(self, predicate: Predicate) -> bool:
        """Whether a predicate was last seen or said to be met."""
        return self._done.get(predicate, (False, NEVER))[0]

    def hear_done(self, predicate: Predicate, confidence: float, step: int) -> bool:
        """Weigh a claim that a predicate was met at `step`, and say whether it is believed."""
        believed = confidence > 0.5 and step > self._done.get(predicate, (False, NEVER))[1]
        if believed:
            self._done[predicate] = True, step
        return believed

    def check(self, look: Observation, belief: Belief) -> dict[Predicate, bool]:
        """Note, and return, whether each of the predicates in view is met."""
        verdicts: dict[Predicate, bool] = {}
        for predicate in self.predicates:
            if not isinstance(predicate, Placed):
                if (met := shows_met(look, predicate)) is not None:
                    verdicts[predicate] = met
            elif belief.evidence_step(place := predicate.place) == look.step:
                kind = predicate.kind
                there = sum(o.kind == kind and belief.located(o) == place for o in belief.needed)
                verdicts[predicate] = there >= predicate.count
        self._done.update({predicate: (met, look.step) for predicate, met in verdicts.items()})
        return verdicts

    def doubt(self, in_view: tuple[Room, ...]) -> None:
        """All seems to be done, and yet the episode goes on."""
        rooms = dict.fromkeys(map(room_of_predicate, self.predicates))
        self.doubted = [room for room in rooms if room and room not in in_view]

    def forget_claims(self) -> None:
        self._done, self.doubted = {}, []
