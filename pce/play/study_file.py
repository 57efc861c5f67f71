"""A study as its author writes it. docs/reference/study-files.md describes the file."""

from collections import Counter
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from pce.envs.errors import InputError, suggest
from pce.envs.parsing.documents import read_document
from pce.envs.parsing.fields import (
    Integer,
    Line,
    Many,
    Number,
    Whole,
    as_spelt_in,
    check_version,
    located,
    tidy_keys,
)
from pce.envs.settings import nested, validated
from pce.envs.suites.own import suite_from
from pce.episodes.team import listed
from pce.experiments.config import Arm, Description, describe, named_once, with_paths_in
from pce.experiments.experiment import Experiment
from pce.play.game import USUAL_SETTINGS, USUAL_TEAM, seats_of
from pce.play.stages import Item, Prose
from pce.reporting.study import OWN_COLUMNS
from pce.storage.study_folder import PRACTICE

VERSION = 1
MOST_PARTICIPANTS = 2000


class StudyFile(Arm):
    """Its `team`, `comm` and `set` are the defaults of the conditions and of the practice."""

    version: Any
    title: Line
    consent: Prose
    instructions: Prose | None = None
    debrief: Prose | None = None
    suite: Line | None = None
    scenario: Line | None = None
    tasks: Annotated[Many[Whole], BeforeValidator(listed)] | None = None
    seed: Whole = 0
    conditions: Annotated[dict[Line, Arm], Field(min_length=1, max_length=10)]
    baseline: Line | None = None
    practice: bool | Arm = True
    questions: Annotated[list[Item], Field(max_length=30)] = Field([])
    id_parameter: Line | None = None
    completion_code: Line | None = None
    participants: Annotated[Integer, Field(ge=1, le=MOST_PARTICIPANTS)] = 100
    idle_minutes: Annotated[Number, Field(gt=0, le=1e5)] = 30

    _named_once = field_validator("conditions", mode="before")(named_once)


def installed_studies() -> dict[str, Path]:
    return {f.stem: f for f in Path(str(files("pce.configs")), "studies").glob("*.yaml")}


def read_study(path: Path, settings: Mapping[str, Any]) -> tuple[StudyFile, Experiment]:
    """The study, and an experiment with an arm for each condition and for the practice.

    Its scenarios are one for each round, and then the practice's. `settings` win over the file's.
    """
    if not (path.is_file() or path.suffix or len(path.parts) > 1):
        if path.name not in (known := installed_studies()):
            raise InputError(f"{path}: there is no such file or study. {suggest(path.name, known)}")
        path = known[path.name]
    document = read_document(path)
    with located(path):
        if not (isinstance(document, dict) and "conditions" in tidy_keys(document)):
            raise InputError("this is no study, since it has no `conditions`.")
        check_version(tidy_keys(document).get("version"), VERSION)
        study = validated(StudyFile, document)
        first = next(iter(study.conditions))
        study.baseline = as_spelt_in(study.conditions, study.baseline or first)
        _check_names(study)
        try:
            experiment = Experiment.of(
                _plan(study, path.parent, settings), path.parent, 1, {}, None
            )
        except InputError as error:
            raise InputError(_in_a_studys_words(str(error))) from None
        _check_teams(experiment)
    return study, experiment


def _check_names(study: StudyFile) -> None:
    if PRACTICE in study.conditions:
        raise InputError(
            f"conditions.{PRACTICE}: the practice round has this name. Choose another."
        )
    if study.baseline not in study.conditions:
        hint = suggest(study.baseline, study.conditions)
        raise InputError(f"baseline: no condition is called {study.baseline!r}. {hint}")
    for name, uses in Counter([*OWN_COLUMNS, *(item.name for item in study.questions)]).items():
        if uses > 1:
            raise InputError(
                f"questions: the CSV has another column {name!r}. Choose another name."
            )


def _plan(study: StudyFile, folder: Path, settings: Mapping[str, Any]) -> Description:
    arms = dict(study.conditions)
    if study.practice:
        arms[PRACTICE] = Arm() if study.practice is True else study.practice
    given = {
        "suite": study.suite and [suite_from(folder, study.suite)],
        "scenario": study.scenario and folder / study.scenario,
        "tasks": study.tasks,
        "seed": study.seed,
        "episodes": len(arms),
        "arms": {
            name: {
                "team": arm.team or study.team or USUAL_TEAM,
                "comm": arm.comm or study.comm,
                "set": nested(
                    USUAL_SETTINGS, with_paths_in(folder, nested(study.set, arm.set)), settings
                ),
            }
            for name, arm in arms.items()
        },
    }
    return describe(None, given)[0]


def _in_a_studys_words(problem: str) -> str:
    if problem.startswith("episodes: "):
        held = problem.removeprefix("episodes: ").rpartition(". Use repeats")[0]
        return f"scenario: {held}. Each condition needs an episode, and so does the practice."
    return problem.replace(f"arms.{PRACTICE}", PRACTICE, 1).replace("arms.", "conditions.", 1)


def _check_teams(experiment: Experiment) -> None:
    first = seats_of(experiment.cells[0].team)
    for cell in experiment.cells:
        where = PRACTICE if cell.arm == PRACTICE else f"conditions.{cell.arm}"
        if len(first) != 1 or seats_of(cell.team) != first:
            raise InputError(f"{where}: give each team one `human`, in the same position.")
        if cell.models and not cell.team.settings.cap.limits:
            raise InputError(
                f"{where}: anyone with the address can spend your money. "
                "Set cap.tokens or cap.money for the whole study."
            )
