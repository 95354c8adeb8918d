import numpy as np
import pytest
import wrong
from scipy import special
from stats import assert_rejected, assert_within_error

import caronfox as cf
from caronfox._core import seeds
from caronfox.inference import diagnostics
from caronfox.inference.checkpoint import Checkpoint
from caronfox.inference.hmc import leapfrog
from caronfox.inference.hmc.sweep import Hmc
from caronfox.priors import LogNormal, LogUniform, Uniform

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")

DEGREES = np.array([40, 3, 2, 1, 1, 1])
TARGETS = [
    leapfrog.Target(DEGREES, low, high, log_c, 0.7, 1.3, 9.0)
    for low, high, log_c in [(0.0, 1.0, -2.0), (0.2, 0.6, 1.0), (0.8, 0.8, 0.0), (-3.0, -3.0, 0.0)]
]
MODELS = {
    "mgg": cf.Model("mgg", priors={"beta": LogNormal(-1, 1), "c": LogNormal(-1, 0.7)}),
    "gg": cf.Model("gg", priors={"1-sigma": LogNormal(-0.5, 0.5), "tau": LogNormal(0, 1)}),
}


@pytest.fixture(scope="module")
def graph():
    return cf.generate(cf.MixedGeneralizedGamma(beta=0.2, c=0.3, eta=40), seed=1)


@pytest.fixture
def brief(monkeypatch):
    """A short warm-up, for tests of what surrounds the chain."""
    monkeypatch.setattr(Hmc, "segment", 1)


def positions(seed):
    q = np.random.default_rng(seed).normal(size=(len(DEGREES), 3))
    q[:, 0] += np.log(DEGREES)
    return q


def differences(function, q, step=1e-6):
    units = step * np.eye(q.size).reshape(-1, *q.shape)
    return np.array([function(q + unit) - function(q - unit) for unit in units]) / (2 * step)


def joined(target, q):
    log_weights, logits = np.empty((2, len(q)))
    leapfrog.join(target, q, log_weights, logits)
    return log_weights, logits


@pytest.mark.parametrize("target", TARGETS)
def test_the_density_is_the_papers_times_a_jacobian(target):
    leaves, ranged = (target.degrees == 1) & (target.high > 0), target.low < target.high

    def plain(q):
        """w, each leaf's exponential, and s. A coordinate that is not in use stands for itself."""
        log_weights, logits = joined(target, q)
        w = np.exp(log_weights)
        fresh = np.where(leaves, np.exp(q[:, 0]) - (target.rate + target.u) * w, q[:, 1])
        s = target.low + (target.high - target.low) * special.expit(logits)
        return np.array([w, fresh, s if ranged else logits])

    def papers(q):
        w, fresh, s = plain(q)
        s = s if ranged else target.low
        total = np.sum((DEGREES - 1 - s) * np.log(w) - target.rate * w) - fresh[leaves].sum()
        if ranged:
            total += np.sum(np.log(s) + s * target.log_c - special.gammaln(1 - s))
        jacobian = np.linalg.slogdet(differences(lambda q: plain(q).ravel(), q))[1]
        return total - (w.sum() + target.unseen) ** 2 + jacobian

    gaps = [leapfrog.log_density(target, q) - papers(q) for q in map(positions, range(5))]
    assert np.ptp(gaps) < 1e-5


@pytest.mark.parametrize("target", TARGETS)
def test_the_force_is_the_gradient(target):
    for q in map(positions, range(5)):
        force, pull = np.empty((2, *q.shape))
        leapfrog.fill_force(target, q, force, pull)
        slope = differences(lambda q: leapfrog.log_density(target, q), q)
        np.testing.assert_allclose(force.ravel(), slope, atol=1e-4)


@pytest.mark.parametrize("target", TARGETS[:3])
def test_a_leaf_far_under_the_smallest_float_survives_the_split(target):
    log_weights, logits = np.array([1, -2, -9, 2, -40, -1e13]), np.array([0, 1, -30, 2, 3, 30.0])
    q = np.empty((len(DEGREES), 3))
    leapfrog.split(seeds.stream(1), target, log_weights, logits, q)
    np.testing.assert_allclose(joined(target, q), [log_weights, logits], rtol=1e-12)


def summaries(fit):
    """The (chains, draws) of the parameters, the unseen mass, the links and the top hubs."""
    hubs = fit.weight_draws().to_numpy().T.reshape(-1, *fit.draws["links"].shape)
    names = {"beta": np.log, "c": np.log, "tau": np.log, "sigma": np.array, "log_eta": np.array}
    parameters = [scale(fit.draws[name]) for name, scale in names.items() if name in fit.draws]
    return np.array([*parameters, fit.draws["w_star"], fit.draws["links"], *hubs])


def disagreement(graph, model, draws=150):
    """z-scores between the samplers' means and spreads, with errors from the effective sizes."""
    options = {"model": model, "chains": 2, "track": 2, "seed": 1, "threads": 1}
    fits = [
        cf.fit(graph, method="hmc", draws=draws, **options),
        cf.fit(graph, draws=1000, **options),
    ]
    ours, theirs = map(summaries, fits)
    centre = theirs.mean(axis=(1, 2), keepdims=True)
    means, variances = [], []
    for values in (ours, theirs):
        values = np.concatenate([values, np.abs(values - centre)])
        means.append(values.mean(axis=(1, 2)))
        variances.append([v.var() / min(diagnostics.ess_bulk(v), v.size) for v in values])
    return (means[0] - means[1]) / np.sqrt(np.sum(variances, axis=0)), *fits


@pytest.mark.parametrize("name", MODELS)
def test_the_two_samplers_agree(graph, name):
    z, hmc, collapsed = disagreement(graph, MODELS[name])
    assert_within_error(z)
    # A chain that hardly moves would agree with anything.
    assert hmc.summary()["ess_bulk"].min() > 30
    ours, exact = hmc.sociability(), collapsed.sociability()
    size = hmc.summary()["ess_bulk"].min()
    assert_within_error((ours["mean"] - exact["mean"]) / exact["sd"] * size**0.5)
    tracked = hmc.weight_draws()
    np.testing.assert_allclose(
        ours.set_index("label").loc[tracked.columns, "sd"], tracked.std(ddof=0)
    )


def test_a_wrong_sampler_disagrees(graph, monkeypatch):
    wrong.forgotten_unseen_mass(monkeypatch)
    assert_rejected(disagreement(graph, MODELS["gg"])[0])


@pytest.mark.usefixtures("brief")
@pytest.mark.parametrize(
    "model",
    [
        cf.Model("mgg", fixed={"beta": 0}, priors={"c": LogUniform(2, 3)}),
        cf.Model("mgg", fixed={"beta": 0.2, "c": 0.3, "eta": 40, "s_max": 0.9}),
        cf.Model("gg", fixed={"sigma": 0}, priors={"tau": Uniform(2, 3)}),
    ],
    ids=repr,
)
def test_fixed_parameters_and_bounds_hold(graph, model):
    fit = cf.fit(graph, model=model, method="hmc", chains=1, draws=20, seed=2)
    for name, value in model.fixed.items():
        np.testing.assert_allclose(fit.draws[name], value)
    for name in model.priors:
        assert 2 <= fit.draws[name].min() < fit.draws[name].max() <= 3
    assert len(np.unique(fit.draws["w_star"])) > 15


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("blend", "cannot fit a blend"),
        (cf.Model("blend", components=2), "cannot fit a blend"),
        (cf.Model("mgg", priors={"s_max": Uniform(0, 1)}), "cannot infer s_max"),
    ],
    ids=repr,
)
def test_other_models_are_refused_before_the_graph_is_read(model, words, tmp_path):
    with pytest.raises(cf.CaronFoxError, match=words):
        cf.fit(tmp_path / "absent.txt", model=model, method="hmc")


@pytest.mark.usefixtures("brief")
def test_threads_and_an_interruption_leave_the_draws_alone(graph, tmp_path, monkeypatch):
    options = {"model": "gg", "method": "hmc", "chains": 2, "draws": 6, "seed": 3}
    whole, save = cf.fit(graph, threads=2, **options), Checkpoint.save

    def save_and_stop(checkpoint, run, now):
        save(checkpoint, run, now=True)
        raise InterruptedError

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_and_stop)
        with pytest.raises(InterruptedError):
            cf.fit(graph, threads=1, out=tmp_path / "fit.nc", **options)
    assert (tmp_path / "fit.nc.checkpoint").exists()
    cf.fit(graph, threads=1, out=tmp_path / "fit.nc", resume=True, **options)
    resumed = cf.load_fit(tmp_path / "fit.nc")
    assert resumed.settings["method"] == "hmc"
    assert resumed.weight_draws().equals(whole.weight_draws())
    assert np.array_equal(resumed.draws["tau"], whole.draws["tau"])


@pytest.mark.usefixtures("brief")
def test_the_command(graph, tmp_path, cli):
    cf.write_graph(graph, path := tmp_path / "graph.txt")
    done = cli("fit", path, "--method", "hmc", "--chains", 1, "--draws", 8, "--seed", 1, "--json")
    assert done.json["parameters"]["c"]["median"] > 0
    assert done.json["converged"] is False
    refused = cli("fit", path, "--method", "hmc", "--model", "blend")
    assert refused.status == 2
    assert "cannot fit a blend" in refused.err
