"""Which questions about the goal to send together, in one message."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from pce.envs.messages import SEPARATOR, GoalAnswer, GoalQuestion
from pce.mind.goal_belief import GoalBelief
from pce.settings import AskSettings

_MOST_COUNTED = 4  # no question asks whether more than this many of a class are needed
_COUNT_WORTH = 0.5  # of a bit about how many, against one about what or where
_SAMPLE = 2048  # goals, drawn by their chances, on which the look-ahead is worked out
_SETTLED = 0.02  # a question is not asked if one answer is less likely than this
_LEAST = 0.01  # bits below which a question is not worth its words
_BATCH = 12  # questions whose rewards are renewed at a time

Table = NDArray[np.bool_]  # questions by goals: whether the answer is yes
Cells = NDArray[np.intp]  # by goal: a number that it shares with those that give the same answers
Weights = NDArray[np.float64]


def cells_of(yes: Table) -> Cells:
    """Sorts the goals by their answers to some questions."""
    cells = np.zeros(yes.shape[1], np.intp)
    for answers in yes:
        cells = _split(cells, answers)
    return cells


def _split(cells: Cells, answers: Table) -> Cells:
    halves = 2 * cells + answers
    return np.asarray((np.bincount(halves) > 0).cumsum()[halves] - 1)


class QuestionSet:
    """The questions whose answers are in doubt, and the ways to fill a message with them."""

    def __init__(self, belief: GoalBelief, max_chars: int) -> None:
        targets = dict.fromkeys(h.target for h in belief.hypotheses if h.target)
        groups = dict.fromkeys(h.kinds for h in belief.hypotheses)
        kinds = dict.fromkeys(kind for group in groups for kind in group)
        counts = range(1, _MOST_COUNTED + 1)
        # Two classes that no task has together can share a question, and its words.
        apart = [two for two in combinations(kinds, 2) if not any({*two} <= {*g} for g in groups)]
        # Is it this target? Do we need this class, or any of this task's? At least so many?
        legal = [
            *(GoalQuestion(place=target) for target in targets),
            *(GoalQuestion((kind,), count=n) for n in counts for kind in kinds),
            *(GoalQuestion(two, count=n) for n in counts[:-1] for two in apart),
            *(GoalQuestion(count=n) for n in counts[1:]),
            *map(GoalQuestion, groups),
        ]
        self._weights = np.concatenate([these.weights for these in belief.hypotheses])
        answers = {q: belief.answers_to(q) for q in legal if q not in belief.answered}
        self._questions = [
            question
            for question, yes in answers.items()
            if _SETTLED < yes @ self._weights < 1 - _SETTLED
            and len(str(GoalAnswer(question, True))) <= max_chars
        ]
        self._yes = np.array([answers[question] for question in self._questions], bool)
        self._lengths = np.array([len(str(q)) + len(SEPARATOR) for q in self._questions])
        self._space = max_chars + len(SEPARATOR)

    def drawn(self, rng: np.random.Generator) -> list[GoalQuestion]:
        """The baseline: as many as fit. Each form of question is as likely as any other.

        An even draw would be weaker, since the many pairs of classes would crowd out the targets.
        """
        forms = [(bool(q.place), min(len(q.kinds), 3), q.count) for q in self._questions]
        sizes, chosen, space = Counter(forms), [], self._space
        for number in np.argsort(rng.exponential([sizes[form] for form in forms])):
            if self._lengths[number] <= space:
                chosen.append(self._questions[number])
                space -= self._lengths[number]
        return chosen

    def best(self, settings: AskSettings) -> list[GoalQuestion]:
        """Each in turn adds the most for its length, over all the answers to those before it."""
        if not self._questions:
            return []
        running = self._weights.cumsum()
        drawn = running.searchsorted((np.arange(_SAMPLE) + 0.5) / _SAMPLE * running[-1])
        goals, times = np.unique(drawn, return_counts=True)
        worths = np.array([_COUNT_WORTH if q.count > 1 else 1 for q in self._questions])
        tree = _LookAhead(self._yes[:, goals], times / _SAMPLE, worths, self._lengths, settings)
        return [self._questions[n] for n in tree.line(self._space)]


class _LookAhead:
    """The tree of Uncertainty of Thoughts, for questions that go out before any is answered.

    A follow-up cannot depend on an answer, so it is scored over all of them at once.
    """

    def __init__(
        self, yes: Table, weights: Weights, worths: Weights, lengths: Cells, settings: AskSettings
    ) -> None:
        self._yes, self._weights, self._worths, self._lengths = yes, weights, worths, lengths
        self._depth, self._width = settings.depth, settings.width

    def line(self, space: int) -> Iterator[int]:
        """The best question, then the best to go with it, and so on while there is space."""
        cells = np.zeros(len(self._weights), np.intp)
        bounds = self._ranked(cells, np.arange(len(self._yes)), space)
        while near := self._leaders(cells, bounds, space):
            values = self._values(cells, np.array(near), space, self._depth)
            yield (best := max(values, key=values.__getitem__))
            cells, space = _split(cells, self._yes[best]), space - self._lengths[best]

    def _leaders(self, cells: Cells, bounds: dict[int, float], space: int) -> list[int]:
        """The questions for the tree. Rewards only fall, so most `bounds` need no renewing."""
        fresh: set[int] = set()
        while True:
            ranked = sorted(bounds, key=bounds.__getitem__, reverse=True)
            near = ranked[: self._width + self._depth - 1]
            if fresh.issuperset(near):
                return near
            stale = [n for n in ranked if n not in fresh][:_BATCH]
            fresh.update(stale)
            for n in stale:
                del bounds[n]
            bounds |= self._ranked(cells, np.array(stale), space)

    def _values(self, cells: Cells, numbers: Cells, space: int, depth: int) -> dict[int, float]:
        """For the `width` best questions: the reward, and the mean value of their follow-ups."""
        values = dict([*self._ranked(cells, numbers, space).items()][: self._width])
        for n in values if depth > 1 else ():
            after = _split(cells, self._yes[n]), numbers[numbers != n], space - self._lengths[n]
            values[n] += fmean(self._values(*after, depth - 1).values() or [0])
        return values

    def _ranked(self, cells: Cells, numbers: Cells, space: int) -> dict[int, float]:
        """The rewards of the questions that fit and that tell something new, the highest first."""
        numbers = numbers[self._lengths[numbers] <= space]
        whole: Weights = np.asarray(np.bincount(cells, self._weights), float)
        mass = [np.bincount(cells, self._weights * self._yes[n]) for n in numbers]
        yes: Weights = np.array(mass, float).reshape(len(numbers), len(whole))
        bits = _entropy(yes) + _entropy(whole - yes) - _entropy(whole)
        rewards = bits * self._worths[numbers] / self._lengths[numbers]
        order = np.argsort(-rewards.round(9), kind="stable")
        return {int(numbers[n]): round(rewards[n], 9) for n in order if bits[n] >= _LEAST}


def _entropy(mass: Weights) -> Weights:
    return np.asarray(-(mass * np.log2(np.maximum(mass, 1e-12))).sum(axis=-1))
