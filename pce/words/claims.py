"""From what a text states to the claims that one listener can take it for."""

from collections.abc import Iterable, Iterator

from pce.envs.actions import Subgoal
from pce.envs.goals import Placed, Predicate, TurnedOn
from pce.envs.house import HANDS, Furniture, Place, Room
from pce.envs.messages import (
    Answer,
    At,
    Claim,
    Done,
    Furnished,
    GoalAnswer,
    GoalQuestion,
    Heard,
    Intent,
    Meet,
    Need,
    Question,
    Request,
    Searched,
)
from pce.envs.scenario import Object
from pce.mind import Mind
from pce.words.statements import NamedThing, Statement

_MOST = 20  # objects that one mention can mean


class Interpretation:
    """One text's claims. Where it gives only a class, the belief picks the objects."""

    def __init__(self, statements: Iterable[Statement], heard: Heard, mind: Mind) -> None:
        self._heard, self._mind = heard, mind
        statements = list(statements)
        self._placed = {s.thing.object: s.site for s in statements if s.act == "at" and s.thing}
        self._guessed: set[Object] = set()
        self.claims = [claim for said in statements for claim in self._claims(said)]
        self.vague = frozenset(c for c in self.claims if _object_of(c) in self._guessed)

    def _claims(self, said: Statement) -> Iterator[Claim]:
        thing, site, sent = said.thing, said.where, self._heard.step
        step = sent if said.number is None else min(said.number, sent)
        match said.act:
            case "at" if thing and (site := site or self._target(thing.kind)):
                for obj in self._objects_at(thing, site):
                    question = Question(obj, site)
                    if isinstance(site, Place) and not self._has_asked(question):
                        yield At(obj, site, 1.0, step)
                    else:
                        yield Answer(question, True, 1.0, step)
            case "absent" if thing and site:
                yield from (Answer(Question(o, site), False, 1.0, step) for o in self._all(thing))
            case "empty" if site:
                besides = (obj for other in said.others for obj in self._exceptions(other, site))
                yield Searched(site, 1.0, step, tuple(besides))
            case "ask" if thing and site:
                yield from (Question(obj, site) for obj in self._all(thing)[:_MOST])
            case "unknown" if thing and thing.object and site:
                yield Answer(Question(thing.object, site), None)
            case "furnished" if isinstance(site, Room):
                yield Furnished(site, said.pieces)
            case "done":
                meant = [p for p in self._mind.goal.stated if _is_about(p, said)]
                if len(meant) == 1:
                    yield Done(meant[0], 1.0, step)
            case "need" | "unneeded" | "ask_need":
                yield from self._on_goal(said)
            case "will" | "please" if subgoal := self._subgoal(said):
                yield Intent(subgoal) if said.act == "will" else Request(subgoal)
            case "meet" if (grab := self._subgoal(said._replace(skill="grab"))) and grab.object:
                if grab.object.heavy and isinstance(grab.site, Place):
                    yield Meet(grab.object, grab.site, said.number or sent)

    def _on_goal(self, said: Statement) -> Iterator[Claim]:
        thing, place = said.thing, said.site if isinstance(said.site, Place) else None
        kinds = tuple(each.kind for each in (thing, *said.others) if each)
        question = GoalQuestion(kinds, place, max(thing.count, 1) if thing else 1)
        stated = self._mind.goal.stated
        if said.act == "ask_need":
            yield question
        elif said.act == "unneeded":
            yield GoalAnswer(question, False)
        elif isinstance(said.site, Furniture) and said.skill == "turn_on":
            yield Need(TurnedOn(said.site), said.number)
        elif thing and place and (said.number or not any(_is_about(p, said) for p in stated)):
            yield Need(Placed(thing.kind, place, question.count), said.number)
        elif thing:  # "we need one more plate" says only that the goal has at least so many
            yield GoalAnswer(question, True)

    def _subgoal(self, said: Statement) -> Subgoal | None:
        thing, site, belief = said.thing, said.site, self._mind.belief
        if said.skill in ("turn_on", "sit") and isinstance(site, Furniture):
            return Subgoal(said.skill, site)
        if said.skill == "find" and not thing and isinstance(site, Place | Room):
            if isinstance(site, Place) and not site.door:
                site = site.room
            return Subgoal("find", site) if site else None
        if not thing or said.skill not in ("grab", "put"):
            return None
        where = {obj: self._placed.get(obj) or belief.located(obj) for obj in self._all(thing)}
        if said.skill == "put":
            hand = HANDS[self._heard.sender]
            held = [obj for obj, at in where.items() if at == hand or thing.object]
            site = site if isinstance(site, Place) else self._target(thing.kind)
            return Subgoal("put", site, held[0]) if held and site and site.room else None
        if thing.object and isinstance(site, Place):
            where = {thing.object: site}
        grabs = [
            Subgoal("grab", at, obj)
            for obj, at in where.items()
            if isinstance(at, Place) and at.room and site in (None, at, at.room)
            if thing.object or at != self._target(thing.kind)
        ]
        return grabs[0] if len(grabs) == 1 else None

    def _all(self, thing: NamedThing) -> list[Object]:
        objects = self._mind.briefing.objects
        return [thing.object] if thing.object else [o for o in objects if o.kind == thing.kind]

    def _objects_at(self, thing: NamedThing, site: Place | Room) -> list[Object]:
        """Those known to be there, then those of no known place; never one known to be elsewhere.

        But a partner may have moved an object to its own hands, or from there to anywhere.
        """
        if thing.object:
            return [thing.object]
        belief, hand = self._mind.belief, HANDS[self._heard.sender]
        ranks = {}
        for obj in self._all(thing):
            at = belief.located(obj)
            there = at is not None and site in (at, at.room)
            moved = at and (at == hand or (site == hand and at != self._target(obj.kind)))
            if obj not in self._placed and (there or not at or (moved and self._is_free(at))):
                delivered = at == hand and site == self._target(obj.kind)
                ranks[obj] = delivered, there, not at, belief.probability(obj, site)
        chosen = sorted(ranks, key=ranks.__getitem__, reverse=True)[: min(thing.count, _MOST)]
        self._placed |= dict.fromkeys(chosen, site)
        self._guessed.update(chosen)
        return chosen

    def _is_free(self, place: Place) -> bool:
        return bool(place.room) or place.id == self._heard.sender

    def _exceptions(self, thing: NamedThing, site: Place | Room) -> list[Object]:
        there = [obj for obj in self._all(thing) if self._placed.get(obj) == site]
        return there or self._all(thing)

    def _target(self, kind: str) -> Place | None:
        """Where the goal wants a class, if that is one place."""
        stated = self._mind.goal.stated
        places = {p.place for p in stated if isinstance(p, Placed) and p.kind == kind}
        return places.pop() if len(places) == 1 else None

    def _has_asked(self, question: Question) -> bool:
        me = self._mind.briefing.agent
        return any(question in h.message.claims for h in self._mind.dialogue if h.sender == me)


def _object_of(claim: Claim) -> Object | None:
    match claim:
        case At(obj) | Answer(Question(obj), True):
            return obj
    return None


def _is_about(predicate: Predicate, said: Statement) -> bool:
    if not isinstance(predicate, Placed):
        turning = isinstance(predicate, TurnedOn)
        return said.site == predicate.furniture and said.skill == ("turn_on" if turning else "sit")
    thing = said.thing
    if not thing or (thing.object and predicate.count > 1):  # "plate 41 is done" is one of two
        return False
    return thing.kind == predicate.kind and said.site in (None, predicate.place)
