"""The three stages that the settings ask for, and what stands in for one left out."""

from dataclasses import dataclass

from pce.envs.actions import Subgoal
from pce.envs.errors import InputError
from pce.mind import Mind
from pce.policy import Context
from pce.prompts.templates import is_brief
from pce.reasoning.belief_stages import (
    BeliefComposer,
    BeliefEvaluator,
    BeliefPlanner,
    assumptions_of,
    messages_of,
)
from pce.reasoning.expected_stages import ExpectedEvaluator, WorldComposer
from pce.reasoning.full_stages import (
    FirstCandidate,
    FullComposer,
    FullPlanner,
    GradingEvaluator,
    StepsEvaluator,
)
from pce.reasoning.likelihood import Outlook
from pce.reasoning.llm_stages import ModelChooser, ModelComposer, ModelEvaluator, ModelPlanner
from pce.reasoning.model_policy import ModelPolicy
from pce.reasoning.search_evaluator import SearchEvaluator
from pce.reasoning.team_planner import TeamPlanner
from pce.reasoning.tree import Composer, Evaluator, Flat, Leaf, Plan, Planner, Score, Tree, leaves


def stages(policy: ModelPolicy) -> tuple[Planner, Composer, Evaluator]:
    settings, reasoner = policy.context.settings.pce, policy.context.settings.reasoner
    search = SearchEvaluator(policy.context) if settings.gain == "search" else None
    if reasoner == "belief" and weighs_all_scenarios(policy.context):
        return (
            TeamPlanner(policy.context, selects=settings.planner),
            WorldComposer(policy.context) if settings.composer else FlatList(),
            ExpectedEvaluator(policy.context) if settings.evaluator else Likeliest(),
        )
    if reasoner == "belief":
        return (
            BeliefPlanner(policy.context) if settings.planner else BareOptions(assuming=True),
            BeliefComposer(settings.depth) if settings.composer else FlatList(),
            (search or BeliefEvaluator(policy.context)) if settings.evaluator else Likeliest(),
        )
    return _model_stages(policy, search)


def _model_stages(
    policy: ModelPolicy, search: Evaluator | None
) -> tuple[Planner, Composer, Evaluator]:
    every = policy.context.settings
    settings, grounded, brief = every.pce, every.reasoner == "grounded", is_brief(every.llm.prompts)
    grades = settings.scores == "grades"
    if grades and (grounded or search):
        raise InputError(
            "pce.scores=grades leaves all three grades to the model. "
            "Leave out pce.reasoner=grounded and pce.gain=search, or set pce.scores=steps."
        )
    planner: Planner = ModelPlanner(policy) if brief else FullPlanner(policy, not grades)
    composer: Composer = (
        ModelComposer(policy, grounded) if brief else FullComposer(policy, grounded, not grades)
    )
    evaluator: Evaluator
    if not settings.evaluator:
        alone = settings.planner and not settings.composer and not brief
        evaluator = FirstCandidate() if alone else ModelChooser(policy, brief)
    elif grades:
        evaluator = GradingEvaluator(policy)
    elif brief and settings.scores == "auto":
        evaluator = ModelEvaluator(policy, grounded, search)
    else:
        evaluator = StepsEvaluator(policy, grounded, search)
    return (
        planner if settings.planner else BareOptions(assuming=False),
        composer if settings.composer else FlatList(settings.candidates),
        evaluator,
    )


def weighs_all_scenarios(context: Context) -> bool:
    """Whether `pce.utility` comes to `expected`. A model's tree is judged by the paper's rule."""
    settings = context.settings
    if settings.reasoner != "belief" or settings.pce.utility == "paper":
        return False
    uneven = not context.briefing.is_even and settings.pce.gain == "belief"
    return settings.pce.utility == "expected" or uneven


@dataclass
class BareOptions:
    """No Planner. A model's Composer makes its own assumptions; the belief's is handed all."""

    assuming: bool

    def plan(self, mind: Mind) -> Plan:
        options = sorted(mind.options(), key=mind.cost)
        stated = [a for option in options for a in assumptions_of(mind, option) if self.assuming]
        return Plan("", (*options, *(messages_of(mind) if self.assuming else ())), tuple(stated))


@dataclass
class FlatList:
    """No Composer: the candidates side by side, or the nearest options if none is a subgoal."""

    most: int | None = None

    def compose(self, mind: Mind, plan: Plan) -> Tree:
        choices = list(plan.candidates)
        if not any(isinstance(choice, Subgoal) for choice in choices):
            choices += sorted(mind.options(), key=mind.cost)
        return Flat(tuple(map(Leaf, choices[: self.most])))


class Likeliest:
    """No Evaluator: with G at 1 and C at 0, the likeliest action wins. Nothing is said."""

    def evaluate(self, mind: Mind, tree: Tree) -> list[Score]:
        outlook = Outlook(mind)
        return [
            Score(outlook.likelihood(path) * isinstance(leaf.choice, Subgoal), 1, 0)
            for path, leaf in leaves(tree)
        ]
