"""The strategies that follow a fixed rule."""

from pce.envs.actions import Action, Move, Wait
from pce.envs.bus import admit, passes
from pce.envs.house import Room
from pce.envs.messages import At, Claim, Done, Intent, Message, Searched
from pce.mind import Mind
from pce.policy import Strategy
from pce.prospects import T


class Silent(Strategy):
    """Never speaks."""

    def speak(self, mind: Mind, planned_action: Action) -> Message | None:
        return None


class Telepathy(Silent):
    """Observations are pooled for free: the ceiling."""

    privileged = "pooled"


class Always(Strategy):
    """Speaks whenever it has any news."""

    def speak(self, mind: Mind, planned_action: Action) -> Message | None:
        news = mind.untold()
        return bundle(mind, news) if news else None


class Confident(Strategy):
    """Tells what a partner lacks and can use: places, its own subgoal, finished parts of the goal."""

    def speak(self, mind: Mind, planned_action: Action) -> Message | None:
        free = mind.briefing.channel.cost == 0 or isinstance(planned_action, Wait)
        if not free and not isinstance(planned_action, Move):
            return None  # finish the work at hand, and then tell it all at once
        news = mind.untold()
        if free:
            return bundle(mind, news)
        if any(_matters(mind, claim) for claim in news) or sum(isinstance(c, Searched) for c in news) >= T["srch"]:
            return bundle(mind, news)
        if claim_of(mind) and mind.cost(mind.subgoal) >= T["intent"] and mind.subgoal.skill in ("find", "grab", "turn_on"):
            return bundle(mind, news)
        return None


def _matters(mind: Mind, claim: Claim) -> bool:
    needs = mind.needs
    match claim:
        case Done():
            return bool(T["done"])
        case At(obj) if obj in needs.cargo:
            return T["hold"] == 1 or (T["hold"] == 2 and obj.kind not in needs.missing)
        case At(obj) if obj in needs.lying and obj.kind in needs.wanted:
            return T["surplus"] == 1 or (T["surplus"] == 2 and sum(o.kind in needs.wanted for o in needs.lying) > needs.space)
    return False


def claim_of(mind: Mind) -> Intent | None:
    """A claim on the agent's subgoal, unless it has made that claim already."""
    subgoal = mind.subgoal
    if subgoal is None or subgoal.skill == "wait" or not mind.partners:
        return None
    if mind.announced and mind.announced[0] == subgoal:
        return None
    return Intent(subgoal) if passes(mind.briefing.channel, Intent(subgoal)) else None


def bundle(mind: Mind, news: list[Claim]) -> Message | None:
    """The news and a claim on the subgoal, as far as they fit into one message."""
    intent = claim_of(mind)
    claims = sorted([*news, *filter(None, [intent])], key=lambda c: isinstance(c, Searched))
    limit = mind.briefing.channel.max_chars
    fitting = tuple(claim for claim in claims if len(str(claim)) <= limit)
    message, _ = admit(mind.briefing.channel, Message(fitting))
    return message if message.claims else None
