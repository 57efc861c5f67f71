"""The base classes: policies choose what to do, and strategies when to speak."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from numbers import Integral, Real
from os import PathLike
from typing import Any, ClassVar

import numpy as np

from pce.envs.actions import Action, Subgoal
from pce.envs.messages import Heard, Intent, Message
from pce.envs.scenario import Briefing
from pce.envs.world import Privilege
from pce.llm.model import Model
from pce.mind import Mind
from pce.mind.skills import has_looked
from pce.settings import Settings

NOT_FINITE = "not_finite."  # before the name of a figure that a row leaves out
_LARGEST = 1e150  # beyond it, sums and squares overflow


class Forfeit(Exception):
    """A policy gives the episode up. It has failed at the step limit, and keeps its counts."""


@dataclass
class Context:
    """What a policy or a strategy is given for one episode."""

    briefing: Briefing
    rng: np.random.Generator  # its own
    settings: Settings  # with this member's own changes
    model: Model  # cached, capped and counted
    notes: list[dict[str, Any]] = field(default_factory=list, repr=False)
    counts: dict[str, float] = field(default_factory=dict, repr=False)

    def note(self, text: str = "", /, **reasons: Any) -> None:
        """Put a remark, or any named values, into this step of the trace."""
        self.notes.append({"text": text, **reasons} if text else reasons)

    def count(self, name: str, n: float = 1) -> None:
        """Add to a figure in the episode's row."""
        try:
            total = self.counts.get(str(name), 0) + np.asarray(n).item()
        except (TypeError, ValueError):
            raise TypeError(f"count({name!r}): give one number, not {n!r:.60}") from None
        self.counts[str(name)] = total


def finite_counts(counts: Mapping[str, Any]) -> dict[str, float]:
    """Figures as a row can hold them. One that is no finite number gives way to a mark."""
    kept: dict[str, float] = {}
    for name, value in counts.items():
        is_number = isinstance(value, Real | Decimal) and value == value
        if is_number and abs(value) < _LARGEST:
            kept[str(name)] = int(value) if isinstance(value, Integral) else float(value)
        else:
            kept[f"{NOT_FINITE}{name}"] = 1
    return kept


class Part:
    """What policies and strategies share. One is built, with no arguments, for each episode."""

    #: Ceilings only: "pooled" for the partners' observations, "everything" for the whole house.
    privileged: ClassVar[Privilege | None] = None
    #: Whether the agent answers questions. A policy's own counts only under the strategy `policy`.
    answers: ClassVar[bool] = True
    context: Context
    settings: Any  # an instance of the nested pydantic class `Settings`, if there is one

    @classmethod
    def loaded_files(cls, settings: Any) -> Iterable[str | PathLike[str]]:
        """The files or folders that it loads, such as weights, given its own `Settings` or None."""
        return ()

    def reset(self, context: Context) -> None:
        """Called before the first step. `self.context` and `self.settings` are already set."""


class Policy(Part, ABC):
    """Chooses an action in every step."""

    #: The strategy when none is named. Left out, it is `policy` with a model, or else `confident`.
    comm: ClassVar[str | None] = None

    @classmethod
    def uses_model(cls, settings: Settings) -> bool:
        """Whether the policy cannot run without `llm.model`."""
        return False

    @abstractmethod
    def act(self, mind: Mind) -> Action | Message:
        """The next action. Under the strategy `policy`, it may be a message instead."""

    def _notice(self, mind: Mind) -> None:
        """Called in every step, also in those that a long message leaves no time to act in."""

    def _say_in_round(self, mind: Mind) -> list[Message] | None:
        """Its messages in a round between steps: none while it waits, and None if it is done."""
        return None

    def _hear_in_round(self, heard: Heard) -> None:
        """Free text from a round. The mind gets the whole message with the next observation."""


class SubgoalPolicy(Policy):
    """Chooses subgoals, and leaves the walking, opening and grabbing to the skills."""

    @abstractmethod
    def choose(self, mind: Mind) -> Subgoal | Message:
        """The next subgoal, usually one of `mind.options()`."""

    def should_reconsider(self, mind: Mind) -> bool:
        """Whether to choose again: by default after news, or once the subgoal has ended."""
        return has_cause_to_choose(mind)

    def act(self, mind: Mind) -> Action | Message:
        if self.should_reconsider(mind) or mind.subgoal is None:
            choice = self.choose(mind)
            if isinstance(choice, Message):
                # It keeps its word. With no claim on a subgoal, it chooses again.
                claimed = (c.subgoal for c in choice.claims if isinstance(c, Intent))
                mind.subgoal, mind.news = next(claimed, None), False
                return choice
            if not isinstance(choice, Subgoal):
                raise TypeError(
                    f"{type(self).__name__}.choose returned {choice!r}: "
                    "return one of mind.options()"
                )
            mind.subgoal = choice
        return mind.next_action(mind.subgoal)


def has_cause_to_choose(mind: Mind) -> bool:
    """Whether there is news, or the subgoal has ended."""
    subgoal = mind.subgoal
    if subgoal is None or mind.news:
        return True
    if subgoal.skill == "wait":
        return mind.options() != [subgoal]
    return mind.observation.looked and (has_looked(mind, subgoal) or subgoal not in mind.options())


class Strategy(Part, ABC):
    """Decides in every step whether to speak."""

    @abstractmethod
    def speak(self, mind: Mind, planned_action: Action) -> Message | None:
        """A message or None. Unless talk is free, a message takes the planned action's place."""
