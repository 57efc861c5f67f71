"""Answers to the questions that an agent hears, whatever its strategy."""

from collections.abc import Iterator
from math import inf

from pce.envs.bus import admit, passes, strangers
from pce.envs.messages import Answer, GoalAnswer, GoalQuestion, Message, Question
from pce.envs.sites import within
from pce.mind import Mind
from pce.mind.belief import NEVER


def answer(mind: Mind, question: Question | GoalQuestion) -> Answer | GoalAnswer:
    """What the belief says, if it rests on evidence and would pass the gate; else "don't know"."""
    if isinstance(question, GoalQuestion):
        return GoalAnswer(question, question.is_met_by(mind.goal.stated))
    belief, obj, site = mind.belief, question.object, question.site
    chance, place = belief.probability(obj, site), belief.located(obj)
    yes = place is not None and site in (place, place.room)
    step = belief.evidence_step(obj) if place else NEVER
    if not yes:
        looks = map(belief.evidence_step, within(mind.briefing.house, site))
        step = max(step, min(looks))
    reply = Answer(question, yes, chance if yes else 1 - chance, step)
    sure = step != NEVER and reply.confidence > 0.5 and passes(mind.briefing.channel, reply)
    return reply if sure else Answer(question, None)


def _not_implied(replies: list[Answer | GoalAnswer]) -> Iterator[Answer | GoalAnswer]:
    """After "need plate? no", it goes without saying that two are not needed."""
    denied: dict[str | None, int] = {}  # by class, or None for any: the least count that got a no
    for reply in replies:
        if isinstance(reply, GoalAnswer) and not reply.yes:
            kinds, count = reply.question.kinds or (None,), reply.question.count
            open_ = [k for k in kinds if count < min(denied.get(k, inf), denied.get(None, inf))]
            if not open_:
                continue
            if not reply.question.place:
                denied |= dict.fromkeys(open_, count)
        yield reply


class Answering:
    """The questions that one agent still owes an answer to."""

    def __init__(self) -> None:
        self._owed: dict[
            Question | GoalQuestion, int | None
        ] = {}  # and to whom: one partner, or everyone
        self._spoke = False  # whether answers alone took its last turn

    def listen(self, mind: Mind) -> None:
        for sender, _, message in mind.heeded(mind.observation):
            to = None if message.to is None else sender
            for claim in message.claims:
                if isinstance(claim, Question) or (
                    isinstance(claim, GoalQuestion) and mind.goal.complete
                ):
                    self._owed[claim] = to if self._owed.get(claim, to) == to else None

    def add_to(self, message: Message | None, mind: Mind) -> Message | None:
        """The answers that fit, ahead of what the agent says anyway. The rest wait their turn."""
        channel = mind.briefing.channel
        spoke, self._spoke = self._spoke, False
        # Where talk takes time it acts between answers, so that questions cannot pin it down.
        if not self._owed or (spoke and channel.cost and message is None):
            return message
        if mind.briefing.role.briefing == "rooms":  # a target's place may have been a guess
            self._owed = {q: to for q, to in self._owed.items() if not strangers(q, mind.briefing)}
        replies = [answer(mind, question) for question in self._owed]
        replies = [r for r in replies if passes(channel, r) and len(str(r)) <= channel.max_chars]
        replies = list(_not_implied(replies))
        count = len(admit(channel, Message(tuple(replies)))[0].claims)
        listeners = {self._owed[reply.question] for reply in replies[:count]}
        # After a message of answers about the goal, the asker has better questions than the rest.
        heard = any(isinstance(reply, GoalAnswer) for reply in replies[:count])
        waiting = [r for r in replies[count:] if not (heard and isinstance(r, GoalAnswer))]
        self._owed = {reply.question: self._owed[reply.question] for reply in waiting}
        if not count:
            return message
        self._spoke = message is None
        if message is not None:
            listeners.add(message.to)
        claims = (*replies[:count], *(message.claims if message else ()))
        return Message(claims, listeners.pop() if len(listeners) == 1 else None)
