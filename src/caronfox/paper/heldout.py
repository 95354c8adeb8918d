"""Figure 3: the held-out check, on a user's graph and on a simulated one of Flickr's size."""

from matplotlib.figure import Figure

from caronfox import plots
from caronfox.checks.check import Check, check
from caronfox.graph import Graph
from caronfox.inference.posterior import interval
from caronfox.measures.mgg import MixedGeneralizedGamma
from caronfox.paper.setting import Numbers, Setting
from caronfox.paper.style import legible, page, set_title
from caronfox.report.evidence import largest_degrees
from caronfox.sampling.generate import generate

FLICKR_SIZED = MixedGeneralizedGamma(beta=0.002, c=0.00018, eta=1.72e6)
"""It has an expected 1.79 million nodes and 15.5 million edges; Flickr has 1.86 and 15.6."""

FLICKR_P = 0.14
"""The p with which the paper samples the part that it fits."""


def _size(graph: Graph) -> Numbers:
    return {"nodes": graph.n_nodes, "edges": graph.n_edges, "max_degree": int(graph.degrees.max())}


def _measure(graph: Graph, what: str, p: float | None, setting: Setting) -> tuple[Numbers, Check]:
    checked = check(
        graph,
        model="mgg",
        p=p,
        graphs=20 if setting.quick else 200,
        seed=setting.seed,
        threads=setting.threads,
        progress=setting.progress,
    )
    predicted = checked.prediction
    highest = largest_degrees(predicted)
    counts = {"nodes": predicted.nodes, "edges": predicted.edges, "max_degree": highest}
    numbers = {
        "what": what,
        "graph": _size(graph),
        "p": checked.p,
        "train": _size(checked.train),
        "test": _size(checked.test),
        "graphs": len(predicted.nodes),
        "predicted": {name: interval(values) for name, values in counts.items()},
        "ks": checked.ks,
        "parameters": {name: interval(checked.fit.draws[name]) for name in ("beta", "c", "eta")},
        "converged": checked.fit.converged,
        "warnings": checked.fit.warnings,
    }
    return numbers, checked


def measure_data(graph: Graph, name: str, setting: Setting) -> tuple[Numbers, Check]:
    """The check of the user's graph, whose file has this name."""
    return _measure(graph, f"Data from {name}", None, setting)


def measure_simulated(setting: Setting) -> tuple[Numbers, Check]:
    """The check of a graph from the model itself, at the paper's p."""
    truth = FLICKR_SIZED.scaled(0.1) if setting.quick else FLICKR_SIZED
    size = "a hundredth of Flickr's edges" if setting.quick else "Flickr's size"
    graph = generate(
        truth, seed=setting.seed_for("figure 3"), shuffle=False, threads=setting.threads
    )
    what = f"Simulated, not Flickr: an mGG graph of {size}"
    numbers, checked = _measure(graph, what, FLICKR_P, setting)
    numbers["true"] = {"beta": truth.beta, "c": truth.c, "eta": truth.eta * FLICKR_P}
    return numbers, checked


def draw(numbers: Numbers, checked: Check) -> Figure:
    """The held-out degrees over the predicted ones, by degree and as a tail."""
    whole = numbers["graph"]
    figure = page(
        f"Figure 3. {legible(numbers['what'])}\n"
        f"{whole['nodes']:,} nodes and {whole['edges']:,} edges, of which the mGG is fitted to "
        f"{numbers['train']['nodes']:,} nodes (p = {numbers['p']:.3g})\n"
        f"{numbers['graphs']} predictive graphs, at a KS distance of {numbers['ks']:.2g} "
        "from the held-out one",
        width=11,
        height=5,
    )
    left, right = figure.subplots(1, 2)
    set_title(plots.degrees(checked, ax=left), "(a) Degrees")
    set_title(plots.survival(checked, ax=right), "(b) Their tail")
    return figure
