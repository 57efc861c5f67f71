"""Whom to stop listening to: claims are held against the agent's own eyes."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from math import inf, log
from typing import NamedTuple

from pce.envs.goals import Placed, Predicate
from pce.envs.house import Place, Room
from pce.envs.messages import (
    Answer,
    At,
    Claim,
    Done,
    Furnished,
    GoalAnswer,
    GoalQuestion,
    Heard,
    Need,
    Question,
    Searched,
    Text,
    gist,
)
from pce.envs.scenario import Briefing, Object
from pce.envs.sites import site_of
from pce.mind.reading import Reading, Report, as_sent, of_any_alike
from pce.settings import BeliefSettings

_SLIP = 0.01  # the chance that an honest claim is false from the start
_AGEING = 0.04  # and that it turns false in a step, as partners move things
_CREDIT = 1.0  # nats of suspicion that a confirmed claim takes away
_HARPING = 2.5  # nats for a message that repeats a claim while the agent gets nowhere
_STALL = 2  # house diameters without seeing anything new, after which it gets nowhere


class Evidence(NamedTuple):
    """What one step shows, as far as it bears on the goal."""

    objects: dict[Object, Place]
    sites: Collection[Place | Room]
    agents: tuple[int, ...]
    met: dict[Predicate, bool]

    def shows(self, place: Place) -> bool:
        if place.room is None:
            return place.id in self.agents
        return site_of(place) in self.sites

    def proves(self, predicate: Predicate) -> bool:
        """Whether a predicate is met by what is in sight, with no help from hearsay."""
        if not isinstance(predicate, Placed):
            return self.met.get(predicate, False)
        there = (obj for obj, place in self.objects.items() if place == predicate.place)
        return sum(obj.kind == predicate.kind for obj in there) >= predicate.count


def tells(claim: Claim) -> bool:
    """Whether a claim says anything that a mind can act on."""
    if isinstance(claim, Answer):
        return claim.yes is not None
    return not isinstance(claim, Question | GoalQuestion | Text)


def _contradicts(claim: Need | GoalAnswer, briefing: Briefing) -> bool:
    """Whether a claim on the goal is at odds with what the agent was told at the start."""
    if isinstance(claim, Need):
        return briefing.role.knows_goal and str(claim.predicate) not in map(str, briefing.goal)
    wanted = claim.question.is_met_by(briefing.goal)
    return wanted != claim.yes and (wanted or briefing.role.knows_goal)


class Trust:
    """A refuted claim adds to its sender's suspicion, the more the fresher it was."""

    def __init__(self, briefing: Briefing, settings: BeliefSettings) -> None:
        #: The senders who are no longer heard.
        self.liars: set[int] = set()
        self._limit, self._miss_rate = settings.suspicion, briefing.miss_rate
        self._stall = _STALL * briefing.house.routes.diameter
        self.follow(briefing.goal)
        self._suspicion: defaultdict[int, float] = defaultdict(float)
        self._past: list[Evidence] = []  # by step
        self._seen: set[Hashable] = set()
        self._headway = 0  # the last step in which it saw something new
        self._said: dict[tuple[int, Hashable], int] = {}  # by sender and gist: the evidence's step
        self._maps: dict[tuple[int, Room], Furnished] = {}  # by sender, until the room is seen
        self._needs: defaultdict[int, dict[str, Need]] = defaultdict(dict)  # by sender
        self._vague: set[Claim] = set()
        self._untested: dict[tuple[int, Hashable], tuple[Report, int]] = {}

    def follow(self, goal: Sequence[Predicate]) -> None:
        """Say which predicates the agent is sure of. Claims on searches are about their classes."""
        self._targets = {(p.kind, p.place) for p in goal if isinstance(p, Placed)}
        self._kinds = {kind for kind, _ in self._targets}

    def check_briefing(
        self, briefing: Briefing, evidence: Evidence, messages: Sequence[Heard]
    ) -> None:
        """Test claims on the goal and the furniture, which never change. Call `exposes` next."""
        wrong = set()
        for sender, _, message in messages:
            for claim in message.claims:
                if isinstance(claim, Furnished):
                    self._maps[sender, claim.room] = claim
                elif isinstance(claim, Need) and claim.total:
                    self._needs[sender][str(claim.predicate)] = claim
            for claim in as_sent(message):  # "we need a plate" may be about what is left to do
                if isinstance(claim, Need | GoalAnswer) and _contradicts(claim, briefing):
                    wrong.add(sender)
        for sender, room in [key for key in self._maps if key[1] in evidence.sites]:
            told = {piece.id for piece in self._maps.pop((sender, room)).pieces}
            if told != {piece.id for piece in briefing.house.furniture_in[room.index]}:
                wrong.add(sender)
        for sender in wrong:
            self._suspicion[sender] -= log(_SLIP)
        for sender, needs in self._needs.items() if any(evidence.met.values()) else ():
            met = {str(predicate) for predicate in evidence.met if evidence.proves(predicate)}
            if needs.keys() <= met and all(len(needs) >= (n.total or 0) for n in needs.values()):
                self._suspicion[sender] = inf  # its whole goal is met, and yet the episode goes on

    def exposes(self, evidence: Evidence, messages: Sequence[Heard]) -> bool:
        """Take in the next step. True if it shows someone up as a liar."""
        now = len(self._past)
        changed = not now or evidence != self._past[-1]
        self._past.append(evidence if changed else self._past[-1])
        due = dict.fromkeys(self._untested if changed else (), now)
        if changed and not self._seen.issuperset(
            news := (*evidence.objects.items(), *evidence.sites)
        ):
            self._seen.update(news)
            self._headway = now
        for heard in messages:
            if heard.sender not in self.liars:
                due |= self._note(heard, stalled=now - self._headway > self._stall)
        strikes: defaultdict[int, float] = defaultdict(float)
        for key, since in due.items():
            sender, weight = key[0], self._test(key, since)
            if weight > 0:  # one event, such as a partner clearing a shelf, refutes many claims
                strikes[sender] = max(strikes[sender], weight)
            elif weight:
                self._suspicion[sender] = max(self._suspicion[sender] + weight, 0)
        for sender, weight in strikes.items():
            self._suspicion[sender] += weight
        exposed = {s for s, nats in self._suspicion.items() if nats >= self._limit} - self.liars
        self.liars |= exposed
        return bool(exposed)

    def _note(self, heard: Heard, stalled: bool) -> dict[tuple[int, Hashable], int]:
        """Keep a message's new claims, and return the step from which to test each."""
        fresh, harping = {}, False
        if isinstance(heard.message, Reading):
            self._vague |= heard.message.vague
        for claim in filter(tells, heard.message.claims):
            said = heard.sender, gist(claim)
            harping |= said in self._said
            step = max(min(claim.step, heard.step), 0) if isinstance(claim, Report) else heard.step
            if step > self._said.get(said, -1):
                self._said[said] = step
                if isinstance(claim, Report):
                    # A later word on an object takes back the earlier one.
                    key = (heard.sender, claim.object) if isinstance(claim, At) else said
                    self._untested[key], fresh[key] = (claim, step), step
        if harping and stalled:
            self._suspicion[heard.sender] += _HARPING
        return fresh

    def _test(self, key: tuple[int, Hashable], since: int) -> float:
        """The suspicion from the first sight that bears on a claim: below 0 if it confirms it."""
        claim, made = self._untested[key]
        for step in range(since, len(self._past)):
            if (holds := self._holds(claim, self._past[step])) is None:
                continue
            del self._untested[key]
            if holds:  # most places are empty, so to say so earns nothing
                empty = isinstance(claim, Searched) or (isinstance(claim, Answer) and not claim.yes)
                return 0 if empty else -_CREDIT
            doubt = max(_SLIP, 1 - claim.confidence) + self._miss_rate + _AGEING * (step - made)
            return -log(min(doubt, 1))
        return 0

    def _holds(self, claim: Report, evidence: Evidence) -> bool | None:
        if self._vague and claim in self._vague:
            alike = of_any_alike(claim, evidence.objects)
            if any(self._shown(meant, evidence) for meant in alike):
                return True
            return False if isinstance(claim, At) and self._is_bare(claim, evidence) else None
        return self._shown(claim, evidence)

    def _is_bare(self, claim: At, evidence: Evidence) -> bool:
        return claim.object.kind in self._kinds and evidence.shows(claim.place)

    def _shown(self, claim: Report, evidence: Evidence) -> bool | None:
        match claim:
            case Done(predicate):
                return evidence.met.get(predicate)
            case Searched(site, besides=besides) if site in evidence.sites:
                return not any(
                    site_of(place) == site
                    and obj.kind in self._kinds
                    and obj not in besides
                    and (obj.kind, place) not in self._targets
                    for obj, place in evidence.objects.items()
                )
            case At(obj, place):
                return self._is_at(obj, place, evidence)
            case Answer(Question(obj, site), yes):
                there = self._is_at(obj, site, evidence)
                return None if there is None else there == yes
        return None

    def _is_at(self, obj: Object, site: Place | Room, evidence: Evidence) -> bool | None:
        if place := evidence.objects.get(obj):
            return site in (place, place.room)
        empty = obj.kind in self._kinds and isinstance(site, Place) and evidence.shows(site)
        return False if empty else None
