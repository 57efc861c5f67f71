"""Asking for memory before it is needed. A batch is larger than the processor's cache."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

from pce.search.compiled.compiler import compiled

_LINE = 64  # bytes


@compiled
def prefetch(array: NDArray[Any]) -> None:
    """This is only a hint to the processor. It reads nothing, and no address can make it fail."""
    for offset in range(0, array.nbytes + _LINE - array.itemsize, _LINE):
        _hint(array, offset)


def _hint(array: NDArray[Any], offset: int) -> None:
    """In plain Python there is nothing to do."""


@overload(_hint, strict=False)
def _compiled_hint(array: Any, offset: Any) -> Any:
    instruction: Any = _instruction
    return lambda array, offset: instruction(array, offset)


@intrinsic
def _instruction(_: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        build: Any = cgutils
        start = context.make_array(signature.args[0])(context, builder, values[0]).data
        address = build.pointer_add(builder, start, values[1], build.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [build.voidptr_t, *[build.int32_t] * 3])
        function = build.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        read, keep_near, data = map(build.int32_t, (0, 3, 1))
        builder.call(function, [address, read, keep_near, data])

    return types.void(array, offset), emit
