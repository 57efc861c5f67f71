"""The three stages as the full prompts put them to a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pce.envs.actions import Subgoal
from pce.envs.messages import Message, Text
from pce.mind import Mind
from pce.mind.facts import quoted
from pce.prompts.full_menu import name_of, numbered_menu, others_text, with_intent
from pce.prompts.menu import SAY
from pce.reasoning.belief_stages import in_one_scale, success_of
from pce.reasoning.full_schemas import cases_schema, grades_schema, plan_schema
from pce.reasoning.likelihood import Outlook
from pce.reasoning.llm_stages import grounded_chances, leaves_text, premise_of
from pce.reasoning.model_policy import ModelPolicy
from pce.reasoning.reply_schemas import UNCHECKED, free_tree_schema, said
from pce.reasoning.tree import (
    Assumption,
    Evaluator,
    Flat,
    Leaf,
    Plan,
    Score,
    Split,
    Tree,
    leaves,
)

_WORDS = (
    ' For say, put your words in "message", in short plain sentences of one fact each, and name '
    "things with their numbers. Your untold news is added as far as it fits."
)
_THEN = (
    ' If one is a message, "then" is the option that you will take up after it, which is announced '
    "too and must agree with your words."
)
_CHECK = (
    'If an assumption is that an option finds what it is after, name that option as its "check", '
    "or else none."
)
_RIVALS = (
    "with every rival that may come within 2 steps of the best, such as the likeliest "
    "search, one that no partner will make, or news; just one if there is none"
)
_UNRIVALLED = Score(1, 1, 0)
_LEAST_LIKELY = 0.01  # so that G stays finite


@dataclass
class FullPlanner:
    """Reasons freely, and lists its candidates, the best first."""

    policy: ModelPolicy
    may_settle: bool  # whether it may list one option alone, which then needs no tree

    def plan(self, mind: Mind) -> Plan:
        policy, menu = self.policy, self.policy.menu(mind)
        most = min(policy.context.settings.pce.candidates, 4)
        alone = self.may_settle or most == 1
        talks = any(isinstance(option, Message) for option in menu.values())
        form = ',"message":""' * (SAY in menu) + ',"then":""' * talks
        prompt = policy.prompt(
            "full_planner.txt",
            mind,
            menu,
            candidates=f"up to {most}, {_RIVALS}" if alone else f"2 to {most}",
            extras=_THEN * talks + _WORDS * (SAY in menu),
            format='{"reasoning":"","candidates":[""]' + form + "}",
        )
        schema = plan_schema(list(menu), mind.briefing.channel.max_chars, talks)
        reply = policy.ask(prompt, schema=schema, stage="planner")
        names = [*dict.fromkeys(reply.candidates)][: policy.context.settings.pce.candidates]
        chosen = [menu[name] for name in names]
        then = _first_subgoal([menu.get(getattr(reply, "then", "").strip())])
        if then and len(chosen) > 1 and not _first_subgoal(chosen):
            chosen.append(then)  # so that silence is weighed too
        return Plan(reply.reasoning, tuple(_ready(policy, mind, c, then, reply) for c in chosen))


@dataclass
class FullComposer:
    """Draws the tree over the candidates and the messages. It need not split."""

    policy: ModelPolicy
    grounded: bool
    weighs_all: bool  # whether the Evaluator judges every option in every case

    def compose(self, mind: Mind, plan: Plan) -> Tree:
        policy, offered = self.policy, self.policy.menu(mind)
        if self.weighs_all and len(plan.candidates) == 1:
            return Leaf(plan.candidates[0])
        menu = _named(plan.candidates)
        if not any(isinstance(choice, Subgoal) for choice in plan.candidates):
            menu = offered | menu
        menu |= {n: o for n, o in offered.items() if isinstance(o, Message) and n not in menu}
        checks = {
            name: assumption
            for name, option in menu.items()
            if self.grounded and isinstance(option, Subgoal) and (assumption := success_of(option))
        }
        unwritten = SAY in menu and not str(menu[SAY])
        then = _first_subgoal(plan.candidates)
        after = f" After saying them you will {then}." * bool(unwritten and then)
        stated = "".join(f" Assumed: {assumption.text}." for assumption in plan.assumptions)
        basis = "Reasoning: $reasoning" if plan.reasoning else "$rules\n\n$facts\n\n$reasoning"
        split = '{"assumption":"",' + '"check":"",' * bool(checks) + '"if_true":"","if_false":""}'
        form = f'{{"tree":{split}' + ',"message":""' * unwritten + "}"
        depth = max(policy.context.settings.pce.depth, 1)
        prompt = policy.prompt(
            "full_composer.txt",
            mind,
            menu,
            extras=basis,
            reasoning=quoted(plan.reasoning + stated) if plan.reasoning or stated else "",
            depth=depth,
            format=form + _WORDS * unwritten + after + f" {_CHECK}" * bool(checks),
        )
        words = mind.briefing.channel.max_chars if unwritten else 0
        schema = free_tree_schema(list(menu), list(checks), depth, words)
        reply = policy.ask(prompt, schema=schema, stage="composer")

        def grow(node: Any) -> Tree:
            if not isinstance(node, str):
                checked = checks.get(getattr(node, "check", UNCHECKED))
                assumption = checked or Assumption(" ".join(node.assumption.split()))
                return Split(assumption, grow(node.if_true), grow(node.if_false))
            if menu[node] in plan.candidates:
                return Leaf(menu[node])
            return Leaf(_ready(policy, mind, menu[node], then, reply))

        tree = grow(reply.tree)
        # An option that is best in no single case may still be the best on average.
        placed = [leaf.choice for _, leaf in leaves(tree)]
        shortlist = plan.candidates if policy.context.settings.pce.planner else ()
        beside = [Leaf(choice) for choice in shortlist if choice not in placed]
        return Flat((tree, *beside)) if beside and self.weighs_all and len(placed) > 1 else tree


@dataclass
class StepsEvaluator:
    """The model says how many steps each option loses in each case, and how likely the cases are.

    L is the chance of the cases in which an option stands, and C its own steps. G is such that at a
    cost weight of 1, U is the steps that it saves on average over the worst option.
    """

    policy: ModelPolicy
    grounded: bool
    search: Evaluator | None = None

    def evaluate(self, mind: Mind, tree: Tree) -> list[Score]:
        found = list(leaves(tree))
        menu = _named([leaf.choice for _, leaf in found])
        if len(menu) == 1:
            return [_UNRIVALLED] * len(found)
        cases = [*dict.fromkeys(path for path, _ in found if path)] or [()]
        premises = (premise_of(path) or "Things are as the agent believes" for path in cases)
        prompt = self.policy.prompt(
            "full_evaluator.txt",
            mind,
            menu,
            menu=numbered_menu(mind, menu),
            extras=others_text(mind, menu),
            leaves="\n".join(f"Case {n}: {premise}" for n, premise in enumerate(premises, 1)),
            format='{"comparison":"","cases":[{"likelihood":N,"steps_lost":['
            + ",".join("N" * len(menu))
            + "]}]}",
        )
        schema = cases_schema(len(cases), len(menu))
        reply = self.policy.ask(prompt, schema=schema, stage="evaluator")
        chances = self._chances(mind, tree, [case.likelihood for case in reply.cases])
        chance_of = {(): 1.0} | dict(zip(cases, chances, strict=True))
        if self.search:
            searched = zip(found, self.search.evaluate(mind, tree), strict=True)
            return [Score(chance_of[path], s.gain, s.cost) for (path, _), s in searched]
        lost = [
            sum(p * case.steps_lost[n] for p, case in zip(chances, reply.cases, strict=True))
            for n in range(len(menu))
        ]
        judged, options = [], list(menu.values())
        for _, leaf in found:
            chance = sum(chance_of[path] for path, other in found if other == leaf)
            chance = min(max(chance, _LEAST_LIKELY), 1)
            choice = leaf.choice
            cost = mind.cost(choice) if isinstance(choice, Subgoal) else mind.briefing.channel.cost
            judged.append((chance, (max(lost) - lost[options.index(choice)] + cost) / chance, cost))
        return in_one_scale(mind, judged)

    def _chances(self, mind: Mind, tree: Tree, stated: Sequence[float]) -> list[float]:
        split = tree.choices[0] if isinstance(tree, Flat) else tree
        if self.grounded and isinstance(split, Split) and len([*leaves(split)]) == len(stated):
            return list(grounded_chances(Outlook(mind), split, stated))
        return [each / sum(stated) if sum(stated) else 1 / len(stated) for each in stated]


@dataclass
class GradingEvaluator:
    """The paper's, as reported: three grades from 1 to 5. U is (L*G - lambda*C) / 25 in grades."""

    policy: ModelPolicy

    def evaluate(self, mind: Mind, tree: Tree) -> list[Score]:
        choices = [leaf.choice for _, leaf in leaves(tree)]
        if len(menu := _named(choices)) == 1:
            return [_UNRIVALLED] * len(choices)
        listed = leaves_text(tree, name_of)
        prompt = self.policy.prompt("full_grades.txt", mind, menu, leaves=listed)
        reply = self.policy.ask(prompt, schema=grades_schema(len(choices)), stage="evaluator")
        return [Score(s.likelihood / 5, s.gain / 5, s.cost / 25) for s in reply.scores]


class FirstCandidate:
    """The Planner alone: its first candidate is taken, and nothing more is asked."""

    def evaluate(self, mind: Mind, tree: Tree) -> list[Score]:
        return [Score(float(not number), 1, 0) for number, _ in enumerate(leaves(tree))]


def _named(choices: Sequence[Subgoal | Message]) -> dict[str, Subgoal | Message]:
    """Each choice once. A stage of the user's may offer several messages of one kind."""
    menu: dict[str, Subgoal | Message] = {}
    for choice in choices:
        if choice not in menu.values():
            name = name_of(choice)
            menu[f"{name} {len(menu) + 1}" if name in menu else name] = choice
    return menu


def _first_subgoal(choices: Sequence[Subgoal | Message | None]) -> Subgoal | None:
    return next((choice for choice in choices if isinstance(choice, Subgoal)), None)


def _ready(
    policy: ModelPolicy,
    mind: Mind,
    choice: Subgoal | Message,
    then: Subgoal | None,
    reply: Any,
) -> Subgoal | Message:
    """A message gets its words, and a claim on what the agent will do after it."""
    if isinstance(choice, Subgoal):
        return choice
    message = choice if str(choice) else Message((Text(said(reply)),))
    return with_intent(mind, message, then, policy.context.settings.llm.talk)
