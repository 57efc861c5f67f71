"""The parts of a trace that are shown, checked to the last index so that no drawing can fail."""

from typing import Annotated, Any, NotRequired, Required, cast

from pydantic import BaseModel, Field, StrictInt, StrictStr, ValidationError
from typing_extensions import TypedDict

from pce.envs.errors import InputError
from pce.envs.house import MAX_AGENTS
from pce.envs.render.geometry import (
    AnyCell,
    AnyPiece,
    Cell,
    Count,
    Layout,
    Metres,
    index_of,
    one_for_each,
)
from pce.envs.render.roles import ShownRole
from pce.envs.settings import Share, field_path
from pce.storage.trace_file import StoredTrace

MOST_STEPS = 10_000


Agent = Annotated[StrictInt, index_of("agent")]
Room = Annotated[StrictInt, index_of("room")]
Piece = Annotated[StrictInt, index_of("furniture")]
Place = Annotated[StrictInt, index_of("place")]
Object = Annotated[StrictInt, index_of("object")]
Predicate = Annotated[StrictInt, index_of("goal")]
AnyObject = Annotated[StrictInt, index_of("object", -1)]
AnyPlace = Annotated[StrictInt, index_of("place", -1)]
Followed = Object | StrictStr  # a name, such as "an unseen plate", stands for no particular object
Flag = Annotated[StrictInt, Field(ge=0, le=1)]


class _Names(TypedDict):
    goal: Annotated[list[str], Field(min_length=1)]
    room: list[str]
    furniture: list[str]
    place: Annotated[list[str], Field(min_length=MAX_AGENTS)]
    object: list[str]


class _Size(TypedDict):
    width: Metres
    height: Metres


class _Row(TypedDict):
    scenario: str
    seed: StrictInt
    repeat: Count
    team: Annotated[list[str], Field(min_length=1, max_length=MAX_AGENTS)]
    comm: list[str]
    success: bool
    steps: Count
    progress: Share


class _Sizes(BaseModel, allow_inf_nan=False, defer_build=True):
    names: _Names
    layout: _Size
    row: _Row


class _Start(TypedDict):
    cell: Annotated[list[Cell], one_for_each("agent")]
    seat: Annotated[list[AnyPiece], one_for_each("agent")]
    place: Annotated[list[Place], one_for_each("object")]
    carrier: Annotated[list[AnyObject], one_for_each("object")]
    open: Annotated[list[Flag], one_for_each("furniture")]
    on: Annotated[list[Flag], one_for_each("furniture")]
    met: Annotated[list[Count], one_for_each("goal")]
    grip: NotRequired[Annotated[list[AnyObject], one_for_each("agent")]]


class _Changes(TypedDict, total=False):
    grip: list[tuple[Agent, AnyObject]]
    cell: list[tuple[Agent, Cell]]
    seat: list[tuple[Agent, AnyPiece]]
    place: list[tuple[Object, Place]]
    carrier: list[tuple[Object, AnyObject]]
    open: list[tuple[Piece, Flag]]
    on: list[tuple[Piece, Flag]]
    met: list[tuple[Predicate, Count]]


_Company = TypedDict("_Company", {"with": list[Agent]}, total=False)  # the name is a keyword


class _Knows(_Company, total=False):
    sees: list[Room]
    visited: list[Room]
    partners: list[tuple[Agent, Cell]]
    located: list[tuple[Object, Place]]
    open: list[Piece]
    met: Annotated[list[Count], one_for_each("goal")]
    furniture: list[Piece]
    unplaced: list[tuple[Piece, Room]]
    unseen: list[Room]
    told: list[Predicate]
    misled: list[str]
    complete: bool
    guess: list[tuple[str, AnyPlace, Share]]
    follows: list[Followed]


class _Action(TypedDict):
    type: str
    text: str


class _Subgoal(TypedDict):
    skill: str
    text: str
    cell: AnyCell


class _Claim(TypedDict):
    text: str
    type: NotRequired[str]
    step: NotRequired[Any]
    confidence: NotRequired[Any]  # a plug-in's may be anything, and is then held back


class _Read(TypedDict):
    sender: Agent
    step: Count
    text: str
    claims: list[_Claim]
    trust: Share


class _Turn(TypedDict, total=False):
    action: Required[_Action]
    failure: str
    subgoal: _Subgoal | None
    notes: list[dict[str, Any]]
    beliefs: list[tuple[Followed, list[tuple[Place, Share]]]]
    knows: _Knows | None
    read: list[_Read]


class _Message(TypedDict):
    sender: Agent
    to: Agent | None
    claims: list[_Claim]
    held_back: list[_Claim]
    reached: list[Agent]
    missed: list[Agent]
    arrival: Count
    round: NotRequired[Count]


class _Step(TypedDict):
    turns: Annotated[list[_Turn], one_for_each("agent")]
    messages: list[_Message]
    changes: _Changes
    progress: Share


class _Members(_Row):
    comm: Annotated[list[str], one_for_each("agent")]


class _Shown(BaseModel, allow_inf_nan=False, defer_build=True):
    names: _Names
    row: _Members
    layout: Layout
    start: _Start
    roles: Annotated[list[ShownRole], one_for_each("role")]
    steps: Annotated[list[_Step], Field(fail_fast=True)]


def checked(trace: StoredTrace) -> dict[str, Any]:
    """What is shown of a trace, as plain data. Further fields pass, and are left out."""
    if len(trace.steps) > MOST_STEPS:
        raise InputError(
            f"it has {len(trace.steps):,} steps, and at most {MOST_STEPS:,} can be shown. "
            "Run it again with a lower rules.max_steps."
        )
    data = {name: getattr(trace, name) for name in _Shown.model_fields}
    try:
        known = _Sizes.model_validate(data)
        sizes = {kind: len(cast(list[str], names)) for kind, names in known.names.items()}
        size = known.layout
        sizes |= {"agent": len(known.row["team"]), "cell": size["width"] * size["height"]}
        sizes["role"] = sizes["agent"] if trace.roles else 0
        shown = _Shown.model_validate(data, context=sizes)
    except ValidationError as error:
        field = field_path(error.errors()[0]["loc"])
        raise InputError(f"{field}: this part of the trace is damaged.") from None
    if "grip" not in shown.start and any("grip" in step["changes"] for step in shown.steps):
        raise InputError("start.grip: this part of the trace is damaged.")
    return dict(shown)
