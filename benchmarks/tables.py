"""Twins of a table of payments: learning a million rows, ten times that, and streaming.

Times include reading the file and writing the twin, but not compilation.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import caronfox as cf
from benchmarks.tools import Settings, isolated, peak_bytes, row, timed

THREADS = 2
ROWS_AN_EDGE = 3
YEAR = 365 * 86_400


def payments(rows: int) -> pa.Table:
    """Payments on a Caron-Fox graph: a key, two accounts, a time, an amount and a channel."""
    rng = np.random.default_rng(1)
    measure = cf.MixedGeneralizedGamma(beta=1, c=1, eta=1)
    edges = cf.generate(cf.resize(measure, edges=rows / ROWS_AN_EDGE), seed=1).edges
    pair = np.append(np.arange(len(edges)), rng.integers(len(edges), size=rows - len(edges)))
    seconds = rng.integers(YEAR, size=len(edges))[pair] + rng.exponential(YEAR / 50, rows)
    order = np.argsort(seconds)
    ends = np.where(rng.random((rows, 1)) < 0.2, edges[pair, ::-1], edges[pair])[order]
    return pa.table(
        {
            "payment_id": np.arange(rows),
            "payer": ends[:, 0],
            "payee": ends[:, 1],
            "paid_at": np.datetime64("2024-01-01", "s") + seconds[order].astype(int),
            "amount": rng.lognormal(3, 1.5, rows).round(2),
            "channel": pa.array(["card", "transfer", "cash"]).take(rng.integers(3, size=rows)),
        }
    )


def _twin(source: Path, out: Path, times: float) -> tuple[float, int]:
    cf.twin(payments(5000), times=2, seed=1)
    seconds, _ = timed(cf.twin, source, times=times, seed=1, out=out, threads=THREADS)
    return seconds, peak_bytes()


def run(settings: Settings) -> Iterator[dict]:
    rows, times = 10**5 if settings.quick else 10**6, 50
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, large, out = (folder / f"{own}.parquet" for own in ("small", "large", "twin"))
        pq.write_table(payments(rows), small)
        seconds, peak = isolated(_twin, small, out, 1)
        ours = f"{seconds:.1f} s, {peak / 1e9:.2f} GB"
        yield row(f"{rows:,} rows, learnt and twinned", ours, "30 s", seconds / 30, "at most 1")

        streaming, held = isolated(_twin, small, folder / "shards", times)
        rate = times * rows / streaming
        ours = f"{rate:,.0f} rows a second, {held / 1e9:.2f} GB"
        work = f"{times} times those to shards, learning included"
        yield row(work, ours, "a million", rate / 1e6, "at least 1, in 2 GB")

        pq.write_table(payments(10 * rows), large)
        longer, higher = isolated(_twin, large, out, 1)
        ours, ratio = f"{longer:.1f} s, {higher / 1e9:.2f} GB", max(longer / seconds, higher / peak)
        yield row(f"{10 * rows:,} rows, learnt and twinned", ours, "a tenth", ratio, "at most 12")
