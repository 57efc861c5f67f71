"""The mind: an agent's knowledge, and what follows from it for the next decision."""

from functools import cached_property

from pce.envs.actions import Action, Subgoal
from pce.envs.goals import Predicate
from pce.envs.messages import Claim
from pce.envs.sight import Observation
from pce.mind import skills
from pce.mind.facts import Fact, facts, goal_text
from pce.mind.gain import Prospect, prospects
from pce.mind.knowledge import Knowledge
from pce.mind.options import Options
from pce.mind.remaining import Remaining
from pce.mind.untold import reports


class Mind(Knowledge):
    """What a policy or a strategy may read. Only the `Agent` that owns it changes it."""

    may_speak = False  # whether the policy may return a message now
    _grounds: object = None

    @property
    def unsatisfied(self) -> dict[Predicate, int]:
        """The predicates that are not known to be met, and how much each one lacks."""
        return dict(self.remaining.unsatisfied)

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

    def gain_per_step(self, subgoal: Subgoal) -> float:
        return self.gain(subgoal) / self.cost(subgoal)

    def next_action(self, subgoal: Subgoal) -> Action:
        return skills.next_action(self, self.remaining, subgoal)

    def untold(self) -> list[Claim]:
        """First-hand claims about the goal that some partner lacks and the bus would pass."""
        return reports(self, self.remaining)

    def facts(self) -> list[Fact]:
        """What the agent knows, as sentences for a prompt, the oldest first."""
        return facts(self, self.remaining)

    def describe(self) -> str:
        """The goal with its progress, and the facts."""
        return "\n".join([f"Goal: {goal_text(self, self.remaining)}", *map(str, self.facts())])

    # Each of these three is worked out at most once in a step, and only if it is read.

    @cached_property
    def remaining(self) -> Remaining:
        return Remaining(self)

    @cached_property
    def offer(self) -> Options:
        return Options(self, self.remaining)

    @cached_property
    def prospects(self) -> dict[Subgoal, Prospect]:
        return prospects(self, self.remaining, self.offer)

    def update(self, observation: Observation) -> None:
        super().update(observation)
        worked_out = vars(self)
        worked_out.pop("offer", None)
        worked_out.pop("prospects", None)
        if not self._only_time_passed(observation):
            worked_out.pop("remaining", None)
        if not (self.goal.doubted or self.remaining.unsatisfied):
            self.goal.doubt(observation.view.rooms)

    def _only_time_passed(self, observation: Observation) -> bool:
        """Whether all that `remaining` reads is as it was a step ago, as it mostly is on a walk."""
        before, me = self._grounds, observation.me
        self._grounds = self._digest, self.belief.needed, me.hands, me.packed, self.goal.complete
        return self._grounds == before and self.goal.complete and not observation.briefing
