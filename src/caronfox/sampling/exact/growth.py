"""The edges that a graph gains when its measure grows, given the weights of its nodes.

Growth adds an independent measure of *new* atoms. They link to each other and to the *old* ones,
which gain no link among themselves. Old and new are sides of one `Plan`, so the generator does it.

The old atoms are the graph's nodes, of mass S, and those that had no link, of mass M. Given S,
the latter follow the measure, weighted by the chance exp(−(S + M)²) of no further link. For any u,
that is the measure tilted by e^(−uw), accepted with the probability exp(−(S + M − u/2)²).
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Floats, Ints
from caronfox._core.workers import Workers
from caronfox.errors import CaronFoxError
from caronfox.graph import index_type
from caronfox.measures.terms import Terms
from caronfox.models.directed import Part
from caronfox.models.wiring import ONE_MODE
from caronfox.sampling.exact.assemble import assemble_blocks
from caronfox.sampling.exact.blocks import LinkTable, link_table
from caronfox.sampling.exact.plan import Admit, Side, plan_sides

_MOST_ATTEMPTS = 1000  # A measure that suits the graph needs one or two.
_LOG_TILTS = 100.0  # u is looked for within e^±this.


class Mode(NamedTuple):
    """One of a model's measures, and what it gains, as a multiple of itself."""

    terms: Terms
    gain: float


class Kind(NamedTuple):
    """A side of a bipartite graph, a role of a directed one, or else all the atoms."""

    mode: int
    part: Callable[[Terms], Part]
    """From its mode's measure, or any tilt or multiple of that, to its own atoms."""
    nodes: Ints
    """Those of the graph."""


class Growth(NamedTuple):
    """What is added to a graph of n nodes. Newcomers are numbered from n on."""

    edges: Ints
    kinds: Ints
    """Each newcomer's."""
    weights: Floats | None


def _tilt(terms: Terms, seen_mass: float) -> float:
    """The u at which S + E M = u/2, so that most draws are accepted."""
    from scipy.optimize import brentq

    log_seen = math.log(seen_mass) if seen_mass else -math.inf  # Lone pairs' weights can underflow.

    def excess(log_u: float) -> float:
        log_unseen = float(terms.log_kappa(1, math.exp(log_u)))
        return float(np.logaddexp(log_seen, log_unseen)) - log_u + math.log(2)

    return math.exp(brentq(excess, -_LOG_TILTS, _LOG_TILTS))


def _places(side: Side, weights: Floats) -> Ints:
    """Where in the falling `side.known` each of these weights is. Equal ones get a place each."""
    order = np.argsort(-weights, kind="stable")
    first, steps = np.searchsorted(-side.known, -weights[order]), np.arange(len(order))
    places = np.empty_like(order)
    places[order] = np.maximum.accumulate(first - steps) + steps
    return places


class Grower:
    """Grows a graph whose nodes have these `weights`.

    `affinity` and `ties` are as in a `Plan`, between the `kinds`.
    """

    def __init__(
        self,
        modes: Sequence[Mode],
        kinds: Sequence[Kind],
        weights: Floats,
        affinity: Floats,
        ties: Floats | None,
    ) -> None:
        self._kinds, self._weights = kinds, weights
        seen_masses = np.bincount([k.mode for k in kinds], [weights[k.nodes].sum() for k in kinds])
        self._tilts = np.array(list(map(_tilt, (mode.terms for mode in modes), seen_masses)))

        # The plan's sides: the old atoms of every kind, then the new ones of those that grow.
        growing = [index for index, kind in enumerate(kinds) if modes[kind.mode].gain > 0]
        self._kind_of_side = np.array([*range(len(kinds)), *growing])
        old = [mode.terms.tilted(u) for mode, u in zip(modes, self._tilts, strict=True)]
        self._parts = [kind.part(old[kind.mode]) for kind in kinds]
        for kind in (kinds[index] for index in growing):
            terms, gain = modes[kind.mode]
            self._parts.append(kind.part(terms.scaled(math.log(gain))))
        self._known = [weights[kind.nodes] for kind in kinds] + [np.empty(0)] * len(growing)

        pairs = np.ix_(self._kind_of_side, self._kind_of_side)
        self._affinity, self._ties = affinity[pairs], None if ties is None else ties[pairs]
        self._affinity[: len(kinds), : len(kinds)] = 0

    def _chance(self, table: LinkTable) -> float:
        """The probability with which to accept the table's old atoms."""
        masses = np.zeros(len(self._tilts))
        for kind, side in zip(self._kinds, table.plan.sides, strict=False):
            masses[kind.mode] += sum(table.atoms[block].mass for block in side.blocks)
        return math.exp(-float(np.square(masses - self._tilts / 2).sum()))

    def table(self, seed: int, loops: bool, admit: Admit, pool: Workers) -> LinkTable:
        """Draw the atoms, and the numbers of links between their blocks."""
        coins = seeds.generator(seed, "unseen atoms")
        for attempt in range(_MOST_ATTEMPTS):
            own_seed = seeds.child(seed, "growth", attempt)
            sides = self._parts, self._known, ONE_MODE, self._affinity, self._ties
            table = link_table(plan_sides(*sides, own_seed, admit), loops, admit, pool, keep=True)
            if table and coins.random() < self._chance(table):
                return table
        raise CaronFoxError(
            "this fit leaves the weights all but unbounded, as on a tiny or nearly complete "
            "graph, so it cannot be grown; fit it with proper priors"
        )

    def growth(self, table: LinkTable, pool: Workers, *, weights: bool) -> Growth:
        """Draw the table's edges, and tell the graph's own nodes from the newcomers."""
        added, first_node, known_linked = assemble_blocks(table, pool, weights)
        numbers = np.full(added.n_nodes, -1)  # Each node's number in the grown graph.
        for kind, side in zip(self._kinds, table.plan.sides, strict=False):
            node_at = np.full(len(side.known), -1)
            node_at[_places(side, self._weights[kind.nodes])] = kind.nodes
            for position, block in enumerate(side.blocks):
                # A block's known atoms are its first, and so are those of them that are nodes.
                nodes = node_at[position :: len(side.blocks)][known_linked[block]]
                numbers[first_node[block] : first_node[block] + len(nodes)] = nodes
        new = numbers < 0
        numbers[new] = len(self._weights) + np.arange(np.count_nonzero(new))
        kinds = np.repeat(self._kind_of_side[table.plan.side_by_block], np.diff(first_node))
        narrow: Ints = numbers.astype(index_type(len(self._weights) + added.n_nodes))
        edges = narrow[added.edges]
        return Growth(edges, kinds[new], None if added.weights is None else added.weights[new])
