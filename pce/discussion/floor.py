"""One agent's side of the talk: what it has to send, what it has heard, and whom it waits for."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pce.discussion import wire
from pce.discussion.wire import ASKS, CLOSES, REPLIES, Fragment, Label
from pce.envs.bus import latency
from pce.envs.messages import Heard, Message, Text
from pce.policy import Context

_TRIES = 3


class Remark(NamedTuple):
    """One turn of a discussion, put together from its messages."""

    sender: int
    name: str
    text: str
    asks: bool  # whether its sender waits for a reply

    def __str__(self) -> str:
        return f"Agent {self.sender} ({self.name}): {self.text}"


class Minute(NamedTuple):
    step: int
    remark: Remark
    to: tuple[int, ...]  # if it is the agent's own, and not for all


@dataclass
class _Question:
    label: Label
    text: str
    asked: list[int]
    replies: dict[int, str] = field(default_factory=dict)
    tries: int = 1


class Floor:
    """Its clock counts chances to speak: rounds where the channel has them, and otherwise steps."""

    def __init__(self, context: Context, may_speak: bool) -> None:
        self._context, self._channel = context, context.briefing.channel
        self._me, team = context.briefing.agent, range(context.briefing.team_size)
        self.open = may_speak and wire.carries_turns(self._channel)
        self.partners = [agent for agent in team if agent != self._me]
        self.clock, self.step, self.in_rounds = 0, 0, False
        self.outbox: list[Message] = []
        self.inbox: list[tuple[int, Label, str]] = []  # whole turns, with their senders
        self.record: list[Minute] = []
        self.absent: set[int] = set()  # who left a question of this discussion unanswered
        self.last_heard: dict[int, int] = {}
        self._spoke: dict[int, int] = {}  # when each partner's last whole turn came
        self._last_sent = self._number = 0
        self._question: _Question | None = None
        self._parts: dict[tuple[int, Label, int], dict[int, str]] = {}
        self._replies: dict[tuple[int, Label], list[Message]] = {}
        self._given_up: set[int] = set()  # absent once, and never heard before or since

    @property
    def patience(self) -> int:
        """The longest that the first part of a reply can take, if nothing is lost."""
        return 1 if self.in_rounds else 2 * latency(self._channel) + max(self._channel.cost, 1)

    @property
    def _lossy(self) -> bool:
        return self._channel.loss > 0 or self._channel.range != "house"

    def quiet_for(self, *agents: int) -> int:
        """The time since it last spoke, or heard something new from one of these agents."""
        heard = (self.last_heard.get(agent, 0) for agent in agents)
        return self.clock - max([self._last_sent, *heard])

    def has_turn(self, since: int) -> bool:
        """Whether the agent before it has spoken, or all before it have had the time to."""
        if self.in_rounds or not self.open or self._spoke.get(self._me - 1, -1) >= since:
            return True
        # A speaker may have a different message for each partner.
        each = latency(self._channel) + (len(self.partners) - 1) * max(self._channel.cost, 1)
        return self.clock >= since + self._me * each

    def take(self, count: int) -> list[Message]:
        """The next messages to go out."""
        taken, self.outbox = self.outbox[:count], self.outbox[count:]
        if taken:
            self._last_sent = self.clock
        return taken

    def send(self, name: str, purpose: str, text: str, to: list[int]) -> Label:
        self._number += 1
        label = Label(name, purpose, self._number)
        if self.open and to:
            messages = self._messages(label, text, to)
            # Nobody confirms the last turn, so it goes twice where it could be lost.
            self.outbox += messages * (2 if purpose == CLOSES and self._lossy else 1)
            self._minute(self._me, label, text, to)
        return label

    def ask(self, name: str, text: str, to: list[int]) -> None:
        """The absent are not waited for, but a question to everyone lets them join in again."""
        present = [agent for agent in to if agent not in self.absent]
        label = self.send(name, ASKS, text, to if present and to == self.partners else present)
        self._question = _Question(label, text, present if self.open else [])

    def reply(self, asker: int, asked: Label, text: str) -> None:
        label = asked._replace(purpose=REPLIES)
        self._replies[asker, asked] = messages = self._messages(label, text, [asker])
        self.outbox += messages
        self._minute(self._me, label, text, [asker])

    def replies(self, hurry: bool) -> dict[int, str] | None:
        """The replies to its question, or None while more may come. It asks again if need be."""
        question = self._question
        assert question is not None
        missing = [agent for agent in question.asked if agent not in question.replies]
        if missing and not hurry:
            if self.outbox or self.quiet_for(*missing) < self.patience:
                return None
            again = [agent for agent in missing if self._may_yet_reply(agent)]
            if again and question.tries < _TRIES:
                question.tries += 1
                self._context.count("turns_repeated")
                self.outbox += self._messages(question.label, question.text, again)
                return None
        if missing:
            self._context.count("replies_missed", len(missing))
            self._context.note(unanswered=f"{question.label.name}, by agents {missing}")
        self.absent.update(missing)
        self._given_up.update(agent for agent in missing if agent not in self.last_heard)
        self._question = None
        return {agent: text for agent, text in sorted(question.replies.items()) if text}

    def hear(self, heard: Heard) -> bool:
        """Take in a message, and tell whether it holds free text that is no part of a turn."""
        parts = [wire.read(c.text) for c in heard.message.claims if isinstance(c, Text)]
        for part in filter(None, parts):
            self._hear(heard.sender, part)
        return None in parts

    def _may_yet_reply(self, agent: int) -> bool:
        return agent in self.last_heard or (self._lossy and agent not in self._given_up)

    def _hear(self, sender: int, part: Fragment) -> None:
        label = part.label
        self.absent.discard(sender)
        texts = self._parts.setdefault((sender, label, part.total), {})
        if part.place in texts:
            if part.place == part.total:  # asked again, so the reply was lost
                reply = self._replies.get((sender, label), ())
                self.outbox += [message for message in reply if message not in self.outbox]
            return
        texts[part.place], self.last_heard[sender] = part.text, self.clock
        if len(texts) < part.total:
            return
        text, question = "".join(texts[place] for place in sorted(texts)), self._question
        self._spoke[sender] = self.clock
        self._minute(sender, label, text, [])
        if label.purpose != REPLIES:
            self.inbox.append((sender, label, text))
        elif question and question.label.number == label.number:
            question.replies[sender] = text

    def _messages(self, label: Label, text: str, to: list[int]) -> list[Message]:
        parts = wire.split(label, text, self._channel.max_chars)
        if sum(len(part.text) for part in parts) < len(text):
            self._context.count("turns_cut")
        receivers: list[int | None] = [None] if to == self.partners else [*to]
        return [Message((Text(str(part)),), agent) for agent in receivers for part in parts]

    def _minute(self, sender: int, label: Label, text: str, to: list[int]) -> None:
        if text:
            remark = Remark(sender, label.name, text, label.purpose == ASKS)
            self.record.append(Minute(self.step, remark, () if to == self.partners else (*to,)))
