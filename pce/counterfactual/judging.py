"""The steps that one decision lost. The judge sees the agent's mind, and nothing of the world.

The best option is picked in one sample of worlds, and the loss is measured in another. The least
of many noisy figures is too low, so a single sample would find a loss even among equal options.
"""

from collections.abc import Collection, Mapping
from copy import copy
from functools import cache, cached_property
from math import ceil
from statistics import fmean
from typing import Any

import numpy as np

from pce.comms.goal_questions import steps_saved
from pce.comms.strategies import Confident
from pce.counterfactual.mistakes import NotedTree
from pce.envs.actions import WAIT, Move, Subgoal, Wait
from pce.envs.messages import Answer, GoalAnswer, GoalQuestion, Message, Question, Text
from pce.llm.model import Model
from pce.mind import Mind
from pce.mind.options import WAITING
from pce.policy import Context
from pce.policy.budget import greedy_choice
from pce.search.message_value import draft, surplus
from pce.search.option_value import WorldSample
from pce.settings import Settings, VoiSettings

BASELINES = "greedy", "floor-nearest"
_FINALISTS = 4  # the options that go on from a quarter of the picking worlds to all of them
_BATCH = 24  # worlds; given more, `surplus` stops once it sees a sign, which biases its figure
_SAY = "say: "


class Unjudged(Exception):
    """The search cannot value this decision. The text says why."""


class Judge:
    """Values the choices that one mind has in one step."""

    def __init__(self, mind: Mind, tree: NotedTree, worlds: int, seed: list[int]) -> None:
        self._mind, self._tree, self._worlds, self._seed = mind, tree, worlds, seed

    def subgoal(self, chosen: Subgoal, baselines: Mapping[str, Subgoal]) -> dict[str, Any]:
        """The loss against the best of the agent's options, with no word said."""
        mind = self._mind
        options = list(dict.fromkeys([*mind.options(), chosen]))
        if len(options) == 1:
            raise Unjudged("there was one option")
        if mind.goal.complete and {chosen, greedy_choice(mind)} & mind.offer.joint.keys():
            raise Unjudged("the search does not value work that needs two agents")
        scoring = self._samples[2]
        going_on = scoring.steps(self._best) > 0  # the agent knows that the episode is not over
        if not going_on.any():
            raise Unjudged("the goal seems to be met")

        def steps(option: Subgoal) -> float:
            return float(self._steps(scoring, option)[going_on].mean())

        best = self._best_of(options)
        return {
            "best": str(best),
            "loss": steps(chosen) - steps(best),
            "mistakes": self._tree.mistakes(
                chosen, options, lambda text, option: text == str(option), self._best_of, steps
            ),
            "baselines": {
                name: {"do": str(own), "loss": steps(own) - steps(best)}
                for name, own in baselines.items()
            },
        }

    def talk(self, said: Message | None, subgoal: Subgoal | None) -> dict[str, Any] | None:
        """The loss against silence or a better message, each followed by the same subgoal.

        There is none if the agent was silent and had nothing to say, or work at hand to finish.
        """
        mind = copy(self._mind)
        free = not mind.briefing.channel.cost or mind.options() == [WAITING]
        if said is None and (
            free or not (subgoal and isinstance(mind.next_action(subgoal), Move | Wait))
        ):
            return None
        if free:
            raise Unjudged("speaking put nothing off")
        _check_modelled(said)
        mind.subgoal = subgoal = subgoal or self._best
        # Where a strategy speaks for the policy, it would do so for a baseline too.
        # `confident` only puts its news off for work at hand, so it is asked as if that were done.
        planned = WAIT if mind.next_action(subgoal) == WAIT else Move(1, 0)
        usual = Confident().speak(mind, planned) if mind.may_speak else said
        options = list(dict.fromkeys([None, said, usual, draft(mind, subgoal)]))
        if len(options) == 1:
            return None

        @cache
        def steps(message: Message | None, sample: int = 2) -> float:
            return -self._saved(message, subgoal, sample) if message else 0.0

        def best_of(among: Collection[Message | None]) -> Message | None:
            return min((o for o in options if o in among), key=lambda option: steps(option, 1))

        def stands_for(text: str, option: Message | None) -> bool:
            # A leaf's message may be worded anew when it is sent, so any stands for the one said.
            return text.startswith(_SAY) == bool(option) and (not said or option in (None, said))

        best = best_of(options)
        baseline = {"do": talk_text(usual), "loss": steps(usual) - steps(best)}
        return {
            "best": talk_text(best),
            "loss": steps(said) - steps(best),
            "mistakes": self._tree.mistakes(said, options, stands_for, best_of, steps),
            "baselines": dict.fromkeys(BASELINES, baseline),
        }

    @cached_property
    def _samples(self) -> list[WorldSample]:
        """For a first sifting, for picking the best, and for scoring."""
        counts = self._worlds // 4, self._worlds, self._worlds
        samples = [WorldSample(self._mind, n, self._rng(k)) for k, n in enumerate(counts)]
        if not samples[0].minds:
            raise Unjudged("the agent knows of no target that the goal may have")
        return samples

    @cached_property
    def _best(self) -> Subgoal:
        return self._best_of(self._mind.options())

    def _best_of(self, options: Collection[Subgoal]) -> Subgoal:
        """Of equals, it takes the one that `greedy` prefers, whatever the agent chose."""
        mind, (sifting, picking, _) = self._mind, self._samples
        ranked = sorted(dict.fromkeys(options), key=lambda o: (-mind.gain_per_step(o), str(o)))
        if len(ranked) > _FINALISTS + 1:
            ranked[1:] = sorted(ranked[1:], key=lambda o: self._steps(sifting, o).mean())
        return min(ranked[: _FINALISTS + 1], key=lambda o: self._steps(picking, o).mean())

    def _steps(self, sample: WorldSample, option: Subgoal) -> Any:
        """A wait is charged for its own step, and not for the choice that comes after it."""
        if option == WAITING and option not in self._mind.options():
            return sample.steps(self._best, wait=1)
        return sample.steps(option)

    def _saved(self, message: Message, subgoal: Subgoal, sample: int) -> float:
        """The steps that a message saves, net of its cost, as `voi` reckons them."""
        mind, minds = self._mind, self._samples[sample].minds
        if questions := [claim for claim in message.claims if isinstance(claim, GoalQuestion)]:
            return steps_saved(mind, questions) - 2 * mind.briefing.channel.cost
        batches = ceil(self._worlds / _BATCH / len(minds))
        settings = Settings(voi=VoiSettings(worlds=min(self._worlds, _BATCH), margin=0))
        context = Context(mind.briefing, self._rng(3 + sample), settings, Model(settings.llm))
        savings = []
        for told in map(copy, minds):
            told.subgoal = subgoal
            savings += [surplus(told, message, context) for _ in range(batches)]
        return fmean(savings)

    def _rng(self, stream: int) -> np.random.Generator:
        return np.random.default_rng([*self._seed, stream])


def talk_text(message: Message | None) -> str:
    return f"{_SAY}{message}" if message else "say nothing"


def _check_modelled(message: Message | None) -> None:
    claims = message.claims if message else ()
    if any(isinstance(claim, Question | Answer | GoalAnswer) for claim in claims):
        raise Unjudged("the search does not model questions about places, or answers")
    if any(isinstance(claim, Text) for claim in claims):
        raise Unjudged("the search does not model free text")
