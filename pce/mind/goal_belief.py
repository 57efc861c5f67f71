"""The belief over goals of an agent who is not told the goal, as in Watch-And-Help.

A hypothesis is a task, a target, and a count for each of the task's classes. It is weighed by what
the partners who know the goal are seen to take, to deliver and to leave lying.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from math import exp
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pce.envs.goals import GoalFamily, Placed, Predicate, Task
from pce.envs.house import HANDS, Place, Room, room_of
from pce.envs.messages import GoalAnswer, GoalQuestion
from pce.envs.scenario import Briefing, Object
from pce.envs.sight import Body, Observation, View
from pce.envs.suites.catalogue import usual_places
from pce.envs.suites.tasks import targets_of

# Likelihoods. docs/methods/teamwork.md says how they were chosen.
SLIP = 0.003  # of evidence that a hypothesis does not explain at all
PASSING = 0.1  # that a partner with a free hand leaves a room in which a wanted object lies
FIRST_DELIVERY = 1.0  # house diameters, before which nothing is likely to be at the target
DELIVERY_TIME = 1.5  # further diameters, in which the chance of that falls to 1/e
EARLY = 0.3  # the chance of a delivery within the first diameter, where one may be in sight
_UNFOUND = 0.3  # the weight of a target that may stand in an unseen room, against 1 for a known one
_ODD_TARGET = 0.02  # and of a place that a partner delivers to, although the task does not name it
_DRAWS = 20_000  # goals of each task, among which nearly every possible one occurs

Counts = NDArray[np.int64]


class Hypotheses(NamedTuple):
    """Those with one task and one target. A target that is yet to be found is None."""

    kinds: tuple[str, ...]
    target: Place | None
    counts: Counts  # hypotheses by classes
    weights: NDArray[np.float64]

    def of(self, kind: str) -> Counts:
        if kind in self.kinds:
            return self.counts[:, self.kinds.index(kind)]
        return np.zeros(len(self.counts), np.int64)

    def meet(self, question: GoalQuestion) -> NDArray[np.bool_]:
        """Which of these goals answer a question with yes."""
        there = not question.place or bool(
            self.target and self.target.index == question.place.index
        )
        asked = [not question.kinds or kind in question.kinds for kind in self.kinds]
        return np.asarray((self.counts[:, asked] >= max(question.count, 1)).any(axis=1) & there)


@cache
def _counts(
    kinds: int, objects: tuple[int, int], classes: tuple[int, int]
) -> tuple[Counts, NDArray[np.float64]]:
    """The counts that the generator draws for a task of this many classes, with their chances."""
    rng, rows = np.random.default_rng(0), np.arange(_DRAWS)
    size = rng.integers(objects[0], objects[1] + 1, _DRAWS)
    chosen = np.minimum(rng.integers(classes[0], classes[1] + 1, _DRAWS), np.minimum(size, kinds))
    order = rng.random((_DRAWS, kinds)).argsort(axis=1)
    counts = np.zeros((_DRAWS, kinds), np.int64)
    for number in range(objects[1]):
        rank = np.where(number < chosen, number, rng.integers(chosen))
        counts[rows, order[rows, rank]] += number < size
    counts = counts[np.lexsort(counts.T[::-1])]  # np.unique sorts rows many times more slowly
    firsts = np.flatnonzero(np.diff(counts, axis=0, prepend=-1).any(axis=1))
    return counts[firsts], np.diff(firsts, append=_DRAWS) / _DRAWS


class GoalBelief:
    """`chance` and `at_least` give the posterior as of the last `update`."""

    def __init__(self, briefing: Briefing, family: GoalFamily) -> None:
        self.briefing, self._family = briefing, family
        self._kinds = {kind for task in family.tasks for kind in task.kinds}
        self._told = {a for a in range(briefing.team_size) if briefing.roles[a].knows_goal}
        self._where: dict[Object, Place | None] = {
            obj: place for obj, place in briefing.known if obj.kind in self._kinds
        }  # None: gone from there
        self._taken: dict[Object, None] = {}
        #: What the partners who know the goal have put down, and where.
        self.brought: dict[Object, Place] = {}
        # By place: the objects that it first knew of there, and in which step.
        self._found: dict[Place, dict[Object, int]] = {}
        for obj, place in briefing.known:
            self._found.setdefault(place, {})[obj] = 0
        self._passed: dict[str, int] = {}  # by class: how many had been taken by then
        self._mentioned: set[str] = set()
        #: The questions that a partner has answered, and how.
        self.answered: dict[GoalQuestion, bool] = {}
        self._looked: dict[Room, int] = {}
        self._last: dict[int, tuple[View, tuple[Body, ...]]] = {}  # by observer
        self._weighed: object = None
        self._basis: object = None  # what the next two rest on
        self._prior: list[Hypotheses] = []  # with the answers, which are too many to weigh anew
        self._by_chance: dict[str, NDArray[np.float64]] = {}
        self.hypotheses: list[Hypotheses] = []
        #: By class and target: the chances that the goal wants at least 1, 2, ... there.
        self.at_least: dict[tuple[str, Place | None], NDArray[np.float64]] = {}

    @property
    def taken(self) -> tuple[Object, ...]:
        """What the partners who know the goal were seen to take, or must have taken."""
        return tuple(self._taken)

    def chance(self, kind: str, target: Place | None, count: int = 1) -> float:
        """The chance that the goal wants `count` or more of a class at a target."""
        chances = self.at_least.get((kind, target), ())
        return float(chances[count - 1]) if count <= len(chances) else 0.0

    def mention(self, kind: str) -> None:
        """A partner who knows the goal has spoken of a class."""
        self._mentioned.add(kind)

    def hear(self, answer: GoalAnswer) -> None:
        self.answered[answer.question] = bool(answer.yes)

    def forget_claims(self) -> None:
        self.answered, self._mentioned = {}, set()

    def answers_to(self, question: GoalQuestion) -> NDArray[np.bool_]:
        """For each goal of `hypotheses`, in order: whether the answer would be yes."""
        return np.concatenate([these.meet(question) for these in self.hypotheses])

    def see(self, look: Observation) -> None:
        before, company = self._last.get(look.me.agent, (None, ()))
        self._last[look.me.agent] = look.view, look.partners
        self._looked.update(dict.fromkeys(look.view.rooms, look.step))
        in_sight = {o: HANDS[b.agent] for b in (look.me, *look.partners) for o in b.carried}
        if look.view is not before:
            in_sight |= dict(look.view.objects)
            visible = set(look.view.places) if not self.briefing.miss_rate else set()
            for obj, place in self._where.items():
                if obj.kind in self._kinds and place in visible and obj not in in_sight:
                    self._note(obj, None, look.step)
        for obj, place in in_sight.items():
            if obj.kind in self._kinds and self._where.get(obj) != place:
                self._note(obj, place, look.step)
        if before and before.rooms == look.view.rooms:
            present = {body.agent for body in look.partners}
            for body in company:
                hands = self.briefing.roles[body.agent].abilities.hands
                if body.agent in self._told - present and len(body.hands) < hands:
                    taken = Counter(obj.kind for obj in self._taken)
                    left = (o.kind for o, at in look.view.objects if self.brought.get(o) != at)
                    self._passed = {k: taken[k] for k in left if k in self._kinds} | self._passed

    def _note(self, obj: Object, place: Place | None, step: int) -> None:
        """An object is not where it was last known to be."""
        last = self._where.get(obj)
        holder = next((at.id for at in (place, last) if at and not at.room), None)
        if obj not in self._where and place and place.room:
            self._found.setdefault(place, {})[obj] = step
        elif holder in self._told or (
            holder is None and len(self._told) == self.briefing.team_size - 1
        ):
            self._taken[obj] = None
            self.brought.pop(obj, None)
            if place and place.room:
                self.brought[obj] = place
        self._where[obj] = place

    def update(self, stated: Sequence[Predicate], total: int | None) -> bool:
        """Weigh the evidence so far, with the predicates that it was told. True if it was new."""
        deliveries = [p for p in stated if isinstance(p, Placed)]
        targets = {h.target for h in self._prior if h.target}
        evidence = (
            (len(self._taken), len(self._passed), len(self._mentioned)),
            (
                *self.brought.items(),
                *deliveries,
                *self.answered.items(),
                total,
                self.briefing.house,
            ),
            {at: self._looked.get(room_of(at), 0) // 5 for at in targets},
            [at for at in self._where.values() if at in targets],
        )
        if evidence == self._weighed:
            return False
        self._weighed = evidence
        basis = self.briefing.house, len(self.briefing.objects), {*self.brought.values()}
        if (basis, self.answered) != self._basis:
            self._basis, self._by_chance = (basis, dict(self.answered)), self._strays()
            self._prior = [self._given_answers(these) for these in self._priors()]
        weighed = [h._replace(weights=self._weigh(h, deliveries, total)) for h in self._prior]
        scale = sum(h.weights.sum() for h in weighed) or 1
        self.hypotheses = [h._replace(weights=h.weights / scale) for h in weighed]
        self.at_least = marginals(self.hypotheses, self._family.objects[1])
        return True

    def _strays(self) -> dict[str, NDArray[np.float64]]:
        """By class: how many of its objects each place would hold by chance."""
        stock, kinds = Counter(obj.kind for obj in self.briefing.objects), sorted(self._kinds)
        rows = usual_places(self.briefing.house, kinds)
        return {kind: stock[kind] * row for kind, row in zip(kinds, rows, strict=True)}

    def _priors(self) -> Iterator[Hypotheses]:
        """Each task is as likely as any other, and so is each of its targets."""
        briefing, family = self.briefing, self._family
        stock = Counter(obj.kind for obj in briefing.objects)
        for task in family.tasks:
            counts, chances = _counts(len(task.kinds), family.objects, family.classes)
            if briefing.role.briefing != "rooms":
                possible = (counts <= [stock[kind] for kind in task.kinds]).all(axis=1)
                counts, chances = counts[possible], chances[possible]
            for target, share in self._targets(task).items() if len(counts) else ():
                yield Hypotheses(task.kinds, target, counts, chances * share)

    def _targets(self, task: Task) -> dict[Place | None, float]:
        weights: dict[Place | None, float] = dict.fromkeys(targets_of(task, self.briefing.house), 1)
        if self.briefing.unseen:
            weights[None] = _UNFOUND
        shares = {target: weight / sum(weights.values()) for target, weight in weights.items()}
        return {**dict.fromkeys(self.brought.values(), _ODD_TARGET), **shares}

    def _given_answers(self, these: Hypotheses) -> Hypotheses:
        wrong = sum(these.meet(question) != yes for question, yes in self.answered.items())
        return these._replace(weights=these.weights * SLIP**wrong)

    def _weigh(
        self, these: Hypotheses, stated: Sequence[Placed], total: int | None
    ) -> NDArray[np.float64]:
        weights, size = these.weights.copy(), these.counts.sum(axis=1)
        taken: Counter[str] = Counter()
        for obj in self._taken:  # as if drawn from the goal, without putting back
            left = these.of(obj.kind) - taken[obj.kind]
            weights *= np.maximum(left / np.maximum(size - taken.total(), 1), SLIP)
            taken[obj.kind] += 1
        for kind, count in self._passed.items():
            weights *= np.where(these.of(kind) > count, PASSING, 1)
        for kind in self._mentioned:
            weights *= np.where(these.of(kind), 1, SLIP)
        weights *= SLIP ** sum(place != these.target for place in self.brought.values())
        for predicate in stated:
            fits = (these.of(predicate.kind) == predicate.count) & (these.target == predicate.place)
            weights *= np.where(fits, 1, SLIP**2)
        if total:
            weights *= np.where((these.counts > 0).sum(axis=1) == total, 1, SLIP)
        return weights * self._at_target(these, size) if these.target else weights

    def _at_target(self, these: Hypotheses, size: Counts) -> NDArray[np.float64]:
        """The likelihood of what lies at the target, against its lying there by chance."""
        target, house = these.target, self.briefing.house
        assert target and target.room

        def nothing_yet(step: int) -> float:
            return exp(-max(step / house.routes.diameter - FIRST_DELIVERY, 0) / DELIVERY_TIME)

        ratio, delivered = np.ones(len(size)), target in self.brought.values()
        for obj, step in self._found.get(target, {}).items():
            if obj.kind in these.kinds:
                # What a goal wants does not start at its target, so it was brought there.
                by_chance = self._by_chance[obj.kind][target.index]
                early = EARLY * min(step / house.routes.diameter, 1)
                by_hand = max(1 - nothing_yet(step), early) * np.minimum(
                    2 * these.of(obj.kind) / size, 1
                )
                ratio *= np.where(these.of(obj.kind), np.maximum(by_hand / by_chance, SLIP), 1)
                delivered |= bool(step) and ratio.max() > 1
        if not delivered:
            ratio *= nothing_yet(self._looked.get(target.room, 0))
        there = Counter(
            obj.kind for obj, at in self._where.items() if at and at.index == target.index
        )
        if not there:
            return ratio
        met = (these.counts <= [there[kind] for kind in these.kinds]).all(axis=1)
        return np.asarray(ratio * np.where(met, SLIP, 1))  # or the episode would be over


def marginals(
    hypotheses: Sequence[Hypotheses], most: int
) -> dict[tuple[str, Place | None], NDArray[np.float64]]:
    """By class and target: the weight of the hypotheses that want at least 1, 2, ... there."""
    table: dict[tuple[str, Place | None], NDArray[np.float64]] = {}
    for kinds, target, counts, weights in hypotheses:
        for kind, column in zip(kinds, counts.T, strict=True):
            at_least = np.bincount(column, weights, most + 1)[:0:-1].cumsum()[::-1]
            table[kind, target] = table.get((kind, target), 0) + at_least
    return table
