import numpy as np
import pytest
from houses import Names, episode_of, flat, mind_in
from pytest import approx

import pce
from pce.agents.pce import PCE
from pce.envs import SUITES
from pce.reasoning.belief_stages import BeliefComposer, BeliefEvaluator, BeliefPlanner
from pce.reasoning.likelihood import Outlook
from pce.reasoning.tree import Assumption, Leaf, Score, Split, best_leaf, leaves

WORKED = [
    Score(0.42, 0.9, 0.3),
    Score(0.28, 0.5, 0.1),
    Score(0.15, 0.8, 0.05),
    Score(0.15, 0.3, 0.2),
]
FLAT = flat()
the = Names(FLAT)
SEARCHES = [pce.Subgoal("find", s) for s in (the.in_fridge, the.in_cabinet, the.in_oven, the.hall)]


@pytest.mark.parametrize(
    ("weight", "utilities", "best"),
    [
        (0, [0.378, 0.140, 0.120, 0.045], 0),
        (1, [0.078, 0.040, 0.070, -0.155], 0),
        (2, [-0.222, -0.060, 0.020, -0.355], 2),
    ],
)
def test_the_worked_tree_gives_the_worked_utilities_and_action(weight, utilities, best):
    class Worked(PCE):
        def reset(self, context):
            super().reset(context)
            self.composer = self.evaluator = self

        def compose(self, mind, plan):
            a, b, c, d = map(Leaf, SEARCHES)
            return Split(
                Assumption("A"), Split(Assumption("B"), a, b), Split(Assumption("D"), c, d)
            )

        def evaluate(self, mind, tree):
            return WORKED

    assert [score.utility(weight) for score in WORKED] == approx(utilities)
    episode = episode_of(FLAT, Worked, settings={"pce.cost_weight": weight})
    episode.step()
    assert episode.agents[0].mind.subgoal == SEARCHES[best]


def test_a_paths_likelihood_is_its_frequency_among_worlds_drawn_from_the_belief():
    scenario = flat(objects=[{"class": "plate", "in": "oven", "count": 2}])
    _, mind = mind_in(scenario)
    fridge, cabinet, oven = (Assumption("", search) for search in SEARCHES[:3])
    rng = np.random.default_rng(0)
    worlds = np.array([rng.choice(len(row), 40_000, p=row) for row in mind.belief.matrix])
    at = {a: (worlds == a.about.site.index).any(axis=0) for a in (fridge, cabinet, oven)}
    for path in (
        ((fridge, True),),
        ((fridge, False), (cabinet, True)),
        ((fridge, True), (cabinet, True), (oven, False)),
        ((fridge, True), (cabinet, True), (oven, True)),
    ):
        frequency = np.mean([at[a] == holds for a, holds in path], axis=0) == 1
        assert Outlook(mind).likelihood(path) == approx(frequency.mean(), abs=0.01)


def decisions(seeds):
    """The mind at each step of some episodes, with the tree and scores that it gives."""
    for seed in seeds:
        episode = episode_of(SUITES["household"].scenario(seed), "pce,pce")
        while not episode.world.over:
            episode.step()
            mind, context = episode.agents[0].mind, episode.agents[0].policy.context
            tree = BeliefComposer(3).compose(mind, BeliefPlanner(context).plan(mind))
            yield mind, tree, BeliefEvaluator(context).evaluate(mind, tree)


def test_trees_are_shallow_and_consistent_and_their_leaves_cover_all_cases():
    depths = set()
    for mind, tree, scores in decisions(range(4)):
        for path, leaf in leaves(tree):
            assert len({assumption for assumption, _ in path}) == len(path)
            assert leaf.choice in mind.options()
            depths.add(len(path))
        assert sum(score.likelihood for score in scores) == approx(1)
        assert all(0 <= score.likelihood <= 1 and 0 <= score.gain <= 1 for score in scores)
        if isinstance(tree, Split):
            assert len({leaf.choice for _, leaf in leaves(tree)}) > 1
    assert depths == {0, 1, 2, 3}


def test_the_tree_is_no_decoration_on_the_greedy_choice():
    differs = [
        list(leaves(tree))[best_leaf(scores, 1)][1].choice
        != max(mind.options(), key=lambda option: mind.gain(option) / mind.cost(option))
        for mind, tree, scores in decisions(range(8))
        if isinstance(tree, Split)
    ]
    assert np.mean(differs) > 0.05
