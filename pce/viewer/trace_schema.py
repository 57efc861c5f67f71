"""The parts of a trace that are shown, checked to the last index so that no drawing can fail."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, StrictInt, ValidationError, ValidationInfo

from pce.envs.errors import InputError
from pce.envs.house import MAX_AGENTS
from pce.envs.settings import field_path
from pce.storage.trace_file import StoredTrace

MOST_STEPS = 10_000
_MOST_SIDE = 400  # cells


def _index(of: str, least: int = 0) -> AfterValidator:
    def check(index: int, info: ValidationInfo) -> int:
        if not least <= index < (info.context or {})[of]:
            raise ValueError("out of range")
        return index

    return AfterValidator(check)


def _each(of: str) -> AfterValidator:
    def check(entries: list[Any], info: ValidationInfo) -> list[Any]:
        if len(entries) != (info.context or {})[of]:
            raise ValueError("of the wrong length")
        return entries

    return AfterValidator(check)


Agent = Annotated[StrictInt, _index("agent")]
Cell = Annotated[StrictInt, _index("cell")]
Room = Annotated[StrictInt, _index("room")]
Piece = Annotated[StrictInt, _index("furniture")]
Place = Annotated[StrictInt, _index("place")]
Object = Annotated[StrictInt, _index("object")]
Predicate = Annotated[StrictInt, _index("goal")]
AnyCell = Annotated[StrictInt, _index("cell", -1)]
AnyRoom = Annotated[StrictInt, _index("room", -1)]
AnyPiece = Annotated[StrictInt, _index("furniture", -1)]
AnyObject = Annotated[StrictInt, _index("object", -1)]
Count = Annotated[StrictInt, Field(ge=0, le=2**53)]
Share = Annotated[float, Field(ge=0, le=1)]
Flag = Annotated[StrictInt, Field(ge=0, le=1)]
Metres = Annotated[StrictInt, Field(ge=0, le=_MOST_SIDE)]


class _Schema(BaseModel, allow_inf_nan=False, defer_build=True):
    """Further fields pass, and are left out."""


class _Names(_Schema):
    goal: list[str] = Field(min_length=1)
    room: list[str]
    furniture: list[str]
    place: list[str] = Field(min_length=MAX_AGENTS)
    object: list[str]


class _Size(_Schema):
    width: Metres
    height: Metres


class _Row(_Schema):
    scenario: str
    seed: StrictInt
    repeat: Count
    team: list[str] = Field(min_length=1, max_length=MAX_AGENTS)
    comm: list[str]
    success: bool
    steps: Count
    progress: Share


class _Sizes(_Schema):
    names: _Names
    layout: _Size
    row: _Row


class _Piece(_Schema):
    kind: str
    cell: Cell
    closable: bool


class _Spot(_Schema):
    cell: AnyCell
    piece: AnyPiece
    door: AnyPiece


class _Thing(_Schema):
    kind: str
    carrier: bool
    needed: bool


class _Target(_Schema):
    count: Count = Field(ge=1)
    cell: AnyCell
    piece: AnyPiece


class _Layout(_Size):
    grid: Annotated[list[AnyRoom], _each("cell")]
    walls: list[tuple[Metres, Metres, Metres, Metres]]
    doors: list[tuple[Metres, Metres, Metres, Metres]]
    room: Annotated[list[Cell], _each("room")]
    furniture: Annotated[list[_Piece], _each("furniture")]
    place: Annotated[list[_Spot], _each("place")]
    object: Annotated[list[_Thing], _each("object")]
    goal: Annotated[list[_Target], _each("goal")]


class _Start(_Schema):
    cell: Annotated[list[Cell], _each("agent")]
    seat: Annotated[list[AnyPiece], _each("agent")]
    place: Annotated[list[Place], _each("object")]
    carrier: Annotated[list[AnyObject], _each("object")]
    open: Annotated[list[Flag], _each("furniture")]
    on: Annotated[list[Flag], _each("furniture")]
    met: Annotated[list[Count], _each("goal")]


class _Changes(_Schema):
    cell: list[tuple[Agent, Cell]] = []
    seat: list[tuple[Agent, AnyPiece]] = []
    place: list[tuple[Object, Place]] = []
    carrier: list[tuple[Object, AnyObject]] = []
    open: list[tuple[Piece, Flag]] = []
    on: list[tuple[Piece, Flag]] = []
    met: list[tuple[Predicate, Count]] = []


class _Knows(_Schema):
    sees: list[Room] = []
    visited: list[Room] = []
    with_: list[Agent] = Field([], alias="with")
    partners: list[tuple[Agent, Cell]] = []
    located: list[tuple[Object, Place]] = []
    open: list[Piece] = []
    met: Annotated[list[Count], _each("goal")] = []


class _Action(_Schema):
    type: str
    text: str


class _Subgoal(_Schema):
    skill: str
    text: str
    cell: AnyCell


class _Turn(_Schema):
    action: _Action
    failure: str = ""
    subgoal: _Subgoal | None = None
    notes: list[dict[str, Any]] = []
    beliefs: list[tuple[Object, list[tuple[Place, Share]]]] = []
    knows: _Knows | None = None


class _Claim(_Schema):
    text: str
    confidence: Any = None  # a plug-in's may be anything, and is then held back


class _Message(_Schema):
    sender: Agent
    to: Agent | None
    claims: list[_Claim]
    held_back: list[_Claim]
    reached: list[Agent]
    missed: list[Agent]
    arrival: Count


class _Step(_Schema):
    turns: Annotated[list[_Turn], _each("agent")]
    messages: list[_Message]
    changes: _Changes
    progress: Share


class _Members(_Row):
    comm: Annotated[list[str], _each("agent")]


class _Shown(_Schema):
    names: _Names
    row: _Members
    layout: _Layout
    start: _Start
    steps: list[_Step] = Field(fail_fast=True)


def checked(trace: StoredTrace) -> dict[str, Any]:
    """What is shown of a trace, as plain data."""
    if len(trace.steps) > MOST_STEPS:
        raise InputError(
            f"it has {len(trace.steps):,} steps, and at most {MOST_STEPS:,} can be shown. "
            "Run it again with a lower rules.max_steps."
        )
    data = {name: getattr(trace, name) for name in _Shown.model_fields}
    try:
        known = _Sizes.model_validate(data)
        sizes = {kind: len(names) for kind, names in known.names}
        sizes |= {"agent": len(known.row.team), "cell": known.layout.width * known.layout.height}
        return dict(_as_data(_Shown.model_validate(data, context=sizes)))
    except ValidationError as error:
        field = field_path(error.errors()[0]["loc"])
        raise InputError(f"{field}: this part of the trace is damaged.") from None


def _as_data(value: object) -> Any:
    """Unlike `model_dump`, this takes any text, and leaves the notes' contents alone."""
    if isinstance(value, BaseModel):
        given: Mapping[str, object] = {k: v for k, v in value if k in value.model_fields_set}
        return {name.rstrip("_"): _as_data(part) for name, part in given.items()}
    return [_as_data(item) for item in value] if isinstance(value, list) else value
