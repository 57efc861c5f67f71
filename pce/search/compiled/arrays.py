"""The arrays of the simulated world. Time counts from 0 at the moment of the search.

A subgoal is a number: first one for searching each site, then one for grabbing each object, then
one for serving each predicate. The first sites are the rooms.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from pce.envs.house import MAX_AGENTS
from pce.search.compiled.records import Records, record

NONE = -1  # no subgoal, no predicate, no known place
GONE = -2  # an object that is not where it was known to be: a partner is taken to have it
JUNK, CARRIER = -1, -2  # the kinds of object that no predicate asks for
DELIVER, HOLD, SWITCH, SIT = range(4)  # the roles of a predicate
LONG_AGO = -(10**9)

_EACH = (np.int32, MAX_AGENTS)  # a field with an entry for each agent: what that agent knows

PLACE = record("route", "site", "room")
SITE = record(
    *("route", "room", "open", "told"),
    "next",  # the next site of its room, or `NONE`
    "requested",  # 1 if a request to open it is on its way, and 2 once that is heard
    "effort",  # steps of opening that an unseen room takes, in place of its unknown containers
    "watched",  # when the searching agent last saw its room
    unseen=(np.float64, MAX_AGENTS),  # the chance that all looks so far would miss what is here
    visited=(np.float64, MAX_AGENTS),  # the chance that it searched here, out of my sight
    shut=_EACH,
    barred=_EACH,  # whether it cannot open this
)
PREDICATE = record(
    *("role", "count", "place", "route", "room", "agent"),
    "on",  # switched on, or a delivery that is taken to be complete
    "kind",  # the number of the first predicate that asks for the same class
    *("lacks", "wanted", "lying"),  # for the agent who is choosing; the last two are by kind
    "told",
    done=_EACH,  # seen to be switched on, or said to be met
    untold=_EACH,  # whether it has yet to learn of this predicate
)
OBJECT = record(
    *("kind", "place", "packed", "told", "heavy"),
    "predicate",  # what its holder means it for
    known=_EACH,  # a place, NONE or GONE
    misses=_EACH,  # how many more looks will miss it
)
BODY = record(
    *("cell", "subgoal", "claim", "looked", "seated", "space", "late"),
    "idle",  # a partner that is not counted on
    "claim_ends",
    "wakes",  # the time of its first step
    "came_from",  # the cell that it was seen to leave: a hint at its first subgoal
    "luck",  # drawn for each world: what it has searched unseen, and which subgoals it overrates
    "stale",  # whether it has reason to choose again
    "resolved",  # whether it sees its subgoal through, unless it learns of an object
    *("hands", "pace", "stride", "grip"),
    "informed",  # whether it was told where everything is
    miss_rate=np.float64,
    met_cell=_EACH,  # where and when it last saw each partner
    met_time=_EACH,
)
OPTION = record("subgoal", "route", "walk", "handling", "contested", rate=np.float64)


class Fixed(Protocol):
    """The part of `Constants` that sight and the greedy rule read. A batched world has it too."""

    @property
    def steps(self) -> NDArray[np.int16]: ...
    @property
    def room_of(self) -> NDArray[Any]: ...
    @property
    def places(self) -> Records: ...
    @property
    def chances(self) -> NDArray[Any]: ...
    @property
    def dependent(self) -> bool: ...
    @property
    def whim(self) -> float: ...
    @property
    def talking(self) -> bool: ...


class Constants(NamedTuple):
    """What is the same in every simulation of one search."""

    steps: NDArray[np.int16]  # the house's `Routes`
    next: NDArray[np.int32]
    room_of: NDArray[np.int64]  # by cell
    places: Records
    chances: NDArray[np.float64]  # agents by objects by sites
    me: int
    horizon: int  # the steps that are left
    penalty: float  # steps charged for each unit of the goal that is left undone
    dependent: bool  # whether an agent may have to wait for another
    news_time: int  # when partners hear what is marked `told`
    whim: float  # by what share an agent may misjudge a subgoal
    goal_cell: int  # where the claimed subgoal takes the searching agent
    claiming: bool  # whether they then hear the searching agent claim its subgoal, too
    talking: bool  # whether agents tell each other what they see from now on, and call to a load


class SimState(NamedTuple):
    """One simulated world, with what each agent knows in it."""

    sites: Records
    goal: Records
    objects: Records
    bodies: Records
    options: Records  # those of the agent who is choosing
    gains: NDArray[np.float64]  # by subgoal, for that agent
    unseen: NDArray[np.float64]  # by site: that agent's `unseen`, side by side for speed


#: A drawn world is a row of these: one for each object, then one for each agent, with its cell.
DRAW = record("place", "luck", misses=_EACH)
