import numpy as np
import pytest

from pce.envs.house import Furniture, House, Room


@pytest.fixture
def house_of():
    """Builds a row of one-cell rooms from pieces, such as kitchen=["in fridge", "on desk"]."""

    def build(**pieces_by_room):
        rooms = [Room(index, 10 + index, kind) for index, kind in enumerate(pieces_by_room)]
        furniture = []
        for room in rooms:
            for relation, kind in (piece.split(" ", 1) for piece in pieces_by_room[room.kind]):
                index, shut = len(furniture), relation == "in"
                furniture.append(
                    Furniture(index, 100 + index, kind, room, room.index, not shut, shut, shut)
                )
        grid = np.arange(len(rooms), dtype=np.int16)[None]
        return House(grid, rooms, [(cell, cell + 1) for cell in range(len(rooms) - 1)], furniture)

    return build
