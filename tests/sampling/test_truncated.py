import re
import warnings

import numpy as np
import pytest
from stats import assert_rejected, assert_within_error, z_score

import caronfox as cf
from caronfox.sampling.size_biased import truncated

MGG, GG = cf.MixedGeneralizedGamma, cf.GeneralizedGamma
pytestmark = pytest.mark.filterwarnings("error::caronfox.CaronFoxWarning")


def draw(measure, atoms, **options):
    return cf.generate(measure, method="size-biased", atoms=atoms, **options)


def scores(graphs, measure, loops=False):
    found = cf.expect(measure, loops=loops)
    seen = [[g.n_nodes, g.n_edges, *np.bincount(g.degrees, minlength=4)[1:4]] for g in graphs]
    return z_score(seen, [found.nodes, found.edges, *(found.degree_counts[j] for j in (1, 2, 3))])


def test_each_pair_is_linked_with_its_own_chance():
    weights = np.array([0.2, 3, 0.05, 1, 0.6, 0.1, 0.3])
    rank = {w: i for i, w in enumerate(weights)}
    linked = np.zeros((3000, 7, 7))
    for seed, adjacency in enumerate(linked):
        graph = truncated.link_weights(seed, weights, 0.0, loops=True)
        ends = np.array([rank[w] for w in graph.weights], int)[graph.edges]
        np.add.at(adjacency, tuple(np.sort(ends).T), 1)
    upper = np.triu_indices(7)

    def z(rates):
        chance = -np.expm1(-rates)[upper]
        return (linked.mean(axis=0)[upper] - chance) / np.sqrt(chance * (1 - chance) / 3000)

    assert_within_error(z(np.outer(weights, weights) * (2 - np.eye(7))))
    assert_rejected(z(np.outer(weights, weights)))


def test_the_bound_on_the_edges_is_the_plain_sum():
    weights = np.sort(np.append(np.random.default_rng(1).gamma(0.3, 3, 200), 0))
    plain = np.minimum(1, 2 * np.outer(weights, weights)).sum() / 2 + (weights > 0.5).sum() / 2
    assert truncated._most_edges(weights) == pytest.approx(plain)


def test_more_edges_than_there_was_room_for(monkeypatch):
    weights = np.linspace(0, 1, 50)
    roomy = truncated.link_weights(1, weights, 0.1, loops=True)
    monkeypatch.setattr(truncated, "_most_edges", lambda _: 0.0)
    assert np.array_equal(truncated.link_weights(1, weights, 0.1, loops=True).edges, roomy.edges)


@pytest.mark.parametrize(
    ("measure", "atoms", "loops"),
    [
        (MGG(beta=1, c=1, eta=15), 8000, False),
        (GG(sigma=0.5, tau=1, eta=8), 4000, True),
        (GG(sigma=-1, tau=2, eta=60), 100, False),
    ],
    ids=repr,
)
def test_enough_atoms_give_the_exact_means(measure, atoms, loops):
    graphs = [draw(measure, atoms, seed=seed, loops=loops) for seed in range(300)]
    assert_within_error(scores(graphs, measure, loops))
    assert_rejected(scores(graphs, measure.scaled(0.5**0.5), loops))
    for graph in graphs[:20]:
        assert len(np.unique(np.sort(graph.edges), axis=0)) == graph.n_edges
        assert np.array_equal(np.unique(graph.edges), np.arange(graph.n_nodes))


def test_the_warning_says_how_much_is_missing_and_what_would_do():
    measure, said, seen = MGG(beta=1, c=1, eta=300), [], []
    for seed in range(60):
        with pytest.warns(cf.CaronFoxWarning, match="10,000 atoms are too few") as caught:
            graph = draw(measure, 10_000, seed=seed)
        text = str(caught[0].message)
        said.append(float(re.search(r"\((\S+) of", text)[1]))
        seen.append(np.count_nonzero(graph.degrees > 1))
    expected = cf.expect(measure)
    repeated = expected.nodes - expected.degree_counts[1]
    assert_within_error(z_score(np.add(seen, said), repeated))
    assert_rejected(z_score(seen, repeated))
    enough = float(re.search(r"About (\S+) atoms", text)[1])
    draw(measure, enough, seed=59)
    with pytest.warns(cf.CaronFoxWarning):
        draw(measure, enough // 2, seed=59)


def test_the_graph_is_on_the_weights_of_the_same_seed():
    measure = MGG(beta=1, c=1, eta=30)
    graph = draw(measure, 3e4, seed=2, weights=True, locations=True)
    dust = graph.weights == 0
    assert np.isin(graph.weights[~dust], cf.size_biased(measure, 3e4, seed=2).weights).all()
    assert set(graph.degrees[dust]) == {1}
    assert len(graph.locations) == graph.n_nodes
    assert graph.info["generator"].items() >= {"method": "size-biased", "atoms": 30_000}.items()
    again = draw(measure, 3e4, seed=2)
    assert np.array_equal(again.edges, graph.edges)
    assert again.weights is None


@pytest.mark.parametrize(
    "measure",
    [
        MGG(beta=0, c=1, eta=0.5),
        MGG(beta=0, c=1, eta=2, s_min=0.5),
        MGG(beta=1, c=1, eta=1e-300),
        GG(sigma=0, tau=1, eta=1e-3),
        GG(sigma=-2, tau=1, eta=1e-9),
    ],
    ids=repr,
)
@pytest.mark.parametrize("atoms", [1, 1000])
def test_extreme_measures_give_sound_graphs(measure, atoms):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", cf.CaronFoxWarning)
        graph = draw(measure, atoms, seed=1)
    assert np.array_equal(np.unique(graph.edges), np.arange(graph.n_nodes))


@pytest.mark.parametrize(
    ("eta", "beta", "options", "message"),
    [
        (10, 1, {"method": "size-biased"}, "needs atoms"),
        (10, 1, {"atoms": 10}, "is for the size-biased method"),
        (10, 1, {"method": "fast"}, "exact or size-biased"),
        (10, 1, {"method": "size-biased", "atoms": -1}, "atoms must be"),
        (10, 1, {"method": "size-biased", "atoms": 1e14}, "memory"),
        (1e8, 1, {"method": "size-biased", "atoms": 10}, "memory"),
        (1e4, 0, {"method": "size-biased", "atoms": 10}, "too large to link"),
    ],
)
def test_bad_input(eta, beta, options, message):
    with pytest.raises(cf.CaronFoxError, match=message):
        cf.generate(MGG(beta=beta, c=1, eta=eta), seed=1, **options)


def test_the_command(cli, tmp_path):
    model = ["generate", "--beta", 1, "--c", 1, "--eta", 30, "--seed", 2, "--method", "size-biased"]
    enough = cli(*model, "--atoms", "3e4", "--out", tmp_path / "graph.txt", "--json")
    assert enough.json["edges"] == draw(MGG(beta=1, c=1, eta=30), 3e4, seed=2).n_edges
    assert cf.read_graph(tmp_path / "graph.txt").n_nodes == enough.json["nodes"]
    assert "warning" not in enough.err
    few = cli(*model, "--atoms", 50, "--out", tmp_path / "graph.txt")
    assert few.status == 0
    assert "warning: 50 atoms are too few" in few.err
    shards = cli(*model, "--atoms", 50, "--out", tmp_path / "folder")
    assert shards.status == 2
    assert "needs a file" in shards.err
    assert not (tmp_path / "folder").exists()
