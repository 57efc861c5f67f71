"""The readers, which turn free text into claims."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from pce.envs.errors import InputError, suggest
from pce.envs.house import HANDS, Furniture, Room
from pce.envs.messages import Claim, Heard
from pce.envs.scenario import Object
from pce.llm.model import BadReply
from pce.mind import Mind
from pce.policy.base import Part
from pce.policy.registry import resolve
from pce.prompts.templates import templates
from pce.words.claims import Interpretation
from pce.words.grammar import MAX_CHARS, statements
from pce.words.names import Names
from pce.words.statements import NamedThing, Statement


class Reader(Part, ABC):
    """Turns a partner's free text into claims. Name a subclass in the setting `talk.reader`."""

    @abstractmethod
    def read(self, text: str, heard: Heard, mind: Mind) -> Iterable[Claim]:
        """The claims in the text of a message, which the mind has yet to hear."""


class RuleReader(Reader):
    """Knows the house's names and the usual wordings, and passes over what it is unsure of."""

    vague: frozenset[Claim] = frozenset()  # of the last text's claims

    def read(self, text: str, heard: Heard, mind: Mind) -> Iterable[Claim]:
        names = Names(mind.briefing, mind.goal.stated)
        meant = Interpretation(self._statements(text, heard.sender, names), heard, mind)
        self.vague = meant.vague
        return meant.claims

    def _statements(self, text: str, sender: int, names: Names) -> Iterable[Statement]:
        return statements(text, sender, names)


_Report = Literal["at", "holding", "absent", "empty", "done", "need"]
_Plan = Literal["will_search", "will_grab", "will_put", "please_search", "please_grab"]


class _Stated(BaseModel, defer_build=True):
    says: Literal[_Report, _Plan]
    thing: str | None
    thing_id: int | None
    count: int | None
    site_id: int | None


class _AllStated(BaseModel, defer_build=True):
    facts: list[_Stated]


class ModelReader(RuleReader):
    """Asks the agent's model once for each message. After a bad reply, the rules read it."""

    def _statements(self, text: str, sender: int, names: Names) -> Iterable[Statement]:
        context, briefing = self.context, names.briefing
        house, unplaced = briefing.house, briefing.unplaced
        template = templates(context.settings.llm.prompts)["reader.txt"]
        prompt = template.substitute(
            rooms=", ".join(map(str, house.rooms)),
            furniture=", ".join(
                str(p) if p in unplaced else f"{p} in {p.room}" for p in house.furniture
            ),
            objects=", ".join(map(str, briefing.objects)),
            message=json.dumps(text[:MAX_CHARS], ensure_ascii=False),
        )
        context.count("decisions")  # of which fallbacks are a share
        try:
            reply = context.model.ask(prompt, schema=_AllStated, stage="reader")
        except BadReply as bad:
            context.count("fallbacks")
            context.count(f"fallbacks.{bad.kind}")
            context.note(
                fallback={"rule": "the rule reader", "kind": bad.kind, "problem": str(bad)}
            )
            return statements(text, sender, names)
        return [said for fact in reply.facts for said in _checked(fact, sender, names)]


def _checked(fact: _Stated, sender: int, names: Names) -> Iterator[Statement]:
    """The statement, unless the model names something that the house lacks."""
    obj, record = (
        names.by_id.get(n) if n is not None else None for n in (fact.thing_id, fact.site_id)
    )
    name = names.name((fact.thing or "").lower().split())
    kind = names.kind_of(name) if name and name.sort == "object" else None
    thing = NamedThing(kind, names.only(kind), max(fact.count or 1, 1)) if kind else None
    if isinstance(obj, Object) and kind in (None, obj.kind):
        thing = NamedThing(obj.kind, obj)
    elif fact.thing_id is not None:
        return
    site = names.site(record) if isinstance(record, Room | Furniture) else None
    if fact.site_id is not None and not site:
        return
    match fact.says:
        case "holding":
            yield Statement("at", thing, HANDS[sender])
        case "at" if not site:
            pass
        case "at" | "absent" | "empty" | "done" | "need" as act:
            yield Statement(act, thing, site)
        case "will_search" | "please_search":
            yield Statement("will" if fact.says == "will_search" else "please", None, site, "find")
        case "will_grab" | "please_grab":
            yield Statement("will" if fact.says == "will_grab" else "please", thing, site, "grab")
        case "will_put":
            yield Statement("will", thing, site, "put")


BUILT_IN: dict[str, type[Reader] | None] = {"none": None, "rules": RuleReader, "model": ModelReader}


def reader_named(name: str, folder: Path = Path()) -> type[Reader] | None:
    """The class that a value of `talk.reader` stands for. A file's path starts from `folder`."""
    if name in BUILT_IN:
        return BUILT_IN[name]
    if ":" not in name and not name.endswith(".py"):
        raise InputError(
            f"talk.reader: unknown reader {name!r}. {suggest(name, BUILT_IN)} "
            "For a class of your own, write FILE.py:CLASS."
        )
    return resolve(name, "reader", Reader, folder)
