import networkx as nx
import numpy as np
import pytest
from scipy.special import gammaln, logsumexp
from stats import Z

import caronfox as cf
from caronfox.checks import ratio
from caronfox.checks.compare import _about_best
from caronfox.checks.regime import decide_regime, is_too_even, name_regime
from caronfox.fits.fit import posterior_of
from caronfox.inference.advice import varies_too_little
from caronfox.inference.conditionals.likelihood import log_likelihood
from caronfox.inference.start import tally
from caronfox.measures.base import terms_of

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")


def fits(graph):
    options = {"seed": 1, "chains": 2, "draws": 64, "threads": 1}
    return [cf.fit(graph, model=model, **options) for model in ("mgg", "gg")]


def test_the_bounds_hold_the_ratio_summed_over_every_multigraph(monkeypatch):
    """On a path of three nodes, all link counts and loops can be listed."""
    models = [
        cf.Model("gg", fixed={"sigma": 0.5, "tau": 4, "eta": 2}),
        cf.Model("gg", fixed={"sigma": -3, "tau": 7, "eta": 600}),
    ]
    pair = [cf.fit([(0, 1), (1, 2)], model=model, seed=1, draws=16) for model in models]
    q = np.indices([14, 14, 11, 11, 11]).reshape(5, -1) + np.array([[1], [1], [0], [0], [0]])
    degrees = np.sort(np.c_[q[0], q[0] + q[1], q[1]] + 2 * q[2:].T)
    distinct, which = np.unique(degrees, axis=0, return_inverse=True)
    histograms = [tally(np.bincount(row)) for row in distinct]
    common = (q[0] + q[1]) * np.log(2) - gammaln(q + 1).sum(axis=0)
    terms = [terms_of(fit.measure()) for fit in pair]
    logs = np.array([[log_likelihood(t, h) for h in histograms] for t in terms])[:, which.ravel()]
    totals = logsumexp(logs + common, axis=1)
    chances, gap = np.exp(logs + common - totals[:, None]), logs[0] - logs[1]
    assert chances[:, (q >= [[14], [14], [10], [10], [10]]).any(axis=0)].sum() < 1e-4  # The cut.
    exact = chances @ gap
    assert exact[1] < totals[0] - totals[1] < exact[0]

    monkeypatch.setattr(ratio, "_SWEEPS", 2000)
    # The chain on so small a graph forgets its past within ten sweeps.
    error = np.sqrt((chances @ gap**2 - exact**2) * 10 / 2000)
    low, high = ratio.log_likelihood_ratio(*map(posterior_of, pair))
    assert (np.abs([high, low] - exact) < Z * error).all()
    unrepeated = gap[0]
    assert (np.abs(unrepeated - exact) > Z * error).any()


@pytest.mark.parametrize(
    ("bounds", "sigma", "imitates", "name"),
    [
        ((5, 6), (0.6, 0.7), False, "extremely sparse"),
        ((5, 6), (0.1, 0.2), True, "undecided"),
        ((-6, -5), (0.6, 0.7), False, "sparse"),
        ((-1, 1), (0.6, 0.7), False, "undecided"),
        ((-9, 9), (0.6, 0.7), False, "undecided"),
        ((-1, 1), (0.1, 0.2), True, "sparse"),
        ((-6, -5), (-0.1, 0.1), True, "undecided"),
        ((-1, 0), (-0.3, -0.1), True, "dense"),
    ],
)
def test_the_rule(bounds, sigma, imitates, name):
    interval = {"median": np.mean(sigma), "q025": sigma[0], "q975": sigma[1]}
    assert name_regime(bounds, interval, imitates)[0] == name


@pytest.mark.parametrize(
    ("measure", "name"),
    [
        (cf.MixedGeneralizedGamma(beta=0.5, c=0.1, eta=1), "extremely sparse"),
        (cf.GeneralizedGamma(sigma=0.6, tau=5, eta=1), "sparse"),
        (cf.GeneralizedGamma(sigma=-0.5, tau=10, eta=1), "dense"),
    ],
)
def test_simulated_regimes(measure, name):
    regime = decide_regime(*fits(cf.generate(cf.resize(measure, edges=2e4), seed=1)))
    assert regime.name == name
    assert "cannot prove" in regime.explanation


@pytest.mark.parametrize(
    ("file", "name"),
    [("polblogs.gml", "dense"), ("facebook107.edges", "dense"), ("USairport_2010.txt", "sparse")],
)
def test_real_regimes(shared, file, name):
    assert decide_regime(*fits(cf.read_graph(shared / "data/graphs" / file))).name == name


@pytest.mark.parametrize("file", ["graphs/power.gml", "hard/ukroad.txt.gz", "hard/hex.txt.gz"])
def test_real_grids_have_no_regime(shared, file):
    regime = decide_regime(*fits(cf.read_graph(shared / "data" / file)))
    assert (regime.name, "more even" in regime.explanation) == ("undecided", True)


def test_even_degrees_have_no_regime_but_equal_weights_do():
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(40, 40))
    grid.add_edges_from((f"hub {node % 3}", node) for node in range(0, 1600, 8))
    assert not varies_too_little(cf.as_graph(grid).degrees, 0)
    assert "more even" in decide_regime(*fits(grid)).explanation
    for seed in range(20):
        assert not is_too_even(cf.as_graph(nx.gnm_random_graph(2000, 500 * (seed + 1), seed=seed)))


def test_a_misfit_names_no_regime():
    """Each part is dense. A single GG takes their sum for sparse, and misses its degrees."""
    parts = [
        cf.GeneralizedGamma(sigma=-8, tau=tau, log_eta=np.log(8 * atoms) + 8 * np.log(tau))
        for tau, atoms in [(2000, 6000), (60, 300)]
    ]
    mgg, gg = fits(cf.generate(cf.Blend(parts), seed=1))
    assert np.quantile(gg.draws["sigma"], 0.025) > 0
    regime = decide_regime(mgg, gg)
    assert (regime.name, "misses the degrees" in regime.explanation) == ("undecided", True)


def test_a_tiny_graph_is_undecided_and_the_fits_must_match():
    mgg, gg = fits(nx.florentine_families_graph())
    assert decide_regime(mgg, gg).name == "undecided"
    with pytest.raises(cf.CaronFoxError, match="an mgg fit and a gg fit"):
        decide_regime(gg, mgg)


def test_the_blend_wins_on_a_blend_and_the_command_agrees(cli, tmp_path, monkeypatch):
    parts = [
        cf.GeneralizedGamma(sigma=0.7, tau=100, eta=150),
        cf.GeneralizedGamma(sigma=-8, tau=90, log_eta=np.log(8 * 400) + 8 * np.log(90)),
    ]
    cf.write_graph(cf.generate(cf.Blend(parts), seed=1), path := tmp_path / "g.txt")
    result = cf.compare(path, p=0.5, splits=2, seed=1, threads=1)
    assert result.best == "blend"
    for name in "mgg", "gg":
        assert result.models[name]["ks"] > result.models["blend"]["ks"]
    assert all(0 < value < 1 for row in result.models.values() for value in row.values())
    found = cli("compare", path, "--p", 0.5, "--splits", 2, "--seed", 1, "--threads", 2, "--json")
    assert found.json == {key: getattr(result, key) for key in found.json}
    assert {"best", "regime", "models"} <= set(found.json)
    monkeypatch.setattr("caronfox.checks.compare.compare", lambda *_, **__: result)
    assert f"best: blend\nregime: {result.regime}" in cli("compare", path).out


def test_the_verdict_owns_up_to_a_tie_a_poor_fit_and_a_closer_draw():
    heldout = {"mgg": np.array([0.1, 0.2, 0.3]), "gg": np.array([0.2, 0.1, 0.4])}
    heldout["blend"] = heldout["mgg"] + [0.02, 0.021, 0.019]
    whole = {"mgg": 0.1, "gg": 0.1, "blend": 0.01}
    text = _about_best("mgg", heldout, whole, 10_000)
    assert "its lead over gg is within the noise" in text
    assert "distribution by 0.10" in text
    assert "blend comes closer" in text
    assert _about_best("mgg", heldout, whole, 50).endswith("within the noise.")


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [(nx.star_graph(50), {}, "nothing can be held out"), ([(1, 2)], {"splits": 1}, "at least 2")],
)
def test_refusals(graph, options, message):
    with pytest.raises(cf.CaronFoxError, match=message):
        cf.compare(graph, seed=1, **options)
