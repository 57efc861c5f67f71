"""Resuming an arm that began under the defaults of version 0.1.0: its reply limit and prompts."""

import logging
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from pce.behaviour import BRIEF
from pce.envs.settings import dotted, nested
from pce.experiments.config import Description
from pce.llm.settings import SHORT_LIMIT
from pce.storage.compatibility import has_model, upgraded
from pce.storage.results_reader import MANIFEST, read_results

#: Each setting with its former default, and what a user should know about keeping that.
_FORMER = {
    "llm.max_tokens": (SHORT_LIMIT, "That leaves a model no room to think."),
    "llm.prompts": (BRIEF, "Set that yourself to use its cached replies in another folder."),
}


def with_former_limit(
    plan: Description, out: str | PathLike[str] | None, redo: str | Sequence[str]
) -> Description:
    """Such an arm keeps each unless the plan sets it, so that all its rows are alike."""
    if out is None or not Path(out, MANIFEST).exists():
        return plan
    results, redone = read_results(out), [redo] if isinstance(redo, str) else redo
    marks = {name: upgraded(arm["fingerprint"]) for name, arm in results.manifest["arms"].items()}
    begun = {name for name in plan.arms.keys() & marks.keys() if has_model(marks[name])}
    if begun:
        begun &= {row["arm"] for row in results.rows if row["error"] is None}
    arms = dict(plan.arms)
    for name in sorted(begun - {*redone}):
        for setting, (former, advice) in _FORMER.items():
            given = dotted(nested(arms[name].set)).get(setting) is not None or setting in plan.sweep
            if marks[name].get(setting) == former and not given:
                kept = nested(arms[name].set, {setting: former})
                arms[name] = arms[name].model_copy(update={"set": kept})
                logging.getLogger("pce").warning(
                    "The arm %r keeps %s=%s, with which it began. %s "
                    "To play it again with the default, use --redo.",
                    *(name, setting, former, advice),
                )
    return plan.model_copy(update={"arms": arms})
