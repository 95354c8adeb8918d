"""Directed graphs, against the same work with directions set aside."""

import warnings
from collections.abc import Iterator

import caronfox as cf
from benchmarks.tools import Settings, in_turn, row, timed, warm_up

# Light nodes mostly send, and hubs mostly receive.
MODEL = cf.Directed(
    cf.MixedGeneralizedGamma(beta=0.0017, c=0.00018, eta=1),
    shares=[[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.3, 0.3, 0.4]],
    mix=[[0.2, 0.6, 0.2], [0.6, 0.2, 0.2]],
    times=[100],
)


def run(settings: Settings) -> Iterator[dict]:
    """Rows of results."""
    warm_up()
    warnings.simplefilter("ignore", cf.CaronFoxWarning)
    graph = cf.generate(cf.resize(MODEL, edges=3e5), seed=1)
    graphs = {"arcs": graph, "edges": cf.as_graph(graph, directed=False)}
    fits = {
        name: lambda s, g=own: timed(cf.fit, g, model="mgg", seed=s)[0]
        for name, own in graphs.items()
    }
    ours, plain = in_turn(fits, settings.repeats).values()
    work = f"fit {graph.n_edges:,} arcs"
    yield row(work, f"{ours:.2f} s", f"{plain:.2f} s undirected", ours / plain, "at most 2")

    # A fitted model has more roles and stretches than `MODEL`, and so is slower to draw.
    size = 1e6 if settings.quick else 1e7
    model = cf.resize(cf.fit(graph, model="mgg", seed=1).measure(), edges=size)

    def rate(measure: object, seed: int) -> float:
        seconds, drawn = timed(cf.generate, measure, seed=seed)
        return drawn.n_edges / seconds / 1e6

    rivals = {own.name: lambda seed, own=own: rate(own, seed) for own in (model, model.measure)}
    ours, plain = in_turn(rivals, settings.repeats).values()
    against = f"{plain:.1f} M edges/s undirected"
    yield row(
        f"generate {size:.0e} arcs", f"{ours:.1f} M arcs/s", against, ours / plain, "at least 0.67"
    )
