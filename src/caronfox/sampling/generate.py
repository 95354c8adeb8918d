"""The exact generator, in memory."""

import contextlib
import math
from typing import Any

import numpy as np

from caronfox._core import memory, seeds, validate
from caronfox._core.order import places_in
from caronfox._core.workers import thread_count, workers
from caronfox._version import __version__
from caronfox.errors import CaronFoxError, TooLargeError
from caronfox.graph import Graph, by_side
from caronfox.models.directed import Directed
from caronfox.models.expectations import expect
from caronfox.models.records import as_record
from caronfox.models.wiring import TWO_MODE, AnyMeasure, require_measure, require_wired, wiring_of
from caronfox.sampling.exact.assemble import assemble_blocks
from caronfox.sampling.exact.blocks import draw_table
from caronfox.sampling.exact.limits import can_stream
from caronfox.sampling.shuffle import shuffle_ids
from caronfox.sampling.size_biased.truncated import truncated_graph

_BYTES_PER_LINK = 14  # The buffer, and the tiles in flight. Past 2^30 links, ids take twice that.
_BYTES_FOR_WEIGHTS, _BYTES_FOR_LOCATIONS = 32, 16  # More for each link, if they are asked for.
_BYTES_FOR_ARCS = 16  # And for the one or two arcs of a directed one.
HITS_PER_END = 1.3  # A block draws more hits than it needs, and they too are counted in int32.
_BYTES_PER_HUB_END = 32  # A block that one hub dominates cannot be cut, and needs room of its own.
MAX_BLOCK_ENDS = 2**31 - 1


def provenance(measure: AnyMeasure, seed: int, loops: bool, shuffle: bool) -> dict[str, Any]:
    """All that is needed to draw the same graph again."""
    record = as_record(measure) | {"seed": seed, "loops": loops}
    if shuffle:
        record["shuffle"] = True
    return record | {"version": __version__}


def size_in_words(measure: AnyMeasure, links: float) -> str:
    """The size of a graph that is known to have at least `links` links, for a refusal."""
    with contextlib.suppress(CaronFoxError):
        expected = expect(measure, max_degree=1)
        size = f"a graph with an expected {expected.nodes:.3g} nodes and {expected.edges:.3g} edges"
        return size if links < 3 * expected.edges else f"{size}, merged from {links:.3g} links,"
    if math.isfinite(links):
        return f"a graph of unbounded expected size, here with over {links:.3g} links,"
    return "a graph of unbounded expected size"


def _require_memory(measure: AnyMeasure, seed: int, links: float, size: float) -> None:
    advice = "lower its size"
    with contextlib.suppress(TooLargeError):  # The words for a refusal take time to work out.
        return memory.require(size, "it", advice)
    if can_stream(measure, seed):
        advice += ", or write it to a folder of shards, which takes little memory"
    return memory.require(size, size_in_words(measure, links), advice)


def _exact(
    measure: AnyMeasure,
    seed: int,
    loops: bool,
    weights: bool,
    locations: bool,
    shuffle: bool,
    threads: int | None,
) -> Graph:
    per_link = _BYTES_PER_LINK + (_BYTES_FOR_WEIGHTS if weights else 0)
    per_link += _BYTES_FOR_LOCATIONS if locations else 0
    per_link += _BYTES_FOR_ARCS if isinstance(measure, Directed) else 0

    def admit(links: float) -> None:
        _require_memory(measure, seed, links, per_link * links * (1 if links < 2**30 else 2))

    with workers(threads) as pool:
        table = draw_table(measure, seed, loops, admit, pool, keep=True)
        if table is None:
            graph = Graph(np.empty((0, 2), np.int32), 0, weights=np.empty(0) if weights else None)
            graph.sides = np.empty(0, np.int8) if wiring_of(measure) == TWO_MODE else None
            graph.directed = isinstance(measure, Directed)
        else:
            largest = float(table.ends.max())
            size = per_link * table.links + _BYTES_PER_HUB_END * largest
            _require_memory(measure, seed, table.links, size)
            if HITS_PER_END * largest > MAX_BLOCK_ENDS:
                raise TooLargeError(f"{size_in_words(measure, table.links)} has too large a hub")
            graph = assemble_blocks(table, pool, weights, seed if shuffle else None).graph
    return graph


def _follow_shuffled_ids(graph: Graph, seed: int) -> None:
    """Move the weights and the locations from the order of the draw to that of the ids."""
    ids = np.arange(graph.n_nodes, dtype=graph.edges.dtype)
    drawn = places_in(shuffle_ids(ids, list(map(len, by_side(graph, ids))), seed), ids.dtype)
    graph.weights, graph.locations = (
        None if values is None else values[drawn] for values in (graph.weights, graph.locations)
    )


def atoms_for(method: str, atoms: int | None) -> int | None:
    """The number of atoms that `method` keeps, or None if it is exact."""
    if method not in ("exact", "size-biased"):
        raise CaronFoxError(f"method must be exact or size-biased, not {method}")
    if method == "exact" and atoms is not None:
        raise CaronFoxError("atoms is for the size-biased method; the exact one needs none")
    if method == "size-biased" and atoms is None:
        raise CaronFoxError("the size-biased method needs atoms: how many weights to draw")
    return None if atoms is None else validate.count("atoms", atoms)


def generate(
    measure: AnyMeasure,
    *,
    seed: seeds.Seed = None,
    loops: bool = False,
    weights: bool = False,
    locations: bool = False,
    shuffle: bool = True,
    method: str = "exact",
    atoms: int | None = None,
    threads: int | None = None,
) -> Graph:
    """Draw a graph from the Caron-Fox model, by default with no truncation.

    Args:
        measure: The Lévy measure of the weights, or a `TwoMode`.
        seed: Fixes the graph, on any number of threads. It is recorded in `graph.info`.
        loops: Keep loops, and the nodes that have nothing else.
        weights: Also set `graph.weights`. The edges stay the same.
        locations: Also set `graph.locations`, for `graph.until`. The edges stay the same.
        shuffle: Put the ids in random order. Otherwise they rise or fall with degree.
        method: "exact", or "size-biased" for the paper's approximation. That links the weights
            of `size_biased`, and turns the mass left into nodes of degree 1 and weight 0.
        atoms: How many size-biased weights to draw. It warns if they are too few.
        threads: How many to use; by default, one for each core.
    """
    require_wired(measure, loops=loops)
    seed, loops = seeds.resolve(seed), bool(loops)
    record = provenance(measure, seed, loops, bool(shuffle))
    if (atoms := atoms_for(method, atoms)) is None:
        graph = _exact(measure, seed, loops, weights, locations, shuffle, threads)
    else:
        thread_count(threads)
        graph = truncated_graph(require_measure(measure), atoms, seed, loops)
        graph.weights = graph.weights if weights else None
        if shuffle:
            shuffle_ids(graph.edges, [graph.n_nodes], seed)
        record |= {"method": method, "atoms": atoms}
    graph.loops = loops
    graph.info = {"generator": record}
    if locations:
        graph.locations = seeds.generator(seed, "locations").random(graph.n_nodes)
    if shuffle and (weights or locations):
        _follow_shuffled_ids(graph, seed)
    return graph
