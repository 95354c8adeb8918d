"""Looks at folders of shards without the library's own reader."""

import json

import numpy as np
import pyarrow.parquet as pq


def edges_in(folder):
    """The edges of all shards, in the order of the manifest."""
    parts = [np.empty((0, 2), np.int32)]
    for shard in json.loads((folder / "_manifest.json").read_text())["shards"]:
        path = folder / shard["file"]
        if path.suffix == ".txt":
            parts.append(np.array(path.read_text().split(), np.int64).reshape(-1, 2))
        else:
            table = pq.read_table(path)
            parts.append(np.column_stack([table["source"], table["target"]]))
    return np.concatenate(parts)


def contents(folder):
    """Every file's bytes, by its path within the folder. A folder's own are None."""
    return {
        str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
