"""Timing, peak memory and table rows."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import caronfox as cf

FLICKR_SIZED = cf.MixedGeneralizedGamma(beta=0.002, c=0.00018, eta=1.72e6)
"""1.8 million nodes and 15.5 million edges, for a mean degree of 17."""


@dataclass(frozen=True)
class Settings:
    """How many times to repeat, whether to use small sizes, and where Douban's edge list is."""

    repeats: int
    quick: bool
    douban: Path


def real_graph(settings: Settings, name: str) -> cf.Graph | None:
    """The graph in the file of this name beside Douban's, or None if there is none."""
    path = settings.douban.with_name(name)
    if not path.exists():
        print(f"skipping {name}: there is no {path}; see --douban", file=sys.stderr)
        return None
    return cf.read_graph(path)


def row(work: str, ours: str, peer: str, ratio: float, target: str) -> dict:
    """One line of the table."""
    return {"work": work, "ours": ours, "peer": peer, "ratio": f"{ratio:.3g}", "target": target}


def peak_bytes() -> int:
    """This process's peak resident memory."""
    # Linux passes `ru_maxrss` on from the parent, and starts VmHWM afresh.
    status = Path("/proc/self/status")
    if status.exists():
        return 1024 * int(status.read_text().partition("VmHWM:")[2].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def isolated(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function in a fresh process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def timed(function: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    """The seconds that a call takes, and its result."""
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def in_turn(rivals: dict[Any, Callable[[int], float]], repeats: int) -> dict[Any, float]:
    """Each rival's median, over rounds in which each is called once with the round's seed."""
    rounds = [[rival(seed) for rival in rivals.values()] for seed in range(1, repeats + 1)]
    return dict(zip(rivals, np.median(rounds, axis=0).tolist(), strict=True))


def warm_up() -> None:
    """Compile or load every kernel of `generate` and `fit`."""
    cf.fit(cf.generate(cf.MixedGeneralizedGamma(beta=1, c=1, eta=600), seed=1), model="mgg", seed=1)
