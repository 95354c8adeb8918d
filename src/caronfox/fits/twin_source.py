"""`Source`: what twins are made from, be it a table, a graph, a fit or a shared model."""

import os
import warnings
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from caronfox._core.types import Ints, StrPath
from caronfox.errors import CaronFoxError, CaronFoxWarning
from caronfox.fits.fit import Fit, load_fit, posterior_of
from caronfox.fits.fitting import finished_fit
from caronfox.fits.shared import is_shared
from caronfox.fits.sources import is_model, load_recipe
from caronfox.graph import Graph
from caronfox.inference.misfit import misfits_of, warn_of
from caronfox.inference.posterior import Posterior
from caronfox.io.tables import graph_to_twin, read_rows, read_table
from caronfox.structure.communities import communities_of
from caronfox.twins.profile.observed import profile_of
from caronfox.twins.recipe import Recipe

if TYPE_CHECKING:
    from caronfox.twins.columns.real import RealTable

_NO_DIRECTIONS = "a two-mode graph has no directions; leave that option out"
_OF_VALUES = "day_first", "decimal"  # The reading options that hold for a node table too.


class Columns(NamedTuple):
    """What the user says of a table's columns, as in `twin`."""

    only_graph: bool = False
    node_table: Any = None
    node_key: str | None = None
    treat: Mapping[str, str] | None = None

    @property
    def given(self) -> list[str]:
        """The names of those that need a table."""
        told = {
            "node table": self.node_table,
            "node key": self.node_key,
            "treat": self.treat or None,
        }
        return [name for name, value in told.items() if value is not None]


def _graph_recipe(graph: Graph, communities: Callable[[], Ints], **fitting: Any) -> Recipe:
    """A graph's structure, and a blend that is fitted only if a twin needs its degrees."""
    two_mode = graph.sides is not None
    if two_mode and graph.directed:
        raise CaronFoxError(_NO_DIRECTIONS)

    @cache
    def posterior() -> Posterior:
        with warnings.catch_warnings(action="ignore", category=CaronFoxWarning):
            fit = finished_fit(graph, model="blend", two_mode=two_mode, **fitting)
        misfits = misfits_of(posterior_of(fit))  # The recipe says these where they matter.
        warn_of([text for text in fit.warnings if text not in misfits])
        return posterior_of(fit)

    return Recipe(
        lambda draw: posterior().pick_measure(draw),
        cache(
            lambda _: profile_of(
                graph, communities(), two_mode=two_mode, threads=fitting.get("threads")
            )
        ),
        structured=True,
        sample=graph.info.get("sample", 1.0),
        misfits=lambda: misfits_of(posterior()),
    )


def _read(source: Any, columns: Columns, reading: dict[str, Any]) -> "Graph | RealTable":
    """The source's table or, if it is a graph with no attributes, that."""
    if columns.only_graph or (isinstance(source, Graph) and not columns.given):
        return graph_to_twin(source, **reading)
    from caronfox.twins.columns.node_table import NodeTable
    from caronfox.twins.columns.real import RealTable

    table, nodes = read_table(source, **reading | {"loops": False}), None
    if columns.node_table is not None:
        rows, dialect = read_rows(columns.node_table, **{k: reading.get(k) for k in _OF_VALUES})
        nodes = NodeTable.joined(table, rows, dialect, columns.node_key)
    elif columns.node_key is not None:
        raise CaronFoxError("a node key is a column of a node table, and there is none")
    is_table = table.dialect or table.schema.named or len(table.schema.names) > 2
    if is_table or columns.given or table.node_rows is not None:
        return RealTable(table, nodes, columns.treat)
    return table.graph


def is_fitted(source: Any) -> bool:
    """Whether `source` is a fit, a saved one or a shared model, and so takes no reading option."""
    return isinstance(source, Fit) or (isinstance(source, str | os.PathLike) and is_model(source))


class Source(NamedTuple):
    """A recipe, with the real graph and its communities unless it is shared, and any table."""

    recipe: Recipe
    graph: Graph | None = None
    communities: Callable[[], Ints | None] = lambda: None
    table: "RealTable | None" = None

    @classmethod
    def of_graph(cls, graph: Graph, seed: int, **running: Any) -> "Source":
        """A graph as it is."""
        communities = cache(lambda: communities_of(graph, seed, running.get("threads")))
        return cls(_graph_recipe(graph, communities, seed=seed, **running), graph, communities)

    @classmethod
    def of_table(cls, real: "RealTable", seed: int, **running: Any) -> "Source":
        """A table, whose graph is wired to communities that its columns may split."""
        from caronfox.twins.columns.placing.traits import refined

        graph = real.table.graph
        communities = cache(lambda: communities_of(graph, seed, running.get("threads")))
        recipe = _graph_recipe(
            graph, lambda: refined(real, communities(), seed), seed=seed, **running
        )
        return cls(recipe, graph, communities, real)

    @classmethod
    def of_model(cls, model: Fit | StrPath) -> "Source":
        """A fit, a saved one, or a shared model."""
        if not isinstance(model, Fit) and is_shared(model):
            return cls(load_recipe(model))
        posterior = posterior_of(model if isinstance(model, Fit) else load_fit(model))
        return cls(Recipe.of(posterior), posterior.graph, lambda: posterior.communities)

    @classmethod
    def of(
        cls, source: Any, columns: Columns, reading: dict[str, Any], seed: int, **running: Any
    ) -> "Source":
        """Whatever `twin` is given. `reading` holds only the options that the user has set."""
        if is_fitted(source):
            if given := [*reading, *columns.given]:
                raise CaronFoxError(
                    f"a fit has its graph already, with its directions or sides and no columns, "
                    f"so {given[0]} does not apply; to change them, give the graph"
                )
            return cls.of_model(source)
        if columns.only_graph and columns.given:
            raise CaronFoxError(f"a twin of only the graph takes no {columns.given[0]}")
        if reading.get("directed") and (reading.get("two_mode") or reading.get("bipartite")):
            raise CaronFoxError(_NO_DIRECTIONS)
        found = _read(source, columns, reading)
        if isinstance(found, Graph):
            return cls.of_graph(found, seed, **running)
        return cls.of_table(found, seed, **running)
