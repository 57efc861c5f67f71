"""The agent: a mind, a policy and a strategy, behind one `step`."""

from typing import Any

from pce.comms.answering import Answering
from pce.comms.strategies import PolicyDecides
from pce.envs.actions import WAIT, Action
from pce.envs.bus import check_names
from pce.envs.messages import Heard, Message, Text
from pce.envs.scenario import Briefing
from pce.envs.sight import Observation
from pce.envs.streams import Streams
from pce.envs.world import Turn
from pce.llm.model import Model
from pce.mind import Mind
from pce.policy import Context, Policy, Strategy
from pce.policy.isolation import SameFolder, own_tree
from pce.policy.plugin_settings import own_settings
from pce.settings import Settings
from pce.words.listening import understood
from pce.words.readers import Reader
from pce.words.speaking import in_words


class Agent:
    """One member of a team, for one episode. It can be copied and pickled at any step."""

    def __init__(
        self,
        briefing: Briefing,
        policy: Policy,
        strategy: Strategy,
        settings: Settings,
        streams: Streams,
        reader: Reader | None = None,
    ) -> None:
        self.policy, self.strategy, self.settings = policy, strategy, settings
        self.reader = reader
        #: The last messages that came, as it understood them.
        self.heard: tuple[Heard, ...] = ()
        self._listened = False  # to the coming step's observation
        settings = own_tree(settings)
        self.mind = Mind(briefing, settings)
        self._answering, self._observed = Answering(), False
        self.notes: list[dict[str, Any]] = []  # of the last step
        self.counts: dict[str, float] = {}
        self._leaves_talk_to_policy = isinstance(strategy, PolicyDecides) and briefing.team_size > 1
        self.mind.may_speak = self._leaves_talk_to_policy
        self._answers = strategy.answers and (policy.answers or not self._leaves_talk_to_policy)
        self.model = Model(settings.llm, cap=settings.cap, repeat=streams.repeat)
        for name, part in (("policy", policy), ("strategy", strategy), ("reader", reader)):
            if part is None:
                continue
            rng = streams.of(name, briefing.agent)
            part.context = Context(briefing, rng, settings, self.model, self.notes, self.counts)
            if (own := own_settings(type(part), settings)) is not None:
                part.settings = own
            with SameFolder():
                part.reset(part.context)

    def listen(self, observation: Observation) -> None:
        """Begin a step by reading its free text, which the mind does not yet take in."""
        self._listened, self.heard = True, observation.messages
        if observation.step:  # what `reset` noted belongs to the first step
            self.notes.clear()
        if self.reader and any(isinstance(c, Text) for h in self.heard for c in h.message.claims):
            if observation.briefing:  # the text may name what the agent has only now learnt of
                self.mind.learn_house(observation.briefing)
            self.reader.context.briefing = self.mind.briefing
            with SameFolder():
                self.heard = tuple(understood(h, self.reader, self.mind) for h in self.heard)

    def observe(self, observation: Observation) -> None:
        """The first half of `step`, for an agent who takes part in rounds before it acts."""
        mind, self._observed = self.mind, True
        if not self._listened:
            self.listen(observation)
        self._listened = False
        if self.reader and self.heard:
            observation = observation._replace(messages=self.heard)
        mind.update(observation)
        if observation.briefing:
            self.policy.context.briefing = self.strategy.context.briefing = observation.briefing
        self.policy._notice(mind)
        if self._answers:
            self._answering.listen(mind)

    def say_in_round(self) -> list[Message] | None:
        """Its messages, or None if it needs no further round."""
        if (messages := self.policy._say_in_round(self.mind)) is None:
            return None
        said = [m for own in messages if (m := self._answering.add_to(own, self.mind))]
        return [self._utter(message) for message in said]

    def step(self, observation: Observation) -> Turn:
        if not self._observed:
            self.observe(observation)
        mind, self._observed = self.mind, False
        if observation.speaking:
            return Turn()
        costly = mind.briefing.channel.cost > 0
        action = self._act()
        own = action if isinstance(action, Message) else self._speak(action)
        if (message := self._answering.add_to(own, mind)) is not None:
            message = self._utter(message)
        if isinstance(action, Message):
            second = WAIT if costly else self._act()  # free talk leaves time to act as well
            action = WAIT if isinstance(second, Message) else second
        mind.record_action(WAIT if message is not None and costly else action)
        return Turn(action, message)

    def _utter(self, meant: Message) -> Message:
        """Remember a message, and return it in the form in which it goes out."""
        message = meant
        if self.settings.talk.speak == "words":
            meant, message = in_words(meant, self.mind)
        self.mind.record_message(meant)
        return message

    def _act(self) -> Action | Message:
        choice, name = self.policy.act(self.mind), type(self.policy).__name__
        if isinstance(choice, Message) and not isinstance(self.strategy, PolicyDecides):
            raise TypeError(f"{name} returned a message, which needs the strategy 'policy'")
        if not isinstance(choice, Action | Message):
            raise TypeError(f"{name}.act returned {choice!r}, not an action")
        if isinstance(choice, Message):
            check_names(choice, self.mind.briefing, name)
        self.mind.may_speak = self._leaves_talk_to_policy and not isinstance(choice, Message)
        return choice

    def _speak(self, planned: Action) -> Message | None:
        message, name = self.strategy.speak(self.mind, planned), type(self.strategy).__name__
        if not isinstance(message, Message | None):
            raise TypeError(f"{name}.speak returned {message!r}, not a Message or None")
        if message is not None:
            check_names(message, self.mind.briefing, name)
        return message
