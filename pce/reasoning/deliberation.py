"""How much `pce` thinks about one decision: not at all, in a shallow tree, or in a deep one."""

from collections.abc import Callable
from functools import partial
from math import inf

from pce.envs.actions import Subgoal
from pce.envs.messages import At, Message
from pce.llm.model import BadReply
from pce.mind import Mind
from pce.policy.budget import SPARING, Decision, Effort, doubt, greedy_choice
from pce.prompts.menu import SAY
from pce.reasoning.belief_stages import by_belief
from pce.reasoning.model_policy import ModelPolicy
from pce.reasoning.reply_schemas import assumed, quick_schema
from pce.reasoning.search_evaluator import most_simulations
from pce.reasoning.tree import Assumption, Leaf, Score, Split, judge


def deliberate(policy: ModelPolicy, mind: Mind, effort: Effort) -> Decision:
    """`policy.decide` is the deep thought."""
    settings = policy.context.settings
    asking = policy.uses_model(settings)
    affordable = effort.credit >= _price(policy, effort)
    if settings.pce.deliberation == "fixed":
        if affordable and (choice := _in_full(policy, effort, mind)) is not None:
            return Decision(choice, "deep", "the effort is fixed")
        return Decision(greedy_choice(mind), "none", SPARING)

    stakes = doubt(mind)
    why = f"{stakes:.1f} steps are in doubt"
    if stakes < settings.pce.clear and not _has_to_do_with_talk(mind):
        return Decision(greedy_choice(mind), "none", f"only {why}")
    if asking and effort.credit < effort.usual.get("shallow", 1):
        return Decision(greedy_choice(mind), "none", SPARING)
    if asking:
        deep = partial(_in_full, policy, effort) if affordable else None
        return _ask_first(policy, mind, stakes, deep)
    if stakes >= settings.pce.close and affordable:
        return Decision(policy.decide(mind), "deep", why)
    choice, tree = by_belief(mind, policy.context, depth=1)
    policy.context.note(tree=tree)
    return Decision(choice, "shallow", why if stakes < settings.pce.close else SPARING)


def _in_full(policy: ModelPolicy, effort: Effort, mind: Mind) -> Subgoal | Message | None:
    """A deep thought's choice, or None if the tokens run out on the way."""
    try:
        return policy.decide(mind)
    except BadReply as bad:
        if bad.kind != "over_budget":
            raise
    effort.usual["deep"] = inf  # or each later decision would pay for a first stage in vain
    return None


def _price(policy: ModelPolicy, effort: Effort) -> float:
    """What a deep thought takes: with a model, as much as the last; with a search, at most this."""
    settings = policy.context.settings
    if policy.uses_model(settings):
        return effort.usual.get("deep", 1)
    return most_simulations(settings) if settings.pce.gain == "search" else 0


def _has_to_do_with_talk(mind: Mind) -> bool:
    """Whether there is text to read, or a fresh sighting that the policy might tell."""
    now = mind.observation.step
    news = mind.untold() if mind.may_speak else ()
    return mind.text_step == now or any(isinstance(c, At) and c.step == now for c in news)


def _ask_first(
    policy: ModelPolicy,
    mind: Mind,
    stakes: float,
    deep: Callable[[Mind], Subgoal | Message | None] | None,
) -> Decision:
    """One call gives a tree of one split. The model's confidence says if that will do."""
    context, menu = policy.context, policy.menu(mind)
    menu.pop(SAY, None)
    prompt = policy.prompt("quick.txt", mind, menu)
    reply = policy.ask(prompt, schema=quick_schema(list(menu)), stage="quick")
    sides = Leaf(menu[reply.if_true]), Leaf(menu[reply.if_false])
    scores = [Score(share / 100, 1, 0) for share in (reply.confidence, 100 - reply.confidence)]
    choice, tree = judge(Split(Assumption(assumed(reply)), *sides), scores, 0)
    confidence = max(reply.confidence, 100 - reply.confidence)
    context.note(tree=tree, confidence=confidence / 100)

    expected_loss = stakes * (100 - confidence) / 100
    close = expected_loss >= context.settings.pce.close
    why = f"{stakes:.1f} steps are in doubt, and the model is {confidence}% sure"
    why = "the model asked to think more" if reply.think_more else why
    if not (close or reply.think_more):
        return Decision(choice, "shallow", why)
    if deep is None or (second := deep(mind)) is None:
        return Decision(choice, "shallow", SPARING)
    band = min(confidence // 10 * 10, 90)
    context.count(f"stated.{band}")
    context.count(f"agreed.{band}", int(second == choice))
    return Decision(second, "deep", why)
