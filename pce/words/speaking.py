"""Claims in plain English, for an agent whose `talk.speak` is `words`."""

from pce.envs.actions import Subgoal
from pce.envs.bus import admit
from pce.envs.goals import Placed, TurnedOn
from pce.envs.house import Place, Room, Site
from pce.envs.messages import (
    SEPARATOR,
    Answer,
    At,
    Claim,
    Done,
    Furnished,
    GoalAnswer,
    GoalQuestion,
    Intent,
    Meet,
    Message,
    Need,
    Question,
    Request,
    Searched,
    Text,
    confidence_of,
)
from pce.mind import Mind


def in_words(message: Message, mind: Mind) -> tuple[Message, Message]:
    """The claims that the bus would pass and whose sentences fit, and those sentences."""
    channel = mind.briefing.channel
    claims, texts, space = list[Claim](), list[Text](), channel.max_chars
    for claim in admit(channel, message)[0].claims:
        text = Text(sentence(claim, mind))
        if len(text.text) >= space and not isinstance(claim, Text):
            break
        claims.append(claim)
        texts.append(text)
        space -= len(text.text) + len(SEPARATOR)
    return Message(tuple(claims), message.to), Message(tuple(texts), message.to)


def sentence(claim: Claim, mind: Mind) -> str:
    """One claim in words, with the step of its evidence if that is not the present one."""
    words = _words(claim, mind)
    if (confidence := confidence_of(claim)) is None:
        return words
    step = getattr(claim, "step", 0)
    dated = words if step >= mind.observation.step else f"{words} (step {step})"
    return dated if confidence > 0.5 else f"maybe {dated}"


def _words(claim: Claim, mind: Mind) -> str:
    match claim:
        case At(obj, place) if not place.room and place.id == mind.briefing.agent:
            return f"I have {obj}"
        case At(obj, site) | Answer(Question(obj, site), True):
            return f"{obj} is {_at(site)}"
        case Answer(Question(obj, site), None):
            return f"I do not know whether {obj} is {_at(site)}"
        case Answer(Question(obj, site), yes):
            return f"{obj} is {'' if yes else 'not '}{_at(site)}"
        case Question(obj, site):
            return f"is {obj} {_at(site)}?"
        case Searched(site, besides=besides):
            but = f" except {' and '.join(map(str, besides))}" if besides else ""
            seen = "in plain sight " * isinstance(site, Room)  # its containers are not meant
            return f"there is nothing {seen}{_at(site)}{but}"
        case Done(Placed(kind, place)):
            return f"every {kind} {_at(place)} is done"
        case Done(TurnedOn(piece)):
            return f"{piece} is turned on"
        case Need(Placed() | TurnedOn() as predicate, total):
            size = f" ({total} need{'s' * (total > 1)} in all)" if total else ""
            if isinstance(predicate, TurnedOn):
                return f"we need to turn on {predicate.furniture}{size}"
            return f"we need {predicate.count} {predicate.kind} {_at(predicate.place)}{size}"
        case GoalQuestion():
            return f"do we need {_wanted(claim)}?"
        case GoalAnswer(question, yes):
            goal = mind.goal.stated
            needs = [Need(p, len(goal)) for p in goal if yes and question.is_met_by([p])]
            denial = f"we {'' if yes else 'do not '}need {_wanted(question)}"
            return SEPARATOR.join(_words(need, mind) for need in needs) or denial
        case Intent(subgoal):
            return f"I will {_deed(subgoal)}"
        case Request(subgoal):
            return f"please {_deed(subgoal)}"
        case Meet(obj, place, step):
            return f"please help me lift {obj} {_at(place)} at step {step}"
        case Furnished(room, pieces):
            return f"the furniture in {room} is {' and '.join(map(str, pieces)) or 'unknown'}"
    return str(claim)


def _at(site: Site | None) -> str:
    if not isinstance(site, Place):
        return f"in {site}"
    if not site.room:
        return f"with agent {site.id}"
    if not site.furniture:
        return f"on the floor of {site.room}"
    return f"{'in' if site.relation == 'inside' else 'on'} {site.furniture}"


def _wanted(question: GoalQuestion) -> str:
    what = f"{question.count} {' or '.join(question.kinds)}" if question.kinds else "anything"
    return f"{what} {_at(question.place)}" if question.place else what


def _deed(subgoal: Subgoal) -> str:
    match subgoal.skill:
        case "find":
            return f"search {_at(subgoal.site)}"
        case "grab" | "put":
            return f"{subgoal.skill} {subgoal.object} {_at(subgoal.site)}"
    return str(subgoal)
