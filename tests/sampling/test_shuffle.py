import numpy as np
import pytest
from folders import edges_in
from scipy import stats

import caronfox as cf
from caronfox.sampling import shuffle

MGG = cf.MixedGeneralizedGamma(beta=1, c=1, eta=300)
GG = cf.GeneralizedGamma(sigma=0.5, tau=1, eta=100)


@pytest.mark.parametrize("kind", [np.int32, np.int64])
@pytest.mark.parametrize("sides", [[1], [4096], [4097], [3000, 5], [2**31 - 1], [2**30 + 1, 2**29]])
def test_the_batches_give_the_order_of_the_plain_walk(sides, kind, monkeypatch):
    ids = np.random.default_rng(1).integers(sum(sides), size=5000).astype(kind)
    fast = shuffle.shuffle_ids(ids.copy(), sides, seed=1)
    monkeypatch.setattr(shuffle, "_NARROW", 0)
    assert np.array_equal(fast, shuffle.shuffle_ids(ids, sides, seed=1))


@pytest.mark.parametrize(
    ("measure", "options"),
    [(GG, {}), (cf.TwoMode(GG, GG), {}), (GG, {"method": "size-biased", "atoms": 10**5})],
)
def test_an_id_tells_nothing_of_its_degree_unless_asked_to(measure, options):
    def p_values(**order):
        """Of a trend along the ids, and of a likeness between one id and the next."""
        graph = cf.generate(measure, seed=1, **options, **order)
        degrees = graph.degrees if graph.sides is None else graph.degrees[graph.sides == 0]
        pairs = (np.arange(len(degrees)), degrees), (degrees[:-1], degrees[1:])
        return [stats.spearmanr(*pair).pvalue for pair in pairs]

    assert min(p_values(shuffle=False)) < 0.001 < min(p_values())


def test_weights_and_locations_follow_their_nodes():
    def ends(**order):
        graph = cf.generate(cf.TwoMode(GG, MGG), seed=1, weights=True, locations=True, **order)
        return np.stack([graph.weights, graph.locations, graph.sides])[:, graph.edges]

    assert np.array_equal(ends(), ends(shuffle=False))


def test_shards_are_shuffled_unless_their_run_was_not(tmp_path):
    cf.generate_shards(MGG, tmp_path / "new", seed=1)
    assert np.array_equal(edges_in(tmp_path / "new"), cf.generate(MGG, seed=1).edges)
    plain = cf.generate_shards(MGG, tmp_path / "plain", seed=1, shuffle=False)
    with pytest.warns(cf.CaronFoxWarning, match="left as it is"):
        assert cf.generate_shards(MGG, tmp_path / "plain") == plain
