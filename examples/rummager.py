"""A policy that picks every action itself, and uses no belief.

pce run --team examples/rummager.py:Rummager,greedy
"""

import pce
from pce.envs import Grab, Move, Open, Put, PutIn, Wait


class Rummager(pce.Policy):
    """Looks into the nearest unseen place, and delivers one object at a time."""

    def reset(self, context):
        briefing = context.briefing
        self.targets = {}  # by class; an agent who is not told the goal learns them as it goes
        self.places = [place for place in briefing.house.places if place.room]  # hands have none
        self.unseen = []

    def act(self, mind):
        me, view = mind.observation.me, mind.observation.view
        wanted = {p.kind: p.place for p in mind.unsatisfied if p.relation in ("on", "inside")}
        self.targets |= wanted
        if me.hands:
            place = self.targets[me.hands[0].kind]
            put = PutIn if place.relation == "inside" else Put
            return self.approach(mind, place) or put(me.hands[0], place)

        for obj, place in view.objects:
            if obj.kind in wanted and place != self.targets[obj.kind]:
                return self.approach(mind, place) or Grab(obj)

        self.unseen = [place for place in self.unseen or self.places if place not in view.places]
        if not self.unseen:
            return Wait()
        house = mind.briefing.house
        return self.approach(mind, min(self.unseen, key=lambda p: house.distance(me.cell, p)))

    def approach(self, mind, place):
        """The next move toward a place, then the opening of its door, and then None."""
        house, seen = mind.briefing.house, mind.observation
        if house.distance(seen.me.cell, place):
            return Move(*house.heading(seen.me.cell, place))
        return Open(place.door) if place.door and place.door not in seen.view.open else None
