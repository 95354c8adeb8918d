"""What a saved file gives back, as JSON values. `pin.py` records it, and the tests compare."""

import hashlib
import json

import numpy as np

import caronfox as cf


def digest(*arrays):
    """A short name for the exact values of some arrays, whatever their types."""
    values = [None if array is None else np.asarray(array).tolist() for array in arrays]
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:16]


def of_graph(graph):
    """Its size and kind, and every row as a pair of labels."""
    sides = None if graph.sides is None else np.bincount(graph.sides).tolist()
    size = {"nodes": int(graph.n_nodes), "edges": int(graph.n_edges), "sides": sides}
    rows = graph.labels[graph.edges]
    rows = rows.tolist() if graph.directed else list(map(sorted, rows.tolist()))
    return size | {"directed": bool(graph.directed), "rows": digest(sorted(rows))}


def of_fit(fit):
    """All that was stored, which has to come back exactly."""
    weights, tracked = fit.sociability(), fit.weight_draws()
    try:
        communities = digest(fit.communities()["community"])
    except cf.CaronFoxError:
        communities = None
    return {
        "graph": of_graph(fit.graph),
        "model": fit.model.name,
        "measure": fit.measure().name,
        "settings": fit.settings,
        "converged": fit.converged,
        "warnings": fit.warnings,
        "draws": {name: digest(draws) for name, draws in fit.draws.items()},
        "weights": digest(weights["label"], weights["mean"], weights["sd"]),
        "tracked": digest(tracked.columns, tracked),
        "communities": communities,
    }


def of_measure(measure):
    """What it expects, to which all of its parameters count."""
    expected = cf.expect(measure, max_degree=1)
    return [expected.nodes, expected.edges]
