"""Fits in whichever ArviZ is installed, 0.x or 1.x."""

import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pytest
import xarray as xr

import caronfox as cf

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
OLD = az.__version__.startswith("0.")
SIDE = cf.GeneralizedGamma(sigma=0.2, tau=1, eta=30)
PRIORS = {"sigma": "uniform:-0.5,0.7", "tau": "gamma:4,4"}
VIEWS = {"pgg": ["degree"], "directed": ["degree", "out_degree", "in_degree"]}
VIEWS["two modes"] = ["degree", "degree_side0", "degree_side1"]


@pytest.fixture(scope="module", params=VIEWS)
def case(request):
    options = {"model": cf.Model("gg", priors=PRIORS), "seed": 1, "draws": 50, "chains": 2}
    graph = cf.generate(SIDE, seed=1)
    if request.param == "pgg":
        options |= {"model": cf.Model("pgg", priors=PRIORS), "structure": True}
    elif request.param == "directed":
        graph = cf.Graph(graph.edges, graph.n_nodes, directed=True)
    else:  # Both sides number their nodes from 0, so that tracked nodes share labels.
        graph = cf.generate(cf.TwoMode(SIDE, SIDE), seed=1)
        labels = np.where(graph.sides, graph.sides.cumsum(), (graph.sides == 0).cumsum())
        graph = cf.Graph(graph.edges, graph.n_nodes, sides=graph.sides, labels=labels)
        options |= {"two_mode": True, "track": 1000}
    return cf.fit(graph, **options), VIEWS[request.param]


def test_a_summary_and_a_data_frame(case, tmp_path):
    fit, _ = case
    fit.save(tmp_path / "fit.nc")
    for data in fit.to_arviz(), az.from_netcdf(tmp_path / "fit.nc"):
        table = az.summary(data, var_names=["w_star"], round_to="none")
        assert table.loc["w_star", "mean"] == pytest.approx(fit.draws["w_star"].mean())
        frame = data.to_dataframe() if OLD else data["posterior"].to_dataset().to_dataframe()
        assert frame["w_star"].mean() == pytest.approx(fit.draws["w_star"].mean())
    in_file = xr.load_dataset(tmp_path / "fit.nc", group="sociability")
    for nodes in fit.to_arviz()["node_data"], in_file.to_dataframe():
        assert np.array_equal(nodes["mean"], fit.sociability()["mean"])


def test_predictive_degrees(case):
    fit, views = case
    data = fit.to_arviz(posterior_predictive=30, prior_predictive=30)
    seen, degrees = data["observed_data"], fit.graph.degrees
    bins = [*seen["degree_bin"].values, np.inf]
    assert np.array_equal(seen["degree_counts"], np.histogram(degrees, bins)[0])
    levels = seen["quantile_level"]
    assert np.array_equal(seen["degree"], np.quantile(degrees, levels, method="inverted_cdf"))
    assert np.array_equal(seen["edges"], fit.graph.edges)
    spreads = []
    for group in "posterior_predictive", "prior_predictive":
        assert [name for name in data[group].data_vars if "counts" not in name] == views
        nodes = data[group]["degree_counts"].sum("degree_bin").values
        assert nodes.min() < fit.graph.n_nodes < nodes.max()
        spreads.append(np.log(nodes).std())
    assert spreads[1] > 2 * spreads[0]
    sigma = next(own for name, own in data["prior"].data_vars.items() if "sigma" in name)
    assert -0.5 < sigma.min() < -0.2 < 0.4 < sigma.max() < 0.7


def test_the_predictive_plots():
    fit = cf.fit(cf.generate(SIDE, seed=1), model="mgg", seed=1, draws=20, chains=2)
    with pytest.warns(
        cf.CaronFoxWarning, match="too large to draw"
    ):  # The default priors are wide.
        data = fit.to_arviz(posterior_predictive=5, prior_predictive=12)
    for group in "posterior", "prior":
        if OLD:
            az.plot_ppc(data, group=group, kind="cumulative")
        else:
            az.plot_ppc_dist(data, group=f"{group}_predictive", kind="ecdf", num_samples=3)
        assert len(plt.gcf().axes[0].lines) >= 3
        plt.close("all")
    with pytest.raises(cf.CaronFoxError, match="prior_predictive must be"):
        fit.to_arviz(prior_predictive=-1)


def test_an_eta_that_overflows_is_left_to_its_log():
    graph = cf.generate(cf.GeneralizedGamma(sigma=-200, tau=2000, log_eta=1530), seed=1)
    fit = cf.fit(graph, model=cf.Model("gg", fixed={"sigma": -200}), seed=1, draws=20, chains=2)
    assert np.isinf(fit.draws["eta"]).all()
    assert {"eta", "log_eta"} & set(fit.to_arviz()["posterior"].data_vars) == {"log_eta"}
