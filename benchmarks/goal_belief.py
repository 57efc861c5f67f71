"""How well a silent helper guesses the goal: Brier scores by step, and calibration.

    python benchmarks/goal_belief.py [--episodes 1000] [--seed 0]

An event is "the goal wants this class at this target". The score is the sum of the squared errors
over all such events, and the prior's is that of the helper's belief before it has seen anything.
"""

import argparse
from collections import defaultdict
from itertools import pairwise

import numpy as np

from pce.envs import SUITES
from pce.episodes.episode import Episode
from pce.episodes.team import Team
from pce.mind.goal_belief import GoalBelief

STEPS = (0, 5, 10, 20, 30, 40, 60)
BANDS = (0, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1.01)


def events(belief: GoalBelief, goal: set[object]) -> list[tuple[float, bool]]:
    return [(belief.chance(*pair), pair in goal) for pair in goal | belief.at_least.keys()]


def brier(pairs: list[tuple[float, bool]]) -> float:
    return sum((chance - happened) ** 2 for chance, happened in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--episodes", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()

    scores, forecasts = defaultdict(list), []
    for seed in range(given.seed, given.seed + given.episodes):
        scenario = SUITES["helper"].scenario(seed)
        episode = Episode(scenario, Team.of("greedy,greedy", "silent"), seed)
        goal = {(predicate.kind, predicate.place) for predicate in scenario.goal}
        prior = GoalBelief(episode.world.briefing(1), scenario.family)
        prior.update((), None)
        while not episode.over and (step := episode.world.state.step) <= STEPS[-1]:
            episode.step()
            if step in STEPS:
                now = events(episode.agents[1].mind.goal.belief, goal)
                scores[step].append((brier(now), brier(events(prior, goal))))
                forecasts += now

    print("| Step | Episodes still running | Belief | Prior | Difference |\n|---|---|---|---|---|")
    for step, pairs in scores.items():
        own, before = np.array(pairs).T
        mean, error = (own - before).mean(), 1.96 * (own - before).std(ddof=1) / len(own) ** 0.5
        interval = f"{mean:+.2f} [{mean - error:+.2f}, {mean + error:+.2f}]"
        print(f"| {step} | {len(own)} | {own.mean():.2f} | {before.mean():.2f} | {interval} |")
    print("\n| Stated chance | Forecasts | Mean chance | Share true |\n|---|---|---|---|")
    chance, happened = np.array(forecasts).T
    for low, high in pairwise(BANDS):
        band = (low <= chance) & (chance < high)
        means = f"{chance[band].mean():.3f} | {happened[band].mean():.3f}"
        print(f"| {low:g} to {min(high, 1):g} | {band.sum()} | {means} |")


if __name__ == "__main__":
    main()
