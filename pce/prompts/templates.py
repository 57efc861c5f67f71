"""Template files: ours, or those of a folder that the user names."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template

from pce.behaviour import BRIEF, FULL
from pce.envs.errors import InputError, suggest
from pce.envs.parsing.documents import read_text

MAX_TEMPLATE_CHARS = 100_000
#: What every template may use, besides the fields that ours of the same name has.
COMMON = ("agent", "rules", "goal", "facts", "key_facts", "options")
#: The sections of a situation. A template with any of these is filled as the full prompts are.
SECTIONS = ("situation", "self", "partners", "knowledge", "dialogue", "actions", "menu")
PREFIX = "full_"

_BRIEF_ONLY = {
    *("rules", "planner", "composer", "composer_check", "composer_facts", "composer_say"),
    *("evaluator", "evaluator_steps", "chooser", "quick"),
    *("coela_draft", "coela_reason", "coela_choice"),
}
_OF_THE_RELEASE = {*_BRIEF_ONLY, "repair", "uot", "probe_facts", "probe_pairs"}


@cache
def _ours() -> dict[str, Template]:
    found = (path for path in files("pce.prompts").iterdir() if path.name.endswith(".txt"))
    return {path.name: Template(path.read_text("utf-8").strip()) for path in found}


def templates(folder: str | None) -> dict[str, Template]:
    """All templates by file name, the user's in place of ours."""
    ours = {name: Template(template.template) for name, template in _ours().items()}
    paths = _paths(folder)
    if not paths and folder not in (None, FULL, BRIEF):
        raise InputError(
            f"llm.prompts: {folder} is not a folder with .txt templates in it. "
            f"Name one, or give {FULL} or {BRIEF}."
        )
    return ours | {path.name: _checked(path) for path in paths}


def is_brief(folder: str | None) -> bool:
    """Whether `llm.prompts` asks for the brief prompts, as a folder of their templates does."""
    names = {path.stem for path in _paths(folder)}
    full = any(name.startswith(PREFIX) for name in names)
    return folder not in (None, FULL) and not full and (not names or bool(names & _OF_THE_RELEASE))


def _paths(folder: str | None) -> list[Path]:
    if folder is None or folder in (FULL, BRIEF):
        return []
    paths = sorted(path for path in Path(folder).glob("*.txt") if not path.name.startswith("."))
    full = [path.name for path in paths if path.name.startswith(PREFIX)]
    if full and (brief := [path.name for path in paths if path.stem in _BRIEF_ONLY]):
        raise InputError(
            f"llm.prompts: in {folder}, {full[0]} is a full prompt and {brief[0]} a brief one. "
            "Keep each kind in a folder of its own."
        )
    return paths


def _checked(path: Path) -> Template:
    if path.name not in _ours():
        raise InputError(f"{path}: no template has this name. {suggest(path.name, _ours())}")
    text = read_text(path).strip()
    if not 0 < len(text) <= MAX_TEMPLATE_CHARS:
        raise InputError(f"{path}: a template has 1 to {MAX_TEMPLATE_CHARS:,} characters.")
    template = Template(text)
    if not template.is_valid():
        raise InputError(f"{path}: a $ stands before no field. Write $$ for a dollar sign.")
    fields = _ours()[path.name].get_identifiers()
    if {*SECTIONS} & {*fields}:
        fields = sorted({*fields, *COMMON, *SECTIONS})
    elif {"goal", "key_facts"} & {*fields}:
        fields = sorted({*fields, *COMMON})
    for name in template.get_identifiers():
        if name not in fields:
            raise InputError(f"{path}: ${name} is not a field. {suggest(name, fields)}")
    return template
