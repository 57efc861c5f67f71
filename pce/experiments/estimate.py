"""A dry run: what an experiment would ask of its models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from pce.clock import Halt
from pce.envs.errors import counted
from pce.envs.parsing.fields import printable
from pce.episodes.team import Entry
from pce.experiments.compare import PathName, prepare
from pce.experiments.experiment import Cell, Experiment
from pce.experiments.workers.job import Failed, Job
from pce.llm.dry_run import dry_running
from pce.llm.settings import SHORT_LIMIT
from pce.prompts.templates import is_brief
from pce.storage.results_reader import Row

# For each arm and sweep point. Episodes' tokens spread by about half their mean, so the mean of
# this many has a standard error of about 12%.
DRY_RUN_SCENARIOS = 20
_FIGURES = ("llm_calls", "prompt_tokens", "completion_tokens", "money")
_PROSE = 3 / 4  # a call counts three characters as a token, and the full prompts have about four


@dataclass(frozen=True, slots=True)
class Forecast:
    """Printed, it says what an experiment would take, and how that was estimated."""

    #: For each arm at each sweep point, the calls, tokens and money of all its episodes.
    records: list[dict[str, Any]]
    scenarios: int

    @property
    def total(self) -> dict[str, Any]:
        known = {
            n: [r[n] for r in self.records if r[n] is not None] for n in ("episodes", *_FIGURES)
        }
        return {name: sum(values) if values else None for name, values in known.items()}

    def __str__(self) -> str:
        return self.text("Dry run: nothing was sent or written.")

    def text(self, title: str) -> str:
        lines = [title]
        for record in self.records:
            point = "".join(f", {setting} = {value}" for setting, value in record["sweep"].items())
            task = f" on {record['task']}" if "task" in record else ""
            lines.append(printable(f"  {record['arm']}{task}{point}: {_in_words(record)}"))
        lines.append(f"Estimated in all: {_in_words(self.total)}")
        if any(record["llm_calls"] and record["money"] is None for record in self.records):
            lines.append("For money, give each model llm.prompt_price and llm.completion_price.")
        scenarios = counted(self.scenarios, "scenario")
        lines += [
            f"How: each arm with a model played {scenarios} with stand-in replies, scaled to all.",
            f"Tokens are estimated from characters. Free text counts as {SHORT_LIMIT // 2} tokens, "
            "or as half of a reply limit that you set. The full prompts count a quarter less.",
            "Repairs, hidden reasoning and longer episodes would cost more; cached calls are free.",
        ]
        return "\n".join(lines)


def estimate(
    config: PathName | None = None,
    *,
    team: Entry | Sequence[Entry] | None = None,
    settings: Mapping[str, Any] | None = None,
    **fields: Any,
) -> Forecast:
    """What `compare` would ask of its models, given the same arguments. Nothing is sent."""
    return forecast(prepare(config, fields | {"set": settings}, [] if team is None else [team]))


def forecast(experiment: Experiment) -> Forecast:
    size = len(experiment.source)
    count, episodes = min(size, DRY_RUN_SCENARIOS), size * experiment.repeats
    records = []
    for cell in experiment.cells:
        record = {"arm": cell.arm, "sweep": cell.point, "episodes": episodes}
        record |= {"task": cell.task} if "tasks" in experiment.manifest else {}
        record |= dict.fromkeys(_FIGURES, 0) | {"money": None}
        if cell.models:
            rows = [_dry_run(cell, n * size // count) for n in range(count)]
            share = _PROSE if _has_full_prompts(cell) else 1
            for name in _FIGURES:
                if any(row[name] is not None for row in rows):
                    figure = fmean(row[name] or 0 for row in rows) * episodes
                    figure *= 1 if name == "llm_calls" else share
                    record[name] = figure if name == "money" else round(figure)
        records.append(record)
    return Forecast(records, count)


def _has_full_prompts(cell: Cell) -> bool:
    return any(
        getattr(member.policy, "full_menu", False) and not is_brief(member.settings.llm.prompts)
        for member in cell.team.members
        if member.policy.uses_model(member.settings)
    )


def _dry_run(cell: Cell, number: int) -> Row:
    with dry_running():
        outcome = Job.of(cell.packed, cell.source, number, 0, "none").run()
    if isinstance(outcome, Failed):
        raise Halt(f"{cell.arm} failed in the dry run:\n{outcome.traceback.rstrip()}")
    return outcome.row


def _in_words(record: Mapping[str, Any]) -> str:
    money = "" if record["money"] is None else f", money {record['money']:,.4f}"
    return (
        f"{record['episodes']:,} episode{'s' * (record['episodes'] != 1)}, "
        f"{record['llm_calls']:,} calls, {record['prompt_tokens']:,} prompt and "
        f"{record['completion_tokens']:,} completion tokens{money}"
    )
