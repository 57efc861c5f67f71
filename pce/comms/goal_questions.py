"""Questions about the goal: chosen by Uncertainty of Thoughts, and valued by their answers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pce import uot
from pce.envs.bus import latency
from pce.envs.messages import SEPARATOR, GoalAnswer, GoalQuestion, Message
from pce.mind import Mind
from pce.mind.goal_belief import GoalBelief
from pce.policy import Context

STEPS_PER_OBJECT = 0.5  # house diameters that the team saves for each object that a helper brings
_SAMPLE = 32  # goals, drawn by their chances, on which the look-ahead is worked out
_MOST_COUNTED = 4  # no question asks whether more than this many of a class are needed
_SETTLED = 0.02  # a question is not asked if one answer is less likely than this

Table = NDArray[np.bool_]  # questions by goals: whether the answer is yes
Weights = NDArray[np.float64]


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
        if not (questions := _questions(belief)):
            return None
        weights = np.concatenate([these.weights for these in belief.hypotheses])
        yes = np.array([belief.answers_to(question) for question in questions])
        chosen = _choose(questions, yes, weights, channel.max_chars, context)
        if not chosen:
            return None
        return Inquiry(
            Message(tuple(chosen), told[0].agent), steps_saved(mind, chosen) / 2 ** len(unanswered)
        )


def steps_saved(mind: Mind, questions: Sequence[GoalQuestion]) -> float:
    """What the answers to some questions should save, over all that they may be."""
    if not ((belief := mind.goal.belief) and belief.hypotheses):
        return 0.0
    answers = np.array([belief.answers_to(question) for question in questions])
    cells = np.unique(np.packbits(answers, axis=0), axis=1, return_inverse=True)[1].ravel()
    brought = _right_guesses(belief, mind, cells) - _right_guesses(belief, mind, 0 * cells)
    arriving = (1 - mind.briefing.channel.loss) ** 2
    return arriving * brought * STEPS_PER_OBJECT * mind.briefing.house.routes.diameter


def is_told_soon(mind: Mind) -> bool:
    """Whether a partner's own account of the goal may still be on its way."""
    channel = mind.briefing.channel
    last = max((h.step for h in mind.dialogue if h.sender != mind.briefing.agent), default=-1)
    waited = mind.observation.step - last
    return "need" in channel.kinds and waited <= latency(channel) + max(channel.cost, 1)


def _questions(belief: GoalBelief) -> list[GoalQuestion]:
    """Is it this target? Do we need this class, or any of this task's? At least so many?"""
    targets = dict.fromkeys(h.target for h in belief.hypotheses if h.target)
    groups = dict.fromkeys(h.kinds for h in belief.hypotheses)
    kinds = dict.fromkeys(kind for group in groups for kind in group)
    return [
        *(GoalQuestion(place=target) for target in targets),
        *(GoalQuestion((kind,), count=n) for n in range(1, _MOST_COUNTED + 1) for kind in kinds),
        *map(GoalQuestion, groups),
    ]


def _choose(
    questions: list[GoalQuestion], yes: Table, weights: Weights, space: int, context: Context
) -> list[GoalQuestion]:
    """The questions go out together, so each is for the likeliest answers to those before it."""
    settings, chosen = context.settings.ask, list[int]()
    cells, space = np.zeros(len(weights), np.intp), space + len(SEPARATOR)
    lengths = np.array([len(str(GoalAnswer(q, True))) + len(SEPARATOR) for q in questions])
    open_ = (abs(yes @ weights - 0.5) < 0.5 - _SETTLED) & (lengths <= space)
    done: set[int] = set()
    while open_.any() and len(done) <= cells.max():
        if settings.questions != "uot":
            best: int | None = int(context.rng.choice(np.flatnonzero(open_)))
        else:
            mass = np.bincount(cells, weights)
            mass[list(done)] = -1
            cell = int(mass.argmax())
            if mass[cell] < _SETTLED:
                break
            best = _look_ahead(
                yes, open_, weights * (cells == cell), settings.depth, settings.width
            )
            done.add(cell)
        if best is not None:
            chosen.append(best)
            space -= lengths[best]
            open_ &= (lengths <= space) & (np.arange(len(open_)) != best)
            cells, done = np.unique(2 * cells + yes[best], return_inverse=True)[1], set()
    return [questions[number] for number in chosen]


def _look_ahead(yes: Table, open_: Table, weights: Weights, depth: int, width: int) -> int | None:
    running = weights.cumsum()
    drawn = running.searchsorted((np.arange(_SAMPLE) + 0.5) / _SAMPLE * running[-1])
    goals, times = np.unique(drawn, return_counts=True)
    splits = [uot.Question(str(n), goals[yes[n, goals]].tolist()) for n in np.flatnonzero(open_)]
    omega = dict(zip(goals.tolist(), times.tolist(), strict=True))
    best = uot.best_question(omega, splits, depth=depth, width=width)
    return int(best.text) if best else None


def _right_guesses(belief: GoalBelief, mind: Mind, cells: NDArray[np.intp]) -> float:
    """How many of the objects that the agent has time to bring would be right, on average.

    It hears which of the `cells` the goal lies in, and then brings the likeliest objects.
    """
    chances: dict[object, Any] = {}
    first, size = 0, 0.0
    for these in belief.hypotheses:
        own = cells[first : (first := first + len(these.weights))]
        size += these.weights @ these.counts.sum(axis=1)
        for kind in these.kinds:
            there = sum(o.kind == kind and at == these.target for o, at in belief.brought.items())
            for count in range(there + 1, there + _MOST_COUNTED):
                mass = np.bincount(own, these.weights * (these.of(kind) >= count), cells.max() + 1)
                chances[kind, these.target, count] = (
                    chances.get((kind, these.target, count), 0) + mass
                )
    share = max(round((size - len(belief.brought)) / mind.briefing.team_size), 1)
    return float(np.sort([*chances.values()], axis=0)[-share:].sum())
