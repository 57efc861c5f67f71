"""The arrays of a batched world: those of the search, with what learners and the bus add.

Sites and objects are in the order of their ids, which is the same in an agent's own chart. Only
objects that matter to some agent are kept. Subgoals are numbered as in the search.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pce.envs.house import DIRECTIONS, MAX_AGENTS
from pce.search.compiled import arrays as search
from pce.search.compiled.records import Records, record

# The primitive actions. Those from 1 to 8 are the moves.
WAIT = 0
OPEN, GRAB, PACK, PUT, TURN_ON, SIT_DOWN, LET_GO, DROP = range(9, 17)
VERBS = DROP + 1
DX, DY = np.array([(0, 0), *DIRECTIONS]).T.copy()  # by verb

GUESS = search.SIT + 1  # the role of a place that may be the target, for one who is not told
NO_KIND = -3  # of a predicate that asks for no class
LEARNER, RANDOM, GREEDY, NEAREST, ANY_OPTION, IDLE = range(6)  # who drives an agent
BY_ME, BY_PARTNER = 1, 2  # who was seen to carry an object
SHARE = 32  # worlds that a thread takes at a time
SURE = 0.05  # the doubt below which a site counts as seen through

# The observation. docs/reference/batch.md says what each number means.
TIME, SPEAKING, PROGRESS, LOAD, PACKED, HAS_CARRIER, SEATED, HOLDS_ON, LEADS, FOLLOWS = range(10)
HANDS, OPENS, PACE, MISS_RATE, KNOWS_GOAL, TOLD_ROOMS, TOLD_PLACES, IN_TEAM = range(10, 18)
NUMBER = IN_TEAM + 1
PARTNERS, PARTNER = NUMBER + MAX_AGENTS, 6
TABLE = PARTNERS + (MAX_AGENTS - 1) * PARTNER
EACH_KIND = 4  # rows for goals, then as many for objects, for rooms and for containers
ROWS = 4 * EACH_KIND
WAY_X, WAY_Y, DISTANCE, RIVAL, CHOSEN = range(5)
PRESENT, WORTH, NEED, CLOSED, BARRED, SPECIAL, ONWARD, CODE = range(5, 13)
CODE_BITS = 6
WIDTH = CODE + CODE_BITS
SYMBOLS = TABLE + ROWS * WIDTH
LEVELS = 128  # what changes seldom is kept in bytes, as so many parts of 1

_EACH = (np.int32, MAX_AGENTS)


def _widened(base: np.dtype[Any], *whole: str, **others: Any) -> np.dtype[Any]:
    """A record of the search with more fields. Whole numbers take half the bytes."""
    own = {name: np.int32 if base[name] == np.int64 else base[name] for name in base.names or ()}
    return record(**dict.fromkeys(whole, np.int32), **own, **others)


PLACE = _widened(search.PLACE, "cell")
SITE = _widened(
    search.SITE,
    *("cell", "code"),
    "mapped",  # a bit for each agent who knows where it stands
    entered=_EACH,  # when the agent last came into this room
)
PREDICATE = _widened(
    search.PREDICATE,
    *("label", "code", "cell", "mapped"),  # `label` numbers the classes, whatever the goal
    "minded",  # a bit for each agent who is told of it, or who guesses at it
    "piece",  # the index of the switch or the seat
    *("missing", "held"),  # for the agent who is taking stock
)
OBJECT = _widened(
    search.OBJECT,
    *("label", "code", "carrier"),
    "minded",  # a bit for each agent who keeps track of it
    rumour=_EACH,  # where the briefing says that it is
    carried=_EACH,  # `BY_ME` or `BY_PARTNER`, once it has been seen in a hand
)
BODY = _widened(
    search.BODY,
    *("driver", "verb", "object", "target"),  # the last three are this step's action
    *("room", "load", "speaking", "spoke", "knows_goal", "level", "opens"),
    "stirred",  # whether anything has happened that it may see
    "anchor",  # the cell from which its table is ranked
    "chosen",  # its last subgoal
    "legal",  # a bit for each action
    "offers",  # the number of entries after the table's
    met_load=_EACH,
    met_grip=_EACH,
    heard=np.int64,  # a bit for each symbol, like the next two
    ever_heard=np.int64,
    ever_said=np.int64,
)
#: A subgoal, with the action that it comes to at its site.
ENTRY = record(
    **dict.fromkeys(("subgoal", "route", "verb", "object", "target", "legal"), np.int32),
    score=np.float32,
)
#: What is fixed in one scenario.
HOUSE = record(
    "sites", "rooms", "goal", "objects", "width", "height", "limit", "total", "dependent"
)
#: One world's episode.
RUN = record(*("house", "key", "time", "over", "met", "in_hand"))
#: What a step brought to one learner.
EVENT = record(**dict.fromkeys(("progress", "fetched", "searched", "spoke", "time"), np.float32))


class Terrain(NamedTuple):
    """What is fixed in one world."""

    steps: NDArray[np.int16]  # routes by cells
    heading: NDArray[np.int16]  # the same: the verb of the walk's first move
    room_of: NDArray[np.int16]  # by cell
    walks: NDArray[np.int16]  # by cell: a bit for waiting, and for each move that is free
    places: Records
    odds: NDArray[np.float32]  # predicates by sites: where its class usually is
    chances: NDArray[np.float32]  # agents by objects by sites
    rooms: int
    width: int
    limit: int
    dependent: bool
    whim: float
    talking: bool


class Houses(NamedTuple):
    """Scenarios side by side, each padded to the size of the largest."""

    sizes: Records
    ways: NDArray[np.int16]  # steps and headings, by routes by cells; a cell's lie side by side
    room_of: NDArray[np.int16]
    walks: NDArray[np.int16]
    places: Records
    odds: NDArray[np.float32]
    chances: NDArray[np.float32]
    sites: Records  # this and the rest are the state at the start
    goal: Records
    objects: Records
    bodies: Records


class Worlds(NamedTuple):
    """The worlds under way, padded likewise."""

    runs: Records
    sites: Records
    goal: Records
    objects: Records
    bodies: Records
    options: Records
    gains: NDArray[np.float64]
    unseen: NDArray[np.float64]
    entries: Records  # by agent: the table's rows, and then what is on offer in its room
    notes: NDArray[np.uint8]  # by agent: the observation, less what changes in every step
    due: NDArray[np.int64]  # by agent and step of arrival: a bit for each symbol


class GameRules(NamedTuple):
    """What is the same in all worlds."""

    choices: NDArray[np.int64]  # by action: a verb, and a symbol or `NONE`
    subgoals: bool
    symbols: int
    seat: int  # of the first learner
    cost: int
    loss: float
    reach: float  # of a message, in metres
    in_room: bool  # whether a message stays in its room
