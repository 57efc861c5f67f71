"""The losses of decisions, summed up by arm and by kind of mistake."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from pce.counterfactual.judging import BASELINES
from pce.counterfactual.mistakes import MISTAKES
from pce.counterfactual.summary import clustered_mean, plain_console, print_table
from pce.reporting.columns import MISSING, Record

_ABOUT = "all", "subgoal", "guess", "talk"
_NOTE = (
    "Figures are steps for each decision, with 95% intervals over scenarios. Less is better, so a "
    "figure below 0 against a baseline means that the policy chose better in the same positions. "
    "A guess is a subgoal that was chosen while the goal was not known."
)


@dataclass(frozen=True, slots=True, repr=False)
class Losses:
    """`records` has a dictionary for each decision. docs/reference/results.md lists the fields."""

    records: list[Record]

    @property
    def arms(self) -> list[Record]:
        """For each folder of traces and each policy: all decisions, and those about each thing."""
        groups: dict[tuple[str, str, str], list[Record]] = defaultdict(list)
        for record in self.records:
            for about in ("all", record["about"]):
                groups[str(Path(record["trace"]).parent), record["policy"], about].append(record)
        keys = sorted(groups, key=lambda key: (*key[:2], _ABOUT.index(key[2])))
        names = "folder", "policy", "about"
        return [dict(zip(names, key, strict=True)) | _summed(groups[key]) for key in keys]

    def show(self) -> None:
        """Print each arm's losses and mistakes, and before that the decisions of a lone trace."""
        console = plain_console()
        if len(traces := {record["trace"] for record in self.records}) == 1:
            headings = ["Step", "Agent", "Loss", "Decision"]
            print_table(console, traces.pop(), headings, map(_decision_row, self.records), words=3)
        for (folder, policy), group in groupby(self.arms, lambda a: (a["folder"], a["policy"])):
            arms, name = list(group), policy + f" in {folder}" * (folder != ".")
            headings = ["About", "n", "Loss", *(f"Against {name}" for name in BASELINES)]
            print_table(console, f"Steps lost by {name}", headings, map(_loss_row, arms), words=0)
            headings = ["About", *map(str.capitalize, MISTAKES), "In an episode"]
            print_table(console, "By kind of mistake", headings, map(_mistake_row, arms), words=0)
            if unjudged := [[why, str(n)] for why, n in arms[0]["unjudged"].items()]:
                print_table(console, "Not judged", ["Why", "n"], unjudged, words=0)
        console.print(_NOTE if self.records else "No decision was made.")


def _summed(records: Sequence[Record]) -> Record:
    """A subgoal and a message of one turn count as one decision, with the sum of their losses."""
    judged = [record for record in records if not record["unjudged"]]

    def mean(figure: Callable[[Record], float]) -> Record:
        scenarios: dict[object, dict[object, float]] = defaultdict(lambda: defaultdict(float))
        for r in judged:
            scenarios[r["scenario"], r["seed"]][r["trace"], r["step"], r["agent"]] += figure(r)
        values = [list(turns.values()) for turns in scenarios.values()]
        figures = clustered_mean(values) if values else (None, None, None)
        return dict(zip(("mean", "low", "high"), figures, strict=True))

    def against(name: str) -> Record:
        return mean(lambda record: record["loss"] - record["baselines"][name]["loss"])

    episodes = len({record["trace"] for record in records})
    decisions = len({(record["trace"], record["step"], record["agent"]) for record in judged})
    return {
        "episodes": episodes,
        "decisions": decisions,
        "loss": mean(lambda record: record["loss"]),
        "per_episode": sum(record["loss"] for record in judged) / episodes if judged else None,
        "against": {name: against(name) for name in BASELINES},
        "mistakes": {
            kind: sum(record["mistakes"].get(kind, 0) for record in judged) / decisions
            for kind in MISTAKES
            if any(kind in record["mistakes"] for record in judged)
        },
        "unjudged": dict(Counter(r["unjudged"] for r in records if r["unjudged"]).most_common()),
    }


def _figure(value: float | None, sign: str = "") -> str:
    return MISSING if value is None else f"{value:{sign}z.2f}"


def _with_interval(figures: Record, sign: str = "") -> str:
    mean, low, high = (_figure(figures[name], sign) for name in ("mean", "low", "high"))
    return mean if figures["low"] is None else f"{mean} [{low}, {high}]"


def _decision_row(record: Record) -> list[str]:
    remark = "" if record["best"] == record["do"] else f" (best: {record['best']})"
    remark = f" (not judged: {record['unjudged']})" if record["unjudged"] else remark
    numbers = str(record["step"]), str(record["agent"]), _figure(record["loss"])
    return [*numbers, record["do"] + remark]


def _loss_row(arm: Record) -> list[str]:
    against = (_with_interval(arm["against"][name], "+") for name in BASELINES)
    return [arm["about"], str(arm["decisions"]), _with_interval(arm["loss"]), *against]


def _mistake_row(arm: Record) -> list[str]:
    parts = (_figure(arm["mistakes"].get(kind)) for kind in MISTAKES)
    return [arm["about"], *parts, _figure(arm["per_episode"])]
