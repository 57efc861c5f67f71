"""The settings of the world: its rules and its channel."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from pce.envs.errors import InputError, suggest

MAX_STEPS = 100_000

ClaimKind = Literal[
    "at",
    "searched",
    "intent",
    "done",
    "question",
    "answer",
    "text",
    "furniture",
    "need",
    "request",
    "meet",
]
#: Which containers of a scene graph keep their doors.
Closable = Literal["all", "cwah"]
Share = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    """A branch of the settings tree. It never changes, and refuses names that it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _no_truth_for_number(cls, value: object, info: ValidationInfo) -> object:
        # YAML reads `no` and `on` as truth values, which pydantic would take for 0 and 1.
        if (
            isinstance(value, bool)
            and cls.model_fields[str(info.field_name)].annotation is not bool
        ):
            raise ValueError("this setting is not a switch, so it cannot be true or false")
        return value


class Rules(Section):
    """What is left out is the scenario's own: 250 steps and no misses, unless it says otherwise."""

    max_steps: int | None = Field(
        None, ge=1, le=MAX_STEPS, description="The step limit. If unset, it is the scenario's."
    )
    miss_rate: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="The chance that a look misses an object. If unset, it is the scenario's.",
    )
    briefing: Literal["house", "rooms"] | None = Field(
        None, description="house, or rooms: agents find the furniture and objects for themselves"
    )
    goals: Literal["shared", "private"] | None = Field(
        None, description="shared, or private: each predicate is told only to its owners"
    )


class Channel(Section):
    """The bus, which is the same for every policy."""

    min_confidence: Share = Field(
        0.9, description="The gate: the bus holds back any claim with a lower confidence."
    )
    cost: int = Field(
        1, ge=0, le=MAX_STEPS, description="The steps that it takes to send a message."
    )
    delay: int = Field(
        1, ge=0, le=MAX_STEPS, description="The steps until a message arrives. 0 acts as 1."
    )
    loss: Share = Field(0.0, description="The chance that a receiver misses a message.")
    range: Literal["house", "room"] | float = Field(
        "house",
        description="How far a message carries: the house, the sender's room, or so many metres.",
    )
    max_chars: int = Field(500, ge=0, le=1_000_000, description="The most characters in a message.")
    kinds: tuple[ClaimKind, ...] = Field(
        get_args(ClaimKind), description="The kinds of claim that the bus passes."
    )
    rounds: int = Field(
        0,
        ge=0,
        le=100,
        description="The exchanges of a discussion between two steps, at cost 0 and delay 0 or 1.",
    )

    @field_validator("range", mode="before")
    @classmethod
    def _word_or_metres(cls, value: Any) -> object:
        if value in ("house", "room") or isinstance(value, bool):
            return value
        try:
            if 0 <= float(value) < float("inf"):
                return float(value)
        except (TypeError, ValueError):
            pass
        raise ValueError("give 'house', 'room' or a distance in metres")

    @field_validator("kinds", mode="before")
    @classmethod
    def _listed(cls, value: object) -> object:
        if value == "all":
            return get_args(ClaimKind)
        return value.replace(",", " ").split() if isinstance(value, str) else value


class WorldSettings(Section):
    rules: Rules = Rules()
    channel: Channel = Channel()


Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], data: object, where: str = "") -> Model:
    """`data` as a `model`, or an `InputError` that names the first bad field after `where`."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = error.errors()
        # A misspelt name also leaves a field missing; the misspelling is the cause.
        problem = next((p for p in problems if p["type"] == "extra_forbidden"), problems[0])
        parts = (where, field_path(problem["loc"]), _explain(model, problem))
        raise InputError(": ".join(part for part in parts if part)) from None


def field_path(steps: Iterable[int | str]) -> str:
    """Where pydantic found a problem, as in `rooms[2].size`."""
    return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in steps).lstrip(".")


def _explain(model: type[BaseModel], problem: Mapping[str, Any]) -> str:
    match problem["type"]:
        case "extra_forbidden":
            *parents, name = problem["loc"]
            for parent in parents:
                if parent in model.model_fields:
                    model = _model_in(model.model_fields[parent].annotation) or model
            names = [field.alias or key for key, field in model.model_fields.items()]
            return f"unknown name. {suggest(name, names)}"
        case "missing":
            return "this field is missing."
        case "model_type" | "dict_type":
            cause = "it should be a mapping of names to values"
        case _:
            cause = (
                problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            )
    value = problem["input"]
    if isinstance(value, dict | list | tuple):
        return f"{cause}."
    huge = isinstance(value, int) and value.bit_length() > 200  # repr() refuses the largest
    return f"{cause} (got {'a huge number' if huge else repr(value)[:60]})."


def _model_in(annotation: object) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def nested(*layers: Mapping[Any, Any] | None) -> dict[str, Any]:
    """One tree from mappings whose keys may be dotted. Later layers win, leaf by leaf."""
    tree: dict[str, Any] = {}
    for layer in layers:
        if not isinstance(layer, Mapping | None):
            raise InputError("settings: give a mapping, such as {'channel.cost': 0}.")
        for key, value in (layer or {}).items():
            name, dot, rest = (part.strip() for part in str(key).partition("."))
            branch = {rest: value} if dot else value
            if isinstance(branch, Mapping):
                old = tree.get(name)
                branch = nested(old if isinstance(old, dict) else None, branch)
            tree[name] = branch
    return tree


def dotted(tree: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """A tree's leaves, by their dotted names."""
    leaves: dict[str, Any] = {}
    for key, value in tree.items():
        name = f"{prefix}{key}"
        leaves |= dotted(value, f"{name}.") if isinstance(value, Mapping) else {name: value}
    return leaves
