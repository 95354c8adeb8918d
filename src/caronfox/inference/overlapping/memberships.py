"""Each node's shares, with the communities' labels matched across draws and chains.

A sum of shares has a Dirichlet law too, so communities that count as one keep exact moments.
"""

from typing import NamedTuple

import numpy as np

from caronfox._core import memory
from caronfox._core.types import Floats, Ints
from caronfox.errors import CaronFoxError
from caronfox.inference.overlap import Overlap
from caronfox.inference.posterior import Posterior

_MATCHED_NODES = 20_000  # Labels are matched on this many of the busiest nodes.
_ALIKE = 0.1  # Shares that correlate above this are of one community. Distinct ones' is below 0.
_MOST_OF_A_NODE = 0.5  # A community is shown if some node's share in it is an sd above this.
_BYTES_A_SHARE = 56  # Two sums, a draw and its square, and the table that the user gets.


class Memberships(NamedTuple):
    """The posterior `mean` and `sd` of the shares, by [node, community], the largest first.

    A last column, past the `found` ones, sums up the communities that hold most of no node.
    """

    mean: Floats
    sd: Floats
    found: int
    sizes: Floats
    """Each column's share of all the links."""

    @property
    def main(self) -> Ints:
        """The community in which each node has its largest share."""
        return np.asarray(self.mean[:, : self.found].argmax(axis=1))


def overlap_of(posterior: Posterior) -> Overlap:
    """The fit's communities, which it must have."""
    if posterior.overlap is None:
        raise CaronFoxError("this fit has no overlapping communities; fit with overlapping=True")
    return posterior.overlap


def _matched(overlap: Overlap, nodes: Ints) -> Ints:
    """By [draw, label], a common label, one to one.

    Each draw in turn takes the labels under which its ends agree most with all the earlier draws'.
    """
    from scipy.optimize import linear_sum_assignment

    votes, labels = np.zeros((len(nodes), overlap.alpha.shape[1])), []
    for draw in overlap:
        counts = draw.counts(len(overlap.mean))[nodes]
        shares = votes / np.maximum(votes.sum(axis=1, keepdims=True), 1)
        labels.append(linear_sum_assignment((counts.T @ shares).T, maximize=True)[1])
        votes += counts.toarray()[:, labels[-1]]
    return np.argsort(labels, axis=1)


def _joined(overlap: Overlap, nodes: Ints) -> Ints:
    """By [draw, label], a common label, which several of a draw's may have.

    With labels to spare, each chain cuts a community into pieces in a way of its own. The pieces
    are held by the same nodes, so the two whose shares correlate most are joined, over and over.
    """
    chains = len(overlap.traces["all_links"])
    each, shares = len(overlap) // chains, np.zeros((chains, overlap.alpha.shape[1], len(nodes)))
    for index, draw in enumerate(overlap):
        counts = draw.counts(len(overlap.mean))[nodes].toarray().T
        shares[index // each] += counts / counts.sum(axis=0)
    covariance = np.cov(np.vstack(list(shares)), aweights=overlap.mean[nodes], ddof=0)
    labels = np.arange(len(covariance))
    while True:
        sd = np.sqrt(np.maximum(covariance.diagonal(), np.finfo(float).eps))
        correlation = np.triu(covariance / sd / sd[:, None], 1)
        kept, gone = np.unravel_index(correlation.argmax(), correlation.shape)
        if correlation[kept, gone] <= _ALIKE:
            return np.repeat(np.unique(labels, return_inverse=True)[1].reshape(chains, -1), each, 0)
        for rows in covariance, covariance.T:
            rows[kept] += rows[gone]
            rows[gone] = 0
        labels[labels == gone] = kept


def _moments(overlap: Overlap, nodes: Ints, columns: Ints) -> tuple[Floats, Floats]:
    """Means and sds of the shares, where `columns[draw, k]` says what community k counts as."""
    shape = len(nodes), int(columns.max()) + 1
    what = f"the shares of {shape[0]:,} nodes in {shape[1]} communities"
    memory.require(_BYTES_A_SHARE * shape[0] * shape[1], what, "fit fewer communities")
    first, second = np.zeros((2, *shape))
    for draw, own in zip(overlap, columns, strict=True):
        alpha = np.bincount(own, draw.alpha, shape[1]).astype(float)
        merged = draw._replace(communities=own[draw.communities], alpha=alpha)
        dirichlet = merged.counts(len(overlap.mean))[nodes].toarray() + alpha
        total = dirichlet.sum(axis=1, keepdims=True)
        first += dirichlet / total
        second += dirichlet * (dirichlet + 1) / (total * (total + 1))
    mean = first / len(overlap)
    return mean, np.sqrt(np.maximum(second / len(overlap) - mean**2, 0))


def memberships(posterior: Posterior) -> Memberships:
    """See `Fit.memberships`."""
    overlap, learnt = overlap_of(posterior), posterior.settings["overlapping"] is True
    busiest = np.argsort(-posterior.graph.degrees, kind="stable")[:_MATCHED_NODES]
    common = _joined(overlap, busiest) if learnt else _matched(overlap, busiest)
    by_label = [np.bincount(draw.communities, minlength=len(draw.alpha)) for draw in overlap]
    links = np.bincount(common.ravel(), np.ravel(by_label))
    found = np.argsort(-links, kind="stable")
    if learnt:
        surely = np.subtract(*_moments(overlap, busiest, common)).max(axis=0)
        found = found[(surely[found] > _MOST_OF_A_NODE) | (found == found[0])]
    column = np.full(len(links), len(found))
    column[found] = np.arange(len(found))
    mean, sd = _moments(overlap, np.arange(len(overlap.mean)), column[common])
    return Memberships(mean, sd, len(found), np.bincount(column, links) / links.sum())
