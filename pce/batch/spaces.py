"""The actions and observations of one learner in the batched environment."""

from math import inf
from typing import Any, Literal, get_args

import numpy as np
from gymnasium import spaces

from pce.batch.compiled.arrays import EACH_KIND, SYMBOLS, GameRules
from pce.envs.bus import latency
from pce.envs.errors import InputError, suggest, whole
from pce.envs.messages import Message, Text
from pce.envs.rl.action_space import MOVES
from pce.envs.settings import Channel
from pce.search.compiled.arrays import NONE

Actions = Literal["primitive", "subgoal"]

MAX_SYMBOLS = 32
MAX_LATENCY = 1000  # steps
_ROWS = (
    f"{kind}_{n}" for kind in ("goal", "object", "room", "container") for n in range(EACH_KIND)
)
_VERBS = {
    "primitive": (
        "wait",
        *MOVES,
        *["open", "grab", "pack", "put", "turn_on", "sit", "let_go", "drop"],
    ),
    "subgoal": ("wait", *_ROWS, "let_go"),
}


class LearnerSpaces:
    """The verbs come first, and then the symbols. Free talk adds every pair of the two."""

    def __init__(self, actions: Actions, symbols: int, channel: Channel, seat: int = 0) -> None:
        if actions not in get_args(Actions):
            raise InputError(f"actions: {actions!r} is unknown. {suggest(actions, _VERBS)}")
        if (symbols := whole(symbols, "symbols")) > MAX_SYMBOLS:
            raise InputError(f"symbols: there can be at most {MAX_SYMBOLS} (got {symbols}).")
        self.messages = [Message((Text(f"#{symbol}"),)) for symbol in range(symbols)]
        if symbols:
            _check_channel(channel, len(str(self.messages[-1])))
        verbs = _VERBS[actions]
        choices = [(verb, NONE) for verb in range(len(verbs))]
        choices += [(0, symbol) for symbol in range(symbols)]
        if channel.cost == 0:
            choices += [
                (verb, symbol) for symbol in range(symbols) for verb in range(1, len(verbs))
            ]
        self.names = tuple(
            verbs[verb] if symbol == NONE else f"{verbs[verb]}+say_{symbol}".removeprefix("wait+")
            for verb, symbol in choices
        )
        self.size = SYMBOLS + 3 * symbols
        self.ring = latency(channel) + 1 if symbols else 1  # steps for which arrivals are kept
        self.game = GameRules(
            np.array(choices, np.int64),
            actions == "subgoal",
            symbols,
            seat,
            channel.cost,
            float(channel.loss),
            inf if isinstance(channel.range, str) else float(channel.range),
            channel.range == "room",
        )

    def observations(self, *shape: int) -> spaces.Dict:
        return spaces.Dict(
            observation=spaces.Box(-1, 1, (*shape, self.size), np.float32),
            action_mask=spaces.Box(0, 1, (*shape, len(self.names)), np.int8),
        )

    def actions(self, *shape: int) -> spaces.Space[Any]:
        return spaces.MultiDiscrete(np.full(shape, len(self.names)))


def _check_channel(channel: Channel, longest: int) -> None:
    if "text" not in channel.kinds or channel.max_chars < longest:
        raise InputError(
            f"symbols: a symbol is a text of up to {longest} characters, which this channel does "
            "not pass. Change channel.kinds or channel.max_chars."
        )
    if latency(channel) > MAX_LATENCY:
        raise InputError(
            f"symbols: a message may take at most {MAX_LATENCY:,} steps to arrive. "
            "Lower channel.cost or channel.delay."
        )
