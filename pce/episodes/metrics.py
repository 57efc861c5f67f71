"""Scores against the truth. They read the world and the minds, and no agent can read them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from pce.envs.actions import Open
from pce.envs.bus import strangers
from pce.envs.chart import Chart
from pce.envs.goals import Placed, Predicate
from pce.envs.house import Place, Room, room_of
from pce.envs.messages import Answer, At, Claim, Done, Furnished, Heard, Need, Question, Searched
from pce.envs.sight import View
from pce.envs.sites import covered, sites_in
from pce.envs.world import World
from pce.mind import Mind
from pce.mind.belief import NEVER
from pce.mind.reading import Reading, of_any_alike

_COUNTS = (
    *("claims", "false_claims", "stale_claims", "known_claims"),
    *("searches", "repeated_searches"),
)

_AboutTheWorld = At | Searched | Done | Answer


class _Facts(NamedTuple):
    """What was so in one step."""

    places: list[int]  # by object
    met: frozenset[Predicate]


class Referee:
    """Follows an episode. `sums` holds, by agent, what `scores` needs."""

    def __init__(self, world: World, minds: Sequence[Mind]) -> None:
        self._world, self._minds = world, minds
        self.sums: list[dict[str, float]] = [defaultdict(int) for _ in minds]
        kinds = {p.kind for p in world.scenario.goal if isinstance(p, Placed)}
        needed = [obj.index for obj in world.scenario.objects if obj.kind in kinds]
        self._needed = np.array(needed, np.intp)
        self._past: list[_Facts] = []  # by step
        self._views: list[View | None] = [None] * len(minds)
        self._seen: list[set[Place | Room]] = [set() for _ in minds]
        self._answers: dict[tuple[int, Question], bool | None] = {}  # the last, by receiver

    def before_turns(self, understood: Sequence[Sequence[Heard]] = ()) -> None:
        """Judge what the last step brought, while the minds have not yet taken it in.

        Free text is judged by what each receiver `understood`.
        """
        world = self._world
        if world.state.changed or not self._past:
            self._note_facts()
        else:
            self._past.append(self._past[-1])
        looking = []
        for agent, seen in enumerate(world.true_observations):
            for heard, own in zip(seen.messages, world.observations[agent].messages, strict=True):
                for claim, as_heard in zip(heard.message.claims, own.message.claims, strict=True):
                    self._judge(claim, as_heard, heard, self._minds[agent])
            for own in understood[agent] if understood and seen.messages else ():
                if isinstance(reading := own.message, Reading):
                    for read in reading.read:
                        claim = world.true(agent, read)
                        self._judge(claim, read, own, self._minds[agent], read in reading.vague)
            if seen.view is not self._views[agent]:
                looking.append(agent)
        if looking:
            self._count_searches(looking)

    def after_turns(self) -> None:
        """Score the beliefs on which the turns were chosen."""
        for mind, sums in zip(self._minds, self.sums, strict=True):
            if chart := self._world.charts.get(mind.briefing.agent):
                misses = self._charted_misses(mind, chart)
            else:
                misses = mind.belief.matrix.take(self._needed, 0)
                misses -= self._truth
            sums["squares"] += np.vdot(misses, misses).item()
            sums["beliefs"] += len(misses)

    def _charted_misses(self, mind: Mind, chart: Chart) -> NDArray[np.float64]:
        """An unseen object is scored by its class's stand-in, and unseen furniture as its floor."""
        scenario, belief = self._world.scenario, mind.belief
        stand_ins = {obj.kind: obj for obj in belief.needed if obj.index < 0}
        rows, columns = [], []
        for obj in map(scenario.objects.__getitem__, self._needed.tolist()):
            place = scenario.house.places[self._world.state.place[obj.index]]
            if own := chart.own(obj) if chart.knows(obj) else stand_ins.get(obj.kind):
                rows.append(own.index)
                columns.append(
                    (
                        chart.own(place)
                        if chart.knows(place)
                        else scenario.house.floor(room_of(place))
                    ).index
                )
        misses = belief.matrix[rows]
        misses[range(len(rows)), columns] -= 1
        return misses

    def _note_facts(self) -> None:
        state, scenario = self._world.state, self._world.scenario
        met = frozenset(p for p in scenario.goal if state.met(scenario, p) == p.count)
        self._past.append(_Facts(state.place.tolist(), met))
        self._truth = np.zeros((len(self._needed), len(scenario.house.places)))
        for row, obj in enumerate(self._needed.tolist()):
            self._truth[row, state.place[obj]] = 1

    def _judge(
        self, claim: Claim, as_heard: Claim, heard: Heard, receiver: Mind, vague: bool = False
    ) -> None:
        """`claim` is in the scenario's records, and `as_heard` in the receiver's."""
        sender, sent = heard.sender, heard.step
        if isinstance(claim, Need | Furnished):
            self._judge_briefing(claim, sender, receiver)
        if not isinstance(claim, _AboutTheWorld) or getattr(claim, "yes", True) is None:
            return
        sums = self.sums[sender]
        sums["claims"] += 1
        familiar = receiver.briefing.agent not in self._world.charts or not strangers(
            as_heard, receiver.briefing
        )
        known = familiar and _knows(receiver, cast(_AboutTheWorld, as_heard))
        if isinstance(as_heard, Answer) and isinstance(claim, Answer) and familiar:
            key = receiver.briefing.agent, claim.question
            if key in self._answers and not receiver.belief.located(as_heard.question.object):
                known |= self._answers[key] == bool(claim.yes)
            self._answers[key] = claim.yes
        sums["known_claims"] += known
        meanings = of_any_alike(claim, self._world.scenario.objects) if vague else [claim]
        if not any(self._holds(meant, self._past[-1]) for meant in meanings):
            then = self._past[min(max(claim.step, 0), sent)]
            sums["false_claims"] += 1
            sums["stale_claims"] += any(self._holds(meant, then) for meant in meanings)

    def _judge_briefing(self, claim: Need | Furnished, sender: int, receiver: Mind) -> None:
        """The goal and the furniture never change, so such a claim cannot be stale."""
        scenario, sums = self._world.scenario, self.sums[sender]
        if isinstance(claim, Need):
            holds = claim.predicate in scenario.goal and claim.total in (None, len(scenario.goal))
            known = str(claim.predicate) in map(str, receiver.goal.stated)
        else:
            holds = {*claim.pieces} == {*scenario.house.furniture_in[claim.room.index]}
            known = claim.room not in receiver.briefing.unseen
        sums["claims"] += 1
        sums["false_claims"] += not holds
        sums["known_claims"] += known

    def _holds(self, claim: _AboutTheWorld, facts: _Facts) -> bool:
        house = self._world.scenario.house
        match claim:
            case At(obj, place):
                return facts.places[obj.index] == place.index
            case Searched(site):
                places = {place.index for place in covered(house, site)}
                others = set(self._needed.tolist()) - {obj.index for obj in claim.besides}
                return not any(facts.places[obj] in places for obj in others)
            case Done(predicate):
                return predicate in facts.met
            case Answer(question, yes):
                place = house.places[facts.places[question.object.index]]
                return (question.site in (place, place.room)) == bool(yes)

    def _count_searches(self, looking: list[int]) -> None:
        """A search is a first look at a site that the agent opened, or set out to find."""
        world = self._world
        new: dict[int, set[Place | Room]] = {}
        for agent in looking:
            view = self._views[agent] = world.true_observations[agent].view
            new[agent] = set(sites_in(view))
            new[agent] -= self._seen[agent]
        # Of two who search one site at once, the one who opens it comes first.
        for agent in sorted(looking, key=lambda agent: not isinstance(world.actions[agent], Open)):
            action, subgoal = world.actions[agent], self._minds[agent].subgoal
            site: object = (
                world.true(agent, subgoal.site) if subgoal and subgoal.skill == "find" else None
            )
            if isinstance(action, Open) and not world.observations[agent].failure:
                site = world.scenario.house.inside(action.furniture)
            if isinstance(site, Place | Room) and site in new[agent]:
                self.sums[agent]["searches"] += 1
                self.sums[agent]["repeated_searches"] += any(site in seen for seen in self._seen)
                self._seen[agent].add(site)
        for agent, sites in new.items():
            self._seen[agent] |= sites


def scores(*sums: Mapping[str, float]) -> dict[str, Any]:
    """The fields of a row, for one agent's sums or for a whole team's."""

    def total(name: str) -> float:
        return sum(own.get(name, 0) for own in sums)

    def ratio(part: str, whole: str) -> float | None:
        return round(total(part) / total(whole), 6) if total(whole) else None

    return {
        "brier": ratio("squares", "beliefs"),
        **{name: total(name) for name in _COUNTS},
        **{f"{k}_share": ratio(f"{k}_claims", "claims") for k in ("false", "stale", "known")},
    }


def _knows(mind: Mind, claim: _AboutTheWorld) -> bool:
    """Whether the agent has seen or been told as much. A good guess from the prior is not that."""
    belief, house = mind.belief, mind.briefing.house

    def searched(places: Sequence[Place]) -> bool:
        return all(belief.evidence_step(place) != NEVER for place in places)

    match claim:
        case At(obj, place):
            return belief.located(obj) == place
        case Searched(site):
            places = covered(house, site)
            there = [obj for obj in belief.needed if belief.located(obj) in places]
            return searched(places) and all(obj in claim.besides for obj in there)
        case Done(predicate):
            return mind.goal.is_done(predicate)
        case Answer(question, yes):
            asked = [place for place in house.places if question.site in (place, place.room)]
            if located := belief.located(question.object):
                return (located in asked) == bool(yes)
            return not yes and searched(asked)
