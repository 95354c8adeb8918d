"""From a fit or a shared model, and the size that a user asks for, to a twin."""

import math
import warnings
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from caronfox._core import memory, seeds, validate
from caronfox._core.progress import progress_bar
from caronfox._core.types import Ints, StrPath
from caronfox._core.words import plural
from caronfox._core.workers import Workers, workers
from caronfox._version import __version__
from caronfox.errors import CaronFoxError, CaronFoxWarning
from caronfox.graph import Graph, skeleton
from caronfox.inference.posterior import Posterior
from caronfox.io.shards.manifest import Manifest
from caronfox.models import wiring
from caronfox.models.expectations import expect, resize
from caronfox.models.records import as_record
from caronfox.models.two_mode import side_scales
from caronfox.models.typical import warn_if_size_varies
from caronfox.models.wiring import AnyMeasure
from caronfox.prediction.predictive import Twins
from caronfox.sampling.generate import generate
from caronfox.streaming.generate import stream
from caronfox.streaming.workspace import Workspace
from caronfox.structure.communities import communities_of
from caronfox.twins.profile.observed import profile_of
from caronfox.twins.profile.profile import Profile
from caronfox.twins.shards import require_disk, write_copies
from caronfox.twins.wiring.anchoring import anchored
from caronfox.twins.wiring.assemble import assemble
from caronfox.twins.wiring.copies import Copies
from caronfox.twins.wiring.resizing import evenly, resampled, resized
from caronfox.twins.wiring.scaling import scaled
from caronfox.twins.wiring.uniform import uniform

_EDGE_BYTES, _NODE_BYTES = 20, 40  # Of a twin in memory, while its copies are put together.
_COPY_BYTES = 64  # What each copy takes in the plan, however small it is.
_SIZE_TOLERANCE = 0.01  # A twin that is further than this from the edges that are due is warned of.


@dataclass(frozen=True)
class Recipe:
    """All that twins are drawn from.

    Attributes:
        measure: Gives the posterior draw that a seed picks, or for None the central one.
        profile: Gives the graph's profile: with its structure, or else at least its degrees.
        structured: Whether twins have structure unless they are asked not to.
        sample: The p with which the graph was sampled. The measures are for the whole.
    """

    measure: Callable[[int | None], AnyMeasure]
    profile: Callable[[bool], Profile]
    structured: bool
    sample: float = 1.0

    @classmethod
    def of(cls, posterior: Posterior) -> "Recipe":
        """The recipe of a fit."""
        graph, known = posterior.graph, posterior.communities

        @cache
        def profile(structure: bool) -> Profile:
            if not structure:
                return profile_of(graph, None, two_mode=posterior.two_mode)
            found = communities_of(graph, posterior.settings["seed"]) if known is None else known
            return profile_of(graph, found, two_mode=posterior.two_mode)

        return cls(posterior.pick_measure, profile, known is not None, posterior.sample)

    @classmethod
    def of_measure(cls, measure: AnyMeasure, seed: int) -> "Recipe":
        """The recipe of a measure, for which one of its graphs stands as the observed one."""

        def profile(structure: bool) -> Profile:
            if structure:
                raise CaronFoxError("structure is learnt from a graph; give --from a fit")
            return profile_of(generate(measure, seed=seed), None, two_mode=True)

        return cls(lambda _: measure, profile, structured=False)


@dataclass(frozen=True, kw_only=True)
class Wish:
    """The twin that is asked for. `Fit.generate` describes the fields."""

    times: float | None = None
    scale: Any = None
    nodes: float | None = None
    edges: float | None = None
    degrees: str | None = None
    structure: bool | None = None

    def __post_init__(self) -> None:
        sizes = "scale", "nodes", "edges", "times"
        if len(given := [name for name in sizes if getattr(self, name) is not None]) > 1:
            raise CaronFoxError("give only one of scale, nodes and edges, or else times")
        if self.times is not None:
            validate.positive("times", self.times)
        if self.degrees not in (None, "observed", "model"):
            raise CaronFoxError(f"degrees must be observed or model, not {self.degrees}")
        if self.degrees == "observed" and given in (["nodes"], ["edges"]):
            raise CaronFoxError(
                f"with {given[0]}, degrees come from the model; "
                "for the observed degrees, ask for times or a scale"
            )

    @property
    def is_population(self) -> bool:
        """Whether the size is that of a population, as a change of η gives it."""
        return any(size is not None for size in (self.scale, self.nodes, self.edges))

    def is_wired(self, recipe: Recipe) -> bool:
        """Whether the twin is wired to a profile, and not just drawn from the measure."""
        structured = recipe.structured if self.structure is None else self.structure
        return structured or self.times is not None or self.degrees == "observed"

    def sized(self, measure: AnyMeasure, *, loops: bool = False) -> AnyMeasure:
        """The measure at the population that is asked for."""
        if self.nodes is not None or self.edges is not None:
            measure = resize(measure, nodes=self.nodes, edges=self.edges, loops=loops)
            warn_if_size_varies(measure)
        return measure if self.scale is None else wiring.scaled(measure, self.scale)


def refuse_exact_options(**options: Any) -> None:
    """Refuse those options of the exact generator that are set."""
    if given := [name for name, value in options.items() if value and value != "exact"]:
        raise CaronFoxError(
            f"{given[0]} is for graphs that are drawn from the measure alone, "
            "and cannot go with times or with structure"
        )


def _degrees(graph: Graph) -> list[Ints]:
    """The rising degrees of each side."""
    degrees = skeleton(graph).degrees.astype(np.int64)
    sides = [degrees] if graph.sides is None else [degrees[graph.sides == s] for s in (0, 1)]
    return list(map(np.sort, sides))


def _draw_degrees(twins: Twins, measure: AnyMeasure, factor: float, seed: int) -> list[Ints]:
    """The degrees of one draw, for `factor` times its nodes."""
    graph, rng = twins.draw(measure, seed), seeds.generator(seed, "degrees")
    if graph is None:
        raise CaronFoxError(
            "some of this model's graphs are far too large; take the observed degrees instead"
        )
    return [own[evenly(rng, len(own), round(factor * len(own)))] for own in _degrees(graph)]


class Twin:
    """One wired twin, which can be drawn in memory or written to shards."""

    def __init__(self, recipe: Recipe, wish: Wish, *, seed: int, shuffle: bool) -> None:
        self._recipe, self._seed, self._shuffle = recipe, seed, bool(shuffle)
        self.structured = bool(recipe.structured if wish.structure is None else wish.structure)
        self._times: float | None = float(wish.times or 1)
        self._measure: AnyMeasure | None = None
        self._scales: list[float] | None = None  # Of each side, if the observed degrees grow.
        # With no size, the fit of a p-sample stands for the whole graph.
        unsized = wish.times is None and wish.degrees != "observed"
        if wish.is_population or (unsized and recipe.sample < 1):
            draw = None if wish.degrees == "observed" else seed
            self._times, self._measure = None, wish.sized(recipe.measure(draw))
            if wish.degrees == "observed":
                self._scales = [own / recipe.sample for own in side_scales(wish.scale)]
        elif wish.degrees == "model":
            self._measure = recipe.measure(seed).scaled(recipe.sample)

    @cached_property
    def _profile(self) -> Profile:
        return self._recipe.profile(self.structured)

    def _record(self) -> dict[str, Any]:
        """What tells this twin from any other."""
        nodes = self._profile.nodes
        counts = np.concatenate([nodes.degree, nodes.kind, self._profile.table.edges], dtype="<i8")
        record = as_record(self._measure) if self._measure else {"model": "observed degrees"}
        record |= {"times": self._times, "structure": self.structured, "shuffle": self._shuffle}
        record |= {"scales": self._scales} if self._scales else {}
        record |= {"profile_crc32": zlib.crc32(counts.data)}
        return record | {"seed": self._seed, "loops": False, "version": __version__}

    def _population(self, threads: int) -> Profile:
        assert self._measure
        profile, edges = self._profile, expect(self._measure, max_degree=1).edges
        if self._scales:
            edges = max(edges, math.prod(self._scales) * profile.n_edges)
        memory.require(
            Copies.BYTES_AN_EDGE * edges,
            f"a structured twin of {edges:.3g} edges, which scale wires in one piece,",
            "lower the scale, leave out the structure, or ask for times, which streams",
        )
        graph = generate(self._measure, seed=self._seed, threads=threads)
        if not graph.n_edges:
            raise CaronFoxError("this draw has no edge; raise the scale")
        degrees = _degrees(graph)
        if self._scales:
            observed = [profile.nodes.degree[nodes] for nodes in profile.sides()]
            rng = seeds.generator(self._seed, "anchoring")
            degrees = anchored(rng, observed, degrees, self._scales[: len(observed)])
        return scaled(profile, degrees, self._seed)

    def _copies(self, pool: Workers) -> Copies:
        copies = partial(Copies, seed=self._seed, shuffle=self._shuffle, pool=pool)
        if self._times is None:
            return copies(self._population(pool.count), 1, None, slack=0.0)
        count = max(1, math.floor(self._times))
        profile, factor = self._profile, self._times / count
        if not self.structured:
            profile = uniform(profile, self._seed)
        if self._measure:
            twins = Twins.near(profile.n_edges, loops=False)
            return copies(profile, count, partial(_draw_degrees, twins, self._measure, factor))
        if factor != 1:
            rng = seeds.generator(self._seed, "resampling")
            profile = resized(rng, profile, *resampled(rng, profile, factor))
        return copies(profile, count, None)

    def _size(self) -> tuple[float, float]:
        """The nodes and edges that are due under `times`. A scale is checked where it is drawn."""
        times = self._times or 1
        # First, as shards are no way round it.
        memory.require(_COPY_BYTES * times, f"planning {times:.3g} copies", "lower times")
        return times * self._profile.n_nodes, times * self._profile.n_edges

    def _warn_of_size(self, edges: int) -> None:
        profile = self._profile
        arcs = profile.nodes.arcs
        due = (self._times or 0) * ((arcs @ [1, 0, 1]).sum() if arcs.size else profile.n_edges)
        if not self._measure and abs(edges - due) > max(1, _SIZE_TOLERANCE * due):
            text = (
                f"the twin has {plural(edges, 'edge')} where {due:,.0f} are due: with these "
                "degrees, the wiring came no nearer in a simple graph as connected as the original"
            )
            warnings.warn(text, CaronFoxWarning, stacklevel=4)

    def graph(
        self, *, threads: int | None = None, scheduler: Any = None, progress: bool = False
    ) -> Graph:
        """The twin in memory."""
        nodes, edges = self._size()
        memory.require(
            _EDGE_BYTES * edges * (1 + self._profile.directed) + _NODE_BYTES * nodes,
            f"a twin of {edges:.3g} edges",
            "lower times, or write it to a folder of shards, which takes little memory",
        )
        with workers(threads, scheduler) as pool, progress_bar(progress) as report:
            graph = assemble(self._copies(pool), pool, report, communities=self.structured)
        graph.info = {"generator": self._record()}
        self._warn_of_size(graph.n_edges)
        return graph

    def shards(self, out: StrPath, **options: Any) -> dict[str, Any]:
        """The same twin as a folder of shards. `options` are those of `stream`."""

        def write(workspace: Workspace, pool: Workers, *rest: Any) -> Manifest:
            require_disk(workspace, *self._size())
            return write_copies(self._copies(pool), workspace, pool, *rest)

        manifest = stream(out, self._record(), write, **options)
        self._warn_of_size(manifest["edges"])
        return manifest
