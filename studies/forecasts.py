"""Forecasts of real graphs, from p-samples and through time, beside simple extrapolation.

python -m studies.forecasts FOLDER [--samples 2] [--simulated 20]
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import caronfox as cf
from caronfox._core.types import Floats, Ints
from caronfox.checks.compare import MODELS, SAMPLE
from caronfox.prediction.forecast import Forecast
from studies.tables import header, row

P = 0.25
"""The p of the samples that the graphs in `SAMPLED` are forecast from."""
SAMPLED = (
    "douban.txt.gz",
    "Cannes2013.txt.gz",
    "higgs-reply_network.edgelist.gz",
    "ia-email-EU.mtx",
    "email-Enron.txt.gz",
    "sx-mathoverflow.txt.gz",
    "as-22july06.gml.gz",
    "USairport_2010.txt",
)
TIMED = ("sx-mathoverflow.txt.gz", "CollegeMsg.txt.gz")
SHARES = (0.1, 0.25, 0.5)
"""The graphs in `TIMED` are forecast from when they had these shares of their nodes."""
RECENT = np.geomspace(0.25, 1, 9)
"""A power law is fitted to the known graph at these fractions of its size."""


def fit(graph: cf.Graph, model: str, seed: int) -> cf.Fit:
    """A short fit, as `compare` makes of a sample."""
    return cf.fit(graph, model=model, seed=seed, threads=1, **SAMPLE)


def covers(interval: dict[str, float], truth: float) -> bool:
    """Whether the 95% interval holds the truth."""
    return interval["q025"] <= truth <= interval["q975"]


def power_law(x: Floats, y: Floats, target: float) -> float:
    """From the last point, along the least-squares slope of log y on log x."""
    return float(y[-1] * (target / x[-1]) ** np.polyfit(np.log(x), np.log(y), 1)[0])


def thinned_nodes(graph: cf.Graph, p: float) -> float:
    """The expected nodes of a p-sample of the graph."""
    return float((p * (1 - (1 - p) ** graph.degrees)).sum())


def degree_gap(forecast: Forecast, graph: cf.Graph) -> float:
    """The Kolmogorov-Smirnov distance, at the ends of the forecast's ranges of degrees."""
    counts = np.array([entry["median"] for entry in forecast.degrees])
    seen = [np.mean(graph.degrees <= entry["max"]) for entry in forecast.degrees]
    return float(np.abs(counts.cumsum() / counts.sum() - seen).max())


def forecasts_from_sample(whole: cf.Graph, seed: int) -> dict[str, dict[str, Any]]:
    """For each method, its forecast of the whole from a p-sample and p."""
    part, _ = cf.split(whole, p=P, seed=seed)
    curve = np.array([thinned_nodes(part, fraction) for fraction in RECENT])
    edges = part.n_edges / P**2  # Exactly a power law, and unbiased.
    found = {
        "linear": {"nodes": part.n_nodes / P, "edges": part.n_edges / P},
        "power law": {"nodes": power_law(RECENT, curve, 1 / P), "edges": edges},
    }
    for model in MODELS:
        result = fit(part, model, seed).forecast(sampled=P)
        found[model] = {
            "nodes": result.nodes["median"],
            "edges": result.edges["median"],
            "nodes covered": covers(result.nodes, whole.n_nodes),
            "edges covered": covers(result.edges, whole.n_edges),
            "degrees": degree_gap(result, whole),
        }
    return found


def error_cell(runs: pd.DataFrame, size: str) -> str:
    """One method's mean error in nodes or edges and, if it has intervals, how many held."""
    held = runs[f"{size} covered"].dropna()
    cover = f" ({held.astype(int).sum()}/{len(held)})" if len(held) else ""
    return f"{runs[size].mean():.1%}{cover}"


def from_samples(data: Path, samples: int) -> None:
    """Print the errors of every method on this many p-samples of each graph."""
    records = []
    for file in SAMPLED:
        whole = cf.read_graph(data / file)
        for seed in range(samples):
            for method, record in forecasts_from_sample(whole, seed).items():
                record["nodes"] = abs(record["nodes"] / whole.n_nodes - 1)
                record["edges"] = abs(record["edges"] / whole.n_edges - 1)
                records.append(record | {"graph": file.split(".")[0], "method": method})
    table = pd.DataFrame(records)
    for size in "nodes", "edges":
        print(f"\nMean absolute error in {size} (intervals that held the truth)\n")
        header("Graph", *table["method"].unique())
        for name, group in [*table.groupby("graph", sort=False), ("All", table)]:
            row(name, *(error_cell(runs, size) for _, runs in group.groupby("method", sort=False)))
    gaps = table.groupby("method", sort=False)["degrees"].mean().dropna()
    print("\nMean KS distance of the degrees:", *(f"{k} {v:.3f}" for k, v in gaps.items()))


def first_contacts(path: Path) -> Ints:
    """The distinct pairs of a temporal edge list, in the order of their first events."""
    events = pd.read_csv(path, sep=r"\s+", comment="#", names=["from", "to", "time"])
    ends = events.sort_values("time", kind="stable")[["from", "to"]].to_numpy()
    pairs = pd.DataFrame(np.sort(ends), columns=["low", "high"])
    return pairs[pairs["low"] != pairs["high"]].drop_duplicates().to_numpy()


def nodes_so_far(pairs: Ints) -> Ints:
    """The number of nodes once each pair has been added."""
    is_new = ~pd.Series(pairs.ravel()).duplicated().to_numpy()
    return is_new.reshape(pairs.shape).sum(axis=1).cumsum()


def through_time(data: Path) -> None:
    """Every method is given the graph so far and the final number of nodes, and forecasts edges."""
    print("\nError in the final edges (95% interval)\n")
    header("Graph", "Nodes known", "linear", "power law", *MODELS)
    for file in TIMED:
        pairs = first_contacts(data / file)
        nodes = nodes_so_far(pairs)
        for share in SHARES:
            known = np.searchsorted(nodes, share * nodes[-1] * RECENT) + 1  # Numbers of edges.
            early = cf.as_graph(pairs[: known[-1]])
            linear = early.n_edges * nodes[-1] / early.n_nodes
            power = power_law(nodes[known - 1], known, nodes[-1])
            cells = [f"{edges / len(pairs) - 1:+.0%}" for edges in (linear, power)]
            for model in MODELS:
                edges = fit(early, model, 0).forecast(nodes=nodes[-1]).edges
                errors = (value / len(pairs) - 1 for value in edges.values())
                cells.append("{:+.0%} ({:+.0%} to {:+.0%})".format(*errors))
            row(file.split(".")[0], f"{share:.0%}", *cells)


def when_the_model_is_right(replicates: int) -> None:
    """Print how often the intervals hold, on this many graphs of each family."""
    print("\nIntervals that held the truth, on p-samples of simulated graphs\n")
    header("Truth", "Nodes", "Edges", "Mean degree", "Degree ranges")
    for measure in (
        cf.MixedGeneralizedGamma(beta=0.3, c=0.03, eta=6000),
        cf.GeneralizedGamma(sigma=0.5, tau=5, eta=500),
    ):
        sizes, ranges = [], []
        for seed in range(replicates):
            whole = cf.generate(measure, seed=seed, threads=1)
            result = fit(cf.split(whole, p=P, seed=seed)[0], measure.name, seed).forecast(sampled=P)
            truth = whole.n_nodes, whole.n_edges, 2 * whole.n_edges / whole.n_nodes
            sizes.append(list(map(covers, (result.nodes, result.edges, result.mean_degree), truth)))
            for span in result.degrees:
                within = (whole.degrees >= span["min"]) & (whole.degrees <= span["max"])
                ranges.append(covers(span, int(within.sum())))
        cells = (f"{held}/{replicates}" for held in np.sum(sizes, axis=0))
        row(measure.name, *cells, f"{np.mean(ranges):.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the real graphs")
    parser.add_argument("--samples", type=int, default=2, help="p-samples of each real graph")
    parser.add_argument("--simulated", type=int, default=20, help="graphs of each family")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", cf.CaronFoxWarning)
    if arguments.samples:
        from_samples(arguments.data, arguments.samples)
        through_time(arguments.data)
    if arguments.simulated:
        when_the_model_is_right(arguments.simulated)


if __name__ == "__main__":
    main()
