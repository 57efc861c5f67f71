"""The `belief` reasoner: all three stages, computed from the belief with no model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pce.envs.actions import Subgoal
from pce.envs.house import Room
from pce.envs.messages import Message
from pce.mind import Mind
from pce.policy import Context
from pce.policy.budget import greedy_choice
from pce.reasoning.likelihood import Outlook
from pce.reasoning.tree import Assumption, Flat, Leaf, Path, Plan, Score, Split, Tree, judge, leaves
from pce.search.message_value import draft, surplus

SURE = 0.02  # nearer than this to 0 or 1, an assumption is not worth a branch

#: A leaf's likelihood, the steps that it saves, and the steps that it spends.
Judged = tuple[float, float, float]


def by_belief(
    mind: Mind, context: Context, depth: int | None = None
) -> tuple[Subgoal | Message, dict[str, Any]]:
    """One whole decision: the choice, and its tree for the trace."""
    settings = context.settings.pce
    plan = BeliefPlanner(context).plan(mind)
    tree = BeliefComposer(settings.depth if depth is None else depth).compose(mind, plan)
    return judge(tree, BeliefEvaluator(context).evaluate(mind, tree), settings.cost_weight)


@dataclass
class BeliefPlanner:
    """Proposes the options that promise most, and names what each takes for granted."""

    context: Context

    def plan(self, mind: Mind) -> Plan:
        ranked = sorted(mind.options(), key=lambda option: -mind.gain_per_step(option))
        candidates = ranked[: self.context.settings.pce.candidates]
        assumptions = [a for option in candidates for a in assumptions_of(mind, option)]
        return Plan(stock_of(mind), (*candidates, *messages_of(mind)), tuple(assumptions))


def stock_of(mind: Mind) -> str:
    lacking = ", ".join(f"{kind} x{n}" for kind, n in mind.offer.wanted.items()) or "nothing"
    carried = ", ".join(map(str, mind.remaining.cargo)) or "nothing"
    return f"Still to fetch: {lacking}. To deliver: {carried}."


def messages_of(mind: Mind) -> list[Message]:
    """What the agent could say now, with a claim on its most promising option."""
    message = draft(mind, greedy_choice(mind)) if mind.may_speak else None
    return [message] if message else []


def success_of(option: Subgoal) -> Assumption | None:
    """That a search or a grab finds what it is after."""
    if option.skill == "find":
        where = f"out in {option.site}" if isinstance(option.site, Room) else option.site
        return Assumption(f"something we need is {where}", option)
    if option.skill == "grab":
        return Assumption(f"{option.object} is still {option.site}", option)
    return None


def assumptions_of(mind: Mind, option: Subgoal) -> Iterator[Assumption]:
    chance, share, _ = mind.prospects[option]
    if chance < 1 - SURE and (success := success_of(option)):
        yield success
    if share < 1 - SURE:
        yield Assumption(f"a partner will be first to {option}", option, "partner")


@dataclass
class BeliefComposer:
    """Splits on the assumption whose answer would improve the choice of action most.

    A message rests on no assumption of the tree, and stands beside it.
    """

    depth: int

    def compose(self, mind: Mind, plan: Plan) -> Tree:
        outlook = Outlook(mind)
        options = [c for c in plan.candidates if isinstance(c, Subgoal)] or mind.options()
        costs = [mind.cost(option) for option in options]

        def rates(path: Path) -> list[float]:
            gains = outlook.gains(options, path)
            return [gain / cost for gain, cost in zip(gains, costs, strict=True)]

        def grow(path: Path, here: list[float]) -> Tree:
            best, likelihood = here.index(max(here)), outlook.likelihood(path)
            splits = []
            assumed = {assumption for assumption, _ in path}
            for assumption in plan.assumptions if len(path) < self.depth else ():
                yes, no = (*path, (assumption, True)), (*path, (assumption, False))
                chance = outlook.likelihood(yes) / likelihood
                if SURE <= chance <= 1 - SURE and assumption not in assumed:
                    if_yes, if_no = rates(yes), rates(no)
                    # What acting on the answer adds. It is 0 unless the answer changes the action.
                    value = chance * (max(if_yes) - if_yes[best])
                    value += (1 - chance) * (max(if_no) - if_no[best])
                    splits.append((value, assumption, (yes, if_yes), (no, if_no)))
            if not splits or (split := max(splits, key=lambda split: split[0]))[0] <= 0:
                return Leaf(options[best])
            return Split(split[1], grow(*split[2]), grow(*split[3]))

        tree = grow((), rates(()))
        talk = [Leaf(c) for c in plan.candidates if isinstance(c, Message)]
        return Flat((tree, *talk)) if talk else tree


@dataclass
class BeliefEvaluator:
    """L is the path's chance. G is the steps saved and C the steps spent, both over one scale."""

    context: Context

    def evaluate(self, mind: Mind, tree: Tree) -> list[Score]:
        outlook, price = Outlook(mind), price_of_an_object(mind)
        judged = [
            (
                outlook.likelihood(path),
                price * outlook.gain(leaf.choice, path),
                mind.cost(leaf.choice),
            )
            for path, leaf in leaves(tree)
            if isinstance(leaf.choice, Subgoal)
        ]
        return in_one_scale(mind, with_messages(mind, tree, judged, self.context))


def price_of_an_object(mind: Mind) -> float:
    """The steps that an object would cost by the two best options: what getting it now saves."""
    rates = sorted(map(mind.gain_per_step, mind.options()), reverse=True)[:2]
    return len(rates) / sum(rates) if rates[0] else 0.0


def with_messages(
    mind: Mind, tree: Tree, physical: Sequence[Judged], context: Context
) -> list[Judged]:
    """Add the leaves that talk to those that walk, in the tree's order.

    A message gains the steps that it saves the team, and only puts the best action off. So that
    action's surplus is a part of its gain, and it wins just when it saves more than it costs.
    """
    weight, cost = context.settings.pce.cost_weight, mind.briefing.channel.cost
    best = max((chance * saved - weight * spent for chance, saved, spent in physical), default=0)
    walking, judged = iter(physical), []
    for path, leaf in leaves(tree):
        if isinstance(leaf.choice, Subgoal):
            judged.append(next(walking))
            continue
        gain = best + cost + surplus(mind, leaf.choice, context)
        # G cannot be negative. What is missing goes into C, which leaves U as it is.
        shortfall = max(-gain, 0) / (weight or 1)
        judged.append((Outlook(mind).likelihood(path), max(gain, 0), cost + shortfall))
    return judged


def in_one_scale(mind: Mind, judged: Sequence[Judged]) -> list[Score]:
    """Scores from each leaf's likelihood, steps saved and steps spent."""
    scale = max(mind.briefing.house.routes.diameter, *(saved for _, saved, _ in judged))
    return [Score(chance, saved / scale, spent / scale) for chance, saved, spent in judged]
