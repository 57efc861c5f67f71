"""Uncertainty of Thoughts (Hu et al., 2024): which yes/no question to ask next.

Hypotheses are any hashable values: a mapping to weights, or a collection of equally likely ones.
"""

import json
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from math import inf, log2
from numbers import Real
from statistics import fmean
from typing import Any, Literal

from pydantic import Field, create_model

from pce.envs.errors import InputError, whole
from pce.llm.model import BadReply, Model
from pce.llm.request import with_repair
from pce.prompts.templates import templates

__all__ = [
    "ModelQuestions",
    "Question",
    "accumulated_reward",
    "best_question",
    "expected_reward",
    "information_gain",
    "narrow",
    "reward",
]

_LAMBDA = 0.4
_LEAF = 2  # within the look-ahead, a set this small is not split further


@dataclass(frozen=True, slots=True)
class YesNoQuestion:
    """A question, the hypotheses under which its answer is yes, and the chance of an answer."""

    text: str
    yes: Collection[Hashable]
    known: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "yes", frozenset(_hashable(self.yes, "Question.yes")))
        if not (isinstance(self.known, Real) and 0 <= self.known <= 1):
            raise InputError(f"Question.known: give a chance from 0 to 1 (got {self.known!r}).")

    def __str__(self) -> str:
        return str(self.text)


#: Its public name. `pce.envs.Question` is another thing: a question that is sent to a partner.
Question = YesNoQuestion
Weights = dict[Any, float]
Hypotheses = Mapping[Any, float] | Iterable[Hashable]
#: A fixed list, or a rule that proposes questions for the hypotheses that are left.
Questions = Collection[YesNoQuestion] | Callable[[Weights], Iterable[YesNoQuestion]]


def narrow(hypotheses: Hypotheses, question: YesNoQuestion, answer: bool | None) -> Weights:
    """The hypotheses that fit an answer, with weights that sum to 1. None is "don't know"."""
    omega, question = _weights(hypotheses), _question(question)
    if answer not in (True, False, None):
        raise InputError(f"answer: give True, False or None (got {answer!r}).")
    if answer is not None and not (omega := _side(omega, question, answer)):
        raise InputError(f"answer: no hypothesis fits {answer} to {question.text!r}.")
    return omega


def information_gain(hypotheses: Hypotheses, question: YesNoQuestion) -> float:
    """IG = H(all) - p H(yes) - (1 - p) H(no), in bits, where p is the weight of yes."""
    return _entropy(_p(_weights(hypotheses), _question(question)))


def reward(hypotheses: Hypotheses, question: YesNoQuestion, *, lam: float = _LAMBDA) -> float:
    """R_u = IG / (1 + |2p - 1| / lam), times the chance of an answer."""
    return _question(question).known * _reward(_p(_weights(hypotheses), question), _positive(lam))


def accumulated_reward(
    hypotheses: Hypotheses,
    path: Iterable[tuple[YesNoQuestion, bool | None]],
    *,
    lam: float = _LAMBDA,
) -> float:
    """R_a = R_u + the parent's R_a, along a path of questions with their answers."""
    omega, total = _weights(hypotheses), 0.0
    for step in _listed(path, "path"):
        if not (isinstance(step, tuple | list) and len(step) == 2):
            raise InputError(f"path: give pairs of a question and its answer (got {step!r}).")
        total += reward(omega, step[0], lam=lam)
        omega = narrow(omega, *step)
    return total


def expected_reward(
    hypotheses: Hypotheses,
    question: YesNoQuestion,
    questions: Questions,
    *,
    depth: int = 3,
    width: int = 3,
    lam: float = _LAMBDA,
) -> float:
    """R_e: the R_a to expect from a question and its follow-ups, `depth` questions in all."""
    tree = _Tree(questions, width, lam)
    return tree.expected(_weights(hypotheses), _question(question), whole(depth, "depth", 1))


def best_question(
    hypotheses: Hypotheses,
    questions: Questions,
    *,
    depth: int = 3,
    width: int = 3,
    lam: float = _LAMBDA,
) -> YesNoQuestion | None:
    """The candidate with the highest R_e, or None if no question splits the hypotheses."""
    tree = _Tree(questions, width, lam)
    omega, depth = _weights(hypotheses), whole(depth, "depth", 1)
    return max(tree.candidates(omega), key=lambda q: tree.expected(omega, q, depth), default=None)


def _entropy(p: float) -> float:
    return -p * log2(p) - (1 - p) * log2(1 - p) if 0 < p < 1 else 0.0


def _reward(p: float, lam: float) -> float:
    return _entropy(p) / (1 + abs(2 * p - 1) / lam)


def _p(omega: Weights, question: YesNoQuestion) -> float:
    yes = [weight for h, weight in omega.items() if h in question.yes]
    return 1.0 if len(yes) == len(omega) else sum(yes)  # rounding must not pass for a split


def _side(omega: Weights, question: YesNoQuestion, answer: bool) -> Weights:
    side = {h: weight for h, weight in omega.items() if (h in question.yes) == answer}
    total = sum(side.values())
    return {h: weight / total for h, weight in side.items()}


class _Tree:
    """The look-ahead."""

    def __init__(self, questions: Questions, width: int, lam: float) -> None:
        self.questions = questions if callable(questions) else _listed(questions, "questions")
        self.width, self.lam = whole(width, "width", 1), _positive(lam)

    def candidates(self, omega: Weights) -> list[YesNoQuestion]:
        """The `width` questions with the highest R_u, of those that split the set differently."""
        if len(omega) < 2:
            return []
        offered = self.questions(dict(omega)) if callable(self.questions) else self.questions
        rewards = {
            q: q.known * _reward(_p(omega, q), self.lam)
            for q in map(_question, _listed(offered, "questions"))
        }
        splits: dict[frozenset[Hashable], YesNoQuestion] = {}
        first = next(iter(omega))
        for q in sorted(rewards, key=rewards.__getitem__, reverse=True):
            if len(splits) == self.width or not rewards[q]:
                break
            splits.setdefault(frozenset(_side(omega, q, first in q.yes)), q)
        return list(splits.values())

    def expected(self, omega: Weights, question: YesNoQuestion, depth: int) -> float:
        """What a question adds to R_a. "Don't know" ends a path, and adds nothing."""
        p = _p(omega, question)
        total = _reward(p, self.lam)
        for answer, chance in ((True, p), (False, 1 - p)) if depth > 1 else ():
            side = _side(omega, question, answer)
            if len(side) > _LEAF and (follow_ups := self.candidates(side)):
                total += chance * fmean(self.expected(side, q, depth - 1) for q in follow_ups)
        return question.known * total


class ModelQuestions:
    """A rule that has a model propose `count` questions, once for each set of hypotheses.

    A bad reply gets one repair request. If that fails too, `fallbacks` counts it, and the
    questions are guesses at the likeliest hypotheses.
    """

    def __init__(self, model: Model, topic: str = "", count: int = 3) -> None:
        if not isinstance(model, Model):
            raise InputError(f"model: give a pce.Model (got {type(model).__name__}).")
        self._model, self._topic, self._count = model, topic, whole(count, "count", 1)
        self._templates = templates(getattr(model.settings, "prompts", None))
        self._proposed: dict[frozenset[Hashable], list[YesNoQuestion]] = {}
        self.fallbacks = 0

    def __call__(self, hypotheses: Hypotheses) -> list[YesNoQuestion]:
        omega = _weights(hypotheses)
        if (key := frozenset(omega)) not in self._proposed:
            self._proposed[key] = self._propose(omega) if len(omega) > 1 else []
        return list(self._proposed[key])

    def _propose(self, omega: Weights) -> list[YesNoQuestion]:
        names = {str(h): h for h in omega}
        if len(names) < len(omega):
            raise InputError("hypotheses: two have the same text, so a model cannot name them.")
        name: Any = Literal[tuple(names)]
        item: Any = create_model("Split", text=(str, Field(min_length=1)), yes=(list[name], ...))
        schema = create_model("Questions", questions=(list[item], ...))
        prompt = self._templates["uot.txt"].substitute(
            topic=self._topic,
            count=self._count,
            hypotheses="\n".join(
                f"{json.dumps(n, ensure_ascii=False)}: {omega[h]:.2g}" for n, h in names.items()
            ),
        )
        messages = [{"role": "user", "content": prompt.strip()}]
        for stage in ("questions", "repair"):
            try:
                reply = self._model.ask(messages, schema=schema, stage=stage)
            except BadReply as bad:
                if bad.kind == "too_long":
                    break
                text, problem = bad.text, str(bad)
            else:
                splits = dict(reply)["questions"]
                asked = [YesNoQuestion(s.text, [names[n] for n in s.yes]) for s in splits]
                if useful := [q for q in asked if 0 < len(q.yes) < len(omega)]:
                    return useful[: self._count]
                text, problem = reply.model_dump_json(), "no question splits the possibilities."
            repair = self._templates["repair.txt"].substitute(problem=problem)
            messages = with_repair(messages, text, repair)
        self.fallbacks += 1
        likeliest = sorted(omega, key=omega.__getitem__, reverse=True)[: self._count]
        return [YesNoQuestion(f"Is it {h}?", [h]) for h in likeliest]


def _listed(values: object, where: str) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"{where}: give a list or a set (got {values!r}).")
    return list(values)


def _weights(hypotheses: Hypotheses) -> Weights:
    """Checked, and scaled to sum to 1. What has no weight is left out."""
    if not isinstance(hypotheses, Mapping):
        hypotheses = dict.fromkeys(_hashable(hypotheses, "hypotheses"), 1.0)
    for h, weight in hypotheses.items():
        if not (isinstance(weight, float | Real) and 0 <= float(weight) < inf):
            raise InputError(f"hypotheses[{h!r}]: a weight is a number from 0 up (got {weight!r}).")
    total = sum(map(float, hypotheses.values()))
    if not 0 < total < inf:
        raise InputError("hypotheses: give at least one, with weights whose sum is above 0.")
    return {h: float(weight) / total for h, weight in hypotheses.items() if weight}


def _hashable(values: object, where: str) -> list[Hashable]:
    listed = _listed(values, where)
    try:
        return list(dict.fromkeys(listed))
    except TypeError:
        raise InputError(f"{where}: a hypothesis is hashable, such as a text or a tuple.") from None


def _question(question: object) -> YesNoQuestion:
    if not isinstance(question, YesNoQuestion):
        raise InputError(f"question: give a pce.uot.Question(text, yes) (got {question!r}).")
    return question


def _positive(lam: float) -> float:
    if not (isinstance(lam, Real) and lam > 0):
        raise InputError(f"lam: give a number above 0 (got {lam!r}).")
    return lam
