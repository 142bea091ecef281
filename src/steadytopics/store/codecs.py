"""Parts as bytes: JSON, Parquet and NumPy's npz. None of them can hold code."""

import io
import json
import zlib
from typing import Any

import numpy as np
import polars as pl


def pack_json(value: Any) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode(), 1)


def unpack_json(data: bytes) -> Any:
    return json.loads(zlib.decompress(data))


def pack_frame(frame: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.write_parquet(buffer, compression="zstd", compression_level=1, statistics=False)
    return buffer.getvalue()


def unpack_frame(data: bytes) -> pl.DataFrame:
    return pl.read_parquet(data)


def pack_arrays(**arrays: np.ndarray) -> bytes:
    """Integers, which are never negative here, take the narrowest type that holds them."""
    narrow: dict[str, Any] = {
        name: array.astype(np.min_scalar_type(array.max(initial=0))) if array.dtype.kind in "iu" else array
        for name, array in arrays.items()
    }
    buffer = io.BytesIO()
    np.savez(buffer, **narrow)
    return buffer.getvalue()


def unpack_arrays(data: bytes) -> dict[str, np.ndarray]:
    return dict(np.load(io.BytesIO(data), allow_pickle=False))
