"""The strategies that follow a fixed rule."""

from pce.envs.actions import Action, Move, Wait
from pce.envs.bus import admit, passes
from pce.envs.messages import At, Claim, Done, Intent, Meet, Message, Need, Request
from pce.mind import Mind
from pce.mind.untold import is_background, reports
from pce.policy import Strategy

_LONG_WALK = 6  # steps; a shorter one is not worth a step to claim


class Silent(Strategy):
    """Never speaks."""

    answers = False

    def speak(self, mind: Mind, planned_action: Action) -> Message | None:
        return None


class Telepathy(Silent):
    """Observations are pooled for free: the ceiling."""

    privileged = "pooled"
    answers = True


class PolicyDecides(Silent):
    """The policy speaks for itself, by returning a message as one of its options."""

    answers = True


class Always(Strategy):
    """Speaks whenever it has any news."""

    def speak(self, mind: Mind, planned_action: Action) -> Message | None:
        news = mind.untold()
        return bundle(mind, news) if news else None


class Narrate(Strategy):
    """Announces every subgoal before it sets out, and tells all its news."""

    def speak(self, mind: Mind, planned_action: Action) -> Message | None:
        return bundle(mind, mind.untold())


class Periodic(Strategy):
    """Tells its news every `periodic.every` steps."""

    _last = 0

    def speak(self, mind: Mind, planned_action: Action) -> Message | None:
        turn = mind.observation.step // self.context.settings.periodic.every
        due, self._last = turn > self._last, turn
        return bundle(mind, news) if due and (news := mind.untold()) else None


class Confident(Strategy):
    """Tells a partner what it lacks and can use: places, claims on subgoals, finished parts."""

    def speak(self, mind: Mind, planned_action: Action) -> Message | None:
        if mind.briefing.channel.cost == 0 or isinstance(planned_action, Wait):
            return bundle(mind, mind.untold())
        if not isinstance(planned_action, Move):
            return None  # finish the work at hand, and then tell it all at once
        pressing = reports(mind, mind.remaining, background=False)
        if any(_matters(mind, claim) for claim in pressing) or _contested(mind):
            return bundle(mind, mind.untold())
        return None


def _matters(mind: Mind, claim: Claim) -> bool:
    """Whether a claim could change what a partner does."""
    needs = mind.remaining
    match claim:
        case At(obj) if obj in needs.cargo:  # nobody needs to look for this class any more
            return obj.kind not in needs.missing
        case At(obj) if obj in needs.lying and obj.kind in needs.wanted:  # too much for one
            if obj.heavy or (
                any(p.role.briefing == "rooms" for p in mind.partners)
                and mind.briefing.role.briefing == "places"
            ):
                return True
            return sum(other.kind in needs.wanted for other in needs.lying) > needs.space
    return isinstance(claim, Done | Need | Meet | Request)


def _contested(mind: Mind) -> bool:
    """Whether the agent sets out on a long walk for an object that an unseen partner knows of."""
    intent = new_intent(mind)
    if intent is None or intent.subgoal.skill != "grab" or mind.cost(intent.subgoal) < _LONG_WALK:
        return False
    return any(
        intent.subgoal.object in partner.knows.places and partner.last_seen != mind.observation.step
        for partner in mind.partners
    )


def new_intent(mind: Mind) -> Intent | None:
    """A claim on the agent's subgoal, unless it has made that claim already."""
    subgoal = mind.subgoal
    if subgoal is None or subgoal.skill == "wait" or not mind.partners:
        return None
    if mind.team.announced and mind.team.announced[0] == subgoal:
        return None
    return Intent(subgoal) if passes(mind.briefing.channel, Intent(subgoal)) else None


def bundle(mind: Mind, news: list[Claim]) -> Message | None:
    """The news and a claim on the subgoal, as far as they fit into one message."""
    claims = [*news, intent] if (intent := new_intent(mind)) else news
    claims = sorted(claims, key=is_background)  # the first to be cut
    message, _ = admit(mind.briefing.channel, Message(tuple(claims)))
    return message if message.claims else None
