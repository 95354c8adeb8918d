"""Simulation-based calibration (Talts and others, 2018) of `generate` and `fit` together.

A replicate draws a measure from the prior and a graph from the measure, and fits the graph. If
both steps are right, each true value has a uniform rank among independent posterior draws.

    python -m studies.calibration [--replicates 500] [--seed 1] [SCENARIO ...]
"""

import argparse
import math
import sys
import warnings
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy import stats

import caronfox as cf
from caronfox._core.types import Floats, Ints
from caronfox.measures.base import Measure
from caronfox.models.two_mode_space import SUFFIXES, TwoModeModel, side_models
from caronfox.models.wiring import AnyMeasure, sides_of
from studies.scenarios import SCENARIOS, SEEDS, Scenario, draw_measure, draw_tied, measure_of

CHAINS = 2
THINNING = 5
"""Only every so many draws are kept, as ranks need independent ones."""
DRAWS = 39
"""Of the 40 possible ranks, 38 lie between the least draw and the greatest: 95%."""
COVERAGE = 0.95
LEVEL = 1e-4
"""A p-value under this fails. With about 100 of them, a right sampler fails one run in 100."""

_NODES = ("weight of the top hub", "weight of a middling node", "weight of a leaf")


class Result(NamedTuple):
    """For each replicate: the graph's size, and each quantity's rank, spread evenly over (0, 1)."""

    nodes: Ints
    ranks: dict[str, Floats]


class Verdict(NamedTuple):
    """How one quantity's ranks compare with the uniform law."""

    uniform_p: float
    coverage: float
    coverage_p: float

    @property
    def passed(self) -> bool:
        """Whether both p-values reach `LEVEL`."""
        return min(self.uniform_p, self.coverage_p) >= LEVEL


def _pick_nodes(rng: np.random.Generator, graph: cf.Graph, among: Ints) -> Ints:
    """By degree alone. Ties are broken at random, as a node's index may betray its weight."""
    order = np.lexsort((rng.random(len(among)), -graph.degrees[among]))
    hub, middling, leaf = 0, len(among) // 5, -1
    return among[order[[hub, middling, leaf]]]


def _quantities(model: cf.Model, measure: Measure, graph: cf.Graph) -> dict[str, float]:
    """The parameters, or for a blend what ignores its labels; and log Ψ(u), which the data fix."""
    # A node of weight w has about u w links.
    u = 2 * math.sqrt(graph.n_edges if graph.sides is None else graph.n_edges / 2)
    if model.name == "blend":
        moments = measure.log_tilted_moment([1, 2, 8, 1], [u, u, u, 0])
        found = dict(zip(("κ(1, u)", "κ(2, u)", "κ(8, u)", "κ(1, 0)"), moments, strict=True))
    else:
        free = (*(key.strip("1-") for key in model.priors), "log_eta")
        found = {name: value for name, value in measure.parameters.items() if name in free}
    return found | {"Ψ(u)": measure.laplace_exponent(u)}


def _rank(rng: np.random.Generator, truth: float, draws: Floats) -> float:
    """Ties, as between weights that underflow to 0, are broken at random."""
    below, equal = np.sum(draws < truth), np.sum(draws == truth)
    return float((below + rng.random() * (equal + 1)) / (len(draws) + 1))


def _simulate(scenario: Scenario, rng: np.random.Generator) -> tuple[AnyMeasure, cf.Graph, int]:
    """A measure from the prior, a graph from it, and a seed for the fit."""
    if isinstance(scenario.model, TwoModeModel):
        measure, graph_seed = draw_tied(rng, scenario.model)
        fit_seed = int(rng.integers(SEEDS))
    else:
        measure = draw_measure(rng, scenario.model)
        graph_seed, fit_seed = map(int, rng.integers(SEEDS, size=2))
    graph = cf.generate(measure, seed=graph_seed, loops=scenario.loops, weights=True, threads=1)
    return measure, graph, fit_seed


def _short_fit(graph: cf.Graph, model: cf.Model, tracked: Ints, seed: int) -> cf.Fit:
    draws = THINNING * (DRAWS + 1) // CHAINS
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", cf.CaronFoxWarning)  # The chains are short on purpose.
        labels = graph.labels[tracked]
        return cf.fit(
            graph, model=model, chains=CHAINS, draws=draws, track=labels, seed=seed, threads=1
        )


def replicate(scenario: Scenario, rng: np.random.Generator) -> tuple[int, dict[str, float]]:
    """The number of nodes of one simulated graph, and the ranks of its true values."""
    model = scenario.model
    measure, graph, fit_seed = _simulate(scenario, rng)
    if graph.sides is None:
        sides = {"": np.arange(graph.n_nodes)}
    else:
        sides = {suffix: np.flatnonzero(graph.sides == s) for s, suffix in enumerate(SUFFIXES)}
    nodes = np.concatenate([_pick_nodes(rng, graph, among) for among in sides.values()])
    fit = _short_fit(graph, model, nodes, fit_seed)
    kept = THINNING * np.arange(1, DRAWS + 1)
    ranks = {}
    for suffix, own, true in zip(sides, side_models(model), sides_of(measure), strict=True):
        draws = {name.removesuffix(suffix): values for name, values in fit.draws.items()}
        measures = (measure_of(own, {k: v.flat[i] for k, v in draws.items()}) for i in kept)
        rows = [_quantities(own, drawn, graph) for drawn in measures]
        for name, truth in _quantities(own, true, graph).items():
            ranks[name + suffix] = _rank(rng, truth, np.array([row[name] for row in rows]))
    names = [name + suffix for suffix in sides for name in _NODES]
    weights = fit.weight_draws()
    for name, node in zip(names, nodes, strict=True):
        ranks[name] = _rank(rng, graph.weights[node], weights[graph.labels[node]].to_numpy()[kept])
    return graph.n_nodes, ranks


def calibrate(name: str, replicates: int, seed: int) -> Result:
    """Run the scenario of that name. Each replicate has a generator of its own."""
    position = list(SCENARIOS).index(name)
    generators = (np.random.default_rng([seed, position, i]) for i in range(replicates))
    nodes, rows = zip(*(replicate(SCENARIOS[name], rng) for rng in generators), strict=True)
    return Result(np.array(nodes), {key: np.array([row[key] for row in rows]) for key in rows[0]})


def judge(ranks: Floats) -> Verdict:
    """Kolmogorov and Smirnov's test of uniformity, and an exact test of the 95% coverage."""
    covered = int(np.sum(np.abs(ranks - 0.5) < COVERAGE / 2))
    return Verdict(
        stats.kstest(ranks, "uniform").pvalue,
        covered / len(ranks),
        stats.binomtest(covered, len(ranks), COVERAGE).pvalue,
    )


def table(results: Mapping[str, Result]) -> Iterator[str]:
    """The lines of a Markdown table, with each model's worst figures over its quantities."""
    yield "| Model | Nodes | Quantities | Uniform, least p | 95% coverage | Coverage, least p |"
    yield "| --- | ---: | ---: | ---: | ---: | ---: |"
    for name, (nodes, ranks) in results.items():
        low, high = np.quantile(nodes, [0.05, 0.95])
        uniform_p, coverage, coverage_p = zip(*map(judge, ranks.values()), strict=True)
        yield (
            f"| {SCENARIOS[name].title} | {low:.0f} to {high:.0f} | {len(ranks)} "
            f"| {min(uniform_p):.2g} | {min(coverage):.1%} to {max(coverage):.1%} "
            f"| {min(coverage_p):.2g} |"
        )


def main(arguments: list[str] | None = None) -> int:
    """Print the table, and return 1 if a quantity fails, naming it."""
    parser = argparse.ArgumentParser(description="Simulation-based calibration of caronfox.")
    parser.add_argument("scenarios", nargs="*", help=f"out of {', '.join(SCENARIOS)}; default: all")
    parser.add_argument("--replicates", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args(arguments)
    if unknown := set(options.scenarios) - set(SCENARIOS):
        parser.error(f"there is no scenario {', '.join(sorted(unknown))}")
    if options.replicates < 1 or options.seed < 0:
        parser.error("--replicates must be at least 1, and --seed at least 0")
    results = {}
    for name in options.scenarios or SCENARIOS:
        print(f"calibrating {name}", file=sys.stderr)
        results[name] = calibrate(name, options.replicates, options.seed)
    print(*table(results), sep="\n")
    verdicts = {
        f"{name}, {quantity}": judge(values)
        for name, result in results.items()
        for quantity, values in result.ranks.items()
    }
    failed = [f"{key}: {verdict}" for key, verdict in verdicts.items() if not verdict.passed]
    print(
        f"\n{options.replicates} replicates a model, seed {options.seed}. Mean coverage "
        f"{np.mean([verdict.coverage for verdict in verdicts.values()]):.1%}. "
        f"{len(failed)} of {len(verdicts)} quantities have a p-value under {LEVEL:g}.",
        *failed,
        sep="\n",
    )
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
