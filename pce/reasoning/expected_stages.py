"""The `belief` reasoner's Composer and Evaluator under `pce.utility=expected`.

The paper's rule scores an action by one leaf alone, and by its first step alone. This rule scores
it by the steps that the team needs after it, on average over the worlds that the Composer draws.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pce.comms.goal_questions import steps_saved
from pce.envs.actions import Subgoal
from pce.envs.messages import GoalQuestion, Intent, Message
from pce.mind import Mind
from pce.mind.skills import has_looked
from pce.policy import Context
from pce.policy.budget import greedy_choice
from pce.reasoning.belief_stages import SURE, BeliefComposer, in_one_scale
from pce.reasoning.likelihood import Outlook
from pce.reasoning.team_planner import news_for, plays_out
from pce.reasoning.tree import Flat, Leaf, Plan, Score, Split, Tree, best_leaf, leaves
from pce.search.compiled.arrays import NONE
from pce.search.compiled.records import Records
from pce.search.encoding import SearchProblem
from pce.search.message_value import surplus
from pce.search.option_value import steps_after
from pce.search.race import Saving, race

# In steps, but for the first two. docs/methods/policies.md says how these were chosen.
_WHIM = 0.2  # by this share, simulated agents misjudge their options, so that no tie decides
_WASTE = 0.3  # of the steps spent at a poorer rate than the best, the share that is lost for good
_FAR = 10  # the most steps that count toward that loss
_DOUBT_OF_SEARCHES = 1.5  # how far a one-step guess may be off between two searches
_DOUBT = 5.0  # and between any other two options
_HABIT = 0.2  # the lead that the best rate is given, as partners expect it
_INERTIA = 0.3  # the lead that the present subgoal is given


@dataclass(frozen=True, slots=True)
class Possibilities(Flat):
    """A tree, with the drawn worlds in which its assumptions, and all others, are settled."""

    problem: SearchProblem
    worlds: Records


@dataclass
class WorldComposer:
    """Draws the worlds that may be, and builds a tree on the assumptions that matter most.

    Talk is a leaf under what partners know. Candidates that are best under no path of the tree
    stand beside it, as they may be best on average.
    """

    context: Context

    def compose(self, mind: Mind, plan: Plan) -> Tree:
        settings = self.context.settings
        options = [c for c in plan.candidates if isinstance(c, Subgoal)] or mind.options()
        first = tuple(options[: settings.pce.candidates])
        others = tuple(a for a in plan.assumptions if a.kind != "knows" and a.about in first)
        tree = BeliefComposer(settings.pce.depth).compose(mind, Plan("", first, others))
        chosen = [leaf.choice for _, leaf in leaves(tree)]
        branches = [tree, *(Leaf(option) for option in options if option not in chosen)]
        # A user's Planner may propose a message with no assumption behind it.
        knowing = (a for a in plan.assumptions if a.kind == "knows")
        for message in (c for c in plan.candidates if isinstance(c, Message)):
            if (assumption := next(knowing, None)) and SURE < (assumption.chance or 0) < 1 - SURE:
                branches.append(Split(assumption, Leaf(message), Leaf(chosen[0])))
            else:
                branches.append(Leaf(message))
        if len(options) > 1 and plays_out(mind):
            problem = _problem(mind)
            worlds = problem.draw(settings.mcts.simulations // 2, self.context.rng)
            return Possibilities(tuple(branches), problem, worlds)
        return Flat(tuple(branches)) if len(branches) > 1 else tree


class ExpectedEvaluator:
    """L is the path's chance, and L times G what the leaf's action saves over all the worlds."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._weighed = ""  # the last message that was not worth sending

    def evaluate(self, mind: Mind, tree: Tree) -> list[Score]:
        outlook, paths = Outlook(mind), list(leaves(tree))
        options = [leaf.choice for _, leaf in paths if isinstance(leaf.choice, Subgoal)]
        saved = self._savings(mind, list(dict.fromkeys(options)) or [greedy_choice(mind)], tree)
        best, judged = max(saved, key=saved.__getitem__), []
        for path, leaf in paths:
            likelihood = max(outlook.likelihood(path), SURE)  # so that G stays in proportion
            if isinstance(leaf.choice, Subgoal):
                spent, net = mind.cost(leaf.choice), saved[leaf.choice]
            else:  # talk only puts the best action off
                spent = mind.briefing.channel.cost
                net = saved[best] + self._surplus(mind, _before(mind, leaf.choice, best))
            # G cannot be negative. What is missing goes into C, which leaves U as it is.
            gain = max(net + spent, 0) / likelihood
            judged.append((likelihood, gain, max(spent, -net)))
        return in_one_scale(mind, judged)

    def _savings(self, mind: Mind, options: list[Subgoal], tree: Tree) -> dict[Subgoal, float]:
        """The steps by which each option beats the worst of them."""
        usual = max(options, key=mind.gain_per_step)
        guesses = {option: _guess(mind, option, usual) for option in options if option != usual}
        saved = {usual: 0.0} | {option: guess.mean for option, guess in guesses.items()}
        if guesses and plays_out(mind) and (drawn := _worlds_of(mind, tree, self._context.rng)):
            saved |= self._played(mind, usual, guesses, *drawn)
            if (own := mind.subgoal) in saved and own and not has_looked(mind, own):
                saved[own] += _INERTIA
        saved[usual] += _HABIT
        return {option: steps - min(saved.values()) for option, steps in saved.items()}

    def _played(
        self,
        mind: Mind,
        usual: Subgoal,
        guesses: dict[Subgoal, Saving],
        problem: SearchProblem,
        worlds: Records,
    ) -> dict[Subgoal, float]:
        context, settings = self._context, self._context.settings.mcts
        numbers = {problem.number(option): option for option in reversed([usual, *guesses])}
        numbers.pop(NONE, None)
        distinct = {option: guesses[option] for option in guesses if option in numbers.values()}
        if not distinct or usual not in numbers.values():
            return {}
        budget = settings.simulations
        if settings.budget is not None:
            budget = min(budget, settings.budget - int(context.counts.get("simulations", 0)))
        saved, used = race(
            lambda option, some: steps_after(mind, problem, worlds[some], option),
            usual,
            distinct,
            len(worlds),
            budget,
        )
        context.count("simulations", used)
        return saved

    def _surplus(self, mind: Mind, message: Message) -> float:
        questions = [claim for claim in message.claims if isinstance(claim, GoalQuestion)]
        if questions:
            price = 2 * mind.briefing.channel.cost + self._context.settings.voi.margin
            return steps_saved(mind, questions) - price
        if str(message) == self._weighed:
            return -1.0
        steps = surplus(mind, message, self._context)
        self._weighed = "" if steps > 0 else str(message)
        return steps


def reworded(mind: Mind, tree: Tree, scores: Sequence[Score], cost_weight: float) -> Tree:
    """The tree with each message as it was weighed: said before the action that scored best."""
    scored = zip(leaves(tree), scores, strict=True)
    acts = [(leaf.choice, s) for (_, leaf), s in scored if isinstance(leaf.choice, Subgoal)]
    if not acts:
        return tree
    best = acts[best_leaf([score for _, score in acts], cost_weight)][0]

    def node(tree: Tree) -> Tree:
        if isinstance(tree, Split):
            return Split(tree.assumption, node(tree.if_true), node(tree.if_false))
        if isinstance(tree, Flat):
            return Flat(tuple(map(node, tree.choices)))
        return Leaf(_before(mind, tree.choice, best)) if isinstance(tree.choice, Message) else tree

    return node(tree)


def _before(mind: Mind, message: Message, subgoal: Subgoal) -> Message:
    """News that was drafted with a claim on one subgoal, drafted again for another."""
    meant = next((c.subgoal for c in message.claims if isinstance(c, Intent)), subgoal)
    if meant == subgoal or message != news_for(mind, meant):
        return message
    return news_for(mind, subgoal) or Message((Intent(subgoal),))


def _guess(mind: Mind, option: Subgoal, usual: Subgoal) -> Saving:
    """What an option saves against the one with the best gain per step, judged by that alone."""
    doubt = _DOUBT_OF_SEARCHES if option.skill == usual.skill == "find" else _DOUBT
    if option not in mind.prospects:  # an early lift, which the rates say nothing about
        return Saving(0, doubt)
    poorer = 1 - mind.gain_per_step(option) / (mind.gain_per_step(usual) or 1)
    return Saving(-_WASTE * poorer * min(mind.cost(option), _FAR), doubt)


def _problem(mind: Mind) -> SearchProblem:
    problem = SearchProblem(mind, _WHIM)
    if mind.may_speak or any(map(mind.team.in_touch, mind.partners)):
        problem = problem.talking()
    problem.start.bodies[mind.briefing.agent].resolved = True
    return problem


def _worlds_of(
    mind: Mind, tree: Tree, rng: np.random.Generator
) -> tuple[SearchProblem, Records] | None:
    """The Composer's worlds. Without them there is the likeliest world alone.

    That misleads more than it helps while something has yet to be found, so then there is none.
    """
    if isinstance(tree, Possibilities):
        return tree.problem, tree.worlds
    if mind.offer.wanted - Counter(obj.kind for obj in mind.remaining.lying):
        return None
    problem = _problem(mind)
    return problem, problem.likeliest(rng)
