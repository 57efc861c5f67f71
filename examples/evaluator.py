"""PCE with another Evaluator. A Planner or a Composer is replaced in the same way.

pce compare --team pce,pce --team examples/evaluator.py:Hopeful,examples/evaluator.py:Hopeful
"""

import pce


class NoDoubts:
    """Takes every assumption to hold, and so judges a leaf by its gain for each step."""

    def evaluate(self, mind, tree):
        return [
            pce.Score(likelihood=1, gain=self.gain(mind, leaf.choice), cost=0)
            for _path, leaf in pce.leaves(tree)
        ]

    def gain(self, mind, choice):
        if not isinstance(choice, pce.Subgoal):  # a message
            return 0
        return min(mind.gain(choice) / mind.cost(choice), 1)


class Hopeful(pce.PCE):
    """PCE without likelihoods."""

    def reset(self, context):
        super().reset(context)
        self.evaluator = NoDoubts()
