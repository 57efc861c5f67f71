"""What an agent has asked, and what the answers show about who knows what."""

from collections import Counter

from pce.envs.bus import latency
from pce.envs.house import Place
from pce.envs.messages import Answer, Question
from pce.envs.scenario import Briefing, Object
from pce.mind import Mind
from pce.mind.partners import Partner

_UNTRIED = 0.5  # the chance that a partner knows, before it has been asked anything
_SEEN = 3  # as many chances to know, for an object or a place that it is known to have seen


class Inquiries:
    """Follows the dialogue. A question that goes unanswered counts as "don't know"."""

    def __init__(self, briefing: Briefing) -> None:
        channel = briefing.channel
        self._round_trip = 2 * latency(channel) + channel.cost  # the partner may be speaking
        self._memory = 2 * briefing.house.routes.diameter  # steps for which an answer stands
        self._read = self._now = 0
        self._awaited: dict[tuple[int, Question], int] = {}  # by partner: when it was asked
        self._answered: dict[tuple[int, Question], int] = {}
        self._asked: Counter[int] = Counter()
        self._knew: Counter[int] = Counter()
        self._last: dict[tuple[int, Object], tuple[bool, int]] = {}  # whether it knew, and when

    def follow(self, mind: Mind) -> None:
        """Take in what has been said since the last call."""
        self._now = now = mind.observation.step
        for sender, step, message in mind.dialogue[self._read :]:
            for claim in message.claims:
                if isinstance(claim, Question) and sender == mind.briefing.agent:
                    listeners = [p.agent for p in mind.partners if message.to in (None, p.agent)]
                    self._awaited |= {(agent, claim): step for agent in listeners}
                elif isinstance(claim, Answer) and sender != mind.briefing.agent:
                    self._awaited.pop((sender, claim.question), None)
                    self._answered[sender, claim.question] = now
                    self._asked[sender] += 1
                    self._knew[sender] += claim.yes is not None
                    if claim.yes or claim.yes is None:  # "no" may only mean that it looked there
                        key = sender, claim.question.object
                        if self._last.get(key) != (True, now):
                            self._last[key] = bool(claim.yes), now
        self._read = len(mind.dialogue)
        for (agent, question), step in list(self._awaited.items()):
            if now - step >= self._round_trip:
                del self._awaited[agent, question]
                self._asked[agent] += 1

    def awaits(self, obj: Object) -> bool:
        """Whether an answer about an object may be on its way."""
        return any(question.object == obj for _, question in self._awaited)

    def rate(self, partner: Partner) -> float:
        """The share of questions that a partner is expected to answer with yes or no."""
        return (self._knew[partner.agent] + 2 * _UNTRIED) / (self._asked[partner.agent] + 2)

    def chance(self, partner: Partner, question: Question) -> float:
        """The chance that a partner can give an answer that it has not given already."""
        obj, site, seen = question.object, question.site, partner.surely_knows
        knew, step = self._last.get((partner.agent, obj), (None, 0))
        chance, since = self.rate(partner), self._answered.get((partner.agent, question))
        looked = isinstance(site, Place) and (site if site.door else site.room) in seen.searched
        if knew is False:
            since = step
        elif knew or obj in seen.places or looked:
            chance = 1 - (1 - chance) ** _SEEN
        return chance if since is None else chance * min((self._now - since) / self._memory, 1)
