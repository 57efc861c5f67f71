"""The probe: its plan of questions, and the asking."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from string import Template
from threading import Event
from typing import Annotated, Any

from pydantic import Field
from rich.console import Console
from rich.progress import track

from pce.envs.errors import InputError
from pce.envs.settings import Section, validated
from pce.llm import ledger
from pce.llm.model import BadReply, Model
from pce.llm.usage import Usage, ample_tokens
from pce.probing.results import ProbeResult
from pce.probing.statistics import CurvePoint, Outcome
from pce.probing.tasks import TASKS, ProbeTask
from pce.prompts.templates import templates
from pce.settings import Settings, settings_from

MAX_SIZE, MAX_CALLS, MAX_FACTS = 20_000, 100_000, 20_000_000
_REPLY = 12  # tokens, in a dry run

Sizes = Annotated[tuple[Annotated[int, Field(ge=3, le=MAX_SIZE)], ...], Field(max_length=10)]


class ProbeDesign(Section):
    pairs: Sizes
    facts: Sizes
    positions: int = Field(ge=3, le=30)
    trials: int = Field(ge=1, le=1000)
    seed: int = Field(ge=0, lt=2**32)
    workers: int = Field(ge=1, le=64)

    def points(self) -> Iterator[CurvePoint]:
        for task, sizes in (("pairs", self.pairs), ("facts", self.facts)):
            if sizes:
                yield from (CurvePoint(task, size, "after", 0) for size in (0, 1))
            for size in sorted(set(sizes)):
                for question in ("after", "both"):
                    # From the end, so that each prompt begins like the last, which servers reuse.
                    for step in reversed(range(self.positions)):
                        place = round(step * (size - 1) / (self.positions - 1))
                        yield CurvePoint(task, size, question, place)

    def check(self) -> None:
        if not (sizes := self.pairs + self.facts):
            raise InputError("probe: there is nothing to ask. Give a size for pairs or facts.")
        if min(sizes) < self.positions:
            raise InputError(
                f"probe: {min(sizes)} facts have no {self.positions} positions. Lower positions."
            )
        points = list(self.points())
        calls, facts = len(points) * self.trials, sum(point.size for point in points) * self.trials
        if calls > MAX_CALLS or facts > MAX_FACTS:
            raise InputError(
                f"probe: this takes {calls:,} calls with {facts:,} facts in all, and the limits "
                f"are {MAX_CALLS:,} and {MAX_FACTS:,}. Lower trials, positions or the sizes."
            )


def probe(
    settings: Settings | Mapping[str, Any],
    *,
    pairs: Sequence[int] = (75, 140, 300),
    facts: Sequence[int] = (10, 20, 30),
    positions: int = 5,
    trials: int = 30,
    seed: int = 0,
    workers: int = 4,
    out: str | PathLike[str] | None = None,
) -> ProbeResult:
    """Move one relevant fact through long prompts, and see where the model loses it."""
    given = {"pairs": pairs, "facts": facts, "positions": positions, "trials": trials}
    return Asker.of(settings, given | {"seed": seed, "workers": workers}).run(out)


@dataclass(frozen=True, slots=True)
class Asker:
    settings: Settings
    plan: ProbeDesign
    templates: Mapping[str, Template]

    @staticmethod
    def of(settings: Settings | Mapping[str, Any], given: Mapping[str, Any]) -> "Asker":
        tree, plan = settings_from(settings), validated(ProbeDesign, dict(given), "probe")
        if tree.llm.model is None:
            raise InputError("the probe needs a model. Name one with --model or llm.model.")
        if tree.llm.budget is not None:
            raise InputError(
                "llm.budget is for one agent's episode. To limit the probe, set cap.tokens instead."
            )
        plan.check()
        tree.cap.check(tree.llm)
        return Asker(tree, plan, templates(tree.llm.prompts))

    def forecast(self) -> dict[str, Any]:
        """What a run would take, going by the first trial's prompts."""
        plan = self.plan
        sizes = [ample_tokens(self._posed(point, plan.seed)[1]) for point in plan.points()]
        calls = len(sizes) * plan.trials
        usage = Usage(sum(sizes) * plan.trials, _REPLY * calls)
        return {
            "llm_calls": calls,
            "prompt_tokens": usage.prompt,
            "completion_tokens": usage.completion,
            "longest_prompt": max(sizes),
            "money": usage.money(self.settings.llm),
        }

    def run(self, out: str | PathLike[str] | None) -> ProbeResult:
        plan, stopped = self.plan, Event()
        outcomes: dict[CurvePoint, list[Outcome]] = {point: [] for point in plan.points()}
        asks = [(point, plan.seed + trial) for trial in range(plan.trials) for point in outcomes]
        if out is not None:
            _make(Path(out))

        def ask(point: CurvePoint, seed: int) -> Outcome | None:
            try:
                return None if stopped.is_set() else self._ask(point, seed)
            except BaseException:
                stopped.set()
                raise

        console = Console(stderr=True)
        with ledger.opened(out) as account, ThreadPoolExecutor(plan.workers) as pool:
            account.totals()  # a damaged ledger is bad input, and is found before any request
            try:
                futures = [pool.submit(copy_context().run, partial(ask, *each)) for each in asks]
                quiet = not console.is_terminal
                shown = track(futures, "Probing", console=console, transient=True, disable=quiet)
                for future, (point, _) in zip(shown, asks, strict=True):
                    if outcome := future.result():
                        outcomes[point].append(outcome)
            finally:
                stopped.set()
        about = {"model": self.settings.llm.model, **plan.model_dump(exclude={"workers"})}
        result = ProbeResult(about, outcomes, self.settings.llm.prompt_tokens, account.summary())
        if out is not None:
            result.save(out)
        return result

    def _posed(self, point: CurvePoint, seed: int) -> tuple[ProbeTask, str]:
        task = TASKS[point.task](seed, point.size)
        question = self.templates[f"probe_{point.task}.txt"].substitute(task.fields)
        before = [question] * (point.question == "both")
        return task, "\n".join([*before, *task.listing(point.place), question])

    def _ask(self, point: CurvePoint, seed: int) -> Outcome:
        task, prompt = self._posed(point, seed)
        # As a repeat, the seed keeps trials with the same prompt from sharing one reply.
        model = Model(self.settings.llm, cap=self.settings.cap, repeat=seed)
        try:
            reply = model.ask(prompt, schema=task.schema, stage="probe").model_dump_json()
        except BadReply as bad:
            if bad.kind == "too_long":
                return Outcome("too_long", ample_tokens(prompt))
            reply = bad.text
        named = task.named(reply)
        tokens = model.exchanges[0]["prompt_tokens"] or ample_tokens(prompt)
        if len(named) != 1:
            return Outcome("unusable", tokens)
        return Outcome("right" if task.answer in named else "wrong", tokens)


def _make(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder}: cannot write here: {error.strerror}. Choose another folder."
        ) from None
