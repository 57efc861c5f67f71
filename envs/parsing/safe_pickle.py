"""Pickles, read as plain data.

No name in a file is ever imported: the few that real files use are given stand-ins, which build
numbers, lists and dictionaries. The C unpickler lets a few bytes claim gigabytes or overflow its
stack, so this builds on the Python one, whose instructions can be chosen one by one.
"""

import io
import math
import pickle
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from pce.envs.errors import InputError
from pce.envs.parsing.limits import MAX_PICKLE_MEMORY

_ADVICE = "Only plain data and numpy numbers are read, so that a file can run no code."
# The most that an instruction adds to memory, in bytes, beside the text that it carries.
_SMALL, _LARGE = 40, 120
_LARGE_NAMES = """MARK EMPTY_LIST EMPTY_DICT EMPTY_SET LIST DICT FROZENSET TUPLE TUPLE1 TUPLE2
    TUPLE3 PUT BINPUT LONG_BINPUT MEMOIZE REDUCE SETITEM"""
_REFUSED_NAMES = """INST OBJ NEWOBJ NEWOBJ_EX EXT1 EXT2 EXT4 PERSID BINPERSID LONG4 NEXT_BUFFER
    READONLY_BUFFER"""


def read_pickle(raw: bytes) -> object:
    try:
        return _Unpickler(raw).load()
    except InputError:
        raise
    except Exception:  # a damaged pickle can raise nearly anything
        raise InputError("this pickle is cut short or damaged. Copy or save it again.") from None


def _codes(names: str) -> list[int]:
    return [getattr(pickle, name)[0] for name in names.split()]


class _Dtype:
    def __init__(self, code: str, *_: object) -> None:
        if not re.fullmatch(r"[biuf][1248]|[US][1-9]\d{0,3}|O[48]", code):
            raise InputError(f"this pickle holds numpy data of type {code[:20]!r}. {_ADVICE}")
        self.code = code
        self.order: Any = "="

    def values(self, data: bytes | str) -> Any:
        raw = data.encode("latin-1") if isinstance(data, str) else data  # text, from Python 2
        return np.frombuffer(raw, np.dtype(self.code).newbyteorder(self.order))


class _Instructions(dict[int, Callable[[Any], None]]):
    """The table of instructions, which keeps an account of the memory that they take."""

    def __init__(self) -> None:
        self.left = MAX_PICKLE_MEMORY
        self.large = frozenset(_codes(_LARGE_NAMES))

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise InputError(
                f"this pickle would take over {MAX_PICKLE_MEMORY >> 30} GB of memory. Split it."
            )

    def __getitem__(self, code: int) -> Callable[[Any], None]:
        self.spend(_LARGE if code in self.large else _SMALL)
        return dict.__getitem__(self, code)


class _Unpickler(pickle._Unpickler):
    stack: list[Any]
    pop_mark: Callable[[], list[Any]]

    def __init__(self, raw: bytes) -> None:
        super().__init__(io.BytesIO(raw), encoding="latin-1")
        usual, table = pickle._Unpickler.dispatch, _Instructions()
        table.update(usual)
        table.update(dict.fromkeys(_codes(_REFUSED_NAMES), _Unpickler._refuse))
        # Sets become lists, since hashing a deeply nested member crashes the interpreter.
        for code, like in zip(
            _codes("EMPTY_SET ADDITEMS FROZENSET BYTEARRAY8"),
            _codes("EMPTY_LIST APPENDS LIST BINBYTES8"),
            strict=True,
        ):
            table[code] = usual[like]
        table[pickle.BUILD[0]] = _Unpickler._build
        table[pickle.DICT[0]] = _Unpickler._dict
        table[pickle.SETITEM[0]] = _Unpickler._set_item
        table[pickle.SETITEMS[0]] = _Unpickler._set_items
        self.dispatch = table  # type: ignore[misc]
        self._spend = table.spend

    def find_class(self, module: str, name: str) -> Callable[..., object]:
        match module.replace("numpy._core", "numpy.core"), name:
            case "numpy", "dtype":
                return _Dtype
            case "numpy.core.multiarray", "scalar":
                return lambda dtype, data: self._array(data, dtype, ())
            case ("numpy.core.multiarray", "_reconstruct") | ("numpy", "ndarray"):
                return lambda *_: []
            case "numpy.core.numeric", "_frombuffer":
                return self._array
            case "_codecs", "encode":
                return self._bytes
            case "collections", "OrderedDict":
                return lambda pairs=(): self._fill({}, self._list(pairs))
            case ("collections", "defaultdict"):
                return lambda *_: {}
            case "builtins" | "__builtin__", "set" | "frozenset":
                return self._list
            case "builtins" | "__builtin__", "list" | "dict" | "int" | "long" | "float" | "bytes":
                return lambda: None  # the factory of a defaultdict
        raise InputError(f"this pickle asks for {module[:60]}.{name[:60]}. {_ADVICE}")

    def _refuse(self) -> None:
        raise InputError(f"this pickle holds more than plain data. {_ADVICE}")

    def _bytes(self, text: str, _encoding: str) -> bytes:
        self._spend(len(text))
        return text.encode("latin-1")

    def _list(self, items: Any = ()) -> list[Any]:
        self._spend(_LARGE * len(items))
        return list(items)

    def _array(self, data: Any, dtype: _Dtype, shape: tuple[int, ...], order: str = "C") -> Any:
        if len(shape) > 8 or not all(type(side) is int and side >= 0 for side in shape):
            raise ValueError("not a shape")
        self._spend(len(data) + _LARGE * len(shape) * math.prod(max(side, 1) for side in shape))
        values = np.fromiter(data, object) if isinstance(data, list) else dtype.values(data)
        return values.reshape(shape, order=order).tolist()  # type: ignore[call-overload]

    def _build(self) -> None:
        state, target = self.stack.pop(), self.stack[-1]
        if isinstance(target, _Dtype):
            target.order = state[1]
        elif isinstance(target, list):
            _, shape, dtype, fortran, data = state
            target[:] = self._array(data, dtype, shape or (1,), "F" if fortran else "C")
        else:
            self._refuse()

    def _dict(self) -> None:
        items = self.pop_mark()
        self.stack.append(self._fill({}, zip(items[::2], items[1::2], strict=True)))

    def _set_item(self) -> None:
        value, key = self.stack.pop(), self.stack.pop()
        self._fill(self.stack[-1], [(key, value)])

    def _set_items(self) -> None:
        items = self.pop_mark()
        self._fill(self.stack[-1], zip(items[::2], items[1::2], strict=True))

    def _fill(self, target: dict[Any, Any], pairs: Iterable[Any]) -> dict[Any, Any]:
        for key, value in pairs:
            if type(key) is not str:
                parts = key if type(key) is tuple and len(key) <= 8 else (key,)
                if not all(map(_simple, parts)):
                    raise InputError(f"this pickle has a key that is no name or number. {_ADVICE}")
            target[key] = value
        return target


def _simple(key: object) -> bool:
    # Long integers can be chosen to share one hash, which makes a dictionary crawl.
    return key.bit_length() <= 64 if isinstance(key, int) else isinstance(key, str | float | None)
