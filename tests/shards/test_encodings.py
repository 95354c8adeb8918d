import io

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import pytest

from caronfox.io.shards.bits import pack, unpack
from caronfox.io.shards.parquet import parquet_bytes


@pytest.mark.parametrize("bits", [1, 7, 8, 19, 31])
def test_packing_keeps_every_value(bits):
    rng = np.random.default_rng(bits)
    for size in 0, 1, 63, 64, 65, 1000:
        ends = rng.integers(-1, 2**bits - 1, size, dtype=np.int32)
        ends[:1] = 2**bits - 2
        words, back = np.full(size * bits // 64 + 2, 7, np.uint64), np.empty_like(ends)
        pack(ends, -1, np.uint64(bits), words)
        unpack(words, -1, np.uint64(bits), back)
        assert np.array_equal(back, ends)
        assert words[-1] == 7


def assert_read_back(groups, id_type):
    """Arrow and Polars have separate Parquet readers."""
    data = b"".join(parquet_bytes(groups, id_type))
    edges = np.concatenate([np.empty((0, 2), id_type), *groups])
    table = pq.read_table(io.BytesIO(data))
    assert table.column_names == ["source", "target"]
    for found in np.column_stack(table.columns), pl.read_parquet(data).to_numpy():
        assert found.dtype == id_type
        assert np.array_equal(found, edges)


@pytest.mark.parametrize(("id_type", "widest"), [("int32", 31), ("int64", 61)])
def test_parquet_of_every_width_and_length(id_type, widest):
    rng = np.random.default_rng(1)
    for bits in range(widest + 1):
        sizes = 1, 2, 32, 33, 34, 128, 129, 130, 257, 1000
        groups = [rng.integers(2**bits, size=(size, 2)).astype(id_type) for size in sizes]
        groups[-1][:, 0] = np.arange(1000) % 2 * (2**bits - 1)  # The largest steps, up and down.
        assert_read_back(groups, id_type)


@pytest.mark.parametrize("groups", [0, 1, 14, 15, 200])
def test_parquet_of_any_number_of_row_groups(groups):
    assert_read_back([np.array([[i, 5], [i + 1, 3]], np.int32) for i in range(groups)], "int32")
