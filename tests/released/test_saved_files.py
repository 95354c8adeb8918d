"""What users saved with a release opens whole. The fixtures are never made again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import caronfox as cf

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
FIXTURES = Path(__file__).parents[1] / "fixtures"
RECORDED = json.loads((FIXTURES / "fits-v1.json").read_text())


@pytest.mark.parametrize("name", RECORDED)
def test_a_released_fit_opens_whole(name, tmp_path):
    cf.load_fit(FIXTURES / name).save(tmp_path / name)
    then = RECORDED[name]
    for fit in cf.load_fit(FIXTURES / name), cf.load_fit(tmp_path / name):
        graph = fit.graph
        assert (repr(fit.model), fit.settings) == (then["model"], then["settings"])
        assert (fit.warnings, fit.converged) == (then["warnings"], then["converged"])
        assert (graph.labels.tolist(), graph.degrees.tolist()) == (then["labels"], then["degrees"])
        assert (None if graph.sides is None else graph.sides.tolist()) == then["sides"]
        assert fit.weight_draws().columns.tolist() == then["tracked"]
        assert {k: d.mean() for k, d in fit.draws.items()} == pytest.approx(then["means"])
        assert fit.sociability()["mean"].sum() == pytest.approx(then["mass"])
        measure = fit.draw_measure(seed=1)
        assert measure.laplace_exponent(3.0) == pytest.approx(then["laplace_exponent"])
        assert fit.generate(seed=1).n_edges > 0


@pytest.mark.parametrize("model", ["gg", "blend"])
def test_a_released_checkpoint_resumes_under_a_later_version(model, tmp_path, monkeypatch):
    monkeypatch.setattr("caronfox.fits.fitting.__version__", "99.0")
    checkpoint = tmp_path / "fit.nc.checkpoint"
    shutil.copy(FIXTURES / f"checkpoint-v1-{model}.nc.checkpoint", checkpoint)
    with np.load(checkpoint) as archive:
        kept = np.stack([archive[f"trace.{chain}.w_star"] for chain in range(2)])

    edges, out = FIXTURES / "checkpoint-v1-edges.txt", tmp_path / "fit.nc"
    fit = cf.fit(edges, model=model, draws=64, chains=2, track=2, out=out, resume=True)
    assert (fit.settings["version"], fit.settings["seed"]) == ("99.0", 5)
    assert fit.draws["w_star"].shape == (2, 64)
    assert np.array_equal(fit.draws["w_star"][:, :32], kept)
    assert not checkpoint.exists()
