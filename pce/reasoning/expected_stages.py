"""The `belief` reasoner under `pce.utility=expected`, for worlds where agents need each other.

The paper's rule scores an action by one leaf alone, and by its first step alone. This rule scores
it by the steps that the team is expected to need after it, over all the scenarios of the tree.
"""

from dataclasses import dataclass, field, replace

from pce.comms.goal_questions import GoalInquirer, is_told_soon, steps_saved
from pce.envs.actions import Subgoal
from pce.envs.messages import GoalQuestion, Intent, Message
from pce.mind import Mind
from pce.policy import Context
from pce.policy.budget import greedy_choice
from pce.reasoning.belief_stages import BeliefComposer, in_one_scale, price_of_an_object
from pce.reasoning.likelihood import Outlook
from pce.reasoning.tree import Assumption, Flat, Leaf, Plan, Planner, Score, Split, Tree, leaves
from pce.search.encoding import SearchProblem
from pce.search.message_value import chance_of_news, surplus
from pce.search.planning import priors, search

_SURE = 0.02
_RARE = 0.02  # a leaf that is less likely than this does not get the whole of its action's value


@dataclass
class AskingPlanner:
    """Adds questions about the goal, and the assumptions on it and on what partners know."""

    planner: Planner
    context: Context
    _inquirer: GoalInquirer = field(default_factory=GoalInquirer)

    def plan(self, mind: Mind) -> Plan:
        plan = self.planner.plan(mind)
        candidates, assumptions = list(plan.candidates), list(plan.assumptions)
        for choice in plan.candidates:
            if isinstance(choice, Message):
                text = f"a partner does not know that {choice.claims[0]}"
                assumptions.append(Assumption(text, None, "knows", chance_of_news(mind, choice)))
            elif choice.object and (chance := _chance_needed(mind, choice)) < 1 - _SURE:
                where = "" if choice.skill == "grab" else f" {choice.site}"
                text = f"the goal wants another {choice.object.kind}{where}"
                assumptions.append(Assumption(text, choice, "goal", chance))
        asking = mind.may_speak and not (mind.goal.complete or is_told_soon(mind))
        if asking and (inquiry := self._inquirer.due(mind, self.context)):
            candidates.append(inquiry.message)
            chance = (1 - mind.briefing.channel.loss) ** 2
            assumptions.append(Assumption("a partner can tell me the goal", None, "knows", chance))
        return Plan(plan.reasoning, tuple(candidates), tuple(assumptions))


def _chance_needed(mind: Mind, option: Subgoal) -> float:
    goal, obj = mind.goal, option.object
    assert obj
    if option.skill == "grab":
        return goal.chance_wanted(obj.kind, mind.offer.wanted[obj.kind])
    target = mind.remaining.cargo.get(obj)
    return goal.chance_of_target(obj.kind, target) if target else 1.0


@dataclass
class ScenarioComposer:
    """Splits first on what partners know, with talk as the leaf, and then as `BeliefComposer`.

    Candidates that are best in no one scenario stand beside the tree, as they may be on average.
    """

    depth: int

    def compose(self, mind: Mind, plan: Plan) -> Tree:
        options = tuple(c for c in plan.candidates if isinstance(c, Subgoal))
        others = tuple(a for a in plan.assumptions if a.kind != "knows")
        tree = BeliefComposer(self.depth).compose(mind, Plan(plan.reasoning, options, others))
        chosen = [leaf.choice for _, leaf in leaves(tree)]
        beside: list[Tree] = [Leaf(option) for option in options if option not in chosen]
        # A user's Planner may propose a message with no assumption behind it.
        knowing = (a for a in plan.assumptions if a.kind == "knows")
        for message in (c for c in plan.candidates if isinstance(c, Message)):
            if (assumption := next(knowing, None)) and _SURE < (assumption.chance or 0) < 1 - _SURE:
                beside.append(Split(assumption, Leaf(message), Leaf(chosen[0])))
            else:
                beside.append(Leaf(message))
        return Flat((tree, *beside)) if beside else tree


class ExpectedEvaluator:
    """L is the path's chance, and L times G what the leaf's action saves over all scenarios."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._weighed = ""  # the last message that was not worth sending

    def evaluate(self, mind: Mind, tree: Tree) -> list[Score]:
        outlook, paths = Outlook(mind), list(leaves(tree))
        saved = self._savings(
            mind, [leaf.choice for _, leaf in paths if isinstance(leaf.choice, Subgoal)]
        )
        best, judged = max(saved.values(), default=0), []
        for path, leaf in paths:
            likelihood = outlook.likelihood(path)
            if isinstance(leaf.choice, Subgoal):
                spent, net = mind.cost(leaf.choice), saved[leaf.choice]
            else:  # talk only puts the best action off
                spent, net = mind.briefing.channel.cost, best + self._surplus(mind, leaf.choice)
            # G cannot be negative. What is missing goes into C, which leaves U as it is.
            judged.append(
                (likelihood, max(net + spent, 0) / max(likelihood, _RARE), max(spent, -net))
            )
        return in_one_scale(mind, judged)

    def _savings(self, mind: Mind, options: list[Subgoal]) -> dict[Subgoal, float]:
        """The steps by which each option beats the worst of them."""
        context, price = self._context, price_of_an_object(mind) * mind.cost(greedy_choice(mind))
        values = {option: price * mind.gain_per_step(option) for option in options}
        if len(values) > 1 and plays_out(mind):
            problem, settings = SearchProblem(mind), context.settings.mcts
            weights = priors(mind, problem, len(mind.options()))
            weights = {option: weight for option, weight in weights.items() if option in values}
            weights = {
                option: weight / (sum(weights.values()) or 1) for option, weight in weights.items()
            }
            used = context.counts.get("simulations", 0) + settings.simulations
            if len(weights) > 1 and (settings.budget is None or used <= settings.budget):
                worlds = problem.draw(settings.simulations, context.rng)
                verdicts, used = search(problem, weights, worlds, settings)
                context.count("simulations", used)
                # An option that was tried less often is not trusted to beat the one tried most.
                found = {
                    v.subgoal: min(v.value, verdicts[0].value - 0.01 * n)
                    for n, v in enumerate(verdicts)
                }
                values = {option: found.get(option, min(found.values()) - 1) for option in values}
        return {option: value - min(values.values()) for option, value in values.items()}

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


def plays_out(mind: Mind) -> bool:
    """Whether the search models this decision well: it has no guesses and no conventions."""
    able = all(role.abilities.opens is True for role in mind.briefing.roles)
    lifting = any(obj.heavy for obj in mind.belief.needed)
    return able and mind.goal.complete and not (lifting or mind.goal.doubted or mind.offer.joint)


def claiming(message: Message, subgoal: Subgoal) -> Message:
    """The same message, whose claim on a subgoal is on the one that was judged best."""
    claims = (Intent(subgoal) if isinstance(claim, Intent) else claim for claim in message.claims)
    return replace(message, claims=tuple(claims))
