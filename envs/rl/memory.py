"""A learner's notebook: where the goal's objects were last, and what has been searched.

It holds facts and no guesses, so that a policy without a memory of its own can search a house.
"""

from itertools import accumulate, chain
from typing import NamedTuple

from pce.envs.actions import Subgoal
from pce.envs.goals import Placed, Predicate, Sitting, TurnedOn
from pce.envs.house import HANDS, Place, Room
from pce.envs.messages import At, Claim, Done, Intent, Searched
from pce.envs.scenario import Briefing, Object
from pce.envs.sight import Observation

SURE = 0.05  # the doubt below which a spot counts as seen through


class Sighting(NamedTuple):
    place: Place | None  # None: gone from where it was
    step: int
    hearsay: bool = False


class Memory:
    """What one agent has seen and heard.

    A *spot* is what one look covers: a room, or the inside of a container with a door. Its
    *doubt* is the chance that an object there has been overlooked, and starts at 1.
    """

    def __init__(self, briefing: Briefing) -> None:
        self.briefing = briefing
        house = briefing.house
        self.kinds = {p.kind for p in briefing.goal if isinstance(p, Placed)}
        self.hidden_in = [[p for p in places if p.door] for places in house.places_in]  # by room
        self.spots: list[Room | Place] = [*house.rooms, *chain(*self.hidden_in)]
        # By room: where its containers begin among the spots.
        self.first_hidden = list(accumulate(map(len, self.hidden_in), initial=len(house.rooms)))
        self._spot_behind = {
            spot.door.index: number
            for number, spot in enumerate(self.spots)
            if isinstance(spot, Place) and spot.door
        }
        self.doubt = [1.0] * len(self.spots)  # with what partners say
        self.searched: dict[int, tuple[float, int]] = {}  # by spot: its own doubt, and the step
        self._matters = [obj.carrier or obj.kind in self.kinds for obj in briefing.objects]
        self.sightings = {
            obj: Sighting(place, 0) for obj, place in briefing.known if self._matters[obj.index]
        }
        self.in_sight: dict[Object, Place] = {}
        self.intents: dict[int, Subgoal] = {}  # by partner
        self.done: dict[Predicate, int] = {}  # seen met, by step
        self._heard_done: set[Predicate] = set()
        self._spots_in_sight: list[int] = []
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
        for spot in self._spots_in_sight:
            self.searched[spot] = self.searched[spot][0], self._step

    def spot_of(self, site: Room | Place) -> int | None:
        """The spot that a room or a place belongs to; None for a hand."""
        if isinstance(site, Room):
            return site.index
        if door := site.door:
            return self._spot_behind[door.index]
        return site.room.index if site.room else None

    def needed_at(self, spot: int) -> tuple[Object, ...]:
        """The objects of the goal's classes that were last known to be at a spot."""
        return tuple(
            obj
            for obj, (place, _, _) in self.sightings.items()
            if place and obj.kind in self.kinds and self.spot_of(place) == spot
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
                spot = self.spot_of(site)
                whole = spot is not None and self.spots[spot] == site
                if spot is not None and whole and all(obj in self.sightings for obj in besides):
                    self.doubt[spot] = min(self.doubt[spot], 1 - confidence)
            case Done(predicate):
                self._heard_done.add(predicate)
            case Intent(subgoal):
                self.intents[sender] = subgoal

    def _see(self, observation: Observation) -> None:
        view, step, miss_rate = observation.view, observation.step, self.briefing.miss_rate
        spots = [room.index for room in view.rooms]
        spots += sorted(self._spot_behind[piece.index] for piece in view.open if piece.closable)
        chance = miss_rate if observation.looked or not miss_rate else 1
        for spot in spots:
            self.doubt[spot] *= chance
            self.searched[spot] = self.searched.get(spot, (1, 0))[0] * chance, step
        self._spots_in_sight = spots

        matters, bodies = self._matters, (observation.me, *observation.partners)
        self.in_sight = {obj: place for obj, place in view.objects if matters[obj.index]}
        for body in bodies:
            for obj in body.carried:
                if matters[obj.index]:
                    self.in_sight[obj] = HANDS[body.agent]
        hands = [body.agent for body in bodies]

        def seen_through(place: Place) -> bool:
            spot = self.spot_of(place)
            return place.id in hands if spot is None else spot in spots and self.doubt[spot] < SURE

        for obj, (place, _, _) in self.sightings.items():
            if place and obj not in self.in_sight and seen_through(place):
                self.sightings[obj] = Sighting(None, step)
        self.date()

        at_places = [(obj.kind, place.index) for obj, place in self.in_sight.items()]
        for predicate in self.briefing.goal:
            match predicate:
                case Placed(kind, place, count):
                    there = at_places.count((kind, place.index))
                    met, visible = there >= count, seen_through(place)
                case TurnedOn(piece):
                    met, visible = piece in view.on, piece.room in view.rooms
                case Sitting(agent, piece):
                    met = any(body.agent == agent and body.seat == piece for body in bodies)
                    visible = agent in hands or piece.room in view.rooms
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
