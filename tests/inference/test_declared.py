"""Every way to fit keeps the directions and the sides that a source declares."""

import json

import networkx as nx
import numpy as np
import pytest

import caronfox as cf
from caronfox.inference.checkpoint import Checkpoint

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")

SHORT = {"model": "gg", "chains": 1, "draws": 16, "seed": 1}
MEASURE = cf.GeneralizedGamma(sigma=0.2, tau=2, eta=30)


@pytest.fixture(scope="module")
def sided(tmp_path_factory):
    """A KONECT file that declares two sides."""
    graph = cf.generate(cf.TwoMode(MEASURE, MEASURE), seed=1)
    path = tmp_path_factory.mktemp("declared") / "out.sided"
    np.savetxt(path, graph.edges + 1, "%d", header="bip unweighted", comments="% ")
    return path


@pytest.fixture(scope="module")
def arcs():
    return nx.DiGraph(cf.generate(MEASURE, seed=1).edges.tolist())


def test_a_digraph_keeps_its_directions_unless_told(arcs):
    assert cf.fit(arcs, **SHORT).generate(seed=1).directed
    assert not cf.fit(arcs, directed=False, **SHORT).graph.directed
    assert cf.check(arcs, model="gg", graphs=2, seed=1).prediction.by_direction
    with pytest.raises(cf.CaronFoxError, match="--no-directed"):
        cf.fit(arcs, method="hmc")


def test_a_graph_with_sides_gets_two_modes(sided):
    for source in sided, cf.read_graph(sided):
        fit = cf.fit(source, **SHORT)
        assert fit.model.name == "two-mode"
        assert fit.generate(seed=1).sides is not None
    merged = cf.fit(sided, two_mode=False, **SHORT)
    assert merged.model.name == "gg"
    assert merged.graph.sides is None
    with pytest.raises(cf.CaronFoxError, match="one mode only"):
        cf.fit(sided, method="hmc")


def test_a_pair_of_models_needs_sides_but_no_flag(sided, cli):
    short = "--model", "gg,mgg", "--draws", 16, "--chains", 1, "--json"
    assert [side["model"] for side in cli("fit", sided, *short).json["sides"]] == ["gg", "mgg"]
    assert "has no sides" in cli("fit", sided, *short, "--no-two-mode").err


def test_compare_takes_two_modes_alike_in_python_and_as_a_command(sided, cli):
    result = cf.compare(sided, splits=2, seed=1)
    assert {fit.model.name for fit in result.fits.values()} == {"two-mode"}
    printed = cli("compare", sided, "--two-mode", "--splits", 2, "--seed", 1)
    assert printed.status == 0
    assert "regime: undecided\n" in printed.out
    assert all(f"{row['heldout_ks']:.4f}" in printed.out for row in result.models.values())


@pytest.mark.parametrize("declared", ["sides", "directions"])
def test_an_old_checkpoint_goes_on_without_what_it_set_aside(
    declared, sided, arcs, tmp_path, monkeypatch
):
    source = cf.read_graph(sided) if declared == "sides" else cf.as_graph(arcs)
    if declared == "sides":
        then = cf.Graph(source.edges, source.n_nodes, labels=source.labels)
    else:
        then = cf.as_graph(arcs, directed=False)
    out, save = tmp_path / "fit.nc", Checkpoint.save

    def save_and_stop(self, run, now):
        save(self, run, now=True)
        raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "save", save_and_stop)
    with pytest.raises(KeyboardInterrupt):
        cf.fit(then, out=out, **SHORT)
    monkeypatch.undo()
    path = tmp_path / "fit.nc.checkpoint"
    with np.load(path) as archive:
        arrays = dict(archive)
    arrays["header"] = json.dumps(json.loads(arrays["header"].item()) | {"format_version": 2})
    with path.open("wb") as file:
        np.savez(file, **arrays)
    resumed = cf.fit(source, out=out, resume=True, **SHORT)
    assert np.array_equal(resumed.draws["sigma"], cf.fit(then, **SHORT).draws["sigma"])
    assert cf.check(cf.load_fit(out), graphs=2).fit.model.name == "gg"
