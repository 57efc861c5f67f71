"""Arrays of named fields, which read the same in Python and in compiled code."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Records = NDArray[Any]


def record(*whole: str, **others: Any) -> np.dtype[Any]:
    """A record type with these whole-number fields, and `others` of the types given."""
    fields = [*((name, np.int64) for name in whole), *others.items()]
    return np.dtype((np.record, np.dtype(fields, align=True)))
