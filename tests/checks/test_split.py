import networkx as nx
import numpy as np
import pytest
from stats import assert_rejected, assert_within_error, z_score

import caronfox as cf

MEASURE = cf.MixedGeneralizedGamma(beta=1, c=1, eta=60)


def pairs(graph):
    return {frozenset(pair) for pair in graph.labels[graph.edges].tolist()}


def test_the_parts_are_disjoint_induced_graphs_with_their_labels():
    source = nx.les_miserables_graph()
    train, test = cf.split(source, p=0.4, seed=1)
    assert not set(train.labels) & set(test.labels)
    for part in train, test:
        assert pairs(part) == set(map(frozenset, source.subgraph(part.labels).edges))
        assert part.degrees.min() > 0
        assert part.info["split"] == {"p": 0.4, "seed": 1}


def test_the_recorded_seed_gives_the_split_again():
    graph = cf.generate(MEASURE, seed=1)
    train, _ = cf.split(graph, p=0.5)
    assert pairs(cf.split(graph, **train.info["split"])[0]) == pairs(train)


def test_each_part_follows_the_model_at_its_share_of_eta():
    splits = [cf.split(cf.generate(MEASURE, seed=s, threads=1), p=0.3, seed=s) for s in range(400)]
    for side, p in enumerate([0.3, 0.7]):
        sizes = [(parts[side].n_nodes, parts[side].n_edges) for parts in splits]
        right, wrong = (cf.expect(MEASURE.scaled(factor)) for factor in (p, p**0.5))
        assert_within_error(z_score(sizes, [right.nodes, right.edges]))
        assert_rejected(z_score(sizes, [wrong.nodes, wrong.edges]))


@pytest.mark.parametrize("loops", [False, True])
def test_a_share_is_met_on_average(loops):
    edges = cf.generate(MEASURE, seed=1).edges
    graph = cf.as_graph(np.vstack([edges, np.arange(500).repeat(2).reshape(-1, 2)]), loops=loops)
    for size, judge in ({"share": 0.2}, assert_within_error), ({"p": 0.2}, assert_rejected):
        nodes = [cf.split(graph, seed=seed, **size)[0].n_nodes for seed in range(400)]
        judge(z_score(nodes, 0.2 * graph.n_nodes))


@pytest.mark.parametrize(("nodes", "share"), [(20000, 0.05), (1000, 0.2), (20, 0.25)])
def test_the_default_share(nodes, share):
    matching = np.arange(nodes).reshape(-1, 2)  # A node stays with probability p².
    assert cf.split(matching)[0].info["split"]["p"] == pytest.approx(share**0.5)


@pytest.mark.parametrize(
    ("size", "message"),
    [({"p": 0}, "between"), ({"share": 1}, "between"), ({"p": 0.1, "share": 0.1}, "only one")],
)
def test_bad_sizes(size, message):
    with pytest.raises(cf.CaronFoxError, match=message):
        cf.split([(1, 2)], **size)


def test_command(cli, tmp_path):
    cf.write_graph(nx.les_miserables_graph(), source := tmp_path / "g.csv")
    train, test = tmp_path / "train.csv", tmp_path / "test.parquet"
    flags = "--train", train, "--test", test, "--p", 0.5, "--seed", 2
    result = cli("split", source, *flags, "--json").json
    parts = cf.split(source, p=0.5, seed=2)
    for name, path, part in zip(("train", "test"), (train, test), parts, strict=True):
        assert pairs(cf.read_graph(path)) == pairs(part)
        assert result[name] == {"nodes": part.n_nodes, "edges": part.n_edges}
    assert "has no edge" in cli("split", source, "--train", train, "--p", 1e-9).err
    clash = tmp_path / "new.txt"
    assert cli("split", source, "--train", clash, "--test", clash).status == 2
    assert cli("split", source, "--train", source).status == 2
    assert not clash.exists()
