"""A learner's observation and mask: its notes, and what changes in every step."""

import numpy as np
from numpy.typing import NDArray

from pce.batch.compiled import arrays as at
from pce.batch.compiled.arrays import DX, DY, ROWS, GameRules, Terrain
from pce.batch.compiled.skills import legal_verbs
from pce.batch.compiled.table import HALFWAY, squashed, survey
from pce.envs.abilities import HAND_COUNT
from pce.mind.gain import MEMORY
from pce.search.compiled.arrays import NONE, SimState
from pce.search.compiled.compiler import compiled, entry_point
from pce.search.compiled.records import Records

_PART = np.float32(1 / at.LEVELS)
_FAR = 1024  # steps; a longer walk reads as this one
_DISTANCES = (np.arange(_FAR + 1) / (np.arange(_FAR + 1) + HALFWAY)).astype(np.float32)
_X, _Y = DX.astype(np.float32), DY.astype(np.float32)


@entry_point
def observe_alone(
    game: GameRules,
    plan: Terrain,
    state: SimState,
    agent: int,
    time: int,
    entries: Records,
    notes: NDArray[np.uint8],
    vector: NDArray[np.float32],
    mask: NDArray[np.int8],
) -> None:
    """The observation of an agent whose knowledge comes from outside the batch."""
    survey(plan, state, agent, time, entries, notes, game.subgoals)
    state.bodies[agent].legal = legal_verbs(plan, state, agent, entries, game.subgoals)
    write(game, plan, state, agent, time, entries, notes, vector, mask)


@compiled
def write(
    game: GameRules,
    plan: Terrain,
    state: SimState,
    agent: int,
    time: int,
    entries: Records,
    notes: NDArray[np.uint8],
    vector: NDArray[np.float32],
    mask: NDArray[np.int8],
) -> None:
    body = state.bodies[agent]
    cell, chosen, legal = int(body.cell), int(body.chosen), int(body.legal)
    for index in range(at.SYMBOLS):
        vector[index] = np.float32(notes[index]) * _PART
    vector[at.TIME] = min(time / plan.limit, 1.0)
    vector[at.SPEAKING] = body.speaking > 0
    for row in range(ROWS):
        route, start = entries[row].route, at.TABLE + row * at.WIDTH
        if route != NONE:
            way = np.uint32(route), np.uint32(cell)  # unsigned indexes need no test of their sign
            heading = np.uint16(plan.heading[way])
            vector[start + at.WAY_X], vector[start + at.WAY_Y] = _X[heading], _Y[heading]
            vector[start + at.DISTANCE] = _DISTANCES[np.uint16(min(plan.steps[way], _FAR))]
            vector[start + at.CHOSEN] = entries[row].subgoal == chosen
    for other in range(len(state.bodies)):
        if other != agent and body.met_cell[other] != NONE:
            _write_partner(plan, state, agent, other, time, entries, vector)
    for symbol in range(game.symbols):
        vector[at.SYMBOLS + symbol] = body.heard >> symbol & 1
        vector[at.SYMBOLS + game.symbols + symbol] = body.ever_heard >> symbol & 1
        vector[at.SYMBOLS + 2 * game.symbols + symbol] = body.ever_said >> symbol & 1
    quiet = body.speaking == 0
    for action in range(len(mask)):
        mask[action] = legal >> game.choices[action, 0] & (quiet | (game.choices[action, 1] < 0))


@compiled
def _write_partner(
    plan: Terrain,
    state: SimState,
    agent: int,
    other: int,
    time: int,
    entries: Records,
    vector: NDArray[np.float32],
) -> None:
    """A partner as it was last seen, and the rows that it was nearer to."""
    body, start = state.bodies[agent], at.PARTNERS + (other - (other > agent)) * at.PARTNER
    mine, theirs, width = (
        np.uint32(body.cell),
        np.uint32(body.met_cell[other]),
        np.uint32(plan.width),
    )
    age = time - body.met_time[other]
    vector[start] = age == 0
    vector[start + 1] = HALFWAY / (age + HALFWAY)
    vector[start + 2] = squashed(float(theirs % width) - float(mine % width), HALFWAY)
    vector[start + 3] = squashed(float(theirs // width) - float(mine // width), HALFWAY)
    vector[start + 4] = body.met_load[other] / HAND_COUNT
    vector[start + 5] = body.met_grip[other] != NONE
    for row in range(ROWS if age <= MEMORY else 0):
        if entries[row].route != NONE:
            route, index = np.uint32(entries[row].route), at.TABLE + row * at.WIDTH + at.RIVAL
            ahead = plan.steps[route, theirs] < plan.steps[route, mine] + (other < agent)
            vector[index] = max(vector[index], np.float32(ahead))
