"""What a user waits for: whole processes, a first run, and jobs on degenerate graphs."""

import itertools
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import caronfox as cf
from benchmarks.tools import Settings, in_turn, real_graph, row, timed, warm_up

FIRST_FIT_SECONDS = 10
DEGENERATE_SECONDS = 5


def _process(*arguments: object, **variables: str) -> float:
    command, environment = [sys.executable, *map(str, arguments)], os.environ | variables
    return timed(subprocess.run, command, env=environment, check=True, capture_output=True)[0]


def _describe(folder: Path, repeats: int) -> dict:
    path, pairs = folder / "small.csv", itertools.islice(itertools.combinations(range(96), 2), 162)
    path.write_text("Source,Target\n" + "".join(f"Friend {i},Friend {j}\n" for i, j in pairs))
    rivals = {
        "ours": lambda _: _process("-m", "caronfox", "describe", path),
        "imports": lambda _: _process("-c", "import numpy, pyarrow.csv"),
    }
    ours, imports = in_turn(rivals, 2 * repeats - 1).values()
    against = f"{imports:.2f} s to import NumPy and pyarrow.csv"
    return row(
        "a `describe` process, 162 edges", f"{ours:.2f} s", against, ours / imports, "at most 3"
    )


def _fit_douban(graph: cf.Graph, folder: Path, settings: Settings) -> Iterator[dict]:
    def process(seed: int, **variables: str) -> float:
        flags = f"--seed={seed}", f"--out={folder / 'fit.nc'}"
        return _process("-m", "caronfox", "fit", settings.douban, *flags, **variables)

    process(1)
    rivals = {"process": process, "call": lambda seed: timed(cf.fit, graph, seed=seed)[0]}
    whole, call = in_turn(rivals, settings.repeats).values()
    work = "a `fit --out` process, Douban"
    yield row(work, f"{whole:.2f} s", f"{call:.2f} s for the fit", whole / call, "at most 2")
    first = process(1, NUMBA_CACHE_DIR=str(folder / "cache"))
    work, against = "… with nothing compiled", f"{FIRST_FIT_SECONDS} s"
    yield row(work, f"{first:.1f} s", against, first / FIRST_FIT_SECONDS, "about 1")


def _degenerate(repeats: int) -> Iterator[dict]:
    def within_limit(work: str, job: Callable[[int], object]) -> dict:
        (seconds,) = in_turn({0: lambda seed: timed(job, seed)[0]}, repeats).values()
        against = f"{DEGENERATE_SECONDS} s"
        return row(work, f"{seconds:.2f} s", against, seconds / DEGENERATE_SECONDS, "under 1")

    for name, leaves in (("a single edge", 1), ("a star of 50 edges", 50)):
        star = cf.Graph(np.array([(0, leaf + 1) for leaf in range(leaves)]), leaves + 1)
        fit = cf.fit(star, model="mgg", seed=1)
        yield within_limit(f"forecast of {name}", lambda _, fit=fit: fit.forecast(scale=2))
    pairs = np.array(list(itertools.combinations(range(40), 2)))
    dense = cf.Graph(pairs[np.random.default_rng(1).random(len(pairs)) < 0.97], 40)
    work = "compare on 40 nodes, with 97% of the pairs linked"
    yield within_limit(work, lambda seed: cf.compare(dense, seed=seed))


def run(settings: Settings) -> Iterator[dict]:
    """Rows of results."""
    warm_up()
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", cf.CaronFoxWarning)
        yield _describe(Path(folder), settings.repeats)
        if graph := real_graph(settings, settings.douban.name):
            yield from _fit_douban(graph, Path(folder), settings)
        yield from _degenerate(settings.repeats)
