"""The readable door to the search."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pce.clock import excused
from pce.envs.actions import Subgoal
from pce.envs.errors import InputError
from pce.envs.messages import Claim
from pce.mind import Mind
from pce.search.compiled.arrays import NONE, SimState
from pce.search.compiled.records import Records
from pce.search.encoding import SearchProblem
from pce.settings import MAX_SIMULATIONS, MctsSettings

_PRIOR_POWER = 0.15  # gain per step only hints at the best option, so the priors are nearly flat
_PLAIN = MctsSettings()
_NOTICE = "pce: compiling the search. This takes some 10 seconds, and is kept for the next time."


@dataclass(frozen=True, slots=True)
class Verdict:
    """What a search found out about one option. `value` is minus the team's remaining steps."""

    subgoal: Subgoal
    visits: int
    value: float
    prior: float

    def as_data(self) -> dict[str, Any]:
        figures = {"visits": self.visits, "value": round(self.value, 2)}
        return {"do": str(self.subgoal), **figures, "prior": round(self.prior, 3)}


def priors(mind: Mind, problem: SearchProblem, most: int) -> dict[Subgoal, float]:
    """The most promising options that the search can play, weighed by the skills' heuristics."""
    rates = {option: mind.gain_per_step(option) for option in mind.options()}
    numbers: dict[int, Subgoal] = {}
    for option in sorted(rates, key=lambda option: -rates[option]):
        if len(numbers) < most and (number := problem.number(option)) != NONE:
            numbers.setdefault(number, option)
    weights = {option: rates[option] ** _PRIOR_POWER for option in numbers.values()}
    return {option: weight / (sum(weights.values()) or 1) for option, weight in weights.items()}


def search(
    problem: SearchProblem,
    options: dict[Subgoal, float],
    worlds: Records,
    settings: MctsSettings,
    tolerance: float = 0.0,
) -> tuple[list[Verdict], int]:
    """The verdicts, the most visited first, and the simulations that were run.

    That is one for each world, unless the expected regret falls below `tolerance` steps.
    """
    edges, plain, used = _run(problem, options, worlds, settings, tolerance)
    edges = edges[: len(options)]
    usual = float(plain[: max(edges["visits"].max(), 1)].mean())
    verdicts = [
        Verdict(option, visits, value / max(visits, 1) - usual, prior)
        for option, (_, _, visits, value, prior, _) in zip(options, edges.tolist(), strict=True)
    ]
    return sorted(verdicts, key=lambda verdict: (-verdict.visits, -verdict.value)), used


def surroundings(mind: Mind) -> object:
    """What changes when a new site is seen, or a partner comes, goes, sets off or stops."""
    in_sight = [partner for partner in mind.partners if partner.last_seen == mind.observation.step]
    return len(mind.house.looked_at), [(p.agent, p.came_from is None) for p in in_sight]


def remaining_steps(
    mind: Mind, told: Sequence[Claim] | None = None, *, simulations: int = 200, seed: int = 0
) -> float:
    """The steps that the team still needs, by the search's model, if all follow `greedy`'s rule.

    With `told`, the agent first says those claims, at the channel's cost, and they arrive. Calls
    with one seed meet the same worlds, so their difference is far more exact than either figure.
    """
    if not 1 <= simulations <= MAX_SIMULATIONS:
        raise InputError(f"simulations: it should be from 1 to {MAX_SIMULATIONS:,}.")
    problem = SearchProblem(mind) if told is None else SearchProblem(mind).telling(told)
    return float(rollouts(problem, problem.draw(simulations, np.random.default_rng(seed))).mean())


def rollouts(problem: SearchProblem, worlds: Records) -> NDArray[np.float64]:
    """The steps that the team takes in each world, if all follow `greedy`'s rule."""
    return _run(problem, {}, worlds, _PLAIN)[1]


def _run(
    problem: SearchProblem,
    options: dict[Subgoal, float],
    worlds: Records,
    settings: MctsSettings,
    tolerance: float = 0.0,
) -> tuple[Records, NDArray[np.float64], int]:
    """The tree's edges, the plain rollout's steps in each world met, and the simulations run."""
    loop = _loop()
    from pce.search.compiled.compiler import warm_up  # as late as numba, which is slow to import

    tree = loop.tree_for(len(worlds), len(options), settings)
    state = SimState(*(array.copy() for array in problem.start))
    numbers = np.array([problem.number(option) for option in options], np.int64)
    weights, plain = np.array(list(options.values()), np.float64), np.zeros(len(worlds))
    known = loop.precedents_for(len(worlds), len(options))
    fixed = problem.constants, problem.start, state, worlds, known, tree, settings.depth
    warm_up(_NOTICE, loop.simulate, *fixed, numbers[:0], weights[:0], plain[:0], 0.0)
    used = loop.simulate(*fixed, numbers, weights, plain, float(tolerance))
    return tree.edges, plain, int(used)


@cache
def _loop() -> Any:
    with excused():
        from pce.search.compiled import loop
    return loop
