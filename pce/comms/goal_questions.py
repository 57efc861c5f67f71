"""Questions about the goal: when to weigh them, and what their answers should save."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pce.comms.question_set import Cells, QuestionSet, Table, cells_of
from pce.envs.bus import latency
from pce.envs.messages import GoalAnswer, GoalQuestion, Message
from pce.mind import Mind
from pce.mind.goal_belief import GoalBelief
from pce.policy import Context

STEPS_PER_OBJECT = 0.5  # house diameters that the team saves for each object that a helper brings
_NEGLIGIBLE = 1e-3  # the chance of being wanted, below which a class is left out of the sums


class Inquiry(NamedTuple):
    """Questions for a partner who knows the goal, and the steps that their answers should save."""

    message: Message
    steps: float


class GoalInquirer:
    """Keeps an agent from asking while answers are on their way, or with nothing new to go on."""

    def __init__(self) -> None:
        self._weighed: object = None

    def due(self, mind: Mind, context: Context) -> Inquiry | None:
        """The best questions to ask now, if it is time to weigh any."""
        belief, channel = mind.goal.belief, mind.briefing.channel
        told = [p for p in mind.partners if p.role.knows_goal and p.agent not in mind.trust.liars]
        if (
            not (belief and told)
            or mind.goal.complete
            or not {"question", "answer"} <= {*channel.kinds}
        ):
            return None
        unanswered: list[int] = []
        for sender, step, message in mind.dialogue:
            if any(isinstance(claim, GoalAnswer) for claim in message.claims):
                unanswered = []
            elif sender == mind.briefing.agent and any(
                isinstance(c, GoalQuestion) for c in message.claims
            ):
                unanswered.append(step)
        # Each inquiry that goes unanswered doubles the wait before the next.
        wait = (2 * latency(channel) + channel.cost) * 2 ** (len(unanswered) - 1)
        state = len(mind.dialogue), mind.goal.predicates
        if state == self._weighed or (unanswered and mind.observation.step - unanswered[-1] < wait):
            return None
        self._weighed = state
        if not belief.hypotheses or _steps(belief, mind, None) <= min(channel.cost, 1):
            return None  # not even the whole goal would be worth a step
        settings, pool = context.settings.ask, QuestionSet(belief, channel.max_chars)
        chosen = pool.best(settings) if settings.questions == "uot" else pool.drawn(context.rng)
        if not chosen:
            return None
        steps = steps_saved(mind, chosen) / 2 ** len(unanswered)
        return Inquiry(Message(tuple(chosen), told[0].agent), steps)


def steps_saved(mind: Mind, questions: Sequence[GoalQuestion]) -> float:
    """What the answers to some questions should save, over all that they may be."""
    if not ((belief := mind.goal.belief) and belief.hypotheses and questions):
        return 0.0
    return _steps(belief, mind, cells_of(np.array([belief.answers_to(q) for q in questions])))


def _steps(belief: GoalBelief, mind: Mind, cells: Cells | None) -> float:
    """The worth of hearing which of the `cells` the goal lies in, or with None the goal itself.

    An agent that fetches each object with the chance p that it is wanted brings the sum of p^2
    right ones. It has time for its share of them, but cannot tell which its partners will leave.
    """
    weights = np.concatenate([these.weights for these in belief.hypotheses])
    whole = np.maximum(np.bincount(cells, weights), 1e-12) if cells is not None else 1
    right = 0.0
    for wanted in _still_wanted(belief):
        chance = weights @ wanted
        told = (
            chance if cells is None else np.sum(np.bincount(cells, weights * wanted) ** 2 / whole)
        )
        right += told - chance**2
    briefing = mind.briefing
    brought = (1 - briefing.channel.loss) ** 2 * right / briefing.team_size
    return float(brought * STEPS_PER_OBJECT * briefing.house.routes.diameter)


def _still_wanted(belief: GoalBelief) -> Iterator[Table]:
    """For each further object of each class at each target: which of the goals want it."""
    for (kind, target), chances in belief.at_least.items():
        if chances[0] > _NEGLIGIBLE:
            there = sum(o.kind == kind and at == target for o, at in belief.brought.items())
            counts = np.concatenate([h.of(kind) * (h.target == target) for h in belief.hypotheses])
            yield from (counts > count for count in range(there, counts.max()))


def is_told_soon(mind: Mind) -> bool:
    """Whether a partner's own account of the goal may still be on its way."""
    channel = mind.briefing.channel
    last = max((h.step for h in mind.dialogue if h.sender != mind.briefing.agent), default=-1)
    waited = mind.observation.step - last
    return "need" in channel.kinds and waited <= latency(channel) + max(channel.cost, 1)
