"""A billion edges, streamed to Parquet under a 2 GB cap, then counted and fitted from the shards.

The stream runs in a fresh process whose whole address space is capped, which is stricter than a
cap on resident memory. Its time includes the wait for the disk, but not imports or compilation.
The shards go to the temporary folder (set TMPDIR to move it), and are deleted at the end.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import caronfox as cf
from benchmarks.tools import Settings, peak_bytes, row

CAP = 2 * 10**9
DISK_PER_EDGE = 13  # Bytes of shards and spill, with a margin.
IN_MEMORY_EDGES = 1e8  # For a machine that cannot hold the streamed graph.
SAMPLE_EDGES = 2e5
DEGREES = 1, 2, 3
UNIT = cf.MixedGeneralizedGamma(beta=1, c=1, eta=1)


def _stream(edges: float, scratch: Path) -> dict:
    cf.generate_shards(cf.resize(UNIT, edges=1e6), scratch / "warm", seed=1)
    measure = cf.resize(UNIT, edges=edges)
    start = time.perf_counter()
    manifest = cf.generate_shards(measure, scratch / "graph", seed=1)
    seconds = time.perf_counter() - start
    size = sum(shard["bytes"] for shard in manifest["shards"])
    return {"edges": manifest["edges"], "seconds": seconds, "peak": peak_bytes(), "disk": size}


def stream_under_the_cap(edges: float, scratch: Path) -> dict:
    """The edges, seconds, peak memory and bytes of a draw that is streamed in a capped process."""
    done = subprocess.run(
        [sys.executable, "-m", __name__, str(edges), str(scratch)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(done.stdout)


def _in_memory_rate(edges: float, repeats: int) -> float:
    cf.generate(cf.resize(UNIT, edges=1e6), seed=1)
    measure, rates = cf.resize(UNIT, edges=edges), []
    for _ in range(repeats):
        start = time.perf_counter()
        drawn = cf.generate(measure, seed=1).n_edges
        rates.append(drawn / (time.perf_counter() - start))
    return float(np.median(rates))


def _disk_seconds(size: int, path: Path) -> float:
    """The time to write this many bytes to the disk, with nothing else to do."""
    piece, start = os.urandom(2**23), time.perf_counter()
    with path.open("wb") as file:
        for _ in range(size // len(piece)):
            file.write(piece)
        file.flush()
        os.fsync(file.fileno())
    return time.perf_counter() - start


def _counts(found: dict) -> list[float]:
    by_degree = {int(degree): count for degree, count in found["degree_counts"].items()}
    return [found["nodes"], found["edges"], *(by_degree[degree] for degree in DEGREES)]


def _relative_sd(measure: cf.MixedGeneralizedGamma) -> np.ndarray:
    """How far one graph's counts stray from their means, from 200 small graphs.

    Nearly all of that comes from the total mass, whose relative sd is exactly ∝ 1/√η.
    """
    small = cf.resize(UNIT, edges=2e5)
    counts = np.array([_counts(cf.describe(cf.generate(small, seed=s))) for s in range(200)])
    return counts.std(axis=0, ddof=1) / counts.mean(axis=0) * (small.eta / measure.eta) ** 0.5


def _count_rows(measure: cf.MixedGeneralizedGamma, found: dict) -> list[dict]:
    names = "nodes", "edges", *(f"nodes of degree {degree}" for degree in DEGREES)
    means = _counts(vars(cf.expect(measure)))
    return [
        row(
            f"shards: {name}",
            f"{count:,} ({(count / mean - 1) / sd:+.1f} sd)",
            f"{mean:,.0f} ± {sd:.2%} (expect)",
            count / mean,
            "within 3 sd",
        )
        for name, count, mean, sd in zip(
            names, _counts(found), means, _relative_sd(measure), strict=True
        )
    ]


def _fit_rows(measure: cf.MixedGeneralizedGamma, sample: cf.Graph) -> list[dict]:
    summary, rows = cf.fit(sample, model="mgg", seed=1).summary(), []
    for name in "beta", "c", "eta":
        found, truth = summary.loc[name], getattr(measure, name)
        interval = f"{found['median']:.5g} ({found['q025']:.5g} to {found['q975']:.5g})"
        rows.append(
            row(
                f"shards: {name}, from a sample of {sample.n_edges:,} edges",
                f"{interval}, R-hat {found['rhat']:.3f}",
                f"{truth:.5g} (true)",
                float(found["median"] / truth),
                "95% interval covers it",
            )
        )
    return rows


def run(settings: Settings) -> list[dict]:
    """The rows of the table. Only the in-memory rate is the median of `repeats` runs."""
    wanted = 3e7 if settings.quick else 1e9
    edges = min(wanted, shutil.disk_usage(tempfile.gettempdir()).free / DISK_PER_EDGE)
    measure = cf.resize(UNIT, edges=edges)
    with tempfile.TemporaryDirectory(prefix="caronfox-billion-") as name:
        scratch = Path(name)
        streamed = stream_under_the_cap(edges, scratch)
        found = cf.describe(scratch / "graph")
        share = round((SAMPLE_EDGES / edges) ** 0.5, 3)
        start = time.perf_counter()
        sample = cf.read_graph(scratch / "graph", sample=share, seed=1)
        sampling = time.perf_counter() - start
        shutil.rmtree(scratch / "graph")
        disk = _disk_seconds(2 * streamed["disk"], scratch / "bytes")  # The spill is as large.
    compared = edges
    try:
        rate = _in_memory_rate(compared, settings.repeats)
    except cf.TooLargeError:
        compared = min(edges, IN_MEMORY_EDGES)
        rate = _in_memory_rate(compared, settings.repeats)

    count, seconds, peak = streamed["edges"], streamed["seconds"], streamed["peak"]
    size = f"{count:,} edges" + " (all that the disk holds)" * (edges < wanted)
    return [
        row(
            f"shards: write {size}, {streamed['disk'] / 1e9:.2f} GB",
            f"{count / seconds / 1e6:.1f} M edges/s ({seconds:.1f} s)",
            f"{rate / 1e6:.1f} M edges/s (in memory, at {compared:.0e})",
            count / seconds / rate,
            "at least 1/3",
        ),
        row(
            "shards: against the bare disk",
            f"{seconds:.1f} s",
            f"{disk:.1f} s (as many bytes as shards and spill)",
            seconds / disk,
            "none",
        ),
        row("shards: peak memory", f"{peak / 1e9:.2f} GB", "2 GB (the cap)", peak / CAP, "under 1"),
        *_count_rows(measure, found),
        row(
            f"shards: read a sample of {share:g}",
            f"{sampling:.1f} s",
            f"{seconds:.1f} s (writing them)",
            sampling / seconds,
            "none",
        ),
        *_fit_rows(measure, sample),
    ]


if __name__ == "__main__":
    print(json.dumps(_stream(float(sys.argv[1]), Path(sys.argv[2]))))
