"""What pooling hides in a shared model, and what it costs: `python -m studies.sharing FILE ...`.

Each cell has a figure for the graph's own profile, and then for the pooled one.

- *Settled* counts the links in pairs of kinds with hubs that are linked all to all.
- *AUC* is how well the links among the top hubs are guessed from many twins, whose hubs are matched
  to the real ones by their rank in degree. *Degrees alone* guesses by the product of two degrees.
- The others are the errors of one twin, measured by igraph as in `studies.structure`.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.stats import ks_2samp, mannwhitneyu

import caronfox as cf
from caronfox.structure.communities import communities_of
from caronfox.twins.profile.observed import profile_of
from caronfox.twins.profile.pooling import full_pairs, pooled
from caronfox.twins.profile.profile import Profile
from caronfox.twins.recipe import Recipe
from caronfox.twins.twin import Twin
from caronfox.twins.wish import Wish
from studies.structure import RELATIVE, measure
from studies.tables import header, row

TOP, TWINS, SEED = 30, 10, 1
MEASURES = "transitivity", "clustering", "assortativity", "modularity", "distance"


def settled(profile: Profile) -> int:
    """The links that the counts leave no doubt about."""
    size = np.bincount(profile.nodes.kind)
    later, earlier = full_pairs(profile)
    return int(
        (size[later] * np.where(later == earlier, (size[later] - 1) / 2, size[earlier])).sum()
    )


def _among_hubs(graph: cf.Graph) -> np.ndarray:
    """For each pair of the top hubs, by their ranks, whether they are linked."""
    top = np.argsort(-graph.degrees, kind="stable")[:TOP]
    return graph.to_scipy()[top][:, top].toarray()[np.triu_indices(TOP, 1)] > 0


def _auc(scores: np.ndarray, linked: np.ndarray) -> float:
    if linked.all() or not linked.any():
        return np.nan
    return mannwhitneyu(scores[linked], scores[~linked])[0] / (linked.sum() * (~linked).sum())


def figures(graph: cf.Graph, truth: dict[str, float], profile: Profile) -> list[float]:
    """The columns of the table, for the twins of one profile."""
    recipe = Recipe(None, lambda _: profile, structured=True)
    twins = [Twin(recipe, Wish(times=1), seed=s, shuffle=True).graph() for s in range(TWINS)]
    auc = _auc(sum(map(_among_hubs, twins)), _among_hubs(graph))
    found = measure(twins[0].to_igraph(), SEED)
    errors = [(found[m] - truth[m]) / (truth[m] if m in RELATIVE else 1) for m in MEASURES]
    ks = ks_2samp(graph.degrees, twins[0].degrees, method="asymp").statistic
    return [settled(profile), auc, twins[0].degrees.max() / graph.degrees.max(), ks, *errors]


def main() -> None:
    """Print a row for each file, and the medians of the absolute values."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    header("Graph", "Degrees alone", "Settled", "AUC", "Top hub", "ks", *MEASURES)

    def show(name: str, by_degree: float, both: np.ndarray) -> None:
        row(name, f"{by_degree:.2f}", *(f"{own:.3g}, {pool:.3g}" for own, pool in both.round(3).T))

    rows = []
    for path in parser.parse_args().files:
        graph = cf.read_graph(path, directed=False)
        own = profile_of(graph, communities_of(graph, SEED), two_mode=False)
        truth, top = measure(graph.to_igraph(), SEED), np.sort(graph.degrees)[::-1][:TOP]
        by_degree = _auc(np.outer(top, top)[np.triu_indices(TOP, 1)], _among_hubs(graph))
        rows.append((by_degree, np.array([figures(graph, truth, p) for p in (own, pooled(own))])))
        show(path.name, *rows[-1])
    show("Median", *(np.nanmedian(np.abs(column), axis=0) for column in zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
