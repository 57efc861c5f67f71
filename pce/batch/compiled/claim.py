"""Handing each share of the work to one thread, without going back to Python for its lock."""

from threading import Lock
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

_LOCK = Lock()


def claim(taken: NDArray[np.int32]) -> bool:
    """Set the first number to 1. This is true only for the thread that finds it 0."""
    with _LOCK:
        free, taken[0] = not taken[0], 1
    return free


@overload(claim, strict=False)
def _compiled_claim(taken: Any) -> Any:
    exchange: Any = _exchange
    return lambda taken: exchange(taken) == 0


@intrinsic
def _exchange(_: Any, taken: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = context.make_array(signature.args[0])(context, builder, values[0]).data
        return builder.atomic_rmw("xchg", first, context.get_constant(types.int32, 1), "monotonic")

    return types.int32(taken), emit
