import warnings

import numpy as np
import pytest
from stats import assert_within_error, z_score

import caronfox as cf
from caronfox.models.typical import Typical, warn_if_size_varies

MGG, GG = cf.MixedGeneralizedGamma, cf.GeneralizedGamma
LIGHT = GG(sigma=0.4, tau=20, eta=800)


@pytest.mark.parametrize(
    "measure", [LIGHT, cf.TwoMode(LIGHT, GG(sigma=-1, tau=30, eta=1e5))], ids=["one", "two"]
)
def test_without_rare_hubs_a_typical_graph_is_the_mean_one(measure):
    typical, degrees = Typical(measure), np.array([1.0, 2, 5, 20])
    graphs = [cf.generate(measure, seed=seed) for seed in range(200)]
    counts = [[g.n_edges, *(g.degrees >= degrees[:, None]).sum(axis=1)] for g in graphs]
    assert_within_error(z_score(counts, [typical.edges, *typical.at_least(degrees)]))
    squares = [(graph.n_edges - typical.edges) ** 2 for graph in graphs]
    assert_within_error(z_score(squares, typical.edges_sd**2))


def test_with_rare_hubs_it_lies_among_the_middle_draws():
    measure = GG(sigma=0.8, tau=1e-3, eta=2)
    drawn = [cf.generate(measure, seed=seed).n_edges for seed in range(100)]
    low, high = np.quantile(drawn, [0.25, 0.75])
    assert low < Typical(measure).edges < high < cf.expect(measure).edges


def test_a_size_that_one_draw_can_miss_by_far_is_warned_of():
    with pytest.warns(cf.CaronFoxWarning, match="one draw can be far.*10,000 edges on average"):
        warn_if_size_varies(cf.resize(MGG(beta=1e-6, c=1, eta=1), edges=1e4))
    with warnings.catch_warnings(action="error"):
        warn_if_size_varies(cf.resize(MGG(beta=1, c=1, eta=1), edges=1e4))


def test_generate_warns_and_expect_does_not(cli, tmp_path):
    model = "--beta", 1e-3, "--c", 1, "--edges", 1000
    assert (
        "one draw can be far"
        in cli("generate", *model, "--seed", 1, "--out", tmp_path / "g.txt").err
    )
    assert cli("expect", *model).err == ""
