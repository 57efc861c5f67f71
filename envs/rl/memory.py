"""A learner's notebook: where the goal's objects were last, and what has been searched.

It holds facts and no guesses, so that a policy without a memory of its own can search a house.
"""

from typing import NamedTuple

from pce.envs.actions import Subgoal
from pce.envs.goals import Placed, Predicate
from pce.envs.house import HANDS, Place, Room
from pce.envs.messages import At, Claim, Done, Intent, Searched
from pce.envs.scenario import Briefing, Object
from pce.envs.sight import Observation, chance_of_missing, shows_met
from pce.envs.sites import Sites, site_of, sites_in

SURE = 0.05  # the doubt below which a site counts as seen through


class Sighting(NamedTuple):
    place: Place | None  # None: gone from where it was
    step: int
    hearsay: bool = False


class Memory:
    """What one agent has seen and heard.

    A site's *doubt* is the chance that an object there has been overlooked, and starts at 1.
    """

    def __init__(self, briefing: Briefing) -> None:
        self.briefing = briefing
        house = briefing.house
        self.kinds = {p.kind for p in briefing.goal if isinstance(p, Placed)}
        self.sites = Sites(house)
        self.hidden_in = [[p for p in places if p.door] for places in house.places_in]  # by room
        self.doubt = [1.0] * len(self.sites.all)  # with what partners say
        self.searched: dict[int, tuple[float, int]] = {}  # by column: its own doubt, and the step
        self._matters = [obj.carrier or obj.kind in self.kinds for obj in briefing.objects]
        self.sightings = {
            obj: Sighting(place, 0) for obj, place in briefing.known if self._matters[obj.index]
        }
        self.in_sight: dict[Object, Place] = {}
        self.intents: dict[int, Subgoal] = {}  # by partner
        self.done: dict[Predicate, int] = {}  # seen met, by step
        self._heard_done: set[Predicate] = set()
        self._columns_in_sight: list[int] = []
        self._holders: set[int] = set()  # agents last known to hold something
        self._scene: object = None
        self._step = 0

        self.met = [0] * len(briefing.goal)  # by predicate, as far as the agent knows
        self.loose: dict[Object, Place] = {}  # neither held nor needed where they are
        self.wanted: set[str] = set()  # classes of which it could use one more

    def update(self, observation: Observation) -> bool:
        """Take in the next observation, and tell whether it brought anything but movement."""
        me = observation.me
        scene: list[object] = [observation.view, me.hands, me.packed, me.seat]
        for body in observation.partners:
            if body.hands or body.seat or body.agent in self._holders:
                scene.append(body._replace(cell=0))
        looked_again = observation.looked and self.briefing.miss_rate
        if scene == self._scene and not observation.messages and not looked_again:
            self._step = observation.step
            return False
        self.date()
        self._scene, self._step = scene, observation.step
        for heard in observation.messages:
            # A search is only believed once the objects that it excepts have been placed.
            for claim in sorted(heard.message.claims, key=lambda c: isinstance(c, Searched)):
                self._hear(heard.sender, claim)
        self._see(observation)
        self._tally(observation)
        return True

    def date(self) -> None:
        """Bring the steps of all that is in sight up to now; quiet steps do not."""
        for obj, place in self.in_sight.items():
            self.sightings[obj] = Sighting(place, self._step)
        for column in self._columns_in_sight:
            self.searched[column] = self.searched[column][0], self._step

    def column_of(self, site: Room | Place) -> int | None:
        """The column of a room, or of the site that shows a place; None for a hand."""
        shown = site if isinstance(site, Room) else site_of(site)
        return self.sites.column[shown] if shown else None

    def needed_at(self, column: int) -> tuple[Object, ...]:
        """The objects of the goal's classes that were last known to be at a site."""
        return tuple(
            obj
            for obj, (place, _, _) in self.sightings.items()
            if place and obj.kind in self.kinds and self.column_of(place) == column
        )

    def _hear(self, sender: int, claim: Claim) -> None:
        match claim:
            case At(obj, place, _, step) if self._matters[obj.index]:
                if obj not in self.sightings or self.sightings[obj].step < step:
                    self.sightings[obj] = Sighting(place, step, hearsay=True)
            case Searched(site, confidence, step, besides):
                if isinstance(site, Place):
                    for obj in besides:
                        self._hear(sender, At(obj, site, confidence, step))
                column = self.column_of(site)
                whole = column is not None and self.sites.all[column] == site
                if column is not None and whole and all(obj in self.sightings for obj in besides):
                    self.doubt[column] = min(self.doubt[column], 1 - confidence)
            case Done(predicate):
                self._heard_done.add(predicate)
            case Intent(subgoal):
                self.intents[sender] = subgoal

    def _see(self, observation: Observation) -> None:
        view, step, miss_rate = observation.view, observation.step, self.briefing.miss_rate
        columns = [self.sites.column[site] for site in sites_in(view)]
        chance = chance_of_missing(observation, miss_rate)
        for column in columns:
            self.doubt[column] *= chance
            self.searched[column] = self.searched.get(column, (1, 0))[0] * chance, step
        self._columns_in_sight = columns

        matters, bodies = self._matters, (observation.me, *observation.partners)
        self.in_sight = {obj: place for obj, place in view.objects if matters[obj.index]}
        for body in bodies:
            for obj in body.carried:
                if matters[obj.index]:
                    self.in_sight[obj] = HANDS[body.agent]
        hands = [body.agent for body in bodies]

        def seen_through(place: Place) -> bool:
            column = self.column_of(place)
            return (
                place.id in hands
                if column is None
                else column in columns and self.doubt[column] < SURE
            )

        for obj, (place, _, _) in self.sightings.items():
            if place and obj not in self.in_sight and seen_through(place):
                self.sightings[obj] = Sighting(None, step)
        self.date()

        at_places = [(obj.kind, place.index) for obj, place in self.in_sight.items()]
        for predicate in self.briefing.goal:
            if isinstance(predicate, Placed):
                there = at_places.count((predicate.kind, predicate.place.index))
                met, visible = there >= predicate.count, seen_through(predicate.place)
            else:
                shown = shows_met(observation, predicate)
                met, visible = bool(shown), shown is not None
            if met:
                self.done[predicate] = step
            elif visible and (self.done or self._heard_done):
                self.done.pop(predicate, None)
                self._heard_done.discard(predicate)

    def _tally(self, observation: Observation) -> None:
        free = {obj: seen.place for obj, seen in self.sightings.items() if seen.place}
        lacking = dict.fromkeys(self.kinds, 0)
        done = {*self.done, *self._heard_done}
        for number, predicate in enumerate(self.briefing.goal):
            met = predicate.count if done and predicate in done else 0
            if isinstance(predicate, Placed):
                kind, place, count = predicate.kind, predicate.place, predicate.count
                there = [o for o, p in free.items() if o.kind == kind and p.index == place.index][
                    :count
                ]
                for obj in there:
                    del free[obj]
                met = max(met, len(there))
                if place.room or place.id == self.briefing.agent:
                    lacking[kind] += count - met
            self.met[number] = met
        for obj in observation.me.carried:
            if obj in free and obj.kind in lacking:
                lacking[obj.kind] -= 1
        self.loose = {obj: place for obj, place in free.items() if place.room}
        self._holders = {
            s.place.id for s in self.sightings.values() if s.place and not s.place.room
        }
        self.wanted = {kind for kind, count in lacking.items() if count > 0}
