"""When the model should be asked: news has cast doubt on an errand, or there is a real choice."""

from typing import NamedTuple

from pce.envs.actions import Subgoal
from pce.envs.house import Place
from pce.envs.messages import At, Claim, Text
from pce.mind import Mind
from pce.prompts.full_menu import is_minor

_FADED = 0.4  # the share of its worth, or of the best option's, below which an errand is in doubt


class Grounds(NamedTuple):
    """What a decision rested on."""

    bringing: frozenset[str]  # the classes that partners were seeing to entirely
    gains: dict[Subgoal, float]

    @classmethod
    def of(cls, mind: Mind) -> "Grounds":
        covered = frozenset(mind.remaining.missing.keys() - mind.remaining.wanted.keys())
        gains = {option: mind.gain(option) for option in mind.options()}
        return cls(covered, gains)

    def are_shaken(self, mind: Mind) -> bool:
        """Whether a partner has taken over a class, or the subgoal has lost most of its worth."""
        now, subgoal = Grounds.of(mind), mind.subgoal
        if not now.bringing <= self.bringing and not (subgoal and subgoal.skill.startswith("put")):
            return True
        if subgoal in now.gains and subgoal and subgoal.skill in ("find", "grab"):
            return now.gains[subgoal] < _FADED * self.gains.get(subgoal, 0)
        return False


def forced_move(mind: Mind) -> Subgoal | None:
    """The one thing to do, if there is no other. The order of unloading is no choice."""
    first, *others = mind.options()
    unloads = first.object in mind.remaining.cargo and first.skill.startswith("put")
    alike = all(unloads and (o.skill, o.site) == (first.skill, first.site) for o in others)
    return first if alike and not is_in_doubt(mind, first) else None


def weighty_news(mind: Mind) -> list[Claim]:
    """The untold news that is worth a call even when the move is forced.

    What the agent carries matters to a partner only while more is wanted.
    """
    idle = () if mind.remaining.wanted else mind.observation.me.carried
    return [
        claim
        for claim in (mind.untold() if mind.may_speak else ())
        if not is_minor(mind, claim) and not (isinstance(claim, At) and claim.object in idle)
    ]


def is_in_doubt(mind: Mind, errand: Subgoal) -> bool:
    """Whether an errand within reach is no longer a matter of course.

    The belief may not have taken in a partner's words, so any that name its object count.
    """
    words = " ".join(
        claim.text.casefold()
        for sender, _, message in mind.dialogue
        for claim in message.claims
        if isinstance(claim, Text) and sender != mind.briefing.agent
    )
    if errand.object:
        return errand.skill == "grab" and errand.object.kind in words
    if errand.skill != "find":
        return False
    named = isinstance(errand.site, Place) and str(errand.site.furniture) in words
    covered = bool(words) and all(kind in words for kind in mind.offer.wanted)
    best = max(map(mind.gain_per_step, mind.options()))
    return named or covered or mind.gain_per_step(errand) < _FADED * best
