"""Each node's shares, with the communities' labels matched across draws and chains."""

from typing import NamedTuple

import numpy as np

from caronfox._core import memory
from caronfox._core.types import Floats, Ints
from caronfox.errors import CaronFoxError
from caronfox.inference.overlap import Overlap
from caronfox.inference.posterior import Posterior

_MATCHED_NODES = 20_000  # Labels are matched on about this many nodes, at most.
_BYTES_A_SHARE = 56  # Two sums, a draw and its square, and the table that the user gets.


class Memberships(NamedTuple):
    """The posterior `mean` and `sd` of the shares, by [node, community], the largest first.

    A last column, past the `found` ones, sums up the communities that are no node's main one.
    """

    mean: Floats
    sd: Floats
    found: int
    sizes: Floats
    """Each column's share of all the ends."""

    @property
    def main(self) -> Ints:
        """The community in which each node has its largest share."""
        return np.asarray(self.mean[:, : self.found].argmax(axis=1))


def overlap_of(posterior: Posterior) -> Overlap:
    """The fit's communities, which it must have."""
    if posterior.overlap is None:
        raise CaronFoxError("this fit has no overlapping communities; fit with overlapping=True")
    return posterior.overlap


def matched_labels(overlap: Overlap, degrees: Ints) -> Ints:
    """By [draw, common label], the draw's own label.

    Each draw in turn takes the labels under which its ends agree most with all the earlier draws'.
    """
    from scipy.optimize import linear_sum_assignment

    nodes = slice(None, None, 1 + len(degrees) // _MATCHED_NODES)
    votes, labels = np.zeros((len(degrees[nodes]), overlap.alpha.shape[1])), []
    for draw in overlap:
        counts = draw.counts(len(degrees))[nodes]
        shares = votes / np.maximum(votes.sum(axis=1, keepdims=True), 1)
        labels.append(linear_sum_assignment((counts.T @ shares).T, maximize=True)[1])
        votes += counts.toarray()[:, labels[-1]]
    return np.array(labels)


def _moments(overlap: Overlap, n_nodes: int, columns: Ints) -> tuple[Floats, Floats]:
    """Means and sds of the shares, where `columns[draw, k]` says what community k counts as."""
    first, second = np.zeros((2, n_nodes, columns.max() + 1))
    for draw, own in zip(overlap, columns, strict=True):
        alpha = np.bincount(own, draw.alpha, first.shape[1]).astype(float)
        merged = draw._replace(communities=own[draw.communities], alpha=alpha)
        dirichlet = merged.counts(n_nodes).toarray() + alpha
        total = dirichlet.sum(axis=1, keepdims=True)
        first += dirichlet / total
        second += dirichlet * (dirichlet + 1) / (total * (total + 1))
    mean = first / len(overlap)
    return mean, np.sqrt(np.maximum(second / len(overlap) - mean**2, 0))


def memberships(posterior: Posterior) -> Memberships:
    """See `Fit.memberships`."""
    overlap, degrees = overlap_of(posterior), posterior.graph.degrees
    offered = overlap.alpha.shape[1]
    what = f"the shares of {len(degrees):,} nodes in {offered} communities"
    memory.require(_BYTES_A_SHARE * len(degrees) * offered, what, "fit fewer communities")
    common = np.argsort(matched_labels(overlap, degrees), axis=1)
    mean = _moments(overlap, len(degrees), common)[0]
    found = np.argsort(-(overlap.mean[:, None] * mean).sum(axis=0), kind="stable")
    if posterior.settings["overlapping"] is True:
        found = found[np.isin(found, mean.argmax(axis=1))]
    column = np.full(offered, len(found))
    column[found] = np.arange(len(found))
    mean, sd = _moments(overlap, len(degrees), column[common])
    return Memberships(mean, sd, len(found), np.average(mean, axis=0, weights=overlap.mean))
