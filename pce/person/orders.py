"""A person's orders, and the policy that carries them out."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from pce.envs.actions import WAIT, Action, Grab, Put, PutIn, Sit, Subgoal, TurnOn
from pce.envs.errors import InputError
from pce.envs.messages import Claim, Intent, Message, Text
from pce.envs.scenario import Object
from pce.mind import Mind
from pce.mind.options import WAITING
from pce.mind.skills import has_looked
from pce.person.menu import deeds, known_objects, remarks, wanted_kinds
from pce.policy import Context, Policy

NEEDS_A_PERSON = "the policy human needs a person at a browser. Start it with `pce play`."
LINGER = "wait for news"
LONGEST_WAIT = 10  # steps
LONGEST_TEXT = 500  # characters, unless the channel takes fewer

#: Why the agent has stopped short of its subgoal.
Pause = Literal["message", "sighting", "gone", "spoke"]


class Order(BaseModel):
    """One of: a deed from the menu, remarks from the menu, or the person's own words."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)

    do: str | None = None
    tell: Annotated[list[str], Field(min_length=1, max_length=100)] | None = None
    say: str | None = None

    @model_validator(mode="after")
    def _one_of_three(self) -> Self:
        if [self.do, self.tell, self.say].count(None) != 2:
            raise ValueError("an order is one of do, tell and say")
        return self


def longest_text(mind: Mind) -> int:
    """The characters that a person may type into one message: none if nobody could get it."""
    channel = mind.briefing.channel
    return min(channel.max_chars, LONGEST_TEXT) if mind.partners and "text" in channel.kinds else 0


class Steered(Policy):
    """Follows a subgoal until it ends or there is news, and then wants a new order."""

    comm = "policy"
    answers = False  # the person does, or does not

    def reset(self, context: Context) -> None:
        self.aim: Subgoal | None = None
        self.pause: Pause | None = None
        #: What it will say in this step.
        self.saying: tuple[Claim, ...] = ()
        #: Orders by step, when an episode is played again.
        self.script: Mapping[int, Sequence[Order]] = {}
        self._stand_in: Policy | None = None
        self._last_step = 0  # that is the person's, once there is a stand-in
        self._until = 0  # the step at which waiting ends
        self._company: object = None
        self._spotted: set[Object] = set()

    def wants_order(self, mind: Mind) -> bool:
        if mind.observation.speaking or (self.saying and mind.briefing.channel.cost):
            return False
        return self.aim is None or self.pause is not None

    def understood(self, order: Order, mind: Mind) -> Subgoal | tuple[Claim, ...]:
        """What an order means now. The error's text is for the person."""
        if order.do is not None:
            if subgoal := (WAITING if order.do == LINGER else deeds(mind).get(order.do)):
                return subgoal
            raise InputError("You cannot do that now.")
        claims: tuple[Claim, ...]
        if order.tell is not None:
            offered = remarks(mind)
            if not offered.keys() >= set(order.tell):
                raise InputError("You cannot say that now.")
            claims = tuple(offered[text] for text in order.tell)
        else:
            words = " ".join((order.say or "").split())
            if not 0 < len(words) <= longest_text(mind):
                raise InputError(f"A message has 1 to {longest_text(mind)} characters.")
            claims = (Text(words),)
        claims = tuple(dict.fromkeys((*self.saying, *claims)))
        if claims == self.saying or len(str(Message(claims))) > mind.briefing.channel.max_chars:
            raise InputError("No more fits into this step's message. Make a move first.")
        return claims

    def obey(self, order: Order, mind: Mind) -> None:
        meant = self.understood(order, mind)
        self.context.note(order=order.model_dump(exclude_none=True))
        if isinstance(meant, Subgoal):
            self.aim, self.pause = meant, None
            self._until = mind.observation.step + (LONGEST_WAIT if order.do == LINGER else 1)
        else:
            self.saying = meant

    def hand_over(self, stand_in: Policy, step: int) -> None:
        """After this step, nobody knows what the person would have done."""
        stand_in.context = self.context
        self._stand_in, self._last_step = stand_in, step
        self.script = {step: self.script.get(step, ())}

    def act(self, mind: Mind) -> Action | Message:
        if self.saying:
            message, self.saying = Message(self.saying), ()
            if mind.briefing.channel.cost:
                self.pause = "spoke"
            return message
        if self._stand_in and (self.wants_order(mind) or mind.observation.step > self._last_step):
            return self._stand_in.act(mind)
        if self.aim is None or self.pause:
            raise InputError(NEEDS_A_PERSON)
        mind.subgoal = self.aim
        return mind.next_action(self.aim)

    def _notice(self, mind: Mind) -> None:
        seen, wanted = mind.observation, wanted_kinds(mind)
        spotted = {obj for obj in known_objects(mind) if obj.kind in wanted} - self._spotted
        self._spotted |= spotted
        company = seen.me.grip, seen.view.open, [(b.agent, b.grip) for b in seen.partners]
        changed, self._company = company != self._company, company
        heard = (claim for each in seen.messages for claim in each.message.claims)
        if self.aim is None:
            self.pause = None
        elif self.aim == WAITING:
            if changed or spotted or seen.messages or seen.step >= self._until:
                self.aim = self.pause = None
        elif self._has_ended(self.aim, mind):
            self.aim = self.pause = None
        elif self._is_gone(self.aim, mind):
            self.aim, self.pause = None, "gone"
        elif mind.next_action(self.aim) == WAIT:  # as at a door that it cannot open
            self.aim = self.pause = None
        elif not all(isinstance(claim, Intent) for claim in heard):
            self.pause = "message"
        elif spotted:
            self.pause = "sighting"
        for order in self.script.get(seen.step, ()):
            self.obey(order, mind)

    @staticmethod
    def _has_ended(aim: Subgoal, mind: Mind) -> bool:
        seen = mind.observation
        if seen.failure or has_looked(mind, aim):
            return True
        last = mind.history[-1].action
        if aim.skill == "grab":  # on the way it may pack what it holds
            return isinstance(last, Grab) and last.object == aim.object
        return isinstance(last, Put | PutIn | TurnOn | Sit)

    @staticmethod
    def _is_gone(aim: Subgoal, mind: Mind) -> bool:
        if aim.object is None:
            return False
        if aim.skill == "grab":
            return mind.belief.located(aim.object) != aim.site
        return aim.object not in mind.observation.me.carried
