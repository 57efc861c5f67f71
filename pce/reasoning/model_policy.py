"""The base of policies that put their decisions to a model."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property
from math import inf
from typing import Any, ClassVar, Literal, TypeVar, cast

from pydantic import BaseModel, create_model

from pce.comms.goal_questions import GoalInquirer, Inquiry
from pce.envs.actions import Subgoal
from pce.envs.house import Place
from pce.envs.messages import Meet, Message, Request, gist
from pce.llm.dry_run import is_dry_run
from pce.llm.model import BadReply
from pce.llm.request import with_repair
from pce.mind import Mind
from pce.mind.options import WAITING
from pce.mind.skills import has_looked, walk
from pce.policy import Forfeit, SubgoalPolicy
from pce.policy.budget import SPARING, Decision, Effort, greedy_choice
from pce.prompts.builder import Builder
from pce.prompts.full_menu import ASK_GOAL, PATIENCE, full_menu, joinable, with_intent
from pce.prompts.menu import Menu, menu
from pce.prompts.situation import has_just_spoken
from pce.reasoning.belief_stages import by_belief
from pce.reasoning.errands import Grounds, forced_move, is_in_doubt, weighty_news
from pce.settings import Settings

Reply = TypeVar("Reply", bound=BaseModel)


class ModelPolicy(SubgoalPolicy):
    """The base class of a policy that asks a language model. A subclass writes `decide`."""

    #: Whether the menu also offers waiting and questions, unless the prompts are brief.
    full_menu: ClassVar[bool] = False

    _repaired = False  # in this decision
    _in_reach: frozenset[Subgoal] = frozenset()  # the grabs that were on offer at the last one
    _teamwork: frozenset[object] = frozenset()  # and what there was to do or say for the team
    _joinable: frozenset[Subgoal] = frozenset()  # and the partners' searches that it could join
    _grounds: Grounds | None = None  # of the last decision, unless the prompts are brief
    _inquiry: tuple[int, Inquiry | None] = -1, None  # about the goal, and the step that it is for
    _waits_until = 0
    _owes_reply = False  # whether words came when it could not speak
    _withheld: frozenset[object] = frozenset()  # the news that the model was last offered

    @classmethod
    def uses_model(cls, settings: Settings) -> bool:
        return True

    @abstractmethod
    def decide(self, mind: Mind) -> Subgoal | Message:
        """One of `self.menu(mind)`. A `BadReply` that comes out of here leads to the fallback."""

    def menu(self, mind: Mind) -> dict[str, Subgoal | Message]:
        """The options by name. The text of the one named "say" is still to be written."""
        talk = self.context.settings.llm.talk
        if self._builder.brief or not self.full_menu:
            return menu(mind, talk)
        offered = full_menu(mind, talk)
        if mind.may_speak and talk != "text":
            if self._inquiry[0] != mind.observation.step:
                self._inquiry = mind.observation.step, GoalInquirer().due(mind, self.context)
            if inquiry := self._inquiry[1]:
                offered[ASK_GOAL] = inquiry.message
        return offered

    def announce(self, mind: Mind, choice: Subgoal | Message, reasoning: str) -> Subgoal | Message:
        """Add to a message a claim on the option that the reasoning names after "Then:"."""
        if isinstance(choice, Subgoal) or self._builder.brief:
            return choice
        after = reasoning.casefold().partition("then:")[2].rpartition("then:")[2]
        options = [*mind.options(), *joinable(mind)]
        named = (o for o in options if re.match(rf"\W*{re.escape(str(o))}\b", after))
        return with_intent(mind, choice, next(named, None), self.context.settings.llm.talk)

    def prompt(self, template: str, mind: Mind, options: Menu | None = None, **fields: Any) -> str:
        """Fill a template: a file's name, or your own text with fields such as `$facts`."""
        offered = self.menu(mind) if options is None else options
        return self._builder.build(template, mind, offered, **fields)

    def think(self, prompt: str, *, stage: str = "policy") -> str:
        """Ask for free text, of `llm.thought_tokens` at most."""
        limit = self.context.settings.llm.thought_tokens
        return str(self._repairing(prompt, stage, None, max_tokens=limit)).strip()

    def ask(
        self,
        prompt: str,
        *,
        schema: type[Reply],
        stage: str = "policy",
        repair_schema: type[Reply] | None = None,
    ) -> Reply:
        """Ask for JSON that fits a pydantic model. A repair may ask for a simpler one."""
        return cast(Reply, self._repairing(prompt, stage, repair_schema, schema=schema))

    def pick(self, prompt: str, names: Iterable[str], *, stage: str = "policy") -> str:
        """Ask for one of some names. The prompt should ask for `{"choice": ...}`."""
        schema = create_model("Choice", choice=(one_of(names), ...))
        return str(dict(self.ask(prompt, schema=schema, stage=stage))["choice"])

    def _repairing(self, prompt: str, stage: str, simpler: object, **how: Any) -> object:
        """The first bad reply of a decision gets a repair request."""
        messages = [{"role": "user", "content": prompt}]
        try:
            return self.context.model.ask(messages, stage=stage, **how)
        except BadReply as bad:
            if self._repaired or bad.kind in ("too_long", "over_budget"):
                raise
            self._repaired = True
            self.context.count("repairs")
            messages = with_repair(
                messages, bad.text, self._builder.fill("repair.txt", problem=bad)
            )
            how |= {"schema": simpler} if simpler else {}
            return self.context.model.ask(messages, stage="repair", **how)

    def should_reconsider(self, mind: Mind) -> bool:
        """Decision is dear: only when the subgoal has ended, or news bears on it."""
        if not self.uses_model(self.context.settings):
            return super().should_reconsider(mind)
        subgoal, seen = mind.subgoal, mind.observation
        if subgoal is None or seen.failure or _has_read(mind):
            return True
        if self._owes_reply and mind.may_speak:
            return True
        joining = subgoal in self._joinable and mind.offer.sought
        if subgoal not in mind.options() and not (joining and not has_looked(mind, subgoal)):
            waiting = subgoal == WAITING and seen.step < self._waits_until
            return mind.news or not waiting
        if self._grounds and self._grounds.are_shaken(mind):
            return True
        if not _teamwork(mind) <= self._teamwork:
            return True
        return (seen.looked and has_looked(mind, subgoal)) or not _grabs(mind) <= self._in_reach

    def choose(self, mind: Mind) -> Subgoal | Message:
        context = self.context
        if not self.uses_model(context.settings):
            return self._account_for(mind, self._deliberate)
        self._in_reach, self._repaired = _grabs(mind), False
        self._teamwork = _teamwork(mind)
        brief, self._waits_until = self._builder.brief, 0
        self._grounds = None if brief else Grounds.of(mind)
        self._joinable = frozenset(() if brief else joinable(mind))
        replying = self._owes_reply and mind.may_speak
        self._owes_reply = not brief and _has_read(mind) and has_just_spoken(mind)
        if not replying and (plain := self._unasked(mind)):
            return plain
        self._withheld = frozenset() if brief else _news(mind)
        choice = self._account_for(mind, self._consult)
        # Stand-in replies mean nothing, and would make a dry run's episodes far too long.
        return by_belief(mind, context)[0] if is_dry_run() else choice

    def _unasked(self, mind: Mind) -> Subgoal | None:
        """The choice, if it is too plain to put to the model."""
        if next_one := self._routine(mind):
            self.context.count("routine")
            return next_one
        if _has_read(mind):
            return None
        if self._builder.brief:
            only, *others = mind.options()
            return None if others or self._has_news(mind) else only
        return None if self._has_news(mind) else forced_move(mind)

    def _has_news(self, mind: Mind) -> bool:
        news = _news(mind) if self._builder.brief else {*map(gist, weighty_news(mind))}
        return not news <= self._withheld

    def _routine(self, mind: Mind) -> Subgoal | None:
        if _has_read(mind) or not self.context.settings.llm.routine:
            return None
        next_one = _within_reach(mind)
        sure = next_one and (self._builder.brief or not is_in_doubt(mind, next_one))
        return next_one if sure else None

    def _account_for(self, mind: Mind, think: Callable[[Mind], Decision]) -> Subgoal | Message:
        self._effort.begin(mind)
        thought = think(mind)
        self._effort.end(thought)
        return thought.choice

    def _deliberate(self, mind: Mind) -> Decision:
        if self._effort.credit < self._effort.usual.get("deep", 1):
            return Decision(greedy_choice(mind), "none", SPARING)
        return Decision(self.decide(mind), "deep", "the effort is fixed")

    def _consult(self, mind: Mind) -> Decision:
        context = self.context
        try:
            thought = self._deliberate(mind)
        except BadReply as bad:
            if bad.kind != "over_budget":
                context.count("decisions")
                choice = greedy_choice(mind) if is_dry_run() else self._fall_back(mind, bad)
                return Decision(choice, "deep", "the model's reply could not be used")
            self._effort.usual["deep"] = inf  # no later decision could be finished either
            thought = Decision(greedy_choice(mind), "none", SPARING)
        if thought.choice == WAITING and not self._builder.brief:
            self._waits_until = mind.observation.step + PATIENCE
        if thought.level != "none":
            context.count("decisions")
        elif thought.why == SPARING:  # the model should have decided, so this is a fallback
            for name in ("decisions", "fallbacks", "fallbacks.over_budget"):
                context.count(name)
        return thought

    @cached_property
    def _effort(self) -> Effort:
        settings = self.context.settings
        adaptive = settings.pce.deliberation == "adaptive"
        if self.uses_model(settings):
            return Effort(self.context, "tokens", settings.llm.budget, adaptive)
        return Effort(self.context, "simulations", settings.mcts.budget, adaptive)

    @cached_property
    def _builder(self) -> Builder:
        return Builder(self.context)

    def _fall_back(self, mind: Mind, bad: BadReply) -> Subgoal | Message:
        context, rule = self.context, self.context.settings.llm.fallback
        context.count("fallbacks")
        context.count(f"fallbacks.{bad.kind}")
        context.note(fallback={"rule": rule, "kind": bad.kind, "problem": str(bad)})
        if rule == "fail":
            raise Forfeit(f"the model's reply could not be used: {bad}")
        if rule == "wait":
            return WAITING
        choice, tree = by_belief(mind, context)
        context.note(tree=tree)
        return choice


def one_of(names: Iterable[str]) -> Any:
    """The type of a reply's field that holds one of some names."""
    return Literal[tuple(dict.fromkeys(names))]


def _news(mind: Mind) -> frozenset[object]:
    return frozenset(map(gist, mind.untold() if mind.may_speak else ()))


def _grabs(mind: Mind) -> frozenset[Subgoal]:
    return frozenset(option for option in mind.options() if option.skill == "grab")


def _teamwork(mind: Mind) -> frozenset[object]:
    """What a decision should not wait for: needs, calls and requests, heard or yet to be said.

    An agent who searches for others also has to decide whether to tell what it has found.
    """
    if not mind.briefing.uses_additions:
        return frozenset()
    untold = mind.untold() if mind.may_speak else []
    return frozenset(
        (
            *map(str, mind.goal.stated),
            *mind.team.calls,
            *(partner.request for partner in mind.partners if partner.request),
            *(claim.kind for claim in untold if isinstance(claim, Meet | Request)),
            *(() if mind.briefing.role.abilities.hands else mind.remaining.lying),
        )
    )


def _has_read(mind: Mind) -> bool:
    """Whether free text has come since the agent last acted."""
    since = mind.history[-1].step if mind.history else -1
    return mind.text_step > since


def _within_reach(mind: Mind) -> Subgoal | None:
    """The rest of an errand that has just ended, if it takes no walk.

    After a delivery, that is to unload more. Otherwise it is to take a wanted object, or else to
    open the next container.
    """
    last = mind.subgoal
    if last is None or (last in mind.options() and not has_looked(mind, last)):
        return None
    near = [o for o in mind.options() if isinstance(o.site, Place) and not walk(mind, o)]
    follows = {"find": ("grab", "find"), "grab": ("grab",)}.get(last.skill, (last.skill,))
    fitting = [o for skill in follows for o in near if o.skill == skill and mind.cost(o) == 1]
    return next(
        (o for o in fitting if o.skill != "find" or o.site not in mind.house.looked_at), None
    )
