import errno
import zlib

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import pytest

from caronfox.io.shards import files
from caronfox.io.shards.folder import Folder
from caronfox.streaming.exact.bits import pack, unpack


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


@pytest.mark.parametrize(("id_type", "bits"), [("int32", 31), ("int64", 61)])
@pytest.mark.parametrize("sizes", [(), (1,), (2, 129, 1000)], ids=str)
def test_parquet_is_read_back_with_its_statistics(tmp_path, id_type, bits, sizes):
    """Arrow and Polars have separate Parquet readers."""
    rng = np.random.default_rng(1)
    groups = [rng.integers(2**bits, size=(size, 2)).astype(id_type) for size in sizes]
    if groups:
        groups[-1][:, 0] = np.arange(sizes[-1]) % 2 * (2**bits - 1)  # The largest steps.
    edges = np.concatenate([np.empty((0, 2), id_type), *groups])
    shard = files.write_shard(Folder.at(tmp_path), "part-0.parquet", groups, len(edges), id_type)
    path = tmp_path / shard.file
    assert (shard.bytes, shard.crc32) == (path.stat().st_size, zlib.crc32(path.read_bytes()))
    table = pq.read_table(path)
    assert table.column_names == ["source", "target"]
    for found in np.column_stack(table.columns), pl.read_parquet(path).to_numpy():
        assert found.dtype == id_type
        assert np.array_equal(found, edges)
    for number, group in enumerate(groups):
        found = pq.read_metadata(path).row_group(number).column(1).statistics
        assert (found.min, found.max, found.null_count) == (min(group[:, 1]), max(group[:, 1]), 0)


@pytest.mark.filterwarnings("error")
def test_a_full_disk_is_reported_through_arrow_and_leaves_no_file(tmp_path, monkeypatch):
    write = files._Checksummed.write

    def until_full(file, data):
        if file.size > 1000:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(file, data)

    monkeypatch.setattr(files._Checksummed, "write", until_full)
    groups = np.random.default_rng(1).integers(2**30, size=(3, 1000, 2))
    with pytest.raises(OSError, match="No space left"):
        files.write_shard(Folder.at(tmp_path), "part-0.parquet", groups, 3000, "int64")
    assert not list(tmp_path.iterdir())
