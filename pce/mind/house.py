"""What an agent knows of the house: where it has looked, and which containers are open."""

from pce.envs.actions import Subgoal
from pce.envs.house import Furniture, House, Place, Room
from pce.envs.sight import View
from pce.envs.sites import Sites


class HouseKnowledge:
    def __init__(self, house: House) -> None:
        self.grow(house)
        #: The sites that it has seen with its own eyes, and when last.
        self.looked_at: dict[Place | Room, int] = {}
        self._open: set[Furniture] = set()

    def is_closed(self, place: Place) -> bool:
        """A container is taken to be closed until it is seen open."""
        return (door := place.door) is not None and door not in self._open

    def grow(self, house: House) -> None:
        """Take in a house with more furniture. The sites so far keep their columns."""
        self.sites = Sites(house)
        #: The subgoal of searching each site, by its column.
        self.searches = [Subgoal("find", site) for site in self.sites.all]

    def hear_of_inside(self, door: Furniture, step: int) -> None:
        """A partner saw inside a container at a step, and so has presumably left it open."""
        if step > self.looked_at.get(door.room, 0):
            self._open.add(door)

    def see(self, view: View) -> None:
        self._open = {piece for piece in self._open if piece.room not in view.rooms} | view.open
