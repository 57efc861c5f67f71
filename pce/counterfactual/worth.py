"""The worth of a message: how an episode goes on with it, against how it goes on without."""

import sys
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from pce.clock import Halt
from pce.counterfactual.muting import Muted
from pce.counterfactual.replay import STAND_IN, Fork, Permissions, forks
from pce.counterfactual.summary import Worth
from pce.envs.errors import InputError, whole
from pce.envs.messages import Claim
from pce.envs.parsing.fields import printable
from pce.episodes.episode import Episode
from pce.episodes.trace import Trace
from pce.llm import ledger
from pce.policy.isolation import process_restored
from pce.storage.companions import traces_in, write_worth


def worth(
    path: str | PathLike[str],
    *,
    pairs: int = 8,
    plugins: Sequence[str | type] = (),
    settings: Mapping[str, Any] | None = None,
    call_model: bool = False,
    progress: bool = True,
) -> Worth:
    """Weigh every message of a trace, or of a folder's traces, and store that beside each trace."""
    permissions = Permissions(
        [plugins] if isinstance(plugins, str | type) else plugins, settings, call_model
    )
    if not isinstance(path, str | PathLike):
        raise InputError("path: give a trace's file, or a folder. Trace.save() writes such a file.")
    pairs, paths = whole(pairs, "pairs", 1), traces_in(Path(path))

    def say(remark: str) -> None:
        if progress:
            print(printable(remark), file=sys.stderr)

    records = []
    with ledger.opened() as account:
        try:
            for number, file in enumerate(paths, 1):
                if len(paths) > 1:
                    say(f"{number}/{len(paths)} {file}")
                messages = _messages(file, permissions, pairs, say)
                write_worth(file, messages)
                records += [{"trace": str(file), **message} for message in messages]
        finally:
            if any(account.totals().values()):
                say(account.summary())
    return Worth(records)


def _messages(
    file: Path, permissions: Permissions, pairs: int, say: Callable[[str], None]
) -> list[dict[str, Any]]:
    trace = Trace.load(file)
    try:
        with process_restored():
            found = forks(trace, permissions)
            if found and found[0].before.people:
                say(f"A person played. After each message, a silent {STAND_IN} plays on for them.")
            return [_message(fork, pairs) for fork in found]
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    except Halt as halt:
        if permissions.call_model or not str(halt).startswith("llm.cache is replay"):
            raise
        raise InputError(
            f"{file}: this needs a model's reply that the cache does not hold. "
            "To let the model be asked, give --call-model and --base-url URL."
        ) from None


def _message(fork: Fork, pairs: int) -> dict[str, Any]:
    sent, world = fork.sent, fork.before.world

    def against(unsaid: Sequence[Claim]) -> dict[str, Any]:
        saved = [a - b for a, b in zip(spoken, _outcomes(fork, unsaid, pairs), strict=True)]
        spread = stdev(saved) if len(set(saved)) > 1 else None
        return {"worth": fmean(saved), "spread": spread, "pairs": saved}

    claims, spoken = sent.message.claims, _outcomes(fork, (), pairs)
    kinds = dict.fromkeys(claim.kind for claim in claims)
    whole_message = against(claims)
    return {
        "step": world.state.step,
        "sender": sent.sender,
        "text": str(sent.message),
        "measure": world.scenario.measure,
        **whole_message,
        "kinds": {
            kind: against([c for c in claims if c.kind == kind]) if kinds.keys() - {kind} else None
            for kind in kinds
        },
    }


def _outcomes(fork: Fork, unsaid: Sequence[Claim], pairs: int) -> list[float]:
    """How well the episode ends on each pair's streams, where more is better."""
    outcomes: list[float] = []
    for pair in range(pairs):
        episode, sender = fork.branch(), fork.sent.sender
        if unsaid:
            episode.agents[sender] = Muted(episode.agents[sender], unsaid)
        by_chance = _finish(episode, pair + 1)
        result = episode.result()
        by_progress = episode.world.scenario.measure == "progress"
        outcomes.append(result.progress if by_progress else -result.steps)
        if not (by_chance or pair):  # other streams could change nothing
            return outcomes * pairs
    return outcomes


def _finish(episode: Episode, branch: int) -> bool:
    """Play to the end on other streams, and say whether anything was drawn from them."""
    fresh = [(rng, rng.bit_generator.state) for rng in episode.world.reseed(branch)]
    episode.step()  # on the agents' old streams, or the message might not come up at all
    for index, agent in enumerate(episode.agents):
        for name, part in (("policy", agent.policy), ("strategy", agent.strategy)):
            state = episode.world.streams.of(name, index).bit_generator.state
            # In place, since a plug-in may have kept the generator under a name of its own.
            part.context.rng.bit_generator.state = state
            fresh.append((part.context.rng, state))
    while not episode.over:
        episode.step()
    return any(rng.bit_generator.state != state for rng, state in fresh)
