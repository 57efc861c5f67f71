"""The true state of each world for a central critic, laid out as in the other environments."""

import numpy as np
from numpy.typing import NDArray

from pce.batch.compiled.arrays import GUESS, Houses, Worlds
from pce.envs.abilities import HAND_COUNT
from pce.envs.house import MAX_AGENTS
from pce.envs.rl.global_state import GOALS, OBJECTS, SIZE, WIDTH
from pce.search.compiled.arrays import HOLD, JUNK, SWITCH


def true_states(houses: Houses, worlds: Worlds) -> NDArray[np.float32]:
    runs, bodies, goal = worlds.runs, worlds.bodies, worlds.goal[:, :GOALS]
    size, each = houses.sizes[runs["house"]][:, None], np.arange(len(runs))[:, None]
    state = np.zeros((len(runs), SIZE), np.float32)
    state[:, 0] = runs["time"] / size["limit"][:, 0]
    state[:, 1] = runs["met"] / size["total"][:, 0]

    def fill(row: int, shown: NDArray[np.bool_], cell: NDArray[np.int32], *more: object) -> None:
        y, x = np.divmod(cell, size["width"])
        rows = np.stack([shown, x / size["width"], y / size["height"], *map(np.asarray, more)], -1)
        start = 2 + row * WIDTH
        state[:, start : start + rows[0].size] = (rows * shown[..., None]).reshape(len(runs), -1)

    def cell_of(place: NDArray[np.int32]) -> NDArray[np.int32]:
        in_hand = bodies["cell"][each, place.clip(0, bodies.shape[1] - 1)]
        cell = houses.places["cell"][runs["house"][:, None], place]
        return np.asarray(np.where(place < MAX_AGENTS, in_hand, cell), np.int32)

    everyone = np.ones(bodies.shape, bool)
    load, speaking = bodies["load"] / HAND_COUNT, bodies["speaking"] > 0
    fill(0, everyone, bodies["cell"], load, bodies["seated"], speaking)

    kind, place = worlds.objects["kind"], worlds.objects["place"]
    kept = (np.arange(kind.shape[1]) < size["objects"]) & (kind != JUNK)
    real = (np.arange(goal.shape[1]) < size["goal"]) & (goal["role"] != GUESS)
    there = (kind[:, None] == goal["kind"][..., None]) & (
        place[:, None] == goal["place"][..., None]
    )
    there &= kept[:, None] & real[..., None]
    placed, seated = goal["role"] <= HOLD, bodies["seated"][each, goal["agent"]]
    met = np.where(placed, there.sum(2), np.where(goal["role"] == SWITCH, goal["on"], seated))
    shares = goal["count"] / size["total"], np.minimum(met, goal["count"]) / size["total"]
    fill(MAX_AGENTS, real, np.where(placed, cell_of(goal["place"]), goal["cell"]), *shares, placed)

    first = each, np.argsort(~kept, axis=1, kind="stable")[:, :OBJECTS]
    place = place[first]
    site, held = houses.places["site"][runs["house"][:, None], place], place < MAX_AGENTS
    hidden = ~held & (worlds.sites["open"][each, site] == 0)
    fill(MAX_AGENTS + GOALS, kept[first], cell_of(place), hidden, held, there.any(1)[first])
    return state
