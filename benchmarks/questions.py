"""The mean number of questions that finds the truth, when only some questions are on offer.

Each random set has 16 hypotheses and 12 questions, each true of a hypothesis with a chance of its
own. A game ends when no question splits what is left. The mean over the truths is exact.
"""

import argparse

import numpy as np

from pce import uot
from pce.reporting.statistics import Estimate

HYPOTHESES, QUESTIONS = 16, 12


def mean_questions(left, choose):
    if (question := choose(left)) is None:
        return 0.0
    p = sum(weight for h, weight in left.items() if h in question.yes)
    yes, no = (mean_questions(uot.narrow(left, question, a), choose) for a in (True, False))
    return 1 + p * yes + (1 - p) * no


def one_set(seed, equal):
    rng = np.random.default_rng(seed)
    table = rng.random((QUESTIONS, HYPOTHESES)) < rng.uniform(0.1, 0.5, (QUESTIONS, 1))
    offered = [uot.Question(str(n), np.flatnonzero(row).tolist()) for n, row in enumerate(table)]
    weights = np.full(HYPOTHESES, 1 / HYPOTHESES) if equal else rng.dirichlet([1] * HYPOTHESES)

    def at_random(left):
        useful = [question for question in offered if uot.information_gain(left, question)]
        return useful[rng.integers(len(useful))] if useful else None

    rules = {
        "information gain": lambda left: uot.best_question(left, offered, depth=1),
        "look-ahead": lambda left: uot.best_question(left, offered),
        "random": at_random,
    }
    prior = dict(enumerate(weights.tolist()))
    return {name: mean_questions(prior, rule) for name, rule in rules.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=300)
    sets = parser.parse_args().sets
    for equal in (True, False):
        print(f"{'Equal' if equal else 'Random'} weights, n = {sets}")
        games = [one_set(seed, equal) for seed in range(sets)]
        means = {name: np.array([game[name] for game in games]) for name in games[0]}
        for name, values in means.items():
            paired = Estimate.of(values - means["information gain"])
            line = f"  {name:17}{values.mean():.3f}"
            if interval := paired.interval():
                line += f"  {paired.mean:+.3f} [{interval[0]:+.3f}, {interval[1]:+.3f}]"
            print(line)


if __name__ == "__main__":
    main()
