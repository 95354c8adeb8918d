"""`Fit`: a posterior, and what can be done with it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from caronfox._core import seeds
from caronfox._core.types import Floats, StrPath
from caronfox._core.words import nodes_and_edges
from caronfox.errors import CaronFoxError
from caronfox.graph import Graph, label_columns
from caronfox.inference.misfit import misfits_of, warn_of
from caronfox.inference.posterior import Posterior
from caronfox.models.model import Model
from caronfox.models.prior_words import priors_by_name
from caronfox.models.wiring import AnyMeasure

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from caronfox.prediction.forecast import Forecast
    from caronfox.prediction.null_test import NullTest


class Fit:
    """The posterior of a model given a graph. Get one from `fit` or `load_fit`."""

    def __init__(self, posterior: Posterior) -> None:
        self._posterior = posterior

    @property
    def graph(self) -> Graph:
        """The graph that was fitted."""
        return self._posterior.graph

    @property
    def model(self) -> Model:
        """The model, with its family and a blend's components as chosen."""
        return self._posterior.model

    @property
    def draws(self) -> dict[str, Floats]:
        """By name, the (chains, draws) of the parameters, `w_star` and all that is monitored."""
        return self._posterior.draws

    @property
    def converged(self) -> bool:
        """Whether all that is monitored has R-hat ≤ 1.01 and bulk ESS ≥ 400.

        Overlapping communities have chains of their own, whose R-hats are in `summary`.
        """
        return self._posterior.converged

    @property
    def warnings(self) -> list[str]:
        """What was said about the fit when it was made."""
        return self._posterior.warnings

    @property
    def settings(self) -> dict[str, Any]:
        """How it was made: `seed`, `method`, `chains`, `draws`, `sample` and more."""
        return self._posterior.settings

    @property
    def priors(self) -> dict[str, str]:
        """Each free parameter's prior as it was understood, in words, the defaults among them."""
        return priors_by_name(self._posterior.space)

    @property
    def choice(self) -> dict[str, dict[str, float | None]] | None:
        """How "mgg", "gg" and any "blend" fared, if the evidence chose the model.

        Each has its `log_bayes_factor` against the model that was taken, and the `ks` of its mode.
        """
        return self._posterior.choice

    @property
    def log_evidence(self) -> float:
        """An estimate of log p(graph | model), to compare with other fits of the same graph.

        It errs low, depends on the priors' widths, and leaves out directions: see docs/bayes.md.
        """
        from caronfox.inference.evidence import log_evidence

        return log_evidence(self._posterior)

    def summary(self) -> "pd.DataFrame":
        """For each of `draws`: median, q025, q975, mean, sd, rhat, ess_bulk and ess_tail."""
        import pandas as pd

        return pd.DataFrame.from_dict(self._posterior.table, orient="index")

    def nearness(self) -> dict[str, Any] | None:
        """How near a typical draw is to the graph, worked out from expected counts.

        It has `ks`, and for `nodes`, `edges` and `max_degree` the `real` value and, under `twin`,
        the draw's. Directions are left out. It is None if the draws' size is beyond a float.
        """
        found = self._posterior.nearness
        return found.record() if found else None

    def sociability(self) -> "pd.DataFrame":
        """For each node: its label, its degree, and its weight's posterior mean and sd."""
        import pandas as pd

        weights = self._posterior.weights
        known = label_columns(self.graph) | {"degree": self.graph.degrees}
        if self.graph.directed:
            known |= {"in_degree": self.graph.in_degrees, "out_degree": self.graph.out_degrees}
        return pd.DataFrame(known | {"mean": weights.mean, "sd": weights.sd})

    def weight_draws(self) -> "pd.DataFrame":
        """Every draw of the tracked nodes' weights: a row to a draw, a column to a label."""
        import pandas as pd

        weights = self._posterior.weights
        chains, draws, _ = weights.draws.shape
        index = pd.MultiIndex.from_product([range(chains), range(draws)], names=["chain", "draw"])
        labels = self.graph.labels[weights.tracked]
        return pd.DataFrame(weights.draws.reshape(chains * draws, -1), index, labels)

    def measure(self) -> AnyMeasure:
        """A point estimate: the draw nearest to the middle of the posterior.

        Parameters trade off along a curved ridge, so their separate medians can lie off it.
        """
        warn_of(misfits_of(self._posterior))
        return self._posterior.central_measure()

    def draw_measure(self, *, seed: seeds.Seed = None) -> AnyMeasure:
        """The measure at one posterior draw, picked at random."""
        warn_of(misfits_of(self._posterior))
        return self._posterior.pick_measure(seeds.resolve(seed))

    def communities(self) -> "pd.DataFrame":
        """For each node of a fit with structure: its label, and its community, from 0."""
        import pandas as pd

        if self._posterior.communities is None:
            raise CaronFoxError("this fit has no communities; fit with structure=True")
        return pd.DataFrame(label_columns(self.graph) | {"community": self._posterior.communities})

    def memberships(self) -> "pd.DataFrame":
        """For each node of a fit with overlapping communities: its shares, which add up to 1.

        The columns are its label, its main `community`, the posterior means `share_0`, `share_1`
        and so on, from the largest community down, and their sds `sd_0`, `sd_1` and so on. Unless
        their number was given, those that hold most of no node are summed in `share_other`.
        """
        from caronfox.fits.overlapping import membership_table

        return membership_table(self._posterior)

    def generate(
        self,
        *,
        scale: Any = None,
        nodes: float | None = None,
        edges: float | None = None,
        times: float | None = None,
        copies: int | None = None,
        degrees: str | None = None,
        structure: bool | None = None,
        seed: seeds.Seed = None,
        **options: Any,
    ) -> Graph:
        """A graph like the fitted one, from the measure that `draw_measure` picks for `seed`.

        Args:
            scale: Multiply η by this. Edges grow as its square. Two modes may have one each.
            nodes: In place of `scale`, the expected number of nodes. With `times` or `edges`, the
                number that the grown graph has.
            edges: In place of `scale`, the expected number of edges. With observed degrees or
                `nodes`, the number to grow the graph to.
            times: In place of `scale`, the fitted graph at this many times its edges, grown as in
                `twin`. With structure and no other size, it is 1.
            copies: In place of `scale`, this many linked copies, each with today's degrees.
            degrees: "observed", or "model" for draws of the measure. By default, the first under
                `times` and `copies`, and the second under `scale`.
            structure: Whether to have communities, triangles and mixing. By default, if the fit
                has them.
            seed: Fixes the graph.
            **options: Those of `caronfox.generate`. With observed degrees, `copies` or structure,
                only `shuffle` and `threads` apply.
        """
        from caronfox.fits.generating import graph_from
        from caronfox.twins.recipe import Recipe
        from caronfox.twins.wish import Wish

        size = {"scale": scale, "nodes": nodes, "edges": edges, "times": times, "copies": copies}
        wish = Wish(**size, degrees=degrees, structure=structure)
        return graph_from(Recipe.of(self._posterior), wish, seed=seeds.resolve(seed), **options)

    def redraw(self, *, seed: seeds.Seed = None, weights: bool = False) -> Graph:
        """The same nodes and labels, with new links: a null model of weights and communities.

        All the weights are drawn jointly from the posterior, and the links from them, on the
        condition that every node has an edge. Hubs stay hubs, and degrees vary by chance.
        Only a fit with `overlapping` has communities here.

        Args:
            seed: Fixes the graph.
            weights: Also set `graph.weights` to that draw. The edges stay the same.
        """
        from caronfox.prediction.redraw import Redraws

        warn_of(misfits_of(self._posterior))
        return Redraws(self._posterior).draw(seeds.resolve(seed), weights=weights)

    def test(
        self,
        statistic: Callable[[Graph], float],
        *,
        graphs: int = 200,
        alternative: str = "two-sided",
        seed: seeds.Seed = None,
        threads: int | None = None,
        progress: bool = False,
    ) -> "NullTest":
        """Set a statistic of the fitted graph against its values on graphs that `redraw` gives.

        The result has `observed`, `draws` and `p_value`, and `plots.null` draws it.

        Args:
            statistic: A function from a `Graph` to a number, or to a list or dict of them.
                Several threads call it at once.
            graphs: How many to draw. No two-sided p-value is under 2 / (graphs + 1).
            alternative: "greater" or "less", if only such an observed value counts as unusual.
            seed: Fixes the result, on any number of threads.
            threads: How many to use; by default, one for each core.
            progress: Show a progress bar.
        """
        from caronfox.prediction.null_test import null_test

        warn_of(misfits_of(self._posterior))
        return null_test(
            self._posterior,
            statistic,
            graphs=graphs,
            alternative=alternative,
            seed=seeds.resolve(seed),
            threads=threads,
            progress=progress,
        )

    def grow(
        self,
        *,
        scale: Any,
        seed: seeds.Seed = None,
        weights: bool = False,
        threads: int | None = None,
    ) -> Graph:
        """The fitted graph within a larger random sample: a graph such as `forecast` counts.

        Its nodes and edges come first, in their order. Newcomers' labels are the integers after
        the largest or, if the labels are text, "new-1", "new-2" and so on.

        Args:
            scale: Multiply η by this. Edges grow as its square. Two modes may have one each.
                For a fit to a p-sample, 1 is the whole graph.
            seed: Fixes the graph, on any number of threads.
            weights: Also set `graph.weights`. The edges stay the same.
            threads: How many to use; by default, one for each core.
        """
        from caronfox.prediction.grow import grow

        warn_of(misfits_of(self._posterior))
        return grow(self._posterior, scale, seeds.resolve(seed), weights=weights, threads=threads)

    def share(self, path: StrPath) -> str:
        """Write a JSON model from which others can draw twins, and return a line on what it holds.

        It has no label, edge or column, and its hubs are pooled. It is no formal guarantee of
        privacy: see docs/sharing.md.
        """
        from caronfox.fits.shared import save_shared

        warn_of(misfits_of(self._posterior))
        return save_shared(self._posterior, path)

    def forecast(
        self,
        *,
        scale: Any = None,
        sampled: float | None = None,
        nodes: float | None = None,
        edges: float | None = None,
        fresh: bool = False,
    ) -> "Forecast":
        """The nodes, edges, mean degree and degree distribution at another size, however large.

        It is of a random sample of that size from the same population, not of a later time. The
        forecast graph contains the fitted one, unless it is smaller or `fresh` is set. The 95%
        intervals cover the parameters and the chance in one graph, but not a wrong model.

        Args:
            scale: Multiply η by this. Edges grow as its square. Two modes may have one each.
            sampled: The fitted graph is a p-sample with this p; forecast the whole.
            nodes: Forecast the graph when it has this many nodes.
            edges: Forecast the graph when it has this many edges.
            fresh: Forecast a new graph, such as `generate` draws.
        """
        from caronfox.prediction.forecast import forecast, wanted_size

        warn_of(misfits_of(self._posterior))
        return forecast(self._posterior, *wanted_size(scale, sampled, nodes, edges), fresh)

    def edge_probability(self, u: Any, v: Any) -> Any:
        """The chance of an edge in a graph that `redraw` gives, for two labels or arrays of them.

        Every node has an edge there, so the chances add up to about the number of edges. Arrays
        broadcast. For u = v it is the chance of a loop, or 0 if loops are not part of the data.
        In a two-mode fit it is 0 for two nodes of one side, and a label that both sides have is of
        side 0 as u, and of side 1 as v. In a directed fit it is the chance of an arc from u to v.
        """
        from caronfox.prediction.links import edge_probability

        warn_of(misfits_of(self._posterior))
        return edge_probability(self._posterior, u, v)

    def likely_links(
        self, *, top: int = 10, nodes: Any = None, threads: int | None = None
    ) -> "pd.DataFrame":
        """Each node's likeliest missing edges: its label, `partner`, `probability` and `rank`.

        The probability is `edge_probability`. Without overlapping communities, every node's
        likeliest partners are just the hubs.

        Args:
            top: How many for each node.
            nodes: The labels of the only nodes to list them for.
            threads: How many to use; by default, one for each core.
        """
        from caronfox.prediction.likely import likely_links

        warn_of(misfits_of(self._posterior))
        return likely_links(self._posterior, top, nodes, threads)

    def save(self, path: StrPath) -> None:
        """Write one netCDF file, which `load_fit` and ArviZ open."""
        from caronfox.fits.saved import save_posterior

        save_posterior(self._posterior, path)

    def to_datatree(self) -> "xr.DataTree":
        """The contents of the saved file."""
        from caronfox.fits.saved import as_datatree

        return as_datatree(self._posterior)

    def to_arviz(
        self,
        *,
        posterior_predictive: int = 0,
        prior_predictive: int = 0,
        seed: seeds.Seed = None,
        threads: int | None = None,
    ) -> Any:
        """The fit as the installed ArviZ takes it: `InferenceData` in 0.x, a `DataTree` in 1.x.

        Args:
            posterior_predictive: Add the degrees of this many graphs from the posterior, for
                ArviZ's predictive plots. True stands for 200.
            prior_predictive: The same from the prior, with the draws of its parameters.
            seed: Fixes those graphs. By default it is the fit's own.
            threads: How many to use; by default, one for each core.
        """
        from caronfox.fits.arviz import to_arviz

        return to_arviz(self._posterior, posterior_predictive, prior_predictive, seed, threads)

    def _repr_html_(self) -> str:
        from caronfox.fits.display.html import render

        return render("caronfox.fits.display", "notebook.html", self._posterior)

    def __repr__(self) -> str:
        state = "converged" if self.converged else "not converged"
        if self._posterior.overlap and not self._posterior.overlap.mixed:
            state += ", with communities that have not mixed"
        size = nodes_and_edges(self.graph.n_nodes, self.graph.n_edges, self.graph.directed)
        return f"<Fit of {self.model.name} to {size}, {state}>"


def posterior_of(fit: Fit) -> Posterior:
    """The data behind a fit. It is no method, so that it is no public name."""
    return fit._posterior  # noqa: SLF001


def load_fit(path: StrPath) -> Fit:
    """Open a fit that `Fit.save` or `caronfox fit --out` wrote, with any earlier release."""
    from caronfox.fits.saved import load_posterior

    return Fit(load_posterior(path))
