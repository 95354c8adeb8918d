"""How often the regime is right on simulated graphs, and what `compare` says of real ones.

python -m studies.regimes [--graphs 20] [--data FOLDER]
"""

import argparse
import math
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import caronfox as cf
from caronfox.checks.compare import WHOLE
from caronfox.checks.regime import decide_regime
from caronfox.measures.base import Measure
from studies.tables import header, row

EDGES = 100_000  # What each simulated graph expects.
SEEDS_A_CASE = 10_000
REGIMES = ("extremely sparse", "sparse", "dense", "undecided")
REAL = ("polblogs.gml", "facebook107.edges", "USairport_2010.txt", "douban.txt.gz")

Draw = Callable[[np.random.Generator], Measure]


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def mgg(low: float, high: float) -> Draw:
    """mGG measures with c in this range."""
    return lambda rng: cf.MixedGeneralizedGamma(
        beta=log_uniform(rng, 0.01, 3), c=log_uniform(rng, low, high), eta=1
    )


def gg(low: float, high: float) -> Draw:
    """GG measures with σ in this range."""
    return lambda rng: cf.GeneralizedGamma(
        sigma=rng.uniform(low, high), tau=log_uniform(rng, 0.5, 30), eta=1
    )


class Case(NamedTuple):
    """Measures that all have one true regime."""

    title: str
    draw: Draw
    regime: str


CASES = (
    Case("mGG, c from 0.001 to 0.05", mgg(0.001, 0.05), "extremely sparse"),
    Case("mGG, c from 0.05 to 3", mgg(0.05, 3), "extremely sparse"),
    Case("GG, σ from 0.5 to 0.9", gg(0.5, 0.9), "sparse"),
    Case("GG, σ from 0.1 to 0.5", gg(0.1, 0.5), "sparse"),
    Case("GG, σ from −2 to −0.1", gg(-2, -0.1), "dense"),
)


def verdict(case: int, index: int) -> tuple[str, str]:
    """What `compare` says of one simulated graph, and a line that describes the graph."""
    warnings.simplefilter("ignore", cf.CaronFoxWarning)
    seed = SEEDS_A_CASE * case + index
    measure = cf.resize(CASES[case].draw(np.random.default_rng(seed)), edges=EDGES)
    graph = cf.generate(measure, seed=seed, threads=1)
    fits = (cf.fit(graph, model=model, seed=seed, threads=1, **WHOLE) for model in ("mgg", "gg"))
    regime = decide_regime(*fits)
    return regime.name, f"{measure}, {graph}: {regime.explanation.partition('. ')[0]}"


def simulated(graphs: int, workers: int | None) -> None:
    """Count the verdicts on this many graphs of each case, and list the misses."""
    header("Truth", "Right", *(name.capitalize() for name in REGIMES))
    misses = []
    with ProcessPoolExecutor(workers) as pool:
        for case, (title, _, truth) in enumerate(CASES):
            verdicts = list(pool.map(partial(verdict, case), range(graphs)))
            said = Counter(regime for regime, _ in verdicts)
            misses += [line for regime, line in verdicts if regime != truth]
            row(title, f"{said[truth]} of {graphs}", *(said[name] for name in REGIMES))
    print("\nMisses:", *misses, sep="\n- ")


def real(data: Path) -> None:
    """The verdict on each real graph, and each model's held-out ks."""
    header("Graph", "Regime", "Log ratio", "σ", "Best", "mGG", "GG", "Blend")
    for file in REAL:
        result = cf.compare(data / file, directed=False, seed=1)
        scores = ("{heldout_ks:.3f} ± {heldout_se:.3f}".format(**m) for m in result.models.values())
        evidence = f"{result.log_ratio:.1f}", f"{result.sigma['median']:.2f}"
        row(file.split(".")[0], result.regime, *evidence, result.best, *scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", type=int, default=20, help="simulated graphs for each row")
    parser.add_argument("--data", type=Path, help="the folder of the real graphs")
    parser.add_argument("--workers", type=int, help="processes; by default, one for each core")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", cf.CaronFoxWarning)
    if arguments.graphs:
        simulated(arguments.graphs, arguments.workers)
    if arguments.data:
        print()
        real(arguments.data)


if __name__ == "__main__":
    main()
