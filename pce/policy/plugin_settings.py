"""A plug-in's own settings: its nested pydantic class `Settings`, filled from `plugins.NAME.*`."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from pce.envs.errors import InputError, suggest
from pce.envs.settings import validated
from pce.settings import Settings


def section_of(part: type) -> str | None:
    """The NAME in `plugins.NAME`: that of the class which holds `Settings`, in lower case."""
    return next((base.__name__.lower() for base in part.__mro__ if "Settings" in vars(base)), None)


def own_settings(part: type, settings: Settings) -> BaseModel | None:
    """The validated settings of a policy or a strategy, if it declares any."""
    if (name := section_of(part)) is None:
        return None
    model, where = getattr(part, "Settings"), f"{part.__name__}.Settings"  # noqa: B009
    if not (isinstance(model, type) and issubclass(model, BaseModel)):
        raise InputError(f"{where}: it should be a subclass of pydantic.BaseModel.")
    if bare := [key for key, field in model.model_fields.items() if field.is_required()]:
        raise InputError(f"{where}.{bare[0]}: give it a default.")
    given = settings.plugins.get(name, {})
    _refuse_slips(model, given, f"plugins.{name}")
    return validated(model, given, f"plugins.{name}")


def _refuse_slips(model: type[BaseModel], given: Mapping[str, Any], where: str) -> None:
    """Pydantic would pass over a misspelt name, and take YAML's `no` for the number 0."""
    kinds = {field.alias or key: field.annotation for key, field in model.model_fields.items()}
    for name, value in given.items():
        if name not in kinds:
            raise InputError(f"{where}.{name}: unknown name. {suggest(name, kinds)}")
        kind = kinds[name]
        if isinstance(value, bool) and kind in (int, float, int | None, float | None):
            raise InputError(f"{where}.{name}: it is a number, so it cannot be true or false.")
        if isinstance(value, Mapping) and type(kind) is type(BaseModel):
            _refuse_slips(kind, value, f"{where}.{name}")
