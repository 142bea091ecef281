"""Sixteen floats as one value, for use inside kernels.

LLVM lowers these operations to whatever the processor has (AVX-512, AVX2, SSE, NEON). None of them
is fused or reordered, so every processor rounds alike.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import models, overload, register_model

LANES = 16

intrinsic: Any = extending.intrinsic  # Its own annotations count the typing context as an argument.

_INT = ir.IntType(32)
_LONG = ir.IntType(64)
_INTS = ir.VectorType(_INT, LANES)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_lanes = _Lanes()


def padded(topics: int) -> int:
    """The row width that holds `topics` in whole vectors."""
    return -(-topics // LANES) * LANES


def aligned_zeros(rows: int, columns: int, dtype: type) -> np.ndarray:
    """Zeros of a four-byte type, placed so that no vector straddles two cache lines."""
    memory: np.ndarray = np.zeros(rows * columns + LANES, dtype)
    skip = -memory.ctypes.data % 64 // 4
    return memory[skip : skip + rows * columns].reshape(rows, columns)


def as_lanes(table: np.ndarray, dtype: type = np.float32) -> np.ndarray:
    """An aligned copy of a matrix, its rows padded with zeros to whole vectors."""
    copy = aligned_zeros(len(table), padded(table.shape[1]), dtype)
    copy[:, : table.shape[1]] = table
    return copy


def _element(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [offset])


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    vector_type = ir.VectorType(context.get_data_type(array_type.dtype), LANES)
    return builder.bitcast(_element(context, builder, array_type, array, offset), vector_type.as_pointer())


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """`array.flat[offset:offset + 16]` of a contiguous float32 or int32 array, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = builder.load(_address(context, builder, array, *args), align=4)
        return vector if array.dtype == types.float32 else builder.sitofp(vector, _FLOATS)

    return _lanes(array, types.int64), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """`array.flat[offset:offset + 16] = vector` for a contiguous float32 array, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=4)

    return types.void(array, types.int64, _lanes), emit


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """`value` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_FLOATS(ir.Undefined), args[0], _INT(0))
        return builder.shuffle_vector(first, first, _INTS(None))

    return _lanes(types.float32), emit


@intrinsic
def below(_: Any, vector: Any, limits: Any) -> Any:
    """One in each lane where `vector` is less than `limits`, zero elsewhere."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args), _FLOATS([1.0] * LANES), _FLOATS(None))

    return _lanes(_lanes, _lanes), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes, added pairwise."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = args[0]
        for distance in (8, 4, 2, 1):
            partners = _INTS([lane ^ distance for lane in range(LANES)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, partners))
        return builder.extract_element(sums, _INT(0))

    return types.float32(_lanes), emit


# Four rounds of pairwise shuffles transpose 16 x 16 values. These patterns interleave single values,
# pairs, and twice groups of four, because processors have one cheap instruction for each.
_SINGLES = [start + step for start in (0, 4, 8, 12) for step in (0, 16, 1, 17)]
_PAIRS = [start + step for start in (0, 4, 8, 12) for step in (0, 1, 16, 17)]
_FOURS = [start + step for start in (0, 8, 16, 24) for step in range(4)]
_ROUNDS = [(1, _SINGLES, 2), (2, _PAIRS, 2), (4, _FOURS, 4), (8, _FOURS, 4)]


@intrinsic
def transpose_rows(_: Any, table: Any, rows: Any, first: Any, column: Any, out: Any) -> Any:
    """`out[column:column + 16] = table[rows[first:first + 16], column:column + 16].T`, unchecked.

    `table` is int32, `rows` is uint32, and `out` is float32 with 16 columns.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        table_value, rows_value, first, column, out_value = args
        width = builder.extract_value(context.make_array(table)(context, builder, table_value).shape, 1)
        vectors = []
        for lane in range(LANES):
            row = builder.load(_element(context, builder, rows, rows_value, builder.add(first, _LONG(lane))))
            offset = builder.add(builder.mul(builder.zext(row, _LONG), width), column)
            counts = builder.load(_address(context, builder, table, table_value, offset), align=4)
            vectors.append(builder.sitofp(counts, _FLOATS))
        for distance, pattern, shift in _ROUNDS:
            for low in (lane for lane in range(LANES) if not lane & distance):
                pair = vectors[low], vectors[low + distance]
                vectors[low] = builder.shuffle_vector(*pair, _INTS(pattern))
                vectors[low + distance] = builder.shuffle_vector(*pair, _INTS([i + shift for i in pattern]))
        for position, vector in enumerate(vectors):
            row = position & 12 | (0, 2, 1, 3)[position & 3]  # The rounds swap the middle two of each four.
            offset = builder.mul(builder.add(column, _LONG(row)), _LONG(LANES))
            builder.store(vector, _address(context, builder, out, out_value, offset), align=4)

    return types.void(table, rows, types.int64, types.int64, out), emit


def _define(python_operator: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda c, builder, s, args: getattr(builder, instruction)(*args)

    @overload(python_operator)
    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba compares the two signatures.
        return (lambda left, right: apply(left, right)) if left == right == _lanes else None


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
