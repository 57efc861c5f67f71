"""The base of policies that discuss before they act."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar, overload

from pydantic import BaseModel, ValidationError

from pce.discussion.floor import Floor, Minute, Remark
from pce.discussion.recall import RECALLED, dialogue
from pce.discussion.script import Paused, Script
from pce.discussion.wire import ASKS, CLOSES, NAME, SAYS, Label
from pce.envs.actions import WAIT, Action, Subgoal
from pce.envs.bus import admit, latency
from pce.envs.messages import Heard, Message
from pce.llm.model import BadReply
from pce.mind import Mind
from pce.mind.belief import NEVER
from pce.mind.untold import is_background
from pce.policy import Forfeit
from pce.prompts.menu import Menu
from pce.prompts.situation import partners_without_convention
from pce.reasoning.model_policy import ModelPolicy

T = TypeVar("T")
Reply = TypeVar("Reply", bound=BaseModel)
Agents = int | Iterable[int] | None

_LONGEST = 16  # times the floor's patience, in steps: how long talk may keep an agent from acting
_ITS_TURN = "wait_for_turn"


class DiscussionPolicy(ModelPolicy):
    """The base class of a policy that talks in named turns: `discuss` leads, `respond` replies."""

    #: What the last discussion settled on, as far as this agent has heard.
    agreed: str | None = None

    _script: Script | None = None  # of the discussion that it leads
    _began = 0, 0  # the step and the time at which that began
    _consulted = False  # whether partners are waiting for its end
    _following: tuple[int, int] | None = None  # a leader, and the time until which it waits
    _rested = True  # whether it has acted since its last discussion
    _talking = False  # whether `discuss` or `respond` is running
    _acted_at = _asked_at = -1  # steps
    _heard_early = 0  # how many of the next observation's messages came in rounds
    _text_step = NEVER

    def leader(self, mind: Mind) -> int | None:
        """Who should lead a discussion now, if anyone. By default, agent 0 in the first step."""
        return 0 if mind.observation.step == 0 else None

    def discuss(self, mind: Mind) -> str | None:
        """Lead a discussion. The text that it returns goes to everyone, and becomes `agreed`.

        It is run again from its start after each wait. See `once`.
        """
        return None

    def respond(self, mind: Mind, remark: Remark) -> str | BaseModel | None:
        """Called once for each partner's turn. If the turn `asks`, the result is the reply."""
        return None

    @property
    def minutes(self) -> list[Remark]:
        """The turns that this agent has said and heard, in order."""
        return [minute.remark for minute in self._floor.record]

    @overload
    def consult(self, name: str, text: str, *, to: Agents = None) -> dict[int, str]: ...

    @overload
    def consult(
        self, name: str, text: str, *, to: Agents = None, schema: type[Reply]
    ) -> dict[int, Reply]: ...

    def consult(
        self, name: str, text: str, *, to: Agents = None, schema: type[Reply] | None = None
    ) -> dict[int, Any]:
        """Put a text to partners, and wait. Returns the replies that came, by agent."""
        listeners = self._listeners(name, to)

        def begin() -> None:
            self._floor.ask(name, text, [] if self._overdue else listeners)
            self._consulted = True

        replies: dict[int, str] = self._leading("consult").pause(f"consult({name!r})", begin)
        if schema is None:
            return replies
        parsed = {}
        for agent, reply in replies.items():
            try:
                parsed[agent] = schema.model_validate_json(reply)
            except ValidationError:
                self.context.count("replies_unread")
        return parsed

    def say(self, name: str, text: str | Mapping[int, str], *, to: Agents = None) -> None:
        """Send a text, or a text for each of some partners, and wait for no reply."""
        texts = [(to, text)] if isinstance(text, str) else list(text.items())

        def send() -> None:
            for agents, words in texts:
                self._floor.send(name, SAYS, words, self._listeners(name, agents) if words else [])

        self._once(f"say({name!r})", send)

    def wait_for_turn(self) -> None:
        """Wait until the agents with lower numbers have had time to speak, one after another."""
        self._leading(_ITS_TURN).pause(_ITS_TURN, lambda: None)

    def once(self, work: Callable[[], T]) -> T:
        """Within `discuss`, do some work only the first time, and then recall its result.

        The other methods of this class do so already, as do notes and counts. Use it to read the
        mind for a branch, to draw from `context.rng`, or to change the policy's own attributes.
        """
        return self._once("once", work)

    def menu(self, mind: Mind) -> dict[str, Subgoal | Message]:
        """The subgoals by name. Talk is left to the discussions."""
        return {name: o for name, o in super().menu(mind).items() if isinstance(o, Subgoal)}

    def prompt(self, template: str, mind: Mind, options: Menu | None = None, **fields: Any) -> str:
        """Fill a template. In `$situation` and `$dialogue`, turns are whole and have no labels."""
        offered = self.menu(mind) if options is None else options
        own = {"dialogue": dialogue(mind, self._recalled())}
        own["partners"] = partners_without_convention(mind)
        return self._builder.build(template, mind, offered, own, **fields)

    def act(self, mind: Mind) -> Action | Message:
        floor, step = self._floor, mind.observation.step
        first, self._asked_at = self._asked_at != step, step  # free talk leaves a second go
        if step - self._acted_at <= self._longest:
            if first and not floor.in_rounds:
                self._advance(mind)
                if messages := self._with_news(mind, floor.take(1)):
                    return messages[0]
            if self._script or self._following:
                return WAIT
        self._acted_at, self._rested = step, True
        return super().act(mind)

    def _notice(self, mind: Mind) -> None:
        super()._notice(mind)
        self._mind, floor = mind, self._floor_for(mind)
        floor.clock, floor.step = floor.clock + (not floor.in_rounds), mind.observation.step
        mind.may_speak |= floor.open  # one turn may follow another
        for number, heard in enumerate(mind.observation.messages):
            if number >= self._heard_early and self._hear(heard):
                self._text_step = mind.observation.step
        # A turn calls for a new decision when it is whole, and not with each of its messages.
        self._heard_early, mind.text_step = 0, self._text_step

    def _say_in_round(self, mind: Mind) -> list[Message] | None:
        floor = self._floor
        floor.clock, floor.in_rounds = floor.clock + 1, True
        self._advance(mind)
        messages = self._with_news(mind, floor.take(len(floor.outbox)))
        return messages or ([] if self._script or self._following else None)

    def _with_news(self, mind: Mind, messages: list[Message]) -> list[Message]:
        """Where other policies have `tell news` on the menu, the news fills a turn's spare room."""
        if not (messages and self.full_menu) or self.context.settings.llm.talk == "text":
            return messages
        *others, last = messages
        claims = (*last.claims, *sorted(mind.untold(), key=is_background))
        return [*others, admit(mind.briefing.channel, Message(claims, last.to))[0]]

    def _has_news(self, mind: Mind) -> bool:
        return False  # its menu has no message

    def _recalled(self) -> list[Minute]:
        return self._floor.record[-RECALLED:]

    def _hear_in_round(self, heard: Heard) -> None:
        self._heard_early += 1
        if self._hear(heard):
            self._text_step = self._mind.observation.step + 1

    def _hear(self, heard: Heard) -> bool:
        return heard.sender not in self._mind.trust.liars and self._floor.hear(heard)

    def _floor_for(self, mind: Mind) -> Floor:
        if "_floor" not in vars(self):
            self._floor: Floor = Floor(self.context, mind.may_speak)
        return self._floor

    @cached_property
    def _longest(self) -> int:
        channel = self.context.briefing.channel
        return _LONGEST * (2 * latency(channel) + max(channel.cost, 1))

    @property
    def _overdue(self) -> bool:
        return self._mind.observation.step - self._began[0] >= self._longest

    def _advance(self, mind: Mind) -> None:
        """Deal with what was heard, open a discussion if one is due, and lead it on."""
        floor, me = self._floor, mind.briefing.agent
        while floor.inbox:
            self._take_in(mind, *floor.inbox.pop(0))
        if self._following:
            leader, until = self._following
            if (
                floor.clock >= until
                and not floor.outbox
                and floor.quiet_for(leader) > floor.patience
            ):
                self._following = None
        if self._rested and not (self._script or self._following):
            chosen = self.leader(mind)
            if chosen == me:
                self._script, self._consulted = Script(self.context), False
                self._began, self._rested = (mind.observation.step, floor.clock), False
                floor.absent.clear()
                self.context.count("discussions")
            elif chosen in floor.partners and floor.open:
                self._following, self._rested = (chosen, floor.clock + floor.patience), False
        while self._script and self._may_go_on(self._script):
            self._lead(mind, self._script)

    def _take_in(self, mind: Mind, sender: int, label: Label, text: str) -> None:
        floor = self._floor
        if label.purpose != SAYS and self._script:
            # Of two leaders at once, the one with the lower number goes on.
            if sender > mind.briefing.agent:
                return
            self._script = None
        if label.purpose == CLOSES:
            if not self._following or sender <= self._following[0]:
                self._following = None
            self._adopt(mind, text)
            return
        reply = None
        with suppress(BadReply):  # it has been counted
            reply = self._as_talk(
                lambda: self.respond(mind, Remark(sender, label.name, text, label.purpose == ASKS))
            )
        if label.purpose == SAYS:
            mind.subgoal = None
        elif floor.open:
            words = reply.model_dump_json() if isinstance(reply, BaseModel) else reply
            floor.reply(sender, label, _text(words, "respond"))
            if not self._following or sender <= self._following[0]:
                self._following = sender, floor.clock + 2 * floor.patience + 2
            self._rested = False

    def _may_go_on(self, script: Script) -> bool:
        floor = self._floor
        if script.paused_at == _ITS_TURN:
            if floor.has_turn(since=self._began[1]) or self._overdue:
                script.resume(None)
        elif script.paused_at and (replies := floor.replies(self._overdue)) is not None:
            script.resume(replies)
        return script.paused_at is None

    def _lead(self, mind: Mind, script: Script) -> None:
        outcome = ""
        try:
            with suppress(BadReply), script.run():
                outcome = _text(self._as_talk(lambda: self.discuss(mind)), "discuss")
        except Paused:
            return
        self._script = None
        if outcome or self._consulted:
            self._floor.send("agreed", CLOSES, outcome, self._floor.partners)
        self._adopt(mind, outcome)

    def _adopt(self, mind: Mind, text: str) -> None:
        if text and text != self.agreed:
            self.agreed, mind.subgoal = text, None
            self.context.note(agreed=text)

    def _as_talk(self, work: Callable[[], T]) -> T:
        self._talking = True
        try:
            return work()
        finally:
            self._talking = False

    def _repairing(self, prompt: str, stage: str, simpler: object, **how: Any) -> object:
        """In a discussion, each call is a decision of its own: it has a repair, or a fallback."""
        repairing, context = super()._repairing, self.context
        if not self._talking:
            return repairing(prompt, stage, simpler, **how)

        def call() -> object:
            self._repaired = False
            context.count("decisions")
            try:
                return repairing(prompt, stage, simpler, **how)
            except BadReply as bad:
                context.count("fallbacks")
                context.count(f"fallbacks.{bad.kind}")
                context.note(fallback={"rule": "go on", "kind": bad.kind, "problem": str(bad)})
                if context.settings.llm.fallback == "fail" and bad.kind != "over_budget":
                    raise Forfeit(f"the model's reply could not be used: {bad}") from None
                raise

        return self._once(f"the stage {stage!r}", call)

    def _once(self, call: str, work: Callable[[], T]) -> T:
        return self._script.once(call, work) if self._script and self._script.running else work()

    def _leading(self, method: str) -> Script:
        if not (self._script and self._script.running):
            raise RuntimeError(f"{method} waits, so only discuss can call it, and not within once.")
        return self._script

    def _listeners(self, name: str, to: Agents) -> list[int]:
        """Numbers that name no partner are passed over, so that one script suits any team."""
        if not (isinstance(name, str) and NAME.fullmatch(name)):
            raise ValueError(f"a turn's name is 1 to 16 small letters or _, not {name!r:.40}.")
        partners = self._floor.partners
        wanted = partners if to is None else list(to) if isinstance(to, Iterable) else [to]
        return [agent for agent in partners if agent in wanted]


def _text(value: object, method: str) -> str:
    if not isinstance(value, str | None):
        raise TypeError(f"{method} returned {value!r:.60}: return a text, or None")
    return value or ""
