"""Resuming an arm that began under the reply limit that is the default of version 0.1.0."""

import logging
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from pce.envs.settings import dotted, nested
from pce.experiments.config import Description
from pce.llm.settings import SHORT_LIMIT
from pce.storage.compatibility import has_model
from pce.storage.results_reader import MANIFEST, read_results

_LIMIT = "llm.max_tokens"


def with_former_limit(
    plan: Description, out: str | PathLike[str] | None, redo: str | Sequence[str]
) -> Description:
    """Such an arm keeps its limit unless the plan sets one, so that all its rows are alike."""
    if out is None or not Path(out, MANIFEST).exists() or _LIMIT in plan.sweep:
        return plan
    results, redone = read_results(out), [redo] if isinstance(redo, str) else redo
    marks = {name: arm["fingerprint"] for name, arm in results.manifest["arms"].items()}
    names = {
        name
        for name, arm in plan.arms.items()
        if name in marks and name not in redone and _LIMIT not in dotted(nested(arm.set))
        if marks[name].get(_LIMIT) == SHORT_LIMIT and has_model(marks[name])
    }
    if names:
        names &= {row["arm"] for row in results.rows if row["error"] is None}
    arms = dict(plan.arms)
    for name in sorted(names):
        kept = nested(arms[name].set, {_LIMIT: SHORT_LIMIT})
        arms[name] = arms[name].model_copy(update={"set": kept})
        logging.getLogger("pce").warning(
            "The arm %r keeps %s=%d, with which it began. That leaves a model no room to think. "
            "To play it again with the default, use --redo.",
            *(name, _LIMIT, SHORT_LIMIT),
        )
    return plan.model_copy(update={"arms": arms})
