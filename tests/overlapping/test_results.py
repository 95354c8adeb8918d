"""What a fit with overlapping communities finds, predicts and draws."""

import re
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from planted import planted
from scipy.optimize import linear_sum_assignment
from stats import Z, assert_rejected, assert_within_error, z_score

import caronfox as cf
from caronfox.checks.links import HeldOut, resource_allocation
from caronfox.fits.fit import posterior_of
from caronfox.graph import by_side
from caronfox.inference.overlapping.memberships import memberships
from caronfox.prediction.links import Chances, chances_of
from caronfox.prediction.regroup import with_communities

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
QUICK = {"model": "gg", "chains": 2, "draws": 64, "seed": 1, "threads": 1}


def matched(table, truth):
    """The table's means and sds, for the communities that are most like the true ones."""
    mean, sd = (table.filter(regex=f"^{prefix}_").to_numpy() for prefix in ("share", "sd"))
    columns = linear_sum_assignment(truth.T @ mean, maximize=True)[1]
    return mean[:, columns], sd[:, columns]


def all_pairs(fit):
    labels = fit.graph.labels
    return fit.edge_probability(labels[:, None], labels)


def without_communities(fit):
    return cf.Fit(replace(posterior_of(fit), overlap=None))


def closure(graph):
    """The share of paths that close: into triangles or, with two modes, into squares."""
    matrix, others = graph.to_scipy(), graph.degrees - 1
    shared = matrix @ matrix
    shared.setdiag(0)
    if graph.sides is None:
        return (shared * matrix).sum() / shared.sum()
    return (shared.data * (shared.data - 1)).sum() / (others @ matrix @ others)


def test_planted_shares_are_recovered_within_their_sds(world):
    table, busy = world.fit.memberships(), world.fit.graph.degrees >= 10
    mean, sd = matched(table, world.shares)
    assert mean.sum(axis=1) == pytest.approx(1)
    assert np.corrcoef(mean[busy].ravel(), world.shares[busy].ravel())[0, 1] > 0.95
    # If the sds are right, a node's squared error is on average its variance.
    errors = ((mean - world.shares) ** 2).sum(axis=1)
    assert_within_error(z_score(errors - (sd**2).sum(axis=1), 0))
    assert_rejected(z_score(errors - (sd**2).sum(axis=1) / 4, 0))


@pytest.mark.parametrize(
    "measure",
    [
        cf.GeneralizedGamma(sigma=-2, tau=8, eta=50_000),
        cf.MixedGeneralizedGamma(beta=1, c=1, eta=200),
    ],
    ids=["GG", "mGG"],
)
def test_the_number_of_communities_is_learnt(measure):
    graph, shares = planted(measure, communities=3, concentration=0.3, seed=1)
    table = cf.fit(graph, overlapping=True, model=measure.name, seed=1, threads=1).memberships()
    assert table.filter(regex="^share_").sum(axis=1).to_numpy() == pytest.approx(1)
    busy = graph.degrees >= 10
    assert np.corrcoef(matched(table, shares)[0][busy].ravel(), shares[busy].ravel())[0, 1] > 0.95
    assert set(table["community"]) == {0, 1, 2}


def test_memberships_do_not_depend_on_the_draws_labels(world):
    posterior, rng = posterior_of(world.fit), np.random.default_rng(1)
    overlap = posterior.overlap
    draws = [(draw, rng.permutation(3)) for draw in overlap]
    relabelled = replace(
        overlap,
        communities=np.concatenate([new[draw.communities] for draw, new in draws]),
        alpha=np.array([draw.alpha[np.argsort(new)] for draw, new in draws]),
    )
    found = memberships(replace(posterior, overlap=relabelled))
    assert found.mean == pytest.approx(memberships(posterior).mean)


def test_two_communities_are_the_sides_of_the_political_blogs(shared):
    path = shared / "data/graphs/polblogs.gml"
    pairs = re.findall(r'label "(.*)"\s+value (\d)', path.read_text())
    side_of = {label.strip(): int(side) for label, side in pairs}
    table = cf.fit(path, overlapping=2, **QUICK).memberships()
    agreement = (table["label"].str.strip().map(side_of) == table["community"]).mean()
    assert max(agreement, 1 - agreement) > 0.9


def test_affinities_against_the_dense_formula(world):
    posterior = posterior_of(world.fit)
    chances, nodes = chances_of(posterior), posterior.graph.n_nodes
    pairs = np.sort(np.random.default_rng(1).integers(nodes, size=(2, 500)), axis=1)
    for draw, found in zip(posterior.overlap, chances.affinities.between(pairs).T, strict=True):
        counts = np.tile(draw.alpha, (nodes, 1))
        np.add.at(counts, (draw.links, draw.communities[:, None]), 1)
        shares = counts / counts.sum(axis=1, keepdims=True)
        sizes = np.average(shares, axis=0, weights=chances.pulls.mean)
        assert found == pytest.approx(shares[pairs].prod(axis=0) @ (1 / sizes), rel=1e-4)


def test_the_chances_are_symmetric_and_add_up_to_the_edges(world):
    table, edges = all_pairs(world.fit), world.fit.graph.n_edges
    assert np.array_equal(table, table.T)
    assert abs(table.sum() / 2 - edges) < Z * edges**0.5


@pytest.mark.parametrize("communities", [True, False])
def test_likely_links_against_all_pairs(world, communities):
    fit = world.fit if communities else without_communities(world.fit)
    graph, found = fit.graph, fit.likely_links(top=4, threads=2)
    missing = all_pairs(fit) * (graph.to_scipy().toarray() == 0)
    best = -np.sort(-missing, axis=1)[:, :4]
    by_node = found.sort_values(["label", "rank"])
    assert by_node["probability"].to_numpy().reshape(-1, 4) == pytest.approx(best)
    nodes = graph.labels.searchsorted(found[["label", "partner"]].to_numpy().T)
    assert np.array_equal(missing[nodes[0], nodes[1]], found["probability"])
    one = fit.likely_links(top=4, nodes=graph.labels[5])
    assert one["partner"].tolist() == by_node["partner"][20:24].tolist()


def test_communities_explain_the_cycles_that_weights_do_not(world):
    options = {"graphs": 99, "alternative": "greater", "seed": 1, "threads": 1}
    fits = world.fit, without_communities(world.fit)
    with_them, without = (fit.test(closure, **options) for fit in fits)
    assert abs(with_them.observed - with_them.draws.mean()) < Z * with_them.draws.std()
    assert with_them.p_value > 0.05
    assert without.p_value == 0.01


def test_the_chances_are_those_of_redrawn_graphs(world):
    """The edges among the pairs that communities make less likely, and among the others."""
    table, plain = all_pairs(world.fit), all_pairs(without_communities(world.fit))
    kinds = np.stack([table < plain, table >= plain])
    drawn = [kinds[:, *world.fit.redraw(seed=seed).edges.T].sum(axis=1) for seed in range(40)]
    assert_within_error(z_score(drawn, (kinds * table).sum(axis=(1, 2)) / 2))
    assert_rejected(z_score(drawn, (kinds * plain).sum(axis=(1, 2)) / 2))


def test_a_redrawn_graph_is_simple_and_has_every_node(world):
    graph, again = world.fit.graph, world.fit.redraw(seed=1)
    assert np.array_equal(again.labels, graph.labels)
    assert again.degrees.min() >= 1
    assert len(np.unique(np.sort(again.edges), axis=0)) == again.n_edges
    assert (again.edges[:, 0] != again.edges[:, 1]).all()
    assert graph.sides is None or (again.sides[again.edges] == [0, 1]).all()
    assert np.array_equal(world.fit.redraw(seed=1).edges, again.edges)


@pytest.mark.parametrize("scale", [0.5, 2])
def test_a_draw_has_the_measures_size_and_the_communities(world, scale):
    plain = without_communities(world.fit).generate(scale=scale, seed=1)
    graph = world.fit.generate(scale=scale, seed=1)
    assert np.array_equal(graph.edges, with_communities(posterior_of(world.fit), plain, 1).edges)
    assert (graph.n_nodes, graph.degrees.min()) == (plain.n_nodes, 1)
    assert graph.n_edges == pytest.approx(plain.n_edges, rel=0.1)
    assert closure(graph) > 1.1 * closure(plain)
    assert np.array_equal(
        world.fit.generate(scale=scale, structure=False, seed=1).edges, plain.edges
    )


def test_the_check_finds_communities_better_and_calibrated(world):
    result = cf.check_links(world.fit, hold_out=0.2, seed=1, threads=1)
    assert result.log_score["communities"] > result.log_score["weights"]
    assert result.auc["communities"] == max(result.auc.values())
    predicted, observed, edges = result.calibration["communities"]
    expected = edges * predicted / observed
    assert_within_error((edges - expected) / np.sqrt(expected))


def test_without_communities_it_predicts_no_worse():
    graph = cf.generate(cf.GeneralizedGamma(sigma=-0.5, tau=5, eta=500), seed=1)
    held = HeldOut.of(graph, 0.2, seed=1)
    posterior = posterior_of(cf.fit(held.train, overlapping=True, **QUICK))
    plain = replace(posterior, overlap=None)
    gains = np.log(Chances(posterior).of(held.edges) / Chances(plain).of(held.edges))
    # Both add up to the edges, so the hidden edges decide the log score.
    assert z_score(gains, 0) > -Z
    assert gains.std() < 0.25


def test_the_weighted_sample_stands_for_the_unlinked_pairs(world):
    held = HeldOut.of(world.fit.graph, 0.25, seed=1)
    sizes = [len(own) for own in by_side(held.train, held.train.labels)]
    pairs = sizes[0] * sizes[1] if len(sizes) == 2 else sizes[0] * (sizes[0] - 1) / 2
    unlinked = pairs - held.train.n_edges - held.edges.shape[1]
    assert held.stands_for.sum() == pytest.approx(unlinked / 4, rel=Z / held.even**0.5)
    assert not held.train.to_scipy()[held.edges[0], held.edges[1]].any()


def test_resource_allocation_against_networkx():
    graph = cf.as_graph(nx.karate_club_graph())
    pairs = np.array(np.triu_indices(graph.n_nodes, 1))
    scores = nx.resource_allocation_index(graph.to_networkx(), graph.labels[pairs].T.tolist())
    assert resource_allocation(graph, pairs) == pytest.approx([score for *_, score in scores])
