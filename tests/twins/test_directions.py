"""The directions of a twin whose nodes have other degrees than the graph's."""

import numpy as np
import pytest
from stats import assert_rejected, assert_within_error

import caronfox as cf
from caronfox.graph import reciprocity
from caronfox.twins.wiring.directions import resized_arcs


def test_further_ends_follow_the_law_of_the_shares():
    rng, nodes = np.random.default_rng(1), 20_000
    shares = rng.dirichlet([0.5, 1, 0.5], nodes)
    seen = rng.multinomial(2, shares)
    whole = seen + rng.multinomial(4, shares)
    grown = resized_arcs(rng, seen, np.full(nodes, 6))
    assert (grown >= seen).all()
    assert (grown.sum(axis=1) == 6).all()

    def z_scores(arcs):
        """Of the shares of the nodes that lack each way."""
        gaps = (arcs == 0).astype(float) - (whole == 0)
        return gaps.mean(axis=0) / (gaps.std(axis=0) / nodes**0.5)

    assert_within_error(z_scores(grown))
    assert_rejected(z_scores(3 * seen))


def test_pure_senders_and_receivers_stay_so():
    arcs = np.array([[3, 0, 0], [0, 2, 0], [0, 1, 0]])
    assert np.array_equal(
        resized_arcs(np.random.default_rng(1), arcs, np.array([9, 6, 3])), 3 * arcs
    )


@pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
def test_no_arc_is_returned_in_the_twin_of_a_graph_that_has_none():
    for seed in range(5):
        assert reciprocity(cf.twin([(1, 2)], directed=True, times=2.5, seed=seed)) == 0


@pytest.mark.parametrize("times", [0.5, 1, 1.01, 2.5])
def test_payers_never_pay_payers_at_any_times(times):
    payments = np.random.default_rng(1).integers(300, size=(2000, 2)) + np.array([0, 300])
    twin = cf.twin(payments, directed=True, times=times, seed=1)
    assert not (twin.in_degrees * twin.out_degrees).any()
