"""What one look covers: a room shows all that lies in the open, and a container its inside."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pce.envs.house import MAX_AGENTS, House, Place, Room, room_of
from pce.envs.sight import View


class Sites:
    """All that can be searched in a house: the rooms, and then the places behind a door."""

    def __init__(self, house: House) -> None:
        self.all: list[Room | Place] = [*house.rooms, *(p for p in house.places if p.door)]
        self.column = {site: column for column, site in enumerate(self.all)}
        self.rooms = np.array([room_of(site).index for site in self.all])
        #: The column of each place that is not a hand.
        self.of_place = np.array(
            [self.column[site] for p in house.places if (site := site_of(p))], np.intp
        )
        #: By column: the next site of the same room, or -1.
        self.next = np.full(len(self.all), -1)
        by_room = np.argsort(self.rooms, kind="stable")
        self.next[by_room[:-1]] = np.where(np.diff(self.rooms[by_room]), -1, by_room[1:])
        order = np.argsort(self.of_place, kind="stable")
        self._places = MAX_AGENTS + order  # site by site
        self._firsts = np.searchsorted(self.of_place[order], np.arange(len(self.all)))

    def chances(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        """Rows of chances by place, summed into sites."""
        return np.add.reduceat(rows[:, self._places], self._firsts, axis=1)


def site_of(place: Place) -> Place | Room | None:
    """The site whose search shows a place. A hand has none."""
    return place if place.door else place.room


def sites_in(view: View) -> list[Place | Room]:
    return [*view.rooms, *(place for place in view.places if place.door)]


def covered(house: House, site: Place | Room) -> list[Place]:
    """The places that a search of a site shows: for a room, all that have no door."""
    return [place for place in within(house, site) if place is site or not place.door]


def within(house: House, site: Place | Room) -> Sequence[Place]:
    """The places that a question about a site is about: for a room, all of its own."""
    return [site] if isinstance(site, Place) else house.places_in[site.index]
