"""An agent that leaves some claims unsaid for good, whatever its policy and its strategy."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields

from pce.comms.answering import Answering
from pce.envs.actions import WAIT, Action
from pce.envs.bus import admit
from pce.envs.house import Place
from pce.envs.messages import Answer, Claim, Message, Question, Text, gist
from pce.episodes.agent import Agent
from pce.mind import Mind
from pce.mind.partners import PartnerKnowledge
from pce.words.speaking import sentence


class Muted(Agent):
    """Takes an agent's place in mid-episode."""

    def __init__(self, agent: Agent, claims: Iterable[Claim]) -> None:
        vars(self).update(vars(agent))
        self._unsaid = frozenset(map(_content, claims))
        self._answering = _Filtered(agent._answering, self._rest_of)

    def _act(self) -> Action | Message:
        for _ in range(2):  # the second time, the policy is told that it may not speak
            choice = super()._act()
            if not isinstance(choice, Message):
                return choice
            if rest := self._rest_of(choice):
                return rest
        return WAIT

    def _rest_of(self, message: Message) -> Message | None:
        claims = admit(self.mind.briefing.channel, message)[0].claims
        if self.settings.talk.speak == "words":  # a sentence stands for the claim that it words
            worded = (c for c in claims if _content(Text(sentence(c, self.mind))) in self._unsaid)
            self._unsaid = self._unsaid.union([*map(_content, worded)])
        unsaid = tuple(claim for claim in claims if _content(claim) in self._unsaid)
        if not unsaid:
            return message
        self._mark_as_said(Message(unsaid, message.to))
        rest = tuple(claim for claim in claims if claim not in unsaid)
        return Message(rest, message.to) if rest else None

    def _mark_as_said(self, message: Message) -> None:
        """Count the words as dealt with, so as not to try again, but not as known to partners."""
        partners = self.mind.partners
        before = [partner.knows for partner in partners]
        for partner in partners:
            partner.knows = PartnerKnowledge()
        self.mind.record_message(message)
        for partner, knows in zip(partners, before, strict=True):
            partner.knows = _MutedKnowledge.of(knows, self._unsaid)
            partner.surely_knows = _MutedKnowledge.of(partner.surely_knows, self._unsaid)


class _Filtered(Answering):
    """All that an agent says passes here last, answers included."""

    def __init__(self, answering: Answering, rest_of: Callable[[Message], Message | None]) -> None:
        vars(self).update(vars(answering))
        self._rest_of = rest_of

    def add_to(self, message: Message | None, mind: Mind) -> Message | None:
        message = super().add_to(message, mind)
        return message and self._rest_of(message)


@dataclass
class _MutedKnowledge(PartnerKnowledge):
    """The same knowledge, to which the unsaid claims are never offered as news."""

    unsaid: frozenset[object] = frozenset()

    @staticmethod
    def of(knowledge: PartnerKnowledge, unsaid: frozenset[object]) -> PartnerKnowledge:
        parts = {field.name: getattr(knowledge, field.name) for field in fields(PartnerKnowledge)}
        return _MutedKnowledge(**parts, unsaid=unsaid)

    def __contains__(self, claim: Claim) -> bool:
        return _content(claim) in self.unsaid or super().__contains__(claim)


def _content(claim: Claim) -> object:
    """A yes to a question about a place says the same as `At`.

    Records go by their names, since an agent in an unknown house has records of its own.
    """
    match claim:
        case Answer(Question(obj, Place() as place), yes) if yes:
            return str(obj), str(place)
    said = gist(claim)
    return tuple(map(str, said)) if isinstance(said, tuple) else (claim.kind, str(said))
