"""Two modes against one: generating as many edges, and fitting the same graph."""

import warnings
from collections.abc import Iterator
from functools import partial

import caronfox as cf
from benchmarks.tools import Settings, in_turn, row, timed, warm_up

USERS = cf.MixedGeneralizedGamma(beta=1, c=1, eta=1)
FITTED = cf.TwoMode(
    cf.GeneralizedGamma(sigma=0.5, tau=20, eta=1), cf.GeneralizedGamma(sigma=0.1, tau=5, eta=1)
)
"""Both models below contain it, and few of its links repeat, as in most real graphs."""


def _rate(measure: cf.TwoMode | cf.MixedGeneralizedGamma, seed: int) -> float:
    """Millions of edges a second."""
    seconds, graph = timed(cf.generate, measure, seed=seed)
    return graph.n_edges / seconds / 1e6


def _fit_seconds(graph: cf.Graph, model: str, two_mode: bool, seed: int) -> float:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", cf.CaronFoxWarning)  # One mode ignores the sides.
        return timed(cf.fit, graph, model=model, two_mode=two_mode, seed=seed)[0]


def run(settings: Settings) -> Iterator[dict]:
    """Rows of results."""
    warm_up()
    edges = 1e6 if settings.quick else 2e7
    measures = [cf.resize(measure, edges=edges) for measure in (USERS, cf.TwoMode(USERS, USERS))]
    one, two = in_turn({m: partial(_rate, m) for m in measures}, settings.repeats).values()
    work = f"generate {edges:,.0f} two-mode edges"
    yield row(work, f"{two:.1f} M/s", f"{one:.1f} M/s (one mode)", two / one, "at least 0.67")

    graph = cf.generate(cf.resize(FITTED, edges=edges / 20), seed=1)
    for model in "gg", "blend":
        rivals = {modes: partial(_fit_seconds, graph, model, modes) for modes in (False, True)}
        one, two = in_turn(rivals, settings.repeats).values()
        work = f"fit {model} to {graph.n_edges:,} two-mode edges"
        yield row(work, f"{two:.2f} s", f"{one:.2f} s (one mode)", two / one, "at most 2")
