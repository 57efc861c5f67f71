"""A learner's notebook: where the goal's objects were last, and what has been searched.

It holds facts and no guesses, so that a policy without a memory of its own can search a house.
"""

from typing import NamedTuple

from pce.envs.actions import Subgoal
from pce.envs.goals import Placed, Predicate
from pce.envs.house import HANDS, Furniture, Place, Room, Site
from pce.envs.messages import At, Claim, Done, Intent, Meet, Need, Request, Searched
from pce.envs.rl.partner_notes import PartnerNotes, renewed
from pce.envs.scenario import Briefing, Object
from pce.envs.sight import Observation, chance_of_missing, shows_met
from pce.envs.sites import Sites, site_of, sites_in

SURE = 0.05  # the doubt below which a site counts as seen through
_MOST_HEARD = 100  # predicates that partners can add to the goal


class Sighting(NamedTuple):
    place: Place | None  # None: gone from where it was
    step: int
    hearsay: bool = False


class Memory:
    """What one agent has seen and heard.

    A site's *doubt* is the chance that an object there has been overlooked, and starts at 1.
    """

    def __init__(self, briefing: Briefing) -> None:
        self.uneven = briefing.uses_additions
        self.partners = PartnerNotes(briefing)
        #: The predicates that it was told, at the start or by partners.
        self.stated = briefing.goal
        #: Those, and then the clues: one more of what a partner who knows the goal has carried.
        self.goal = briefing.goal
        self.knows_goal = briefing.role.knows_goal
        self._heard: list[Predicate] = []
        self._total: int | None = None  # of the goal's predicates, if a partner has said
        self.doubt: list[float] = []  # with what partners say
        self.searched: dict[int, tuple[float, int]] = {}  # by column: its own doubt, and the step
        self._open: set[Furniture] = set()
        self.kinds = {p.kind for p in briefing.goal if isinstance(p, Placed)}
        self._read(briefing)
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
        #: The heavy objects at which partners wait or have asked to meet, the lowest id first.
        self.calls: dict[Object, Place] = {}
        #: The latest request that it has not seen done, and its step.
        self.request: tuple[Subgoal, int] | None = None

    def update(self, observation: Observation) -> bool:
        """Take in the next observation, and tell whether it brought anything but movement."""
        me = observation.me
        scene: list[object] = [observation.view, me.hands, me.packed, me.seat]
        for body in observation.partners:
            if body.hands or body.seat or body.agent in self._holders:
                scene.append(body._replace(cell=0))
        looked_again = observation.looked and self.briefing.miss_rate
        # In an uneven team, requests and meetings also lapse while nothing else happens.
        if scene == self._scene and not (observation.messages or looked_again or self.uneven):
            self._step = observation.step
            return False
        self.date()
        self._scene, self._step = scene, observation.step
        if observation.briefing:
            self._grow(observation.briefing)
        for heard in observation.messages:
            # A search is only believed once the objects that it excepts have been placed.
            for claim in sorted(heard.message.claims, key=lambda c: isinstance(c, Searched)):
                self._hear(heard.sender, claim, heard.step)
        self.partners.see(observation)
        if not self.briefing.role.knows_goal or observation.briefing:
            self._state_goal()
        self._see(observation)
        self.goal = (*self.stated, *self._clues())
        self._tally(observation)
        if self.uneven:
            self._follow_appeals(observation)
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

    def is_closed(self, site: Site | None) -> bool:
        """Whether a site is behind a door that it has not seen open."""
        return isinstance(site, Place) and site.door is not None and site.door not in self._open

    def is_barred(self, site: Site | None) -> bool:
        """Whether a site is behind a closed door that this agent cannot open."""
        door = site.door if isinstance(site, Place) and self.is_closed(site) else None
        return door is not None and not self.briefing.role.abilities.can_open(door)

    def is_unplaced(self, site: Site | None) -> bool:
        """Whether a site's room and cell are only a guess."""
        return (site.furniture if isinstance(site, Place) else site) in self.briefing.unplaced

    def _read(self, briefing: Briefing) -> None:
        """Lay out the sites and the objects. Those of an earlier briefing keep their numbers."""
        self.briefing = briefing
        self.sites = Sites(briefing.house)
        self.hidden_in = [  # by room
            [place for place in places if place.door and not self.is_unplaced(place)]
            for places in briefing.house.places_in
        ]
        self.doubt += [1.0] * (len(self.sites.all) - len(self.doubt))
        # Any class may turn out to matter to an agent who is not told the goal.
        self._matters = [
            obj.carrier or obj.heavy or obj.kind in self.kinds or not briefing.role.knows_goal
            for obj in briefing.objects
        ]

    def _grow(self, briefing: Briefing) -> None:
        house = briefing.house
        self._read(briefing)
        self.partners.renew(house)
        for obj, seen in self.sightings.items():
            self.sightings[obj] = seen._replace(place=renewed(seen.place, house))
        self.intents = {agent: renewed(intent, house) for agent, intent in self.intents.items()}
        self._heard = [renewed(predicate, house) for predicate in self._heard]
        self._heard_done = {renewed(predicate, house) for predicate in self._heard_done}

    def _state_goal(self) -> None:
        self.stated = tuple(dict.fromkeys((*self.briefing.goal, *self._heard)))
        self.knows_goal |= self._total is not None and len(self.stated) >= self._total
        self.kinds = {p.kind for p in self.stated if isinstance(p, Placed)}

    def _clues(self) -> list[Placed]:
        if self.knows_goal or not (target := self.partners.drop_off):
            return []
        there = [obj.kind for obj, seen in self.sightings.items() if seen.place == target]
        kinds = dict.fromkeys(obj.kind for obj in self.partners.taken)
        return [Placed(k, target, there.count(k) + 1) for k in kinds if k not in self.kinds]

    def _hear_need(self, predicate: Predicate, total: int | None) -> None:
        if not self.knows_goal and len(self._heard) < _MOST_HEARD:
            self._total = total or self._total
            self._heard += [predicate] * (predicate not in self._heard)

    def _hear(self, sender: int, claim: Claim, said: int) -> None:
        match claim:
            case At(obj, place, _, step) if self._matters[obj.index]:
                if obj not in self.sightings or self.sightings[obj].step < step:
                    self.sightings[obj] = Sighting(place, step, hearsay=True)
            case Searched(site, confidence, step, besides):
                if isinstance(site, Place):
                    for obj in besides:
                        self._hear(sender, At(obj, site, confidence, step), said)
                column = self.column_of(site)
                whole = column is not None and self.sites.all[column] == site
                if column is not None and whole and all(obj in self.sightings for obj in besides):
                    self.doubt[column] = min(self.doubt[column], 1 - confidence)
            case Done(predicate):
                self._heard_done.add(predicate)
                self._hear_need(predicate, None)
            case Need(predicate, total):
                self._hear_need(predicate, total)
            case Request(subgoal):
                self.partners.requests[sender] = subgoal, said
            case Meet(obj, place):
                self.partners.hear_meeting(sender, claim, said)
                self._hear(sender, At(obj, place, 1.0, said), said)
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
        self._open = {piece for piece in self._open if piece.room not in view.rooms} | view.open

        matters, bodies = self._matters, (observation.me, *observation.partners)
        self.in_sight = {obj: place for obj, place in view.objects if matters[obj.index]}
        for body in bodies:
            for obj in body.carried:
                if matters[obj.index]:
                    self.in_sight[obj] = HANDS[body.agent]
        hands = [body.agent for body in bodies]

        def seen_through(place: Place) -> bool:
            column = self.column_of(place)
            if column is None or column not in columns:
                return column is None and place.id in hands
            # A sharp-eyed partner's search says nothing of what these eyes have missed.
            return (self.searched[column][0] if self.uneven else self.doubt[column]) < SURE

        for obj, (place, _, _) in self.sightings.items():
            if place and obj not in self.in_sight and seen_through(place):
                self.sightings[obj] = Sighting(None, step)
        self.date()

        at_places = [(obj.kind, place.index) for obj, place in self.in_sight.items()]
        for predicate in self.stated:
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
        lacking = {p.kind: 0 for p in self.goal if isinstance(p, Placed)}
        self.met = [0] * len(self.goal)
        done = {*self.done, *self._heard_done}
        for number, predicate in enumerate(self.goal):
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
        family = None if self.knows_goal else self.briefing.family
        kinds = (
            {*lacking, *(kind for task in family.tasks for kind in task.kinds)}
            if family
            else lacking
        )
        self.loose = {
            obj: place
            for obj, place in free.items()
            if place.room and (obj.carrier or obj.heavy or obj.kind in kinds)
        }
        self._holders = {
            s.place.id for s in self.sightings.values() if s.place and not s.place.room
        }
        self.wanted = {kind for kind, count in lacking.items() if count > 0}

    def _follow_appeals(self, observation: Observation) -> None:
        """Forget the waits and requests that it has seen end, and pick from the rest."""
        notes, house, now = self.partners, self.briefing.house, observation.step
        for agent, (body, step) in notes.bodies.items():
            left = step < now and house.room_at(body.cell) in observation.view.rooms
            if body.grip and (left or now - step > notes.life):
                notes.bodies[agent] = body._replace(grip=None), step
        loads = [body.grip for body, _ in notes.bodies.values() if body.grip]
        loads += [m.object for m in notes.meetings.values() if self.loose.get(m.object) == m.place]
        loads.sort(key=lambda obj: obj.id)
        self.calls = {obj: self.loose[obj] for obj in loads if obj in self.loose}
        notes.requests = {
            agent: asked
            for agent, asked in notes.requests.items()
            if not self._is_over(asked[0], observation)
        }
        self.request = max(notes.requests.values(), key=lambda asked: asked[1], default=None)

    def _is_over(self, subgoal: Subgoal, observation: Observation) -> bool:
        """Whether an observation shows that a request is done, or cannot be."""
        me, view, site, obj = observation.me, observation.view, subgoal.site, subgoal.object
        match subgoal.skill:
            case "find":
                return site in view.rooms or site in view.places
            case "grab" if obj:
                seen = self.sightings.get(obj)
                return obj in me.carried or obj == me.grip or bool(seen and seen.place != site)
            case "put" | "put_in":
                return obj not in me.carried
        return site is None or site in view.on or site == me.seat
