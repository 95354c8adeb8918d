import pytest

import caronfox as cf
from caronfox.fits.fit import posterior_of
from caronfox.prediction.predictive import predict


@pytest.mark.long
@pytest.mark.parametrize(
    ("file", "most_ks", "graphs"),
    [
        ("douban.txt.gz", 0.015, 200),
        ("higgs-reply_network.edgelist.gz", 0.015, 200),
        ("ia-email-EU.mtx", 0.015, 200),
        # Its draws' edges have an sd of 13%, so it takes this many to give their mean to 0.3%.
        ("as-22july06.gml.gz", 0.08, 2000),
    ],
)
def test_blends_follow_real_networks(shared, file, most_ks, graphs):
    """`python -m studies.choice` measures these and the slower ones."""
    graph = cf.read_graph(shared / "data/graphs" / file, directed=False)
    fit = cf.fit(graph, model="blend", seed=1)
    draws = predict(posterior_of(fit), graphs=graphs, seed=1)
    assert fit.converged
    assert draws.ks(graph.degrees) <= most_ks
    assert draws.nodes.mean() == pytest.approx(graph.n_nodes, rel=0.03)
    assert draws.edges.mean() == pytest.approx(graph.n_edges, rel=0.03)
    edges = fit.forecast(scale=10).edges
    assert edges["q025"] < 100 * graph.n_edges < edges["q975"]
