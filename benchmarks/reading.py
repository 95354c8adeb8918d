"""Reading an edge list, against NumPy for integer ids and against pandas for text ids.

Each size runs in a fresh process, so that its peak memory is its own. The file is in the page
cache, and imports and compilation are not timed.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.tools import Settings, isolated, peak_bytes, row

EDGES_PER_NODE = 5


def _write(path: Path, edges: int, spread: int) -> None:
    """Random edges in no order, which is the worst case for the processor's cache."""
    from caronfox.io.writing.integers import edge_bytes

    rng = np.random.default_rng(1)
    with path.open("wb") as file:
        for start in range(0, edges, 10**6):
            size = min(10**6, edges - start), 2
            file.write(edge_bytes(rng.integers(edges // EDGES_PER_NODE, size=size) * spread))


def _write_texts(path: Path, edges: int) -> None:
    pairs = np.random.default_rng(1).integers(edges // EDGES_PER_NODE, size=(edges, 2))
    path.write_text("source,target\n" + "".join(f"user{a},user{b}\n" for a, b in pairs.tolist()))


def _texts(path: Path, small: Path, edges: int, repeats: int) -> dict:
    _write_texts(small, 10_000)
    _write_texts(path, edges)
    ours, peer = (isolated(_measure, who, path, small, repeats) for who in ("ours", "pandas"))
    if ours["nodes"] != peer["nodes"]:
        raise AssertionError(f"the readers disagree: {ours} and {peer}")
    return row(
        f"read {edges:,} edges, text ids",
        f"{ours['seconds']:.2f} s",
        f"{peer['seconds']:.2f} s (read_csv + factorize)",
        ours["seconds"] / peer["seconds"],
        "at most 1",
    )


def _measure(reader: str, path: Path, small: Path, repeats: int) -> dict:
    import caronfox

    def read(file: Path) -> int:
        if reader == "ours":
            return caronfox.read_graph(file, loops=True).n_nodes
        if reader == "pandas":
            import pandas as pd

            frame = pd.read_csv(file)
            return len(pd.factorize(pd.concat([frame["source"], frame["target"]]))[1])
        return len(np.unique(np.loadtxt(file, dtype=np.int64)))

    read(small)
    before, times, peak = peak_bytes(), [], 0
    for _ in range(repeats):
        start = time.perf_counter()
        nodes = read(path)
        times.append(time.perf_counter() - start)
        peak = peak or peak_bytes()
    return {"seconds": float(np.median(times)), "bytes": peak - before, "nodes": nodes}


def run(settings: Settings) -> list[dict]:
    """Rows of results. A ratio is ours over the peer's, so that less is better."""
    repeats = settings.repeats
    least, most = (200_000, 1_000_000) if settings.quick else (5_000_000, 50_000_000)
    rows, results = [], {}
    with tempfile.TemporaryDirectory() as folder:
        path, small = Path(folder, "edges.txt"), Path(folder, "small.txt")
        for edges, spread in (least, 1), (least, 10**9 + 7), (most, 1):
            _write(small, 1000, spread)
            _write(path, edges, spread)
            ours = results[edges, spread] = isolated(_measure, "ours", path, small, repeats)
            peer = isolated(_measure, "numpy", path, small, 1 if edges == most else repeats)
            if ours["nodes"] != peer["nodes"]:
                raise AssertionError(f"the readers disagree: {ours} and {peer}")
            rows.append(
                row(
                    f"read {edges:,} edges, {'dense' if spread == 1 else '64-bit'} ids",
                    f"{ours['seconds']:.2f} s",
                    f"{peer['seconds']:.2f} s (loadtxt + unique)",
                    ours["seconds"] / peer["seconds"],
                    "at most 1",
                )
            )
        rows.append(_texts(path, small, 100_000 if settings.quick else 1_000_000, repeats))
    for key, scale, unit, name in ("seconds", 1e9, "ns", "time"), ("bytes", 1, "B", "peak memory"):
        large, base = (scale * results[edges, 1][key] / edges for edges in (most, least))
        rows.append(
            row(
                f"read: {name} per edge at {most:,} edges",
                f"{large:.0f} {unit}",
                f"{base:.0f} {unit} (ours at {least:,})",
                large / max(base, 1),
                "near 1 (linear)",
            )
        )
    return rows
