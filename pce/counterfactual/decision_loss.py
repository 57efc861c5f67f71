"""`pce worth --decisions`: the steps that each decision of a trace lost against the best option."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from pce.counterfactual.judging import BASELINES, Judge, Unjudged, talk_text
from pce.counterfactual.loss_summary import Losses
from pce.counterfactual.mistakes import NotedTree
from pce.counterfactual.rebuilding import PastTurn, past_turns
from pce.envs.errors import InputError, whole
from pce.envs.messages import gist
from pce.envs.parsing.fields import located, printable
from pce.envs.settings import dotted, nested
from pce.episodes.trace import Trace
from pce.mind.options import WAITING
from pce.policy.budget import greedy_choice
from pce.policy.registry import registered
from pce.reporting.columns import Record
from pce.settings import MAX_SIMULATIONS, Settings, settings_from
from pce.storage.companions import traces_in, write_losses

_DECISIVE = {"tree", "search", "choice", "fallback"}  # notes that only a decision leaves
_FEWEST_WORLDS = 4


def decision_loss(
    path: str | PathLike[str],
    *,
    worlds: int = 256,
    settings: Mapping[str, Any] | None = None,
    progress: bool = True,
) -> Losses:
    """Judge every decision of a trace, or of a folder's traces, and store that beside each trace.

    `settings` may hold `belief.prior`, if the prior's file has moved.
    """
    if not isinstance(path, str | PathLike):
        raise InputError("path: give a trace's file, or a folder. Trace.save() writes such a file.")
    if (worlds := whole(worlds, "worlds", _FEWEST_WORLDS)) > MAX_SIMULATIONS:
        raise InputError(f"worlds: it should be at most {MAX_SIMULATIONS:,}.")
    given = settings_from(settings)
    for name in dotted(nested(settings)):
        if not f".{name}".endswith(".belief.prior"):
            raise InputError(
                f"{name}: the trace's settings are kept. Only belief.prior can be set."
            )
    paths, records = traces_in(Path(path)), []
    for number, file in enumerate(paths, 1):
        if progress and len(paths) > 1:
            print(printable(f"{number}/{len(paths)} {file}"), file=sys.stderr)
        trace = Trace.load(file)
        with located(file):
            decisions = list(_decisions(trace, given, worlds))
        write_losses(file, worlds, decisions)
        episode = {"trace": str(file), "scenario": trace.row["scenario"], "seed": trace.row["seed"]}
        records += [episode | decision for decision in decisions]
    return Losses(records)


def _decisions(trace: Trace, given: Settings, worlds: int) -> Iterator[Record]:
    floor_class = registered("policy")["floor-nearest"].load()
    floors: dict[int, Any] = {}  # each remembers which searches it has seen made
    withheld: dict[int, set[object]] = defaultdict(set)  # the news on which talk was last judged
    for turn in past_turns(trace, given):
        mind, subgoal, message, notes = turn
        step, agent = mind.observation.step, mind.briefing.agent
        judge = Judge(mind, NotedTree.of(notes), worlds, [abs(trace.row["seed"]), step, agent])
        record = partial(_record, step, agent, trace.row["team"][agent])
        if agent not in floors:
            floors[agent] = floor_class()
            floors[agent].reset(None)
        floor, choosing = floors[agent], _chooses(turn)
        if choosing or floor.should_reconsider(mind):
            nearest = floor.choose(mind)
        if subgoal and choosing:
            baselines = dict(zip(BASELINES, (greedy_choice(mind), nearest), strict=True))
            about = "subgoal" if mind.goal.complete else "guess"
            yield from record(about, str(subgoal), partial(judge.subgoal, subgoal, baselines))
        elif not (subgoal or message):
            yield from record("subgoal", "an action", _without_subgoal)
        if message or (choosing and mind.may_speak):
            news = {gist(claim) for claim in mind.untold()}
            if message or not news <= withheld[agent]:
                judging = partial(judge.talk, message, subgoal)
                for verdict in record("talk", talk_text(message), judging):
                    withheld[agent] = news
                    yield verdict


def _chooses(turn: PastTurn) -> bool:
    """Whether the agent took up a subgoal in this turn. Each step of waiting counts as one."""
    mind, subgoal, _, notes = turn
    noted = any(_DECISIVE & note.keys() for note in notes)
    return subgoal is not None and (noted or subgoal != mind.subgoal or subgoal == WAITING)


def _record(
    step: int, agent: int, policy: str, about: str, do: str, judge: Callable[[], Record | None]
) -> Iterator[Record]:
    head = {"step": step, "agent": agent, "policy": policy, "about": about, "do": do}
    try:
        if verdict := judge():
            yield head | verdict | {"unjudged": None}
    except Unjudged as reason:
        blank: Record = {"best": None, "loss": None, "mistakes": {}, "baselines": {}}
        yield head | blank | {"unjudged": str(reason)}


def _without_subgoal() -> None:
    raise Unjudged("the policy chose an action, and no subgoal")
