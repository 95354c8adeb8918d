"""`fit`: from a graph to a `Fit`."""

import math
import os
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, cast

import numpy as np

from caronfox._core import memory, seeds, validate
from caronfox._core.atomic import check_output
from caronfox._core.interrupt import deferred_interrupt
from caronfox._core.progress import progress_bar
from caronfox._core.types import Ints, StrPath
from caronfox._core.workers import workers
from caronfox._version import __version__
from caronfox.errors import CaronFoxError, CaronFoxWarning, ReadError
from caronfox.fits.fit import Fit, load_fit
from caronfox.fits.overlapping import with_overlap
from caronfox.graph import Graph, arc_counts, find_nodes, skeleton
from caronfox.inference import advice
from caronfox.inference.checkpoint import locked_checkpoint
from caronfox.inference.choice import choose, standings
from caronfox.inference.collapsed.sweep import Collapsed
from caronfox.inference.driver import MOST_DRAWS, Driver, Run, monitored
from caronfox.inference.hmc.sweep import Hmc
from caronfox.inference.misfit import misfits_of
from caronfox.inference.network import Network, arrange
from caronfox.inference.overlapping import learning
from caronfox.inference.posterior import NodeWeights, Posterior
from caronfox.inference.roles import draw_roles
from caronfox.inference.sampler import Sampler
from caronfox.inference.start import Start
from caronfox.inference.two_mode.start import find_sides
from caronfox.inference.two_mode.sweep import TwoModeSampler
from caronfox.io.adapters import as_graph
from caronfox.measures.base import terms_of
from caronfox.models.model import AUTO, Model
from caronfox.models.two_mode_space import SUFFIXES, TwoModeModel, model_record, wanted_model
from caronfox.models.wiring import sides_of

METHODS: dict[str, Callable[[Network, Start], Sampler]] = {"collapsed": Collapsed, "hmc": Hmc}

_NODE_BYTES, _NODE_BYTES_A_CHAIN = (
    64,
    40,
)  # About what the network, and each chain, hold for a node.
_DRAW_BYTES = 24  # A kept number stands in three copies while it is stacked and saved.
_MEASURES_FOR_ROLES = 8  # The posterior draws over which a degree's clock is averaged.
_OTHER_TRACES = 20  # About how many numbers a draw keeps beside the tracked weights.
_PLAIN_SIDES = "a two-mode graph has no loops or directions; leave that option out"
_OR_PLAIN = "or set the directions aside with --no-directed (directed=False)"


def _tracked(graph: Graph, track: int | Iterable[Any]) -> Ints:
    if isinstance(track, Iterable):
        nodes = find_nodes(graph, [track] if isinstance(track, str) else list(track))
        return nodes[np.sort(np.unique(nodes, return_index=True)[1])]
    count = min(validate.count("track", track, least=0), graph.n_nodes)
    (high,) = np.nonzero(graph.degrees >= np.partition(graph.degrees, -count)[-count])
    return np.asarray(high[np.argsort(-graph.degrees[high], kind="stable")[:count]])


def _require_memory(graph: Graph, chains: int, draws: int, tracked: int) -> None:
    memory.require(
        graph.edges.nbytes + graph.n_nodes * (_NODE_BYTES + _NODE_BYTES_A_CHAIN * chains),
        f"fitting {graph.n_nodes:,} nodes and {graph.n_edges:,} edges with {chains} chains",
        "fit a p-sample of the file with --sample P, which reports eta for the whole graph",
    )
    memory.require(
        _DRAW_BYTES * chains * draws * (tracked + _OTHER_TRACES),
        f"keeping {chains} x {draws} draws of {tracked:,} nodes",
        "track fewer nodes, or ask for fewer draws",
    )


def _set_up(
    graph: Graph, network: Network, model: Model, method: str, seed: int
) -> tuple[Sampler, dict[str, Any] | None]:
    """The sampler, on a model that leaves nothing open, and how the candidates for that fared."""
    if not isinstance(model, TwoModeModel):
        choice = choose(network, model, seed)
        return METHODS[method](network, choice.start), standings(graph, [choice])
    assert graph.sides is not None
    network = network._replace(loops=True)  # There are none, so none is hidden.
    sides, choices = find_sides(network, graph.sides[network.order], model, seed)
    return TwoModeSampler(network, sides), standings(graph, choices)


def _posterior(
    graph: Graph,
    sampler: Sampler,
    run: Run,
    settings: dict[str, Any],
    choice: dict[str, Any] | None,
) -> Posterior:
    x, network = run.stacked("x"), sampler.network
    rows = x.reshape(x.shape[0] * x.shape[1], -1)
    draws = {}
    for name, values in sampler.space.values(rows).items():
        if name.startswith("log_eta"):  # A p-sample has p times the whole graph's η.
            values = values - math.log(settings["sample"])
            with np.errstate(over="ignore"):
                draws[name.removeprefix("log_")] = np.exp(values).reshape(x.shape[:2])
        draws[name] = values.reshape(x.shape[:2])
    watched = monitored(sampler, run)
    two_mode = isinstance(sampler, TwoModeSampler)
    others = ["links", "w_star", *(f"w_star{suffix}" for suffix in SUFFIXES if two_mode)]
    for name, values in (watched | {name: run.stacked(name) for name in others}).items():
        draws.setdefault(name, values)

    unconverged = list(advice.about_convergence(watched, settings["draws"] is not None))
    said = list(advice.about_graph(graph))
    said += [*advice.about_priors(sampler.space, rows, bool(choice)), *unconverged]
    if not run.finished:
        said.insert(0, f"the fit was interrupted, and holds the first {run.length} draws a chain")
    mean, sd = map(network.in_graph_order, sampler.sociability(run.states))
    weights = NodeWeights(mean, sd, network.order[: network.tracked].copy(), run.stacked("weights"))
    settings = settings | {"draws": run.length, "draws_asked": settings["draws"]}
    settings["interrupted"] = not run.finished
    model = sampler.space.model
    return Posterior(graph, model, draws, weights, not unconverged, said, settings, choice=choice)


def _with_roles(posterior: Posterior, graph: Graph) -> Posterior:
    """From the posterior of a directed graph's skeleton, that of the graph."""
    draws = np.linspace(0, posterior.n_draws - 1, _MEASURES_FOR_ROLES).astype(int)
    measures = [terms_of(sides_of(posterior.measure_at(draw))[0]) for draw in draws]
    links, seed = float(posterior.draws["links"].mean()), posterior.settings["seed"]
    return replace(
        posterior, graph=graph, roles=draw_roles(arc_counts(graph), measures, links, seed)
    )


def _completed(posterior: Posterior, graph: Graph, structure: bool) -> Posterior:
    """With all that is worked out after the chains have run."""
    if graph.directed:
        posterior = _with_roles(posterior, graph)
    if structure:
        from caronfox.structure.communities import communities_of

        posterior = replace(
            posterior, communities=communities_of(graph, posterior.settings["seed"])
        )
    posterior.warnings.extend(misfits_of(posterior))
    return posterior


def _holds_a_whole_fit(path: StrPath) -> bool:
    """Whether there is a fit at `path` that an interrupted one must not replace."""
    try:
        return not load_fit(path).settings["interrupted"]
    except ReadError:
        return False


def graph_for(
    model: Model,
    source: Any,
    *,
    two_mode: bool | None = None,
    directed: bool | None = None,
    loops: bool | None = None,
) -> tuple[Graph, Model]:
    """The graph to fit, and the model for it, which is two-mode whenever the graph has sides."""
    if two_mode is None and isinstance(model, TwoModeModel) and not isinstance(source, Graph):
        two_mode = True
    if two_mode and (loops or directed):
        raise CaronFoxError(_PLAIN_SIDES)
    graph = as_graph(source, loops=loops, directed=directed, two_mode=two_mode)
    if graph.sides is not None and (graph.loops or graph.directed):
        raise CaronFoxError(_PLAIN_SIDES)
    if graph.directed and graph.loops:
        raise CaronFoxError(f"the directed model has no loops; leave that option out, {_OR_PLAIN}")
    return graph, wanted_model(model, graph.sides is not None)


def _for_hmc(model: Model) -> Model:
    """The model that the paper's sampler takes for this one, or a refusal."""
    if isinstance(model, TwoModeModel):
        raise CaronFoxError("hmc fits one mode only; for two modes, leave the method out")
    model = Model("mgg") if model.name == AUTO else model
    Hmc.admit(model)
    return model


def fit(
    graph: Any,
    *,
    model: str | Model | tuple[str | Model, str | Model] = AUTO,
    two_mode: bool | None = None,
    directed: bool | None = None,
    structure: bool = False,
    overlapping: bool | int = False,
    method: str = "collapsed",
    chains: int = 4,
    draws: int | None = None,
    max_draws: int = MOST_DRAWS,
    track: int | Iterable[Any] = 20,
    loops: bool | None = None,
    seed: seeds.Seed = None,
    out: StrPath | None = None,
    resume: bool = False,
    threads: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
) -> Fit:
    """Draw from the posterior of a Caron-Fox model. Ctrl-C returns the draws so far.

    Args:
        graph: A `Graph`, a path, or anything else that `as_graph` takes.
        model: "mgg", "gg", "pgg", "blend", or a `Model` with priors and fixed parameters. "auto"
            chooses among the mGG, the GG and blends by their evidence: see `Fit.choice`.
        two_mode: Whether the two ends are two kinds of node. By default the source says. Each side
            then gets `model`, which may be a pair.
        directed: Whether to keep directions, and learn the nodes' out, in and mutual shares. By
            default, those that the source declares are kept.
        structure: Also learn communities, triangles and mixing, as a point estimate, for twins.
        overlapping: Also learn overlapping communities, for `memberships` and for predicting links:
            True, or their number. A directed graph is then fitted as its linked pairs.
        method: "collapsed", or "hmc" for the paper's far slower Algorithm 1, which takes the
            mGG for "auto".
        chains: The number of chains, which run in parallel.
        draws: Draws for each chain. By default, go on until R-hat ≤ 1.01 and bulk ESS ≥ 400.
        max_draws: Where to give up on that.
        track: Keep every draw of this many top hubs' weights, or of the nodes with these labels.
        loops: Whether loops are data. By default they are unobserved, unless the `Graph` has them.
        seed: Fixes the draws, on any number of workers. It is recorded in `settings`.
        out: Save the fit here, with a checkpoint beside it meanwhile.
        resume: Go on from the checkpoint of `out`, if there is one.
        threads: How many to use; by default, one for each core.
        scheduler: A Dask `Client` or scheduler address, to run the chains on.
        progress: Show a progress bar.
    """
    model = wanted_model(model, two_mode)
    if method not in METHODS:
        raise CaronFoxError(f"method must be {' or '.join(METHODS)}, not {method}")
    if METHODS[method] is Hmc:
        model = _for_hmc(model)
    chains, max_draws = validate.count("chains", chains), validate.count("max_draws", max_draws)
    draws = None if draws is None else validate.count("draws", draws)
    communities = learning.wanted(overlapping)
    if out is not None:
        check_output(out, graph)
    with locked_checkpoint(out, resume) as checkpoint:
        seed = seeds.resolve(checkpoint.seed if seed is None else seed)
        graph, model = checkpoint.as_begun(
            *graph_for(model, graph, two_mode=two_mode, directed=directed, loops=loops)
        )
        if communities:
            graph = learning.admitted(graph, communities, chains)
        if METHODS[method] is Hmc:
            model = _for_hmc(model)  # The graph may have turned out to have sides.
            if graph.directed:
                raise CaronFoxError(
                    f"hmc is for undirected graphs; leave the method out, {_OR_PLAIN}"
                )
        if not graph.n_edges:
            raise CaronFoxError("the graph has no edge")
        pairs = skeleton(graph)
        tracked = _tracked(pairs, track)
        _require_memory(graph, chains, draws or max_draws, len(tracked))
        settings = {"seed": seed, "method": method, "chains": chains, "draws": draws}
        settings |= {"max_draws": max_draws, "sample": graph.info.get("sample", 1.0)}
        settings |= {"loops": bool(graph.loops), "overlapping": communities, "version": __version__}
        saved = checkpoint.open(
            graph, settings | {"model": model_record(model), "track": tracked.tolist()}
        )

        with workers(threads, scheduler) as pool, progress_bar(progress) as report:
            network = arrange(pairs, tracked)
            sampler, choice = _set_up(pairs, network, model, method, seed)
            if saved and (begun := checkpoint.resumed_model(model, saved)) != sampler.space.model:
                sampler, choice = _set_up(pairs, network, begun, method, seed)
            checkpoint.keep_choice(sampler.space.model)
            driver = Driver(sampler, seed, chains, draws, max_draws)
            run = saved or driver.begin()
            with deferred_interrupt() as interrupted:
                for _ in driver.rounds(run, pool, report):
                    checkpoint.save(run, now=interrupted.is_set())
                    if interrupted.is_set():
                        break
            if driver.warming_up(run) or not run.length:
                raise KeyboardInterrupt
            posterior = _posterior(pairs, sampler, run, settings, choice)
            if communities and run.finished:
                posterior = with_overlap(posterior, run, checkpoint, pool, report)
        result = Fit(_completed(posterior, graph, structure))
        finished = not result.settings["interrupted"]
        if out is not None and not finished and _holds_a_whole_fit(out):
            result.warnings.append(f"{out} holds a finished fit, and is left as it is")
        elif out is not None:
            with checkpoint.until_saved(run, finished=finished):
                result.save(out)
    for text in result.warnings:
        warnings.warn(text, CaronFoxWarning, stacklevel=2)
    return result


def finished_fit(graph: Any, **options: Any) -> Fit:
    """`fit` as a step of a longer job, which Ctrl-C must stop too."""
    result = fit(graph, **options)
    if result.settings["interrupted"]:
        raise KeyboardInterrupt
    return result


def as_fit(
    source: Any, *, customised: bool, read: Callable[[Any], Graph] | None = None, **options: Any
) -> Fit:
    """The `Fit` that `source` is, or the saved one that it names, or else a fit to `read(source)`.

    `customised` says that the user chose a model or a way to read, which only a graph can take.
    """
    from caronfox.fits.saved import is_saved_fit

    saved = isinstance(source, str | os.PathLike) and is_saved_fit(source)
    if not saved and not isinstance(source, Fit):
        return finished_fit(read(source) if read else source, **options)
    if customised:
        subject = f"{source} is a saved fit" if saved else "this is a fit"
        raise CaronFoxError(
            f"{subject}, which has its model already and takes no model or reading option; "
            "to fit another, give the graph"
        )
    return load_fit(source) if saved else cast(Fit, source)
