"""What is left to do, as one agent believes it."""

from collections import Counter

from pce.envs.goals import Placed, Predicate, named_agent
from pce.envs.house import Place
from pce.envs.scenario import CARRIER_SIZE, Object
from pce.mind.knowledge import Knowledge


class Remaining:
    """The unsatisfied predicates, set against what the agent and its partners have in hand."""

    def __init__(self, known: Knowledge) -> None:
        me, belief = known.observation.me, known.belief
        located = {obj: place for obj in belief.needed if (place := belief.located(obj))}

        #: The needed objects whose places are not known.
        self.unlocated = [obj for obj in belief.needed if obj not in located]
        #: How much each predicate still lacks.
        self.unsatisfied: dict[Predicate, int] = {}
        #: Objects that already count toward a predicate.
        self.settled: set[Object] = set()
        for predicate in known.goal.predicates:
            lacking = predicate.count
            if isinstance(predicate, Placed):
                kind, target = predicate.kind, predicate.place
                there = [o for o, at in located.items() if o.kind == kind and at == target]
                self.settled.update(there[:lacking])
                lacking -= len(there)
            if lacking > 0 and not known.goal.is_done(predicate):
                self.unsatisfied[predicate] = lacking
        mine = {
            predicate: lacking
            for predicate, lacking in self.unsatisfied.items()
            if isinstance(predicate, Placed) and named_agent(predicate) in (None, me.agent)
        }

        #: What the agent carries, and where each is to go.
        self.cargo: dict[Object, Place] = {}
        #: By class: what is still to be fetched, whatever the partners do.
        self.missing: Counter[str] = Counter()
        for predicate, lacking in mine.items():
            spare = [o for o in me.carried if o.kind == predicate.kind and o not in self.cargo]
            spare = spare[:lacking] if predicate.place.room else []
            self.cargo.update(dict.fromkeys(spare, predicate.place))
            self.missing[predicate.kind] += lacking - len(spare)
        self.missing = +self.missing

        #: Objects whose place is known, and that are there for the taking.
        self.lying = {
            obj: place
            for obj, place in located.items()
            if place.room
            and obj not in self.settled
            and obj.index >= 0
            and not known.goal.may_be_delivered(obj, place)
        }
        claimed = [intent.object for intent in known.team.claimed if intent.skill == "grab"]
        #: Objects that a partner is counted on to deliver.
        self.promised = {obj for obj in claimed if obj in self.lying}
        self.promised.update(obj for obj in known.team.bringing if obj not in self.settled)
        kept = Counter({p.kind: n for p, n in mine.items() if p.place.relation == "hand"})
        #: By class: what is missing and not promised. Nobody else can fill this agent's hands.
        self.wanted = (self.missing - Counter(obj.kind for obj in self.promised)) | kept

        # What is to stay in a hand would be in the way, so it is picked up late.
        holding = sum(
            p.count
            for p in known.goal.predicates
            if isinstance(p, Placed) and named_agent(p) == me.agent
        )
        errands = (self.wanted - kept).total() + len(self.cargo)
        hands = known.briefing.role.abilities.hands
        late = errands > hands - holding
        #: Classes that are worth finding now, but not yet worth picking up.
        self.deferred = {kind for kind in kept if late and self.wanted[kind] == kept[kind]}

        self.carrier = next((obj for obj in me.hands if obj.carrier), None)
        #: What the agent carries and could do without.
        self.junk = [
            obj
            for obj in me.carried
            if obj not in self.cargo and obj != self.carrier and (late or obj not in self.settled)
        ]
        size = hands + (CARRIER_SIZE if self.carrier else 0)
        #: How many more objects it can take, if it leaves its junk behind.
        self.space = size - len(me.carried) + len(self.junk)
        fetchable = [
            obj
            for obj in belief.needed
            if obj.kind in self.wanted and obj not in self.settled and obj not in self.promised
        ]
        #: Whether all that is left for it to fetch takes two to lift.
        self.only_heavy = bool(fetchable) and all(obj.heavy for obj in fetchable)
