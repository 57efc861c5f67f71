"""How hard to think: what is at stake in a decision, and a budget to spread over an episode."""

from math import inf, log2
from typing import Literal, NamedTuple

from pce.envs.actions import Subgoal
from pce.envs.messages import Message
from pce.mind import Mind
from pce.mind.skills import approach
from pce.policy.base import Context

Level = Literal["none", "shallow", "deep"]

SPARING = "the budget is saved for later decisions, or spent"
_DECISIONS_PER_UNIT = 2.5  # that one agent of a pair makes for each unit of the goal that lacks
_RIVALS = 6


class Decision(NamedTuple):
    """A decision, how much thought went into it, and why no more."""

    choice: Subgoal | Message
    level: Level
    why: str


def greedy_choice(mind: Mind) -> Subgoal:
    """The cheapest rule: the best expected gain per step."""
    return max(mind.options(), key=mind.gain_per_step)


def doubt(mind: Mind) -> float:
    """The steps that more thought might save.

    A rival to the best option counts by how narrow the margin is, and by the steps that the two
    lie apart. An uncertain outcome of the best option raises that, by up to a half.
    """
    house, cell = mind.briefing.house, mind.observation.me.cell
    rates = {option: mind.gain_per_step(option) for option in mind.options()}
    best, *rivals = sorted(rates, key=lambda option: -rates[option])[:_RIVALS]
    site = approach(mind, best)
    if not (site and rates[best]):
        return 0.0
    there, stakes = house.arrival(cell, site), [0.0]
    for rival in rivals:
        if other := approach(mind, rival):
            detour = house.distance(cell, site) + house.distance(there, other)
            detour -= house.distance(cell, other)
            stakes.append(rates[rival] / rates[best] * (detour + 1))
    chance = mind.prospects[best].chance
    entropy = -sum(p * log2(p) for p in (chance, 1 - chance) if p > 0)
    return max(stakes) * (1 + entropy / 2)


class Effort:
    """One agent's account of simulations or of tokens, for one episode."""

    def __init__(
        self,
        context: Context,
        unit: Literal["simulations", "tokens"],
        budget: int | None,
        adaptive: bool,
    ) -> None:
        self._context, self._unit, self._budget = context, unit, budget
        self._varies = adaptive or budget is not None
        #: What the present decision may take.
        self.credit = inf if budget is None else 0.0
        #: What a decision of each level took when it was last made.
        self.usual: dict[Level, float] = {}
        self._before = 0.0

    def begin(self, mind: Mind) -> None:
        """Add this decision's share of the budget. What it leaves unused stays for the next."""
        self._before = self._spent()
        if self._budget is not None:
            lacking = sum(mind.unsatisfied.values()) * 2 / mind.briefing.team_size
            expected = max(_DECISIONS_PER_UNIT * lacking, 1)
            self.credit += (max(self._budget - self._before, 0) - self.credit) / expected

    def end(self, thought: Decision) -> None:
        """Write into the trace and the row what was spent, and why."""
        spent = self._spent() - self._before
        self.credit = max(self.credit - spent, 0)
        self.usual[thought.level] = spent
        note = {"level": thought.level, "spent": spent, "unit": self._unit, "why": thought.why}
        if self._budget is not None:
            note["left"] = self._budget - self._spent()
        if spent or self._varies:
            self._context.note(effort=note)
        if self._varies:
            self._context.count(f"effort.{thought.level}")

    def _spent(self) -> float:
        if self._unit == "tokens":
            return self._context.model.tokens
        return self._context.counts.get("simulations", 0)
