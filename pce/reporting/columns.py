"""The columns of every table. Listing a field of an episode's row here is enough to report it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

#: The figures of one arm at one sweep point, by key. One that cannot be given is None.
Record = dict[str, Any]
Block = Literal["outcome", "comparison", "cost", "truth", "fallbacks", "field"]

MISSING = "-"
DECIMALS = {"steps": 1, "progress": 3}


@dataclass(frozen=True, slots=True)
class Column:
    key: str
    heading: str = ""
    block: Block | None = None  # None: only in the records and the CSV
    spec: str = ".1f"  # "{d}" stands for the decimals of the main measure
    fields: tuple[str, ...] = ()  # the figure is the mean of the sum of these fields of a row
    per: str | None = None  # and is divided by the figure with this key
    gaps: bool = False  # a row without the figure is left out, where it would count as 0
    share_of: str | None = None  # or it is the figure with this key, for each decision
    upper: str | None = None  # the key of an interval's other end
    sparse: bool = False  # left out of a table in which it would hold only zeros
    beside: str | None = None  # shown only when this is the main measure

    def text(self, record: Mapping[str, Any], measure: str) -> str:
        value = record[self.key]
        if value is None:
            return MISSING
        spec = self.spec.format(d=DECIMALS[measure])
        if self.upper:
            return f"[{value:{spec}}, {record[self.upper]:{spec}}]"
        if self.key == "p_holm" and value < 0.001:
            return "<0.001"
        if self.key == "success" and 0 < value < 1:
            value = min(max(value, 0.001), 0.999)  # rounding must not hide a failure or a success
        return format(value, spec)


def value_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _mean(key: str, heading: str, block: Block, spec: str = ".1f", sparse: bool = False) -> Column:
    return Column(key, heading, block, spec, fields=(key,), sparse=sparse)


def _share(key: str, heading: str, of: str, sparse: bool = False) -> Column:
    return Column(key, heading, "fallbacks", ".1%", share_of=of, sparse=sparse)


def _of_claims(word: str) -> Column:
    return Column(f"{word}_share", word.title(), "truth", ".1%", (f"{word}_claims",), "claims")


COLUMNS = (
    Column("team"),
    Column("comm"),
    Column("ceiling"),
    Column("measure"),
    Column("n", "n", "outcome", "d"),
    Column("episodes"),
    Column("errors"),
    _mean("success", "Success", "outcome", ".1%"),
    _mean("steps", "Steps", "outcome"),
    Column("low", "95% interval", "outcome", upper="high", beside="steps"),
    _mean("progress", "Progress", "outcome", ".3f"),
    Column("low", "95% interval", "outcome", ".3f", upper="high", beside="progress"),
    Column("gain", "Gain", "outcome", "+.0%", sparse=True),
    Column("gain_over"),
    Column("baseline"),
    Column("pairs"),
    Column("difference", "Diff.", "comparison", "+.{d}f"),
    Column("difference_low", "95% interval", "comparison", "+.{d}f", upper="difference_high"),
    Column("p"),
    Column("p_holm", "Holm p", "comparison", ".3f"),
    Column("detectable", "Detectable", "comparison", ".{d}f"),
    Column("verdict", "Verdict", "comparison", "s"),
    _mean("messages", "Messages", "cost"),
    Column("message_length", "Length", "cost", ".0f", ("message_chars",), per="messages"),
    Column("held_back", fields=("held_back",)),
    _mean("invalid_actions", "Invalid", "cost", ".2f"),
    Column("lost_races", fields=("lost_races",)),
    _mean("simulations", "Simulations", "cost", ".0f", sparse=True),
    _mean("llm_calls", "Calls", "cost"),
    Column("tokens", "Tokens", "cost", ".0f", ("prompt_tokens", "completion_tokens")),
    Column("prompt_tokens", fields=("prompt_tokens",)),
    Column("completion_tokens", fields=("completion_tokens",)),
    Column("cached_tokens", fields=("cached_tokens",)),
    Column("reasoning_tokens", fields=("reasoning_tokens",)),
    _mean("money", "Money", "cost", ".4f", sparse=True),
    _mean("fallbacks", "Fallbacks", "cost"),
    Column("brier", "Brier", "truth", ".3f", ("brier",), gaps=True),
    _mean("claims", "Claims", "truth"),
    *map(_of_claims, ("false", "stale", "known")),
    _mean("searches", "Searches", "truth"),
    _mean("repeated_searches", "Repeated", "truth"),
    Column("decisions", "Decisions", "fallbacks"),
    _share("repair_share", "Repairs", "counts.repairs"),
    _share("fallback_share", "Fell back", "fallbacks"),
    _share("malformed_share", "Malformed", "counts.fallbacks.malformed"),
    _share("cut_off_share", "Cut off", "counts.fallbacks.cut_off"),
    _share("refused_share", "Refused", "counts.fallbacks.refused", sparse=True),
    _share("too_long_share", "Too long", "counts.fallbacks.too_long", sparse=True),
    _share("over_budget_share", "No budget", "counts.fallbacks.over_budget", sparse=True),
    _mean("seconds", "CPU s", "cost", ".3f"),
    Column("remarks"),
    Column("models"),
    Column("no_gain"),
    Column("suite"),
    Column("task"),
    Column("transport_rate", "Transport rate", "field", ".1%", beside="progress"),
    Column("efficiency_improvement", "EI", "field", "+.1%", sparse=True),
    Column("efficiency_low", "95% interval", "field", "+.1%", upper="efficiency_high", sparse=True),
    Column("offloading", "Offloading", "field", ".1%", ("offloading",), gaps=True),
    Column("extraneous_effort", "Extraneous", "field", ".1%", ("extraneous_effort",), gaps=True),
    Column("talk_score"),
    Column("talk_score_low", upper="talk_score_high"),
    *map(Column, ("score_n", "score_mean", "silent_mean", "telepathy_mean", "no_score")),
    Column("departures"),
)

#: The table of talk scores. Its means are over the scenarios that the arm shares with its anchors.
SCORE_COLUMNS = (
    Column("score_n", "n", spec="d"),
    Column("silent_mean", "Silent", spec=".{d}f"),
    Column("telepathy_mean", "Telepathy", spec=".{d}f"),
    Column("score_mean", "Own", spec=".{d}f"),
    Column("talk_score", "Score", spec=".2f"),
    Column("talk_score_low", "95% interval", spec=".2f", upper="talk_score_high"),
    Column("messages", "Messages"),
)
RIVAL_COLUMNS = (
    Column("score_difference", "Score diff.", spec="+.2f"),
    Column("score_difference_low", "95% interval", spec="+.2f", upper="score_difference_high"),
    Column("difference", "Diff.", spec="+.{d}f"),
    Column("p_holm", "Holm p", spec=".3f"),
)

KEYS = tuple(dict.fromkeys(key for c in COLUMNS for key in (c.key, c.upper) if key))
AVERAGED = tuple(column for column in COLUMNS if column.fields)
