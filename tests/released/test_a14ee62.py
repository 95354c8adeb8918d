"""Every format that release a14ee62 saved opens whole. `pin.py` made the files, once."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from folders import contents
from released import facts

import caronfox as cf

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
SAVED = Path(__file__).with_name("a14ee62")
RECORDED = json.loads((SAVED / "recorded.json").read_text())
PLAIN, ARCS, SIDES = (SAVED / f"{name}.txt" for name in ("plain", "arcs", "sides"))

# What each prior meant when it was saved. That on `sigma` was on 1 − σ, and on `tail` on a − 1.
PRIOR_RANGES = {
    "one-minus-sigma": ("sigma", 0.5, 1),
    "sigma-itself": ("sigma", 0, 0.5),
    "tail-less-one": ("tail", 3, 4),
    "blend": ("sigma_1", -2, -1),
}


def saved_fit(name):
    return cf.load_fit(SAVED / "fits" / f"{name}.nc")


@pytest.mark.parametrize("name", RECORDED["fits"])
def test_a_fit_opens_whole_and_can_be_saved_again(name, tmp_path):
    then = RECORDED["fits"][name]
    saved_fit(name).save(tmp_path / "again.nc")
    for fit in saved_fit(name), cf.load_fit(tmp_path / "again.nc"):
        assert facts.of_fit(fit) == then["stored"]
        measures = fit.measure(), fit.draw_measure(seed=1)
        expects = [count for measure in measures for count in facts.of_measure(measure)]
        assert expects == pytest.approx(then["expects"])
    assert fit.log_evidence == pytest.approx(then["log_evidence"])  # The priors count to it.
    assert fit.generate(seed=1).directed == then["stored"]["graph"]["directed"]


@pytest.mark.parametrize("name", PRIOR_RANGES)
def test_a_prior_keeps_its_meaning(name):
    parameter, low, high = PRIOR_RANGES[name]
    old = saved_fit(name)
    draws = cf.fit(old.graph, model=old.model, draws=16, chains=1, seed=1).draws[parameter]
    assert low <= draws.min() <= draws.max() <= high


def test_a_one_mode_fit_of_two_sides_stays_one_mode():
    fit = saved_fit("one-mode-of-two-sides")
    assert fit.graph.sides is not None
    assert isinstance(fit.measure(), cf.MixedGeneralizedGamma)
    assert fit.generate(seed=1).sides is None


def resumed_runs():
    """The call that goes on with each checkpoint today. The first names no model, then or now."""
    return {
        "default": (PLAIN, {}),
        "blend": (PLAIN, {"model": "blend"}),
        "one-minus-sigma": (PLAIN, {"model": cf.Model("pgg", priors={"1-sigma": "uniform:0,0.5"})}),
        "directed": (ARCS, {"model": "pgg", "directed": True}),
        "two-mode": (SIDES, {"model": "gg", "two_mode": True}),
    }


@pytest.mark.parametrize("name", RECORDED["checkpoints"])
def test_a_checkpoint_resumes_and_keeps_its_draws(name, tmp_path):
    then, (graph, options) = RECORDED["checkpoints"][name], resumed_runs()[name]
    checkpoint = Path(shutil.copy(SAVED / "checkpoints" / f"{name}.nc.checkpoint", tmp_path))
    out = checkpoint.with_suffix("")
    fit = cf.fit(graph, draws=70, chains=2, track=2, out=out, resume=True, **options)
    assert (fit.settings["seed"], fit.draws["w_star"].shape) == (5, (2, 70))
    assert facts.digest(fit.draws["w_star"][:, : then["draws"]]) == then["w_star"]
    assert not checkpoint.exists()
    if name == "one-minus-sigma":
        assert fit.draws["sigma"].min() > 0.5


def neighbours(graph):
    """Each node's side and number of neighbours, whatever the order of the nodes."""
    counts = np.bincount(np.unique(np.sort(graph.edges), axis=0).ravel())
    sides = np.zeros_like(counts) if graph.sides is None else graph.sides
    return sorted(zip(sides.tolist(), counts.tolist(), strict=True))


@pytest.mark.parametrize("name", RECORDED["models"])
def test_a_shared_model_gives_its_measure_and_its_degrees(name, cli, tmp_path):
    then, path = RECORDED["models"][name], SAVED / "models" / f"{name}.json"
    expected = cli("expect", "--from", path, "--json").json
    assert [expected["nodes"], expected["edges"]] == pytest.approx(then["expects"])
    real = saved_fit(then["fit"]).graph
    out = tmp_path / "twin.txt"
    assert cli("generate", "--from", path, "--times", 1, "--seed", 1, "--out", out).status == 0
    kind = {"directed": real.directed} if real.sides is None else {"bipartite": True}
    twin = cf.read_graph(out, **kind)
    assert neighbours(twin) == neighbours(real)
    # With these neighbours, a14ee62 itself made 317 of the directed graph's 320 arcs.
    assert twin.n_edges == pytest.approx(real.n_edges, rel=0.02 * real.directed)


@pytest.mark.parametrize("name", ["plain", "directed", "two-mode"])
def test_a_shared_model_gives_its_communities(name):
    real = saved_fit(RECORDED["models"][name]["fit"]).communities()["community"]
    twin = cf.twin(SAVED / "models" / f"{name}.json", seed=1)
    assert sorted(np.bincount(twin.communities)) == sorted(np.bincount(real))


def read_shards(folder, name):
    kind = {"bipartite": True} if name.endswith("two-mode") else {"directed": "directed" in name}
    return facts.of_graph(cf.read_graph(folder, **kind))


@pytest.mark.parametrize("name", RECORDED["shards"])
def test_finished_shards_read_whole(name):
    then = RECORDED["shards"][name]
    assert read_shards(SAVED / "finished" / name, name) == then


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("name", ["draw", "draw-shuffled", "draw-two-mode"])
def test_an_unfinished_draw_resumes_with_the_call_that_began_it(name, tmp_path):
    measure = cf.MixedGeneralizedGamma(beta=1, c=1, eta=120)
    measure, options = {
        "draw": (measure, {}),
        "draw-shuffled": (measure, {"shuffle": True, "format": "text"}),
        "draw-two-mode": (saved_fit("two-mode").measure().scaled(4), {"shuffle": True}),
    }[name]
    out = shutil.copytree(SAVED / "unfinished" / name, tmp_path / name)
    cf.generate_shards(measure, out, **options)
    assert read_shards(out, name) == RECORDED["shards"][name]


def test_an_unfinished_twin_is_never_finished_as_another_graph(tmp_path):
    """A release that wires another twin from the seed says so, and leaves the folder as it is."""
    out = shutil.copytree(SAVED / "unfinished" / "twin", tmp_path / "twin")
    before, refusal = contents(out), None
    try:
        cf.twin(PLAIN, times=4, out=out)
    except cf.CaronFoxError as error:
        refusal = str(error)
    if refusal is None:
        assert read_shards(out, "twin") == RECORDED["shards"]["twin"]
    else:
        assert "begun with caronfox 0.1.0" in refusal
        assert contents(out) == before
