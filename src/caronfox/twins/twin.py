"""`Twin`: from a recipe and a wish to a way of growing, and through its plan to a sink."""

import warnings
import zlib
from functools import cached_property
from typing import Any

import numpy as np

from caronfox._core import memory, seeds
from caronfox._core.progress import progress_bar
from caronfox._core.types import StrPath
from caronfox._core.words import plural
from caronfox._core.workers import Workers, workers
from caronfox._version import __version__
from caronfox.errors import CaronFoxWarning
from caronfox.graph import Graph
from caronfox.io.shards.manifest import Manifest
from caronfox.models.records import as_record
from caronfox.models.two_mode import side_scales
from caronfox.models.wiring import AnyMeasure
from caronfox.streaming.generate import stream
from caronfox.streaming.workspace import Workspace
from caronfox.twins.growth.choice import to_size
from caronfox.twins.growth.copies import Copies
from caronfox.twins.growth.modelled_copies import Degrees, ModelledCopies
from caronfox.twins.growth.plan import Dress, Growth, Plan, Setting, copy_seed
from caronfox.twins.growth.scale import Scale
from caronfox.twins.profile.profile import Profile
from caronfox.twins.recipe import Recipe
from caronfox.twins.sinks.memory import assemble
from caronfox.twins.sinks.shards import require_disk, write_shards
from caronfox.twins.wiring.resizing import by_standing, resized
from caronfox.twins.wiring.uniform import uniform
from caronfox.twins.wish import Wish

_EDGE_BYTES, _NODE_BYTES = 20, 40  # Of a twin in memory, while its parts are put together.
_COPY_BYTES = 256  # What each copy takes in the plan, however small it is.
_SIZE_TOLERANCE = 0.01  # A twin that is further than this from the edges that are due is warned of.


class Twin:
    """One twin, which can be made in memory or written to shards."""

    def __init__(self, recipe: Recipe, wish: Wish, *, seed: int, shuffle: bool) -> None:
        self._recipe, self._wish, self.seed, self._shuffle = recipe, wish, seed, bool(shuffle)
        self.structured = recipe.is_structured(wish)
        # With no size, the fit of a p-sample stands for the whole graph.
        unsized = not wish.is_growth and wish.copies is None and wish.degrees != "observed"
        self._is_population = wish.is_population or (unsized and recipe.sample < 1)

    @cached_property
    def _modelled(self) -> AnyMeasure | None:
        """The measure whose draws take the place of the graph's own degrees, at its own size."""
        if self._wish.degrees != "model" or self._is_population:
            return None
        return self._recipe.used_measure(self.seed).scaled(self._recipe.sample)

    @cached_property
    def profile(self) -> Profile:
        """The profile that is grown."""
        profile = self._recipe.profile(self.structured)
        if not self.structured and not self._is_population:
            profile = uniform(profile, self.seed)
        if self._modelled and self._wish.copies is None:
            degrees = Degrees(self._modelled, profile.n_edges).draw(copy_seed(self.seed, 0))
            rng = seeds.generator(self.seed, "modelled degrees")
            profile = resized(rng, profile, *by_standing(rng, profile, degrees))
        return profile

    def _to_population(self) -> Growth:
        wish, recipe, observed = self._wish, self._recipe, self._wish.degrees == "observed"
        # With observed degrees, the measure's own hubs and size play no part in the twin.
        drawn = recipe.measure(None) if observed else recipe.used_measure(self.seed)
        measure = wish.sized(drawn, recipe.sample)
        scales = [side / recipe.sample for side in side_scales(wish.scale)] if observed else None
        return Scale.of(self.profile, measure, scales)

    @cached_property
    def growth(self) -> Growth:
        """The way in which it is grown."""
        wish = self._wish
        if self._is_population:
            return self._to_population()
        if wish.copies is None:
            times = (wish.times or 1) if wish.edges is None else wish.edges / self.profile.n_arcs
        else:
            times = wish.copies
        # Shards are no way round this limit.
        memory.require(
            _COPY_BYTES * times, f"planning {times:.3g} copies", "ask for a smaller twin"
        )
        if wish.copies is None:
            nodes = None if wish.nodes is None else round(wish.nodes)
            return to_size(self.profile, float(times), nodes)
        return (
            ModelledCopies(int(times), self._modelled) if self._modelled else Copies(float(times))
        )

    def record(self) -> dict[str, Any]:
        """JSON values that tell this twin from any other."""
        nodes = self.profile.nodes
        counts = np.concatenate([nodes.degree, nodes.kind, self.profile.table.edges], dtype="<i8")
        record = as_record(self._modelled) if self._modelled else {"model": "observed degrees"}
        record |= self.growth.record() | {"structure": self.structured, "shuffle": self._shuffle}
        record |= {"profile_crc32": zlib.crc32(counts.data)}
        return record | {"seed": self.seed, "loops": False, "version": __version__}

    def plan(self, pool: Workers, dress: Dress | None = None) -> Plan:
        """Its parts."""
        return self.growth.plan(self.profile, Setting(self.seed, self._shuffle, pool, dress))

    def size(self) -> tuple[float, float]:
        """At most about how many nodes it has, and how many edges or arcs are due."""
        times = self.growth.times
        return self._wish.nodes or times * self.profile.n_nodes, times * self.profile.n_arcs

    def at_most(self, edges: float) -> "Twin":
        """This twin or, to stand for one with more `edges`, a smaller one that is grown alike."""
        times = max(1, int(edges / self.profile.n_arcs))
        if self._is_population or self.growth.times <= times:
            return self
        size = {"times" if self._wish.copies is None else "copies": times}
        wish = Wish(**size, degrees=self._wish.degrees, structure=self.structured)
        return Twin(self._recipe, wish, seed=self.seed, shuffle=self._shuffle)

    def warn_of_size(self, edges: int) -> None:
        """Warn if a twin with this many edges is far from the size that is due."""
        _, due = self.size()
        if self.growth.is_exact and abs(edges - due) > max(1, _SIZE_TOLERANCE * due):
            text = (
                f"the twin has {plural(edges, 'edge')} where {due:,.0f} are due: with these "
                "degrees, the wiring came no nearer in a simple graph as connected as the original"
            )
            warnings.warn(text, CaronFoxWarning, stacklevel=4)

    def graph(
        self, *, threads: int | None = None, scheduler: Any = None, progress: bool = False
    ) -> Graph:
        """The twin in memory."""
        nodes, edges = self.size()
        memory.require(
            _EDGE_BYTES * edges + _NODE_BYTES * nodes,
            f"a twin of {edges:.3g} edges",
            "ask for a smaller one, or write it to a folder of shards, which takes little memory",
        )
        with workers(threads, scheduler) as pool, progress_bar(progress) as report:
            graph = assemble(self.plan(pool), pool, report, communities=self.structured)
        graph.info = {"generator": self.record()}
        self.warn_of_size(graph.n_edges)
        return graph

    def shards(self, out: StrPath, **options: Any) -> dict[str, Any]:
        """The same twin as a folder of shards. `options` are those of `stream`."""

        def write(workspace: Workspace, pool: Workers, *rest: Any) -> Manifest:
            require_disk(workspace, *self.size())
            return write_shards(self.plan(pool), workspace, pool, *rest)

        manifest = stream(out, self.record(), write, **options)
        self.warn_of_size(manifest["edges"])
        return manifest
