import shutil
from pathlib import Path

import arviz
import h5py
import numpy as np
import pytest

import caronfox as cf

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
VERSION_1 = Path(__file__).parents[1] / "fixtures/fit-v1.nc"


def star(*labels):
    return cf.as_graph([(labels[0], label) for label in labels[1:]])


@pytest.mark.parametrize(
    ("graph", "options"),
    [
        (star(2**63 - 1, -5, 7), {"model": "mgg", "seed": 2**70}),
        (star("007", "NA", "é #", "=1+1"), {"model": "gg", "track": 0}),
        (star("a\0b", "c"), {"model": cf.Model(fixed={"c": 1}, priors={"beta": "gamma:2,1"})}),
        (cf.as_graph([(0, 0), (0, 1)], loops=True), {"model": cf.Model("blend", components=2)}),
    ],
)
def test_a_fit_comes_back_whole(tmp_path, graph, options):
    fit = cf.fit(graph, draws=20, **{"seed": 1} | options)
    fit.save(tmp_path / "fit.nc")
    back = cf.load_fit(tmp_path / "fit.nc")
    assert back.summary().equals(fit.summary())
    assert back.sociability().equals(fit.sociability())
    assert back.weight_draws().equals(fit.weight_draws())
    assert (back.model, back.settings, back.warnings) == (fit.model, fit.settings, fit.warnings)
    assert np.array_equal(back.graph.edges, graph.edges)
    assert back.graph.loops == graph.loops
    assert back.draw_measure(seed=1) == fit.draw_measure(seed=1)


def test_arviz_opens_it():
    fit, data = cf.load_fit(VERSION_1), arviz.from_netcdf(VERSION_1)
    table = arviz.summary(data, var_names=["beta", "c", "weight"], round_to="none")
    assert table.loc["c", "ess_bulk"] == pytest.approx(fit.summary().loc["c", "ess_bulk"])
    assert np.array_equal(fit.to_datatree()["posterior"]["beta"], data.posterior["beta"])


def test_it_opens_while_another_tool_has_it_open():
    with h5py.File(VERSION_1):
        assert cf.load_fit(VERSION_1).graph.n_edges == 104


def test_format_version_1_still_opens():
    """The fixture is never regenerated: it stands for the files that users have."""
    fit = cf.load_fit(VERSION_1)
    assert fit.model == cf.Model("mgg", priors={"beta": "gamma:2,2"})
    assert (fit.settings["seed"], fit.settings["chains"], fit.settings["draws"]) == (7, 2, 50)
    assert (fit.graph.n_nodes, fit.graph.n_edges) == (116, 104)
    assert fit.sociability().label.str.startswith("né ").all()
    assert fit.weight_draws().shape == (100, 3)
    assert fit.summary().loc["beta", "median"] == pytest.approx(0.6721318)
    assert fit.generate(seed=1).n_edges > 0


def test_a_newer_format_is_refused(tmp_path):
    path = shutil.copy(VERSION_1, tmp_path)
    with h5py.File(path, "r+") as file:
        file.attrs["caronfox_format_version"] = 99
    with pytest.raises(cf.ReadError, match=r"format version 99.*upgrade"):
        cf.load_fit(path)


def test_no_lost_sector_goes_unnoticed(tmp_path):
    whole, path = VERSION_1.read_bytes(), tmp_path / "fit.nc"
    for start in range(0, len(whole), 512):
        sector = whole[start : start + 512]
        if any(sector):
            path.write_bytes(whole[:start] + bytes(len(sector)) + whole[start + 512 :])
            with pytest.raises(cf.ReadError, match=r"damaged|not a saved fit"):
                cf.load_fit(path)


def test_damage_is_found(tmp_path):
    whole, path = VERSION_1.read_bytes(), tmp_path / "fit.nc"
    draws = whole.index(cf.load_fit(VERSION_1).draws["c"].tobytes())
    for damaged, cause in [
        (b"", "not a saved fit"),
        (b"1 2\n", "not a saved fit"),
        (whole[: len(whole) // 2], "damaged or cut short"),
        (whole[:draws] + b"12345678" + whole[draws + 8 :], "checksum"),
    ]:
        path.write_bytes(damaged)
        with pytest.raises(cf.ReadError, match=cause):
            cf.load_fit(path)
    with pytest.raises(cf.ReadError, match="no such file"):
        cf.load_fit(tmp_path / "absent.nc")
