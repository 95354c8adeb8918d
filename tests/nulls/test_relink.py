"""Links on the condition that every node has one, against drawing until that is so."""

import numpy as np
import pytest
from scipy import stats
from stats import LEVEL, assert_rejected, assert_within_error, z_between

from caronfox.sampling.relink import Meeting, merged_arcs, merged_edges, relink

WEIGHTS = np.array([1.2, 0.7, 0.4, 0.2, 0.1, 0.05])
SIDES = np.array([[1, 0, 1, 0, 0, 1], [0, 1, 0, 1, 1, 0]])
SHARES = np.array([[6, 1, 3], [1, 6, 3], [3, 3, 4]] * 2).T / 10
CASES = {
    "one mode": (WEIGHTS[None], [Meeting(0, 0, 2.0)], False),
    "loops": (WEIGHTS[None], [Meeting(0, 0, 2.0)], True),
    "two modes": (SIDES * WEIGHTS, [Meeting(0, 1, 2.0)], False),
    "directed": (SHARES * WEIGHTS, [Meeting(0, 1, 6.0), Meeting(2, 2, 6.0)], False),
}


def by_rejection(rng, weights, meetings, loops):
    """[draw, meeting, left node, right node]: the links of those draws that leave no node out."""
    rates = [np.outer(weights[a], weights[b]) * rate / (1 + (a == b)) for a, b, rate in meetings]
    links = rng.poisson(rates, (60_000, *np.shape(rates)))
    shown = links if loops else links * (1 - np.eye(len(WEIGHTS), dtype=int))
    kept = (shown.sum(axis=(1, 2)) + shown.sum(axis=(1, 3))).all(axis=1)
    return links[kept], shown[kept]


def by_pair(links):
    return (links + links.swapaxes(2, 3))[:, :, *np.triu_indices(len(WEIGHTS))]


@pytest.mark.parametrize("case", CASES)
def test_the_law_of_the_links(case):
    weights, meetings, loops = CASES[case]
    rng = np.random.default_rng(1)
    links, slow = by_rejection(rng, weights, meetings, loops)
    fast = np.zeros((500, *slow.shape[1:]), int)
    for start, out in zip(links, fast, strict=False):
        ends = np.zeros(weights.shape, int)
        for (left, right, _), own in zip(meetings, start, strict=True):
            ends[left] += own.sum(axis=1)
            ends[right] += own.sum(axis=0)
        if case != "directed":  # There a leaf keeps its kind of end, so the start has to be fair.
            ends = 30 * (weights > 0)
        for counts, own in zip(out, relink(rng, weights, meetings, ends, loops), strict=True):
            np.add.at(counts, tuple(own.T), 1)
    fast, slow = by_pair(fast), by_pair(slow[len(fast) :])
    assert not fast[:, slow.max(axis=0) == 0].any()
    common = slow.mean(axis=0) > 0.05

    def figures(counts):
        total = counts.sum(axis=(1, 2))
        return np.column_stack([counts[:, common], total, total**2])

    assert_within_error(z_between(figures(fast), figures(slow)))
    heavier = by_pair(by_rejection(rng, 1.15 * weights, meetings, loops)[1])
    assert_rejected(z_between(figures(fast), figures(heavier)))


def test_a_node_of_no_weight_gets_one_edge():
    weights = np.array([[3.0, 2.0, 0.0, 1e-300]])
    rng, ends = np.random.default_rng(1), np.ones((1, 4), int)
    (links,) = relink(rng, weights, [Meeting(0, 0, 2.0)], ends, False)
    assert np.bincount(links.ravel())[2:].tolist() == [1, 1]


def test_repeats_merge_and_a_pair_is_tied_as_a_random_link_is():
    links = np.array([[2, 0], [0, 2], [1, 1], [0, 2]])
    assert merged_edges(links, 3).tolist() == [[0, 2], [1, 1]]
    rng, one_way, mutual = np.random.default_rng(1), links[[0, 1, 3]], links[:1]
    drawn = [sorted(merged_arcs(rng, one_way, mutual, 3).tolist()) for _ in range(400)]
    counts = [drawn.count(tie) for tie in ([[0, 2]], [[2, 0]], [[0, 2], [2, 0]])]
    assert stats.chisquare(counts, [200, 100, 100]).pvalue > LEVEL
