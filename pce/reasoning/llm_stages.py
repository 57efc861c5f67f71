"""The `llm` and `grounded` reasoners: the three stages, as the brief prompts put them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pce.envs.actions import Subgoal
from pce.envs.messages import Message, Text
from pce.mind import Mind
from pce.mind.facts import Fact, quoted
from pce.mind.skills import walk
from pce.prompts.full_menu import name_of
from pce.prompts.menu import OWN_WORDS, SAY, TELL, Menu
from pce.reasoning.belief_stages import in_one_scale, success_of
from pce.reasoning.likelihood import Outlook
from pce.reasoning.model_policy import ModelPolicy
from pce.reasoning.reply_schemas import (
    UNCHECKED,
    assumed,
    said,
    scores_schema,
    tree_format,
    tree_schema,
)
from pce.reasoning.tree import Assumption, Evaluator, Leaf, Path, Plan, Score, Split, Tree, leaves

_SAYING = re.compile(r"""\bsay\b["”]?[^"“\n]{0,8}["“](\w[^"”\n]*)["”]""", re.IGNORECASE)


@dataclass
class ModelPlanner:
    """Reasons in free text. Its candidates are the options that the text names."""

    policy: ModelPolicy

    def plan(self, mind: Mind) -> Plan:
        policy, menu = self.policy, self.policy.menu(mind)
        reasoning = policy.think(policy.prompt("planner.txt", mind, menu), stage="planner")
        named: dict[Subgoal | Message, int] = {}
        for name, option in menu.items():
            if name == SAY:
                # In `I would say "search in fridge 3"`, the quoted words are no message.
                echoes = {words.casefold() for words in (*menu, OWN_WORDS)}
                sayings = _SAYING.finditer(reasoning)
                fresh = (s for s in sayings if s[1].casefold().rstrip(".,") not in echoes)
                if found := next(fresh, None):
                    named[Message((Text(found[1]),))] = found.start()
            elif found := re.search(rf"\b{re.escape(name)}\b", reasoning, re.IGNORECASE):
                named[option] = found.start()
        return Plan(reasoning, tuple(sorted(named, key=named.__getitem__)))


@dataclass
class ModelComposer:
    """Draws the tree over the candidates and the messages; given under two, over all options."""

    policy: ModelPolicy
    grounded: bool

    def compose(self, mind: Mind, plan: Plan) -> Tree:
        policy, menu = self.policy, self.policy.menu(mind)
        if len(subgoals := [c for c in plan.candidates if isinstance(c, Subgoal)]) > 1:
            talk = {name: option for name, option in menu.items() if isinstance(option, Message)}
            menu = {str(subgoal): subgoal for subgoal in subgoals} | talk
        checks = {
            name: assumption
            for name, option in menu.items()
            if self.grounded and isinstance(option, Subgoal) and (assumption := success_of(option))
        }
        depth = max(policy.context.settings.pce.depth, 1)
        extras = ["composer_say.txt"] * (SAY in menu) + ["composer_check.txt"] * bool(checks)
        # Words need facts, which the news on offer would otherwise supply.
        extras += ["composer_facts.txt"] * (
            SAY in menu and TELL not in menu and bool(plan.reasoning)
        )
        stated = "".join(f" Assumed: {assumption.text}." for assumption in plan.assumptions)
        prompt = policy.prompt(
            "composer.txt",
            mind,
            menu,
            reasoning=quoted(plan.reasoning + stated) if plan.reasoning or stated else _facts,
            depth=depth,
            extras=" ".join(policy.prompt(extra, mind, {}) for extra in extras),
            format=tree_format(list(menu), list(checks)),
        )
        schema = tree_schema(list(menu), list(checks), depth)
        simpler = tree_schema(list(menu), list(checks), depth, asked=1)
        reply = policy.ask(prompt, schema=schema, stage="composer", repair_schema=simpler)

        def grow(node: Any) -> Tree:
            if isinstance(node, str):
                return Leaf(Message((Text(said(reply)),)) if node == SAY else menu[node])
            # A checked assumption is worded as the belief reads it, so that L is about its text.
            checked = checks.get(getattr(node, "check", UNCHECKED))
            assumption = checked or Assumption(assumed(node))
            return Split(assumption, grow(node.if_true), grow(node.if_false))

        return grow(reply)


@dataclass
class ModelEvaluator:
    """The model gives likelihood and gain; the cost is ours. `search` replaces its gains."""

    policy: ModelPolicy
    grounded: bool
    search: Evaluator | None = None

    def evaluate(self, mind: Mind, tree: Tree) -> list[Score]:
        choices = [leaf.choice for _, leaf in leaves(tree)]
        channel, diameter = mind.briefing.channel, max(mind.briefing.house.routes.diameter, 1)
        template = "evaluator_steps.txt" if self.grounded else "evaluator.txt"
        prompt = self.policy.prompt(
            template, mind, leaves=leaves_text(tree, _name), diameter=diameter
        )
        judged = self.policy.ask(prompt, schema=scores_schema(len(choices)), stage="evaluator")
        chances = [judgement.likelihood / 100 for judgement in judged.scores]
        gains = [judgement.gain for judgement in judged.scores]
        if self.grounded:
            chances = list(grounded_chances(Outlook(mind), tree, chances))
        if self.search:
            searched = zip(chances, self.search.evaluate(mind, tree), strict=True)
            return [Score(chance, score.gain, score.cost) for chance, score in searched]
        if self.grounded:
            steps = [mind.cost(c) if isinstance(c, Subgoal) else channel.cost for c in choices]
            return in_one_scale(mind, list(zip(chances, gains, steps, strict=True)))
        costs = [
            walk(mind, choice) / diameter
            if isinstance(choice, Subgoal)
            else min(len(str(choice)) / max(channel.max_chars, 1), 1)
            for choice in choices
        ]
        return [Score(c, g / 100, cost) for c, g, cost in zip(chances, gains, costs, strict=True)]


@dataclass
class ModelChooser:
    """In the Evaluator's place: the model names a leaf, which gets 1 where the others get 0."""

    policy: ModelPolicy
    brief: bool = True

    def evaluate(self, mind: Mind, tree: Tree) -> list[Score]:
        naming = _name if self.brief else name_of
        names = [naming(leaf.choice) for _, leaf in leaves(tree)]
        menu: Menu = {naming(leaf.choice): leaf.choice for _, leaf in leaves(tree)}
        prompt = self.policy.prompt("chooser.txt", mind, menu, leaves=leaves_text(tree, naming))
        named = self.policy.pick(prompt, names, stage="chooser")
        return [Score(float(name == named), 1, 0) for name in names]


def _facts(kept: Sequence[Fact]) -> str:
    return " ".join(map(str, kept))


def _name(choice: Subgoal | Message) -> str:
    if isinstance(choice, Subgoal):
        return str(choice)
    return SAY if any(isinstance(claim, Text) for claim in choice.claims) else TELL


def premise_of(path: Path) -> str:
    return " and ".join(f"{'' if holds else 'not '}{quoted(a.text)}" for a, holds in path)


def leaves_text(tree: Tree, name: Callable[[Subgoal | Message], str]) -> str:
    lines = []
    for number, (path, leaf) in enumerate(leaves(tree), 1):
        premise = premise_of(path)
        words = "" if isinstance(leaf.choice, Subgoal) else f" {quoted(leaf.choice)}"
        lines.append(f"{number}. If {premise or 'it succeeds'}: {name(leaf.choice)}{words}")
    return "\n".join(lines)


def grounded_chances(
    outlook: Outlook, tree: Tree, stated: Sequence[float], path: Path = (), mass: float = 1.0
) -> Iterator[float]:
    """Each leaf's L: the belief's odds at a split that it can check, and the model's elsewhere."""
    if not isinstance(tree, Split):
        yield from [mass] if isinstance(tree, Leaf) else _flat(outlook, tree, stated)
        return
    assumption, count = tree.assumption, len(list(leaves(tree.if_true)))
    if assumption.about:
        given = outlook.likelihood(path)
        chance = min(outlook.likelihood((*path, (assumption, True))) / given, 1) if given else 0.0
    else:
        chance = sum(stated[:count]) / sum(stated) if sum(stated) else 0.5
    yes, no = (*path, (assumption, True)), (*path, (assumption, False))
    yield from grounded_chances(outlook, tree.if_true, stated[:count], yes, mass * chance)
    yield from grounded_chances(outlook, tree.if_false, stated[count:], no, mass * (1 - chance))


def _flat(outlook: Outlook, tree: Tree, stated: Sequence[float]) -> Iterator[float]:
    for (_, leaf), chance in zip(leaves(tree), stated, strict=True):
        success = success_of(leaf.choice) if isinstance(leaf.choice, Subgoal) else None
        yield outlook.likelihood(((success, True),)) if success else chance
